"""The movement phase: its questions, and carrying out a finished march."""

from durbar.engine.compiled import clear, copy, lowest_bit, rule
from durbar.engine.maharaja import stages
from durbar.engine.maharaja.board import Sketch, excess, has, held_by, move, remove
from durbar.engine.maharaja.march import can_start, defenders, leader_waits_at, legal_sizes, legal_steps, may_stop
from durbar.engine.maharaja.scoring import award
from durbar.engine.maharaja.stages import MAY_AGREE, MAY_DECLINE, ask
from durbar.engine.maharaja.state import DONE, EDGE, EXIT, FROM_EXITS, NOBODY, PLACE, YES, Rules, State
from durbar.engine.maharaja.submission import free_subjects, subjects_of


@rule
def begin_movement(state: State, rules: Rules) -> None:
    clear(state.phase)
    state.pending = state.nations[state.nation].present & rules.foreign
    state.stage = stages.SHIFT


@rule
def pose(state: State, rules: Rules) -> None:
    if state.stage == stages.ORIGIN:
        ask_origin(state, rules)
    elif state.stage == stages.STEP:
        ask_step(state, rules)
    elif state.stage == stages.SIZE:
        ask_size(state, rules)
    elif state.stage == stages.LEAD:
        ask_lead(state, rules)
    elif state.stage == stages.UNSTACK:
        ask_unstack(state, rules)
    else:
        ask_way_in(state, rules)


@rule
def answer(state: State, rules: Rules, action: int) -> None:
    march, place = state.march, action - PLACE
    if state.stage == stages.ORIGIN:
        choose_origin(state, action)
    elif state.stage == stages.STEP:
        take_step(state, rules, action)
    elif state.stage == stages.SIZE:
        march.sizes[march.steps] = action
        state.stage = stages.STEP
    elif state.stage == stages.LEAD:
        march.led = action == YES
        state.stage = stages.SIZE
    elif state.stage == stages.UNSTACK:
        remove(state, rules, state.nation, place, 1)
    elif state.stage == stages.DEFY:
        state.phase.defied |= 1 << state.holder[place]
    elif action != DONE:
        move(state, rules, state.nation, state.place, place, state.nations[state.nation].armies[state.place])


@rule
def ask_way_in(state: State, rules: Rules) -> None:
    """MH-23: invaders whose own subjects block every way in shift to another foreign area, or else defy one of them."""
    if not state.pending:
        open_movement(state, rules)
        return
    state.place = lowest_bit(state.pending)
    state.pending &= state.pending - 1
    blocked, here = held_by(state, subjects_of(state, state.nation) & ~state.phase.defied), rules.places[state.place]
    if here.areas & ~blocked:
        return
    shifts = blockers = named = 0
    for place in range(rules.place_count):
        if has(here.foreign, place) and rules.places[place].areas & ~blocked:
            shifts |= 1 << place
        if has(here.areas, place) and not has(named, state.holder[place]):  # one area stands for each nation
            named |= 1 << state.holder[place]
            blockers |= 1 << place
    state.stage = stages.SHIFT if shifts else stages.DEFY
    ask(state, state.nation, shifts or blockers, MAY_DECLINE if shifts else 0)


@rule
def open_movement(state: State, rules: Rules) -> None:
    """MH-50 says where submission keeps the nation from going, and what it may not leave."""
    forces, phase = state.nations[state.nation], state.phase
    copy(phase.unmoved, forces.armies)
    off_limits = subjects_of(state, state.nation) & ~phase.defied
    if forces.overlord != NOBODY:
        off_limits = 1 << forces.overlord | subjects_of(state, forces.overlord) & ~(1 << state.nation)
        phase.pinned = 0 if state.may_vacate else forces.held
    phase.forbidden = held_by(state, off_limits)
    state.stage = stages.ORIGIN


@rule
def ask_origin(state: State, rules: Rules) -> None:
    must_land = state.phases_left == 0 and not rules.nations[state.nation].colonial  # MH-22
    origins, words, places = 0, MAY_DECLINE, state.nations[state.nation].present
    while places:
        place = lowest_bit(places)
        places &= places - 1
        led = leader_waits_at(state, place)  # then he can go wherever the armies could go without him
        if (led or state.phase.unmoved[place]) and can_start(state, rules, place, led, 0):
            origins |= 1 << place
            if must_land and place >= rules.area_count and can_start(state, rules, place, led, 1):
                words = 0
    ask(state, state.nation, origins, words)


