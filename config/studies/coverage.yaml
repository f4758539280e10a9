question: Over redraws of the whole experiment, does each certificate miss less often than δ?
subject: Do the certificates keep their promise?
cases:
  exact:
    factory: &teacher
      {kind: teacher, inputs: 3, input_law: signs, network: {hidden: [1], activation: sign}, tasks: 120, samples: 200}
    source: {kind: gaussian_posterior, network: {hidden: [1], activation: sign}, delta: 0.2, steps: 50, batch: 400, learning_rate: 0.6}
    target: &best {kinds: [posterior_best_head], labels: 30, queries: 30, tasks: {truth: 50}}
    bounds: {kinds: [pac_bayes_transfer], delta: 0.2}
  sampled:
    factory: *teacher
    source: {kind: gaussian_posterior, network: {hidden: [1, 1], activation: sign}, delta: 0.2, steps: 50, batch: 400, learning_rate: 0.6, draws: 10000}
    target: *best
    bounds: {kinds: [pac_bayes_transfer], names: galanti_thm9, delta: 0.2}
  digits:
    factory: {kind: class_pairs, dataset: digits, shrink: 2, tasks: 16, samples: 24}
    source: {kind: episodic_prior, network: {hidden: [16]}, labels: 12, steps: 10, batch: 4, learning_rate: 0.01}
    target:
      kinds:
        - ridge_head
        - {kind: episodic_posterior, delta: 0.2, steps: 10, batch: 2, passes: 8}
        - {kind: random_features, penalty: 1}
      labels: [12]
      queries: 30
      tasks: {validation: 0, certificate: 30, truth: 120}
    bounds:
      kinds:
        - episodic_pac_bayes
        - {kind: heldout_mean, learners: random_features}
        - {kind: heldout_quantile, learners: random_features, tail: 0.3}
        - {kind: paired_gain, learners: [ridge_head, random_features], baseline: random_features}
      delta: 0.2
  rare_failures:
    factory: {kind: teacher, inputs: 1, network: {hidden: [1], activation: sign}}
    target: {kinds: [teacher_features], penalty: 1, labels: [4], queries: 50, tasks: {validation: 0, certificate: 6, truth: 100}}
    bounds: {kinds: [heldout_mean, pooled_queries], delta: 0.2}
replicates: 200
figure:
  caption: >-
    Every task is redrawn and every model retrained 200 times, with δ = 0.2. Bars on the left are 95% binomial
    intervals, and on the right they span the redraws. Pooling queries across tasks is wrong on purpose. Above:
    Gaussian posteriors on 120 tasks, whose training error is exact or sampled. Digits: 30 tasks. Rare failures: 6 tasks, whose head is
    perfect unless its 4 labels all agree.
  names:
    exact: exact error
    sampled: sampled error
  columns: 2
  panels:
    - kind: intervals
      title: Misses of the bounds on the best head
      rows: [bound, case]
      xlabel: share of redraws
      spread: binomial
      lines: {at: 0.2, label: "share allowed, δ"}
      series:
        - {bounds: &printed {quantity: best_head_risk, variant: printed}, y: missed, label: as published, colour: printed}
        - {bounds: &sound {quantity: best_head_risk, variant: sound}, y: missed, label: our version or a rival's, colour: sound}
    - kind: intervals
      title: Their room to spare
      rows: [bound, case]
      xlabel: distance from true value to bound
      lines: {at: 0}
      series:
        - {bounds: *printed, y: slack, label: as published, colour: printed}
        - {bounds: *sound, y: slack, label: our version or a rival's, colour: sound}
    - kind: intervals
      title: Misses of the bounds on the learned head
      rows: [bound, case]
      xlabel: share of redraws
      spread: binomial
      lines: {at: 0.2, label: "share allowed, δ"}
      series:
        - bounds: &upper {case: [digits, rare_failures], variant: sound, side: upper}
          over: [learner, quantity]
          y: missed
          label: upper bound
          colour: sound
        - {bounds: {side: lower}, y: missed, label: lower bound, colour: sound, style: dashed}
        - {bounds: {variant: invalid}, y: missed, label: wrong on purpose, colour: invalid}
    - kind: intervals
      title: Their room to spare
      rows: [bound, case]
      xlabel: distance from true value to bound
      lines: {at: 0}
      series:
        - {bounds: *upper, over: [learner, quantity], y: slack, label: upper bound, colour: sound}
        - {bounds: {side: lower}, y: slack, label: lower bound, colour: sound, style: dashed}
        - {bounds: {variant: invalid}, y: slack, label: wrong on purpose, colour: invalid}
claims:
  certificate-coverage:
    origin: ours
    statement: Every certificate misses in at most a share δ of redraws, and the same check catches an invalid one.
    checks:
      - {kind: covers, label: The certificates, bounds: {variant: [printed, sound]}}
      - {kind: covers, label: Pooling queries is caught, bounds: {variant: invalid}, negate: true}
numbers:
  control_missed: {bounds: {variant: invalid}, y: missed, over: [learner, quantity], format: .0%}
  allowed: {bounds: {variant: invalid}, y: delta, over: [learner, quantity], format: .0%}
finding:
  text: >-
    Over redraws of the whole experiment, every certificate missed in no more than the {allowed} of them that it may,
    while a control that is wrong on purpose missed in {control_missed}.
  verdicts: {certificate-coverage: supported}
scales:
  smoke: {replicates: 2}
  full: {replicates: 2000}
