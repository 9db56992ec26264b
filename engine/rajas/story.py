"""What came of an action in Rajas, in a player's words."""

from collections.abc import Iterator, Sequence

from durbar.engine.rajas import state as s
from durbar.engine.rajas.components import Tile
from durbar.engine.rajas.state import Player, State

GAINED_FROM = "buildings", "new markets", "yields", "the market place", "the palace", "the river", "bonuses", "fees"


def tell(before: State, action: int, after: State, names: list[str], tiles: Sequence[Tile]) -> Iterator[str]:
    flips = before.phase in (s.ENTERING, s.PAYING) and action >= s.FLIP
    in_hand = described(tiles[before.tile - 1]) if before.tile else ""
    for seat, (name, old, new) in enumerate(zip(names, before.players, after.players, strict=False)):
        if before.round and (deeds := list(_deeds(old, new, in_hand, flips and seat == before.seat))):
            yield f"{name} {', '.join(deeds[:-1])}{' and ' * (len(deeds) > 1)}{deeds[-1]}."
        if new.met and not old.met:
            yield f"The markers of {name} meet, so the game ends with this stage."
    if after.round != before.round:
        yield f"Round {after.round} begins with {names[after.start_player]}."


def described(tile: Tile) -> str:
    return f"a {tile.shape} with {' and '.join([*tile.buildings, *tile.markets]) or 'only roads'}"


def _deeds(old: Player, new: Player, in_hand: str, flips: bool) -> Iterator[str]:
    if flips:
        yield "spends 1 karma"
    if new.province.covered != old.province.covered:
        yield f"covers a tile by {in_hand}"
    elif new.province.built != old.province.built:
        yield f"builds {in_hand}"
    if new.boat != old.boat:
        yield f"sails to space {new.boat}"
    changes = {
        "fame": new.fame - old.fame,
        "money": new.money - old.money,
        "karma": new.hand.karma - old.hand.karma + flips,
    }
    sources = [
        source for source, then, now in zip(GAINED_FROM, old.half_points, new.half_points, strict=True) if now > then
    ]
    if gains := ", ".join(f"{change} {thing}" for thing, change in changes.items() if change > 0):
        yield f"gains {gains}" + f" ({', '.join(sources)})" * bool(sources)
    if changes["money"] < 0:
        yield f"pays {-changes['money']} money"
    for building, then, now in zip(s.BUILDING_NAMES, old.levels, new.levels, strict=True):
        if now > then:
            yield f"raises its {building}s to {now} fame"
    if new.workers > old.workers:
        yield f"now has {new.workers} workers"
