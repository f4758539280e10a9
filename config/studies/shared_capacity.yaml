question: How many tasks does a larger shared layer cost?
paper: Galanti, Wolf and Hazan
subject: How many tasks, samples and labels are needed?
factory: {kind: sign_teacher, units: 2, points: 512, concepts: 256, noise: 0.1}
bounds: {kinds: [size_needed], sizes: tasks}
sweep: {factory.inputs: [3, 15, 63]}
cases:
  many samples:
    factory.samples: 1024
    factory.spread: 0.8
    target: {kinds: [worst_layer], restarts: 4, steps: 60}
    bounds.epsilon: 0.08
    sweep.factory.tasks: [2, 8, 32, 128]
  few samples:
    factory.samples: 16
    source: {kind: c_erm, units: 2}
    target: {kinds: [best_head]}
    bounds.quantity: excess
    bounds.epsilon: 0.08
    sweep.factory.tasks: [2, 12, 72, 432]
replicates: 6
figure:
  columns: 2
  caption: >-
    Two shared sign units on 3 to 63 inputs, with J = 3. Top: tasks differ in their hidden units, and we search for the
    worst gap over all layers. Bottom: tasks have the same hidden units, and we measure how far the learned layer is from the best layer
    found. Both are lower estimates. Right: where the curves on the left cross 0.08, beside the k that brings
    Theorem 11's task term there. Bands span the replicates.
  names:
    factory.inputs: "{} inputs"
  panels:
    - &measured
      kind: curves
      x: tasks
      title: 1,024 samples of each task
      ylabel: worst gap over all layers
      lines: {at: 0.08, label: level wanted}
      series: {measured: {quantity: worst_gap}, by: factory.inputs}
    - &needed
      kind: curves
      x: terms.shared_weights
      title: Tasks needed with 1,024 samples
      xlabel: shared weights, I
      ylabel: tasks needed, k
      xscale: log
      yscale: log
      series:
        - {bounds: {case: many samples}, by: variant, label: Theorem 11}
        - {bounds: &many {case: many samples, variant: printed}, y: truth, label: measured, colour: truth}
    - <<: *measured
      title: 16 samples of each task
      ylabel: excess error of the learned layer
      yscale: linear
      series: {measured: {quantity: excess}, by: factory.inputs}
    - <<: *needed
      title: Tasks needed with 16 samples
      series:
        - {bounds: {case: few samples}, by: variant, label: Theorem 11}
        - {bounds: &few {case: few samples, variant: printed}, y: truth, label: measured, colour: truth}
claims:
  measured-shared-capacity:
    origin: ours
    statement: Small networks need in practice about I log I tasks, whose exponent here is 1.3, however many samples each has.
    severity: conditional
    note: The paper calls this size sufficient, not necessary. A size is read from a searched supremum, which is a lower estimate.
    checks:
      - &slope
        kind: slope
        label: Exponent of the measured k with 16 samples
        bounds: *few
        y: truth
        x: terms.shared_weights
        between: [0.5, 2]
      - {<<: *slope, label: "The same with 1,024 samples, from a searched supremum", bounds: *many}
    also: {<<: *slope, label: Exponent of the k that Theorem 11 asks for, bounds: {case: many samples}, y: value}
numbers:
  small: {bounds: {<<: *few, factory.inputs: 3}, y: truth, format: .0f}
  large: {bounds: &large {<<: *few, factory.inputs: 63}, y: truth, format: .0f}
  asked: {bounds: *large, format: ",.0f"}
finding:
  text: >-
    Small networks need far fewer tasks than Theorem 11 asks for: with 16 samples a task, about {small} for a shared
    layer on 3 inputs and about {large} for one on 63, where the theorem asks for {asked}.
  checks: {kind: threshold, label: The theorem asks for more, bounds: *large, y: slack, above: 0}
scales:
  smoke:
    sweep.factory.inputs: [3]
    cases.many samples.sweep.factory.tasks: [2, 4]
    cases.few samples.sweep.factory.tasks: [2, 4]
    factory.concepts: 8
    replicates: 2
  full:
    sweep.factory.inputs: [3, 7, 15, 31, 63, 127]
    cases.few samples.sweep.factory.tasks: [2, 8, 32, 128, 512, 2048]
    factory.points: 3072
    factory.concepts: 1024
    replicates: 30
