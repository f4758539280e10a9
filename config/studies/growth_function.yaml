question: How many patterns can a shared sign layer really make?
paper: Galanti, Wolf and Hazan
subject: Checks of assumptions and formulas
factory: {kind: sign_teacher, inputs: 2, units: 2, points: 4096, concepts: 32, noise: 0.2, samples: 8}
target: {kinds: [count_patterns]}
bounds: {kinds: [growth_count]}
sweep: {target.units: [1, 2], factory.tasks: [1, 2, 4, 6]}
replicates: 3
figure:
  kind: curves
  x: tasks
  facet: target.units
  xlabel: source tasks of 8 samples, k
  ylabel: natural logarithm of the count
  guess: false
  caption: >-
    Every layer of sign units on the plane is tried on the drawn sample. We count the layer's distinct outputs,
    and the distinct labellings by its best-fitting heads. The transfer growth function is the most
    labellings over all samples, so the count is a lower estimate. Bands span the replicates.
  names:
    target.units: "{} shared unit(s)"
  series:
    - {bounds: {quantity: log_predictions}, by: variant, label: Lemma 6}
    - {bounds: {quantity: log_predictions, variant: sound}, y: trivial, label: all possible labellings, colour: guess, style: dotted}
    - {measured: {quantity: log_encodings}, label: outputs of the layer (counted), colour: outputs}
    - {measured: {quantity: log_predictions}, label: labellings by its heads (counted), colour: truth}
claims:
  galanti-lemma6:
    origin: paper
    statement: For sign networks under Equation 3, the transfer growth function is at most the number of encodings, which is at most (e·mk)^I.
    checks:
      - {kind: covers, label: As published, bounds: {variant: printed}}
      - kind: difference
        label: Predictions are fewer than encodings
        measured: {quantity: log_predictions}
        against: {measured: {quantity: log_encodings}}
        direction: lower
    also: {kind: covers, label: Counted unit by unit, bounds: {variant: sound}}
numbers:
  published: {bounds: &published {quantity: log_predictions, variant: printed, target.units: 2, tasks: 6}, format: .1f}
  counted: {bounds: *published, y: truth, format: .1f}
finding:
  text: >-
    Lemma 6 holds, with room to spare: for two shared units on 48 samples, it bounds the logarithm of the number of
    labellings by {published}, and our count gives {counted}.
  verdicts: {galanti-lemma6: supported}
scales:
  smoke: {sweep: {target.units: [1], factory.tasks: [1, 4]}, replicates: 2}
  full: {sweep.factory.tasks: [1, 2, 3, 4, 5, 6, 7, 8], replicates: 20}
