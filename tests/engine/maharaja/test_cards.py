"""Purple's cards, line by line (section 19 of the rules), and the scoring examples. Break-ups have their own file."""

import pytest

from durbar.engine.maharaja.state import NOWHERE
from tests.engine.maharaja.scenes import Scene, ruleset_with

EVERY_THIRD = [4, 7, 10, 13, 16, 19, 22, 25, 27]
EMPIRE = "Sind, Punjab, Lahore, Gujarat"


def names(test):
    return ", ".join(area.name for area in ruleset_with().components.areas if test(area))


ANY, PLAIN = names(lambda area: True), names(lambda area: area.terrain == "plain")
SOUTH = names(lambda area: area.region in ("South India", "Ceylon"))
NORTH = names(lambda area: area.region in ("North India", "Himalayas"))
CARDS = {
    "Cholas": [
        ([4, 7, 10, 13, 16], {ANY: 1, "Andhra, Golconda": 1.5, "Karnatak, Mysore": 3}),
        ([19], {ANY: 1, "Bengal, Bijapur, Kerala, Lanka, Malabar, Orissa, Simhala": 2}),
        ([22], {SOUTH: 1, "Karnatak": 2}),
        ([25, 27], {SOUTH: 1}),
    ],
    "Aryans-3": [(EVERY_THIRD, {ANY: 1, PLAIN: 2, "Magadha, Bundelkhand, Bihar, Bengal, Orissa": 3})],
    "Persians": [(EVERY_THIRD, {ANY: 0.5, "Baluchistan, Sind, Punjab, Kashmir": 1, "Gandhara": 2})],
    "Bactrians": [(EVERY_THIRD[1:], {NORTH: 1, "Gandhara, Punjab": 2})],
    "Rajputs": [
        ([16, 19], {ANY: 1, "Agra, Delhi, Oudh": 1.5, "Gujarat, Malwa, Rajputana": 2}),
        ([22], {ANY: 1, "Agra, Delhi": 2}),
        ([25, 27], {ANY: 1, "Agra, Delhi, Gujarat, Malwa, Oudh": 1.5, "Rajputana": 2}),
    ],
}


@pytest.mark.parametrize("nation", CARDS)
def test_what_every_area_pays_on_every_turn(nation):
    ruleset = ruleset_with()
    cards = ruleset.rules.nations[ruleset.narrator.nations.index(nation)].cards
    for turn in range(1, 28):
        lines = next((lines for turns, lines in CARDS[nation] if turn in turns), {})
        expected = {area: points for areas, points in lines.items() for area in areas.split(", ")}
        values = ruleset.rules.cards[cards[turn]].values
        assert {area: values[n] / 2 for n, area in enumerate(ANY.split(", ")) if values[n]} == expected


@pytest.mark.parametrize(
    ("nation", "counters", "arrivals"),
    [
        ("Cholas", 12, {19: (2, None, "Rajaraja", False)}),
        ("Aryans-3", 12, {2: (6, "Central Asia", None, False)}),
        ("Persians", 6, {turn: (count, "Afghanistan", None, False) for turn, count in {4: 6, 9: 2, 12: 3}.items()}),
        ("Bactrians", 8, {7: (8, "Central Asia", None, True)}),
        ("Mauryans-4", 8, {}),
        ("Rajputs", 12, {25: (0, None, "Sanga", False)}),
        ("British", 8, {25: (2, "Arabian Sea", None, False)}),
    ],
)
def test_counters_and_arrivals(nation, counters, arrivals):
    ruleset = ruleset_with()
    words, number = ruleset.narrator, ruleset.narrator.nations.index(nation)
    found = {
        turn: (due.armies, words.places.get(due.place), dict(enumerate(words.leaders)).get(due.leader), due.major)
        for turn, due in enumerate(ruleset.rules.nations[number].arrivals)
        if due.armies or due.leader >= 0 or due.major or due.place != NOWHERE
    }
    assert (found, ruleset.rules.start.nations[number].limit, words.colour(number)) == (arrivals, counters, "Purple")


def test_chola_boats_sail_on_turns_12_to_19():
    for turn in 11, 12, 19, 20:
        scene = Scene(turn, {"Cholas": "Andhra"}, moving="Cholas").play("from Andhra")
        assert ("to Bay of Bengal" in scene.options) == (12 <= turn <= 19)
    scene = Scene(18, {"Cholas": "Andhra"}, moving="Cholas").play("from Andhra, to Bay of Bengal")
    assert scene.options == {"to Bengal", "to Orissa", "to Golconda"}  # no stopping, no second sea, and no exit yet


def test_rajaraja_and_two_armies_come_only_if_a_chola_is_on_the_map():
    scene = Scene(19, {"Cholas": "Karnatak, Mysore"}, playing=["Cholas"])
    scene.play("place Karnatak, place Karnatak, leader Mysore")
    assert scene.has("Cholas", "Karnatak 3, Mysore")
    assert scene["Cholas"]["leader"] == {"name": "Rajaraja", "place": "Mysore"}
    assert Scene(19, {}, playing=["Cholas"]).view["nations"] == {}


def test_example_12_the_chola_exit():
    scene = Scene(19, {"Cholas": "Andhra 3, Kerala, Lanka, Karnatak, Mysore"}, moving="Cholas")
    scene.play("from Andhra, armies 2, to Bay of Bengal, exit")
    assert (scene["Cholas"]["score"], scene["Cholas"]["counters"]) == (8, 10)
    assert scene.play("end movement")["Cholas"]["score"] == 15
    for turn, points in (22, 5), (25, 4):
        assert Scene(turn, {"Cholas": "Karnatak, Mysore, Kerala, Lanka, Orissa"})["Cholas"]["score"] == points


