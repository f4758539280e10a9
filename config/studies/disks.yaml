question: Can disks in R³ be learned, and does narrowing lower their dimension?
paper: Galanti, Wolf and Hazan
subject: What can transfer do against an adversary?
factory: {kind: adversary, family: {kind: disks}, tasks: 32, samples: 4}
source: {kind: positive_span}
target:
  kinds: [t_erm, erm]
  ties: worst
  labels: [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64]
  tasks: {truth: 5}
cases:
  as_printed: {factory.family.plane_mass: 0, target.kinds: [t_erm]}
  mass_on_planes: {bounds: {kinds: [labels_needed], epsilon: 0.1, delta: 0.2}}
  randomized: {factory.kind: random_concepts, sweep: {factory.tasks: [1, 4, 16, 64]}}
  # k = 2/(εδ) suffices at any m.
  redrawn:
    factory: {kind: random_concepts, family: {kind: disks, planes: 1, plane_mass: 1}, tasks: 100, samples: 1}
    target: {kinds: [t_erm], labels: 1, tasks: {truth: 1}}
    bounds: {kinds: [promised_error], quantity: narrowing_loss, epsilon: 0.1, delta: 0.2}
    replicates: 200
replicates: 50
figure:
  caption: >-
    In Example 1 as published, inputs are Gaussian in R³ and never meet a disk. Otherwise 80% of them lie on four planes, one of
    which is the subject. Each learner returns its riskiest consistent disk, and risks are exact. Source tasks
    have 4 samples. Dimensions are counted on 27 lattice points, which proves lower bounds only; the errata
    give the upper ones. Bands are 95% intervals over replicates.
  panels:
    - kind: curves
      title: Learning a disk
      x: labels
      spread: mean
      guess: false
      series:
        - {measured: {quantity: risk, case: mass_on_planes, learner: erm}, label: no transfer (ERM), colour: scratch}
        - {measured: {quantity: risk, case: mass_on_planes, learner: t_erm}, label: with transfer (T-ERM), colour: frozen}
        - {measured: {quantity: risk, case: as_printed}, label: the example as published (no label is positive), colour: printed}
    - kind: curves
      title: "Lemma 4: what narrowing loses"
      x: tasks
      spread: mean
      ylabel: error of the best disk kept
      series: {measured: {quantity: narrowing_loss, case: randomized}, label: narrowed class, colour: frozen}
    - kind: curves
      title: "Lemma 4: what narrowing gains"
      x: tasks
      spread: mean
      ylabel: VC dimension
      series:
        - {measured: {quantity: vc_dimension, case: randomized, learner: erm}, label: all disks, colour: scratch}
        - {measured: {quantity: vc_dimension, case: randomized, learner: t_erm}, label: narrowed class, colour: frozen}
claims:
  galanti-example1:
    origin: paper
    statement: Disks in R³ with Gaussian inputs form a K-factory, the paper's running example of transfer.
    doubt: it holds only vacuously. A plane has Gaussian measure zero, so no label is positive and there is nothing to learn.
    checks:
      - {kind: equals, label: As published no source label is positive so the span is empty, measured: {quantity: vc_dimension, case: as_printed, learner: t_erm}, to: 0}
      - {kind: equals, label: As published every risk is zero, measured: {quantity: risk, case: as_printed}, to: 0}
  galanti-example1-repaired:
    origin: ours
    statement: With a share of the inputs on the planes, the disks of Example 1 can be learned.
    checks:
      - {kind: trend, label: With mass on the planes error falls with labels, measured: {quantity: risk, case: mass_on_planes}, x: labels, direction: falls}
      - {kind: threshold, label: At 64 labels it is below 0.05, measured: {quantity: risk, case: mass_on_planes, labels: 64}, below: 0.05}
  galanti-lemma4:
    origin: paper
    statement: In a realizable setting of the randomized model, disks have VC dimension 2 and transfer VC dimension 1.
    note: The procedure is the paper's. Its condition on k has a slip, so the redraws take k = 2/(εδ) from the errata.
    checks:
      - {kind: equals, label: All disks have dimension 2, measured: {quantity: vc_dimension, case: randomized, learner: erm, tasks: 64}, to: 2}
      - {kind: equals, label: The narrowed class has dimension 1, measured: {quantity: vc_dimension, case: randomized, learner: t_erm, tasks: 64}, to: 1}
      - {kind: covers, label: Narrowing loses at most ε, bounds: {bound: promised_error}}
      - {kind: trend, label: What it loses falls with k, measured: {quantity: narrowing_loss, case: randomized}, x: tasks, direction: falls}
    also:
      kind: difference
      label: Labels needed for ε = 0.1 and δ = 0.2, T-ERM against ERM
      bounds: {side: lower, learner: t_erm}
      y: truth
      against: {bounds: {side: lower, learner: erm}, y: truth}
      direction: lower
numbers:
  alone: {measured: &alone {quantity: risk, case: mass_on_planes, learner: erm, labels: 8}, format: .1%}
  transfer: {measured: &transfer {<<: *alone, learner: t_erm}, format: .1%}
finding:
  text: >-
    Once some inputs lie on the disks' planes, narrowing lowers the VC dimension from 2 to 1 as Lemma 4 says, and the
    error from 8 labels from {alone} to {transfer}.
  verdicts: {galanti-lemma4: supported}
  checks: {kind: difference, label: Transfer lowers the error, measured: *transfer, against: {measured: *alone}, direction: lower}
scales:
  smoke: {replicates: 2, cases.redrawn.replicates: 2, cases.randomized.sweep: {factory.tasks: [64]}, target.labels: [1, 64], target.tasks.truth: 2}
  full: {replicates: 1000, cases.randomized.sweep: {factory.tasks: [1, 2, 4, 8, 16, 32, 64, 128]}}
