"""The battle phase: land battles with their submissions and retreats, then sea battles, then assaults on factories."""

from durbar.engine.compiled import lowest_bit, rule
from durbar.engine.maharaja import stages
from durbar.engine.maharaja.board import has, move, neighbours, remove, with_room
from durbar.engine.maharaja.dice import fighting
from durbar.engine.maharaja.movement import begin_movement
from durbar.engine.maharaja.scoring import award
from durbar.engine.maharaja.stages import MAY_AGREE, MAY_DECLINE, YES_OR_NO, ask
from durbar.engine.maharaja.state import DONE, FROM_BOUNTIES, NOBODY, NOWHERE, PLACE, YES, Rules, State
from durbar.engine.maharaja.submission import free_subjects, qualifies, submit


@rule
def pose(state: State, rules: Rules) -> None:
    if state.stage == stages.BATTLE:
        ask_battle(state, rules)
    elif state.stage == stages.SUBMIT:
        ask_submit(state, rules)
    elif state.stage == stages.WITHDRAW:
        ask_withdraw(state, rules)
    elif state.stage <= stages.ATTACKER_RETREAT:
        ask_retreat(state, rules)
    elif state.stage == stages.LEADER_RETREAT:
        ask(state, state.asked, havens(state, rules, state.asked), 0)
    elif state.stage == stages.SEA_BATTLE:
        ask_sea_battle(state, rules)
    elif state.stage == stages.ASSAULT:
        ask_assault(state, rules)
    else:
        ask(state, state.nation, 0, YES_OR_NO)


@rule
def answer(state: State, rules: Rules, action: int) -> None:
    place = action - PLACE
    if state.stage == stages.BATTLE:
        state.place, state.other = place, state.holder[place]
        state.first_round = True
        state.stage = stages.SUBMIT
    elif state.stage == stages.SUBMIT:
        if action == YES:
            accept_submission(state, rules)
        else:
            fight_on(state)
    elif state.stage == stages.WITHDRAW:
        move(state, rules, state.nation, state.place, place, 1)
    elif state.stage <= stages.ATTACKER_RETREAT:
        retreat(state, rules, action)
    elif state.stage == stages.LEADER_RETREAT:
        state.nations[state.asked].leader_place = place
        state.stage = stages.ATTACKER_RETREAT if state.asked == state.nation else stages.DEFENDER_RETREAT
    elif action == YES:
        state.first_round = state.stage != stages.PRESS_ON
        state.assault = state.stage != stages.SEA_BATTLE
        state.stage = stages.ATTACKER_ROLL
    elif state.stage == stages.PRESS_ON:
        end_battle(state, rules)


# Land battles


@rule
def unresolved(state: State, rules: Rules) -> int:
    """MH-30: the areas in which the moving nation has yet to fight."""
    forces = state.nations[state.nation]
    return forces.present & rules.land & ~forces.held


@rule
def ask_battle(state: State, rules: Rules) -> None:
    if unresolved(state, rules):
        ask(state, state.nation, unresolved(state, rules), 0)
    else:
        state.pending = rules.seas if rules.nations[state.nation].colonial else 0
        state.stage = stages.SEA_BATTLE


@rule
def ask_submit(state: State, rules: Rules) -> None:
    """MH-48: as a land battle opens, and after each round."""
    if at_sea(state, rules) or not qualifies(state, rules, state.other, state.nation):
        fight_on(state)
    else:
        ask(state, state.other, 0, MAY_AGREE if rules.nations[state.other].submission.forced else YES_OR_NO)


@rule
def fight_on(state: State) -> None:
    state.stage = stages.ATTACKER_ROLL if state.first_round else stages.DEFENDER_RETREAT  # MH-34


@rule
def accept_submission(state: State, rules: Rules) -> None:
    """MH-49: every attack on the subject is cancelled. Invaders go back first."""
    submit(state, state.other, state.nation)
    cancelled = state.nations[state.other].held
    for index in range(state.phase.attacker_count):
        army = state.phase.attackers[index]
        invader = army.entry != NOWHERE and has(rules.foreign, army.entry)
        if invader and has(cancelled & unresolved(state, rules), army.area):
            move(state, rules, state.nation, army.area, army.entry, 1)
    state.stage = stages.WITHDRAW


@rule
def ask_withdraw(state: State, rules: Rules) -> None:
    """MH-49."""
    subject = state.nations[state.other].held
    cancelled = unresolved(state, rules) & subject
    if not cancelled:
        end_battle(state, rules)
        return
    state.place = lowest_bit(cancelled)
    own, empty, around = state.nations[state.nation].held, rules.land & ~state.occupied, neighbours(rules, subject)
    places = rules.places[state.place].areas & (own | empty) or around & own or around & empty
    if places:
        ask(state, state.nation, places, 0)
    else:
        remove(state, rules, state.nation, state.place, 1)


@rule
def roll(state: State, rules: Rules, hits: int) -> None:
    """MH-31: losses fall once both sides have rolled."""
    if state.stage == stages.ATTACKER_ROLL:
        state.hits = hits
        state.stage = stages.DEFENDER_ROLL
        return
    suffer(state, rules, state.nation, state.other, hits)
    if not state.assault:
        suffer(state, rules, state.other, state.nation, state.hits)
    elif state.hits:
        state.nations[state.other].factories &= ~(1 << state.place)
        state.factories &= ~(1 << state.place)
    defended = state.hits == 0 if state.assault else fighting(state, rules, state.other) > 0
    state.hits = 0
    state.first_round = False
    if defended and fighting(state, rules, state.nation):
        state.stage = stages.PRESS_ON if state.assault else stages.SUBMIT
    else:
        end_battle(state, rules)


