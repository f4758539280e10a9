question: What sizes do the formulas ask for on larger networks, and how do they compare with Baxter's?
paper: Galanti, Wolf and Hazan
subject: How many tasks, samples and labels are needed?
bounds: {kinds: [network_rates], inputs: 16, widths: [4, 16, 64, 256, 1024], depths: [1, 4, 16], epsilon: 0.1, delta: 0.05}
replicates: 1
figure:
  columns: 3
  caption: >-
    Nothing here is measured: these are formulas, for dense sign networks on 16 inputs with all hidden layers shared,
    at an accuracy of 0.1. Top: the size that Galanti, Wolf and Hazan ask for, divided by the size that Baxter asks
    for, as they quote him, so lower favours them. Both sizes hide constants, which are set to 1 here, so a curve's
    slope means more than its height. Bottom: the least data at which a bound reaches 0.1, for networks with one
    hidden layer. No constant is hidden there.
  names:
    depth: "{} hidden layer(s)"
  panels:
    - &rate
      kind: curves
      x: width
      title: Samples for classification, against Baxter
      xlabel: units in each hidden layer
      ylabel: Galanti's size ÷ Baxter's
      yscale: linear
      lines: {at: 1, label: both ask for the same}
      series: {bounds: {bound: galanti_rate, quantity: vc_samples}, y: terms.over_baxter, by: depth}
    - <<: *rate
      title: Samples for regression, against Baxter
      yscale: log
      series: {bounds: {bound: galanti_rate, quantity: regression_samples}, y: terms.over_baxter, by: depth}
    - <<: *rate
      title: Tasks for regression, against Baxter
      series: {bounds: {bound: galanti_rate, quantity: regression_tasks}, y: terms.over_baxter, by: depth}
    - &cost
      kind: curves
      x: terms.weights
      title: Samples that Theorem 11 needs for a gap of 0.1
      xlabel: weights of the network
      ylabel: samples of all tasks together
      yscale: log
      series: {bounds: {bound: galanti_thm11_expected_gap, depth: 1}, by: variant}
    - <<: *cost
      title: Tasks that those samples are spread over
      ylabel: source tasks, k
      series: {bounds: {bound: galanti_thm11_expected_gap, depth: 1}, y: terms.tasks, by: variant, style: dashed}
    - <<: *cost
      title: Samples that Equation 6 needs for an excess error of 0.1
      series: {bounds: {bound: galanti_eq6_excess, depth: 1}, by: variant}
claims:
  galanti-baxter:
    origin: paper
    statement: Against Baxter's analysis, this one mostly needs fewer samples for classification; for regression it needs fewer tasks, but more samples.
    doubt: >-
      it compares upper bounds with unknown constants, Baxter's as the paper quotes them. What is left is arithmetic on
      counts of weights, which cannot fail.
    checks:
      - kind: slope
        label: Classification samples over Baxter's fall with depth
        bounds: &vc {bound: galanti_rate, quantity: vc_samples}
        y: terms.over_baxter
        x: depth
        between: [-2, 0]
        exact: true
      - kind: threshold
        label: Regression tasks over Baxter's
        bounds: &tasks {bound: galanti_rate, quantity: regression_tasks}
        y: terms.over_baxter
        below: 1
        exact: true
      - kind: slope
        label: Regression samples over Baxter's rise with width, in deep networks
        bounds: {bound: galanti_rate, quantity: regression_samples, depth: [4, 16]}
        y: terms.over_baxter
        x: width
        between: [0, 2]
        exact: true
    also:
      - {kind: trend, label: The advantage for classification also grows with width, bounds: *vc, y: terms.over_baxter, x: width, direction: falls, exact: true}
      - {kind: threshold, label: The saving in tasks reaches a tenth, bounds: *tasks, y: terms.over_baxter, below: 0.9, groups: any, exact: true}
numbers:
  weights: {bounds: &smallest {bound: galanti_thm11_expected_gap, variant: printed, depth: 1, width: 4}, y: terms.weights, format: .0f}
  tasks: {bounds: *smallest, y: terms.tasks, format: ",.0f"}
  samples: {bounds: *smallest, y: terms.samples, format: ",.0f"}
finding:
  text: >-
    Theorem 11 is out of reach for real networks: to bound the gap between training and true error by 0.1 for only
    {weights} weights, it asks for {tasks} tasks of {samples} samples each.
  checks: {kind: threshold, label: That is over a billion samples, bounds: *smallest, above: 1.0e+9, exact: true}
scales:
  smoke: {bounds.widths: [4, 16]}
  full: {bounds.widths: [2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 4096]}
