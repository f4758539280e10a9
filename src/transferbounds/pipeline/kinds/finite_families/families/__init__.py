"""Hypothesis classes whose risks and dimensions can be computed exactly, with numpy alone.

The code uses the terms of Galanti, Wolf and Hazan:

- A *concept* is one labelling rule, and the *class* H is the set of all concepts.
- A *bias* is a subset of H that a learner may restrict itself to. A *family* is H with its biases.
- The *subject* K is the bias from which the concepts of all source and target tasks come.
- A *narrowing* is a rule that maps the source data to a smaller class, for the target to learn in.
- *ERM* picks a concept with the fewest training mistakes. *C-ERM* picks the bias with the fewest
  mistakes on the source tasks, where each task uses its own best concept of that bias.
- A class *shatters* some points if it can label them in every possible way. The *growth function*
  τ(m) is the most labellings that it gives to any m points.
"""
