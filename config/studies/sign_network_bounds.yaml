question: When do Theorems 10 and 11 say something about a tiny sign network?
paper: Galanti, Wolf and Hazan
subject: What do the bounds give on small networks?
factory: {kind: sign_teacher, inputs: 2, units: 2, points: 12, noise: 0.02}
source: {kind: c_erm, units: 2}
target: {kinds: [best_head, worst_layer]}
bounds: {kinds: [vc_transfer], delta: 0.05}
sweep: {source.head_rule: [erm, half_sample]}
cases:
  k = m = 10: {factory.tasks: 10, factory.samples: 10}
  k = m = 60: {factory.tasks: 60, factory.samples: 60}
  k = m = 400: {factory.tasks: 400, factory.samples: 400}
  k = m = 2500: {factory.tasks: 2500, factory.samples: 2500}
replicates: 3
figure:
  columns: 2
  caption: >-
    Two sign units on 12 points of the plane, so I = 6 and J = 3. Every layer and head is listed: the learned
    network is the exact minimiser, and the risks and the supremum are exact. The half-sample rule fits a head
    to half of a task's samples. No gap can pass 0.5. Certificates have δ = 0.05; bands span the replicates.
  panels:
    - &gap
      kind: curves
      x: tasks
      title: "Theorem 11: heads of least training error"
      xlabel: tasks k, and samples m of each
      ylabel: worst gap over all layers
      yscale: log
      guess: false
      lines: {at: 0.5, label: largest possible gap}
      series:
        - {bounds: {bound: galanti_thm11_expected_gap, source.head_rule: erm}, by: variant}
        - {measured: {quantity: worst_gap, source.head_rule: erm}, label: true value, colour: truth}
    - <<: *gap
      title: "Theorem 10: half-sample heads"
      series:
        - {bounds: {bound: galanti_thm10_expected_gap, source.head_rule: half_sample}, by: variant}
        - {measured: {quantity: worst_gap, source.head_rule: half_sample}, label: true value, colour: truth}
    - &risk
      kind: curves
      x: tasks
      title: "Theorem 11's certificate: heads of least training error"
      xlabel: tasks k, and samples m of each
      ylabel: error of the best head on a new task
      yscale: log
      series:
        - {bounds: {bound: galanti_thm11_certificate, source.head_rule: erm}, label: our version, colour: sound}
        - {measured: {quantity: best_head_risk, source.head_rule: erm}, label: true value, colour: truth}
    - <<: *risk
      title: "Theorem 10's certificate: half-sample heads"
      series:
        - {bounds: {bound: galanti_thm10_certificate, source.head_rule: half_sample}, label: our version, colour: sound}
        - {measured: {quantity: best_head_risk, source.head_rule: half_sample}, label: true value, colour: truth}
claims:
  galanti-thm10:
    origin: paper
    statement: For sign networks with any head learner that meets Equations 2 and 3, Theorem 10 bounds the expected worst gap.
    doubt: &flaw it rests on Theorem 7, whose proof misapplies Hoeffding's inequality. We know no counter-example.
    checks: {kind: covers, label: As published, bounds: &ten {bound: galanti_thm10_expected_gap, variant: printed, source.head_rule: half_sample}}
  galanti-thm10-repaired:
    origin: ours
    statement: Theorem 10 holds with the split lemma's task term, which for large networks is about √2 times the published one.
    checks: {kind: covers, label: Our version, bounds: {<<: *ten, variant: sound}}
    also: {kind: covers, label: Its certificate, bounds: {bound: galanti_thm10_certificate, source.head_rule: half_sample}}
  galanti-thm11:
    origin: paper
    statement: For sign networks with ERM heads, Theorem 11 bounds the expected worst gap.
    doubt: *flaw
    checks: {kind: covers, label: As published, bounds: &eleven {bound: galanti_thm11_expected_gap, variant: printed, source.head_rule: erm}}
  galanti-thm11-repaired:
    origin: ours
    statement: Theorem 11 holds with both terms from the split lemma.
    checks: {kind: covers, label: Our version, bounds: {<<: *eleven, variant: sound}}
    also: {kind: covers, label: Its certificate, bounds: {bound: galanti_thm11_certificate, source.head_rule: erm}}
numbers:
  published: {bounds: &largest {<<: *eleven, tasks: 2500}, format: .2f}
  gap: {bounds: *largest, y: truth, format: .3f}
finding:
  text: >-
    Even for a network of 9 weights, Theorem 11 needs millions of samples to say much: with 2,500 tasks of 2,500 it
    bounds the gap between training and true error by {published}, where the gap is {gap}.
  verdicts: {galanti-thm11-repaired: supported}
  checks: {kind: threshold, label: The bound is above the gap, bounds: *largest, y: slack, above: 0}
scales:
  smoke:
    cases: {k = m = 10: {factory.tasks: 10, factory.samples: 10}}
    replicates: 2
  full:
    cases.k = m = 5000: {factory.tasks: 5000, factory.samples: 5000}
    replicates: 8
