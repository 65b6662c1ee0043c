"""The tables and their log: each input is decided and written in one transaction, with what it changed."""

import logging
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json

from rules.daemon import inputs
from rules.daemon.inputs import Received
from rules.daemon.timing import Timing
from rules.engine import changes, machine
from rules.engine.referee import Referee
from rules.engine.table import VERSION, Table
from rules.engine.throws import labels
from rules.engine.transition import Transition
from rules.log import chain
from rules.log.entries import Draft, Entry, EntryType
from rules.log.reader import END, TableHistory
from rules.log.store import LogUnwritableError, RollLog
from rules.migrations import events as event_migration
from rules.migrations import tables as migrations
from tower_core.errors import RefusedError
from tower_core.messages.camera import Label
from tower_core.messages.commands import MAX_TABLES, Correct, EventCommand, Reply, Void
from tower_core.messages.events import DESK
from tower_core.messages.outcomes import Event, Outcome, Roll
from tower_core.plugins.guard import GameThread
from tower_core.plugins.registry import Games

logger = logging.getLogger(__name__)

SNAPSHOT_EVERY = 25
"""Inputs; a start after a crash applies the changes since."""

# The throw, command or outcome before them already says as much.
_UNLOGGED_EVENTS = {"called", "die", "explosion", "fumble", "hit", "damage", "fall", "turn", "reveal"}


class Decision(NamedTuple):
    """An input, its reply and what came of it."""

    received: Received
    reply: Reply
    results: Sequence[Outcome | Event] = ()
    """With their places in the log."""
    before: Table | None = None
    """The table as it was, if this input was new and accepted."""
    labelled: bool = False
    """The input has changed what cameras should learn."""


def _draft(
    table: Table, kind: EntryType, entry_id: str, now: float, data: dict[str, Any], players: tuple[str, ...] = ()
) -> Draft:
    event, round_ = table.seating.event, table.seating.round
    return Draft(
        time=now, table=table.id, type=kind, id=entry_id, data=data, event=event, round=round_, players=players
    )


def _players(roll: Roll) -> tuple[str, ...]:
    return tuple(side.player or side.name for side in (roll.actor, roll.defender) if side and side.name)


def _gms_characters(table: Table, outcome: Outcome) -> list[str]:
    """Returns the names in an outcome that are no player's, even if they have left the table since."""
    sheets = {each.id: each for each in (*(former.sheet for former in table.former_sheets), *table.setup.characters)}
    cast = outcome.origin.cast if outcome.origin else {}
    return [name for name, each in cast.items() if each in sheets and not sheets[each].in_party]


