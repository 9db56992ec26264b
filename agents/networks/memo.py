"""What a network made of the positions that it has met lately, each known by its hash.

Rollouts meet the same positions again and again: those of one move until chance parts them, those of moves that differ
only in their order, and those of a turn's next decision.
"""

from durbar.agents.searches.leaf import VALUES
from durbar.engine.compiled import Array, Float64, Int64, Record, UInt8, array, at, rule, scramble, size_of, tail

CHOICES, JUDGEMENTS = 4096, 512  # more than one search meets


class Choice(Record):
    key: Int64
    action: Int64


class Judgement(Record):
    key: Int64
    values: Array[Float64] = array(VALUES)


class Memo(Record):
    """A key has one place, where another's entry may be."""

    # In bytes. A state's log is left out of its key.
    size: Int64
    log_start: Int64
    log_end: Int64
    choices: Array[Choice] = array(CHOICES)
    judgements: Array[Judgement] = array(JUDGEMENTS)


class Words(Record):
    first: Array[Int64] = array(1)


class Byte(Record):
    bits: UInt8


def make_memo(state_type: type[Record], log: str) -> Memo:
    start, size = (getattr(state_type, log).offset, getattr(state_type, log).size) if log else (0, 0)
    return Memo(size=size_of(state_type), log_start=start, log_end=start + size)


@rule
def key_of(memo: Memo, state: int) -> int:
    return scramble(digest(state, memo.log_start), digest(state + memo.log_end, memo.size - memo.log_end))


@rule
def digest(start: int, size: int) -> int:
    key, words = 0, tail(at(Words, start).first, 0)  # as an array, so that the loop is vectorised
    for place in range(size // 8):
        key ^= scramble(words[place], place)
    for place in range(size - size % 8, size):
        key ^= scramble(at(Byte, start + place).bits, place)
    return key
