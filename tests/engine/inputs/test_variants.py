"""Component files that hold only what differs, and values changed by their paths."""

import numpy as np
import pytest

from durbar.engine import InputError, load_game
from durbar.engine.inputs.variants import differences, with_values


def changed(game, tmp_path, text):
    (tmp_path / "mine.toml").write_text(text)
    old, new = (load_game(game, given).ruleset for given in ({}, {"components": str(tmp_path / "mine.toml")}))
    return list(differences(old.components.model_dump(), new.components.model_dump()))


def test_a_file_changes_only_what_it_holds(tmp_path):
    text = 'Extends = "Ra"\n[Scoring]\nGold = 4\nmonument_copies.3 = 6\n[[setups]]\nplayers = 3\nra_limit = 7'
    assert changed("ra", tmp_path, text) == [
        ("setups.1.ra_limit", 8, 7),
        ("scoring.gold", 3, 4),
        ("scoring.monument_copies", [0, 0, 0, 5, 10, 15], [0, 0, 0, 6, 10, 15]),
    ]


def test_named_entries_are_changed_or_added_in_either_way_of_writing_them(tmp_path):
    text = """extends = "rajas"
[province.yields.y02]
reward = "money 4"
[[tiles.faces]]
id = "B02"
cost = 5
[[tiles.faces]]
id = "NEW"
colour = "purple"
back = "tiger"
cost = 9
shape = "bend"
buildings = ["mill"]
"""
    found = changed("rajas", tmp_path, text)
    assert found[:2] == [("province.yields.Y02.reward", "money 3", "money 4"), ("tiles.faces.B02.cost", 4, 5)]
    assert [(path, old) for path, old, _ in found[2:]] == [("tiles.faces.NEW", None)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('extends = "rajas"', "mine.toml: it extends 'rajas', not this game; write extends = \"ra\""),
        ('extends = "ra"\nscoring.glod = 4', "mine.toml: scoring: unknown key 'glod'; did you mean 'gold'"),
        ('extends = "ra"\nsetups.4.ra_limit = 4', "mine.toml: setups: there is no entry 4; the list has 4"),
        ("scoring.gold = 4", "is missing"),
    ],
)
def test_mistakes_name_their_place(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        changed("ra", tmp_path, text)


def test_an_entry_goes_by_its_name_its_index_or_a_word_that_only_it_has():
    table = {"nations": [{"name": "A", "size": 1}], "cards": [{"of": "A", "pays": 1}, {"of": "B"}, {"of": "B"}]}
    found = with_values(table, {"nations.a.size": 2, "cards.A.pays": 3, "cards.2.pays": 4})
    assert list(differences(table, found)) == [
        ("nations.A.size", 1, 2),
        ("cards.0.pays", 1, 3),
        ("cards.2.pays", None, 4),
    ]
    with pytest.raises(InputError, match="cards: 'B' fits the entries 1, 2"):
        with_values(table, {"cards.B.pays": 1})


def test_numpy_numbers_count_as_numbers():
    table = {"extends": "ra", "scoring": {"gold": np.int64(7), "monument_copies": np.arange(6)}}
    scoring = load_game("ra", {"components": table, "players": np.int8(3)}).ruleset.rules.scoring
    assert (scoring.gold, list(scoring.monument_copies)) == (7, [0, 1, 2, 3, 4, 5])
    assert load_game("pig", {"players": np.int64(3)}).num_players() == 3
