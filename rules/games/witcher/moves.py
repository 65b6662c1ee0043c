"""What a fighter can do now, and how a defender can answer. Pages draw these as buttons."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from rules.games.witcher import forms, statuses
from rules.games.witcher.attack import spell_skill, strikes_of
from rules.games.witcher.checks import DEFENCES, MAX_TARGETS, Blow, Defence, OpposedCheck
from rules.games.witcher.combat import combat_of
from rules.games.witcher.defences import DEFENCE_NAMES, melee_weapons
from rules.games.witcher.resolving import resolve
from rules.games.witcher.skills import RANGED, VOCABULARY, could_be_a_defence, could_be_an_attack
from tower_api import (
    NOBODY,
    Character,
    Field,
    Move,
    Participant,
    RefusedError,
    Spell,
    TableView,
    Weapon,
    base_of,
    fold,
    spelled,
    terms_of,
)

_ANYONE = Participant(name=NOBODY, stat=0)
_ANY_BLOW = Blow(target=NOBODY, weapon=NOBODY)


def _base(role: str, side: Participant, table: TableView, defence: Defence | None = None) -> int | None:
    """Returns what one side of an attack would add to its die now, or None if its sheet can't roll that."""
    sides = {"actor": _ANYONE, "defender": _ANYONE, role: side}
    check = OpposedCheck.model_validate({"kind": "opposed", "blow": _ANY_BLOW, "defence": defence, **sides})
    with suppress(RefusedError):
        return base_of(terms_of(resolve(check, table).check.sides[role]))
    return None


def attack_skills(character: Character, table: TableView) -> list[str]:
    """Returns the skills that a character with no weapon may attack with, the best first; or else bare reflexes."""
    sides = (table.fill(Participant(name=character.name, skill_name=name)) for name in character.skills)
    armed = (each for each in sides if could_be_an_attack(each))
    ranked = [each.skill_name or "" for each in sorted(armed, key=lambda side: -base_of(terms_of(side)))]
    skills = [name for name in ranked if VOCABULARY.skill(name) != "athletics"]
    return skills or [*filter(None, [table.stat(character, "ref")])] or [*character.stats][:1]


def due_saves(character: Character, table: TableView) -> Iterator[Move]:
    """Yields the saves that a fighter owes: in a fight, once on each of its turns."""
    situation = table.situation
    for save in statuses.saves_for(character, table.condition_of(character.name)):
        made = table.left(character.name, statuses.round_counter(save.purpose or "")) == situation.round
        if not situation.round or (situation.turn == character.name and not made):
            check = save.model_dump(exclude_defaults=True, exclude={"for_status"}) | {"game": "witcher"}
            yield Move(f"purpose.{save.purpose}", {"action": "check", "check": check}, form=forms.SAVE_MOVE)


def _action_form(character: Character, table: TableView, *own: Field, harms: bool = True) -> tuple[Field, ...]:
    """Returns a move's options, without those that the fighter can't pay for."""
    left = table.condition_of(character.name).left
    affords_extra = left.get("stamina", combat_of(table).extra_cost) >= combat_of(table).extra_cost
    fields = (*own, *(forms.HARM if harms else ()), *forms.ACTION, *[forms.EXTRA] * affords_extra)
    return tuple(each for each in fields if not each.spends or left.get(each.spends, 1) > 0)


def weapon_move(character: Character, weapon: Weapon, table: TableView) -> Move:
    strikes = [replace(forms.STRIKE, choices=strikes_of(weapon))] * bool(strikes_of(weapon))
    return Move(
        weapon.name,
        {"action": "attack", "game": "witcher", "attacker": character.name, "weapon": weapon.name},
        "defender",
        defended=True,
        form=_action_form(character, table, *strikes, *forms.WEAPON_MOVE),
        detail=weapon.damage,
        base=_base("actor", Participant(name=character.name, skill_name=weapon.skill, modifier=weapon.accuracy), table),
    )


