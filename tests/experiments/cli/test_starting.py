"""`durbar new`, and the docs' examples that begin with it."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from durbar.agents.playing.tables import play_tables
from durbar.agents.registry import load_agent
from durbar.engine import InputError, load_game
from durbar.engine.games import any_game
from durbar.experiments import check, compare, run, worth
from durbar.experiments.cli.starting import new
from tests.engine.auditing import assert_points_add_up
from tests.playing import random_game

ROOT = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def edited_copy(*numbers):
    """Of Ra, with these of the page's diffs."""
    new("mine", "ra")
    diffs = "".join(blocks("house-rules.md", "diff")[number] for number in numbers)
    for hunk in diffs.split("--- ")[1:]:
        name, *lines = hunk.splitlines(keepends=True)
        old, changed = ("".join(line[1:] for line in lines if line[0] != left_out) for left_out in "+-")
        text = Path(name.strip()).read_text()
        assert text.count(old) == 1, old
        Path(name.strip()).write_text(text.replace(old, changed))
    return load_game("mine:Ra(players=2)")


def scores(game, agent, games=20):
    seatings = np.zeros((games, game.num_players()), int)
    return play_tables([load_agent(agent, game)], seatings, np.arange(games), seatings + 1)[0].tolist()


def test_the_starter_works_and_the_first_pick_helps(capsys):
    new("night_market")
    assert "durbar check night_market:NightMarket" in capsys.readouterr().out
    results = run(
        {"game": "night_market:NightMarket", "agents": ["flat_mc(simulations=8)"], "games": 60}, "run", workers=0
    )
    assert results.groupby("seat")["score"].mean().is_monotonic_decreasing


@pytest.mark.parametrize(
    ("name", "message"),
    [("my-game", "as in my_game"), ("random", "already uses"), ("ra", "there is a game"), ("Taken", "here already")],
)
def test_a_name_that_would_not_work_is_refused(name, message):
    Path("taken.py").write_text("mine")
    with pytest.raises(InputError, match=message):
        new(name)
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


@pytest.mark.parametrize(
    "game", ["ra", *(pytest.param(game, marks=pytest.mark.long) for game in ("rajas", "maharaja"))]
)
def test_a_copy_plays_the_same_games(game):
    new("mine", game)
    Path("mine/rules.py").write_text(f"# A note.\n{Path('mine/rules.py').read_text()}")
    copy, original = load_game(f"mine:{game.title()}"), load_game(game)
    assert not copy.ruleset.kernel.room, "it runs unchecked"
    assert scores(copy, "heuristic", 3) == scores(original, "heuristic", 3)
    assert load_agent("net", copy).knows_variant


def test_the_bonus_for_invoking():
    game, invoked, seen = edited_copy(0), None, 0
    assert game.ruleset.kernel.room and not load_agent("net", game).knows_variant
    for seed in range(3):
        won = [0, 0]
        for state in random_game(game, seed):
            now = state.position.state
            if invoked and now.players[invoked[0]].lots_won > invoked[1]:
                won[invoked[0]] += 1
            is_invoked = state.view()["phase"] == "auction" and now.auction != 0
            invoked = (now.turn, now.players[now.turn].lots_won) if is_invoked else None
        assert [list(player.points)[-1] for player in list(now.players)[:2]] == won
        assert_points_add_up(state)
        seen += sum(won)
    assert seen


def test_scarabs_score_and_the_network_is_carried_over():
    game = edited_copy(1, 2)
    ends = (list(random_game(game, seed))[-1] for seed in range(50))
    end = next(end for end in ends if any(seat["tiles"].get("scarab", 0) > 1 for seat in end.view()["seats"]))
    held = [seat["tiles"].get("scarab", 0) for seat in end.view()["seats"]]
    assert [list(player.points)[-1] for player in list(end.position.state.players)[:2]] == [n * n for n in held]
    assert_points_add_up(end)
    assert "scarab" in any_game(game).picture(end)
    ours, carried = (load_agent("net", one).network for one in (load_game("ra(players=2)"), game))
    for old, widened in zip(ours.towers, carried.towers, strict=True):
        rows = widened[0][0]
        assert len(rows) > len(old[0][0]) and np.array_equal(rows[rows.any(axis=1)], old[0][0][old[0][0].any(axis=1)])


@pytest.mark.long
def test_without_scarabs_in_the_bag_the_carried_network_plays_as_before():
    edited_copy(1, 2)
    game = load_game("mine:Ra(players=2)", {"components": {"extends": "ra", "tiles": {"scarab": 0}}})
    assert scores(game, "net(simulations=0)") == scores(load_game("ra(players=2)"), "net(simulations=0)")


@pytest.mark.long
@pytest.mark.parametrize(("diffs", "column"), [((0,), "points_invoking"), ((1, 2), "points_scarab")])
def test_each_house_rule_from_the_edit_to_a_comparison(diffs, column):
    edited_copy(*diffs)
    assert check("mine:Ra", games=3)["passed"].all()
    found = compare(["ra(players=2)", "mine:Ra(players=2)"], "runs/mine", games=400, members=1, workers=0)
    assert found.measures.xs(column, level="measure")["ci_low"].iloc[-1] > 0


def test_the_example_of_a_script_is_sound():
    Path("high_card.py").write_text(blocks("scripts.md", "python")[0])
    game = load_game("high_card:HighCard")
    assert not game.leaks.view and any_game(game).hidden_information


@pytest.mark.long
def test_the_short_examples_of_a_compiled_game():
    shutil.copy(ROOT / "examples/hog/hog.py", ".")
    Path("boar.py").write_text("\n".join(blocks("extending.md", "python")))
    Path("weights.toml").write_text(blocks("extending.md", "toml")[0])
    assert check("boar:Boar", games=3)["passed"].all()
    results = run({"game": "boar:Boar", "agents": ["heuristic", "mcts(simulations=5)"], "games": 20}, "run", workers=0)
    assert (results["short_by"] == (100 - results["score"]).clip(0)).all()
    assert load_game("boar:Boar(head_start_1=4)").new_initial_state().scores() == [0, 4]
    assert "5 points" in set(worth("boar:Boar", "worth", agent="heuristic", games=200, workers=0)["thing"])


def test_the_tutorial_quotes_the_starter_and_its_line():
    new("market")
    text = Path("market.py").read_text()
    assert blocks("your-game.md", "python")[0] in text
    Path("market.py").write_text(text.replace("yield self.choose", "self.choose"))
    (failure,) = check("market:Market")["failure"]
    assert failure.replace(f"{Path.cwd()}/", "") in (ROOT / "docs/your-game.md").read_text()
