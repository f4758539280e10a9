"""Episodic training of a prior and a posterior, and its PAC-Bayes certificate."""

from typing import ClassVar, Self

from transferbounds.core.specs import (
    BINARY,
    BoundsSpec,
    Cost,
    Count,
    Positive,
    Probability,
    Role,
    SourceSpec,
    TargetSpec,
    Upstream,
)
from transferbounds.numerics.architecture import Network


class EpisodicPrior(SourceSpec):
    """Learns the mean of a Gaussian prior over features, through a ridge head fitted in each task.

    Stores `shared.<layer>` and `loss_curve`.
    """

    kind = "episodic_prior"
    run = "transferbounds.pipeline.kinds.pac_bayes.episodic_prior:run"
    needs = BINARY
    gives = ("episodic_prior",)
    trains = True

    network: Network = Network()
    """Dense ReLU or tanh layers, all shared. The ridge head takes the output layer's place."""
    labels: Count = 50
    """Samples of a source task that fit its head; the others score it."""
    ridge: Positive = 0.3
    """The head's penalty, on features scaled to length 1."""
    deviation: Positive = 0.02
    """The standard deviation of every weight, in prior and posterior."""
    steps: Count = 800
    """Steps of Adam. The rate falls to 0 along a cosine."""
    batch: Count = 8
    """Tasks in a step."""
    learning_rate: Positive = 0.01
    """The learning rate of the first step."""

    def within(self, cell: Upstream) -> Self:
        assert cell.factory is not None
        plain = Network(hidden=self.network.hidden, activation=self.network.activation)
        if self.network != plain or not plain.hidden or plain.activation == "sign":
            raise ValueError("give its network `hidden` layers, relu or tanh, and nothing else")
        if cell.factory.samples <= self.labels:
            raise ValueError("a task needs queries. Raise factory.samples above source.labels")
        return self

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        return Cost(500 + rows * width * 32e-6, replicates * self.steps * self.batch * 1e-3)


class EpisodicTarget(TargetSpec):
    roles: ClassVar[tuple[Role, ...]] = ("certificate", "truth")
    needs = (*BINARY, "episodic_prior")
    trains = True

    queries: Count = 50
    """Further samples of a new task, which score its head."""

    def within(self, cell: Upstream) -> Self:
        if not self.tasks.certificate:
            raise ValueError("it needs certificate tasks. Raise tasks.certificate above 0")
        return self


class RidgeHead(EpisodicTarget):
    """Measures `risk` of the ridge head on the prior's mean features.

    With a pool, `risk_unseen` leaves out the queries that are also in the support.
    """

    kind = "ridge_head"
    run = "transferbounds.pipeline.kinds.pac_bayes.episodic_heads:ridge_head"
    gives = ("risk",)


class EpisodicPosterior(EpisodicTarget):
    """Moves the prior to minimise the episodic PAC-Bayes bound on the certificate tasks.

    Measures `kl`, and `gibbs_risk` of the ridge head on features drawn from the posterior. These
    tasks trained it, so only `episodic_pac_bayes` may certify it.
    """

    kind = "episodic_posterior"
    run = "transferbounds.pipeline.kinds.pac_bayes.episodic_heads:posterior"
    gives = ("episodic_posterior",)

    delta: Probability = 0.05
    """δ in the objective. The certificate takes its own from the bounds section."""
    steps: Count = 200
    """Steps of Adam. The rate falls to 0 along a cosine."""
    batch: Count = 8
    """Tasks in a step."""
    learning_rate: Positive = 0.02
    """The learning rate of the first step, in units of the source's `deviation`."""
    passes: Count = 8
    """Networks drawn for each certificate task. More make the Monte Carlo term smaller."""

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        episodes = self.steps * self.batch + self.passes * self.tasks.certificate
        return Cost(500 + rows * width * 32e-6, replicates * len(self.labels) * episodes * 1e-3)


class EpisodicPacBayes(BoundsSpec):
    """The mean error of the head learned on a new task, with features drawn from the posterior.

    The Monte Carlo limit on the training error takes a tenth of δ.
    """

    kind = "episodic_pac_bayes"
    run = "transferbounds.pipeline.kinds.pac_bayes.bounds:episodic_bound"
    needs = ("episodic_posterior",)
    needed_quantities = {"episodic_posterior": ("gibbs_risk", "kl")}
    needed_role = "certificate"
