"""Thousands of games stepped in one call, for training learners of your own."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple

import numpy as np
import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.player import Player, decide
from durbar.agents.playing.match import EFFORT_PER_CALL, Streams, addresses, play_games, player_or_chooser
from durbar.agents.playing.rollouts import copied
from durbar.agents.registry import load_agent
from durbar.agents.searches.batched import point
from durbar.engine.adapter.openspiel import position_of
from durbar.engine.adapter.position import IllegalActionError, Position
from durbar.engine.compiled import (
    Address,
    Array,
    Bool,
    Float32,
    Int64,
    Record,
    address_of,
    array,
    clear_bytes,
    copy_bytes,
    dtype_of,
    entry,
    floats,
    ints,
    pointer,
    rule,
    scramble,
    tail,
)
from durbar.engine.games import any_game, is_state_of
from durbar.engine.inputs import InputError
from durbar.engine.kernel import (
    CHANCE,
    MAX_CHOICES,
    MAX_SEATS,
    TERMINAL,
    Kernel,
    apply,
    check_length,
    legal_actions,
    observe,
    sample_chance,
    standings,
    to_move,
    win_shares,
)
from durbar.engine.loading.positions import game_or_position
from durbar.engine.loading.usercode import search_folders
from durbar.engine.randomness import Random, next_bits, reseed
from durbar.engine.ruleset import Ruleset

DEAL, GO_ON = -1, -2  # in place of an action: start a new game, or go on from the state as it is


class Step(NamedTuple):
    """Where each game stands. The arrays are new at every step, so they can be kept."""

    observations: np.ndarray  # (games, observation size), float32, from the mover's seat
    legal: np.ndarray  # (games, actions), bool
    movers: np.ndarray  # (games,): the seat that acts next
    rewards: np.ndarray  # (games, players), by seat: share of the win minus 1/players where `done`, else 0
    done: np.ndarray  # (games,), bool: the game ended, and the first three fields show the next one
    scores: np.ndarray  # (games, players), by seat: the final points where `done`, else 0


class Ending(NamedTuple):
    rewards: np.ndarray  # (games, players), as in a `Step`
    scores: np.ndarray


class Environment(Record):
    """A `BatchedEnvironment` as compiled code sees it."""

    game: Kernel
    players: Array[Player] = array(MAX_SEATS)  # an `effort` of 0 marks a seat that Python plays
    is_model: Array[Bool] = array(MAX_SEATS)  # such a seat is a model's, and not the caller's
    seed: Int64
    rows: Array[Int64] = pointer()  # the games to step
    count: Int64
    states: Address
    streams: Array[Streams] = pointer()
    played: Array[Int64] = pointer()  # games begun in each row
    actions: Array[Int64] = pointer()  # or DEAL, or GO_ON
    lucks: Array[Int64] = pointer()  # for a model's decision
    is_reset: Bool  # a game that ends before the caller has had a move is not its concern
    # The fields of `Step`.
    observations: Array[Float32] = pointer()
    legal: Array[Bool] = pointer()
    movers: Array[Int64] = pointer()
    rewards: Array[Float32] = pointer()
    done: Array[Bool] = pointer()
    scores: Array[Float32] = pointer()


@entry
def advance(env: Environment, first: int) -> int:
    """Step `rows` from `first` on, for a while. Returns the next one to step."""
    game, effort, actions = env.game, 0, ints(MAX_CHOICES)
    for index in range(first, env.count):
        if effort > EFFORT_PER_CALL:
            return index
        row = env.rows[index]
        state, streams, action = env.states + row * game.state_size, env.streams[row], env.actions[row]
        mover = (
            deal(env, row)
            if action == DEAL
            else to_move(game, state)
            if action == GO_ON
            else apply(game, state, action)
        )
        played = 0
        while mover < 0 or env.players[mover].effort or is_forced_model(env, state, mover, actions):
            check_length(game, played)
            played += 1
            if mover == TERMINAL:
                played = 0
                if not (env.is_reset or env.done[row]):
                    pay(env, row)
                mover = deal(env, row)
            elif mover == CHANCE:
                mover = apply(game, state, sample_chance(game, state, streams.chance))
            else:
                player, count = env.players[mover], legal_actions(game, state, actions)
                mover = apply(game, state, decide(player, game, state, actions, count, streams.choices[mover]))
                effort += player.effort
        env.movers[row] = mover
        if env.is_model[mover]:
            env.lucks[row] = next_bits(streams.choices[mover])
            continue
        observe(game, state, mover, tail(env.observations, row * game.observation_size))
        legal = tail(env.legal, row * game.action_count)
        clear_bytes(legal, game.action_count)
        for choice in range(legal_actions(game, state, actions)):
            legal[actions[choice]] = True
    return env.count


@rule
def is_forced_model(env: Environment, state: int, mover: int, actions: Array[int]) -> bool:
    return env.is_model[mover] and legal_actions(env.game, state, actions) == 1


@rule
def deal(env: Environment, row: int) -> int:
    game = env.game
    draw_luck(env, row)
    copy_bytes(env.states + row * game.state_size, game.initial_state, game.state_size)
    return to_move(game, game.initial_state)


@entry
def draw_luck(env: Environment, row: int) -> None:
    """A game's luck depends only on the seed, its row and the games before it there."""
    env.played[row] += 1
    luck = scramble(scramble(env.seed, row), env.played[row])
    reseed(env.streams[row].chance, luck)
    for seat in range(env.game.players):
        reseed(env.streams[row].choices[seat], scramble(~luck, seat))


