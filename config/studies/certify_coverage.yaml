question: Over redraws of a whole table, does each statement of certify miss as rarely as it may?
subject: Certificates
bounds: {kinds: [certify_redraws], delta: 0.2, sets: 4}
cases:
  20 tasks: {bounds.table_tasks: 20}
  60 tasks: {}
  200 tasks: {bounds.table_tasks: 200}
  a few very bad tasks: {bounds.population: few_bad}
  heavy tails: {bounds.population: heavy_tails}
  unequal sizes: {bounds.population: unequal_sizes}
replicates: 200
figure:
  caption: >-
    Each redraw is a new table, which is split, learned from and certified as certify does it, with δ = 0.2 and a choice
    among four quick learners, on 4 sets of labels a task. Tables have 60 tasks unless stated. Bars are 95% intervals. The truth is measured on
    1,000 fresh tasks, and its noise adds misses. The next task and the sets for rows are meant to miss up to a tenth of the time.
  kind: intervals
  facet: case
  rows: statement
  xlabel: share of redraws
  guess: false
  spread: mean
  series:
    - {bounds: {}, over: &details [bound, quantity, side, baseline, delta], y: missed, label: missed, colour: sound}
    - {bounds: {}, over: *details, y: delta, label: allowed, colour: truth}
claims:
  certify-coverage:
    origin: ours
    statement: The statements of certify hold together in all but a share δ of redraws, though it adapts its split and chooses a learner.
    checks:
      - {kind: covers, label: All statements together, bounds: {statement: all_together}}
    also:
      - {kind: covers, label: The mean, bounds: {statement: mean}, over: [delta]}
scales:
  smoke: {replicates: 2, bounds.truth_tasks: 20}
  full:
    replicates: 2000
    bounds.truth_tasks: 10000
    bounds.candidates:
      [pooled_intercept, gaussian_prior, weighted_source, self_taught, dictionary, joint_erm, shared_network, boosted_trees]
