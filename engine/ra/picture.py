"""The table as SVG: the sun boat's track, the lot, and each seat's suns and tiles."""

from durbar.engine.ra import state as s
from durbar.engine.ra.state import Rules, State
from durbar.engine.ra.text import headline, suns_in
from durbar.engine.svg import INK, around, chip, mark, picture, tag, text

WIDTH, EDGE, TILE, SEAT_HEIGHT = 960, 20, 86, 104  # pixels
SAND, PAPER, LINE, FAINT, SUN, RED = "#f3e7c9", "#fffaf0", "#d8c7a0", "#6f6452", "#f2b632", "#b5402a"
FILLS = {s.GOD: "#ffe9a3", s.GOLD: "#f0c646", s.PHARAOH: "#a5d2a0", s.NILE: "#b9dcf2", s.FLOOD: "#6fb1e0"}
FILLS |= dict.fromkeys(range(s.FLOOD + 1, s.CIVILIZATIONS), PAPER)  # for the tiles of a house rule
FILLS |= dict.fromkeys(range(s.CIVILIZATIONS, s.MONUMENTS), "#dcc6ec")
FILLS |= dict.fromkeys(range(s.MONUMENTS, s.DISASTERS), "#e2bd94") | dict.fromkeys(range(s.DISASTERS, s.RA), "#f0998a")
GROUPS = {s.CIVILIZATIONS: "civilization", s.MONUMENTS: "monument", s.DISASTERS: "disaster"}
PER_ROW, HELD_PER_ROW = 8, 6
BAG = "M-9 -22l-7 -12h32l-7 12q22 12 22 32q0 12 -31 12t-31 -12q0 -20 22 -32z"
STATUE = "M-22 22h44v-8h-8l-7 -26q6 -4 3 -10h-20q-3 6 3 10l-7 26h-8z"


