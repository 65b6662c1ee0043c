"""Adding, editing, renaming and removing a table's characters."""

import hashlib
from collections.abc import Iterable
from itertools import count, islice

from rules.engine.characters import initiative
from rules.engine.characters.identity import NO_SHEET, id_of
from rules.engine.table import FormerSheet, Import
from rules.engine.transition import Transition
from tower_core.base import fold
from tower_core.errors import RefusedError
from tower_core.i18n.catalogue import phrase
from tower_core.messages import commands as c
from tower_core.messages.setup import MAX_CHARACTERS, Character
from tower_core.messages.state import LastImport
from tower_core.party import TableView
from tower_core.plugins.guard import wrap_game_errors

MAX_FORMER_SHEETS = 100
MAX_PARTY_BYTES = 1_800_000
"""All of it goes out in one `setup` message, and a broker takes 2 MB."""
_NOT_READ_BY_RULES = {"name", "player", "shown", "in_party"}


def with_party_marked(sheets: Iterable[Character], *, has_had_players: bool) -> tuple[Character, ...]:
    """Returns the sheets with `in_party` set."""

    def marked(sheet: Character) -> Character:
        in_party = sheet.base is None and not sheet.monster and (bool(sheet.player) or not has_had_players)
        return sheet if sheet.in_party == in_party else sheet.model_copy(update={"in_party": in_party})

    return tuple(map(marked, sheets))


def _numbers_differ(old: Character, new: Character | None) -> bool:
    return new is None or (
        old != new and old.model_dump(exclude=_NOT_READ_BY_RULES) != new.model_dump(exclude=_NOT_READ_BY_RULES)
    )


def set_sheets(transition: Transition, sheets: Iterable[Character]) -> None:
    """Makes these sheets, which have their ids, the table's. Former sheets are kept a while, for corrections."""
    table, play, party = transition.table, transition.play, {id_of(each): each for each in sheets}
    changed = [each for each in table.setup.characters if _numbers_differ(each, party.get(id_of(each)))]
    if gone := table.names.keys() - party.keys():
        initiative.leave(transition, gone)
        play.pairings = tuple(each for each in play.pairings if gone.isdisjoint(each.cast.values()))
        transition.forget_undo()
    table.has_had_players |= any(each.player for each in party.values())
    marked = with_party_marked(party.values(), has_had_players=table.has_had_players)
    table.setup = table.setup.model_copy(update={"characters": marked})
    if changed:
        now = transition.next_position()
        table.former_sheets = (*table.former_sheets, *(FormerSheet(now, each) for each in changed))[-MAX_FORMER_SHEETS:]
        known = {each.id for each in (*marked, *table.parked, *(former.sheet for former in table.former_sheets))}
        play.journals = {key: own for key, own in play.journals.items() if key in known or key.startswith(NO_SHEET)}


def _validated_sheet(transition: Transition, sheet: Character, namesake: Character | None) -> Character:
    """Returns a sheet as its game keeps it, with the id of the namesake that it replaces, or a new one."""
    game = transition.games.played(transition.table.setup, sheet)
    # A sheet that an earlier release has admitted stays good while its numbers are the same.
    if game and (namesake is None or _numbers_differ(namesake, sheet.model_copy(update={"id": namesake.id}))):
        with wrap_game_errors(game):
            sheet = game.admit(sheet)
    return sheet.model_copy(update={"id": namesake.id if namesake else transition.make_id(fold(sheet.name))[:12]})


def store(transition: Transition, added: Iterable[Character], removed: Iterable[str] = ()) -> None:
    """Removes the characters named, then adds these sheets. One that replaces a namesake is the same character."""
    gone, known = set(map(fold, removed)), {fold(each.name): each for each in transition.table.setup.characters}
    sheets = {fold(each.name): _validated_sheet(transition, each, known.get(fold(each.name))) for each in added}
    party = {key: each for key, each in known.items() if key not in gone} | sheets
    if len(party) > MAX_CHARACTERS:
        raise RefusedError("limit", phrase("refused.table_full", most=MAX_CHARACTERS))
    # A party from an older log may be over the limit, and must be able to shrink.
    if sheets and sum(len(each.model_dump_json().encode()) for each in party.values()) > MAX_PARTY_BYTES:
        raise RefusedError("limit", phrase("party.too_large", megabytes=MAX_PARTY_BYTES / 1e6))
    set_sheets(transition, party.values())


def set_characters(transition: Transition, command: c.SetCharacters) -> None:
    party = transition.table.setup.characters
    names = {TableView(party).character(old).id: new for old, new in command.rename.items()}
    before = [each.model_copy(update={"name": names[each.id]}) if each.id in names else each for each in party]
    for sheets in (command.characters, before):
        if len({fold(each.name) for each in sheets}) < len(sheets):
            raise RefusedError("invalid", phrase("refused.same_name"))
    # Undo passes over this command: it takes back play, and sheets are no part of that.
    transition.undoable = False
    set_sheets(transition, before)
    store(transition, command.characters, command.remove)
    if command.source:
        _remember_import(transition, command.source, before)


def _digest(character: Character) -> str:
    written = character.as_written().model_dump_json(exclude_defaults=True)
    return hashlib.blake2b(written.encode(), digest_size=8).hexdigest()


def _remember_import(transition: Transition, source: str, before: Iterable[Character]) -> None:
    """Notes what an import changed. The same file again changes nothing, and leaves the first import to be undone."""
    known, table = {each.id: each for each in before}, transition.table
    changed = [
        each for each in table.setup.characters if each.id not in known or _digest(known[each.id]) != _digest(each)
    ]
    if changed:
        replaced = tuple(known[each.id] for each in changed if each.id in known)
        added = tuple(each.name for each in changed if each.id not in known)
        told = LastImport(id=transition.id, source=source, added=added, replaced=tuple(each.name for each in replaced))
        table.last_import = Import(told, replaced, {fold(each.name): _digest(each) for each in changed})


def undo_import(transition: Transition, command: c.UndoImport) -> None:
    """Takes the last import back, except for sheets that have been edited since."""
    last = transition.table.last_import
    if last is None or last.told.id != command.target:
        raise RefusedError("not_now", phrase("sheet.undo_too_late"))
    party = transition.table.setup.characters
    intact = {fold(each.name) for each in party if last.digests.get(fold(each.name)) == _digest(each)}
    restored = [each for each in last.replaced if fold(each.name) in intact]
    store(transition, restored, [name for name in last.told.added if fold(name) in intact])
    transition.table.last_import = None
    if edited := [name for name in (*last.told.added, *last.told.replaced) if fold(name) not in intact]:
        transition.notices.append(phrase("sheet.edited_since", names=", ".join(edited)))


def add_enemies(transition: Transition, command: c.AddEnemies) -> None:
    """Adds throwaway enemies, numbered if the name is not theirs alone."""
    taken = {fold(each.name) for each in transition.table.setup.characters}
    numbered = (name for number in count(1) if fold(name := f"{command.name} {number}") not in taken)
    alone = command.count == 1 and not {fold(command.name), fold(f"{command.name} 1")} & taken
    if command.weapon and not command.damage:
        raise RefusedError("invalid", phrase("refused.no_damage"))
    game = transition.games.played(transition.table.setup)
    initiative_stat = game.initiative_stat if game else None
    if command.initiative is not None and not initiative_stat:
        raise RefusedError("invalid", phrase("refused.no_initiative"))
    names = [command.name] if alone else islice(numbered, command.count)
    store(transition, [command.sheet(name, initiative_stat) for name in names])