@rule
def choose_origin(state: State, action: int) -> None:
    if action == DONE:
        state.stage = stages.UNSTACK
    else:
        state.march.path[0] = action - PLACE
        state.stage = stages.LEAD if leader_waits_at(state, action - PLACE) else stages.SIZE


@rule
def ask_lead(state: State, rules: Rules) -> None:
    may_stay = can_start(state, rules, state.march.path[0], False, 1)
    ask(state, state.nation, 0, MAY_AGREE | (MAY_DECLINE if may_stay else 0))


@rule
def ask_size(state: State, rules: Rules) -> None:
    """A leader who means to stop keeps the escort that he came with, and then declines the next step."""
    march = state.march
    sizes = legal_sizes(state, rules, march)
    if may_stop(state, rules, march):
        sizes |= 1 << march.sizes[march.steps - 1]
    ask(state, state.nation, 0, sizes)


@rule
def ask_step(state: State, rules: Rules) -> None:
    march = state.march
    places = legal_steps(state, rules, march)
    words = 1 << EXIT if has(places, EDGE) else 0
    if may_stop(state, rules, march) and march.sizes[march.steps] == march.sizes[march.steps - 1]:
        words |= MAY_DECLINE
    ask(state, state.nation, places & ~(1 << EDGE), words)


@rule
def take_step(state: State, rules: Rules, action: int) -> None:
    march = state.march
    if action == DONE:
        carry_out(state, rules)
        clear(march)
        state.stage = stages.ORIGIN
    else:
        march.steps += 1
        march.path[march.steps] = EDGE if action == EXIT else action - PLACE
        march.sizes[march.steps] = 0 if march.led else march.sizes[0]
        state.stage = stages.SIZE if march.led else stages.STEP


@rule
def carry_out(state: State, rules: Rules) -> None:
    march, phase, forces = state.march, state.phase, state.nations[state.nation]
    march.sizes[march.steps] = arrived = 0
    for step in range(march.steps):
        origin, target, size = march.path[step], march.path[step + 1], march.sizes[step]
        phase.unmoved[origin] -= max(size - arrived, 0)  # MH-90: those who came with the leader go on first
        arrived = size
        if size and defenders(state, rules, target):
            phase.closed[target] |= 1 << origin
            for _ in range(size - march.sizes[step + 1]):
                phase.attackers[phase.attacker_count].area = target
                phase.attackers[phase.attacker_count].entry = origin
                phase.attacker_count += 1
        move(state, rules, state.nation, origin, target, size)
    if march.led:
        forces.leader_place = march.path[march.steps]
        phase.leader_moved = True
    if march.path[march.steps] == EDGE:  # MH-24
        remove(state, rules, state.nation, EDGE, arrived)
        forces.limit -= arrived
        award(state, rules, state.nation, FROM_EXITS, arrived * rules.nations[state.nation].exit_points)


@rule
def ask_unstack(state: State, rules: Rules) -> None:
    """MH-27: the excess that is left when movement ends is removed."""
    forces = state.nations[state.nation]
    now = excess(rules, forces.armies, forces.crowded)
    if now == 0:
        end_movement(state, rules)
        return
    found, after = 0, Sketch()
    for area in range(rules.area_count):
        copy(after.armies, forces.armies)
        after.armies[area] -= 1
        if excess(rules, after.armies, forces.crowded) < now:
            found |= 1 << area
    ask(state, state.nation, found, 0)


@rule
def end_movement(state: State, rules: Rules) -> None:
    sent = state.log.sent[state.turn - 1][state.nation]
    for index in range(state.phase.attacker_count):
        sent[rules.nations[state.holder[state.phase.attackers[index].area]].seat] += 1
    colonial = rules.colonial
    while colonial:
        clear(state.nations[lowest_bit(colonial)].fled)
        colonial &= colonial - 1
    free_subjects(state, rules)
    state.stage = stages.BATTLE
