"""What came of an action in Ra, in a player's words."""

from collections.abc import Iterable, Iterator

from durbar.engine.ra import state as s
from durbar.engine.ra.state import State

SCORED_FOR = "gods", "gold", "pharaohs", "the river", "civilizations", "monuments", "suns"


def spelt(counts: Iterable[int]) -> str:
    named = zip((tile.replace("_", " ") for tile in s.TILES), counts, strict=False)
    return ", ".join(f"{count} {tile}" if count > 1 else tile for tile, count in named if count > 0)


def tell(before: State, action: int, after: State, names: list[str]) -> Iterator[str]:
    ends_epoch = after.epoch != before.epoch or after.phase == s.OVER
    for name, old, new in zip(names, before.players, after.players, strict=False):
        won = new.lots_won > old.lots_won
        if won:
            sun = before.high_bid if action == s.PASS else action - s.BID
            yield f"{name} wins {spelt(before.lot) or 'no tiles'} with sun {sun}, and takes sun {before.center_sun}."
            if not (new.suns_up or ends_epoch):
                yield f"{name} has no sun left, and sits out the epoch."
        lost = [had + won * gained - has for had, gained, has in zip(old.tiles, before.lot, new.tiles, strict=True)]
        if (
            before.phase != s.DISCARDING
            and not ends_epoch
            and any(count > 0 for count in lost[s.PHARAOH : s.DISASTERS])
        ):
            yield f"Disaster costs {name} {spelt([0] * s.PHARAOH + lost[s.PHARAOH : s.DISASTERS])}."
    if before.phase == s.AUCTION and before.seat == before.turn and action == s.PASS and not before.high_bid:
        yield "Nobody bids, and the lot " + ("is thrown away." if before.auction == s.FULL_TRACK else "stays.")
    if ends_epoch:
        yield f"Epoch {before.epoch} ends."
        for name, old, new in zip(names, before.players, after.players, strict=False):
            items = zip(SCORED_FOR, old.points, new.points, strict=True)
            scored = ", ".join(f"{now - then:+} for {source}" for source, then, now in items if now != then)
            yield f"{name} scores {scored or 'nothing'}, and has {new.score}."
