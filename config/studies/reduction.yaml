question: Can a transfer learner be made to learn without source labels?
factory: {kind: adversary, family: {kind: juntas, variables: 6, concentration: null}, tasks: 2, samples: 9}
source: {kind: class_erm}
target: {kinds: [t_erm, guessed_sources, erm], labels: [2, 4, 8, 16, 32, 64], tasks: {truth: 5}}
replicates: 50
figure:
  caption: >-
    Functions of two among six Boolean variables. The reduction runs T-ERM under all 2¹⁸ labellings of the source inputs, on half of the target's labels, and lets the
    other half choose. T-ERM alone levels off where 18 source labels chose the wrong bias. Every finite class can be
    learned, so this shows that the reduction works, and cannot show Theorem 3's equivalence for infinite classes.
    Bands are 95% intervals over replicates.
  kind: curves
  x: labels
  spread: mean
  series:
    - {measured: {quantity: risk, learner: erm}, label: ERM, colour: scratch}
    - {measured: {quantity: risk, learner: t_erm}, label: T-ERM with source labels, colour: frozen}
    - {measured: {quantity: risk, learner: guessed_sources}, label: the reduction without them, colour: sound}
claims:
  galanti-thm3:
    statement: A transfer learner yields a learner, on classes in which every concept can be a target. Without that assumption the theorem fails; see the errata.
    checks:
      - {kind: trend, label: The error of the reduction falls with labels, measured: {quantity: risk, learner: guessed_sources}, x: labels, direction: falls}
      - kind: difference
        label: At 64 labels it is not 0.02 above that of T-ERM at 32
        measured: {quantity: risk, learner: guessed_sources, labels: 64}
        against: {measured: {quantity: risk, learner: t_erm, labels: 32}}
        direction: higher
        margin: 0.02
        negate: true
scales:
  smoke: {replicates: 2, factory.samples: 4}
  full: {replicates: 1000}
