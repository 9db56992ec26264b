"""A network's inputs, from `view`."""

import numpy as np
import pytest

from durbar.engine import InputError
from durbar.engine.games import any_game
from tests.engine.scripting import DUEL, NO_THANKS, TRICKS, after, example, written
from tests.playing import random_game


def inputs(state, seat):
    named = zip(any_game(state.get_game()).input_names, state.observation_tensor(seat), strict=True)
    return {name.partition(" ÷")[0]: value for name, value in named if value}


def test_numbers_are_scaled_and_one_hot_and_the_viewer_comes_first():
    state = after(example(NO_THANKS), 20, "pay", "take", 8, "pay")
    seen = inputs(state, 3)
    assert seen["view/card"] == 8 / 64 and seen["view/card=8"] == seen["view/pot=1"] == seen["view/chips=11"] == 1
    assert "view/cards/seat+2/has 20" in seen and "view/cards/seat+0/has 20" in inputs(state, 1)
    assert seen["points/seat+2"] == 20 * seen["points/seat+1"] and "mover/3" in seen and "seat/3" in seen


def test_head_starts_keep_the_layout():
    assert any_game(example(f"{NO_THANKS}(head_start_2=7)")).input_names == any_game(example(NO_THANKS)).input_names


def test_different_views_give_different_inputs():
    by_inputs = {}
    for seed in range(30):
        for state in random_game(example(TRICKS), seed):
            if (seat := state.current_player()) >= 0:
                view = state.view(seat)
                assert by_inputs.setdefault(state.observe(seat).tobytes(), view) == view


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("[seat * 5, 5 - seat * 5]", "view/it/0=5"),  # turned already
        ('{0: "a", 1: "b"}', "view/it/seat+0=b"),
        ("None if seat else 2.5", "view/it=None"),
        ('("bid", seat + 3)', "view/it=bid 4"),
        ('["x"] * (seat + 1) + ["y"]', "view/it/-1=y"),
        ('{"inner": {seat, 7}}', "view/it/inner/has 1"),
        ("np.array([4, 5, 6 + seat])", "view/it/2=7"),
        ("1 - seat", "view/it=seat+1"),
    ],
)
def test_each_kind_of_value(tmp_path, entry, expected):
    edits = ('"card":', f'"it": {entry}, "card":'), ("from durbar", "import numpy as np\nfrom durbar")
    seen = inputs(after(written(tmp_path, DUEL, *edits), "J", "Q"), 1)
    assert expected in seen and np.isfinite(list(seen.values())).all()


def test_points_that_tell_of_hidden_cards_are_left_out(tmp_path):
    assert any("points" in name for name in any_game(written(tmp_path, DUEL)).input_names)
    edit = "self.cards.append(card)", 'self.cards.append(card)\n            self.points[seat] += card == "K"'
    game = any_game(written(tmp_path, DUEL, edit))
    assert not game.points_are_public and not any("points" in name for name in game.input_names)


def test_a_view_that_leaks_gives_no_inputs(tmp_path):
    with pytest.raises(InputError, match="never saw"):
        after(written(tmp_path, DUEL, ("self.cards[seat],", "self.cards,")), "J", "Q").observation_tensor(0)
