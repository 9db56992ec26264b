"""Common random numbers: rollouts of different moves meet the same draws and rolls, however far apart they drift.

One stream of numbers would slip out of step as soon as one rollout rolled a die that another did not. So each thing
that chance decides, such as one battle or one seat's blue dice, has a stream of its own.
"""

from durbar.engine.compiled import Address, Array, Float64, Int32, Int64, Record, array, call, clear, rule, scramble
from durbar.engine.kernel import MAX_CHOICES, Kernel, chance_outcomes

STRATA, STREAMS = 16, 256


class ChanceSampler(Record):
    stream: Address  # see `Features`; with 0 there is one stream
    seed: Int64
    trial: Int64
    drawn: Array[Int32] = array(STREAMS)  # from each, in this rollout
    outcomes: Array[Int64] = array(MAX_CHOICES + 1)
    odds: Array[Float64] = array(MAX_CHOICES + 1)


@rule
def restart(sampler: ChanceSampler, seed: int, trial: int) -> None:
    """The trials of one seed are stratified: the first 2, 4, 8 or 16 cover as many equal slices of any odds."""
    sampler.seed = seed
    sampler.trial = trial
    clear(sampler.drawn)


@rule
def draw_outcome(sampler: ChanceSampler, game: Kernel, state: int) -> int:
    stream = call(sampler.stream, state, game.rules) if sampler.stream else 0
    sampler.drawn[stream % STREAMS] += 1
    key = scramble(scramble(sampler.seed, stream), sampler.drawn[stream % STREAMS] + (sampler.trial // STRATA << 32))
    left = stratified(key, sampler.trial)
    count = chance_outcomes(game, state, sampler.outcomes, sampler.odds)
    for index in range(count - 1):
        left -= sampler.odds[index]
        if left < 0:
            return sampler.outcomes[index]
    return sampler.outcomes[count - 1]


@rule
def stratified(key: int, trial: int) -> float:
    """From 0 up to 1. Reversing the four bits of the stratum spreads the first trials apart."""
    place = ((key | 1) % STRATA * trial + (key >> 4) % STRATA) % STRATA
    stratum = (place & 1) << 3 | (place & 2) << 1 | (place & 4) >> 1 | place >> 3
    return (stratum + (scramble(key, trial) >> 10) * 2.0**-53) / STRATA
