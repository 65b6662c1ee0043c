"""Writing effects into characters' journals, and taking them out again."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from rules.engine import journal
from rules.engine.attempt import Cast
from rules.engine.characters import condition, identity
from rules.engine.characters.identity import NO_SHEET
from rules.engine.journal import MAX_ENTRIES, Change, Entry
from rules.engine.transition import Transition
from tower_core.i18n.catalogue import phrase
from tower_core.messages.outcomes import CONDITION, Effect, Origin, Outcome, Position, Side
from tower_core.party import is_shown
from tower_core.plugins.guard import wrap_game_errors


def cast_for_effects(transition: Transition, effects: Iterable[Effect], known: Cast | None = None) -> Cast:
    """Returns the cast `known`, with everyone else whom the effects name."""
    names = [each.name for each in effects]
    cast = identity.cast_of(transition.table, names, known)
    sheetless = {name: NO_SHEET + name for name in names if identity.id_in(cast, name) not in cast.values()}
    return sheetless | cast | (known or {})


def with_privacy(transition: Transition, effects: Iterable[Effect], cast: Cast) -> tuple[Effect, ...]:
    """Returns the effects, private unless they change a shown character."""

    def is_private(effect: Effect) -> bool:
        sheet = identity.sheet_of(transition, identity.id_in(cast, effect.name))
        return effect.private or not (sheet and is_shown(sheet))

    return tuple(each.model_copy(update={"private": is_private(each)}) for each in effects)


def without_sheetless_statuses(effects: Iterable[Effect], cast: Cast) -> list[Effect]:
    """Returns the effects without statuses for those who have no sheet to bear them."""
    return [each for each in effects if not (each.status and identity.id_in(cast, each.name).startswith(NO_SHEET))]


def without_needless_ends(transition: Transition, effects: Iterable[Effect], cast: Cast, at: Position) -> list[Effect]:
    """Returns the effects without the ends of statuses that nobody has. An end that only the GM can see is private."""

    def has_status(effect: Effect, *, public: bool) -> bool:
        character_id = identity.id_in(cast, effect.name)
        sheet, home = identity.sheet_of(transition, character_id, at), identity.home_of(transition, character_id)
        assert effect.status
        return bool(
            sheet and condition.condition_of(transition.games, home, sheet, at, public=public).has(effect.status.status)
        )

    listed = []
    for effect in effects:
        if effect.status is None or effect.amount > 0 or has_status(effect, public=True):
            listed.append(effect)
        elif has_status(effect, public=False):
            listed.append(effect.model_copy(update={"private": True}))
    return listed


def changes_of(
    transition: Transition, effects: Iterable[Effect], character_id: str, at: Position
) -> tuple[Change, ...]:
    """Returns effects as a journal keeps them. A value that is set counts from the maximum, to survive a new sheet."""

    def change(effect: Effect) -> Change:
        if effect.to is None:
            return Change(effect.track, effect.amount, counter=effect.counter, status=effect.status)
        sheet = None if effect.counter else identity.sheet_of(transition, character_id, at)
        maximum = condition.condition_of(transition.games, transition.table, sheet, at).maximum if sheet else {}
        return Change(effect.track, effect.to - maximum.get(effect.track, 0), reset=True, counter=effect.counter)

    return tuple(map(change, effects))


def _set_entry(transition: Transition, character_id: str, position: Position, entry: Entry | None) -> None:
    """Sets or removes the entry at a position in one character's journal, at whichever table keeps it."""
    home, scope = identity.home_of(transition, character_id), transition.scope
    entries = home.play.journals.get(character_id, ())
    old, sheet = journal.at(entries, position), identity.sheet_of(transition, character_id)
    if sheet and any(each.kind == "summary" and each.position >= position for each in entries[:2]):
        notice = phrase("condition.too_old", name=sheet.name, most=MAX_ENTRIES * 2 // 3)
        scope.notices += [notice] * (notice not in scope.notices)
        return
    if old == entry:
        return
    if old:
        scope.withdrawn[position] = old
    entries = journal.with_entry(entries, position, entry)
    if len(entries) > MAX_ENTRIES and sheet and (game := transition.games.played(home.setup, sheet)):
        with wrap_game_errors(game):
            entries = journal.shortened(entries, game.tracks(sheet), partial(game.settle, sheet))
    play = transition.at(home.id).play
    play.journals = play.journals | {character_id: entries}
    scope.touched.add(character_id)
    scope.amended[character_id] = min(position, scope.amended.get(character_id, position))


def write(transition: Transition, entry: Entry, cast: Cast, effects: Sequence[Effect]) -> None:
    """Puts each character's share of the effects in its journal, as a copy of `entry`.

    A plain entry goes only to those whom it changes; any other, to the whole cast. One that takes the place of a
    revealed entry stays revealed.
    """
    was = transition.scope.withdrawn.get(entry.position)
    entry = replace(entry, revealed=entry.revealed or bool(was and was.revealed))
    for character_id in dict.fromkeys(cast.values()):
        own = [each for each in effects if identity.id_in(cast, each.name) == character_id]
        needed = own or entry.kind != "effects" or entry.applies
        changes = changes_of(transition, own, character_id, entry.position)
        _set_entry(transition, character_id, entry.position, replace(entry, changes=changes) if needed else None)


def withdraw(transition: Transition, position: Position, cast: Cast) -> None:
    """Takes the entry at a position out of the cast's journals."""
    for character_id in cast.values():
        _set_entry(transition, character_id, position, None)


@contextmanager
def announcing_falls(transition: Transition, character_ids: Iterable[str], **about: Any) -> Iterator[None]:
    """Emits `fall` for each character who falls meanwhile, as far as the public knows."""
    watched = list(character_ids)
    before = condition.publicly_down(transition, watched)
    yield
    for name in sorted(condition.publicly_down(transition, watched) - before):
        transition.emit("fall", name=name, **about)


def announce_damage(transition: Transition, outcome: Outcome) -> None:
    """Emits `damage` for the hit points that an outcome has just taken."""
    for effect in outcome.effects:
        if effect.track == "hp" and effect.amount < 0 and not effect.spent and not outcome.cause:
            amount = None if effect.private or outcome.hidden else -effect.amount
            about: dict[str, Any] = {"check": outcome.check_id, "target": outcome.id, "secret": outcome.secret}
            transition.emit("damage", name=effect.name, amount=amount, **about)


def record(
    transition: Transition,
    purpose: str,
    entry: Entry,
    cast: Cast,
    effects: Sequence[Effect],
    listed: Sequence[Effect] | None = None,
    **fields: Any,
) -> None:
    """Applies effects that no dice made, and logs them as an outcome of the kind `condition`.

    The outcome lists `listed`, where that differs from what the journals get. With nothing to list, none is logged.
    """
    logged = with_privacy(transition, effects if listed is None else listed, cast)
    names = {each.name for each in logged}
    sheet = identity.sheet_of(transition, identity.id_in(cast, min(names))) if len(names) == 1 else None
    options = transition.games.full_options(transition.table.setup.options)
    outcome = Outcome(
        id=transition.next_id(),
        kind=CONDITION,
        purpose=purpose,
        secret=entry.secret,
        actor=Side(name=sheet.name, player=sheet.player) if sheet else Side(name=""),
        effects=logged,
        options=options,
        rules_version=1,
        origin=Origin(cast=cast, position=entry.position),
        **dict.fromkeys(("check_id", "verdict", "quality", "total")),
        **{"game": (sheet and sheet.game) or options.game} | fields,
    )
    if logged:
        transition.emit("condition", roll=outcome, name=outcome.actor.name or None, secret=entry.secret)
        announce_damage(transition, outcome)
    with announcing_falls(transition, cast.values(), target=outcome.id):
        write(transition, replace(entry, outcome=outcome.id if logged else None), cast, effects)