def draw(state: State, rules: Rules, legal: set[int]) -> str:
    top = 130 + -(-rules.track_size // PER_ROW) * (TILE + 6)
    height = top + rules.players * (SEAT_HEIGHT + 8) + 12
    parts = [tag("rect", width=WIDTH, height=height, rx=10, fill=SAND), *_header(state, rules)]
    parts += [*_track(state, rules, legal), *_bag_and_statue(state, legal)]
    for seat in range(rules.players):
        parts += _seat(state, seat, top + seat * (SEAT_HEIGHT + 8), legal if seat == state.seat else set())
    return picture(headline(state), parts, WIDTH, height)


def _header(state: State, rules: Rules) -> list[str]:
    parts = [
        text(f"Epoch {state.epoch} of {s.EPOCHS}", EDGE, 36, 22, text_anchor="start"),
        text(headline(state), WIDTH - EDGE, 35, 16, text_anchor="end", fill=RED),
        text("Ra tiles", EDGE, 82, 14, text_anchor="start", fill=FAINT),
        text("center sun", 696, 82, 14, text_anchor="end", fill=FAINT),
        sun_disc(state.center_sun, 727, 77, 23),
    ]
    for step in range(rules.ra_limit):
        fill = RED if step < state.ra_count else PAPER
        parts.append(tag("rect", x=88 + 30 * step, y=64, width=26, height=26, rx=13, fill=fill, stroke=RED))
    return parts


def _track(state: State, rules: Rules, legal: set[int]) -> list[str]:
    lot, parts = [tile for tile in range(s.RA) for _ in range(state.lot[tile])], []
    for space in range(rules.track_size):
        x, y = EDGE + space % PER_ROW * (TILE + 6), 116 + space // PER_ROW * (TILE + 6)
        look = {"fill": FILLS[lot[space]], "stroke": INK} if space < len(lot) else {"fill": "none", "stroke": LINE}
        parts.append(tag("rect", x=x, y=y, width=TILE, height=TILE, rx=8, stroke_width=1.5, **look))
        for tile in lot[space : space + 1]:
            parts.append(text(tile_name(tile), x + TILE / 2, y + TILE / 2 + 4, 12))
            if group := max((first for first in GROUPS if first <= tile), default=None):
                parts.append(text(GROUPS[group], x + TILE / 2, y + TILE - 9, 10, fill=FAINT, font_style="italic"))
            parts.append(mark(legal & {s.TAKE + tile} if tile != s.GOD else (), (x, y, TILE, TILE, 8)))
    return parts


def _bag_and_statue(state: State, legal: set[int]) -> list[str]:
    return [
        tag("path", d=BAG, fill="#a9835a", stroke=INK, transform="translate(805 156)"),
        text(state.bag_size, 805, 166, 16, fill=PAPER, font_weight="bold"),
        text(f"bag, {state.bag[s.RA]} Ra", 805, 195, 12, fill=FAINT),
        mark(legal & {s.DRAW}, (762, 116, TILE, TILE, 8)),
        tag("path", d=STATUE, fill="#2f6fa8", stroke=INK, transform="translate(897 156)"),
        tag("circle", cx=897, cy=129, r=9, fill=RED, stroke=INK),
        text("invoke Ra", 897, 195, 12, fill=FAINT),
        mark(legal & {s.INVOKE}, (854, 116, TILE, TILE, 8)),
    ]


def _seat(state: State, seat: int, y: int, legal: set[int]) -> list[str]:
    player, deciding = state.players[seat], state.seat == seat and state.phase not in (s.DEALING, s.OVER)
    edge = {"stroke": RED, "stroke_width": 2.5} if deciding else {"stroke": LINE}
    parts = [
        tag("rect", x=EDGE, y=y, width=WIDTH - 2 * EDGE, height=SEAT_HEIGHT, rx=8, fill=PAPER, **edge),
        text(f"Seat {seat}", EDGE + 14, y + 28, 18, text_anchor="start"),
        text(f"{player.score} points", EDGE + 250, y + 28, 18, text_anchor="end", font_weight="bold"),
        chip(legal & {s.PASS}, "pass", 242, y + 68),
        chip(legal & {s.DONE}, "done", 242, y + 68),
    ]
    if state.phase == s.AUCTION and seat == state.turn:
        parts.append(tag("path", d=STATUE, fill="#2f6fa8", transform=f"translate(116 {y + 21}) scale(0.45)"))
    suns = [(sun, True) for sun in suns_in(player.suns_up)] + [(sun, False) for sun in suns_in(player.suns_down)]
    for place, (sun, is_up) in enumerate(suns):
        x, is_bid = EDGE + 34 + place * min(46, 134 // max(len(suns) - 1, 1)), state.phase == s.AUCTION
        parts.append(sun_disc(sun, x, y + 68, 19, is_up, is_bid and sun == state.high_bid))
        parts.append(mark(legal & {s.BID + sun}, around(x, y + 68, 21)))
    held = [tile for tile in range(s.RA) if player.tiles[tile]]
    for place, tile in enumerate(held):
        left, top = 286 + place % HELD_PER_ROW * 108, y + 8 + place // HELD_PER_ROW * 30
        parts.append(tag("rect", x=left, y=top, width=104, height=26, rx=5, fill=FILLS[tile]))
        parts.append(text(f"{player.tiles[tile]} {tile_name(tile)}", left + 52, top + 17, 12))
        is_at_stake = state.phase == s.DISCARDING and s.CIVILIZATIONS <= tile < s.DISASTERS
        parts.append(mark(legal & {s.DISCARD + tile} if is_at_stake else (), (left, top, 104, 26, 5)))
    return parts


def sun_disc(number: int, x: float, y: float, radius: int, is_up: bool = True, is_bid: bool = False) -> str:
    rim = {"stroke": RED, "stroke_width": 4} if is_bid else {"stroke": INK if is_up else LINE}
    disc = tag("circle", cx=x, cy=y, r=radius, fill=SUN if is_up else SAND, **rim)
    return disc + text(number, x, y + 0.32 * radius, 0.9 * radius, fill=INK if is_up else FAINT)


def tile_name(tile: int) -> str:
    return s.TILES[tile].replace("_", " ")
