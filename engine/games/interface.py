"""What can be asked of any game, with the answers that OpenSpiel's interface gives."""

import hashlib
import random
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from importlib.metadata import version
from typing import Any

import pyspiel
from open_spiel.python.observation import make_observation

from durbar.engine import kernel
from durbar.engine.aids import Aid
from durbar.engine.inputs import InputError, format_spec
from durbar.engine.loading.registry import describe, load_game, running
from durbar.engine.loading.sources import top
from durbar.engine.loading.usercode import UserCode
from durbar.engine.ruleset import HEAD_START, Ruleset

Dealer = Callable[[pyspiel.State], int]  # draws the outcome at a chance node
_FEWEST_TRIALS, _MOST_TRIALS, TRIAL_STEPS = 5, 100, 5000
_FACTS = "name", "title", "players", "seat_names", "period_name", "caveat", "has_points", "hidden_information"


class AnyGame:
    """A game known through OpenSpiel's interface alone: it is scored by its returns, and has one period."""

    ruleset: Ruleset[Any, Any] | None = None
    has_points, period_name, caveat = False, "turn", ""
    lowest_wins = False  # so that a higher score is worse
    points_are_public = True  # and tell no seat of anything that is hidden from it
    table_names: tuple[str, ...] = ()

    def __init__(self, game: pyspiel.Game) -> None:
        self.game, self.kind, self.players = game, game.get_type(), game.num_players()
        self.name, self.title = self.kind.short_name, self.kind.long_name
        self.hidden_information = self.kind.information != pyspiel.GameType.Information.PERFECT_INFORMATION
        self.seat_names = [f"Seat {seat}" for seat in range(self.players)]
        self._provided: dict[str, bool] = {}

    @cached_property
    def _described(self) -> tuple[str, dict[str, Any], list[UserCode]]:
        return describe(self.game)

    @property
    def reference(self) -> str:
        """The name by which any process loads it: `module:Class` for a user's game."""
        return self._described[0]

    @property
    def parameters(self) -> dict[str, Any]:
        return self._described[1]

    @property
    def code(self) -> list[UserCode]:
        """The user's code that the game runs: its own, or that of a game that it wraps."""
        return self._described[2]

    @property
    def spec(self) -> str:
        return format_spec(self.reference, self.parameters)

    @property
    def is_readable_anywhere(self) -> bool:
        """Whether any reader of a run can play its actions through: no user's or plugin's code, and no seed, needed."""
        return not (self.code or self.draws_for_itself) and type(self.ruleset or self).__module__.startswith("durbar.")

    @property
    def facts(self) -> dict[str, Any]:
        """All that `DescribedGame` needs."""
        return {name: getattr(self, name) for name in _FACTS}

    @property
    def rules_version(self) -> int | str:
        """A user's Python game states none, so a hash of its files stands in."""
        files = [path.read_bytes().replace(b"\r\n", b"\n") for code in self.code for path in code.files().values()]
        return hashlib.sha256(b"".join(files)).hexdigest()[:12] if files else version("open_spiel")

    @cached_property
    def objective(self) -> str:
        """What its players are after: `wins` if in some random games the returns say only who won, else `returns`."""
        paid: dict[tuple[bool, int], float] = {}  # by whether a seat won, and how many did
        with running(self.name):
            played = self.random_play(TRIAL_STEPS, _FEWEST_TRIALS, _MOST_TRIALS)
            for returns in (list(state.returns()) for state in played if state.is_terminal()):
                best = max(returns)
                for own in returns:
                    if abs(paid.setdefault((own == best, returns.count(best)), own) - own) > 1e-9:
                        return "returns"
        return "wins"

    @property
    def sign(self) -> int:
        """A score times this is better the higher it is."""
        return -1 if self.lowest_wins else 1

    def random_play(self, steps: int, fewest: int, most: int = sys.maxsize) -> Iterator[pyspiel.State]:
        """Every position, ends too, of seeded random games: the `fewest`, and more while there are `steps` left.

        A state moves on once it has been looked at. A game that outlasts its stated length is broken off.
        """
        generator, deal, longest = random.Random(0), self.dealer(1), self.game.max_game_length()
        for number in range(most):
            if steps < 0 and number >= fewest:
                return
            state, decisions = self.seeded(number).new_initial_state(), 0
            yield state
            while not state.is_terminal() and decisions <= longest:
                steps -= 1
                decisions += not state.is_chance_node()
                state.apply_action(deal(state) if state.is_chance_node() else generator.choice(state.legal_actions()))
                yield state

    @property
    def head_starts(self) -> list[int]:
        """The points that each seat is given by its parameter `head_start_N`; empty if the game takes none."""
        names = [f"{HEAD_START}{seat}" for seat in range(self.players)]
        return [self.parameters[name] for name in names] if set(names) <= set(self.parameters) else []

    def with_head_starts(self, points: Sequence[int]) -> pyspiel.Game:
        starts = {f"{HEAD_START}{seat}": own for seat, own in enumerate(points)}
        return load_game(self.spec, starts, folders=[folder for code in self.code for folder in code.folders])

    def check_playable(self) -> None:
        kind, types = self.kind, pyspiel.GameType
        reasons = {
            "is a solo game": self.players < 2,
            "is cooperative": kind.utility == types.Utility.IDENTICAL,
            "is not played in turns": kind.dynamics != types.Dynamics.SEQUENTIAL,
            "draws on a generator of its own and takes no rng_seed, so its games could not be repeated": (
                self.draws_for_itself and "rng_seed" not in self.parameters
            ),
        }
        if reason := next((reason for reason, holds in reasons.items() if holds), None):
            raise InputError(f"{self.name} {reason}; choose a competitive, sequential game")

    @property
    def is_native(self) -> bool:
        """Whether its rules are OpenSpiel's C++, and so many times faster than a game in Python."""
        return top(type(self.game).__module__) == "pyspiel" and not self.code

    @property
    def draws_for_itself(self) -> bool:
        return bool(self.kind.chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC)

    def seeded(self, chance_seed: int) -> pyspiel.Game:
        """The game to start from. One that draws for itself is made anew, for one play, with that seed."""
        return load_game(self.spec, {"rng_seed": chance_seed % 2**31}) if self.draws_for_itself else self.game

    def after(self, actions: Sequence[int]) -> pyspiel.State:
        """The position that legal actions lead to. A game that draws for itself is made anew, to draw the same."""
        state = (load_game(self.spec) if self.draws_for_itself else self.game).new_initial_state()
        for action in actions:
            state.apply_action(action)
        return state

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

    def seen_by(self, state: pyspiel.State, seat: int) -> str:
        """The position as that seat may know it."""
        if not self.hidden_information:
            return str(state)
        if self.provides("information_state_string"):
            return state.information_state_string(seat)
        return state.observation_string(seat) if self.provides("observation_string") else ""

    def provides(self, view: str) -> bool:
        """Whether its states have this method, such as `observation_tensor`. Wrappers claim some that they lack."""
        if view not in self._provided:
            self._provided[view] = bool(getattr(self.kind, f"provides_{view}")) and not self._lacks_observer(view)
        return self._provided[view]

    def _lacks_observer(self, view: str) -> bool:
        if not self.code or hasattr(self.game, "make_py_observer"):
            return False
        try:
            getattr(self.seeded(0).new_initial_state(), view)(0)
        except Exception as error:  # any other is the game's own, to be named where it matters
            return "make_py_observer" in str(error)
        return False

    def trace(self, actions: Sequence[int]) -> tuple[list[tuple[list[float], list[int]]], list[dict[str, int]]]:
        """One game's standings at the end of each period, and how often each seat chose each kind of action."""
        state, standings = self.game.new_initial_state(), []
        kinds: list[dict[str, int]] = [Counter() for _ in range(self.players)]
        period = self.period(state)
        for step, action in enumerate(actions, 1):
            if (mover := state.current_player()) >= 0 and len(state.legal_actions()) > 1:
                word = re.match(r"[A-Za-z_]{2,}\b", state.action_to_string(mover, action))  # not a square, such as e4
                kinds[mover][word[0].lower() if word else "move"] += 1
            state.apply_action(action)
            if self.has_points and ((now := self.period(state)) > period or step == len(actions)):
                standings.append(self.standings(state))
                period = now
        return standings, kinds

    def period(self, state: pyspiel.State) -> int:
        return 1

    def play_aloud(self, state: pyspiel.State, action: int) -> tuple[str, list[str]]:
        """Apply the action. Returns its line in a log, and sentences on what came of it."""
        mover = "Chance" if state.is_chance_node() else self.seat_names[state.current_player()]
        said = f"{mover}: {self.label(state, action)}"
        state.apply_action(action)
        return said, []

    def witnesses(self, before: pyspiel.State) -> frozenset[int] | None:
        """The seats that learn which action is taken there, if the game says."""
        return None if self.hidden_information else frozenset(range(self.players))

    def picture(self, state: pyspiel.State) -> str | None:
        return None

    def prompt(self, state: pyspiel.State) -> str:
        """What the table is waiting for."""
        if state.is_terminal():
            return "The game is over"
        return "Chance is next" if state.is_chance_node() else f"{self.seat_names[state.current_player()]} to move"

    @property
    def has_private_views(self) -> bool:
        return bool(self.hidden_information)

    def view(self, state: pyspiel.State, seat: int | None) -> dict[str, Any]:
        """What a seat may know, or with None anyone, as labelled plain data. Empty if the game has only its text."""
        if seat is None or not self.hidden_information:
            return {}
        parts = _observed(state, seat) if self.provides("observation_tensor") else {}
        return parts | {"in the game's own notation": self.seen_by(state, seat)}

    def label(self, state: pyspiel.State, action: int) -> str:
        """A legal action, as a person reads it."""
        return state.action_to_string(action)

    def explain(self, state: pyspiel.State, action: int) -> str:
        return ""

    def aids(self, state: pyspiel.State) -> list[Aid]:
        return []

    def begins_turn(self, before: pyspiel.State, after: pyspiel.State) -> bool:
        """Whether a turn began during the action that led from one to the other."""
        return kernel.begins_turn(self.turn_mark(before), self.turn_mark(after))

    def turn_mark(self, state: pyspiel.State) -> int:
        """See `Ruleset.turn`."""
        return state.current_player() - kernel.CHANCE

    def record(self, state: pyspiel.State) -> bytes:
        """The bytes of the state's record, from which a ruleset takes its measures."""
        return b""


class DescribedGame(AnyGame):
    """A game of which a stored run gives the facts, so that reading the run needs none of its code."""

    def __init__(self, facts: Mapping[str, Any]) -> None:
        vars(self).update({name: facts[name] for name in _FACTS})


def _observed(state: pyspiel.State, seat: int) -> dict[str, Any]:
    """The short parts of a seat's observation tensor, by the names that the game gives them."""
    game = state.get_game()
    observation = make_observation(game)
    if observation is None or len(observation.dict) < 2:  # a tensor in one part has no names
        return {}
    observation.set_from(state, seat)
    parts: dict[str, Any] = {}
    for name, values in observation.dict.items():
        if values.ndim != 1:
            continue
        if not values.any():
            parts[name] = None
        elif len(values) > 1 and values[values != 0].tolist() == [1]:  # one-hot
            parts[name] = int(values.argmax())
        elif len(values) <= kernel.MAX_SEATS:
            parts[name] = values.tolist()
    return parts
