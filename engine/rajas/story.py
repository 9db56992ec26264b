"""What came of an action in Rajas, in a player's words."""

from collections.abc import Iterator

from durbar.engine.rajas import state as s
from durbar.engine.rajas.state import Player, State

GAINED_FROM = "buildings", "new markets", "yields", "the market place", "the palace", "the river", "bonuses", "fees"


def tell(before: State, action: int, after: State, names: list[str]) -> Iterator[str]:
    for name, old, new in zip(names, before.players, after.players, strict=False):
        if before.round and (deeds := list(_deeds(old, new))):
            yield f"{name} {', '.join(deeds[:-1])}{' and ' * (len(deeds) > 1)}{deeds[-1]}."
        if new.met and not old.met:
            yield f"The markers of {name} meet, so the game ends with this stage."
    if after.round != before.round:
        yield f"Round {after.round} begins with {names[after.start_player]}."


def _deeds(old: Player, new: Player) -> Iterator[str]:
    if new.province.covered != old.province.covered:
        yield "builds over a tile"
    elif new.province.built != old.province.built:
        yield "builds a tile"
    if new.boat != old.boat:
        yield f"sails to space {new.boat}"
    changes = {"fame": new.fame - old.fame, "money": new.money - old.money, "karma": new.hand.karma - old.hand.karma}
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
