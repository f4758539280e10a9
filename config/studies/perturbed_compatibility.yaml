question: Does the perturbed min-max bound hold for one subject, and for all subjects at once?
paper: Galanti, Wolf and Hazan
subject: Adversary model
factory: {kind: adversary, family: {kind: juntas, concentration: 0.2}, samples: 400}
target: {kinds: [compatibility]}
bounds: {kinds: [perturbed_compatibility], delta: 0.2}
cases:
  fixed_subject: {sweep: {factory.tasks: [128, 512, 2048]}}
  redrawn: {factory.tasks: 80, factory.samples: 128, replicates: 200}
  chosen_subject:
    factory: {kind: sparse_sets, size: 1, point_masses: true, samples: 100}
    sweep: {factory.tasks: [32, 128, 512]}
    replicates: 20
replicates: 3
figure:
  caption: >-
    Left: a Gibbs posterior over the ten biases of the juntas, with 400 unlabelled points to a task. Middle: point-mass
    tasks on 10⁹ points, with the subject chosen after the draw; the sound bound pays for that choice. Right: misses with
    95% binomial intervals, in 200 redraws at k = 80 and m = 128 (redrawn) and in 20 at k = 512 (chosen subject). δ = 0.2, and
    the printed form has its best ε.
  panels:
    - kind: curves
      title: Subject fixed beforehand
      x: tasks
      ylabel: compatibility error
      yscale: linear
      series:
        - {bounds: {case: fixed_subject, variant: printed}, label: printed, colour: printed}
        - {bounds: {case: fixed_subject, variant: sound}, label: sound, colour: sound}
        - {bounds: {case: fixed_subject, variant: sound}, y: truth, label: truth, colour: truth}
    - kind: curves
      title: Subject chosen after the draw
      x: tasks
      ylabel: compatibility error
      guess: false
      series:
        - {bounds: {case: chosen_subject, variant: printed}, label: printed, colour: printed}
        - {bounds: {case: chosen_subject, variant: sound}, label: sound, colour: sound}
        - {bounds: {case: chosen_subject, variant: sound}, y: truth, label: truth, colour: truth}
    - kind: intervals
      title: Coverage
      spread: binomial
      xlabel: share of draws missed
      lines: {at: 0.2, label: δ}
      series:
        - {bounds: {case: redrawn}, y: missed, label: redrawn, by: variant}
        - {bounds: {case: chosen_subject, tasks: 512}, y: missed, label: chosen subject, by: variant}
claims:
  galanti-thm5:
    origin: paper
    statement: The perturbed min-max bound holds with probability 1 − δ for all posteriors and all subjects at once.
    severity: false
    note: >-
      Only the words "for all K" fail. The proof gives the bound for a subject fixed beforehand, as a factory's is. The
      counter-example misses on every possible draw, so a few show it.
    checks: {kind: covers, label: As printed, bounds: {variant: printed}}
    also: {kind: covers, label: As printed for a fixed subject, bounds: {variant: printed, case: [fixed_subject, redrawn]}}
  galanti-thm5-repaired:
    origin: ours
    statement: A perturbed min-max bound holds for every subject of a list fixed beforehand, if it pays the logarithm of its length.
    checks: {kind: covers, label: Sound, bounds: {variant: sound}}
scales:
  smoke:
    factory.samples: 20
    cases.fixed_subject.sweep: {factory.tasks: [32]}
    cases.redrawn: {factory.tasks: 20, replicates: 3}
    cases.chosen_subject.sweep: {factory.tasks: [512]}
    cases.chosen_subject.replicates: 4
  full: {cases.fixed_subject.sweep: {factory.tasks: [128, 256, 512, 1024, 2048]}, replicates: 20, factory.samples: 1000, cases.redrawn.replicates: 2000}
