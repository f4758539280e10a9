question: When do Theorems 8 and 12 say something, with a layer or a set of edges shared?
paper: Galanti, Wolf and Hazan
subject: What do the bounds give on small networks?
factory: {kind: teacher, inputs: 4, input_law: signs, network: {hidden: [2], activation: sign}, tasks: 3000}
source: {kind: gaussian_posterior, network: {hidden: [2], activation: sign}, theorem: 12, variant: printed}
target: {kinds: [posterior_best_head], tasks: {truth: 400}}
bounds: {kinds: [pac_bayes_transfer], names: [galanti_thm8, galanti_thm12], delta: 0.05}
sweep: {factory.samples: [30, 300, 3000]}
cases:
  a_whole_layer_shared:
  a_set_of_edges_shared:
    factory.network: &edges
      hidden: [2]
      activation: sign
      shared_layers: 0
      shared_edges: [[0, 0, 0], [0, 1, 0], [0, 2, 0], [0, 3, 0], [0, 4, 0], [0, 0, 1], [0, 1, 1], [0, 4, 1]]
    source.network: *edges
replicates: 3
figure:
  caption: >-
    Sign networks with 4 inputs of ±1 and 2 hidden units, on 3,000 tasks, trained by the published rule of Theorems
    8 and 12. The layer has 10 of the 13 weights; the set of edges has 8. Theorem 8 counts patterns unit by unit.
    The true error is overestimated where heads are searched for. Each bound has δ = 0.05.
  kind: curves
  x: factory.samples
  facet: case
  yscale: log
  ylabel: error of the best head on a new task
  series:
    - {bounds: {bound: galanti_thm12, variant: printed}, label: "Theorem 12, as published", colour: printed}
    - {bounds: {bound: galanti_thm8, variant: printed}, label: "Theorem 8, as published", colour: published_theorem_8}
    - {bounds: {bound: galanti_thm12, variant: sound}, label: "Theorem 12, our version", colour: sound}
    - {bounds: {bound: galanti_thm8, variant: sound}, label: "Theorem 8, our version", colour: our_theorem_8}
    - {bounds: {bound: galanti_thm12, variant: sound}, y: truth, label: true error, colour: truth}
claims:
  measured-thm8:
    origin: ours
    statement: Theorems 8 and 12 hold on larger networks trained by their rule, whether a layer or a set of edges is shared.
    checks:
      - {kind: covers, label: The published Theorem 8, bounds: {bound: galanti_thm8, variant: printed}}
      - {kind: covers, label: The published Theorem 12, bounds: {bound: galanti_thm12, variant: printed}}
    also:
      - {kind: threshold, label: The rule's R(Q) is below 0.15, measured: {quantity: best_head_risk}, below: 0.15}
      - {kind: covers, label: Our versions, bounds: {variant: sound}}
numbers:
  published: {bounds: &published {bound: galanti_thm12, variant: printed, case: a_whole_layer_shared, samples: 3000}, format: .2f}
  ours: {bounds: &ours {<<: *published, variant: sound}, format: .2f}
  error: {bounds: *ours, y: truth, format: .2f}
finding:
  text: >-
    With a shared layer of two units and 3,000 tasks of 3,000 samples, Theorem 12 bounds the best head's error by
    {published} as published and by {ours} in our version, where the true error is {error} and guessing has 0.5.
  checks: {kind: difference, label: Our version is tighter, bounds: *ours, against: {bounds: *published}, direction: lower}
scales:
  smoke:
    sweep: {factory.samples: [30]}
    factory.tasks: 40
    source.steps: 10
    target.tasks: {truth: 8}
    target.steps: 3
    replicates: 2
  full:
    sweep: {factory.samples: [10, 30, 100, 300, 1000, 3000, 6000]}
    source.steps: 1000
    target.tasks: {truth: 4000}
    replicates: 10
