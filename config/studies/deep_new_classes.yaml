question: What can training data alone guarantee about characters that a network never saw?
subject: What can be guaranteed for a deep network?
factory: {kind: disjoint_episodes, dataset: omniglot, ways: 5, tasks: 259, samples: 100}
source:
  kind: network_posterior
  covers: new
  labels: 5
  dealings: 16
  channels: [4, 6]
  grid: 3
  steps: 300
  draws: 2
  # Omniglot has a drawing twice, but within one character. So the tasks stay independent.
  allow_repeats: true
target: {kinds: [certified_network], queries: 95, tasks: {truth: 65}}
bounds: {kinds: [pac_bayes_network], delta: 0.05}
cases:
  random: {}
  learned: {source.prior: learned, source.channels: [12, 16, 24], source.prior_steps: 400, source.steps: 150}
replicates: 3
figure:
  caption: >-
    Five-way tasks with one example of each of Omniglot's characters. No character is in two tasks, so the 1,298
    training characters make only 259 tasks, and that is the sample size. The learned prior takes half of them. The
    true error is that on 325 other characters, which each replicate sets apart at random, so their alphabets are not
    new. Each bound has δ = 0.05. Bars span three replicates.
  names: {random: prior that saw no data, learned: learned prior}
  width: two
  kind: intervals
  rows: case
  xlabel: error on a task of new characters
  xscale: linear
  series:
    - {bounds: &ours {bound: pac_bayes_network}, y: truth, over: [variant], label: true error, colour: truth}
    - {bounds: *ours, over: [variant], label: certificate, colour: sound}
    - {bounds: {bound: heldout_network}, over: [variant], label: held-out bound of the prior, colour: frozen}
    - {bounds: {bound: input_means}, label: bound on raw pixels, colour: scratch}
numbers:
  random: {bounds: {<<: *ours, case: random}, format: .1%}
  learned: {bounds: {<<: *ours, case: learned}, format: .1%}
  held_out: {bounds: {bound: heldout_network}, format: .1%}
finding:
  text: >-
    On new characters the mean certificate on the error is {random} from a prior that saw no data and {learned} from a
    learned one, while simply testing that learned prior gives {held_out}.
  checks: {kind: threshold, label: Each certificate is above its true error, bounds: *ours, y: slack, above: 0}
scales:
  smoke:
    factory: {kind: disjoint_episodes, dataset: omniglot, tasks: 10, samples: 10}
    source: {kind: network_posterior, covers: new, labels: 5, channels: [2, 2], steps: 3, draws: 1, allow_repeats: true}
    target: {kinds: [certified_network], queries: 5, tasks: {truth: 8}}
    cases.learned: {source.prior: learned, source.prior_steps: 3}
    replicates: 2
  full:
    source.steps: 5000
    cases.learned: {source.prior: learned, source.channels: [16, 32, 32], source.prior_steps: 10000, source.steps: 300}
    replicates: 10
