"""The `optimal` agent."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyspiel
from pydantic import Field

from durbar.agents.agent import Agent
from durbar.agents.player import Player
from durbar.agents.searches.stock import PolicyBot
from durbar.agents.solutions.rules import make_keys, rules_of
from durbar.agents.solutions.solution import Table, decision_key, load_solution, look_up
from durbar.agents.solutions.solving import solution_file
from durbar.engine.inputs import InputError, Schema
from durbar.engine.ruleset import Ruleset


class OptimalParameters(Schema):
    objective: Literal["wins", "returns"] | None = Field(None, description="What it plays for, if not the game's own")
    path: str | None = Field(None, description="A stored solution, such as an exact best response")


class OptimalAgent(Agent):
    """Plays the solution of a small game. Between moves that are equally good it draws lots."""

    name = "optimal"
    parameter_type = OptimalParameters

    def resolve(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """It solves the game here, so that a run sends the file to its workers as it would a network."""
        chosen = super().resolve(given)
        path = chosen["path"] or str(solution_file(self.about, chosen["objective"] or self.about.objective))
        self.solution = load_solution(Path(path).expanduser(), self.about)
        objective = self.solution.facts.objective
        if chosen["objective"] not in (None, objective):
            raise InputError(f"optimal: {path} plays for {objective}; leave out the objective or the path")
        self._rules = rules_of(self.about, self.solution.facts.view)
        return {"objective": objective, "path": path}

    def compile(self, ruleset: Ruleset[Any, Any]) -> Player:
        maker = make_keys(ruleset, self.solution.facts.view)
        table = Table(maker=maker, count=len(self.solution.keys), **self.solution.arrays())
        return Player(policy=look_up.address, knowledge=self.keep(table), effort=4)

    def policy(self, state: pyspiel.State) -> list[tuple[int, float]]:
        return self.solution.policy(decision_key(self._rules, state))

    def opinion(self, state: pyspiel.State, seed: int) -> tuple[np.ndarray, np.ndarray]:
        policy, actions = dict(self.policy(state)), state.legal_actions()
        return np.array([policy.get(action, 0.0) for action in actions]), np.zeros(len(actions), int)

    @property
    def judges_positions(self) -> bool:
        return bool(self.solution.wins.size)

    def judge(self, states: Sequence[pyspiel.State]) -> np.ndarray:
        places = [self.solution.place(decision_key(self._rules, state)) for state in states]
        wins, returns = self.solution.wins[places], self.solution.returns
        return np.hstack([wins, returns[places] if returns.size else np.full(wins.shape, np.nan)])

    @property
    def objective(self) -> str:
        return self.solution.facts.objective

    def python_bot(self, seat: int, seed: int) -> pyspiel.Bot:
        return PolicyBot(self.policy, seed)
