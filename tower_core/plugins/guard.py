"""The one wrapper around calls into a game's own code, and the watchdog for games that hang."""

import ctypes
import logging
import queue
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeVar

from pydantic import ValidationError

from tower_core.errors import RefusedError
from tower_core.messages.failures import Failure
from tower_core.messages.wire import explain
from tower_core.plugins.game import Game

logger = logging.getLogger(__name__)

T = TypeVar("T")

HUNG_SECONDS = 5.0
INTERRUPT_SECONDS = 20.0
"""A call that is only slow has this long. An endless loop would slow every other thread for ever."""
FAILURE_SECONDS = 600.0
"""How long a failure is shown, and a game that hung is not called."""
TICK_SECONDS = 0.25


class GameError(RefusedError):
    """A game's own code has failed, or is not installed."""

    def __init__(self, text: str) -> None:
        super().__init__("internal", text)


class _Interrupted(SystemExit):
    """Raised inside a call that hangs. A game's `except Exception` does not catch it."""


class _Place(NamedTuple):
    game: str
    table: str
    """Empty for calls that no table's input has led to, such as a page's preview."""


@dataclass
class _Call:
    place: _Place
    seconds: float = 0
    """Counted in the watchdog's ticks, so that a suspended machine is no hang."""


_calls: dict[int, _Call] = {}
"""Each thread's outermost call into a game."""
_hung: dict[_Place, float] = {}
_exited: dict[_Place, float] = {}
"""Each until when, by `time.monotonic()`."""
_serving = threading.local()


@contextmanager
def wrap_game_errors(game: Game[Any]) -> Iterator[None]:
    """Turns whatever the game raises, `sys.exit()` included, into a refusal that names the game.

    A game that has hung is refused at once: at that table, or at all of them if it has hung at two.
    """
    thread, call = threading.get_ident(), _Call(_Place(game.id, getattr(_serving, "table", "")))
    is_outermost = thread not in _calls
    if is_outermost:
        if _hung and _is_paused(call.place):
            raise GameError(_hang_text(game.id))
        _start_watchdog()
        _calls[thread] = call
    try:
        yield
    except RefusedError:
        raise
    except ValidationError as error:
        raise RefusedError("invalid", explain(error)) from error
    except _Interrupted as error:
        logger.exception("The game %s hung here", game.id)
        raise GameError(_hang_text(game.id)) from error
    except (Exception, SystemExit) as error:
        if isinstance(error, SystemExit):
            _exited[call.place] = time.monotonic() + FAILURE_SECONDS
        logger.exception("The game %s failed", game.id)
        raise GameError(f"the game {game.id} failed, please tell its author: {error!r}") from error
    finally:
        if is_outermost:
            del _calls[thread]
            if HUNG_SECONDS <= call.seconds < INTERRUPT_SECONDS:
                _hung.pop(call.place, None)


def game_failures() -> list[Failure]:
    """Lists the games that have lately hung or exited in this process."""
    exits = "the game {} tried to end the program, please tell its author."
    found = [(place, _hang_text(place.game)) for place in _still_failed(_hung)]
    found += [(place, exits.format(place.game)) for place in _still_failed(_exited)]
    return [Failure(plugin=game, cause=cause, tables=(table,) if table else ()) for (game, table), cause in found]


def _hang_text(game: str) -> str:
    return f"the game {game} hung, and is not called for {FAILURE_SECONDS / 60:g} minutes. Please tell its author."


def _still_failed(failures: dict[_Place, float]) -> list[_Place]:
    return [place for place, until in failures.copy().items() if time.monotonic() < until]


def _is_paused(place: _Place) -> bool:
    tables = {table for game, table in _still_failed(_hung) if game == place.game}
    return place.table in tables or len(tables - {""}) > 1


@cache
def _start_watchdog() -> None:
    threading.Thread(target=_watch, name="game-watchdog", daemon=True).start()


def _watch() -> None:
    while True:
        time.sleep(TICK_SECONDS)
        for thread, call in _calls.copy().items():
            if call.seconds < HUNG_SECONDS <= call.seconds + TICK_SECONDS:
                _hung[call.place] = time.monotonic() + FAILURE_SECONDS
                logger.error("At %s, %s", call.place.table or "the pages", _hang_text(call.place.game))
            call.seconds += TICK_SECONDS
            if call.seconds >= INTERRUPT_SECONDS and _calls.get(thread) is call:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Interrupted))


class GameThread:
    """Runs work that calls games, and leaves it behind if a game hangs. The work must change nothing outside itself."""

    def __init__(self) -> None:
        self._start()

    def run(self, table: str, work: Callable[[], T]) -> T:
        """Returns the work's result. After a hang the work is run again, and then meets a `GameError`."""
        while True:
            result: Future[T] = Future()
            self._jobs.put((table, work, result))
            while not self._is_hung():
                if wait([result], TICK_SECONDS).done:
                    return result.result()
            self.stop()
            self._start()

    def stop(self) -> None:
        self._jobs.put(None)

    def _start(self) -> None:
        self._jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._work, args=(self._jobs,), name="games", daemon=True)
        self._thread.start()

    def _is_hung(self) -> bool:
        call = _calls.get(self._thread.ident or 0)
        return call is not None and call.seconds >= HUNG_SECONDS

    @staticmethod
    def _work(jobs: "queue.SimpleQueue[Any]") -> None:
        for table, work, result in iter(jobs.get, None):
            _serving.table = table
            try:
                result.set_result(work())
            except Exception as error:
                result.set_exception(error)
            except BaseException as error:
                result.set_exception(GameError(f"a game tried to end the program, please tell its author: {error!r}"))
