question: How low is a PAC-Bayes certificate for the head learned from 50 labelled digits?
subject: What can be guaranteed for a deep network?
factory: {kind: class_splits, dataset: digits, tasks: 1000, samples: 100}
source: {kind: episodic_prior, network: {hidden: [64, 16], activation: relu}, labels: 50}
target: {kinds: [ridge_head, episodic_posterior], labels: [50], queries: 50, tasks: {truth: 1000}, steps: 100, passes: 10}
bounds: {kinds: [episodic_pac_bayes, heldout_mean], delta: 0.05}
sweep: {target.tasks.certificate: [125, 500, 2000]}
replicates: 5
figure:
  caption: >-
    A task splits the ten digits at random into two groups. The prior is learned on 1,000 tasks from half of the
    images. Certificates cover new tasks and support sets drawn from the other half, not images outside it. The same
    tasks train and certify the posterior, or are held out for the prior's mean. Each bound has δ = 0.05.
  kind: curves
  x: target.tasks.certificate
  xlabel: tasks behind the certificate
  ylabel: error of the learned head on a new task
  guess: false
  series:
    - {bounds: {bound: episodic_pac_bayes}, label: "posterior: PAC-Bayes certificate", colour: sound}
    - {bounds: {bound: episodic_pac_bayes}, y: truth, label: "posterior: true error", colour: sound}
    - {bounds: {bound: heldout_mean_kl}, label: "prior's mean: held-out kl bound", colour: heldout_kl}
    - {bounds: {bound: heldout_mean_betting}, label: "prior's mean: held-out betting bound", colour: frozen}
    - {bounds: {bound: heldout_mean_kl}, y: truth, label: "prior's mean: true error", colour: frozen}
claims:
  open-learned-head:
    origin: ours
    statement: >-
      With a prior learned on other images, episodic PAC-Bayes certifies the head learned from 50 labels, on random
      splits of the digits over a pool of images that the prior never saw.
    note: Retraining this 200 times costs too much; the study coverage redraws the same bound on a smaller learner.
    checks:
      - {kind: covers, label: The certificate, bounds: {bound: episodic_pac_bayes}}
      - kind: threshold
        label: With 2,000 tasks it is below 0.04
        bounds: {bound: episodic_pac_bayes, terms.T: 2000}
        below: 0.04
    also:
      - kind: difference
        label: The held-out kl certificate on the same tasks is lower
        bounds: {bound: heldout_mean_kl, terms.T: 2000}
        against: {bounds: {bound: episodic_pac_bayes, terms.T: 2000}}
        direction: lower
numbers:
  certified: {bounds: &certified {bound: episodic_pac_bayes, terms.T: 2000}, format: .1%}
  error: {bounds: *certified, y: truth, format: .1%}
  held_out: {bounds: &held_out {bound: heldout_mean_kl, terms.T: 2000}, format: .1%}
finding:
  text: >-
    From 2,000 tasks, PAC-Bayes certifies an error of at most {certified} for a head learned from 50 labelled digits,
    whose true error is {error}; holding those tasks out of training gives a tighter certificate still, {held_out}.
  checks:
    - {kind: threshold, label: The certificate is above the true error, bounds: *certified, y: slack, above: 0}
    - {kind: difference, label: The held-out bound is lower, bounds: *held_out, against: {bounds: *certified}, direction: lower}
scales:
  smoke:
    sweep: {target.tasks.certificate: [2000]}
    factory.tasks: 8
    source.network.hidden: [2]
    source.steps: 5
    source.labels: 5
    target: {kinds: [ridge_head, episodic_posterior], labels: [2], queries: 2, tasks: {truth: 8}, steps: 2, passes: 1}
    replicates: 2
  full:
    sweep: {target.tasks.certificate: [125, 500, 2000, 8000, 32000]}
    source.steps: 4000
    target.tasks.truth: 10000
    target.passes: 32
    replicates: 10
