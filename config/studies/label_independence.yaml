question: Do the source's labels matter to stability, and to accuracy?
paper: Liu, Yang and Tao
subject: How stable is learning with a source?
factory: {kind: sparse_features, inputs: 16, atoms: 4, samples: 300}
target:
  kinds: [{kind: weighted_adaptation, search: true, gain: true}]
  labels: 100
  queries: 1000
  alpha: 0.3
  loss: logistic
  ridge: 0.001
bounds: {kinds: [uniform_stability]}
sweep: {factory.source_labels: [same, shuffled, unrelated, flipped]}
cases:
  synthetic: {}
  digits: {factory: {kind: scrambled_digits, components: 16, samples: 300}}
  # The paper's own problem, where Equation 12 is nearly attained: every input is 1.
  one input:
    factory: {kind: fixed_points, samples: 100, target: [{x: [1]}]}
    target: {kinds: [weighted_adaptation], labels: [50, 500], queries: 1, alpha: 0.5, search: true}
    bounds.assumed_prediction_max: 1
    sweep:
      factory.source: [[{x: [1]}], [{x: [1], y: -1}], [{x: [1]}, {x: [1], y: -1}]]
    replicates: 1
replicates: 8
figure:
  columns: 2
  caption: >-
    Weighted domain adaptation with α = 0.3, 100 target labels, a logistic target loss and a square source loss.
    The source's inputs are the same in every row. The worst change found is a lower estimate of uniform
    stability. Bars span the replicates.
  names:
    same: target's rule
  panels:
    - &stability
      kind: intervals
      title: "Stability: synthetic"
      rows: factory.source_labels
      xlabel: change in loss
      ylabel: source labels
      guess: false
      series:
        - {bounds: &synthetic {variant: sound, case: synthetic}, label: our β, colour: sound}
        - {bounds: *synthetic, y: truth, label: worst change found, colour: truth}
    - <<: *stability
      title: "Stability: digits"
      series:
        - {bounds: &digits {variant: sound, case: digits}, label: our β, colour: sound}
        - {bounds: *digits, y: truth, label: worst change found, colour: truth}
    - &accuracy
      kind: intervals
      title: "Error: synthetic"
      rows: factory.source_labels
      ylabel: source labels
      series: {measured: {quantity: risk, case: synthetic}, label: "", colour: truth}
    - {<<: *accuracy, title: "Error: digits", series: {measured: {quantity: risk, case: digits}, label: "", colour: truth}}
claims:
  liu-label-independence:
    origin: paper
    statement: Theorem 3's bound on stability holds however the source's labels differ from the target's.
    note: The source agrees with the target, opposes it, or is split, at one input, where the measured change comes within a factor 4 of β.
    checks: {kind: covers, label: Equation 12 under each labelling, bounds: {bound: liu_thm3_beta, variant: printed, case: one input}}
  liu-label-independence-repaired:
    origin: ours
    statement: With a logistic target loss and a ridge, stability survives shuffled, unrelated and flipped source labels, but accuracy does not.
    checks:
      - {kind: covers, label: Our β under each labelling, bounds: {variant: sound, case: [synthetic, digits]}}
      - kind: threshold
        label: The gain over the target alone is negative
        measured: {quantity: gain, factory.source_labels: [shuffled, unrelated, flipped]}
        below: 0
numbers:
  same: {measured: &same {quantity: risk, case: digits, factory.source_labels: same}, format: .0%}
  flipped: {measured: &flipped {<<: *same, factory.source_labels: flipped}, format: .0%}
finding:
  text: >-
    The bound on stability holds whatever the source's labels are, but accuracy depends on them: on digits, flipping
    them raises the error from {same} to {flipped}.
  verdicts: {liu-label-independence: supported, liu-label-independence-repaired: supported}
  checks: {kind: difference, label: Flipping raises the error, measured: *flipped, against: {measured: *same}, direction: higher}
scales:
  smoke: {sweep: {factory.source_labels: [same, flipped]}, target.queries: 50, replicates: 2}
  full: {replicates: 100}
