question: Can one concept be learned from many streams that each mislabel it in their own way?
paper: Galanti, Wolf and Hazan
subject: What do the bounds give on small networks?
factory: {kind: sign_teacher, inputs: 2, units: 2, points: 12, concepts: 1024, one_head: true, flips: 0.2}
source: {kind: c_erm, units: 2, head_rule: pooled}
target: {kinds: [best_head]}
bounds: {kinds: [pooled_excess], delta: 0.05}
sweep: {factory.samples: [4, 128], factory.tasks: [1, 8, 64, 4096]}
replicates: 8
figure:
  caption: >-
    Each stream always mislabels its own fifth of 12 points. One network of 9 weights is the exact pooled ERM, and its
    excess error over the best network is exact. Bounds have δ = 0.05. Bands span the replicates.
  names:
    samples: "{} samples a stream"
    factory.samples: "{} samples a stream"
  panels:
    - kind: curves
      x: tasks
      title: Measured
      xlabel: streams, k
      ylabel: excess error
      series: {measured: {quantity: excess}, by: samples}
    - kind: curves
      x: tasks
      title: Equation 6
      xlabel: streams, k
      ylabel: bound on the excess error
      yscale: log
      series: {bounds: {}, by: variant}
claims:
  galanti-eq6:
    origin: paper
    statement: Equation 6 bounds the excess error of one network fitted to k noisy streams.
    checks: {kind: covers, label: As published, bounds: {variant: printed}}
    also:
      - {kind: covers, label: Our version, bounds: {variant: sound}}
      - {kind: trend, label: The excess falls with k at any m, measured: {quantity: excess}, x: tasks, direction: falls}
numbers:
  one: {measured: &excess {quantity: excess, samples: 128, tasks: 1}, format: .3f}
  many: {measured: {<<: *excess, tasks: 4096}, format: .3f}
  published: {bounds: &published {variant: printed, samples: 128, tasks: 4096}, format: .1f}
  ours: {bounds: {<<: *published, variant: sound}, format: .2f}
finding:
  text: >-
    The excess error falls from {one} with one stream to {many} with 4,096, where Equation 6 as published still allows
    {published}, and our version {ours}.
  checks: {kind: trend, label: The excess falls with streams, measured: {quantity: excess, samples: 128}, x: tasks, direction: falls}
scales:
  smoke: {sweep: {factory.samples: [4], factory.tasks: [1, 16]}, factory.concepts: 16, replicates: 2}
  full: {sweep.factory.tasks: [1, 2, 4, 8, 16, 64, 256, 4096, 16384], replicates: 50}
