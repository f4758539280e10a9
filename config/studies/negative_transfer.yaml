question: When do source tasks become too unrelated to help?
subject: When does transfer help?
factory: {kind: teacher, inputs: 16, network: {hidden: [3], activation: tanh}, noise: 0.05, tasks: 64, samples: 100}
source: {kind: joint_erm, network: {hidden: [3], activation: tanh}, steps: 200}
target:
  kinds: [frozen, full, scratch, pooled, random_features, teacher_features]
  labels: [30]
  training: {steps: 100}
bounds: {kinds: [heldout_mean, paired_gain], delta: 0.05}
sweep: {factory.relatedness: [0, 0.5, 0.8, 0.9, 1]}
replicates: 5
figure:
  caption: >-
    Relatedness is the correlation of each task's hidden weights with those of a common teacher network.
    A new task has 30 labels,
    5% of them flipped. The true features are the teacher's, which no learner could know. Each bound has δ = 0.05. Bands span the replicates.
  names:
    factory.relatedness: relatedness of the tasks
  panels:
    - kind: curves
      x: factory.relatedness
      title: True error
      series: {measured: {quantity: risk, role: truth}}
    - kind: curves
      x: factory.relatedness
      title: Gain of frozen features over learning from scratch
      ylabel: fall in error through transfer
      guess: false
      lines: {at: 0, label: no gain}
      series:
        - {bounds: {bound: paired_gain, learner: frozen, side: lower}, y: truth, label: true gain, colour: truth}
        - {bounds: {bound: paired_gain, learner: frozen, side: upper}, label: upper bound, colour: frozen, style: dotted}
        - {bounds: {bound: paired_gain, learner: frozen, side: lower}, label: lower bound, colour: frozen}
claims:
  open-negative-transfer:
    origin: ours
    statement: As sources become unrelated, transfer hurts, and the paired bound on the gain changes sign with it.
    note: This is about the bound's values. How often it misses is tested in the study coverage.
    checks:
      - kind: trend
        label: The true gain rises with relatedness
        bounds: {bound: paired_gain, learner: frozen, side: lower}
        y: truth
        x: factory.relatedness
        direction: rises
      - kind: threshold
        label: With unrelated tasks the upper bound on the gain is negative
        bounds: {bound: paired_gain, learner: frozen, side: upper, factory.relatedness: 0}
        below: 0
      - kind: threshold
        label: With related tasks the lower bound is positive
        bounds: {bound: paired_gain, learner: frozen, side: lower, factory.relatedness: 1}
        above: 0
    also: {kind: covers, label: Both bounds beside the true gain, bounds: {bound: paired_gain, learner: frozen}}
numbers:
  unrelated: {measured: {quantity: risk, role: truth, learner: frozen, factory.relatedness: 0}, format: .0%}
  related: {measured: {quantity: risk, role: truth, learner: frozen, factory.relatedness: 1}, format: .0%}
  scratch: {measured: {quantity: risk, role: truth, learner: scratch}, over: factory.relatedness, format: .0%}
finding:
  rank: 2
  title: Unrelated sources hurt, and a bound tells which case you are in
  text: >-
    On synthetic tasks, transferred features lower the error from {scratch} to {related} when the tasks share their
    structure and raise it to {unrelated} when they do not, and at both ends a bound on the gain from held-out tasks
    has the right sign.
  verdicts: {open-negative-transfer: supported}
  checks:
    - {kind: threshold, label: Unrelated tasks lose, bounds: {bound: paired_gain, learner: frozen, side: lower, factory.relatedness: 0}, y: truth, below: 0}
    - {kind: threshold, label: Related tasks gain, bounds: {bound: paired_gain, learner: frozen, side: lower, factory.relatedness: 1}, y: truth, above: 0}
scales:
  smoke:
    sweep: {factory.relatedness: [0, 1]}
    factory.tasks: 8
    source.steps: 20
    target.training.steps: 5
    target.steps: 2
    target.tasks: {validation: 4, certificate: 16, truth: 8}
    replicates: 2
  full:
    sweep: {factory.relatedness: [0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1]}
    target.tasks: {validation: 200, certificate: 3000, truth: 1000}
    replicates: 20
