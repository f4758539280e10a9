question: Which trained networks does Theorem 11 cover?
paper: Galanti, Wolf and Hazan
subject: VC bounds for networks
factory: {kind: teacher, inputs: 4, network: {hidden: [2], activation: sign}, noise: 0.05, tasks: 400, samples: 100}
source: {kind: joint_erm, network: {hidden: [2], activation: sign}, steps: 200}
target: {kinds: [frozen], labels: [100], penalty: 0.1, learning_rate: 0.03, tasks: {validation: 0, certificate: 400, truth: 200}}
bounds: {kinds: [vc_transfer, heldout_mean], delta: 0.05}
cases:
  sign units: {target.kinds: [frozen, best_head]}
  ReLU units: {source.network.activation: relu}
  sign units sharing single edges:
    source.network.shared_layers: 0
    source.network.shared_edges: [[0, 0, 0], [0, 1, 0], [0, 2, 0], [0, 3, 0], [0, 0, 1], [0, 1, 1], [0, 2, 1]]
replicates: 3
figure:
  kind: intervals
  rows: case
  xlabel: error on a new task
  caption: >-
    Joint ERM on 400 tasks of 100 samples. Theorem 11 counts the patterns of whole layers of sign units, so it has
    no value in the other rows; results/bounds.parquet gives the reasons. The held-out certificate, from 400 more
    tasks, assumes nothing about the network. Both have δ = 0.05. Bars span the replicates.
  series:
    - {measured: {quantity: risk, role: truth}, label: true error from 100 labels, colour: truth}
    - {bounds: {bound: heldout_mean_betting}, label: held-out certificate, colour: frozen}
    - {bounds: {bound: galanti_thm11_certificate}, over: learner, label: Theorem 11's certificate, colour: sound}
scales:
  smoke: {factory.tasks: 8, source.steps: 5, target.steps: 2, target.tasks: {validation: 0, certificate: 8, truth: 8}, replicates: 1}
  full: {factory.tasks: 10000, factory.samples: 1000, replicates: 10}
