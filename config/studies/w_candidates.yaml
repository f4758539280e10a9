question: Does a w-candidate bound the VC dimension?
paper: Galanti, Wolf and Hazan
subject: Adversary model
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
    The least w-candidate (1, m, n) is found by exhaustive search. Left: every function on d points is a bias of its own,
    so nothing is transfer shattered and the printed bound stays at 8.32. Right: families in which every concept shares a
    bias with another (cubes split into pairs, juntas, strips). A finite search can refute the theorem, and cannot prove
    the repair.
  panels:
    - kind: curves
      title: Lone concepts
      x: factory.family.shared
      xlabel: points, d
      ylabel: VC dimension
      guess: false
      series:
        - {bounds: {case: lone, variant: sound}, y: truth, label: truth, colour: truth}
        - {bounds: {case: lone, variant: printed}, label: printed, colour: printed}
        - {bounds: {case: lone, variant: sound}, label: sound (equal to the truth), colour: sound}
    - kind: scatter
      title: No lone concept
      x: truth
      xlabel: VC dimension
      ylabel: bound
      diagonal: true
      guess: false
      series:
        - bounds: {case: &paired [pairs, juntas, two_source_points, strips], variant: printed}
          over: &cells [case, factory.family.shared, samples]
          label: printed
          colour: printed
        - {bounds: {case: *paired, variant: sound}, over: *cells, label: sound, colour: sound}
claims:
  galanti-thm14:
    origin: paper
    statement: A w-candidate (k, m, n) bounds the VC dimension by 4n ln 2n + 2(k+1)(m+1) ln 2.
    severity: false
    note: The example is degenerate, since each concept is alone in its bias. With no such concept the theorem is true.
    checks: {kind: covers, label: As printed, bounds: {variant: printed}}
    also: {kind: covers, label: As printed where no concept is alone in its bias, bounds: {variant: printed, case: *paired}}
  galanti-thm14-repaired:
    origin: ours
    statement: With a w-candidate (k, m, n) and L concepts alone in their biases, a shattered set of d points has 2^d ≤ 2^m·Σ_{i<n} C(d, i) + L.
    checks: {kind: covers, label: Sound, bounds: {variant: sound}}
scales:
  smoke:
    cases:
      lone: {factory.family: {kind: cube, free: 0}, sweep: {factory.family.shared: [9]}}
      juntas: {factory.family: {kind: juntas, relevant: 1}}
  full:
    cases.lone.sweep: {factory.family.shared: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}
    cases.pairs.sweep: {factory.family.shared: [1, 2, 3, 4, 5, 6, 7, 8, 9]}
