"""The position as a self-contained SVG picture, drawn from its view."""

import textwrap
from xml.etree.ElementTree import Element, SubElement, tostring

from durbar.engine.rajas import state as s
from durbar.engine.rajas.components import STEPS, Components
from durbar.engine.rajas.text import View, headline, title

WIDTH, MARGIN, TILE, RIVER_ROW = 1100, 20, 58, 14
PAPER, PANEL, INK, FAINT, LINE = "#faf5ea", "#fffdf8", "#33291f", "#7d705f", "#ddd0b8"
ROAD, WATER, GOLD, FAME, KARMA = "#b39a70", "#cde5ee", "#ecc244", "#a92f4c", "#1d7d7a"
SEATS = "#c93a32", "#b58500", "#1f7a8c", "#4a4a55"
DICE = {"blue": "#2f6fc4", "green": "#35904b", "orange": "#dd7616", "purple": "#8450b5", "any": "#ffffff"}
TINTS = {"blue": "#dbe8f9", "green": "#dcefdc", "orange": "#fce5cb", "purple": "#e9def5"}
SLOTS = {"white": "#ffffff", "yellow": "#fbeb9c", "red": "#f3b3a9", "brown": "#cdae8c"}
# The pips of each face, on a grid of three by three.
PIPS = (), (4,), (2, 6), (2, 4, 6), (0, 2, 6, 8), (0, 2, 4, 6, 8), (0, 2, 3, 5, 6, 8)
BOAT = "M-8 2h16l-4 6h-8zM-1 1v-10l7 10z"
LEGEND = "fame 1", "money 1", "karma 1", "dice_any 1", "upgrade", "boat_step", "chamber", "assorted"


def add(parent: Element, tag: str, **attributes: object) -> Element:
    shown = {key: f"{value:.4g}" if isinstance(value, float) else str(value) for key, value in attributes.items()}
    return SubElement(parent, tag, {key.replace("_", "-"): value for key, value in shown.items()})


def group(parent: Element, x: float, y: float, tooltip: str = "") -> Element:
    moved = add(parent, "g", transform=f"translate({x:.1f} {y:.1f})")
    if tooltip:
        add(moved, "title").text = tooltip
    return moved


def write(parent: Element, x: float, y: float, words: object, size: float = 11, **style: object) -> None:
    add(parent, "text", x=x, y=y, font_size=size, **{"fill": INK, **style}).text = str(words)


def centre(parent: Element, x: float, y: float, words: object, size: float = 11, **style: object) -> None:
    write(parent, x, y + 0.35 * size, words, size, text_anchor="middle", **style)


def panel(parent: Element, x: float, y: float, width: float, height: float, heading: str, colour: str = INK) -> Element:
    inner = group(parent, x, y)
    add(inner, "rect", width=width, height=height, rx=8, fill=PANEL, stroke=LINE)
    write(inner, 14, 22, heading, 14, font_weight="bold", fill=colour)
    return inner


def draw(seen: View, components: Components, track_length: int, *, stand_in: bool) -> str:
    picture = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "Helvetica, Arial, sans-serif"})
    picture.set("role", "img")
    add(picture, "title").text = f"Rajas of the Ganges: {headline(seen)}"
    paper = add(picture, "rect", width=WIDTH, fill=PAPER)
    write(picture, MARGIN, 34, f"Rajas of the Ganges: {title(seen).lower()}", 20, font_weight="bold")
    write(picture, WIDTH - MARGIN, 34, headline(seen), 13, text_anchor="end")
    y = 50 + draw_tracks(picture, 50, seen, components, track_length) + 12
    draw_display(picture, y, seen)
    y += draw_spaces(picture, y, seen) + 12
    y += draw_river(picture, y, seen) + 12
    height = max(len(components.province.rows), 4) * TILE + 108
    for number in range(len(seen["seats"])):
        x, top = MARGIN + number % 2 * (WIDTH - 2 * MARGIN + 12) / 2, y + number // 2 * (height + 12)
        draw_seat(picture, x, top, height, seen, number, components)
    y += (len(seen["seats"]) + 1) // 2 * (height + 12) + 8
    for place, item in enumerate(LEGEND):
        draw_item(group(picture, MARGIN + 12 + place * 110, y), item)
        label = {"dice_any 1": "any die", "assorted": "markets"}.get(item, item.split()[0].replace("_", " "))
        write(picture, MARGIN + 27 + place * 110, y + 4, label, fill=FAINT)
    if stand_in:
        write(picture, WIDTH - MARGIN, y + 4, "Stand-in components", fill=FAINT, text_anchor="end")
    paper.set("height", str(y + 22))
    picture.attrib |= {"viewBox": f"0 0 {WIDTH} {y + 22}", "width": str(WIDTH), "style": "max-width:100%;height:auto"}
    return tostring(picture, encoding="unicode")


