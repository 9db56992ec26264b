"""What a network reads of Maharaja: a part for each seat and each nation in play, and the heuristic's ratings."""

import math

from durbar.agents.maharaja.appraisal import (
    Site,
    Stance,
    Survey,
    area_worth,
    exposure,
    face,
    inspect,
    inspect_target,
    odds_at,
    outlook_of,
    survey,
    take_stance,
)
from durbar.agents.maharaja.evaluation import factories_worth
from durbar.agents.maharaja.heuristic import ACTIONS, rate
from durbar.agents.maharaja.knowledge import Knowledge
from durbar.agents.maharaja.routes import NEVER, best_action
from durbar.engine.compiled import Array, Float32, Record, array, bit_count, entry, floats, lowest_bit, rule
from durbar.engine.maharaja import stages
from durbar.engine.maharaja.board import armies_in, has, held_by
from durbar.engine.maharaja.nations import income, surplus
from durbar.engine.maharaja.rules import turn
from durbar.engine.maharaja.state import (
    ARMY_COST,
    DONE,
    EDGE,
    EXIT,
    MAX_AREAS,
    MAX_NATIONS,
    MAX_PLACES,
    MAX_TURNS,
    NOBODY,
    NOWHERE,
    PLACE,
    SEATS,
    YES,
    Rules,
    State,
)
from durbar.engine.maharaja.submission import subjects_of

MAX_IN_PLAY = 16  # nations beyond that many share the part of their seat
GUARDS, PRESSURES = 4, 3  # one, two and more armies in the plain, or hiland; no, some and many armies that could attack


class Table(Record):
    turn: Array[Float32] = array(MAX_TURNS)
    turns_left: Float32
    waiting: Float32


class Part(Record):
    is_fixed: Float32
    colour: Array[Float32] = array(SEATS)
    # A seat's. Prospects are its score, with what its areas, armies and arrivals should add.
    is_seat: Float32
    score: Float32
    prospect: Float32
    over_best: Float32
    arrivals: Float32
    # A nation's.
    nation: Array[Float32] = array(MAX_NATIONS)
    is_moving: Float32
    to_play: Float32
    is_subject: Float32
    tribute: Float32
    factories: Float32
    armies: Float32
    few_armies: Array[Float32] = array(3)
    armies_worth: Float32
    spare_worth: Float32  # of the armies beyond one in each area
    off_map_worth: Float32
    growth_worth: Float32  # saved, and to come
    next_armies: Float32
    is_capped: Float32
    surplus: Float32
    has_leader: Float32
    now: Float32
    later: Float32
    pull: Float32
    exposed_now: Float32
    exposed_later: Float32
    invasion: Float32
    at_stake: Array[Float32] = array(GUARDS * PRESSURES)
    empty_worth: Float32  # of the areas next to its own
    target_worth: Array[Float32] = array(GUARDS)
    areas: Array[Float32] = array(MAX_AREAS)


class Context(Record):
    table: Table
    stage: Array[Float32] = array(stages.NEXT_TURN)
    nation: Array[Float32] = array(MAX_NATIONS)
    prospects: Array[Float32] = array(SEATS)
    prospect: Float32
    over_best: Float32
    army: Float32
    armies: Float32
    unmoved: Float32
    surplus: Float32
    saved: Float32
    second_phase_follows: Float32
    left: Float32
    led: Float32
    steps: Float32
    size: Float32
    best_rating: Float32
    # The march's origin, or else the battle.
    focus_armies: Float32
    focus_now: Float32
    focus_later: Float32
    focus_risk: Float32
    focus_hiland: Float32
    focus_enemies: Float32
    focus_odds: Float32
    focus_rival: Float32  # its prospect
    focus_is_friend: Float32


class Option(Record):
    hint: Float32
    is_favourite: Float32
    is_unrated: Float32
    loss: Array[Float32] = array(3)  # against the favourite, up to a tenth of a point, half of one and two
    rating: Float32
    word: Array[Float32] = array(3)  # done, yes, exit
    size: Array[Float32] = array(4)
    stay: Array[Float32] = array(3)  # armies that the size leaves behind
    own: Array[Float32] = array(4)  # armies in the place
    unmoved: Float32
    is_off_map: Float32
    hiland: Float32
    now: Float32
    later: Float32
    pull: Float32
    risk: Float32
    pressure: Float32
    enemies: Array[Float32] = array(3)
    odds: Float32
    is_friend: Float32
    rival: Array[Float32] = array(SEATS)
    rival_prospect: Float32
    rival_leads: Float32
    rival_loss: Float32
    leader_loss: Float32
    rival_army: Float32
    is_last_area: Float32
    area: Array[Float32] = array(MAX_AREAS)


