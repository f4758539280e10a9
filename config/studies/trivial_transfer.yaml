question: Can an adversary make the source tasks useless?
paper: Galanti, Wolf and Hazan
subject: What can transfer do against an adversary?
factory:
  kind: adversary
  family: {kind: disks, plane_mass: 1, planes: 2, hole: 1, radii: [0.5, 0.75, 1.5, 2]}
  samples: 16
source: {kind: positive_span}
target: {kinds: [t_erm, erm], labels: [2, 8, 32, 128], tasks: {truth: 4}}
sweep: {factory.tasks: [1, 64]}
cases:
  benign_on_disks: {target.kinds: [t_erm]}
  pathological_on_disks: {factory.adversary: pathological}
  worst_target_on_juntas: {factory.family: juntas, factory.adversary: worst_target, source.kind: class_erm}
  worst_target_if_ties_are_kept: {factory.family: juntas, factory.adversary: worst_target, source.kind: tied_biases, target.kinds: [t_erm]}
replicates: 30
figure:
  caption: >-
    Disks: the setting of section 4.2, where no input is within 1 of the origin, so that source disks of radius below 1 have no
    positive label. Boolean functions: those of two among five Boolean variables, where the search finds that a constant source fits every
    bias. A run cannot try every narrowing, but these source labels are the same for every subject. Bands are 95% intervals.
  names:
    benign_on_disks: disks, friendly sources
    pathological_on_disks: disks, adversary
    worst_target_on_juntas: Boolean, adversary
    worst_target_if_ties_are_kept: Boolean, adversary, all tied biases kept
  panels:
    - kind: curves
      title: What narrowing loses
      x: tasks
      spread: mean
      ylabel: error of the best concept kept
      series: {measured: {quantity: narrowing_loss}, by: case}
    - kind: curves
      title: Disks against the adversary, k = 64
      x: labels
      spread: mean
      guess: false
      series:
        - {measured: {quantity: risk, learner: erm, case: pathological_on_disks, tasks: 64}, label: no transfer (ERM), colour: scratch}
        - {measured: {quantity: risk, learner: t_erm, case: pathological_on_disks, tasks: 64}, label: with transfer (T-ERM), colour: frozen}
    - kind: curves
      title: Boolean functions against the adversary, k = 64
      x: labels
      spread: mean
      guess: false
      series:
        - {measured: {quantity: risk, learner: erm, case: worst_target_on_juntas, tasks: 64}, label: no transfer (ERM), colour: scratch}
        - {measured: {quantity: risk, learner: t_erm, case: worst_target_on_juntas, tasks: 64}, label: with transfer (T-ERM), colour: frozen}
claims:
  galanti-trivial-transfer:
    origin: paper
    statement: Against the adversary of section 4.2 the sources reveal nothing, however many there are.
    checks:
      - {kind: equals, label: No source label is positive so the span is empty, measured: {quantity: vc_dimension, learner: t_erm, case: pathological_on_disks}, to: 0}
      - {kind: threshold, label: At k = 64 narrowing still loses the target, measured: {quantity: narrowing_loss, case: pathological_on_disks, tasks: 64}, above: 0.02}
      - {kind: threshold, label: With a benign adversary it does not, measured: {quantity: narrowing_loss, case: benign_on_disks, tasks: 64}, below: 0.01}
    also: {kind: threshold, label: The search finds such an adversary on the juntas, measured: {quantity: narrowing_loss, case: worst_target_on_juntas, tasks: 64}, above: 0.02}
numbers:
  adversary: {measured: &lost {quantity: narrowing_loss, case: pathological_on_disks, tasks: 64}, over: learner, format: .1%}
  friendly: {measured: {<<: *lost, case: benign_on_disks}, over: learner, format: .1%}
finding:
  text: >-
    If an adversary picks the source tasks, even 64 of them reveal nothing: the best disk that narrowing keeps errs on
    {adversary} of the target, against {friendly} with friendly sources.
  verdicts: {galanti-trivial-transfer: supported}
scales:
  smoke: {replicates: 2, sweep.factory.tasks: [64], target.tasks.truth: 2}
  full: {replicates: 500, sweep.factory.tasks: [1, 2, 4, 8, 16, 32, 64, 256]}
