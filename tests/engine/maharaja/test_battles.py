"""Dice, retreats, factories and arms (MH-30 to MH-41, MH-52 to MH-56, MH-91, MH-92)."""

import copy

import pytest

from durbar.engine.kernel import CHANCE
from tests.engine.maharaja.scenes import Scene

APPROACH = {"Agra": "Delhi", "Kashmir": "Lahore"}


def attack(attackers, defenders, area, nation="Muslims", led=False):
    board = {nation: f"{APPROACH[area]} {attackers}", "Harappans": f"{area} {defenders}"}
    scene = Scene(21, board, moving=nation).march(APPROACH[area], attackers, area)
    if led:
        scene.position.state.nations[scene.nation(nation)].leader_place = scene.place(area)
        scene.position = copy.deepcopy(scene.position)  # forgets the odds that it has worked out
    return scene


def endings(position, area):
    """The chances that the attacker, the defender or nobody is left, if nobody retreats."""
    if position.mover == CHANCE:
        total = [0, 0, 0]
        for hits, chance in position.chance_outcomes():
            after = copy.deepcopy(position)
            after.apply(hits)
            total = [old + chance * new for old, new in zip(total, endings(after, area), strict=True)]
        return total
    if "stand" in map(position.string, position.choices()):
        position.play("stand")
        return endings(position, area)
    holder, attacker = position.state.holder[area], position.state.nation
    return [holder == attacker, holder >= 0 and holder != attacker, holder < 0]


def test_example_6_one_round():
    scene = attack(3, 2, "Agra")
    assert scene.odds == pytest.approx({0: 8 / 27, 1: 12 / 27, 2: 7 / 27})
    assert scene.play("hits 0").odds == pytest.approx({0: 4 / 9, 1: 4 / 9, 2: 1 / 9})
    assert scene.play("hits 0, stand, stand").odds == pytest.approx({0: 40 / 211, 1: 108 / 211, 2: 63 / 211})  # MH-92
    assert scene.play("hits 0").odds == pytest.approx({1: 4 / 5, 2: 1 / 5})


def test_example_7_hiland_and_a_leader():
    assert attack(4, 2, "Kashmir").odds == pytest.approx({0: 625 / 1296, 1: 500 / 1296, 2: 171 / 1296})
    assert attack(4, 2, "Kashmir", led=True).odds == pytest.approx({0: 16 / 81, 1: 32 / 81, 2: 33 / 81})


@pytest.mark.parametrize(
    ("battle", "expected"),
    [
        ((1, 1, "Agra"), [0.4, 0.4, 0.2]),
        ((2, 1, "Agra"), [0.8737, 0.0842, 0.0421]),
        ((3, 2, "Agra"), [0.8166, 0.1467, 0.0367]),
        ((1, 1, "Kashmir"), [0.25, 0.625, 0.125]),
        ((4, 2, "Kashmir"), [0.7695, 0.2098, 0.0206]),
        ((4, 2, "Kashmir", "Muslims", True), [0.96, 0.0313, 0.0087]),
        ((2, 3, "Agra", "British"), [0.6228, 0.3286, 0.0485]),
    ],
)
def test_example_8_fights_to_the_end(battle, expected):
    scene = attack(*battle)
    assert endings(scene.position, scene.place(battle[2])) == pytest.approx(expected, abs=5.1e-5)


def test_example_9_retreat():
    scene = Scene(21, {"Muslims": "Delhi 3", "Rajputs": "Agra 2, Malwa 2"}, moving="Muslims")
    scene.march("Delhi", 2, "Agra").play("end movement, hits 0, hits 0")
    assert (scene.deciding, scene.named) == ("Purple", {"Malwa", "Bundelkhand"})
    assert (scene.play("retreat Malwa, stand").deciding, scene.named) == ("Blue", {"Delhi"})


def test_no_retreat_to_where_attackers_came_from_even_in_passing():
    scene = Scene(21, {"Muslims": "Bengal 3", "Harappans": "Oudh"}, moving="Muslims")
    scene.march("Bengal", 2, "Bihar", "Oudh").march("Bengal", 1, "Magadha", "Oudh").play("hits 0, hits 0")
    assert scene.named == {"Agra", "Bundelkhand", "Delhi", "Garhwal", "Nepal"}
    assert scene.play("stand").named == {"Bihar", "Magadha"}
    assert scene.play("retreat Magadha").named == {"Bihar"}  # MH-36: only one came from Magadha


def test_an_attacker_across_the_strait_blocks_no_retreat():
    scene = Scene(21, {"Muslims": "Lanka, Malabar", "Harappans": "Kerala"}, moving="Muslims")
    assert "Karnatak" in scene.march("Malabar", 1, "Kerala").play("end movement, hits 0, hits 0").named


