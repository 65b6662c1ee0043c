"""Statuses, magic, defences and traits in a Witcher fight, by command and by line."""

import pytest

from tests.rules.games.test_fight import BANDIT, BERTA, attack, d6, left
from tests.support.bench import Bench, d10, replay
from tower_core.messages.public import public_state
from tower_core.party import Situation

IGNI = {"name": "Igni", "cost": 1, "max_cost": 7, "targets": "several", "defence": "dodge", "damage": "1d6"}
WITCH = BERTA | {
    "stats": BERTA["stats"] | {"VOL": 7, "Vigor": 2},
    "skills": BERTA["skills"]
    | {"Lanzar hechizos": {"stat": "VOL", "value": 5}, "Atletismo": {"stat": "DES", "value": 3}},
    "spells": [IGNI, {"name": "Axii", "cost": 2, "dc": 14, "status": "aturdido", "rounds": 2}],
}


@pytest.fixture
def bench():
    made = Bench()
    made.do("characters", characters=[WITCH, BANDIT])
    return made


def statuses(bench, name="Bandido"):
    return [each.status for each in bench.state.statuses.get(name, ())]


def start(bench):
    bench.do("initiative", totals={"Berta": 20, "Bandido": 10})


def armed(bench, **weapon):
    bench.do("characters", characters=[WITCH | {"weapons": [WITCH["weapons"][0] | weapon]}])


def test_the_stunned_neither_act_nor_dodge_and_a_hit_wakes_them(bench):
    bench.do("line", line="Bandido stun")
    bench.throw(9)
    assert "Bandido" in bench.refused("not_now", "attack", attacker="Bandido", defender="Berta")
    attack(bench, 2, aim="head")
    assert (bench.last.total, bench.last.verdict, statuses(bench)) == (11, "success", [])
    bench.undo()
    assert statuses(bench) == ["stunned"]


def test_the_stunned_save_on_their_turn_and_a_correction_follows(bench):
    start(bench)
    bench.do("status", name="Bandido", status="aturdido")
    bench.do("turn")
    assert bench.state.current.purpose == "stun"
    bench.throw(2)
    assert statuses(bench) == []
    bench.do("correct", target=bench.last.id, dice=[d10(8)])
    assert statuses(bench) == ["stunned"]


def test_the_dying_save_each_turn_and_the_dead_never_again(bench):
    start(bench)
    bench.do("condition", name="Bandido", values={"hp": 0})
    for face in (2, 5):
        assert statuses(bench) == ["dying"]
        bench.do("turn")
        bench.throw(face)
        bench.do("turn")
    assert ([each.against for each in bench.standing], statuses(bench)) == ([6, 5], ["dead"])
    bench.refused("not_now", "line", line="Bandido death save")
    bench.do("turn")
    assert (bench.state.fight.turn, bench.state.current) == ("Berta", None)


@pytest.mark.parametrize(
    ("status", "damage", "torso"), [("bleeding", 2, 5), ("veneno", 3, 5), ("suffocating", 3, 5), ("burning", 4, 4)]
)
def test_a_status_ticks_once_on_its_bearers_turn_and_undo_takes_that_back(bench, status, damage, torso):
    start(bench)
    for _ in range(2):
        bench.do("status", name="Bandido", status=status)
    bench.do("turn")
    assert (left(bench)["hp"], left(bench)["armour"]["torso"]) == (50 - damage, torso)
    bench.undo()
    assert (left(bench)["hp"], bench.state.fight.turn) == (50, "Berta")


def test_the_first_fighters_statuses_act_in_round_1_once_all_initiative_is_rolled(bench):
    bench.do("status", name="Berta", status="bleeding")
    bench.do("status", name="Berta", status="stunned")
    full = left(bench, "Berta")["hp"]
    bench.do("initiative", names=["Berta", "Bandido"])
    bench.throw(9)
    assert (left(bench, "Berta")["hp"], bench.state.current.purpose) == (full, "initiative")
    bench.throw(2)
    assert (left(bench, "Berta")["hp"], bench.state.current.purpose) == (full - 2, "stun")
    bench.undo()
    assert (left(bench, "Berta")["hp"], bench.state.current.purpose) == (full, "initiative")
    bench.throw(2)
    bench.do("turn")
    assert left(bench, "Berta")["hp"] == full - 2
    bench.do("turn")
    assert left(bench, "Berta")["hp"] == full - 4


