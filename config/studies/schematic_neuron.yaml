question: What does one neuron compute?
paper: Galanti, Wolf and Hazan
subject: Schematics
factory: {kind: teacher, inputs: 3, network: {hidden: [], activation: sign}}
figure:
  kind: schematic
  of: neuron
  caption: >-
    A neuron weighs its inputs, adds them and applies its activation. The constant input makes the last weight
    an intercept, and it counts as a weight in every bound. After Figure 1 of Galanti, Wolf and Hazan.
finding:
  text: >-
    A neuron computes a weighted sum of its inputs, and passes it through an activation function.
