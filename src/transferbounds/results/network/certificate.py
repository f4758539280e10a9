"""What `certify_network` returns."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from torch import nn

from transferbounds.core.device import DeviceSetting, running_on
from transferbounds.core.errors import InputError
from transferbounds.core.words import counted
from transferbounds.pac_bayes import stored
from transferbounds.pac_bayes.certificates import Certified, Trained, certify, train_posterior
from transferbounds.pac_bayes.input_checks import read_tasks, refuse_repeats, row_checksums
from transferbounds.pac_bayes.recipe import checked_recipe
from transferbounds.results.folder import MODEL, REPORT, SUMMARY, Folder
from transferbounds.results.model_file import ModelFile, write_model
from transferbounds.results.network.report import report, summary
from transferbounds.results.result import RunResult

FILES = (MODEL, REPORT, SUMMARY)


@dataclass(frozen=True)
class NetworkCertificate(RunResult):
    """One network and its guarantee. `print` gives it in sentences, and `to_json` as a dictionary.

    With probability 1 − `delta`, the mean error of `network` on new rows is at most `upper`.
    """

    upper: float
    """The limit on the mean error: of these tasks, or of a new one, as `covers` says."""
    estimate: float
    """The mean error on the scored training rows. The true error is usually a little higher."""
    kl: float
    """The nats that the bound pays: for the drawn weights, and for the choices that the data made.
    Learned heads of seen tasks are included."""
    status: str
    """`informative` if `upper` is below `trivial`, and else `vacuous`."""
    trivial: float
    """The mean error of guessing the most common class of each task's support."""
    prior_estimate: float
    """The error of the network at the prior's centre, with class means, on the same rows."""
    prior_upper: float
    """Its own limit, a held-out bound. It is a separate statement, with a `delta` of its own."""
    covers: str
    """`seen` or `new`."""
    prior: str
    """`random`, `learned` or `given`; or `transferred`, from `certify_task`."""
    head: str
    """`means` or `learned`."""
    labels: int
    """The first rows of each task, which built its head."""
    tasks: int
    """The tasks that were scored."""
    rows: int
    """The rows that were scored, over all tasks."""
    weights: int
    """The shared weights that were trained."""
    delta: float
    """The chance that the guarantee fails."""
    terms: dict[str, float]
    """The parts of the bound, such as `log_ratio` and `log_choices`."""
    settings: dict[str, Any]
    """How it was trained."""
    out: Path | None
    """The folder with the model and the page, if there is one."""
    _certified: Certified = field(repr=False, compare=False)
    _row_checksums: np.ndarray = field(repr=False, compare=False)

    @classmethod
    def of(
        cls, trained: Trained, certified: Certified, checksums: np.ndarray, **settings: Any
    ) -> Self:
        """The certificate of a finished run. `settings` are those that its recipe does not hold."""
        recipe, trivial = trained.posterior.recipe, trained.scored.guessing_error()
        bound = certified.evidence.bound(recipe.covers, recipe.delta)
        held_out = certified.centre.held_out_bound(recipe.covers, recipe.delta)
        steps = recipe.steps_for(len(trained.scored.rows))
        found = cls(
            upper=bound.value,
            estimate=bound.terms["emp"],
            kl=bound.terms["kl"],
            status="informative" if bound.value < trivial else "vacuous",
            trivial=trivial,
            prior_estimate=held_out.terms["emp"],
            prior_upper=held_out.value,
            covers=recipe.covers,
            prior=settings.pop("prior", recipe.prior),
            head=recipe.head,
            labels=recipe.labels,
            tasks=len(trained.scored),
            rows=int(trained.scored.scored.sum()),
            weights=len(certified.transferred.centre),
            delta=recipe.delta,
            terms=dict(bound.terms),
            settings=recipe.model_dump() | {"steps": steps} | settings,
            out=None,
            _certified=certified,
            _row_checksums=checksums,
        )
        return replace(found, _summary=summary(found))

    @classmethod
    def load(cls, path: Path | str, network: nn.Module) -> Self:
        """Reads a certificate that `certify_network` stored.

        Args:
            path: Its folder, or the `model.parquet` in it.
            network: A module that is built as the certified one was. The file holds weights and no
                code, so a copy of this module receives them.

        Returns:
            The certificate, which predicts as it did when it was made.

        Raises:
            InputError: If the file is damaged or of another kind, or if the module does not give
                the features that the certified one gave.
        """
        path = Path(path).expanduser().absolute()
        file = ModelFile.open(path / MODEL if path.is_dir() else path)
        if file.kind != "network":
            raise InputError(f"{file.path} holds no network. Give it to `predict` instead.")
        (arrays,) = file.arrays()
        found = cls(
            **file.description["certificate"],
            out=file.path.parent,
            _certified=stored.from_arrays(network, arrays),
            _row_checksums=arrays["row_checksums"],
        )
        return replace(found, _summary=summary(found))

    @property
    def network(self) -> nn.Module:
        """The certified module, on the CPU and in evaluation mode. It maps rows to features."""
        return self._certified.classifier.module

    def predict(self, support_x: Any, support_y: Any, x: Any) -> np.ndarray:
        """Classifies rows of one task.

        Args:
            support_x: The task's labelled rows. The guarantee is for a seen task's own first
                `labels` rows; for a new task's first `labels` rows with class means; and with a
                learned head, for as many rows of a new task as each training task had.
            support_y: Their classes.
            x: The rows to classify.

        Returns:
            A class of the support for each row of `x`.

        Raises:
            InputError: If the rows are not shaped as the training rows were.
        """
        return self._certified.classifier.predict(support_x, support_y, x)

    def certify_task(
        self,
        x: Any,
        y: Any,
        *,
        labels: int | None = None,
        steps: int | None = None,
        delta: float = 0.05,
        seed: int = 0,
        allow_repeats: bool = False,
        device: DeviceSetting = "auto",
        out: Path | str | None = None,
    ) -> "NetworkCertificate":
        """Tunes the network on one new task, and certifies it from that task's own labels.

        The posterior that the earlier tasks gave is now the prior, so what they taught costs
        nothing. The task need not be like them. With n scored rows, no bound can be below about
        3/n.

        Args:
            x: The task's rows, in random order. None may have been among the earlier tasks' rows.
            y: Their classes.
            labels: How many of the first rows build the head. By default as many as before.
            steps: Steps of Adam. With 0, a network is only drawn and tested.
            delta: The chance that the new guarantee fails.
            seed: Fixes every random draw.
            allow_repeats: Go on although rows are equal, since they are separate draws.
            device: Where to train.
            out: A folder for the new model and its page.

        Returns:
            The certificate of the tuned network, for new rows of this task.

        Raises:
            InputError: If the rows cannot be used. The message names the fix.
        """
        classifier = self._certified.classifier
        recipe = checked_recipe(
            labels=self.labels if labels is None else labels,
            prior="given",
            head=self.head,
            delta=delta,
            steps=steps,
        )
        folder = folder_for(out)
        data = read_tasks([(classifier.inputs(x, "x"), y)], recipe.labels, classifier.tokens)
        checksums = row_checksums(data.x)
        if not allow_repeats:
            refuse_repeats(data, checksums)
            if known := int(np.isin(checksums[recipe.labels :], self._row_checksums).sum()):
                raise InputError(
                    f"The network was trained on {counted(known, 'row')} of this task, so they "
                    "cannot certify it again. Leave them out. If they are separate draws that "
                    "happen to be equal, pass allow_repeats=True."
                )
        with running_on(device) as chosen:
            prior = self._certified.transferred
            trained = train_posterior(
                self.network, data, recipe, seed=seed, device=chosen, prior=prior
            )
            certified = certify(trained, seed=seed)
        known_rows = np.r_[self._row_checksums, checksums]
        found = self.of(
            trained,
            certified,
            known_rows,
            prior="transferred",
            seed=seed,
            allow_repeats=allow_repeats,
        )
        return found.written_to(folder)

    def written_to(self, folder: Folder | None) -> Self:
        """This certificate, once its model, its page and its JSON are in the folder."""
        if folder is None:
            return self
        arrays = stored.to_arrays(self._certified) | {"row_checksums": self._row_checksums}
        with folder.writing(folder.path / MODEL) as temporary:
            write_model(temporary, "network", {"certificate": self.shared_fields()}, [arrays])
        folder.write_json(SUMMARY, self.shared_fields())
        folder.write_text(REPORT, report(self, self._certified.evidence))
        return replace(self, out=folder.path)


def folder_for(out: Path | str | None) -> Folder | None:
    """The run's folder, checked before any training; None if nothing is to be written."""
    return None if out is None else Folder.for_run(out, "certify_network", FILES)
