"""The player aids of Rajas, and what each move would do."""

from durbar.engine.aids import Aid
from durbar.engine.rajas import state as s
from durbar.engine.rajas.components import Components
from durbar.engine.rajas.dice import OPPOSITE, colour_of, face_of, most_pips_up_to
from durbar.engine.rajas.province import takings, yields_reached
from durbar.engine.rajas.rewards import reward_string
from durbar.engine.rajas.scoring import margin, space_ahead, yield_reward
from durbar.engine.rajas.state import Player, Rules, State
from durbar.engine.rajas.story import GAINED_FROM
from durbar.engine.rajas.text import View
from durbar.engine.rajas.words import SIDES, described, spelt, yield_tile

BY_KARMA = " (which takes karma, to turn a die)"


def space_terms(rules: Rules, components: Components) -> list[tuple[str, str]]:
    """What each worker space costs, and what it gives."""
    tile = "a yield tile to lay" if rules.navaratnas else "a white yield tile's reward"
    return [
        ("its fee, and dice of a tile's colour that add up to its cost", "build that tile"),
        ("its fee, and a 1, 2 or 3", "sail up to that many free spaces"),
        ("nothing", "score one market of each good, once a round"),
        *(("any die", f"score as many {good} markets as it shows") for good in s.GOOD_NAMES),
        ("nothing", "2 money, and reroll any dice"),
        *(("nothing", spelt(f"dice_{colour} 1")) for colour in s.COLOUR_NAMES),
        *((f"any {colour} die", spelt(f"dice_{components.balconies[colour]} 2")) for colour in s.COLOUR_NAMES),
        ("a 1", "2 fame, and start the next round"),
        ("a 2", f"2 dice of any colour, and {tile}"),
        ("a 3", "2 karma, and 1 die of any colour"),
        ("a 4", "an upgrade, and 3 money"),
        ("a 5, and dice for the difference in cost", "cover one of your tiles with a dearer one"),
        ("a 6", "sail exactly 6 free spaces"),
    ]


def aids(state: State, rules: Rules, components: Components, start: State, seen: View, names: list[str]) -> list[Aid]:
    """`start` is the state from which play began."""
    spaces = [
        (name.replace("_", " "), *terms, space["capacity"] - len(space["workers"]))
        for (name, space), terms in zip(seen["spaces"].items(), space_terms(rules, components), strict=True)
    ]
    flip = "For 1 karma, a die that you pay counts as its opposite face."
    return [
        Aid("Spaces", ("Space", "Costs", "Gives", "Empty"), spaces, flip),
        _yields(seen, names),
        _tracks(rules, components, start, names),
        _river(seen, names),
        _points(state, rules, start, names),
    ]


def _yields(seen: View, names: list[str]) -> Aid:
    rows = []
    for edges in zip(*(seat["yields"] for seat in seen["seats"]), strict=True):
        where = "{} of {},{}".format(SIDES[edges[0]["side"]], *edges[0]["cell"])
        slot = f", {edges[0]['slot']} slot" if edges[0]["slot"] else ""
        rows.append([edges[0]["id"], where + slot, *("paid" if e["reached"] else spelt(e["reward"]) for e in edges)])
    pool = "; ".join(f"{count} {yield_tile(name)}" for name, count in seen["yield_tiles"].items())
    note = "An edge pays once, when a road reaches it. Cells count row and column from 0, from the top left."
    return Aid("Yields", ("Edge", "Where", *names), rows, f"{note} Yield tiles left: {pool or 'none'}.")


def _tracks(rules: Rules, components: Components, start: State, names: list[str]) -> Aid:
    rows = []
    for name, track in ("fame", components.fame_track), ("money", components.money_track):
        stops = [(track.worker, "a worker"), *((bonus.space, spelt(bonus.reward)) for bonus in track.bonuses)]
        rows += [(f"{space} {name}", reward) for space, reward in sorted(stops)]
    rows.append((f"the bridge, after river space {rules.bridge}", "a worker"))
    for name, player in zip(names, start.players, strict=False):
        if player.head_start:
            rows.append((f"{name}, from the start", f"{player.head_start} of margin, which moves no marker"))
    note = (
        f"The margin is fame, plus half of the money rounded up, plus any head start, less {rules.track_length}. Once "
        "a margin reaches 0 the markers have met: the stage is played out, and the highest margin wins. A tie goes to "
        f"the seat whose markers met first. If none have met after round {rules.round_limit} the game stops, the "
        f"highest margin wins, and a tie is shared. {'All three' if rules.navaratnas else 'The first two'} extra "
        "workers can be had. A new market pays its value in money, and a new building its kind's level in fame."
    )
    return Aid("Tracks", ("On reaching", "Gain"), rows, note)


