"""The answers of a game with compiled rules."""

from functools import cached_property
from typing import Any

from durbar.engine import kernel
from durbar.engine.adapter.openspiel import Game, State, position_of
from durbar.engine.adapter.position import Position
from durbar.engine.aids import Aid
from durbar.engine.compiled import address_of, entry
from durbar.engine.games.interface import TRIAL_STEPS, AnyGame, Dealer
from durbar.engine.loading.registry import running
from durbar.engine.randomness import Random
from durbar.engine.ruleset import Ruleset

_CLEAR_VOTES = 2


class CompiledGame(AnyGame):
    """A game with a `Ruleset`: ours, a plugin's or a user's."""

    ruleset: Ruleset[Any, Any]
    has_points = True

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.ruleset = ruleset = game.ruleset
        self.seat_names, self.caveat = ruleset.seat_names, ruleset.caveat
        self.period_name, self.table_names = ruleset.period_name, ruleset.table_names

    @property
    def spec(self) -> str:
        """With the player count, and whatever differs from the defaults."""
        return self.reference + self.ruleset.spec.removeprefix(self.name)

    @cached_property
    def lowest_wins(self) -> bool:  # type: ignore[override]
        """Its ranks say so, in random games. A few clear ones are enough."""
        votes = 0
        with running(self.name):
            for state in filter(State.is_terminal, self.random_play(TRIAL_STEPS, _CLEAR_VOTES, 100)):
                scores, ranks = self.standings(state)
                won = scores[list(ranks).index(1)]
                votes += int(won < max(scores)) - int(won > min(scores))
                if abs(votes) == _CLEAR_VOTES:
                    break
        return votes > 0

    @cached_property
    def objective(self) -> str:
        return self.ruleset.objective

    @property
    def head_starts(self) -> list[int]:
        return self.ruleset.head_starts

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

    def play_aloud(self, state: State, action: int) -> tuple[str, list[str]]:
        before = Position(self.ruleset, state.position.state)
        said = f"{self.ruleset.mover_name(before.state, before.mover)}: {self.label(state, action)}"
        state.apply_action(action)
        return said, self.ruleset.tell(before.state, action, state.position.state)

    def picture(self, state: State) -> str | None:
        return self.ruleset.draw(state.position.state)

    def prompt(self, state: State) -> str:
        return self.ruleset.prompt(state.position.state) or super().prompt(state)

    def view(self, state: State, seat: int | None) -> dict[str, Any]:
        return state.view()

    def label(self, state: State, action: int) -> str:
        return self.ruleset.label(state.position.state, action) or state.position.string(action).replace("_", " ")

    def explain(self, state: State, action: int) -> str:
        return "" if state.is_chance_node() else self.ruleset.explain(state.position.state, action)

    def aids(self, state: State) -> list[Aid]:
        return self.ruleset.aids(state.position.state)

    def turn_mark(self, state: State) -> int:
        return state.position.turn_mark()

    def record(self, state: State) -> bytes:
        return bytes(state.position.state)


def is_state_of(state: object, ruleset: Ruleset[Any, Any]) -> bool:
    position = position_of(state)
    return position is not None and (position.ruleset is ruleset or position.ruleset.variant == ruleset.variant)


@entry
def _sample_chance(game: kernel.Kernel, state: int, random: Random) -> int:
    return kernel.sample_chance(game, state, random)
