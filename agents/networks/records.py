"""From a checkpoint to the records that compiled code plays it with."""

import math
from collections.abc import Callable
from typing import Any

from durbar.agents.networks.checkpoint import PLAYOUTS, Checkpoint, features_of, width_of
from durbar.agents.networks.dense import Advisor, DenseNetwork, judge_observation
from durbar.agents.networks.lookahead import FeatureNetwork, Reader, look_ahead
from durbar.agents.networks.tower import make_tower
from durbar.agents.playbook import playbook_for
from durbar.agents.player import Player
from durbar.agents.searches.chance import Dealer
from durbar.agents.searches.nodes import make_tree
from durbar.agents.searches.search import Search, tree_search
from durbar.engine.compiled import address_of
from durbar.engine.kernel import MAX_CHOICES
from durbar.engine.ruleset import Ruleset

FIELD = 8  # the most actions in a race
EFFORT = 100  # of one judgement
Keep = Callable[[Any], int]  # keeps a record or an array alive, and gives its address


class Memory(list[object]):
    """Keeps records and arrays alive, as an `Agent` does."""

    def keep(self, value: Any) -> int:
        self.append(value)
        return address_of(value)


def net_player(ruleset: Ruleset[Any, Any], checkpoint: Checkpoint, simulations: int, keep: Keep) -> Player:
    search = make_search(ruleset, checkpoint, simulations, keep)
    return Player(policy=tree_search.address, knowledge=keep(search), effort=EFFORT * (simulations + 1))


def make_search(ruleset: Ruleset[Any, Any], checkpoint: Checkpoint, simulations: int, keep: Keep) -> Search:
    description, room = checkpoint.description, keep(ruleset.state_type())
    settings = description.search.model_dump(exclude={"simulations", *PLAYOUTS})
    settings["lead_scale"] = description.lead_scale
    if not description.features:
        tree = make_tree(ruleset, room, simulations, one_view=True, **settings)
        return Search(
            tree=tree, judge=judge_observation.address, knowledge=keep(dense_network(ruleset, checkpoint, keep))
        )
    # A runner drops out once the leader is as much likelier as an action that the policy is certain of.
    certainty = max(description.search.certainty, 0.51)
    window = math.log(certainty / (1 - certainty)) if certainty < 1 else 0.0
    tree = make_tree(
        ruleset, room, simulations, is_sampled=True, is_weighted=True, field=FIELD, window=window, **settings
    )
    return Search(tree=tree, judge=look_ahead.address, knowledge=keep(feature_network(ruleset, checkpoint, keep)))


def dense_network(ruleset: Ruleset[Any, Any], checkpoint: Checkpoint, keep: Keep) -> DenseNetwork:
    network = DenseNetwork(game=ruleset.kernel, tower=make_tower(checkpoint.layers, len(checkpoint.layers[0][0]), 1))
    if (version := checkpoint.description.advice) and (playbook := playbook_for(ruleset)):
        network.advisor = Advisor(
            knowledge=keep(_knowledge(ruleset, version)),
            heuristic=playbook.heuristic.address,
            priors=playbook.priors.address if playbook.priors else 0,
            evaluate=playbook.evaluate.address,
        )
    return network


def feature_network(ruleset: Ruleset[Any, Any], checkpoint: Checkpoint, keep: Keep) -> FeatureNetwork:
    features, description = features_of(ruleset), checkpoint.description
    reader = Reader(
        position=features.position.address,
        choice=features.choice.address,
        turn=features.turn.address,
        knowledge=keep(_knowledge(ruleset, 1)),
        part_size=width_of(features.part),
        most_parts=ruleset.players + features.extra_parts,
    )
    return FeatureNetwork(
        game=ruleset.kernel,
        reader=reader,
        dealer=Dealer(subject=features.subject.address),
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
