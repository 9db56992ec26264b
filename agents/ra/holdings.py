"""What each seat's tiles would score now, and what some more or fewer would change. It is for features.py."""

from durbar.engine.compiled import Array, Float32, Float64, Int8, Int64, Record, array, copy, rule
from durbar.engine.ra import state as s
from durbar.engine.ra.rules import TILES_PER_DISASTER, group_end, suffer_funerals_and_droughts
from durbar.engine.ra.scoring import river_points
from durbar.engine.ra.state import MAX_PLAYERS, Player, Rules, State


class Holding(Record):
    # The rivals' extremes.
    most_pharaohs: Int64
    fewest_pharaohs: Int64
    most_suns: Int64
    fewest_suns: Int64
    # The seat's own.
    points: Int64  # of the items that count in every epoch
    monument_points: Int64
    civilizations: Int64  # kinds
    monuments: Int64
    pairs: Int64  # monuments held exactly twice


class Survey(Record):
    holdings: Array[Holding] = array(MAX_PLAYERS)
    prospects: Array[Float64] = array(MAX_PLAYERS)  # the scores if the game ended now
    suns_up: Int64
    mean_score: Float64
    mean_prospect: Float64
    mean_suns: Float64
    mean_pharaohs: Float64


class Gain(Record):
    points: Float32
    monument_points: Float32
    civilizations: Float32
    monuments: Float32
    pairs: Float32
    pharaohs: Float32
    niles: Float32
    first_flood: Float32
    gods: Float32


@rule
def survey(state: State, rules: Rules, found: Survey) -> None:
    share = 1 / rules.players
    for seat in range(rules.players):
        player, held = state.players[seat], found.holdings[seat]
        held.fewest_pharaohs = held.fewest_suns = 1000
        for rival in range(rules.players):
            if rival != seat:
                pharaohs, suns = state.players[rival].tiles[s.PHARAOH], state.players[rival].sun_total
                held.most_pharaohs, held.most_suns = max(held.most_pharaohs, pharaohs), max(held.most_suns, suns)
                held.fewest_pharaohs, held.fewest_suns = (
                    min(held.fewest_pharaohs, pharaohs),
                    min(held.fewest_suns, suns),
                )
        tally(player.tiles, rules, held)
        prospect, scoring = player.score + held.points + held.monument_points, rules.scoring
        if state.epoch == s.EPOCHS:
            prospect += majority(
                player.sun_total, held.most_suns, held.fewest_suns, scoring.most_suns, scoring.fewest_suns
            )
        found.prospects[seat] = prospect
        found.suns_up |= player.suns_up
        found.mean_score += share * player.score
        found.mean_prospect += share * prospect
        found.mean_suns += share * player.sun_total
        found.mean_pharaohs += share * player.tiles[s.PHARAOH]


@rule
def majority(own: int, high: int, low: int, most: int, fewest: int) -> int:
    return (most * (own >= high) + fewest * (own <= low)) * (own != high or own != low)


@rule
def tally(tiles: Array[Int8], rules: Rules, held: Holding) -> None:
    scoring, civilizations, monuments, pairs, copies = rules.scoring, 0, 0, 0, 0
    for tile in range(s.CIVILIZATIONS, s.MONUMENTS):
        civilizations += tiles[tile] > 0
    for tile in range(s.MONUMENTS, s.DISASTERS):
        monuments, pairs = monuments + (tiles[tile] > 0), pairs + (tiles[tile] == 2)
        copies += scoring.monument_copies[min(tiles[tile], 5)]
    held.civilizations, held.monuments, held.pairs = civilizations, monuments, pairs
    held.monument_points = scoring.monument_kinds[monuments] + copies
    held.points = tiles[s.GOD] * scoring.god + tiles[s.GOLD] * scoring.gold + river_points(tiles, scoring)
    held.points += scoring.civilization_kinds[civilizations] + majority(
        tiles[s.PHARAOH], held.most_pharaohs, held.fewest_pharaohs, scoring.most_pharaohs, scoring.fewest_pharaohs
    )


@rule
def gain_from_lot(state: State, rules: Rules, held: Holding, player: Player, gain: Gain) -> None:
    after = Player()
    for tile in range(s.RA):
        after.tiles[tile] = player.tiles[tile] + state.lot[tile]
    gain_from(state, rules, held, player, after, gain)


@rule
def gain_from(state: State, rules: Rules, held: Holding, player: Player, after: Player, gain: Gain) -> None:
    old, new, then = player.tiles, after.tiles, Holding()
    if new[s.FUNERAL] | new[s.DROUGHT] | new[s.WAR] | new[s.EARTHQUAKE]:
        suffer_funerals_and_droughts(new)
        shed(new, s.CIVILIZATIONS, TILES_PER_DISASTER * new[s.WAR])
        shed(new, s.MONUMENTS, TILES_PER_DISASTER * new[s.EARTHQUAKE])
    copy(then, held)
    tally(new, rules, then)
    gain.points, gain.monument_points = (
        (then.points - held.points) / 5,
        (then.monument_points - held.monument_points) / 5,
    )
    gain.civilizations, gain.monuments = then.civilizations - held.civilizations, (then.monuments - held.monuments) / 2
    gain.pairs, gain.gods = then.pairs - held.pairs, new[s.GOD] - old[s.GOD]
    gain.pharaohs, gain.niles = (new[s.PHARAOH] - old[s.PHARAOH]) / 2, (new[s.NILE] - old[s.NILE]) / 2
    gain.first_flood = 1 * (new[s.FLOOD] > 0) - 1 * (old[s.FLOOD] > 0)


@rule
def shed(tiles: Array[Int8], group: int, owed: int) -> None:
    """A likely way to suffer a war or an earthquake: spare tiles first, then single ones, and sets last."""
    for _ in range(owed):
        cheapest, least = group, 100
        for tile in range(group, group_end(group)):
            cost = 0 if tiles[tile] == 2 or (tiles[tile] > 2 and group == s.CIVILIZATIONS) else tiles[tile]
            if tiles[tile] and cost < least:
                cheapest, least = tile, cost
        tiles[cheapest] -= tiles[cheapest] > 0
