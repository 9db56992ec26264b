"""The table as SVG: the sun boat's track, the lot, and each seat's suns and tiles."""

from durbar.engine.ra.state import (
    AUCTION,
    CIVILIZATIONS,
    DEALING,
    DISASTERS,
    EPOCHS,
    FLOOD,
    GOD,
    GOLD,
    MONUMENTS,
    NILE,
    OVER,
    PHARAOH,
    RA,
    TILES,
    Rules,
    State,
)
from durbar.engine.ra.text import headline, suns_in
from durbar.engine.svg import INK, picture, tag, text

WIDTH, EDGE, TILE, SEAT_HEIGHT = 960, 20, 86, 104  # pixels
SAND, PAPER, LINE, FAINT, SUN, RED = "#f3e7c9", "#fffaf0", "#d8c7a0", "#7d7260", "#f2b632", "#b5402a"
FILLS = {GOD: "#ffe9a3", GOLD: "#f0c646", PHARAOH: "#a5d2a0", NILE: "#b9dcf2", FLOOD: "#6fb1e0"}
FILLS |= dict.fromkeys(range(CIVILIZATIONS, MONUMENTS), "#dcc6ec")
FILLS |= dict.fromkeys(range(MONUMENTS, DISASTERS), "#e2bd94") | dict.fromkeys(range(DISASTERS, RA), "#f0998a")
PER_ROW, HELD_PER_ROW = 10, 7


def draw(state: State, rules: Rules) -> str:
    top = 130 + -(-rules.track_size // PER_ROW) * (TILE + 6)
    height = top + rules.players * (SEAT_HEIGHT + 8) + 12
    parts = [tag("rect", width=WIDTH, height=height, rx=10, fill=SAND), *_header(state, rules), *_track(state, rules)]
    for seat in range(rules.players):
        parts += _seat(state, seat, top + seat * (SEAT_HEIGHT + 8))
    return picture(headline(state), parts, WIDTH, height)


def _header(state: State, rules: Rules) -> list[str]:
    parts = [
        text(f"Epoch {state.epoch} of {EPOCHS}", EDGE, 36, 22, text_anchor="start"),
        text(headline(state), WIDTH - EDGE, 35, 16, text_anchor="end", fill=RED),
        text("Ra tiles", EDGE, 82, 14, text_anchor="start", fill=FAINT),
        text(f"{state.bag_size} in the bag, {state.bag[RA]} of them Ra", 770, 82, 14, text_anchor="end", fill=FAINT),
        text("center sun", 885, 82, 14, text_anchor="end", fill=FAINT),
        _sun(state.center_sun, 916, 77, 23),
    ]
    for step in range(rules.ra_limit):
        fill = RED if step < state.ra_count else PAPER
        parts.append(tag("rect", x=88 + 30 * step, y=64, width=26, height=26, rx=13, fill=fill, stroke=RED))
    return parts


def _track(state: State, rules: Rules) -> list[str]:
    lot, parts = [tile for tile in range(RA) for _ in range(state.lot[tile])], []
    for space in range(rules.track_size):
        x, y = EDGE + space % PER_ROW * (TILE + 6), 116 + space // PER_ROW * (TILE + 6)
        look = {"fill": FILLS[lot[space]], "stroke": INK} if space < len(lot) else {"fill": "none", "stroke": LINE}
        parts.append(tag("rect", x=x, y=y, width=TILE, height=TILE, rx=8, stroke_width=1.5, **look))
        if space < len(lot):
            parts.append(text(_name(lot[space]), x + TILE / 2, y + TILE / 2 + 4, 12))
    return parts


def _seat(state: State, seat: int, y: int) -> list[str]:
    player, deciding = state.players[seat], state.seat == seat and state.phase not in (DEALING, OVER)
    edge = {"stroke": RED, "stroke_width": 2.5} if deciding else {"stroke": LINE}
    parts = [
        tag("rect", x=EDGE, y=y, width=WIDTH - 2 * EDGE, height=SEAT_HEIGHT, rx=8, fill=PAPER, **edge),
        text(f"Seat {seat}", EDGE + 14, y + 28, 18, text_anchor="start"),
        text(f"{player.score} points", EDGE + 196, y + 28, 18, text_anchor="end", font_weight="bold"),
    ]
    suns = [(sun, True) for sun in suns_in(player.suns_up)] + [(sun, False) for sun in suns_in(player.suns_down)]
    for place, (sun, is_up) in enumerate(suns):
        is_bid = state.phase == AUCTION and sun == state.high_bid
        parts.append(_sun(sun, EDGE + 34 + place * min(46, 150 // max(len(suns) - 1, 1)), y + 68, 19, is_up, is_bid))
    held = [tile for tile in range(RA) if player.tiles[tile]]
    for place, tile in enumerate(held):
        left, top = 236 + place % HELD_PER_ROW * 100, y + 8 + place // HELD_PER_ROW * 30
        parts.append(tag("rect", x=left, y=top, width=96, height=26, rx=5, fill=FILLS[tile]))
        parts.append(text(f"{player.tiles[tile]} {_name(tile)}", left + 48, top + 17, 11))
    return parts


def _sun(number: int, x: int, y: int, radius: int, is_up: bool = True, is_bid: bool = False) -> str:
    rim = {"stroke": RED, "stroke_width": 4} if is_bid else {"stroke": INK if is_up else LINE}
    disc = tag("circle", cx=x, cy=y, r=radius, fill=SUN if is_up else SAND, **rim)
    return disc + text(number, x, y + 0.32 * radius, 0.9 * radius, fill=INK if is_up else FAINT)


def _name(tile: int) -> str:
    return TILES[tile].replace("_", " ")
