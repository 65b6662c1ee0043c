"""Which tables, players and characters belong to an event. An event's own record is kept at the desk."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rules.engine.characters.identity import id_of
from rules.engine.table import EventRecord, Table
from rules.engine.transition import Transition
from tower_core.base import fold
from tower_core.messages.events import DESK, EventList, EventState, OwnCharacter, Player, event_key, owner_of
from tower_core.messages.setup import Character


class Located(NamedTuple):
    """A character, and the table that holds it."""

    table: str
    sheet: Character
    parked: bool = False


def key_at(table: Table) -> str | None:
    """Returns the key of the event that a table is seated for, if any."""
    seating = table.seating
    return event_key(seating.event) if seating.event or seating.round or seating.players else None


def tables_of(tables: Iterable[Table], key: str | None) -> list[Table]:
    """Returns an event's tables; with no key, the tables that are in no event."""
    return [each for each in tables if each.id != DESK and not each.removed and key_at(each) == key]


def seats_of(tables: Iterable[Table]) -> dict[str, str]:
    """Returns each seated player's table, by folded name."""
    return {fold(name): table.id for table in tables for name in table.seating.players}


def sheets_at(tables: Iterable[Table]) -> Iterator[Located]:
    """Yields the characters at these tables, but for throwaway enemies."""
    for table in tables:
        yield from (Located(table.id, sheet) for sheet in table.setup.characters if sheet.base is None)
        yield from (Located(table.id, sheet, parked=True) for sheet in table.parked)


def waiting_at(desk: Table, record: EventRecord) -> list[Located]:
    """Returns an event's characters whose players have no seat."""
    waiting = set(record.waiting)
    return [Located(DESK, sheet, parked=True) for sheet in desk.parked if sheet.id in waiting]


def desk_of(transition: Transition) -> Table:
    """Returns the desk, to read."""
    changed = transition.scope.transitions.get(DESK)
    return changed.table if changed else transition.scope.hall.get(DESK) or Table(DESK)


def record_of(transition: Transition, name: str | None) -> EventRecord:
    return desk_of(transition).events.get(event_key(name)) or EventRecord(name)


def save_record(transition: Transition, record: EventRecord) -> None:
    """Stores an event's record, as the newest."""
    desk, key = transition.at(DESK).table, event_key(record.name)
    desk.events = {other: each for other, each in desk.events.items() if other != key} | {key: record}


def _event_state(desk: Table, record: EventRecord, tables: list[Table]) -> EventState:
    characters: dict[str, list[OwnCharacter]] = {}
    names = {fold(name): name for name in (*(one for each in tables for one in each.seating.players), *record.byes)}
    for _, sheet, parked in (*sheets_at(tables), *waiting_at(desk, record)):
        characters.setdefault(owner_of(sheet), []).append(OwnCharacter(id=id_of(sheet), name=sheet.name))
        if parked:
            names.setdefault(owner_of(sheet), sheet.player or sheet.name)
    seats, byes = seats_of(tables), set(map(fold, record.byes))
    return EventState(
        name=record.name,
        round=record.round,
        rounds=record.rounds,
        tournament=record.tournament,
        tables=tuple(each.id for each in tables),
        players=tuple(
            Player(name=name, table=seats.get(key), bye=key in byes, characters=tuple(characters.get(key, ())))
            for key, name in names.items()
        ),
        undo=record.last_seating and record.last_seating.id,
    )


def event_list(tables: dict[str, Table]) -> EventList:
    """Returns every event, as the desk's retained topic shows them."""
    desk = tables.get(DESK) or Table(DESK)
    return EventList(
        events=tuple(_event_state(desk, record, tables_of(tables.values(), key)) for key, record in desk.events.items())
    )
