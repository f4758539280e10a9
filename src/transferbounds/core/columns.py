"""The standard columns of a target's table and of a table of bounds."""

# A target must return the first, and may leave out the second.
MEASURED = ("replicate", "quantity", "value")
MEASURED_DEFAULTS = {"role": "truth", "task": -1, "labels": 0, "count": 1}

# Where a factory's meta says under this name what new tasks are drawn from, bounds repeat it.
POPULATION = "population"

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
