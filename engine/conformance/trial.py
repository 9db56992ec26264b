"""What every check works with: some random games, and a way to say what is wrong."""

import math
from collections.abc import Callable, Iterator, Sequence

import pyspiel

from durbar.engine.games import AnyGame
from durbar.engine.kernel import ODDS_TOLERANCE


class Broken(Exception):
    """What is wrong, and how to mend it."""


class Trial:
    """The games that the checks go through. It notes where it is, so that a failure can say."""

    def __init__(self, game: AnyGame) -> None:
        self.game, self.histories, self.said = game, list[list[int]](), list[str]()

    def start(self, index: int) -> pyspiel.State:
        self.said = []
        return self.game.seeded(index).new_initial_state()

    def apply(self, state: pyspiel.State, action: int) -> None:
        self.said.append(state.action_to_string(state.current_player(), action))
        state.apply_action(action)

    def steps(self, limit: int = 2000) -> Iterator[tuple[pyspiel.State, int | None]]:
        """Each position of whole games, up to about `limit`, with the action that followed."""
        for index, history in enumerate(self.histories):
            state = self.start(index)
            for action in history:
                yield state, action
                self.apply(state, action)
            yield state, None
            if (limit := limit - len(history) - 1) < 0:
                return


Check = Callable[[Trial], str | None]  # its docstring is its claim, and it may return a note


def check_odds(odds: Sequence[float], may_be_zero: bool = False) -> None:
    least = min(odds, default=0)
    if not (math.isclose(sum(odds), 1, abs_tol=ODDS_TOLERANCE) and (least > 0 or (least == 0 and may_be_zero))):
        raise Broken(
            f"the odds add up to {sum(odds):.6g} and the least is {least:.6g}; each must be above 0, and all make 1"
        )
