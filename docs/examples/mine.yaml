question: How does Hoeffding's bound compare with the built-in ones?
factory: {kind: blobs, tasks: 32, samples: 20}
source: {kind: mean_direction}
target: {kinds: [shrunk_mean], labels: [2, 10], queries: 20, tasks: {certificate: 200, truth: 100}}
bounds: {kinds: [hoeffding, heldout_mean], delta: 0.05}
replicates: 3
figure: {kind: curves, x: labels, series: [{label: truth, colour: truth}, {bounds: {}}]}
