question: With 4,096 source samples in all, how many should each task get?
paper: Galanti, Wolf and Hazan
subject: How many tasks, samples and labels are needed?
factory: {kind: sign_teacher, inputs: 16, units: 2, points: 512, concepts: 256, noise: 0.1}
source: {kind: c_erm, units: 2}
target: {kinds: [best_head]}
bounds: {kinds: [budget_split], closed_forms: true, delta: 0.05}
sweep: {factory.spread: [0, 0.8]}
cases:
  m = 4: {factory.tasks: 1024, factory.samples: 4}
  m = 8: {factory.tasks: 512, factory.samples: 8}
  m = 16: {factory.tasks: 256, factory.samples: 16}
  m = 64: {factory.tasks: 64, factory.samples: 64}
  m = 256: {factory.tasks: 16, factory.samples: 256}
  m = 1024: {factory.tasks: 4, factory.samples: 1024}
  m = 4096: {factory.tasks: 1, factory.samples: 4096}
replicates: 40
figure:
  caption: >-
    A sign network with 34 shared weights and a head of 3, trained to the least error. At spread 0 all tasks have the
    same hidden units; at 0.8 each has its own perturbed
    copy. The bounds see only the weights, and so give both the same advice. Theorem 13 is given a KL of 0.5 for
    each weight, and the closed forms a constant of 1. Bands and bars span the replicates.
  names:
    factory.spread: "tasks' spread {}"
  panels:
    - kind: curves
      x: samples
      title: Measured
      ylabel: error of the best head on a new task
      guess: false
      series: {measured: {quantity: best_head_risk}, by: factory.spread}
    - kind: intervals
      title: Recommended and measured
      xlabel: best samples of each task, m
      xscale: log
      series:
        - {bounds: {bound: galanti_thm11_expected_gap, factory.spread: 0}, by: variant, label: Theorem 11}
        - {bounds: {bound: galanti_thm13, factory.spread: 0}, label: "Theorem 13, as published", colour: printed}
        - {bounds: {bound: galanti_thm11_closed_form, factory.spread: 0}, label: "Theorem 11, closed form", colour: closed_form}
        - {bounds: {bound: galanti_thm13_closed_form, factory.spread: 0}, label: "Theorem 13, closed form", colour: closed_form}
        - {bounds: {bound: galanti_thm13}, y: truth, by: factory.spread, label: measured, colour: truth}
claims:
  galanti-budget:
    origin: paper
    statement: As a practical recommendation at fixed M = k·m, give each task Θ(√(M·J log J/(I log IJ))) samples by Theorem 11, or Θ(√(M·E/I)) by Theorem 13.
    doubt: the closed forms hide constants, and one budget on one network tests no rate. galanti-closed-form tests them on the bounds.
    checks: &interior {kind: optimum, label: The best m is interior, measured: {quantity: best_head_risk}, x: samples}
    also:
      - {kind: threshold, label: "The closed forms, with constants of 1, are above 1", bounds: {bound: &closed [galanti_thm11_closed_form, galanti_thm13_closed_form], factory.spread: 0}, above: 1}
      - &near {kind: threshold, label: Doublings from them to the best m, bounds: {bound: *closed}, y: terms.doublings_off, above: -2, below: 2}
  galanti-budget-repaired:
    origin: ours
    statement: On one small network the best m lies between the extremes, within a factor 4 of the exact minimisers of the published Theorems 11 and 13.
    checks:
      - *interior
      - {<<: *near, label: Doublings from the minimisers to the best m, bounds: {bound: [galanti_thm11_expected_gap, galanti_thm13], variant: printed}}
    also: {<<: *near, label: The same for our version of Theorem 11, bounds: {variant: sound}}
numbers:
  many_tasks: {measured: &risk {quantity: best_head_risk, factory.spread: 0.8, samples: 4}, format: .0%}
  between: {measured: {<<: *risk, samples: 64}, format: .0%}
  one_task: {measured: {<<: *risk, samples: 4096}, format: .0%}
finding:
  text: >-
    The best split of a fixed budget lies between the extremes: on tasks that differ, the error is {between} with 64
    samples a task, against {many_tasks} with 4 a task and {one_task} with all samples on one task.
  verdicts: {galanti-budget-repaired: supported}
scales:
  smoke:
    cases: {m = 4: {factory.tasks: 16, factory.samples: 4}}
    factory.concepts: 8
    source.steps: 5
    replicates: 2
  full: {sweep.factory.spread: [0, 0.2, 0.4, 0.8, 1.6], source.restarts: 32, replicates: 100}
