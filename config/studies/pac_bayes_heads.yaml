question: When does Theorem 13 say something, for posteriors trained on it?
paper: Galanti, Wolf and Hazan
subject: What do the bounds give on small networks?
factory: {kind: teacher, inputs: 4, network: {hidden: [2], activation: sign}, tasks: 3000}
source: {kind: gaussian_posterior, network: {hidden: [2], activation: sign}, theorem: 13}
target: {kinds: [posterior_best_head], tasks: {truth: 400}}
bounds: {kinds: [pac_bayes_transfer], names: [galanti_thm13, amit_meir], delta: 0.05}
sweep: {factory.samples: [30, 100, 300, 1000]}
cases:
  trained_on_the_printed_form: {source.variant: printed}
  trained_on_the_sound_form: {source.variant: sound}
replicates: 3
figure:
  caption: >-
    Sign networks with 4 inputs and 2 shared hidden units, on 3,000 tasks, which meets the published
    restriction on k. All weights are Gaussian, and the Gibbs training error is exact. The true error, which the paper calls R(Q), is
    that of the best head on 400 new tasks. Each bound has δ = 0.05. Bands span the replicates.
  names:
    trained_on_the_printed_form: trained on the published bound
    trained_on_the_sound_form: trained on our version
  kind: curves
  x: factory.samples
  facet: case
  ylabel: error of the best head on a new task
  series:
    - {bounds: {bound: galanti_thm13, variant: printed}, label: "Theorem 13, as published", colour: printed}
    - {bounds: {bound: amit_meir}, label: Amit and Meir, colour: amit_meir}
    - {bounds: {bound: galanti_thm13, variant: sound}, label: "Theorem 13, our version", colour: sound}
    - {bounds: {bound: galanti_thm13, variant: sound}, y: truth, label: true error, colour: truth}
claims:
  measured-thm13:
    origin: ours
    statement: Theorem 13 holds, and is informative, on a larger network trained on it.
    checks: {kind: covers, label: The published bound, bounds: {bound: galanti_thm13, variant: printed}}
    also:
      - {kind: threshold, label: "Trained on it at m = 1,000, it is below 0.5", bounds: {bound: galanti_thm13, variant: printed, source.variant: printed, samples: 1000}, below: 0.5}
      - {kind: threshold, label: "So trained, our version is below 0.25", bounds: {bound: galanti_thm13, variant: sound, source.variant: sound, samples: 1000}, below: 0.25}
      - {kind: covers, label: Our version, bounds: {bound: galanti_thm13, variant: sound}}
      - {kind: covers, label: Amit and Meir's bound, bounds: {bound: amit_meir}}
numbers:
  printed: {bounds: &printed {bound: galanti_thm13, variant: printed, source.variant: printed, samples: 1000}}
  printed_truth: {bounds: *printed, y: truth, format: .3f}
  sound: {bounds: &sound {bound: galanti_thm13, variant: sound, source.variant: sound, samples: 1000}}
  sound_truth: {bounds: *sound, y: truth, format: .3f}
  tasks: {bounds: *sound, y: tasks, format: ",.0f"}
finding:
  rank: 3
  title: The PAC-Bayes bound for networks beats guessing, given a tiny network and much data
  text: >-
    With two shared units and {tasks} tasks of 1,000 samples, Theorem 13 of Galanti, Wolf and Hazan bounds the best
    head's error by {printed} where it is {printed_truth}, and training on our tighter version gives a bound of
    {sound} on an error of {sound_truth}.
  checks:
    - {kind: threshold, label: The published bound beats guessing, bounds: *printed, below: 0.5}
    - {kind: difference, label: Our version is tighter, bounds: *sound, against: {bounds: *printed}, direction: lower}
scales:
  smoke:
    sweep: {factory.samples: [1000]}
    factory.tasks: 8
    source.steps: 10
    target.tasks: {truth: 8}
    replicates: 2
  full:
    sweep: {factory.samples: [10, 30, 100, 300, 1000, 3000]}
    source.steps: 1000
    target.tasks: {truth: 4000}
    replicates: 20
