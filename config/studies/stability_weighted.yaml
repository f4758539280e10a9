question: How stable is weighted domain adaptation, beside Theorem 3's β?
paper: Liu, Yang and Tao
subject: How stable is learning with a source?
factory: {kind: sparse_features, inputs: 16, atoms: 4, samples: 300}
target:
  kinds:
    - {kind: weighted_adaptation, name: square}
    - {kind: weighted_adaptation, name: pooled, pool_samples: true}
    - {kind: weighted_adaptation, name: logistic target, loss: logistic}
    - {kind: weighted_adaptation, name: logistic with ridge, loss: logistic, source_loss: logistic, ridge: 0.01}
  labels: [30, 100, 300, 1000]
  queries: 48
  alpha: [0.01, 0.1, 0.5, 0.9]
  search: true
bounds: {kinds: [uniform_stability]}
cases:
  synthetic: {}
  digits: {factory: {kind: scrambled_digits, components: 16, samples: 300}}
  source size:
    target.kinds: [{kind: weighted_adaptation, name: square}]
    target.labels: 300
    target.alpha: 0.1
    sweep: {factory.samples: [20, 50, 300, 3000]}
replicates: 3
figure:
  caption: >-
    16 features, on the unit ball; the source has 300 samples unless that varies. With the square loss and no ridge, the published β
    (Equation 12) equals ours. The logistic target has a square source loss; the last panel has a logistic
    one and μ = 0.01. The worst change found is a lower estimate of uniform stability. Bands span the replicates.
  panels:
    - &beta
      kind: curves
      title: Square loss, n = 300
      x: alpha
      xlabel: weight of the target, α
      ylabel: change in loss
      yscale: log
      guess: false
      series:
        - {bounds: &a {bound: liu_thm3_beta, variant: printed, learner: square, labels: 300, case: [synthetic, digits]}, label: bound β, colour: sound}
        - {bounds: *a, y: truth, label: worst change found, colour: truth}
    - <<: *beta
      title: Square loss, α = 0.1
      x: labels
      xlabel: ""
      series:
        - {bounds: &b {<<: *a, labels: [30, 100, 300, 1000], alpha: 0.1}, label: bound β, colour: sound}
        - {bounds: *b, y: truth, label: worst change found, colour: truth}
    - <<: *beta
      title: Square loss, α = 0.1, n = 300, synthetic
      x: factory.samples
      xlabel: samples of the source
      series:
        - {bounds: &c {<<: *a, case: source size}, label: bound β, colour: sound}
        - {bounds: *c, y: truth, label: worst change found, colour: truth}
    - <<: *beta
      title: Pooled training, square loss
      x: labels
      xlabel: ""
      series:
        - {bounds: &d {bound: liu_thm3_beta, variant: printed, learner: pooled}, label: bound β, colour: sound}
        - {bounds: *d, y: truth, label: worst change found, colour: truth}
    - <<: *beta
      title: Logistic target, n = 300
      series:
        - {bounds: &e {variant: sound, learner: logistic target, labels: 300}, label: bound β, colour: sound}
        - {bounds: *e, y: truth, label: worst change found, colour: truth}
    - <<: *beta
      title: Logistic with a ridge, n = 300
      series:
        - {bounds: &f {<<: *e, learner: logistic with ridge}, label: bound β, colour: sound}
        - {bounds: *f, y: truth, label: worst change found, colour: truth}
claims:
  liu-thm3:
    origin: paper
    statement: For a strongly convex, σ-admissible loss, weighted domain adaptation is uniformly stable where the source spans the target (Equation 12).
    checks: {kind: covers, label: As published, bounds: {bound: liu_thm3_beta, variant: printed, learner: [square, pooled]}}
    also:
      - {kind: covers, label: "Sound, for every loss", bounds: {bound: liu_thm3_beta, variant: sound}}
      - {kind: slope, label: β of pooled training does not fall with n, bounds: *d, x: labels, between: [0, 2]}
numbers:
  published: {bounds: &published {<<: *a, case: digits, alpha: 0.1}, format: .2g}
  change: {bounds: *published, y: truth, format: .2g}
finding:
  text: >-
    Where the source spans the target, Theorem 3 holds in every case tried: on 300 labelled digits at α = 0.1 it
    allows one replaced example to change the square loss by {published}, and the worst change that we found is
    {change}.
  verdicts: {liu-thm3: supported}
scales:
  smoke:
    target.labels: [300]
    target.alpha: [0.1]
    cases.digits.target.kinds: [{kind: weighted_adaptation, name: square}]
    cases.source size.sweep: {factory.samples: [50]}
    replicates: 2
  full: {target.alpha: [0.001, 0.01, 0.03, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99], replicates: 20}