@entry
def decide_all(
    game: Kernel, player: Player, states: Array[int], lucks: Array[int], count: int, out: Array[int]
) -> None:
    actions, random = ints(MAX_CHOICES), Random()
    for row in range(count):
        reseed(random, lucks[row])
        out[row] = decide(player, game, states[row], actions, legal_actions(game, states[row], actions), random)


@rule
def pay(env: Environment, row: int) -> None:
    game, shares, scores = env.game, floats(MAX_SEATS), floats(MAX_SEATS)
    env.done[row] = True
    win_shares(game, env.states + row * game.state_size, shares)
    standings(game, env.states + row * game.state_size, scores, ints(MAX_SEATS))
    for seat in range(game.players):
        env.rewards[row * game.players + seat] = shares[seat] - 1 / game.players
        env.scores[row * game.players + seat] = scores[seat]


def records_of(states: Sequence[pyspiel.State], ruleset: Ruleset[Any, Any], place: str) -> np.ndarray:
    for index, state in enumerate(states):
        if not is_state_of(state, ruleset):
            found = position.ruleset.spec if (position := position_of(state)) else "another kind"
            raise InputError(f"{place}: state {index} is of {found}, not of {ruleset.spec}")
    records = bytearray().join(bytes(state.position.state) for state in states)
    return np.frombuffer(records, dtype_of(ruleset.state_type))


def compiled_game(game: str | pyspiel.Game) -> pyspiel.Game:
    """One of Durbar's games, given as itself, by its string, or by a position to start from."""
    loaded = game_or_position(game)
    any_game(loaded).compiled()
    return loaded


def check_seed(seed: int) -> int:
    if not (isinstance(seed, int | np.integer) and 0 <= seed < 2**63):
        raise InputError(f"the seed must be a whole number from 0 to 2**63 - 1, not {seed!r}")
    return int(seed)


