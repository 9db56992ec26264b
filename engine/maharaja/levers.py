"""Maharaja's gifts, which are an army for each nation, and the options that a seat can do without."""

from typing import Any

from durbar.engine.compiled import entry
from durbar.engine.levers import Levers
from durbar.engine.maharaja import stages
from durbar.engine.maharaja.board import has, put
from durbar.engine.maharaja.state import DONE, EXIT, PLACE, YES, Rules, State

BANS = {
    "defender_retreat": "retreating as the defender",
    "attacker_retreat": "retreating as the attacker",
    "lead": "moving a leader",
    "exit": "leaving by the east edge",
    "submit": "submitting by choice",
    "own_colour": "marching into an area of its own other nations",
}
DEFENDER_RETREAT, ATTACKER_RETREAT, LEADING, EXITING, SUBMITTING, OWN_COLOUR = range(len(BANS))


def gifts(ruleset: Any) -> dict[str, int | None]:
    return {
        f"{nation.name} army": packed.seat
        for nation, packed in zip(ruleset.components.nations, ruleset.rules.nations, strict=False)
    }


def give(state: State, rules: Rules, seat: int, nation: int, roll: int) -> bool:
    """It joins the nation's weakest garrison, if the nation holds land and has a counter and the room for it."""
    forces, is_placing = state.nations[nation], nation in (state.asked, state.nation)
    areas = [area for area in range(rules.area_count) if has(forces.held, area)]
    areas = [area for area in areas if forces.armies[area] + is_placing < rules.places[area].stack]
    if not areas or forces.total + is_placing * max(state.left, 1) >= forces.limit:
        return False
    area = min(areas[roll % len(areas) :] + areas, key=lambda area: forces.armies[area])
    put(state, rules, nation, area, 1)
    state.phase.unmoved[area] += nation == state.nation and state.stage == stages.ORIGIN
    return True


@entry
def forbids(state: State, rules: Rules, ban: int, action: int) -> int:
    if ban <= ATTACKER_RETREAT:
        return state.stage == stages.DEFENDER_RETREAT + ban and action != DONE
    if ban == LEADING:
        return state.stage == stages.LEAD and action == YES
    if ban == EXITING:
        return action == EXIT
    if ban == SUBMITTING:
        return state.stage in (stages.SUBMIT, stages.OFFER) and action == YES
    if state.stage != stages.STEP or not PLACE <= action < PLACE + rules.area_count:
        return False
    holder = state.holder[action - PLACE]
    return holder >= 0 and holder != state.nation and rules.nations[holder].seat == rules.nations[state.nation].seat


LEVERS = Levers(gifts=gifts, give=give, bans=BANS, forbids=forbids, games=200)
