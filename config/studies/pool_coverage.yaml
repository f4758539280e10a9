question: On pairs from one pool of real digits, does our version of Theorem 13 miss less often than δ?
paper: Galanti, Wolf and Hazan
subject: Do the certificates keep their promise?
factory: {kind: class_pairs, dataset: digits, shrink: 2, population: source, unseen: 0, reference: 0.3, tasks: 60, samples: 200}
source: {kind: gated_posterior, gates: [stretch], gamma: 80, steps: 3}
target: {kinds: [best_linear_head], tasks: {truth: 20}}
bounds: {kinds: [pac_bayes_transfer], names: [galanti_thm8, galanti_thm13], delta: 0.2}
replicates: 200
figure:
  caption: >-
    The population is a pool of seven digits, each shrunk to 16 pixels so that few heads are perfect. A task is a pair of
    them, and 60 tasks draw 200 rows each, all with replacement. The other three digits scale the pixels. There are 200
    redraws at δ = 0.2, which the bars span. The true error is overestimated: it is that of least squares, on 20 new tasks.
  kind: intervals
  title: Pairs of seven digits
  rows: bound
  xscale: linear
  xlabel: error of the best head on a new task
  series:
    - {bounds: {variant: printed}, label: as published, colour: printed}
    - {bounds: {variant: sound}, label: our version, colour: sound}
    - {bounds: {variant: sound}, y: truth, label: true error, colour: truth}
claims:
  measured-one-pool:
    origin: ours
    statement: Where source and new tasks are drawn with replacement from one pool of real classes, our version of Theorem 13 bounds R(Q) on that pool with probability 1 − δ.
    checks: {kind: covers, label: Our version of Theorem 13, bounds: {bound: galanti_thm13, variant: sound}}
    also: {kind: covers, label: The published forms, bounds: {variant: printed}}
numbers:
  certified: {bounds: &ours {bound: galanti_thm13, variant: sound}, format: .2f}
  error: {bounds: *ours, y: truth, format: .3f}
  missed: {bounds: *ours, y: missed, format: .0%}
finding:
  text: >-
    On pairs of real digits our version of Theorem 13 missed in {missed} of the redraws, but it is loose: it certifies
    an error of {certified} where the true error is {error}.
  verdicts: {measured-one-pool: supported}
scales:
  smoke: {replicates: 2}
  full: {replicates: 2000}
