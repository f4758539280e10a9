"""Neural transfer: joint training on the source tasks, fine-tuning on a new task, and controls.

- `joint_erm` is the source. It trains shared weights and a head for each task, using `joint`.
- `transfer` has the targets that start from those weights: `frozen`, `partial` and `full`.
- `controls` and `pooled` have the targets that they are compared with.
- `episodes` tunes and measures every target, and `adaptation` fits the new tasks for it.
"""
