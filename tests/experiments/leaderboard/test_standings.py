import math
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from durbar.engine import InputError
from durbar.experiments import BotError, league, load_results
from durbar.experiments.leaderboard.book import Book, Match
from durbar.experiments.leaderboard.entries import Entry, can_share_a_process
from durbar.experiments.storage.manifest import Entrant
from durbar.experiments.studies import study
from durbar.experiments.tournament.writer import Writer
from tests.guess import OPEN, write_game

ROOT = Path(__file__).parents[3]
# With the card in the open, the bot in seat 0 names it with the chance `skill`, and otherwise misses.
BOT = """
import random
from pathlib import Path

class Bot:
    def __init__(self, game, seat, seed, skill=SKILL, table=""):
        self.random, self.skill = random.Random(seed), float(Path(table).read_text().split()[-1]) if table else skill

    def step(self, state):
        return (state.past[0] + (self.random.random() >= self.skill)) % 4
"""


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    write_game(*OPEN)
    write_bot("0.5")
    if "page" not in request.node.name:  # drawing takes longer than all the rest
        monkeypatch.setattr(study, "write_report", lambda folder: None)


def write_bot(skill):
    Path("bot.py").write_text(BOT.replace("SKILL", skill))


def add(*agents, games=40, folder="board"):
    return league(folder, "guess:Guess", agents, games, workers=0)


def hits(name):
    """How often it named the card, in each match."""
    rows = pd.read_parquet("board/games.parquet").query("seat == 0 and agent == @name")
    return rows.groupby("match")["win"].mean().tolist()


def test_the_ratings_cover_the_true_gap_and_the_page_has_its_three_charts():
    found = add("bot:Bot(skill=0.25)", "bot:Bot(skill=0.75)", games=400)
    # The better wins 3/4 as seat 0, and 3/4 as seat 1, so it is 400 log10(3) ahead, and half of that above zero.
    best = found.ratings.iloc[0]
    assert best.name == "bot:Bot(skill=0.75)" and best["ci_low"] < 200 * math.log10(3) < best["ci_high"] < 150
    assert (
        found.played == 400
        and found.ratings["games"].tolist() == [400, 400]
        and (found.ratings["cpu_seconds"] > 0).all()
    )
    page = Path("board/report.html").read_text("utf-8")
    assert page.count("<svg") == 3 and "Strength against CPU time" in page and "Head to head" in page


def test_only_a_newcomer_plays_and_nothing_is_played_twice():
    add("random", "bot:Bot", "bot:Bot(skill=0.9)")
    before = {path: path.read_bytes() for path in Path("board/matches").rglob("*.parquet")}
    assert add("bot:Bot", "Random").played == 0 and league("board", workers=0).played == 0
    found = league("board", add=["bot:Bot(skill=0.1)"], workers=0)
    assert 40 <= found.played == found.ratings["games"]["bot:Bot(skill=0.1)"] < 48
    assert all(path.read_bytes() == data for path, data in before.items())
    assert league("board", games=100, workers=0).ratings["games"].min() >= 100


def test_an_edited_bot_is_a_new_entry_and_the_old_one_plays_on_as_it_was():
    write_bot("1")
    add("random", "bot:Bot")
    write_bot("0")
    found = add("bot:Bot")
    assert ("bot:Bot #2", "bot:Bot") in found.matchups.index
    assert set(hits("bot:Bot")) == {1} and set(hits("bot:Bot #2")) == {0}
    write_bot("1")
    assert add("bot:Bot").played == 0


def test_weights_that_a_parameter_names_are_kept_even_if_the_file_only_grows():
    Path("w.txt").write_text("1\n")
    add("bot:Bot(table=w.txt)")
    add("random")
    Path("w.txt").write_text("1\n0\n")
    add("bot:Bot(table=w.txt)")
    assert len(hits("bot:Bot(table=w.txt)")) > 1 and set(hits("bot:Bot(table=w.txt)")) == {1}
    assert set(hits("bot:Bot(table=w.txt) #2")) == {0}


@pytest.mark.parametrize("commands", [[("random", "bot:Bot")], [("bot:Bot", "random")], [("bot:Bot",), ("random",)]])
def test_an_entry_whose_other_data_has_changed_keeps_its_games_and_plays_no_more(commands):
    Path("bot.py").write_text(BOT.replace("SKILL", "0").replace("else skill", "else float(open('w' + '.x').read())"))
    Path("w.x").write_text("1")
    for agents in commands:
        add(*agents)
    Path("w.x").write_text("0")
    found = add("bot:Bot")
    assert hits("bot:Bot") == [1] and set(hits("bot:Bot #2")) == {0}
    assert any(notice.startswith("bot:Bot keeps its games") and "w.x" in notice for notice in found.notices)


