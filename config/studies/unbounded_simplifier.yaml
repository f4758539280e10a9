question: Can a class of unbounded VC dimension have a simplifier?
factory: {kind: random_concepts, family: {kind: strips, concentration: null}, samples: 2}
source: {kind: class_erm}
target: {kinds: [transfer_risk]}
cases:
  simplifier: {sweep: {factory.family.count: [2, 8], factory.tasks: [1, 8, 64]}}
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
  panels:
    - kind: curves
      title: A simplifier at every dimension
      x: tasks
      spread: mean
      guess: false
      ylabel: excess transfer risk
      series: {measured: {quantity: excess_transfer_risk}, by: factory.family.count, label: strips}
    - kind: curves
      title: The second part
      x: against
      xlabel: VC dimension of the class
      ylabel: largest VC dimension of a bias
      series:
        - measured: {quantity: bias_vc_dimension, case: strips}
          against: {measured: {quantity: vc_dimension, case: strips}}
          label: strips
        - measured: {quantity: bias_vc_dimension, case: single_concepts}
          against: {measured: {quantity: vc_dimension, case: single_concepts}}
          label: single concepts
claims:
  galanti-thm6:
    statement: A class of unbounded VC dimension can have a simplifier, when labels have no noise. This is the theorem's first part; its second is false as worded.
    checks:
      - {kind: trend, label: The excess falls with k at every dimension, measured: {quantity: excess_transfer_risk}, x: tasks, direction: falls}
      - {kind: threshold, label: At k = 64 it is below 0.01, measured: {quantity: excess_transfer_risk, tasks: 64}, below: 0.01}
    also: {kind: trend, label: "Second part, that the dimension of biases grows with that of the class", measured: {quantity: bias_vc_dimension, case: single_concepts}, x: factory.family.shared, direction: rises, exact: true}
scales:
  smoke:
    replicates: 2
    cases.simplifier.sweep: {factory.family.count: [2], factory.tasks: [64]}
    cases.strips.sweep: {factory.family.count: [2]}
    cases.single_concepts.sweep: {factory.family.shared: [2]}
  full:
    replicates: 1000
    cases.simplifier.sweep: {factory.family.count: [2, 5, 8, 11], factory.tasks: [1, 2, 4, 8, 16, 32, 64, 256]}
