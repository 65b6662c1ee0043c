"""Upgrades of a table's stored state. The ledger saves the result, so each runs once; no log entry changes.

Version 1 logged inputs but not what they changed. Version 2 knew characters by name, and had no journals.
"""

import hashlib
import logging
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import Any

from pydantic_core import from_json

from rules.engine import changes, journal, machine
from rules.engine.attempt import Attempt
from rules.engine.changes import Json
from rules.engine.characters import condition, identity, roster
from rules.engine.characters.identity import NO_SHEET, id_of
from rules.engine.checks import prepare, replay
from rules.engine.journal import Change, Entry, Journal
from rules.engine.referee import Referee
from rules.engine.table import Call, Play, Table
from rules.engine.transition import InputScope, Transition
from rules.log.entries import EntryType
from rules.log.filters import Filters
from rules.log.reader import LogReader, TableHistory
from rules.log.schema import ROLL_TYPES
from rules.migrations import line_1
from tower_core.base import fold
from tower_core.errors import RefusedError
from tower_core.messages.outcomes import Effect, Outcome, Position
from tower_core.messages.public import is_concealed
from tower_core.messages.setup import Character
from tower_core.plugins.registry import Games

logger = logging.getLogger(__name__)

DEATH_SAVE = "death_save"
"""The one counter that earlier versions kept."""
ROLLS_READ = 200
"""How many of a table's newest rolls get journal entries. What older ones did is summed up."""
ReadInput = Callable[[Games, EntryType, str, Json, bool], machine.Input]


def _play_and_undo_points(state: Json) -> list[Json]:
    return [state.setdefault("play", {}), *(point["play"] for point in state.get("undo", ()))]


def _version_1_to_2(state: Json) -> Json:
    """Makes each death save's number a track."""
    for play in _play_and_undo_points(state):
        saves = play.get("encounter", {}).pop("death_saves", {})
        play["condition"] = {name: {DEATH_SAVE: number} for name, number in saves.items()}
        for attempt in play.get("queue", ()):
            if attempt["check"].get("purpose") == "death":
                name = attempt["check"]["actor"]["name"]
                attempt["spent"] = [{"name": name, "track": DEATH_SAVE, "amount": -1, "spent": True, "private": True}]
    return state


def from_inputs(log: LogReader, games: Games, name: str, seq: int, snapshot: bytes, read_input: ReadInput) -> Table:
    """Returns a table of version 1, from its snapshot and the inputs since, which only a crash leaves."""
    table = Table(name)
    try:
        table = from_version_2(log, games, _version_1_to_2({"id": name} | from_json(snapshot)), seq + 1)
    except (ValueError, LookupError):
        seq = 0
    first = Games(game.earlier.get(1, game) for game in games.by_id.values())
    referee = Referee(first, line_1.parse, strict=False)
    for entry in log.inputs(name, seq):
        if entry.reply and not entry.reply.ok:
            continue
        recent = table.recent
        has_picture = entry.type == "throw" and log.picture(name, entry.id) is not None
        try:
            message = read_input(first, entry.type, entry.id, entry.data, has_picture)
            table = machine.apply(table, message, entry.time, TableHistory(log, name, entry.seq), referee).table
        except RefusedError as error:
            logger.warning("Table %s was rebuilt without entry %d: %s", name, entry.seq, error)
        # What the log says was decided stands, whatever the engine makes of the input today.
        rolls = [each for each in log.effects(entry) if each.type in ROLL_TYPES]
        finished = {each.data.get("check_id") for each in rolls}
        table.play.queue = tuple(each for each in table.play.queue if each.id not in finished)
        table.recent = () if table.removed else (*(each.id for each in reversed(rolls)), *recent)[: machine.RECENT]
    table.public_recent = table.recent
    table.migrated_names = {fold(each.name): (id_of(each), 0) for each in table.setup.characters}
    return table


def migrated_id(table: str, name: str, player: str = "") -> str:
    """Returns the id that a character gets as its table is upgraded. `player` tells a parked namesake apart."""
    return hashlib.blake2b(f"{table}/{fold(name)}/{player}".encode(), digest_size=6).hexdigest()


