"""What to certify and how to train for it. The planner reads this, so it imports no torch."""

from typing import Literal, Self

from pydantic import ValidationError, model_validator

from transferbounds.core.errors import InputError
from transferbounds.core.specs import Count, Natural, Positive, Probability, Settings

Covers = Literal["seen", "new"]
PriorName = Literal["random", "learned", "given"]
Head = Literal["means", "learned"]
Adapt = Literal["head", "all"]


class Recipe(Settings):
    """The statement to certify, and the training that aims at it."""

    labels: Count = 100
    """The first rows of each task, its support. They build its head and are never scored."""
    covers: Covers = "seen"
    """`seen`: the mean error of these tasks. `new`: that of a task drawn like them."""
    prior: PriorName = "random"
    """Where the prior is centred: on fresh weights, on weights learned from data that are set
    apart, or on the weights that the network comes with."""
    head: Head = "means"
    """`means`: the nearest class mean of the support, which costs nothing. `learned`: each task
    also learns to move those means, and the bound pays for that."""
    adapt: Adapt = "head"
    """What a learned head may move. With `all`, each task also moves every shared weight."""
    fixed_scales: bool = False
    """Keep the prior's scales where they start. By default training chooses them, and the bound
    pays 3.5 nats for each."""
    delta: Probability = 0.05
    """The probability with which the certificate may fail, δ."""
    prior_share: Probability = 0.5
    """For a learned prior, the share that is set apart: of each task's rows, or with
    `covers: new` of the tasks."""
    dealings: Count = 1
    """With `covers: new`, the number of ways in which each task's rows of one class are dealt
    into support and queries. More than 1 tightens the bound for small tasks, and assumes that the
    order of those rows means nothing."""
    draws: Count = 16
    """Networks drawn from the posterior. The best is kept, and the bound pays for the choice."""
    steps: Natural | None = None
    """Steps of Adam. By default enough for 20 passes over the rows, from 300 to 3,000; or 300
    after a learned prior, which leaves little to do."""
    prior_steps: Count | None = None
    """Steps that train a learned prior. By default `steps`, or else enough for 20 passes."""
    batch: Count = 256
    """About how many rows a step takes."""
    learning_rate: Positive = 0.06
    """The highest rate, in units of the prior's standard deviation."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.adapt == "all" and self.head != "learned":
            raise ValueError("Adapting all weights needs a learned head. Set head to 'learned'")
        if self.dealings > 1 and (self.covers, self.head) != ("new", "means"):
            raise ValueError("Dealings serve only covers 'new' with head 'means'. Leave them out")
        return self

    def for_the_prior(self) -> Self:
        """The recipe that trains a learned prior: from fresh weights, with class means."""
        steps = self.prior_steps or self.steps or None
        plain = {"prior": "random", "head": "means", "adapt": "head", "steps": steps}
        return self.model_copy(update=plain)

    def steps_for(self, rows: int) -> int:
        """The number of steps for tasks that have this many rows in all."""
        if self.steps is not None:
            return self.steps
        if self.prior == "learned":
            return 300
        return min(3000, max(300, 20 * rows // self.batch))


def checked_recipe(**settings: object) -> Recipe:
    """A recipe from a caller's values, or an `InputError` about the first that is wrong."""
    try:
        return Recipe.model_validate(settings)
    except ValidationError as error:
        problem = error.errors()[0]
        message = problem["msg"].removeprefix("Value error, ")
        if problem["loc"]:
            message = f"{problem['loc'][0]} cannot be {problem['input']!r:.80}. {message}"
        raise InputError(f"{message}.") from None
