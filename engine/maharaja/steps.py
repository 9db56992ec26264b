"""`rules.advance`, uncompiled and a step at a time, for whatever must see the inside of an action."""

from collections.abc import Iterator

from durbar.engine.maharaja import rules, stages
from durbar.engine.maharaja.state import PLACE, Rules, State


def steps(state: State, packed: Rules, action: int) -> Iterator[None]:
    """Apply the action to `state`, pausing before each step towards the next question."""
    while True:
        rules.answer(state, packed, action)
        state.words = state.places = 0
        while state.stage < stages.ATTACKER_ROLL and not state.words | state.places:
            yield
            rules.pose(state, packed)
        if state.words.bit_count() + state.places.bit_count() != 1:
            return
        action = (state.words or state.places << PLACE).bit_length() - 1
