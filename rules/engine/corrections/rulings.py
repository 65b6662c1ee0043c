"""The commands `correct`, `void` and `undo`. Each adds to the log, and changes no entry."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rules.engine.attempt import Attempt
from rules.engine.characters import identity
from rules.engine.checks import prepare, progress, replay, retract, secrets
from rules.engine.corrections import rework
from rules.engine.event.rounds import present_round, round_key
from rules.engine.throws.answers import typed
from rules.engine.throws.labels import was_misread
from rules.engine.transition import Transition
from tower_core.errors import RefusedError
from tower_core.i18n.catalogue import phrase
from tower_core.messages import commands as c
from tower_core.messages.outcomes import CONDITION, Landed, Outcome


def _target(transition: Transition, outcome_id: str) -> Outcome:
    outcome = transition.require_standing(outcome_id)
    if any(outcome.id in each.claims for each in transition.play.queue):
        raise RefusedError("not_now", phrase("dice.claimed"))
    return outcome


def _corrected(outcome: Outcome, old: Sequence[Landed], role: c.Role, command: c.Correct) -> list[Landed]:
    """Returns a side's corrected dice. A die that stays as it was keeps its source, and a misread one its photo."""
    given = {"actor": command.dice, "defender": command.defender_dice}
    if (new := given[role]) is None:
        return list(old)
    sides = replay.sides(outcome)
    before = [die for side in sides.values() for die in side.dice]
    after = [die for each, side in sides.items() for die in given[each] or side.dice]
    dice = [typed(die, command.id) for die in new]
    for index, (was, now) in enumerate(zip(old, new, strict=False)):
        if (was.kind, was.face) == (now.kind, now.face):
            dice[index] = was
        elif was_misread(was, now, before, after):
            dice[index] = dice[index].model_copy(update={"photo": was.photo, "answer": command.id})
    return dice


def _reopened(transition: Transition, old: Outcome, command: c.Correct) -> Attempt:
    """Returns the corrected check, paid for, before any die. A new check meets what the old one met."""
    attempt = replay.reopen(transition, old)
    if command.check is None:
        prepare.pay_again(transition, attempt)
    elif attempt.free:
        raise RefusedError("not_now", phrase("refused.free_roll_has_no_check"))
    else:
        given = command.check.model_dump(include={"secret", "hidden"}, exclude_unset=True)
        owner = transition.games.owner("kind", command.check.kind, command.check.game, old.game)
        kept = {"secret": attempt.check.secret, "hidden": attempt.check.hidden, "game": owner and owner.id}
        # It may name its characters as the old outcome does, or as they are called now.
        logged = {
            name: each for name, each in replay.origin_of(transition, old).cast.items() if name not in attempt.cast
        }
        sent = identity.renamed(
            command.check.model_copy(update=kept | given), logged, identity.current_names(transition, logged)
        )
        players = {attempt.name(role): attempt.player(role) for role in attempt.roles}
        attempt = prepare.begin_again(transition, attempt, sent)
        own = {role: players.get(attempt.name(role), attempt.player(role)) for role in attempt.roles}
        concealed = sent.secret and (attempt.concealed or attempt.follows is not None)
        attempt = replace(attempt, actor_player=own["actor"], defender_player=own.get("defender"), concealed=concealed)
    marks = tuple(dict.fromkeys(mark for mark in (*old.marks, *attempt.marks) if mark != "unfinished"))
    return replace(attempt, replaces=old.id, marks=marks).marked("corrected")


def _may_not_wait(transition: Transition, attempt: Attempt) -> bool:
    """Whether a ruling's roll must not wait for the table's next throw.

    That is so if the ruling brings its own dice, if the roll's round is over, or if its characters have been reseated.
    """
    if transition.scope.further_dice is not None:
        return True
    history, earlier = transition.history, attempt.follows or attempt.replaces
    while earlier and not (logged := history.outcome(earlier) or history.outcome_of_check(earlier)):
        made = transition.standing(earlier)
        earlier = (made.follows or made.replaces) if made else None
    if not earlier or not logged or not (logged.event or logged.round):
        return False
    elsewhere = (each for each in attempt.cast.values() if each not in transition.table.names)
    reseated = any(identity.is_present(transition, each) for each in elsewhere)
    return reseated or round_key(logged.event, logged.round) != present_round(transition.table)


