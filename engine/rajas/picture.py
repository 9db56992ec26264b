"""The position as SVG, in the shape of a screen. The seat to move is drawn large, and all seats small below."""

import textwrap

from durbar.engine.rajas import pieces
from durbar.engine.rajas import state as s
from durbar.engine.rajas.components import STEPS, Components
from durbar.engine.rajas.dice import die_number
from durbar.engine.rajas.pieces import DICE, FAINT, FAME, GOLD, LINE, PANEL, PAPER, SEATS, TILE, at, centre, write
from durbar.engine.rajas.province import fitting_rotations
from durbar.engine.rajas.scoring import space_ahead
from durbar.engine.rajas.state import Rules, State
from durbar.engine.rajas.text import View, sides_in, title, view, yield_tile_names
from durbar.engine.rajas.words import prompt, spelt
from durbar.engine.svg import INK, chip, mark, picture, tag

WIDTH, MARGIN, GAP, RIVER_ROW = 1130, 8, 6, 13  # pixels, and spaces
INNER, DISPLAY, SPACES, SEAT, HEIGHT = WIDTH - 2 * MARGIN, 262, 362, 478, 322  # the widths of panels, and their height
SIDE = 350  # where a seat's dice and levels begin
SQUARE = -TILE / 2 + 1, -TILE / 2 + 1, TILE - 2, TILE - 2, 4
CHOSEN = pieces.box(TILE, fill="none", stroke=FAME, stroke_width=3)
LEGEND = {"fame 1": "fame", "money 1": "money", "karma 1": "karma", "dice_any 1": "any die", "upgrade": "upgrade"}
LEGEND |= {"boat_step": "boat step", "chamber": "a chamber", "assorted": "markets", "worker": "a worker"}
CHAMBERS = "fame 2", "dice_any 2", "karma 2, dice_any 1", "upgrade, money 3", "", "boat_step"
CHAMBER_WORDS = "start", "yield", "", "", "cover a tile", "6 spaces"
SPACE_ROWS = (
    [s.QUARRY],
    [s.HARBOR, s.OUTER_TERRACE],
    *(range(first, first + 4) for first in (s.ASSORTED, s.TERRACE, s.BALCONY)),
    *(range(first, first + 3) for first in (s.GREAT_MOGUL, s.RAJA_MAN_SINGH)),
)


def panel(width: float, height: float, heading: str, colour: str = INK, size: int = 13) -> str:
    back = tag("rect", width=width, height=height, rx=8, fill=PANEL, stroke=LINE)
    return back + write(heading, 10, size + 5, size, font_weight="bold", fill=colour)


