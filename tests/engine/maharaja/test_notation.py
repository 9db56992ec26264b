import pytest

from durbar.engine import InputError, load_position
from durbar.engine.inputs.variants import with_values

TABLE = {
    "game": "maharaja(head_start_1=5)",
    "turn": 4,
    "nation": "Pandyas",
    "nations": {
        "Pandyas": {"armies": {"Malabar": 1, "Konkan": 1, "Kerala": 1, "Bijapur": 1, "Maharashtra": 1}, "saved": 4},
        "Harappans": {"armies": {"Sind": 2}, "score": 3.5},
    },
}


def test_the_nation_goes_on_to_grow():
    """The first worked example of the rules: 4 + 4 + 3 points are one army, with 5 saved."""
    state = load_position(TABLE | {"then": ["place Kerala"]})
    pandyas = state.view()["nations"]["Pandyas"]
    assert (pandyas["armies"]["Kerala"], pandyas["saved"]) == (2, 5)
    assert state.current_player() == 2 and state.scores() == [0, 5 + 3.5, 0, 0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"nations.Harappans.armies.Kerala": 1}, "Kerala is held by the Pandyas"),
        ({"nations.Harappans.armies.Sind": 10}, "it has 10 armies, but only 9 counters"),
        ({"nations.Harappans.armies.Sindh": 1}, "did you mean 'Sind'"),
        ({"nations.Guptas.armies.Agra": 1}, "has not yet come into play"),
        ({"nations.Harappans.overlord": "Pandyas"}, "it cannot submit to the Pandyas"),
        ({"nations.Harappans.factories": ["Sind"]}, "factories: it may have 0"),
        ({"nations.Harappans.leader": {"name": "Ashoka", "place": "Sind"}}, "unknown leader"),
        ({"turn": 28}, "the game ends after turn 27"),
    ],
)
def test_an_impossible_table_is_refused_with_the_cause(changes, message):
    with pytest.raises(InputError, match=message):
        load_position(with_values(TABLE, changes))
