question: Do the three steps behind Theorems 4 and 5 hold?
paper: Galanti, Wolf and Hazan
subject: Do the general bounds hold?
factory: {kind: adversary, family: {kind: juntas, concentration: 0.2}, tasks: 80, samples: 128}
target: {kinds: [mutual_errors]}
bounds: {kinds: [mutual_gap], delta: 0.2}
cases:
  juntas: {}
  sparse sets: {factory: {kind: sparse_sets, size: 1000, tasks: 1, samples: 1000}, replicates: 5}
replicates: 200
figure:
  columns: 2
  caption: >-
    Every true value is exact. Boolean functions: 200 redraws of 80 tasks with 128 unlabelled points each, at δ = 0.2. Equation 9 bounds the
    mean worst gap in disagreement between a bias and the subject, Equation 10 that gap for any two concepts, and Equation 11 the
    compatibility error of a posterior. The counter-example is that to Theorem 1, with the zero function as the subject.
    Bars span the redraws.
  names:
    juntas: Boolean functions
    sparse sets: counter-example
  panels:
    - &step
      kind: intervals
      title: Equation 9
      rows: case
      xlabel: worst gap in disagreement
      guess: false
      series:
        - {bounds: &nine {bound: galanti_eq9, variant: printed}, label: as published, colour: printed}
        - {bounds: &repaired {bound: galanti_eq9, variant: sound}, label: our version, colour: sound}
        - {bounds: *nine, y: truth, label: true value, colour: truth}
    - <<: *step
      title: Equations 10 and 11, on Boolean functions
      rows: bound
      xlabel: gap (10), or compatibility error (11)
      series:
        - {bounds: &rest {bound: [galanti_eq10, galanti_eq11]}, over: quantity, label: as published, colour: printed}
        - {bounds: *rest, over: quantity, y: truth, label: true value, colour: truth}
claims:
  galanti-eq9-11:
    origin: paper
    statement: Equations 9, 10 and 11, the steps behind Theorems 4 and 5, all hold.
    severity: false
    fault: The constant in Galanti's Theorem 1 is too small.
    note: Equations 10 and 11 hold. Only Equation 9 fails, which extends Theorem 1 and repeats the fault in its constant.
    checks:
      - {kind: covers, label: Equation 9, bounds: *nine}
      - &ten {kind: covers, label: Equation 10, bounds: {bound: galanti_eq10}}
      - &eleven {kind: covers, label: "Equation 11, for one subject", bounds: {bound: galanti_eq11}}
  galanti-eq9-11-repaired:
    origin: ours
    statement: Equation 9 holds with the constant of the repaired Theorem 1, and Equations 10 and 11 hold as published.
    checks: [{kind: covers, label: "Equation 9, our version", bounds: *repaired}, *ten, *eleven]
numbers:
  published: {bounds: &broken {<<: *nine, case: sparse sets}, format: .2f}
  gap: {bounds: *broken, y: truth, format: .2f}
finding:
  text: >-
    Equations 10 and 11 hold, while Equation 9 inherits the constant of Theorem 1, and allows a gap of {published} on
    the same counter-example, where the gap is {gap}.
  verdicts: {galanti-eq9-11: refuted, galanti-eq9-11-repaired: supported}
scales:
  smoke: {replicates: 2, factory.tasks: 4, cases.sparse sets.replicates: 2}
  full: {replicates: 2000}
