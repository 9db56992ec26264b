"""A position of Ra, written down as a turn begins."""

import warnings
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from durbar.engine.inputs import Schema, match_keys, require
from durbar.engine.notation import AssumptionWarning, Derived, Notation, written_down
from durbar.engine.ra import state as s
from durbar.engine.ra.components import Copies, Sun
from durbar.engine.ra.text import suns_in, view

Tiles = Annotated[dict[str, Copies], AfterValidator(lambda tiles: match_keys("tile", tiles, s.TILES))]


class Seat(Schema):
    score: int = Field(ge=0, le=12_000)
    tiles: Tiles = Field(default_factory=dict)
    suns_up: list[Sun] = Field(default_factory=list)
    suns_down: list[Sun] = Field(default_factory=list)


class Table(Schema):
    epoch: int = Field(ge=1, le=s.EPOCHS)
    turn: int = Field(ge=0)
    ra_count: int = Field(0, ge=0)
    center_sun: Sun | None = None
    lot: Tiles = Field(default_factory=dict)
    bag: Tiles | None = None
    seats: list[Seat]
    phase: Derived = None
    deciding: Derived = None
    ra_limit: Derived = None
    auction: Derived = None
    discards: Derived = None


def _listed(counts: list[int]) -> str:
    return f"{', '.join(map(str, counts[:-1]))} and {counts[-1]}"


class RaNotation(Notation[s.State]):
    schema = Table

    def __init__(self, rules: s.Rules) -> None:
        self.rules = rules

    def write(self, state: s.State) -> dict[str, Any]:
        seen = view(state, self.rules)
        return written_down(
            {key: seen[key] for key in ("epoch", "turn", "ra_count", "center_sun", "lot", "seats", "bag")}
        )

    def read(self, written: Table, state: s.State) -> None:
        rules, seats = self.rules, written.seats
        require(len(seats) == rules.players, f"seats: there are {len(seats)}, but the game is for {rules.players}")
        require(written.turn < rules.players, f"turn: seats run from 0 to {rules.players - 1}")
        require(seats[written.turn].suns_up, f"turn: seat {written.turn} has no face-up sun, so it takes no turn")
        require(written.ra_count < rules.ra_limit, f"ra_count: the epoch ends when it reaches {rules.ra_limit}")
        state.phase, state.epoch, state.ra_count = s.TURN, written.epoch, written.ra_count
        state.seat = state.turn = written.turn
        self._suns(written, state)
        self._tiles(written, state)
        self._bag(written, state)

    def _suns(self, written: Table, state: s.State) -> None:
        sets = [suns_in(mask) for mask in list(self.rules.sun_sets)[: self.rules.players]]
        in_game = {self.rules.center_sun}.union(*sets)
        hands = [seat.suns_up + seat.suns_down for seat in written.seats]
        held = [sun for hand in hands for sun in hand] + [written.center_sun] * bool(written.center_sun)
        for sun in held:
            require(sun in in_game, f"there is no sun {sun} in a game for {self.rules.players}")
            require(held.count(sun) == 1, f"sun {sun} is held twice; there is one of each")
        sizes, dealt = list(map(len, hands)), list(map(len, sets))
        require(
            sorted(sizes) == sorted(dealt),
            f"the seats hold {_listed(sizes)} suns, but keep as many as were dealt: {_listed(dealt)}",
        )
        (state.center_sun,) = in_game.difference(*hands)
        for seat, (player, given) in enumerate(zip(state.players, written.seats, strict=False)):
            player.suns_up, player.suns_down = (sum(1 << n for n in suns) for suns in (given.suns_up, given.suns_down))
            player.score, player.sun_total = given.score, sum(hands[seat])
            player.starting_set = sets.index(sorted(hands[seat])) if sorted(hands[seat]) in sets else seat
            state.active |= bool(given.suns_up) << seat

    def _tiles(self, written: Table, state: s.State) -> None:
        require(not written.lot.get("ra"), "lot: a Ra tile never joins the lot; count it in ra_count")
        size, room = sum(written.lot.values()), self.rules.track_size
        require(size <= room, f"lot: it has {size} tiles, but the track holds {room}")
        state.lot_size = size
        for tile, name in enumerate(s.TILES[: s.RA]):
            state.lot[tile] = written.lot.get(name, 0)
        for seat, (player, given) in enumerate(zip(state.players, written.seats, strict=False)):
            for name in (name for name, count in given.tiles.items() if count):
                require(
                    s.TILES.index(name) < s.DISASTERS, f"seat {seat} holds {name}, which nobody keeps between turns"
                )
                player.tiles[s.TILES.index(name)] = given.tiles[name]

    def _bag(self, written: Table, state: s.State) -> None:
        """Earlier epochs are taken to have used all their Ra tiles, and the same share of every other kind."""
        rules, earlier = self.rules, (written.epoch - 1) * self.rules.ra_limit
        share = (earlier + written.ra_count) / rules.bag[s.RA] if earlier else 0
        for tile, name in enumerate(s.TILES):
            shown = sum(tiles.get(name, 0) for tiles in (written.lot, *(seat.tiles for seat in written.seats)))
            shown, total = written.ra_count if tile == s.RA else shown, rules.bag[tile]
            count = total - max(shown, round(share * total)) if written.bag is None else written.bag.get(name, 0)
            found = shown + max(count, 0) * (written.bag is not None)
            require(found <= total, f"there are {found} {name} tiles in all, but the game has {total}")
            state.bag[tile] = count
        state.bag_size = sum(state.bag)
        needed = (s.EPOCHS - written.epoch + 1) * rules.ra_limit - written.ra_count
        require(state.bag[s.RA] >= needed, f"bag: it has {state.bag[s.RA]} Ra tiles, but {needed} may yet be drawn")
        if written.bag is None:
            gone = (
                f"about {share:.0%} of each kind has been drawn"
                if earlier
                else "only the tiles in play have been drawn"
            )
            held = ", ".join(f"{count} {name}" for name, count in view(state, rules)["bag"].items()).replace("_", " ")
            warnings.warn(
                f"The position gives no bag, so Durbar assumed that {gone}. That leaves in the bag: {held}.",
                AssumptionWarning,
                5,
            )
