"""The package's layers. Imports point down these lists, and never sideways within a line."""

LAYERS = (
    ("cli",),
    ("api", "pipeline"),
    ("results",),
    ("evaluation",),
    ("learners",),
    ("pac_bayes",),
    ("tasks",),
    ("features",),
    ("data",),
    ("theory",),
    ("numerics",),
    ("core",),
)
PIPELINE_LAYERS = (("snakemake",), ("worker",), ("planner",), ("kinds", "figures"))

# The folders whose code computes results. Code that can run any kind has all of them in its key.
_LIBRARY = LAYERS[LAYERS.index(("results",)) :]
KEYED = ("pipeline/kinds", "pipeline/figures", *(name for layer in _LIBRARY for name in layer))
