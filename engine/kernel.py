"""Any game, as compiled code sees it. Search and the match loop use only this, so they compile once for all games."""

from durbar.engine.compiled import Address, Array, Float32, Int64, Record, call, clear_bytes, floats, ints, rule
from durbar.engine.randomness import Random, uniform

CHANCE, TERMINAL = -1, -4  # who moves when no seat does; OpenSpiel's numbers
MAX_SEATS = 8
MAX_CHOICES = 256  # legal actions, or chance outcomes, in one position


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
    observe: Address


@rule
def to_move(game: Kernel, state: int) -> int:
    return call(game.to_move, state, game.rules)


@rule
def legal_actions(game: Kernel, state: int, actions: Array[int]) -> int:
    return call(game.legal_actions, state, game.rules, actions)


@rule
def apply(game: Kernel, state: int, action: int) -> int:
    return call(game.apply, state, game.rules, action)


@rule
def period(game: Kernel, state: int) -> int:
    return call(game.period, state, game.rules)


@rule
def standings(game: Kernel, state: int, scores: Array[float], ranks: Array[int]) -> None:
    call(game.standings, state, game.rules, scores, ranks)


@rule
def observe(game: Kernel, state: int, seat: int, tensor: Array[Float32]) -> None:
    clear_bytes(tensor, 4 * game.observation_size)
    call(game.observe, state, game.rules, seat, tensor)


@rule
def sample_chance(game: Kernel, state: int, random: Random) -> int:
    if game.sample_chance:
        return call(game.sample_chance, state, game.rules, random)
    outcomes, odds = ints(MAX_CHOICES), floats(MAX_CHOICES)
    count = call(game.chance_outcomes, state, game.rules, outcomes, odds)
    return outcomes[pick(odds, count, random)]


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
