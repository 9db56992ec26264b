"""What fame, money, dice and rewards are worth to one player just now, in points of margin."""

from durbar.agents.rajas.knowledge import MAX_FRESH, MAX_SHORT, Knowledge
from durbar.engine.compiled import Array, Bool, Float64, Int8, Int64, Record, array, bit_count, copy, rule
from durbar.engine.rajas import state as s
from durbar.engine.rajas.dice import OPPOSITE, colour_of, counted, face_of, most_pips
from durbar.engine.rajas.legal import upgradable
from durbar.engine.rajas.province import open_cells, takings, tile_fame, tile_money
from durbar.engine.rajas.scoring import margin, multiplier, space_ahead
from durbar.engine.rajas.state import BACKS, COLOURS, FACES, GOODS, Player, Reward, Rules, State, Tile, Track

USUAL_TRACK = 61  # the length that the weights are scaled to
FAR = 10_000  # out of reach, as a distance or as a loss


class Pace(Record):
    """One track, from where the player's marker stands."""

    rate: Float64  # for each space
    to_worker: Int64
    to_bonus: Int64
    bonus_sails: Bool  # that bonus is a boat step


class Outlook(Record):
    seat: Int64
    later: Float64  # what is left of an investment's worth: 1 at the start of a usual game, 0 in the last turn
    soon: Float64  # the same for what can be spent in a turn or two
    needed: Int64  # half points, until the player's markers meet
    fame: Pace
    money: Pace
    worker: Float64
    karma: Float64
    upgrade: Float64
    boat_step: Float64  # how much better than usual the next river space is
    die: Float64  # a factor on `Knowledge.faces`
    room: Int64  # for dice
    best_market: Array[Int64] = array(GOODS)
    takings: Array[Int64] = array(GOODS)
    best_takings: Int64
    # Plans for the dice.
    pips: Array[Int64] = array(COLOURS)
    costs: Array[Int64] = array(s.STACKS)
    profits: Array[Float64] = array(s.STACKS)
    plans: Array[Float64] = array(COLOURS)  # the worth of being this near to a tile of each colour
    fresh: Array[Array[Float64]] = array(MAX_FRESH + 1, s.ANY + 1)  # what new dice would add to it


@rule
def survey(state: State, rules: Rules, knowledge: Knowledge, seat: int, outlook: Outlook) -> None:
    weights, player, left = knowledge.weights, state.players[seat], FAR
    for other in range(rules.players):
        left = min(left, max(-margin(state.players[other], rules), 0))
    share = min(left / USUAL_TRACK, 1.5)
    outlook.seat = seat
    outlook.later = share * (1 + weights.curve * (share - 1))
    outlook.soon = left / (left + abs(weights.fade) + 0.01)
    outlook.needed = 2 * (rules.track_length - player.head_start) - 1 - 2 * player.fame - player.money
    outlook.worker = weights.worker * outlook.later * (player.workers < rules.worker_limit)
    outlook.karma = weights.karma * outlook.soon
    outlook.upgrade = weights.upgrade * outlook.later * (upgradable(player) > 0)
    outlook.room = rules.seats[seat].dice_limit - player.hand.size
    outlook.die = outlook.soon * (1 - weights.crowding * player.hand.size / rules.seats[seat].dice_limit)
    find_pace(outlook.fame, rules, rules.fame_track, player.fame, player.fame)
    find_pace(outlook.money, rules, rules.money_track, player.money, player.most_money)
    hungry = outlook.later * (player.workers < rules.worker_limit)
    outlook.fame.rate = 1 + weights.fame * outlook.later + weights.worker_fame * hungry * (outlook.fame.to_worker < FAR)
    rate = 1 + weights.money * outlook.later + weights.worker_money * hungry * (outlook.money.to_worker < FAR)
    outlook.money.rate = rate / 2
    for good in range(GOODS):
        outlook.best_market[good] = takings(player.province, good, 1)
        outlook.takings[good] = takings(player.province, good, FACES)
        outlook.best_takings = max(outlook.best_takings, outlook.takings[good])


