question: How many labels does it take for a stability certificate to say something?
paper: Liu, Yang and Tao
subject: How stable is learning with a source?
factory: {kind: scrambled_digits, classes: 2, components: 16, samples: 500}
target:
  kinds:
    - {kind: weighted_adaptation, name: weighted, loss: logistic, leverage: 16}
    - {kind: weighted_adaptation, name: half held out, holdout: 0.5, tune: true}
    - {kind: source_prior_head, labels: [30, 100, 300, 1000, 10000]}
  labels: [30, 100, 300, 1000, 10000, 100000]
  queries: 1
  alpha: [0.01, 0.1, 0.5, 0.9]
  ridge: 0.03
bounds:
  kinds:
    - {kind: stability_certificate, learners: weighted, choose: true}
    - {kind: source_prior_certificate, learners: source_prior_head}
    - {kind: holdout_certificate, learners: half held out}
cases:
  related: {}
  no source:
    target: {kinds: [plain_ridge], labels: [30, 100, 300, 1000, 10000, 100000], queries: 1, loss: logistic, penalty: [0.1, 0.3, 1]}
    bounds.kinds: [{kind: stability_certificate, choose: true}]
  shuffled: {factory.source_labels: shuffled}
  rate:
    target.kinds: [{kind: weighted_adaptation, name: weighted, search: true}]
    target.alpha: 0.1
    target.labels: [100, 300, 1000, 3000, 10000]
    bounds.kinds: [stability_certificate, uniform_stability]
  coverage:
    target.kinds: &learners
      - {kind: weighted_adaptation, name: weighted, loss: logistic, leverage: 16}
      - {kind: weighted_adaptation, name: half held out, holdout: 0.5, tune: true}
      - source_prior_head
    target.labels: 300
    target.alpha: [0.01, 0.1]
    bounds.delta: 0.2
    replicates: 200
  overfitted:
    factory: {kind: sparse_features, samples: 10}
    target:
      kinds: [{kind: weighted_adaptation, name: weighted}]
      labels: 30
      queries: 500
      alpha: 1
      ridge: 0.001
    bounds: {kinds: [stability_certificate], control: true, delta: 0.2}
    replicates: 200
replicates: 3
figure:
  caption: >-
    Pairs of digits with 16 features; the truth is exact on the pool. Each certificate has δ = 0.05 and pays for every
    choice that it makes (α and the margin, or the prior). Dashed lines are certificates, and solid lines of the same colour are the true errors of the
    certified models. PAC-Bayes
    is for one weight vector, so it is twice the Gibbs bound. Misses: 200 redraws of 300 labels at δ = 0.2, with 95% binomial intervals;
    the control takes β as 0 for an overfitted ridge on synthetic data.
  columns: 2
  panels:
    - &certificates
      kind: curves
      title: The source has the target's rule
      x: labels
      ylabel: certified (dashed) and true error (solid)
      yscale: linear
      series:
        - {bounds: &a {case: related, bound: liu_thm1_zero_one}, label: stability certificate, colour: sound}
        - {bounds: *a, y: truth, label: "", colour: sound}
        - {bounds: &b {case: related, bound: one_model_pac_bayes, quantity: risk}, label: PAC-Bayes certificate, colour: pac_bayes}
        - {bounds: *b, y: truth, label: "", colour: pac_bayes}
        - {bounds: &c {case: related, bound: test_set_upper}, label: certificate from half the labels as a test set, colour: test_set}
        - {bounds: *c, y: truth, label: "", colour: test_set}
    - <<: *certificates
      title: The source's labels are shuffled
      series:
        - {bounds: {<<: *a, case: shuffled}, label: stability certificate, colour: sound}
        - {bounds: {<<: *a, case: shuffled}, y: truth, label: "", colour: sound}
        - {bounds: {<<: *a, case: no source}, label: "stability certificate, with no source", colour: scratch}
        - {bounds: {<<: *a, case: no source}, y: truth, label: "", colour: scratch}
        - {bounds: {<<: *b, case: shuffled}, label: PAC-Bayes certificate, colour: pac_bayes}
        - {bounds: {<<: *b, case: shuffled}, y: truth, label: "", colour: pac_bayes}
        - {bounds: {<<: *c, case: shuffled}, label: certificate from half the labels as a test set, colour: test_set}
        - {bounds: {<<: *c, case: shuffled}, y: truth, label: "", colour: test_set}
    - kind: curves
      title: Rates, for the square loss at α = 0.1
      x: labels
      ylabel: square loss
      guess: false
      series:
        - {bounds: &excess {case: rate, bound: liu_thm1}, y: terms.excess, label: "Theorem 1's margin: falls as 1/√n", colour: printed, style: dashed}
        - {bounds: &beta {case: rate, bound: liu_thm3_beta, variant: sound}, label: "stability β: falls as 1/n", colour: sound}
        - {bounds: *beta, y: truth, label: worst change found, colour: truth}
    - kind: intervals
      title: Misses over redraws
      xlabel: share of redraws missed
      spread: binomial
      lines: {at: 0.2, label: "share allowed, δ"}
      series:
        - {bounds: {case: coverage, bound: liu_thm1}, y: missed, label: "Theorem 1, logistic loss", colour: printed}
        - {bounds: {case: coverage, bound: liu_thm1_zero_one}, y: missed, label: "Theorem 1, 0-1 error", colour: sound}
        - {bounds: {case: coverage, bound: one_model_pac_bayes, quantity: gibbs_risk}, y: missed, label: "PAC-Bayes, Gibbs error", colour: pac_bayes}
        - {bounds: {case: coverage, bound: one_model_pac_bayes, quantity: risk}, y: missed, label: "PAC-Bayes, one model", colour: pac_bayes}
        - {bounds: {case: coverage, bound: test_set_upper}, y: missed, label: test set, colour: test_set}
        - {bounds: {case: overfitted, bound: liu_thm1_zero_one, variant: sound}, y: missed, label: "overfitted: Theorem 1 (vacuous)", colour: sound}
        - {bounds: {case: overfitted, variant: invalid}, y: missed, label: "overfitted: control with β = 0", colour: invalid}