def _reshaped(state: Json) -> tuple[Table, list[Json]]:
    """Returns the table in today's shape but with no journals, and each play's former condition, by character id."""
    parked = state.get("parked", [])
    sheets = state.get("setup", {}).get("characters", [])
    for sheet in sheets:
        sheet["id"] = migrated_id(state["id"], sheet["name"])
    for each in parked:
        each["sheet"]["id"] = migrated_id(state["id"], each["sheet"]["name"], each["sheet"].get("player") or "-")
    state["parked"], ids = [each["sheet"] for each in parked], {sheet["name"]: sheet["id"] for sheet in sheets}
    conditions = []
    for play in _play_and_undo_points(state):
        encounter = play.get("encounter", {})
        play |= {"initiative": encounter.get("initiative", []), "round": encounter.get("round", 1)}
        play["turn"] = ids.get(encounter.get("turn"), encounter.get("turn"))
        play["pairings"] = [{"id": "", "check": check} for check in encounter.get("pairings", ())]
        for entry in play["initiative"]:
            entry["character"] = ids.get(entry["name"])
        own = {ids.get(name, NO_SHEET + name): sums for name, sums in play.get("condition", {}).items()}
        conditions.append(own | {each["sheet"]["id"]: each["condition"] for each in parked})
    table = changes.TABLE.validate_python(state)
    table.has_had_players = any(each.player for each in table.setup.characters)
    marked = roster.with_party_marked(table.setup.characters, has_had_players=table.has_had_players)
    table.setup = table.setup.model_copy(update={"characters": marked})
    return table, conditions


def _change(effect: Effect) -> Change:
    return Change(effect.track, effect.amount, counter=effect.track == DEATH_SAVE)


