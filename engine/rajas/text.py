"""Rajas of the Ganges in words: action strings, the position as plain data, and the position as text."""

from collections.abc import Iterable
from typing import Any

from durbar.engine.rajas import state as s
from durbar.engine.rajas.components import Components
from durbar.engine.rajas.dice import OPPOSITE, colour_of, face_of
from durbar.engine.rajas.province import roads_at
from durbar.engine.rajas.rewards import reward_string
from durbar.engine.rajas.scoring import margin, yield_reward
from durbar.engine.rajas.state import COLOUR_NAMES, Rules, State

View = dict[str, Any]

SPACE_NAMES = (
    *("quarry", "harbor"),
    *(f"market {goods}" for goods in ("assorted", *s.GOOD_NAMES)),
    "outer_terrace",
    *(f"{area} {colour}" for area in ("terrace", "balcony") for colour in COLOUR_NAMES),
    *(f"chamber {name}" for name in s.CHAMBER_NAMES),
    "pass",
)
STACK_NAMES = tuple(f"{colour} {back}" for colour in COLOUR_NAMES for back in s.BACK_NAMES)
DIE_NAMES = tuple(f"{COLOUR_NAMES[colour_of(die)]} {face_of(die)}" for die in range(s.DICE))


def sides_in(roads: int) -> str:
    return "".join(name for side, name in enumerate(s.SIDE_NAMES) if roads >> side & 1)


def _filled(strings: list[str], word: str, length: int) -> list[str]:
    """Numbers that these components leave unused still get a string."""
    return [f"{word} {string}" for string in (*strings, *(f"unused {n}" for n in range(len(strings), length)))]


def yield_tile_names(components: Components) -> list[str]:
    return [f"{tile.colour} {tile.reward}" for tile in components.yield_tiles.faces]


def action_strings(components: Components) -> list[str]:
    return [
        *SPACE_NAMES,
        *(f"tile {stack}" for stack in STACK_NAMES),
        *(f"pay {die}" for die in DIE_NAMES),
        *(f"pay {name} as {OPPOSITE - face_of(die)}" for die, name in enumerate(DIE_NAMES)),
        *(f"{verb} {die}" for verb in ("reroll", "return") for die in DIE_NAMES),
        *("done", "accept"),
        *(f"sail {distance}" for distance in range(1, s.MAX_SAIL + 1)),
        *(f"cell {cell // s.WIDTH},{cell % s.WIDTH}" for cell in range(s.GRID)),
        *(f"roads {sides_in(roads)}" for roads in range(1, 2**s.SIDES)),
        *(f"take {colour}" for colour in COLOUR_NAMES),
        *(f"upgrade {kind}" for kind in s.BUILDING_NAMES),
        *_filled(yield_tile_names(components), "yield_tile", s.MAX_YIELD_TILES),
        *_filled([edge.id for edge in components.province.yields], "slot", s.MAX_YIELDS),
    ]


def outcome_strings(components: Components) -> list[str]:
    return [
        *(f"roll {die}" for die in DIE_NAMES),
        *(f"start hand {hand}" for hand in range(s.MAX_PLAYERS)),
        *(f"count {face}" for face in range(1, s.FACES + 1)),
        *_filled([tile.reward for tile in components.river.ganga_tiles], "river_tile", s.MAX_RIVER_TILES),
        *_filled(yield_tile_names(components), "draw", s.MAX_YIELD_TILES),
        *(f"reveal {tile.id}" for tile in components.tiles.faces),
    ]


# Plain data


def _by_name(names: Iterable[str], counts: Iterable[int]) -> dict[str, int]:
    return {name: count for name, count in zip(names, counts, strict=False) if count}


def _tile_view(components: Components, number: int) -> View | None:
    return components.tiles.faces[number - 1].model_dump() if number else None


def view(state: State, rules: Rules, components: Components) -> View:
    seats = range(rules.players)
    posts = [(post, seat) for seat in seats for post in list(state.players[seat].posts)[: state.players[seat].placed]]
    spaces: View = {
        name: {"capacity": rules.capacity[space], "workers": [seat for post, seat in posts if post == space]}
        for space, name in enumerate(SPACE_NAMES[: s.SPACES])
    }
    for space in (s.QUARRY, s.HARBOR):
        spaces[SPACE_NAMES[space]]["fees"] = list(rules.fees[space])[: rules.capacity[space]]
    return {
        "round": state.round,
        "stage": state.stage if state.round else 0,
        "phase": s.PHASES[state.phase],
        "turn": state.seat if state.phase != s.OVER else None,
        "start_player": state.start_player,
        "next_start_player": state.next_start_player,
        "end_triggered": state.finishers > 0,
        "under_way": _turn_view(state, rules, components),
        "spaces": spaces,
        "supply": dict(zip(COLOUR_NAMES, state.supply, strict=True)),
        "display": {
            name: {"top": _tile_view(components, state.display[stack]), "below": state.hidden[stack].bit_count()}
            for stack, name in enumerate(STACK_NAMES)
        },
        "river": ["start", *(reward_string(rules.rewards[state.river[n + 1]]) for n in range(rules.final_space))],
        "bridge_after": rules.bridge,
        "yield_tiles": _by_name(yield_tile_names(components), state.pool),
        "seats": [_seat_view(state, rules, components, seat) for seat in seats],
    }