@rule
def suffer(state: State, rules: Rules, nation: int, enemy: int, hits: int) -> None:
    if hits == 0:
        return
    forces, killer = state.nations[nation], rules.nations[enemy]
    leader_dies = forces.leader_place == state.place and hits == forces.armies[state.place]
    if leader_dies and forces.leader == killer.bounty_leader and has(killer.bounty_turns, state.turn):  # MH-78
        award(state, rules, enemy, FROM_BOUNTIES, killer.bounty_points)
    remove(state, rules, nation, state.place, hits)


@rule
def end_battle(state: State, rules: Rules) -> None:
    free_subjects(state, rules)
    state.stage = stages.ASSAULT if state.assault else stages.SEA_BATTLE if at_sea(state, rules) else stages.BATTLE
    state.assault = state.first_round = False


@rule
def at_sea(state: State, rules: Rules) -> bool:
    return state.place >= rules.first_sea


# Retreats


@rule
def havens(state: State, rules: Rules, nation: int) -> int:
    """The land areas next to the battle that contain only this nation's armies."""
    return rules.places[state.place].areas & state.nations[nation].held & ~unresolved(state, rules)


@rule
def defender_retreats(state: State, rules: Rules) -> int:
    """MH-35, MH-37."""
    here = rules.places[state.place]
    found, empty = havens(state, rules, state.other), here.areas & ~state.occupied
    while empty:
        area = rules.places[lowest_bit(empty)]
        if not area.areas & ~area.straits & state.nations[state.nation].held:
            found |= empty & -empty
        empty &= empty - 1
    return found & ~state.phase.closed[state.place] | (here.seas if rules.nations[state.other].colonial else 0)


@rule
def attacker_retreats(state: State, rules: Rules) -> int:
    """MH-36, MH-37."""
    entries = 0
    for index in range(state.phase.attacker_count):
        army = state.phase.attackers[index]
        if army.area == state.place and army.entry != NOWHERE:
            entries |= 1 << army.entry
    free = rules.land & ~state.occupied | state.nations[state.nation].held
    return entries & (free | rules.seas if rules.nations[state.nation].colonial else free)


@rule
def ask_retreat(state: State, rules: Rules) -> None:
    attacking = state.stage == stages.ATTACKER_RETREAT
    nation = state.nation if attacking else state.other
    forces = state.nations[nation]
    if at_sea(state, rules):
        places = rules.places[state.place].seas  # MH-38
    else:
        places = attacker_retreats(state, rules) if attacking else defender_retreats(state, rules)
    leader_may_go = forces.leader_place == state.place and havens(state, rules, nation) != 0  # MH-41
    ask(state, nation, with_room(forces, rules, places, state.place), YES_OR_NO if leader_may_go else MAY_DECLINE)


@rule
def retreat(state: State, rules: Rules, action: int) -> None:
    attacking, place = state.stage == stages.ATTACKER_RETREAT, action - PLACE
    if action == DONE:
        state.stage = stages.ATTACKER_ROLL if attacking else stages.ATTACKER_RETREAT
        return
    if action == YES:
        state.stage = stages.LEADER_RETREAT
        return
    move(state, rules, state.asked, state.place, place, 1)
    if place >= rules.first_sea:
        state.nations[state.asked].fled[place - rules.first_sea] += 1
    for index in range(state.phase.attacker_count if attacking else 0):
        army = state.phase.attackers[index]
        if army.area == state.place and army.entry == place:
            army.entry = NOWHERE
            break
    if fighting(state, rules, state.asked) == 0:
        end_battle(state, rules)


# Optional battles


@rule
def ask_sea_battle(state: State, rules: Rules) -> None:
    """MH-38: sea by sea, and rival by rival."""
    if state.rivals:
        state.other = lowest_bit(state.rivals)
        state.rivals &= state.rivals - 1
        if fighting(state, rules, state.nation) and fighting(state, rules, state.other):
            ask(state, state.nation, 0, YES_OR_NO)
    elif state.pending:
        state.place = lowest_bit(state.pending)
        state.pending &= state.pending - 1
        state.rivals = rules.colonial & ~(1 << state.nation)
    else:
        forces = state.nations[state.nation]
        state.pending = forces.held & state.factories & ~forces.factories
        state.stage = stages.ASSAULT


@rule
def factory_owner(state: State, rules: Rules, area: int) -> int:
    for nation in range(rules.nation_count):
        if has(state.nations[nation].factories, area):
            return nation
    return NOBODY


@rule
def ask_assault(state: State, rules: Rules) -> None:
    """MH-54. After the last one the battle phase is over."""
    if state.pending:
        state.place = lowest_bit(state.pending)
        state.pending &= state.pending - 1
        state.other = factory_owner(state, rules, state.place)
        ask(state, state.nation, 0, YES_OR_NO)
    elif state.phases_left:  # MH-9
        state.phases_left -= 1
        begin_movement(state, rules)
    else:
        state.stage = stages.FACTORY
