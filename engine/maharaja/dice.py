"""The odds of a round of battle (MH-31 to MH-33, MH-54, MH-91, MH-92)."""

from durbar.engine.compiled import Array, floats, lowest_bit, rule
from durbar.engine.maharaja import stages
from durbar.engine.maharaja.board import has
from durbar.engine.maharaja.state import MAX_ARMIES, Rules, State

OUTCOMES = MAX_ARMIES + 1


@rule
def fighting(state: State, rules: Rules, nation: int) -> int:
    """A nation's armies in the battle. At sea, those that have retreated take no part (MH-38)."""
    forces = state.nations[nation]
    fled = forces.fled[state.place - rules.first_sea] if state.place >= rules.first_sea else 0
    return forces.armies[state.place] - fled


@rule
def fights_as_colonial(state: State, rules: Rules, nation: int, place: int) -> bool:
    givers = rules.colonial if rules.arms else 0
    while givers:  # MH-56
        giver = state.nations[lowest_bit(givers)]
        if giver.armed_area == place and giver.armed_nation == nation:
            return True
        givers &= givers - 1
    return rules.nations[nation].colonial


@rule
def faces(colonial: bool, hard_target: bool, led: bool) -> int:
    """MH-32, MH-33: the faces of a die that hit. A hard target is colonial, or is defending a hiland area."""
    return (1 if hard_target else 3 if colonial else 2) + led


@rule
def add_dice(odds: Array[float], targets: int, dice: int, hitting_faces: int) -> None:
    """Add dice to a distribution of hits, in which hits beyond `targets` are folded into the last outcome."""
    for _ in range(dice):
        for hits in range(targets, 0, -1):
            moved = odds[hits - 1] * (hitting_faces / 6)
            odds[hits] += moved
            odds[hits - 1] -= moved


@rule
def roll_odds(state: State, rules: Rules, odds: Array[float]) -> int:
    """Fill in the chance of each number of hits for the side that rolls now, and return the most that count."""
    place, attacker, defender = state.place, state.nations[state.nation], state.nations[state.other]
    attackers = fighting(state, rules, state.nation)
    defenders = 0 if state.assault else fighting(state, rules, state.other)
    colonial_attack = fights_as_colonial(state, rules, state.nation, place)
    colonial_defence = defenders > 0 and fights_as_colonial(state, rules, state.other, place)
    attack, defence, targets = floats(OUTCOMES), floats(OUTCOMES), max(defenders, 1)
    attack[0] = defence[0] = 1.0
    hard_target = colonial_defence or has(rules.hiland, place)
    add_dice(attack, targets, attackers, faces(colonial_attack, hard_target, attacker.leader_place == place))
    led = defender.leader_place == place
    add_dice(defence, attackers, defenders, faces(colonial_defence, colonial_attack, led))
    add_dice(defence, attackers, 1 if has(defender.factories, place) else 0, faces(False, colonial_attack, led))

    # MH-92: after the first round, somebody is hit.
    rolled, most = (attack, targets) if state.stage == stages.ATTACKER_ROLL else (defence, attackers)
    if not state.first_round:
        if state.stage == stages.ATTACKER_ROLL:
            attack[0] *= 1 - defence[0]
        elif state.hits == 0:
            defence[0] = 0.0
    total = 0.0
    for hits in range(most + 1):
        total += rolled[hits]
    for hits in range(most + 1):
        odds[hits] = rolled[hits] / total
    return most
