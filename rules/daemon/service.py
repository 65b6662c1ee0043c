"""The rules daemon: it takes messages off the bus, commits them, and only then publishes."""

import logging
import math
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from rules.daemon import inputs, presence
from rules.daemon.faces import FaceListener
from rules.daemon.inbox import Inbox
from rules.daemon.inputs import Received
from rules.daemon.ledger import Decision, Ledger
from rules.daemon.publisher import Publisher
from rules.daemon.record_server import RecordServer
from rules.engine import machine
from rules.log.store import LogLostError, LogUnwritableError, RollLog
from tower_core.errors import RefusedError, UserError
from tower_core.messages import wire
from tower_core.messages.commands import Reply
from tower_core.messages.events import DESK
from tower_core.messages.failures import DAEMON, Failure
from tower_core.messages.throws import ReaderStatus, Throw
from tower_core.mqtt.client import Bus, Incoming, encode
from tower_core.mqtt.failures import FailureBoard
from tower_core.mqtt.requests import new_id
from tower_core.plugins.registry import Games
from tower_core.settings import BusSettings
from tower_core.topics import Topics, check_reader, check_table

logger = logging.getLogger(__name__)

MAX_UNWRITTEN = 500
CHORE_SECONDS = 0.25
STUCK_SECONDS = 30


class _Arrival(NamedTuple):
    message: Incoming | None
    """None stands for a new connection."""
    at: float


def _can_open_files() -> bool:
    try:
        os.close(os.open(os.devnull, os.O_RDONLY))
    except OSError:
        return False
    return True