@pytest.mark.parametrize("bleeds_before_the_fight", [False, True])
def test_a_fighter_who_was_first_until_a_later_initiative_bleeds_once_in_round_1(bench, bleeds_before_the_fight):
    if bleeds_before_the_fight:
        bench.do("status", name="Bandido", status="bleeding")
    bench.do("initiative", totals={"Bandido": 10})
    bench.do("initiative", totals={"Berta": 20})
    bench.do("status", name="Bandido", status="bleeding")
    bench.do("turn")
    assert (bench.state.fight.turn, left(bench)["hp"]) == ("Bandido", 48)


@pytest.mark.parametrize("secret_total", [30, 1])
def test_a_secret_initiative_does_not_show_in_the_first_public_turn(bench, secret_total):
    for name in ("Berta", "Bandido"):
        bench.do("status", name=name, status="bleeding")
    full = left(bench, "Berta")["hp"]
    bench.do("initiative", totals={"Bandido": secret_total}, secret=True)
    bench.do("initiative", totals={"Berta": 20})
    assert (left(bench, "Berta")["hp"], left(bench)["hp"]) == (full - 2, 48)


def test_the_first_public_turn_does_not_wait_for_a_secret_initiative_roll(bench):
    bench.do("status", name="Berta", status="bleeding")
    full = left(bench, "Berta")["hp"]
    bench.do("initiative", names=["Bandido"], secret=True)
    bench.do("initiative", totals={"Berta": 20})
    assert left(bench, "Berta")["hp"] == full - 2


def test_the_gms_own_status_modifies_ticks_and_ends_and_only_the_partys_is_public(bench):
    start(bench)
    bench.do("status", name="Berta", status="Cursed", modifier=-2, hp_per_turn=-1, rounds=3)
    bench.do("status", name="Bandido", status="prone")
    shown = public_state(bench.state).statuses
    assert [(name, each.status, each.rounds) for name in shown for each in shown[name]] == [("Berta", "Cursed", 3)]
    bench.do("line", line="Berta espada vs Bandido dodge")
    assert (bench.state.current.actor.base, bench.state.current.defender.base) == (13, 8)
    for _ in range(8):
        bench.do("turn")
    assert (left(bench, "Berta")["hp"], statuses(bench, "Berta")) == (32, [])


def test_a_critical_wound_stays_with_its_grade_and_location(bench):
    attack(bench, 8, 6, [d6(6), d6(6)], [d6(1), d6(1)], 2)
    assert [(each.status, each.note) for each in bench.state.statuses["Bandido"]] == [("simple_wound", "head")]


@pytest.mark.parametrize(("defence", "base"), [(None, 13), ("reposition", 10), ("block", 15), ("parry", 12)])
def test_a_defence_by_name_is_for_one_attack(bench, defence, base):
    attack(bench, 2, 6, attacker="Bandido", defender="Berta", defence=defence)
    assert (bench.last.defender.total, statuses(bench)) == (base + 6, ["staggered"] * (defence == "parry"))
    attack(bench, attacker="Bandido", defender="Berta")
    assert bench.state.current.defender.base == 13


def test_a_defender_may_choose_until_its_die_is_thrown(bench):
    called = attack(bench, 5, attacker="Bandido", defender="Berta")
    bench.do("defend", target=called, defence="parry", luck=3)
    bench.do("defend", target=called, defence="block", luck=1)
    bench.throw(0)
    bench.refused("not_now", "defend", target=called, defence="dodge")
    assert (bench.chain(2).total, bench.last.defender.total, left(bench, "Berta")["luck"]) == (16, 28, 3)


def test_further_defences_and_an_extra_action_cost_stamina(bench):
    start(bench)
    attack(bench, 2, 9, 2, 9, attacker="Bandido", defender="Berta", strike="fast")
    assert left(bench, "Berta")["stamina"] == 29
    attack(bench, extra=True)
    assert (left(bench, "Berta")["stamina"], bench.state.current.actor.base) == (26, 12)


