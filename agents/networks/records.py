"""From a checkpoint to the records that compiled code plays it with."""

import math
from collections.abc import Callable
from typing import Any

from durbar.agents.networks.checkpoint import Checkpoint, features_of, width_of
from durbar.agents.networks.dense import Advisor, DenseNetwork, evaluate_observation
from durbar.agents.networks.derived import derived_knowledge
from durbar.agents.networks.lookahead import FeatureNetwork, Reader, look_ahead
from durbar.agents.networks.memo import make_memo
from durbar.agents.networks.tower import make_tower
from durbar.agents.playbook import playbook_for
from durbar.agents.searches.branches import RETURN_WEIGHT
from durbar.agents.searches.chance import ChanceSampler
from durbar.agents.searches.halving import SequentialHalving
from durbar.agents.searches.leaf import Leaf, LeafEvaluator
from durbar.agents.searches.puct import PuctSearch
from durbar.agents.searches.search import Search
from durbar.engine.compiled import Entry, Record, address_of
from durbar.engine.kernel import MAX_CHOICES
from durbar.engine.ruleset import Ruleset

EFFORT = 100  # of one evaluation
Keep = Callable[[Any], int]  # keeps a record or an array alive, and gives its address


class Memory(list[object]):
    """Keeps records and arrays alive, as an `Agent` does."""

    def keep(self, value: Any) -> int:
        self.append(value)
        return address_of(value)


def make_search(ruleset: Ruleset[Any, Any], checkpoint: Checkpoint, keep: Keep) -> Search:
    """The search that suits the network, with the settings in its description."""
    description = checkpoint.description
    settings = description.search
    lead_weight = RETURN_WEIGHT if description.objective == "returns" else settings.lead_weight

    def evaluator(function: Entry[..., None], network: Record) -> LeafEvaluator:
        return LeafEvaluator(
            game=ruleset.kernel,
            function=function.address,
            knowledge=keep(network),
            lead_scale=description.lead_scale,
            lead_weight=math.copysign(lead_weight, description.signed_scale),
            ignores_wins=description.objective == "returns",
            leaf=Leaf(state=keep(ruleset.state_type())),
        )

    if description.features:
        ahead = evaluator(look_ahead, feature_network(ruleset, checkpoint, keep))
        return SequentialHalving(ahead, settings.simulations, settings.sharpness, settings.certainty, settings.thrift)
    dense = evaluator(evaluate_observation, dense_network(ruleset, checkpoint, keep))
    given = settings.model_dump(include={"simulations", "exploration", "sharpness", "certainty"})
    return PuctSearch(ruleset, dense, one_view=True, draws_moves=description.draws_moves, **given)


def dense_network(ruleset: Ruleset[Any, Any], checkpoint: Checkpoint, keep: Keep) -> DenseNetwork:
    tower = make_tower(checkpoint.layers, len(checkpoint.layers[0][0]), 1)
    network = DenseNetwork(game=ruleset.kernel, lead_scale=checkpoint.description.lead_scale, tower=tower)
    weights, biases = checkpoint.layers[-1]
    if weights[:, 2 * ruleset.players].any() or biases[2 * ruleset.players]:
        network.spare = keep(ruleset.state_type())
    if (version := checkpoint.description.advice) and (playbook := playbook_for(ruleset)):
        network.advisor = Advisor(
            knowledge=keep(_knowledge(ruleset, version)),
            heuristic=playbook.heuristic.address,
            priors=playbook.priors.address if playbook.priors else 0,
            evaluate=playbook.evaluate.address,
        )
    return network


def feature_network(ruleset: Ruleset[Any, Any], checkpoint: Checkpoint, keep: Keep) -> FeatureNetwork:
    description = checkpoint.description
    features = features_of(ruleset, seats := description.seat_inputs)
    known = _knowledge(ruleset, 1) if seats is None else derived_knowledge(ruleset, seats, description.lead_scale, keep)
    reader = Reader(
        position=features.position.address,
        choice=features.choice.address,
        knowledge=keep(known),
        part_size=width_of(features.part),
        most_parts=ruleset.players + features.extra_parts,
    )
    return FeatureNetwork(
        game=ruleset.kernel,
        reader=reader,
        memo=make_memo(ruleset.state_type, features.log),
        chance=ChanceSampler(stream=features.stream.address),
        value=make_tower(checkpoint.layers, reader.part_size, reader.most_parts),
        policy=make_tower(checkpoint.policy, width_of(features.option), min(ruleset.action_count, MAX_CHOICES)),
        lead_scale=description.lead_scale,
        horizon=description.search.horizon,
        temperature=description.search.temperature,
        is_alone=description.is_best_response,
    )


def _knowledge(ruleset: Ruleset[Any, Any], version: int) -> Any:
    playbook: Any = playbook_for(ruleset)
    return playbook.knowledge(ruleset, playbook.weights_type(**playbook.versions()[version]))
