"""A user's model against itself, with search. The games go side by side, so that it is called on batches."""

from typing import NamedTuple

import numpy as np

from durbar.agents.kinds.model import ModelAgent
from durbar.engine.adapter.position import Position
from durbar.engine.compiled import address_of
from durbar.engine.kernel import CHANCE, TERMINAL, check_length


class Decision(NamedTuple):
    game: int
    move: int  # the decisions before it, forced ones included
    seat: int
    observation: np.ndarray
    legal: np.ndarray
    policy: np.ndarray
    action: int
    value: np.ndarray  # the mover's first


class _Game:
    def __init__(self, position: Position, rng: np.random.Generator) -> None:
        self.position, self.rng = position, rng
        self.actions = self.moves = 0

    def play(self, action: int) -> None:
        self.moves += self.position.mover != CHANCE
        self.actions += 1
        self.position.apply(action)
        check_length(self.position.ruleset.kernel, self.actions)

    def reaches_a_choice(self) -> bool:
        """Play on through chance and forced moves."""
        while (mover := self.position.mover) != TERMINAL:
            if mover == CHANCE:
                outcomes, odds = zip(*self.position.chance_outcomes(), strict=True)
                self.play(outcomes[self.draw(np.array(odds))])
            elif len(choices := self.position.choices()) == 1:
                self.play(choices[0])
            else:
                return True
        return False

    def draw(self, weights: np.ndarray) -> int:
        return int(self.rng.choice(len(weights), p=weights.astype(float) / weights.sum(dtype=float)))


def model_self_play(agent: ModelAgent, games: int, seed: int) -> tuple[list[Decision], list[Position]]:
    """Every decision, in the order of the games, and each game's end. Moves are drawn from the improved policy."""
    ruleset, decisions = agent.about.compiled(), []
    played = [_Game(Position(ruleset), np.random.default_rng([seed, game])) for game in range(games)]
    while waiting := {number: game for number, game in enumerate(played) if game.reaches_a_choice()}:
        states = np.array([address_of(game.position.state) for game in waiting.values()])
        found = agent.search_all(states, np.array([game.rng.integers(2**62) for game in waiting.values()]))
        for (number, game), policy, value in zip(waiting.items(), found.policies, found.values, strict=True):
            position, action = game.position, game.draw(policy)
            legal = np.isin(np.arange(ruleset.action_count), position.choices())
            seen = position.observe(position.mover)
            decisions.append(Decision(number, game.moves, position.mover, seen, legal, policy, action, value))
            game.play(action)
    return sorted(decisions, key=lambda decision: decision.game), [game.position for game in played]
