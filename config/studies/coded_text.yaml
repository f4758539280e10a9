question: Can the texts that tuned a pretrained encoder also certify that the tuning helped?
subject: What can be guaranteed for a deep network?
factory: {kind: text_tasks, examples: {dataset: clinc150}, tasks: 1, ways: 50, shots: 1, samples: 6000}
source: {kind: coded_update, encoder: sentence-transformers/all-MiniLM-L6-v2, layers: 1, rounds: 4, directions: 2}
target: {kinds: [decoded_encoder], queries: 1500}
bounds: {kinds: [code_length], delta: 0.05}
replicates: 2
figure:
  caption: >-
    One task of CLINC150's intents, which answers with the nearest of one fixed request of each. MiniLM's last layer
    moves along a few random directions, which are written in bits, and the decoded encoder is scored. The bounds, each
    at δ = 0.05, come from the requests that chose those directions, and the truths from other requests of the same
    intents. They cover that very task with that very support, and no new intent. Bars span the replicates, which each
    draw their own intents, support and directions. MiniLM became the default encoder partly on CLINC150, and the bounds
    do not pay for that. A truth has a standard error of about one point.
  names: {code_length: tuned MiniLM, heldout_frozen: frozen MiniLM, code_length_gain: tuned over frozen}
  panels:
    - kind: intervals
      rows: bound
      title: Error on the task's own intents
      xlabel: error
      xscale: linear
      guess: false
      series:
        - {bounds: {quantity: risk}, y: truth, label: true error, colour: truth}
        - {bounds: {quantity: risk}, label: upper bound, colour: sound}
    - kind: intervals
      rows: bound
      title: Gain of the tuning
      xlabel: fall in error
      xscale: linear
      guess: false
      lines: {at: 0, label: no gain}
      series:
        - {bounds: &gain {bound: code_length_gain}, y: truth, label: true gain, colour: truth}
        - {bounds: *gain, label: lower bound, colour: frozen}
numbers:
  bits: {bounds: *gain, y: terms.bits, format: ",.0f"}
  gain: {bounds: *gain, y: truth, format: .1%}
  certified_gain: {bounds: *gain, format: .1%}
  tuned: {bounds: {bound: code_length}, format: .1%}
  frozen: {bounds: {bound: heldout_frozen}, format: .1%}
finding:
  text: >-
    On a task of fixed intents, MiniLM with an update of about {bits} bits has a mean certificate of {tuned}, and the
    frozen one of {frozen}. On average the measured gain is {gain} of the requests, and its lower bound {certified_gain}.
  checks: {kind: threshold, label: Both certificates beat guessing, bounds: {quantity: risk}, below: 0.98}
scales:
  smoke:
    factory.ways: 4
    factory.samples: 24
    source.rounds: 1
    target.queries: 8
    replicates: 2
  full:
    factory.ways: 150
    factory.samples: 18000
    source.rounds: 10
    target.queries: 4500
    replicates: 5
