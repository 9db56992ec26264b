"""Features for any compiled game, derived from its observation and its rules.

An observation says much the same of each seat in turn. Those inputs become the seats' rows in the value tower, so that
what is learnt of one seat holds for all. The policy tower reads the whole observation, and an action's row says which
action it is and what it would do at once.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from durbar.agents.networks.dense import effect_of
from durbar.agents.playbook import Features
from durbar.agents.searches.leaf import LEADS, VALUES, leads_now
from durbar.engine.compiled import Address, Array, Float32, Float64, Int64, Record, array, entry, floats, pointer, tail
from durbar.engine.games import AnyGame
from durbar.engine.kernel import Kernel, observe, to_move
from durbar.engine.ruleset import Ruleset

VERSION = 1
PROBE_STEPS, FEWEST_PROBES = 20_000, 4  # the actions and the games of random play in which seats' inputs are found
LEAD, PLACE = 1, 2  # in a seat's row, before its inputs: its lead, and a slot for each place after the mover's
EFFECT, ACTION = 1, 2  # in an action's row: its effect, and a slot for each action
SeatInputs = Sequence[Sequence[int]]  # for each thing that is seen of every seat: its places, the observer's first


class Derived(Record):
    game: Kernel
    lead_scale: Float64
    spare: Address  # a state to try actions in
    seen: Array[Float32] = pointer()
    places: Array[Int64] = pointer()  # in the observation: the table's inputs, then each seat's from the observer on
    common: Int64  # how many the table has
    own: Int64  # and each seat


@entry
def position(
    state: int, rules: int, derived: Derived, table: Array[Float32], parts: Array[Float32], owners: Array[int]
) -> int:
    game, now, mover = derived.game, floats(VALUES), to_move(derived.game, state)
    observe(game, state, mover, derived.seen)
    leads_now(game, state, derived.lead_scale, now)
    for index in range(derived.common):
        table[index] = derived.seen[derived.places[index]]
    for place in range(game.players):
        seat, places = (mover + place) % game.players, tail(derived.places, derived.common + place * derived.own)
        part = tail(parts, seat * (PLACE + game.players + derived.own))
        part[LEAD], part[PLACE + place] = now[LEADS + seat], 1
        for index in range(derived.own):
            part[PLACE + game.players + index] = derived.seen[places[index]]
    return game.players


@entry
def choice(
    state: int,
    rules: int,
    derived: Derived,
    actions: Array[int],
    count: int,
    seen: Array[Float32],
    rows: Array[Float32],
) -> None:
    game = derived.game
    observe(game, state, to_move(game, state), seen)
    for index in range(count):
        option = tail(rows, index * (ACTION + game.action_count))
        option[EFFECT] = effect_of(game, state, actions[index], derived.spare, derived.lead_scale)
        option[ACTION + actions[index]] = 1


@entry
def stream(state: int, rules: int) -> int:
    """Nothing is known of what chance decides."""
    return 0


def derived_features(ruleset: Ruleset[Any, Any], seats: SeatInputs) -> Features:
    return Features(
        version=VERSION,
        table=_inputs(len(_common(ruleset, seats))),
        part=_inputs(PLACE + ruleset.players + len(seats)),
        context=_inputs(ruleset.observation_size),
        option=_inputs(ACTION + ruleset.action_count),
        position=position,
        choice=choice,
        stream=stream,
    )


def derived_knowledge(
    ruleset: Ruleset[Any, Any], seats: SeatInputs, lead_scale: float, keep: Callable[[Any], int]
) -> Derived:
    common = _common(ruleset, seats)
    places = np.array([*common, *np.transpose(seats).ravel()], np.int64)
    return Derived(
        game=ruleset.kernel,
        lead_scale=lead_scale,
        spare=keep(ruleset.state_type()),
        seen=np.zeros(places.max() + 1, np.float32),
        places=places,
        common=len(common),
        own=len(seats),
    )


def _common(ruleset: Ruleset[Any, Any], seats: SeatInputs) -> list[int]:
    return np.setdiff1d(np.arange(ruleset.observation_size), seats).tolist()


def _inputs(count: int) -> type[Record]:
    return type("Inputs", (Record,), {"__annotations__": {"values": Array[Float32]}, "values": array(count)})


def find_seat_inputs(game: AnyGame) -> list[list[int]]:
    """Those that show each seat what an earlier input shows the seats after it, in seeded random games."""
    states = (state for state in game.random_play(PROBE_STEPS, FEWEST_PROBES) if state.current_player() >= 0)
    views = [[state.position.observe(seat).astype(np.float16) for seat in range(game.players)] for state in states]
    inputs = np.transpose(views, (2, 1, 0)) + 0  # by input, observer and position; and with no -0
    alike, found = defaultdict[bytes, list[int]](list), []
    for place, values in enumerate(inputs):
        alike[values.tobytes()].append(place)
    for values in inputs:
        shifted = [np.roll(values, -shift, axis=0).tobytes() for shift in range(game.players)]
        if len(set(shifted)) == game.players and all(map(alike.get, shifted)):
            found.append([alike[key].pop(0) for key in shifted])
    return found
