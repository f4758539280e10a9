question: "How does each learner's loss on a new task fall with its labels?"
factory:
  kind: table
  path: table.parquet
  task: [site]
  target: y
  features: [a, b, colour]
  categorical: []
  target_type: auto
  target_range: null
  order: null
  split: adaptive
  holdout: []
  min_rows: 14
  whole: true
  tasks: 10
  samples: 20
source: {kind: table_learner, labels: 10}
target:
  kinds: [table_head]
  labels: [5]
  queries: null
  losses: []
  curve: true
  tasks: {validation: 3}
bounds:
  kinds: [chosen_case]
  delta: 0.05
  loss: error
  bound: gaffke
  among: [guess, target_only, pooled, pooled_intercept, gaussian_prior, weighted_source,
    self_taught, dictionary, joint_erm, shared_network, boosted_trees]
  prefer: [boosted_trees]
  baselines: [target_only, pooled]
  few_tasks: true
  wins: [guess, target_only, pooled]
cases:
  guess: {source.learner: guess}
  target_only: {source.learner: target_only}
  pooled: {source.learner: pooled}
  pooled_intercept: {source.learner: pooled_intercept}
  gaussian_prior: {source.learner: gaussian_prior}
  weighted_source: {source.learner: weighted_source}
  self_taught: {source.learner: self_taught}
  dictionary: {source.learner: dictionary}
  joint_erm: {source.learner: joint_erm}
  shared_network: {source.learner: shared_network}
  boosted_trees: {source.learner: boosted_trees}
replicates: 1
seed: 0
figure:
  caption: "Each line is a learner's mean over the certificate tasks, and no guarantee."
  kind: curves
  x: labels
  ylabel: "error, as a share of the largest possible"
  guess: false
  series:
  - measured: {role: certificate, quantity: risk_curve}
