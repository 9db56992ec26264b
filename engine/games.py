"""One interface for any game, so that nothing else has to ask whether it holds one of ours or one of OpenSpiel's."""

import hashlib
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyspiel
from open_spiel.python.observation import make_observation

from durbar.engine import kernel
from durbar.engine.adapter.openspiel import Game, State, position_of
from durbar.engine.adapter.position import Position
from durbar.engine.aids import Aid
from durbar.engine.compiled import address_of, entry
from durbar.engine.events import Whisper, listed
from durbar.engine.inputs import InputError, format_spec
from durbar.engine.loading.registry import describe, load_game, running
from durbar.engine.loading.sources import top
from durbar.engine.loading.usercode import UserCode
from durbar.engine.randomness import Random
from durbar.engine.ruleset import HEAD_START, Ruleset
from durbar.engine.script import quick, showing, survey
from durbar.engine.script.openspiel import ScriptedGame, ScriptedState

Dealer = Callable[[pyspiel.State], int]  # draws the outcome at a chance node
TURN_BASED = "turn_based_simultaneous_game"
_FEWEST_TRIALS, _MOST_TRIALS, _TRIAL_STEPS = 5, 100, 5000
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
            for returns in self._random_returns():
                best = max(returns)
                for own in returns:
                    if abs(paid.setdefault((own == best, returns.count(best)), own) - own) > 1e-9:
                        return "returns"
        return "wins"

    def _random_returns(self) -> Iterator[list[float]]:
        """Of at least a few games, and of many if they are short. One that outlasts its stated length is left out."""
        generator, deal = random.Random(0), self.dealer(1)
        steps = 0
        for number in range(_MOST_TRIALS):
            if steps > _TRIAL_STEPS and number >= _FEWEST_TRIALS:
                return
            state = self.seeded(number).new_initial_state()
            decisions = 0
            while not state.is_terminal() and decisions <= self.game.max_game_length():
                steps += 1
                decisions += not state.is_chance_node()
                state.apply_action(deal(state) if state.is_chance_node() else generator.choice(state.legal_actions()))
            if state.is_terminal():
                yield list(state.returns())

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


class ScriptGame(AnyGame):
    """A game that is written as a `Script`. Its periods are its turns."""

    game: ScriptedGame
    has_points = has_private_views = True

    def __init__(self, game: ScriptedGame) -> None:
        super().__init__(game)
        self.lowest_wins = game.variant.lowest_wins

    @cached_property
    def objective(self) -> str:
        return self.game.variant.objective

    @property
    def head_starts(self) -> list[int]:
        return self.game.variant.head_starts

    @property
    def points_are_public(self) -> bool:  # type: ignore[override]
        return not self.game.leaks.points

    @property
    def input_names(self) -> list[str]:
        """Of the observation tensor. Variants give the same name to an input that means the same."""
        return self.game.inputs.names

    @property
    def action_names(self) -> list[str]:
        return self.game.survey.choices.names

    def dealer(self, seed: int) -> Dealer:
        luck = quick.stream(seed)

        def deal(state: ScriptedState) -> int:
            _, options, weights, _ = state.play.request
            self.game.menu(state.play)  # refuses unsound options
            return self.game.survey.outcomes.number(options, survey.draw(options, weights, next(luck) / quick.SPAN))

        return deal

    def scores(self, state: ScriptedState) -> list[float]:
        return state.scores()

    def standings(self, state: ScriptedState) -> tuple[list[float], list[int]]:
        return state.play.standings()

    def trace(self, actions: Sequence[int]) -> tuple[list[tuple[list[float], list[int]]], list[dict[str, int]]]:
        return quick.trace(self.game, actions)

    def period(self, state: ScriptedState) -> int:
        return max(state.play.turn, 1)

    def play_aloud(self, state: ScriptedState, action: int) -> tuple[str, list[str]]:
        known, points = len(state.play.steps) if state.play.length else 0, state.scores()
        mover, _, _, seen_by = state.play.request
        said, _ = super().play_aloud(state, action)
        if mover == kernel.CHANCE and seen_by and len(seen_by) < self.players:  # or it would read like a public draw
            said = said.replace(":", f", for {listed(self.seat_names[seat] for seat in sorted(seen_by))} alone:", 1)
        scored = showing.points_told(points, state.scores(), self.seat_names)
        is_public = self.points_are_public or state.is_terminal()
        shown = showing.facts_shown(state.play.steps[known:], self.seat_names)
        return said, [*shown, *(scored if is_public else map(Whisper, scored))]

    def witnesses(self, before: ScriptedState) -> frozenset[int]:
        seen_by = before.play.request[3]
        return frozenset(range(self.players)) if seen_by is None else seen_by

    def view(self, state: ScriptedState, seat: int | None) -> dict[str, Any]:
        if seat is None:
            return showing.merged({name: self.view(state, one) for one, name in enumerate(self.seat_names)})
        return showing.labelled(state, seat, self.seat_names)

    def turn_mark(self, state: ScriptedState) -> int:
        """A person's turn ends when the script's does, or when another seat is asked."""
        return state.play.turn * self.players + max(state.current_player(), 0) + 1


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


def any_game(game: pyspiel.Game) -> AnyGame:
    if isinstance(game, ScriptedGame):
        return ScriptGame(game)
    return CompiledGame(game) if isinstance(game, Game) else AnyGame(game)


def playable(spec: str, overrides: Mapping[str, Any] | None = None, folders: Sequence[Path] = ()) -> AnyGame:
    """A competitive game in turns. Seats that would move at once take turns, and do not see each other's moves."""
    game = any_game(load_game(spec, overrides, folders=folders))
    if game.kind.dynamics == pyspiel.GameType.Dynamics.SIMULTANEOUS:
        game = any_game(load_game(TURN_BASED, {"game": game.spec}, folders=folders))
    game.check_playable()
    return game


def is_state_of(state: object, ruleset: Ruleset[Any, Any]) -> bool:
    position = position_of(state)
    return position is not None and (position.ruleset is ruleset or position.ruleset.variant == ruleset.variant)


@entry
def _sample_chance(game: kernel.Kernel, state: int, random: Random) -> int:
    return kernel.sample_chance(game, state, random)
