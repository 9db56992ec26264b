"""Common luck: playouts of different moves meet the same draws and rolls, however far apart they have drifted.

One stream of numbers would slip out of step as soon as one playout rolled a die that another did not. So each thing
that chance decides, such as one battle or one seat's blue dice, has a stream of its own.
"""

from durbar.engine.compiled import Address, Array, Float64, Int32, Int64, Record, array, call, clear, rule, scramble
from durbar.engine.kernel import MAX_CHOICES, Kernel, chance_outcomes

STRATA, SUBJECTS = 16, 256


class Dealer(Record):
    subject: Address  # see `Features`; with 0 there is one stream
    luck: Int64
    trial: Int64
    met: Array[Int32] = array(SUBJECTS)  # the chance nodes of this playout
    outcomes: Array[Int64] = array(MAX_CHOICES + 1)
    odds: Array[Float64] = array(MAX_CHOICES + 1)


@rule
def shuffle(dealer: Dealer, luck: int, trial: int) -> None:
    """The trials of one `luck` are stratified: the first 2, 4, 8 or 16 cover as many equal slices of any odds."""
    dealer.luck, dealer.trial = luck, trial
    clear(dealer.met)


@rule
def deal(dealer: Dealer, game: Kernel, state: int) -> int:
    subject, trial = call(dealer.subject, state, game.rules) if dealer.subject else 0, dealer.trial
    dealer.met[subject % SUBJECTS] += 1
    key = scramble(scramble(dealer.luck, subject), dealer.met[subject % SUBJECTS] + (trial // STRATA << 32))
    place = ((key | 1) % STRATA * trial + (key >> 4) % STRATA) % STRATA
    mirrored = (place & 1) << 3 | (place & 2) << 1 | (place & 4) >> 1 | place >> 3
    left = (mirrored + (scramble(key, trial) >> 10) * 2.0**-53) / STRATA
    count = chance_outcomes(game, state, dealer.outcomes, dealer.odds)
    for index in range(count - 1):
        left -= dealer.odds[index]
        if left < 0:
            return dealer.outcomes[index]
    return dealer.outcomes[count - 1]
