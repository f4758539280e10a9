question: Can an adversary make the source tasks useless?
factory:
  kind: adversary
  family: {kind: disks, plane_mass: 1, planes: 2, hole: 1, radii: [0.5, 0.75, 1.5, 2]}
  samples: 16
source: {kind: positive_span}
target: {kinds: [t_erm, erm], labels: [2, 8, 32, 128], tasks: {truth: 4}}
sweep: {factory.adversary: [benign, pathological, worst_target], factory.tasks: [1, 8, 64]}
cases:
  disks: {}
  juntas: {factory.family: {kind: juntas}, source.kind: class_erm}
replicates: 30
figure:
  columns: 2
  caption: >-
    Disks: the setting of section 4.2, where no input is within 1 of the origin, so that source disks of radius below
    1 have no positive label. Juntas: functions of two among five Boolean variables, where a constant source fits
    every bias. The lower row has 64 source tasks and the pathological adversary. Two narrowings are run, and
    a run cannot cover all; but these source labels are the same for every subject. Bands are 95% intervals.
  panels:
    - kind: curves
      facet: case
      x: tasks
      spread: mean
      ylabel: error of the best concept kept
      series: {measured: {quantity: narrowing_loss}, by: factory.adversary}
    - kind: curves
      facet: case
      x: labels
      spread: mean
      guess: false
      series:
        - {measured: {quantity: risk, learner: erm, factory.adversary: pathological, tasks: 64}, label: ERM, colour: scratch}
        - {measured: {quantity: risk, learner: t_erm, factory.adversary: pathological, tasks: 64}, label: T-ERM, colour: frozen}
claims:
  galanti-trivial-transfer:
    statement: Against the adversary of section 4.2 the sources reveal nothing, however many there are.
    checks:
      - {kind: equals, label: No source label is positive so the span is empty, measured: {quantity: vc_dimension, learner: t_erm, case: disks, factory.adversary: pathological}, to: 0}
      - {kind: threshold, label: At k = 64 narrowing still loses the target, measured: {quantity: narrowing_loss, factory.adversary: pathological, tasks: 64}, above: 0.02}
      - {kind: threshold, label: With a benign adversary it does not, measured: {quantity: narrowing_loss, factory.adversary: benign, tasks: 64}, below: 0.01}
    also: {kind: threshold, label: The search finds such an adversary too, measured: {quantity: narrowing_loss, factory.adversary: worst_target, tasks: 64}, above: 0.02}
scales:
  smoke: {replicates: 2, sweep.factory.tasks: [64], cases: {disks: {}}, target.tasks.truth: 2}
  full: {replicates: 500, sweep.factory.tasks: [1, 2, 4, 8, 16, 32, 64, 256]}
