"""Compiled code checks no index and lets stores wrap. These tests run the agents where both are checked."""

import os
import pickle
import random
import subprocess
import sys
from pathlib import Path

from durbar.agents import make_agent
from durbar.engine import load_game
from tests.engine.maharaja import test_random_variants as maharaja
from tests.engine.rajas import test_random_variants as rajas
from tests.playing import decision_near

ROOT = Path(__file__).parents[2]
HEURISTICS = "heuristic", "baseline", "mcts(simulations=3,depth=8,expand_after=1)"
NETWORKS = "net(simulations=0)", "net(simulations=2,certainty=1)", "net(version=1,simulations=2,certainty=1)"


def moves(cases):
    return [make_agent(spec, state.get_game(), state.current_player(), 1).step(state) for spec, state in cases]


def python(*arguments, data=None, **environment):
    done = subprocess.run(
        [sys.executable, *arguments], input=data, cwd=ROOT, env=os.environ | environment, capture_output=True
    )
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    return done.stdout


def random_variants():
    for seed in range(3):
        table = rajas.components(random.Random(seed), 3, rajas.LAND_REWARDS, rajas.RIVER_REWARDS)
        yield load_game("rajas(players=3,navaratnas=true,ganga=true,round_limit=6)", {"components": table})
    yield from filter(None, map(maharaja.random_variant, range(3)))


def test_heuristics_and_networks_choose_the_same_uncompiled():
    built_in = [load_game(spec) for spec in ("ra(players=3)", "rajas(players=2)", "maharaja(last_turn=6)")]
    agents = [(game, HEURISTICS + NETWORKS) for game in built_in] + [(game, HEURISTICS) for game in random_variants()]
    states = [(decision_near(game, share), specs) for game, specs in agents for share in (0.1, 0.5, 0.9)]
    cases = [(spec, state) for state, specs in states for spec in specs]
    code = "import pickle, sys, tests.conformance.test_checked as t; print(t.moves(pickle.load(sys.stdin.buffer)))"
    assert python("-c", code, data=pickle.dumps(cases), NUMBA_DISABLE_JIT="1").decode().strip() == str(moves(cases))


def test_random_variants_stay_in_bounds_when_compiled():
    """Ra's is the quickest to compile, and takes the search and the match loop with it. `make test-bounds` runs all."""
    python("-m", "pytest", "-q", "tests/engine/ra/test_random_variants.py", NUMBA_BOUNDSCHECK="1")
