question: Where the published Theorems 8, 9, 12 and 13 are informative, do they miss less often than δ?
paper: Galanti, Wolf and Hazan
subject: Do the certificates keep their promise?
bounds: {kinds: [counted_posterior], delta: 0.2, tasks: 2000, samples: 10000}
cases:
  classification: {}
  regression: {bounds.smaller: 0.9, bounds.tasks: 8000, bounds.samples: 100000}
replicates: 200
figure:
  columns: 2
  caption: >-
    One shared sign unit on four points, under one output unit, with 2% of labels flipped; 200 redraws at δ = 0.2. Classification has
    2,000 tasks of 10,000 samples, and regression 8,000 of 100,000. All losses are exact, and 33 Gaussian
    posteriors are tried. Bars span the redraws.
  panels:
    - kind: intervals
      title: The posterior that minimises each bound
      rows: [bound, case]
      xlabel: loss of the best head on a new task
      guess: false
      series:
        - {bounds: &best {posterior: minimiser}, label: as published, colour: printed}
        - {bounds: *best, y: truth, label: true loss, colour: truth}
        - {bounds: *best, y: trivial, label: guessing, colour: guess}
    - kind: intervals
      title: The posterior that comes nearest to breaking it
      rows: [bound, case]
      xlabel: distance from true loss to bound
      lines: {at: 0}
      series: {bounds: {posterior: least to spare}, y: slack, label: as published, colour: printed}
claims:
  galanti-thm8:
    origin: paper
    statement: At the k that it requires, Theorem 8 bounds R(Q) with probability 1 − δ, for every posterior over biases of binary classifiers.
    note: Larger networks, trained on the bound, are in measured-thm8.
    checks: {kind: covers, label: As published, bounds: {bound: galanti_thm8}}
  galanti-thm9:
    origin: paper
    statement: At the k that it requires, Theorem 9 bounds R(Q) with probability 1 − δ, for every posterior and any loss in [0, 1].
    note: Larger networks, trained on the bound, are in measured-thm9.
    checks:
      - {kind: covers, label: For classification, bounds: {bound: galanti_thm9, case: classification}}
      - {kind: covers, label: For regression, bounds: {bound: galanti_thm9, case: regression}}
  galanti-thm12:
    origin: paper
    statement: At the k that it requires, Theorem 12 bounds R(Q) with probability 1 − δ, for every Gaussian posterior over the shared weights of a sign network.
    note: A whole unit is shared here. Larger networks, and a shared set of single edges, are in measured-thm8.
    checks: {kind: covers, label: As published, bounds: {bound: galanti_thm12}}
  galanti-thm13:
    origin: paper
    statement: At the k that it requires, Theorem 13 bounds R(Q) with probability 1 − δ, for all Gaussian posteriors over shared and specific weights.
    note: Larger networks, trained on the bound, are in measured-thm13.
    checks: {kind: covers, label: As published, bounds: {bound: galanti_thm13}}
numbers:
  missed: {bounds: {posterior: least to spare}, y: missed, groups: greatest, format: .0%}
  allowed: {bounds: {posterior: least to spare}, y: delta, groups: least, format: .0%}
finding:
  text: >-
    On a network small enough for them to beat guessing, Theorems 8, 9, 12 and 13 hold as published: the worst of them
    missed in {missed} of the redraws, where {allowed} are allowed.
  verdicts: {galanti-thm8: supported, galanti-thm9: supported, galanti-thm12: supported, galanti-thm13: supported}
scales:
  smoke: {replicates: 2}
  full: {replicates: 2000}
