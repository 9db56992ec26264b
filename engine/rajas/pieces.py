"""The pieces of Rajas as SVG, each drawn around the origin."""

from functools import cache
from html import escape

from durbar.engine.rajas.components import STEPS
from durbar.engine.rajas.text import View
from durbar.engine.svg import INK, tag, text

TILE = 58  # pixels
PAPER, PANEL, FAINT, LINE = "#faf5ea", "#fffdf8", "#6f6452", "#ddd0b8"
ROAD, WATER, GOLD, FAME, KARMA = "#97784a", "#cde5ee", "#ecc244", "#a92f4c", "#1d7d7a"
SEATS = "#c93a32", "#b58500", "#1f7a8c", "#4a4a55"
DICE = {"blue": "#2f6fc4", "green": "#35904b", "orange": "#dd7616", "purple": "#8450b5", "any": "#ffffff"}
TINTS = {"blue": "#dbe8f9", "green": "#dcefdc", "orange": "#fce5cb", "purple": "#e9def5"}
SLOTS = {"white": "#ffffff", "yellow": "#fbeb9c", "red": "#f3b3a9", "brown": "#cdae8c"}
# The pips of each face, on a grid of three by three.
PIPS = (), (4,), (2, 6), (2, 4, 6), (0, 2, 6, 8), (0, 2, 4, 6, 8), (0, 2, 3, 5, 6, 8)
BOAT, WORKER = "M-8 2h16l-4 6h-8zM-1 1v-10l7 10z", "M-6 9l3 -10a4.5 4.5 0 1 1 6 0l3 10z"
STALL = tag("path", d="M-10 -1l3 -7h14l3 7zM-7 1h14v7h-14z", fill=GOLD, stroke=FAINT)
SYMBOLS = {
    "upgrade": tag("path", d="M0 -9l8 9h-4v8h-8v-8h-4z", fill=INK),
    "boat_step": tag("path", d=BOAT, fill=FAINT),
    "boat_move": tag("path", d=BOAT, fill=FAINT),
    "chamber": tag("path", d="M-8 9v-10q0 -6 8 -9q8 3 8 9v10h-4v-8q-4 -6 -8 0v8z", fill=FAME),
    "assorted": STALL,
    "one_kind": STALL,
    "worker": tag("path", d=WORKER, fill=FAINT),
}


def at(x: float, y: float, *parts: str, scale: float = 1, tooltip: str = "", **attributes: object) -> str:
    moved = f"translate({x:.1f} {y:.1f})" + f" scale({scale:.3f})" * (scale != 1)
    return tag("g", (tooltip and tag("title", escape(tooltip))) + "".join(parts), transform=moved, **attributes)


def write(words: object, x: float, y: float, size: float = 11, **style: object) -> str:
    return text(words, x, y, size, **{"text_anchor": "start", **style})


def centre(words: object, x: float, y: float, size: float = 11, **style: object) -> str:
    return text(words, x, y + 0.35 * size, size, **style)


def box(side: float, x: float = 0, y: float = 0, **style: object) -> str:
    return tag("rect", x=x - side / 2, y=y - side / 2, width=side, height=side, rx=4, **style)


def item(name: str) -> str:
    word, _, amount = name.partition(" ")
    if word.startswith("dice_"):
        shape = box(16, fill=DICE[word.removeprefix("dice_")], stroke=FAINT)
    elif word == "fame":
        shape = tag("path", d="M0 -11L11 0L0 11L-11 0z", fill=FAME)
    elif word in ("money", "karma"):
        shape = tag("circle", r=9, fill=GOLD if word == "money" else KARMA)
    else:
        return SYMBOLS.get(word, "")
    return shape + centre(amount, 0, 0, 10, font_weight="bold", fill=INK if word in ("money", "dice_any") else "white")


@cache
def reward(words: str, *, upright: bool = False) -> str:
    if len(names := words.partition(" per ")[0].split(", ")) == 1:
        return item(names[0])
    offsets = [(place - (len(names) - 1) / 2) * 18 for place in range(len(names))]
    items = (at(*((0, by) if upright else (by, 0)), item(name)) for name, by in zip(names, offsets, strict=True))
    return at(0, 0, *items, scale=min(3 / len(names), 1))


def caption(words: str) -> str:
    """What a reward's symbols do not say."""
    if " per " in words:
        return words[words.index("per ") :].replace("_", " ")
    is_spelt = words.startswith(("assorted", "one_kind", "boat_move", "chamber "))
    return words.removeprefix("chamber ").replace("_", " ") if is_spelt else ""


@cache
def die(fill: str, face: int) -> str:
    pips = "".join(f"M{(pip % 3 - 1) * 6} {(pip // 3 - 1) * 6}h0" for pip in PIPS[face])
    return box(22, fill=fill) + tag("path", d=pips, stroke="white", stroke_width=4, stroke_linecap="round")


@cache
def square(roads: str = "", fill: str = PAPER, stroke: str = LINE, thickness: int = 1) -> str:
    path = "".join(f"M0 0L{STEPS[end][1] * TILE // 2} {STEPS[end][0] * TILE // 2}" for end in roads)
    ground = box(TILE - 2, fill=fill, stroke=stroke, stroke_width=thickness)
    return ground + (path and tag("path", d=path, stroke=ROAD, stroke_width=8))


def tile(face: View, roads: str, *, covers: bool = False) -> str:
    parts = [square(roads, TINTS[face["colour"]], DICE[face["colour"]], 3 if covers else 1)]
    contents = [(building, FAME, "white") for building in face["buildings"]]
    contents += [(market, GOLD, INK) for market in face["markets"]]
    for place, (words, fill, ink) in enumerate(contents):
        y = (place - (len(contents) - 1) / 2) * 14
        parts += [
            tag("rect", x=-19, y=y - 6.5, width=38, height=13, rx=6, fill=fill),
            centre(words, 0, y, 9.5, fill=ink),
        ]
    return "".join(parts) + centre(face["cost"], -19, -20, 12, font_weight="bold", fill=DICE[face["colour"]])


def residence(roads: str) -> str:
    walls = tag("path", d="M-15 13v-14h5q0 -11 10 -16q10 5 10 16h5v14z", fill=PANEL, stroke=INK)
    return square(roads, PAPER, FAINT) + walls + tag("path", d="M-4 13v-7q4 -6 8 0v7z", fill=INK)
