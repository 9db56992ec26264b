"""The `net` agent."""

import random
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyspiel
from pydantic import Field

from durbar.agents.agent import Agent
from durbar.agents.networks.checkpoint import PLAYOUTS, Checkpoint, SearchSettings, load_checkpoint
from durbar.agents.networks.judge import NetworkJudge
from durbar.agents.networks.records import EFFORT, make_search
from durbar.agents.networks.shipped import shipped_network
from durbar.agents.player import Player
from durbar.agents.searches.best_first import BestFirstBot, BestFirstSearch
from durbar.agents.searches.branches import Node
from durbar.agents.searches.search import Search
from durbar.engine.adapter.position import Position
from durbar.engine.compiled import at
from durbar.engine.inputs import InputError, Spec, validate
from durbar.engine.ruleset import Ruleset

SOURCE = "path", "version", "member"  # the parameters that say which network it is


class NetParameters(SearchSettings):
    """Search settings that are left out come from the network's file."""

    path: str | None = Field(None, description="A network from `durbar train`, in place of the shipped one")
    version: int | None = Field(None, description="The version of the shipped network")
    member: int | None = Field(None, ge=0, description="Which of the independently trained shipped networks, from 0")


class NetAgent(Agent):
    """A trained network, with the search that it guides. Its file holds the defaults."""

    name, takes_bans = "net", True
    parameter_type = NetParameters
    network: Checkpoint

    def __init__(self, game: pyspiel.Game, given: Mapping[str, Any], network: Checkpoint | None = None) -> None:
        """A `network` that is in memory stands for the file that `given` names, if it names one."""
        self._stored = network
        super().__init__(game, given)
        if self.network.description.model and self.ruleset:
            if "ban" in self.parameters:
                raise InputError("net: ban needs a network that runs compiled, and a model does not; leave it out")
            self.chooser = self._choose

    def resolve(self, given: Mapping[str, Any]) -> dict[str, Any]:
        asked = validate(NetParameters, given, self.name).model_dump(exclude_unset=True, exclude_none=True)
        source = {key: asked.pop(key) for key in SOURCE if key in asked}
        if self._stored is None:
            source, file = self._locate(**source)
            self._stored = load_checkpoint(file, self.about)
        description = self._stored.description
        if description.features and "simulations" in asked:
            asked = description.search.playouts_for(asked["simulations"]) | asked
        settings = description.search.model_dump() | asked
        for name, fixed in PLAYOUTS.items():
            if not description.features and settings.pop(name) != fixed:
                raise InputError(f"net: {name} has no effect on a network without features; leave it out")
        if settings["simulations"] and self.about.hidden_information:
            raise InputError(f"net: a search would see the hidden information of {self.about.name}; use simulations=0")
        self.network = self._stored.searching(**settings)
        if settings.get("thrift") == description.search.thrift == 0:  # so that stored runs of version 2 know it again
            del settings["thrift"]
        return source | settings

    def _locate(self, path: str | None = None, **shipped: int) -> tuple[dict[str, Any], Path]:
        if path is None:
            return shipped_network(self.about, **shipped)
        if shipped:
            raise InputError(f"net: {min(shipped)} picks a shipped network, and path one of your own; give only one")
        return {"path": path}, Path(path).expanduser()

    @property
    def source(self) -> Spec:
        """The agent with the file's own settings."""
        return Spec(self.name, {key: self.parameters[key] for key in SOURCE if key in self.parameters})

    @property
    def reads_tensor(self) -> bool:
        return not (reading := self.network.description.reading) or reading.source.endswith("tensor")

    @property
    def knows_variant(self) -> bool:
        return self.network.knows(self.about)

    @property
    def simulations(self) -> int:
        return self.parameters["simulations"]

    def changed(self, **parameters: Any) -> Self:
        return type(self)(self.game, self.parameters | parameters, self._stored)

    def without_search(self) -> Self:
        return self.changed(simulations=0)

    def for_single_chances(self) -> Self:
        """Looking further only adds noise."""
        return self.changed(horizon=1)

    @cached_property
    def search(self) -> Search | None:
        if self.ruleset is None or self.network.description.model:
            return None
        return make_search(self.ruleset, self.network, self.keep)

    def compile(self, ruleset: Ruleset[Any, Any]) -> Player | None:
        return self.search.player(EFFORT * (self.simulations + 1)) if self.search else None

    @cached_property
    def best_first(self) -> BestFirstSearch | None:
        if not self.network.description.reading:
            return None
        settings = {name: self.parameters[name] for name in ("simulations", "exploration", "sharpness", "certainty")}
        return BestFirstSearch(NetworkJudge(self.about, self.network), **settings)

    @property
    def judges_positions(self) -> bool:
        return super().judges_positions or self.best_first is not None

    @property
    def objective(self) -> str:
        return self.network.description.objective

    def judge(self, states: Sequence[pyspiel.State]) -> np.ndarray:
        assert self.best_first is not None
        nodes, judge = list(map(Node.at, states)), self.best_first.judge
        seats = np.array([node.mover for node in nodes])
        values = judge.values([judge.settled(node) for node in nodes], seats)[0]
        scale = np.nan if self.network.description.model and self.objective == "wins" else abs(judge.payoffs.lead_scale)
        return values * np.repeat([1, scale], self.about.players)

    def opinion(self, state: pyspiel.State, seed: int) -> tuple[np.ndarray, np.ndarray]:
        if self.best_first is None:
            return super().opinion(state, seed)
        if self.simulations:
            found = self.best_first.run(state, random.Random(seed))
            return found.priors, found.visits
        priors = self.best_first.policy(state, random.Random(seed))
        return priors, np.zeros(len(priors), int)

    def python_bot(self, seat: int, seed: int) -> pyspiel.Bot:
        assert self.best_first is not None
        return BestFirstBot(self.best_first, seed, self.network.description.draws_moves)

    def _choose(self, states: np.ndarray, seeds: np.ndarray, *, allowed: np.ndarray | None = None) -> np.ndarray:
        """As a `Chooser`. One game at a time, so that no game depends on which others are played with it."""
        assert self.best_first is not None
        ruleset, state, chosen = self.about.compiled(), self.game.new_initial_state(), []
        for row, (address, seed) in enumerate(zip(states.tolist(), seeds.tolist(), strict=True)):
            state.position = Position(ruleset, at(ruleset.state_type, address))
            actions, generator = state.legal_actions(), random.Random(seed)
            odds = self.best_first.policy(state, generator) + np.finfo(float).tiny
            if allowed is not None:
                odds *= allowed[row, actions]
            draws = self.network.description.draws_moves
            chosen.append(generator.choices(actions, odds)[0] if draws else actions[odds.argmax()])
        return np.array(chosen)

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels with its network, so that workers need no shared disk."""
        return type(self), (self.game, self.parameters, self._stored)
