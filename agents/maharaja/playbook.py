"""What agents know about Maharaja."""

from typing import Any

from durbar.agents.maharaja import baseline, evaluation, features, heuristic, knowledge
from durbar.agents.playbook import Features, Playbook, SearchDefaults
from durbar.engine.compiled import Record
from durbar.engine.maharaja.game import Maharaja
from durbar.engine.maharaja.rules import turn
from durbar.engine.ruleset import Ruleset


class MaharajaPlaybook(Playbook):
    game = Maharaja
    weights_type = knowledge.Weights
    search = SearchDefaults(horizon=1, exploration=0.04, expand_after=32)

    playout = heuristic.heuristic
    priors = heuristic.priors
    heuristic = heuristic.heuristic
    baseline = baseline.baseline
    clock = turn  # a game turn is too long and too noisy to play out for every simulation
    evaluate = evaluation.evaluate
    features = Features(
        version=1,
        table=features.Table,
        part=features.Part,
        context=features.Context,
        option=features.Option,
        extra_parts=features.MAX_IN_PLAY,
        log="log",
        position=features.position,
        choice=features.choice,
        stream=features.stream,
    )

    def knowledge(self, ruleset: Ruleset[Any, Any], weights: Any) -> Record:
        return knowledge.study(ruleset.rules, weights)
