question: On digits that the source never saw, how much of the network should a new task move?
subject: When does transfer help?
factory: {kind: class_pairs, dataset: mnist, tasks: 64, samples: 400}
source:
  kind: joint_erm
  network: {channels: [8, 16, 32], hidden: [], max_pooling: true}
  steps: 250
  batch: 128
  learning_rate: 0.003
  head_learning_rate: 0.002
  pixel_noise: 0
target:
  kinds:
    - frozen
    - {kind: partial, <<: &gentle {learning_rate: [0.0003, 0.002], head_learning_rate: 0.002, steps: 12}}
    - {kind: full, <<: *gentle}
    - {kind: scratch, learning_rate: [0.003, 0.01], steps: 32}
    - random_features
  labels: [5, 10, 20]
  queries: 50
  tasks: {validation: 16, certificate: 100, truth: 50}
bounds: {kinds: [heldout_mean, paired_gain], delta: 0.05}
replicates: 3
figure:
  caption: >-
    Three convolutions learn from six MNIST digits; partial fine-tuning moves the last. A new task is a pair of the
    other four (3, 5, 8 and 9 at seed 0), so a guess errs on half of its images, and the bounds cover that pool of
    images only. From scratch is the better, on validation tasks, of the same network and a linear model. The network
    and its rates were chosen on validation tasks from those four digits. Each bound has δ = 0.05. Bars span the
    replicates.
  columns: 2
  panels:
    - kind: intervals
      title: True error
      rows: learner
      guess: false
      xscale: linear
      series: {measured: {quantity: risk, role: truth}, by: labels}
    - kind: intervals
      title: Certified error
      rows: learner
      guess: false
      xscale: linear
      series: {bounds: {bound: heldout_mean_betting}, by: labels}
    - kind: intervals
      title: True gain over learning from scratch
      rows: learner
      xlabel: fall in error through transfer
      guess: false
      lines: {at: 0, label: no gain}
      series: {bounds: &gain {bound: paired_gain, side: lower, learner: [frozen, partial, full]}, y: truth, by: labels}
    - kind: intervals
      title: Certified lower bound on that gain
      rows: learner
      xlabel: fall in error through transfer
      guess: false
      lines: {at: 0, label: no gain}
      series: {bounds: *gain, by: labels}
claims:
  open-fine-tuning:
    origin: ours
    statement: Frozen, partly and fully fine-tuned networks each have an informative held-out certificate.
    note: Retraining this 200 times costs too much; the study coverage redraws the same bound on a smaller learner.
    checks:
      - {kind: covers, label: Frozen, bounds: {bound: heldout_mean_betting, learner: frozen}}
      - {kind: covers, label: Partly fine-tuned, bounds: {bound: heldout_mean_betting, learner: partial}}
      - {kind: covers, label: Fully fine-tuned, bounds: {bound: heldout_mean_betting, learner: full}}
    also:
      - {kind: threshold, label: Each is below a guess's 0.5, bounds: {bound: heldout_mean_betting, learner: [frozen, partial, full]}, below: 0.5}
      - kind: difference
        label: Full fine-tuning beats frozen features
        measured: {quantity: risk, role: truth, learner: full}
        against: {measured: {quantity: risk, role: truth, learner: frozen}}
        direction: lower
      - kind: threshold
        label: Full fine-tuning beats scratch
        bounds: {bound: paired_gain, side: lower, learner: full}
        y: truth
        above: 0
numbers:
  frozen: {measured: &frozen {quantity: risk, role: truth, labels: 10, learner: frozen}, format: .1%}
  full: {measured: &full {<<: *frozen, learner: full}, format: .1%}
  scratch: {measured: &scratch {<<: *frozen, learner: scratch}, format: .1%}
finding:
  text: >-
    With 10 labels of two unseen digits, frozen features lower the error from {scratch} to {frozen}, and fine-tuning
    the whole network does about the same, at {full}.
  checks:
    - {kind: difference, label: Frozen features beat scratch, measured: *frozen, against: {measured: *scratch}, direction: lower}
    - {kind: difference, label: Fine-tuning is within 0.02 of them, measured: *full, against: {measured: *frozen}, direction: close, margin: 0.02}
scales:
  smoke:
    factory.tasks: 4
    factory.shrink: 4
    source.steps: 10
    target:
      kinds: [frozen, partial, full, scratch, random_features]
      labels: [4]
      queries: 10
      steps: 2
      tasks: {validation: 2, certificate: 8, truth: 2}
    replicates: 2
  full:
    source.network.channels: [16, 32, 64]
    source.steps: 2000
    target.labels: [5, 10, 20, 50, 100]
    target.tasks: {validation: 200, certificate: 3000, truth: 500}
    replicates: 10
