"""The heuristic's movement: of all whole moves, it makes the one that gains most for each army that it uses.

The board does not change while a march is being chosen, so each question finds the same best move again, among those
that agree with the answers so far.
"""

from durbar.agents.maharaja.appraisal import Site, Stance, area_worth, holding, inspect, inspect_target, worth
from durbar.agents.maharaja.knowledge import SIZES, Knowledge
from durbar.agents.maharaja.routes import NEVER, destinations, fits, rate_steps
from durbar.engine.compiled import (
    Array,
    Bool,
    Float32,
    Int8,
    Int64,
    Record,
    array,
    floats,
    highest_bit,
    lowest_bit,
    rule,
)
from durbar.engine.maharaja import stages
from durbar.engine.maharaja.board import has
from durbar.engine.maharaja.march import group_sizes, leader_waits_at
from durbar.engine.maharaja.state import DONE, MAX_ARMIES, MAX_PLACES, PLACE, YES, March, Rules, State
from durbar.engine.maharaja.submission import qualifies

TOGETHER = 1e-4  # of two moves that gain the same for each army, the larger is made


class Group(Record):
    """The unmoved armies of one place, with or without the leader."""

    origin: Int8
    led: Bool
    rated: Bool  # it agrees with the answers so far; other groups only promise support
    spare: Int8  # armies that can go without giving up the area
    sizes: Int64
    reach: Int64
    last_army: Float32  # what it adds to the origin, and a spare army could restore
    costs: Array[Float32] = array(SIZES)  # of taking that many away


class Campaign(Record):
    count: Int64
    reach: Int64  # of the rated groups
    spare_reach: Int64  # of the groups with spare armies
    groups: Array[Group] = array(MAX_ARMIES + 1)


@rule
def muster(state: State, rules: Rules, knowledge: Knowledge, stance: Stance, campaign: Campaign) -> None:
    forces, march, site = state.nations[state.nation], March(), Site()
    places = forces.present
    while places:
        origin = march.path[0] = lowest_bit(places)
        places &= places - 1
        for option in range(1 + leader_waits_at(state, origin)):
            march.led = option == 1
            group, sizes = campaign.groups[campaign.count], group_sizes(state, rules, march)
            if sizes == 0:
                continue
            campaign.count += 1
            group.origin, group.led, group.sizes = origin, march.led, sizes
            group.reach = destinations(state, rules, march, min(highest_bit(sizes), 1))
            if not march.led:
                group.spare = min(highest_bit(sizes), forces.armies[origin] - (origin < rules.area_count))
            if group.spare:
                campaign.spare_reach |= group.reach
            group.rated = state.stage == stages.ORIGIN or (
                origin == state.march.path[0] and (state.stage == stages.LEAD or march.led == state.march.led)
            )
            if not group.rated:
                continue
            campaign.reach |= group.reach
            inspect(state, rules, knowledge, stance, origin, site)
            before = holding(knowledge, stance, site, forces.armies[origin])
            group.last_army = holding(knowledge, stance, site, 1)
            for size in range(highest_bit(sizes) + 1):
                left = forces.armies[origin] - size
                group.costs[size] = before - holding(knowledge, stance, site, left)
                if march.led and left:
                    group.costs[size] += knowledge.weights.leader
            if state.stage == stages.STEP:
                group.sizes = 1 << state.march.sizes[state.march.steps]


@rule
def tribute(state: State, rules: Rules, knowledge: Knowledge, subject: int) -> float:
    """What forcing a nation to submit would bring, unless another attack already does so."""
    areas, points = state.nations[subject].held, 0.0
    if areas & state.nations[state.nation].present:
        return 0.0
    while areas:
        points += area_worth(state, rules, knowledge, state.nation, lowest_bit(areas))
        areas &= areas - 1
    return points * knowledge.weights.subject


