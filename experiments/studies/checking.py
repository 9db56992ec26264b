"""Does a user's game keep to what Durbar and OpenSpiel ask of it, and can search play it?"""

import pandas as pd

from durbar.agents.registry import load_agent
from durbar.engine.conformance.checks import Finding, run_checks
from durbar.engine.conformance.compiled import COMPILED_CHECKS
from durbar.engine.conformance.trial import Trial
from durbar.engine.games import playable
from durbar.engine.inputs import InputError
from durbar.engine.script.rules import ScriptError


def check(game: str, games: int = 20, seed: int = 0) -> pd.DataFrame:
    """One row for each check, indexed by its claim: whether it `passed`, the `failure` and its mend, and a `note`."""
    if not 1 <= games <= 10**6:
        raise InputError(f"games must be from 1 to 1,000,000, not {games}")
    try:
        about = playable(game)
    except ScriptError as error:
        findings = [Finding("The script can be played, and the same moves give the same game", str(error))]
    else:
        others, last = COMPILED_CHECKS * bool(about.ruleset), [_search] * (not about.draws_for_itself)
        findings = list(run_checks(about, others, last, games, seed))
    table = pd.DataFrame(findings).set_index("claim")
    return table.assign(passed=table["failure"] == "")[["passed", "failure", "note"]]


def _search(trial: Trial) -> None:
    """Search can play it, from what a seat sees alone"""
    game = trial.game
    spec = "ismcts" if game.hidden_information else "mcts" if game.ruleset else "flat_mc"
    agent, stride = load_agent(f"{spec}(simulations=4)", game.game), 1 + len(trial.histories[0]) // 20
    bots = [agent.bot(seat, seat) for seat in range(game.players)]
    for index, (state, action) in enumerate(trial.steps(40)):
        if action is None or index % stride or (seat := state.current_player()) < 0:
            continue
        bots[seat].step(state.clone())
