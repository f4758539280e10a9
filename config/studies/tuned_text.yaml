question: For intents that nobody has seen, which text encoder is better, and does fine-tuning it help?
subject: When does transfer help?
factory:
  kind: n_way
  examples: {dataset: clinc150, per_class: 20}
  encoder: sentence-transformers/all-MiniLM-L6-v2
  ways: 5
  validation: 0
target:
  kinds: [frozen_mean]
  shots: [1]
  tasks: {certificate: 2000, truth: 1000}
bounds:
  kinds: [{kind: heldout_mean, methods: gaffke}, {kind: paired_gain, baseline: frozen_mean, baseline_case: MiniLM}]
  delta: 0.05
cases:
  MiniLM: {}
  E5: {factory.encoder: intfloat/e5-small-v2}
  MiniLM tuned:
    source: {kind: fine_tuned_encoder, layers: 2, steps: 50}
    target.kinds: [tuned_head]
  MiniLM tuned on 2 intents:
    source: {kind: fine_tuned_encoder, layers: 2, steps: 15, learning_rate: 0.001, classes: 2, step_examples: 8}
    target.kinds: [tuned_head]
replicates: 3
figure:
  caption: >-
    CLINC150 with 20 requests of each intent: 100 intents to fine-tune on, and 50 held out. A task has five
    held-out intents with one example each, and takes the nearest. Fine-tuning trains the last two of six layers;
    on two intents it takes larger steps. The bounds cover tasks from the held-out requests, each with δ = 0.05.
    Bars span the replicates, which redraw the tasks and the training but not the split of intents.
  panels:
    - kind: intervals
      rows: case
      title: Error on unseen intents
      xlabel: error
      guess: false
      series:
        - {bounds: {bound: heldout_mean_gaffke}, y: truth, over: [learner], label: true error, colour: truth}
        - {bounds: {bound: heldout_mean_gaffke}, over: [learner], label: upper bound, colour: sound}
    - kind: intervals
      rows: case
      title: Gain over frozen MiniLM
      xlabel: fall in error
      guess: false
      lines: {at: 0, label: no gain}
      series:
        - {bounds: {bound: paired_gain, side: lower}, over: [learner], label: lower bound, colour: frozen}
        - {bounds: {bound: paired_gain, side: lower}, y: truth, over: [learner], label: true gain, colour: truth}
        - {bounds: {bound: paired_gain, side: upper}, over: [learner], label: upper bound, colour: sound}
claims:
  open-tuned-text:
    origin: ours
    statement: >-
      On unseen intents, paired bounds show that fine-tuning MiniLM on many other intents helps, that overfitting it
      to two hurts, and that frozen E5 is worse than frozen MiniLM.
    note: >-
      This is about the bounds' values, on one split of the intents. The settings were chosen on another split of
      the same data. How often the bound misses is tested in the study coverage.
    checks:
      - kind: threshold
        label: The lower bound on the gain of fine-tuning is positive
        bounds: {bound: paired_gain, side: lower, case: MiniLM tuned}
        above: 0
      - kind: threshold
        label: With two source intents the upper bound is negative
        bounds: {bound: paired_gain, side: upper, case: MiniLM tuned on 2 intents}
        below: 0
      - kind: threshold
        label: The upper bound on the gain of E5 is negative
        bounds: {bound: paired_gain, side: upper, case: E5}
        below: 0
    also: {kind: covers, label: Both bounds beside the true gain, bounds: {bound: paired_gain}}
numbers:
  gain: {bounds: &gain {bound: paired_gain, side: lower, case: MiniLM tuned}, y: truth, format: .3f}
  certified: {bounds: *gain, format: .3f}
finding:
  text: >-
    On this split of the intents, fine-tuning MiniLM on 100 of them lowers the error rate on unseen ones by {gain},
    certified to be at least {certified}, while fine-tuning it on only two raises the error.
  verdicts: {open-tuned-text: supported}
scales:
  smoke:
    factory.examples.per_class: 2
    target.tasks: {certificate: 100, truth: 20}
    target.queries: 5
    cases.MiniLM tuned.source.steps: 2
    cases.MiniLM tuned on 2 intents.source.steps: 2
    replicates: 2
  full:
    factory.examples.per_class: 150
    cases.MiniLM tuned.source.steps: 400
    target.tasks: {certificate: 10000, truth: 5000}
    replicates: 5
