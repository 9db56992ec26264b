"""Where a game can stand. A stage either asks a question or passes on to another stage.

game turn    NEXT_TURN, then NEXT_EVENT for each step of a succession or break-up, then NEXT_NATION for each nation
nation turn  OFFER, ALLOW_GROWTH, ALLOW_VACATING, GROW, REINFORCE, PLACE_LEADER,
             movement and battles (twice in a major invasion), FACTORY, ARMS, OVERPOPULATION
movement     SHIFT or DEFY, then ORIGIN, LEAD, SIZE and STEP for each group, then UNSTACK
battles      BATTLE, SUBMIT, WITHDRAW, the two rolls and the three retreats; then SEA_BATTLE, ASSAULT and PRESS_ON
"""

from durbar.engine.compiled import rule
from durbar.engine.maharaja.state import DONE, YES, State

NAMES = (
    *("origin", "lead", "size", "step", "shift", "defy", "unstack"),
    *("battle", "submit", "withdraw", "defender_retreat", "attacker_retreat", "leader_retreat"),
    *("sea_battle", "assault", "press_on"),
    *("annex", "pick", "merge", "trim", "break_tie", "displace"),
    *("offer", "allow_growth", "allow_vacating", "grow", "reinforce", "place_leader"),
    *("factory", "arms", "overpopulation"),
    *("next_turn", "next_event", "next_nation", "attacker_roll", "defender_roll", "over"),
)
ORIGIN, LEAD, SIZE, STEP, SHIFT, DEFY, UNSTACK = range(7)
BATTLE, SUBMIT, WITHDRAW, DEFENDER_RETREAT, ATTACKER_RETREAT, LEADER_RETREAT = range(7, 13)
SEA_BATTLE, ASSAULT, PRESS_ON = range(13, 16)
ANNEX, PICK, MERGE, TRIM, BREAK_TIE, DISPLACE = range(16, 22)
OFFER, ALLOW_GROWTH, ALLOW_VACATING, GROW, REINFORCE, PLACE_LEADER = range(22, 28)
FACTORY, ARMS, OVERPOPULATION = range(28, 31)
NEXT_TURN, NEXT_EVENT, NEXT_NATION, ATTACKER_ROLL, DEFENDER_ROLL, OVER = range(31, len(NAMES))

MAY_DECLINE, MAY_AGREE = 1 << DONE, 1 << YES
YES_OR_NO = MAY_DECLINE | MAY_AGREE


@rule
def ask(state: State, nation: int, places: int, words: int) -> None:
    """Put the stage's question to the owner of `nation`."""
    state.asked = nation
    state.places = places
    state.words = words
