import pytest

from durbar.engine.games import playable


@pytest.mark.parametrize("game", ["ra", "pig", "pig(players=3)", "tic_tac_toe", "dots_and_boxes", "matrix_rps"])
def test_a_game_whose_returns_only_say_who_won_is_played_to_win(game):
    assert playable(game).objective == "wins"


@pytest.mark.parametrize("game", ["kuhn_poker", "leduc_poker", "hearts", "dots_and_boxes(utility_margin=true)"])
def test_a_game_with_stakes_is_played_for_its_returns(game):
    assert playable(game).objective == "returns"
