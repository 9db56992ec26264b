import pytest

from durbar.experiments.studies import ladder


def test_the_top_rung_is_the_strongest_that_the_time_allows():
    class Costs:
        @staticmethod
        def of(agent):
            return 0.001 * (1 + int(agent))

    def top(seconds):
        return ladder.strongest(lambda simulations: [str(simulations)], Costs, 1000, seconds / ladder.MIRROR_SHARE)

    assert [top(seconds) for seconds in (0.1, 3.1, 40, 10**6)] == [["0"], ["2"], ["32"], ["800"]]


def test_the_cheaper_rungs_share_the_time_that_the_dearest_leaves():
    class Costs:
        of = staticmethod({"quick": 0.0004, "middling": 0.0016, "slow": 0.01}.get)
        of_duel = staticmethod(lambda challenger, table, players: 1)

    seconds = 64 / (ladder.MIRROR_SHARE + ladder.EXTRA_SHARE)
    quick, middling, slow = ladder.timed_ladder(["quick", "middling", "slow"], Costs, 4, 4000, seconds).games
    # 24 s are left, and a rung that costs four times as much plays half as many games.
    assert (quick, middling, slow) == (pytest.approx(20_000, rel=0.06), pytest.approx(10_000, rel=0.11), 4000)
