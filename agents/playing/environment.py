"""Thousands of games stepped in one call, for training learners of your own."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyspiel

from durbar.agents.agent import compiled
from durbar.agents.player import Player, decide
from durbar.agents.playing.match import EFFORT_PER_CALL
from durbar.agents.registry import load_agent
from durbar.engine import load_game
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
from durbar.engine.games import any_game
from durbar.engine.inputs import InputError
from durbar.engine.kernel import (
    CHANCE,
    MAX_CHOICES,
    MAX_SEATS,
    TERMINAL,
    Kernel,
    apply,
    legal_actions,
    observe,
    sample_chance,
    standings,
    to_move,
    win_shares,
)
from durbar.engine.position import IllegalActionError, Position
from durbar.engine.randomness import Random, reseed
from durbar.engine.ruleset import Ruleset


class Step(NamedTuple):
    """Where each game stands. The arrays are new at every step, so they can be kept."""

    observations: np.ndarray  # (games, observation size), float32, from the mover's seat
    legal: np.ndarray  # (games, actions), bool
    movers: np.ndarray  # (games,): the seat that acts next
    rewards: np.ndarray  # (games, players), by seat: share of the win minus 1/players where `done`, else 0
    done: np.ndarray  # (games,), bool: the game ended, and the first three fields show the next one
    scores: np.ndarray  # (games, players), by seat: the final points where `done`, else 0


class Streams(Record):
    """The randomness of one game under way."""

    played: Int64
    chance: Random
    choices: Array[Random] = array(MAX_SEATS)


class Environment(Record):
    """A `BatchedEnvironment` as compiled code sees it."""

    game: Kernel
    players: Array[Player] = array(MAX_SEATS)  # an `effort` of 0 marks a seat that the caller plays
    seed: Int64
    games: Int64
    states: Address
    streams: Array[Streams] = pointer()
    actions: Array[Int64] = pointer()
    # The fields of `Step`.
    observations: Array[Float32] = pointer()
    legal: Array[Bool] = pointer()
    movers: Array[Int64] = pointer()
    rewards: Array[Float32] = pointer()
    done: Array[Bool] = pointer()
    scores: Array[Float32] = pointer()


@entry
def advance(env: Environment, first: int, is_reset: int) -> int:
    """Step games from `first` on, for a while. Returns the next one to step."""
    game, effort, actions = env.game, 0, ints(MAX_CHOICES)
    for row in range(first, env.games):
        if effort > EFFORT_PER_CALL:
            return row
        state, streams = env.states + row * game.state_size, env.streams[row]
        mover = deal(env, row) if is_reset else apply(game, state, env.actions[row])
        while mover < 0 or env.players[mover].effort:
            if mover == TERMINAL:
                if not (is_reset or env.done[row]):  # a game in which the caller had no move is not its concern
                    pay(env, row)
                mover = deal(env, row)
            elif mover == CHANCE:
                mover = apply(game, state, sample_chance(game, state, streams.chance))
            else:
                player, count = env.players[mover], legal_actions(game, state, actions)
                mover = apply(game, state, decide(player, game, state, actions, count, streams.choices[mover]))
                effort += player.effort
        env.movers[row] = mover
        observe(game, state, mover, tail(env.observations, row * game.observation_size))
        legal = tail(env.legal, row * game.action_count)
        clear_bytes(legal, game.action_count)
        for index in range(legal_actions(game, state, actions)):
            legal[actions[index]] = True
    return env.games


@rule
def deal(env: Environment, row: int) -> int:
    """Start the next game in `row`. Its luck depends only on the seed, the row and the games before it there."""
    game, streams = env.game, env.streams[row]
    streams.played += 1
    luck = scramble(scramble(env.seed, row), streams.played)
    reseed(streams.chance, luck)
    for seat in range(game.players):
        reseed(streams.choices[seat], scramble(~luck, seat))
    copy_bytes(env.states + row * game.state_size, game.initial_state, game.state_size)
    return to_move(game, game.initial_state)


@rule
def pay(env: Environment, row: int) -> None:
    game, shares, scores = env.game, floats(MAX_SEATS), floats(MAX_SEATS)
    env.done[row] = True
    win_shares(game, env.states + row * game.state_size, shares)
    standings(game, env.states + row * game.state_size, scores, ints(MAX_SEATS))
    for seat in range(game.players):
        env.rewards[row * game.players + seat] = shares[seat] - 1 / game.players
        env.scores[row * game.players + seat] = scores[seat]


def point(record: Record, **arrays: np.ndarray) -> None:
    """Aim the record's pointers at NumPy arrays."""
    for name, values in arrays.items():
        setattr(record, name, values)


def compiled_game(game: str | pyspiel.Game) -> pyspiel.Game:
    """One of Durbar's games, given as itself or by its string."""
    loaded = load_game(game) if isinstance(game, str) else game
    any_game(loaded).compiled()
    return loaded


def check_seed(seed: int) -> int:
    if not (isinstance(seed, int | np.integer) and 0 <= seed < 2**63):
        raise InputError(f"the seed must be a whole number from 0 to 2**63 - 1, not {seed!r}")
    return int(seed)


class BatchedEnvironment:
    """`games` games at once. Chance is resolved inside, and a game that ends is replaced by a new one.

    `agents` gives seats to built-in agents, as in `{1: "heuristic"}`. The caller acts for all the other seats.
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
        self._agents = {spec: load_agent(spec, self.game) for spec in dict.fromkeys(agents.values())}
        self._states = np.zeros(games, dtype_of(ruleset.state_type))
        self._streams = np.zeros(games, dtype_of(Streams))
        self._record = Environment(
            game=ruleset.kernel, games=games, states=address_of(self._states), streams=self._streams
        )
        self._record.seed = check_seed(seed)
        for seat, spec in agents.items():
            self._record.players[int(seat)] = compiled(self._agents[spec])
        self._legal: np.ndarray | None = None

    def reset(self, seed: int | None = None) -> Step:
        """Start new games everywhere: the next ones, or those that `seed` always begins with."""
        if seed is not None:
            self._record.seed = check_seed(seed)
            self._streams["played"] = 0
        return self._advance(is_reset=True)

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
        self._record.actions = actions
        return self._advance(is_reset=False)

    def state(self, index: int) -> pyspiel.State:
        """A copy of one game as an OpenSpiel state, to look at or to search from. Its history is empty."""
        self._require_games()
        state = self.game.new_initial_state()
        state.position = Position(self.game.ruleset, self._states[index].tobytes())
        return state

    def records(self) -> np.ndarray:
        """A copy of every game's state, as a structured array whose fields are those of the game's `state.py`."""
        self._require_games()
        return np.frombuffer(bytearray(self._states.tobytes()), self._states.dtype)

    def _require_games(self) -> np.ndarray:
        if self._legal is None:
            raise InputError("there are no games under way; call reset() first")
        return self._legal

    def _advance(self, is_reset: bool) -> Step:
        games, self._legal = self.games, None  # stays None if Ctrl-C leaves only some games stepped
        step = Step(
            observations=np.empty((games, self.observation_size), np.float32),
            legal=np.empty((games, self.action_count), bool),
            movers=np.empty(games, np.int64),
            rewards=np.zeros((games, self.players), np.float32),
            done=np.zeros(games, bool),
            scores=np.zeros((games, self.players), np.float32),
        )
        point(self._record, **step._asdict())
        row = 0
        while row < games:
            row = advance(self._record, row, int(is_reset))
        self._legal = step.legal.copy()  # kernels check nothing, so the check must not rest on the caller's array
        return step
