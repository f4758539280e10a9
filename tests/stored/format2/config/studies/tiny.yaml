question: Does it run?
factory:
  kind: teacher
  inputs: 4
  tasks: 3
  samples: 6
source:
  kind: joint_erm
  network:
    hidden:
    - 3
  steps: 20
  learning_rate: 0.001
target:
  kinds:
  - frozen
  labels:
  - 4
  queries: 4
  steps: 4
  tasks:
    validation: 2
    certificate: 4
    truth: 2
bounds:
  kinds:
  - heldout_mean
  delta: 0.05
replicates: 2
figure:
  kind: curves
  x: labels
claims:
  covered:
    origin: ours
    kind: covers
    bounds: {}