def test_rajaraja_may_lead_the_exit_but_earns_nothing():
    scene = Scene(19, {"Cholas": "Mysore 2"}, moving="Cholas", leaders={"Cholas": ("Rajaraja", "Mysore")})
    scene.play("from Mysore, lead, armies 1, to Golconda, to Bay of Bengal, exit")
    assert (scene["Cholas"]["score"], scene["Cholas"]["leader"]) == (4, None)


@pytest.mark.parametrize(
    ("attacker", "turn", "empire", "cholas", "offered"),
    [
        *((attacker, 18, EMPIRE, "Karnatak, Lanka", True) for attacker in ("Mauryans", "Magadha", "Guptas")),
        ("Guptas of Magadha", 18, EMPIRE, "Karnatak", True),
        ("Guptas of Magadha", 19, EMPIRE, "Karnatak", False),
        ("Guptas", 12, EMPIRE, "Karnatak, Lanka, Simhala", False),
        ("Guptas", 12, "Sind, Punjab, Lahore", "Karnatak", False),
        ("Malwa", 15, EMPIRE, "Karnatak", False),
    ],
)
def test_when_the_cholas_may_submit(attacker, turn, empire, cholas, offered):
    scene = Scene(turn, {attacker: f"Golconda, {empire}", "Cholas": cholas}, moving=attacker)
    scene.march("Golconda", 1, "Karnatak").play("end movement")
    assert (scene.options == {"submit", "refuse"} and scene.deciding == "Purple") == offered


def test_chola_submission_ends_as_turn_19_starts():
    board, overlords = {"Guptas of Magadha": EMPIRE, "Cholas": "Karnatak, Lanka"}, {"Cholas": "Guptas of Magadha"}
    for turn, overlord in (17, "Guptas of Magadha"), (18, None):
        scene = Scene(turn, board, overlords=overlords, parameters={"last_turn": 27})
        assert (scene.view["turn"], scene["Cholas"]["overlord"]) == (turn + 1, overlord)


@pytest.mark.parametrize(
    ("subject", "overlord"), [("Aryans-3", "Mauryans"), ("Aryans-3", "Guptas"), ("Mauryans-4", "Guptas")]
)
def test_forced_submissions(subject, overlord):
    scene = Scene(12, {overlord: "Bihar", subject: "Oudh, Nepal"}, moving=overlord).march("Bihar", 1, "Oudh")
    assert scene[subject]["overlord"] == overlord


@pytest.mark.parametrize("overlord", ["Muslims", "Mughals"])
def test_the_rajputs_may_submit_at_any_time_while_under_three_areas(overlord):
    for playing in "Rajputs", overlord:
        scene = Scene(20, {overlord: EMPIRE, "Rajputs": "Assam, Bhutan"}, playing=[playing])
        assert scene.deciding == "Purple" and scene.play("submit")["Rajputs"]["overlord"] == overlord
        assert Scene(20, {overlord: EMPIRE, "Rajputs": "Assam, Bhutan, Nepal"}, playing=[playing]).stage != "offer"
        assert Scene(20, {overlord: "Sind, Punjab, Lahore", "Rajputs": "Assam"}, playing=[playing]).stage != "offer"


@pytest.mark.parametrize(("killer", "turn", "points"), [("Rajputs", 21, 2), ("Rajputs", 23, 0), ("Malwa", 21, 0)])
def test_the_bounty_on_aybak_in_attack(killer, turn, points):
    scene = Scene(turn, {killer: "Delhi", "Muslims": "Agra"}, moving=killer, leaders={"Muslims": ("Aybak", "Agra")})
    assert scene.march("Delhi", 1, "Agra").play("hits 1, hits 1")[killer]["score"] == points


def test_the_bounty_on_aybak_in_defence():
    scene = Scene(
        22, {"Rajputs": "Agra", "Muslims": "Delhi"}, moving="Muslims", leaders={"Muslims": ("Aybak", "Delhi")}
    )
    assert scene.play("from Delhi, to Agra, hits 1, hits 1")["Rajputs"]["score"] == 2


def test_sanga_joins_the_rajputs_on_turn_25():
    scene = Scene(25, {"Rajputs": "Agra, Nepal"}, playing=["Rajputs"]).play("leader Nepal")
    assert scene["Rajputs"]["leader"] == {"name": "Sanga", "place": "Nepal"}


def test_example_13_rajputs_and_persians():
    for turn, points in (16, 6.5), (22, 5), (25, 6):
        assert Scene(turn, {"Rajputs": "Rajputana, Gujarat, Delhi, Sind"}).position.standings()[0] == [0, 0, 0, points]
    assert Scene(10, {"Persians": "Gandhara, Sind, Baluchistan, Rajputana"})["Persians"]["score"] == 4.5


def test_example_17_factories():
    for nation, factories, points in (
        ("Portuguese", "Gujarat, Konkan, Malabar", 3 + 2),
        ("British", "Malabar, Golconda", 2 + 2),
        ("British", "Sind, Malabar, Golconda", 3 + 3),
        ("Dutch", "Lanka, Kerala", 2 + 1 + 1),
    ):
        assert Scene(27, {nation: "Delhi"}, factories={nation: factories})[nation]["score"] == points


def test_tied_leaders_share_the_win():
    assert Scene(16, {"Rajputs": "Sind", "Malwa": "Agra"}).position.standings() == ([1, 0, 0, 1], [1, 3, 3, 1])
