"""The two-line rule: draw until 5 tiles lie out, and bid the lowest legal sun on 4 or more."""

from durbar.engine.compiled import Array, entry
from durbar.engine.ra.state import AUCTION, DRAW, INVOKE, PASS, TURN, Rules, State
from durbar.engine.randomness import Random, below


@entry
def baseline(state: State, rules: Rules, knowledge: int, actions: Array[int], count: int, random: Random) -> int:
    if state.phase == TURN:
        return DRAW if state.lot_size < 5 and actions[0] == DRAW else INVOKE
    if state.phase == AUCTION:
        return actions[1] if actions[0] == PASS and state.lot_size >= 4 else actions[0]
    return actions[below(random, count)]
