import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from durbar.experiments import load_results


@pytest.mark.long
@pytest.mark.skipif(find_spec("torch") is None, reason="PyTorch is no dependency; make test-long installs it")
def test_ppo_learns_ra_and_enters_a_tournament(tmp_path):
    subprocess.run([sys.executable, Path(__file__).parents[3] / "examples/ppo.py", tmp_path], check=True)
    wins = load_results(tmp_path / "baseline").query("agent == 'ppo'")["win"]
    assert len(wins) == 2000 and wins.mean() > 0.8
