"""Entering a position of Ra by clicking: a column for the lot and for each seat, and a row for each sun and tile."""

from collections.abc import Callable
from functools import partial
from typing import Any

from durbar.engine.aids import Editor
from durbar.engine.inputs import require, validate
from durbar.engine.notation import written_down
from durbar.engine.ra import state as s
from durbar.engine.ra.notation import Table
from durbar.engine.ra.picture import FAINT, FILLS, LINE, PAPER, RED, SAND, SUN, sun_disc, tile_name
from durbar.engine.ra.text import suns_in
from durbar.engine.svg import around, mark, picture, tag, text

WIDTH, LEFT, ROW = 1000, 130, 21  # pixels
Draft = dict[str, Any]


class RaEditor(Editor):
    def __init__(self, rules: s.Rules) -> None:
        self.rules = rules

    def blank(self) -> Draft:
        suns = map(suns_in, list(self.rules.sun_sets)[: self.rules.players])
        return {"epoch": 1, "turn": 0, "seats": [{"score": self.rules.starting_score, "suns_up": up} for up in suns]}

    def draw(self, draft: Draft) -> tuple[str, list[str]]:
        sheet = _Sheet(self.rules, draft)
        back = tag("rect", width=WIDTH, height=sheet.y + 8, rx=10, fill=SAND)
        return picture("A position", [back, *sheet.parts], WIDTH, sheet.y + 8), [words for words, _ in sheet.edits]

    def edit(self, draft: Draft, number: int) -> Draft:
        sheet = _Sheet(self.rules, draft)
        require(0 <= number < len(sheet.edits), "that is no longer in the picture")
        sheet.edits[number][1]()
        return written_down(sheet.draft)


