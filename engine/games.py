"""One interface for any game, so that nothing else has to ask whether it holds one of ours or one of OpenSpiel's."""

import random
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import pyspiel

from durbar.engine import kernel
from durbar.engine.compiled import address_of, entry
from durbar.engine.inputs import InputError
from durbar.engine.openspiel import Game, State
from durbar.engine.position import Position
from durbar.engine.randomness import Random
from durbar.engine.ruleset import Ruleset

Dealer = Callable[[pyspiel.State], int]  # draws the outcome at a chance node


class AnyGame:
    """A game known through OpenSpiel's interface alone: it is scored by its returns, and has one period."""

    ruleset: Ruleset[Any, Any] | None = None
    has_points, period_name, caveat = False, "turn", ""
    table_names: tuple[str, ...] = ()

    def __init__(self, game: pyspiel.Game) -> None:
        self.game, self.kind, self.players = game, game.get_type(), game.num_players()
        self.name, self.title, self.spec = self.kind.short_name, self.kind.long_name, str(game)
        self.hidden_information = self.kind.information != pyspiel.GameType.Information.PERFECT_INFORMATION
        self.seat_names = [f"Seat {seat}" for seat in range(self.players)]

    @property
    def rules_version(self) -> int | str:
        return version("open_spiel")

    def check_playable(self) -> None:
        kind, types = self.kind, pyspiel.GameType
        reasons = {
            "is a solo game": self.players < 2,
            "is cooperative": kind.utility == types.Utility.IDENTICAL,
            "is not played in turns": kind.dynamics != types.Dynamics.SEQUENTIAL,
            "draws on a generator of its own, so its games could not be repeated": (
                kind.chance_mode == types.ChanceMode.SAMPLED_STOCHASTIC
            ),
        }
        if reason := next((reason for reason, holds in reasons.items() if holds), None):
            raise InputError(f"{self.name} {reason}; choose a competitive, sequential game")

    def compiled(self) -> Ruleset[Any, Any]:
        """The ruleset, where OpenSpiel's interface will not do."""
        if self.ruleset is None:
            raise InputError(f"{self.name} has no compiled rules, which this needs; `durbar games` lists those that do")
        return self.ruleset

    def dealer(self, seed: int) -> Dealer:
        generator = random.Random(seed)
        return lambda state: generator.choices(*zip(*state.chance_outcomes(), strict=True))[0]

    def scores(self, state: pyspiel.State) -> list[float]:
        return state.returns()

    def standings(self, state: pyspiel.State) -> tuple[list[float], list[int]]:
        """Scores and ranks by seat."""
        returns = state.returns()
        return returns, [1 + sum(other > own for other in returns) for own in returns]

    def period(self, state: pyspiel.State) -> int:
        return 1

    def picture(self, state: pyspiel.State) -> str | None:
        return None

    def record(self, state: pyspiel.State) -> bytes:
        """The bytes of the state's record, from which a ruleset takes its measures."""
        return b""


class CompiledGame(AnyGame):
    """A game with a `Ruleset`: ours, a plugin's or a user's."""

    ruleset: Ruleset[Any, Any]
    has_points = True

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.ruleset = ruleset = game.ruleset
        self.spec, self.seat_names, self.caveat = ruleset.spec, ruleset.seat_names, ruleset.caveat
        self.period_name, self.table_names = ruleset.period_name, ruleset.table_names

    @property
    def rules_version(self) -> int:
        return self.ruleset.version

    def dealer(self, seed: int) -> Dealer:
        """It draws as the compiled match loop does."""
        rules, stream = self.ruleset.kernel, Random(seed=seed)
        return lambda state: _sample_chance.native(*map(address_of, (rules, state.position.state, stream)))

    def scores(self, state: State) -> list[float]:
        return state.scores()

    def standings(self, state: State) -> tuple[list[float], list[int]]:
        return state.position.standings()

    def period(self, state: State) -> int:
        return state.position.period()

    def picture(self, state: State) -> str | None:
        return self.ruleset.draw(state.position.state)

    def record(self, state: State) -> bytes:
        return bytes(state.position.state)


def any_game(game: pyspiel.Game) -> AnyGame:
    return CompiledGame(game) if isinstance(game, Game) else AnyGame(game)


def position_of(state: object) -> Position | None:
    return state.position if isinstance(state, State) else None


@entry
def _sample_chance(game: kernel.Kernel, state: int, random: Random) -> int:
    return kernel.sample_chance(game, state, random)
