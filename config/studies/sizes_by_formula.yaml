question: What sizes do the formulas ask for on larger networks, and how do they compare with Baxter's?
paper: Galanti, Wolf and Hazan
subject: Tasks, samples and labels needed
bounds: {kinds: [network_rates], inputs: 16, widths: [4, 16, 64, 256, 1024], depths: [1, 4, 16], epsilon: 0.1, delta: 0.05}
replicates: 1
figure:
  columns: 3
  caption: >-
    Dense sign networks on 16 inputs, with all hidden layers shared and ε = 0.1. Top: the rates of Galanti,
    Wolf and Hazan divided by Baxter's, as they quote his. Both have unknown constants, set to 1 here, so slopes mean
    something and levels do not. Bottom: no constant is unknown. Nothing here is measured.
  panels:
    - &rate
      kind: curves
      x: width
      title: Samples for classification
      xlabel: units in each hidden layer
      ylabel: this rate over Baxter's
      yscale: linear
      lines: {at: 1, label: equal}
      series: {bounds: {bound: galanti_rate, quantity: vc_samples}, y: terms.over_baxter, by: depth}
    - <<: *rate
      title: Samples for regression
      yscale: log
      series: {bounds: {bound: galanti_rate, quantity: regression_samples}, y: terms.over_baxter, by: depth}
    - <<: *rate
      title: Tasks for regression
      series: {bounds: {bound: galanti_rate, quantity: regression_tasks}, y: terms.over_baxter, by: depth}
    - &cost
      kind: curves
      x: terms.weights
      title: "Theorem 11: samples for a gap of 0.1"
      xlabel: weights, with one hidden layer
      ylabel: fewest samples in all, k·m
      yscale: log
      series: {bounds: {bound: galanti_thm11_expected_gap, depth: 1}, by: variant}
    - <<: *cost
      title: "Theorem 11: tasks among them"
      ylabel: tasks, k
      series: {bounds: {bound: galanti_thm11_expected_gap, depth: 1}, y: terms.tasks, by: variant, style: dashed}
    - <<: *cost
      title: "Equation 6: samples for an excess of 0.1"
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
scales:
  smoke: {bounds.widths: [4, 16]}
  full: {bounds.widths: [2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 4096]}
