question: How many target labels does transfer save?
factory: {kind: class_splits, dataset: digits, tasks: 256, samples: 100}
source: {kind: joint_erm, network: {hidden: [64, 16], activation: relu}}
target: {kinds: [frozen, full, scratch], labels: [10, 20, 50, 200]}
bounds: {kinds: [heldout_mean], delta: 0.05}
sweep: {factory.tasks: [4, 16, 256]}
replicates: 5
seed: 0
figure: {kind: curves, x: labels}

scales:
  smoke:
    sweep: {factory.tasks: [4, 16]}
    source.steps: 30
    target: {kinds: [frozen, full, scratch], labels: [10, 20], steps: 2, tasks: {validation: 4, certificate: 16, truth: 8}}
    replicates: 2
  full:
    sweep: {factory.tasks: [4, 16, 64, 256, 1024]}
    target.tasks: {validation: 200, certificate: 3000, truth: 1000}
    replicates: 20
