"""Liu, Yang and Tao's linear transfer learners, and the bounds that follow from their stability.

A learner is stable if replacing one training example changes its loss by at most some β, at any
point. There is a single target task here, and a source that supplies features or a penalty.

- `sources` learns sparse-coding bases or a dictionary from the source.
- `self_taught`, `weighted`, `dictionary` and `source_prior` are the targets.
- `convex_trials` fits and measures the convex targets, and `replace_one` searches for their β.
- `uniform_stability`, `stability_certificate` and `one_model` compute the bounds.
"""
