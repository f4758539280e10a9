question: Does the bias of least training error (C-ERM) approach the best one, as tasks and samples grow?
paper: Galanti, Wolf and Hazan
subject: Do the general bounds hold?
factory: {kind: random_concepts, family: {kind: juntas}, noise: 0.2}
source: {kind: class_erm}
target: {kinds: [transfer_risk]}
cases:
  sizes: {sweep: {factory.samples: [2, 6, 18], factory.tasks: [2, 16, 128]}}
  redrawn:
    factory.tasks: 64
    factory.samples: 18
    bounds: {kinds: [promised_error], quantity: excess_transfer_risk, epsilon: 0.05, delta: 0.2}
    replicates: 200
  representative: {factory.tasks: 2, factory.samples: 1000, target.kinds: [source_excess], bounds: {kinds: [representative_samples]}}
replicates: 40
figure:
  caption: >-
    Functions of two among five Boolean variables, with 20% of labels flipped. The excess is the exact transfer risk of the chosen
    bias, less that of the best. Finite classes converge uniformly, so this is one instance of Lemma 5, at a few of the
    sizes that it speaks of. Bands are 95% intervals over replicates.
  kind: curves
  x: tasks
  spread: mean
  guess: false
  ylabel: excess error of the chosen bias
  series: {measured: &excess {quantity: excess_transfer_risk, case: sizes}, by: samples}
claims:
  galanti-lemma5:
    origin: paper
    statement: Where the class and its biases converge uniformly, C-ERM is a simplifier.
    note: The proof's m grows with k; the errata mend that step, for the same rule and statement.
    checks:
      - {kind: trend, label: The excess transfer risk falls with k, measured: *excess, x: tasks, direction: falls}
      - {kind: trend, label: It falls with m, measured: *excess, x: samples, direction: falls}
      - {kind: covers, label: At k = 64 and m = 18 it is at most ε, bounds: {bound: promised_error}}
  galanti-lemma9:
    origin: paper
    statement: If every source sample is ε/2-representative, C-ERM is within ε of the best bias on the source tasks.
    checks: {kind: covers, label: With the least such ε, bounds: {bound: galanti_lemma9}}
numbers:
  little_data: {measured: {<<: *excess, tasks: 2, samples: 2}, format: .3f}
  much_data: {measured: {<<: *excess, tasks: 128, samples: 18}, format: .3f}
finding:
  text: >-
    The excess error of the chosen bias over the best one falls with both tasks and samples, as Lemma 5 says, from
    {little_data} with 2 tasks of 2 samples to {much_data} with 128 tasks of 18.
  verdicts: {galanti-lemma5: supported}
scales:
  smoke: {replicates: 2, cases.redrawn.replicates: 2, cases.sizes.sweep: {factory.samples: [2, 18], factory.tasks: [64]}}
  full: {replicates: 200, cases.sizes.sweep: {factory.samples: [2, 4, 6, 12, 18, 50], factory.tasks: [2, 8, 32, 128, 512]}}
