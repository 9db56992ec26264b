"""What the policy chose on lines that it has played before.

The rollouts of one move repeat each other until chance parts them, and often beyond. A position is known by its *line*,
a hash of where the rollout started and of each action since, which costs far less than hashing every position.
"""

from durbar.engine.compiled import Array, Int64, Record, UInt8, array, at, rule, scramble

REMEMBERED = 4096  # more than one search meets


class Choice(Record):
    line: Int64
    action: Int64


class Lines(Record):
    choices: Array[Choice] = array(REMEMBERED)


class Word(Record):
    bits: Int64


class Byte(Record):
    bits: UInt8


@rule
def first_line(state: int, size: int) -> int:
    line = 0
    for place in range(size // 8):
        line ^= scramble(at(Word, state + 8 * place).bits, place)
    for place in range(size - size % 8, size):
        line ^= scramble(at(Byte, state + place).bits, place)
    return line


@rule
def next_line(line: int, action: int) -> int:
    return scramble(line, action + 1)


@rule
def choice_on(lines: Lines, line: int) -> Choice:
    """Where it is kept. Another line's may be there."""
    return lines.choices[line % REMEMBERED]
