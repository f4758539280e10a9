question: Does the procedure in the proof of Lemma 2 keep its promise?
paper: Galanti, Wolf and Hazan
subject: What can transfer do against an adversary?
# At ε = 0.1 and δ = 0.2, the proof's conditions on k, m and n are met from 32 on.
factory: {kind: adversary, family: {kind: sines, points: 16}, tasks: 32, samples: 32}
target:
  kinds: [{kind: pair_cases, name: waves of 0 and 1}, {kind: pair_cases, name: waves of ±1, negative: -1}]
  labels: 32
  tasks: {truth: 1}
bounds: {kinds: [promised_error], epsilon: 0.1, delta: 0.2}
cases:
  even inputs: {}
  rare inputs: {factory.family.origin_mass: 0.999}
replicates: 200
figure:
  kind: intervals
  rows: case
  spread: binomial
  xlabel: share of redraws with a loss above ε
  lines: {at: 0.2, label: "share allowed, δ"}
  caption: >-
    The procedure as published, at sizes that its proof calls enough for ε = 0.1 and δ = 0.2, in 200 redraws. The paper defines
    sign as ±1, and the proof takes it as 0 or 1. Rare inputs put 99.9% of the mass at x = 0, where all lines agree, so that a
    target's labels seldom show its slope. Bars are 95% binomial intervals.
  names:
    even inputs: no input is rare
    rare inputs: most inputs are rare
  series:
    - {bounds: {learner: waves of 0 and 1}, y: missed, label: sign is 0 or 1 (as in the proof), colour: sound}
    - {bounds: {learner: waves of ±1}, y: missed, label: sign is ±1 (as defined), colour: printed}
claims:
  galanti-lemma2-procedure:
    origin: paper
    statement: The procedure in the proof of Lemma 2 has a squared loss of at most ε with probability 1 − δ, on every factory.
    severity: false
    fault: The proof of Galanti's Lemma 2 fails, though the lemma is true.
    note: It fails at rare inputs whichever values sign takes, and rarer inputs defeat any larger sizes. The lemma itself is true, and only its proof fails.
    checks: {kind: covers, label: With the proof's own waves of 0 and 1, bounds: {learner: waves of 0 and 1}}
    also:
      - {kind: covers, label: The same where no input is rare, bounds: {learner: waves of 0 and 1, case: even inputs}}
      - {kind: covers, label: "There, with sign as section 2 defines it", bounds: {learner: waves of ±1, case: even inputs}}
numbers:
  failed: {bounds: {learner: waves of 0 and 1, case: rare inputs}, y: missed, format: .0%}
  allowed: {bounds: {learner: waves of 0 and 1, case: rare inputs}, y: delta, format: .0%}
finding:
  text: >-
    Where most inputs are rare, the procedure in the proof of Lemma 2 breaks its promise in {failed} of the redraws,
    where only {allowed} are allowed.
  verdicts: {galanti-lemma2-procedure: refuted}
scales:
  smoke: {replicates: 2, factory.tasks: 2}
  full: {replicates: 2000}