# Pieces, each drawn around the origin of its group


def draw_item(at: Element, item: str) -> None:
    word, _, amount = item.partition(" ")
    if word.startswith("dice_"):
        colour = word.removeprefix("dice_")
        add(at, "rect", x=-8, y=-8, width=16, height=16, rx=3, fill=DICE[colour], stroke=FAINT)
        centre(at, 0, 0, amount, 10, font_weight="bold", fill=INK if colour == "any" else "white")
    elif word == "fame":
        add(at, "path", d="M0 -11L11 0L0 11L-11 0z", fill=FAME)
        centre(at, 0, 0, amount, 10, font_weight="bold", fill="white")
    elif word in ("money", "karma"):
        add(at, "circle", r=9, fill=GOLD if word == "money" else KARMA)
        centre(at, 0, 0, amount, 10, font_weight="bold", fill=INK if word == "money" else "white")
    elif word == "upgrade":
        add(at, "path", d="M0 -9l8 9h-4v8h-8v-8h-4z", fill=INK)
    elif word.startswith("boat"):
        add(at, "path", d=BOAT, fill=FAINT)
    elif word == "chamber":
        add(at, "path", d="M-8 9v-10q0 -6 8 -9q8 3 8 9v10h-4v-8q-4 -6 -8 0v8z", fill=FAME)
    elif word in ("assorted", "one_kind"):
        add(at, "path", d="M-10 -1l3 -7h14l3 7zM-7 1h14v7h-14z", fill=GOLD, stroke=FAINT)


def draw_reward(at: Element, reward: str, *, upright: bool = False) -> None:
    items = reward.partition(" per ")[0].split(", ")
    at = add(at, "g", transform=f"scale({min(3 / len(items), 1):.2f})")
    for place, item in enumerate(items):
        offset = (place - (len(items) - 1) / 2) * 18
        draw_item(group(at, *((0, offset) if upright else (offset, 0))), item)


def caption(reward: str) -> str:
    """What a reward's symbols do not say."""
    if " per " in reward:
        return reward[reward.index("per ") :].replace("_", " ")
    spelt = reward.startswith(("assorted", "one_kind", "boat_move", "chamber "))
    return reward.removeprefix("chamber ").replace("_", " ") if spelt else ""


