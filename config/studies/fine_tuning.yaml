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
    Three convolutions learn from six MNIST digits; partial fine-tuning moves the last. A new task is a
    pair of the other four (3, 5, 8 and 9 at seed 0), and the bounds cover that pool of images only. Scratch is the better,
    on validation tasks, of the same network and a linear model.
    The network and its rates were chosen on validation tasks from those four digits. Each bound has δ = 0.05. Bands span the replicates.
  panels:
    - {kind: curves, x: labels, title: True error, series: {measured: {quantity: risk, role: truth}}, yscale: log}
    - kind: curves
      x: labels
      title: Certified error
      yscale: log
      series: {bounds: {bound: heldout_mean_betting}}
    - kind: curves
      x: labels
      title: Gain over learning from scratch
      ylabel: fall in error through transfer
      guess: false
      lines: {at: 0, label: no gain}
      series:
        - {bounds: {bound: paired_gain, side: lower, learner: [frozen, partial, full]}, y: truth}
        - {bounds: {bound: paired_gain, side: lower, learner: [frozen, partial, full]}, label: lower bound}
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
  full: {measured: {<<: *frozen, learner: full}, format: .1%}
  scratch: {measured: &scratch {<<: *frozen, learner: scratch}, format: .1%}
finding:
  text: >-
    With 10 labels of two unseen digits, frozen features err on {frozen}, full fine-tuning on {full}, and learning
    from scratch on {scratch}.
  checks: {kind: threshold, label: All beat guessing, measured: {<<: *frozen, learner: [frozen, full, scratch]}, below: 0.5}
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
