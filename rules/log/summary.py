"""Adds up what a report shows, in one pass over the log's public entries."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rules.log import chain
from rules.log.filters import Filters
from rules.log.public_entries import public_entries
from rules.log.reader import LogReader
from rules.log.schema import key
from tower_core.dice import KINDS
from tower_core.messages.events import DESK
from tower_core.messages.outcomes import Outcome
from tower_core.plugins.registry import Games

NOT_THROWN = ("manual", "simulated")
MAX_LISTED = 1000
_RULINGS = ("undo", "rethrow", "type", "answer", "discard", "tournament", "undo_seating")
"""Commands that are always listed, besides those that change a roll."""
_PLAY = ("check", "checks", "line", "repeat", "stand", "turn", "leave", "initiative", "defend", "reveal")
"""In tournament mode every public command is listed but these, and a game's own."""
Data = dict[str, Any]


@dataclass
class Tally:
    """How often something happened, beside how often the odds said it would."""

    tries: int = 0
    hits: int = 0
    expected: float = 0
    variance: float = 0
    has_odds: bool = True
    """False once a roll had none, since `expected` then falls short."""

    def add(self, hit: bool, chance: float | None) -> None:
        self.tries += 1
        self.hits += hit
        if chance is None:
            self.has_odds = False
        else:
            self.expected += chance
            self.variance += chance * (1 - chance)

    @property
    def usual(self) -> tuple[float, float]:
        """The range in which luck alone puts `hits` about 19 times in 20."""
        spread = 1.96 * max(0, self.variance) ** 0.5
        return max(0, self.expected - spread), min(self.tries, self.expected + spread)


@dataclass
class Record:
    """The tallies of a player's rolls, or of a round's."""

    name: str
    rolls: int = 0
    points: int = 0
    """The totals of the checks whose game says that they add up."""
    successes: Tally = field(default_factory=Tally)
    criticals: Tally = field(default_factory=Tally)
    fumbles: Tally = field(default_factory=Tally)
    tables: set[str] = field(default_factory=set)


@dataclass
class Round:
    event: str | None
    name: str | None
    total: Record = field(default_factory=lambda: Record(""))
    players: dict[str, Record] = field(default_factory=dict)


@dataclass(frozen=True)
class Ruling:
    seq: int
    time: float
    table: str
    action: str
    by: str | None
    reason: str | None
    names: list[str]
    """The characters or players that it was about."""
    changes: list[tuple[Outcome, Outcome | None]]
    """Each roll that it overturned, and the roll that replaced it, if any."""


@dataclass(frozen=True)
class _Share:
    """One side's part in an outcome."""

    side: Data
    won: bool | None
    quality: str | None
    total: int | None
    odds: Data


class Summary:
    """The figures of a report. Secret rolls are only counted, and the GM's characters are no players."""

    def __init__(self, log: LogReader, games: Games, filters: Filters) -> None:
        self._log, self._games, self._filters = log, games, filters
        self.counts: Counter[str] = Counter()
        self.first, self.last = float("inf"), float("-inf")
        self.players: dict[str, Record] = {}
        self.rounds: dict[tuple[str | None, str | None], Round] = {}
        self.rulings: list[Ruling] = []
        self.faces: dict[tuple[str, str, str], list[int]] = {}
        """By table, reader and kind of die; in the order of the printed faces."""
        for body, _ in public_entries(log, filters):
            self._add(body)

    def _add(self, body: chain.Body) -> None:
        self.counts["entries"] += 1
        self.first, self.last = min(self.first, body["time"]), max(self.last, body["time"])
        kind = body["type"]
        if kind == "throw":
            self._throw(body["table"], body["data"])
        elif kind == "command":
            self._command(body)
        elif kind in ("free_roll", "outcome") and self._log.standing(body["table"], body["id"]) == (False, None):
            self.counts["checks" if kind == "outcome" else "free_rolls"] += 1
            if body["data"].get("secret"):
                self.counts["secret"] += 1
            elif kind == "outcome":
                self._outcome(body)

    def _throw(self, table: str, throw: Data) -> None:
        self.counts["throws"] += 1
        if throw["source"] in NOT_THROWN:
            self.counts[throw["source"]] += 1
            return
        for die in throw["dice"]:
            if (kind := KINDS.get(die["kind"])) and die["face"] in kind.faces:
                counts = self.faces.setdefault((table, throw["reader"], die["kind"]), [0] * len(kind.faces))
                counts[kind.faces.index(die["face"])] += 1

    def _command(self, body: chain.Body) -> None:
        table, command, context = body["table"], body["data"], body["context"]
        action, changed = command["action"], command.get("changed", ())
        is_play = action in _PLAY or self._games.owner("action", action)
        is_unusual = action in _RULINGS or (not is_play and (command.get("reason") or context.get("tournament")))
        if not (changed or (is_unusual and not context.get("relayed"))):
            return
        self.counts["rulings"] += 1
        if len(self.rulings) < MAX_LISTED:
            changes = [change for each in changed if (change := self._change(table, each))]
            names = [] if changes else list(filter(None, body.get("characters") or command.get("players", ())))
            who, why = command.get("by"), command.get("reason")
            place = "" if table == DESK else table
            self.rulings.append(Ruling(body["seq"], body["time"], place, action, who, why, names, changes))

    def _change(self, table: str, outcome_id: str) -> tuple[Outcome, Outcome | None] | None:
        old = self._log.outcome(table, outcome_id)
        new = old and old.replaced_by and self._log.outcome(table, old.replaced_by)
        return (old.public, new.public if new else None) if old and old.public else None

    def _outcome(self, body: chain.Body) -> None:
        outcome, when = body["data"], (body.get("event"), body.get("round"))
        played = self.rounds.setdefault((key(when[0]), key(when[1])), Round(*when))
        known = self._games.check_type(outcome["kind"], outcome["game"])
        for share in _shares(outcome):
            character, player = share.side["name"], share.side.get("player") or share.side["name"]
            if character in body["context"]["gms"] or not self._filters.match_any((character, player)):
                continue
            records = [each.setdefault(key(player) or "", Record(player)) for each in (self.players, played.players)]
            for record in (*records, played.total):
                _add_to_record(record, share, known is None or known.summed, body["table"])


def _shares(outcome: Data) -> Iterator[_Share]:
    odds, actor, defender = outcome.get("odds") or {}, outcome["actor"], outcome.get("defender")
    won = outcome["verdict"] == "success" if outcome.get("verdict") else None
    if actor.get("dice"):
        yield _Share(actor, won, outcome.get("quality"), outcome.get("total"), odds)
    if defender and defender.get("dice"):
        # The stored odds are the actor's, and a defender throws the same dice.
        theirs = odds | {"success": None if odds.get("success") is None else 1 - odds["success"]}
        quality, total = outcome.get("defender_quality"), outcome.get("defender_total")
        yield _Share(defender, None if won is None else not won, quality, total, theirs)


def _add_to_record(record: Record, share: _Share, summed: bool, table: str) -> None:
    record.rolls += 1
    record.tables.add(table)
    if summed:
        record.points += share.total or 0
    if share.won is not None:
        record.successes.add(share.won, share.odds.get("success"))
    for quality, tally in (("critical", record.criticals), ("fumble", record.fumbles)):
        # Damage and the like have no verdict, no odds and no criticals.
        if share.odds or share.won is not None or share.quality == quality:
            tally.add(share.quality == quality, share.odds.get(quality))
