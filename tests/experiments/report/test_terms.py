"""Reports speak in each game's own terms, with figures that agree with the stored results."""

import numpy as np
import pandas as pd
import pytest

from durbar.engine.terms import NOBODY
from durbar.experiments import analyse, load_table, run, write_report
from durbar.experiments.analysis.offers import take_rates
from tests.experiments.report.test_report import Page, read


def played(folder, game, games, **more):
    return run({"game": game, "agents": ["heuristic"], "games": games, **more}, folder, workers=0)


def test_maharaja_names_its_nations_and_colours_and_draws_its_map(tmp_path):
    played(tmp_path, "maharaja", 6, tables=["nations"])
    page = read(tmp_path)
    points = load_table(tmp_path, "nations").query("nation == 'Cholas'")["points"].mean()
    row = page.texts[len(page.texts) - page.texts[::-1].index("35.7") - 6 :][:6]  # the published average ends it
    assert "Cholas" in row and f"{points:.1f} " in row
    assert "Who holds what" in page.texts and "attack Blue" in page.texts and "Karnatak" in page.texts
    assert not {"to", "from", "armies", "seat 1", "Seat 1"} & set(page.texts)


def test_ras_choices_agree_with_its_results(tmp_path):
    results = played(tmp_path, "ra(players=2)", 20)
    choices, actions = analyse(tmp_path, "choices"), analyse(tmp_path, "actions")
    assert choices.loc[("Turns", "draw a tile"), "winners"] == pytest.approx(actions.loc["draw", "winners"])
    gold = choices.loc["Tiles at auction", "gold"], choices.loc["Tiles taken by gods", "gold"]
    assert 0.5 < sum(20 * line["offers"] * line["taken"] for line in gold) / (results["points_gold"].sum() / 3) <= 1
    assert "sun 9" in choices.loc["Suns"].index and "sun 10" not in choices.loc["Suns"].index


def test_rajas_spaces_are_taken_as_often_as_its_results_say(tmp_path):
    results = played(tmp_path, "rajas(players=2)", 10)
    choices = analyse(tmp_path, "choices")
    for option, column in ("Quarry", "uses_quarry"), ("Chamber 2: Dancer", "uses_dancer"):
        line = choices.loc["Worker spaces", option]
        assert 10 * line["offers"] * line["taken"] == pytest.approx(results[column].sum())
    page = read(tmp_path)
    assert "B01: blue 4, bend, silk 2" in page.texts and "2: karma 2" in page.texts
    assert "how far a player's fame and money markers have passed each other" in page.text


def test_a_favoured_seats_habit_is_not_taken_for_a_winners():
    """Seat 0 wins four games in five and always takes the option, which seat 1 never does."""
    game, seat = np.divmod(np.arange(200), 2)
    rows = pd.DataFrame({"game_id": game, "chance_seed": game, "seat": seat, "win": 1.0 * ((game % 5 == 0) == seat)})
    offers = rows.assign(topic="Topic", place=0, option="option", taker=np.where(seat, NOBODY, 0), count=1)
    line = take_rates(offers, rows).iloc[0]
    assert (line["offers"], line["taken"]) == (2, 0.5) and line["difference"] == pytest.approx(0)


def test_a_report_says_what_each_variant_changed_and_which_network_is_out_of_its_depth(tmp_path, capsys):
    variants = {"printed": {}, "rich": {"game.components.scoring.gold": 9, "game.head_start_0": 60}}
    played(tmp_path, "ra(players=2)", 8, variants=variants, agents=["net(simulations=0)"])
    texts = [text for text in Page(write_report(tmp_path).read_text("utf-8")).texts if text.strip()]
    assert texts[texts.index("scoring.gold") :][:7] == [
        "scoring.gold",
        "3",
        "9",
        "rich",
        "head_start_0",
        "not set",
        "60",
    ]
    (notice,) = (text for text in texts if "was not trained on" in text)
    assert "trained on rich" in notice and notice in capsys.readouterr().err
    assert "was not trained on rich" in (tmp_path / "summary.json").read_text()
    assert "[variants.printed]" in " ".join(texts)
