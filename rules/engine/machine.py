"""A table's state machine: a table and an input go in, a new table and what happened come out. No I/O, no clock."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from rules.engine import game_commands, setup
from rules.engine.characters import roster
from rules.engine.checks import calls, progress, waiting
from rules.engine.corrections import rework, rulings
from rules.engine.encounter import edits, turns
from rules.engine.event import entrants, seating, tournament
from rules.engine.referee import Referee
from rules.engine.table import Play, Table, UndoPoint
from rules.engine.throws import answers, routing, witnesses
from rules.engine.transition import History, InputScope, Transition
from tower_core.errors import RefusedError
from tower_core.messages import commands as c
from tower_core.messages.events import DESK
from tower_core.messages.outcomes import CONDITION
from tower_core.messages.public import is_concealed
from tower_core.messages.state import Question
from tower_core.messages.throws import Throw
from tower_core.plugins.guard import GameError
from tower_core.plugins.registry import AnyCommand

UNDO_DEPTH = 8
RECENT = 10


@dataclass(frozen=True)
class Thrown:
    throw: Throw
    has_picture: bool = False

    @property
    def id(self) -> str:
        return self.throw.id


@dataclass(frozen=True)
class Beam:
    id: str


@dataclass(frozen=True)
class Button:
    id: str
    after: str | None


@dataclass(frozen=True)
class Tick:
    """An input that says that time has passed. The daemon sends it when the table `is_due`."""

    id: str


Input = Thrown | Beam | Button | Tick | AnyCommand

_ACTIONS: dict[str, Callable[[Transition, Any], None]] = {
    "check": calls.call,
    "checks": calls.call_many,
    "line": game_commands.call_line,
    "repeat": calls.repeat,
    "attach": calls.attach,
    "defend": calls.defend,
    "cancel": calls.cancel,
    "move": calls.move,
    "conceal": calls.conceal,
    "type": answers.type_dice,
    "stand": answers.stand,
    "rethrow": answers.rethrow,
    "answer": answers.answer,
    "discard": answers.discard,
    "correct": rulings.correct,
    "void": rulings.void,
    "undo": rulings.undo,
    "options": setup.set_options,
    "characters": roster.set_characters,
    "undo_import": roster.undo_import,
    "enemies": roster.add_enemies,
    "condition": edits.set_condition,
    "status": edits.set_status,
    "apply": edits.apply_total,
    "reveal": edits.reveal,
    "initiative": turns.call_initiative,
    "turn": turns.pass_turn,
    "end_encounter": turns.end_encounter,
    "seat": seating.seat,
    "leave": seating.leave,
    "tournament": tournament.set_tournament,
    "event": tournament.set_event,
    "event_characters": entrants.enter_characters,
    "event_remove": entrants.remove,
    "seating": seating.seat_event,
    "undo_seating": seating.undo_seating,
    # Readers come and go outside the log, so the daemon forgets them.
    "forget_reader": lambda _transition, _command: None,
    "remove_table": setup.remove_table,
}


def _free_roll_is_stale(table: Table, now: float) -> bool:
    is_open = table.play.free is not None and table.play.question is None
    return is_open and not witnesses.within(routing.FREE_ROLL_SECONDS, table.free_at, now)


def _beam_is_due(table: Table, now: float) -> bool:
    wait = witnesses.BEAM_SECONDS if table.stuck else witnesses.STUCK_SECONDS
    return table.beam_at is not None and not witnesses.within(wait, table.beam_at, now)


def is_due(table: Table, now: float) -> bool:
    """Whether the table needs a `Tick`: a free roll has gone stale, or the beam's wait is over."""
    return _free_roll_is_stale(table, now) or _beam_is_due(table, now)


def _on_tick(transition: Transition) -> None:
    table = transition.table
    transition.undoable = False
    if _free_roll_is_stale(table, transition.now):
        progress.close_free_roll(transition)
    if _beam_is_due(table, transition.now):
        if table.stuck:
            table.beam_at = None
        else:
            transition.emit("stuck")
        table.stuck = not table.stuck


def _on_button(transition: Transition, button: Button) -> None:
    """Confirms an unsure die, or else calls the last check again at an idle table."""
    play = transition.play
    if button.after not in (None, str(transition.table.turn)):
        return
    if play.question:
        answers.confirm_by_button(transition, play.question)
    elif not play.queue and play.last_call:
        calls.repeat(transition, c.Repeat(id=button.id, action="repeat"))


