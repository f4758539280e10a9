question: Do bases learned from unlabelled data help a target that has few labels?
paper: Liu, Yang and Tao
subject: When does transfer help?
factory: {kind: sparse_features, samples: 400, source_labels: none}
source: {kind: sparse_bases, atoms: 32, r1: 1}
target:
  kinds: [self_taught, {kind: principal_ridge, components: [8, 16, 32]}, plain_ridge]
  labels: [10, 30, 100]
  queries: 150
  penalty: [0.001, 0.01, 0.1]
  tune: true
  tasks: {truth: 6}
sweep: {factory.match: [0, 0.5, 1]}
cases:
  synthetic: {factory.noise: 0.2, source.r1: 0.5, sweep.source.atoms: [32, 64]}
  digits: {factory.kind: scrambled_digits, sweep.source.atoms: [64, 96]}
replicates: 6
figure:
  columns: 2
  caption: >-
    The source is 400 unlabelled inputs; synthetic inputs have 32 features and digits 64, so the larger
    number of bases is overcomplete. Each learner chooses its penalty, and PCA its number of components,
    by leave-one-out loss. Bands are 95% intervals for the mean over replicates.
  names:
    source.atoms: "{} bases"
  panels:
    - kind: curves
      title: With 100 labels
      facet: case
      x: factory.match
      xlabel: match of source to target features
      spread: mean
      guess: false
      series:
        - {measured: {quantity: risk, labels: 100, learner: self_taught}, label: self-taught codes}
        - {measured: {quantity: risk, labels: 100, learner: principal_ridge}, over: source.atoms, label: principal components, colour: pca}
        - {measured: {quantity: risk, labels: 100, learner: plain_ridge}, over: source.atoms, label: ridge regression alone, colour: scratch}
    - kind: curves
      title: With a fully matching source
      facet: case
      x: labels
      spread: mean
      series:
        - {measured: {quantity: risk, factory.match: 1, learner: self_taught}, label: self-taught codes}
        - {measured: {quantity: risk, factory.match: 1, learner: principal_ridge}, over: source.atoms, label: principal components, colour: pca}
        - {measured: {quantity: risk, factory.match: 1, learner: plain_ridge}, over: source.atoms, label: ridge regression alone, colour: scratch}
claims:
  liu-self-taught:
    origin: ours
    statement: Bases learned from unlabelled data help more the better they match the target, and on digits with 100 labels beat plain ridge.
    note: The paper cites the success of self-taught learning, and proves only its stability.
    checks:
      - kind: trend
        label: The error with 100 labels falls as the match rises
        measured: {quantity: risk, labels: 100, learner: self_taught}
        x: factory.match
        direction: falls
      - kind: difference
        label: On digits, matched codes beat plain ridge at 100 labels
        measured: {quantity: risk, labels: 100, case: digits, factory.match: 1, learner: self_taught}
        against: {measured: {quantity: risk, labels: 100, case: digits, factory.match: 1, learner: plain_ridge}}
        direction: lower
    also:
      - kind: difference
        label: The same at 10 and 30 labels
        measured: {quantity: risk, labels: [10, 30], case: digits, factory.match: 1, learner: self_taught}
        against: {measured: {quantity: risk, labels: [10, 30], case: digits, factory.match: 1, learner: plain_ridge}}
        direction: lower
      - kind: difference
        label: The same on synthetic data at 100 labels
        measured: {quantity: risk, labels: 100, case: synthetic, factory.match: 1, learner: self_taught}
        against: {measured: {quantity: risk, labels: 100, case: synthetic, factory.match: 1, learner: plain_ridge}}
        direction: lower
numbers:
  codes: {measured: &codes {quantity: risk, labels: 100, case: digits, factory.match: 1, learner: self_taught}, over: source.atoms, format: .1%}
  unmatched: {measured: {<<: *codes, factory.match: 0}, over: source.atoms, format: .1%}
  ridge: {measured: {<<: *codes, learner: plain_ridge}, over: source.atoms, format: .1%}
finding:
  text: >-
    With 100 labelled digits, bases learned from matching unlabelled images lower the error of ridge regression from
    {ridge} to {codes}, while bases from unrelated images give {unmatched}.
  verdicts: {liu-self-taught: supported}
scales:
  smoke:
    sweep: {factory.match: [1]}
    cases.synthetic.sweep.source.atoms: [8]
    cases.digits.sweep.source.atoms: [8]
    factory.samples: 40
    source.rounds: 2
    target.tasks: {truth: 1}
    replicates: 2
  full:
    sweep: {factory.match: [0, 0.25, 0.5, 0.75, 0.9, 1]}
    factory.samples: 2000
    source.rounds: 20
    target.labels: [10, 20, 30, 50, 100, 300, 1000]
    replicates: 30
