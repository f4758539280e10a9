question: Can a convolutional network be certified from its training data alone?
subject: What can be guaranteed for a deep network?
factory: {kind: shuffled_pixels, dataset: mnist, swaps: 50, samples: 800}
source: {kind: network_posterior, labels: 100, channels: [6, 8], steps: 450, draws: 4}
target: {kinds: [certified_network]}
bounds: {kinds: [pac_bayes_network], delta: 0.05}
sweep: {factory.tasks: [1, 2, 5]}
replicates: 3
seed: 1
figure:
  caption: >-
    Each task has 800 of the 5,000 shipped MNIST digits, and swaps 50 pairs of pixels in its own way. All tasks share
    one small convolutional network, and each builds its head from the class means of its first 100 images. The
    certificate is a PAC-Bayes bound at δ = 0.05 on the mean error of these tasks, from a prior that saw no data. It
    uses no test set. The true error is measured on 1,000 other images. Bands span three replicates. The network's
    design was tuned on MNIST, and the certificates do not pay for that.
  kind: curves
  title: A guarantee with no test set
  x: factory.tasks
  xlabel: tasks that share the network
  ylabel: error on new images
  xscale: log
  yscale: linear
  guess: false
  series:
    - {bounds: {bound: pac_bayes_network}, label: certified limit, colour: sound}
    - {bounds: {bound: pac_bayes_network}, y: truth, label: true error, colour: truth}
numbers:
  certified: {bounds: &shared {bound: pac_bayes_network, tasks: 5}, format: .1%}
  truth: {bounds: *shared, y: truth, format: .1%}
finding:
  rank: 0
  title: A convolutional network is certified from its training data alone
  text: >-
    From its 4,000 training digits alone, a network that five tasks share has a mean certificate of {certified} on its error
    on new images; on a test set it errs on {truth}.
  checks:
    - {kind: threshold, label: The certificate is above the true error, bounds: *shared, y: slack, above: 0}
    - {kind: threshold, label: It is far below guessing, bounds: *shared, below: 0.45}
scales:
  smoke:
    sweep: {factory.tasks: [1, 5]}
    factory: {kind: shuffled_pixels, dataset: digits, swaps: 4, samples: 100}
    source: {kind: network_posterior, labels: 20, channels: [2, 2], steps: 5, draws: 1}
    bounds.kinds: [pac_bayes_network, best_alone]
    replicates: 2
  full:
    source.steps: 3000
    source.draws: 16
    replicates: 10
