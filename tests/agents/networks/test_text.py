import random
from itertools import pairwise

import numpy as np

from durbar.agents.networks.text import QUIET, TextReader, fit_vocabulary

CARDS = [f"{rank}{suit}" for rank in "123456" for suit in "CH"]


def inputs(examples, text):
    vocabulary = fit_vocabulary(examples)
    TextReader(vocabulary).read([text], rows := np.zeros((1, len(vocabulary.inputs)), np.float32))
    return {name: float(value) for name, value in zip(vocabulary.inputs, rows[0], strict=True) if value}


def test_a_number_is_given_as_itself_and_quietly_as_one_hot():
    examples = [f"scores [{one}, {other}], turn {one % 3}" for one in range(30) for other in range(-2, 3)]
    assert inputs(examples, "scores [12, -2], turn 1") == {
        "scores1.0 0": 12,
        "scores1.0 0 is 12": np.float32(QUIET),
        "scores1.0 1": -2,
        "scores1.0 1 is -2": 1,
        "turn1.0 0": 1,
        "turn1.0 0 is 1": 1,
    }
    assert inputs(examples, "scores [99, 0], turn 0")["scores1.0 0"] == 99  # which no example had


def test_a_card_is_known_by_its_list_and_by_its_place_from_the_end():
    generator = random.Random(0)
    lists = [" ".join(generator.sample(CARDS, generator.randrange(5))) for _ in range(2000)]
    found = inputs([f"holds {a}; played {b}" for a, b in pairwise(lists)], "holds 1C; played 2H 3C")
    assert {"holds1.0 has 1C", "played1.0 has 2H", "played1.0 -1 is 3C", "played1.0 of 2"} <= set(found)
    assert "played1.0 has 1C" not in found and "holds1.0 has 2H" not in found


def test_every_board_has_inputs_of_its_own():
    generator = random.Random(0)
    boards = ["\n".join("".join(generator.choices("xo.", k=7)) for _ in range(2)) for _ in range(600)]
    vocabulary = fit_vocabulary(boards[:100])
    TextReader(vocabulary).read(boards, rows := np.zeros((len(boards), len(vocabulary.inputs)), np.float32))
    letters = [index for index, name in enumerate(vocabulary.inputs) if "letter" in name]
    assert len(letters) == 2 * 7 * 3 and len(np.unique(rows[:, letters], axis=0)) == len(set(boards))