@rule
def rate_target(
    state: State,
    rules: Rules,
    knowledge: Knowledge,
    stance: Stance,
    campaign: Campaign,
    target: int,
    ratings: Array[float],
) -> None:
    """Rate every move to `target`, and keep the best rating under the answer that it needs now."""
    forces, site = state.nations[state.nation], Site()
    inspect_target(state, rules, knowledge, stance, target, site)
    there, led, reward = forces.armies[target], forces.leader_place == target, 0.0
    yields = site.enemies > 0 and rules.nations[state.holder[target]].submission.forced
    yields = yields and qualifies(state, rules, state.holder[target], state.nation)
    if yields:
        reward = tribute(state, rules, knowledge, state.holder[target])
    before, advances = worth(knowledge, stance, site, there, led), not has(forces.held, target)
    joint, joint_size = joint_attack(state, rules, knowledge, stance, campaign, target, site)
    for index in range(campaign.count):
        group = campaign.groups[index]
        if not group.rated or not has(group.reach, target):
            continue
        sizes = group.sizes if there else group.sizes & ~1
        if state.stage != stages.STEP and not group.led:  # larger groups can follow one army at a time
            sizes &= (4 << min(3 * site.enemies, MAX_ARMIES)) - 1
        while sizes:
            size = lowest_bit(sizes)
            sizes &= sizes - 1
            gain = reward if yields else worth(knowledge, stance, site, there + size, led or group.led) - before
            if size < joint_size and size <= group.spare and not yields:
                gain = max(gain, joint * size)
            if size == forces.armies[group.origin] and advances and has(campaign.spare_reach, group.origin):
                gain += knowledge.weights.backfill * group.last_army
            rating = (gain - group.costs[size]) / (knowledge.escorts[size] if group.led else size) + TOGETHER * size
            key = answer_for(state, group, size, target)
            if rating > ratings[key] and fits(state, rules, group.origin, target, size):
                ratings[key] = rating


@rule
def joint_attack(
    state: State, rules: Rules, knowledge: Knowledge, stance: Stance, campaign: Campaign, target: int, site: Site
) -> tuple[float, int]:
    """The best gain for each army if spare armies from several places attack together, and how many that takes."""
    if site.enemies == 0:
        return 0.0, 0
    forces, spare, best, best_size = state.nations[state.nation], 0, 0.0, 0
    for index in range(campaign.count):
        if has(campaign.groups[index].reach, target):
            spare += campaign.groups[index].spare
    there, led = forces.armies[target], forces.leader_place == target
    if forces.crowded & ~(1 << target):
        spare = min(spare, rules.places[target].stack - there)
    elif site.hiland:
        spare = min(spare, 2 * rules.places[target].stack - there)
    before = worth(knowledge, stance, site, there, led)
    for size in range(2, min(spare, 3 * site.enemies + 1) + 1):
        gain = (worth(knowledge, stance, site, there + size, led) - before) / size
        if gain > best:
            best, best_size = gain, size
    return best * knowledge.weights.joint, best_size


@rule
def answer_for(state: State, group: Group, size: int, target: int) -> int:
    """The action that starts this move now; at a step, its target."""
    if state.stage == stages.ORIGIN:
        return PLACE + group.origin
    if state.stage == stages.LEAD:
        return YES if group.led else DONE
    return size if state.stage == stages.SIZE else target


@rule
def rate_movement(
    state: State,
    rules: Rules,
    knowledge: Knowledge,
    stance: Stance,
    actions: Array[int],
    count: int,
    ratings: Array[float],
) -> None:
    if state.stage == stages.SIZE and state.march.steps:
        ratings[state.march.sizes[state.march.steps - 1]] = 0.0  # the leader keeps his escort
        return
    campaign, by_target = Campaign(), floats(MAX_PLACES)
    muster(state, rules, knowledge, stance, campaign)
    targets = campaign.reach
    if state.stage == stages.STEP:
        for place in range(MAX_PLACES):
            by_target[place] = NEVER
        march = state.march
        targets &= destinations(state, rules, march, march.sizes[march.steps]) | 1 << march.path[march.steps]
    while targets:
        target = lowest_bit(targets)
        targets &= targets - 1
        if state.stage == stages.STEP:
            rate_target(state, rules, knowledge, stance, campaign, target, by_target)
        else:
            rate_target(state, rules, knowledge, stance, campaign, target, ratings)
    if state.stage == stages.STEP:
        rate_steps(state, rules, actions, count, by_target, ratings)
    elif state.stage == stages.ORIGIN:
        ratings[DONE] = knowledge.weights.restless
