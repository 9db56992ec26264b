"""Dice: what they can pay, giving them up, and gaining them within the supply and the limit."""

from durbar.engine.compiled import Array, Int8, clear, rule
from durbar.engine.rajas.state import (
    ANY,
    COLOURS,
    FACES,
    RESOLVING,
    ROLLING,
    TAKING_DICE,
    Hand,
    Rules,
    State,
)

OPPOSITE = FACES + 1  # less the face (RG-20)


@rule
def die_number(colour: int, face: int) -> int:
    return colour * FACES + face - 1


@rule
def colour_of(die: int) -> int:
    return die // FACES


@rule
def face_of(die: int) -> int:
    return die % FACES + 1


@rule
def counted(face: int, flipped: bool) -> int:
    return OPPOSITE - face if flipped else face


@rule
def count_dice(faces: Array[Int8]) -> int:
    return faces[1] + faces[2] + faces[3] + faces[4] + faces[5] + faces[6]


@rule
def most_pips(faces: Array[Int8], karma: int) -> int:
    """The most that the dice of one colour can pay: flipping a 1 adds 5 pips, a 2 adds 3 and a 3 adds 1."""
    pips = faces[1] + 2 * faces[2] + 3 * faces[3] + 4 * faces[4] + 5 * faces[5] + 6 * faces[6]
    ones = min(faces[1], karma)
    twos = min(faces[2], karma - ones)
    return pips + 5 * ones + 3 * twos + min(faces[3], karma - ones - twos)


@rule
def most_pips_up_to(faces: Array[Int8], karma: int, highest: int) -> int:
    """The same, if no die may count for more than `highest`."""
    pips = 0
    for face in (1, 2, 4, 5, 3, 6):  # by what a flip can add, whatever `highest` is
        plain = face if face <= highest else 0
        flipped = OPPOSITE - face if OPPOSITE - face <= highest else 0
        flips = min(faces[face], karma) if flipped > plain else 0
        pips += flips * flipped + (faces[face] - flips) * plain
        karma -= flips
    return pips


@rule
def give_up(hand: Hand, die: int, flipped: bool) -> None:
    hand.dice[colour_of(die)][face_of(die)] -= 1
    hand.size -= 1
    hand.karma -= flipped


@rule
def pay_die(state: State, die: int, flipped: bool) -> int:
    """RG-16, RG-20. Returns what the die counts for."""
    give_up(state.players[state.seat].hand, die, flipped)
    state.supply[colour_of(die)] += 1
    return counted(face_of(die), flipped)


@rule
def room_for_dice(state: State, rules: Rules) -> int:
    return rules.seats[state.seat].dice_limit - state.players[state.seat].hand.size


@rule
def is_owed(state: State, colour: int) -> bool:
    return state.dice_owed[colour] + state.dice_owed[ANY] > 0


@rule
def count_owed(state: State) -> int:
    owed = 0
    for count in state.dice_owed:
        owed += count
    return owed


@rule
def holds(state: State, colour: int) -> bool:
    return count_dice(state.players[state.seat].hand.dice[colour]) > 0


@rule
def can_take(state: State, colour: int) -> bool:
    return is_owed(state, colour) and state.supply[colour] > 0  # RG-18


@rule
def take_die(state: State, colour: int) -> None:
    state.dice_owed[ANY if state.dice_owed[ANY] else colour] -= 1
    state.supply[colour] -= 1
    state.unrolled[colour] += 1
    state.players[state.seat].hand.size += 1


@rule
def take_dice(state: State, rules: Rules) -> None:
    """RG-16 to RG-18. Takes the dice that leave no choice, and then asks or rolls. Called again after each answer."""
    available = colours = 0
    for colour in range(COLOURS):
        available += min(state.dice_owed[colour], state.supply[colour])
        colours += can_take(state, colour)
    if colours == 1 or available <= room_for_dice(state, rules):
        for colour in range(COLOURS):
            for _ in range(min(state.dice_owed[colour], state.supply[colour], room_for_dice(state, rules))):
                take_die(state, colour)
    too_many = count_owed(state) > room_for_dice(state, rules)
    for colour in range(COLOURS):
        if can_take(state, colour) or (too_many and is_owed(state, colour) and holds(state, colour)):
            state.phase = TAKING_DICE
            return
    roll_next(state)


@rule
def roll_next(state: State) -> None:
    """Whatever is still owed once the rolling starts is lost."""
    clear(state.dice_owed)
    state.phase = ROLLING if next_to_roll(state) < COLOURS else RESOLVING


@rule
def next_to_roll(state: State) -> int:
    colour = 0
    while colour < COLOURS and state.unrolled[colour] == 0:
        colour += 1
    return colour


@rule
def roll(state: State, die: int) -> None:
    state.unrolled[colour_of(die)] -= 1
    state.players[state.seat].hand.dice[colour_of(die)][face_of(die)] += 1
    roll_next(state)


@rule
def pick_up(state: State, die: int) -> None:
    """RG-32: the dice to reroll are gathered first, and rolled together."""
    state.players[state.seat].hand.dice[colour_of(die)][face_of(die)] -= 1
    state.unrolled[colour_of(die)] += 1
