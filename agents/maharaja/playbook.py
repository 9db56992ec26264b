"""What agents know about Maharaja."""

from typing import Any

from durbar.agents.maharaja import baseline, clock, evaluation, heuristic, knowledge
from durbar.agents.playbook import Playbook, SearchDefaults
from durbar.engine.compiled import Record
from durbar.engine.ruleset import Ruleset


class MaharajaPlaybook(Playbook):
    weights_type = knowledge.Weights
    search = SearchDefaults(horizon=1, exploration=0.04, expand_after=32)

    playout = heuristic.heuristic
    priors = heuristic.priors
    heuristic = heuristic.heuristic
    baseline = baseline.baseline
    clock = clock.clock
    evaluate = evaluation.evaluate

    def knowledge(self, ruleset: Ruleset[Any, Any], weights: Any) -> Record:
        return knowledge.study(ruleset.rules, weights)
