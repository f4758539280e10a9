question: Are the three forms of self-taught learning the same problem?
paper: Liu, Yang and Tao
subject: Checks of assumptions and formulas
factory: {kind: sparse_features, inputs: 16, atoms: 4, samples: 200, source_labels: none}
source: {kind: sparse_bases, atoms: 16, r1: 1}
target:
  kinds:
    - {kind: self_taught, name: (3) codes, problem: codes}
    - {kind: self_taught, name: (4) reconstructions, problem: reconstructions}
    - {kind: self_taught, name: (5) inputs, problem: inputs}
  labels: 100
  queries: 400
  penalty: 0.01
cases:
  synthetic: {sweep.source.atoms: [8, 16, 48]}
  digits:
    factory: {kind: scrambled_digits, components: 16, samples: 200, source_labels: none}
    sweep.source.atoms: [8, 16, 48]
  three points:
    factory:
      kind: fixed_points
      samples: 3
      source: &points [{x: [1, 0]}, {x: [0, 1]}, {x: [0.7071067811865476, 0.7071067811865476], y: -1}]
      target: *points
    source.atoms: 3
    target.labels: 3
    target.queries: 3
    replicates: 1
replicates: 5
figure:
  caption: >-
    Inputs have 16 features, so 48 bases are overcomplete; n = 100 and λ = 0.01. Up to 16 bases the curves of
    (3) and (4) coincide. The counter-example has three bases in the plane, which are also its data.
    Bands span the replicates.
  names:
    source.atoms: bases
    (3) codes: problem (3), on codes
    (4) reconstructions: problem (4), on reconstructions
    (5) inputs: problem (5), on inputs
  panels:
    - &objective
      kind: curves
      title: Least objective, synthetic
      x: source.atoms
      ylabel: mean square loss + penalty
      series: {measured: {quantity: objective, case: synthetic}}
    - {<<: *objective, title: "Least objective, digits", series: {measured: {quantity: objective, case: digits}}}
    - kind: intervals
      title: Least objective, counter-example
      xlabel: mean square loss + penalty
      series: {measured: {quantity: objective, case: three points}}
    - {kind: curves, title: "Error, synthetic", x: source.atoms, series: {measured: {quantity: risk, case: synthetic}}}
    - {kind: curves, title: "Error, digits", x: source.atoms, series: {measured: {quantity: risk, case: digits}}}
claims:
  liu-eq3-eq4:
    origin: paper
    statement: Problems (3) and (4) are equivalent if we write v = Bᵀw, where B may be overcomplete.
    severity: conditional
    fault: Liu's problems (3) and (4) can differ if the bases are overcomplete.
    note: >-
      This reads "equivalent" as having the same minimum, with v free in (3). If v is confined to the form Bᵀw, the two
      are one problem. Theorem 2 holds for both either way.
    checks:
      - kind: equals
        label: The least objectives with overcomplete bases
        measured: {quantity: objective, learner: (3) codes, source.atoms: 48}
        against: {measured: {quantity: objective, learner: (4) reconstructions, source.atoms: 48}}
      - kind: equals
        label: The same in the counter-example
        measured: {quantity: objective, learner: (3) codes, case: three points}
        against: {measured: {quantity: objective, learner: (4) reconstructions, case: three points}}
  liu-eq3-eq4-repaired:
    origin: ours
    statement: Problems (3) and (4) have the same minimum when the bases are linearly independent.
    checks:
      kind: equals
      label: With independent bases
      measured: {quantity: objective, learner: (3) codes, source.atoms: [8, 16]}
      against: {measured: {quantity: objective, learner: (4) reconstructions, source.atoms: [8, 16]}}
numbers:
  codes: {measured: &codes {quantity: objective, case: three points, learner: (3) codes}, format: .3f}
  reconstructions: {measured: {<<: *codes, learner: (4) reconstructions}, format: .3f}
finding:
  text: >-
    Problems (3) and (4) have the same minimum if the bases are linearly independent, but not if they are
    overcomplete: with three bases in the plane, their minima are {codes} and {reconstructions}.
  verdicts: {liu-eq3-eq4: refuted, liu-eq3-eq4-repaired: supported}
scales:
  smoke:
    cases.synthetic.sweep.source.atoms: [8]
    cases.digits.sweep.source.atoms: [48]
    target.queries: 20
    source.rounds: 2
    replicates: 2
  full:
    cases.synthetic.sweep.source.atoms: [4, 8, 12, 16, 24, 32, 48, 96]
    cases.digits.sweep.source.atoms: [4, 8, 12, 16, 24, 32, 48, 96]
    replicates: 30
