question: Does training on six digits help to tell four others apart from a few examples?
subject: When does transfer help?
factory: {kind: n_way, examples: {dataset: digits, per_class: 100}, ways: 4, held_out: 0.4, validation: 0, tasks: 1}
target: {kinds: [adapted], shots: [1, 5], queries: 20, tasks: {certificate: 0, truth: 60}}
cases:
  nearest mean: {target.kinds: [frozen_mean]}
  logistic probe: {target.kinds: [frozen_logistic]}
  learned metric: {source: {kind: learned_metric}}
  ProtoNet: {source: &network {kind: protonet, channels: [16, 32], steps: 60}}
  ANIL: {source: {<<: *network, kind: anil}}
  MAML: {source: {<<: *network, kind: maml}}
sweep: {seed: [2, 3, 4]}
replicates: 1
figure:
  caption: >-
    Each seed holds out four digits, and the learners train on the other six; the nearest mean and the logistic probe use the pixels as
    they are. All meet the same tasks, and a guess errs on 75%. These learners are meant for many more classes, and at
    the default scale the networks train briefly on 8×8 images, so this does not rank them. The full scale takes MNIST.
  names:
    seed: "the split of seed {}"
  kind: intervals
  rows: case
  facet: shots
  xlabel: error on the four unseen digits
  guess: false
  lines: {at: 0}
  series: {measured: {quantity: risk, role: truth}, over: [learner]}
numbers:
  pixels: {measured: &pixels {quantity: risk, role: truth, shots: 1, case: nearest mean}, over: [learner, seed], format: .0%}
  protonet: {measured: {<<: *pixels, case: ProtoNet}, over: [learner, seed], format: .0%}
finding:
  text: >-
    From one example each of four unseen digits, the nearest mean of the raw pixels errs on {pixels} and a ProtoNet
    trained on the other six digits on {protonet}; three splits of ten digits are too few to rank the learners.
  checks: {kind: threshold, label: Both beat guessing at every seed, measured: {<<: *pixels, case: [nearest mean, ProtoNet]}, over: [learner], below: 0.75, exact: true}
scales:
  smoke:
    factory.examples.per_class: 10
    target.tasks.truth: 4
    cases.ProtoNet.source.steps: 2
    cases.ANIL.source.steps: 2
    cases.MAML.source.steps: 2
    sweep: {seed: [2]}
  full:
    factory.examples: {dataset: mnist}
    target.tasks.truth: 1000
    cases.ProtoNet.source: {kind: protonet}
    cases.ANIL.source: {kind: anil}
    cases.MAML.source: {kind: maml}
    sweep: {seed: [2, 3, 4, 5, 6]}
