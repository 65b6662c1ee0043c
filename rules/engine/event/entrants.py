"""Bringing characters into an event, whether or not their players have seats yet, and deleting mistaken ones."""

from dataclasses import replace

from rules.engine.characters import roster
from rules.engine.characters.identity import id_of
from rules.engine.event import membership, moves
from rules.engine.event.membership import Located
from rules.engine.event.moves import Transfer
from rules.engine.transition import Transition
from tower_core.base import fold
from tower_core.errors import RefusedError
from tower_core.i18n.catalogue import phrase
from tower_core.messages import commands as c
from tower_core.messages.events import DESK, event_key, owner_of
from tower_core.messages.setup import Character
from tower_core.plugins.guard import wrap_game_errors


def _validated_sheet(transition: Transition, sheet: Character, character_id: str) -> Character:
    """Returns a sheet as its game keeps it."""
    if game := transition.games.played(transition.table.setup, sheet):
        with wrap_game_errors(game):
            sheet = game.admit(sheet)
    return sheet.model_copy(update={"id": character_id})


def _replace(transition: Transition, command: c.EnterCharacters, old: Located, sheet: Character) -> None:
    """Gives a character a new sheet, where it is. It keeps its id, its condition and the name that it goes by."""
    sheet = sheet.model_copy(update={"name": old.sheet.name, "player": sheet.player or old.sheet.player})
    if sheet.as_written() == old.sheet.as_written():
        return
    relayed = command.model_dump(mode="json", include={"by", "reason"}, exclude_none=True)
    there = transition.at(old.table, {"action": "characters", **relayed})
    if old.parked:
        new = _validated_sheet(there, sheet, id_of(old.sheet))
        there.table.parked = tuple(new if each.id == new.id else each for each in there.table.parked)
    else:
        roster.store(there, [sheet])
    transition.notices.append(phrase("seats.sheet_replaced", name=sheet.name, player=sheet.player or sheet.name))


def enter_characters(transition: Transition, command: c.EnterCharacters) -> None:
    """Adds characters to an event. One of the same player and name is replaced; other players may have namesakes."""
    record, desk = membership.record_of(transition, command.event), transition.table
    tables = membership.tables_of(transition.tables(), event_key(command.event))
    seats, added = membership.seats_of(tables), []
    known = {
        (owner_of(each.sheet), fold(record.own_names.get(id_of(each.sheet), [each.sheet.name])[0])): each
        for each in (*membership.sheets_at(tables), *membership.waiting_at(desk, record))
    }
    sheets = {(owner_of(each), fold(each.name)): each for each in command.characters}
    if len(sheets) < len(command.characters):
        raise RefusedError("invalid", phrase("refused.same_name"))
    for key, sheet in sheets.items():
        if key in known:
            _replace(transition, command, known[key], sheet)
        else:
            added.append(_validated_sheet(transition, sheet, transition.make_id(key)[:12]))
            if not sheet.player and key[0] not in seats:
                transition.notices.append(phrase("seats.no_player", name=sheet.name))
    desk.parked = (*desk.parked, *added)
    record = replace(record, waiting=(*record.waiting, *map(id_of, added)))
    seated = [Transfer(each, DESK, seats[owner_of(each)]) for each in added if owner_of(each) in seats]
    membership.save_record(transition, moves.transfer(transition, record, seated))


def remove(transition: Transition, command: c.RemoveFromEvent) -> None:
    """Deletes a player who has no seat, or an event that has no tables, with the characters that wait."""
    key, player, desk = event_key(command.event), command.player and fold(command.player), transition.table
    record, tables = membership.record_of(transition, command.event), membership.tables_of(transition.tables(), key)
    if player in membership.seats_of(tables) if player else tables:
        raise RefusedError("not_now", phrase("seats.player_seated" if player else "seats.event_seated"))
    sheets = [each.sheet for each in membership.waiting_at(desk, record) if player in (None, owner_of(each.sheet))]
    byes = tuple(name for name in record.byes if fold(name) != player)
    if key not in desk.events or (player and not sheets and byes == record.byes):
        raise RefusedError("not_found", phrase("seats.unknown", name=command.player or command.event or ""))
    transition.notices.extend(phrase("seats.deleted", name=each.name) for each in sheets)
    moves.remove(transition, set(map(id_of, sheets)))
    if player:
        membership.save_record(transition, replace(record, byes=byes, last_seating=None))
    else:
        desk.events = {other: each for other, each in desk.events.items() if other != key}
