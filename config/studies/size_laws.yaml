question: Are the rates of section 6.3 those of the bounds that they come from?
paper: Galanti, Wolf and Hazan
subject: Tasks, samples and labels needed
bounds:
  kinds:
    - {kind: size_laws, decades: [12, 24, 36, 48, 60]}
    - {kind: log_inequality, a: [1, 1.5, 2, 2.718, 4, 10, 100, 1e4, 1e8, 1e16], b: [1e-9, 0.1, 1, 10, 1000, 1e8, 1e16]}
replicates: 1
figure:
  columns: 2
  caption: >-
    Each curve is the exact size that a printed bound asks for, over the paper's rate for it, as one size grows until
    lower-order terms fade. A rate hides a constant, so a level means nothing; a right rate gives a curve that levels off. M is the budget
    k·m. Equation 5 holds where the last x that breaks its inequality is below its threshold. Nothing here is measured.
  panels:
    - &ratio
      kind: curves
      title: From Theorem 11
      x: decade
      xlabel: power of ten of the size that grows
      ylabel: exact size over the rate
      xscale: linear
      yscale: log
      series: {bounds: {law: [m by J, k by I, k by ln m]}, y: terms.ratio, by: law, style: solid}
    - <<: *ratio
      title: Equations 7 and 8
      series: {bounds: {law: [(7) by weights, (7) by 1/ε, (8) by weights, (8) by 1/ε]}, y: terms.ratio, by: law, style: solid}
    - <<: *ratio
      title: The best m at a fixed budget
      series:
        bounds: &splits
          law: [Theorem 11's m by M, Theorem 11's m by I, Theorem 11's m by J, Theorem 13's m by M, Theorem 13's m by I, Theorem 13's m by J]
        y: terms.ratio
        by: law
    - kind: curves
      title: Equation 5
      x: a
      ylabel: last root over the threshold
      xscale: log
      yscale: linear
      lines: {at: 1, label: threshold}
      series: {bounds: {bound: galanti_eq5, b: [1e-9, 10, 1e8]}, y: terms.share, by: b}
claims:
  galanti-eq5:
    origin: paper
    statement: For all a ≥ 1 and b > 0, x ≥ 4a·ln(2a) + 2b implies x ≥ a·ln x + b.
    note: For each a and b, the threshold is set against the last x that breaks the inequality, which covers every x.
    checks: {kind: covers, label: "For a from 1 to 10¹⁶, and b from 10⁻⁹ to 10¹⁶", bounds: {bound: galanti_eq5}}
  galanti-head-capacity:
    origin: paper
    statement: By Theorem 11, m = Θ(J log J) samples suffice for a head of J weights, and k depends on J far more weakly.
    checks:
      # Against the size's logarithm, a right rate has the exponent 0, and one that is off by a logarithm ±1.
      - &law {kind: slope, label: The exact m over J log J levels off, bounds: {law: m by J}, y: terms.ratio, x: decade, between: [-0.5, 0.5], exact: true}
      - {<<: *law, label: The exact k over log J levels off, bounds: {law: k by J}}
  galanti-shared-capacity:
    origin: paper
    statement: By Theorem 11, k = Θ(I log I) tasks suffice for I shared weights.
    checks: {<<: *law, label: The exact k over I log I levels off, bounds: {law: k by I}}
  galanti-task-overfitting:
    origin: paper
    statement: With all else fixed, Theorem 10 requires k = Ω(log m) tasks to rule out overfitting them.
    note: This is judged on the bound. Learners are measured in galanti-task-overfitting-repaired.
    checks: {<<: *law, label: The exact k over log m levels off, bounds: {law: k by ln m}}
  galanti-eq7:
    origin: paper
    statement: With a KL of A for each weight, m = Θ((A·E + log 1/ε)/ε²) brings the sample term of the PAC-Bayes bound down to ε.
    checks: {<<: *law, label: The exact m over that rate levels off, bounds: {law: [(7) by weights, (7) by 1/ε]}}
  galanti-eq8:
    origin: paper
    statement: With a KL of A for each weight, k = Θ((A·I + log 1/δε)/ε²) brings the task term of the PAC-Bayes bound down to ε.
    checks: {<<: *law, label: The exact k over that rate levels off, bounds: {law: [(8) by weights, (8) by 1/ε]}}
  galanti-closed-form:
    origin: paper
    statement: At a fixed budget M = k·m, the closed forms of sections 6.3 and 6.3.1 give the best m and k for Theorems 11 and 13, up to constants.
    note: k is M/m, so one ratio serves both. The paper neglects log(1/ε), so a larger network gets the budget that keeps its ε.
    checks: {<<: *law, label: The exact minimiser over the closed form levels off, bounds: *splits, by: law}
scales:
  smoke: {bounds.kinds: [{kind: size_laws, decades: [3, 6]}, {kind: log_inequality, b: [1e-9, 10, 1e8]}]}
