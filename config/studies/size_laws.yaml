question: Do the growth rates that the paper quotes follow from its bounds?
paper: Galanti, Wolf and Hazan
subject: Checks of assumptions and formulas
bounds:
  kinds:
    - {kind: size_laws, decades: [12, 24, 36, 48, 60]}
    - {kind: log_inequality, a: [1, 1.5, 2, 2.718, 4, 10, 100, 1e4, 1e8, 1e16], b: [1e-9, 0.1, 1, 10, 1000, 1e8, 1e16]}
replicates: 1
figure:
  columns: 2
  caption: >-
    Nothing here is measured. The paper sums up each bound by a rate, such as “J log J samples for a head of J
    weights”. In (a) to (c), one quantity grows to 60 digits, and a curve is the exact size that the bound asks for,
    divided by the paper's rate. If the rate is right, the curve levels off; its height is a constant that the rate
    hides. In (d), Equation 5 gives a threshold past which an inequality holds, so the last x at which it fails must
    lie below that threshold.
  panels:
    - &ratio
      kind: curves
      title: Sizes that Theorem 11 asks for
      x: decade
      xlabel: digits of the quantity that grows
      ylabel: exact size ÷ the paper's rate
      xscale: linear
      yscale: log
      series:
        - {bounds: {law: k by ln m}, y: terms.ratio, label: "tasks ÷ log m, as the samples m grow", colour: samples, style: solid}
        - {bounds: {law: m by J}, y: terms.ratio, label: "samples ÷ J log J, as the head J grows", colour: head, style: solid}
        - {bounds: {law: k by I}, y: terms.ratio, label: "tasks ÷ I log I, as the shared part I grows", colour: shared, style: solid}
    - <<: *ratio
      title: Sizes that Equations 7 and 8 ask for
      yscale: linear
      lines: {at: 0}
      series:
        - {bounds: {law: (7) by 1/ε}, y: terms.ratio, label: "samples, as the accuracy 1/ε grows", colour: accuracy, style: solid}
        - {bounds: {law: (8) by 1/ε}, y: terms.ratio, label: "tasks, as the accuracy 1/ε grows", colour: accuracy, style: dotted}
        - {bounds: {law: (7) by weights}, y: terms.ratio, label: "samples, as the weights grow", colour: weights, style: solid}
        - {bounds: {law: (8) by weights}, y: terms.ratio, label: "tasks, as the shared weights grow", colour: shared, style: dotted}
    - <<: *ratio
      title: Best number of samples a task, at a fixed budget
      yscale: linear
      lines: {at: 0}
      series:
        - {bounds: {law: Theorem 11's m by M}, y: terms.ratio, label: "Theorem 11, as the budget grows", colour: budget, style: solid}
        - {bounds: {law: Theorem 11's m by I}, y: terms.ratio, label: "Theorem 11, as the shared part grows", colour: shared, style: solid}
        - {bounds: {law: Theorem 11's m by J}, y: terms.ratio, label: "Theorem 11, as the head grows", colour: head, style: solid}
        - {bounds: {law: Theorem 13's m by M}, y: terms.ratio, label: "Theorem 13, as the budget grows", colour: budget, style: dotted}
        - {bounds: {law: Theorem 13's m by I}, y: terms.ratio, label: "Theorem 13, as the shared part grows", colour: shared, style: dotted}
        - {bounds: {law: Theorem 13's m by J}, y: terms.ratio, label: "Theorem 13, as the head grows", colour: head, style: dotted}
    - kind: curves
      title: The threshold of Equation 5
      x: a
      xlabel: a, in the inequality x ≥ a·ln x + b
      ylabel: last x that fails ÷ the threshold
      xscale: log
      yscale: linear
      lines: {at: 1, label: Equation 5 holds below this line}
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
    checks: {<<: *law, label: The exact minimiser over the closed form levels off, by: law, bounds: {law: [Theorem 11's m by M, Theorem 11's m by I, Theorem 11's m by J, Theorem 13's m by M, Theorem 13's m by I, Theorem 13's m by J]}}
numbers:
  small: {bounds: {law: m by J, decade: 12}, y: terms.ratio, format: .0f}
  large: {bounds: {law: m by J, decade: 60}, y: terms.ratio, format: .0f}
finding:
  text: >-
    Every rate that the paper quotes follows from its bounds, up to a constant: for example, the samples that Theorem
    11 asks for stay between {large} and {small} times J ln J while a head grows from J = 10¹² weights to 10⁶⁰.
  verdicts:
    galanti-head-capacity: supported
    galanti-shared-capacity: supported
    galanti-task-overfitting: supported
    galanti-eq7: supported
    galanti-eq8: supported
    galanti-closed-form: supported
scales:
  smoke: {bounds.kinds: [{kind: size_laws, decades: [3, 6]}, {kind: log_inequality, b: [1e-9, 10, 1e8]}]}
