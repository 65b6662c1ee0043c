"""What the broker last said about each table, and the browsers that wait to hear it."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from pydantic import ValidationError

from dicetower.web.auth.access import Directory, Visitor
from dicetower.web.players import own_view, players_setup
from dicetower.web.presenting import present_state, present_statuses
from tower_api import Presenter
from tower_core.base import Message
from tower_core.errors import RefusedError, UserError
from tower_core.messages import camera
from tower_core.messages.events import DESK, LIST, EventList
from tower_core.messages.setup import Setup
from tower_core.messages.state import State
from tower_core.messages.wire import encode, explain
from tower_core.mqtt.client import Bus, Incoming
from tower_core.topics import is_table

logger = logging.getLogger(__name__)

_CAMERA_MESSAGES: dict[str, type[Message]] = {
    camera.CAMERA: camera.CameraState,
    camera.PREVIEW: camera.Preview,
    camera.LEARNT: camera.LearntPage,
}


@dataclass
class Table:
    public: State | None = None
    private: State | None = None
    sent: dict[tuple[bool, str], str] = field(default_factory=dict)
    """The state as JSON, by whether it is the private one and by language: made once for every screen."""
    setup: Setup | None = None
    text: str = ""
    cameras: dict[str, str] = field(default_factory=dict)
    """Each camera's retained state, as a message for a browser."""
    approved: dict[bytes, dict[str, Any]] = field(default_factory=dict)
    """The newest commands that depended on the table's state, by a hash of what the page sent."""

    def in_use(self) -> tuple[Setup, State]:
        """Returns the setup and the `gm` state. Raises if the table has none."""
        if self.setup is None or self.private is None:
            raise RefusedError("not_found", "this table is not in use")
        return self.setup, self.private


@dataclass(eq=False)
class Watcher:
    """One connected browser. Only the newest message of each kind waits for it, so a slow one builds no backlog."""

    table: str
    visitor: Visitor
    language: str
    hall: bool = False
    signed_in: bool = False
    """Its token is good, even if for another table."""
    reader: str | None = None
    own: str = ""
    """What a player was last told of their own character. Sending it again unchanged would hint at a secret."""
    pending: dict[str, str] = field(default_factory=dict)
    wake: asyncio.Event = field(default_factory=asyncio.Event)

    def offer(self, kind: str, message: str) -> None:
        self.pending[kind] = message
        self.wake.set()


def _message(kind: str, **json_fields: str) -> str:
    """Joins fields that are JSON already, so that a state is serialised once for every screen."""
    return f'{{"type":"{kind}",' + ",".join(f'"{name}":{value}' for name, value in json_fields.items()) + "}"


