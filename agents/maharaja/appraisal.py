"""What it is worth to a nation to have some number of armies in a place, whether at peace or in a battle."""

from durbar.agents.maharaja.knowledge import Knowledge, Odds, Outlook
from durbar.engine.compiled import Array, Bool, Float64, Int64, Record, array, bit_count, lowest_bit, rule
from durbar.engine.maharaja.board import has
from durbar.engine.maharaja.dice import faces, fights_as_colonial
from durbar.engine.maharaja.nations import ARMIES_PER_AREA
from durbar.engine.maharaja.state import EDGE, MAX_ARMIES, NOBODY, SEATS, Rules, State

STACKS = 2, 3, 5  # an area's threat to its neighbours is the number of these that its armies reach


class Survey(Record):
    """Where armies stand ready to attack."""

    stacks: Array[Int64] = array(len(STACKS))
    areas: Array[Int64] = array(SEATS)


class Stance(Record):
    """One nation's view of the board."""

    nation: Int64
    army: Float64  # the cost of losing one
    room: Float64  # what any area is worth for the armies that it supports
    threats: Array[Int64] = array(len(STACKS))  # the other colours' stacks


class Site(Record):
    """One nation's view of one place."""

    now: Float64
    later: Float64
    pull: Float64
    risk: Float64
    hiland: Bool
    # If another nation's armies are there:
    enemies: Int64
    attacking: Bool
    enemy_area: Float64  # what we gain if they lose the area; below zero for our own colour
    enemy_army: Float64  # and for each army that they lose
    faces: Int64  # ours, with no leader
    enemy_faces: Int64


@rule
def survey(state: State, rules: Rules, found: Survey) -> None:
    areas = state.occupied
    while areas:
        area = lowest_bit(areas)
        areas &= areas - 1
        holder = state.holder[area]
        found.areas[rules.nations[holder].seat] |= 1 << area
        for level in range(len(STACKS)):
            found.stacks[level] |= (state.nations[holder].armies[area] >= STACKS[level]) << area


@rule
def outlook_of(state: State, knowledge: Knowledge, nation: int) -> Outlook:
    return knowledge.outlooks[state.turn][nation]


@rule
def take_stance(state: State, rules: Rules, knowledge: Knowledge, board: Survey, nation: int, stance: Stance) -> None:
    forces, army = state.nations[nation], outlook_of(state, knowledge, nation).army
    stance.nation, stance.army, stance.room = nation, army, 0.0
    surplus = forces.total - ARMIES_PER_AREA * bit_count(forces.present & rules.land)
    if surplus > 0 and not rules.nations[nation].colonial:
        stance.army = army * knowledge.weights.spare_army
        stance.room = army * knowledge.weights.room * min(surplus, ARMIES_PER_AREA)
    for level in range(len(STACKS)):
        stance.threats[level] = board.stacks[level] & ~board.areas[rules.nations[nation].seat]


@rule
def can_build(state: State, rules: Rules, nation: int, area: int) -> bool:
    spare = bit_count(state.nations[nation].factories) < rules.nations[nation].factory_limit
    return spare and has(rules.coast & ~state.factories, area)


@rule
def area_worth(state: State, rules: Rules, knowledge: Knowledge, nation: int, area: int) -> float:
    """To its holder."""
    prospect = outlook_of(state, knowledge, nation).areas[area]
    if rules.nations[nation].colonial and not has(state.nations[nation].factories, area):
        return 0.0
    return prospect.now + prospect.later


@rule
def inspect(state: State, rules: Rules, knowledge: Knowledge, stance: Stance, place: int, site: Site) -> None:
    """Fill in the site as if no other nation were there."""
    weights, nation = knowledge.weights, stance.nation
    site.enemies = 0
    if place >= rules.area_count:
        site.now = site.later = site.risk = 0.0
        site.pull = rules.nations[nation].exit_points / 2 - stance.army if place == EDGE else -weights.landing
        return
    prospect, adjacent, near = outlook_of(state, knowledge, nation).areas[place], 0, 0
    for stacks in stance.threats:
        adjacent += bit_count(stacks & rules.places[place].areas)
        near += bit_count(stacks & knowledge.near[place])
    threat = abs(weights.calm + weights.adjacent_threat * adjacent + weights.near_threat * near) + prospect.invasion
    site.now, site.later, site.pull = prospect.now, prospect.later + stance.room, prospect.pull
    if state.phases_left and nation == state.nation:
        site.pull *= weights.second_wave
    site.risk, site.hiland = threat / (1 + threat), has(rules.hiland, place)
    if rules.nations[nation].colonial:
        site.now, site.later = factory_worth(state, rules, knowledge, nation, place), 0.0


