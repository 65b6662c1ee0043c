"""Initiative, passing the turn, and what happens as a turn starts."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from rules.engine import journal
from rules.engine.characters import condition, effects, identity, initiative, roster
from rules.engine.characters.identity import NO_SHEET, id_of
from rules.engine.checks import calls, retract
from rules.engine.journal import Entry
from rules.engine.table import Table
from rules.engine.transition import Transition
from tower_core.errors import RefusedError
from tower_core.i18n.catalogue import phrase
from tower_core.messages import commands as c
from tower_core.messages.checks import Check
from tower_core.messages.outcomes import Effect
from tower_core.messages.setup import Character
from tower_core.messages.state import Initiative
from tower_core.party import TableView, find, spelled
from tower_core.plugins.guard import GameError, wrap_game_errors


def call_initiative(transition: Transition, command: c.CallInitiative) -> None:
    """Enters the totals given, and calls an initiative roll for each character named."""
    games, setup = transition.games, transition.table.setup
    if not (command.names or command.totals):
        raise RefusedError("invalid", "names: say who rolls, or give totals")
    for name, total in command.totals.items():
        sheet = find(name, setup.characters)
        entry = Initiative(
            name=sheet.name if sheet else name, character=sheet and sheet.id, total=total, secret=command.secret
        )
        initiative.enter(transition, entry)
    for number, name in enumerate(command.names, 1):
        sheet = TableView(setup.characters).character(name)
        if (game := games.played(setup, sheet)) is None:
            raise GameError(f"{sheet.name}'s game is not installed")
        with wrap_game_errors(game):
            own = game.initiative(sheet, condition.view(transition, game)).model_copy(update={"secret": command.secret})
        check, rolls = games.called_by(game.id, own), command.rolls if number == 1 else ()
        calls.enqueue(transition, f"{command.id}.{number}", check, rolls, purpose="initiative")


def pass_turn(transition: Transition, command: c.PassTurn) -> None:
    if not (fighters := initiative.order(transition.table)):
        raise RefusedError("not_now", phrase("turn.no_fight"))
    now = fighters[initiative.turn_index(transition.table, fighters)].name
    if command.after and not spelled(command.after, [now]):
        raise RefusedError("not_now", phrase("turn.passed", name=now))
    for attempt in transition.play.queue:
        if attempt.offered and not attempt.has_dice and not transition.play.question:
            retract.cancel(transition, attempt)
    if command.target is None:
        initiative.pass_to_next(transition)
    elif fighter := next((each for each in fighters if spelled(command.target, [each.name])), None):
        initiative.give_turn(transition, fighter, transition.play.round)
    else:
        raise RefusedError("not_found", phrase("turn.not_in_order", name=command.target))


def _start_of_turn(
    transition: Transition, sheet: Character, entry: Entry, *, public: bool
) -> tuple[list[Effect], list[Effect], list[Check]]:
    """Returns a turn's effects, the statuses that run out, and its checks: truly, or as far as the public knows."""
    if (game := transition.games.played(transition.table.setup, sheet)) is None:
        return [], [], []
    table = condition.view(transition, game, cast={sheet.name: id_of(sheet)}, before=entry.position, public=public)
    table = replace(table, situation=replace(table.situation, turn=sheet.name, round=entry.round))
    with wrap_game_errors(game):
        after = game.start_turn(table.character(sheet.name), table)
        checks = [transition.games.called_by(game.id, each) for each in after.checks]
    ending = [Effect.end(sheet.name, each) for each in table.condition_of(sheet.name).statuses if each.rounds == 1]
    return list(after.effects), ending, checks


def _without(these: list[Effect], those: list[Effect]) -> list[Effect]:
    return list((Counter(these) - Counter(those)).elements())


