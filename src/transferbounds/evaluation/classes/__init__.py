"""How `fewshot` reads examples, chooses a learner, and bounds its error on new classes."""