@rule
def find_pace(pace: Pace, rules: Rules, track: Track, marker: int, paid_up_to: int) -> None:
    pace.to_worker = max(track.worker - marker, 1) if track.worker > paid_up_to else FAR
    pace.to_bonus = FAR
    for bonus in range(track.bonus_count):
        if track.spaces[bonus] > paid_up_to:
            pace.to_bonus = max(track.spaces[bonus] - marker, 1)
            pace.bonus_sails = rules.rewards[track.bonuses[bonus]].boat > 0
            return


@rule
def points_worth(knowledge: Knowledge, outlook: Outlook, fame: int, money: int) -> float:
    workers = (fame >= outlook.fame.to_worker) + (money >= outlook.money.to_worker)
    worth = fame * outlook.fame.rate + money * outlook.money.rate + workers * outlook.worker * outlook.soon / 2
    for pace, spaces in ((outlook.fame, fame), (outlook.money, money)):
        if spaces >= pace.to_bonus:
            worth += knowledge.weights.bonus + pace.bonus_sails * outlook.boat_step
    return worth + knowledge.weights.finish * (2 * fame + money >= outlook.needed)


@rule
def markets_worth(knowledge: Knowledge, outlook: Outlook, tile: Tile) -> float:
    """What the tile's markets would add to later takings."""
    weights, worth, best = knowledge.weights, 0.0, outlook.best_takings
    for market in range(tile.market_count):
        good, value = tile.goods[market], tile.values[market]
        worth += weights.market * value + weights.assorted * max(value - outlook.best_market[good], 0)
        best = max(best, outlook.takings[good] + value)
    return outlook.later * (worth + weights.one_kind * (best - outlook.best_takings))


@rule
def face_worth(knowledge: Knowledge, outlook: Outlook, player: Player, tile: Tile) -> float:
    """A tile's markets and buildings, wherever it lies."""
    worth = points_worth(knowledge, outlook, tile_fame(player, tile), tile_money(tile))
    worth += knowledge.weights.building * outlook.later * tile.building_count
    return worth + markets_worth(knowledge, outlook, tile)


# Dice


@rule
def plan_dice(state: State, rules: Rules, knowledge: Knowledge, outlook: Outlook) -> None:
    """Dice are worth more, the nearer their colour comes to paying for a good tile."""
    weights, player = knowledge.weights, state.players[outlook.seat]
    share = weights.plan * outlook.soon * (open_cells(player.province, rules) > 0)
    for stack in range(s.STACKS):
        tile = rules.tiles[state.display[stack]]
        profit = face_worth(knowledge, outlook, player, tile) + weights.plan_tile - weights.plan_cost * tile.cost
        profit += weights.road_end * outlook.later * bit_count(tile.roads)
        outlook.costs[stack], outlook.profits[stack] = tile.cost, share * profit * (tile.cost > 0)
    for colour in range(COLOURS):
        pips = most_pips(player.hand.dice[colour], player.hand.karma)
        outlook.pips[colour] = pips = pips + 3 * state.unrolled[colour] * (outlook.seat == state.seat)
        outlook.plans[colour] = plan_worth(knowledge, outlook, colour, pips, 0)
        for dice in range(1, MAX_FRESH + 1):
            added = plan_worth(knowledge, outlook, colour, pips, min(dice, state.supply[colour]))
            outlook.fresh[dice][colour] = added - outlook.plans[colour]
            outlook.fresh[dice][s.ANY] = max(outlook.fresh[dice][s.ANY], outlook.fresh[dice][colour])


@rule
def plan_worth(knowledge: Knowledge, outlook: Outlook, colour: int, pips: int, fresh_dice: int) -> float:
    best = 0.0
    for stack in range(colour * BACKS, (colour + 1) * BACKS):
        short = max(0, min(outlook.costs[stack] - pips, MAX_SHORT))
        best = max(best, outlook.profits[stack] * knowledge.readiness[fresh_dice][short])
    return best


