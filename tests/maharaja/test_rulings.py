"""Corners of the rules, and of altered scenarios, that are easy to get wrong."""

from tests.maharaja.scenes import Scene


def test_a_leader_who_has_moved_is_not_carried_further():
    """MH-17, MH-19, MH-40: the last army would take Rajaraja across the strait, after his own move."""
    board, leaders = {"Cholas": "Golconda, Karnatak 3"}, {"Cholas": ("Rajaraja", "Golconda")}
    scene = Scene(19, board, moving="Cholas", leaders=leaders)
    scene.play("from Golconda, armies 0, armies 0, from Karnatak")
    assert scene["Cholas"]["leader"]["place"] == "Karnatak"
    assert scene.options == {"armies 1", "armies 2"}
