"""Exports the log as JSON Lines or CSV: its public entries, or all of them."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic_core import to_json

from rules.importers.spreadsheet import write_rows
from rules.log import chain
from rules.log.filters import Filters
from rules.log.public_entries import public_entries
from rules.log.reader import LogReader
from rules.log.schema import LISTED_TYPES

Row = dict[str, Any]

COLUMNS = (
    *("seq", "time", "table", "event", "round", "type", "what", "players", "id", "throw_id", "check_id"),
    *("label", "actor", "defender", "dice", "defender_dice", "base", "against", "total", "defender_total"),
    *("verdict", "quality", "margin", "chance", "marks", "secret", "status", "replaces", "target"),
    *("reader", "source", "confidence", "picture", "by", "reason", "error", "options", "receipt"),
    *("kinds", "written"),
)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def entries(log: LogReader, filters: Filters, with_secrets: bool = False) -> Iterator[tuple[chain.Body, bytes]]:
    """Yields the entries that an export holds, with their hashes."""
    return log.bodies(filters) if with_secrets else public_entries(log, filters)


def export_jsonl(log: LogReader, filters: Filters, with_secrets: bool = False) -> Iterator[bytes]:
    """Yields JSON Lines. Each row has the columns that apply to it, and the entry's `data` and `context`."""
    lines: list[bytes] = []
    for body, digest in entries(log, filters, with_secrets):
        row = to_row(log, body, digest)
        row["time"] = moment(body["time"]).isoformat(timespec="milliseconds")
        row["data"] = body["data"]
        if "context" in body:
            row["context"] = body["context"]
        # In ASCII, because some readers of lines also break at U+2028, and some consoles are not UTF-8.
        lines.append(to_json(row, inf_nan_mode="null", ensure_ascii=True) + b"\n")
        if len(lines) == 100:
            yield b"".join(lines)
            lines.clear()
    yield b"".join(lines)


def export_csv(log: LogReader, filters: Filters, language: str = "en", with_secrets: bool = False) -> Iterator[bytes]:
    """Yields CSV. Its first column is only `row`, since plain readers glue Excel's byte order mark to its heading."""

    def rows() -> Iterator[list[Any]]:
        yield ["row", *COLUMNS]
        for number, (body, digest) in enumerate(entries(log, filters, with_secrets), 1):
            row = to_row(log, body, digest)
            row["time"] = moment(body["time"]).isoformat(" ", "seconds")[:19]
            for column in ("players", "marks", "kinds"):
                row[column] = " / ".join(row.get(column, ()))
            # In brackets, or a spreadsheet takes "10, 4" for a number or a date.
            for column in ("dice", "defender_dice", "options"):
                if column in row:
                    row[column] = to_json(row[column]).decode()
            if row.get("secret"):
                row["secret"] = "yes"
            yield [number, *map(row.get, COLUMNS)]

    return write_rows(rows(), language)


def moment(seconds: float) -> datetime:
    """Returns a time in UTC. Unlike `fromtimestamp`, this takes a clock that jumped to before 1970 on Windows too."""
    return _EPOCH + timedelta(seconds=seconds)


def to_row(log: LogReader, body: chain.Body, digest: bytes) -> Row:
    kind, data = body["type"], body["data"]
    row: Row = {"seq": body["seq"], "time": body["time"], "table": body["table"], "type": kind, "id": body["id"]}
    if kind in LISTED_TYPES:
        details = _roll(data, *log.standing(body["table"], body["id"]))
    elif kind == "throw":
        details = _throw(body)
    else:
        details = _command_or_event_row(kind, data)
    details |= {
        "event": body.get("event"),
        "round": body.get("round"),
        "players": body.get("players") or data.get("players"),
        "error": body.get("reply", {}).get("error"),
    }
    row |= {column: value for column, value in details.items() if value is not None}
    if kind == "outcome":
        row |= {"check_id": data.get("check_id"), "verdict": data.get("verdict")}
    row["receipt"] = chain.receipt(body["seq"], digest)
    return row


def faces(dice: list[dict[str, Any]] | None) -> list[int | None] | None:
    """Returns the faces as printed, so a d10's ten is 0. Other dice are left out."""
    return [die.get("face") for die in dice if die.get("kind") != "other"] if dice else None


def _kinds(dice: list[dict[str, Any]] | None) -> list[str] | None:
    return [die["kind"] for die in dice if die.get("kind") != "other"] if dice else None


def _roll(data: Row, void: bool, replaced_by: str | None) -> Row:
    actor, defender = data["actor"], data.get("defender") or {}
    sources = {die["source"] for side in (actor, defender) for die in side.get("dice", ())}
    return {
        "what": data["kind"],
        "label": data.get("label") or actor.get("skill_name"),
        "actor": actor["name"] or None,
        "defender": defender.get("name") or data.get("target_name"),
        "dice": faces(actor.get("dice")),
        "kinds": _kinds(actor.get("dice")),
        "written": data.get("written"),
        "defender_dice": faces(defender.get("dice")),
        "base": actor.get("base"),
        **{name: data.get(name) for name in ("against", "total", "defender_total", "quality", "margin", "replaces")},
        "chance": None if (chance := (data.get("odds") or {}).get("success")) is None else round(chance, 6),
        "marks": data.get("marks") or None,
        "secret": data.get("secret") or None,
        "status": "void" if void else "replaced" if replaced_by else "stands",
        "source": " ".join(sorted(sources)) or None,
        "options": data.get("options"),
    }


def _throw(body: chain.Body) -> Row:
    data = body["data"]
    confidences = [die["confidence"] for die in data.get("dice", ()) if die.get("confidence") is not None]
    return {
        "throw_id": body["id"],
        "what": "witness" if data.get("witness") else None,
        "dice": faces(data.get("dice")),
        "kinds": _kinds(data.get("dice")),
        "reader": data.get("reader"),
        "source": data.get("source"),
        "confidence": min(confidences, default=None),
        "picture": body.get("picture"),
        "options": body.get("context", {}).get("options"),
    }


def _command_or_event_row(kind: str, data: Row) -> Row:
    check = data.get("check")
    called = check if isinstance(check, dict) else {}
    return {
        "what": data.get("action" if kind == "command" else "type"),
        "label": called.get("label") or data.get("line"),
        "actor": called.get("actor", {}).get("name") or data.get("name"),
        "dice": faces([data["die"]] if data.get("die") else data.get("dice")),
        "defender_dice": faces(data.get("defender_dice")),
        "target": data.get("target") or (check if isinstance(check, str) else None),
        "secret": data.get("secret") or called.get("secret") or None,
        **{name: data.get(name) for name in ("reader", "source", "by", "reason", "options")},
    }
