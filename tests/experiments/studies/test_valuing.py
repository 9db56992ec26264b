import re

import pandas as pd
import pytest

from durbar.agents import make_agent
from durbar.engine import InputError, load_game
from durbar.experiments import worth
from durbar.experiments.report.result import read_result
from tests.experiments.strategy.models import model
from tests.playing import random_history

GAMES = "ra(players=4)", "rajas(players=4)", "maharaja"


@pytest.mark.parametrize("spec", GAMES)
def test_a_ban_is_kept_wherever_there_is_another_move(spec):
    game = load_game(spec)
    levers, history = game.ruleset.levers, random_history(game, 2)
    patterns = {"invoke": "invoke", "quarry": "quarry", "terrace": "terrace .*", "flip": "pay .* as .", "lead": "lead"}
    for ban in set(levers.bans) & set(patterns):
        bots, state, met = (
            [make_agent(f"{name}(ban={ban})", game) for name in ("random", "heuristic")],
            game.new_initial_state(),
            0,
        )
        for action in history:
            allowed = [
                move for move in state.legal_actions() if not re.fullmatch(patterns[ban], state.action_to_string(move))
            ]
            if state.current_player() >= 0 and 0 < len(allowed) < len(state.legal_actions()):
                met += 1
                assert all(bot.step(state) in allowed for bot in bots)
            state.apply_action(action)
        assert met
    with pytest.raises(InputError, match="unknown ban"):
        make_agent("heuristic(ban=thinking)", game)


def test_gold_is_worth_its_three_points_and_the_study_resumes(tmp_path):
    table = worth("ra(players=4)", tmp_path, "heuristic", games=200, workers=0).set_index(["kind", "thing", "period"])
    assert len(table) == 3 * 22 + 4 and (table["games"] <= 200).all()
    assert (
        table.loc["gift", "gold", 3]["points"] == pytest.approx(3, abs=1.5)
        and table.loc["ban", "invoke", 0]["points"] < 0
    )
    assert all(title in (tmp_path / "report.html").read_text() for title in ("Epoch 2", "Over every epoch"))
    gold = read_result(tmp_path).overall.loc["gold"]
    assert gold["points_low"] < 3 < gold["points_high"] and gold["games"] == table.xs("gold", level=1)["games"].sum()
    (damaged := tmp_path / "pairs" / "000001.parquet").write_bytes(damaged.read_bytes()[:-200])
    again = worth("ra(players=4)", tmp_path, "heuristic", games=200, workers=0)
    pd.testing.assert_frame_equal(again.set_index(["kind", "thing", "period"]), table)


def test_the_shipped_networks_take_turns(tmp_path):
    table = worth("ra(players=2)", tmp_path, games=20, workers=0, members=3)
    assert "3 networks shared the games" in table.attrs["findings"][-1] and table["games"].max() == 150
    assert all(f"member={member}" in (tmp_path / "report.html").read_text() for member in (1, 2))


def test_a_set_of_networks_may_search(tmp_path):
    table = worth("ra(players=2,ra_limit=2)", tmp_path, "net(simulations=2)", games=20, workers=0, members=2)
    assert read_result(tmp_path).agent == "adapted net(simulations=2)" and table["games"].max() == 100


@pytest.mark.parametrize(("spec", "thing"), [("rajas(players=2)", "fame"), ("maharaja(last_turn=4)", "Aryans-2 army")])
def test_the_other_games_have_gifts_and_bans(tmp_path, spec, thing):
    table = worth(spec, tmp_path, "heuristic", games=50, workers=0)
    assert thing in set(table["thing"]) and set(table["thing"][table["kind"] == "ban"]) == set(
        load_game(spec).ruleset.levers.bans
    )
    assert table["points"][table["thing"] == thing].mean() > 0 and "stand-in" in table.attrs["findings"][-1]


def test_a_model_is_given_gifts_and_bans(tmp_path):
    table = worth("ra(players=2)", tmp_path, model("leaning", "power=0,sample=true"), games=50, workers=0)
    assert len(table) == 3 * 22 + 4 and table["points"][table["thing"] == "gold"].mean() == pytest.approx(3, abs=2)
