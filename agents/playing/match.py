"""The compiled match loop: built-in agents play a whole batch of games without returning to Python for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from durbar.agents.player import Player, decide
from durbar.engine.compiled import (
    Address,
    Array,
    Float64,
    Int16,
    Int32,
    Int64,
    Record,
    address_of,
    array,
    copy_bytes,
    dtype_of,
    entry,
    ints,
    pointer,
    rule,
    tail,
)
from durbar.engine.kernel import (
    CHANCE,
    MAX_CHOICES,
    MAX_SEATS,
    TERMINAL,
    Kernel,
    apply,
    legal_actions,
    period,
    sample_chance,
    standings,
    to_move,
)
from durbar.engine.randomness import Random, reseed
from durbar.engine.ruleset import Ruleset

EFFORT_PER_CALL = 500_000  # a fraction of a second: Ctrl-C has to wait for compiled code to return


@dataclass
class Played:
    """Finished games, in the order given. Arrays have the shape (games,) or (games, players)."""

    scores: np.ndarray
    ranks: np.ndarray
    lengths: np.ndarray  # actions, chance's included
    periods: np.ndarray
    states: np.ndarray | None  # the final ones, for Durbar's own games
    actions: list[np.ndarray]  # of the first games, as many as were asked for


class Match(Record):
    game: Kernel
    players: Array[Player] = pointer()
    seatings: Array[Int16] = pointer()  # by game and seat: an index into `players`
    chance_seeds: Array[Int64] = pointer()
    seat_seeds: Array[Int64] = pointer()
    games: Int64
    # Results.
    states: Address
    scores: Array[Float64] = pointer()
    ranks: Array[Int64] = pointer()
    lengths: Array[Int32] = pointer()
    periods: Array[Int16] = pointer()
    log: Array[Int16] = pointer()  # the actions of games before `recorded`, since Python last emptied it
    recorded: Int64
    logged: Int64
    # The game under way.
    finished: Int64
    chance: Random
    choices: Array[Random] = array(MAX_SEATS)


@entry
def advance(match: Match, effort: int) -> None:
    """Play on until every game is over or `effort` is spent, which may be in the middle of a game."""
    while match.finished < match.games and effort > 0:
        state = match.states + match.finished * match.game.state_size
        if match.lengths[match.finished] == 0:
            start(match, state)
        effort = play(match, state, effort)
        if to_move(match.game, state) == TERMINAL:
            row = match.finished * match.game.players
            standings(match.game, state, tail(match.scores, row), tail(match.ranks, row))
            match.periods[match.finished] = period(match.game, state)
            match.finished += 1


@rule
def start(match: Match, state: int) -> None:
    copy_bytes(state, match.game.initial_state, match.game.state_size)
    reseed(match.chance, match.chance_seeds[match.finished])
    for seat in range(match.game.players):
        reseed(match.choices[seat], match.seat_seeds[match.finished * match.game.players + seat])


@rule
def play(match: Match, state: int, effort: int) -> int:
    game, actions, played = match.game, ints(MAX_CHOICES), 0
    seating, recording = tail(match.seatings, match.finished * game.players), match.finished < match.recorded
    mover = to_move(game, state)
    while mover != TERMINAL and effort > 0:
        if mover == CHANCE:
            action = sample_chance(game, state, match.chance)
            effort -= 1
        else:
            player = match.players[seating[mover]]
            action = decide(player, game, state, actions, legal_actions(game, state, actions), match.choices[mover])
            effort -= player.effort
        if recording:
            match.log[match.logged + played] = action
        played += 1
        mover = apply(game, state, action)
    match.lengths[match.finished] += played
    match.logged += played * recording
    return effort


def play_games(
    ruleset: Ruleset[Any, Any],
    players: Sequence[Player],
    seatings: np.ndarray,
    chance_seeds: np.ndarray,
    seat_seeds: np.ndarray,
    *,
    record: int = 0,
) -> Played:
    """Play one game for each row of `seatings` and `seat_seeds`, both (games, players), and keep the first `record`
    games' actions."""
    games = len(seatings)
    shape = games, ruleset.players
    if not (seatings.shape == seat_seeds.shape == shape and chance_seeds.shape == (games,)):
        raise ValueError(f"seatings and seat seeds need the shape {shape}, and chance seeds ({games},)")
    if games and not 0 <= seatings.min() <= seatings.max() < len(players):
        raise ValueError("a seating names a player that is not there")
    states = np.empty(games, dtype_of(ruleset.state_type))
    scores, ranks = np.empty(shape), np.empty(shape, np.int64)
    lengths, periods = np.zeros(games, np.int32), np.empty(games, np.int16)
    log, logged = np.empty(EFFORT_PER_CALL if record else 1, np.int16), [np.empty(0, np.int16)]
    match = Match(
        game=ruleset.kernel,
        players=np.frombuffer(bytearray().join(map(bytes, players)), dtype_of(Player)),
        seatings=seatings.astype(np.int16, order="C"),
        chance_seeds=chance_seeds.astype(np.int64),
        seat_seeds=seat_seeds.astype(np.int64, order="C"),
        games=games,
        states=address_of(states),
        scores=scores,
        ranks=ranks,
        lengths=lengths,
        periods=periods,
        log=log,
        recorded=record,
    )
    while match.finished < games:
        advance(match, EFFORT_PER_CALL)
        logged.append(log[: match.logged].copy())
        match.logged = 0
    actions = np.split(np.concatenate(logged), np.cumsum(lengths[:record]))[:-1]
    return Played(scores, ranks, lengths, periods, states, actions)
