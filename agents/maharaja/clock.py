"""What a playout's horizon counts. A game turn is too long and too noisy to play out for every simulation."""

from durbar.engine.compiled import bit_count, entry
from durbar.engine.maharaja.state import Rules, State


@entry
def clock(state: State, rules: Rules) -> int:
    """It ticks as each game turn starts, and at each place in the order of play."""
    return state.turn * (rules.nation_count + 1) - bit_count(state.waiting)
