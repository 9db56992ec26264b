"""`ismcts`: OpenSpiel's information-set search, on worlds that are drawn from one seat's information alone."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.algorithms.ismcts import ISMCTSBot
from pydantic import Field

from durbar.agents.agent import MAX_SIMULATIONS, Agent
from durbar.agents.searches.stock import SeededBot, play_out
from durbar.agents.searches.worlds import NoWorldError, Worlds, remember
from durbar.engine.conformance.honesty import can_compare, has_resampler
from durbar.engine.games import AnyGame, ScriptGame
from durbar.engine.inputs import InputError, Schema

# OpenSpiel's own resamplers are used only where a test holds them to the exact posterior: for these numbers of players,
# and no other parameter. Of the rest, some peek at the hidden cards, some weigh them wrongly, and some crash.
SOUND_RESAMPLERS = {"kuhn_poker": (2, 3), "leduc_poker": (2, 3)}


def has_sound_resampler(game: AnyGame) -> bool:
    defaults = game.kind.parameter_specification
    return game.players in SOUND_RESAMPLERS.get(game.reference, ()) and all(
        value == defaults[key] for key, value in game.parameters.items() if key != "players"
    )


class Parameters(Schema):
    simulations: int = Field(200, ge=1, le=MAX_SIMULATIONS, description="Playouts for each decision")
    exploration: float = Field(0.7, ge=0, le=1000, description="UCT's constant, as a share of the range of returns")


class InformationSetSearcher(Agent):
    """Search that sees only its own seat's information, with random playouts."""

    name = "ismcts"
    parameter_type = Parameters

    def resolve(self, given: Mapping[str, Any]) -> dict[str, Any]:
        about, kind = self.about, self.about.kind
        if kind.dynamics != pyspiel.GameType.Dynamics.SEQUENTIAL:
            raise InputError(f"ismcts needs turns; play turn_based_simultaneous_game(game={about.spec})")
        if about.hidden_information and not (can_compare(about) or about.draws_for_itself):
            raise InputError(f"ismcts needs to know what a seat sees; give {about.name} an information-state string")
        if about.reference == "hearts" and about.parameters["pass_cards"]:  # it would give up in mid-game
            raise InputError("ismcts cannot find deals that fit the passed cards; play hearts(pass_cards=false)")
        return super().resolve(given)

    def python_bot(self, seat: int, seed: int) -> pyspiel.Bot:
        return InformationSetBot(self.about, seed, **self.parameters)


class InformationSetBot(SeededBot):
    def __init__(self, game: AnyGame, seed: int, simulations: int, exploration: float) -> None:
        super().__init__(seed)
        self.game, self.seed, self.simulations = game, seed, simulations
        self.exploration = exploration * (game.game.max_utility() - game.game.min_utility())
        self._worlds: dict[int, Worlds] = {}

    def step(self, state: pyspiel.State) -> int:
        return self.step_with_policy(state)[1]

    def step_with_policy(self, state: pyspiel.State) -> tuple[list[tuple[int, float]], int]:
        """Each action's share of the visits, and the action with most. Ties go to the better mean return."""
        if state.current_player() < 0:
            raise InputError("ismcts has no move to make at a chance node or after the game's end")
        actions = state.legal_actions()
        if len(actions) == 1:
            return [(actions[0], 1.0)], actions[0]
        search, visits, totals = _Search(self), Counter[int](), Counter[int]()
        try:
            for _, world in zip(range(self.simulations + 1), self.worlds(state), strict=False):
                root = search.lookup_or_create_node(world)
                search.run_simulation(world)
        except NoWorldError as error:
            mend = "give the state a resample_from_infostate(player, sampler)"
            if isinstance(self.game, ScriptGame) or not self.game.code:
                mend = "train a network instead, with `durbar train --game GAME`, which needs no such deal"
            raise NoWorldError(f"ismcts {error}; {mend}") from None
        for action, child in root.child_info.items():
            visits[action], totals[action] = child.visits, child.return_sum
        best = max(actions, key=lambda action: (visits[action], totals[action]))
        return [(action, visits[action] / visits.total()) for action in actions], best

    def worlds(self, state: pyspiel.State) -> Iterator[pyspiel.State]:
        """States without end that the mover cannot tell from this one."""
        seat = state.current_player()
        if has_sound_resampler(self.game):
            sampler = pyspiel.UniformProbabilitySampler(self.random.getrandbits(31), 0.0, 1.0)
        elif self.game.hidden_information and has_resampler(state):
            sampler = self.random.random
        elif self.game.hidden_information:
            worlds = self._worlds.setdefault(seat, Worlds(self.game.game, seat, self.game.seen_by, self.seed))
            return worlds.sample(remember(state, seat, self.game.seen_by), self.random, skip=self.simulations // 4)
        else:
            return iter(state.clone, None)
        return iter(lambda: state.resample_from_infostate(seat, sampler), None)


class _Generator(np.random.RandomState):
    def choice(self, a: Any, size: Any = None, replace: Any = True, p: Any = None) -> Any:
        """NumPy would refuse odds that were typed to seven places."""
        return super().choice(a, size, replace, None if p is None else np.divide(p, sum(p)))


class _Search(ISMCTSBot):
    """It is its own evaluator."""

    def __init__(self, bot: InformationSetBot) -> None:
        generator = _Generator(bot.random.getrandbits(32))
        super().__init__(bot.game.game, self, bot.exploration, bot.simulations, random_state=generator)
        self.about, self.random = bot.game, bot.random

    def get_state_key(self, state: pyspiel.State) -> tuple[Any, ...]:
        """With the legal actions, which a seat knows even if its string leaves out what decides them."""
        seat = state.current_player()
        seen = self.about.seen_by(state, seat) if self.about.hidden_information else state.history_str()
        return seat, seen, *state.legal_actions()

    def prior(self, state: pyspiel.State) -> list[tuple[int, float]]:
        return [(action, 1.0) for action in state.legal_actions()]

    def evaluate(self, state: pyspiel.State) -> list[float]:
        return play_out(state, self.random)
