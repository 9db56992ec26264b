"""Could an agent see what its seat cannot? Each test compares *twins*: positions that one seat cannot tell apart."""

import math
import random
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

import pyspiel

from durbar.engine.conformance.trial import Broken
from durbar.engine.games import AnyGame

TENSORS = "information_state_tensor", "observation_tensor"
STEPS = 3000  # that one test may take in looking for twins
LONGEST = 300  # actions of one game
RESAMPLED_TWINS, FIRST_DRAWS, MORE_DRAWS, LOOK_AHEAD = 16, 16, 200, 60


class Twins(NamedTuple):
    seat: int
    state: pyspiel.State
    other: pyspiel.State  # it differs by one earlier deal or move, which the seat did not see


def find_twins(game: AnyGame) -> Iterator[list[Twins]]:
    """For each hidden step that is tried, the twins that follow from it, until the seat could notice."""
    rng, left = random.Random(0), STEPS
    while left > 0:
        states = _random_game(game, rng)
        steps = [step for step, state in enumerate(states[:-1]) if len(state.legal_actions()) > 1]
        forks = [fork for fork in product(steps, range(game.players)) if states[fork[0]].current_player() != fork[1]]
        left -= len(states) + STEPS // 200
        for step, seat in rng.sample(forks, min(len(forks), STEPS // 20)):
            taken = states[step + 1].history()[-1]
            others = [action for action in states[step].legal_actions() if action != taken]
            # One outcome among hundreds may deal every hand at once, and then few of the others are twins.
            for instead in rng.sample(others, min(1 + len(others) // 16, STEPS // 10)):
                left -= 1
                if twins := list(_in_step(game, seat, states[step + 1 :], states[step].child(instead))):
                    left -= len(twins)
                    yield twins
                    break
            if left <= 0:
                return


def _random_game(game: AnyGame, rng: random.Random) -> list[pyspiel.State]:
    states, deal = [game.game.new_initial_state()], game.dealer(rng.getrandbits(32))
    while not (state := states[-1]).is_terminal() and len(states) < LONGEST:
        states.append(state.child(deal(state) if state.is_chance_node() else rng.choice(state.legal_actions())))
    return states


def _in_step(game: AnyGame, seat: int, states: list[pyspiel.State], other: pyspiel.State) -> Iterator[Twins]:
    for state, following in zip(states, [*states[1:], None], strict=True):
        if _known(game, state, seat) != _known(game, other, seat):
            return
        yield Twins(seat, state, other)
        if following is None or (action := following.history()[-1]) not in other.legal_actions():
            return
        other = other.child(action)


def _known(game: AnyGame, state: pyspiel.State, seat: int) -> tuple[object, ...]:
    mover = state.current_player()
    seen = game.seen_by(state, seat) if game.hidden_information else state.information_state_string(seat)
    return seen, mover, list(state.legal_actions()) if mover == seat else None


def _at_decisions(twins: list[Twins]) -> list[Twins]:
    return [one for one in twins if one.state.current_player() == one.seat]


def can_compare(game: AnyGame) -> bool:
    """Twins are found by changing a chance outcome or a move, and reading the strings."""
    has_strings = game.provides("information_state_string") or game.provides("observation_string")
    return bool(game.hidden_information and has_strings and not game.draws_for_itself)


def check_tensor(game: AnyGame, name: str) -> None:
    for twins in find_twins(game):
        for seat, state, other in _at_decisions(twins):
            tensors = getattr(state, name)(seat), getattr(other, name)(seat)
            if places := [place for place, (one, two) in enumerate(zip(*tensors, strict=True)) if one != two]:
                raise Broken(
                    f"its {name} shows what its string hides: number {places[0]} differs between two positions in "
                    f"which seat {seat} sees {game.seen_by(state, seat)[:120]!r}. A network would read that; make the "
                    "two hold the same"
                )


def check_nothing_is_hidden(game: AnyGame) -> None:
    """For a game that is declared to hide nothing, so that search is given the whole state."""
    for twins in find_twins(game):
        seat, state, other = twins[-1]
        if _at_decisions(twins) and _future(game, state, seat)[0] != _future(game, other, seat)[0]:
            raise Broken(
                f"it is declared PERFECT_INFORMATION, but seat {seat} sees "
                f"{state.information_state_string(seat)[:120]!r} in two positions that end differently, and search "
                "would know which; declare IMPERFECT_INFORMATION"
            )


def has_resampler(state: pyspiel.State) -> bool:
    """Whether its class gives `resample_from_infostate` in Python."""
    return type(state).resample_from_infostate is not pyspiel.State.resample_from_infostate


def check_resampler(game: AnyGame) -> None:
    """Its worlds must fit what the seat knows, follow from the sampler, and be drawn alike from either twin."""
    decisions = filter(None, map(_at_decisions, find_twins(game)))
    for number, twins in enumerate(islice(decisions, RESAMPLED_TWINS)):
        seat, state, other = twins[number % len(twins)]
        ours = [_draw(game, state, seat, seed) for seed in range(FIRST_DRAWS)]
        if any(_draw(game, state, seat, seed) != ours[seed] for seed in range(FIRST_DRAWS // 4)):
            raise Broken(
                "resample_from_infostate draws on a generator of its own, so its games could not be repeated; take "
                "every random number from sampler(), or delete the method"
            )
        theirs = [_draw(game, other, seat, seed) for seed in range(FIRST_DRAWS)]
        if _least_chance(ours, theirs) > 0.02:
            continue
        seeds = range(FIRST_DRAWS, FIRST_DRAWS + MORE_DRAWS)
        ours, theirs = ([_draw(game, one, seat, seed) for seed in seeds] for one in (state, other))
        if _least_chance(ours, theirs) < 1e-10:
            raise Broken(
                f"resample_from_infostate keeps something of what is hidden from seat {seat}, so search would peek; "
                "draw all of that anew, or delete the method, and worlds are then found from the strings"
            )


def _draw(game: AnyGame, state: pyspiel.State, seat: int, seed: int) -> set[object]:
    """The marks of a resampled world: all that a search could learn from it."""
    if has_resampler(state):
        sampler = random.Random(seed).random
    else:
        sampler = pyspiel.UniformProbabilitySampler(random.Random(seed).getrandbits(31), 0.0, 1.0)
    world = state.clone().resample_from_infostate(seat, sampler)
    if not isinstance(world, pyspiel.State) or _known(game, world, seat) != _known(game, state, seat):
        raise Broken(f"resample_from_infostate gave a state that seat {seat} can tell from the true one")
    seen = [game.seen_by(world, other) for other in range(game.players)]
    words = {(other, word) for other, text in enumerate(seen) for word in words_in(text)}
    return {*seen, *words, *_future(game, world, seat)}


def _future(game: AnyGame, state: pyspiel.State, seat: int) -> tuple[object, str]:
    """The returns, and what the seat sees, some way along a line of play that is the same for equal positions."""
    state, rng = state.clone(), random.Random(0)
    for _ in range(LOOK_AHEAD):
        if not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
    return tuple(state.returns() if state.is_terminal() else ()), game.seen_by(state, seat)


def _least_chance(ours: list[set[object]], theirs: list[set[object]]) -> float:
    """The least chance, over all marks, of its being split as it is between two samples of one distribution."""
    left, right = (Counter(mark for marks in sample for mark in marks) for sample in (ours, theirs))
    size, splits = len(ours), {(left[mark], right[mark]) for mark in left | right}
    return min(math.comb(size, one) * math.comb(size, two) / math.comb(2 * size, one + two) for one, two in splits)


def words_in(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+|\S", text))


def has_secrets(game: AnyGame) -> bool:
    """Whether some seat knows what another could not work out from all that it has seen."""
    return any(
        game.seen_by(state, rival) != game.seen_by(other, rival)
        for twins in find_twins(game)
        for _, state, other in twins
        for rival in range(game.players)
    )
