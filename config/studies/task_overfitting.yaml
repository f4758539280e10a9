question: Can more samples of each task make up for few tasks?
paper: Galanti, Wolf and Hazan
subject: How many tasks, samples and labels are needed?
factory: {kind: sign_teacher, inputs: 16, units: 2, points: 512, concepts: 256, spread: 0.8, noise: 0.1}
source: {kind: c_erm, units: 2}
target: {kinds: [best_head]}
bounds: {kinds: [vc_transfer], delta: 0.05}
sweep: {factory.tasks: [2, 8, 64], factory.samples: [16, 256, 8192]}
replicates: 6
figure:
  caption: >-
    A sign network with 34 shared weights and a head of 3, trained to the least error on
    tasks whose hidden units are perturbed copies of common ones. Risks are exact.
    Theorem 11 is vacuous at all of these sizes, and only its shape can be compared. Bands span the replicates.
  panels:
    - kind: curves
      x: samples
      title: Measured
      ylabel: error on a new task minus training error
      lines: {at: 0, label: no overfitting}
      series: {measured: {quantity: gap}, by: tasks}
    - kind: curves
      x: samples
      title: Theorem 11, as published
      ylabel: bound on the expected worst gap
      guess: false
      lines: {at: 0.5, label: largest possible gap}
      series: {bounds: {bound: galanti_thm11_expected_gap, variant: printed}, by: tasks}
claims:
  galanti-task-overfitting-repaired:
    origin: ours
    statement: At fixed k, more samples do not close the measured gap to new tasks, and more tasks do.
    checks:
      - {kind: threshold, label: The gap at k = 2 and the largest m, measured: {quantity: gap, tasks: 2, samples: 8192}, above: 0.05}
      - {kind: trend, label: More tasks close it, measured: {quantity: gap, samples: 8192}, x: tasks, direction: falls}
    also:
      kind: trend
      label: The gap grows with m at fixed k, as the bound's term in ln m does
      measured: {quantity: gap, samples: [256, 8192]}
      x: samples
      direction: rises
numbers:
  two_tasks: {measured: &gap {quantity: gap, tasks: 2, samples: 8192}, format: .2f}
  many_tasks: {measured: {<<: *gap, tasks: 64}, format: .2f}
finding:
  text: >-
    Samples cannot replace tasks: with 8,192 samples of each of two tasks, the error on a new task is still
    {two_tasks} above the training error, and 64 tasks bring that gap down to {many_tasks}.
  verdicts: {galanti-task-overfitting-repaired: supported}
scales:
  smoke: {sweep: {factory.tasks: [2], factory.samples: [8192]}, factory.concepts: 8, source.steps: 5, replicates: 2}
  full: {sweep.factory.tasks: [2, 8, 64, 512], source.restarts: 32, replicates: 40}
