question: Do the three steps behind Theorems 4 and 5 hold?
paper: Galanti, Wolf and Hazan
subject: Adversary model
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
    Every left side is exact. Juntas: 200 redraws of 80 tasks with 128 unlabelled points each, at δ = 0.2. Equation 9 bounds the
    mean worst gap in disagreement between a bias and the subject, Equation 10 that gap for any two concepts, and Equation 11 the
    compatibility error of a posterior. Sparse sets: the counter-example to Theorem 1, with the zero function as the subject.
    Bars span the redraws.
  panels:
    - &step
      kind: intervals
      title: Equation 9
      rows: case
      xlabel: worst gap
      guess: false
      series:
        - {bounds: &nine {bound: galanti_eq9, variant: printed}, label: printed, colour: printed}
        - {bounds: &repaired {bound: galanti_eq9, variant: sound}, label: sound, colour: sound}
        - {bounds: *nine, y: truth, label: left side, colour: truth}
    - <<: *step
      title: Equations 10 and 11, on the juntas
      rows: bound
      xlabel: value
      series:
        - {bounds: &rest {bound: [galanti_eq10, galanti_eq11]}, label: printed, colour: printed}
        - {bounds: *rest, y: truth, label: left side, colour: truth}
claims:
  galanti-eq9-11:
    origin: paper
    statement: Equations 9, 10 and 11, the steps behind Theorems 4 and 5, all hold.
    severity: false
    note: Only Equation 9 fails. It extends Theorem 1, and inherits its constant.
    checks:
      - {kind: covers, label: Equation 9, bounds: *nine}
      - &ten {kind: covers, label: Equation 10, bounds: {bound: galanti_eq10}}
      - &eleven {kind: covers, label: "Equation 11, for one subject", bounds: {bound: galanti_eq11}}
  galanti-eq9-11-repaired:
    origin: ours
    statement: Equation 9 holds with the constant of the repaired Theorem 1, and Equations 10 and 11 hold as printed.
    checks: [{kind: covers, label: "Equation 9, sound", bounds: *repaired}, *ten, *eleven]
scales:
  smoke: {replicates: 2, factory.tasks: 4, cases.sparse sets.replicates: 2}
  full: {replicates: 2000}
