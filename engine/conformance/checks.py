"""The conformance suite, for any game: random games are played through, and each failure is explained."""

import math
import random
from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import NamedTuple

import pyspiel

from durbar.engine.conformance import honesty
from durbar.engine.conformance.screening import OWN_GENERATOR, holds_generator, require_sound
from durbar.engine.conformance.scripts import SCRIPT_CHECKS
from durbar.engine.conformance.trial import Broken, Check, Trial, check_odds
from durbar.engine.games import AnyGame, ScriptGame
from durbar.engine.inputs import InputError
from durbar.engine.loading.guards import MOST_DRAWS_IN_A_ROW
from durbar.engine.loading.usercode import explain

Kind = pyspiel.GameType


class Finding(NamedTuple):
    claim: str
    failure: str  # empty if the claim held
    note: str = ""  # what a designer should know, though it is no failure


def run_checks(
    game: AnyGame, others: Sequence[Check], last: Sequence[Check], games: int = 20, seed: int = 0
) -> Iterator[Finding]:
    """If random games can be played, the checks for every game and `others`; and if all those pass, `last`."""
    trial, rng = Trial(game), random.Random(seed)

    def play(trial: Trial) -> None:
        """Random games end, with sound choices and odds on the way"""
        trial.histories = [_play(trial, index, rng) for index in range(games)]

    checks: list[Check] = [_returns, _repeats, _copies, _strings, _tensors]
    first = SCRIPT_CHECKS if isinstance(game, ScriptGame) else []
    if game.hidden_information and not game.draws_for_itself and not first:
        checks += [_seats_know_their_choices, _something_is_hidden, _tensors_keep_secrets]
    for stage in [play], first, [*checks, *others], [_screened, *last]:
        yield from (found := [_finding(check, trial) for check in stage])
        if any(finding.failure for finding in found):
            return


def _finding(check: Check, trial: Trial) -> Finding:
    claim, trial.said = check.__doc__ or "", []
    try:
        return Finding(claim, "", check(trial) or "")
    except (Broken, InputError) as error:
        cause = str(error)
    except Exception as error:
        cause = f"the game raised {explain(error)}"
    if count := len(trial.said):
        moves = ", ".join(["...", *trial.said[-12:]] if count > 12 else trial.said)
        cause += f"\nAfter {count:,} action{'s' if count > 1 else ''}: {moves}"
    return Finding(claim, cause)


def _play(trial: Trial, index: int, rng: random.Random) -> list[int]:
    game, state, decisions, history = trial.game, trial.start(index), 0, list[int]()
    draws = 0  # in a row
    while not state.is_terminal():
        if (mover := state.current_player()) == pyspiel.PlayerId.CHANCE:
            action, draws = _draw(game, state, rng), draws + 1
        elif mover in range(game.players):
            _check_numbers(legal := state.legal_actions(), game.game.num_distinct_actions(), "legal actions")
            if list(legal) != sorted(legal):
                raise Broken(f"the legal actions {legal[:12]} are not in ascending order; sort them")
            action, decisions, draws = rng.choice(legal), decisions + 1, 0
        else:
            raise Broken(f"the player to move is {mover!r}, which is no seat, in a game that is not over")
        if decisions > game.game.max_game_length() or draws > MOST_DRAWS_IN_A_ROW:
            raise Broken(
                f"a game has gone past its stated length of {game.game.max_game_length():,} decisions; raise that, "
                "or add a rule that ends every game"
            )
        trial.apply(state, action)
        history.append(action)
    if state.current_player() != pyspiel.PlayerId.TERMINAL:
        raise Broken(f"the game is over, but the player to move is {state.current_player()}; give TERMINAL")
    return history


def _draw(game: AnyGame, state: pyspiel.State, rng: random.Random) -> int:
    if game.kind.chance_mode == Kind.ChanceMode.DETERMINISTIC:
        raise Broken("chance moves in a game that is declared DETERMINISTIC; declare it EXPLICIT_STOCHASTIC")
    outcomes, odds = [pair[0] for pair in state.chance_outcomes()], [pair[1] for pair in state.chance_outcomes()]
    _check_numbers(outcomes, max(game.game.max_chance_outcomes(), game.draws_for_itself), "chance outcomes")
    check_odds(odds)
    return rng.choices(outcomes, odds)[0]


def _check_numbers(numbers: Sequence[int], limit: int, kind: str) -> None:
    if not len(numbers):
        raise Broken(f"there are no {kind} in a game that is not over; add a pass, or end the game")
    if strange := [number for number in numbers if not (isinstance(number, Integral) and 0 <= number < limit)]:
        raise Broken(
            f"the {kind} include {strange[0]!r}, and the game states that they are whole numbers below {limit}"
        )
    if len(set(numbers)) < len(numbers):
        raise Broken(f"the {kind} {list(numbers)[:12]} have repeats; list each once")


