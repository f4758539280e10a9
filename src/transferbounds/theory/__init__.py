"""The bounds as pure formulas, with no torch and no input or output. Logarithms are natural.

Most come from two papers: Galanti, Wolf and Hazan on deep transfer learning, and Liu, Yang and Tao
on the stability of transfer. A function named `..._printed` is a formula as its paper has it, even
where that is wrong. One named `..._sound` is the repaired or tighter form that
docs/background/proofs.md proves.

The docstrings use these letters throughout:

- k is the number of source tasks, m the samples of each, and n the labels of a new task.
- A *bias* B is a set of hypotheses that a new task may choose from, such as frozen shared layers
  with every possible head. I counts the shared weights, and J the weights of one head.
- τ(N) is a growth function: the most ways in which a class can label N points.
- δ is the probability with which a statement may fail.

`inputs.INPUTS` explains every argument of the formulas that `catalogue.bound` offers by name.
"""
