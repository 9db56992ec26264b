"""The compiled match loop: built-in agents play a whole batch of games without returning to Python for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import median
from time import perf_counter, thread_time
from typing import Any

import numpy as np

from durbar.agents.agent import Agent, compiled
from durbar.agents.player import Chooser, Player, decide
from durbar.agents.playing.stopwatch import CALIBRATIONS, Stopwatch, Time, Times
from durbar.agents.searches.batched import point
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
    check_length,
    legal_actions,
    period,
    sample_chance,
    standings,
    to_move,
)
from durbar.engine.randomness import Random, next_bits, reseed
from durbar.engine.ruleset import Ruleset

EFFORT_PER_CALL = 500_000  # a fraction of a second: Ctrl-C has to wait for compiled code to return
NONE = -1


@dataclass
class Played:
    """Finished games, in the order given. Arrays have the shape (games,) or (games, players)."""

    scores: np.ndarray
    ranks: np.ndarray
    lengths: np.ndarray  # actions, chance's included
    periods: np.ndarray
    states: np.ndarray | None  # the final ones, for Durbar's own games
    actions: list[np.ndarray]  # of the first games, as many as were asked for
    times: Times = field(default_factory=dict)


class Streams(Record):
    """The randomness of one game under way."""

    chance: Random
    choices: Array[Random] = array(MAX_SEATS)


class Match(Record):
    game: Kernel
    players: Array[Player] = pointer()  # an `effort` of 0 marks one whose moves come from a `Chooser`
    seatings: Array[Int16] = pointer()  # by game and seat: an index into `players`
    chance_seeds: Array[Int64] = pointer()
    seat_seeds: Array[Int64] = pointer()
    starts: Address
    start_stride: Int64  # 0 if all games start alike
    # Results.
    states: Address
    scores: Array[Float64] = pointer()
    ranks: Array[Int64] = pointer()
    lengths: Array[Int32] = pointer()
    periods: Array[Int16] = pointer()
    log: Array[Int64] = pointer()  # game << 16 | action, for games before `recorded`, since Python last emptied it
    recorded: Int64
    logged: Int64
    # The games under way. Each is played until it ends or waits for a chooser.
    rows: Array[Int64] = pointer()
    count: Int64
    done: Int64  # of those rows
    streams: Array[Streams] = pointer()
    streams_stride: Int64  # 0 if no game can wait, so that one will do for all
    waiting: Array[Int64] = pointer()  # by game: the seat that waits, or NONE
    move_seeds: Array[Int64] = pointer()  # for that seat's decision
    moves: Array[Int64] = pointer()  # the chooser's answer, or NONE
    decider: Int64  # the last of `players` to have made a choice here


@entry
def advance(match: Match, effort: int) -> None:
    """Play on until every row is done or `effort` is spent, which may be in the middle of a game."""
    game = match.game
    while match.done < match.count and effort > 0:
        row = match.rows[match.done]
        state, streams = match.states + row * game.state_size, match.streams[row * match.streams_stride]
        if match.lengths[row] == 0 and match.moves[row] == NONE:
            start(match, row, state, streams)
        effort = play(match, row, state, streams, effort)
        if to_move(game, state) == TERMINAL:
            standings(game, state, tail(match.scores, row * game.players), tail(match.ranks, row * game.players))
            match.periods[row] = period(game, state)
            match.done += 1
        elif match.waiting[row] != NONE:
            match.done += 1


@rule
def start(match: Match, row: int, state: int, streams: Streams) -> None:
    copy_bytes(state, match.starts + row * match.start_stride, match.game.state_size)
    reseed(streams.chance, match.chance_seeds[row])
    for seat in range(match.game.players):
        reseed(streams.choices[seat], match.seat_seeds[row * match.game.players + seat])


@rule
def play(match: Match, row: int, state: int, streams: Streams, effort: int) -> int:
    game, actions, played = match.game, ints(MAX_CHOICES), 0
    seating, recording = tail(match.seatings, row * game.players), row < match.recorded
    mover = to_move(game, state)
    while mover != TERMINAL and effort > 0:
        if mover == CHANCE:
            action = sample_chance(game, state, streams.chance)
            effort -= 1
        else:
            player, count = match.players[seating[mover]], legal_actions(game, state, actions)
            if player.effort or count == 1:
                action = decide(player, game, state, actions, count, streams.choices[mover])
                match.decider = seating[mover] if count > 1 else NONE
            elif match.moves[row] != NONE:
                action, match.moves[row] = match.moves[row], NONE
            else:
                match.waiting[row], match.move_seeds[row] = mover, next_bits(streams.choices[mover])
                break
            effort -= max(player.effort, 1)
        if recording:
            match.log[match.logged + played] = row << 16 | action
        played += 1
        mover = apply(game, state, action)
    match.lengths[row] += played
    check_length(game, match.lengths[row])
    match.logged += played * recording
    return effort


def player_or_chooser(agent: Agent) -> Player | Chooser:
    return agent.chooser or compiled(agent)


def addresses(records: np.ndarray) -> np.ndarray:
    return address_of(records) + records.itemsize * np.arange(len(records))


def play_games(
    ruleset: Ruleset[Any, Any],
    players: Sequence[Player | Chooser],
    seatings: np.ndarray,
    chance_seeds: np.ndarray,
    seat_seeds: np.ndarray,
    *,
    record: int = 0,
    starts: np.ndarray | None = None,
    notify: Callable[[int, int], None] = lambda seat, move: None,
    stopwatch: Stopwatch | None = None,
) -> Played:
    """Play one game for each row of `seatings` and `seat_seeds`, both (games, players), and keep the first `record`
    games' actions. `starts` are their first states, as records. Before a chooser is called, `notify` is told the seat
    and the move of the first game in its batch."""
    games = len(seatings)
    shape = games, ruleset.players
    if not (seatings.shape == seat_seeds.shape == shape and chance_seeds.shape == (games,)):
        raise ValueError(f"seatings and seat seeds need the shape {shape}, and chance seeds ({games},)")
    if games and not 0 <= seatings.min() <= seatings.max() < len(players):
        raise ValueError("a seating names a player that is not there")
    states = np.empty(games, dtype_of(ruleset.state_type))
    if starts is not None and (starts.shape, starts.itemsize) != (states.shape, states.itemsize):
        raise ValueError(f"starts must be {games} of this game's records")
    starts = None if starts is None else np.ascontiguousarray(starts)
    choosers = {index: player for index, player in enumerate(players) if callable(player)}
    scores, ranks = np.empty(shape), np.empty(shape, np.int64)
    lengths, periods = np.zeros(games, np.int32), np.empty(games, np.int16)
    waiting, move_seeds, moves = np.full((3, games), NONE)
    log, logged = np.empty(EFFORT_PER_CALL if record else 1, np.int64), [np.empty(0, np.int16)]
    table = [Player() if callable(player) else player for player in players]
    match = Match(
        game=ruleset.kernel,
        players=np.frombuffer(bytearray().join(map(bytes, table)), dtype_of(Player)),
        seatings=seatings.astype(np.int16, order="C"),
        chance_seeds=chance_seeds.astype(np.int64),
        seat_seeds=seat_seeds.astype(np.int64, order="C"),
        starts=ruleset.kernel.initial_state if starts is None else address_of(starts),
        start_stride=0 if starts is None else starts.itemsize,
        states=address_of(states),
        scores=scores,
        ranks=ranks,
        lengths=lengths,
        periods=periods,
        log=log,
        recorded=record,
        streams=np.empty(games if choosers else 1, dtype_of(Streams)),
        streams_stride=int(bool(choosers)),
        waiting=waiting,
        move_seeds=move_seeds,
        moves=moves,
    )

    def play_until(count: int, step: Callable[[], None], once: bool = False) -> None:
        match.count = count
        while match.done < count:
            step()
            logged.append(log[: match.logged].astype(np.int64 if choosers else np.int16))
            match.logged = 0
            if once:
                return

    rows, where, hurry = np.arange(games), addresses(states), partial(advance, match, EFFORT_PER_CALL)
    while len(rows):
        point(match, rows=rows)
        match.done, waiting[rows] = 0, NONE
        while match.done < len(rows):
            row = rows[match.done]
            if stopwatch and stopwatch.is_due(seating := seatings[row].tolist()):
                before = lengths[row]
                play_until(match.done + 1, partial(_time_actions, match, stopwatch))
                stopwatch.charge(seating, int(lengths[row] - before) + CALIBRATIONS)
                continue
            if not (stopwatch and stopwatch.untimed):
                play_until(len(rows), hurry, once=True)
            play_until(min(match.done + 1, len(rows)), hurry)  # to the end of the game under way
        rows = rows[waiting[rows] != NONE]
        for index, choose in choosers.items():
            if len(theirs := rows[seatings[rows, waiting[rows]] == index]):
                notify(int(waiting[theirs[0]]), int(lengths[theirs[0]]))
                ask = partial(choose, where[theirs], move_seeds[theirs])
                moves[theirs] = stopwatch.call(index, ask, len(theirs)) if stopwatch else ask()
    entries = np.concatenate(logged)
    entries = entries[np.argsort(entries >> 16, kind="stable")] if choosers else entries
    actions = np.split(entries.astype(np.int16, copy=False), np.cumsum(lengths[:record]))[:-1]
    return Played(scores, ranks, lengths, periods, states, actions, stopwatch.take() if stopwatch else {})


def _time_actions(match: Match, stopwatch: Stopwatch) -> None:
    """Play on, one action to a call. What a call costs when it plays none is taken off."""
    native, address = advance.native, address_of(match)

    def timed(effort: int) -> tuple[float, float]:
        cpu, wall = thread_time(), perf_counter()
        native(address, effort)
        wall = perf_counter() - wall
        return thread_time() - cpu, wall

    idle_cpu, idle_wall = map(median, zip(*(timed(0) for _ in range(CALIBRATIONS)), strict=True))
    while match.done < match.count and match.logged < EFFORT_PER_CALL:
        match.decider = NONE
        cpu, wall = timed(1)
        if match.decider != NONE:
            stopwatch.add(match.decider, Time(1, cpu - idle_cpu, wall - idle_wall))
