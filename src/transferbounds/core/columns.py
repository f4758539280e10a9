"""The standard columns of a target's table and of a table of bounds."""

# The columns that a target must return.
MEASURED = ("replicate", "quantity", "value")
# Those that it may leave out, with the values that they then get.
MEASURED_DEFAULTS = {"role": "truth", "task": -1, "labels": 0, "count": 1}

# A factory's `meta` may say under this name what new tasks are drawn from. Bounds repeat it.
POPULATION = "population"

# The columns of a table of bounds, with their types.
COLUMNS: dict[str, str] = {
    "replicate": "int64",
    "factory": "str",
    "source": "str",
    "learner": "str",
    "tasks": "Int64",
    "samples": "Int64",
    "labels": "Int64",
    "bound": "str",
    "variant": "str",
    "form": "str",
    "side": "str",
    "quantity": "str",
    "delta": "float64",
    "value": "float64",
    "terms": "str",
    "truth": "float64",
    "truth_error": "float64",
    "truth_kind": "str",
    "trivial": "float64",
    "status": "str",
    "reason": "str",
}
