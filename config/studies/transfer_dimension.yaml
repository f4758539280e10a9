question: How many labels does a new task need after narrowing, against the transfer VC dimension and the error allowed?
paper: Galanti, Wolf and Hazan
subject: What can transfer do against an adversary?
factory:
  kind: adversary
  family: {kind: cube, shared: 4, concentration: null}
  tasks: 8
  samples: 200
source: {kind: class_erm}
target:
  kinds: [t_erm, erm]
  ties: worst
  labels: [20, 23, 26, 30, 34, 39, 44, 50, 57, 65, 74, 85, 97, 110, 125, 143, 163, 186, 212, 242, 276, 315, 359, 409, 466, 531, 605, 690, 787]
  tasks: {truth: 40}
bounds: {kinds: [labels_needed], delta: 0.2}
sweep: {factory.family.free: [2]}
# The hard distribution for ε spreads 16ε over all points but the first.
cases:
  ε = 0.02: {factory.family.first_mass: 0.68, bounds.epsilon: 0.02}
  ε = 0.01: {factory.family.first_mass: 0.84, bounds.epsilon: 0.01, sweep: {factory.family.free: [2, 4, 8]}}
  ε = 0.005: {factory.family.first_mass: 0.92, bounds.epsilon: 0.005}
  two constants:
    factory: {kind: adversary, family: {kind: constants}, tasks: 1, samples: 1}
    target: {kinds: [t_erm], ties: worst, labels: [1, 10, 100], tasks: {truth: 1}}
    sweep: {bounds.epsilon: [0.1, 0.001, 0.00001]}
replicates: 10
figure:
  caption: >-
    A bias fixes the labels of four points and leaves the others free; their number is the transfer VC dimension.
    All points but one share a mass of 16ε. A count is the fewest labels at which the riskiest ERM has error at most ε
    in 80% of draws, on a grid with steps of 14%. Corollary 1 has unknown constants and is drawn with 1, so only
    slopes compare. Without noise the lower rate, 1/ε, is the one to expect. Bands span five independent counts.
  columns: 2
  panels:
    - kind: curves
      title: At ε = 0.01
      x: factory.family.free
      xlabel: transfer VC dimension, vc
      ylabel: labels needed
      xscale: log
      yscale: log
      series:
        - {bounds: {side: lower, case: ε = 0.01, learner: t_erm}, label: "lower rate, (vc + ln 1/δ) / ε", colour: printed}
        - {bounds: {side: lower, case: ε = 0.01, learner: erm}, y: truth, label: no transfer (ERM), colour: scratch}
        - {bounds: {side: lower, case: ε = 0.01, learner: t_erm}, y: truth, label: with transfer (T-ERM), colour: frozen}
    - kind: curves
      title: At dimension 2
      x: terms.epsilon
      xlabel: error allowed, ε
      ylabel: labels needed
      xscale: log
      yscale: log
      series:
        - {bounds: {side: upper, factory.family.free: 2, learner: t_erm}, label: "upper rate, (vc + ln 1/δ) / ε²", colour: upper_rate}
        - {bounds: {side: lower, factory.family.free: 2, learner: t_erm}, label: "lower rate, (vc + ln 1/δ) / ε", colour: printed}
        - {bounds: {side: lower, factory.family.free: 2, learner: erm}, y: truth, label: no transfer (ERM), colour: scratch}
        - {bounds: {side: lower, factory.family.free: 2, learner: t_erm}, y: truth, label: with transfer (T-ERM), colour: frozen}
claims:
  galanti-cor1:
    origin: paper
    statement: In a binary setting of transfer VC dimension vc, a two-step program needs between C₁(vc + ln 1/δ)/ε and C₂(vc + ln 1/δ)/ε² labels, for some C₁, C₂ > 0.
    severity: degenerate
    fault: The lower bound of Galanti's Corollary 1 needs a class that is hard to learn.
    note: >-
      Only the lower bound fails, on a degenerate class that the statement does not exclude: the two constant functions. One
      label is enough at every ε and δ, so no C₁ > 0 will do.
    given: {kind: equals, label: The narrowed class has dimension 1, measured: {quantity: vc_dimension, case: two constants}, to: 1}
    checks: {kind: slope, label: The labels needed grow at least as 1/ε, bounds: {side: lower, case: two constants}, y: truth, x: terms.epsilon, between: [-10, -0.7]}
  galanti-cor1-repaired:
    origin: ours
    statement: On a hard distribution with no noise, the labels that T-ERM needs grow as the lower rate of Corollary 1, (vc + ln 1/δ)/ε.
    checks:
      - {kind: slope, label: Exponent of ε, bounds: {side: lower, learner: t_erm, factory.family.free: 2}, y: truth, x: terms.epsilon, between: [-1.3, -0.7]}
      - {kind: slope, label: Exponent of the dimension, bounds: {side: lower, learner: t_erm, case: ε = 0.01}, y: truth, x: factory.family.free, between: [0.5, 1.3]}
    also:
      kind: difference
      label: T-ERM against ERM at dimension 2
      bounds: {side: lower, learner: t_erm, factory.family.free: 2}
      y: truth
      against: {bounds: {side: lower, learner: erm, factory.family.free: 2}, y: truth}
      direction: lower
numbers:
  loose: {bounds: &needed {side: lower, learner: t_erm, factory.family.free: 2, case: ε = 0.02}, y: truth, format: .0f}
  strict: {bounds: {<<: *needed, case: ε = 0.005}, y: truth, format: .0f}
finding:
  text: >-
    On a hard distribution the labels needed grow as 1/ε, the lower rate of Corollary 1, from about {loose} for an
    error of 0.02 to about {strict} for 0.005.
  verdicts: {galanti-cor1-repaired: supported}
scales:
  smoke:
    replicates: 2
    cases:
      ε = 0.01: {factory.family.first_mass: 0.84, bounds.epsilon: 0.01}
      two constants: {factory: {kind: adversary, family: constants, tasks: 1, samples: 1}, sweep: {}}
    target.tasks.truth: 4
  full: {replicates: 50, sweep.factory.family.free: [2, 4, 8], target.tasks.truth: 100}
