question: Can a transfer learner be made to learn without source labels?
paper: Galanti, Wolf and Hazan
subject: What can transfer do against an adversary?
factory: {kind: adversary, family: {kind: juntas, variables: 6, concentration: null}, tasks: 2, samples: 9}
source: {kind: class_erm}
target: {kinds: [t_erm, guessed_sources, erm], labels: [2, 4, 8, 16, 32, 64], tasks: {truth: 5}}
cases:
  juntas: {}
  lone concepts:
    factory: {kind: adversary, family: {kind: constants, lone: true}, tasks: 1, samples: 1}
    target: {kinds: [t_erm, erm], ties: worst, labels: 1, tasks: {truth: 1}}
    sweep: {factory.family.points: [2, 4, 8]}
    replicates: 10
replicates: 50
figure:
  columns: 2
  caption: >-
    Left: functions of two among six Boolean variables. To guess the source labels, T-ERM runs under all 2¹⁸ labellings of the source inputs, on
    half of the target's labels, and the other half choose among the runs. T-ERM alone levels off where 18 source labels chose the wrong bias.
    Bands are 95% intervals. Right: the two constants share a bias, and every other function is a bias of its own. One label
    transfers at every size of the domain, while the class shatters all of it.
  panels:
    - kind: curves
      title: Every concept can be a target
      x: labels
      spread: mean
      series:
        - {measured: {quantity: risk, case: juntas, learner: erm}, label: no transfer (ERM), colour: scratch}
        - {measured: {quantity: risk, case: juntas, learner: t_erm}, label: with transfer (T-ERM), colour: frozen}
        - {measured: {quantity: risk, case: juntas, learner: guessed_sources}, label: T-ERM with guessed source labels, colour: reduction}
    - kind: curves
      title: Only two constant functions can be targets
      x: factory.family.points
      xlabel: points of the domain
      ylabel: VC dimension
      series:
        - {measured: &whole {quantity: vc_dimension, case: lone concepts, learner: erm}, label: whole class, colour: scratch}
        - {measured: &narrowed {quantity: vc_dimension, case: lone concepts, learner: t_erm}, label: narrowed class, colour: frozen}
claims:
  galanti-thm3:
    origin: paper
    statement: For binary classification, finite transfer dimension, PAC-transferability and PAC-learnability are equivalent.
    severity: degenerate
    fault: Galanti's Theorem 3 needs every concept to be a possible target.
    note: >-
      The example is degenerate. All but two concepts are alone in their bias, and so are never a target. Its sizes do not
      depend on the domain, so on an infinite one the class transfers and cannot be learned. The errata give the conditions
      under which the theorem is true.
    given:
      - {kind: equals, label: With k = m = n = 1 T-ERM is never wrong, measured: {quantity: risk, case: lone concepts, learner: t_erm}, to: 0}
      - {kind: equals, label: The transfer dimension stays at 1, measured: *narrowed, to: 1}
    checks: {kind: slope, label: The VC dimension stays bounded too, measured: *whole, x: factory.family.points, between: [-0.1, 0.1]}
  galanti-thm3-repaired:
    origin: ours
    statement: Where every concept shares a bias with another and inputs may have any distribution, a transfer learner yields a learner.
    note: A finite class can always be learned, so this tests the reduction on which the proof in the errata rests.
    checks:
      - {kind: trend, label: The error of the reduction falls with labels, measured: {quantity: risk, learner: guessed_sources}, x: labels, direction: falls}
      - kind: difference
        label: At 64 labels it is not 0.02 above that of T-ERM at 32
        measured: {quantity: risk, learner: guessed_sources, labels: 64}
        against: {measured: {quantity: risk, learner: t_erm, labels: 32}}
        direction: higher
        margin: 0.02
        negate: true
numbers:
  few_labels: {measured: &guessed {quantity: risk, learner: guessed_sources, labels: 2}, format: .1%}
  many_labels: {measured: {<<: *guessed, labels: 64}, format: .1%}
finding:
  text: >-
    A transfer learner that has to guess its source labels still learns, with an error that falls from {few_labels} at
    2 labels to {many_labels} at 64; Theorem 3, which rests on this, fails only on degenerate classes.
  verdicts: {galanti-thm3: refuted, galanti-thm3-repaired: supported}
scales:
  smoke: {replicates: 2, factory.samples: 4, cases.lone concepts.sweep: {factory.family.points: [2]}, cases.lone concepts.replicates: 2}
  full: {replicates: 1000}
