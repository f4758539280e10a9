question: How does a shared network's certificate fall as each task gets more rows?
subject: What can be guaranteed for a deep network?
factory: {kind: shuffled_pixels, dataset: mnist_full, swaps: 200, tasks: 30, samples: 2000}
source: {kind: network_posterior, labels: 100, steps: 400, prior_steps: 300, draws: 1}
target: {kinds: [certified_network]}
bounds: {kinds: [pac_bayes_network, best_alone], delta: 0.05}
sweep: {factory.samples: [200, 600, 2000]}
cases:
  shared: {}
  held_out: &held_out {source.prior: learned, source.steps: 0}
  alone: {factory.tasks: 1}
  alone_held_out: {<<: *held_out, factory.tasks: 1}
replicates: 2
figure:
  caption: >-
    Thirty tasks of MNIST digits, each with its own 200 swaps of pixels. The first 100 rows of a task build its head.
    The certificate is for one drawn network, from a prior that saw no data, after 400 steps. The held-out bound trains
    a wider network on half of the same rows for 300 steps, and tests it on the other half. A task alone takes the best of
    both and of class means on its raw pixels, and pays for that choice. Each bound has δ = 0.05, and bands span the
    replicates. The networks' design was tuned on MNIST, and the bounds do not pay for that.
  kind: curves
  x: factory.samples
  xlabel: rows of each task, m
  ylabel: mean error of the tasks
  xscale: log
  yscale: linear
  guess: false
  series:
    - {bounds: &ours {bound: pac_bayes_network, case: shared}, label: certificate, colour: sound}
    - {bounds: *ours, y: truth, label: its true error, colour: truth}
    - {bounds: {bound: heldout_network, case: held_out}, label: held-out bound, colour: frozen}
    - {bounds: {bound: best_alone, case: shared}, label: best bound for a task alone, colour: scratch}
numbers:
  first: {bounds: {<<: *ours, factory.samples: 200}, format: .1%}
  last: {bounds: {<<: *ours, factory.samples: 2000}, format: .1%}
  held_out: {bounds: {bound: heldout_network, case: held_out, factory.samples: 2000}, format: .1%}
  alone: {bounds: {bound: best_alone, case: shared, factory.samples: 2000}, format: .1%}
finding:
  text: >-
    For 30 tasks, the mean certificate on the error is {first} with 200 rows each, and {last} with 2,000;
    there, holding out half of the rows gives {held_out}, and the best bound for a task alone is {alone}.
  checks: {kind: threshold, label: Each certificate is above its true error, bounds: *ours, y: slack, above: 0}
scales:
  smoke:
    factory: {kind: shuffled_pixels, dataset: digits, swaps: 4, tasks: 2, samples: 100}
    source: {kind: network_posterior, labels: 20, channels: [2, 2], steps: 3, prior_steps: 3, draws: 1}
    sweep: {factory.samples: [50, 100]}
  full:
    source: {kind: network_posterior, labels: 100, steps: 5000, prior_steps: 5000}
    sweep: {factory.samples: [125, 200, 300, 600, 1000, 2000]}
    replicates: 10
