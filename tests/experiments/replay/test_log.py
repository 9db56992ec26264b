"""What a seat may read in the log of a game that hides information."""

import pytest

from durbar.engine.games import any_game, playable
from durbar.experiments.replay.log import GameLog
from durbar.experiments.replay.pictures import picture_of
from tests.engine.scripting import CUSTOMS, after, example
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


def test_a_scripts_log_gives_each_seat_what_it_was_shown():
    moves = [1, 2, "spy", 3, 4, "seal", "bribe 2", "bribe 1", "search", "spy", "seat 1 left"]
    state = after(game := example(f"{CUSTOMS}(players=2)"), *moves)
    log = GameLog(any_game(game), state.history())
    spy, rival = ([text for line in log.seen_by([seat]) for text in (line.said, *line.told)] for seat in range(2))
    assert spy[-1] == "For Seat 0 alone: That crate holds 3." and rival[-1] == "Seat 0: seat 1 left"
    assert (
        "The bribes are 2, 1." in spy
        and "Seat 1: bribe 1" not in spy
        and not any(text.endswith(": search") for text in rival)
    )
    assert spy[1] == "Chance, for Seat 0 alone: 1" and rival[1] == "Chance, for Seat 1 alone: 3"
