"""What came of an action in Maharaja, in a player's words."""

from collections.abc import Iterator

from durbar.engine.maharaja import stages
from durbar.engine.maharaja.state import COLOURS, NOBODY, SEATS, State
from durbar.engine.maharaja.text import Narrator, members, points


def mover(state: State, narrator: Narrator) -> str:
    if state.stage < stages.ATTACKER_ROLL:
        return f"{narrator.nations[state.asked]} ({narrator.colour(state.asked)})"
    return f"{narrator.nations[state.nation if state.stage == stages.ATTACKER_ROLL else state.other]} roll"


def tell(before: State, action: int, after: State, narrator: Narrator) -> Iterator[str]:
    for nation, name in enumerate(narrator.nations):
        if bytes(before.nations[nation]) != bytes(after.nations[nation]):
            yield from (f"The {name} {deed}." for deed in _deeds(before, after, nation, narrator))
    if (before.turn, before.waiting, before.phases_left) == (after.turn, after.waiting, after.phases_left + 1):
        yield f"The {narrator.nations[after.nation]} begin the second half of their major invasion."
    for turn in range(before.turn, after.turn + (after.stage == stages.OVER)):
        for seat in range(SEATS):
            nations = (nation for nation in range(len(narrator.nations)) if narrator.rules.nations[nation].seat == seat)
            if scored := [_scored(after, one, turn, narrator) for one in nations if after.log.points[turn - 1][one]]:
                yield f"In turn {turn}, {COLOURS[seat]} scores: {'; '.join(scored)}."


def _scored(state: State, nation: int, turn: int, narrator: Narrator) -> str:
    """The rest is from subjects' areas, factories, exits and bounties."""
    rules, total = narrator.rules, state.log.points[turn - 1][nation]
    card, holders = rules.cards[rules.nations[nation].cards[turn]], state.log.holders[turn - 1]
    held = [area for area in range(rules.area_count) if holders[area] == nation and card.values[area]]
    if rules.nations[nation].colonial or not held:
        return f"{narrator.nations[nation]} {points(total)}"
    parts = [f"{narrator.places[area]} {points(card.values[area])}" for area in held]
    rest = total - sum(card.values[area] for area in held)
    return f"{narrator.nations[nation]} {points(total)} ({', '.join(parts + [f'{points(rest)} more'] * (rest > 0))})"


def _deeds(before: State, after: State, nation: int, narrator: Narrator) -> Iterator[str]:
    old, new = before.nations[nation], after.nations[nation]
    changes = {
        narrator.places[place]: new.armies[place] - old.armies[place] for place in members(old.present | new.present)
    }
    left = {place: -change for place, change in changes.items() if change < 0}
    came = {place: change for place, change in changes.items() if change > 0}
    if left and came and old.total == new.total:
        yield f"move {_armies(sum(came.values()))} from {' and '.join(left)} to {' and '.join(came)}"
    else:
        for verb, counts in ("lose", left), ("gain", came):
            if counts:
                yield f"{verb} {', '.join(f'{_armies(count)} in {place}' for place, count in counts.items())}"
    if taken := members(new.held & before.occupied & ~old.held):
        yield f"take {', '.join(narrator.places[area] for area in taken)}"
    if built := members(new.factories & ~old.factories):
        yield f"build a factory in {', '.join(narrator.places[area] for area in built)}"
    if new.overlord != old.overlord and new.total:
        yield "are free again" if new.overlord == NOBODY else f"submit to the {narrator.nations[new.overlord]}"
    if old.total and not new.total:
        yield "leave the map"


def _armies(count: int) -> str:
    return "an army" if count == 1 else f"{count} armies"
