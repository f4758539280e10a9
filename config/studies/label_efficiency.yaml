question: How many target labels does transfer save?
subject: When does transfer help?
factory: {kind: class_splits, dataset: digits, tasks: 256, samples: 100}
source: {kind: joint_erm, network: {hidden: [64, 16], activation: relu}}
target: {kinds: [frozen, full, scratch], labels: [10, 20, 50, 200]}
bounds: {kinds: [heldout_mean], delta: 0.05}
cases:
  small sources: {target.kinds: [frozen], sweep: {factory.tasks: [4, 16]}}
  large source: {}
replicates: 5
seed: 0
figure:
  caption: >-
    A task splits the ten digits at random into two groups, so a guess errs on half of the images. With frozen
    features a new task fits only a head; full fine-tuning trains the features too; from scratch it learns alone. The
    features come from 256 source tasks, except in (b), which shows frozen features. Bands and bars span the
    replicates. The source sees half of the images, and new tasks sample the other half with replacement, so their
    risk on that pool is exact. A certificate uses 600 further tasks at δ = 0.05, and covers that pool and no image
    outside it. The training's settings were chosen on these digits at seeds 0 and 1, and the certificates do not pay
    for that; with a seed of your own they need not.
  panels:
    - kind: curves
      title: With and without transfer
      x: labels
      guess: false
      series:
        - {bounds: &both {bound: heldout_mean_betting, tasks: 256, learner: [frozen, scratch]}, y: truth, by: learner}
        - {bounds: *both, by: learner, label: certificate}
    - kind: curves
      title: By the size of the source
      x: labels
      guess: false
      series: {measured: {quantity: risk, role: truth, learner: frozen}, by: tasks}
    - kind: intervals
      title: Frozen against fine-tuned
      rows: labels
      guess: false
      xscale: linear
      series: {measured: {quantity: risk, role: truth, tasks: 256}, by: learner}
numbers:
  scratch: {measured: &scratch {quantity: risk, role: truth, tasks: 256, labels: 20, learner: scratch}, format: .1%}
  frozen: {measured: &frozen {<<: *scratch, learner: frozen}, format: .1%}
  certified: {bounds: &certified {bound: heldout_mean_betting, tasks: 256, labels: 20, learner: frozen}, format: .1%}
finding:
  rank: 1
  title: Transfer saves labels, and a certificate can show it
  text: >-
    With 20 labelled digits, a new task errs on {scratch} of its images when it learns alone and on {frozen} with
    features from 256 earlier tasks, and held-out tasks certify that error to be at most {certified}.
  checks:
    - {kind: difference, label: Transfer lowers the error, measured: *frozen, against: {measured: *scratch}, direction: lower}
    - {kind: difference, label: The certificate is below the error alone, bounds: *certified, against: {measured: *scratch}, direction: lower}
    - {kind: threshold, label: It is above the true error, bounds: *certified, y: slack, above: 0}
scales:
  smoke:
    cases.small sources.sweep: {factory.tasks: [4]}
    source.steps: 30
    target: {kinds: [frozen, full, scratch], labels: [10, 20], steps: 2, tasks: {validation: 4, certificate: 16, truth: 8}}
    replicates: 2
  full:
    cases.small sources.sweep: {factory.tasks: [4, 16, 64, 1024]}
    target.tasks: {validation: 200, certificate: 3000, truth: 1000}
    replicates: 20
