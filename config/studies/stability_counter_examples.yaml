question: Do Equations 11 and 29 bound the change in loss?
paper: Liu, Yang and Tao
subject: How stable is learning with a source?
factory:
  kind: fixed_points
  samples: 100
  source: [{x: [1, 0]}]
  target: [{x: [1, 0]}]
  once: [{x: [0, 1.0e-5]}]
target:
  kinds: [weighted_adaptation]
  labels: [50, 200, 1000, 5000]
  queries: 1
  alpha: 0.5
  search: true
bounds: {kinds: [uniform_stability], assumed_prediction_max: 1}
cases:
  outside: {}
  ridge: {target.ridge: 0.001}
  inside: {factory.once: []}
replicates: 1
figure:
  caption: >-
    Square loss, α = ½, and 100 source points at (1, 0), as are the target's. In the first two panels one target
    point is at (0, 0.00001) instead. Every prediction lies in [−1, 1], so the published bounds use σ = 4; Equation 11
    reads O(ε2) as ε2. Each change is attained, so a bound below it is false.
  panels:
    - &beta
      kind: curves
      title: One point outside the source's span
      x: labels
      ylabel: change in loss
      yscale: log
      guess: false
      series:
        - {bounds: &eq11 {case: outside, bound: liu_thm3_beta, variant: printed}, label: Equation 11, colour: printed}
        - {bounds: *eq11, y: truth, label: worst change found, colour: truth}
    - <<: *beta
      title: The same, with a ridge of 0.001
      series:
        - {bounds: &repaired {case: ridge, variant: sound}, label: our β, colour: sound}
        - {bounds: *repaired, y: truth, label: worst change found, colour: truth}
    - <<: *beta
      title: Every point the same
      series:
        - {bounds: &eq12 {case: inside, bound: liu_thm3_beta, variant: printed}, label: Equation 12, colour: equation_12}
        - {bounds: &eq29 {case: inside, bound: liu_eq29_beta}, label: Equation 29, colour: equation_29}
        - {bounds: *eq29, y: truth, label: worst change found, colour: truth}
claims:
  liu-eq11:
    origin: paper
    statement: Theorem 3 holds for target points within ε2 of the span of the source (Equation 11).
    severity: false
    fault: Liu's Equation 11 fails for target points outside the span of the source.
    matters: true
    note: >-
      The change is 4 for every ε2 > 0 and every n, so no constant in O(ε2) mends it. σ holds for every prediction that
      occurs on the domain. The case ε2 = 0, Equation 12, stands.
    checks: {kind: covers, label: As published, bounds: *eq11}
  liu-eq11-repaired:
    origin: ours
    statement: With a ridge μ‖w‖², weighted domain adaptation is uniformly stable off the span of the source too.
    checks: {kind: covers, label: With a ridge, bounds: *repaired}
  liu-eq29:
    origin: paper
    statement: The last line of the proof of Theorem 3, Equation 29, bounds the change in loss.
    severity: typo
    fault: Liu's Equation 29 drops a factor that the theorem itself has.
    note: The proof drops a factor n_s at Equation 22. Equation 12 has it, and is right.
    checks: {kind: covers, label: Equation 29, bounds: *eq29}
    also: {kind: covers, label: Equation 12, bounds: *eq12}
numbers:
  published: {bounds: &broken {<<: *eq11, labels: 1000}}
  change: {bounds: *broken, y: truth, format: .2f}
finding:
  text: >-
    If one of 1,000 target points lies just outside the span of the source, replacing it changes the loss by {change}
    where Equation 11 allows {published}; a small ridge penalty repairs the bound.
  verdicts: {liu-eq11: refuted, liu-eq11-repaired: supported}
scales:
  smoke: {target.labels: [50, 1000]}
  full: {target.labels: [50, 200, 1000, 5000, 100000]}
