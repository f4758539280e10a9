question: Does the perturbed min-max bound hold for one subject, and for all subjects at once?
paper: Galanti, Wolf and Hazan
subject: Do the general bounds hold?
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
    Left: a Gibbs posterior over the ten biases of Boolean functions, with 400 unlabelled points to a task. Middle: point-mass
    tasks on 10⁹ points, with the subject chosen after the draw; our version pays for that choice. Right: misses with
    95% binomial intervals, in 200 redraws at k = 80 and m = 128 (fixed subject) and in 20 at k = 512 (chosen subject). δ = 0.2, and
    the published form has its best ε.
  panels:
    - kind: curves
      title: Subject fixed beforehand
      x: tasks
      ylabel: compatibility error
      yscale: linear
      series:
        - {bounds: {case: fixed_subject, variant: printed}, label: as published, colour: printed}
        - {bounds: {case: fixed_subject, variant: sound}, label: our version, colour: sound}
        - {bounds: {case: fixed_subject, variant: sound}, y: truth, label: true value, colour: truth}
    - kind: curves
      title: Subject chosen after the draw
      x: tasks
      ylabel: compatibility error
      guess: false
      series:
        - {bounds: {case: chosen_subject, variant: printed}, label: as published, colour: printed}
        - {bounds: {case: chosen_subject, variant: sound}, label: our version, colour: sound}
        - {bounds: {case: chosen_subject, variant: sound}, y: truth, label: true value, colour: truth}
    - kind: intervals
      title: Misses over redraws
      spread: binomial
      xlabel: share of draws missed
      lines: {at: 0.2, label: "share allowed, δ"}
      series:
        - {bounds: {case: redrawn}, y: missed, label: fixed subject, by: variant}
        - {bounds: {case: chosen_subject, tasks: 512}, y: missed, label: chosen subject, by: variant}
claims:
  galanti-thm5:
    origin: paper
    statement: The perturbed min-max bound holds with probability 1 − δ for all posteriors and all subjects at once.
    severity: false
    fault: Galanti's Theorem 5 holds for one subject at a time, not for all at once.
    matters: true
    note: >-
      Only the words "for all K" fail. The proof gives the bound for a subject fixed beforehand, as a factory's is. The
      counter-example misses on every possible draw, so a few show it.
    checks: {kind: covers, label: As published, bounds: {variant: printed}}
    also: {kind: covers, label: As published for a fixed subject, bounds: {variant: printed, case: [fixed_subject, redrawn]}}
  galanti-thm5-repaired:
    origin: ours
    statement: A perturbed min-max bound holds for every subject of a list fixed beforehand, if it pays the logarithm of its length.
    checks: {kind: covers, label: Our version, bounds: {variant: sound}}
numbers:
  published: {bounds: &broken {case: chosen_subject, variant: printed, tasks: 512}, format: .2f}
  error: {bounds: *broken, y: truth, format: .2f}
finding:
  text: >-
    Theorem 5 holds for a subject that is fixed beforehand, but not for all subjects at once: for one chosen after the
    draw it bounds the compatibility error by {published}, where that error is {error}.
  verdicts: {galanti-thm5: refuted}
  checks: {kind: threshold, label: It holds for a fixed subject, bounds: {variant: printed, case: redrawn}, y: missed, below: 0.2}
scales:
  smoke:
    factory.samples: 20
    cases.fixed_subject.sweep: {factory.tasks: [32]}
    cases.redrawn: {factory.tasks: 20, replicates: 3}
    cases.chosen_subject.sweep: {factory.tasks: [512]}
    cases.chosen_subject.replicates: 4
  full: {cases.fixed_subject.sweep: {factory.tasks: [128, 256, 512, 1024, 2048]}, replicates: 20, factory.samples: 1000, cases.redrawn.replicates: 2000}
