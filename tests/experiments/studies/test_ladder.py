from durbar.experiments.studies import ladder


def test_the_top_rung_is_the_strongest_that_the_time_allows():
    class Costs:
        @staticmethod
        def of(agent):
            return 0.001 * (1 + int(agent))

    def top(seconds):
        return ladder.strongest(lambda simulations: [str(simulations)], Costs, 1000, seconds / ladder.MIRROR_SHARE)

    assert [top(seconds) for seconds in (0.1, 3.1, 40, 10**6)] == [["0"], ["2"], ["32"], ["800"]]
