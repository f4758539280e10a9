question: How do other authors' bounds for a new task compare with ours, when each trains its own posterior?
subject: What can be guaranteed for a deep network?
factory: {kind: disjoint_episodes, dataset: mnist_full, ways: 5, tasks: 1000, samples: 45}
source: {kind: rival_posterior, bound: nested_kl, labels: 5, channels: [6, 8], grid: 3, steps: 500, draws: 2}
target: {kinds: [rival_truth], queries: 10, tasks: {truth: 140}}
bounds: {kinds: [rival_bound], delta: 0.05}
cases:
  pentina_lampert: {source.bound: pentina_lampert, source.fixed_scales: true}
  amit_meir: {source.bound: amit_meir, source.fixed_scales: true}
  pacoh: {source.bound: pacoh}
  guan_lu: {source.bound: guan_lu}
  guan_lu_catoni: {source.bound: guan_lu_catoni}
  zakerinia: {source.bound: zakerinia}
  nested_kl: {}
  pac_bayes_network:
    source: {kind: network_posterior, covers: new, head: learned, labels: 5, channels: [6, 8], grid: 3, steps: 500, draws: 2}
    target.kinds: [certified_network]
    bounds.kinds: [pac_bayes_network]
replicates: 2
figure:
  caption: >-
    Bounds at δ = 0.05 on the error of a head that a new 5-way task of MNIST's digits learns, each beside that error on
    test images. New tasks of the ten digits are not new classes. Every bound trains its own posterior, on the same tasks
    and network. The other authors' bounds are as we derive them, and are on the mean over the posterior, with its
    sampling paid for. Ours is on one drawn network. Bars span the replicates, which deal the same images anew. The
    network's design was tuned on those images, and no bound pays for that.
  width: two
  kind: intervals
  rows: bound
  xlabel: error on a new task
  xscale: linear
  series:
    - {bounds: &all {bound: [pentina_lampert, amit_meir, pacoh, guan_lu, guan_lu_catoni, zakerinia, nested_kl, pac_bayes_network]}, y: truth, over: [case, variant, learner], label: true error, colour: truth}
    - {bounds: *all, over: [case, variant, learner], label: upper bound, colour: sound}
numbers:
  ours: {bounds: &ours {bound: pac_bayes_network}, format: .1%}
  best_rival: {bounds: &rivals {bound: [pentina_lampert, amit_meir, pacoh, guan_lu, guan_lu_catoni, zakerinia, nested_kl]}, groups: least, format: .1%}
finding:
  text: >-
    When each bound trains its own posterior, ours has a mean certificate of {ours} for a new task of digits, and the
    tightest of seven others has {best_rival}.
  checks: {kind: threshold, label: Each bound is above its true error, bounds: *all, y: slack, above: 0}
scales:
  smoke:
    factory: {kind: disjoint_episodes, dataset: digits, tasks: 20, samples: 10}
    source: {kind: rival_posterior, bound: nested_kl, labels: 5, channels: [2], grid: 2, steps: 30, draws: 1}
    cases.pac_bayes_network.source: {kind: network_posterior, covers: new, head: learned, labels: 5, channels: [2], grid: 2, steps: 30, draws: 1}
    target.queries: 5
    target.tasks: {truth: 6}
    replicates: 2
  full:
    source.steps: 3000
    source.draws: 16
    cases.pac_bayes_network.source.steps: 3000
    cases.pac_bayes_network.source.draws: 16
    replicates: 10
