"""Ra as a report speaks of it."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import ClassVar

from durbar.engine.kernel import CHANCE
from durbar.engine.ra import state as s
from durbar.engine.terms import NOBODY, Offer, Terms, choice

TURNS, TILES, SUNS, GODS = "Turns", "Tiles at auction", "Suns", "Tiles taken by gods"
DEEDS = "draw a tile", "invoke Ra", "spend a god"


@cache
def _tile(tile: int) -> str:
    return s.TILES[tile].replace("_", " ")


class RaTerms(Terms):
    score = "A score is the points that a player ends with, counting those of the start."
    sources = "Each source is summed over the three epochs, penalties included, before any score is raised to zero."
    measures: ClassVar = {
        "points_god": "gods",
        "points_pharaoh": "pharaohs",
        "points_river": "Nile and floods",
        "points_civilization": "civilizations",
        "points_monument": "monuments",
        "points_sun": "suns",
        "lots_won": "auctions won",
    }
    topics: ClassVar = {
        TURNS: "What players do on their turn, when they have a choice.",
        TILES: "An offer is an auction whose lot holds the tile. It is taken if somebody buys the lot.",
        SUNS: "An offer is a chance to bid that sun. It is taken if the sun is bid, whether or not the bid wins.",
        GODS: "An offer is a moment when a player could spend a god on the tile.",
    }

    def ending(self, state: s.State, last_mover: int) -> str:
        return "the last Ra tile" if last_mover == CHANCE else "the last sun"

    def offers(self, state: s.State, seat: int, legal: Sequence[int], action: int) -> Iterator[Offer]:
        if (phase := state.phase) == s.AUCTION:
            for bid in (bid for bid in legal if bid > s.BID and len(legal) > 1):
                yield Offer(SUNS, bid, f"sun {bid - s.BID}", seat if bid == action else NOBODY)
            if seat == state.turn:  # the Ra player has the last word
                buyer = seat if action != s.PASS else state.high_bidder if state.high_bid else NOBODY
                yield from (
                    Offer(TILES, tile, _tile(tile), buyer) for tile, count in enumerate(bytes(state.lot)) if count
                )
        elif phase in (s.TURN, s.SPENDING_GODS):
            for take in (take for take in legal if take > s.DONE):
                yield Offer(GODS, take, _tile(take - s.TAKE), seat if take == action else NOBODY)
            if phase == s.TURN:
                yield from choice(TURNS, {min(one, 2): DEEDS[min(one, 2)] for one in legal}, min(action, 2), seat)
