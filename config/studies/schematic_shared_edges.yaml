question: Which weights can tasks share?
paper: Galanti, Wolf and Hazan
subject: Schematics
factory:
  kind: teacher
  inputs: 3
  network:
    hidden: [4, 4]
    activation: sign
    shared_layers: 0
    shared_edges: [[0, 0, 0], [0, 0, 2], [0, 1, 1], [0, 2, 1], [0, 2, 3], [1, 0, 1], [1, 1, 0], [1, 2, 2], [1, 3, 2], [2, 1, 0]]
figure:
  kind: schematic
  of: sharing
  caption: >-
    Any set of edges may be shared, so one unit can have weights of both kinds. Fixing the shared weights gives a
    bias. The PAC-Bayes bounds cover this, and the VC bounds do not. After Figure 3 of Galanti, Wolf and Hazan.
finding:
  text: >-
    Tasks can share any set of weights, and keep the rest for themselves.