class BatchedEnvironment:
    """`games` games at once. Chance is resolved inside, and a game that ends is replaced by a new one.

    `agents` gives seats to built-in agents or to models, as in `{1: "heuristic"}`. The caller acts for the rest.
    """

    def __init__(
        self, game: str | pyspiel.Game, games: int, *, agents: Mapping[int, str] | None = None, seed: int = 0
    ) -> None:
        self.game, self.games, agents = compiled_game(game), games, agents or {}
        ruleset: Ruleset[Any, Any] = self.game.ruleset
        self.players, self.action_count = ruleset.players, ruleset.action_count
        self.observation_size = ruleset.observation_size
        if not (isinstance(games, int | np.integer) and games >= 1):
            raise InputError(f"games must be a whole number from 1 up, not {games!r}")
        if strange := [seat for seat in agents if seat not in range(self.players)]:
            raise InputError(f"agents: there is no seat {strange[0]!r}; seats run from 0 to {self.players - 1}")
        if len(agents) == self.players:
            raise InputError("agents: every seat is taken; leave one out to play it yourself, or use `durbar run`")
        self._loaded: dict[str, Agent] = {}
        self._seated = {int(seat): player_or_chooser(self._agent(spec)) for seat, spec in agents.items()}
        self._hold(np.zeros(games, dtype_of(ruleset.state_type)), np.zeros(games, dtype_of(Streams)), check_seed(seed))

    def reset(self, seed: int | None = None, *, states: Sequence[pyspiel.State] | None = None) -> Step:
        """Start new games everywhere: the next ones, or those that `seed` always begins with.

        `states` are positions to start from: one for each game, or one for all. Later games start at the beginning.
        """
        if states is not None:
            states = [states] if isinstance(states, pyspiel.State) else list(states)
            if len(states) not in (1, self.games):
                raise InputError(f"reset needs 1 state or {self.games}, not {len(states)}")
            records = records_of(states, self.game.ruleset, "reset")
            if over := [index for index, state in enumerate(states) if state.is_terminal()]:
                raise InputError(f"reset: state {over[0]} is the end of a game, so there is nothing to play")
        if seed is not None:
            self._record.seed, self._played[:] = check_seed(seed), 0
        if states is None:
            return self._advance(np.full(self.games, DEAL), is_reset=True)
        self._states.view(np.uint8).reshape(self.games, -1)[:] = records.view(np.uint8).reshape(len(states), -1)
        return self._go_on(with_new_luck=True)

    def step(self, actions: Any) -> Step:
        """Play one action in every game, and go on until the caller is to move again, even with one legal action."""
        legal, actions = self._require_games(), np.asarray(actions)
        if actions.shape != (self.games,) or actions.dtype.kind not in "iu":
            raise InputError(f"step needs {self.games} whole numbers, not {actions.dtype} of shape {actions.shape}")
        actions = actions.astype(np.int64)
        within = actions.clip(0, self.action_count - 1)
        if not (allowed := legal[np.arange(self.games), within] & (within == actions)).all():
            row = int(allowed.argmin())
            raise IllegalActionError(
                f"game {row}: action {actions[row]} is illegal; legal now: {np.flatnonzero(legal[row]).tolist()}. "
                "No game has moved"
            )
        return self._advance(actions)

    def copy(self, rows: Any = None, *, seed: int | None = None) -> "BatchedEnvironment":
        """A new environment with copies of these games, in that order; a row may be named many times.

        With a `seed` each copy gets luck of its own, as search needs. Without, it will meet what its original would.
        """
        self._require_games()
        rows = np.arange(self.games) if rows is None else np.asarray(rows)
        if (
            rows.ndim != 1
            or not rows.size
            or rows.dtype.kind not in "iu"
            or not 0 <= rows.min() <= rows.max() < self.games
        ):
            raise InputError(f"copy needs a list of rows, each from 0 to {self.games - 1}")
        other = copy(self)
        other.games = len(rows)
        other._hold(
            copied(self._states, rows),
            copied(self._streams, rows),
            self._record.seed if seed is None else check_seed(seed),
        )
        other._played[:] = self._played[rows] * (seed is None)
        other._go_on(with_new_luck=seed is not None)
        return other

    def look(self) -> Step:
        """Where each game stands now, with nothing `done`."""
        self._require_games()
        return self._go_on(with_new_luck=False)

    def suggest(self, agent: str, *, seed: int = 0) -> np.ndarray:
        """The action that `agent` would take in each game. No game moves."""
        self._require_games()
        player, where, lucks = player_or_chooser(self._agent(agent)), addresses(self._states), self._lucks(seed, 0)
        if callable(player):
            return player(where, lucks)
        actions, size = np.empty(self.games, np.int64), max(1, EFFORT_PER_CALL // player.effort)
        for part in (slice(start, start + size) for start in range(0, self.games, size)):
            arguments = self.game.ruleset.kernel, player, where[part], lucks[part], len(where[part]), actions[part]
            decide_all.native(*map(address_of, arguments))
        return actions

    def play_out(self, agent: str, *, seed: int = 0) -> Ending:
        """Play copies of the games to their ends, with `agent` in the caller's seats, on luck drawn from `seed`."""
        self._require_games()
        seats, own = range(self.players), player_or_chooser(self._agent(agent))
        players = [own, *self._seated.values()]
        seating = [1 + list(self._seated).index(seat) if seat in self._seated else 0 for seat in seats]
        seeds = self._lucks(seed, 0), np.stack([self._lucks(seed, 1 + seat) for seat in seats], axis=1)
        played = play_games(self.game.ruleset, players, np.tile(seating, (self.games, 1)), *seeds, starts=self._states)
        first = played.ranks == 1
        rewards = first / first.sum(axis=1, keepdims=True) - 1 / self.players
        return Ending(rewards.astype(np.float32), played.scores.astype(np.float32))

    def state(self, index: int) -> pyspiel.State:
        """A copy of one game as an OpenSpiel state, to look at or to search from. Its history is empty."""
        self._require_games()
        state = self.game.new_initial_state()
        state.position = Position(self.game.ruleset, self._states[index].tobytes())
        return state

    def records(self) -> np.ndarray:
        """A copy of every game's state, as a structured array whose fields are those of the game's `state.py`."""
        self._require_games()
        return copied(self._states)

    def _require_games(self) -> np.ndarray:
        if self._legal is None:
            raise InputError("there are no games under way; call reset() first")
        return self._legal

    def _agent(self, spec: str) -> Agent:
        if spec not in self._loaded:
            self._loaded[spec] = load_agent(spec, self.game, search_folders())
        return self._loaded[spec]

    def _lucks(self, seed: int, stream: int) -> np.ndarray:
        rows: Any = np.arange(self.games, dtype=np.uint64)
        return np.asarray(scramble(scramble(check_seed(seed), stream), rows)).astype(np.int64)

    def _hold(self, states: np.ndarray, streams: np.ndarray, seed: int) -> None:
        self._states, self._streams, self._played = states, streams, np.zeros(self.games, np.int64)
        self._record = Environment(game=self.game.ruleset.kernel, seed=seed, states=address_of(states))
        point(self._record, streams=streams, played=self._played)
        for seat, player in self._seated.items():
            self._record.players[seat] = Player() if callable(player) else player
            self._record.is_model[seat] = callable(player)
        self._legal: np.ndarray | None = None

    def _go_on(self, with_new_luck: bool) -> Step:
        for row in range(self.games * with_new_luck):
            draw_luck.native(address_of(self._record), row)
        return self._advance(np.full(self.games, GO_ON))

    def _advance(self, actions: np.ndarray, is_reset: bool = False) -> Step:
        games, self._legal = self.games, None  # stays None if Ctrl-C leaves only some games stepped
        step = Step(
            observations=np.empty((games, self.observation_size), np.float32),
            legal=np.empty((games, self.action_count), bool),
            movers=np.empty(games, np.int64),
            rewards=np.zeros((games, self.players), np.float32),
            done=np.zeros(games, bool),
            scores=np.zeros((games, self.players), np.float32),
        )
        record, rows, lucks = self._record, np.arange(games), np.empty(games, np.int64)
        point(record, actions=actions, lucks=lucks, **step._asdict())
        models = {seat: player for seat, player in self._seated.items() if callable(player)}
        while len(rows):
            point(record, rows=rows)
            record.count, record.is_reset, done = len(rows), is_reset, 0
            while done < len(rows):
                done = advance(record, done)
            rows = rows[np.isin(step.movers[rows], list(models))] if models else rows[:0]
            for choose in dict.fromkeys(models.values()):  # one call for all the seats of a model
                theirs = rows[np.isin(step.movers[rows], [seat for seat in models if models[seat] == choose])]
                actions[theirs] = choose(addresses(self._states)[theirs], lucks[theirs])
        self._legal = step.legal.copy()  # kernels check nothing, so the check must not rest on the caller's array
        return step
