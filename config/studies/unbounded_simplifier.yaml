question: Can a class of unbounded VC dimension have a simplifier?
paper: Galanti, Wolf and Hazan
subject: Do the general bounds hold?
factory: {kind: random_concepts, family: {kind: strips, concentration: null}, samples: 2}
source: {kind: class_erm}
target: {kinds: [transfer_risk]}
cases:
  simplifier: {sweep: {factory.family.count: [2, 8], factory.tasks: [1, 8, 64]}}
  redrawn:
    factory.family.count: 8
    factory.tasks: 64
    bounds: {kinds: [promised_error], quantity: excess_transfer_risk, epsilon: 0.02, delta: 0.2}
    replicates: 200
  strips:
    factory: {kind: random_concepts, family: {kind: strips}, tasks: 1, samples: 1}
    source: null
    target: {kinds: [counts]}
    replicates: 1
    sweep: {factory.family.count: [2, 8]}
  single_concepts:
    factory: {kind: random_concepts, family: {kind: cube, free: 0}, tasks: 1, samples: 1}
    source: null
    target: {kinds: [counts]}
    replicates: 1
    sweep: {factory.family.shared: [2, 8]}
replicates: 50
figure:
  columns: 2
  caption: >-
    Left: the construction of Theorem 6, cut off at a last strip whose number is the VC dimension, with 2 samples to a task and
    no noise. A finite version cannot have infinite dimension; it shows that one k serves every cut-off tried. Right: the
    theorem's second part says that a class's dimension cannot grow while those of its biases stay bounded, but it does when every
    concept is a bias. Bands are 95% intervals over replicates.
  names:
    factory.family.count: "VC dimension {}"
  panels:
    - kind: curves
      title: "First part: a good bias is found at every dimension"
      x: tasks
      spread: mean
      guess: false
      ylabel: excess error of the chosen bias
      series: {measured: &excess {quantity: excess_transfer_risk, case: simplifier}, by: factory.family.count}
    - kind: curves
      title: "Second part: must the biases grow with the class?"
      x: against
      xlabel: VC dimension of the class
      ylabel: largest VC dimension of a bias
      series:
        - measured: {quantity: bias_vc_dimension, case: strips}
          against: {measured: {quantity: vc_dimension, case: strips}}
          label: the paper's strips
        - measured: {quantity: bias_vc_dimension, case: single_concepts}
          against: {measured: {quantity: vc_dimension, case: single_concepts}}
          label: every concept is a bias of its own
claims:
  galanti-thm6:
    origin: paper
    statement: Some class of infinite VC dimension has a simplifier whose biases have finite dimension. In any class of infinite VC dimension, the biases have unbounded dimension.
    severity: false
    fault: The second part of Galanti's Theorem 6 leaves out the assumptions of its proof.
    note: >-
      Only the second sentence fails, and only because it omits the assumptions of its proof, above all a simplifier. Every
      function on d points is a bias of its own here, which carries over to an infinite domain.
    given: {kind: trend, label: The dimension of the class grows, measured: {quantity: vc_dimension, case: single_concepts}, x: factory.family.shared, direction: rises, exact: true}
    checks: {kind: trend, label: So does that of its biases, measured: {quantity: bias_vc_dimension, case: single_concepts}, x: factory.family.shared, direction: rises, exact: true}
  galanti-thm6-repaired:
    origin: ours
    statement: If every task is labelled by a concept of the class, C-ERM is a simplifier for the strips of Theorem 6, whose biases grow without limit.
    note: The tasks of each run share one strip. The errata prove the rest.
    checks:
      - {kind: trend, label: The excess falls with k at every dimension, measured: *excess, x: tasks, direction: falls}
      - {kind: covers, label: At k = 64 it is at most ε, bounds: {bound: promised_error}}
      - {kind: trend, label: The dimension of the biases grows, measured: {quantity: bias_vc_dimension, case: strips}, x: factory.family.count, direction: rises, exact: true}
numbers:
  one_task: {measured: {<<: *excess, factory.family.count: 8, tasks: 1}, format: .3f}
  many_tasks: {measured: {<<: *excess, factory.family.count: 8, tasks: 64}, format: .3f}
finding:
  text: >-
    At VC dimension 8 the excess error of the chosen bias falls from {one_task} with one task to {many_tasks} with 64,
    as the first part of Theorem 6 says; its second part, that biases must grow with their class, fails without the
    assumptions of its proof.
  verdicts: {galanti-thm6: refuted, galanti-thm6-repaired: supported}
scales:
  smoke:
    replicates: 2
    cases.redrawn.replicates: 2
    cases.simplifier.sweep: {factory.family.count: [2], factory.tasks: [64]}
    cases.strips.sweep: {factory.family.count: [2]}
    cases.single_concepts.sweep: {factory.family.shared: [2]}
  full:
    replicates: 1000
    cases.simplifier.sweep: {factory.family.count: [2, 5, 8, 11], factory.tasks: [1, 2, 4, 8, 16, 32, 64, 256]}
