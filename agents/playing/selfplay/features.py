"""The actor of a network that reads features. Sequential halving teaches its policy, and turns' starts its values."""

from typing import Any

from durbar.agents.networks.checkpoint import Checkpoint
from durbar.agents.networks.lookahead import FeatureNetwork, evaluate_turn
from durbar.agents.networks.records import EFFORT, Keep, make_search
from durbar.agents.player import decide
from durbar.agents.playing.selfplay.games import (
    NETWORK,
    SECOND_THOUGHTS,
    Actor,
    SelfPlay,
    Style,
    blunder,
    keep_decision,
    keep_position,
    will_keep,
)
from durbar.agents.searches.halving import Halving, draw_candidates, halve, improved_policy, is_sure
from durbar.agents.searches.leaf import VALUES
from durbar.engine.compiled import (
    Address,
    Array,
    Float64,
    Int64,
    Record,
    at,
    call,
    clear,
    copy,
    copy_bytes,
    entry,
    floats,
    rule,
)
from durbar.engine.kernel import MAX_CHOICES, begins_turn, pick, turn_mark
from durbar.engine.randomness import next_bits, uniform
from durbar.engine.ruleset import Ruleset


class FeatureActor(Record):
    search: Halving
    evaluate_turn: Address
    sharpness: Float64  # see `improved_policy`
    turns: Float64
    mark: Int64  # of the turn, at the last decision


@entry
def watch(actor: FeatureActor, play: SelfPlay) -> None:
    evaluator = actor.search.evaluator
    network = at(FeatureNetwork, evaluator.knowledge)
    if play.move == 0:
        actor.mark = 0
        meet_rivals(network, play)
    last_mark = actor.mark
    actor.mark = turn_mark(play.game, play.state)
    if actor.turns and begins_turn(last_mark, actor.mark) and will_keep(play, actor.turns):
        copy_bytes(evaluator.leaf.state, play.state, play.game.state_size)
        call(actor.evaluate_turn, network, evaluator.leaf)
        sample = keep_position(play)
        sample.teaches_values = True
        for index in range(VALUES):
            sample.searched[index] = evaluator.leaf.values[index]


@rule
def meet_rivals(network: FeatureNetwork, play: SelfPlay) -> None:
    network.fixed_seats = play.fixed_seats
    clear(network.rivals)
    for seat in range(play.game.players):
        seated = play.seating[seat]
        if seated != NETWORK and play.opponents[seated].effort <= EFFORT:  # a search would be too slow in rollouts
            copy(network.rivals[seat], play.opponents[seated])


@entry
def choose(actor: FeatureActor, play: SelfPlay, actions: Array[int], count: int) -> int:
    if play.teacher.policy:  # the policy starts as its hints, so it has nothing to imitate
        return blunder(play, decide(play.teacher, play.game, play.state, actions, count, play.random), actions, count)
    search, policy = actor.search, floats(MAX_CHOICES)
    is_kept = will_keep(play, play.keep)
    draw_candidates(search, play.state, actions, count, next_bits(play.random))
    if not is_kept:
        return blunder(play, likeliest(search), actions, count)
    if uniform(play.random) < SECOND_THOUGHTS or not is_sure(search, search.certainty):
        halve(search)
    improved_policy(search, 1.0, actor.sharpness, policy)
    action = blunder(play, actions[pick(policy, count, play.random)], actions, count)
    if search.rounds:
        improved_policy(search, play.memory, actor.sharpness, policy)
        keep_to_candidates(search, policy)
        copy(keep_decision(play, action, policy, count).searched, search.candidates[search.leader].values)
    return action


@rule
def likeliest(search: Halving) -> int:
    best = search.candidates[0]
    for index in range(1, search.count):
        if search.candidates[index].prior > best.prior:
            best = search.candidates[index]
    return best.action


@rule
def keep_to_candidates(search: Halving, policy: Array[float]) -> None:
    """Search says nothing of the other actions."""
    total = 0.0
    for index in range(search.count):
        policy[index] *= search.candidates[index].visits > 0
        total += policy[index]
    for index in range(search.count):
        policy[index] /= total


def feature_actor(ruleset: Ruleset[Any, Any], network: Checkpoint, style: Style, keep: Keep) -> Actor:
    """Every candidate is rolled out equally often."""
    own = network.description.search
    changed = network.described(is_best_response=False).searching(
        simulations=max(style.simulations, 2),
        horizon=style.horizon or own.horizon,
        sharpness=own.sharpness if style.sharpness is None else style.sharpness,
        certainty=1 if style.search_always else own.certainty,
    )
    search: Halving = make_search(ruleset, changed, keep).record
    search.most = max(style.candidates, 2)
    search.window = 0
    search.noise = style.noise
    actor = FeatureActor(
        search=search, evaluate_turn=evaluate_turn.address, sharpness=style.sharpness or 0, turns=style.turns
    )
    return Actor(actor, network.description.lead_scale, choose.address, watch.address)
