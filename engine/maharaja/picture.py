"""The map as SVG, drawn from the component file, with a position's pieces on it."""

from itertools import pairwise

import numpy as np

from durbar.engine.maharaja import stages
from durbar.engine.maharaja.components import Area, Components, Sea
from durbar.engine.maharaja.layout import Point, spread
from durbar.engine.maharaja.state import COLOURS, DONE, NOBODY, PLACE, Rules, State
from durbar.engine.maharaja.text import IN_BATTLE, Narrator, armies, members, points
from durbar.engine.svg import INK, around, chip, chip_width, mark, picture, tag, text

MAP_SIZE, MARGIN, PANEL = 1000, 60, 290  # pixels
SEA, LAND, FAINT, ALERT = "#cfe3ec", "#f3ead3", "#7d7260", "#c62828"
PRIZE = "#9a5b00"
TERRAIN = {"plain": "#fffdf5", "hiland": "#c9b28a"}
FILLS, LETTERS = ("#f0c030", "#2f6fbf", "#2f8f56", "#8548b0"), (INK, "#fff", "#fff", "#fff")  # by seat


def _label(words: str, x: float, y: float, size: int, **style: object) -> str:
    """Text that stays legible over lines."""
    return text(words, x, y, size, stroke=LAND, stroke_width=3, stroke_linejoin="round", paint_order="stroke", **style)


def _line(start: Point, end: Point, **style: object) -> str:
    return tag("line", x1=start[0], y1=start[1], x2=end[0], y2=end[1], **style)


def _marker(terrain: str, x: float, y: float, size: float, **style: object) -> str:
    """A disc for a plain, and a peak for hiland."""
    if terrain == "plain":
        return tag("circle", cx=x, cy=y, r=size, **style)
    corners = (x, y - 1.35 * size), (x + 1.3 * size, y + 0.85 * size), (x - 1.3 * size, y + 0.85 * size)
    return tag("polygon", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in corners), stroke_linejoin="round", **style)


def _pie(shares: np.ndarray, x: float, y: float, radius: float) -> str:
    """Each seat's slice is one dash of a stroke as wide as the radius."""
    parts, length = [tag("circle", cx=x, cy=y, r=radius, fill="#fff", stroke=INK)], np.pi * radius
    for fill, share, before in zip(FILLS, shares, shares.cumsum() - shares, strict=True):
        dash = {"stroke_dasharray": f"{share * length:.1f} {length:.1f}", "stroke_dashoffset": -before * length}
        parts.append(tag("circle", cx=x, cy=y, r=radius / 2, fill="none", stroke=fill, stroke_width=radius, **dash))
    return "".join(parts)


def _decider(state: State) -> int:
    """The nation whose owner is asked, or else the one in turn."""
    return state.asked if state.stage < stages.ATTACKER_ROLL else state.nation