@rule
def factory_worth(state: State, rules: Rules, knowledge: Knowledge, nation: int, area: int) -> float:
    """A colonial nation wants an area only to build in it, and most of all on a new coast."""
    if not can_build(state, rules, nation, area):
        return 0.0
    seas, sites = rules.places[area].seas, state.nations[nation].factories
    while sites:
        seas &= ~rules.places[lowest_bit(sites)].seas
        sites &= sites - 1
    prospect = outlook_of(state, knowledge, nation).areas[area]
    return (prospect.now + prospect.later) * (2.0 if seas else 1.0)


@rule
def face(state: State, rules: Rules, knowledge: Knowledge, nation: int, enemy: int, area: int, site: Site) -> None:
    """Add to the site that `enemy` has armies there."""
    weights, forces = knowledge.weights, state.nations[enemy]
    own_colour = rules.nations[enemy].seat == rules.nations[nation].seat
    site.enemies, site.attacking = min(forces.armies[area], MAX_ARMIES), state.holder[area] == enemy
    site.enemy_area = area_worth(state, rules, knowledge, enemy, area) * (-1.0 if own_colour else weights.spite)
    site.enemy_army = outlook_of(state, knowledge, enemy).army * (-1.0 if own_colour else weights.spite_armies)
    ours, theirs = fights_as_colonial(state, rules, nation, area), fights_as_colonial(state, rules, enemy, area)
    site.faces = faces(ours, theirs or (site.hiland and site.attacking), False)
    site.enemy_faces = faces(theirs, ours or (site.hiland and not site.attacking), forces.leader_place == area)


@rule
def inspect_target(state: State, rules: Rules, knowledge: Knowledge, stance: Stance, place: int, site: Site) -> None:
    """Fill in the site, with its defenders if it has any."""
    inspect(state, rules, knowledge, stance, place, site)
    if place < rules.area_count and state.holder[place] != NOBODY and state.holder[place] != stance.nation:
        face(state, rules, knowledge, stance.nation, state.holder[place], place, site)


@rule
def exposure(knowledge: Knowledge, site: Site, armies: int) -> float:
    """How likely a garrison is to be driven out soon."""
    return site.risk * knowledge.frailty[site.hiland][min(armies, MAX_ARMIES)]


@rule
def holding(knowledge: Knowledge, stance: Stance, site: Site, armies: int) -> float:
    if armies <= 0:
        return 0.0
    weights = knowledge.weights
    at_stake = site.now * weights.risk_now + site.later + armies * stance.army * weights.risk_to_armies
    return site.now + site.later + armies * site.pull - at_stake * exposure(knowledge, site, armies)


@rule
def odds_at(knowledge: Knowledge, site: Site, armies: int, led: bool) -> Odds:
    ours, theirs = site.faces + led - 1, site.enemy_faces - 1
    if site.attacking:
        return knowledge.odds[ours][theirs][min(armies, MAX_ARMIES)][site.enemies]
    return knowledge.odds[theirs][ours][site.enemies][min(armies, MAX_ARMIES)]


@rule
def worth(knowledge: Knowledge, stance: Stance, site: Site, armies: int, led: bool) -> float:
    """Of having `armies` at the site, after any battle there has been fought to the end."""
    if site.enemies == 0:
        return holding(knowledge, stance, site, armies)
    odds = odds_at(knowledge, site, armies, led)
    ours, theirs, lost, killed = odds.won, odds.held, odds.attackers_lost, odds.defenders_lost
    if not site.attacking:
        ours, theirs, lost, killed = theirs, ours, killed, lost
    survivors = max(int((armies - lost) / max(ours, 0.01) + 0.5), 1)
    kept = ours * holding(knowledge, stance, site, survivors)
    return kept + (1 - theirs) * site.enemy_area + killed * site.enemy_army - lost * stance.army
