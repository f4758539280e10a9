question: What do Theorems 9 and 13 say above a frozen text encoder, on pairs of real intents?
paper: Galanti, Wolf and Hazan
subject: What can be guaranteed for a deep network?
factory:
  kind: class_pairs
  examples: {dataset: clinc150}
  encoder: sentence-transformers/all-MiniLM-L6-v2
  population: source
  unseen: 0.2
  reference: 0.333
  tasks: 3000
  samples: 300
source: {kind: gated_posterior, gates: [centre, stretch], gamma: 350, steps: 15}
target:
  kinds:
    - &truth {kind: best_linear_head, tasks: {truth: 100}}
    - &learned {kind: gated_head, name: learned}
    - &prior {kind: gated_head, name: prior, gates: prior}
    - &shut {kind: gated_head, name: shut, gates: shut}
  labels: [10]
  queries: 20
  tasks: {certificate: 5000, truth: 1000}
bounds:
  kinds:
    - &theorems {kind: pac_bayes_transfer, names: [galanti_thm9, galanti_thm13]}
    - {kind: paired_gain, name: over_prior, baseline: prior, learners: [learned, prior]}
    - {kind: paired_gain, name: over_shut, baseline: shut, learners: [learned, shut]}
  delta: 0.05
sweep: {source.variant: [printed, sound]}
cases:
  two gates: {}
  no shared weights: {source.gates: [], target: {kinds: [*truth]}, bounds: {kinds: [*theorems], delta: 0.05}}
  unseen intents: {factory.population: pool, target.kinds: [*learned, *prior, *shut]}
replicates: 3
figure:
  columns: 1
  width: two
  caption: >-
    CLINC150 under a frozen MiniLM. The population is a pool of 70 intents: a task is a pair of them, and 3,000 tasks
    draw 300 of its rows each, all with replacement. Two shared weights open two maps, fitted to 50 other intents.
    Above: Theorem 13, which here equals Theorem 9. It
    covers that pool alone; the truth is scored on all rows of 100 new pairs. Below: the gain of the learned gates, for heads
    of equal KL and with their noise, fitted to 10 labels; also on pairs of 30 unseen intents. Each bound has
    δ = 0.05. Bars span three redraws of the tasks, on one split of the intents.
  names:
    two gates: two shared weights
  panels:
    - kind: intervals
      title: Pairs of the pool's 70 intents
      rows: [case, source.variant]
      xlabel: error of the best head on a new task
      xscale: linear
      series:
        - {bounds: {bound: galanti_thm13, variant: printed, case: &pool [two gates, no shared weights]}, label: "Theorem 13, as published", colour: printed}
        - {bounds: {bound: galanti_thm13, variant: sound, case: *pool}, label: "Theorem 13, our version", colour: sound}
        - {bounds: {bound: galanti_thm13, variant: sound, case: *pool}, y: truth, label: true error, colour: truth}
    - kind: intervals
      title: Gain of the learned gates
      rows: [population, source.variant]
      xlabel: fall in the error of a noisy head from 10 labels
      xscale: linear
      guess: false
      lines: {at: 0, label: no gain}
      series:
        - {bounds: &over_prior {bound: paired_gain, side: lower, learner: learned, baseline: prior}, y: truth, label: true gain over the prior's gates, colour: sound, style: solid}
        - {bounds: *over_prior, label: lower bound on the first, colour: sound}
        - {bounds: &over_shut {bound: paired_gain, side: lower, learner: learned, baseline: shut}, y: truth, label: true gain over the encoder alone, colour: frozen, style: solid}
        - {bounds: *over_shut, label: lower bound on the second, colour: frozen}
claims:
  measured-thm13-text:
    origin: ours
    statement: Theorems 9 and 13 hold, and are informative, above a frozen text encoder, on pairs from one pool of intents.
    note: The study pool_coverage redraws our version on a smaller pool.
    checks: {kind: covers, label: The published bounds, bounds: {bound: [galanti_thm9, galanti_thm13], variant: printed, case: two gates}}
    also:
      - {kind: threshold, label: "Trained on it, the published form is below 0.35", bounds: &printed {bound: galanti_thm13, variant: printed, source.variant: printed, case: two gates}, below: 0.35}
      - {kind: threshold, label: "Trained on it, our version is below 0.12", bounds: &sound {bound: galanti_thm13, variant: sound, source.variant: sound, case: two gates}, below: 0.12}
      - {kind: difference, label: The shared weights lower the published form, bounds: *printed, against: {bounds: &bare_printed {bound: galanti_thm13, variant: printed, source.variant: printed, case: no shared weights}}, direction: lower}
      - {kind: difference, label: And our version, bounds: *sound, against: {bounds: &bare_sound {bound: galanti_thm13, variant: sound, source.variant: sound, case: no shared weights}}, direction: lower}
  measured-gates-gain:
    origin: ours
    statement: Shared weights trained on Theorem 13 give a noisy head less error than the prior's do, on the pool's intents and on unseen ones.
    note: The heads have equal KL. The error of a head without its noise is another matter.
    checks:
      - {kind: threshold, label: On the pool the lower bound on the gain is positive, bounds: {<<: *over_prior, case: two gates}, above: 0}
      - {kind: threshold, label: And on unseen intents, bounds: {<<: *over_prior, case: unseen intents}, above: 0}
    also:
      - {kind: threshold, label: So is that over the encoder alone, bounds: *over_shut, above: 0}
      - {kind: difference, label: Without its noise the head gains over the prior's too, measured: {quantity: noise_free_risk, role: certificate, learner: learned}, against: {measured: {quantity: noise_free_risk, role: certificate, learner: prior}}, direction: lower}
numbers:
  printed: {bounds: *printed, format: .3f}
  sound: {bounds: *sound, format: .3f}
  truth: {bounds: *sound, y: truth, format: .3f}
  bare_printed: {bounds: *bare_printed, format: .3f}
  bare_sound: {bounds: *bare_sound, format: .3f}
  gain: {bounds: {<<: *over_prior, case: two gates, source.variant: sound}, y: truth, format: .4f}
  unseen_gain: {bounds: {<<: *over_prior, case: unseen intents, source.variant: sound}, y: truth, format: .4f}
finding:
  text: >-
    Above a frozen text encoder, on pairs of real intents, Theorem 13 bounds the best head's error by {printed} as
    published and by {sound} in our version, where the true error is {truth}.
  checks:
    - {kind: threshold, label: The published bound beats guessing, bounds: *printed, below: 0.5}
    - {kind: threshold, label: Our version is above the true error, bounds: *sound, y: slack, above: 0}
scales:
  smoke:
    factory.examples.per_class: 4
    factory.tasks: 40
    factory.samples: 10
    source.steps: 3
    target.tasks: {certificate: 20, truth: 8}
    replicates: 2
  full: {source.steps: 40, target.tasks: {certificate: 20000, truth: 4000}, replicates: 10}
