question: For digits that nobody has seen, which image encoder is better, and does fine-tuning it help?
subject: When does transfer help?
factory:
  kind: n_way
  # For your own images: {path: FOLDER}, with a folder for each class.
  examples: {dataset: mnist, per_class: 20}
  encoder: timm/resnet18.a1_in1k
  ways: 5
  held_out: 0.5
  validation: 0
target:
  kinds: [frozen_mean]
  shots: [1]
  tasks: {certificate: 2000, truth: 1000}
bounds:
  kinds: [{kind: heldout_mean, methods: gaffke}, {kind: paired_gain, baseline: frozen_mean, baseline_case: ResNet-18}]
  delta: 0.05
cases:
  ResNet-18: {}
  DINOv2: {factory.encoder: facebook/dinov2-small}
  pixels: {factory.encoder: null}
  ResNet-18 tuned:
    source: {kind: fine_tuned_encoder, layers: 2, steps: 20, step_examples: 3}
    target.kinds: [tuned_head]
  ResNet-18 tuned on shuffled labels:
    source: {kind: fine_tuned_encoder, layers: 4, steps: 6, learning_rate: 0.01, shuffled: 1}
    target.kinds: [tuned_head]
replicates: 3
figure:
  caption: >-
    MNIST with 20 images of each digit: five digits to fine-tune on, and five held out. A task has one example of
    each held-out digit, and takes the nearest. Fine-tuning trains the last two of eight blocks; on shuffled labels
    it trains four, with far larger steps. The bounds cover tasks from the 100 held-out images, each with δ = 0.05.
    Bars span the replicates, which redraw the tasks and the training but not the split of digits.
    Which frozen encoder leads depends on that split.
  panels:
    - kind: intervals
      rows: case
      title: Error on unseen digits
      xlabel: error
      guess: false
      series:
        - {bounds: {bound: heldout_mean_gaffke}, y: truth, over: [learner], label: true error, colour: truth}
        - {bounds: {bound: heldout_mean_gaffke}, over: [learner], label: upper bound, colour: sound}
    - kind: intervals
      rows: case
      title: Gain over frozen ResNet-18
      xlabel: fall in error
      guess: false
      lines: {at: 0, label: no gain}
      series:
        - {bounds: {bound: paired_gain, side: lower}, over: [learner], label: lower bound, colour: frozen}
        - {bounds: {bound: paired_gain, side: lower}, y: truth, over: [learner], label: true gain, colour: truth}
        - {bounds: {bound: paired_gain, side: upper}, over: [learner], label: upper bound, colour: sound}
claims:
  open-tuned-images:
    origin: ours
    statement: On unseen digits, a paired bound shows that fine-tuning ResNet-18 on other digits helps.
    note: &scope >-
      This is about the bounds' values, on one split of the digits. The settings were chosen on another split of
      the same images. How often the bound misses is tested in the study coverage.
    checks:
      - kind: threshold
        label: The lower bound on the gain of fine-tuning is positive
        bounds: {bound: paired_gain, side: lower, case: ResNet-18 tuned}
        above: 0
    also: {kind: covers, label: Both bounds beside the true gain, bounds: {bound: paired_gain}}
  open-tuned-images-harm:
    origin: ours
    statement: On unseen digits, a paired bound shows that large steps on shuffled labels harm ResNet-18.
    note: *scope
    checks:
      - kind: threshold
        label: The upper bound on the gain is negative
        bounds: {bound: paired_gain, side: upper, case: ResNet-18 tuned on shuffled labels}
        below: 0
numbers:
  gain: {bounds: &gain {bound: paired_gain, side: lower, case: ResNet-18 tuned}, y: truth, format: .3f}
  certified: {bounds: *gain, format: .3f}
finding:
  text: >-
    On this split of the digits, fine-tuning ResNet-18 on five of them lowers the error rate on the other five by
    {gain}, and a paired bound certifies a fall of at least {certified}.
  verdicts: {open-tuned-images: supported}
scales:
  smoke:
    factory.examples.per_class: 2
    target.tasks: {certificate: 100, truth: 20}
    target.queries: 5
    cases.ResNet-18 tuned.source.steps: 1
    cases.ResNet-18 tuned on shuffled labels.source.steps: 1
    replicates: 2
  full:
    factory.examples.per_class: 500
    cases.ResNet-18 tuned.source.steps: 400
    target.tasks: {certificate: 10000, truth: 5000}
    replicates: 5
