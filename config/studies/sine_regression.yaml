question: Can a regression class be transferred though it cannot be learned?
paper: Galanti, Wolf and Hazan
subject: What can transfer do against an adversary?
factory: {kind: adversary, family: {kind: sines}, tasks: 1, samples: 1}
source: {kind: other_member}
target:
  kinds: [t_erm, erm]
  ties: worst
  labels: [1, 2, 4, 6, 8, 11, 16, 22, 32, 45, 64, 90, 128, 180]
  tasks: {truth: 3}
bounds: {kinds: [labels_needed], epsilon: 0.1, delta: 0.2}
cases:
  lines: {sweep: {factory.family.points: [4, 12, 36]}}
  lines_at_rare_inputs:
    factory.family: {kind: sines, points: 8, origin_mass: 0.99}
    target: {kinds: [t_erm], labels: [1, 4, 16, 64, 256], tasks: {truth: 3}}
    bounds: null
  constants_at_rare_inputs:
    factory.family: {kind: sines, points: 8, origin_mass: 0.99, partner: constant}
    target: {kinds: [t_erm], labels: [1, 4, 16, 64, 256], tasks: {truth: 3}}
    bounds: null
replicates: 50
figure:
  columns: 2
  caption: >-
    Each bias pairs sign(sin(hx)) with the line hx, or with a constant that encodes h. There is one source label.
    Any finite set of inputs can be learned; what a finite version shows is that ERM's need grows with their number,
    and T-ERM's does not. Right: with 99% of the mass at x = 0, the paper's unbounded lines give T-ERM a large loss
    until it sees another input, and the bounded constants none. Here h is below 2⁸; with unbounded h and rarer inputs, no n is
    enough. Bands span five counts (left) and are 95% intervals (right).
  panels:
    - kind: curves
      title: Labels for a loss of 0.1 in 80% of draws
      x: factory.family.points
      xlabel: inputs that the waves shatter
      ylabel: labels needed
      xscale: linear
      yscale: linear
      series:
        - {bounds: {side: lower, learner: erm}, y: truth, label: no transfer (ERM), colour: scratch}
        - {bounds: {side: lower, learner: t_erm}, y: truth, label: with transfer (T-ERM), colour: frozen}
    - kind: curves
      title: Transfer when most inputs are rare
      x: labels
      ylabel: squared loss on a new task
      spread: mean
      yscale: linear
      series:
        - {measured: {quantity: risk, case: lines_at_rare_inputs}, label: waves and lines (as published), colour: printed}
        - {measured: {quantity: risk, case: constants_at_rare_inputs}, label: waves and constants (our version), colour: sound}
claims:
  galanti-lemma2:
    origin: paper
    statement: Some regression setting is PAC-transferable but not PAC-learnable with the squared loss.
    doubt: >-
      the family in its proof transfers only where inputs are not rare. That is no counter-example to the lemma, which
      another family bears out (galanti-lemma2-repaired).
    checks:
      - &unlearnable {kind: slope, label: The labels that ERM needs grow with the inputs, bounds: {side: lower, learner: erm}, y: truth, x: factory.family.points, between: [0.7, 1.5]}
      - {kind: equals, label: Where no input is rare T-ERM needs one label, bounds: {side: lower, learner: t_erm}, y: truth, to: 1}
    also: {kind: threshold, label: "The proof's lines at rare inputs, which should have a loss below 0.1", measured: {quantity: risk, case: lines_at_rare_inputs, labels: 16}, below: 0.1}
  galanti-lemma2-repaired:
    origin: ours
    statement: Waves paired with bounded constants transfer from one label at any inputs, though the waves cannot be learned.
    checks:
      - *unlearnable
      - {kind: equals, label: The loss of T-ERM is zero at rare inputs too, measured: {quantity: risk, case: constants_at_rare_inputs}, to: 0}
numbers:
  few_inputs: {bounds: &alone {side: lower, learner: erm, factory.family.points: 4}, y: truth, format: .0f}
  many_inputs: {bounds: {<<: *alone, factory.family.points: 36}, y: truth, format: .0f}
finding:
  text: >-
    Without transfer the labels needed grow with the domain, from about {few_inputs} on 4 inputs to about
    {many_inputs} on 36, while in our version of Lemma 2's example transfer needs a single label.
  verdicts: {galanti-lemma2-repaired: supported}
scales:
  smoke: {replicates: 2, cases.lines.sweep: {factory.family.points: [12]}}
  full: {replicates: 500, cases.lines.sweep: {factory.family.points: [4, 8, 12, 16, 24, 36]}}
