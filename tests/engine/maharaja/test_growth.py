"""Set-up, growth, arrivals, leaders' comings and goings, and overpopulation."""

from durbar.engine.adapter.position import Position
from tests.engine.maharaja.scenes import Scene, armies, ruleset_with

GANGES = "Magadha, Bundelkhand, Bihar, Bengal, Orissa"


def test_set_up():
    ruleset = ruleset_with()
    view = ruleset.view(Position(ruleset).state)
    assert {name: nation["armies"] for name, nation in view["nations"].items()} == {
        "Aryans-1": armies("Central Asia 10"),
        "Harappans": armies("Baluchistan, Delhi, Gandhara, Gujarat, Kashmir, Lahore, Punjab, Rajputana, Sind"),
        "Cholas": armies("Bundelkhand, Gondwana"),
        "Pandyas": armies("Khandesh, Malwa"),
    }
    assert (view["turn"], view["deciding"], view["movement_phases_left"]) == (1, 0, 1)
    assert ruleset.max_decisions == 1_723_637  # MH-93


def test_example_1_growth():
    board = {"Pandyas": "Malabar, Konkan, Kerala, Bijapur, Maharashtra"}
    scene = Scene(2, board, playing=["Pandyas"], saved={"Pandyas": 4}).play("place Kerala")
    assert (scene.stage, scene["Pandyas"]["saved"], sum(scene["Pandyas"]["armies"].values())) == ("origin", 5, 6)


def test_example_2_ganges():
    scene = Scene(13, {"Guptas": f"{GANGES}, Oudh"}, playing=["Guptas"], saved={"Guptas": 1})
    assert "place Oudh" not in scene.play("place Oudh").options  # MH-11: spread out
    assert (scene.play("place Bihar, place Bengal").stage, scene["Guptas"]["saved"]) == ("origin", 1)
    scene = Scene(13, {"Guptas": "Magadha, Bundelkhand, Bihar, Bengal, Oudh"}, playing=["Guptas"], saved={"Guptas": 1})
    assert (scene.play("place Oudh").stage, scene["Guptas"]["saved"]) == ("origin", 5)


def test_the_ganges_bonus_is_a_parameter():
    scene = Scene(13, {"Guptas": GANGES}, playing=["Guptas"], parameters={"ganges_bonus": 1})
    assert (scene.play("place Bihar").stage, scene["Guptas"]["saved"]) == ("origin", 5)


def test_an_army_with_no_room_or_no_counter_is_lost_and_five_points_are_saved():
    for nation, board in ("Pandyas", "Kerala 4"), ("Sinhalese", "Lanka 2, Simhala 2, Karnatak"):
        scene = Scene(6, {nation: board}, playing=[nation], saved={nation: 5})
        assert scene.has(nation, board) and scene[nation]["saved"] == 5


def test_example_3_the_bactrian_marker():
    scene = Scene(
        8, {"Bactrians": "Gandhara 2, Punjab 2, Lahore 2, Sind"}, playing=["Bactrians"], saved={"Bactrians": 2}
    )
    assert scene.play("place Sind")["Bactrians"]["saved"] == 0
    scene = Scene(8, {"Bactrians": "Gandhara 2, Punjab 2, Lahore 2, Sind 2"}, playing=["Bactrians"])
    assert (scene.stage, scene["Bactrians"]["saved"]) == ("origin", 0)


def test_arrivals_beyond_the_counter_limit_are_forfeited():
    scene = Scene(12, {"Persians": "Baluchistan 2, Kashmir 2"}, playing=["Persians"])
    assert scene.has("Persians", "Baluchistan 2, Kashmir 2, Afghanistan 2") and scene["Persians"]["saved"] == 5


def test_a_leader_whose_armies_cannot_come_appears_on_the_map():
    scene = Scene(21, {"Muslims": "Delhi 19, Agra 3"}, playing=["Muslims"])
    assert scene.play("leader Agra")["Muslims"]["leader"] == {"name": "Aybak", "place": "Agra"}


def test_when_leaders_leave():
    def after_movement(turn, nation, leader):
        board, leaders = {nation: "Delhi", "Ahoms": "Assam"}, {nation: (leader, "Delhi")}
        options = {"playing": ["Ahoms"], "leaders": leaders, "parameters": {"last_turn": 27}}
        return Scene(turn, {"Pandyas": "Kerala", **board}, moving=nation, **options).play("end movement")

    assert after_movement(5, "Greeks", "Alexander")["Greeks"]["leader"] is None
    ashoka, rajaraja = after_movement(5, "Mauryans", "Ashoka"), after_movement(19, "Cholas", "Rajaraja")
    assert ashoka["Mauryans"]["leader"] and ashoka.play("end movement")["Mauryans"]["leader"] is None
    assert rajaraja.play("end movement")["Cholas"]["leader"] and rajaraja.view["turn"] == 20
    assert rajaraja.play("end movement")["Cholas"]["leader"] is None


def test_example_10_overpopulation():
    scene = Scene(7, {"Bactrians": "Gandhara 3, Punjab 3, Lahore 2"}, moving="Bactrians").play("end movement")
    assert scene.play("remove Lahore").named == {"Gandhara", "Punjab"}  # never an area's last army
    assert scene.play("remove Punjab").has("Bactrians", "Gandhara 3, Punjab 2, Lahore") and scene.stage == "over"


def test_colonial_nations_neither_grow_nor_starve():
    scene = Scene(26, {"British": "Konkan 5"}, playing=["British"], saved={"British": 5}).play("end movement")
    assert scene.has("British", "Konkan 5") and scene.stage == "over"
