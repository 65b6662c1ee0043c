"""Who may change things: the owner's token, and the named ones that are issued for a table or an event."""

import hashlib
import hmac
import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import BaseModel, Field, ValidationError

from tower_core.base import Message, Name, fold
from tower_core.errors import RefusedError, UserError
from tower_core.files import read_versioned, write_atomically
from tower_core.i18n.catalogue import phrase
from tower_core.messages.wire import explain
from tower_core.topics import TableId

VERSION = 2
MAX_TOKENS = 5000
OWNER = "owner"


class Grant(Message):
    """What an issued token allows. It has a `table` or an `event`; a GM of an event is its referee."""

    id: str
    role: Literal["gm", "player", "camera"]
    table: TableId | None
    name: Name
    """For a player: at a table, the character's name when it was issued; in an event, the player's own."""
    created: float
    event: str | None = None
    """Empty for an event that has no name."""
    character: str | None = None
    """The character's id."""

    @property
    def holder(self) -> tuple[str | None, ...]:
        """Returns a key that is equal for two grants to the same player and character."""
        return (self.character,) if self.event is None else (fold(self.event), fold(self.name), self.character)


def new_grant(
    role: str, table: str | None, name: object, event: str | None = None, character: str | None = None
) -> Grant:
    fields = {"role": role, "table": table, "name": name, "event": event, "character": character}
    try:
        grant = Grant.model_validate({"id": secrets.token_hex(4), "created": time.time(), **fields})
    except ValidationError as error:
        raise RefusedError("invalid", explain(error)) from error
    if role == "gm" and fold(grant.name) == OWNER:
        raise RefusedError("invalid", phrase("refused.owners_name", name=OWNER))
    return grant


class _Stored(BaseModel):
    version: int = VERSION
    owner: str = Field(min_length=16, pattern=r"^[A-Za-z0-9_-]+$")
    """Kept as it is, because every start prints the console's link."""
    issued: dict[str, Grant] = {}
    """By the token's SHA-256."""
    printed: dict[str, str] = {}
    """The tokens on sheets of codes, by their grant's id. They are kept, so that every printing has the same."""

    def add(self, grant: Grant) -> str:
        if len(self.issued) >= MAX_TOKENS:
            raise RefusedError("limit", phrase("refused.tokens_full", most=MAX_TOKENS))
        token = _new_token()
        self.issued[_digest(token)] = grant
        return token


def _new_token() -> str:
    return secrets.token_urlsafe(24)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Tokens:
    """Issues, finds and revokes tokens. The file is reread when it changes, so the command line can edit it."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "tokens.json"
        self._cached: tuple[tuple[int, int, int], _Stored] | None = None

    @property
    def owner(self) -> str:
        return self._current().owner

    def is_owner(self, token: str) -> bool:
        return hmac.compare_digest(_digest(token), _digest(self.owner))

    def find(self, token: str) -> Grant | None:
        return self._current().issued.get(_digest(token))

    def grants(self, table: str | None = None) -> list[Grant]:
        return [grant for grant in self._current().issued.values() if table in (None, grant.table)]

    def issue(
        self, role: str, table: str | None, name: object, event: str | None = None, character: str | None = None
    ) -> tuple[Grant, str]:
        """Returns a new grant and its token. Only the token's hash is stored."""
        grant = new_grant(role, table, name, event, character)
        with self._editing_file() as stored:
            return grant, stored.add(grant)

    def printed(self, grants: Sequence[Grant]) -> list[str]:
        """Returns a token for each grant: the one that was printed for its holder before, or a new one."""
        with self._editing_file() as stored:
            known = {
                each.holder: stored.printed[each.id] for each in stored.issued.values() if each.id in stored.printed
            }
            for grant in grants:
                if grant.holder not in known:
                    known[grant.holder] = stored.printed[grant.id] = stored.add(grant)
            return [known[each.holder] for each in grants]

    def bind(self, characters: Mapping[str, str | None]) -> None:
        """Stores the character's id in links that have only had a name. `characters` is by the link's id."""
        with self._editing_file() as stored:
            for digest, grant in stored.issued.items():
                stored.issued[digest] = grant.model_copy(
                    update={"character": characters.get(grant.id, grant.character)}
                )

    def revoke(self, grant_id: str) -> None:
        with self._editing_file() as stored:
            kept = {digest: grant for digest, grant in stored.issued.items() if grant.id != grant_id}
            if len(kept) == len(stored.issued):
                raise RefusedError("not_found", f"no token has the id {grant_id!r}. `dicetower token list` shows them.")
            stored.issued = kept
            stored.printed.pop(grant_id, None)

    def reset_owner(self) -> None:
        with self._editing_file() as stored:
            stored.owner = _new_token()

    def _current(self) -> _Stored:
        try:
            stat = self._path.stat()
        except OSError:
            with self._editing_file() as stored:
                return stored
        stamp = (stat.st_ino, stat.st_mtime_ns, stat.st_size)
        if not self._cached or self._cached[0] != stamp:
            self._cached = (stamp, self._read())
        return self._cached[1]

    def _read(self) -> _Stored:
        try:
            return read_versioned(self._path, _Stored, VERSION)
        except OSError as error:
            raise UserError(f"{self._path} can't be read: {error.strerror}. Run as the user who owns it.") from error
        except ValueError as error:
            raise UserError(f"{self._path} is damaged. Restore it, or delete it and issue new tokens.") from error

    @contextmanager
    def _editing_file(self) -> Iterator[_Stored]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._path.with_suffix(".lock"), timeout=5):
                stored = self._read() if self._path.exists() else _Stored(owner=_new_token())
                yield stored
                self._write(stored)
        except OSError as error:
            raise UserError(f"{self._path} can't be written: {error}. Check its folder and its disk.") from error

    def _write(self, stored: _Stored) -> None:
        stored.version = VERSION
        write_atomically(self._path, stored.model_dump_json(indent=1).encode())
        self._cached = None
