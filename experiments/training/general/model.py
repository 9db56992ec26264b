"""The general learner, with a user's model in place of its first tower. A critic is still a tower of ours."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from durbar.agents.networks.checkpoint import Checkpoint, Description, Shapes, check_fit
from durbar.agents.networks.model import Model, model_for, owners_of
from durbar.agents.networks.reading import Reader, fit_reading
from durbar.agents.playing.selfplay.lessons import Lessons
from durbar.engine.compiled import scramble
from durbar.engine.inputs import InputError, naming
from durbar.engine.loading import opened
from durbar.experiments.training.buffer import Ring
from durbar.experiments.training.config import TrainingConfig
from durbar.experiments.training.general.learner import GeneralLearner
from durbar.experiments.training.general.losses import head_losses
from durbar.experiments.training.plan import Plan
from durbar.experiments.training.tasks import Job, Played

TRIAL_ROWS = 64
Batch = tuple[list[np.ndarray], Lessons]  # the inputs again, by the set of weights that reads them


@dataclass(frozen=True)
class _Losses:
    model: Model

    def __call__(self, towers: Any, batch: Batch) -> tuple[Any, ...]:
        inputs, lessons = batch
        pairs = zip(towers[-len(inputs) :], inputs, strict=True)
        head = jnp.vstack([self.model.head(weights, rows) for weights, rows in pairs if len(rows)])
        return head_losses(head, towers[0] if len(towers) > len(inputs) else None, lessons)


class ModelLearner(GeneralLearner):
    def __init__(self, plan: Plan) -> None:
        self._reading = fit_reading(plan.game)
        if not self._reading.source.endswith("tensor"):
            raise InputError(f"network, model: {plan.game.name} has no tensor for a model to read; add an observer")
        super().__init__(plan)
        with naming("network, model"):
            model = self._tried()
            self.model = self.earlier.weights if self.earlier else self._initial(model)
            if not all(map(model.fits, self.model)):
                raise InputError(
                    f"its weights have other shapes than those of {plan.start_from}; leave one of them out"
                )
        self.losses = _Losses(model)

    def _initial(self, model: Model) -> list[dict[str, np.ndarray]]:
        owners = self.game.players if self._reading.is_shared else 1
        return [model.initial(scramble(self.config.seed, owner)) for owner in range(owners)]

    def _tried(self) -> Model:
        """It is first made from the user's own files, so that a message names those."""
        code, own = self.description.model, self.plan.model_source
        assert code is not None
        if own is None:
            return model_for(self.game, self.description)
        if (key := (code.hash, self.game.spec, self.config.objective)) not in _passed:
            _try_out(Model(own, code.spec, self.game, self.description), self._first_positions())
            carried = {
                *code.files,
                *(opened.key_of(path, own.folders[0]) for path in own.files().values() if own.folders),
            }
            read = [key for key, state in opened.opened_by(own.module).items() if state != opened.WRITTEN]
            if left := [key for key in read if key not in carried and not self._is_the_games(key)]:
                raise InputError(
                    f"{own.module} reads {left[0]}, which would not travel with the network; give its settings as "
                    f"parameters, as in {own.reference}(width=64)"
                )
            _passed.add(key)
        code.trust()
        return model_for(self.game, self.description)

    def _is_the_games(self, key: str) -> bool:
        return any(key in opened.opened_by(code.module) for code in self.game.code)

    def _first_positions(self) -> np.ndarray:
        """Of random games, as the model is to read them."""
        reader = Reader(self.game, self._reading.plain())
        states = [one.clone() for one in self.game.random_play(4 * TRIAL_ROWS, 1) if one.current_player() >= 0]
        states = [states[index] for index in np.linspace(0, len(states) - 1, TRIAL_ROWS, dtype=int)]
        movers = np.array([state.current_player() for state in states])
        return reader.read(states, movers, movers, np.zeros((TRIAL_ROWS, self.game.players)))

    @property
    def row_bytes(self) -> int:
        return 2 * (super().shapes([1], [])[-1][0][0] + self.game.game.num_distinct_actions())

    def describe(self, **details: Any) -> Description:
        return (
            super().describe(**details).model_copy(update={"reading": self._reading.plain(), "model": self.plan.model})
        )

    def refit(self, earlier: Checkpoint) -> Checkpoint:
        check_fit(earlier, self.game, self.plan.start_from)
        return earlier

    def shapes(self, hidden: Sequence[int], policy: Sequence[int]) -> list[Shapes]:
        return super().shapes(hidden, policy)[1:]

    def network_of(self, towers: list[Any]) -> Checkpoint:
        critic = towers[0] if self.game.hidden_information else []
        return Checkpoint(self.description, [], critic=critic, weights=towers[-len(self.model) :])

    def probe(self, job: Job) -> list[list[np.ndarray]]:
        return super().probe(job)[1:] if self.game.hidden_information else []

    def start(self, config: TrainingConfig) -> None:
        super().start(config)
        decisions, views = self.rings
        self.rings = [*(Ring(math.ceil(decisions.capacity / len(self.model))) for _ in self.model), views]

    def add(self, played: Played) -> None:
        owners, views = owners_of(played.rows.inputs, len(self.model)), played.rows[4:]
        for owner, ring in enumerate(self.rings[:-1]):
            ring.add(played.rows[:4], np.flatnonzero(owners == owner))
        self.rings[-1].add(views, np.arange(len(views[0]) if self.game.hidden_information else 0))

    def sample(self, count: int, random: np.random.Generator) -> Batch:
        each = math.ceil(count / 2 / len(self.model))
        parts = [ring.sample(each, random) for ring in self.rings[:-1]]
        decisions = map(np.concatenate, zip(*parts, strict=True))
        return [part[0] for part in parts], Lessons(*decisions, *self.rings[-1].sample(math.ceil(count / 2), random))


_passed: set[tuple[str, ...]] = set()


def _try_out(model: Model, inputs: np.ndarray) -> None:
    weights = model.initial(0)
    head, alone = model.run(weights, inputs), model.run(weights, inputs[-1:])
    if not np.allclose(head[-1], alone[0], rtol=0.05, atol=0.05 * np.abs(head[-1]).max()):
        raise InputError(
            f"{model.name}: its answer for one observation depends on the others in the batch; normalise by layer, "
            "and not by batch"
        )
    gradients = jax.jit(jax.grad(lambda weights: jnp.sin(model.head(weights, inputs)).sum()))(weights)
    if unsound := [path for path, values in gradients.items() if not np.isfinite(values).all()]:
        raise InputError(
            f"{model.name}: the gradient of the weights {unsound[0]} is NaN; look for a root or a log of 0"
        )
    if not any(np.any(values) for values in gradients.values()):
        raise InputError(f"{model.name}: no weight has a gradient, so it cannot learn; do they all start at 0?")
