question: How far is the empirical compatibility error from the true one, and what does the min-max bound allow?
paper: Galanti, Wolf and Hazan
subject: Do the general bounds hold?
factory: {kind: adversary, family: {kind: juntas, subject: 0+1, concentration: 0.2}, samples: 256}
target: {kinds: [compatibility]}
bounds: {kinds: [compatibility_gap]}
sweep: {factory.tasks: [8, 64, 512]}
cases:
  juntas: {}
  disks: {factory.family: {kind: disks}, sweep: {factory.tasks: [8, 128]}}
replicates: 8
figure:
  caption: >-
    The compatibility error says how well a bias can imitate the subject, and is estimated from 256 unlabelled points
    of each task. The gap is the exact supremum, over biases, of the estimate's error, and the bounds are on its mean.
    The published bound (Theorem 4) is drawn at the least value that it can take. Disks have four planes here, and our
    version counts those. Right: every bias in every replicate. Bands span the replicates.
  names:
    juntas: Boolean functions
  panels:
    - kind: curves
      facet: case
      x: tasks
      yscale: log
      ylabel: worst gap in compatibility error
      series:
        - {bounds: {variant: printed}, label: as published, colour: printed}
        - {bounds: {variant: sound}, label: our version, colour: sound}
        - {bounds: {variant: sound}, y: truth, label: true value, colour: truth}
    - kind: scatter
      title: Boolean functions, bias by bias
      x: against
      xlabel: true compatibility error
      ylabel: its estimate from the source tasks
      diagonal: true
      series:
        measured: {quantity: empirical_compatibility, case: juntas, tasks: [8, 512]}
        against: {measured: {quantity: compatibility, case: juntas, tasks: 8}}
        by: tasks
        over: bias
claims:
  galanti-thm4:
    origin: paper
    statement: The min-max bound holds for the expected worst gap between true and empirical compatibility error.
    doubt: its proof misapplies Hoeffding's inequality, and its first term does not shrink with k. We know no counter-example.
    checks: {kind: covers, label: As published, bounds: {variant: printed}}
    also:
      - {kind: threshold, label: The published first term is above 1 at the largest k, bounds: {variant: printed, case: juntas, tasks: 512}, y: terms.task, above: 1}
  galanti-thm4-repaired:
    origin: ours
    statement: Counting vectors of errors in place of configurations gives a min-max bound that holds, and shrinks with k.
    checks: {kind: covers, label: Our version, bounds: {variant: sound}}
numbers:
  published: {bounds: &published {variant: printed, case: juntas, tasks: 512}, format: .2f}
  ours: {bounds: &ours {<<: *published, variant: sound}, format: .2f}
  gap: {bounds: *ours, y: truth, format: .3f}
finding:
  text: >-
    With 512 tasks of Boolean functions, the worst gap between true and estimated compatibility error is {gap}; our
    version bounds it by {ours}, while Theorem 4 as published gives {published} and so says nothing.
  verdicts: {galanti-thm4-repaired: supported}
  checks: {kind: threshold, label: The published bound is above 1, bounds: *published, above: 1}
scales:
  smoke: {replicates: 2, factory.samples: 32, sweep.factory.tasks: [8, 512], cases: {juntas: {}}}
  full: {replicates: 20, factory.samples: 1024, sweep.factory.tasks: [8, 32, 128, 512, 2048]}