class _Upgrade:
    """Rebuilds a version 2 table's journals from its log, so that its rolls can still be corrected in their places."""

    def __init__(self, log: LogReader, games: Games, table: Table, before: int | None, *, fought: bool) -> None:
        self.log, self.games, self.table = log, games, table
        self.transition = Transition(
            table, table, "", TableHistory(log, table.id, before), InputScope(0, Referee(games), {})
        )
        logged = log.history(Filters(table=table.id), before, ROLLS_READ) if fought else []
        self.rolls = [each.outcome for each in reversed(logged) if not (each.void or each.replaced_by)]
        self.first = logged[-1].outcome.seq if logged else 0
        self.head = self.transition.history.next_seq() - 1

    def name_characters(self, renamed: dict[str, str], enemies_since: dict[str, float]) -> None:
        """Records which character each name means in old outcomes. An enemy's name counts only from its arrival on."""
        known = self.table.migrated_names
        for sheet in self.table.setup.characters:
            names = [sheet.name, *(old for old, new in renamed.items() if new == sheet.name)]
            arrived = max(enemies_since.get(name, 0) for name in names)
            since = max((each.seq + 1 for each in self.rolls if each.time < arrived), default=0)
            known |= dict.fromkeys(map(fold, names), (id_of(sheet), since))

    def _entries_of(self, outcome: Outcome) -> Iterator[tuple[str, Entry]]:
        origin, known = replay.origin_of(self.transition, outcome), self.games.check_type(outcome.kind, outcome.game)
        is_sum = bool(known and known.reworked)
        for name, character_id in origin.cast.items():
            own = [each for each in outcome.effects if each.name == name]
            entry = Entry(
                position=origin.position,
                table=self.table.id,
                outcome=outcome.id,
                secret=outcome.secret,
                revealed=outcome.secret,
            )
            if costs := tuple(_change(each) for each in own if each.spent):
                yield character_id, replace(entry, position=prepare.costs_position(origin.called), changes=costs)
            if (made := tuple(_change(each) for each in own if not each.spent)) or is_sum:
                yield character_id, replace(entry, kind="sum" if is_sum else "effects", changes=made)

    def _edits(self, skipped: Collection[str]) -> Iterator[tuple[str, Entry]]:
        """Yields what the GM set by hand, and the ends of encounters, among the rolls that were read."""
        sheets = {id_of(each): each for each in self.table.setup.characters}
        for logged in self.log.inputs(self.table.id, self.first) if self.first else ():
            data, entry = logged.data, Entry(position=(logged.seq, 0), table=self.table.id)
            if logged.id in skipped or logged.seq > self.head or (logged.reply and not logged.reply.ok):
                continue
            if data.get("action") == "end_encounter":
                yield from ((each, replace(entry, kind="end_encounter")) for each in sheets)
            elif data.get("action") == "condition":
                named = self.table.migrated_names.get(fold(data.get("name") or ""), ("", 0))
                ids = [named[0]] * (named[0] in sheets and named[1] <= logged.seq) if data.get("name") else sheets
                yield from ((each, replace(entry, changes=self._edit_changes(sheets[each], data))) for each in ids)

    def _edit_changes(self, sheet: Character, command: Json) -> tuple[Change, ...]:
        """Returns what a logged `condition` command did to one character."""
        maximum, refill = condition.condition_of(self.games, self.table, sheet).maximum, command.get("refill") or ()
        full = (track for track in maximum if refill is True or {track, track.partition(".")[0]} & set(refill))
        values = {track: maximum[track] for track in full} | command.get("values", {})
        return tuple(Change(track, to - maximum.get(track, 0), reset=True) for track, to in values.items())

    def _with_game(self, attempt: Attempt) -> Attempt:
        """Names a check's game. Earlier versions allowed only one game for each kind."""
        game = self.games.owner("kind", attempt.check.kind)
        return replace(attempt, check=attempt.check.model_copy(update={"game": game.id if game else None}))

    def _attempt(self, attempt: Attempt, number: int) -> Attempt:
        names = [*identity.names_in(attempt.check), *(each.name for each in attempt.spent)]
        cast = {each.name: NO_SHEET + each.name for each in attempt.spent} | identity.cast_of(self.table, names)
        spent = tuple(each.model_copy(update={"counter": each.track == DEATH_SAVE}) for each in attempt.spent)
        concealed = attempt.check.secret and attempt.follows is not None
        called: Position = (self.head, 2, number)
        old = self.transition.history.outcome(attempt.replaces) if attempt.replaces else None
        position = replay.origin_of(self.transition, old.outcome).position if old else None
        attempt = self._with_game(attempt)
        return replace(attempt, cast=cast, spent=spent, concealed=concealed, called=called, position=position)

    def _call(self, call: Call) -> Call:
        return replace(call, cast=identity.cast_of(self.table, identity.names_in(call.check)))

    def upgrade(self, play: Play, sums: dict[str, dict[str, int]], skipped: Collection[str]) -> None:
        """Gives a play its casts and journals. `skipped` has the ids of the outcomes and inputs that came after it."""
        play.queue = tuple(self._attempt(each, number) for number, each in enumerate(play.queue))
        play.free = play.free and self._with_game(play.free)
        play.last_call = play.last_call and self._call(play.last_call)
        play.pairings = tuple(map(self._call, play.pairings))
        entries = [pair for roll in self.rolls if roll.id not in skipped for pair in self._entries_of(roll)]
        entries += self._edits(skipped)
        for attempt in play.queue:
            for name in {each.name for each in attempt.spent}:
                costs = tuple(_change(each) for each in attempt.spent if each.name == name)
                entry = Entry(position=prepare.costs_position(attempt.called), table=self.table.id, changes=costs)
                entries.append((identity.id_in(attempt.cast, name), entry))
        for character_id in {*sums, *(each for each, _ in entries if not each.startswith(NO_SHEET))}:
            own = sorted((entry for each, entry in entries if each == character_id), key=lambda entry: entry.position)
            play.journals[character_id] = self._matching_sums(tuple(own), sums.get(character_id, {}))

    def _matching_sums(self, entries: Journal, sums: dict[str, int]) -> Journal:
        """Returns the journal with what it lacks of the stored sums: at its start if that works, or at its end."""
        tracks = {change.track for entry in entries for change in entry.changes} | sums.keys()
        maximum = dict.fromkeys(tracks - {DEATH_SAVE}, 0)

        def lacking(so_far: Journal) -> dict[str, int]:
            found = journal.work_out(so_far, maximum)
            return {
                track: sums.get(track, 0) - left
                for track, left in {**found.left, DEATH_SAVE: found.counters.get(DEATH_SAVE, 0)}.items()
            }

        def setting(position: Position, values: dict[str, int]) -> Journal:
            made = tuple(
                Change(track, to, reset=True, counter=track == DEATH_SAVE) for track, to in sorted(values.items())
            )
            return (Entry(position=position, table=self.table.id, changes=made),) if made else ()

        if DEATH_SAVE not in sums:
            entries = tuple(
                replace(each, changes=tuple(one for one in each.changes if not one.counter)) for each in entries
            )
        entries = setting((0,), {track: amount for track, amount in lacking(entries).items() if amount}) + entries
        return entries + setting(
            (self.head, 3), {track: sums.get(track, 0) for track, amount in lacking(entries).items() if amount}
        )


def from_version_2(log: LogReader, games: Games, state: dict[str, Any], before: int | None = None) -> Table:
    """Returns a table of version 2 in today's shape. It reads the log up to the entry `before`."""
    table, conditions = _reshaped(state)
    upgrade = _Upgrade(log, games, table, before, fought=any(conditions) or bool(state.get("enemies_since")))
    upgrade.name_characters(state.get("renamed", {}), state.get("enemies_since", {}))
    for number, (play, sums) in enumerate(
        zip([table.play, *(each.play for each in table.undo)], conditions, strict=True)
    ):
        since = table.undo[number - 1 :] if number else ()
        upgrade.upgrade(play, sums, {each for point in since for each in (point.id, *point.outcomes)})
    recent = filter(None, (log.outcome(table.id, each, before) for each in table.recent))
    table.public_recent = tuple(each.outcome.id for each in recent if not is_concealed(each.outcome))
    return table
