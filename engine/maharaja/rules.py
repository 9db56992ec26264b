"""The play of Maharaja: whose move it is, what they may do, and the course of a game turn.

Each stage works out its legal answers as it asks its question, and the state keeps them. The rules of the stages are
in kingdoms.py, nations.py, movement.py and battles.py, each with a `pose` and an `answer`.
"""

from durbar.engine.compiled import Array, bit_count, copy, entry, lowest_bit, rule
from durbar.engine.kernel import CHANCE, TERMINAL
from durbar.engine.maharaja import battles, kingdoms, movement, nations, stages
from durbar.engine.maharaja.dice import roll_odds
from durbar.engine.maharaja.scoring import score_turn
from durbar.engine.maharaja.state import AT_NEXT_GAME_TURN, PLACE, Rules, State
from durbar.engine.maharaja.submission import free_subjects

RESUME = -1  # for `advance`: no action


@entry
def set_up(state: State, rules: Rules) -> None:
    copy(state, rules.start)


@entry
def to_move(state: State, rules: Rules) -> int:
    if state.stage < stages.ATTACKER_ROLL:
        return rules.nations[state.asked].seat
    return TERMINAL if state.stage == stages.OVER else CHANCE


@entry
def period(state: State, rules: Rules) -> int:
    return state.turn


@entry
def turn(state: State, rules: Rules) -> int:
    """A nation's turn. The mark rises as each game turn starts, and at each place in the order of play."""
    return 1 + state.turn * (rules.nation_count + 1) - bit_count(state.waiting)


@entry
def legal_actions(state: State, rules: Rules, actions: Array[int]) -> int:
    count = 0
    for first, members in ((0, state.words), (PLACE, state.places)):
        while members:
            actions[count] = first + lowest_bit(members)
            members &= members - 1
            count += 1
    return count


@entry
def chance_outcomes(state: State, rules: Rules, outcomes: Array[int], odds: Array[float]) -> int:
    count = 0
    for hits in range(roll_odds(state, rules, odds) + 1):
        if odds[hits] > 0:
            outcomes[count], odds[count] = hits, odds[hits]
            count += 1
    return count


@entry
def apply(state: State, rules: Rules, action: int) -> int:
    if state.stage < stages.ATTACKER_ROLL:
        state.log.decisions[state.turn - 1][rules.nations[state.asked].seat] += 1
    advance(state, rules, action)
    return to_move(state, rules)


@rule
def advance(state: State, rules: Rules, action: int) -> None:
    """Play on to the next choice or roll. A question with only one answer answers itself (MH-89)."""
    while True:
        if action != RESUME:
            answer(state, rules, action)
        state.words = state.places = 0
        while state.stage < stages.ATTACKER_ROLL and not state.words | state.places:
            pose(state, rules)
        if bit_count(state.words) + bit_count(state.places) != 1:
            return
        action = lowest_bit(state.words) if state.words else PLACE + lowest_bit(state.places)


@rule
def pose(state: State, rules: Rules) -> None:
    """Ask the stage's question, or else take a step towards the next one."""
    if state.stage <= stages.UNSTACK:
        movement.pose(state, rules)
    elif state.stage <= stages.PRESS_ON:
        battles.pose(state, rules)
    elif state.stage <= stages.DISPLACE:
        kingdoms.pose(state, rules)
    elif state.stage <= stages.OVERPOPULATION:
        nations.pose(state, rules)
    elif state.stage == stages.NEXT_NATION:
        next_nation(state, rules)
    elif state.stage == stages.NEXT_EVENT:
        kingdoms.next_event(state, rules)
    else:
        next_turn(state, rules)


@rule
def answer(state: State, rules: Rules, action: int) -> None:
    if state.stage <= stages.UNSTACK:
        movement.answer(state, rules, action)
    elif state.stage <= stages.PRESS_ON:
        battles.answer(state, rules, action)
    elif state.stage <= stages.DISPLACE:
        kingdoms.answer(state, rules, action)
    elif state.stage <= stages.OVERPOPULATION:
        nations.answer(state, rules, action)
    else:
        battles.roll(state, rules, action)


@rule
def next_turn(state: State, rules: Rules) -> None:
    """MH-7."""
    state.turn += 1
    state.waiting = (1 << rules.nation_count) - 1
    for nation in range(rules.nation_count):
        nations.dismiss_leader(state.nations[nation], rules, AT_NEXT_GAME_TURN)
    free_subjects(state, rules)  # MH-43
    state.stage = stages.NEXT_EVENT


@rule
def next_nation(state: State, rules: Rules) -> None:
    if state.waiting:
        nation = lowest_bit(state.waiting)
        state.waiting &= state.waiting - 1
        nations.begin_nation_turn(state, rules, nation)
    else:
        score_turn(state, rules)
        state.stage = stages.OVER if state.turn == rules.last_turn else stages.NEXT_TURN