class Hub:
    """Keeps each table's newest messages, and passes them to the browsers. It runs on the server's event loop."""

    def __init__(
        self,
        bus: Bus,
        loop: asyncio.AbstractEventLoop,
        presenters: Mapping[str, Presenter],
        language: str,
        directory: Directory,
    ) -> None:
        self.daemon, self.directory = False, directory
        self.watchers: set[Watcher] = set()
        self._bus = bus
        self._loop = loop
        self._presenters = presenters
        self._presenter = presenters[language]
        self._tables: dict[str, Table] = {}
        topics = bus.topics
        bus.subscribe(topics.status, lambda message: self._on_loop(self._set_daemon, message.payload == b"online"))
        bus.on_disconnect(lambda: self._on_loop(self._set_daemon, False))
        bus.on_connect(lambda: self._on_loop(self._republish_texts))
        bus.subscribe(topics.table(DESK, LIST), lambda message: self._on_loop(self._on_events, message.payload))
        for topic in (
            *(topics.table("+", leaf) for leaf in ("state", "gm", "setup")),
            *(topics.reader("+", "+", leaf) for leaf in _CAMERA_MESSAGES),
        ):
            bus.subscribe(topic, lambda message: self._on_loop(self._receive, message))

    def table(self, name: str) -> Table:
        return self._tables.get(name) or Table()

    def join(self, watcher: Watcher) -> None:
        self.watchers.add(watcher)
        visitor = watcher.visitor
        you = {
            "role": visitor.role,
            "name": visitor.name,
            "seat": visitor.seat and asdict(visitor.seat),
            "organises": visitor.role == "owner" or visitor.event is not None,
        }
        everything = {name: self._json(name, watcher.language) for name in self.names()} if watcher.hall else {}
        hello = _message(
            "hello",
            you=encode(you),
            signed_in=encode(watcher.signed_in),
            table=encode(watcher.table),
            tables=self._names_for(watcher),
            daemon=encode(self.daemon),
            state=self._state_for(watcher),
            setup=self._setup_for(watcher),
            own=self._own_for(watcher),
            events=self._events_for(watcher),
            states="{" + ",".join(f'"{name}":{state}' for name, state in everything.items()) + "}",
        )
        watcher.offer("hello", hello)

    def watch_reader(self, watcher: Watcher, reader: str | None) -> None:
        watcher.reader = reader if watcher.visitor.is_gm and watcher.table else None
        if known := self.table(watcher.table).cameras.get(watcher.reader or ""):
            watcher.offer(camera.CAMERA, known)
        self.keep_preview(watcher)

    def keep_preview(self, watcher: Watcher) -> None:
        if watcher.reader:
            self._bus.publish(self._bus.topics.reader(watcher.table, watcher.reader, camera.WATCH), "{}", qos=0)

    def _on_loop(self, function: Callable[..., None], *arguments: Any) -> None:
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(function, *arguments)

    def names(self) -> list[str]:
        return sorted(name for name, table in self._tables.items() if table.public)

    def _names_for(self, watcher: Watcher) -> str:
        return encode([watcher.visitor.table] if watcher.visitor.table else self.names())

    def _json(self, name: str, language: str, *, private: bool = False) -> str:
        table = self.table(name)
        if (private, language) not in table.sent:
            state = table.private if private else table.public
            table.sent[private, language] = encode(state and present_state(self._presenters[language], state))
        return table.sent[private, language]

    def _state_for(self, watcher: Watcher) -> str:
        return self._json(watcher.table, watcher.language, private=watcher.visitor.is_gm)

    def _setup_for(self, watcher: Watcher) -> str:
        setup, visitor = self.table(watcher.table).setup, watcher.visitor
        if setup is None or visitor.role == "viewer":
            return "null"
        return (setup if visitor.is_gm else players_setup(setup, visitor.name)).model_dump_json()

    def _own_for(self, watcher: Watcher) -> str:
        table, name = self.table(watcher.table), watcher.visitor.name
        if watcher.visitor.role != "player" or table.setup is None or table.private is None:
            return "null"
        own = own_view(table.setup, table.private, name)
        own["statuses"] = present_statuses(self._presenters[watcher.language], own["statuses"], table.private.game)
        watcher.own = encode(own)
        return watcher.own

    def _offer_own(self, watcher: Watcher) -> None:
        before = watcher.own
        if (own := self._own_for(watcher)) not in (before, "null"):
            watcher.offer("own", _message("own", own=own))

    def _events_for(self, watcher: Watcher) -> str:
        events = self.directory.events.events if watcher.hall else ()
        return encode([each.model_dump() for each in events if watcher.visitor.runs(each.name)])

    def _on_events(self, payload: bytes) -> None:
        self.directory.set_events(EventList.model_validate_json(payload) if payload else EventList())
        for watcher in self.watchers:
            if watcher.hall and watcher.visitor.is_gm:
                watcher.offer("events", _message("events", events=self._events_for(watcher)))
            watcher.wake.set()  # Its token may mean another seat now.

    def _watchers_of(self, name: str) -> list[Watcher]:
        return [watcher for watcher in self.watchers if watcher.table == name and not watcher.hall]

    def _set_daemon(self, online: bool) -> None:
        self.daemon = online
        for watcher in self.watchers:
            watcher.offer("daemon", _message("daemon", daemon=encode(online)))

    def _receive(self, message: Incoming) -> None:
        name, leaf, *rest = self._bus.topics.split(message.topic)
        if not is_table(name):
            return
        table = self._tables.setdefault(name, Table())
        try:
            if leaf == "reader":
                self._on_camera(name, table, rest[0], rest[1], message.payload)
            else:
                handlers = {"state": self._on_state, "gm": self._on_gm, "setup": self._on_setup}
                handlers[leaf](name, table, message.payload)
        except ValidationError as error:
            logger.warning("Ignored a message on %s: %s", message.topic, explain(error))

    def _on_state(self, name: str, table: Table, payload: bytes) -> None:
        existed = table.public is not None
        table.public = State.model_validate_json(payload) if payload else None
        table.sent.clear()
        for watcher in self.watchers:
            if watcher.hall:
                state = self._json(name, watcher.language)
                watcher.offer(f"hall/{name}", _message("hall", table=encode(name), state=state))
            elif watcher.table == name and not watcher.visitor.is_gm:
                watcher.offer("state", _message("state", state=self._state_for(watcher)))
            if existed != bool(payload):
                watcher.offer("tables", _message("tables", tables=self._names_for(watcher)))
        text = self._presenter.short_text(table.public) if table.public else ""
        if text != table.text:
            table.text = text
            self._bus.publish(self._bus.topics.table(name, "text"), text, retain=True)

    def _on_gm(self, name: str, table: Table, payload: bytes) -> None:
        table.private = State.model_validate_json(payload) if payload else None
        table.sent.clear()
        for watcher in self._watchers_of(name):
            if watcher.visitor.is_gm:
                watcher.offer("state", _message("state", state=self._state_for(watcher)))
            self._offer_own(watcher)

    def _on_setup(self, name: str, table: Table, payload: bytes) -> None:
        table.setup = Setup.model_validate_json(payload) if payload else None
        try:
            self.directory.set_setup(name, table.setup)
        except UserError as error:
            logger.warning("%s", error)
        for watcher in self._watchers_of(""):
            watcher.wake.set()  # A player who had no character may have one now.
        for watcher in self._watchers_of(name):
            if watcher.visitor.role != "viewer":
                watcher.offer("setup", _message("setup", setup=self._setup_for(watcher)))
            self._offer_own(watcher)

    def _on_camera(self, name: str, table: Table, reader: str, leaf: str, payload: bytes) -> None:
        if not payload:
            table.cameras.pop(reader, None)
            return
        content = _CAMERA_MESSAGES[leaf].model_validate_json(payload).model_dump_json()
        message = _message("reader", reader=encode(reader), leaf=encode(leaf), payload=content)
        if leaf == camera.CAMERA:
            table.cameras[reader] = message
        for watcher in self._watchers_of(name):
            if watcher.reader == reader:
                watcher.offer(leaf, message)

    def _republish_texts(self) -> None:
        for name, table in self._tables.items():
            if table.text:
                self._bus.publish(self._bus.topics.table(name, "text"), table.text, retain=True)
