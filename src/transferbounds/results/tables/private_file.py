"""`own_model.skops`: the parts of a user's own model that may hold cells of the table.

A nearest-neighbour model keeps its training rows, and an encoder keeps every category. So these
parts stay out of the shared `model.parquet`, which has only this file's digest. skops stores them
without pickle, and loads only the types that it trusts or that the user names.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.core.words import listed
from transferbounds.data.target import Target
from transferbounds.evaluation.candidate import FittedCandidate
from transferbounds.evaluation.tables.privacy import copies_rows
from transferbounds.features.own_columns import ColumnType, OwnColumns
from transferbounds.learners.estimator import FittedEstimator, estimator_in
from transferbounds.results.folder import Folder
from transferbounds.tasks.rows import Tasks

PRIVATE = "own_model.skops"


@dataclass(frozen=True)
class PrivateParts:
    estimator: Any = None
    seen_classes: list[Any] | None = None
    column_types: list[ColumnType] = field(default_factory=list)
    """How the estimator gets the table's own columns, if it does."""
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    """Those of a user's `Learner` that copy rows."""

    def fitted(self, target: Target) -> FittedEstimator | None:
        """The estimator, if there is one. Its own columns have no rows until a table is given."""
        if self.estimator is None:
            return None
        columns = OwnColumns(self.column_types, pd.DataFrame()) if self.column_types else None
        return FittedEstimator(self.estimator, target, columns, self.seen_classes)

    def to_bytes(self) -> bytes:
        from skops.io import dumps

        plain = vars(self) | {"column_types": [asdict(each) for each in self.column_types]}
        return bytes(dumps(plain, compression=ZIP_DEFLATED))

    @classmethod
    def from_bytes(cls, content: bytes, trust: Sequence[str]) -> "PrivateParts":
        from skops.io import loads

        plain = loads(content, trusted=list(trust))
        types = [ColumnType(**each) for each in plain["column_types"]]
        return cls(**plain | {"column_types": types})

    @classmethod
    def read(cls, folder: Path, digest: str, trust: Sequence[str]) -> "PrivateParts":
        """Those in this run's folder, which must be the certified ones."""
        path = folder / PRIVATE
        if not path.is_file():
            raise InputError(
                f"This model needs {path}, which holds the parts of your own model that may "
                "contain cells of its table. Copy it from the run's folder."
            )
        content = path.read_bytes()
        if _digest(content) != digest:
            raise InputError(f"{path} is not the one that was certified. Run certify again.")
        needed = _untrusted_types(content)
        if refused := [name for name in needed if name not in trust]:
            raise InputError(
                f"{path} holds types that skops does not trust by itself: {listed(refused, 20)}. "
                "Loading them can run their code. If you made this model, or trust whoever did, "
                f"add --trust {','.join(needed)}"
            )
        try:
            return cls.from_bytes(content, trust)
        except (ImportError, AttributeError) as error:
            raise InputError(
                f"The estimator in {path} needs code that cannot be imported here: {error}. "
                "Install the packages that it was made with, and put your own classes and "
                "functions in a module that Python finds, for example through PYTHONPATH."
            ) from error


@dataclass(frozen=True)
class PrivateFile:
    """What a run is to write. Our own learners need no such file."""

    content: bytes | None = None
    array_names: Sequence[str] = ()
    """The model's arrays that are in it, and so not in the shared file."""
    warnings: Sequence[str] = ()

    @property
    def digest(self) -> str | None:
        return None if self.content is None else _digest(self.content)

    @classmethod
    def of(cls, fit: FittedCandidate, training: Tasks) -> "PrivateFile":
        if (estimator := estimator_in(fit.model)) is not None:
            return cls._of_estimator(estimator, training.pool[training.rows[:50]])
        arrays = fit.arrays("model") if fit.name == "own_learner" else {}
        copies = {
            name: np.asarray(array)
            for name, array in arrays.items()
            if copies_rows(array, training)
        }
        if not copies:
            return cls()
        warning = (
            f"Your learner keeps rows of the table. Those arrays are in {PRIVATE}, which `predict` "
            "needs beside model.parquet. Share that file only with those who may see the table."
        )
        return cls(PrivateParts(arrays=copies).to_bytes(), list(copies), [warning])

    @classmethod
    def _of_estimator(cls, fitted: FittedEstimator, x: np.ndarray) -> "PrivateFile":
        """The estimator is stored only if it comes back with the same scores for these rows."""
        types = list(fitted.own_columns.types) if fitted.own_columns else []
        try:
            content = PrivateParts(fitted.estimator, fitted.seen_classes, types).to_bytes()
            needed = _untrusted_types(content)
            loaded = replace(fitted, estimator=PrivateParts.from_bytes(content, needed).estimator)
            np.testing.assert_allclose(loaded.embed(x), fitted.embed(x), rtol=1e-6, atol=1e-6)
        except Exception as error:
            # Anything may fail here, and none of it may cost the result. The error's own words
            # could quote a cell.
            warning = (
                f"skops could not store and load your estimator ({type(error).__name__}), so only "
                "the certificate that `certify` returned can predict, and not the folder. The "
                "usual cause is a lambda, or a class or function defined inside a function."
            )
            return cls(warnings=[warning])
        warning = (
            f"Your fitted estimator is in {PRIVATE}, which `predict` needs beside model.parquet. "
            "An estimator may keep rows or categories of the table, so share that file only with "
            "those who may see them."
        )
        if needed:
            warning += f" To load it, `predict` needs these types in --trust: {', '.join(needed)}."
        if any(name.startswith("__main__.") for name in needed):
            warning += " Move those of __main__ into a module, so that other programs find them."
        return cls(content, warnings=[warning])

    def write(self, folder: Folder) -> None:
        """Writes the file for its owner's eyes only, or removes that of an earlier run."""
        path = folder.path / PRIVATE
        if self.content is not None:
            with folder.writing(path) as temporary:
                temporary.touch(mode=0o600)
                temporary.write_bytes(self.content)
        elif folder.wrote(path):
            path.unlink()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _untrusted_types(content: bytes) -> list[str]:
    from skops.io import get_untrusted_types

    return list(get_untrusted_types(data=content))
