question: Does a label-free score of a source predict stability and gain?
paper: Liu, Yang and Tao
subject: When does transfer help?
factory: {kind: sparse_features, samples: 500, noise: 0.06}
target:
  kinds: [weighted_adaptation]
  labels: 30
  queries: 1000
  alpha: 0.5
  ridge: 0.003
  search: true
  gain: true
sweep: {factory.match: [0, 0.3, 0.6, 0.85, 1]}
cases:
  synthetic: {}
  digits: {factory: &digits {kind: scrambled_digits, samples: 500}}
  digits, shuffled labels: {factory: {<<: *digits, source_labels: shuffled}}
  digits, flipped labels: {factory: {<<: *digits, source_labels: flipped}}
replicates: 6
figure:
  columns: 2
  caption: >-
    Each point is one candidate source, of five degrees of match, in one replicate. The score reads inputs only. The learner
    is weighted domain adaptation with α = ½ and 30 labels. The change is the worst found among target points, a lower estimate.
    Shuffling or flipping the source's labels leaves the score as it was, but not the gain.
  panels:
    - kind: scatter
      title: Stability
      x: against
      xlabel: score of the source's match to the target
      ylabel: worst change in loss
      yscale: log
      series: &change
        measured: {quantity: change_on_data}
        against: &score {measured: {quantity: structure_match}}
        by: case
        over: factory.match
    - kind: scatter
      title: Gain
      x: against
      xlabel: score of the source's match to the target
      ylabel: fall in error through the source
      lines: {at: 0, label: no gain}
      series: {<<: *change, measured: {quantity: gain}}
claims:
  open-structure-match:
    origin: ours
    statement: Among sources that share the target's rule, a label-free score of their span ranks them by stability and by gain.
    checks:
      - {<<: *change, kind: correlation, label: With the worst change, x: against, between: [-1, 0]}
      - <<: *change
        kind: correlation
        label: With the gain
        measured: {quantity: gain, case: [synthetic, digits]}
        x: against
        between: [0, 1]
    also:
      <<: *change
      kind: correlation
      label: With the gain, when the source's labels are shuffled or flipped
      measured: {quantity: gain, case: ["digits, shuffled labels", "digits, flipped labels"]}
      x: against
      between: [0, 1]
numbers:
  matched: {measured: &matched {quantity: gain, case: digits, factory.match: 1}, format: .2f}
  flipped: {measured: &flipped {<<: *matched, case: "digits, flipped labels"}, format: .2f}
finding:
  text: >-
    Among sources that share the target's rule, a score that needs no labels ranks them by stability and by gain, but
    it cannot see a wrong rule: on digits a fully matching source changes the accuracy by {matched}, and by {flipped}
    once its labels are flipped.
  verdicts: {open-structure-match: supported}
  checks:
    - {kind: threshold, label: The matching source helps, measured: *matched, above: 0}
    - {kind: threshold, label: With flipped labels it hurts, measured: *flipped, below: 0}
scales:
  smoke: {sweep: {factory.match: [1]}, target.queries: 50, replicates: 2}
  full: {sweep: {factory.match: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]}, replicates: 50}
