question: What is a feed-forward network?
paper: Galanti, Wolf and Hazan
subject: Schematics
factory: {kind: teacher, inputs: 3, network: {hidden: [4, 4], activation: sign}}
figure:
  kind: schematic
  of: network
  caption: >-
    Every unit reads the whole layer before it and a constant (square), and every edge has a weight.
    After Figure 2 of Galanti, Wolf and Hazan.
finding:
  text: >-
    A feed-forward network is a stack of layers, each of which reads the one before it.
