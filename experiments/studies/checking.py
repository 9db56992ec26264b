"""Does a user's game keep to what Durbar and OpenSpiel ask of it, and can search play it?"""

import pandas as pd

from durbar.agents.registry import load_agent
from durbar.engine.conformance.checks import Broken, Trial, run_checks
from durbar.engine.conformance.compiled import COMPILED_CHECKS
from durbar.engine.games import playable
from durbar.engine.inputs import InputError


def check(game: str, games: int = 20, seed: int = 0) -> pd.DataFrame:
    """One row for each check, indexed by its claim: whether it `passed`, and if not the `failure` and its mend."""
    if not 1 <= games <= 10**6:
        raise InputError(f"games must be from 1 to 1,000,000, not {games}")
    about = playable(game)
    others, last = COMPILED_CHECKS * bool(about.ruleset), [_search] * (not about.draws_for_itself)
    table = pd.DataFrame(run_checks(about, others, last, games, seed)).set_index("claim")
    return table.assign(passed=table["failure"] == "")[["passed", "failure"]]


def _search(trial: Trial) -> None:
    """Search can play it, from what a seat sees alone"""
    game = trial.game
    spec = "ismcts" if game.hidden_information else "mcts" if game.ruleset else "flat_mc"
    agent, stride = load_agent(f"{spec}(simulations=4)", game.game), 1 + len(trial.histories[0]) // 20
    for index, (state, action) in enumerate(trial.steps(40)):
        if action is None or index % stride or (seat := state.current_player()) < 0:
            continue
        bot = agent.bot(seat, index)
        world = next(bot.worlds(state)) if game.hidden_information else state
        if world.current_player() != seat or game.seen_by(world, seat) != game.seen_by(state, seat):
            raise Broken(f"resample_from_infostate gave a state that seat {seat} can tell from the true one")
        bot.step(state.clone())
