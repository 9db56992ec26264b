"""A nation's turn before its movement and after its battles (MH-8)."""

from durbar.engine.compiled import bit_count, lowest_bit, rule
from durbar.engine.maharaja import stages
from durbar.engine.maharaja.board import armies_in, held_by, marker_in_use, neighbours, put, remove, with_room
from durbar.engine.maharaja.movement import begin_movement
from durbar.engine.maharaja.stages import MAY_DECLINE, YES_OR_NO, ask
from durbar.engine.maharaja.state import (
    ARMY_COST,
    AT_END_OF_NATION_TURN,
    DONE,
    NOBODY,
    NOWHERE,
    PLACE,
    YES,
    Forces,
    Rules,
    State,
)
from durbar.engine.maharaja.submission import qualifies, submit

ARMIES_PER_AREA = 2  # MH-28


@rule
def begin_nation_turn(state: State, rules: Rules, nation: int) -> None:
    """MH-7: a nation plays if it has armies, or some are due from off the map."""
    forces, arrival = state.nations[nation], rules.nations[nation].arrivals[state.turn]
    forces.leader_place = forces.armed_area = NOWHERE  # MH-42, MH-56
    if forces.total or (arrival.armies and arrival.place != NOWHERE):
        state.nation = nation
        state.phases_left = 1 if arrival.major else 0
        state.full_growth = state.may_vacate = True
        state.pending = rules.nations[nation].offers
        state.stage = stages.OFFER


@rule
def pose(state: State, rules: Rules) -> None:
    if state.stage == stages.OFFER:
        ask_offer(state, rules)
    elif state.stage <= stages.ALLOW_VACATING:
        state.other = state.nation
        ask(state, state.nations[state.nation].overlord, 0, YES_OR_NO)  # MH-50
    elif state.stage <= stages.REINFORCE:
        ask_placement(state, rules)
    elif state.stage == stages.PLACE_LEADER:
        ask_leader(state, rules)
    elif state.stage == stages.FACTORY:
        ask_factory(state, rules)
    elif state.stage == stages.ARMS:
        ask_arms(state, rules)
    else:
        ask_overpopulation(state, rules)


@rule
def answer(state: State, rules: Rules, action: int) -> None:
    forces, place = state.nations[state.nation], action - PLACE
    if state.stage == stages.OFFER:
        if action == YES:
            submit(state, state.asked, state.other)
    elif state.stage == stages.ALLOW_GROWTH:
        state.full_growth = action == YES
        state.stage = stages.ALLOW_VACATING
    elif state.stage == stages.ALLOW_VACATING:
        state.may_vacate = action == YES
        grow(state, rules)
    elif state.stage <= stages.REINFORCE:
        put(state, rules, state.nation, place, 1)
        state.chosen |= 1 << place
        state.left -= 1
    elif state.stage == stages.PLACE_LEADER:
        forces.leader_place = place
    elif state.stage == stages.FACTORY:
        build_factories(state, 1 << place)
    elif state.stage == stages.ARMS:
        if action != DONE:
            forces.armed_area, forces.armed_nation = place, state.holder[place]
        state.stage = stages.OVERPOPULATION
    else:
        remove(state, rules, state.nation, place, 1)


@rule
def ask_offer(state: State, rules: Rules) -> None:
    """MH-44: submission "at any time"."""
    if state.pending:
        subject, state.other = state.nation, lowest_bit(state.pending)
        state.pending &= state.pending - 1
        if not rules.nations[subject].submission.any_time:
            subject, state.other = state.other, subject
        if qualifies(state, rules, subject, state.other):
            ask(state, subject, 0, YES_OR_NO)
    elif state.nations[state.nation].overlord != NOBODY:
        state.stage = stages.ALLOW_GROWTH
    else:
        grow(state, rules)


# Growth and arrivals


@rule
def income(rules: Rules, held: int) -> int:
    """MH-10, MH-12."""
    bonus = rules.ganges_bonus if rules.ganges and held & rules.ganges == rules.ganges else 0
    return 2 * bit_count(held) - bit_count(held & rules.hiland) + bonus