def test_only_colonial_armies_retreat_to_sea_and_nobody_abroad():
    for nation, origin, area, expected in (
        ("Sinhalese", "Indian Ocean", "Simhala", "attacker_roll"),
        ("Ahoms", "Burma", "Assam", "attacker_roll"),
        ("Dutch", "Indian Ocean", "Simhala", "attacker_retreat"),
    ):
        scene = Scene(26, {nation: origin, "Harappans": area}, moving=nation).march(origin, 1, area)
        assert scene.play("hits 0, hits 0, stand").stage == expected
    scene = Scene(26, {"Muslims": "Lanka", "Dutch": "Simhala"}, moving="Muslims").march("Lanka", 1, "Simhala")
    assert scene.play("hits 0, hits 0").options == {"retreat Indian Ocean", "stand"}


def test_a_leader_leaves_early_or_with_the_last_army():
    def after_a_round():
        board, leaders = {"Muslims": "Delhi 2", "Kushans": "Agra 2, Malwa"}, {"Kushans": ("Kanishka", "Agra")}
        scene = Scene(21, board, moving="Muslims", leaders=leaders).march("Delhi", 2, "Agra")
        return scene.play("hits 0, hits 0")

    assert after_a_round().play("send leader")["Kushans"]["leader"]["place"] == "Malwa"
    assert after_a_round().play("retreat Malwa, retreat Oudh")["Kushans"]["leader"]["place"] == "Oudh"
    assert after_a_round().play("stand, stand, hits 2, hits 2")["Kushans"]["leader"] is None


def test_sea_battles_are_optional_and_nobody_fights_again_after_retreating():
    board = {"British": "Arabian Sea 2", "Portuguese": "Arabian Sea 2"}
    scene = Scene(26, board, moving="British").play("end movement")
    assert scene.options == {"engage", "decline"}
    assert scene.play("engage").odds == pytest.approx({0: 25 / 36, 1: 10 / 36, 2: 1 / 36})
    scene.play("hits 0, hits 0, retreat Indian Ocean, stand, retreat Indian Ocean, retreat Indian Ocean")
    assert scene.stage == "over" and scene.has("Portuguese", "Arabian Sea, Indian Ocean")


def test_factories_are_built_on_free_coasts_up_to_the_limit():
    board, factories = {"British": "Sind, Gujarat, Konkan, Delhi"}, {"British": "Bengal, Orissa", "Dutch": "Sind"}
    scene = Scene(26, board, moving="British", factories=factories).play("end movement, decline")
    assert scene.options == {"factory Gujarat", "factory Konkan"}
    assert scene.play("factory Konkan")["British"]["factories"] == ["Bengal", "Orissa", "Konkan"]


def test_an_assault_on_a_factory():
    scene = Scene(26, {"Muslims": "Sind 2", "Dutch": "Lanka"}, moving="Muslims", factories={"Dutch": "Sind"})
    assert scene.play("end movement, assault").odds == pytest.approx({0: 4 / 9, 1: 5 / 9})
    assert scene.play("hits 0").odds == pytest.approx({0: 2 / 3, 1: 1 / 3})
    assert scene.play("hits 1").options == {"assault", "decline"}
    assert scene.play("assault, hits 1, hits 0")["Dutch"]["factories"] == [] and scene.has("Muslims", "Sind")


def test_a_factory_adds_its_die_to_its_owners_armies_and_outlasts_them():
    scene = Scene(26, {"Muslims": "Punjab 3", "Dutch": "Sind"}, moving="Muslims", factories={"Dutch": "Sind"})
    assert scene.march("Punjab", 3, "Sind").play("hits 1").odds == pytest.approx({0: 1 / 3, 1: 1 / 2, 2: 1 / 6})
    assert scene.play("hits 0").stage == "assault" and scene["Dutch"]["factories"] == ["Sind"]


def test_arms_make_indian_armies_fight_as_colonial_ones():
    def after_movement(arms):
        board = {"Portuguese": "Sind", "Harappans": "Punjab, Delhi", "British": "Lahore"}
        return Scene(26, board, moving="Portuguese", playing=["British"], parameters={"arms": arms}).play(
            "end movement"
        )

    assert after_movement(False).stage == "origin"
    scene = after_movement(True)
    assert scene.options == {"arm Punjab", "decline"}
    assert scene.play("arm Punjab").march("Lahore", 1, "Punjab").odds == pytest.approx({0: 5 / 6, 1: 1 / 6})