class Picture:
    def __init__(self, scenario: Components, rules: Rules) -> None:
        self.scenario, self.rules, self.narrator = scenario, rules, Narrator(scenario, rules)
        longs, lats = [place.long for place in scenario.places], [place.lat for place in scenario.places]
        self.west, self.north = min(longs), max(lats)
        self.scale = MAP_SIZE / max(max(longs) - self.west, self.north - min(lats), 1)
        self.width = round((max(longs) - self.west) * self.scale) + 2 * MARGIN
        self.height = max(round((self.north - min(lats)) * self.scale) + 2 * MARGIN, MAP_SIZE - MARGIN)
        true_spots = tuple(self.project(place.lat, place.long) for place in scenario.places)
        self.spots = spread(true_spots, tuple(place.name for place in scenario.places))

    def project(self, lat: float, long: float) -> Point:
        return MARGIN + (long - self.west) * self.scale, MARGIN + (self.north - lat) * self.scale

    def draw(self, state: State, legal: set[int]) -> str:
        places = [self.place(state, place) for place in range(self.rules.place_count)]
        parts = [*self.ground(), *self.links(), *self.march(state), *places, *self.panel(state)]
        parts += [*self.prizes(state), *self.choices(state, legal)]
        return picture(self.narrator.headline(state), parts, self.width + PANEL, self.height)

    def draw_shares(self, shares: np.ndarray) -> str:
        """`shares` (areas, nations) is how much of the time each nation holds each area."""
        seats = [self.rules.nations[nation].seat for nation in range(self.rules.nation_count)]
        discs, labels = [], []
        for entry, (x, y), held in zip(self.scenario.areas, self.spots, shares, strict=False):
            discs.append(_pie(np.bincount(seats, held, len(COLOURS)), x, y, 16))
            labels.append(_label(entry.name, x, y + 28, 12, font_weight="bold"))
            if held.any():
                labels.append(_label(self.narrator.nations[held.argmax()], x, y + 40, 11, font_style="italic"))
        for outside, (x, y) in list(zip(self.scenario.places, self.spots, strict=True))[len(shares) :]:
            labels.append(text(outside.name, x, y - 8, 16, fill=FAINT, font_style="italic"))
        for row, (name, fill) in enumerate(zip((*COLOURS, "nobody"), (*FILLS, "#fff"), strict=True)):
            labels.append(tag("circle", cx=40, cy=self.height - 170 + 30 * row, r=10, fill=fill, stroke=INK))
            labels.append(text(name, 58, self.height - 164 + 30 * row, 17, text_anchor="start"))
        return picture("Who holds what", [*self.ground(), *self.links(), *discs, *labels], self.width, self.height)

    def ground(self) -> list[str]:
        parts = [tag("rect", width=self.width, height=self.height, fill=SEA if self.scenario.shores else LAND)]
        for shore in self.scenario.shores:
            corners = " ".join("{:.0f},{:.0f}".format(*self.project(*point)) for point in shore.points)
            parts.append(tag("polygon", points=corners, fill=LAND, stroke="#8fb2c2", stroke_width=2))
        ganges = [self.spots[area] for area in members(self.rules.ganges)]
        parts += [tag("circle", cx=x, cy=y, r=30, fill="#9fd0c0", opacity="0.45") for x, y in ganges]
        return [tag("svg", "".join(parts), width=self.width, height=self.height)]  # which cuts the shores off

    def links(self) -> list[str]:
        rules, parts = self.rules, []
        for number, spot in enumerate(self.spots):
            place = rules.places[number]
            for area in members(place.areas):
                style: dict[str, object] = {"stroke": "#b3a487", "stroke_width": 2}
                if number >= rules.first_sea:
                    style = {"stroke": "#86aec2", "stroke_dasharray": "2 5"}
                elif number >= rules.area_count or place.straits >> area & 1:
                    style = {"stroke": FAINT, "stroke_width": 2, "stroke_dasharray": "6 5"}
                if area < number:
                    parts.append(_line(spot, self.spots[area], **style))
        return parts

    def march(self, state: State) -> list[str]:
        steps = state.march.steps if stages.LEAD <= state.stage <= stages.STEP else 0
        path = [self.spots[state.march.path[step]] for step in range(steps + 1)]
        parts = []
        for size, (start, end) in zip(state.march.sizes, pairwise(path), strict=False):
            x, y = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
            parts += [_line(start, end, stroke=ALERT, stroke_width=5), tag("circle", cx=x, cy=y, r=11, fill=ALERT)]
            parts.append(text(size, x, y + 5, 14, fill="#fff", font_weight="bold"))
        return parts

    def prizes(self, state: State) -> list[str]:
        """What each area pays on the next card of the nation that decides."""
        if state.stage == stages.OVER:
            return []
        values = self.narrator.next_card(state, _decider(state))[1].values
        spots = zip(self.spots[: self.rules.area_count], values, strict=False)
        return [
            _label(
                f"+{value // 2 or ''}{'½' * (value % 2)}",
                x - 20,
                y + 5,
                13,
                text_anchor="end",
                fill=PRIZE,
                font_weight="bold",
            )
            for (x, y), value in spots
            if value
        ]

    def choices(self, state: State, legal: set[int]) -> list[str]:
        """A place is clicked on the map. Words lie beside the place that they concern, or else in the corner."""
        is_marching = stages.LEAD <= state.stage <= stages.STEP
        here = state.march.path[state.march.steps] if is_marching else state.place if state.stage in IN_BATTLE else None
        parts = []
        for place, (x, y) in enumerate(self.spots):
            if PLACE + place in legal:
                parts.append(mark([PLACE + place], around(x, y, 19)))
            elif place == here and state.stage == stages.STEP:
                parts.append(mark(legal & {DONE}, around(x, y, 19), again=True))
        words = {action: self.narrator.action_string(state, action) for action in sorted(legal) if action < PLACE}
        words = {action: said.removeprefix("armies ") for action, said in words.items()}
        widths = [chip_width(said, 17) + 4 for said in words.values()]
        taken = [spot for place, spot in enumerate(self.spots) if PLACE + place in legal or place == here]
        left, y = (
            self.room_for(sum(widths), self.spots[here], taken)
            if here is not None and here < len(self.spots)
            else (10.0, 34.0)
        )
        for (action, said), width in zip(words.items(), widths, strict=True):
            parts.append(chip([action], said, left + width / 2, y, 17))
            left += width
        return parts

    def room_for(self, width: float, near: Point, taken: list[Point]) -> Point:
        """The left end of a row of words, as near as it can be without covering those spots."""
        x, y = near
        sides = [
            (x - width / 2, y - 40),
            (x + 26, y),
            (x - width - 26, y),
            *((x - width / 2, y + 12 * n) for n in range(4, 30)),
        ]
        options = [(max(10.0, min(left, self.width - width)), max(top, 18.0)) for left, top in sides]

        def is_clear(left: float, top: float) -> bool:
            return not any(left - 19 < x < left + width + 19 and abs(y - top) < 35 for x, y in taken)

        return next((option for option in options if is_clear(*option)), options[0])

    def place(self, state: State, number: int) -> str:
        entry, (x, y) = self.scenario.places[number], self.spots[number]
        nations = [nation for nation in range(self.rules.nation_count) if state.nations[nation].armies[number]]
        parts, terrain = [], entry.terrain if isinstance(entry, Area) else "plain"
        if state.stage in IN_BATTLE and state.place == number:
            parts.append(tag("circle", cx=x, cy=y, r=24, fill="none", stroke=ALERT, stroke_width=3))
        if isinstance(entry, Area):
            nations.sort(key=lambda nation: nation != state.holder[number])
            parts.append(_marker(terrain, x, y, 10.0, fill=TERRAIN[terrain], stroke=FAINT))
            parts.append(_label(entry.name, x, y + 30, 13, font_weight="bold"))
        else:
            ink = "#44738a" if isinstance(entry, Sea) else FAINT
            parts.append(tag("circle", cx=x, cy=y, r=4, fill=ink))
            parts.append(text(entry.name, x, y - 20, 16, fill=ink, font_style="italic"))
        for index, nation in enumerate(nations):
            forces, seat = state.nations[nation], self.rules.nations[nation].seat
            left, top = x + 23 * index, y - 6 * index
            edge = ALERT if index and isinstance(entry, Area) else INK
            parts.append(_marker("plain" if index else terrain, left, top, 13.0, fill=FILLS[seat], stroke=edge))
            parts.append(text(forces.armies[number], left, top + 6, 15, fill=LETTERS[seat], font_weight="bold"))
            name = self.narrator.nations[nation]
            name = name if len(name) <= 12 else f"{name[:9]}…"
            if not isinstance(entry, Area):
                parts.append(_label(name, x, y + 28 + 14 * index, 12, font_style="italic"))
            elif index == 0:  # an attacker is the nation in turn, which the panel names
                parts.append(_label(name, x, y + 43, 12, font_style="italic"))
            if forces.leader_place == number:
                parts.append(_label("★", left - 16, top - 8, 16, fill=ALERT))
        for nation in range(self.rules.nation_count):
            if state.nations[nation].factories >> number & 1:
                fill = FILLS[self.rules.nations[nation].seat]
                parts.append(tag("rect", x=x + 15, y=y + 2, width=11, height=11, fill=fill, stroke=INK))
        return tag("g", "".join(parts))

    def panel(self, state: State) -> list[str]:
        """The turn, the scores with each colour's nations in play, and a key."""
        x, y = self.width + 20, 76
        parts = [tag("rect", x=self.width, width=PANEL, height=self.height, fill="#fbf7ec")]
        parts.append(text(f"Turn {state.turn} of {self.rules.last_turn}", x, 44, 22, text_anchor="start"))
        if state.stage != stages.OVER:
            playing, deciding = self.narrator.nations[state.nation], self.narrator.nations[_decider(state)]
            turn = self.narrator.next_card(state, _decider(state))[0]
            card = f"next card on turn {turn}" if turn else "no card to come"
            parts.append(text(f"{playing} to play", x, y - 6, 15, text_anchor="start", font_weight="bold"))
            parts.append(text(f"{deciding}:", x, y + 14, 14, text_anchor="start", fill=PRIZE))
            parts.append(text(card, x, y + 31, 14, text_anchor="start", fill=PRIZE))
        y += 50
        for seat, colour in enumerate(COLOURS):
            parts.append(tag("rect", x=x, y=y - 4, width=PANEL - 40, height=26, rx=4, fill=FILLS[seat]))
            parts.append(text(colour, x + 8, y + 15, 15, text_anchor="start", fill=LETTERS[seat]))
            score = f"{points(state.scores[seat])} VP"
            parts.append(text(score, x + PANEL - 48, y + 15, 15, text_anchor="end", fill=LETTERS[seat]))
            y += 40
            for nation, name in enumerate(self.narrator.nations):
                forces = state.nations[nation]
                if forces.total and self.rules.nations[nation].seat == seat:
                    weight = "bold" if nation == state.nation and state.stage != stages.OVER else "normal"
                    title = name if forces.overlord == NOBODY else f"{name} (subject)"
                    parts.append(text(title, x + 8, y, 14, text_anchor="start", font_weight=weight))
                    parts.append(text(armies(forces.total), x + PANEL - 48, y, 14, text_anchor="end"))
                    y += 17
            y += 8
        return parts + self.key(x + 10.0, self.height - 184.0)

    def key(self, x: float, y: float) -> list[str]:
        symbols = {
            "plain": _marker("plain", 0, 0, 8, fill=TERRAIN["plain"], stroke=FAINT),
            "hiland": _marker("hiland", 0, 0, 8, fill=TERRAIN["hiland"], stroke=FAINT),
            "Ganges area": tag("circle", r=9, fill="#cddec9"),
            "way in, or strait": _line((-10, 0), (10, 0), stroke=FAINT, stroke_width=2, stroke_dasharray="6 5"),
            "that next card pays": text("+1", 0, 5, 13, fill=PRIZE, font_weight="bold"),
            "leader": text("★", 0, 5, 16, fill=ALERT),
            "factory": tag("rect", x=-5, y=-5, width=11, height=11, fill="#fff", stroke=INK),
        }
        parts = [
            tag("g", symbol + text(words, 20, 4, 14, text_anchor="start"), transform=f"translate({x} {y + 22 * row})")
            for row, (words, symbol) in enumerate(symbols.items())
        ]
        if any(place.basis == "reconstructed" for place in self.scenario.places):
            parts.append(text("The map is partly a stand-in.", x - 10, y + 166, 12, text_anchor="start", fill=FAINT))
        return parts
