question: Does a larger head cost samples, or tasks?
paper: Galanti, Wolf and Hazan
subject: How many tasks, samples and labels are needed?
factory: {kind: sign_teacher, points: 256, concepts: 128, spread: 0.8, noise: 0.1, tasks: 128, samples: 1024}
target: {kinds: [worst_layer], restarts: 3, steps: 40}
bounds: {kinds: [size_needed], epsilon: 0.08}
cases:
  "J = 2, by m": {factory.units: 1, factory.inputs: 23, <<: &m {bounds.sizes: samples, sweep: {factory.samples: [8, 32, 128, 512]}}}
  "J = 3, by m": {factory.units: 2, factory.inputs: 11, <<: *m}
  "J = 4, by m": {factory.units: 3, factory.inputs: 7, <<: *m}
  "J = 5, by m": {factory.units: 4, factory.inputs: 5, <<: *m}
  "J = 2, by k": {factory.units: 1, factory.inputs: 23, <<: &k {bounds.sizes: tasks, sweep: {factory.tasks: [2, 8, 32, 128]}}}
  "J = 3, by k": {factory.units: 2, factory.inputs: 11, <<: *k}
  "J = 4, by k": {factory.units: 3, factory.inputs: 7, <<: *k}
  "J = 5, by k": {factory.units: 4, factory.inputs: 5, <<: *k}
replicates: 16
figure:
  caption: >-
    The size at which the worst gap over all shared layers falls below 0.08, beside the size at which that term of
    Theorem 11 does. Wider layers get fewer inputs, which keeps I = 24. The worst gap is searched for, so the measured
    sizes are lower estimates. Bands span the replicates.
  panels:
    - kind: curves
      x: terms.head_weights
      title: Samples, with 128 tasks
      xlabel: weights of the head, J
      ylabel: samples of each task needed, m
      yscale: log
      series:
        - {bounds: {quantity: samples_needed}, by: variant, label: Theorem 11}
        - {bounds: {quantity: samples_needed, variant: sound}, y: truth, label: measured, colour: truth}
    - kind: curves
      x: terms.head_weights
      title: Tasks, with 1,024 samples each
      xlabel: weights of the head, J
      ylabel: tasks needed, k
      yscale: log
      series:
        - {bounds: {quantity: tasks_needed}, by: variant, label: Theorem 11}
        - {bounds: {quantity: tasks_needed, variant: sound}, y: truth, label: measured, colour: truth}
claims:
  measured-head-capacity:
    origin: ours
    statement: Small networks need in practice what the bound asks for, in that their samples grow about as J log J and their tasks hardly at all.
    severity: conditional
    note: The paper calls these sizes sufficient, not necessary. A size is read from a searched supremum, which is a lower estimate.
    checks:
      - kind: slope
        label: Exponent of the measured m (J log J has 1.9 here)
        bounds: {quantity: samples_needed, variant: printed}
        y: truth
        x: terms.head_weights
        between: [0.5, 2.5]
      - kind: slope
        label: Exponent of the measured k
        bounds: {quantity: tasks_needed, variant: printed}
        y: truth
        x: terms.head_weights
        between: [-10, 0.5]
    also:
      kind: slope
      label: Exponent of the m that Theorem 11 asks for
      bounds: {quantity: samples_needed}
      x: terms.head_weights
      between: [0.5, 2.5]
numbers:
  small: {bounds: &measured {quantity: samples_needed, variant: printed, terms.head_weights: 2}, y: truth, format: .0f}
  large: {bounds: &large {<<: *measured, terms.head_weights: 5}, y: truth, format: .0f}
  asked: {bounds: *large, format: ",.0f"}
finding:
  text: >-
    Small networks need far fewer samples than Theorem 11 asks for: about {small} a task for a head of 2 weights and
    about {large} for one of 5, where the theorem asks for {asked}.
  checks: {kind: threshold, label: The theorem asks for more, bounds: *large, y: slack, above: 0}
scales:
  smoke:
    cases: {by m: {bounds.sizes: samples, sweep: {factory.samples: [8, 32]}}, by k: {bounds.sizes: tasks, sweep: {factory.tasks: [2, 4]}}}
    factory.tasks: 8
    factory.concepts: 8
    target.steps: 5
    replicates: 2
  full: {factory.tasks: 1024, factory.concepts: 1024, target.restarts: 16, target.steps: 100, replicates: 30}
