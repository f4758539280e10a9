question: Do the certificates for sign networks fail at most as often as they promise?
paper: Galanti, Wolf and Hazan
subject: Do the certificates keep their promise?
factory: {kind: sign_teacher, inputs: 1, units: 1, points: 24, noise: 0.05, tasks: 300, samples: 100}
source: {kind: c_erm, units: 1}
target: {kinds: [best_head]}
bounds: {kinds: [vc_transfer], control: true, delta: 0.2}
cases:
  ERM heads:
  half-sample heads: {source.head_rule: half_sample, bounds.control: false}
  noisy streams:
    factory: {kind: sign_teacher, inputs: 1, units: 1, points: 24, one_head: true, flips: 0.1}
    factory.tasks: 400
    factory.samples: 2
    source.head_rule: pooled
    bounds: {kinds: [pooled_excess], delta: 0.2}
replicates: 200
figure:
  caption: >-
    The whole experiment is redrawn 200 times at δ = 0.2, with one sign unit on 24 points of a line and exact
    truths. The control reports the training error as if it were a bound. Bars are 95% binomial intervals on the left,
    and span the redraws on the right. Equation 6 bounds an excess error, and the others the error of the best head.
  panels:
    - kind: intervals
      title: Misses
      xlabel: share of redraws missed
      spread: binomial
      lines: {at: 0.2, label: "share allowed, δ"}
      series:
        - {bounds: &erm {bound: galanti_thm10_certificate, case: ERM heads}, y: missed, label: "Theorem 10, best-fitting heads", colour: sound}
        - {bounds: &half {bound: galanti_thm10_certificate, case: half-sample heads}, y: missed, label: "Theorem 10, half-sample heads", colour: sound}
        - {bounds: &eleven {bound: galanti_thm11_certificate, case: ERM heads, variant: sound}, y: missed, label: Theorem 11, colour: sound}
        - {bounds: &six {bound: galanti_eq6_excess, variant: sound}, y: missed, label: "Equation 6, our version", colour: sound}
        - {bounds: &printed {bound: galanti_eq6_excess, variant: printed}, y: missed, label: "Equation 6, as published", colour: printed}
        - {bounds: &control {variant: invalid}, y: missed, label: training error (wrong on purpose), colour: invalid}
    - kind: intervals
      title: Values
      xlabel: value of the bound
      xscale: log
      series:
        - {bounds: *erm, label: "Theorem 10, best-fitting heads", colour: sound}
        - {bounds: *half, label: "Theorem 10, half-sample heads", colour: sound}
        - {bounds: *eleven, label: Theorem 11, colour: sound}
        - {bounds: *six, label: "Equation 6, our version", colour: sound}
        - {bounds: *printed, label: "Equation 6, as published", colour: printed}
        - {bounds: *control, label: training error (wrong on purpose), colour: invalid}
        - {bounds: *eleven, y: truth, label: true error of the best head, colour: truth}
claims:
  vc-certificate-coverage:
    origin: ours
    statement: The certificates for sign networks miss in at most a share δ of redraws, and the same check catches an invalid one.
    checks:
      - {kind: covers, label: The certificates, bounds: {form: certificate, variant: [printed, sound]}}
      - {kind: covers, label: The training error is caught, bounds: *control, negate: true}
  galanti-eq6-repaired:
    origin: ours
    statement: The excess error of one network fitted to k noisy streams has a bound with ln(1/δ) for 1/δ, and no term in m alone.
    checks: {kind: covers, label: Our version, bounds: *six}
numbers:
  missed: {bounds: {form: certificate, variant: [printed, sound]}, y: missed, groups: greatest, format: .0%}
  control_missed: {bounds: *control, y: missed, format: .0%}
finding:
  text: >-
    The worst of the certificates for sign networks missed in {missed} of the redraws, where 20% are allowed, while
    the training error, used as if it were a bound, missed in {control_missed}.
  verdicts: {vc-certificate-coverage: supported}
scales:
  smoke: {factory.tasks: 8, factory.samples: 8, cases.noisy streams.factory.tasks: 8, replicates: 4}
  full: {factory.tasks: 500, factory.samples: 400, replicates: 1000}
