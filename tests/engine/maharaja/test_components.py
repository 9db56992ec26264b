"""Altered scenarios, and the messages for mistakes in them."""

from xml.etree import ElementTree

import pytest

from durbar.engine import InputError, load_game
from durbar.engine.maharaja.game import Maharaja
from tests.engine.maharaja.games import play

BUILT_IN = Maharaja.builtin_components().read_text("utf-8")


@pytest.fixture
def altered(tmp_path):
    def load(old, new, count=1):
        assert old in BUILT_IN
        (tmp_path / "altered.toml").write_text(BUILT_IN.replace(old, new, count), "utf-8")
        return load_game("maharaja", {"components": str(tmp_path / "altered.toml")})

    return load


def test_the_built_in_scenario_has_the_stated_counts():
    ruleset = load_game("maharaja").ruleset
    scenario = ruleset.components
    assert [len(part) for part in (scenario.areas, scenario.foreign_areas, scenario.seas)] == [36, 6, 3]
    assert sum(len(area.borders + area.straits) for area in scenario.areas) == 2 * 80
    assert (len(scenario.nations), ruleset.rules.last_turn, ruleset.action_count) == (30, 27, 75)
    assert all("basis" in item.model_fields_set for item in scenario.items) and "stand-in" in ruleset.caveat


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            '["Punjab", "Sind"]',
            '["Punjab", "Sindh"]',
            "areas, 'Baluchistan': unknown area 'Sindh'; did you mean 'Sind'",
        ),
        ('["Punjab", "Sind"]', '["Punjab"]', "areas, 'Sind': the link to 'Baluchistan' is one-way; add 'Sind' to the"),
        ('straits = ["Lanka"]', "", "areas, 'Lanka': the link to 'Karnatak' is one-way; add 'Lanka' to the straits"),
        ('["Punjab", "Sind"]', '["Punjab", "Sind", "Baluchistan"]', "'Baluchistan': its borders list itself"),
        ('name = "Sind"', 'name = "punjab"', "place 'Punjab' is given twice"),
        ('name = "Sind"', 'name = "Si\\u001bnd"', "cannot be printed"),
        ('terrain = "hiland"', 'terrain = "highland"', "'Baluchistan', terrain: unknown terrain .* mean 'hiland'"),
        ("counters = 27", "counters = 28", "nations, 'Aryans-1', counters: should be less than or equal to 27"),
        ("counters = 9", "counters = 8", "'Harappans' has 8 counters, not 9"),
        ('["Khandesh", "Malwa"]', '["Khandesh", "Sind"]', "nations, 'Pandyas': 'Sind' is taken at the start"),
        ('to = ["Guptas"]', 'to = ["Cholas"]', "nations, 'Mauryans-2': 'Cholas' can itself submit"),
        ('leader = "Aybak", turns', 'leader = "Aibak", turns', "nations, 'Rajputs': unknown leader 'Aibak'"),
        ('place = "Burma"', 'place = "Assam"', "arrivals, 'Ahoms' on turn 22: 'Assam' is a land area"),
        ('turn = 9\nnation = "Persians"', 'turn = 4\nnation = "Persians"', "'Persians' on turn 4: is given twice"),
        ("turns = 27", "turns = 25", "'Mughals' on turn 26: turn 26 is after the last"),
        ("points = 1.5", "points = 1.25", "1.25 is not a whole or half point"),
        ("turns = [22]", "turns = [19]", r"cards, entry 3 \('Cholas'\): an earlier card of this nation lists turn 19"),
        ('["South India", "Ceylon"]', '["South India", "Celon"]', "cards, entry 3 .* did you mean 'Ceylon'"),
        ('heir = "Guptas"', 'heir = "Cholas"', "successions, 'Magadha' on turn 11: 'Cholas' is in the game before"),
        ('center = "Malwa", ', "", "breakups, 'Guptas' on turn 14: heir 'Malwa': center is missing"),
        ('joined_by = "Aryans-4"', "minimum = 4", "heir 'Mauryans-2': minimum does not go with"),
        ("format_version = 1", "format_version = 2", "format_version: should be 1"),
    ],
)
def test_a_mistake_is_named(altered, old, new, message):
    with pytest.raises(InputError, match=f"altered.toml: .*{message}"):
        altered(old, new)


def test_last_turn_must_lie_within_the_scenario():
    with pytest.raises(InputError, match="last_turn is 28, but the scenario has 27 turns"):
        load_game("maharaja(last_turn=28)")


def test_no_rule_depends_on_a_name(altered):
    for name in "Mauryans", "Magadha", "Rajput", "Cholas", "Bactrians", "Aybak", "Bay of Bengal":
        assert bytes(altered(name, "Other", -1).ruleset.rules) == bytes(load_game("maharaja").ruleset.rules)


def test_an_altered_card_changes_the_scores(altered):
    old = '{ areas = ["Simhala"], points = 2 }'
    plain, richer = (play(altered(old, new), ["random"], 8, 1).scores for new in (old, old.replace("2", "9")))
    assert (richer[:, 1:] == plain[:, 1:]).all() and (richer[:, 0] > plain[:, 0]).any()
    assert ((richer - plain) % 7 == 0).all()


def test_names_stay_text_in_the_picture(altered):
    name = "<b>&{Sind}'"
    picture = altered("Sind", name, -1).new_initial_state()._repr_svg_()
    assert name in [element.text for element in ElementTree.fromstring(picture).iter()]