def _turn_view(state: State, rules: Rules, components: Components) -> View:
    pending = [reward_string(rules.rewards[entry.reward]) for entry in list(state.pending)[: state.pending_count]]
    has_cell = state.phase == s.TURNING_TILE or (state.covering and state.phase in (s.PAYING, s.REVEALING))
    return {
        "space": SPACE_NAMES[state.space] if state.phase == s.ENTERING else None,
        "tile": _tile_view(components, state.tile),
        "covering": state.covering,
        "cell": list(divmod(state.cell, s.WIDTH)) if has_cell else None,
        "pips_owed": state.pips_owed,
        "dice_owed": _by_name((*COLOUR_NAMES, "any"), state.dice_owed),
        "unrolled": _by_name(COLOUR_NAMES, state.unrolled),
        "sail_limit": state.sail_limit if state.phase == s.SAILING else None,
        "bonus": pending[state.offer] if state.phase == s.OFFERED_BONUS else None,
        "yield_tile": yield_tile_names(components)[state.yield_tile] if state.phase == s.CHOOSING_SLOT else None,
        "pending": pending,
        "yields_due": [edge.id for slot, edge in enumerate(components.province.yields) if state.yields_due >> slot & 1],
    }


def _seat_view(state: State, rules: Rules, components: Components, seat: int) -> View:
    player = state.players[seat]
    province = player.province

    def spread(counts: Iterable[int]) -> list[int]:
        return [value for value, count in enumerate(counts) for _ in range(count)]

    return {
        "margin": margin(player, rules),
        "head_start": player.head_start,
        "fame": player.fame,
        "money": player.money,
        "most_money": player.most_money,
        "met": player.met or None,
        "karma": player.hand.karma,
        "dice": {name: spread(faces) for name, faces in zip(COLOUR_NAMES, player.hand.dice, strict=True)},
        "dice_limit": rules.seats[seat].dice_limit,
        "workers": player.workers,
        "workers_left": player.workers - player.placed,
        "boat": player.boat,
        "levels": dict(zip(s.BUILDING_NAMES, player.levels, strict=True)),
        "markets": {name: spread(values) for name, values in zip(s.GOOD_NAMES, province.markets, strict=True)},
        "province": [
            {
                "cell": list(divmod(cell, s.WIDTH)),
                "tile": _tile_view(components, number),
                "roads": sides_in(roads_at(province, cell)),
                "covers": bool(province.covered >> cell & 1),
            }
            for cell, number in enumerate(province.tiles)
            if number
        ],
        "yields": [
            {
                "id": edge.id,
                "cell": [edge.row, edge.column],
                "side": edge.side,
                "reward": reward_string(rules.rewards[yield_reward(state, rules, seat, slot)]),
                "slot": edge.slot if rules.navaratnas else None,
                "has_tile": province.yield_tiles[slot] > 0,
                "reached": bool(province.reached >> slot & 1),
            }
            for slot, edge in enumerate(components.province.yields)
        ],
    }


# Text

_ROAD_GLYPHS = dict(zip(map(sides_in, range(16)), " ╵╶└╷│┌├╴┘─┴┐┤┬┼", strict=True))


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items()) or "none"


def _face(tile: View) -> str:
    return f"{tile['id']} ({', '.join([*tile['buildings'], *tile['markets']])})"


def title(seen: View) -> str:
    if not seen["round"]:
        return "Set-up"
    last = " (the last)" if seen["end_triggered"] else ""
    return f"Round {seen['round']}, stage {seen['stage']}{last}"


def headline(seen: View, tile: str) -> str:
    """What the table is waiting for. `tile` is what to call the one that is being bought."""
    seat, now = f"Seat {seen['turn']}", seen["under_way"]
    return {
        "turn": f"{seat} to place a worker",
        "entry_die": f"{seat} to pay a die for {now['space']}",
        "tile": f"{seat} to choose a tile" + " for the Master Builder" * now["covering"],
        "cell": f"{seat} to choose a {'tile to cover with' if now['covering'] else 'cell for'} {tile}",
        "payment": f"{seat} to pay {now['pips_owed']} more for {tile}, highest die first",
        "roads": f"{seat} to turn {tile} on cell {','.join(map(str, now['cell'] or ()))}",
        "dice": f"{seat} to take dice, making room if need be: {_listed(now['dice_owed'])}",
        "reroll": f"{seat} to choose dice to reroll; so far {_listed(now['unrolled'])}",
        "upgrade": f"{seat} to upgrade a kind of building",
        "sail": f"{seat} to sail up to {now['sail_limit']} free spaces",
        "chamber": f"{seat} to choose a chamber's effect",
        "bonus": f"{seat} may accept a bonus: {now['bonus']}",
        "yield_tile": f"{seat} may take a yield tile",
        "slot": f"{seat} to lay the yield tile {now['yield_tile']}",
        "roll": f"{seat} rolls {_listed(now['unrolled'])}",
        "reveal": "A stack's next tile is revealed" + f"; {seat.lower()} holds {tile}" * bool(tile),
        "draw": f"{seat} draws a yield tile",
        "seating": "The lowest hand goes to seat 0",
        "river_count": "A die is rolled to place a river tile",
        "river_tile": "A river tile is drawn",
        "over": "The game is over",
    }[seen["phase"]]