@pytest.mark.parametrize(("stamina", "hp"), [(2, 35), (3, 30)])
def test_any_casting_spends_stamina_and_hurts_over_vigor(bench, stamina, hp):
    called = bench.do("line", line=f"Berta lanzar hechizos aguante {stamina} contra 14")
    assert (bench.chain(5).total, left(bench, "Berta")["stamina"], left(bench, "Berta")["hp"]) == (17, 30 - stamina, hp)
    bench.do("void", target=called)
    assert (left(bench, "Berta")["stamina"], left(bench, "Berta")["hp"]) == (30, 35)


@pytest.mark.parametrize("line", ["Berta espada aguante 3", "Berta stun stamina 3", "Berta 2d6+1, 3 de aguante"])
def test_stamina_is_spent_on_any_roll_and_only_magic_meets_vigor(bench, line):
    bench.do("line", line=line)
    assert (left(bench, "Berta")["stamina"], left(bench, "Berta")["hp"]) == (27, 35)


def test_again_repeats_both_rolls_of_a_fast_strike_and_pays_for_a_spell_anew(bench):
    attack(bench, 2, 9, 2, 9, strike="fast")
    bench.do("repeat")
    assert len(bench.table.play.queue) == 2
    bench.do("cast", caster="Berta", spell="Axii", targets=["Bandido"])
    bench.do("repeat")
    assert left(bench, "Berta")["stamina"] == 26


def test_one_casting_meets_each_targets_defence_and_its_damage_grows(bench):
    bench.do("enemies", name="Lobo", base=15, hp=20)
    bench.do("line", line="Berta lanza Igni a Lobo y Bandido aguante 2")
    bench.chain(5, 5, 5, 3)
    bench.throw(d6(6), d6(6))
    assert (left(bench, "Lobo")["hp"], left(bench)["hp"], left(bench, "Berta")["stamina"]) == (20, 43, 28)
    assert bench.state.current is None


def test_a_casting_follows_a_new_name_a_correction_and_a_void(bench):
    bench.do("enemies", name="Lobo", base=5, hp=20)
    before = bench.state.condition
    called = bench.do("cast", caster="Berta", spell="Igni", targets=["Lobo", "Bandido"], stamina=3, aim="torso")
    bench.throw(2)
    bench.do("characters", rename={"Bandido": "Jefe"})
    bench.chain(5, d6(2), d6(2), d6(2), 2, d6(3), d6(3), d6(3))
    assert [left(bench, name)["hp"] for name in ("Berta", "Lobo", "Jefe")] == [30, 14, 46]
    bench.do("correct", target=called, dice=[d10(3)])
    assert ([left(bench, name)["hp"] for name in ("Berta", "Lobo", "Jefe")], bench.state.current) == (
        [30, 14, 46],
        None,
    )
    bench.do("void", target=called)
    assert (list(bench.state.condition.values()), bench.standing) == (list(before.values()), [])


def test_a_strong_strike_doubles_the_silver_dice_too(bench):
    armed(bench, damage="1d6", silver="2d6")
    bench.do("characters", characters=[BANDIT | {"monster": True, "silver_only": True}])
    attack(bench, 5, 5, [d6(1), d6(2), d6(3)], aim="torso", strike="strong")
    assert left(bench)["hp"] == 50 - (12 - 5)


def test_a_spell_gives_its_status_and_is_refused_without_the_stamina(bench):
    bench.do("cast", caster="Berta", spell="axii", targets=["Bandido"])
    bench.throw(3)
    assert [(each.status, each.rounds) for each in bench.state.statuses["Bandido"]] == [("stunned", 2)]
    bench.do("condition", name="Berta", values={"stamina": 1})
    bench.refused("not_now", "cast", caster="Berta", spell="Axii", targets=["Bandido"])


@pytest.mark.parametrize(
    ("traits", "more_dice", "damage", "armour"),
    [
        ([], [], 4, 5),
        (["armour piercing"], [], 8, 5),
        (["improved piercing"], [], 11, 5),
        (["crushing"], [], 4, 4),
        (["ablating"], [d6(5)], 4, 3),
    ],
)
def test_traits_against_armour_that_resists(bench, traits, more_dice, damage, armour):
    armed(bench, type="cortante", traits=traits)
    mail = {"name": "Mail", "armour": 6, "resists": ["slashing"]}
    bench.do("characters", characters=[BANDIT | {"armour": {}, "layers": [mail]}])
    attack(bench, 5, 5, [d6(6), d6(6)], *more_dice, aim="torso")
    assert (left(bench)["hp"], left(bench)["armour"]["torso"], bench.state.current) == (50 - damage, armour, None)