@rule
def grow(state: State, rules: Rules) -> None:
    forces = state.nations[state.nation]
    points = forces.saved
    if not rules.nations[state.nation].colonial and not marker_in_use(state, rules, state.nation):
        points += income(rules, forces.held) if state.full_growth else (income(rules, forces.held) + 1) // 2
    state.left, forces.saved = points // ARMY_COST, points % ARMY_COST
    state.chosen = 0
    state.stage = stages.GROW


@rule
def forfeit(state: State, rules: Rules) -> None:
    """MH-5, MH-11, MH-13."""
    state.nations[state.nation].saved = 0 if marker_in_use(state, rules, state.nation) else ARMY_COST - 1


@rule
def ask_placement(state: State, rules: Rules) -> None:
    """One new army: by growth, which is spread out (MH-11), or arriving on the map (MH-14)."""
    forces, growing = state.nations[state.nation], state.stage == stages.GROW
    if state.left:
        places = with_room(forces, rules, forces.held, NOWHERE)
        if places and forces.total < forces.limit:
            ask(state, state.nation, places & ~state.chosen if growing and places & ~state.chosen else places, 0)
            return
        if growing or forces.total >= forces.limit:
            forfeit(state, rules)
    state.left = state.chosen = 0
    if growing:
        invade(state, rules)
    else:
        state.stage = stages.PLACE_LEADER


@rule
def invade(state: State, rules: Rules) -> None:
    """MH-14."""
    forces, arrival = state.nations[state.nation], rules.nations[state.nation].arrivals[state.turn]
    state.stage = stages.REINFORCE
    forces.leader = arrival.leader
    if arrival.place == NOWHERE:
        state.left = arrival.armies
        return
    count = min(arrival.armies, forces.limit - forces.total)
    put(state, rules, state.nation, arrival.place, count)
    if count < arrival.armies:
        forfeit(state, rules)
    if count and arrival.leader != NOBODY:
        forces.leader_place = arrival.place


@rule
def ask_leader(state: State, rules: Rules) -> None:
    forces = state.nations[state.nation]
    if forces.leader != NOBODY and forces.leader_place == NOWHERE and forces.held:
        ask(state, state.nation, forces.held, 0)
    else:
        begin_movement(state, rules)


# After the battles


@rule
def build_factories(state: State, areas: int) -> None:
    state.nations[state.nation].factories |= areas
    state.factories |= areas


@rule
def ask_factory(state: State, rules: Rules) -> None:
    """MH-52."""
    forces = state.nations[state.nation]
    sites = forces.held & rules.coast & ~state.factories
    spare = rules.nations[state.nation].factory_limit - bit_count(forces.factories)
    if 0 < spare < bit_count(sites):
        ask(state, state.nation, sites, 0)
    else:
        build_factories(state, sites if spare else 0)
        state.stage = stages.ARMS if rules.arms and forces.factories else stages.OVERPOPULATION


@rule
def ask_arms(state: State, rules: Rules) -> None:
    """MH-56."""
    factories, indian = state.nations[state.nation].factories, state.occupied & ~held_by(state, rules.colonial)
    ask(state, state.nation, indian & (factories | neighbours(rules, factories)), MAY_DECLINE)


@rule
def surplus(forces: Forces, rules: Rules) -> int:
    """MH-28: the armies on land that the nation's areas cannot support, if above zero."""
    return forces.total - armies_in(forces, ~rules.land) - ARMIES_PER_AREA * bit_count(forces.held)


@rule
def ask_overpopulation(state: State, rules: Rules) -> None:
    forces = state.nations[state.nation]
    if surplus(forces, rules) > 0 and not rules.nations[state.nation].colonial:
        places = 0
        for area in range(rules.area_count):
            if forces.armies[area] > 1:
                places |= 1 << area
        ask(state, state.nation, places, 0)
    else:
        dismiss_leader(forces, rules, AT_END_OF_NATION_TURN)
        state.stage = stages.NEXT_NATION


@rule
def dismiss_leader(forces: Forces, rules: Rules, now: int) -> None:
    """MH-42."""
    if forces.leader_place != NOWHERE and rules.leaving[forces.leader] == now:
        forces.leader_place = NOWHERE
