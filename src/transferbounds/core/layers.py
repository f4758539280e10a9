"""The package's layers. Imports point down this list, and never sideways within a line."""

LAYERS = (
    ("cli",),
    ("certification",),
    ("runner",),
    ("worker",),
    ("planner",),
    ("kinds", "report"),
    ("learning",),
    ("numerics", "tables", "theory"),
    ("core",),
)
# What lies below the planner computes results. Code that can run any kind has all of it in its key.
KEYED = frozenset(name for layer in LAYERS[LAYERS.index(("planner",)) + 1 :] for name in layer)