def _returns(trial: Trial) -> None:
    """Returns are as the game states"""
    game, total = trial.game.game, trial.game.game.utility_sum()
    total = {Kind.Utility.ZERO_SUM: 0, Kind.Utility.CONSTANT_SUM: total}.get(trial.game.kind.utility)
    for state, action in trial.steps(20_000):
        if action is not None:
            continue
        if len(returns := list(state.returns())) != trial.game.players:
            raise Broken(f"the returns {returns} must have a number for each of the {trial.game.players} seats")
        if not all(game.min_utility() - 1e-9 <= value <= game.max_utility() + 1e-9 for value in returns):
            raise Broken(
                f"the returns {returns} are not within the stated {game.min_utility():g} to {game.max_utility():g}, "
                "by which search scales its exploring"
            )
        if total is not None and not math.isclose(sum(returns), total, abs_tol=1e-6):
            raise Broken(
                f"the returns {returns} do not add up to the stated {total:g}; mend them, or declare GENERAL_SUM"
            )


def _seen(game: AnyGame, state: pyspiel.State) -> tuple[object, ...]:
    views = [game.seen_by(state, seat) for seat in range(game.players * game.hidden_information)]
    ending = list(state.returns()) if state.is_terminal() else list(state.legal_actions())
    return str(state), state.current_player(), ending, views


def _repeats(trial: Trial) -> None:
    """The same actions give the same game"""
    first = [_seen(trial.game, state) for state, _ in trial.steps(500)]
    for (state, action), before in zip(trial.steps(500), first, strict=True):
        if _seen(trial.game, state) != before or (action is not None and action not in state.legal_actions()):
            raise Broken(f"played again, it reaches another position. {OWN_GENERATOR}")
    if not trial.game.draws_for_itself and holds_generator(trial.start(0)):
        raise Broken(f"its state holds a generator, so its luck is not the seed's. {OWN_GENERATOR}")


def _copies(trial: Trial) -> None:
    """A copy of a state is equal to it, and apart from it"""
    for state, action in trial.steps(300):
        before, copy = _seen(trial.game, state), state.clone()
        if _seen(trial.game, copy) != before:
            raise Broken("a clone differs from its original; keep all of the position in the state's attributes")
        if action is not None:
            copy.apply_action(action)
            if _seen(trial.game, state) != before:
                raise Broken("a move in a clone changed its original; keep nothing that changes outside the state")


def _strings(trial: Trial) -> None:
    """The choices in one position all have different names"""
    for state, action in trial.steps(500):
        if action is not None:
            names = [state.action_to_string(state.current_player(), one) for one in state.legal_actions()]
            if len(set(names)) < len(names):
                repeated = next(name for name in names if names.count(name) > 1)
                raise Broken(f"two of them are called {repeated!r}, so a person or a replay could not tell them apart")


def _tensors(trial: Trial) -> None:
    """Any observation tensors are of the stated size, and finite"""
    kind, game = trial.game.kind, trial.game.game
    for state, action in trial.steps(200):
        if action is None or (seat := state.current_player()) < 0:
            continue
        for name in "observation_tensor", "information_state_tensor":
            if getattr(kind, f"provides_{name}"):
                tensor, size = getattr(state, name)(seat), getattr(game, f"{name}_size")()
                if len(tensor) != size or not all(map(math.isfinite, tensor)):
                    raise Broken(f"the {name} has {len(tensor)} numbers, and must have {size}, with no NaN or infinity")


def _seats_know_their_choices(trial: Trial) -> None:
    """What a seat sees decides what it may do"""
    game, choices = trial.game, dict[tuple[int, str], list[int]]()
    if not (game.kind.provides_information_state_string or game.kind.provides_observation_string):
        raise Broken("it hides information, but has no information-state string to say what a seat sees")
    for state, action in trial.steps(20_000):
        if action is not None and (seat := state.current_player()) >= 0:
            seen, legal = game.seen_by(state, seat), list(state.legal_actions())
            if (other := choices.setdefault((seat, seen), legal)) != legal:
                raise Broken(
                    f"seat {seat} sees {seen[:200]!r} both with the legal actions {legal[:12]} and with {other[:12]}; "
                    "add what it knows, such as its hand, to that string"
                )


def _something_is_hidden(trial: Trial) -> str:
    """Something is hidden from some seat"""
    game = trial.game
    if honesty.has_secrets(game):
        return ""
    if _strings_differ(trial):
        return (
            "no seat knows anything that the others could not work out. What their strings leave out, such as a "
            "rival's chips, can simply be counted from the moves that they see, and search counts it"
        )
    if any(honesty.find_twins(game)):
        return ""
    trial.said = []
    raise Broken(
        "every seat can tell every deal and move from every other, so search would see all the cards, and could count "
        "any chips. Leave other seats' secrets out of the information-state string, or declare PERFECT_INFORMATION"
    )


def _strings_differ(trial: Trial) -> bool:
    """Whether two seats' strings differ by more than a label, such as the seat's number."""
    seen = ([honesty.words_in(trial.game.seen_by(state, seat)) for seat in (0, 1)] for state, _ in trial.steps())
    return len({frozenset((first - second).items()) for first, second in seen}) > 1


def _tensors_keep_secrets(trial: Trial) -> None:
    """Any tensors hide what the strings hide"""
    for name in honesty.TENSORS:
        if honesty.can_compare(trial.game) and getattr(trial.game.kind, f"provides_{name}"):
            honesty.check_tensor(trial.game, name)


def _screened(trial: Trial) -> None:
    """It passes the quick test that every command begins with"""
    require_sound(trial.game)
