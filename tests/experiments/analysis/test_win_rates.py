from durbar.experiments.analysis.win_rates import win_rates


def test_win_rates_are_per_seat_held(table):
    rates = win_rates(table([[1, 0, 0], [0, 1, 0]], ["one", "two", "two"]))
    assert rates[["games", "seats", "win_rate"]].to_numpy().tolist() == [[2, 2, 0.5], [2, 4, 0.25]]
