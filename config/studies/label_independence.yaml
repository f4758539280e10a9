question: Do the source's labels matter to stability, and to accuracy?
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
replicates: 8
figure:
  columns: 2
  caption: >-
    Weighted domain adaptation with α = 0.3, 100 target labels, a logistic target loss and a square source loss.
    The source's inputs are the same in every row. The worst change found is a lower estimate of uniform
    stability. Bars span the replicates.
  panels:
    - kind: intervals
      title: Stability
      facet: case
      rows: factory.source_labels
      xlabel: change in loss
      ylabel: source labels
      guess: false
      series:
        - {bounds: {variant: sound}, label: sound β, colour: sound}
        - {bounds: {variant: sound}, y: truth, label: worst found, colour: truth}
    - kind: intervals
      title: Accuracy
      facet: case
      rows: factory.source_labels
      ylabel: source labels
      series: {measured: {quantity: risk}, label: "", colour: truth}
claims:
  liu-label-independence:
    statement: The bound on stability holds whatever the source's labels are.
    checks:
      - {kind: covers, label: β under each labelling, bounds: {variant: sound}}
      - kind: equals
        label: β is that of the target's own rule
        bounds: {variant: sound, factory.source_labels: [shuffled, unrelated, flipped]}
        against: {bounds: {variant: sound, factory.source_labels: same}}
    also:
      - kind: threshold
        label: "Accuracy does depend on them: the gain over the target alone is negative"
        measured: {quantity: gain, factory.source_labels: [shuffled, unrelated, flipped]}
        below: 0
scales:
  smoke: {sweep: {factory.source_labels: [same, flipped]}, target.queries: 50, replicates: 2}
  full: {replicates: 100}
