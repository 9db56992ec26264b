"""The player aids of Rajas, and what each move would do."""

from durbar.engine.aids import Aid
from durbar.engine.rajas import state as s
from durbar.engine.rajas.components import Components
from durbar.engine.rajas.dice import OPPOSITE, face_of
from durbar.engine.rajas.province import takings, yields_reached
from durbar.engine.rajas.rewards import reward_string
from durbar.engine.rajas.scoring import space_ahead, yield_reward
from durbar.engine.rajas.state import Rules, State
from durbar.engine.rajas.story import GAINED_FROM, described
from durbar.engine.rajas.text import View, spelt, yield_tile_names

BY_KARMA = " (which takes karma, to turn a die)"
SIDES = dict(zip(s.SIDE_NAMES, ("north", "east", "south", "west"), strict=True))


def space_terms(rules: Rules, components: Components) -> list[tuple[str, str]]:
    """What each worker space costs, and what it gives."""
    tile = "a yield tile to lay" if rules.navaratnas else "a white yield tile's reward"
    return [
        ("its fee, and dice of a tile's colour that add up to its cost", "build that tile"),
        ("its fee, and a 1, 2 or 3", "sail up to that many free spaces"),
        ("nothing", spelt("assorted") + ", once a round"),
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


def aids(state: State, rules: Rules, components: Components, seen: View, names: list[str]) -> list[Aid]:
    spaces = [
        (name.replace("_", " "), *terms, space["capacity"] - len(space["workers"]))
        for (name, space), terms in zip(seen["spaces"].items(), space_terms(rules, components), strict=True)
    ]
    flip = "For 1 karma, a die that you pay counts as its opposite face."
    return [
        Aid("Spaces", ("Space", "Costs", "Gives", "Empty"), spaces, flip),
        _yields(seen, names),
        _tracks(rules, components),
        _river(seen, names),
        _points(state, names),
    ]


def _yields(seen: View, names: list[str]) -> Aid:
    rows = []
    for edges in zip(*(seat["yields"] for seat in seen["seats"]), strict=True):
        where = "{} of {},{}".format(SIDES[edges[0]["side"]], *edges[0]["cell"])
        slot = f", {edges[0]['slot']} slot" if edges[0]["slot"] else ""
        rows.append([edges[0]["id"], where + slot, *("paid" if e["reached"] else spelt(e["reward"]) for e in edges)])
    pool = "; ".join(f"{count} {_yield_tile(name)}" for name, count in seen["yield_tiles"].items())
    note = "An edge pays once, when a road reaches it. Cells count row and column from 0, from the top left."
    return Aid("Yields", ("Edge", "Where", *names), rows, f"{note} Yield tiles left: {pool or 'none'}.")


def _yield_tile(name: str) -> str:
    colour, _, reward = name.partition(" ")
    return f"{colour} ({spelt(reward)})"


def _tracks(rules: Rules, components: Components) -> Aid:
    rows = []
    for name, track in ("fame", components.fame_track), ("money", components.money_track):
        stops = [(track.worker, "a worker"), *((bonus.space, spelt(bonus.reward)) for bonus in track.bonuses)]
        rows += [(f"{space} {name}", reward) for space, reward in sorted(stops)]
    rows.append((f"the bridge, after river space {rules.bridge}", "a worker"))
    note = (
        f"The margin is fame, plus half of the money rounded up, less {rules.track_length}. Once a margin reaches 0 "
        f"the stage is played out, and the highest wins. {'All three' if rules.navaratnas else 'The first two'} extra "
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


def _points(state: State, names: list[str]) -> Aid:
    players = list(state.players)[: len(names)]
    rows = [
        [source.removeprefix("the ").capitalize(), *(f"{player.half_points[index] / 2:g}" for player in players)]
        for index, source in enumerate(GAINED_FROM)
    ]
    return Aid("Points", ("From", *names), rows, "Fame, plus half of the money, gained so far.")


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
        face, good = face_of((action - s.PAY) % s.DICE), state.space - s.ONE_KIND
        pips, uses = OPPOSITE - face if action >= s.FLIP else face, ["costs 1 karma"] * (action >= s.FLIP)
        if state.phase == s.ENTERING and 0 <= good < s.GOODS:
            uses.append(f"brings {takings(province, good, pips)} money")
        return ", and ".join(uses)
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
    if action >= s.YIELD_TILE:
        return _yield_tile(yield_tile_names(components)[action - s.YIELD_TILE])
    if action == s.ACCEPT:
        return spelt(reward_string(rules.rewards[state.pending[state.offer].reward]))
    ends = {s.REROLLING: "roll those chosen", s.TAKING_DICE: "take no more dice"}
    return ends.get(state.phase, "do without") if action == s.DONE else ""


def _edges(state: State, rules: Rules, components: Components, verb: str, slots: int) -> str:
    rewards = [
        f"{spelt(reward_string(rules.rewards[yield_reward(state, rules, state.seat, slot)]))} ({SIDES[edge.side]})"
        for slot, edge in enumerate(components.province.yields)
        if slots >> slot & 1
    ]
    return f"{verb} {' and '.join(rewards)}" if rewards else ""
