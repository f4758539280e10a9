question: Which trained networks does Theorem 11 cover?
paper: Galanti, Wolf and Hazan
subject: Checks of assumptions and formulas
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
    The network is trained to the least error on 400 tasks of 100 samples. Theorem 11 counts the patterns of whole layers of sign units, so it has
    no value in the other rows. The held-out certificate, from 400 more
    tasks, assumes nothing about the network. Both have δ = 0.05. Bars span the replicates.
  series:
    - {measured: {quantity: risk, role: truth}, label: true error from 100 labels, colour: truth}
    - {bounds: {bound: heldout_mean_betting}, label: held-out certificate, colour: frozen}
    - {bounds: {bound: galanti_thm11_certificate}, over: learner, label: Theorem 11's certificate, colour: sound}
numbers:
  theorem: {bounds: &theorem {bound: galanti_thm11_certificate, case: sign units}, over: learner, format: .2f}
  held_out: {bounds: &held_out {bound: heldout_mean_betting, case: sign units}, format: .2f}
finding:
  text: >-
    Theorem 11 applies only to whole shared layers of sign units, and even there its bound of {theorem} says nothing,
    while a held-out certificate needs no such assumption and gives {held_out} for the same network.
  checks:
    - {kind: threshold, label: Theorem 11 is vacuous, bounds: *theorem, over: learner, above: 0.5}
    - {kind: threshold, label: The held-out certificate beats guessing, bounds: *held_out, below: 0.5}
scales:
  smoke: {factory.tasks: 8, source.steps: 5, target.steps: 2, target.tasks: {validation: 0, certificate: 8, truth: 8}, replicates: 1}
  full: {factory.tasks: 10000, factory.samples: 1000, replicates: 10}