def _with_further_dice(transition: Transition, attempt: Attempt) -> Attempt:
    """Finishes a roll with the dice that its ruling has brought. Raises, naming the next die, if they run out."""
    dice, referee = transition.scope.further_dice or [], transition.referee
    while prompts := referee.needs(attempt):
        if not dice:
            wanted = next(iter(prompts[0].pool), None)
            why = phrase("ruling.needs_dice", name=prompts[0].name or "—", kind=wanted.kind if wanted else "d10")
            raise RefusedError("needs_dice", why)
        attempt = attempt.fed(referee.in_turn(attempt, [dice.pop(0)]))
    return attempt


def complete(transition: Transition) -> None:
    """Finishes the follow-ups that a ruling has set off, where they must not take the table's next die."""

    def unfinished() -> Iterator[tuple[Transition, Attempt]]:
        for there in list(transition.scope.transitions.values()):
            waited = {each.id for each in there.before.play.queue}
            new = (each for each in there.play.queue if each.id not in waited)
            yield from ((there, each) for each in new if _may_not_wait(there, each))

    while transition.scope.ruled and (found := next(unfinished(), None)):
        progress.finish(found[0], _with_further_dice(*found))
        rework.rework_again(transition, transition.scope.ruled)
    if transition.scope.further_dice:
        raise RefusedError("dice_do_not_fit", phrase("ruling.spare_dice"))


def _begin_ruling(transition: Transition, command: c.Correct | c.Void) -> None:
    transition.scope.ruled = transition.require_standing(command.target).id
    if command.further_dice is not None:
        transition.scope.further_dice = [typed(die, command.id) for die in command.further_dice]


def correct(transition: Transition, command: c.Correct) -> None:
    """Replaces an outcome with one that takes its position among the changes to characters."""
    if not (command.dice or command.defender_dice or command.check):
        raise RefusedError("invalid", "a correction needs dice, defender_dice or check")
    old = _target(transition, command.target)
    if old.kind == CONDITION:
        raise RefusedError("not_now", phrase("condition.no_total"))
    _begin_ruling(transition, command)
    retract.retract(transition, old)
    attempt = _reopened(transition, old, command)
    if command.defender_dice and "defender" not in attempt.roles:
        raise RefusedError("dice_do_not_fit", "that check has no defender")
    for role in attempt.roles:
        side = replay.sides(old).get(role)
        kept = side.dice if side and attempt.participant(role).fixed is None else ()
        dice = _corrected(old, kept, role, command)
        attempt = attempt.fed(transition.referee.in_turn(attempt, dice, role))
        still_stands = side and side.stood and dice == list(kept)
        if still_stands and any(each.can_stand for each in transition.referee.needs(attempt)):
            attempt = transition.referee.stand(attempt, role)
    transition.forget_undo()
    if (attempt.check.secret and not old.secret) or (attempt.check.hidden and not (old.secret or old.hidden)):
        secrets.seal_corrected(transition, old, whole=attempt.check.secret)
    if _may_not_wait(transition, attempt):
        # The present round's free rolls are none of its business.
        free, spare, free_at = transition.play.free, transition.play.spare, transition.table.free_at
        attempt = _with_further_dice(transition, attempt)
        if not attempt.free:
            transition.play.queue = (attempt, *transition.play.queue)
        progress.keep(transition, attempt, old)
        transition.play.free, transition.play.spare, transition.table.free_at = free, spare, free_at
        return
    finished = not transition.referee.waiting(attempt)
    if not finished:
        # The table now waits for a real throw, and the wrong result must not stand meanwhile.
        retract.void(transition, old)
    progress.close_free_roll(transition)
    if not attempt.free:
        transition.play.queue = (attempt, *transition.play.queue)
    progress.keep(transition, attempt, old if finished else None)


def void(transition: Transition, command: c.Void) -> None:
    _begin_ruling(transition, command)
    retract.void(transition, _target(transition, command.target))
    transition.forget_undo()


def undo(transition: Transition, command: c.Undo) -> None:
    points = transition.table.undo
    if not points or points[-1].id != command.target:
        raise RefusedError("not_now", phrase("dice.undo_too_late"))
    transition.emit("undo", target=command.target)
    retract.undo_last(transition)
