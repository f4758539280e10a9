question: Do the samples and tasks that are needed grow with the weights as Equations 7 and 8 say?
paper: Galanti, Wolf and Hazan
subject: How many tasks, samples and labels are needed?
factory: {kind: teacher, input_law: signs, network: {hidden: [1], activation: sign}}
source: {kind: gaussian_posterior, network: {hidden: [1], activation: sign}, steps: 120, batch: 2048}
target: {kinds: [posterior_best_head], labels: 60, queries: 60, tasks: {truth: 600}}
bounds: {kinds: [pac_bayes_sizes], epsilon: 0.25}
cases:
  printed_rule:
    factory.tasks: 2000
    source.variant: printed
    sweep: {factory.inputs: [8, 14, 24], factory.samples: [16, 56, 200, 700]}
  sound_rule:
    factory.tasks: 2000
    source.variant: sound
    sweep: {factory.inputs: [8, 14, 24], factory.samples: [2, 16]}
  shared_rule:
    factory.samples: 32
    source.theorem: 12
    source.variant: printed
    bounds.size: tasks
    sweep: {factory.inputs: [16, 48, 144], factory.tasks: [32, 128, 512, 2048, 4096]}
replicates: 3
figure:
  caption: >-
    Sign networks with one shared hidden unit and more and more inputs of ±1. "Measured" is the size at which the best head's
    true error falls to ε = 0.25. Each equation takes that ε, and the KL that the posterior has there. Left: 2,000
    tasks, Theorem 13. Right: 32 samples a task, Theorem 12. Bands span the replicates.
  panels:
    - kind: curves
      x: weights
      title: Samples needed
      xlabel: all weights, E
      ylabel: samples of each task, m
      xscale: log
      yscale: log
      series:
        - {bounds: &printed {case: printed_rule, variant: printed}, label: "Equation 7, as published", colour: printed}
        - {bounds: *printed, y: truth, label: "measured, trained on the published bound", colour: printed}
        - {bounds: &sound {case: sound_rule, variant: sound}, label: "Equation 7, our version", colour: sound}
        - {bounds: *sound, y: truth, label: "measured, trained on our version", colour: sound}
    - kind: curves
      x: weights
      title: Tasks needed
      xlabel: shared weights, I
      ylabel: source tasks, k
      xscale: log
      yscale: log
      series:
        - {bounds: &shared {case: shared_rule, variant: printed}, label: "Equation 8, as published", colour: printed}
        - {bounds: *shared, y: truth, label: "measured, trained on the published bound", colour: printed}
        - {bounds: {case: shared_rule, variant: sound}, label: "Equation 8, our version", colour: sound}
claims:
  measured-eq7:
    origin: ours
    statement: In practice the KL is proportional to the weights, and so are the samples that the published rule needs.
    note: Equation 7 sizes a term of the bound, and says nothing of what a rule needs.
    checks:
      - {kind: slope, label: The shared KL at that risk has an exponent near 1, bounds: *printed, y: terms.kl, x: model.shared_weights, between: [0.6, 1.4]}
      - {kind: slope, label: So has the measured need, bounds: *printed, y: truth, x: weights, between: [0.6, 1.4]}
    also:
      - {kind: threshold, label: Training on our version needs fewer than 10 samples, bounds: *sound, y: truth, over: weights, below: 10}
  measured-eq8:
    origin: ours
    statement: In practice the KL is proportional to the shared weights, and so are the tasks that the published rule needs.
    note: Equation 8 sizes a term of the bound, and says nothing of what a rule needs.
    checks:
      - {kind: slope, label: The KL at that risk has an exponent near 1, bounds: *shared, y: terms.kl, x: weights, between: [0.6, 1.4]}
      - {kind: slope, label: So has the measured need, bounds: *shared, y: truth, x: weights, between: [0.6, 1.4]}
numbers:
  small: {bounds: {<<: *printed, factory.inputs: 8}, y: truth, format: .0f}
  large: {bounds: &large {<<: *printed, factory.inputs: 24}, y: truth, format: .0f}
  asked: {bounds: *large, format: ",.0f"}
  ours: {bounds: &ours {<<: *sound, factory.inputs: 24}, y: truth, format: .0f}
finding:
  text: >-
    Trained on the published bound, a network needs about {small} samples a task on 8 inputs and about {large} on 24,
    where Equation 7 suggests {asked}; trained on our version, {ours} are enough even there.
  checks:
    - {kind: trend, label: The need grows with the weights, bounds: *printed, y: truth, x: weights, direction: rises}
    - {kind: threshold, label: Our version needs fewer than 10, bounds: *ours, y: truth, below: 10}
scales:
  smoke:
    cases.printed_rule.factory.tasks: 8
    cases.printed_rule.sweep: {factory.inputs: [2], factory.samples: [32]}
    cases.sound_rule.factory.tasks: 8
    cases.sound_rule.sweep: {factory.inputs: [2], factory.samples: [32]}
    cases.shared_rule.sweep: {factory.inputs: [2], factory.tasks: [8]}
    source.steps: 5
    figure: {kind: curves, x: weights, series: {bounds: {}}}
    target.tasks: {truth: 8}
    replicates: 2
  full:
    cases.printed_rule.factory.tasks: 8000
    cases.printed_rule.sweep: {factory.inputs: [8, 16, 32, 64], factory.samples: [16, 32, 64, 128, 256, 512, 1024, 2048]}
    cases.sound_rule.factory.tasks: 8000
    cases.sound_rule.sweep: {factory.inputs: [8, 16, 32, 64], factory.samples: [2, 4, 8, 16, 32]}
    cases.shared_rule.sweep: {factory.inputs: [8, 16, 32, 64, 128], factory.tasks: [8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096]}
    source.steps: 600
    target.tasks: {truth: 4000}
    replicates: 10
