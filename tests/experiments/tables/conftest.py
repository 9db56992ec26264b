import pytest

from durbar.experiments.analysis import plots
from durbar.experiments.studies import ladder
from durbar.experiments.tournament import calibrating


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    """Charts are made, but laying them out would take longer than all the rest."""
    monkeypatch.setattr(plots, "svg", lambda figure: "<svg/>")
    monkeypatch.setattr(ladder, "TRIAL_SECONDS", 0.001)
    monkeypatch.setattr(calibrating, "TRIAL_SECONDS", 0.001)
    monkeypatch.setattr(calibrating, "FIRST_SIMULATIONS", 2)