def test_the_first_entry_does_not_depend_on_a_newcomers_file():
    Path("bot.py").write_text(BOT.replace("SKILL", "0"))
    Path("w.txt").write_text("1")
    add("bot:Bot", "bot:Bot(table=w.txt)")
    Path("w.txt").write_text("0")
    assert add("bot:Bot").played == 0


def test_a_faulty_newcomer_stops_the_command_and_not_the_league():
    add("random")
    write_bot("None")
    with pytest.raises(BotError, match="TypeError"):
        add("bot:Bot")
    assert add("mcts(simulations=8)").ratings["games"].to_dict() == {
        "mcts(simulations=8)": 40,
        "random": 40,
        "bot:Bot": 0,
    }
    write_bot("1")
    assert add("bot:Bot").ratings["games"]["bot:Bot"] >= 40


def test_an_interrupted_or_damaged_league_comes_to_the_ratings_of_an_unbroken_one(monkeypatch):
    agents, stored, calls = ("random", "bot:Bot", "bot:Bot(skill=0.9)"), Writer.add, iter(range(5, -1, -1))
    expected = add(*agents, folder="unbroken").ratings.drop(columns="cpu_seconds")

    def interrupt(writer, batch):
        if next(calls, None) == 0:
            raise KeyboardInterrupt
        stored(writer, batch)

    monkeypatch.setattr(Writer, "add", interrupt)
    with pytest.raises(KeyboardInterrupt):
        add(*agents)
    pd.testing.assert_frame_equal(add(*agents).ratings.drop(columns="cpu_seconds"), expected)
    shutil.rmtree("board/matches/000001")
    Path("board/games.parquet").write_bytes(b"")
    pd.testing.assert_frame_equal(league("board", workers=0).ratings.drop(columns="cpu_seconds"), expected)
    assert load_results("board/matches/000001").equals(load_results("unbroken/matches/000001"))


def test_a_strangers_bot_plays_only_with_consent(monkeypatch):
    add("random", "bot:Bot")
    Path("bot.py").unlink()
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("another user").absolute()))
    with pytest.raises(InputError, match="--trust"):
        add("mcts(simulations=2)")
    assert league("board", "guess:Guess", ["mcts(simulations=2)"], workers=0, trust=True).played >= 40


def test_a_trainings_folder_adds_each_of_its_networks_once():
    shutil.copytree(ROOT / "tests/stored/format-2/dense", "trained")
    rounds = [int(path.stem[-6:]) for path in sorted(Path("trained/networks").iterdir())]
    found = league("board", "ra(players=2)", ["heuristic", "trained"], games=2, workers=0)
    assert sorted(found.ratings.index) == ["heuristic", *(f"trained@{number}" for number in rounds)]
    shutil.rmtree("trained")
    assert league("board", add="random", games=8, workers=0).played >= 8


@pytest.mark.parametrize("size", [10, 100])
def test_a_newcomer_plays_as_many_games_in_any_league_and_most_against_its_like(size):
    """Leads are drawn from a known model, in log odds."""
    random, book = np.random.default_rng(1), Book("", 0, 400)
    truth = dict(zip(map(str, range(size)), random.permutation(np.linspace(-4, 4, size)), strict=True)) | {"new": 2.1}
    for name in truth:
        book.entries.append(entry := Entry(Entrant(name, name), name, {}, wanted=400))
        while (chosen := book.candidates(entry))[0] and (games := book.games_for_next_match(entry, True)):
            opponents = [other.name for other in chosen[0][: chosen[1]]]
            book.matches.append(match := Match(len(book.matches), [name, *opponents], games))
            for other in opponents:
                each = -(-games // len(opponents))
                won = random.binomial(each, 1 / (1 + math.exp(truth[other] - truth[name]))) + 0.5
                match.leads[other] = each, math.log(won / (each + 1 - won)), won * (each + 1 - won) / each
        entry.is_placed = True
    met = [(abs(truth[other] - 2.1), lead[0]) for match in book.matches[-3:] for other, lead in match.leads.items()]
    assert 400 <= book.games_of("new") <= 404 and sum(games for gap, games in met if gap < 1.5) >= 280


def test_two_versions_that_import_a_changed_module_late_do_not_meet():
    early, late = b"import helper\n", b"def step():\n    import helper\n"
    for source, can in (early, True), (late, False):
        one, other = ({f"bots/{n}/bot.py": source, f"bots/{n}/helper.py": b"x = %d" % n} for n in (1, 2))
        assert can_share_a_process(one, other) == can and can_share_a_process(one, one)


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_the_example_seats_an_engine_in_another_language():
    for name in "engine.mjs", "outside.py":
        shutil.copy(ROOT / "examples/engine" / name, name)
    found = [league(out, "connect_four", ["random", "outside:Engine"], 20, workers=0) for out in ("one", "two")]
    assert found[0].matchups["win_share"]["outside:Engine", "random"] >= 0.9
    assert load_results("one/matches/000000").equals(load_results("two/matches/000000"))