class Daemon:
    """Serves every table under a prefix. `tables` are shown from the start; `on_fatal` hears of what ends it."""

    def __init__(
        self,
        settings: BusSettings,
        data: Path,
        tables: Iterable[str] = (),
        on_fatal: Callable[[Exception], None] = lambda _error: None,
    ) -> None:
        self._settings, self._data, self._tables, self._on_fatal = settings, data, tuple(tables), on_fatal
        self._offline: tuple[str, str] | None = (Topics(settings.prefix).status, "offline")
        self._bus = Bus(settings, "rules", will=self._offline)
        self._inbox: Inbox[_Arrival] = Inbox()
        self._faces = FaceListener(settings, self._on_face)
        self._failure_board = FailureBoard(self._bus)
        self._unwritten: dict[tuple[str, str], Received] | None = None
        """While the log can't be written: the throws to try again, for senders that never resend."""
        self._marked, self._worked_at = 0, math.inf
        self._record_server = RecordServer(self._bus, data)
        self._stopping, self._greeted = threading.Event(), threading.Event()
        self._worker = threading.Thread(target=self._work, name="rules", daemon=True)

    def start(self) -> None:
        log = RollLog(self._data)
        try:
            presence.refuse_if_taken(self._settings)
            self._ledger = Ledger(log, Games.load(self._data))
            self._publisher = Publisher(self._bus, self._ledger)
        except BaseException:
            log.close()
            raise
        for table in self._tables or (() if self._ledger.tables.keys() - {DESK} else ("main",)):
            self._publisher.show(table)
        self._listen()
        self._bus.start()
        self._worker.start()
        self._faces.start()
        if self._bus.wait_connected(10):
            self._greeted.wait(10)

    def stop(self) -> None:
        self._stopping.set()
        if self._worker.is_alive():
            self._worker.join(10)

    def failures(self) -> list[Failure]:
        """Reports a daemon that is stuck where no game can be named."""
        if time.monotonic() - self._worked_at < STUCK_SECONDS:
            return []
        return [Failure(plugin=DAEMON, cause="the rules daemon is stuck, and no roll counts. Restart dicetower.")]

    def _listen(self) -> None:
        bus, topics = self._bus, self._bus.topics
        for leaf in ("throw", "command"):
            bus.subscribe(topics.table("+", leaf), self._enqueue)
        for leaf in ("status", "beam", "button"):
            bus.subscribe(topics.reader("+", "+", leaf), self._enqueue)
        bus.subscribe(topics.status, self._on_status)
        bus.on_connect(lambda: self._inbox.put("", _Arrival(None, 0)))
        presence.Presence(bus, self._stop_for_rival)

    def _enqueue(self, message: Incoming) -> None:
        """Puts a message in the inbox. It runs on the network's thread."""
        if len(message.payload) > wire.MAX_MESSAGE_BYTES:
            self._parse(message, 0)
        else:
            table = self._bus.topics.split(message.topic)[0]
            self._inbox.put(table, _Arrival(message, time.monotonic()), len(message.payload) + 1)

    def _on_face(self, table: str, throw: Throw) -> None:
        self._enqueue(Incoming(self._bus.topics.table(table, "throw"), encode(throw), retained=False))

    def _greet(self) -> None:
        self._publisher.show_all_again()
        self._publisher.send_states()
        self._bus.publish(self._bus.topics.status, "online", retain=True)
        self._publisher.send_outcomes()
        self._greeted.set()

    def _on_status(self, message: Incoming) -> None:
        # The will of a daemon that lost power arrives only when the broker notices, perhaps after its successor is up.
        if message.payload != b"online" and not self._stopping.is_set():
            self._bus.publish(self._bus.topics.status, "online", retain=True)

    def _stop_for_rival(self) -> None:
        self._offline = None
        self._stopping.set()
        self._on_fatal(presence.rival_error(self._settings.prefix))

    def _work(self) -> None:
        chores_at = 0.0
        try:
            while not self._stopping.is_set():
                batch = self._take(CHORE_SECONDS)
                must_write, self._worked_at = False, time.monotonic()
                if time.monotonic() >= chores_at:
                    chores_at = time.monotonic() + CHORE_SECONDS
                    self._publisher.send_outcomes()
                    batch += self._ticks()
                    self._update_alarm()
                    failing = self._unwritten is not None or self._ledger.log.is_lost()
                    must_write = failing or self._marked < self._publisher.confirmed
                self._publish(self._commit(batch) if batch or must_write else [])
            self._faces.stop()
            if self._offline:
                # Nobody would send a waiting face again.
                self._publish(self._commit(self._take(0)))
        except Exception as error:
            self._faces.stop()
            self._on_fatal(error)
        self._stopping.set()
        self._bus.stop(self._offline)
        self._record_server.stop()
        self._ledger.game_thread.stop()
        with closing(self._ledger.log), suppress(LogUnwritableError):
            self._publisher.send_outcomes()
            self._ledger.save_all(self._publisher.confirmed)

    def _take(self, timeout: float) -> list[Received]:
        """Returns the next batch of inputs. A new connection or a reader's status is acted on at once."""
        batch = []
        for message, arrived in self._inbox.take(timeout):
            if message is None:
                self._greet()
            elif message.topic.endswith("/status"):
                self._on_reader_status(message)
            elif received := self._parse(message, arrived):
                batch.append(received)
        return batch

    def _on_reader_status(self, message: Incoming) -> None:
        table, _, reader, _ = self._bus.topics.split(message.topic)
        with suppress(ValidationError, ValueError):
            status = ReaderStatus.model_validate_json(message.payload) if message.payload else None
            self._publisher.set_reader(check_table(table), check_reader(reader), status)

    def _parse(self, message: Incoming, arrived: float) -> Received | None:
        """Returns a message as an input, or refuses it."""
        table, *rest = self._bus.topics.split(message.topic)
        is_signal, message_id = len(rest) > 1, None
        if is_signal and (message.retained or not message.payload):
            return None
        try:
            data = wire.decode(message.payload)
            message_id = wire.id_of(data)
            try:
                if (table, rest) != (DESK, ["command"]):
                    check_table(table)
            except ValueError as error:
                raise RefusedError("bad_table", str(error)) from error
            read = partial(inputs.from_wire, self._ledger.games, table, rest[-1], data, rest[1] if is_signal else "")
            return replace(
                self._ledger.game_thread.run(table, read) if rest == ["command"] else read(), arrived=arrived
            )
        except RefusedError as error:
            refusal = Reply.refusal(message_id, error.code, str(error))
        except Exception as error:
            # A plugin reads its own commands. Its fault, or ours, must not stop the other tables.
            logger.exception("Set aside: a message on %s could not be read", message.topic)
            refusal = Reply.refusal(message_id, "internal", f"a fault, please report it: {error!r}")
        if not is_signal:
            self._reply(table, refusal)
        return None

    def _reply(self, table: str, reply: Reply) -> None:
        self._bus.publish(self._bus.topics.table(table, "reply"), reply)

    def _ticks(self) -> list[Received]:
        now = time.time()
        due = (name for name, table in self._ledger.tables.items() if machine.is_due(table, now))
        return [inputs.tick(name, new_id()) for name in due]

    def _commit(self, batch: list[Received]) -> list[Decision]:
        batch = [*(self._unwritten or {}).values(), *batch]
        confirmed = self._publisher.confirmed
        try:
            if self._unwritten is not None:
                self._ledger.prove_writable()
            decisions = self._ledger.record(batch, time.time(), confirmed)
        except LogUnwritableError as error:
            if self._unwritten is None:
                logger.error("Nothing counts until this is put right: %s", error)
                if isinstance(error, LogLostError):
                    self._rescue_log()
            throws = {(each.table, each.message.id): each for each in batch if each.type == "throw"}
            self._unwritten = dict(list(throws.items())[:MAX_UNWRITTEN])
            self._update_alarm()
            return []
        if self._unwritten is not None:
            logger.warning("The log can be written again.")
            self._unwritten = None
            self._update_alarm()
        self._marked = confirmed
        return decisions

    def _update_alarm(self) -> None:
        self._publisher.set_failures(self._failure_board.failures)
        if self._unwritten is not None:
            self._publisher.set_alarm("log_unwritable")
        else:
            self._publisher.set_alarm(None if _can_open_files() else "out_of_descriptors")

    def _rescue_log(self) -> None:
        try:
            logger.error(
                "A copy of all that it held is in %s. To play on, use that as the data folder.",
                self._ledger.log.rescue(),
            )
        except (OSError, sqlite3.Error, UserError) as error:
            logger.error("No copy of it could be made: %s", error)

    def _publish(self, decisions: list[Decision]) -> None:
        """Sends the results, the states and then the replies, so that whoever has a reply can count on the state."""
        self._publisher.announce(decisions)
        self._publisher.send_states()
        for decision in decisions:
            if decision.received.wants_reply:
                self._reply(decision.received.table, decision.reply)
