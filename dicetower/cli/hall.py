"""An organiser's view of every table, over the bus."""

import getpass
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from dicetower.client import CliClient
from dicetower.config import Config
from dicetower.connect import no_such_table, reach
from rules.importers.seating import naturally
from rules.log.dispute import dice_text
from rules.log.export import moment
from rules.log.reader import LogReader
from tower_core.errors import UserError
from tower_core.i18n.catalogue import phrase
from tower_core.messages.commands import Reply
from tower_core.messages.events import DESK, LIST, EventList, EventState
from tower_core.messages.state import State

SHORT_ID = 8


def events_of(client: CliClient) -> EventList:
    return client.read(client.topics.table(DESK, LIST), EventList) or EventList()


class Hall:
    def __init__(self, config: Config, client: CliClient, by: str | None) -> None:
        self._config, self._client, self._by = config, client, by

    def states(self, only: Sequence[str] | None = None) -> list[State]:
        states = self._client.by_table("gm", State)
        if unknown := sorted(set(only or ()) - states.keys()):
            raise no_such_table(unknown[0])
        return [states[table] for table in sorted(set(only or states), key=naturally)]

    def _reply(self, table: str, command: dict[str, Any]) -> Reply:
        reply = self._client.requester.command(table, {**command, "by": self._by})
        if not reply.ok:
            hint = ". Add --reason." if reply.code == "reason_needed" else ""
            raise UserError(f"{'' if table == DESK else f'table {table}: '}{reply.error}{hint}")
        return reply

    def send(self, table: str, **command: Any) -> str | None:
        """Sends a command, and returns the daemon's notice, if any."""
        return self._reply(table, command).notice

    @property
    def events(self) -> EventList:
        return events_of(self._client)

    def event(self, name: str | None) -> EventState:
        """Returns the event of that name, or else the one that was changed last."""
        events = self.events
        if found := events.named(name) if name else next(reversed(events.events), None):
            return found
        known = ", ".join(repr(each.name) for each in events.events if each.name) or "none"
        raise UserError(f"there is no such event. The events are: {known}.")

    def _send_and_print(self, table: str, **command: Any) -> None:
        """Sends a command, and prints what it does, a sentence to a line."""
        reply = self._reply(table, command)
        for each in reply.phrases or ():
            print(phrase(each.key, **each.values), file=sys.stderr)

    def send_to_event(self, **command: Any) -> None:
        self._send_and_print(DESK, **command)

    def seat_table(self, table: str, **seating: Any) -> None:
        self._send_and_print(table, action="seat", **seating)
        print(describe_seats(table, **seating))

    def find_held(self, beginning: str, tables: Sequence[str] | None) -> tuple[State, str]:
        held = [(state, each.id) for state in self.states(tables) for each in state.held]
        found = [pair for pair in held if pair[1] == beginning]
        found = found or [pair for pair in held if beginning and pair[1].startswith(beginning)]
        if not found:
            raise UserError(f"no held throw's id begins {beginning!r}. `dicetower event held` lists them.")
        if len(found) > 1:
            raise UserError(f"several held throws begin {beginning!r}. Give more of the id, or --table.")
        return found[0]

    def save_pictures(self, states: Sequence[State], folder: Path) -> Iterator[str]:
        """Saves the held throws' pictures in a folder, and yields a line that names each file."""
        with LogReader(self._config.data) as log:
            pictured = [(state, each) for state in states for each in state.held if each.has_picture]
            for state, each in pictured:
                entry, jpeg = log.find_input(state.table, each.id), log.picture(state.table, each.id)
                if entry is None or jpeg is None:
                    raise UserError(f"the pictures are not in {log.path}. Run this on the daemon's machine.")
                path = folder / f"{entry.seq}.jpg"
                try:
                    folder.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(jpeg)
                except OSError as error:
                    raise UserError(f"{path} can't be written ({error.strerror}). Name another folder.") from error
                yield f"Throw {_short_id(each.id)}: {path}"


@contextmanager
def connect(config: Config, by: str | None = None) -> Iterator[Hall]:
    with suppress(OSError, KeyError):
        by = by or getpass.getuser()
    with reach(config, "gm", LIST) as client:
        yield Hall(config, client, by)


def waiting_checks(state: State) -> dict[str, str]:
    """Returns each waiting check's actor and kind, by its id."""
    checks = {each.check_id: f"{each.name}, {each.label or each.kind}" for each in state.queue}
    if (current := state.current) and current.check_id:
        return {current.check_id: f"{current.actor.name}, {current.label or current.kind}", **checks}
    return checks


def find_check(state: State, beginning: str | None) -> str:
    waiting = waiting_checks(state)
    if not waiting:
        raise UserError(f"no check is waiting at table {state.table}. Call it first, or use --free.")
    found = [beginning] if beginning in waiting else [each for each in waiting if each.startswith(beginning or "")]
    if len(found) != 1:
        choices = "; ".join(f"{check_id} ({what})" for check_id, what in waiting.items())
        raise UserError(f"say with --check which check of table {state.table} gets the throw: {choices}.")
    return str(found[0])


def describe_seats(table: str, **seating: Any) -> str:
    when = [seating["event"], seating["round"] and f"round {seating['round']}"]
    between = "; " if any("," in name for name in seating["players"]) else ", "
    parts = [", ".join(filter(None, when)), between.join(seating["players"]) or "nobody seated"]
    return f"Table {table}: " + ": ".join(filter(None, parts))


def describe_table(state: State) -> str:
    notes = [state.tournament and "tournament mode", state.held_count and f"{state.held_count} held"]
    return describe_seats(state.table, **dict(state.seating)) + "".join(f" [{note}]" for note in notes if note)


def describe_held(state: State) -> Iterator[str]:
    yield f"Table {state.table}"
    for each in state.held:
        when = moment(each.time).isoformat(" ", "seconds")[:19]
        dice = dice_text([die.model_dump() for die in each.dice])
        picture = ", with a picture" if each.has_picture else ""
        yield f"  throw {_short_id(each.id)}  {dice}  from {each.reader}, logged {when} UTC ({each.doubt}{picture})"
    if state.held_count > len(state.held):
        yield f"  and {state.held_count - len(state.held)} more, which show as these are settled"
    for check_id, what in waiting_checks(state).items():
        yield f"  check {_short_id(check_id)}  {what}"


def _short_id(message_id: str) -> str:
    """Returns the beginning of a random id, or all of any other."""
    return message_id[:SHORT_ID] if re.fullmatch(r"[0-9a-f-]{32,36}", message_id) else message_id
