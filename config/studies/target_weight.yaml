question: Which weight α of the target is best, and can it be chosen automatically?
paper: Liu, Yang and Tao
subject: When does transfer help?
factory: {kind: sparse_features, samples: 500, match: 0.5}
target:
  kinds:
    - {kind: weighted_adaptation, name: fixed}
    - {kind: weighted_adaptation, name: leave-one-out, tune: true}
    - {kind: weighted_adaptation, name: pooled, pool_samples: true}
  labels: 60
  alpha: [0, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 1]
  ridge: 0.003
bounds: {kinds: [stability_certificate], learners: fixed, choose: true}
cases:
  synthetic: {}
  digits: {factory: {kind: scrambled_digits, samples: 500, match: 0.5}}
sweep: {factory.source_labels: [same, flipped]}
replicates: 20
figure:
  columns: 2
  caption: >-
    Square loss, 60 target labels, 500 source samples of match 0.5, and a ridge of 0.003. At α = 0 only the
    source counts, and at α = 1 only the target. With so few labels the least certificate is always that of α = 0.
    Bands and bars are 95% intervals for the mean over replicates.
  names:
    same: target's rule
  panels:
    - kind: curves
      title: Error at each α
      facet: case
      x: alpha
      xlabel: weight of the target, α
      spread: mean
      series:
        - {measured: {quantity: risk, learner: fixed, factory.source_labels: same}, label: source has the target's rule, colour: frozen}
        - {measured: {quantity: risk, learner: fixed, factory.source_labels: flipped}, label: source labels flipped, colour: flipped}
    - kind: intervals
      title: Ways to set α
      facet: case
      rows: factory.source_labels
      ylabel: source labels
      spread: mean
      series:
        - {measured: {quantity: risk, learner: leave-one-out}, label: by leave-one-out loss, colour: leave_one_out}
        - {bounds: {bound: liu_thm1_zero_one}, y: truth, label: by the least certificate, colour: sound}
        - {measured: {quantity: risk, learner: pooled}, label: all samples pooled, colour: pooled}
        - {measured: {quantity: risk, learner: fixed, alpha: 1}, label: target alone, colour: scratch}
claims:
  liu-alpha:
    origin: paper
    statement: α acts as a regularisation parameter. It trades few target labels against a less relevant source, and is worth tuning.
    note: A small ridge makes α = 1 well posed, as section 4 allows.
    checks:
      kind: optimum
      label: With a partly matched source
      measured: {quantity: risk, learner: fixed, factory.source_labels: same}
      x: alpha
    also:
      - kind: optimum
        label: With flipped source labels
        measured: {quantity: risk, learner: fixed, factory.source_labels: flipped}
        x: alpha
      - kind: difference
        label: Leave-one-out beats the target alone with a useful source
        measured: {quantity: risk, learner: leave-one-out, factory.source_labels: same}
        against: {measured: {quantity: risk, learner: fixed, alpha: 1, factory.source_labels: same}}
        direction: lower
      - kind: difference
        label: It stays within 0.02 of the target alone with a harmful one
        measured: {quantity: risk, learner: leave-one-out, factory.source_labels: flipped}
        against: {measured: {quantity: risk, learner: fixed, alpha: 1, factory.source_labels: flipped}}
        direction: close
        margin: 0.02
numbers:
  tuned: {measured: &tuned {quantity: risk, case: digits, learner: leave-one-out, factory.source_labels: same}, format: .1%}
  alone: {measured: &alone {<<: *tuned, learner: fixed, alpha: 1}, format: .1%}
finding:
  text: >-
    With a partly matching source the best weight lies between the source alone and the target alone, and choosing it
    by leave-one-out loss lowers the error on digits from {alone}, for the target alone, to {tuned}.
  verdicts: {liu-alpha: supported}
  checks: {kind: difference, label: Leave-one-out beats the target alone, measured: *tuned, against: {measured: *alone}, direction: lower}
scales:
  smoke:
    target.alpha: [0, 0.5, 1]
    target.queries: 50
    cases: {digits: {factory: {kind: scrambled_digits, samples: 50, match: 0.5}}}
    replicates: 2
  full: {replicates: 200}
