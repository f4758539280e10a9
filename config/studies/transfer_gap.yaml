question: How far is the training error of a bias from its transfer risk, and what does Theorem 7 allow?
paper: Galanti, Wolf and Hazan
subject: Do the general bounds hold?
factory: {kind: random_concepts, family: {kind: juntas}, noise: 0.05, samples: 200}
target: {kinds: [worst_transfer_gap]}
bounds: {kinds: [transfer_gap], delta: 0.2}
cases:
  juntas: {sweep: {factory.tasks: [8, 64, 512]}}
  redrawn: {factory.tasks: 100, factory.samples: 100, replicates: 200}
  sparse_sets:
    factory: {kind: sparse_sets, size: 1000, point_masses: true, samples: 1}
    sweep: {factory.tasks: [100, 300, 1000]}
    replicates: 3
replicates: 10
figure:
  columns: 2
  caption: >-
    Boolean functions: ten biases of 16 functions, 200 samples to a task, and 5% of labels flipped. The supremum over biases and the transfer
    growth function are exact. The counter-example has point-mass tasks on 10⁹ points and a bias for each set of at most 1000; it reads
    Equation 2 as a condition on those tasks. Misses are counted over 200 redraws at k = m = 100, with a 95% binomial interval. δ = 0.2.
  panels:
    - kind: curves
      title: Theorem 7, on Boolean functions
      x: tasks
      ylabel: worst gap between training error and transfer risk
      yscale: log
      series:
        - {bounds: {form: expected_gap, case: juntas, variant: printed}, label: as published, colour: printed}
        - {bounds: {form: expected_gap, case: juntas, variant: sound}, label: our version, colour: sound}
        - {bounds: {form: expected_gap, case: juntas, variant: sound}, y: truth, label: true value, colour: truth}
    - kind: curves
      title: Theorem 7, on the counter-example
      x: tasks
      ylabel: worst gap between training error and transfer risk
      guess: false
      series:
        - {bounds: {case: sparse_sets, variant: printed}, label: as published, colour: printed}
        - {bounds: {case: sparse_sets, variant: sound}, label: our version, colour: sound}
        - {bounds: {case: sparse_sets, variant: sound}, y: truth, label: true value, colour: truth}
    - kind: curves
      title: Our certificate for the bias of least training error
      x: tasks
      ylabel: transfer risk
      series:
        - {bounds: {form: certificate, case: juntas}, label: our version, colour: sound}
        - {bounds: {form: certificate, case: juntas}, y: truth, label: true value, colour: truth}
    - kind: intervals
      title: Misses over redraws
      spread: binomial
      xlabel: share of redraws missed
      lines: {at: 0.2, label: "share allowed, δ"}
      series: {bounds: {form: certificate, case: redrawn}, y: missed, label: our certificate, colour: sound}
claims:
  galanti-thm7:
    origin: paper
    statement: For a head learner that meets Equation 2, the expected worst gap over biases is at most (4 + √ln τ(2k, m, r))/√(2k) + ε(m).
    severity: conditional
    fault: The constant in Galanti's Theorem 1 is too small.
    note: >-
      This repeats the fault of Theorem 1. The counter-example reads Equation 2 as a condition on the tasks of the environment, which is all that the proof
      uses. If it is a condition on every distribution, we know none, and the proof still misapplies Hoeffding's inequality.
    checks: {kind: covers, label: As published, bounds: {form: expected_gap, variant: printed}}
  galanti-thm7-repaired:
    origin: ours
    statement: Theorem 7 holds with the task term √((k + 1)·ln 2τ(2k, m, r))/k, and has a form that holds with probability 1 − δ.
    checks:
      - {kind: covers, label: The expected gap, bounds: {form: expected_gap, variant: sound}}
      - {kind: covers, label: The certificate, bounds: {form: certificate}}
numbers:
  published: {bounds: &broken {case: sparse_sets, form: expected_gap, variant: printed, tasks: 1000}, format: .2f}
  gap: {bounds: *broken, y: truth, format: .2f}
  ours: {bounds: {<<: *broken, variant: sound}, format: .2f}
finding:
  text: >-
    Theorem 7 inherits the constant of Theorem 1: on the same counter-example it allows a gap of {published} between
    training error and transfer risk where the gap is {gap}, while our version gives {ours} and holds in every case
    tried.
  verdicts: {galanti-thm7: refuted, galanti-thm7-repaired: supported}
scales:
  smoke:
    replicates: 2
    cases.juntas.sweep: {factory.tasks: [8]}
    cases.redrawn: {factory.tasks: 16, replicates: 3}
    cases.sparse_sets.sweep: {factory.tasks: [1000]}
  full: {replicates: 50, cases.juntas.sweep: {factory.tasks: [8, 32, 128, 512, 2048]}, cases.redrawn.replicates: 2000}
