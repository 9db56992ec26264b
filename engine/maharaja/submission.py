"""Who may or must submit, and when a submission ends (MH-43 to MH-47)."""

from durbar.engine.compiled import bit_count, lowest_bit, rule
from durbar.engine.maharaja.board import has
from durbar.engine.maharaja.state import NOBODY, Rules, State


@rule
def subjects_of(state: State, overlord: int) -> int:
    found, subjects = 0, state.subjects
    while subjects:
        if state.nations[lowest_bit(subjects)].overlord == overlord:
            found |= subjects & -subjects
        subjects &= subjects - 1
    return found


@rule
def can_last(state: State, rules: Rules, subject: int, overlord: int) -> bool:
    """Whether none of the conditions that end a submission holds."""
    terms, master = rules.nations[subject].submission, state.nations[overlord]
    both_live = state.nations[subject].total > 0 and master.total > 0
    return both_live and state.turn <= terms.last_turn and bit_count(master.held) >= terms.overlord_areas


@rule
def qualifies(state: State, rules: Rules, subject: int, overlord: int) -> bool:
    terms, forces = rules.nations[subject].submission, state.nations[subject]
    if not has(terms.overlords, overlord) or forces.overlord != NOBODY:
        return False
    return bit_count(forces.held) <= terms.areas and can_last(state, rules, subject, overlord)


@rule
def submit(state: State, subject: int, overlord: int) -> None:
    state.nations[subject].overlord = overlord
    state.subjects |= 1 << subject


@rule
def free_subjects(state: State, rules: Rules) -> None:
    subjects = state.subjects
    while subjects:
        subject = lowest_bit(subjects)
        subjects &= subjects - 1
        if not can_last(state, rules, subject, state.nations[subject].overlord):
            state.nations[subject].overlord = NOBODY
            state.subjects &= ~(1 << subject)