class Picture:
    def __init__(self, state: State, rules: Rules, components: Components, legal: set[int]) -> None:
        self.state, self.rules, self.components, self.legal = state, rules, components, legal
        self.seen = view(state, rules, components)

    def draw(self, *, stand_in: bool) -> str:
        seen, scale = self.seen, (INNER - 3 * GAP) / 4 / SEAT
        headline = prompt(self.state, self.components, seen)
        parts = [write(title(seen), MARGIN + 2, 21, 17, font_weight="bold")]
        parts.append(write(headline, WIDTH - MARGIN - 2, 20, 13, text_anchor="end", fill=FAME))
        tracks, river = 46 + 15 * len(seen["seats"]), 6 + 47 * -(-len(seen["river"]) // RIVER_ROW)
        parts += [at(MARGIN, 30, *self.tracks(tracks)), at(MARGIN, y := 30 + tracks + GAP, *self.display())]
        middle = self.pool() if self.state.phase == s.CHOOSING_YIELD_TILE else self.spaces()
        parts.append(at(MARGIN + DISPLAY + GAP, y, *middle))
        parts.append(at(WIDTH - MARGIN - SEAT, y, *self.seat(seen["turn"] or 0, self.legal, 13)))
        parts.append(at(MARGIN, y := y + HEIGHT + GAP, *self.river(river)))
        for number in range(len(seen["seats"])):
            x = MARGIN + number * (scale * SEAT + GAP)
            parts.append(at(x, y + river + GAP, *self.seat(number, set(), 19), scale=scale, data_zoom=f"Seat {number}"))
        y += river + GAP + round(scale * HEIGHT) + 14
        for place, (name, label) in enumerate(LEGEND.items()):
            parts.append(at(MARGIN + 12 + place * 98, y, pieces.item(name), write(label, 15, 4, fill=FAINT)))
        parts.append(write("Stand-in components" * stand_in, WIDTH - MARGIN, y + 4, fill=FAINT, text_anchor="end"))
        paper = tag("rect", width=WIDTH, height=y + 14, rx=10, fill=PAPER)
        font = "Helvetica, Arial, sans-serif"
        return picture(f"Rajas of the Ganges: {headline}", [paper, *parts], WIDTH, y + 14, font)

    def tracks(self, height: int) -> list[str]:
        """Fame runs from the left and money from the right, at two to a fame space; the game ends where they meet."""
        parts, left, span = [panel(INNER, height, "Tracks")], 64, INNER - 154

        def fame_x(fame: int) -> float:
            return left + span * min(fame / self.rules.track_length, 1)

        def money_x(money: int) -> float:
            return left + span * max(1 - money / 2 / self.rules.track_length, 0)

        for number, seat in enumerate(self.seen["seats"]):
            fame, money = fame_x(seat["fame"]), money_x(seat["money"])
            head_start = fame_x(seat["fame"] + seat["head_start"]) - fame
            row = [
                write(f"Seat {number}", 10, 11, 12, font_weight="bold", fill=SEATS[number]),
                tag("rect", x=left, width=span, height=13, rx=3, fill=PAPER, stroke=LINE),
                tag("rect", x=money, width=left + span - money, height=13, rx=3, fill=GOLD),
                tag("rect", x=left, width=fame - left, height=13, rx=3, fill=FAME, opacity="0.85"),
            ]
            inside = (left + 4, "white") if fame > left + 48 else (fame + 4, INK)
            if seat["head_start"]:
                row.append(tag("rect", x=fame, width=head_start, height=13, rx=3, fill=FAME, opacity="0.3"))
                row.append(write(f"+{seat['head_start']} head start", max(fame + 4, inside[0] + 48), 10.5))
            row.append(write(f"{seat['fame']} fame", inside[0], 10.5, fill=inside[1]))
            row.append(write(f"{seat['money']} money", left + span - 4, 10.5, text_anchor="end"))
            parts.append(at(0, 24 + 15 * number, *row, write(f"margin {seat['margin']}", left + span + 10, 11, 12)))
        tracks = self.components.fame_track, self.components.money_track
        for track, name, to_x, y in zip(tracks, ("fame", "money"), (fame_x, money_x), (12, height - 12), strict=True):
            for space, reward in (track.worker, "worker"), *((bonus.space, bonus.reward) for bonus in track.bonuses):
                label = write(space, -12, 4, 10, fill=FAINT, text_anchor="end")
                parts.append(
                    at(to_x(space), y, pieces.reward(reward), label, tooltip=f"{space} {name}: {spelt(reward)}")
                )
        return parts

    def display(self) -> list[str]:
        parts = [panel(DISPLAY, HEIGHT, "Tiles on display"), write("Dice supply", 10, 266, 13, font_weight="bold")]
        for stack, (name, pile) in enumerate(self.seen["display"].items()):
            top = pile["top"]
            face = pieces.tile(top, sides_in(s.SHAPES[top["shape"]])) if top else pieces.square()
            face += CHOSEN * (self.state.phase == s.PAYING and stack == self.state.stack)
            label = centre(f"{name.split()[1]} +{pile['below']}", 0, 36, 10, fill=FAINT)
            chosen, tooltip = mark(self.legal & {s.STACK + stack}, SQUARE), top["id"] if top else ""
            parts.append(
                at(37 + stack // s.BACKS * 62.5, 55 + stack % s.BACKS * 74, face, label, chosen, tooltip=tooltip)
            )
        for colour, (name, count) in enumerate(self.seen["supply"].items()):
            chosen = mark(self.legal & {s.TAKE + colour}, (-9, -9, 18, 18, 4))
            parts.append(at(37 + colour * 62.5, 294, pieces.item(f"dice_{name} {count}"), chosen, scale=1.9))
        return parts

    def spaces(self) -> list[str]:
        parts, names = [panel(SPACES, HEIGHT, "Worker spaces")], list(self.seen["spaces"])
        for row, numbers in enumerate(SPACE_ROWS):
            width = (SPACES - 10) / len(numbers)
            for column, number in enumerate(numbers):
                parts.append(at(7 + column * width, 26 + row * 42, *self.space(number, names[number], width - 4)))
        return parts

    def pool(self) -> list[str]:
        """The yield tiles on offer, in place of the worker spaces."""
        parts, tiles = [panel(SPACES, HEIGHT, "Yield tiles")], yield_tile_names(self.components)
        for place, action in enumerate(sorted(self.legal - {s.DONE})):
            colour, _, reward = tiles[action - s.YIELD_TILE].partition(" ")
            back = tag("rect", x=-41, y=-16, width=82, height=32, rx=4, fill=pieces.SLOTS[colour])
            face = back + at(0, -4, pieces.reward(reward)) + centre(pieces.caption(reward), 0, 10, 9)
            parts.append(at(49 + place % 4 * 88, 43 + place // 4 * 37, face, mark([action], (-41, -16, 82, 32, 4))))
        return parts

    def space(self, number: int, name: str, width: float) -> list[str]:
        space, colour = self.seen["spaces"][name], name.split()[-1]
        parts = [tag("rect", width=width, height=38, rx=5, fill=pieces.TINTS.get(colour, PAPER), stroke=LINE)]
        if number >= s.GREAT_MOGUL:
            chamber = number - s.GREAT_MOGUL
            parts.append(at(12, 26, pieces.die(FAINT, chamber + 1), scale=0.75))
            reward, words, name = CHAMBERS[chamber], CHAMBER_WORDS[chamber], colour.replace("_", " ").title()
            left = 34
        else:
            balcony = f"dice_{self.components.balconies.get(colour)} 2"
            rewards = {"terrace": f"dice_{colour} 1", "balcony": balcony, "outer_terrace": "money 2"}
            reward, words, left = rewards.get(name.split()[0], ""), "reroll" * (number == s.OUTER_TERRACE), 13
            name = name.replace("market assorted", "assorted").replace("_", " ")
        step = min(21, (width - left - 12 - 20 * bool(reward)) / max(space["capacity"] - 1, 1))
        for place, seat in enumerate((space["workers"] + [None] * space["capacity"])[: space["capacity"]]):
            fill, fee = (PANEL, space.get("fees", ())[place : place + 1]) if seat is None else (SEATS[seat], ())
            disc = tag("circle", r=9, fill=fill, stroke=FAINT)
            parts.append(at(left + place * step, 26, disc, *(centre(money, 0, 0) for money in fee)))
        right = width - 4 - 5.4 * len(words)
        parts += [write(name, 4, 13, 10), write(words, width - 4, 30, 10, fill=FAINT, text_anchor="end")]
        parts.append(at(right - 9 * (reward.count(",") + 1) - 3, 26, pieces.reward(reward)))
        return [*parts, mark(self.legal & {number}, (0, 0, width, 38, 5))]

    def river(self, height: int) -> list[str]:
        parts, step, seats = [panel(INNER, height, "")], (INNER - 8) / RIVER_ROW, self.seen["seats"]
        distances = (action - s.SAIL for action in self.legal if s.SAIL < action < s.CELL)
        landings = {space_ahead(self.state, self.rules, self.state.seat, n): [s.SAIL + n] for n in distances}
        for space, reward in enumerate(self.seen["river"]):
            water = [tag("rect", width=step - 2, height=45, rx=6, fill=pieces.WATER)]
            water += [write(space or "River: start", 4, 13, fill=FAINT), at(step / 2 - 8, 16, pieces.reward(reward))]
            water.append(centre(textwrap.shorten(pieces.caption(reward), 18, placeholder="…"), step / 2, 36, 10))
            for place, number in enumerate(n for n, seat in enumerate(seats) if seat["boat"] == space):
                boat = tag("path", d=pieces.BOAT, fill=SEATS[number], stroke="white", stroke_width=0.5)
                water.append(at(step - 16 - 16 * place, 15 if space else 31, boat, scale=1.3))
            if space == self.seen["bridge_after"] + 1:
                bridge = tag("rect", x=-5, y=-2, width=8, height=49, rx=3, fill=pieces.ROAD)
                water.append(at(0, 0, bridge, tooltip="The bridge: a worker"))
            water.append(mark(landings.get(space, ()), (0, 0, step - 2, 45, 6)))
            x, y = 5 + space % RIVER_ROW * step, 4 + space // RIVER_ROW * 47
            parts.append(at(x, y, *water, tooltip=f"{space}: {spelt(reward)}"))
        return parts

    def seat(self, number: int, legal: set[int], heading: int) -> list[str]:
        seat, rows = self.seen["seats"][number], self.components.province.rows
        role = ", start player" * (number == self.seen["start_player"]) + ", to move" * (number == self.seen["turn"])
        scale = min(5 / max(len(row.replace(" ", "")) for row in rows), 4 / len(rows), 1)
        return [
            panel(SEAT, HEIGHT, f"Seat {number}{role}", SEATS[number], heading),
            at(57, 84, *self.province(seat, legal), scale=scale),
            at(SIDE, 20, *self.belongings(seat, SEATS[number], legal)),
            chip(legal & {s.DONE}, "decline" if self.state.phase >= s.OFFERED_BONUS else "done", 306, 16, 12),
            chip(legal & {s.ACCEPT}, "accept", 240, 16, 12),
            *self.tray(legal, scale),
        ]

    def belongings(self, seat: View, fill: str, legal: set[int]) -> list[str]:
        parts = [write(f"Dice (at most {seat['dice_limit']})", 0, 0, fill=FAINT)]
        hand = [(colour, face) for colour, faces in enumerate(seat["dice"].values()) for face in faces]
        scale, across = (1.25, 4) if len(hand) <= 12 else (0.8, 6)
        for place, (colour, face) in enumerate(hand):
            number = die_number(colour, face)
            uses = legal & {first + number for first in (s.PAY, s.FLIP, s.REROLL, s.RETURN)}
            die = pieces.die(DICE[s.COLOUR_NAMES[colour]], face)
            die += mark(uses, (-11, -11, 22, 22, 4), asks=s.FLIP + number in uses)
            parts.append(at(14 + place % across * 25 * scale, 22 + place // across * 25 * scale, die, scale=scale))
        counts = ("Workers", seat["workers_left"], seat["workers"], fill), ("Karma", seat["karma"], 3, pieces.KARMA)
        for row, (name, full, total, ink) in enumerate(counts):
            dots = (
                tag("circle", cx=55 + 12.5 * n, r=5.5, fill=ink if n < full else PAPER, stroke=ink)
                for n in range(total)
            )
            parts.append(at(0, 114 + 18 * row, write(name, 0, 4, fill=FAINT), *dots))
        facts = [(kind, f"{level} fame") for kind, level in seat["levels"].items()]
        facts += [(good, " ".join(map(str, values)) or "no markets") for good, values in seat["markets"].items()]
        for row, (name, value) in enumerate(facts):
            chosen = mark(legal & {s.UPGRADE + row} if row < s.BUILDINGS else (), (-4, -14, 120, 19, 4))
            parts.append(
                at(0, 158 + 21 * row, write(name.capitalize(), 0, 0, fill=FAINT), write(value, 48, 0, 12), chosen)
            )
        return parts

    def province(self, seat: View, legal: set[int]) -> list[str]:
        layout, home = self.components.province, pieces.residence("".join(self.components.province.residence_roads))
        parts = [
            pieces.box(TILE - 2, column * TILE, row * TILE, fill=PAPER, stroke=LINE) for row, column in layout.cells()
        ]
        parts += [at(column * TILE, row * TILE, home, tooltip="The residence") for row, column in layout.cells("R")]
        for laid in seat["province"]:
            face = pieces.tile(laid["tile"], laid["roads"], covers=laid["covers"])
            parts.append(at(laid["cell"][1] * TILE, laid["cell"][0] * TILE, face, tooltip=laid["tile"]["id"]))
        parts += [self.edge(edge, legal & {s.SLOT + slot}) for slot, edge in enumerate(seat["yields"])]
        for cell in sorted(action - s.CELL for action in legal if s.CELL <= action <= s.ROADS):
            province, tile = self.state.players[self.state.seat].province, self.rules.tiles[self.state.tile]
            name = centre("{},{}".format(*divmod(cell, s.WIDTH)), 18, 21, 10, fill=FAINT)
            ghost = self.in_hand(fitting_rotations(province, self.rules, tile, cell).bit_length() - 1)
            parts.append(at(cell % s.WIDTH * TILE, cell // s.WIDTH * TILE, mark([s.CELL + cell], SQUARE, name, ghost)))
        return parts

    def edge(self, edge: View, actions: set[int]) -> str:
        (row, column), (down, right), reward = edge["cell"], STEPS[edge["side"]], edge["reward"]
        parts = [pieces.reward(reward, upright=right != 0), mark(actions, (-12, -12, 24, 24, 4))]
        if edge["slot"]:
            parts.insert(0, pieces.box(24, fill=pieces.SLOTS[edge["slot"]], stroke=INK if edge["has_tile"] else LINE))
        if " per " in reward:
            parts.append(centre(pieces.caption(reward) if down else "each", 0, 15, 8))
        x, y = column * TILE + right * (TILE / 2 + 13), row * TILE + down * (TILE / 2 + 13)
        return at(x, y, *parts, tooltip=f"{edge['id']}: {spelt(reward)}", opacity="0.2" if edge["reached"] else "1")

    def in_hand(self, roads: int) -> str:
        return pieces.tile(self.seen["under_way"]["tile"], sides_in(roads), covers=self.state.covering)

    def tray(self, legal: set[int], scale: float) -> list[str]:
        """The tile to lay, over the seat's dice. Each way to turn it shows on its cell while it is pointed at."""
        if not any(s.CELL <= action < s.TAKE for action in legal):
            return []
        parts = [tag("rect", x=SIDE - 4, y=4, width=SEAT - SIDE, height=HEIGHT - 8, fill=PANEL)]
        if self.state.phase == s.CHOOSING_CELL:
            face = self.in_hand(self.rules.tiles[self.state.tile].roads)
            return [*parts, centre("On which cell?", SIDE + 58, 18, 12), at(SIDE + 58, 66, face)]
        row, column = divmod(self.state.cell, s.WIDTH)
        cell = 57 + column * TILE * scale, 84 + row * TILE * scale
        parts += [centre("Which way round?", SIDE + 58, 18, 12), at(*cell, CHOSEN, scale=scale)]
        for place, action in enumerate(sorted(legal)):
            x, y, face = SIDE + 58, 66 + 70 * place, self.in_hand(action - s.ROADS)
            box = x + SQUARE[0], y + SQUARE[1], *SQUARE[2:]
            parts += [at(x, y, face), mark([action], box, "", at(*cell, face, scale=scale))]
        return parts