@entry
def stream(state: State, rules: Rules) -> int:
    """Each side of each nation's battle for each place."""
    side = (turn(state, rules) - 1) * 2 + (state.stage == stages.DEFENDER_ROLL)
    return side * (MAX_PLACES + 1) + state.place


@rule
def read_table(state: State, rules: Rules, seen: Table) -> None:
    seen.turn[state.turn - 1], seen.turns_left = 1, math.sqrt(rules.last_turn - state.turn) / 3
    seen.waiting = bit_count(state.waiting) / MAX_NATIONS


@rule
def arrivals(state: State, rules: Rules, knowledge: Knowledge, nation: int) -> float:
    due = state.turn + (not has(state.waiting, nation))
    return knowledge.weights.value_arrivals * knowledge.to_come[due][nation] if due <= rules.last_turn else 0.0


@rule
def find_prospects(state: State, rules: Rules, knowledge: Knowledge, prospects: Array[float]) -> None:
    """Over the table's mean. It is rough, since the policy needs it at every decision."""
    mean, areas = 0.0, state.occupied
    for nation in range(rules.nation_count):
        armies = state.nations[nation].total * outlook_of(state, knowledge, nation).army
        prospects[rules.nations[nation].seat] += arrivals(state, rules, knowledge, nation) + armies / 2
    while areas:
        holder = state.holder[lowest_bit(areas)]
        prospects[rules.nations[holder].seat] += 0.7 * area_worth(state, rules, knowledge, holder, lowest_bit(areas))
        areas &= areas - 1
    for seat in range(SEATS):
        prospects[seat] += state.scores[seat] / 2
        mean += prospects[seat] / SEATS
    for seat in range(SEATS):
        prospects[seat] = (prospects[seat] - mean) / 20


@rule
def best_rival(prospects: Array[float], seat: int) -> int:
    best = (seat + 1) % SEATS
    for rival in range(SEATS):
        best = rival if rival != seat and prospects[rival] > prospects[best] else best
    return best


@rule
def guard_of(state: State, rules: Rules, area: int) -> int:
    return GUARDS - 1 if has(rules.hiland, area) else min(state.nations[state.holder[area]].armies[area], 3) - 1


@rule
def pressure_on(state: State, rules: Rules, seat: int, area: int) -> int:
    """The other colours' spare armies next to it."""
    spare, around = 0, rules.places[area].areas & state.occupied
    while around:
        holder = state.holder[lowest_bit(around)]
        spare += (state.nations[holder].armies[lowest_bit(around)] - 1) * (rules.nations[holder].seat != seat)
        around &= around - 1
    return spare


@entry
def position(
    state: State, rules: Rules, knowledge: Knowledge, table: Table, parts: Array[Part], owners: Array[int]
) -> int:
    board, prospects, count = Survey(), floats(SEATS), SEATS
    survey(state, rules, board)
    find_prospects(state, rules, knowledge, prospects)
    read_table(state, rules, table)
    mean_score = (state.scores[0] + state.scores[1] + state.scores[2] + state.scores[3]) / SEATS
    for seat in range(SEATS):
        seen = parts[seat]
        seen.is_seat = seen.colour[seat] = 1
        seen.score, seen.prospect = (state.scores[seat] - mean_score) / 40, prospects[seat]
        seen.over_best = prospects[seat] - prospects[best_rival(prospects, seat)]
    for nation in range(rules.nation_count):
        seat = rules.nations[nation].seat
        parts[seat].arrivals += arrivals(state, rules, knowledge, nation) / 40
        if state.nations[nation].total or state.nations[nation].factories:
            part = count if count < SEATS + MAX_IN_PLAY else seat
            owners[part], count = seat, max(count, part + 1)
            read_nation(state, rules, knowledge, nation, parts[part])
            read_areas(state, rules, knowledge, board, nation, parts[part])
    return count


