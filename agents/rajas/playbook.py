"""What agents know about Rajas of the Ganges."""

from typing import Any

from durbar.agents.playbook import Features, Playbook, SearchDefaults
from durbar.agents.rajas import baseline, evaluation, features, heuristic, knowledge
from durbar.engine.compiled import Record
from durbar.engine.rajas.game import Rajas
from durbar.engine.ruleset import Ruleset


class RajasPlaybook(Playbook):
    game = Rajas
    weights_type = knowledge.Weights
    search = SearchDefaults(horizon=1, exploration=0.5, expand_after=16)

    playout = heuristic.heuristic
    priors = heuristic.priors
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
        return knowledge.study(ruleset.kernel, ruleset.rules, weights)
