import pyspiel
import pytest

import durbar.engine  # noqa: F401

# Every game joins the suite by listing its player counts and variants here.
VARIANTS = [
    "ra(players=2)",
    "ra(players=3)",
    "ra(players=4)",
    "ra(players=5)",
    "ra(players=3,free_deal=True,track_size=3,ra_limit=4,starting_score=0,head_start_2=3)",
    "rajas(players=2)",
    "rajas(players=3,handicap_1=True,starting_money_2=14,head_start_0=7)",
    "rajas(players=4)",
    "rajas(players=3,navaratnas=True,ganga=True)",
    "maharaja(arms=True,ganges_bonus=12,head_start_3=40)",
    "maharaja(last_turn=5)",
]


@pytest.fixture(params=VARIANTS)
def game(request):
    return pyspiel.load_game(request.param)


@pytest.fixture(params={spec.partition("(")[0]: spec for spec in VARIANTS}.values())
def one_per_game(request):
    """For the slower tests: each game's last variant."""
    return pyspiel.load_game(request.param)
