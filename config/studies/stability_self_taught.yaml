question: How stable is self-taught learning, beside Theorem 2's β?
paper: Liu, Yang and Tao
subject: How stable is learning with a source?
factory: {kind: sparse_features, inputs: 16, atoms: 4, samples: 200, source_labels: none}
source: {kind: sparse_bases, atoms: 32, r1: 1.5}
target:
  kinds:
    - {kind: self_taught, name: (3) square}
    - {kind: self_taught, name: (4) logistic, problem: reconstructions, loss: logistic}
  labels: [30, 100, 300, 1000]
  queries: 48
  penalty: [0.01, 0.1, 1, 10]
  search: true
bounds: {kinds: [uniform_stability]}
cases:
  synthetic: {}
  digits: {factory: {kind: scrambled_digits, components: 16, samples: 200, source_labels: none}}
replicates: 3
figure:
  columns: 2
  caption: >-
    32 overcomplete bases for 16 features. Codes have ℓ1 norm at most 1.5, which the published β uses, and ℓ2
    norm at most 1, which our β uses; neither depends on the data. The worst change found is a lower
    estimate of uniform stability. Bands span the replicates.
  names:
    (3) square: square loss on codes
    (4) logistic: logistic loss on reconstructions
  panels:
    - &beta
      kind: curves
      title: With 300 labels
      facet: learner
      x: penalty
      xlabel: penalty, λ
      ylabel: change in loss
      guess: false
      series:
        - {bounds: {variant: printed, labels: 300}, over: case, label: published β, colour: printed}
        - {bounds: {variant: sound, labels: 300}, over: case, label: our β, colour: sound}
        - {bounds: {variant: sound, labels: 300}, y: truth, label: worst change found, colour: truth}
    - <<: *beta
      title: With λ = 0.1
      x: labels
      xlabel: ""
      series:
        - {bounds: {variant: printed, penalty: 0.1}, over: case, label: published β, colour: printed}
        - {bounds: {variant: sound, penalty: 0.1}, over: case, label: our β, colour: sound}
        - {bounds: {variant: sound, penalty: 0.1}, y: truth, label: worst change found, colour: truth}
claims:
  liu-thm2:
    origin: paper
    statement: For a convex, σ-admissible loss, solvers of (3) and (4) are uniformly stable, with β = σ²r1²/(λn).
    checks: {kind: covers, label: As published, bounds: {bound: liu_thm2_beta, variant: printed}}
    also: {kind: covers, label: With the codes' ℓ2 norm, bounds: {bound: liu_thm2_beta, variant: sound}}
numbers:
  published: {bounds: &published {variant: printed, labels: 300, penalty: 0.1, learner: (3) square, case: digits}, format: .2g}
  change: {bounds: *published, y: truth, format: .2g}
finding:
  text: >-
    Theorem 2 holds in every case tried, but loosely: on 300 labelled digits at λ = 0.1 it allows one replaced example
    to change the square loss by {published}, and the worst change that we found is {change}.
  verdicts: {liu-thm2: supported}
scales:
  smoke: {target.labels: [300], target.penalty: [0.1], source.atoms: 4, source.rounds: 2, replicates: 2}
  full:
    target.labels: [10, 30, 100, 300, 1000, 3000, 10000]
    target.penalty: [0.001, 0.01, 0.1, 1, 10]
    replicates: 20
