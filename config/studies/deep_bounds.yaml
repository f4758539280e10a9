question: How tightly can a convolutional network be certified on the field's MNIST benchmarks?
subject: What can be guaranteed for a deep network?
factory: {kind: shuffled_pixels, dataset: mnist_full, swaps: 200, tasks: 30, samples: 2000}
source: {kind: network_posterior, labels: 100, prior: random, draws: 4}
target: {kinds: [certified_network]}
bounds: {kinds: [pac_bayes_network], delta: 0.05}
cases:
  permuted_labels:
    factory: {kind: permuted_labels, dataset: mnist_full, tasks: 30, samples: 2000}
    source.prior_steps: 800
    sweep: {source.prior: [random, learned]}
  shuffled_pixels: {source.steps: 1500}
  shuffled_alone:
    factory.tasks: 1
    source.channels: [6, 8]
    source.steps: 600
    target.queries: 9900
  new_digit_tasks:
    factory: {kind: disjoint_episodes, dataset: mnist_full, ways: 5, tasks: 5200, samples: 10}
    source: {kind: network_posterior, covers: new, labels: 5, dealings: 32, channels: [6, 8], grid: 3, steps: 1500, draws: 4}
    target: {kinds: [certified_network], queries: 5, tasks: {truth: 750}}
  writers:
    factory: {kind: writers}
    source: {kind: network_posterior, covers: new, labels: 10, dealings: 8, channels: [4, 6], grid: 3, steps: 500, draws: 4}
    target: {kinds: [certified_network], tasks: {truth: 297}}
replicates: 3
figure:
  caption: >-
    Certificates at δ = 0.05 for one drawn network, from its training data alone, beside its error on MNIST's test
    images and a bound for class means of the raw pixels. The first three cases bound the mean error of the tasks seen,
    each with 2,000 rows of which 100 build its head. With class means, permuted labels are one task in disguise. The
    last two bound a new task's error with one example of each class. New tasks of the ten digits are not new classes.
    Bars span three replicates. They deal the same images anew. The networks' design was tuned on those images, and the
    certificates do not pay for that.
  names:
    permuted_labels: 30 tasks of permuted labels
    shuffled_pixels: 30 tasks of shuffled pixels
    shuffled_alone: one task of shuffled pixels
    new_digit_tasks: a new 5-way task of digits
    writers: a new writer
  width: two
  kind: intervals
  rows: case
  xlabel: error
  xscale: linear
  guess: false
  series:
    - {bounds: &random {bound: pac_bayes_network, variant: random}, y: truth, label: true error, colour: truth}
    - {bounds: *random, label: certificate, colour: sound}
    - {bounds: &learned {bound: pac_bayes_network, variant: learned}, y: truth, label: "true error, learned prior", colour: frozen}
    - {bounds: *learned, label: "certificate, learned prior", colour: frozen}
    - {bounds: {bound: input_means, source.prior: random}, label: bound on raw pixels, colour: scratch}
numbers:
  permuted: {bounds: &permuted {<<: *random, case: permuted_labels}, format: .1%}
  shuffled: {bounds: &shuffled {<<: *random, case: shuffled_pixels}, format: .1%}
  new_digits: {bounds: &new_digits {<<: *random, case: new_digit_tasks}, format: .1%}
  learned: {bounds: *learned, format: .1%}
finding:
  text: >-
    From a prior that saw no data, the mean certificate on the error is {permuted} on permuted labels, {shuffled} on
    shuffled pixels, and {new_digits} on new tasks of the ten digits; a learned prior gives {learned} on the first.
  checks: {kind: threshold, label: Each certificate is above its true error, bounds: {bound: pac_bayes_network}, y: slack, above: 0}
scales:
  smoke:
    factory: {kind: shuffled_pixels, dataset: digits, swaps: 4, tasks: 2, samples: 100}
    source: &tiny {kind: network_posterior, labels: 20, channels: [2, 2], steps: 3, draws: 1}
    cases.permuted_labels:
      factory: {kind: permuted_labels, dataset: digits, tasks: 2, samples: 100}
      source.prior_steps: 3
      sweep: {source.prior: [random, learned]}
    cases.shuffled_pixels: {}
    cases.shuffled_alone: {factory.tasks: 1}
    cases.new_digit_tasks:
      factory: {kind: disjoint_episodes, dataset: digits, tasks: 20}
      source: {<<: *tiny, covers: new, labels: 5, dealings: 2}
      target: {kinds: [certified_network], queries: 5, tasks: {truth: 8}}
    cases.writers:
      factory: {kind: writers, tasks: 8}
      source: {<<: *tiny, covers: new, labels: 10}
      target: {kinds: [certified_network], tasks: {truth: 8}}
    replicates: 2
  full:
    source.draws: 64
    cases.shuffled_pixels: {source.steps: 12000}
    cases.new_digit_tasks.source.steps: 12000
    replicates: 10
