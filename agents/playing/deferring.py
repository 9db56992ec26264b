"""A compiled player that stands in for a `Chooser`: it leaves each game waiting, until Python has answered them all."""

import numpy as np

from durbar.agents.player import WAIT, Chooser, Player
from durbar.agents.playing.match import addresses
from durbar.engine.compiled import Address, Array, Bool, Int64, Record, address_of, entry, pointer
from durbar.engine.randomness import Random, next_bits


class Questions(Record):
    """By game."""

    states: Address
    state_size: Int64
    action_count: Int64
    allowed: Array[Bool] = pointer()  # by action too; all false unless the game waits
    seeds: Array[Int64] = pointer()
    answers: Array[Int64] = pointer()


@entry
def defer(state: int, rules: int, questions: Questions, actions: Array[int], count: int, random: Random) -> int:
    row = (state - questions.states) // questions.state_size
    answer = questions.answers[row]
    questions.answers[row] = WAIT
    if answer == WAIT:
        questions.seeds[row] = next_bits(random)
        for index in range(count):
            questions.allowed[row * questions.action_count + actions[index]] = True
    return answer


class StandIn:
    def __init__(self, choose: Chooser, states: np.ndarray, action_count: int) -> None:
        """For the games of these records."""
        self._choose, self._states = choose, addresses(states)
        self._allowed = np.zeros((len(states), action_count), bool)
        self._seeds, self._answers = np.zeros(len(states), np.int64), np.full(len(states), WAIT)
        self._questions = Questions(
            states=address_of(states),
            state_size=states.itemsize,
            action_count=action_count,
            allowed=self._allowed,
            seeds=self._seeds,
            answers=self._answers,
        )
        self.player = Player(policy=defer.address, knowledge=address_of(self._questions), effort=1)

    def answer(self) -> None:
        rows = np.flatnonzero(self._allowed.any(axis=1))
        if len(rows):
            self._answers[rows] = self._choose(self._states[rows], self._seeds[rows], allowed=self._allowed[rows])
            self._allowed[rows] = False
