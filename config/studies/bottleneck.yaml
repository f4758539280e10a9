question: Does too wide a representation hurt when labels are few?
paper: Galanti, Wolf and Hazan
subject: When does transfer help?
factory: {kind: teacher, inputs: 32, network: {hidden: [4], activation: tanh}, noise: 0.05, tasks: 64, samples: 100}
source: {kind: joint_erm, network: {activation: tanh}, steps: 200}
target: {kinds: [frozen], labels: [10, 40, 160], tasks: {validation: 32, certificate: 0, truth: 100}}
bounds: {kinds: [size_needed], sizes: samples, epsilon: 0.1}
sweep: {source.network.hidden: [[1], [2], [4], [8], [16], [64]]}
replicates: 5
figure:
  caption: >-
    The tasks depend on 4 hidden features. One tanh layer is learned from 64 tasks, and a new task fits a ridge logistic
    head, with its penalty tuned on other tasks. Right: the labels that bring Theorem 11's sample term to 0.1 for a
    linear head of that width. Bands span the replicates.
  panels:
    - kind: curves
      x: source.network.hidden.0
      title: Measured
      xlabel: width of the representation
      series: {measured: {quantity: risk, role: truth}, by: labels}
    - kind: curves
      x: source.network.hidden.0
      title: What Theorem 11 asks for
      xlabel: width of the representation
      ylabel: labels needed
      yscale: log
      series: {bounds: {}, by: variant}
claims:
  galanti-bottleneck:
    origin: paper
    statement: Transferring too much hurts. At few labels a narrower representation transfers better, up to a best size.
    note: The paper offers this as an observation about learners, so it is judged on them.
    checks:
      kind: optimum
      label: With 10 labels the best width is interior
      measured: {quantity: risk, role: truth, labels: 10}
      x: source.network.hidden.0
    also:
      kind: optimum
      label: The same with 160 labels
      measured: {quantity: risk, role: truth, labels: 160}
      x: source.network.hidden.0
numbers:
  narrow: {measured: &narrow {quantity: risk, role: truth, labels: 10, source.network.hidden.0: 1}, format: .0%}
  right: {measured: &right {<<: *narrow, source.network.hidden.0: 4}, format: .0%}
  wide: {measured: &wide {<<: *narrow, source.network.hidden.0: 64}, format: .0%}
finding:
  text: >-
    With 10 labels, a representation as wide as the 4 features that the tasks depend on gives an error of {right},
    against {narrow} for a single unit and {wide} for 64.
  verdicts: {galanti-bottleneck: supported}
scales:
  smoke:
    sweep.source.network.hidden: [[1], [4]]
    factory.tasks: 8
    source.steps: 5
    target.tasks: {validation: 2, certificate: 0, truth: 4}
    replicates: 2
  full:
    sweep.source.network.hidden: [[1], [2], [3], [4], [6], [8], [16], [64], [256]]
    source.steps: 1000
    target.tasks.truth: 1000
    replicates: 20
