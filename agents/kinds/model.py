"""The `model` agent."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyspiel
from pydantic import Field

from durbar.agents.kinds.custom import UsersAgent
from durbar.agents.searches.batched import BatchedSearch, Evaluator, SearchResult, ask, blank_inputs, pick_all, show_all
from durbar.agents.searches.branches import rotated
from durbar.agents.searches.stock import SeededBot
from durbar.engine.adapter.openspiel import position_of
from durbar.engine.compiled import address_of
from durbar.engine.conformance.screening import network_input
from durbar.engine.inputs import InputError, Schema, fold, validate
from durbar.engine.randomness import Random, next_bits


class ModelParameters(Schema):
    evaluator: str = Field(default="", description="module:factory; other parameters go to factory(game, ...)")
    simulations: int = Field(default=0, ge=0, le=100_000, description="For each decision; 0 plays the policy alone")
    sample: bool = Field(default=False, description="With no search: draw from the policy, and not its best action")
    exploration: float = Field(default=0.25, ge=0, le=1000, description="PUCT's constant")
    sharpness: float = Field(default=12.0, ge=0, le=10_000, description="How far values may overrule the policy")
    batch_rows: int = Field(default=128, ge=1, le=2**16, description="Positions in each call of the evaluator")


class ModelAgent(UsersAgent):
    """Your own network, called on batches from many games, with or without our search."""

    name = "model"
    parameter_type = ModelParameters
    leading = ("game",)
    reads_tensor = True

    def __init__(self, game: pyspiel.Game, given: Mapping[str, Any], folders: Sequence[Path] = ()) -> None:
        ours = {key: value for key, value in given.items() if fold(key) in ModelParameters.model_fields}
        self.settings = validate(ModelParameters, ours, self.name)
        if ":" not in self.settings.evaluator:
            raise InputError("model: name the function that loads your network, as in model(evaluator=my_net:load)")
        self.guard: Callable[[Callable[[], Any]], Any] = lambda code: code()  # a run times the user's code here
        self.chooser = self.choose
        self._trees: BatchedSearch | None = None
        super().__init__(self.settings.evaluator, game, {key: given[key] for key in given if key not in ours}, folders)

    def resolve(self, given: Mapping[str, Any]) -> dict[str, Any]:
        self.check_arguments(given)
        settings = self.settings
        if settings.simulations and self.ruleset is None:
            raise InputError(f"model: search needs compiled rules, which {self.about.name} lacks; use simulations=0")
        if settings.simulations and settings.sample:
            raise InputError("model: sample has no effect with search; leave it out")
        if not network_input(self.about):
            raise InputError(f"model: {self.about.name} has no observation tensor to give a network; add an observer")
        unused = {"sample"} if settings.simulations else {"exploration", "sharpness"}
        return settings.model_dump(exclude=unused) | dict(given)

    @cached_property
    def evaluator(self) -> Evaluator:
        if not callable(made := self.guard(lambda: self.call_factory(self.game))):
            raise InputError(f"{self.reference} returned {made!r:.60}, and not an evaluator(observations, legal)")
        return made

    @property
    def simulations(self) -> int:
        return self.settings.simulations

    @property
    def judges_positions(self) -> bool:
        return True

    @property
    def objective(self) -> str:
        return "wins"

    def with_simulations(self, simulations: int) -> Self:
        """It shares this one's evaluator."""
        if simulations == self.simulations or not self.simulations:
            return self
        other = object.__new__(type(self))
        vars(other).update(vars(self), evaluator=self.evaluator, chooser=other.choose, _trees=None)
        other.settings = self.settings.model_copy(update={"simulations": simulations})
        other.parameters = other.resolve(self.given)
        return other

    def without_search(self) -> Self:
        return self.with_simulations(0)

    def choose(
        self, states: np.ndarray, seeds: np.ndarray, rows: int = 0, *, allowed: np.ndarray | None = None
    ) -> np.ndarray:
        """As a `Chooser`.

        Every call has the same number of rows, since a matrix product may round differently for another shape, and
        then a game would depend on which others were played with it.
        """
        rows, actions = rows or self.settings.batch_rows, np.empty(len(states), np.int64)
        size = rows if self.settings.simulations else max(rows, 1024 // rows * rows)
        for part in _parts(len(states), size):
            some, among = states[part], None if allowed is None else allowed[part]
            if self.settings.simulations:
                found = self.search_all(some, seeds[part], rows)
                actions[part] = found.actions if among is None else _best_allowed(found, among)
            else:
                actions[part] = self.pick(*self._shown(some), seeds[part], rows, among)
        return actions

    def search_all(self, states: np.ndarray, seeds: np.ndarray, rows: int = 0) -> SearchResult:
        """From the addresses of up to `rows` states, which are `batch_rows` unless given."""
        return self._search(len(states)).run(
            states, seeds, partial(self._padded, rows=rows or self.settings.batch_rows)
        )

    def _shown(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        ruleset = self.about.compiled()
        observations, legal = blank_inputs(ruleset, len(states))
        show_all.native(*map(address_of, (ruleset.kernel, states, len(states), observations, legal)))
        return observations, legal

    def pick(
        self, observations: np.ndarray, legal: np.ndarray, seeds: np.ndarray, rows: int, among: np.ndarray | None = None
    ) -> np.ndarray:
        logits, picked = np.empty(legal.shape, np.float32), np.empty(len(legal), np.int64)
        for part in _parts(len(legal), rows):
            logits[part] = self._padded(observations[part], legal[part], rows)[0]
        allowed = legal if among is None else among
        arguments = logits, allowed, legal.shape[1], seeds, len(legal), self.settings.sample, picked
        pick_all.native(*map(address_of, arguments))
        return picked

    def judge(self, states: Sequence[pyspiel.State]) -> np.ndarray:
        rows, players = self.settings.batch_rows, self.about.players
        if self.ruleset:
            observations, legal = self._shown(np.array([address_of(state.position.state) for state in states]))
        else:
            observations, legal = map(np.vstack, zip(*map(self.inputs, states), strict=True))
        values = np.full((len(states), 2 * players), np.nan)
        for part in _parts(len(states), rows):
            values[part, :players] = self._padded(observations[part], legal[part], rows, uses_values=True)[1]
        return rotated(values, -np.array([state.current_player() for state in states]), players)

    def _padded(
        self, observations: np.ndarray, legal: np.ndarray, rows: int, uses_values: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        count, evaluator = len(legal), self.evaluator
        if count < rows:
            again = np.arange(rows) % count
            observations, legal = observations[again], legal[again]
        uses_values = uses_values or bool(self.settings.simulations)
        logits, values = self.guard(lambda: ask(evaluator, observations, legal, self.about.players, uses_values))
        return logits[:count], values[:count]

    def _search(self, size: int) -> BatchedSearch:
        if self._trees is None or self._trees.size < size:
            settings = self.settings.model_dump(include={"simulations", "exploration", "sharpness"})
            self._trees = BatchedSearch(self.about.compiled(), size, **settings)
        return self._trees

    def inputs(self, state: pyspiel.State) -> tuple[np.ndarray, np.ndarray]:
        """What the evaluator is given for one position."""
        seen = getattr(state, str(network_input(self.about)))(state.current_player())
        return np.array([seen], np.float32), np.array([state.legal_actions_mask()], bool)

    def opinion(self, state: pyspiel.State, seed: int) -> tuple[np.ndarray, np.ndarray]:
        self.check_turn(state)
        actions = state.legal_actions()
        logits = self._padded(*self.inputs(state), rows=1)[0][0, actions].astype(float)
        odds, visits = np.exp(logits - logits.max()), np.zeros(len(actions), int)
        if self.settings.simulations:
            root, seeds = np.array([address_of(state.position.state)]), np.array([next_bits(Random(seed=seed))])
            visits = self._search(1).run(root, seeds, partial(self._padded, rows=1)).visits[0, actions]
        return odds / odds.sum(), visits

    def python_bot(self, seat: int, seed: int) -> pyspiel.Bot:
        return ModelBot(self, seed)


def _parts(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))


def _best_allowed(found: SearchResult, allowed: np.ndarray) -> np.ndarray:
    is_allowed = allowed[np.arange(len(allowed)), found.actions]
    return np.where(is_allowed, found.actions, np.where(allowed, found.policies, -1).argmax(axis=1))


class ModelBot(SeededBot):
    """One position at a time, for a table with a Python bot at it, or a game with no compiled rules."""

    def __init__(self, agent: ModelAgent, seed: int) -> None:
        super().__init__(seed)
        self._agent, self._stream = agent, Random(seed=seed)

    def step(self, state: pyspiel.State) -> int:
        agent, actions = self._agent, state.legal_actions()
        agent.check_turn(state)
        if len(actions) == 1:
            return actions[0]
        seeds = np.array([next_bits(self._stream)])
        if position := position_of(state):
            return int(agent.choose(np.array([address_of(position.state)]), seeds, rows=1)[0])
        return int(agent.pick(*agent.inputs(state), seeds, 1)[0])
