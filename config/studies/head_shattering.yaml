question: How many samples can the heads on one shared layer label in every way?
paper: Galanti, Wolf and Hazan
subject: Checks of assumptions and formulas
factory: {kind: sign_teacher, inputs: 32, points: 2048, concepts: 1, tasks: 1, samples: 600}
target: {kinds: [{kind: shattering, name: linear_head}, {kind: shattering, name: head_with_4_hidden_units, head_units: 4}]}
bounds: {kinds: [head_dimension]}
sweep: {factory.units: [4, 8, 16, 32]}
replicates: 3
figure:
  kind: curves
  x: terms.head_weights
  facet: learner
  xlabel: weights of the head, J
  ylabel: samples shattered
  xscale: log
  yscale: log
  guess: false
  caption: >-
    A set of samples is shattered if heads can label it in every way. The bias is a fixed layer
    of 4 to 32 sign units. Each set found is checked by building heads for random
    labellings of it. For a linear head it is the largest there is; for the deeper head it is a lower estimate.
    The paper gives no constant, so the bound is the largest v with 2^v ≤ (e·v)^J.
  series:
    - {bounds: {}, label: most that Lemma 7 allows, colour: sound}
    - {bounds: {}, y: truth, label: largest set found, colour: truth}
claims:
  galanti-lemma7:
    origin: paper
    statement: In a sign network, the VC dimension of a bias is O(J log J).
    checks:
      - {kind: covers, label: With the constant that its proof gives, bounds: {}}
    also: {kind: slope, label: The sets found grow about as J, bounds: {}, y: truth, x: terms.head_weights, between: [0.8, 1.5]}
numbers:
  weights: {bounds: &linear {learner: linear_head, factory.units: 32}, y: terms.head_weights, format: .0f}
  found: {bounds: *linear, y: truth, format: .0f}
  allowed: {bounds: *linear, format: .0f}
finding:
  text: >-
    Lemma 7 holds in every case tried: a linear head of {weights} weights can label {found} samples in every way,
    where the lemma allows {allowed}.
  verdicts: {galanti-lemma7: supported}
scales:
  smoke: {sweep.factory.units: [8], factory.samples: 50, replicates: 2}
  full: {factory.inputs: 256, factory.points: 20000, factory.samples: 5000, sweep.factory.units: [4, 8, 16, 32, 64, 128, 256]}