def apply_turn(
    transition: Transition, sheet: Character, entry: Entry, cause: str | None = None
) -> list[tuple[Check, bool]]:
    """Applies the start of a turn, or works an earlier one again. Returns its checks, and whether each is secret.

    The public part comes from the public condition. A second, secret entry makes up the difference.
    """
    seen, seen_ending, seen_checks = _start_of_turn(transition, sheet, entry, public=True)
    true, true_ending, checks = _start_of_turn(transition, sheet, entry, public=False)
    undone = [each.model_copy(update={"amount": -each.amount}) for each in _without(seen, true) if each.amount]
    secret = _without(true, seen) + undone
    if entry.secret:
        seen, seen_ending, secret = true, true_ending, []
    rest = Entry(position=(*entry.position, 0), table=entry.table, secret=True)
    own = identity.home_of(transition, id_of(sheet)).play.journals.get(id_of(sheet), ())
    ending = [] if entry.secret else _without(true_ending, seen_ending)
    for part, made, listed in ((entry, seen, seen + seen_ending), (rest, secret, secret + ending)):
        was = journal.at(own, part.position)
        old = transition.standing(was.outcome if was else None)
        cast = effects.cast_for_effects(transition, listed, {sheet.name: id_of(sheet)})
        if was and _comparable(old.effects if old else ()) == _comparable(listed):
            continue
        if old:
            (retract.retract if listed else retract.void)(transition, old)
        effects.record(transition, "turn", part, cast, made, listed, replaces=old and old.id, cause=cause)
    return [(each, entry.secret or each not in seen_checks) for each in checks]


def _comparable(made: Iterable[Effect]) -> list[Effect]:
    return [each.model_copy(update={"name": "", "private": False}) for each in made]


def _current_fighter(table: Table, *, public: bool) -> tuple[Initiative, Character] | None:
    """Returns the initiative entry and the sheet of the fighter whose turn it is, or None if it has no sheet."""
    fighters = initiative.order(table, public=public)
    fighter = fighters[initiative.turn_index(table, fighters)] if fighters else None
    return next(((fighter, each) for each in table.setup.characters if fighter and each.id == fighter.character), None)


def _first_fighter(table: Table, *, public: bool) -> Character | None:
    """Returns the fighter who has a fight's first turn. None while initiative is being rolled, or after that turn."""
    waiting = (each for each in table.play.queue if not (public and each.check.secret))
    if table.play.turn or any(each.purpose == "initiative" for each in waiting):
        return None
    return found[1] if (found := _current_fighter(table, public=public)) else None


def start_first_turn(transition: Transition) -> None:
    """Applies the statuses of the fighter who has just become first in a new fight's order.

    A fighter with no statuses keeps its turn unstarted, since a later initiative may still come ahead of it.
    The first in the public order starts too, or the wait would tell of a secret initiative.
    """
    for public in (True, False):
        if (first := _first_fighter(transition.table, public=public)) is None:
            continue
        before = _first_fighter(transition.before, public=public)
        is_new = before is None or before.id != first.id
        if is_new and condition.condition_of(transition.games, transition.table, first).statuses:
            start_turn(transition, public=public)


def start_turn(transition: Transition, *, public: bool = False) -> None:
    """Starts the turn of the fighter who has just been given it, in the true order or the public one.

    A fighter's turn starts once in a round.
    """
    table, play = transition.table, transition.play
    if (found := _current_fighter(table, public=public)) is None:
        return
    fighter, sheet = found
    marks = [each for each in play.journals.get(id_of(sheet), ()) if each.kind in ("turn", "end_encounter")]
    if marks and (marks[-1].table, marks[-1].round) == (table.id, play.round):
        return
    entry = Entry(
        position=transition.next_position(), table=table.id, kind="turn", round=play.round, secret=fighter.secret
    )
    for number, (check, secret) in reversed(list(enumerate(apply_turn(transition, sheet, entry), 1))):
        # A check that is refused must not keep the turn from passing.
        with suppress(RefusedError):
            called = check.model_copy(update={"secret": check.secret or secret})
            calls.enqueue(
                transition, f"{transition.id}.turn.{number}", called, first=True, concealed=secret, offered=True
            )


def end_encounter(transition: Transition, _command: c.EndEncounter) -> None:
    """Ends the fight: its order, its throwaway enemies, its counters and the statuses that count rounds."""
    games, table, play = transition.games, transition.table, transition.play
    play.initiative, play.turn, play.round, play.pairings = (), None, 1, ()
    play.journals = {key: own for key, own in play.journals.items() if not key.startswith(NO_SHEET)}
    roster.set_sheets(transition, (each for each in table.setup.characters if each.base is None))
    fought = [each for each in table.setup.characters if each.id in play.journals]
    ending = [
        Effect.end(each.name, status)
        for each in fought
        for status in condition.condition_of(games, table, each, public=True).statuses
        if status.rounds
    ]
    entry = Entry(position=transition.next_position(), table=table.id, kind="end_encounter")
    effects.record(transition, "end_encounter", entry, {each.name: id_of(each) for each in fought}, (), ending)
    transition.forget_undo()
