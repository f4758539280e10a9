question: Is C-ERM a simplifier, whose excess transfer risk falls with tasks and samples?
factory: {kind: random_concepts, family: {kind: juntas}, noise: 0.2}
source: {kind: class_erm}
target: {kinds: [transfer_risk]}
sweep: {factory.samples: [2, 6, 18], factory.tasks: [2, 16, 128]}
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
  ylabel: excess transfer risk
  series: {measured: {quantity: excess_transfer_risk}, by: samples}
claims:
  galanti-lemma5:
    statement: C-ERM is a simplifier. Its excess transfer risk falls with k and with m.
    checks:
      - {kind: trend, label: It falls with k, measured: {quantity: excess_transfer_risk}, x: tasks, direction: falls}
      - {kind: trend, label: It falls with m, measured: {quantity: excess_transfer_risk}, x: samples, direction: falls}
      - {kind: threshold, label: At the largest sizes it is below 0.01, measured: {quantity: excess_transfer_risk, tasks: 128, samples: 18}, below: 0.01}
scales:
  smoke: {replicates: 2, sweep: {factory.samples: [2, 18], factory.tasks: [128]}}
  full: {replicates: 200, sweep: {factory.samples: [2, 4, 6, 12, 18, 50], factory.tasks: [2, 8, 32, 128, 512]}}