@rule
def dice_worth(state: State, knowledge: Knowledge, outlook: Outlook, colour: int, dice: int, room: int) -> float:
    """Of gaining dice of one colour, or of any."""
    if colour != s.ANY:
        dice = min(dice, state.supply[colour])
    kept = min(dice, room)
    worth = (kept + knowledge.weights.swap * (dice - kept)) * knowledge.faces[0] * outlook.die
    return worth + outlook.fresh[min(dice, MAX_FRESH)][colour]


@rule
def die_loss(knowledge: Knowledge, outlook: Outlook, player: Player, die: int, flipped: bool) -> float:
    """Of giving up one die."""
    colour, face = colour_of(die), face_of(die)
    pips = outlook.pips[colour] - counted(face, face <= 3 and player.hand.karma > 0)
    loss = outlook.plans[colour] - plan_worth(knowledge, outlook, colour, max(pips, 0), 0)
    return loss + knowledge.faces[face] * outlook.die + flipped * outlook.karma


@rule
def payment_loss(knowledge: Knowledge, outlook: Outlook, faces: Array[Int8], karma: int, owed: int) -> float:
    """Of paying `owed` from one colour: flip only if need be, and finish with the lowest die that will do."""
    hand, loss = s.Hand(), 0.0
    left = hand.dice[0]
    copy(left, faces)
    while owed > 0:
        flipped, chosen = most_pips(left, 0) < owed, 0
        for face in range(1, FACES + 1):
            if left[face] and (chosen == 0 or (chosen < owed and not flipped)):
                chosen = face
        if chosen == 0 or (flipped and karma == 0):
            return FAR
        left[chosen] -= 1
        karma -= flipped
        owed -= OPPOSITE - chosen if flipped else chosen
        loss += knowledge.faces[chosen] * outlook.die + flipped * outlook.karma
    return loss


# Rewards


@rule
def reward_worth(
    state: State, rules: Rules, knowledge: Knowledge, outlook: Outlook, reward: Reward, freed: int
) -> float:
    """`freed` is the number of dice that are paid for it, which make room."""
    weights, player = knowledge.weights, state.players[outlook.seat]
    times = multiplier(player, rules, reward)
    worth = points_worth(knowledge, outlook, times * reward.fame, times * reward.money)
    worth += outlook.karma * min(reward.karma, s.MAX_KARMA - player.hand.karma)
    if reward.parts >> s.DICE_PART & 1:
        for colour in range(s.ANY + 1):
            if reward.dice[colour]:
                worth += dice_worth(
                    state, knowledge, outlook, colour, times * reward.dice[colour], outlook.room + freed
                )
    worth += outlook.upgrade * (reward.parts >> s.UPGRADE_PART & 1)
    worth += weights.white_tile * (reward.parts >> s.YIELD_TILE_PART & 1) * (1 + outlook.soon) / 2
    worth += (weights.boat_step + outlook.boat_step) * (reward.boat > 0 and player.boat < rules.final_space)
    return worth + weights.chamber_effect * (reward.chambers > 0)


@rule
def voyage_worth(state: State, rules: Rules, knowledge: Knowledge, outlook: Outlook, distance: int) -> float:
    weights, boat = knowledge.weights, state.players[outlook.seat].boat
    space = space_ahead(state, rules, outlook.seat, distance)
    if not space:
        return -FAR
    worth = reward_worth(state, rules, knowledge, outlook, rules.rewards[state.river[space]], 1)
    if boat <= rules.bridge and outlook.worker != 0:
        worth += weights.worker_river * outlook.later * (min(space, rules.bridge + 1) - boat)
        worth += outlook.worker * outlook.soon / 2 * (space > rules.bridge)
    return worth + weights.river * outlook.soon * (space - boat)
