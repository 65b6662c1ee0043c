"""The daemon's latency, throughput and memory on Mosquitto, beside a bare echo with one SQLite commit."""

import json
import multiprocessing
import socket
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import paho.mqtt.client as mqtt
import psutil
from paho.mqtt.enums import CallbackAPIVersion

from tests.support.mosquitto import Mosquitto
from tests.support.product import Product

CHECK = {"kind": "difficulty", "actor": {"name": "Geralt", "stat": 13, "skill": 11}, "dc": 28}
SINGLES, TABLES, HALL_SECONDS, FLOOD_SECONDS = 1000, 200, 20, 120


def _client(port: int, topics: list[str], on_message: Callable[[str, bytes], None]) -> mqtt.Client:
    client = mqtt.Client(CallbackAPIVersion.VERSION2)
    client.max_inflight_messages_set(0)
    client.on_message = lambda _client, _data, message: on_message(message.topic, bytes(message.payload))
    client.connect("127.0.0.1", port)
    link = client.socket()
    assert isinstance(link, socket.socket)
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    client.subscribe([(topic, 1) for topic in topics])
    return client


def _echo(port: int, path: Path) -> None:
    database = sqlite3.connect(path)
    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE log (body)")

    def answer(_topic: str, payload: bytes) -> None:
        with database:
            database.execute("INSERT INTO log VALUES (?)", (payload,))
        client.publish("echo/main/outcome", payload, qos=1)

    client = _client(port, ["echo/main/throw"], answer)
    client.loop_forever()


class Hall:
    """Every table's reader and GM, on one connection and one thread."""

    def __init__(self, port: int) -> None:
        self.thrown_at: dict[str, float] = {}
        self.latencies: list[float] = []
        self.on_reply: Callable[[str], None] = lambda _table: None
        self._sent = self._answered = 0
        self._client = _client(port, ["+/+/outcome", "dicetower/+/reply"], self._on_message)

    def _on_message(self, topic: str, payload: bytes) -> None:
        _, table, leaf = topic.split("/")
        if leaf == "reply":
            assert b'"ok":true' in payload, payload
            self._answered += 1
            self.on_reply(table)
        elif table in self.thrown_at:
            self.latencies.append(time.perf_counter() - self.thrown_at.pop(table))

    def _send(self, topic: str, message: dict[str, Any]) -> None:
        self._sent += topic.startswith("dicetower")
        self._client.publish(topic, json.dumps({"id": f"{time.monotonic_ns()}", **message}), qos=1)

    def call(self, table: str, checks: int = 1) -> None:
        self._send(f"dicetower/{table}/command", {"action": "checks", "checks": [CHECK] * checks})

    def throw(self, table: str, prefix: str = "dicetower") -> None:
        self.thrown_at[table] = time.perf_counter()
        dice = [{"kind": "d10", "face": 2 + self._sent % 8}]
        self._send(f"{prefix}/{table}/throw", {"reader": "tower", "source": "serial", "dice": dice})

    def wait_until(self, moment: float) -> None:
        while (left := moment - time.perf_counter()) > 0:
            self._client.loop(left)

    def settle(self) -> None:
        while self.thrown_at or self._answered < self._sent:
            self._client.loop(1)

    def take_milliseconds(self) -> list[float]:
        self.settle()
        taken, self.latencies = self.latencies, []
        return [seconds * 1000 for seconds in taken]


def _singles(hall: Hall) -> tuple[float, float]:
    """Taken in turns, so that both meet the same disk and the same machine."""
    for _ in range(SINGLES):
        hall.call("main")
        for prefix in ("echo", "dicetower"):
            hall.settle()
            hall.wait_until(time.perf_counter() + 0.003)
            hall.throw("main", prefix)
        hall.settle()
    both = hall.take_milliseconds()
    return statistics.median(both[0::2]), statistics.median(both[1::2])


def _a_throw_a_second(hall: Hall, tables: list[str]) -> float:
    """Each table also calls its check, half a second before the throw."""
    for table in tables:
        hall.call(table)
    hall.settle()
    start = time.perf_counter()
    for number in range(HALL_SECONDS * TABLES):
        hall.wait_until(start + number / TABLES)
        hall.throw(tables[number % TABLES])
        hall.call(tables[(number + TABLES // 2) % TABLES])
    return statistics.quantiles(hall.take_milliseconds(), n=100)[98]


def _flood(hall: Hall, tables: list[str]) -> float:
    """Each table throws as soon as it has its reply, and calls ten checks whenever it has run out."""
    waiting = dict.fromkeys(tables, 0)

    def go_on(table: str) -> None:
        if waiting[table]:
            hall.throw(table)
        else:
            hall.call(table, 10)
        waiting[table] = (waiting[table] or 11) - 1

    hall.on_reply = go_on
    start = time.perf_counter()
    for table in tables:
        go_on(table)
    hall.wait_until(start + FLOOD_SECONDS)
    hall.on_reply = lambda _table: None
    return len(hall.take_milliseconds()) / (time.perf_counter() - start)


def _report(hall: Hall, daemon: psutil.Process) -> None:
    tables = [f"t{number}" for number in range(TABLES)]
    floor, ours = _singles(hall)
    print(
        f"throw to outcome, median: {ours:.2f} ms, which is {ours - floor:.2f} over the echo's {floor:.2f} (target 2)"
    )
    print(f"{TABLES} tables at a throw a second, p99: {_a_throw_a_second(hall, tables):.1f} ms (target 50)")
    print(f"throws a second for {FLOOD_SECONDS} s, each an outcome: {_flood(hall, tables):.0f} (target 1000)")
    print(f"the daemon's memory after all that: {daemon.memory_info().rss / 1e6:.0f} MB (target 150)")


def main() -> None:
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        broker = stack.enter_context(Mosquitto(folder, "allow_anonymous true\nmax_queued_messages 0"))
        echo = multiprocessing.Process(target=_echo, args=(broker.port, folder / "echo.sqlite"))
        echo.start()
        stack.callback(echo.kill)
        product = Product(folder, f'parts = ["rules"]\n[mqtt]\nhost = "127.0.0.1"\nport = {broker.port}')
        stack.callback(product.kill)
        _report(Hall(broker.port), psutil.Process(product.start().process.pid))


if __name__ == "__main__":
    main()
