"""Files as people really type them give the same game as clean ones, or one message."""

from pathlib import Path

import pytest

from durbar.engine import InputError, load_game, load_position, save_position
from durbar.engine.ra.game import Ra
from durbar.experiments.tournament.planning import plan

pytestmark = pytest.mark.filterwarnings("ignore:The position gives no")
SEATS = "turn = 0\nseats = [{score = 10, suns_up = [2, 5, 6, 9]}, {score = 10, suns_up = [3, 4, 7, 8]}]\n"
CONFIG = 'game = "ra"\nagents = ["mcts"]\ngames = 1\n[sweep]\n'
OWN_RA = (
    "from pathlib import Path\nfrom durbar.engine.ra.game import Ra\nPath('RAN').touch()\nclass Mine(Ra):\n    pass\n"
)
READERS = {
    "position": load_position,
    "components": lambda path: load_game(f"ra(components={path})"),
    "config": plan,
}


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(text):
    Path("file.toml").write_text(text)
    return "file.toml"


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("position", f'game = "ra(players=2)"\nepoch = 3\nEpoch = 2\n{SEATS}'),
        ("position", 'game = "ra(players=2)"\nGame = "ra(players=3)"'),
        ("components", 'extends = "ra"\nscoring.gold = 4\nscoring.Gold = 5'),
        ("components", 'extends = "ra"\nscoring.gold = 4\nScoring.gold = 5'),
        ("components", 'extends = "ra"\nExtends = "rajas"'),
        ("components", 'extends = "ra"\nsetups = [{players = 4, ra_limit = 8}, {Players = 4, ra_limit = 7}]'),
        ("config", CONFIG + '"game.players" = [2]\n"Game.players" = [3]'),
        ("config", CONFIG + '"game.players" = [2]\ngame.players = [3]'),
        ("config", CONFIG + '"mcts.simulations" = [2]\n"mcts.Simulations" = [3]'),
        ("config", CONFIG + '"game.components.scoring.gold" = [2]\n"game.components.scoring.Gold" = [3]'),
    ],
)
def test_a_key_that_is_given_twice_is_refused_in_any_letter_case(kind, text):
    with pytest.raises(InputError, match="given twice"):
        READERS[kind](written(text))


@pytest.mark.parametrize("kind", READERS)
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("then = " + "[" * 3000 + "]" * 3000, "nested"),
        ("a." * 3000 + "b = 1", "nested"),
        ("epoch = " + "9" * 5000, "too large"),
        ("epoch = 0x" + "f" * 5000, "too large"),
    ],
    ids=["lists", "keys", "digits", "hexadecimal"],
)
def test_what_is_too_deep_or_too_long_is_one_message(kind, line, message):
    with pytest.raises(InputError, match=message):
        READERS[kind](written(f'game = "ra"\n{line}'))


@pytest.mark.parametrize("spec", [f"ra(players={'9' * 5000})", "misere(game=" * 500 + "pig" + ")" * 500], ids=len)
def test_a_string_that_is_too_deep_or_too_long_is_one_message(spec):
    with pytest.raises(InputError, match="has more than"):
        load_game(spec)


def test_a_file_of_changes_that_lacks_extends_is_told_so():
    with pytest.raises(InputError, match='extends = "ra"'):
        READERS["components"](written("scoring.gold = 4"))


def test_moves_and_derived_words_match_in_any_letter_case():
    start = f'game = "ra(players=2)"\nepoch = 1\n{SEATS}'
    plain, shouted = (
        load_position(written(start + then)) for then in ('then = ["invoke", "bid 3"]', 'then = ["Invoke", " BID  3"]')
    )
    assert shouted.view() == plain.view()
    state = load_game("maharaja").new_initial_state()
    for _ in range(200):
        state.apply_action(state.legal_actions()[-1])
    save_position(state, "saved.toml")
    assert '"Yellow"' in (text := Path("saved.toml").read_text())
    assert load_position(written(text.replace('"Yellow"', '"yellow"'))).view() == state.view()


def test_a_position_may_name_the_users_game_but_not_bring_one():
    Path("own_ra.py").write_text(OWN_RA)
    Path("components.toml").write_bytes(Ra.builtin_components().read_bytes())
    path = written(f'game = "own_ra:Mine(players=2)"\nepoch = 2\n{SEATS}')
    with pytest.raises(InputError, match="--trust"):
        load_position(path)
    assert not Path("RAN").exists()
    save_position(load_position(path, trust=True), "saved.toml")
    Path("own_ra.py").write_text(OWN_RA + "# edited by its owner\n")
    state = load_position("saved.toml")
    assert type(state.get_game().ruleset).__name__ == "Mine" and state.view()["epoch"] == 2
