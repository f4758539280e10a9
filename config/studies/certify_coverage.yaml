question: Over redraws of a whole table, is each sentence that certify prints false as rarely as it may be?
subject: Do the certificates keep their promise?
bounds: {kinds: [certify_redraws], delta: 0.2}
cases:
  20 tasks: {bounds.table_tasks: 20}
  a few very bad tasks: {bounds.population: few_bad}
  unequal sizes: {bounds.population: unequal_sizes}
  rare noisy tasks: {bounds.population: rare_noisy}
  rare noisy tasks in a range: {bounds.population: rare_noisy_in_range}
  rare huge tasks: {bounds.population: rare_large}
  repeated rows: {bounds.population: repeated_rows}
  tasks under two names: {bounds.population: copied_tasks}
  a row counter: {bounds.population: row_counter}
  drift: {bounds.population: drift, bounds.table_tasks: 300, bounds.rows: 40, bounds.truth_tasks: 500}
replicates: 200
figure:
  caption: >-
    Each redraw is a new table, on which the code of certify runs with δ = 0.2 and a choice among four quick learners.
    Its printed figures are set against the truth on 1,000 fresh tasks, whose own noise adds misses. Tables have 60 tasks
    unless stated, and 300 with drift. The last four kinds of table break the assumptions, so a check should stop the run;
    a stopped run prints nothing false. Bars are 95% binomial intervals.
  columns: 2
  panels:
    - &misses
      kind: intervals
      title: Some guarantee is false
      rows: case
      xlabel: share of redraws
      guess: false
      spread: binomial
      lines: {at: 0.2, label: share allowed}
      series: {bounds: &together {statement: all_together}, over: stopped, y: missed, label: measured, colour: sound}
    - <<: *misses
      title: A check stops the run
      lines: []
      series: {bounds: *together, over: stopped, y: stopped, label: measured, colour: sound}
    - <<: *misses
      title: The next task's loss exceeds its limit
      lines: {at: 0.1, label: share allowed}
      series: {bounds: {statement: next_task}, over: delta, y: missed, label: measured, colour: sound}
    - <<: *misses
      title: A row falls outside its interval or set
      lines: {at: 0.1, label: share allowed}
      series: {bounds: {statement: row_sets}, y: missed, label: measured, colour: sound}
claims:
  certify-coverage:
    origin: ours
    statement: The guarantees that certify prints hold together in all but a share δ of redraws, though it adapts its split and chooses a learner.
    checks:
      - {kind: covers, label: All guarantees together, bounds: *together, over: stopped}
    also:
      - {kind: covers, label: The limit on the mean, bounds: {statement: mean}, over: [delta]}
      - {kind: covers, label: Differences that are called clear, bounds: {statement: clear_differences}}
numbers:
  missed: {bounds: *together, over: [case, stopped, tasks], y: missed, format: .1%}
  allowed: {bounds: *together, over: [case, stopped, tasks], y: delta, format: .0%}
finding:
  text: >-
    Over all kinds of table, some guarantee that certify printed was false in {missed} of the redraws,
    and for no kind in more than the {allowed} that it allows.
  verdicts: {certify-coverage: supported}
scales:
  smoke: {replicates: 2, bounds.truth_tasks: 20}
  full:
    replicates: 2000
    cases.200 tasks: {bounds.table_tasks: 200}
    cases.heavy tails: {bounds.population: heavy_tails}
    bounds.truth_tasks: 10000
    bounds.candidates:
      [pooled_intercept, gaussian_prior, weighted_source, self_taught, dictionary, joint_erm, shared_network, boosted_trees]