@rule
def read_nation(state: State, rules: Rules, knowledge: Knowledge, nation: int, seen: Part) -> None:
    """Sums are added to, since a part may stand for several nations."""
    forces, army = state.nations[nation], outlook_of(state, knowledge, nation).army
    seen.nation[nation] = seen.colour[rules.nations[nation].seat] = 1
    seen.is_moving, seen.to_play = nation == state.nation, has(state.waiting, nation)
    seen.is_subject, seen.has_leader = forces.overlord != NOBODY, forces.leader_place != NOWHERE
    seen.factories += factories_worth(state, rules, nation) / 4
    armies = forces.total + state.left * (nation == state.nation)
    if 0 < armies <= len(seen.few_armies):
        seen.few_armies[armies - 1] = 1
    seen.armies += armies / 8
    seen.armies_worth += armies * army / 6
    seen.spare_worth += (armies - bit_count(forces.held)) * army / 4
    seen.off_map_worth += armies_in(forces, ~rules.land) * army / 4
    growth = 0 if rules.nations[nation].colonial else forces.saved + income(rules, forces.held)
    seen.growth_worth += growth * army / (2 * ARMY_COST)
    seen.next_armies += min(growth // ARMY_COST, max(forces.limit - armies, 0)) / 2
    seen.is_capped, seen.surplus = armies + growth // ARMY_COST >= forces.limit, max(surplus(forces, rules), -4) / 4
    areas = held_by(state, subjects_of(state, nation))
    while areas:
        seen.tribute += area_worth(state, rules, knowledge, nation, lowest_bit(areas)) / 6
        areas &= areas - 1


@rule
def read_areas(state: State, rules: Rules, knowledge: Knowledge, board: Survey, nation: int, seen: Part) -> None:
    forces, seat, stance, site = state.nations[nation], rules.nations[nation].seat, Stance(), Site()
    take_stance(state, rules, knowledge, board, nation, stance)
    stance.room, areas, around = 0.0, forces.held, 0
    while areas:
        area = lowest_bit(areas)
        areas &= areas - 1
        inspect(state, rules, knowledge, stance, area, site)
        armies, worth, spare = forces.armies[area], (site.now + site.later) / 4, pressure_on(state, rules, seat, area)
        risk = exposure(knowledge, site, armies)
        seen.areas[area] = 0.5 + min(armies, 5) / 4
        seen.now, seen.later, seen.pull = (
            seen.now + site.now / 4,
            seen.later + site.later / 8,
            seen.pull + armies * site.pull,
        )
        seen.exposed_now, seen.exposed_later = (
            seen.exposed_now + risk * site.now,
            seen.exposed_later + risk * site.later / 2,
        )
        seen.invasion += worth * outlook_of(state, knowledge, nation).areas[area].invasion
        seen.at_stake[guard_of(state, rules, area) * PRESSURES + (spare > 0) + (spare > 2)] += worth
        around |= rules.places[area].areas
    around &= ~board.areas[seat]
    while around:
        area = lowest_bit(around)
        around &= around - 1
        worth = area_worth(state, rules, knowledge, nation, area) / 4
        if has(state.occupied, area):
            seen.target_worth[guard_of(state, rules, area)] += worth
        else:
            seen.empty_worth += worth


@entry
def choice(
    state: State,
    rules: Rules,
    knowledge: Knowledge,
    actions: Array[int],
    count: int,
    seen: Context,
    options: Array[Option],
) -> None:
    ratings, prospects, stance = floats(ACTIONS), floats(SEATS), Stance()
    rate(state, rules, knowledge, actions, count, stance, ratings)
    find_prospects(state, rules, knowledge, prospects)
    read_context(state, rules, knowledge, stance, prospects, seen)
    favourite = best_action(actions, count, ratings)
    seen.best_rating = max(-1.0, min(ratings[favourite], 3.0))
    for index in range(count):
        option, action = options[index], actions[index]
        loss = min(ratings[favourite] - ratings[action], 2.0)
        option.is_favourite, option.is_unrated = action == favourite, ratings[action] < NEVER / 2
        option.hint, option.rating = 1.0 * (action == favourite) - 4 * loss, max(-1.0, min(ratings[action], 3.0))
        option.loss[0], option.loss[1], option.loss[2] = min(10 * loss, 1), min(2 * loss, 1), loss / 2
        if action >= PLACE:
            read_place(state, rules, knowledge, stance, prospects, action - PLACE, option)
        elif state.stage == stages.SIZE:
            stay = state.nations[state.asked].armies[state.march.path[state.march.steps]] - action
            option.size[max(min(action, 4), 1) - 1] = option.stay[max(min(stay, 2), 0)] = 1
        else:
            option.word[(action == YES) + 2 * (action == EXIT)] = 1
            if action == DONE and state.stage == stages.STEP and state.march.path[state.march.steps] != EDGE:
                read_place(state, rules, knowledge, stance, prospects, state.march.path[state.march.steps], option)


@rule
def read_context(
    state: State, rules: Rules, knowledge: Knowledge, stance: Stance, prospects: Array[float], seen: Context
) -> None:
    forces, seat, march, site = state.nations[state.asked], rules.nations[state.asked].seat, state.march, Site()
    read_table(state, rules, seen.table)
    seen.stage[state.stage] = seen.nation[state.asked] = 1
    for other in range(SEATS):
        seen.prospects[other] = prospects[other]
    seen.prospect, seen.over_best = prospects[seat], prospects[seat] - prospects[best_rival(prospects, seat)]
    seen.army, seen.armies, seen.saved = stance.army, forces.total / 8, forces.saved / ARMY_COST
    seen.surplus, seen.left, seen.second_phase_follows = (
        max(surplus(forces, rules), -4) / 4,
        state.left / 3,
        state.phases_left,
    )
    places = forces.present if state.stage <= stages.STEP else 0
    while places:
        seen.unmoved += state.phase.unmoved[lowest_bit(places)] / 6
        places &= places - 1
    if stages.LEAD <= state.stage <= stages.STEP:
        focus, seen.led, seen.steps = march.path[0], march.led, march.steps
        seen.size = march.sizes[march.steps] / 3 if state.stage == stages.STEP else 0
    elif stages.SUBMIT <= state.stage <= stages.PRESS_ON:
        focus = state.place
    else:
        return
    inspect(state, rules, knowledge, stance, focus, site)
    seen.focus_armies, seen.focus_now, seen.focus_later = forces.armies[focus] / 3, site.now, site.later / 3
    seen.focus_risk, seen.focus_hiland = site.risk, has(rules.hiland, focus)
    if state.stage >= stages.SUBMIT and focus < rules.area_count:
        enemy = state.other if state.asked == state.nation else state.nation
        face(state, rules, knowledge, state.asked, enemy, focus, site)
        odds = odds_at(knowledge, site, forces.armies[focus], forces.leader_place == focus)
        seen.focus_enemies, seen.focus_odds = site.enemies / 3, odds.won if site.attacking else odds.held
        seen.focus_rival, seen.focus_is_friend = prospects[rules.nations[enemy].seat], rules.nations[enemy].seat == seat


@rule
def read_place(
    state: State, rules: Rules, knowledge: Knowledge, stance: Stance, prospects: Array[float], place: int, seen: Option
) -> None:
    forces, seat, site = state.nations[state.asked], rules.nations[state.asked].seat, Site()
    seen.own[min(forces.armies[place], 3)] = 1
    seen.unmoved = state.phase.unmoved[place] / 2 if state.stage == stages.ORIGIN else 0
    if place >= rules.area_count:
        seen.is_off_map = 1
        return
    inspect_target(state, rules, knowledge, stance, place, site)
    seen.area[place], seen.hiland, seen.pressure = 1, site.hiland, min(pressure_on(state, rules, seat, place), 6) / 3
    seen.now, seen.later, seen.pull, seen.risk = site.now, site.later / 3, 5 * site.pull, site.risk
    if site.enemies:
        holder, rival = state.holder[place], rules.nations[state.holder[place]].seat
        coming = state.march.sizes[max(state.march.steps - 1, 0)] if state.stage == stages.STEP else 0
        odds = odds_at(knowledge, site, forces.armies[place] + coming, state.march.led or forces.leader_place == place)
        seen.enemies[min(site.enemies, 3) - 1], seen.odds, seen.is_friend = 1, odds.won, rival == seat
        seen.rival[rival], seen.rival_prospect = 1, prospects[rival]
        seen.rival_leads = rival == best_rival(prospects, seat)
        seen.rival_loss = area_worth(state, rules, knowledge, holder, place) / 3
        seen.leader_loss = seen.rival_loss * seen.rival_leads
        seen.rival_army, seen.is_last_area = (
            outlook_of(state, knowledge, holder).army,
            bit_count(state.nations[holder].held) == 1,
        )
