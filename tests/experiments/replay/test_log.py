"""What a seat may read in the log of a game that hides information."""

import pytest

from durbar.engine.games import playable
from durbar.experiments.replay.log import GameLog
from durbar.experiments.replay.pictures import picture_of
from tests.playing import random_history


def read(log, *seats):
    return [line.shown for line in log.seen_by(seats)]


@pytest.mark.parametrize(
    "spec",
    [
        "kuhn_poker(players=3)",
        "leduc_poker",
        "liars_dice(dice_sides=3)",
        "phantom_ttt",
        "dark_hex(board_size=2)",
        "goofspiel(num_cards=3,imp_info=true,points_order=descending)",
        "matrix_rps",
    ],
)
def test_games_that_a_seat_cannot_tell_apart_look_the_same_to_it(spec):
    game, shown, games = playable(spec), {}, {}
    for seed in range(120):
        log = GameLog(game)
        for action in random_history(game.game, seed):
            log.play(action)
            if (seat := log.state.current_player()) >= 0:
                known = seat, log.state.information_state_string(seat)
                screen = read(log, seat), picture_of(game, log.state, seat)
                assert shown.setdefault(known, screen) == screen, log.actions
                games.setdefault(known, set()).add(tuple(log.actions))
    assert max(map(len, games.values())) > 1


@pytest.mark.parametrize(
    ("spec", "actions", "seats", "said"),
    [
        ("kuhn_poker", [2, 0, 1], [1], ["Chance: Deal:0", "Seat 0: Bet"]),
        ("kuhn_poker", [2, 0, 1, 0], [0, 1], ["Seat 0: Bet", "Seat 1: Pass"]),
        ("leduc_poker", [1, 5, 2, 1], [0], ["Chance: Chance outcome:1", "Seat 0: Raise", "Seat 1: Call"]),
        ("liars_dice", [1, 4, 1], [1], ["Chance: Roll 5", "Seat 0: 1-2"]),
        ("phantom_ttt", [0, 0, 4], [0], ["Seat 0: x(0,0)", "Seat 1: has moved"]),
    ],
)
def test_public_moves_are_named_and_hidden_ones_are_not_counted(spec, actions, seats, said):
    assert [line["said"] for line in read(GameLog(playable(spec), actions), *seats)] == ["Start", *said]
