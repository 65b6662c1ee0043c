"""Reading the log, from any process or thread, while the daemon writes it."""

import itertools
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from pydantic_core import from_json, to_json

from rules.log import chain, schema
from rules.log.entries import Entry
from rules.log.filters import Filters
from rules.log.schema import DamagedLogError, key
from tower_core.errors import UserError
from tower_core.messages.outcomes import Outcome
from tower_core.messages.public import public_roll

END = 2**63 - 1
CHUNK = 1000
MAX_STORY_INPUTS = 2000
LATER_ROLLS = 200
MAX_ROLL_SPAN = 200_000
"""How many entries after a throw its roll is looked for: half an hour of the busiest hall."""
_STORED = "CAST(body AS BLOB), hash"
_UNSEALED = "NOT EXISTS (SELECT 1 FROM links WHERE links.tbl = rolls.tbl AND target = rolls.id AND kind = 'sealed')"


@dataclass(frozen=True)
class Recorded:
    """A logged roll, and whether it still stands."""

    table: str
    outcome: Outcome
    """The private form. It is marked secret if a secret check has taken its dice."""
    void: bool
    replaced_by: str | None
    event: str | None
    round: str | None

    @property
    def public(self) -> Outcome | None:
        """The outcome's public form, if it has one."""
        return public_roll(self.outcome)


def connect_read_only(path: Path) -> sqlite3.Connection:
    """Opens a log for reading. Raises if the file is not a log, or is a newer one."""

    def attempt(flags: str) -> sqlite3.Connection:
        # Not Path.as_uri: SQLite refuses the host that it gives a Windows network share.
        uri = f"file:///{quote(os.fsencode(path.resolve()).removeprefix(b'/'))}?{flags}"
        connection = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
        try:
            schema.version_of(connection, path)
        except BaseException:
            connection.close()
            raise
        return connection

    try:
        try:
            return attempt("mode=ro")
        except sqlite3.OperationalError:
            # On a read-only or full disk SQLite can't make its side files. Without one there is no writer either.
            journal = path.with_name(path.name + "-wal")
            if journal.exists() and journal.stat().st_size:
                raise
            return attempt("immutable=1")
    except sqlite3.Error as error:
        raise unreadable(path, error) from error


