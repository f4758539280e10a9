question: How does a network split into a transfer part and a specific part?
paper: Galanti, Wolf and Hazan
subject: Schematics
factory: {kind: teacher, inputs: 3, network: {hidden: [4, 4, 3], activation: sign, shared_layers: 2}}
figure:
  kind: schematic
  of: sharing
  caption: >-
    The first layers are shared whole, and each task has its own network on their outputs. Theorems 10 and 11
    assume this split: I costs tasks, and J costs samples. After Figure 4 of Galanti, Wolf and Hazan.
finding:
  text: >-
    In the usual split, all tasks share the first layers, and each task has its own last layers.