def _river(seen: View, names: list[str]) -> Aid:
    boats = [seat["boat"] for seat in seen["seats"]]
    rows = [
        (space, spelt(reward), ", ".join(name for name, boat in zip(names, boats, strict=True) if boat == space))
        for space, reward in enumerate(seen["river"])
    ]
    return Aid("River", ("Space", "Gives", "Boats"), rows, "Spaces with another boat are jumped, and not counted.")


def _points(state: State, rules: Rules, start: State, names: list[str]) -> Aid:
    labels = [
        "Before this position" if start.round else "Starting money",
        "Head start",
        *(source.removeprefix("the ").capitalize() for source in GAINED_FROM),
        "An odd coin, rounded up",
        "The length of the track",
        "Score",
    ]
    columns = [_account(state.players[seat], start.players[seat], rules) for seat in range(len(names))]
    rows = [[label, *(f"{points:g}" for points in row)] for label, *row in zip(labels, *columns, strict=True)]
    if not any(player.head_start for player in start.players):
        del rows[labels.index("Head start")]
    return Aid("Points", ("From", *names), rows, "A fame is a point, and a money half of one. The score is the margin.")


def _account(player: Player, first: Player, rules: Rules) -> list[float]:
    """The parts of a margin, and then the margin."""
    gains = [(now - then) / 2 for then, now in zip(first.half_points, player.half_points, strict=True)]
    opening = first.fame + first.money / 2
    return [opening, player.head_start, *gains, player.money % 2 / 2, -rules.track_length, margin(player, rules)]


def explain(state: State, rules: Rules, components: Components, action: int) -> str:
    province, dice = state.players[state.seat].province, state.players[state.seat].hand.dice
    if action < s.SPACES:
        cost, effect = space_terms(rules, components)[action]
        if state.phase == s.CHOOSING_CHAMBER:
            return effect
        if action <= s.HARBOR:
            cost = cost.replace(
                "its fee, and ", f"{fee} money, and " if (fee := rules.fees[action][state.used[action]]) else ""
            )
        faces = range(1, s.MAX_SAIL + 1) if action == s.HARBOR else [action - s.GREAT_MOGUL + 1]
        needs_face = action == s.HARBOR or action >= s.GREAT_MOGUL
        must_flip = needs_face and not any(held[face] for held in dice for face in faces)
        return effect if cost == "nothing" else f"pay {cost}{BY_KARMA * must_flip}: {effect}"
    if s.STACK <= action < s.PAY:
        tile = components.tiles.faces[state.display[action - s.STACK] - 1]
        pips = sum(face * count for face, count in enumerate(dice[(action - s.STACK) // s.BACKS]))
        return f"{described(tile)}, for {tile.cost} pips" + BY_KARMA * (pips < tile.cost and not state.covering)
    if s.PAY <= action < s.REROLL:
        return _payment(state, (action - s.PAY) % s.DICE, is_flipped=action >= s.FLIP)
    if s.SAIL < action < s.CELL:
        space = space_ahead(state, rules, state.seat, action - s.SAIL)
        return f"to space {space}: {spelt(reward_string(rules.rewards[state.river[space]]))}"
    if s.CELL <= action <= s.ROADS:
        return _edges(state, rules, components, "beside", yields_reached(province, rules, action - s.CELL, 0b1111))
    if s.ROADS < action < s.TAKE:
        return _edges(
            state, rules, components, "reaches", yields_reached(province, rules, state.cell, action - s.ROADS)
        )
    if action >= s.SLOT:
        return _edges(state, rules, components, "in place of", 1 << action - s.SLOT)
    if action == s.ACCEPT:
        return spelt(reward_string(rules.rewards[state.pending[state.offer].reward]))
    ends = {s.REROLLING: "roll those chosen", s.TAKING_DICE: "take no more dice"}
    return ends.get(state.phase, "do without") if action == s.DONE else ""


def _payment(state: State, die: int, *, is_flipped: bool) -> str:
    player, good = state.players[state.seat], state.space - s.ONE_KIND
    effects = ["costs 1 karma"] if is_flipped else []
    if state.phase == s.ENTERING and 0 <= good < s.GOODS:
        pips = OPPOSITE - face_of(die) if is_flipped else face_of(die)
        effects.append(f"brings {takings(player.province, good, pips)} money")
    unturned = most_pips_up_to(player.hand.dice[colour_of(die)], 0, state.highest_die)
    if is_flipped and state.phase == s.PAYING and unturned >= state.pips_owed:
        effects.append("is not needed: your dice are enough as they lie, if you pay the highest first")
    return ", and ".join(effects)


def _edges(state: State, rules: Rules, components: Components, verb: str, slots: int) -> str:
    rewards = [
        f"{spelt(reward_string(rules.rewards[yield_reward(state, rules, state.seat, slot)]))} ({SIDES[edge.side]})"
        for slot, edge in enumerate(components.province.yields)
        if slots >> slot & 1
    ]
    return f"{verb} {' and '.join(rewards)}" if rewards else ""
