"""What agents know about Ra."""

from typing import Any

from durbar.agents.playbook import Features, Playbook, SearchDefaults
from durbar.agents.ra import baseline, evaluation, features, heuristic, knowledge
from durbar.engine.compiled import Record
from durbar.engine.ra.game import Ra
from durbar.engine.ruleset import Ruleset


class RaPlaybook(Playbook):
    game = Ra
    weights_type = knowledge.Weights
    search = SearchDefaults(horizon=1, exploration=0.5, trust=0.3, expand_after=16)

    playout = heuristic.heuristic
    heuristic = heuristic.heuristic
    baseline = baseline.baseline
    evaluate = evaluation.evaluate
    features = Features(
        version=1,
        table=features.Table,
        part=features.Seat,
        context=features.Context,
        option=features.Option,
        position=features.position,
        choice=features.choice,
        stream=features.stream,
    )

    def knowledge(self, ruleset: Ruleset[Any, Any], weights: Any) -> Record:
        return knowledge.study(ruleset.rules, weights)
