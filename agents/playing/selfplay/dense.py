"""The actor of a network that reads the observation. PUCT teaches it both a policy and values at a kept decision."""

from typing import Any

from durbar.agents.networks.checkpoint import Checkpoint
from durbar.agents.networks.records import Keep, make_search
from durbar.agents.player import decide
from durbar.agents.playing.selfplay.games import (
    SECOND_THOUGHTS,
    Actor,
    SelfPlay,
    Style,
    blunder,
    keep_decision,
    will_keep,
)
from durbar.agents.searches.puct import Puct, best_action, evaluate_root, grow, improved_policy, is_sure
from durbar.agents.searches.tree import ROOT
from durbar.engine.compiled import Array, copy, entry, floats, rule
from durbar.engine.kernel import MAX_CHOICES, pick
from durbar.engine.randomness import next_bits, uniform
from durbar.engine.ruleset import Ruleset

SMOOTHING = 0.1  # the share of an imitated policy that is spread over all legal actions


@entry
def choose(search: Puct, play: SelfPlay, actions: Array[int], count: int) -> int:
    target = floats(MAX_CHOICES)
    is_kept = will_keep(play, play.keep)
    if is_kept or not play.teacher.policy:
        evaluate_root(search, play.state, actions, count, next_bits(play.random))
    if play.teacher.policy:
        action = decide(play.teacher, play.game, play.state, actions, count, play.random)
        for index in range(count):
            target[index] = SMOOTHING / count + (1 - SMOOTHING) * (actions[index] == action)
    elif is_kept:
        action = actions[study(search, play, count, target)]
    else:
        action = best_action(search)
    action = blunder(play, action, actions, count)
    if is_kept:
        sample = keep_decision(play, action, target, count)
        sample.teaches_values = True
        copy(sample.searched, search.tree.nodes[ROOT].values)
    return action


@rule
def study(search: Puct, play: SelfPlay, count: int, target: Array[float]) -> int:
    """Search from the root, fill in the policy to learn, and draw the index of a move from the improved policy."""
    policy = floats(MAX_CHOICES)
    if uniform(play.random) < SECOND_THOUGHTS or not is_sure(search, search.certainty):
        grow(search)
        improved_policy(search, play.memory, target)
    improved_policy(search, 1.0, policy)
    return pick(policy, count, play.random)


def dense_actor(ruleset: Ruleset[Any, Any], network: Checkpoint, style: Style, keep: Keep) -> Actor:
    search: Puct = make_search(ruleset, network.searching(simulations=style.simulations), keep).record
    search.noise = style.noise
    if style.sharpness is not None:
        search.sharpness = style.sharpness
    if style.search_always:
        search.certainty = 1
    return Actor(search, network.description.lead_scale, choose.address)
