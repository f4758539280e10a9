question: Do the sizes at which transfer shattering fails (a w-candidate) bound the VC dimension?
paper: Galanti, Wolf and Hazan
subject: What can transfer do against an adversary?
factory: {kind: random_concepts, tasks: 1, samples: 1}
target: {kinds: [counts], of: [vc_dimension, w_candidate]}
bounds: {kinds: [w_dimension]}
cases:
  lone: {factory.family: {kind: cube, free: 0}, sweep: {factory.family.shared: [6, 9, 11]}}
  pairs: {factory.family: {kind: cube, shared: 8, free: 1}}
  juntas: {factory.family: {kind: juntas, variables: 6, relevant: 1}}
  two_source_points: {factory.family: {kind: juntas, variables: 3}, factory.samples: 2}
  strips: {factory.family: {kind: strips, count: 6}}
replicates: 1
figure:
  columns: 2
  caption: >-
    A w-candidate (k, m, n) is a size at which no labels of k sources of m points leave n points of the target free to
    be labelled in every way. The least one with k = 1 is found by exhaustive search. Left: every function on d points
    is a bias of its own, so (1, 1, 1) is a w-candidate, and the published bound stays at 8.32. Right: families in
    which every concept shares a bias with another. A finite search can refute the theorem, and cannot prove the
    repair.
  panels:
    - kind: curves
      title: Every concept is alone in its bias
      x: factory.family.shared
      xlabel: points, d
      ylabel: VC dimension
      guess: false
      series:
        - {bounds: {case: lone, variant: sound}, y: truth, label: true value, colour: truth}
        - {bounds: {case: lone, variant: printed}, label: as published, colour: printed}
        - {bounds: {case: lone, variant: sound}, label: our version, colour: sound}
    - kind: scatter
      title: Every concept shares a bias
      x: truth
      xlabel: true VC dimension
      ylabel: bound on the VC dimension
      diagonal: true
      guess: false
      series:
        - bounds: {case: &paired [pairs, juntas, two_source_points, strips], variant: printed}
          over: &cells [case, factory.family.shared, samples]
          label: as published
          colour: printed
        - {bounds: {case: *paired, variant: sound}, over: *cells, label: our version, colour: sound}
claims:
  galanti-thm14:
    origin: paper
    statement: A w-candidate (k, m, n) bounds the VC dimension by 4n ln 2n + 2(k+1)(m+1) ln 2.
    severity: degenerate
    fault: Galanti's Theorem 3 needs every concept to be a possible target.
    note: This repeats the fault of Theorem 3. The example is degenerate, since each concept is alone in its bias. With no such concept the theorem is true.
    checks: {kind: covers, label: As published, bounds: {variant: printed}}
    also: {kind: covers, label: As published where no concept is alone in its bias, bounds: {variant: printed, case: *paired}}
  galanti-thm14-repaired:
    origin: ours
    statement: With a w-candidate (k, m, n) and L concepts alone in their biases, a shattered set of d points has 2^d ≤ 2^m·Σ_{i<n} C(d, i) + L.
    checks: {kind: covers, label: Our version, bounds: {variant: sound}}
numbers:
  published: {bounds: &broken {case: lone, variant: printed, factory.family.shared: 11}}
  dimension: {bounds: *broken, y: truth, format: .0f}
finding:
  text: >-
    Theorem 14 fails only on degenerate classes, in which concepts are alone in their biases: on one it allows a VC
    dimension of {published} where the dimension is {dimension}.
  verdicts: {galanti-thm14: refuted, galanti-thm14-repaired: supported}
  checks: {kind: threshold, label: It holds on the other classes, bounds: {variant: printed, case: *paired}, y: slack, above: 0, exact: true}
scales:
  smoke:
    cases:
      lone: {factory.family: {kind: cube, free: 0}, sweep: {factory.family.shared: [9]}}
      juntas: {factory.family: {kind: juntas, relevant: 1}}
  full:
    cases.lone.sweep: {factory.family.shared: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}
    cases.pairs.sweep: {factory.family.shared: [1, 2, 3, 4, 5, 6, 7, 8, 9]}