class Ledger:
    """Holds the tables, and keeps them equal to what the log says."""

    def __init__(self, log: RollLog, games: Games) -> None:
        self.log, self.games, self._referee = log, games, Referee(games)
        self.game_thread, self._timing = GameThread(), Timing()
        self._unsaved: Counter[str] = Counter()
        self._logged: set[str] = set()
        """The tables that the log's changes add up to. Another's next entry holds all of it."""
        self.not_rebuilt: set[str] = set()
        self.tables = {name: self._rebuild(name) for name in log.tables()}
        if DESK not in self.tables and log.snapshot(DESK):
            self.tables[DESK] = self._rebuild(DESK)
        elif DESK not in self.tables and (desk := event_migration.desk_of(log, self.tables.values())):
            self.tables[DESK], self._unsaved[DESK] = desk, 1
        if self._unsaved.keys() - self._logged:
            with suppress(LogUnwritableError):
                self.save_all(0)

    def record(self, batch: Sequence[Received], now: float, published: int = 0) -> list[Decision]:
        """Decides a batch of inputs and writes it to the disk. After `LogUnwritableError`, none of it has happened."""
        kept = dict(self.tables), set(self._logged)
        try:
            with self.log.transaction():
                decisions = [decision for received in batch for decision in self._decide(received, now)]
                changed = {each.received.table for each in decisions}
                for name in (each for each in changed if self._unsaved[each] >= SNAPSHOT_EVERY):
                    self._save(name)
                self.log.mark_published(published)
        except BaseException:
            self.tables, self._logged = kept
            raise
        return decisions

    def save_all(self, published: int) -> None:
        """Saves a snapshot of each changed table, which makes the next start quick."""
        with self.log.transaction():
            for name in list(self._unsaved):
                self._save(name)
            self.log.mark_published(published)

    def prove_writable(self) -> None:
        with self.log.transaction():
            self.log.save_snapshot("status", 0, VERSION, b"")
            self.log.save_snapshot("status", 0, VERSION, bytes(50_000))

    def _save(self, name: str) -> None:
        if (last := self.log.cause(name, END)) or name == DESK:
            state = changes.dump_whole(self.tables[name]) | {"logged": name in self._logged}
            self.log.save_snapshot(name, last.seq if last else 0, VERSION, to_json(state))
        del self._unsaved[name]

    def _rebuild(self, name: str) -> Table:
        """Rebuilds a table from the log, passing over a damaged snapshot.

        A table that fails starts empty, and is named.
        """
        for snapshot in (*filter(None, [self.log.snapshot(name)]), None):
            try:
                return self._from_log(name, snapshot)
            except Exception:
                logger.exception(
                    "Table %s could not be rebuilt from %s", name, "its snapshot" if snapshot else "the log"
                )
        self.not_rebuilt.add(name)
        self._unsaved.pop(name, None)
        return Table(name)

    def _from_log(self, name: str, snapshot: tuple[int, int, bytes] | None) -> Table:
        """Returns a table from a snapshot and the changes logged since, migrated if it is of an earlier version."""
        last = self.log.cause(name, END)
        seq, version, content = snapshot or (0, VERSION, b"{}")
        if last and last.changes is None and (not snapshot or version == 1):
            self._unsaved[name] = 1
            return migrations.from_inputs(self.log, self.games, name, seq, content, inputs.from_log)
        # The first entry with changes holds all of the table, so a first-version snapshot is not needed.
        state = {} if version == 1 else from_json(content)
        for entry in self.log.inputs(name, seq):
            state = changes.advance(state, entry.changes or [])
            self._unsaved[name] += 1
        if state.get("version") != VERSION:
            self._unsaved[name] += 1
            return migrations.from_version_2(self.log, self.games, state)
        table = changes.TABLE.validate_python(state)
        if state.get("logged", True):
            self._logged.add(name)
        return table

    def _repeated(self, received: Received, earlier: Entry) -> Reply:
        """Returns the reply to an input whose id is logged already."""
        same = (earlier.type, earlier.data) == (received.type, received.data)
        if same and (received.type != "throw" or self.log.picture(received.table, earlier.id) == received.picture):
            return earlier.reply or Reply(id=earlier.id, ok=True)
        return Reply.refusal(earlier.id, "id_conflict", "this id was used for another message at this table")

    def _decide(self, received: Received, now: float) -> list[Decision]:
        """Returns an input's own decision, then those at the other tables that it changed."""
        name, message_id = received.table, received.message.id
        if earlier := self.log.find_input(name, message_id):
            return [Decision(received, self._repeated(received, earlier))]
        if self._is_full(name):
            problem = f"there are {MAX_TABLES} tables already: remove one"
            return [Decision(received, Reply.refusal(message_id, "limit", problem))]
        before = self.tables.setdefault(name, Table(name))
        transition, reply = self._apply(before, received, now)
        if isinstance(received.message, EventCommand) and received.message.dry_run:
            return [Decision(received, reply)]
        decisions = [self._commit(received, before, transition, reply, now)]
        if transition and received.type == "command":
            self.not_rebuilt.discard(name)
        for other in transition.scope.transitions.values() if transition else ():
            if other.relayed:
                relayed = Received(other.table.id, "command", machine.Tick(other.id), other.relayed, relayed=True)
                decisions.append(self._commit(relayed, other.before, other, Reply(id=other.id, ok=True), now))
        return decisions

    def _commit(
        self, received: Received, before: Table, transition: Transition | None, reply: Reply, now: float
    ) -> Decision:
        """Logs an input at one table, with what came of it."""
        changed = labels.changed_by(transition) if transition else []
        seq = self._append_input(received, before, transition, reply, now, changed)
        self._unsaved[before.id] += 1
        self._logged.add(before.id)
        if transition is None:
            return Decision(received, reply)
        self.tables[before.id] = transition.table
        self._timing.note_turn(before, transition.table, received.arrived)
        results = [
            self._append_result(
                before if index < transition.results_before_seating else transition.table, each, seq, now
            )
            for index, each in enumerate(transition.results)
        ]
        return Decision(received, reply, results, before, bool(changed))

    def _is_full(self, name: str) -> bool:
        """Whether `name` would be one table too many."""
        if len(self.tables) < MAX_TABLES or name == DESK or (name in self.tables and not self.tables[name].removed):
            return False
        return sum(not table.removed and table.id != DESK for table in self.tables.values()) >= MAX_TABLES

    def _apply(self, table: Table, received: Received, now: float) -> tuple[Transition | None, Reply]:
        message = received.message
        if isinstance(message, machine.Thrown):
            message = replace(message, throw=self._timing.judge(table, message.throw, received.arrived))
        history = TableHistory(self.log, table.id)
        try:
            apply = partial(machine.apply, table, message, now, history, self._referee, self.tables)
            transition = self.game_thread.run(table.id, apply)
        except RefusedError as error:
            return None, Reply.refusal(message.id, error.code, error)
        except LogUnwritableError:
            raise
        except Exception as error:
            # One table's fault must not stop a hall. The message is still logged, so no throw is lost.
            logger.exception("Table %s could not act on %s", table.id, message.id)
            return None, Reply.refusal(message.id, "internal", f"a fault in dicetower, please report it: {error!r}")
        notice = " ".join(map(str, transition.notices))
        return transition, Reply(
            id=message.id, ok=True, notice=notice or None, phrases=tuple(transition.notices) or None
        )

    def _throwers(self, table: Table) -> tuple[str, ...]:
        """Returns the players whose dice the table is waiting for."""
        if (current := table.play.current) and not current.free:
            with suppress(RefusedError):
                prompts = self.game_thread.run(table.id, partial(self._referee.prompts, current))
                return tuple(current.player(each.side) or each.name for each in prompts if each.name)
        return ()

    def _stamped(self, draft: Draft, about: str | None) -> Draft:
        """Gives a draft the event and round of the earlier roll that it is about."""
        if about and (past := self.log.outcome(draft.table, about) or self.log.outcome_of_check(draft.table, about)):
            draft.event, draft.round = past.event, past.round
        return draft

    def _append_input(
        self,
        received: Received,
        before: Table,
        transition: Transition | None,
        reply: Reply,
        now: float,
        labelled: Sequence[Label],
    ) -> int:
        after = transition.table if transition else before
        draft = _draft(after, received.type, received.message.id, now, received.data)
        was_frozen = before.tournament
        if transition and after.events:
            # At the desk, the event that an input has changed is the last.
            key, record = next(reversed(after.events.items()))
            draft.event, draft.round = record.name, record.round
            was_frozen = key in before.events and before.events[key].tournament
        draft.changes = changes.between(before if before.id in self._logged else None, after)
        if received.wants_reply or not reply.ok:
            draft.reply = reply
        if received.type == "throw":
            current = before.play.current
            draft.players, draft.picture = self._throwers(before), received.picture
            draft.context = {
                "options": self.games.full_options(current.options if current else before.setup.options),
                "tournament": before.tournament,
                "through_tower": transition and transition.through_tower,
            }
            if isinstance(received.message, machine.Thrown) and received.message.throw.age is not None:
                draft.context["age"] = round(received.message.throw.age + time.monotonic() - received.arrived, 3)
        elif transition and received.data.get("action") == "line" and transition.play.last_call:
            called = next(
                (each for each in transition.play.queue if each.id == transition.id), transition.play.last_call
            )
            draft.context = {"check": called.check.model_dump(mode="json", exclude_defaults=True)}
        elif received.type == "command" and was_frozen:
            draft.context = {"tournament": True}
        if transition and transition.in_sight:
            draft.context = (draft.context or {}) | {"faces": transition.in_sight.model_dump(exclude_defaults=True)}
        if labelled:
            draft.context = (draft.context or {}) | {
                "labels": [each.model_dump(mode="json", exclude_defaults=True) for each in labelled]
            }
        if received.relayed:
            draft.context = (draft.context or {}) | {"relayed": True}
        is_ruling = isinstance(received.message, Correct | Void)
        return self.log.append(self._stamped(draft, received.data["target"] if is_ruling else None))[0]

    def _append_roll(self, table: Table, kind: EntryType, outcome: Outcome, now: float) -> Outcome:
        data = outcome.model_dump(mode="json", exclude_defaults=True, exclude={"options"})
        # In full, since a later release may have other defaults.
        data["options"] = outcome.options
        draft = _draft(table, kind, outcome.id, now, data, _players(outcome))
        if gms := _gms_characters(table, outcome):
            draft.context = {"gms": gms}
        seq, digest = self.log.append(self._stamped(draft, outcome.replaces or outcome.follows))
        return outcome.model_copy(update={"seq": seq, "time": now, "receipt": chain.receipt(seq, digest)})

    def _append_result(self, table: Table, result: Outcome | Event, seq: int, now: float) -> Outcome | Event:
        if isinstance(result, Outcome):
            return self._append_roll(table, "outcome", result, now)
        if result.roll:
            roll = self._append_roll(
                table, "condition" if result.type == "condition" else "free_roll", result.roll, now
            )
            return result.model_copy(update={"seq": roll.seq, "roll": roll})
        if result.type not in _UNLOGGED_EVENTS:
            data = result.model_dump(mode="json", exclude_defaults=True)
            draft = _draft(table, "event", result.id, now, data)
            self.log.append(self._stamped(draft, result.target if result.type == "void" else None))
        return result.model_copy(update={"seq": seq})