def test_a_crossbow_has_no_fast_strike_and_a_bows_is_one_shot(bench):
    armed(bench, skill="Ballesta")
    bench.refused("invalid", "attack", attacker="Berta", defender="Bandido", strike="fast")
    armed(bench, skill="Tiro con arco")
    attack(bench, strike="fast")
    assert len(bench.table.play.queue) == 1


@pytest.mark.parametrize("damage", ["2d6r1", "2d6x2", "2d6>7"])
def test_damage_that_programs_read_differently_is_refused(bench, damage):
    sheet = WITCH | {"weapons": [{"name": "Odd", "damage": damage}]}
    assert "'Odd'" in bench.refused("invalid", "characters", characters=[sheet])
    bench.refused("invalid", "enemies", name="Lobo", base=5, damage=damage)


def test_a_healing_roll_is_applied_and_a_rest_refills_what_is_chosen(bench):
    bench.do("condition", name="Berta", changes={"hp": -20, "stamina": -9})
    bench.do("line", line="2d6")
    bench.throw(d6(3), d6(4))
    roll = bench.last.id
    bench.do("apply", target=roll, name="Berta", heal=True)
    bench.do("correct", target=roll, dice=[d6(6), d6(6)])
    bench.do("condition", refill=["stamina"])
    assert (left(bench, "Berta")["hp"], left(bench, "Berta")["stamina"]) == (27, 30)
    assert [each.purpose for each in bench.changes] == ["edit", "applied_healing", "rest"]


@pytest.mark.parametrize(
    ("line", "base", "defence", "checks"),
    [
        ("Berta ataca a Bandido", 15, 10, 1),
        ("berta attacks bandido with acero, fast", 15, 10, 2),
        ("Berta ataca a Bandido en la cabeza fuerte -1 suerte 2", 7, 10, 1),
        ("Bandido ataca a Berta que bloquea", 11, 15, 1),
    ],
)
def test_a_line_attacks(bench, line, base, defence, checks):
    bench.do("line", line=line)
    roll = bench.state.current
    assert (roll.purpose, roll.actor.base, roll.defender.base) == ("attack", base, defence)
    assert len(bench.table.play.queue) == checks


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Berta ataca", "say whom"),
        ("Berta ataca a Bandito", "Bandido"),
        ("Berta ataca a Bandido 3", "'3'"),
        ("Berta ataca a Bandido secrta", "secreta"),
        ("Berta ataca a Bandido fuerte rápido", "rápido"),
    ],
)
def test_an_attack_line_is_understood_whole_or_refused(bench, line, cause):
    assert cause in bench.refused("bad_line", "line", line=line)


@pytest.mark.parametrize("line", ["Berta ataca a Bandido secreta", "/gmr Berta lanza Axii a Bandido"])
def test_a_line_attacks_in_secret(bench, line):
    bench.do("line", line=line)
    assert bench.state.current.secret


def test_a_fighter_is_offered_only_what_it_can_do_now(bench):
    def offered():
        game, setup = bench.games.by_id["witcher"], bench.table.setup
        table = bench.games.view(game, setup, Situation.of(bench.state))
        return [each.label for each in game.moves(table.character("Berta"), table)]

    assert offered() == ["Acero", "Igni", "Axii"]
    bench.do("condition", name="Berta", values={"stamina": 1})
    assert offered() == ["Acero", "Igni"]
    bench.do("status", name="Berta", status="stunned")
    assert offered() == ["purpose.stun"]


def igni_on_two(bench, targets=("Lobo", "Bandido")):
    bench.do("enemies", name="Lobo", base=15, hp=20)
    return bench.do("cast", caster="Berta", spell="Igni", targets=targets, aim="torso", modifier=1)


@pytest.mark.parametrize("dice_before_the_stun", [(), (3,), (3, 5)])
def test_a_spell_need_only_beat_ten_whenever_its_target_was_stunned(bench, dice_before_the_stun):
    igni_on_two(bench)
    bench.chain(*dice_before_the_stun)
    bench.do("status", name="Bandido", status="stunned")
    defence = bench.chain(*(3, 5)[len(dice_before_the_stun) :])
    assert (defence.defender.total, defence.verdict, replay(defence).margin) == (10, "success", 5)
    bench.throw(d6(6))
    assert (left(bench)["hp"], statuses(bench), bench.state.current) == (49, [], None)


