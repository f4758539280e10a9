question: Do the labels that the VC dimension alone asks for suffice after narrowing?
paper: Galanti, Wolf and Hazan
subject: What can transfer do against an adversary?
factory: {kind: random_concepts, noise: 0.2, tasks: 16, samples: 50}
source: {kind: class_erm}
# The last two are N_u(ε/2, δ/2) for these dimensions.
target: {kinds: [t_erm], ties: worst, labels: [4, 16, 64, 256, 1415, 2275], tasks: {truth: 1}}
bounds: {kinds: [promised_error], universal: true, epsilon: 0.3, delta: 0.2}
cases:
  cube, dimension 2: {factory.family: {kind: cube, shared: 4, free: 2}}
  juntas, dimension 4: {factory.family: {kind: juntas}}
replicates: 200
figure:
  columns: 2
  caption: >-
    20% of labels are flipped, and T-ERM returns its riskiest best fit. The paper gives no formula for the labels that suffice; this one is from
    the repaired Theorem 1, and knows nothing of a class but its dimension. ε = 0.3 and δ = 0.2.
    Bands span 200 redraws, and bars are 95% binomial intervals.
  names:
    cube, dimension 2: VC dimension 2
    juntas, dimension 4: VC dimension 4
  panels:
    - kind: curves
      title: Measured
      x: labels
      ylabel: excess error with transfer
      yscale: linear
      guess: false
      lines: {at: 0.3, label: "excess allowed, ε"}
      series: {measured: {quantity: excess_risk}, by: case}
    - kind: intervals
      title: At the labels that Lemma 1 asks for
      rows: [case, labels]
      spread: binomial
      xlabel: share of redraws above ε
      lines: {at: 0.2, label: "share allowed, δ"}
      series: {bounds: {}, y: missed, label: with transfer (T-ERM), colour: frozen}
claims:
  galanti-lemma1:
    origin: paper
    statement: A number N_u(ε, δ) of labels that depends on the VC dimension u alone suffices, and with N_u(ε/2, δ/2) and enough source data T-ERM is within ε with probability 1 − δ.
    note: The proof cites Theorem 1, and needs only its rate, which stands.
    checks: {kind: covers, label: The excess error at that many labels, bounds: {}}
numbers:
  labels: {bounds: &asked {case: "juntas, dimension 4"}, y: labels, format: ",.0f"}
  missed: {bounds: *asked, y: missed, format: .0%}
finding:
  text: >-
    At VC dimension 4, Lemma 1 asks for {labels} labels, and with that many the excess error passes its limit in
    {missed} of redraws, where 20% are allowed.
  verdicts: {galanti-lemma1: supported}
scales:
  smoke: {replicates: 2, cases: {cube: {factory.family: {kind: cube, shared: 1, free: 2}}}}
  full: {replicates: 2000}
