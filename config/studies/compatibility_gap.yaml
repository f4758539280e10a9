question: How far is the empirical compatibility error from the true one, and what does the min-max bound allow?
paper: Galanti, Wolf and Hazan
subject: Adversary model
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
    Each task has 256 unlabelled points. The gap is the exact supremum over biases of |E − E_O|, and the bounds are on its mean.
    The printed bound is drawn at its least, with τ(2k, m; C, K) = τ_K(m)^2k. Disks have four planes here, and the sound bound
    counts those. Right: every bias of the juntas in every replicate. Bands span the replicates.
  panels:
    - kind: curves
      facet: case
      x: tasks
      yscale: log
      ylabel: worst gap in compatibility error
      series:
        - {bounds: {variant: printed}, label: printed, colour: printed}
        - {bounds: {variant: sound}, label: sound, colour: sound}
        - {bounds: {variant: sound}, y: truth, label: truth, colour: truth}
    - kind: scatter
      title: juntas, bias by bias
      x: against
      xlabel: compatibility error, E
      ylabel: its estimate, E_O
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
    checks: {kind: covers, label: As printed, bounds: {variant: printed}}
    also:
      - {kind: threshold, label: The printed first term is above 1 at the largest k, bounds: {variant: printed, case: juntas, tasks: 512}, y: terms.task, above: 1}
  galanti-thm4-repaired:
    origin: ours
    statement: Counting vectors of errors in place of configurations gives a min-max bound that holds, and shrinks with k.
    checks: {kind: covers, label: Sound, bounds: {variant: sound}}
scales:
  smoke: {replicates: 2, factory.samples: 32, sweep.factory.tasks: [8, 512], cases: {juntas: {}}}
  full: {replicates: 20, factory.samples: 1024, sweep.factory.tasks: [8, 32, 128, 512, 2048]}
