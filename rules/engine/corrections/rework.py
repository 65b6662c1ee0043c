"""Working later sums and turns out again after an earlier roll has changed. Later verdicts stand."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from rules.engine.attempt import Attempt
from rules.engine.characters import condition, identity
from rules.engine.checks import prepare, progress, replay, retract, secrets
from rules.engine.encounter import edits, turns
from rules.engine.journal import Entry
from rules.engine.transition import InputScope, Transition
from tower_core.errors import RefusedError
from tower_core.i18n.catalogue import phrase
from tower_core.messages.checks import GameCheck
from tower_core.messages.outcomes import CONDITION, Outcome, Position

MAX_LISTED = 8


def _changed_outcomes(transition: Transition) -> Iterator[tuple[Outcome, Outcome | None]]:
    """Yields each outcome that this input has replaced or voided, and its replacement."""
    for result in list(transition.results):
        made = result if isinstance(result, Outcome) else result.roll
        voided = None if isinstance(result, Outcome) or result.type != "void" else result.target
        old_id = made.replaces if made else voided
        if old_id and (logged := transition.history.outcome(old_id)) and logged.outcome.kind != CONDITION:
            yield logged.outcome, made


def _follow_applications(transition: Transition, old: Outcome, new: Outcome | None) -> None:
    """Changes the damage or healing that a roll's total was applied as."""
    position = replay.origin_of(transition, old).position
    journals = [each for table in transition.tables() for each in table.play.journals.items()]
    for character_id, entries in journals:
        for entry in (each for each in entries if each.applies and each.applies.roll == position):
            there, sheet = transition.at(entry.table), identity.sheet_of(transition, character_id)
            record = there.standing(entry.outcome)
            if sheet is None or (new and record and (new.total, new.secret) == (old.total, old.secret)):
                continue
            if record:
                (retract.retract if new else retract.void)(there, record)
                transition.forget_undo()
                if new and new.secret and not record.secret:
                    secrets.seal(there, [record.id], ())
            edits.record_application(there, sheet, entry, new, replaces=record and record.id, cause=old.id)


def _rework_sum(transition: Transition, entry: Entry, cause: str | None) -> None:
    if (old := transition.standing(entry.outcome)) is None:
        return
    attempt = replay.reopen(transition, old)
    again = prepare.reread(transition, attempt, entry.position)
    if transition.games.typed(again.check) == transition.games.typed(attempt.check):
        return
    again = replay.with_dice_of(transition.referee, again, old)
    retract.retract(transition, old)
    prepare.pay_again(transition, again)
    progress.finish(transition, replace(again, replaces=old.id, cause=cause).marked("reworked"), old)
    transition.forget_undo()
    new = transition.standing(again.id)
    if new and (then := _final_total(old)) != _final_total(new):
        name, table = new.target_name or new.actor.name, transition.table.id
        transition.notices.append(
            phrase("condition.reworked", then=then, now=_final_total(new), name=name, table=table, id=new.id)
        )


def _final_total(outcome: Outcome) -> int | None:
    return outcome.steps[-1].result if outcome.steps else outcome.total


def _next_to_rework(transition: Transition, done: Position) -> tuple[str, Entry] | None:
    """Returns the first sum or turn after `done` that comes after a change to its character."""
    found = [
        (character_id, entry)
        for character_id, since in transition.scope.amended.items()
        for entry in identity.home_of(transition, character_id).play.journals.get(character_id, ())
        if entry.kind in ("sum", "turn") and entry.position > max(since, done)
    ]
    return min(found, key=lambda each: each[1].position, default=None)


def rework(transition: Transition) -> None:
    """Works out again, in order, every later sum and turn of the characters whose past this input has changed."""
    rulings = list(_changed_outcomes(transition))
    for old, new in rulings:
        _follow_applications(transition, old, new)
    backdated = (
        each.id
        for each in transition.outcomes()
        if each.origin and each.origin.position[0] < transition.history.next_seq()
    )
    cause = rulings[0][0].id if rulings else next(backdated, None)
    rework_again(transition, cause)
    if cause:
        _list_later_rolls(transition)


def rework_again(transition: Transition, cause: str | None) -> None:
    """Works out the sums and turns that come after a change. Those that come to the same are left alone."""
    done: Position = ()
    while found := _next_to_rework(transition, done):
        character_id, entry = found
        done, there = entry.position, transition.at(entry.table)
        made = len(there.results)
        # A game that has gone or changed can't work its sums again; they stand.
        with suppress(RefusedError):
            if entry.kind == "sum":
                _rework_sum(there, entry, cause)
            elif sheet := identity.sheet_of(transition, character_id):
                turns.apply_turn(there, sheet, entry, cause)
        if len(there.results) > made:
            transition.forget_undo()


def _resolved(transition: Transition, attempt: Attempt) -> GameCheck | None:
    """Returns a check as it would be filled in at its position, or None if it would be refused."""
    games, sent = transition.games, attempt.sent or attempt.check
    with suppress(RefusedError):
        game = games.game_of(sent)
        table = condition.view(transition, game, attempt.options, attempt.cast, attempt.position)
        return games.resolve(game, games.typed(sent, game), table).check
    return None


def _differing_rolls(transition: Transition) -> Iterator[Outcome]:
    """Yields a table's later rolls that stand, but would now be filled in with other numbers."""
    scope, amended = transition.scope, transition.scope.amended
    unchanged = {**scope.hall, **{name: each.before for name, each in scope.transitions.items()}}
    before = Transition.begin(
        transition.before, transition.id, transition.history, InputScope(scope.now, scope.referee, unchanged)
    )
    for logged in transition.history.after(min(amended.values())[0]):
        roll = logged.outcome
        stands = not (logged.void or logged.replaced_by or roll.id in transition.retracted)
        if not (stands and roll.origin and roll.origin.sent):
            continue
        known = transition.games.check_type(roll.kind, roll.game)
        met = any(amended[each] < roll.origin.position for each in roll.origin.cast.values() if each in amended)
        if met and known and not known.reworked:
            attempt = replay.reopen(transition, roll)
            if _resolved(before, attempt) != _resolved(transition, attempt):
                yield roll


def _list_later_rolls(transition: Transition) -> None:
    """Adds a notice for each later roll whose numbers would have differed."""
    if not transition.scope.amended:
        return
    rolls = [
        (each.table.id, roll) for each in list(transition.scope.transitions.values()) for roll in _differing_rolls(each)
    ]
    for table, roll in rolls[:MAX_LISTED]:
        what = roll.label or roll.actor.skill_name or roll.receipt
        notice = phrase(
            "condition.later_roll", name=roll.actor.name, what=what, total=roll.total, table=table, id=roll.id
        )
        transition.notices.append(notice)
    if len(rolls) > MAX_LISTED:
        transition.notices.append(phrase("condition.more_rolls", count=len(rolls) - MAX_LISTED))