class _Sheet:
    """Draws a draft from the top down, and collects what each click would do to it."""

    def __init__(self, rules: s.Rules, draft: Draft) -> None:
        fields = {"epoch", "turn", "ra_count", "lot", "bag", "seats"}  # the center sun is the one that nobody holds
        self.rules, self.draft = rules, validate(Table, draft, "").model_dump(include=fields)
        self.seats = self.draft["seats"]
        require(len(self.seats) == rules.players, f"seats: the game is for {rules.players}")
        self.parts: list[str] = []
        self.edits: list[tuple[str, Callable[[], object]]] = []
        self.y = 24
        self.options("Epoch", "epoch", range(1, s.EPOCHS + 1), 0)
        self.options("Ra tiles drawn", "ra_count", range(rules.ra_limit), 220)
        self.in_game = suns_in(sum(rules.sun_sets) | 1 << rules.center_sun)
        unheld = set(self.in_game).difference(*(seat["suns_up"] + seat["suns_down"] for seat in self.seats))
        self.label("center sun", WIDTH - 44)
        self.parts.append(
            sun_disc(min(unheld), WIDTH - 24, self.y, 14) if len(unheld) == 1 else text("?", WIDTH - 24, 29, 16)
        )
        self.y += 34
        for seat in range(rules.players):
            self.suns(seat)
        self.headings()
        top = self.y
        for tile in range(s.KINDS):
            self.tiles(tile)
        if self.draft["bag"] is not None:  # last, so that the other edits have the same numbers without it
            self.y = top
            for tile in range(s.KINDS):
                self.counter("Bag", self.draft["bag"], tile, rules.players + 1)
                self.y += ROW

    def button(self, label: object, words: str, edit: Callable[[], object], x: float, width: int, fill: str) -> None:
        box = tag("rect", x=x - width / 2, y=self.y - 9, width=width, height=19, rx=5, fill=fill, stroke=LINE)
        self.parts += [box, text(label, x, self.y + 5, 13)]
        self.parts.append(mark([len(self.edits)], (x - width / 2, self.y - 9, width, 19, 5)))
        self.edits.append((words, edit))

    def label(self, words: str, x: float) -> None:
        self.parts.append(text(words, x, self.y + 5, 13, text_anchor="end"))

    def options(self, name: str, key: str, values: range, left: int) -> None:
        self.label(name, left + LEFT - 10)
        for place, value in enumerate(values):
            fill, x = SUN if self.draft[key] == value else PAPER, left + LEFT + 16 + 34 * place
            self.button(value, f"{name}: {value}", partial(self.set, key, value), x, 30, fill)

    def set(self, key: str, value: int) -> None:
        if key == "ra_count":
            self.take_from_bag(s.RA, value - self.draft[key])
        self.draft[key] = value

    def suns(self, seat: int) -> None:
        own, step = self.seats[seat], 32
        self.label(f"Seat {seat}", LEFT - 10)
        for place, sun in enumerate(self.in_game):
            x = LEFT + 16 + min(step, 520 / len(self.in_game)) * place
            if sun in own["suns_up"] + own["suns_down"]:
                self.parts.append(sun_disc(sun, x, self.y, 14, sun in own["suns_up"]))
            else:
                self.parts.append(text(sun, x, self.y + 4, 12, fill=FAINT, opacity="0.6"))
            self.parts.append(mark([len(self.edits)], around(x, self.y, 15)))
            self.edits.append((f"Seat {seat}: take, turn down or give up sun {sun}", partial(self.turn_sun, seat, sun)))
        self.label("points", 708)
        for change, x in (-5, 730), (-1, 762), (1, 830), (5, 862):
            score = partial(own.update, score=max(own["score"] + change, 0))
            self.button(f"{change:+}", f"Seat {seat}: {change:+} points", score, x, 29, PAPER)
        self.parts.append(text(own["score"], 796, self.y + 6, 16, font_weight="bold"))
        fill = SUN if self.draft["turn"] == seat else PAPER
        self.button("to move", f"Seat {seat} is to move", partial(self.draft.update, turn=seat), 936, 76, fill)
        self.y += step

    def turn_sun(self, seat: int, sun: int) -> None:
        own = self.seats[seat]
        goes_to = "suns_down" if sun in own["suns_up"] else None if sun in own["suns_down"] else "suns_up"
        for holder in self.seats:
            holder.update({side: [held for held in holder[side] if held != sun] for side in ("suns_up", "suns_down")})
        if goes_to:
            own[goes_to] = sorted([*own[goes_to], sun])

    def column(self, place: int) -> float:
        return LEFT + (WIDTH - LEFT - 14) * (place + 0.5) / (self.rules.players + 2)

    def headings(self) -> None:
        hint = "Click a sun to take it, again to turn it down, and again to give it up. The center sun is nobody's."
        self.parts.append(text(hint, LEFT, self.y - 2, 12, text_anchor="start", fill=FAINT))
        self.y += 20
        for place, name in enumerate(["Lot", *(f"Seat {seat}" for seat in range(self.rules.players))]):
            self.parts.append(text(name, self.column(place), self.y + 5, 14, font_weight="bold"))
        label, x = "Bag: assumed" if self.draft["bag"] is None else "Bag: counted", self.column(self.rules.players + 1)
        self.button(label, "Count the bag yourself, or have it assumed", self.switch_bag, x, 110, PAPER)
        self.y += ROW + 2

    def in_play(self, tile: int) -> int:
        places = [self.draft["lot"], {"ra": self.draft["ra_count"]}, *(seat["tiles"] for seat in self.seats)]
        return sum(place.get(s.TILES[tile], 0) for place in places)

    def switch_bag(self) -> None:
        bag = {name: max(self.rules.bag[tile] - self.in_play(tile), 0) for tile, name in enumerate(s.TILES)}
        self.draft["bag"] = bag if self.draft["bag"] is None else None

    def tiles(self, tile: int) -> None:
        self.label(tile_name(tile), LEFT - 10)
        if tile != s.RA:
            self.counter("Lot", self.draft["lot"], tile, 0)
        if tile < s.DISASTERS:
            for seat, own in enumerate(self.seats):
                self.counter(f"Seat {seat}", own["tiles"], tile, 1 + seat)
        self.y += ROW

    def counter(self, holder: str, held: dict[str, int], tile: int, place: int) -> None:
        count, x = held.get(s.TILES[tile], 0), self.column(place)
        more, fewer = (partial(self.add, held, tile, change) for change in (1, -1))
        fill = FILLS.get(tile, RED) if count else PAPER
        self.button(count or "+", f"{holder}: one more {tile_name(tile)}", more, x - 13, 70, fill)
        self.button("\N{MINUS SIGN}", f"{holder}: one less {tile_name(tile)}", fewer, x + 37, 26, SAND)

    def add(self, held: dict[str, int], tile: int, change: int) -> None:
        """A tile comes out of a counted bag, and goes back into it."""
        name, bag, total = s.TILES[tile], self.draft["bag"], self.rules.bag[tile]
        if (count := held.get(name, 0) + change) < 0:
            return
        if held is bag or bag is None:
            counted = self.in_play(tile) + (bag or {}).get(name, 0)
            require(change < 0 or counted < total, f"the game has only {total} {tile_name(tile)} tiles")
        else:
            self.take_from_bag(tile, change)
        held[name] = count

    def take_from_bag(self, tile: int, count: int) -> None:
        if (bag := self.draft["bag"]) is not None:
            left = bag.get(s.TILES[tile], 0) - count
            require(left >= 0, f"the bag, as you counted it, has too few {tile_name(tile)} tiles to take that from")
            bag[s.TILES[tile]] = left
