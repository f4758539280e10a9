"""Tasks made of handwritten characters. No factory here gives an image to two tasks."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from transferbounds.core.downloads import DataSet, data_file, file_in_data_folder
from transferbounds.core.specs import Cost, Count, FactorySpec, Natural

_HERE = "transferbounds.pipeline.kinds.deep.factories"
_MNIST = "https://ossci-datasets.s3.amazonaws.com/mnist"
_QMNIST = "https://raw.githubusercontent.com/facebookresearch/qmnist/master"
_OMNIGLOT = "https://raw.githubusercontent.com/brendenlake/omniglot/master/python"


def _published(address: str, file: str, md5: str) -> DataSet:
    return DataSet(file, f"{address}/{file}", f"md5:{md5}")


# For each data set that is not shipped: one file that holds all of it, and its published files.
# MNIST is by LeCun, Cortes and Burges, and its writers are from Yadav and Bottou's QMNIST (BSD
# licence). Omniglot is by Lake, Salakhutdinov and Tenenbaum (MIT licence). The addresses and sums
# are those that torchvision uses.
PACKED = {"mnist_full": "mnist.npz", "omniglot": "omniglot_full28.npz"}
PUBLISHED = {
    "mnist_full": (
        _published(_MNIST, "train-images-idx3-ubyte.gz", "f68b3c2dcbeaaa9fbdd348bbdeb94873"),
        _published(_QMNIST, "qmnist-train-labels-idx2-int.gz", "0058f8dd561b90ffdd0f734c6a30e5e4"),
        _published(_MNIST, "t10k-images-idx3-ubyte.gz", "9fb629c4189551a2d022fa330f9573f3"),
        _published(_QMNIST, "qmnist-test-labels-idx2-int.gz", "5b5b05890a5e13444e108efe57b788aa"),
    ),
    "omniglot": (
        _published(_OMNIGLOT, "images_background.zip", "68d2efa1b9178cc56df9314c21c6e718"),
        _published(_OMNIGLOT, "images_evaluation.zip", "6b91aef0f799c5bb55b94e3f2daec811"),
    ),
}


class ImageTasks(FactorySpec):
    """Source tasks come from the training images, and truth tasks from the test images."""

    gives = ("features", "images")

    dataset: Literal["digits", "mnist", "mnist_full", "omniglot"] = "mnist_full"
    """`digits` (1,797 of 8×8) and `mnist` (5,000 of 28×28) are shipped. `mnist_full` (70,000) and
    `omniglot` (1,623 characters of 20 drawings) are downloaded. MNIST has its own test images;
    of the others, each replicate sets a fifth apart."""
    files: tuple[Path, ...] = ()
    """Filled in: the data set's files."""

    @model_validator(mode="before")
    @classmethod
    def _located(cls, value: Any) -> Any:
        if not isinstance(value, dict) or value.get("files"):
            return value
        name = value.get("dataset", cls.model_fields["dataset"].default)
        if not isinstance(name, str) or name not in PUBLISHED:
            return value
        if packed := file_in_data_folder(PACKED[name]):
            return value | {"files": [packed]}
        return value | {"files": [data_file(each) for each in PUBLISHED[name]]}

    def width(self) -> int:
        return 64 if self.dataset == "digits" else 784

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        return Cost(800, 30 + rows * replicates * width * 2e-7)


class AlteredDigits(ImageTasks):
    """Each task has its own share of the digits, and alters them in its own way."""

    dataset: Literal["digits", "mnist", "mnist_full"] = "mnist_full"
    """`digits` (1,797 of 8×8) and `mnist` (5,000 of 28×28) are shipped, and each replicate sets a
    fifth of them apart to test on. `mnist_full` (60,000, and 10,000 to test on) is downloaded."""
    tasks: Count = 30
    """Source tasks, k."""
    samples: Count = 2000
    """Samples of each source task, m."""
    truth: Literal["same_tasks", "new_tasks"] = "same_tasks"
    """Whether truth tasks are the source tasks with fresh rows, or new tasks."""

    def provides(self) -> set[str]:
        return {*self.gives, "same_tasks"} if self.truth == "same_tasks" else set(self.gives)


class PermutedLabels(AlteredDigits):
    """Ten-class tasks that each name the digits in a random order of their own.

    Class means do not depend on the names, so with them these are one task in disguise.
    """

    kind = "permuted_labels"
    run = f"{_HERE}:permuted_labels"


class ShuffledPixels(AlteredDigits):
    """Ten-class tasks that each swap some random pairs of pixels, the same in all its images."""

    kind = "shuffled_pixels"
    run = f"{_HERE}:shuffled_pixels"

    swaps: Natural = 200
    """Pairs of pixels that a task swaps, one after another."""


class Writers(ImageTasks):
    """A task for each person who wrote MNIST's digits: 539 to train on, and 297 others to test on.

    A task begins with one example of each digit that its writer has, and the rest follow in random
    order. Test writers with no more than a support's worth of digits are left out.
    """

    kind = "writers"
    run = f"{_HERE}:writers"

    dataset: Literal["mnist_full"] = "mnist_full"
    """Only all of MNIST names its writers."""
    tasks: Annotated[Count, Field(le=539)] = 539
    """Writers, k."""
    samples: Count = 131
    """The most samples of a writer. They have from 19 to 131."""


class DisjointEpisodes(ImageTasks):
    """N-way tasks that use no image twice, so that the tasks are independent.

    The classes take turns, so a task's first `ways` rows hold one example of each. New tasks of
    digits are about the same ten digits, and not about new classes. Omniglot's tasks use no
    character twice, so its truth tasks are about new classes.
    """

    kind = "disjoint_episodes"
    run = f"{_HERE}:disjoint_episodes"

    tasks: Count = 5200
    """Source tasks, k. The images of the rarest class set a limit."""
    samples: Count = 10
    """Samples of each source task, m."""
    ways: Annotated[Count, Field(ge=2)] = 5
    """Classes of a task."""

    @model_validator(mode="after")
    def _enough_classes(self) -> Self:
        if self.dataset != "omniglot" and self.ways > 10:
            raise ValueError("There are ten digits. Use at most 10 `ways`")
        return self
