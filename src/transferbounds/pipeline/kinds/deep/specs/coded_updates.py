"""A pretrained text encoder tuned by a short update, and the bounds that count its bits."""

from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from transferbounds.core.examples import Examples
from transferbounds.core.pretrained_model import Pretrained
from transferbounds.core.specs import (
    BoundsSpec,
    Cost,
    Count,
    FactorySpec,
    Grid,
    HeldOutTasks,
    Probability,
    Role,
    SourceSpec,
    Spec,
    TargetSpec,
    Upstream,
)

_HERE = "transferbounds.pipeline.kinds.deep"


class TextTasks(FactorySpec):
    """A few fixed tasks of texts, with no class in two of them and no text used twice.

    A replicate draws its classes, and the order of their texts. The classes take turns, so a task's
    first `ways` · `shots` rows are its support. A truth task is a source task again, with the same
    support and with texts that the source did not get.
    """

    kind = "text_tasks"
    run = f"{_HERE}.text_tasks:run"
    gives = ("text_rows",)
    source_only = ()

    examples: Examples
    """The texts and their classes. Of texts that are equal, only the first is used."""
    tasks: Count = 1
    """Tasks, k."""
    ways: Annotated[Count, Field(ge=2)] = 50
    """Classes of a task."""
    shots: Count = 1
    """Texts of each class in the support."""
    samples: Count = 6000
    """Texts of a source task, with its support. It must be a multiple of `ways`."""

    @model_validator(mode="after")
    def _balanced(self) -> Self:
        if self.samples % self.ways or self.samples <= self.ways * self.shots:
            raise ValueError(
                f"Every class needs as many texts, and more than its shots. Make `samples` a "
                f"multiple of {self.ways} above {self.ways * self.shots}"
            )
        return self

    def width(self) -> int:
        # A text is stored as the number of its row.
        return 4


class ReadsTexts(Spec):
    """Runs the encoder on the factory's texts."""

    trains = True
    separate_replicates = True

    examples: Examples | None = None
    """Filled in from the factory."""

    def within(self, cell: Upstream) -> Self:
        if not isinstance(cell.factory, TextTasks):
            raise ValueError("this needs the factory text_tasks")
        if self.examples not in (None, cell.factory.examples):
            raise ValueError("leave out `examples` here, and set factory.examples")
        return self.model_copy(update={"examples": cell.factory.examples})


def _cost(encoder: Pretrained | None, rows: int, passes: float, replicates: int) -> Cost:
    """It assumes texts of a few dozen tokens, whose lower layers' output is kept in memory."""
    megabytes = sum(path.stat().st_size for path in encoder.files.values()) / 1e6 if encoder else 0
    seconds = replicates * rows * passes * megabytes * 2e-4
    return Cost(1500 + 4 * megabytes + 0.1 * rows, 60 + seconds)


class CodedUpdate(ReadsTexts, SourceSpec):
    """Tunes the encoder's last layers along a few random directions, and writes that in bits.

    It stores the `bits`, and each scored row's mistake under the frozen encoder and under the one
    that is decoded from them, as `frozen` and `tuned`.
    """

    kind = "coded_update"
    run = f"{_HERE}.coded_updates:train"
    needs = ("text_rows",)
    gives = ("coded_update",)

    encoder: Pretrained
    """A model for texts. It must never have seen the scored ones."""
    layers: Count = 1
    """The last so many transformer layers move."""
    rounds: Count = 4
    """How often directions are added. Each round passes over all texts, and the best is kept."""
    directions: Count = 2
    """How many a round adds. Each costs about 23 bits in one layer of MiniLM."""
    delta: Probability = 0.05
    """The δ at which the rounds are compared."""

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        return _cost(self.encoder, rows, 1 + self.rounds * self.layers / 2, replicates)


class DecodedEncoder(ReadsTexts, TargetSpec):
    """Decodes the source's bits anew, and tests that encoder on fresh texts of the same tasks.

    It measures its `risk`, the `frozen_risk` before the update, and the share of texts that are
    `changed` from right to wrong or back.
    """

    kind = "decoded_encoder"
    run = f"{_HERE}.coded_updates:measure"
    roles: ClassVar[tuple[Role, ...]] = ("truth",)
    needs = ("coded_update",)
    gives = ("coded_truth",)

    labels: Grid[Count] = (1,)
    """Filled in: the ways times the shots."""
    queries: Count = 1500
    """The most texts that test a task."""
    encoder: Pretrained | None = None
    """Filled in from the source."""

    def within(self, cell: Upstream) -> Self:
        filled, factory = super().within(cell), cell.factory
        assert isinstance(factory, TextTasks)
        if not isinstance(cell.source, CodedUpdate):
            raise ValueError("it reads the bits of the source coded_update. Use that")
        if self.queries < factory.ways:
            raise ValueError(f"every class needs a query. Raise queries to {factory.ways} or more")
        update = {
            "labels": (factory.ways * factory.shots,),
            "tasks": HeldOutTasks(validation=0, certificate=0, truth=factory.tasks),
            "encoder": cell.source.encoder,
        }
        return filled.model_copy(update=update)

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        return _cost(self.encoder, rows, 2, replicates)


class CodeLength(BoundsSpec):
    """Three statements on the mean error of the source's own tasks, each with its own δ.

    `code_length` bounds the error of the decoded encoder, and `heldout_frozen` that of the frozen
    one, from the same rows. `code_length_gain` is a lower bound on the difference. All classes
    weigh the same, and each task keeps its support. They say nothing of other classes or supports.
    """

    kind = "code_length"
    run = f"{_HERE}.coded_bounds:code_length"
    needs = ("coded_update",)
    needed_quantities = {"coded_truth": ("risk", "frozen_risk", "changed")}