def draw_die(at: Element, colour: str, face: int) -> None:
    add(at, "rect", x=-11, y=-11, width=22, height=22, rx=4, fill=DICE[colour])
    for pip in PIPS[face]:
        add(at, "circle", cx=(pip % 3 - 1) * 6, cy=(pip // 3 - 1) * 6, r=2, fill="white")


def draw_square(at: Element, roads: str, fill: str, stroke: str, thickness: int = 1) -> None:
    half = TILE // 2
    side = TILE - 2
    add(
        at,
        "rect",
        x=1 - half,
        y=1 - half,
        width=side,
        height=side,
        rx=4,
        fill=fill,
        stroke=stroke,
        stroke_width=thickness,
    )
    if roads:
        path = "".join(f"M0 0L{STEPS[end][1] * half} {STEPS[end][0] * half}" for end in roads)
        add(at, "path", d=path, stroke=ROAD, stroke_width=8)


def draw_tile(at: Element, tile: View, roads: str, *, covers: bool = False) -> None:
    draw_square(at, roads, TINTS[tile["colour"]], DICE[tile["colour"]], 3 if covers else 1)
    contents = [(building, FAME, "white") for building in tile["buildings"]]
    contents += [(market, GOLD, INK) for market in tile["markets"]]
    for place, (words, fill, ink) in enumerate(contents):
        y = (place - (len(contents) - 1) / 2) * 13
        add(at, "rect", x=-19, y=y - 6, width=38, height=12, rx=6, fill=fill)
        centre(at, 0, y, words, 9, fill=ink)
    centre(at, -20, -20, tile["cost"], 11, font_weight="bold", fill=DICE[tile["colour"]])


# Panels. Those that others lie below return their height.


def draw_tracks(picture: Element, y: int, seen: View, components: Components, length: int) -> int:
    """Fame runs from the left and money from the right, at two to a fame space; the game ends where they meet."""
    height, left, span = 58 + 22 * len(seen["seats"]), 70, WIDTH - 2 * MARGIN - 170
    inner = panel(picture, MARGIN, y, WIDTH - 2 * MARGIN, height, "Tracks")

    def fame_x(fame: int) -> float:
        return left + span * min(fame / length, 1)

    def money_x(money: int) -> float:
        return left + span * max(1 - money / 2 / length, 0)

    for number, seat in enumerate(seen["seats"]):
        row, fame, money = group(inner, 0, 36 + 22 * number), fame_x(seat["fame"]), money_x(seat["money"])
        write(row, 14, 11, f"Seat {number}", 12, font_weight="bold", fill=SEATS[number])
        add(row, "rect", x=left, width=span, height=14, rx=3, fill=PAPER, stroke=LINE)
        add(row, "rect", x=money, width=left + span - money, height=14, rx=3, fill=GOLD)
        add(row, "rect", x=left, width=fame - left, height=14, rx=3, fill=FAME, opacity=0.85)
        write(row, left + 4, 11, f"{seat['fame']} fame", 10, fill="white" if fame > left + 40 else INK)
        write(row, left + span - 4, 11, f"{seat['money']} money", 10, text_anchor="end")
        write(row, left + span + 12, 11, f"margin {seat['margin']}", 12)
    for track, to_x, mark_y in (components.fame_track, fame_x, 22), (components.money_track, money_x, height - 17):
        for bonus in track.bonuses:
            draw_reward(group(inner, to_x(bonus.space), mark_y, f"{bonus.space}: {bonus.reward}"), bonus.reward)
        worker = group(inner, to_x(track.worker), mark_y, f"{track.worker}: a worker")
        add(worker, "path", d="M-6 9l3 -10a4.5 4.5 0 1 1 6 0l3 10z", fill=FAINT)
    return height


def draw_display(picture: Element, y: int, seen: View) -> None:
    inner = panel(picture, MARGIN, y, 340, 262, "Tiles on display")
    for stack, (name, pile) in enumerate(seen["display"].items()):
        top = pile["top"]
        at = group(inner, 48 + stack // s.BACKS * 80, 64 + stack % s.BACKS * 76, top["id"] if top else "")
        if top:
            draw_tile(at, top, "".join(end for n, end in enumerate("NESW") if s.SHAPES[top["shape"]] >> n & 1))
        else:
            draw_square(at, "", PAPER, LINE)
        centre(at, 0, 36, f"{name.split()[1]}, {pile['below']} below", 9, fill=FAINT)


def draw_spaces(picture: Element, y: int, seen: View) -> int:
    inner = panel(picture, MARGIN + 352, y, WIDTH - 2 * MARGIN - 352, 262, "Worker spaces")
    spaces = seen["spaces"]
    rows = [["quarry", "harbor"], [name for name in spaces if name.startswith(("market", "outer"))]]
    rows += [[name for name in spaces if name.startswith(area)] for area in ("terrace", "balcony", "chamber")]
    for row, names in enumerate(rows):
        for column, name in enumerate(names):
            step = 690 / len(names)
            at, space = group(inner, 14 + column * step, 44 + row * 44), spaces[name]
            write(at, 0, 0, name.replace("chamber", f"{column + 1}:").replace("_", " "), fill=FAINT)
            gap = min(22, (step - 24) / max(space["capacity"] - 1, 1))
            for place in range(space["capacity"]):
                seat = space["workers"][place] if place < len(space["workers"]) else None
                fill = TINTS.get(name.split()[-1], PAPER) if seat is None else SEATS[seat]
                add(at, "circle", cx=10 + place * gap, cy=15, r=9, fill=fill, stroke=LINE)
                if seat is None and "fees" in space:
                    centre(at, 10 + place * gap, 15, space["fees"][place], 10, fill=FAINT)
    for colour, (name, count) in enumerate(seen["supply"].items()):
        draw_item(group(inner, 616 + colour * 22, 18, "Dice in the supply"), f"dice_{name} {count}")
    write(inner, 600, 22, "supply", fill=FAINT, text_anchor="end")
    return 262


def draw_river(picture: Element, y: int, seen: View) -> int:
    rows, step = -(-len(seen["river"]) // RIVER_ROW), (WIDTH - 2 * MARGIN - 28) / RIVER_ROW
    inner = panel(picture, MARGIN, y, WIDTH - 2 * MARGIN, 38 + 72 * rows, "River")
    for space, reward in enumerate(seen["river"]):
        at = group(inner, 14 + space % RIVER_ROW * step, 32 + space // RIVER_ROW * 72, f"{space}: {reward}")
        add(at, "rect", width=step - 2, height=66, rx=6, fill=WATER)
        write(at, 5, 13, space or "start", 10, fill=FAINT)
        draw_reward(group(at, step / 2, 32), reward)
        for line, words in enumerate(textwrap.wrap(caption(reward), 14)):
            centre(at, step / 2, 49 + 9 * line, words, 9)
        for place, number in enumerate(n for n, seat in enumerate(seen["seats"]) if seat["boat"] == space):
            add(
                group(at, step - 14 - 10 * place, 12),
                "path",
                d=BOAT,
                fill=SEATS[number],
                stroke="white",
                stroke_width=0.5,
            )
        if space == seen["bridge_after"] + 1:
            add(group(at, 0, 0, "The bridge"), "rect", x=-5, y=-3, width=8, height=72, rx=3, fill=ROAD)
    return 38 + 72 * rows


def draw_seat(
    picture: Element, x: float, y: float, height: int, seen: View, number: int, components: Components
) -> None:
    seat, width = seen["seats"][number], (WIDTH - 2 * MARGIN - 12) / 2
    role = ", start player" * (number == seen["start_player"]) + ", to move" * (number == seen["turn"])
    inner = panel(picture, x, y, width, height, f"Seat {number}{role}", SEATS[number])
    scale = min(5 / max(map(len, components.province.rows)), 1)
    draw_province(add(inner, "g", transform=f"translate(66 92) scale({scale:.3f})"), seat, components)
    side = group(inner, 372, 50)
    write(side, 0, 0, f"Dice (at most {seat['dice_limit']})", fill=FAINT)
    for place, (colour, face) in enumerate((colour, face) for colour, faces in seat["dice"].items() for face in faces):
        draw_die(group(side, 11 + place % 6 * 24, 19 + place // 6 * 25), colour, face)
    for row, (name, full, total, fill) in enumerate(
        (
            ("Workers", seat["workers_left"], seat["workers"], SEATS[number]),
            ("Karma", seat["karma"], s.MAX_KARMA, KARMA),
        )
    ):
        write(side, 0, 78 + 22 * row, name, fill=FAINT)
        for place in range(total):
            add(
                side,
                "circle",
                cx=58 + 15 * place,
                cy=74 + 22 * row,
                r=6,
                fill=fill if place < full else PAPER,
                stroke=fill,
            )
    facts = [(kind, f"level {level}") for kind, level in seat["levels"].items()]
    facts += [(good, " ".join(map(str, values)) or "no markets") for good, values in seat["markets"].items()]
    for row, (name, value) in enumerate(facts):
        write(side, 0, 128 + 18 * row, name.capitalize(), fill=FAINT)
        write(side, 52, 128 + 18 * row, value)


def draw_province(board: Element, seat: View, components: Components) -> None:
    province = components.province
    for row, column in province.cells():
        draw_square(group(board, column * TILE, row * TILE), "", PAPER, LINE)
    for row, column in province.cells("R"):
        at = group(board, column * TILE, row * TILE, "The residence")
        draw_square(at, "".join(province.residence_roads), PAPER, FAINT)
        add(at, "path", d="M-15 13v-14h5q0 -11 10 -16q10 5 10 16h5v14z", fill=PANEL, stroke=INK)
        add(at, "path", d="M-4 13v-7q4 -6 8 0v7z", fill=INK)
    for laid in seat["province"]:
        at = group(board, laid["cell"][1] * TILE, laid["cell"][0] * TILE, laid["tile"]["id"])
        draw_tile(at, laid["tile"], laid["roads"], covers=laid["covers"])
    for edge in seat["yields"]:
        (row, column), (down, right) = edge["cell"], STEPS[edge["side"]]
        x, y = column * TILE + right * (TILE / 2 + 14), row * TILE + down * (TILE / 2 + 14)
        at = group(board, x, y, f"{edge['id']}: {edge['reward']}")
        if edge["slot"]:
            outline = INK if edge["has_tile"] else LINE
            add(at, "rect", x=-12, y=-12, width=24, height=24, rx=4, fill=SLOTS[edge["slot"]], stroke=outline)
        draw_reward(at, edge["reward"], upright=right != 0)
        if " per " in edge["reward"]:
            centre(at, 0, 18, caption(edge["reward"]) if down else "each", 8)
        if edge["reached"]:
            at.set("opacity", "0.2")
