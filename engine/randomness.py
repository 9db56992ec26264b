"""Streams of random numbers for compiled code. A stream is its seed and a count, so it can be copied and replayed."""

from durbar.engine.compiled import Int64, Record, rule, scramble


class Random(Record):
    seed: Int64
    drawn: Int64


@rule
def reseed(random: Random, seed: int) -> None:
    random.seed = seed
    random.drawn = 0


@rule
def next_bits(random: Random) -> int:
    """63 random bits."""
    random.drawn += 1
    return scramble(random.seed, random.drawn)


@rule
def below(random: Random, limit: int) -> int:
    """A whole number from 0 up to `limit`, exclusive. Each is equally likely to within 2**-40; `limit` < 2**23."""
    return (next_bits(random) >> 23) * limit >> 40


@rule
def uniform(random: Random) -> float:
    """A number from 0 up to 1, exclusive."""
    return (next_bits(random) >> 10) * 2.0**-53