def spell_moves(character: Character, table: TableView) -> Iterator[Move]:
    """Yields a move for each spell that the fighter has the stamina for."""
    stamina = table.left(character.name, "stamina")
    for spell in (each for each in character.spells if stamina is None or each.cost <= stamina):
        most = min(spell.max_cost or 0, 100 if stamina is None else stamina)
        power = replace(forms.POWER, least=spell.cost, most=most, usual=tuple(range(spell.cost, most + 1))[:10])
        aimed = spell.targets != "self" and bool(spell.damage or spell.status or spell.defence)
        yield Move(
            f"{spell.name} ✦" if spelled(spell.name, (each.name for each in character.weapons)) else spell.name,
            {"action": "cast", "game": "witcher", "caster": character.name, "spell": spell.name, "stamina": spell.cost},
            "targets" if aimed else None,
            MAX_TARGETS if spell.targets == "several" else 1,
            target_is_list=True,
            defended=aimed and spell.targets == "one" and _is_dodged(spell),
            form=_action_form(character, table, *[power] * (most > spell.cost), forms.DC, harms=bool(spell.damage)),
            detail=spell.damage or "",
            base=_base(
                "actor", Participant(name=character.name, skill_name=spell_skill(character, spell, table)), table
            ),
        )


def _is_dodged(spell: Spell) -> bool:
    return fold(spell.defence or "") in DEFENCE_NAMES


def _open_defences(character: Character, table: TableView, *, in_reach: bool) -> dict[Defence, int]:
    """Returns the defences that a fighter can roll now, with what each adds to the die.

    Blocking takes a weapon, and parrying an attacker `in_reach` too. A throwaway enemy's numbers would all be alike.
    """
    if statuses.is_helpless(table.condition_of(character.name)):
        return {}
    armed, has_sheet = bool(melee_weapons(character)), character.base is None
    offered = {"dodge": True, "reposition": has_sheet, "block": has_sheet and armed, "parry": armed and in_reach}
    bases = {
        each: _base("defender", Participant(name=character.name), table, each) for each in DEFENCES if offered[each]
    }
    return {each: base for each, base in bases.items() if base is not None}


def _in_reach(skill: str | None) -> bool:
    return VOCABULARY.skill(skill or "") not in (*RANGED, "spell casting")


def defences(character: Character, move: Move, table: TableView) -> tuple[Move, ...]:
    """Returns the answers to a weapon's or a spell's move. A spell's own defence is first."""
    command = move.command
    actor = table.find(command.get("attacker") or command.get("caster") or "")
    weapon = actor and next((each for each in actor.weapons if each.name == command.get("weapon")), None)
    spell = actor and next((each for each in actor.spells if each.name == command.get("spell")), None)
    usual = DEFENCE_NAMES.get(fold(spell.defence or "")) if spell else "dodge"
    offered = (
        _open_defences(character, table, in_reach=not spell and _in_reach(weapon.skill if weapon else None))
        if usual
        else {}
    )
    return tuple(
        Move(f"defence.{each}", {"defence": each}, form=forms.DEFENCE_MOVE, base=offered[each])
        for each in sorted(offered, key=lambda each: each != usual)
    )


def answers(check: OpposedCheck, table: TableView) -> tuple[Move, ...]:
    """Returns the `defend` commands for a waiting attack."""
    side, character = check.defender, table.find(check.defender.name)
    if character is None or side.fixed is not None or not (check.defence or could_be_a_defence(side, check.actor)):
        return ()
    dodges = VOCABULARY.skill(side.skill_name or "dodge") == "dodge"
    now = check.defence or ("dodge" if dodges else None)
    in_reach = _in_reach(check.actor.skill_name) and not (check.blow and check.blow.magic)
    form = forms.ANSWER if table.left(character.name, "luck") or side.luck else ()
    return tuple(
        Move(f"defence.{each}", {"action": "defend", "defence": each}, form=form, base=base, chosen=each == now)
        for each, base in _open_defences(character, table, in_reach=in_reach).items()
    )