claims:
  liu-thm1:
    origin: paper
    statement: With probability 1 − δ, the risk of a β-stable learner whose loss is bounded by M is at most its training loss plus β + (2nβ + M)·√(ln(1/δ)/2n).
    checks: {kind: covers, label: In the training loss, bounds: {bound: liu_thm1}}
    also:
      - {kind: covers, label: For the 0-1 error, bounds: {bound: liu_thm1_zero_one, variant: sound}}
      - {kind: covers, label: PAC-Bayes with a source prior, bounds: {bound: one_model_pac_bayes}}
      - {kind: covers, label: The test set over 200 redraws, bounds: {bound: test_set_upper, case: coverage}}
      - {kind: covers, label: The control with β = 0 is caught, bounds: {variant: invalid}, negate: true}
  liu-rate:
    origin: paper
    statement: The generalisation bound of Theorem 1 is of order 1/n.
    severity: false
    fault: Liu's bound falls as 1/√n, not as 1/n.
    matters: true
    note: This is a remark in section 4. Theorem 1 itself is right, and so is the order 1/n of β.
    checks: {kind: slope, label: The bound above the training loss, bounds: *excess, y: terms.excess, x: labels, between: [-1.2, -0.8]}
  liu-rate-repaired:
    origin: ours
    statement: At fixed α, β and the worst change found fall as 1/n, and the bound of Theorem 1 as 1/√n.
    checks:
      - {kind: slope, label: β, bounds: *beta, x: labels, between: [-1.2, -0.8]}
      - {kind: slope, label: The worst change found, bounds: *beta, y: truth, x: labels, between: [-1.2, -0.8]}
      - {kind: slope, label: The bound above the training loss, bounds: *excess, y: terms.excess, x: labels, between: [-0.7, -0.3]}
numbers:
  stability: {bounds: &stable {case: related, bound: liu_thm1_zero_one, labels: 1000}, format: .1%}
  truth: {bounds: *stable, y: truth, format: .1%}
  test_set: {bounds: &tested {case: related, bound: test_set_upper, labels: 1000}, format: .1%}
finding:
  rank: 5
  title: The stability bound holds, but shrinks more slowly than claimed
  text: >-
    Liu, Yang and Tao's bound falls as 1/√n in the labels n, not as 1/n: with 1,000 labelled digits it certifies an
    error of {stability} where the true error is {truth}, and keeping half of the labels as a test set certifies
    {test_set}.
  verdicts: {liu-thm1: supported, liu-rate: refuted, liu-rate-repaired: supported}
scales:
  smoke:
    target.kinds: *learners
    target.labels: [30, 300]
    cases.no source.target.labels: [30, 300]
    cases.rate.target.labels: [100, 300]
    cases.coverage.replicates: 4
    cases.overfitted.replicates: 4
    replicates: 2
  full: {cases.coverage.replicates: 2000, cases.overfitted.replicates: 2000, replicates: 20}
