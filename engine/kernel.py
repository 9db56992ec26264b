"""Any game, as compiled code sees it. Search and the match loop use only this, so they compile once for all games."""

from durbar.engine.compiled import (
    Address,
    Array,
    Float32,
    Float64,
    Int64,
    Record,
    array,
    at,
    call,
    clear_bytes,
    copy_bytes,
    floats,
    ints,
    rule,
)
from durbar.engine.inputs import InputError
from durbar.engine.randomness import Random, uniform

CHANCE, TERMINAL = -1, -4  # who moves when no seat does; OpenSpiel's numbers
MAX_SEATS = 8
MAX_CHOICES = 256  # legal actions, or chance outcomes, in one position
MAX_ACTIONS = 32_767  # action numbers, or outcome numbers, since logs hold them as Int16
LARGEST = 1e300  # score
ODDS_TOLERANCE = 1e-6  # in their sum, so that 0.1666667 will do for a sixth


class RulesError(InputError):
    """A game's own code has failed, or has broken what `Ruleset` asks of it."""


class Room(Record):
    """Where a user's game writes its answers, to be checked before they reach arrays of the stated sizes."""

    numbers: Array[Int64] = array(4 * MAX_ACTIONS)
    fractions: Array[Float64] = array(4 * MAX_ACTIONS)


ROOM = Room()  # one will do, since compiled code holds the GIL
_TOO_MANY = f"a position must have from 1 to {MAX_CHOICES} legal actions or outcomes; split a larger choice in two"
_OUT_OF_RANGE = "legal actions must lie below action_count, and chance outcomes below outcome_count"
_NO_SUCH_SEAT = "to_move and apply must return a seat below the number of players, CHANCE or TERMINAL"
_BAD_ODDS = "the odds of the chance outcomes must each be 0 or more, and add up to 1"
_BAD_SCORE = "standings gave NaN or infinity as a score; each must be a finite number"
_ENDLESS = (
    "a game has gone past its stated length, max_decisions and max_chance_events together; raise those, or add a rule "
    "that ends every game"
)


class Kernel(Record):
    """One variant's rules record, and the addresses of its game's entry points (described in `Ruleset`)."""

    players: Int64
    state_size: Int64
    action_count: Int64
    observation_size: Int64
    rules: Address
    initial_state: Address
    to_move: Address
    legal_actions: Address
    chance_outcomes: Address
    sample_chance: Address
    apply: Address
    standings: Address
    period: Address
    turn: Address
    observe: Address
    outcome_count: Int64
    room: Address  # 0 for a game that runs unchecked
    longest: Int64  # the most actions in a game, with chance's


@rule
def to_move(game: Kernel, state: int) -> int:
    return _mover(game, call(game.to_move, state, game.rules))


@rule
def legal_actions(game: Kernel, state: int, actions: Array[int]) -> int:
    if game.room == 0:
        return call(game.legal_actions, state, game.rules, actions)
    count = call(game.legal_actions, state, game.rules, at(Room, game.room).numbers)
    return _take_choices(game, count, game.action_count, actions)


@rule
def chance_outcomes(game: Kernel, state: int, outcomes: Array[int], odds: Array[float]) -> int:
    if game.room == 0:
        return call(game.chance_outcomes, state, game.rules, outcomes, odds)
    room = at(Room, game.room)
    count = call(game.chance_outcomes, state, game.rules, room.numbers, room.fractions)
    copy_bytes(odds, room.fractions, 8 * _take_choices(game, count, game.outcome_count, outcomes))
    total = 0.0
    for index in range(count):
        if odds[index] < 0:
            raise RulesError(_BAD_ODDS)
        total += odds[index]
    if not abs(total - 1) <= ODDS_TOLERANCE:
        raise RulesError(_BAD_ODDS)
    return count


@rule
def _take_choices(game: Kernel, count: int, limit: int, choices: Array[int]) -> int:
    if not 1 <= count <= MAX_CHOICES:
        raise RulesError(_TOO_MANY)
    for index in range(count):
        choices[index] = at(Room, game.room).numbers[index]
        if not 0 <= choices[index] < limit:
            raise RulesError(_OUT_OF_RANGE)
    return count


@rule
def _mover(game: Kernel, mover: int) -> int:
    if game.room and not (CHANCE <= mover < game.players or mover == TERMINAL):
        raise RulesError(_NO_SUCH_SEAT)
    return mover


@rule
def apply(game: Kernel, state: int, action: int) -> int:
    return _mover(game, call(game.apply, state, game.rules, action))


@rule
def check_length(game: Kernel, played: int) -> None:
    """For every loop that plays to the end, since compiled code cannot be interrupted."""
    if game.room and played > game.longest:
        raise RulesError(_ENDLESS)


@rule
def period(game: Kernel, state: int) -> int:
    return call(game.period, state, game.rules)


@rule
def turn_mark(game: Kernel, state: int) -> int:
    return call(game.turn, state, game.rules) if game.turn else to_move(game, state) - CHANCE


@rule
def begins_turn(last_mark: int, mark: int) -> bool:
    return mark != 0 and mark != last_mark


@rule
def standings(game: Kernel, state: int, scores: Array[float], ranks: Array[int]) -> None:
    if game.room == 0:
        call(game.standings, state, game.rules, scores, ranks)
        return
    room = at(Room, game.room)
    clear_bytes(room.fractions, 8 * MAX_SEATS)
    clear_bytes(room.numbers, 8 * MAX_SEATS)
    call(game.standings, state, game.rules, room.fractions, room.numbers)
    copy_bytes(scores, room.fractions, 8 * game.players)
    copy_bytes(ranks, room.numbers, 8 * game.players)
    for seat in range(game.players):
        if not abs(scores[seat]) <= LARGEST:
            raise RulesError(_BAD_SCORE)


@rule
def observe(game: Kernel, state: int, seat: int, tensor: Array[Float32]) -> None:
    clear_bytes(tensor, 4 * game.observation_size)
    call(game.observe, state, game.rules, seat, tensor)


@rule
def sample_chance(game: Kernel, state: int, random: Random) -> int:
    if game.sample_chance:
        return call(game.sample_chance, state, game.rules, random)
    outcomes, odds = ints(MAX_CHOICES), floats(MAX_CHOICES)
    return outcomes[pick(odds, chance_outcomes(game, state, outcomes, odds), random)]


@rule
def pick(odds: Array[float], count: int, random: Random) -> int:
    """An index drawn with the given odds."""
    left = uniform(random)
    for index in range(count - 1):
        left -= odds[index]
        if left < 0:
            return index
    return count - 1


@rule
def win_shares(game: Kernel, state: int, shares: Array[float]) -> None:
    """Each seat's share of the win in a finished game."""
    ranks = ints(MAX_SEATS)
    standings(game, state, shares, ranks)
    winners = 0
    for seat in range(game.players):
        winners += ranks[seat] == 1
    for seat in range(game.players):
        shares[seat] = 1 / winners if ranks[seat] == 1 else 0.0
