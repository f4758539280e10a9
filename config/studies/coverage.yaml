question: Over redraws of the whole experiment, does each certificate miss less often than δ?
cases:
  exact:
    factory: &teacher
      {kind: teacher, inputs: 3, input_law: signs, network: {hidden: [1], activation: sign}, tasks: 100, samples: 100}
    source: {kind: gaussian_posterior, network: {hidden: [1], activation: sign}, delta: 0.2, steps: 50, batch: 400, learning_rate: 0.6}
    target: &best {kinds: [posterior_best_head], labels: 30, queries: 30, tasks: {truth: 50}}
    bounds: {kinds: [pac_bayes_transfer], delta: 0.2}
  sampled:
    factory: *teacher
    source: {kind: gaussian_posterior, network: {hidden: [1, 1], activation: sign}, delta: 0.2, steps: 50, batch: 400, learning_rate: 0.6, draws: 10000}
    target: *best
    bounds: {kinds: [pac_bayes_transfer], names: galanti_thm9, delta: 0.2}
  digits:
    factory: {kind: class_pairs, dataset: digits, shrink: 2, tasks: 16, samples: 20}
    source: {kind: episodic_prior, network: {hidden: [6]}, labels: 4, steps: 20, batch: 4, learning_rate: 0.03}
    target:
      kinds:
        - ridge_head
        - {kind: episodic_posterior, delta: 0.2, steps: 10, batch: 2, passes: 2}
        - {kind: random_features, penalty: 1}
      labels: [4]
      queries: 100
      tasks: {validation: 0, certificate: 30, truth: 200}
    bounds:
      kinds:
        - episodic_pac_bayes
        - {kind: heldout_mean, learners: random_features}
        - {kind: heldout_quantile, learners: random_features, tail: 0.3}
        - {kind: pooled_queries, learners: random_features}
        - {kind: paired_gain, learners: [ridge_head, random_features], baseline: random_features}
      delta: 0.2
replicates: 200
figure:
  caption: >-
    Every task is redrawn and every model retrained 200 times, with δ = 0.2. Bars on the left are 95% binomial
    intervals, and on the right they span the redraws. Pooling queries across tasks is wrong on purpose. Gaussian
    posteriors see 100 tasks, with an exact or a sampled training error; the other bounds see 30 pairs of digits.
  panels:
    - kind: intervals
      title: Misses
      xlabel: share of redraws with the truth beyond the bound
      spread: binomial
      lines: {at: 0.2, label: δ}
      series: {bounds: {}, y: missed}
    - kind: intervals
      title: Room to spare
      xlabel: distance from the truth to the bound
      lines: {at: 0}
      series: {bounds: {}, y: slack}
  columns: 2
claims:
  certificate-coverage:
    statement: Every certificate misses in at most a share δ of redraws, and the same check catches an invalid one.
    checks:
      - {kind: covers, label: The certificates, bounds: {variant: [printed, sound]}}
      - {kind: covers, label: Pooling queries is caught, bounds: {variant: invalid}, negate: true}
scales:
  smoke: {replicates: 2}
  full: {replicates: 2000}
