"""The changes that one input makes to a table, and the results that it gives."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Protocol

from rules.engine.attempt import Attempt
from rules.engine.journal import Entry
from rules.engine.referee import Referee
from rules.engine.table import Play, Table
from tower_core.dice import KINDS
from tower_core.errors import Phrase, RefusedError
from tower_core.i18n.catalogue import phrase
from tower_core.messages.outcomes import Event, Landed, Outcome, Position
from tower_core.messages.state import Question
from tower_core.messages.throws import Die, Faces, Source
from tower_core.plugins.registry import Games

MAX_HELD = 1000


class Logged(Protocol):
    """An outcome as the log has it."""

    @property
    def outcome(self) -> Outcome: ...
    @property
    def void(self) -> bool: ...
    @property
    def replaced_by(self) -> str | None: ...
    @property
    def event(self) -> str | None: ...
    @property
    def round(self) -> str | None: ...


class History(Protocol):
    """One table's outcomes before this input."""

    def outcome(self, outcome_id: str) -> Logged | None: ...
    def outcome_of_check(self, check_id: str) -> Logged | None: ...
    def after(self, seq: int) -> Sequence[Logged]: ...
    def at(self, table: str) -> "History": ...
    def next_seq(self) -> int: ...


@dataclass
class InputScope:
    """What one input shares between all the tables that it changes."""

    now: float
    referee: Referee
    hall: Mapping[str, Table]
    """Every table as it was before the input."""
    transitions: dict[str, "Transition"] = field(default_factory=dict)
    """By table, the input's own first."""
    notices: list[Phrase] = field(default_factory=list)
    numbers: Iterator[int] = field(default_factory=count)
    touched: set[str] = field(default_factory=set)
    """The characters whose condition has changed under the checks that wait, by id."""
    amended: dict[str, Position] = field(default_factory=dict)
    """By character id, the earliest position at which its journal has changed."""
    withdrawn: dict[Position, Entry] = field(default_factory=dict)
    ruled: str | None = None
    """The outcome that this input corrects or voids."""
    further_dice: list[Landed] | None = None
    """The dice that a ruling has brought for the rolls that it sets off, and has yet to use."""


