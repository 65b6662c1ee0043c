"""Keeping the checks that wait in step with their characters' names and condition."""

from contextlib import suppress

from rules.engine.attempt import Attempt
from rules.engine.characters import identity
from rules.engine.checks import prepare, progress, retract
from rules.engine.transition import Transition
from tower_core.errors import RefusedError
from tower_core.party import TooLittleLeftError
from tower_core.plugins.guard import GameError


def _is_stale(transition: Transition, attempt: Attempt) -> bool:
    """Whether the condition has changed under a check: anyone's before its first die, or else a waiting defender's."""
    touched = transition.scope.touched
    if attempt.replaces or attempt.defender:
        return False
    if attempt.actor:
        return "defender" in attempt.roles and identity.id_in(attempt.cast, attempt.name("defender")) in touched
    return not touched.isdisjoint(attempt.cast.values())


def refresh(transition: Transition) -> None:
    """Gives the waiting checks their characters' current names and numbers.

    A check with no die that its game now forbids, such as an action of a fighter who has died, is cancelled.
    """
    play = transition.play
    if transition.table.setup is not transition.before.setup or not transition.undoable:
        play.queue = tuple(identity.with_current_names(transition, each) for each in play.queue)
    stale = [each for each in play.queue if _is_stale(transition, each)]
    for attempt in stale:
        prepare.refund(transition, attempt)
    for attempt in sorted(stale, key=lambda each: each.called):
        try:
            again = prepare.fill_again(transition, attempt, attempt.sent or attempt.check)
        except RefusedError as error:
            if error.code == "not_now" and not (attempt.actor or isinstance(error, TooLittleLeftError)):
                retract.cancel(transition, attempt)
                transition.notices.extend(each for each in error.phrases or () if each not in transition.notices)
            else:
                prepare.pay_again(transition, attempt)
        else:
            play.queue = tuple(again if each is attempt else each for each in play.queue)


def _head_is_done(transition: Transition) -> bool:
    head = next(iter(transition.play.queue), None)
    fixed = head and head.participant("defender").fixed is not None
    return bool(head and fixed and not transition.referee.waiting(head))


def finish_undefended(transition: Transition) -> None:
    """Judges the checks at the head of the queue that a fixed total, such as a helpless defender's, leaves complete."""
    with suppress(GameError):
        while _head_is_done(transition):
            refresh(transition)
            if _head_is_done(transition):
                progress.finish(transition, transition.play.queue[0])
                refresh(transition)