def test_a_target_who_wakes_before_its_defence_throws_it(bench):
    bench.do("status", name="Bandido", status="stunned")
    igni_on_two(bench)
    bench.throw(3)
    bench.do("status", name="Bandido", status="stunned", remove=True)
    assert (bench.chain(5, 9).defender.total, bench.last.verdict) == (19, "failure")


def test_a_corrected_casting_hits_or_misses_the_stunned(bench):
    bench.do("status", name="Bandido", status="stunned")
    called = igni_on_two(bench, ["Bandido", "Lobo"])
    bench.chain(3, d6(6), 5)
    bench.do("correct", target=called, dice=[d10(1), d10(9)])
    assert (left(bench)["hp"], statuses(bench), bench.state.current) == (50, ["stunned"], None)


@pytest.mark.parametrize("defence_dice", [(), (2,)])
def test_a_corrected_casting_keeps_the_defence_that_its_target_chose(bench, defence_dice):
    called = igni_on_two(bench, ["Bandido", "Lobo"])
    bench.throw(2)
    bench.do("defend", target=bench.state.current.check_id, defence="block", luck=2)
    bench.chain(*defence_dice)
    bench.do("correct", target=called, dice=[d10(3)])
    bench.chain(*(2,)[len(defence_dice) :])
    assert (bench.last.total, bench.last.defender.total, bench.last.verdict) == (15, 15, "failure")


def test_a_failed_save_against_a_stun_neither_lengthens_nor_renews_it(bench):
    start(bench)
    called = bench.do("cast", caster="Berta", spell="Axii", targets=["Bandido"])
    bench.throw(3)
    bench.do("turn")
    bench.throw(9)
    assert [(each.status, each.rounds) for each in bench.state.statuses["Bandido"]] == [("stunned", 1)]
    bench.do("void", target=called)
    assert statuses(bench) == []


def test_a_save_that_was_passed_over_never_takes_the_next_fighters_die(bench):
    start(bench)
    bench.do("condition", name="Bandido", values={"hp": 0})
    for _ in range(2):
        bench.do("turn")
    assert (bench.state.fight.turn, bench.state.current) == ("Berta", None)
    bench.do("turn")
    assert (bench.state.current.purpose, bench.state.current.against, bench.state.queue) == ("death", 6, ())


def test_a_waiting_save_is_cancelled_by_death_or_healing(bench):
    start(bench)
    bench.do("condition", name="Bandido", values={"hp": 0})
    bench.do("status", name="Bandido", status="stunned")
    bench.do("turn")
    bench.throw(9)
    assert (statuses(bench), bench.state.current) == (["stunned", "dead"], None)
    bench.undo()
    bench.do("condition", name="Bandido", values={"hp": 5})
    assert [each.check.purpose for each in bench.table.play.queue] == ["stun"]


def test_a_death_save_that_a_void_has_made_needless_is_named(bench):
    start(bench)
    bench.do("condition", name="Bandido", values={"hp": 1})
    called = attack(bench, 5, 5, [d6(6), d6(6)], aim="torso")
    bench.do("turn")
    save = bench.chain(9)
    bench.do("void", target=called)
    assert [each.values["id"] for each in bench.notices] == [save.id]


def test_a_waiting_attack_is_cancelled_if_its_attacker_is_stunned_first(bench):
    attack(bench, attacker="Berta", defender="Bandido", luck=2)
    bench.do("condition", name="Berta", values={"luck": 0})
    assert bench.state.current
    bench.do("status", name="Berta", status="stunned")
    assert (bench.state.current, [each.key for each in bench.notices]) == (None, ["fight.stunned"])


@pytest.mark.parametrize(("status", "defence_dice", "defence"), [("prone", [6], 14), ("stunned", [], 10)])
def test_a_status_counts_for_a_defender_who_has_yet_to_throw(bench, status, defence_dice, defence):
    attack(bench, 2, luck=1)
    bench.do("status", name="Bandido", status=status)
    assert (bench.chain(*defence_dice).total, bench.last.defender.total, left(bench, "Berta")["luck"]) == (
        18,
        defence,
        3,
    )