def _dispatch(transition: Transition, message: Input) -> str:
    """Hands an input to its handler, and returns the input's name for the undo button."""
    if isinstance(message, c.EventCommand) != (transition.table.id == DESK):
        raise RefusedError("invalid", f"an event's commands, and no others, go to {DESK}/command")
    match message:
        case Thrown():
            routing.on_throw(transition, message.throw, message.has_picture)
            return "throw"
        case Beam():
            transition.table.has_beam, transition.table.beam_at, transition.table.stuck = True, transition.now, False
            return "beam"
        case Button():
            _on_button(transition, message)
            return "button"
        case Tick():
            _on_tick(transition)
            return "tick"
    if transition.referee.strict and not isinstance(message, c.GameCommand):
        tournament.enforce(transition.table, message)
    _ACTIONS.get(message.action, game_commands.act)(transition, message)
    transition.table.disputed = False
    return message.action


def _update_waiting(transition: Transition) -> None:
    """Brings the waiting checks up to date, and keeps a free roll or an old question from taking their dice."""
    play = transition.play
    waiting.refresh(transition)
    waiting.finish_undefended(transition)
    if play.queue:
        progress.close_free_roll(transition)
    question = play.question
    if question and question.check_id != (play.queue[0].id if play.queue else None):
        play.question = None
        transition.hold(question)


def _added_or_removed(before: tuple[Question, ...], after: tuple[Question, ...]) -> tuple[Question, ...]:
    was, now = {each.id for each in before}, {each.id for each in after}
    return tuple(each for each in (*before, *after) if (each.id in was) != (each.id in now))


def _list_and_add_undo(transition: Transition, what: str) -> None:
    """Lists what the input made among the recent rolls, and adds an undo point."""
    table, before, outcomes = transition.table, transition.before, transition.outcomes()
    made = tuple(each.id for each in outcomes)
    for each in outcomes:
        listed = "changes" if each.kind == CONDITION else "recent"
        for name in (listed,) if is_concealed(each) else (listed, f"public_{listed}"):
            setattr(table, name, (each.id, *getattr(table, name))[:RECENT])
    if not transition.undoable:
        transition.extend_undo(made)
    elif table.play != before.play or table.held is not before.held:
        held = () if table.held is before.held else _added_or_removed(before.held, table.held)
        table.undo = (*table.undo, UndoPoint(transition.id, what, before.play, made, held))[-UNDO_DEPTH:]


def _roll_changed(before: Play, after: Play) -> bool:
    return (before.queue, before.free, before.question) != (after.queue, after.free, after.question)


def _close(transition: Transition, what: str, reader: str | None) -> None:
    """Ends an input's work at one table. `reader` sent it, if it was a throw."""
    table, before = transition.table, transition.before
    table.removed = what == "remove_table"
    _update_waiting(transition)
    if before.expects_secret_dice:
        table.secret_turn = before.turn
    _list_and_add_undo(transition, what)
    rolled = any(each.kind != CONDITION for each in transition.outcomes())
    if what != "tick" and (rolled or _roll_changed(before.play, table.play) or before.concealing != table.concealing):
        if reader != table.mover:
            table.mover, table.mover_since = reader, before.turn
        table.turn = before.turn + 1
        if table.passed_over is before.passed_over:
            table.passed_over = None


def apply(
    table: Table,
    message: Input,
    now: float,
    history: History,
    referee: Referee,
    hall: Mapping[str, Table] | None = None,
) -> Transition:
    """Returns what an input does, and leaves every table as it was. Raises `RefusedError` if it can't be acted on.

    The result's `scope.transitions` has the other tables of `hall` that it changes.
    """
    transition = Transition.begin(table, message.id, history, InputScope(now, referee, hall or {}))
    try:
        what = _dispatch(transition, message)
        waiting.finish_undefended(transition)
        rework.rework(transition)
        rulings.complete(transition)
        for each in list(transition.scope.transitions.values()):
            if each.turn_passed:
                turns.start_turn(each)
        if what != "undo":
            turns.start_first_turn(transition)
    except GameError:
        if not isinstance(message, Thrown) or message.throw.witness:
            raise
        transition, what = Transition.begin(table, message.id, history, InputScope(now, referee, {})), "throw"
        transition.undoable = False
        transition.hold(routing.as_seen(transition, message.throw, message.has_picture, "game_failed"))
    for each in list(transition.scope.transitions.values()):
        own = each is transition
        _close(each, what if own else "relayed", message.throw.reader if own and isinstance(message, Thrown) else None)
    return transition
