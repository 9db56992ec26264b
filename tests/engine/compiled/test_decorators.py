import os
import subprocess
import sys

import numpy as np
import pytest

from durbar.engine.compiled import (
    Array,
    Int8,
    Record,
    array,
    bit_count,
    call,
    entry,
    highest_bit,
    lowest_bit,
    scramble,
)


class Hand(Record):
    size: Int8
    cards: Array[Int8] = array(3)


@entry
def bits(value: int, out: Array[int]) -> None:
    out[0], out[1], out[2], out[3] = bit_count(value), lowest_bit(value), highest_bit(value), scramble(value, 1)


@entry
def refuse(hand: Hand) -> int:
    if hand.size > 3:
        raise ValueError("too many cards")
    return hand.size


@entry
def relay(address: int, hand: Hand) -> int:
    return call(address, hand)


@pytest.mark.parametrize(
    ("value", "expected"),
    # The last figures are SplitMix64's published first outputs for these seeds, less their lowest bit.
    [(0, [0, 64, -1, 0xE220A8397B1DCDAF >> 1]), (1234567, [11, 0, 20, 6457827717110365317 >> 1])],
)
def test_builtins_compiled_and_uncompiled(value, expected):
    for function in bits, bits.uncompiled:
        out = np.zeros(4, np.int64)
        function(value, out)
        assert out.tolist() == expected


def test_python_refuses_what_compiled_code_would_wrap():
    hand = Hand(size=5)
    with pytest.raises(OverflowError):
        hand.size = 128
    with pytest.raises(OverflowError):
        hand.cards[0] = -129
    with pytest.raises(IndexError):
        hand.cards[-1]
    with pytest.raises(AttributeError):
        hand.sise = 1
    with pytest.raises(TypeError):
        bits(1, np.zeros(4, np.int32))
    assert bytes(hand) == bytes([5, 0, 0, 0])


def test_an_exception_passes_through_a_call_by_address():
    assert relay(refuse.address, Hand(size=2)) == 2
    with pytest.raises(ValueError, match="too many cards"):
        relay(refuse.address, Hand(size=4))


def test_search_and_the_match_loop_play_the_same_game_uncompiled():
    code = """
import numpy as np
from durbar.agents.registry import load_agent
from durbar.agents.playing.match import play_games
from durbar.engine import load_game
game = load_game("ra(players=3,ra_limit=2)")
specs = "random", "baseline", "mcts(simulations=5,playouts=random,expand_after=1)"
agents = [load_agent(spec, game) for spec in specs]
seats = np.array([[0, 1, 2]])
print(play_games(game.ruleset, [agent.player for agent in agents], seats, np.array([1]), seats, record=1).actions)
"""
    plain = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    uncompiled = subprocess.run([sys.executable, "-c", code], env=plain, capture_output=True, text=True)
    compiled = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert uncompiled.stdout == compiled.stdout, uncompiled.stderr
