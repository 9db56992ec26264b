"""Ra's gifts, which are its tiles, and the options that a seat can do without."""

from durbar.engine.compiled import entry, lowest_bit
from durbar.engine.levers import Levers
from durbar.engine.ra import state as s
from durbar.engine.ra.rules import TILES_PER_DISASTER, group_end, suffer_funerals_and_droughts, suns_above
from durbar.engine.ra.state import Rules, State

BANS = {
    "invoke": "invoking Ra while it could draw",
    "gods": "spending gods",
    "outbid": "bidding once a rival has bid",
    "high_bid": "bidding any sun but the lowest that would do",
}
INVOKING, SPENDING, OUTBIDDING, BIDDING_HIGH = range(len(BANS))


def give(state: State, rules: Rules, seat: int, tile: int, roll: int) -> bool:
    """It comes out of the bag. A disaster strikes at once, and takes the kinds of which the seat has fewest."""
    tiles = state.players[seat].tiles
    if state.bag[tile] == 0:
        return False
    state.bag[tile], state.bag_size, tiles[tile] = state.bag[tile] - 1, state.bag_size - 1, tiles[tile] + 1
    if tile >= s.DISASTERS:
        suffer_funerals_and_droughts(tiles)
    if tile in (s.WAR, s.EARTHQUAKE):
        group, tiles[tile] = s.CIVILIZATIONS if tile == s.WAR else s.MONUMENTS, 0
        for _ in range(TILES_PER_DISASTER):
            if held := [kind for kind in range(group, group_end(group)) if tiles[kind]]:
                tiles[min(held, key=lambda kind: tiles[kind])] -= 1
    return True


@entry
def forbids(state: State, rules: Rules, ban: int, action: int) -> int:
    if ban == INVOKING:
        return action == s.INVOKE
    if ban == SPENDING:
        return s.DONE < action < s.TAKE + s.RA
    if ban == OUTBIDDING:
        return action > s.BID and state.high_bid > 0
    return action > s.BID + lowest_bit(suns_above(state.players[state.seat].suns_up, state.high_bid))


LEVERS = Levers(
    gifts=lambda ruleset: dict.fromkeys(s.TILES[: s.RA]), give=give, bans=BANS, forbids=forbids, games=10_000
)
