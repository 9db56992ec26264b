"""Rajas' gifts, and the worker spaces that a seat can do without."""

from durbar.engine.compiled import entry
from durbar.engine.levers import Levers
from durbar.engine.rajas import state as s
from durbar.engine.rajas.scoring import gain
from durbar.engine.rajas.state import Rules, State

GIFTS = "money", "fame", "die", "karma", "upgrade"
SPACES = "quarry", "harbor", "assorted_market", "one_kind_market", "outer_terrace", "terrace", "balcony"
FIRST_SPACES = s.QUARRY, s.HARBOR, s.ASSORTED, s.ONE_KIND, s.OUTER_TERRACE, s.TERRACE, s.BALCONY  # then the chambers
BOUNDS = (*FIRST_SPACES, *range(s.GREAT_MOGUL, s.SPACES + 1))
BANS = {name: f"placing a worker at the {name.replace('_', ' ')}" for name in (*SPACES, *s.CHAMBER_NAMES)}
BANS["flip"] = "spending karma to flip a die"
FLIPPING = len(BANS) - 1


def give(state: State, rules: Rules, seat: int, gift: int, roll: int) -> bool:
    """One of it, with chance picking the die or the kind of building. What the seat has no room for is lost."""
    player, name = state.players[seat], GIFTS[gift]
    colours = [colour for colour in range(s.COLOURS) if state.supply[colour]]
    kinds = [kind for kind in range(s.BUILDINGS) if player.levels[kind] < s.TOP_LEVEL]
    if name in ("money", "fame"):  # a bonus that this reaches comes with the seat's turn
        gain(state, rules, int(name == "fame"), int(name == "money"), s.FROM_BONUSES)
    elif name == "karma":
        player.hand.karma = min(player.hand.karma + 1, s.MAX_KARMA)
    elif name == "upgrade" and kinds:
        player.levels[kinds[roll % len(kinds)]] += 1
    elif name == "die" and colours and player.hand.size < rules.seats[seat].dice_limit:
        colour = colours[roll // s.FACES % len(colours)]
        state.supply[colour], player.hand.size = state.supply[colour] - 1, player.hand.size + 1
        player.hand.dice[colour][1 + roll % s.FACES] += 1
    return True


@entry
def forbids(state: State, rules: Rules, ban: int, action: int) -> int:
    if ban == FLIPPING:
        return s.FLIP <= action < s.REROLL
    return state.phase == s.TURN and BOUNDS[ban] <= action < BOUNDS[ban + 1]


LEVERS = Levers(
    gifts=lambda ruleset: dict.fromkeys(GIFTS), give=give, at_own_turn=True, bans=BANS, forbids=forbids, games=4000
)
