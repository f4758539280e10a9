question: How stable is self-taught learning, beside Theorem 2's β?
paper: Liu, Yang and Tao
subject: Self-taught learning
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
    32 overcomplete atoms for 16 features. Codes have ℓ1 norm at most 1.5, which the printed β uses, and ℓ2
    norm at most 1, which the sound β uses; neither depends on the data. The worst change found is a lower
    estimate of uniform stability. Bands span the replicates.
  panels:
    - &beta
      kind: curves
      title: n = 300
      facet: learner
      x: penalty
      xlabel: penalty, λ
      ylabel: change in loss
      guess: false
      series:
        - {bounds: {variant: printed, labels: 300}, over: case, label: printed β, colour: printed}
        - {bounds: {variant: sound, labels: 300}, over: case, label: sound β, colour: sound}
        - {bounds: {variant: sound, labels: 300}, y: truth, label: worst found, colour: truth}
    - <<: *beta
      title: λ = 0.1
      x: labels
      xlabel: ""
      series:
        - {bounds: {variant: printed, penalty: 0.1}, over: case, label: printed β, colour: printed}
        - {bounds: {variant: sound, penalty: 0.1}, over: case, label: sound β, colour: sound}
        - {bounds: {variant: sound, penalty: 0.1}, y: truth, label: worst found, colour: truth}
claims:
  liu-thm2:
    origin: paper
    statement: For a convex, σ-admissible loss, solvers of (3) and (4) are uniformly stable, with β = σ²r1²/(λn).
    checks: {kind: covers, label: Printed, bounds: {bound: liu_thm2_beta, variant: printed}}
    also: {kind: covers, label: With the codes' ℓ2 norm, bounds: {bound: liu_thm2_beta, variant: sound}}
scales:
  smoke: {target.labels: [300], target.penalty: [0.1], source.atoms: 4, source.rounds: 2, replicates: 2}
  full:
    target.labels: [10, 30, 100, 300, 1000, 3000, 10000]
    target.penalty: [0.001, 0.01, 0.1, 1, 10]
    replicates: 20
