"""The preview of a line while it is typed. No check is called."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from rules.line import suggestions
from rules.line.dispatch import MAX_LENGTH, CommandFields, Reading, read
from tower_core.base import fold
from tower_core.errors import RefusedError
from tower_core.line.completions import completions
from tower_core.messages.checks import NOBODY, Participant, purpose_of
from tower_core.messages.commands import GameCommand, Role
from tower_core.messages.setup import Setup
from tower_core.party import Situation
from tower_core.plugins.guard import wrap_game_errors
from tower_core.plugins.presenter import Presenter
from tower_core.plugins.registry import Games
from tower_core.plugins.scores import Need, Progress, Score, Tally, base_of

MAX_COMPLETIONS = 8
_SIGNS = {">=": "≥", "<=": "≤"}


@dataclass(frozen=True)
class Problem:
    """Why a line is refused, and where."""

    message: str
    start: int
    end: int
    suggestion: str | None = None
    """A whole line that would be accepted."""


@dataclass(frozen=True)
class Preview:
    """How a line is read, or why it is refused."""

    ok: bool = False
    reading: str | None = None
    sum: str | None = None
    odds: float | None = None
    secret: bool = False
    warnings: tuple[str, ...] = ()
    error: Problem | None = None
    completions: tuple[dict[str, str], ...] = ()


class Previewer:
    """Previews lines at one table, in one language."""

    def __init__(self, games: Games, language: str, setup: Setup, situation: Situation) -> None:
        self.games, self.setup, self.situation = games, setup, situation
        self.say = Presenter(games, language)

    def of(self, text: str) -> Preview:
        try:
            shown = self._read(text) if text.strip() else Preview()
        except RefusedError as error:
            shown = Preview(error=self._problem(text, error))
        verbs = {
            fold(verb) for game in self.games.playable for own in game.line_verbs.values() for verb in own.split(", ")
        }
        found = completions(text, self.setup.characters, verbs) if len(text) <= MAX_LENGTH else ()
        offered = tuple({"label": name, "text": line} for name, line in islice(found, MAX_COMPLETIONS))
        return replace(shown, completions=offered)

    def _problem(self, text: str, error: RefusedError) -> Problem:
        message = self.say.phrases(error.phrases) or str(error)
        if (at := suggestions.faulty_word(text, error)) is None:
            return Problem(message, 0, len(text))
        for guess in suggestions.rewritten(text, error, at):
            with suppress(RefusedError):
                self._read(guess)
                return Problem(message, at.start, at.end, guess)
        return Problem(message, at.start, at.end)

    def _first_check(self, fields: CommandFields) -> Reading | None:
        """Returns the first check that a command would call."""
        games, sent = self.games, self.games.read_command(fields | {"id": "preview"})
        assert isinstance(sent, GameCommand)
        game, command = games.action_for(sent, self.setup)
        with wrap_game_errors(game):
            checks = game.act(command, games.view(game, self.setup, self.situation)).checks
        return Reading(game, checks[0]) if checks else None

    def _read(self, text: str) -> Preview:
        games, meant = self.games, read(text, self.games, self.setup)
        reading = meant if isinstance(meant, Reading) else self._first_check(meant)
        if reading is None:
            return Preview(ok=True, reading=text.strip())
        game = reading.game
        table = games.view(game, self.setup, self.situation)
        resolved = games.resolve(game, reading.check, table)
        check = resolved.check
        costs = table.costs(check, resolved.costs)
        roles: tuple[Role, ...] = ("actor", "defender") if getattr(check, "defender", None) else ("actor",)
        progress = Progress(check, table.options, dict.fromkeys(roles, ()))
        with wrap_game_errors(game):
            score, needs = game.score(progress), game.needs(progress)
        marks = [*resolved.marks, *["house_values"] * resolved.house_values]
        warnings = [self.say.phrases((note,)) or str(note) for note in reading.notes]
        warnings += [self.say.words(f"mark.{mark}", of=game.id) for mark in marks]
        terms = {term.what for tally in (score.actor, score.defender) if tally for term in tally.terms}
        unseen = (each for each in costs if not each.counter and each.track not in terms)
        warnings += [f"{each.name}: {self.say.effect(each, game.id)}" for each in unseen]
        for side in map(progress.participant, roles):
            warnings += [self.say.words("preview.untrained", name=side.name, skill=side.skill_name)] * side.untrained
        return Preview(
            ok=True,
            reading=self._reading(progress, score, game.id),
            sum=self._sum(progress, score, needs, game.id),
            odds=score.odds.success if score.odds else None,
            secret=check.secret,
            warnings=tuple(warnings),
        )

    def _reading(self, progress: Progress[Any], score: Score, game: str) -> str:
        """Describes the check, as in `Opposed check: Berta (Espada) vs Lobo, secret`."""
        check, words = progress.check, self.say.words
        what = words(f"purpose.{purpose_of(check)}" if purpose_of(check) else f"kind.{check.kind}", of=game)
        sides = [_name_and_skill(progress.participant(role)) for role in progress.dice] + [score.target_name or ""]
        heading = ": ".join(filter(None, (what, " vs ".join(filter(None, sides)))))
        flags = [words(f"preview.{flag}") for flag in ("secret", "hidden") if getattr(check, flag)]
        return ", ".join(filter(None, (heading, check.label, *flags)))

    def _sum(self, progress: Progress[Any], score: Score, needs: list[Need], game: str) -> str:
        """Writes the sum out, as in `REF 13 + Espada 11 + d10 vs 18`."""

        def numbers(role: Role, tally: Tally) -> list[str]:
            side = progress.participant(role)
            names = {"stat": side.stat_name, "skill": side.skill_name}
            names |= {track: self.say.words(f"term.{track}", of=game) for track in side.costs}
            return [f"{names.get(term.what) or ''} {term.value}".strip() for term in tally.terms]

        def dice(role: Role) -> list[str]:
            pool = next((need.pool for need in needs if need.side == role), {})
            return ["d100"] if "d00" in pool else [kind if n == 1 else f"{n}{kind}" for kind, n in pool.items()]

        known = self.games.check_type(progress.check.kind, game)
        own, thrown = numbers("actor", score.actor), [score.written] if score.written else dice("actor")
        against = "" if score.against is None else str(score.against)
        if known and known.roll_under:
            adds_up = own and own != [against] and base_of(score.actor.terms) == score.against
            against = f"{_added(own)} = {against}" if adds_up else against
        elif not score.written:
            thrown = own + thrown
        if score.defender:
            against = _added(numbers("defender", score.defender) + dice("defender"))
        if score.comparison:
            return f"{_added(thrown)} {_SIGNS.get(score.comparison, score.comparison)} {against or '…'}"
        return " vs ".join(filter(None, (_added(thrown), against)))


def _name_and_skill(side: Participant) -> str:
    name, tested = "" if side.name == NOBODY else side.name, side.skill_name or side.stat_name
    return f"{name} ({tested})" if name and tested else name or tested or ""


def _added(parts: list[str]) -> str:
    return " + ".join(parts).replace("+ -", "- ")
