"""Playing given positions on, on common random numbers, to compare what was done to them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from durbar.agents.agent import Agent, compiled
from durbar.agents.playbook import playbook_for
from durbar.agents.player import WAIT, Player, decide
from durbar.agents.playing.deferring import StandIn
from durbar.agents.playing.match import EFFORT_PER_CALL
from durbar.agents.searches.chance import ChanceSampler, draw_outcome, restart
from durbar.agents.searches.leaf import LEADS, VALUES, final_values
from durbar.engine.compiled import (
    Address,
    Array,
    Bool,
    Float64,
    Int64,
    Record,
    address_of,
    dtype_of,
    entry,
    ints,
    pointer,
    rule,
    scramble,
    tail,
)
from durbar.engine.kernel import (
    CHANCE,
    MAX_CHOICES,
    TERMINAL,
    Kernel,
    apply,
    check_length,
    legal_actions,
    period,
    to_move,
)
from durbar.engine.randomness import Random, reseed
from durbar.engine.ruleset import Ruleset

LIGHT_SEARCH = 32  # simulations


class Progress(Record):
    """Of one game."""

    chance: ChanceSampler
    random: Random
    choices: Int64
    played: Int64  # actions
    is_waiting: Bool


class Rollouts(Record):
    game: Kernel
    stream: Address  # see `ChanceSampler`
    progress: Array[Progress] = pointer()
    progress_stride: Int64  # 0 if no game can wait, so that one will do for all
    players: Array[Player] = pointer()
    seatings: Array[Int64] = pointer()  # by game and seat
    opener: Player  # makes the first choices of each game, whoever's they are
    opening: Int64  # how many
    until: Int64  # a period, at whose first decision to stop; 0 for none
    until_seats: Array[Int64] = pointer()  # by game: the seat whose decision that must be, or -1
    count: Int64
    states: Address
    seeds: Array[Int64] = pointer()
    values: Array[Float64] = pointer()
    is_over: Array[Bool] = pointer()
    is_done: Array[Bool] = pointer()  # over, or stopped


class Seat(NamedTuple):
    agent: Agent
    ban: str = ""  # one of the game's `Levers.bans`


class Ends(NamedTuple):
    """Of games that are over; zeros for those that were stopped."""

    wins: np.ndarray  # (games, players)
    leads: np.ndarray  # points better than the table's mean
    is_over: np.ndarray


@entry
def roll_on(rollouts: Rollouts, first: int) -> int:
    """Play games from `first` on, for a while. Returns the next one."""
    game, effort = rollouts.game, 0
    for row in range(first, rollouts.count):
        if effort > EFFORT_PER_CALL:
            return row
        if not rollouts.is_done[row]:
            effort += roll_one(rollouts, row, rollouts.states + row * game.state_size)
    return rollouts.count


@rule
def roll_one(rollouts: Rollouts, row: int, state: int) -> int:
    game, actions, effort = rollouts.game, ints(MAX_CHOICES), 0
    own = rollouts.progress[row * rollouts.progress_stride]
    if not own.is_waiting:
        begin(own, rollouts.stream, rollouts.seeds[row])
    mover = to_move(game, state)
    while mover != TERMINAL:
        if mover == CHANCE:
            action = draw_outcome(own.chance, game, state)
        elif rollouts.until and period(game, state) >= rollouts.until and rollouts.until_seats[row] in (-1, mover):
            break
        else:
            seated = rollouts.players[rollouts.seatings[row * game.players + mover]]
            player = rollouts.opener if own.choices < rollouts.opening else seated
            count = legal_actions(game, state, actions)
            action = decide(player, game, state, actions, count, own.random)
            effort += player.effort
            own.is_waiting = action == WAIT
            if own.is_waiting:
                return effort
            own.choices += count > 1
        mover = apply(game, state, action)
        own.played += 1
        check_length(game, own.played)
    if mover == TERMINAL:
        final_values(game, state, 1.0, tail(rollouts.values, row * VALUES))
    rollouts.is_over[row] = mover == TERMINAL
    rollouts.is_done[row] = True
    return effort


@rule
def begin(own: Progress, stream: int, seed: int) -> None:
    own.chance.stream = stream
    restart(own.chance, seed, 0)
    reseed(own.random, scramble(seed, -1))
    own.choices = 0
    own.played = 0


def roll_out(
    ruleset: Ruleset[Any, Any],
    states: np.ndarray,
    seeds: np.ndarray,
    seats: Sequence[Seat],
    seatings: np.ndarray | int = 0,
    *,
    opener: Agent | None = None,
    opening: int = 0,
    until: int = 0,
    until_seats: np.ndarray | int = -1,
    show: Callable[[int, int], None] = lambda done, count: None,
) -> Ends:
    """Play each of `states` on, in place. Games with equal `seeds` draw the same numbers, and others are independent.

    `seatings` (games, players) are indices into `seats`. `show` is told how many games are done.
    """
    count, playbook = len(states), playbook_for(ruleset)
    agents = [seat.agent for seat in seats] + ([opener] if opener else [])
    stand_ins = {agent: StandIn(agent.chooser, states, ruleset.action_count) for agent in agents if agent.chooser}

    def player(agent: Agent, ban: str = "") -> Player:
        plain = stand_ins[agent].player if agent in stand_ins else compiled(agent)
        return agent.banned(plain, ban) if ban else plain

    values, is_over, is_done = np.zeros((count, VALUES)), np.zeros(count, bool), np.zeros(count, bool)
    rollouts = Rollouts(
        game=ruleset.kernel,
        stream=playbook.features.stream.address if playbook and playbook.features else 0,
        progress=np.zeros(count if stand_ins else 1, dtype_of(Progress)),
        progress_stride=int(bool(stand_ins)),
        players=np.frombuffer(bytearray().join(bytes(player(*seat)) for seat in seats), dtype_of(Player)),
        seatings=np.zeros((count, ruleset.players), np.int64) + seatings,
        opener=player(opener) if opener else Player(),
        opening=opening,
        until=until,
        until_seats=np.zeros(count, np.int64) + until_seats,
        count=count,
        states=address_of(states),
        seeds=seeds.astype(np.int64),
        values=values,
        is_over=is_over,
        is_done=is_done,
    )
    while not is_done.all():
        row = 0
        while row < count:
            row = roll_on(rollouts, row)
            show(int(is_done.sum()), count)
        for stand_in in stand_ins.values():
            stand_in.answer()
    leads = agents[0].about.sign * values[:, LEADS : LEADS + ruleset.players]
    return Ends(values[:, : ruleset.players], leads, is_over)


def copies(ruleset: Ruleset[Any, Any], state: Any, count: int) -> np.ndarray:
    """Of a state's record, as an array."""
    return np.frombuffer(bytearray(bytes(state) * count), dtype_of(ruleset.state_type))


def copied(records: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """As bytes, since NumPy would copy field by field, which is slow and leaves the padding unset."""
    return np.array(records.view(np.uint8).reshape(len(records), -1)[rows]).reshape(-1).view(records.dtype)


def quick_agents(agent: Agent) -> tuple[Agent, Agent]:
    """The agent without its search, and with a light one."""
    return agent.without_search(), agent.with_simulations(min(agent.simulations, LIGHT_SEARCH))
