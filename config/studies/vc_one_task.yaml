question: On one task, do the VC and PAC-Bayes bounds hold, and how tight are they?
paper: Galanti, Wolf and Hazan
subject: Do the general bounds hold?
factory: {kind: random_concepts, family: {kind: juntas}, noise: 0.1, tasks: 1}
target: {kinds: [worst_gap, gibbs_concepts]}
bounds: {kinds: [uniform_gap, gibbs_risk], delta: 0.2}
sweep: {factory.samples: [32, 128, 1024]}
cases:
  juntas: {}
  sparse_sets:
    factory: {kind: sparse_sets, size: 1000, tasks: 1}
    target: {kinds: [worst_gap]}
    bounds: {kinds: [uniform_gap]}
    sweep: {factory.samples: [100, 300, 1000]}
    replicates: 5
replicates: 200
figure:
  columns: 2
  caption: >-
    Boolean functions: 112 functions of two among five Boolean variables, with 10% of labels flipped, in 200 redraws. Suprema, growth functions
    and risks are exact. The counter-example: the indicators of at most 1000 among 10⁹ points, with all labels negative; a finite domain
    lowers the gap of 1 by at most 10⁻⁶. Certificates have δ = 0.2. Bands span the redraws; misses have 95% binomial intervals.
  panels:
    - kind: curves
      title: "Theorem 1, on Boolean functions"
      x: samples
      xlabel: samples, m
      ylabel: worst gap between training and true error
      yscale: log
      series:
        - {bounds: {bound: galanti_thm1_expected_gap, case: juntas, variant: printed}, label: as published, colour: printed}
        - {bounds: {bound: galanti_thm1_expected_gap, case: juntas, variant: sound}, label: our version, colour: sound}
        - {bounds: {bound: galanti_thm1_expected_gap, case: juntas, variant: sound}, y: truth, label: true value, colour: truth}
    - kind: curves
      title: "Theorem 1, on the counter-example"
      x: samples
      xlabel: samples, m
      ylabel: worst gap between training and true error
      guess: false
      series:
        - {bounds: {case: sparse_sets, variant: printed}, label: as published, colour: printed}
        - {bounds: {case: sparse_sets, variant: sound}, label: our version, colour: sound}
        - {bounds: {case: sparse_sets, variant: sound}, y: truth, label: true value, colour: truth}
    - kind: curves
      title: "Theorem 2, on Boolean functions"
      x: samples
      xlabel: samples, m
      ylabel: error of a concept drawn from the posterior
      series:
        - {bounds: {bound: galanti_thm2, variant: printed}, label: as published, colour: printed}
        - {bounds: {bound: galanti_thm2, variant: sound}, label: our version (kl form), colour: sound}
        - {bounds: {bound: galanti_thm2, variant: sound}, y: truth, label: true value, colour: truth}
    - kind: intervals
      title: Misses over redraws, at m = 128
      spread: binomial
      xlabel: share of redraws missed
      lines: {at: 0.2, label: "share allowed, δ"}
      series:
        - {bounds: {bound: galanti_thm1_certificate, samples: 128}, y: missed, label: "Theorem 1, our certificate", colour: sound}
        - {bounds: {bound: galanti_thm2, variant: printed, samples: 128}, y: missed, label: "Theorem 2, as published", colour: printed}
        - {bounds: {bound: galanti_thm2, variant: sound, samples: 128}, y: missed, label: "Theorem 2, our version", colour: sound}
claims:
  galanti-thm1:
    origin: paper
    statement: For the 0-1 loss, the expected worst gap is at most (4 + √ln τ(2m))/√(2m).
    severity: false
    fault: The constant in Galanti's Theorem 1 is too small.
    matters: true
    note: The paper takes this from a textbook. Only its constant fails, by a factor below √2; the rate stands.
    checks: {kind: covers, label: As published, bounds: {bound: galanti_thm1_expected_gap, variant: printed}}
  galanti-thm1-repaired:
    origin: ours
    statement: The expected worst gap is at most √((m + 1)·ln 2τ(2m))/m, and with ln(1/δ) for ln 2 one side of it holds with probability 1 − δ.
    checks:
      - {kind: covers, label: The expected gap, bounds: {bound: galanti_thm1_expected_gap, variant: sound}}
      - {kind: covers, label: The certificate, bounds: {bound: galanti_thm1_certificate}}
  galanti-thm2:
    origin: paper
    statement: For a loss in [0, 1], McAllester's bound holds for the Gibbs risk of every posterior with probability 1 − δ.
    note: The posterior is fitted to each sample.
    checks: {kind: covers, label: As published, bounds: {bound: galanti_thm2, variant: printed}}
    also: {kind: covers, label: The kl form, bounds: {bound: galanti_thm2, variant: sound}}
numbers:
  printed: {bounds: &broken {case: sparse_sets, variant: printed, samples: 1000}, format: .2f}
  truth: {bounds: *broken, y: truth, format: .2f}
  sound: {bounds: {<<: *broken, variant: sound}, format: .2f}
finding:
  rank: 4
  title: A textbook VC bound that the framework quotes needs a larger constant
  text: >-
    Theorem 1 of Galanti, Wolf and Hazan bounds the gap between training error and true error by {printed} on an
    example where that gap is {truth}; with a corrected constant it gives {sound} there, and holds in every case
    tried.
  verdicts: {galanti-thm1: refuted, galanti-thm1-repaired: supported}
  checks: {kind: threshold, label: The counter-example breaks it, bounds: *broken, y: slack, below: 0}
scales:
  smoke: {replicates: 3, sweep.factory.samples: [128], cases.sparse_sets.sweep: {factory.samples: [1000]}}
  full: {replicates: 2000, sweep.factory.samples: [32, 64, 128, 256, 512, 2048, 8192]}
