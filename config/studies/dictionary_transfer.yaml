question: Does a dictionary learned from other tasks help, and is learning to learn stable?
paper: Liu, Yang and Tao
subject: How stable is learning with a source?
factory: {kind: sparse_features, inputs: 16, atoms: 4, tasks: 24, samples: 100, source_labels: unrelated}
source: {kind: task_dictionary, atoms: 4, code_limit: 4}
target:
  kinds: [{kind: two_task_dictionary, code_limit: 4}, {kind: shared_code, search: true}]
  labels: [30, 100, 300, 1000]
  queries: 48
bounds: {kinds: [uniform_stability]}
cases:
  synthetic: {}
  digits:
    factory: {kind: scrambled_digits, components: 16, tasks: 24, samples: 100, source_labels: unrelated}
  counter-example:
    factory:
      kind: fixed_points
      samples: 100
      source: [{x: [1, 0]}, {x: [0, 1]}]
      target: [{x: [1, 0]}]
      once: [{x: [0, 1]}]
    source.atoms: 2
    target.kinds: [two_task_dictionary, {kind: shared_code, search: true, pilot: 0}]
    target.labels: [100, 300, 1000, 3000]
    bounds.assumed_prediction_max: 1
    replicates: 1
  many synthetic tasks: &many
    factory: {kind: sparse_features, atoms: 4, tasks: 64, samples: 60, source_labels: unrelated}
    target:
      kinds: [dictionary_code, {kind: plain_ridge, penalty: [0.001, 0.01, 0.1], tune: true}]
      labels: 30
      queries: 200
      tasks: {truth: 6}
    bounds: null
    sweep: {factory.match: [0, 0.5, 1]}
    replicates: 6
  many digit tasks:
    <<: *many
    factory: {kind: scrambled_digits, tasks: 64, samples: 100, source_labels: unrelated}
    source.atoms: 9
    source.code_limit: 8
replicates: 3
figure:
  caption: >-
    Above, the worst change found, a lower estimate of uniform stability, beside Theorem 4's β: when all of
    problem (16) is refitted, and when only the shared code is. In the counter-example one target point
    lies along one axis, the rest along the other, and the source covers both. Below, problem (15) with 64 source tasks of
    their own rules, and 30 target labels. Bands span the replicates.
  panels:
    - &beta
      kind: curves
      title: Counter-example
      x: labels
      ylabel: change in loss
      yscale: log
      guess: false
      series:
        - {bounds: &whole {case: counter-example, variant: printed}, label: "all refitted: published β", colour: printed}
        - {bounds: *whole, y: truth, label: "all refitted: worst change found", colour: printed}
        - {bounds: &frozen {case: counter-example, variant: sound}, label: "shared code refitted: β", colour: sound}
        - {bounds: *frozen, y: truth, label: "shared code refitted: worst change found", colour: sound}
    - <<: *beta
      title: Synthetic
      series:
        - {bounds: {case: synthetic, variant: printed}, label: "all refitted: published β", colour: printed}
        - {bounds: {case: synthetic, variant: printed}, y: truth, label: "all refitted: worst change found", colour: printed}
        - {bounds: {case: synthetic, variant: sound}, label: "shared code refitted: β", colour: sound}
        - {bounds: {case: synthetic, variant: sound}, y: truth, label: "shared code refitted: worst change found", colour: sound}
    - <<: *beta
      title: Digits
      series:
        - {bounds: {case: digits, variant: printed}, label: "all refitted: published β", colour: printed}
        - {bounds: {case: digits, variant: printed}, y: truth, label: "all refitted: worst change found", colour: printed}
        - {bounds: {case: digits, variant: sound}, label: "shared code refitted: β", colour: sound}
        - {bounds: {case: digits, variant: sound}, y: truth, label: "shared code refitted: worst change found", colour: sound}
    - &error
      kind: curves
      title: Many synthetic tasks
      x: factory.match
      xlabel: match of source to target features
      series:
        - {measured: {case: many synthetic tasks, quantity: risk, learner: dictionary_code}, label: code over the learned dictionary, colour: frozen}
        - {measured: {case: many synthetic tasks, quantity: risk, learner: plain_ridge}, label: ridge regression alone, colour: scratch}
    - <<: *error
      title: Many digit tasks
      series:
        - {measured: {case: many digit tasks, quantity: risk, learner: dictionary_code}, label: code over the learned dictionary, colour: frozen}
        - {measured: {case: many digit tasks, quantity: risk, learner: plain_ridge}, label: ridge regression alone, colour: scratch}
claims:
  liu-thm4:
    origin: paper
    statement: Algorithms that solve the two-task dictionary problem (16) are uniformly stable, with the β of Equation 17.
    severity: conditional
    fault: Liu's Theorem 4 holds only if the shared code alone is refitted.
    matters: true
    note: >-
      This reads the theorem as its first sentence does: all of (16) is solved again when an example is replaced. If only
      γ0 is refitted, as the notation of Equation 17 suggests, and the rest has not seen the target sample, it holds.
    checks: {kind: covers, label: As published, bounds: {bound: liu_thm4_beta, variant: printed}}
  liu-thm4-repaired:
    origin: ours
    statement: Equation 17 holds when only the shared code is refitted, and the dictionary and offsets have not seen the target sample.
    checks: {kind: covers, label: Refitting only the shared code, bounds: {bound: liu_thm4_beta, variant: sound}}
    also:
      - kind: difference
        label: A matched dictionary beats plain ridge
        measured: {quantity: risk, factory.match: 1, learner: dictionary_code}
        against: {measured: {quantity: risk, factory.match: 1, learner: plain_ridge}}
        direction: lower
numbers:
  published: {bounds: &broken {<<: *whole, labels: 1000}, format: .2g}
  change: {bounds: *broken, y: truth, format: .2f}
finding:
  text: >-
    If the whole dictionary problem is solved again, replacing one of 1,000 examples can change the loss by {change}
    where Theorem 4 allows {published}; the theorem holds if only the shared code is refitted.
  verdicts: {liu-thm4: refuted, liu-thm4-repaired: supported}
scales:
  smoke:
    target.labels: [30]
    source.rounds: 2
    cases.many synthetic tasks.sweep: {factory.match: [1]}
    cases.many synthetic tasks.replicates: 2
    cases.many digit tasks.sweep: {factory.match: [1]}
    cases.many digit tasks.replicates: 2
    replicates: 1
  full:
    cases.many synthetic tasks.replicates: 50
    cases.many digit tasks.replicates: 50
    replicates: 20