@dataclass
class Transition:
    """The changes that one input makes to one table."""

    before: Table
    table: Table
    """Its own copy."""
    id: str
    history: History
    scope: InputScope
    relayed: dict[str, Any] | None = None
    """At any table but the input's own: the command under which the log keeps these changes."""
    results: list[Outcome | Event] = field(default_factory=list)
    through_tower: bool | None = None
    in_sight: Faces | None = None
    """The dice whose faces this input has made certain, for the public feed."""
    undoable: bool = True
    retracted: set[str] = field(default_factory=set)
    """The outcomes that this input has voided or replaced, which the history does not know yet."""
    turn_passed: bool = False
    results_before_seating: int = 0
    """How many of `results` belong to the round that a new seating ends."""

    @classmethod
    def begin(cls, table: Table, input_id: str, history: History, scope: InputScope) -> "Transition":
        scope.transitions[table.id] = cls(table, table.copy(), input_id, history, scope)
        return scope.transitions[table.id]

    @property
    def play(self) -> Play:
        return self.table.play

    @property
    def now(self) -> float:
        return self.scope.now

    @property
    def referee(self) -> Referee:
        return self.scope.referee

    @property
    def games(self) -> Games:
        return self.scope.referee.games

    @property
    def notices(self) -> list[Phrase]:
        return self.scope.notices

    def tables(self) -> Iterator[Table]:
        """Yields every table as it stands now, to read. This one is first."""
        yield self.table
        changed = self.scope.transitions
        for name in {**self.scope.hall, **changed}:
            if name != self.table.id:
                yield changed[name].table if name in changed else self.scope.hall[name]

    def at(self, table: str, relayed: dict[str, Any] | None = None) -> "Transition":
        """Returns the transition of any table, to change it in the same transaction. Undo there stops at this input.

        `relayed` is the command that the other table's log shows for it.
        """
        if table not in self.scope.transitions:
            first = next(iter(self.scope.transitions.values()))
            input_id = f"{first.table.id}/{first.make_id(table)}"
            before = self.scope.hall.get(table) or Table(table)
            other = Transition.begin(before, input_id, self.history.at(table), self.scope)
            other.relayed = (relayed or {"action": "follow", "table": first.table.id, "target": first.id}) | {
                "id": input_id
            }
            other.forget_undo()
            first.forget_undo()
        return self.scope.transitions[table]

    def make_id(self, what: object) -> str:
        """Returns an id that is the same whenever this input is applied."""
        return hashlib.blake2b(f"{self.table.id}/{self.id}/{what}".encode(), digest_size=10).hexdigest()

    def next_id(self) -> str:
        return self.make_id(len(self.results))

    def next_position(self) -> Position:
        """Returns a position after every change to a character so far."""
        return self.history.next_seq(), next(self.scope.numbers)

    def outcomes(self) -> list[Outcome]:
        """Returns the outcomes, free rolls and changes of condition that this input has made so far."""
        return [roll for each in self.results if (roll := each if isinstance(each, Outcome) else each.roll)]

    def standing(self, outcome_id: str | None) -> Outcome | None:
        """Returns the outcome with this id, or the newest of this check, unless it is void or replaced."""
        if outcome_id is None:
            return None
        made = next((each for each in reversed(self.outcomes()) if outcome_id in (each.id, each.check_id)), None)
        if made is None:
            logged = self.history.outcome(outcome_id) or self.history.outcome_of_check(outcome_id)
            made = logged.outcome if logged and not (logged.void or logged.replaced_by) else None
        return made if made and made.id not in self.retracted else None

    def require_standing(self, outcome_id: str) -> Outcome:
        """Returns the logged outcome with this id, or the newest of this check. Raises if it is void or replaced."""
        logged = self.history.outcome(outcome_id) or self.history.outcome_of_check(outcome_id)
        if logged is None:
            raise RefusedError("not_found", phrase("refused.no_outcome", outcome_id=repr(outcome_id)))
        if logged.void or logged.replaced_by:
            why = phrase("roll.void") if logged.void else phrase("roll.replaced", id=logged.replaced_by)
            raise RefusedError("not_now", why)
        return logged.outcome

    def emit(self, what: str, attempt: Attempt | None = None, **fields: Any) -> None:
        """Adds an event. One about a check is as secret as that check."""
        if attempt:
            about = {} if attempt.free else {"check": attempt.id, "name": attempt.name("actor")}
            fields = {**about, "secret": attempt.check.secret, "concealed": attempt.concealed, **fields}
        self.results.append(Event(type=what, id=self.next_id(), **fields))

    def show(self, throw: str, source: Source, dice: Iterable[Die], *, surely_public: bool = False) -> None:
        """Puts a throw's faces in the public feed, unless they may be meant for a secret roll."""
        if self.before.expects_secret_dice and not surely_public:
            return
        read = (die for die in dice if die.kind in KINDS and die.face is not None)
        known = tuple(Die(kind=die.kind, face=die.face, colour=die.colour) for die in read)
        self.in_sight = Faces(throw=throw, source=source, dice=known) if known else None

    def queued(self, check_id: str) -> Attempt:
        """Returns the waiting check with this id. Raises if there is none."""
        for attempt in self.play.queue:
            if attempt.id == check_id:
                return attempt
        raise RefusedError("not_found", phrase("refused.not_waiting", check_id=repr(check_id)))

    def ask(self, question: Question) -> None:
        """Opens a question about the current roll."""
        check, secret = next(iter(self.play.queue), None), self.table.next_die_is_secret
        self.play.question = question.model_copy(update={"check_id": check and check.id, "secret": secret})
        self.emit("question", check, target=question.id, secret=secret)

    def hold(self, question: Question) -> None:
        """Sets a throw aside for a person to assign. Past the limit the oldest leave the list, not the log."""
        self.table.held = (*self.table.held, question)[-MAX_HELD:]
        self.emit("question", target=question.id, secret=question.secret)

    def drop_question(self) -> None:
        if question := self.play.question:
            self.play.question = None
            self.emit("discarded", target=question.id, check=question.check_id, secret=question.secret)

    def forget_undo(self) -> None:
        """Drops every undo point, for changes that an earlier `Play` would contradict."""
        self.table.undo, self.undoable = (), False

    def extend_undo(self, outcomes: tuple[str, ...]) -> None:
        """Makes the newest undo point void these outcomes too."""
        if outcomes and self.table.undo:
            point = self.table.undo[-1]
            self.table.undo = (*self.table.undo[:-1], replace(point, outcomes=point.outcomes + outcomes))
