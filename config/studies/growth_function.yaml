question: How many patterns can a shared sign layer really make?
paper: Galanti, Wolf and Hazan
subject: VC bounds for networks
factory: {kind: sign_teacher, inputs: 2, units: 2, points: 4096, concepts: 32, noise: 0.2, samples: 8}
target: {kinds: [count_patterns]}
bounds: {kinds: [growth_count]}
sweep: {target.units: [1, 2], factory.tasks: [1, 2, 4, 6]}
replicates: 3
figure:
  kind: curves
  x: tasks
  facet: target.units
  xlabel: tasks k, of 8 samples each
  ylabel: natural logarithm of the count
  guess: false
  caption: >-
    Every layer of sign units on the plane is tried on the drawn sample. Encodings are the layer's distinct outputs,
    and predictions the distinct labellings by its ERM heads. The transfer growth function is the most
    predictions over all samples, so the count is a lower estimate. Bands span the replicates.
  series:
    - {bounds: {quantity: log_predictions}, by: variant, label: Lemma 6}
    - {bounds: {quantity: log_predictions, variant: sound}, y: trivial, label: all labellings, colour: guess, style: dotted}
    - {measured: {quantity: log_encodings}, label: encodings, colour: truth, style: dotted}
    - {measured: {quantity: log_predictions}, label: predictions, colour: truth}
claims:
  galanti-lemma6:
    origin: paper
    statement: For sign networks under Equation 3, the transfer growth function is at most the number of encodings, which is at most (e·mk)^I.
    checks:
      - {kind: covers, label: As printed, bounds: {variant: printed}}
      - kind: difference
        label: Predictions are fewer than encodings
        measured: {quantity: log_predictions}
        against: {measured: {quantity: log_encodings}}
        direction: lower
    also: {kind: covers, label: Counted unit by unit, bounds: {variant: sound}}
scales:
  smoke: {sweep: {target.units: [1], factory.tasks: [1, 4]}, replicates: 2}
  full: {sweep.factory.tasks: [1, 2, 3, 4, 5, 6, 7, 8], replicates: 20}
