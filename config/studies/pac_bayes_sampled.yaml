question: What does Theorem 9 give for deeper and wider networks, and for regression?
paper: Galanti, Wolf and Hazan
subject: PAC-Bayes bounds for networks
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
    3,000 tasks of 1,000 samples, with posteriors trained on the printed Theorem 9. The training error is sampled,
    and its Monte Carlo term is paid within δ = 0.05. The loss is 0-1, or for regression min(1, squared error),
    where guessing answers 0. Bars span the replicates.
  kind: intervals
  rows: case
  xlabel: loss of the best head on a new task
  guess: false
  series:
    - {bounds: {bound: galanti_thm9, variant: printed}, label: "Theorem 9, printed", colour: printed}
    - {bounds: {bound: amit_meir}, label: Amit and Meir, colour: amit_meir}
    - {bounds: {bound: galanti_thm9, variant: sound}, label: "Theorem 9, sound", colour: sound}
    - {bounds: {bound: galanti_thm9, variant: sound}, y: truth, label: truth, colour: truth}
    - {bounds: {bound: galanti_thm9, variant: sound}, y: trivial, label: guessing, colour: guess}
claims:
  measured-thm9:
    origin: ours
    statement: Theorem 9 holds on deeper and wider networks trained by its rule, and for their regression.
    checks: {kind: covers, label: The printed bound, bounds: {bound: galanti_thm9, variant: printed}}
    also: {kind: covers, label: The sound form, bounds: {bound: galanti_thm9, variant: sound}}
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