def unreadable(path: Path, error: sqlite3.Error) -> UserError:
    if getattr(error, "sqlite_errorname", "").startswith(
        ("SQLITE_CANTOPEN", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_BUSY")
    ):
        return UserError(f"the log {path} can't be read ({error}). Check the folder's permissions and its disk.")
    return DamagedLogError(path, error)


class LogReader:
    """Queries the log. Each query is fetched whole, so that a slow download never holds up the writer's journal."""

    def __init__(self, folder: Path) -> None:
        """Takes a data folder, or the database itself, such as a backup."""
        self.path = folder if folder.is_file() else folder / schema.FILE_NAME
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """Runs SQL. Only this package knows the schema, and may call it."""
        with self._lock:
            if self._connection is None:
                if not self.path.exists():
                    return []
                self._connection = connect_read_only(self.path)
            try:
                return self._connection.execute(sql, parameters).fetchall()
            except sqlite3.Error as error:
                raise unreadable(self.path, error) from error

    def head(self) -> tuple[int, bytes]:
        """Returns the newest entry's number and hash."""
        rows = self.query("SELECT seq, hash FROM entries ORDER BY seq DESC LIMIT 1")
        return rows[0] if rows else (0, chain.GENESIS)

    def tables(self) -> list[str]:
        # One index seek a table, where DISTINCT would read every row.
        following = "SELECT min(tbl) FROM entries WHERE input_id IS NOT NULL AND tbl >"
        rows = self.query(
            f"WITH RECURSIVE found(name) AS ({following} '' UNION ALL"
            f" SELECT ({following} name) FROM found WHERE name IS NOT NULL) SELECT name FROM found"
        )
        return [name for (name,) in rows if name is not None]

    def entry(self, seq: int) -> Entry | None:
        return self._first_entry(f"SELECT {_STORED} FROM entries WHERE seq = ?", (seq,))

    def find_input(self, table: str, message_id: str) -> Entry | None:
        return self._first_entry(f"SELECT {_STORED} FROM entries WHERE tbl = ? AND input_id = ?", (table, message_id))

    def inputs(self, table: str, after: int) -> Iterator[Entry]:
        sql = f"SELECT {_STORED} FROM entries WHERE tbl = ? AND input_id IS NOT NULL AND seq > ? ORDER BY seq LIMIT ?"
        while entries := self._entries(sql, (table, after, CHUNK)):
            yield from entries
            after = entries[-1].seq

    def commands(self, table: str, action: str) -> list[Entry]:
        """Returns a table's accepted commands of one action, oldest first."""
        sql = f"SELECT {_STORED} FROM entries WHERE tbl = ? AND input_id IS NOT NULL AND instr(body, ?) ORDER BY seq"
        found = self._entries(sql, (table, f'"action":"{action}"'))
        return [each for each in found if each.data.get("action") == action and (not each.reply or each.reply.ok)]

    def picture(self, table: str, throw_id: str) -> bytes | None:
        sql = "SELECT jpeg FROM pictures WHERE seq = (SELECT seq FROM entries WHERE tbl = ? AND input_id = ?)"
        rows = self.query(sql, (table, throw_id))
        return rows[0][0] if rows else None

    def bodies(self, filters: Filters | None = None) -> Iterator[tuple[chain.Body, bytes]]:
        """Yields each matching entry as stored, with its hash: oldest first, up to the head at the time of the call."""
        filters = filters or Filters()
        last = self.head()[0]
        sql = f"SELECT {_STORED} FROM entries WHERE seq > ?1 AND seq <= ?2 AND (?3 IS NULL OR tbl = ?3) ORDER BY seq"
        for after in range(0, last, CHUNK):
            for stored, digest in self.query(sql, (after, min(after + CHUNK, last), filters.table)):
                try:
                    body = from_json(stored)
                except ValueError as error:
                    raise DamagedLogError(self.path, f"an entry after {after} is not JSON") from error
                if filters.match(body):
                    yield body, digest

    def outcome(self, table: str, outcome_id: str, before: int | None = None) -> Recorded | None:
        """Returns an outcome or a free roll; with `before`, as things stood before that entry."""
        return self._newest("tbl = ? AND id = ?", (table, outcome_id), before)

    def outcome_of_check(self, table: str, check_id: str, before: int | None = None) -> Recorded | None:
        return self._newest("tbl = ? AND check_id = ?", (table, check_id), before)

    def roll_fed_by(self, table: str, input_id: str, seq: int) -> Recorded | None:
        """Returns the first roll that has a die of the input with this id and number."""
        later = "SELECT seq FROM rolls WHERE seq > ?1 AND seq < ?1 + ?2 AND +tbl = ?3 ORDER BY seq LIMIT ?4"
        sql = f"SELECT {_STORED} FROM ({later}) CROSS JOIN entries USING (seq) WHERE instr(body, ?5) LIMIT 1"
        entry = self._first_entry(
            sql, (seq, MAX_ROLL_SPAN, table, LATER_ROLLS, f'"throw":{to_json(input_id).decode()}')
        )
        return self.recorded(entry) if entry else None

    def holds_secrets(self) -> bool:
        """Whether any entry is about a secret or hidden roll."""
        marked = " OR ".join(f"""instr(body, '"{mark}":true')""" for mark in ("secret", "hidden"))
        return bool(self.query(f"SELECT 1 FROM entries WHERE {marked} LIMIT 1"))

    def by_receipt(self, text: str) -> Recorded | None:
        noted = chain.parse_receipt(text)
        if noted is None:
            return None
        rows = self.query("SELECT hash FROM entries WHERE seq = ?", (noted.seq,))
        return self._newest("seq = ?", (noted.seq,), None) if rows and noted.matches(rows[0][0]) else None

    def history(self, filters: Filters | None = None, before: int | None = None, limit: int = 50) -> list[Recorded]:
        """Returns a page of rolls, newest first. For the next page, pass the last roll's `outcome.seq` as `before`."""
        filters = filters or Filters()
        terms = {
            "seq < ?": END if before is None else max(0, min(before, END)),
            # The plus keeps SQLite off the index by id, with which it would sort the table's every roll.
            "+tbl = ?": filters.table,
            "event = ?": key(filters.event),
            "round = ?": key(filters.round),
            "time >= ?": filters.since,
            "time < ?": filters.until,
            "verdict = ?": filters.verdict,
            "quality = ?": filters.quality,
            "instr(names, ?)": filters.player and key(filters.player),
        }
        used = {term: value for term, value in terms.items() if value is not None and value != ""}
        unsealed = [_UNSEALED] if filters.verdict or filters.quality else []
        found = f"SELECT seq FROM rolls WHERE {' AND '.join([*used, *unsealed])} ORDER BY seq DESC LIMIT ?"
        sql = f"SELECT {_STORED} FROM entries WHERE seq IN ({found}) ORDER BY seq DESC"
        return [self.recorded(entry) for entry in self._entries(sql, (*used.values(), max(0, limit)))]

    def history_for(
        self, sees_secrets: Callable[[str], bool], filters: Filters, before: int | None = None, limit: int = 50
    ) -> list[Recorded]:
        """Returns `history`, in public form for the tables whose secrets the reader may not see.

        There, a search by name never finds a secret roll by its other side.
        """
        found: list[Recorded] = []
        while len(found) < limit and (page := self.history(filters, before, limit)):
            for each in page:
                if sees_secrets(each.table):
                    found.append(each)
                elif (public := each.public) and filters.match_any(_names(public)):
                    found.append(replace(each, outcome=public))
            if len(page) < limit:
                break
            before = page[-1].outcome.seq
        return found[:limit]

    def after(self, table: str, seq: int, limit: int, *, only_checks: bool = False) -> list[Entry]:
        """Returns a table's rolls, voids, sealings and inputs with `faces` after an entry, oldest first."""
        has_faces = "json_extract(CAST(body AS TEXT), '$.context.faces') IS NOT NULL"
        sources = {
            "rolls": "check_id IS NOT NULL" if only_checks else "1",
            "links": "kind IN ('void', 'sealed')",
            "entries INDEXED BY inputs_in_order": f"input_id IS NOT NULL AND {has_faces}",
        }
        found = " UNION ".join(
            f"SELECT * FROM (SELECT seq FROM {name} WHERE seq > ?1 AND tbl = ?2 AND {wanted} ORDER BY seq LIMIT ?3)"
            for name, wanted in itertools.islice(sources.items(), 1 if only_checks else None)
        )
        return self._entries(
            f"SELECT {_STORED} FROM entries WHERE seq IN ({found}) ORDER BY seq LIMIT ?3", (seq, table, limit)
        )

    def is_sealed(self, table: str, target: str, before: int = END) -> bool:
        return any(kind == "sealed" for _, kind, _ in self._links(table, target, before))

    def standing(self, table: str, outcome_id: str, before: int = END) -> tuple[bool, str | None]:
        """Returns whether a roll is void, and the id of the outcome that replaced it."""
        void, replaced_by = False, None
        for _, kind, source in self._links(table, outcome_id, before):
            if kind == "void":
                void = True
            elif kind == "replaces" or (kind == "claims" and not self.standing(table, source, before)[0]):
                replaced_by = source
        return void, replaced_by

    def cause(self, table: str, seq: int) -> Entry | None:
        """Returns the input that led to an entry."""
        sql = f"SELECT {_STORED} FROM entries WHERE tbl = ? AND input_id IS NOT NULL AND seq <= ? ORDER BY seq DESC"
        return self._first_entry(sql + " LIMIT 1", (table, seq))

    def story(self, table: str, outcome_id: str) -> list[Entry]:
        """Returns the call, throws, answers, corrections and voids behind an outcome, oldest first."""
        found: dict[int, Entry] = {}
        waiting, seen = [outcome_id], set()
        while waiting:
            roll_id = waiting.pop()
            if roll_id in seen or not (recorded := self.outcome(table, roll_id)):
                continue
            seen.add(roll_id)
            outcome = recorded.outcome
            links = self._links(table, roll_id, END)
            waiting += [source for _, kind, source in links if kind in ("claims", "replaces")]
            waiting += [*outcome.claims, *filter(None, [outcome.replaces])]
            entries = list(self._inputs_behind(table, outcome))
            for seq in (outcome.seq, *(link[0] for link in links)):
                entries += filter(None, (self.cause(table, seq), self.entry(seq)))
            found |= {entry.seq: entry for entry in entries}
        return [found[seq] for seq in sorted(found)]

    def _inputs_behind(self, table: str, outcome: Outcome) -> Iterator[Entry]:
        """Yields the inputs that an outcome names, and others that touched its check, such as a discarded throw."""
        sides = filter(None, (outcome.actor, outcome.defender))
        ids = {die.throw for side in sides for die in side.dice}
        if outcome.check_id:
            # One of several checks called at once has the command's id plus a number.
            called_alone = self.find_input(table, outcome.check_id)
            ids |= {outcome.check_id} if called_alone else {outcome.check_id, outcome.check_id.rpartition(".")[0]}
        named = [entry for message_id in ids if (entry := self.find_input(table, message_id))]
        yield from named
        after = min((entry.seq for entry in named), default=outcome.seq)
        others = "SELECT max(seq) FROM rolls WHERE seq > ? AND seq < ? AND +tbl = ? AND +check_id IS NOT ?"
        its_turn = self.query(others, (after, outcome.seq, table, outcome.check_id))[0][0] or after
        for entry in itertools.islice(self.inputs(table, after), MAX_STORY_INPUTS):
            if entry.seq > outcome.seq:
                break
            mentioned = [entry.data.get("target"), entry.data.get("check")]
            mentioned += [effect.data.get("check") for effect in self.effects(entry) if effect.type == "event"]
            thrown_meanwhile = entry.type == "throw" and entry.seq > its_turn
            if thrown_meanwhile or any(isinstance(other, str) and other in ids for other in mentioned):
                ids.add(entry.id)
                yield entry

    def effects(self, cause: Entry) -> list[Entry]:
        """Returns the entries that an input led to."""
        following = "SELECT seq FROM entries WHERE seq > ?1 AND +input_id IS NOT NULL ORDER BY seq LIMIT 1"
        sql = f"SELECT {_STORED} FROM entries WHERE seq > ?1 AND seq < coalesce(({following}), ?2) ORDER BY seq"
        return self._entries(sql, (cause.seq, END))

    def _links(self, table: str, target: str, before: int) -> list[tuple[int, str, str]]:
        sql = "SELECT seq, kind, source FROM links WHERE tbl = ? AND target = ? AND +seq < ? ORDER BY +seq"
        return self.query(sql, (table, target, before))

    def _newest(self, condition: str, values: tuple[Any, ...], before: int | None) -> Recorded | None:
        before = END if before is None else before
        sql = f"SELECT {_STORED} FROM entries WHERE seq = (SELECT max(seq) FROM rolls WHERE {condition} AND seq < ?)"
        entry = self._first_entry(sql, (*values, before))
        return self.recorded(entry, before) if entry else None

    def recorded(self, entry: Entry, before: int = END) -> Recorded:
        outcome = entry.outcome()
        if self._has_become_secret(entry, before):
            outcome = outcome.model_copy(update={"secret": True})
        return Recorded(entry.table, outcome, *self.standing(entry.table, entry.id, before), entry.event, entry.round)

    def _has_become_secret(self, roll: Entry, before: int) -> bool:
        """Whether a roll is sealed, or a secret check has taken its dice.

        The first format has only the claim to tell by.
        """
        # After an undo, a void free roll shares its first dice with the one that took its place.
        throws = () if roll.type != "free_roll" else {die["throw"] for die in roll.data["actor"].get("dice", ())}
        claimers = (self.entry(seq) for seq, kind, _ in self._links(roll.table, roll.id, before) if kind == "claims")
        return any(self.is_sealed(roll.table, each, before) for each in (roll.id, *throws)) or any(
            each and each.data.get("secret") for each in claimers
        )

    def _first_entry(self, sql: str, parameters: Sequence[Any]) -> Entry | None:
        entries = self._entries(sql, parameters)
        return entries[0] if entries else None

    def _entries(self, sql: str, parameters: Sequence[Any]) -> list[Entry]:
        rows = self.query(sql, parameters)
        try:
            return [chain.decode(stored, digest) for stored, digest in rows]
        except (ValueError, KeyError, TypeError) as error:
            raise DamagedLogError(self.path, "an entry can't be read; `dicetower log verify` names it") from error


@dataclass(frozen=True)
class TableHistory:
    """One table's outcomes, as they stood before an entry."""

    log: LogReader
    table: str
    before: int | None = None

    def outcome(self, outcome_id: str) -> Recorded | None:
        return self.log.outcome(self.table, outcome_id, self.before)

    def outcome_of_check(self, check_id: str) -> Recorded | None:
        return self.log.outcome_of_check(self.table, check_id, self.before)

    def after(self, seq: int) -> list[Recorded]:
        """Returns the first of the checks' outcomes after an entry, oldest first."""
        sql = (
            "SELECT id FROM rolls WHERE seq > ? AND seq < ? AND +tbl = ? AND +check_id IS NOT NULL ORDER BY seq LIMIT ?"
        )
        ids = self.log.query(sql, (seq, self.before or END, self.table, LATER_ROLLS))
        return [later for (outcome_id,) in ids if (later := self.outcome(outcome_id))]

    def at(self, table: str) -> "TableHistory":
        return TableHistory(self.log, table, self.before)

    def next_seq(self) -> int:
        """Returns the number that the input being decided will have."""
        return self.before or self.log.head()[0] + 1


def _names(outcome: Outcome) -> list[str | None]:
    return [name for side in (outcome.actor, outcome.defender) if side for name in (side.name, side.player)]
