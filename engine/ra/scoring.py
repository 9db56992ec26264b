"""Scoring an epoch, and ranking the players."""

from durbar.engine.compiled import Array, Int8, entry, highest_bit, ints, rule
from durbar.engine.ra import state as s
from durbar.engine.ra.state import MAX_PLAYERS, Player, Rules, Scoring, State

SOURCE_COUNT = len(s.SOURCES)


@rule
def kinds_held(tiles: Array[Int8], first: int, end: int) -> int:
    kinds = 0
    for tile in range(first, end):
        kinds += tiles[tile] > 0
    return kinds


@rule
def river_points(tiles: Array[Int8], scoring: Scoring) -> int:
    """RA-36: niles count only with a flood."""
    return (tiles[s.FLOOD] * scoring.flood + tiles[s.NILE] * scoring.nile) * (tiles[s.FLOOD] > 0)


@rule
def civilization_points(tiles: Array[Int8], scoring: Scoring) -> int:
    return scoring.civilization_kinds[kinds_held(tiles, s.CIVILIZATIONS, s.MONUMENTS)]


@rule
def monument_points(tiles: Array[Int8], scoring: Scoring) -> int:
    """RA-38: for variety and, on top, for each kind held several times."""
    points = scoring.monument_kinds[kinds_held(tiles, s.MONUMENTS, s.DISASTERS)]
    for tile in range(s.MONUMENTS, s.DISASTERS):
        points += scoring.monument_copies[min(tiles[tile], len(scoring.monument_copies) - 1)]
    return points


@rule
def majority_points(counts: Array[int], players: int, seat: int, most: int, fewest: int) -> int:
    """RA-35, RA-39: ties are not split, and nobody scores if all are level."""
    high = low = counts[0]
    for other in range(1, players):
        high, low = max(high, counts[other]), min(low, counts[other])
    return (most * (counts[seat] == high) + fewest * (counts[seat] == low)) * (high != low)


@rule
def score_epoch(state: State, rules: Rules) -> None:
    scoring, players, last = rules.scoring, rules.players, state.epoch == s.EPOCHS
    pharaohs, suns = ints(MAX_PLAYERS), ints(MAX_PLAYERS)
    for seat in range(players):
        player = state.players[seat]
        pharaohs[seat] = player.tiles[s.PHARAOH]
        suns[seat] = player.sun_total
    for seat in range(players):
        tiles, items = state.players[seat].tiles, ints(SOURCE_COUNT)
        items[s.FROM_GODS] = tiles[s.GOD] * scoring.god
        items[s.FROM_GOLD] = tiles[s.GOLD] * scoring.gold
        items[s.FROM_PHARAOHS] = majority_points(
            pharaohs, players, seat, scoring.most_pharaohs, scoring.fewest_pharaohs
        )
        items[s.FROM_RIVER] = river_points(tiles, scoring)
        items[s.FROM_CIVILIZATIONS] = civilization_points(tiles, scoring)
        if last:
            items[s.FROM_MONUMENTS] = monument_points(tiles, scoring)
            items[s.FROM_SUNS] = majority_points(suns, players, seat, scoring.most_suns, scoring.fewest_suns)
        award(state.players[seat], items)


@rule
def award(player: Player, items: Array[int]) -> None:
    """RA-40: net all the items, then apply the floor once."""
    total = 0
    for source in range(SOURCE_COUNT):
        player.points[source] += items[source]
        total += items[source]
    player.score = max(0, player.score + total)


@rule
def merit(player: Player) -> int:
    """RA-43: the score, with the highest single sun to break ties."""
    return 64 * player.score + highest_bit(player.suns_up | player.suns_down)


@entry
def standings(state: State, rules: Rules, scores: Array[float], ranks: Array[int]) -> None:
    for seat in range(rules.players):
        scores[seat] = state.players[seat].score
        ranks[seat] = 1
        for rival in range(rules.players):
            ranks[seat] += merit(state.players[rival]) > merit(state.players[seat])
