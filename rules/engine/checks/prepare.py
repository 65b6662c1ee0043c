"""Filling in a called check's numbers from the table, and paying its costs."""

from dataclasses import replace

from rules.engine.attempt import Attempt, Cast
from rules.engine.characters import condition, effects, identity
from rules.engine.journal import Entry
from rules.engine.transition import Transition
from tower_core.errors import RefusedError
from tower_core.i18n.catalogue import phrase
from tower_core.messages.checks import Check
from tower_core.messages.outcomes import Effect, Position
from tower_core.messages.setup import Options
from tower_core.party import TableView
from tower_core.plugins.registry import for_wire
from tower_core.plugins.scores import Resolved


def costs_position(called: Position) -> Position:
    """Returns where a call's costs stand: just after the starting values of its counters."""
    return *called, 1


def _pay(
    transition: Transition, attempt: Attempt, resolved: Resolved, table: TableView, costs: list[Effect]
) -> Attempt:
    """Writes a call's costs. A counter's starting value is an entry of its own, which outlasts a cancel."""
    name, starts, touched = attempt.check.actor.name, [], set(transition.scope.touched)
    for track, (before, after) in resolved.counters.items():
        costs.append(Effect(name=name, track=track, amount=after - before, counter=True, spent=True))
        if table.condition_of(name).counters.get(track) != before:
            starts.append(Effect(name=name, track=track, to=before, counter=True))
    cast = effects.cast_for_effects(transition, costs, attempt.cast)
    if starts:
        effects.write(transition, Entry(position=(*attempt.called, 0), table=transition.table.id), cast, starts)
    attempt = replace(attempt, cast=cast, spent=effects.with_privacy(transition, costs, cast))
    pay_again(transition, attempt)
    # What a call costs is no news to the checks that wait.
    transition.scope.touched = touched
    return attempt


def pay_again(transition: Transition, attempt: Attempt) -> None:
    """Writes the costs that an attempt holds."""
    if attempt.spent:
        entry = Entry(position=costs_position(attempt.called), table=transition.table.id, secret=attempt.check.secret)
        effects.write(transition, entry, attempt.cast, attempt.spent)


def refund(transition: Transition, attempt: Attempt) -> None:
    """Gives back the costs that an attempt holds."""
    if attempt.spent:
        effects.withdraw(transition, costs_position(attempt.called), attempt.cast)


def begin(
    transition: Transition,
    check_id: str,
    sent: Check,
    options: Options | None = None,
    known: Cast | None = None,
    called: Position | None = None,
    position: Position | None = None,
) -> Attempt:
    """Fills a check in, and pays for it. With a `position`, it meets the characters as they were there.

    `known` ties names to characters who may have left, or have namesakes here.
    """
    referee, games, table = transition.referee, transition.games, transition.table
    game = games.game_of(sent, table.setup)
    typed = games.typed(sent, game)
    sent = for_wire(typed, game.id)
    cast = identity.cast_of(table, identity.names_in(sent), known)
    view = condition.view(transition, game, options, cast, position)
    resolved = games.resolve(game, typed, view)
    check = for_wire(resolved.check, game.id)
    actor, defender = (side and view.find(side.name) for side in (check.actor, check.defender))
    attempt = Attempt(
        id=check_id,
        check=check,
        sent=None if sent == check else sent,
        options=options or table.setup.options,
        cast=identity.cast_of(table, identity.names_in(check), known) | cast,
        called=called or transition.next_position(),
        position=position,
        actor_player=actor.player if actor else None,
        defender_player=defender.player if defender else None,
        difficulty_name=resolved.difficulty_name,
        house_values=resolved.house_values,
        marks=resolved.marks,
    )
    # A check that its game can't show is refused now, and never reaches the screens.
    referee.describe(attempt)
    if not referee.needs(attempt) and any(side.fixed is None for side in check.sides.values()):
        raise RefusedError("invalid", phrase("check.no_dice"))
    costs = view.costs(resolved.check, resolved.costs) if referee.strict else []
    return _pay(transition, attempt, resolved, view, costs)


def begin_again(transition: Transition, attempt: Attempt, sent: Check) -> Attempt:
    """Fills in `sent` in place of an attempt, whose costs must have been refunded. It has no dice."""
    again = begin(transition, attempt.id, sent, attempt.options, attempt.cast, attempt.called, attempt.position)
    kept = ("purpose", "replaces", "claims", "follows", "concealed", "part_of", "offered")
    return replace(again, **{name: getattr(attempt, name) for name in kept})


def fill_again(transition: Transition, attempt: Attempt, sent: Check) -> Attempt:
    """Fills in `sent` in place of a waiting check, whose costs must have been refunded. The actor's dice stay."""
    again = begin_again(transition, attempt, sent)
    kept = (mark for mark in attempt.marks if attempt.actor or mark == "rethrown")
    return replace(again, actor=attempt.actor, stood=attempt.stood, marks=tuple(dict.fromkeys((*kept, *again.marks))))


def reread(transition: Transition, attempt: Attempt, position: Position) -> Attempt:
    """Returns a `reworked` check with the condition that it meets at a position."""
    with transition.referee.asking(attempt) as (game, progress):
        table = condition.view(transition, game, attempt.options, attempt.cast, position)
        return replace(attempt, check=for_wire(game.rework(progress.check, table), game.id))
