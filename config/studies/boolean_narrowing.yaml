question: Does narrowing lower the dimension of the Boolean functions?
paper: Galanti, Wolf and Hazan
subject: What can transfer do against an adversary?
factory:
  kind: adversary
  family: {kind: boolean, variables: 3, concentration: 0.5, distributions: 32}
  samples: 22
source: {kind: class_erm}
target: {kinds: [t_erm, erm], ties: worst, labels: [1, 2, 4, 8, 16, 32, 64], tasks: {truth: 5}}
cases:
  dimensions:
    factory: {kind: adversary, family: {kind: boolean}, tasks: 1, samples: 1}
    source: null
    target: {kinds: [counts]}
    replicates: 1
    sweep: {factory.family.variables: [2, 3, 4]}
  learning: {sweep: {factory.tasks: [1, 3, 21]}}
  # The point that tells the biases apart weighs just over ε, so that the wrong bias breaks the promise.
  redrawn:
    factory: {kind: adversary, family: {kind: boolean, concentration: null, first_mass: 0.11}, tasks: 21, samples: 22}
    target: {kinds: [t_erm], labels: 1, tasks: {truth: 1}}
    bounds: {kinds: [promised_error], quantity: narrowing_loss, epsilon: 0.1, delta: 0.2}
    replicates: 200
replicates: 60
figure:
  caption: >-
    Narrowing uses the source tasks to keep one of two biases, which differ in the value at (0, ..., 0). With d
    variables that saves one dimension of 2^d, and one point's worth of error. Middle and right: three variables. The
    proof asks for k = 21 tasks of m = 22 samples at ε = 0.1 and δ = 0.2; the right panel has those, and each learner
    returns its riskiest best fit. Bands are 95% intervals over replicates.
  panels:
    - kind: curves
      title: Exact dimensions
      x: factory.family.variables
      xlabel: Boolean variables, d
      ylabel: VC dimension
      series:
        - {measured: {quantity: vc_dimension, case: dimensions}, label: all functions, colour: scratch}
        - {measured: {quantity: bias_vc_dimension}, label: narrowed class, colour: frozen}
    - kind: curves
      title: What narrowing loses
      x: tasks
      spread: mean
      ylabel: error of the best function kept
      series: {measured: {quantity: narrowing_loss, case: learning}, label: narrowed class, colour: frozen}
    - kind: curves
      title: What narrowing gains
      x: labels
      spread: mean
      series:
        - {measured: {quantity: risk, case: learning, tasks: 21, learner: erm}, label: no transfer (ERM), colour: scratch}
        - {measured: {quantity: risk, case: learning, tasks: 21, learner: t_erm}, label: with transfer (T-ERM), colour: frozen}
claims:
  galanti-lemma3:
    origin: paper
    statement: Some binary setting transfers non-trivially. The Boolean functions have VC dimension 2^d in d variables, and transfer VC dimension at most 2^d − 1.
    note: Non-trivial has the second of section 4.2's two meanings, that the dimensions differ, as in the proof.
    checks:
      - kind: difference
        label: A bias has a lower dimension than the class
        measured: {quantity: bias_vc_dimension}
        against: {measured: {quantity: vc_dimension, case: dimensions}}
        direction: lower
        exact: true
      - {kind: equals, label: With three variables the narrowed class has dimension 7, measured: {quantity: vc_dimension, case: learning, learner: t_erm}, to: 7}
      - {kind: covers, label: At the k and m of the proof narrowing loses at most ε, bounds: {bound: promised_error}}
    also:
      kind: difference
      label: The error of T-ERM against ERM at 8 labels
      measured: {quantity: risk, case: learning, tasks: 21, labels: 8, learner: t_erm}
      against: {measured: {quantity: risk, case: learning, tasks: 21, labels: 8, learner: erm}}
      direction: lower
numbers:
  whole: {measured: {quantity: vc_dimension, case: dimensions, factory.family.variables: 3}, format: .0f}
  narrowed: {measured: {quantity: bias_vc_dimension, factory.family.variables: 3}, format: .0f}
finding:
  text: >-
    Narrowing lowers the VC dimension of the Boolean functions of three variables from {whole} to {narrowed}, which is
    the small gain that Lemma 3 promises.
  verdicts: {galanti-lemma3: supported}
scales:
  smoke:
    replicates: 2
    cases.dimensions.sweep: {factory.family.variables: [2]}
    cases.learning.sweep: {factory.tasks: [21]}
    cases.redrawn.replicates: 2
  full: {replicates: 2000, cases.learning.sweep: {factory.tasks: [1, 2, 3, 4, 6, 8, 12, 21]}}