def describe(seen: View, components: Components) -> str:
    lines = [f"{title(seen)}; seat {seen['start_player']} starts this round, seat {seen['next_start_player']} the next"]
    taken = []
    for name, space in seen["spaces"].items():
        fees = space.get("fees", [])[len(space["workers"]) :]
        if space["workers"] or fees:
            taken.append(f"{name} {len(space['workers'])}/{space['capacity']}" + (f" (fee {fees[0]})" if fees else ""))
    lines += [f"Spaces taken: {', '.join(taken)}", f"Supply: {_listed(seen['supply'])}", "Display:"]
    for colour in COLOUR_NAMES:
        tops = [seen["display"][f"{colour} {back}"]["top"] for back in s.BACK_NAMES]
        faces = [f"{top['cost']:2} {top['shape']} {_face(top)}" if top else " -" for top in tops]
        lines.append(f"  {colour:7}" + "".join(f"{face:<36} " for face in faces).rstrip())
    lines.append(f"River (bridge after {seen['bridge_after']}):")
    course = [f"{space:2} {reward}" for space, reward in enumerate(seen["river"])][1:]
    course = [text.ljust(max(map(len, course))) for text in course]
    across = max(116 // (len(course[0]) + 2), 1)
    lines += ["  " + "  ".join(course[n : n + across]).rstrip() for n in range(0, len(course), across)]
    lines.append(f"Yield tiles: {'; '.join(f'{count} {name}' for name, count in seen['yield_tiles'].items())}")
    for number, seat in enumerate(seen["seats"]):
        lines += _describe_seat(number, seat, components)
    if waiting := seen["under_way"]["pending"] + seen["under_way"]["yields_due"]:
        lines.append(f"Still to resolve: {'; '.join(waiting)}")
    tile = seen["under_way"]["tile"]
    return "\n".join([*lines, headline(seen, _face(tile) if tile else "")])


def _describe_seat(number: int, seat: View, components: Components) -> list[str]:
    def groups(values: dict[str, list[int]]) -> str:
        return ", ".join(" ".join([name, *map(str, held)]) for name, held in values.items() if held) or "none"

    residence = "".join(side for side in s.SIDE_NAMES if side in components.province.residence_roads)
    roads = {tuple(laid["cell"]): laid["roads"] for laid in seat["province"]}
    roads |= dict.fromkeys(components.province.cells("R"), residence)
    rows = []
    for row, marks in enumerate(components.province.rows):
        rows.append("")
        for column, mark in enumerate(marks):
            ends = roads.get((row, column), "")
            middle = {"R": "R", "#": " "}.get(mark, _ROAD_GLYPHS[ends] if ends else "·")
            rows[-1] += ("─" if "W" in ends else " ") + middle + ("─" if "E" in ends else " ")
    tiles = [
        f"{laid['cell'][0]},{laid['cell'][1]} {laid['tile']['id']}{'*' * laid['covers']}" for laid in seat["province"]
    ]
    facts = [
        f"dice: {groups(seat['dice'])}",
        f"levels: {', '.join(f'{kind} {level}' for kind, level in seat['levels'].items())}",
        f"markets: {groups(seat['markets'])}",
        f"tiles: {'; '.join(tiles) or 'none'}",
        f"yields paid: {' '.join(edge['id'] for edge in seat['yields'] if edge['reached']) or 'none'}",
    ]
    if laid_tiles := [f"{edge['id']} {edge['reward']}" for edge in seat["yields"] if edge["has_tile"]]:
        facts.append(f"yield tiles: {'; '.join(laid_tiles)}")
    width, rows = max(map(len, rows)), rows + [""] * len(facts)
    return [
        f"Seat {number}: margin {seat['margin']}, fame {seat['fame']}, money {seat['money']}, karma {seat['karma']}, "
        f"boat on {seat['boat']}, {seat['workers_left']} of {seat['workers']} workers to place",
        *(f"  {row:<{width}}  {fact}" for row, fact in zip(rows, facts, strict=False)),
    ]
