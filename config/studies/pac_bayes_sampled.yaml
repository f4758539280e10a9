question: What does Theorem 9 give for deeper and wider networks, and for regression?
paper: Galanti, Wolf and Hazan
subject: What do the bounds give on small networks?
factory: {kind: teacher, inputs: 4, network: {hidden: [2], activation: sign}, tasks: 3000, samples: 1000}
source: {kind: gaussian_posterior, theorem: 13, variant: printed, draws: 3000000}
target: {kinds: [posterior_best_head], tasks: {truth: 400}}
bounds: {kinds: [pac_bayes_transfer], names: [galanti_thm9, amit_meir], delta: 0.05}
cases:
  two_sign_layers: {source.network: {hidden: [2, 2], activation: sign}}
  eight_sign_units: {source.network: {hidden: [8], activation: sign}}
  two_tanh_units: {source.network: {hidden: [2], activation: tanh}}
  regression:
    factory.kind: regression_teacher
    factory.input_law: signs
    factory.clip: 1
    source.network: {hidden: [2], activation: sign}
    source.deviation: 0.15
replicates: 3
figure:
  caption: >-
    3,000 tasks of 1,000 samples, with posteriors trained on the published Theorem 9. The training error is sampled,
    and its Monte Carlo term is paid within δ = 0.05. The loss is 0-1, or for regression min(1, squared error),
    where guessing answers 0. Bars span the replicates.
  names:
    two_sign_layers: two layers of 2 sign units
    eight_sign_units: 8 sign units
    two_tanh_units: 2 tanh units
  kind: intervals
  rows: case
  xlabel: loss of the best head on a new task
  guess: false
  series:
    - {bounds: {bound: galanti_thm9, variant: printed}, label: "Theorem 9, as published", colour: printed}
    - {bounds: {bound: amit_meir}, label: Amit and Meir, colour: amit_meir}
    - {bounds: {bound: galanti_thm9, variant: sound}, label: "Theorem 9, our version", colour: sound}
    - {bounds: {bound: galanti_thm9, variant: sound}, y: truth, label: true loss, colour: truth}
    - {bounds: {bound: galanti_thm9, variant: sound}, y: trivial, label: guessing, colour: guess}
claims:
  measured-thm9:
    origin: ours
    statement: Theorem 9 holds on deeper and wider networks trained by its rule, and for their regression.
    checks: {kind: covers, label: The published bound, bounds: {bound: galanti_thm9, variant: printed}}
    also: {kind: covers, label: Our version, bounds: {bound: galanti_thm9, variant: sound}}
numbers:
  published: {bounds: &published {bound: galanti_thm9, variant: printed, case: eight_sign_units}, format: .2f}
  ours: {bounds: &ours {<<: *published, variant: sound}, format: .2f}
  error: {bounds: *ours, y: truth, format: .2f}
finding:
  text: >-
    With 8 shared sign units and three million samples, Theorem 9 bounds the best head's error by {published} as
    published and by {ours} in our version, where the true error is {error} and guessing has 0.5.
  checks: {kind: difference, label: Our version is tighter, bounds: *ours, against: {bounds: *published}, direction: lower}
scales:
  smoke:
    factory.tasks: 8
    source.steps: 10
    source.draws: 100
    target.tasks: {truth: 8}
    target.steps: 3
    replicates: 2
  full:
    factory.samples: 3000
    source.steps: 1000
    target.tasks: {truth: 4000}
    replicates: 20
