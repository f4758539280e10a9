question: Does sharing more layers save labels, and does it cost tasks?
paper: Galanti, Wolf and Hazan
subject: When does transfer help?
factory: {kind: teacher, inputs: 12, network: {hidden: [8, 3], activation: tanh}, relatedness: 0.98, noise: 0.02, samples: 100}
source: {kind: joint_erm, network: {hidden: [8, 3], activation: tanh}, steps: 200, batch: 4096}
target: {kinds: [frozen], labels: [8, 32, 256], penalty: [0.1, 1], learning_rate: [0.01, 0.05], tasks: {validation: 16, certificate: 0, truth: 64}}
bounds: {kinds: [size_needed], epsilon: 0.1}
sweep: {factory.tasks: [2, 128], source.network.shared_layers: [0, 1, 2]}
replicates: 5
figure:
  caption: >-
    Networks with two hidden layers of tanh units. A new task trains every layer that is not shared. Right: the sizes that
    bring each term of our version of Theorem 11 to 0.1, for a sign network of the same shape. Bands span the replicates.
  names:
    source.network.shared_layers: "{} shared layer(s)"
  panels:
    - kind: curves
      x: labels
      facet: tasks
      series: {measured: {quantity: risk, role: truth}, by: source.network.shared_layers}
    - kind: curves
      x: source.network.shared_layers
      title: What Theorem 11 asks for
      xlabel: shared hidden layers
      ylabel: size needed
      yscale: log
      series:
        - {bounds: {variant: sound, quantity: samples_needed, tasks: 128}, label: labels of a new task, colour: sound}
        - {bounds: {variant: sound, quantity: tasks_needed}, label: source tasks, colour: tasks}
claims:
  galanti-labels:
    origin: paper
    statement: By Theorem 11 and Lemma 7, sharing more of a network lowers the labels that suffice, and raises the tasks.
    checks:
      - {kind: trend, label: Labels that the published bound asks for, bounds: {variant: printed, quantity: samples_needed}, x: source.network.shared_layers, direction: falls}
      - {kind: trend, label: Tasks that it asks for, bounds: {variant: printed, quantity: tasks_needed}, x: source.network.shared_layers, direction: rises}
  measured-labels:
    origin: ours
    statement: In practice too, sharing more layers saves labels of the new task, and costs source tasks.
    checks:
      - kind: trend
        label: With many tasks and few labels, sharing more helps
        measured: {quantity: risk, role: truth, tasks: 128, labels: 8}
        x: source.network.shared_layers
        direction: falls
      - kind: trend
        label: With few tasks and many labels, it hurts
        measured: {quantity: risk, role: truth, tasks: 2, labels: 256}
        x: source.network.shared_layers
        direction: rises
      - kind: trend
        label: More tasks repair that
        measured: {quantity: risk, role: truth, source.network.shared_layers: 2, labels: 256}
        x: tasks
        direction: falls
numbers:
  none_many: {measured: &many {quantity: risk, role: truth, tasks: 128, labels: 8, source.network.shared_layers: 0}, format: .0%}
  both_many: {measured: {<<: *many, source.network.shared_layers: 2}, format: .0%}
  none_few: {measured: &few {<<: *many, tasks: 2, labels: 256}, format: .0%}
  both_few: {measured: {<<: *few, source.network.shared_layers: 2}, format: .0%}
finding:
  text: >-
    Sharing both hidden layers lowers the error from {none_many} to {both_many} with 128 source tasks and 8 labels,
    but raises it from {none_few} to {both_few} with 2 source tasks and 256 labels.
  verdicts: {measured-labels: supported}
scales:
  smoke:
    sweep: {factory.tasks: [2, 128], source.network.shared_layers: [2]}
    source.steps: 5
    target.tasks: {validation: 2, certificate: 0, truth: 4}
    replicates: 2
  full: {sweep.factory.tasks: [2, 8, 32, 128, 1024], source.steps: 1000, target.tasks.truth: 500, replicates: 20}
