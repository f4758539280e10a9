question: How many tasks does a larger shared layer cost?
factory: {kind: sign_teacher, units: 2, points: 512, concepts: 256, spread: 0.8, noise: 0.1, samples: 1024}
target: {kinds: [worst_layer], restarts: 4, steps: 60}
bounds: {kinds: [size_needed], sizes: tasks, epsilon: 0.08}
sweep: {factory.inputs: [3, 7, 15, 31], factory.tasks: [2, 8, 32, 128]}
replicates: 6
figure:
  caption: >-
    Two shared sign units on 3 to 31 inputs, with J = 3 and 1,024 samples of each task. Right: where the curves on the
    left cross 0.08, beside the k that brings Theorem 11's task term there. The worst gap is searched for, so
    the measurements are lower estimates. Bands span the replicates.
  panels:
    - kind: curves
      x: tasks
      title: Measured gap
      ylabel: worst gap over all layers
      yscale: log
      lines: {at: 0.08, label: wanted gap}
      series: {measured: {quantity: worst_gap}, by: factory.inputs}
    - kind: curves
      x: terms.shared_weights
      title: Tasks needed
      xlabel: shared weights, I
      ylabel: tasks needed, k
      xscale: log
      yscale: log
      series:
        - {bounds: {}, by: variant, label: Theorem 11}
        - {bounds: {variant: sound}, y: truth, label: measured, colour: truth}
claims:
  galanti-shared-capacity:
    statement: The tasks needed grow about as I log I.
    checks:
      kind: slope
      label: Exponent of the measured k (I log I has 1.3 here)
      bounds: {variant: printed}
      y: truth
      x: terms.shared_weights
      between: [0.5, 2]
    also:
      - {kind: trend, label: The measured k rises with I, bounds: {variant: printed}, y: truth, x: terms.shared_weights, direction: rises}
      - {kind: slope, label: Exponent of the k that Theorem 11 asks for, bounds: {}, x: terms.shared_weights, between: [0.5, 2]}
scales:
  smoke: {sweep: {factory.inputs: [3], factory.tasks: [2, 4]}, factory.concepts: 8, target.steps: 5, replicates: 2}
  full:
    sweep: {factory.inputs: [3, 7, 15, 31, 63, 127], factory.tasks: [2, 8, 32, 128, 512]}
    factory.points: 3072
    factory.concepts: 1024
    target.restarts: 16
    replicates: 30
