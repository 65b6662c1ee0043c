"""The demo's tower. It films made-up throws, and the real camera reader reads them from the frames alone."""

import json
import logging
import queue
import random
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from pydantic import ValidationError

from tower_core.dice import KINDS
from tower_core.messages.camera import MOST_SIMULATED, SIMULATE, Simulate
from tower_core.messages.state import Prompt
from tower_core.messages.wire import explain
from tower_core.mqtt.client import Incoming
from tower_core.settings import BusSettings
from vision.cameras.sources import Frame, Pace
from vision.reader import CameraReader
from vision.recognition.crops import Array
from vision.recognition.reading import COLOURS
from vision.settings import CameraSettings
from vision.simulation import Light, Look, random_look
from vision.simulation.stage import FRAMES_PER_SECOND, Placed, Point, Stage, free_place, roll, together

logger = logging.getLogger(__name__)

_WIDTH, _HEIGHT, _WALL, _DIE = 800, 600, 36, 104
_FLOOR = (105.0, 120.0, _WIDTH - 105.0, _HEIGHT - 100.0)
_LIGHT = Light(glare=0.25, shadow=0.5, ambient=0.62)
_DICE = {
    "d4": (1, "d4", "orange"),
    "d6": (1, "pips", "white"),
    "d8": (1, "d8", "blue"),
    "d10": (18, "d10", "red"),
    "d00": (10, "d00", "white"),
    "d12": (3, "d12", "yellow"),
    "d20": (4, "d20", "purple"),
}
"""Each kind's seed, shape and colour."""
_ORNATE_SEED, _ORNATE_FACE = 15, 7
_QUEUE = 20

Wanted = tuple[Look, int]


class SimulatedTower:
    def __init__(self, table: str, name: str, bus: BusSettings, data: Path) -> None:
        self._rng = random.Random()
        self._film = Film(self._rng)
        self._prompts: list[Prompt] = []
        settings = CameraSettings(table=table, name=name, camera="simulated", slant=0)
        self._reader = CameraReader(settings, bus, data, self._film, "simulated")
        link = self._reader.link
        link.bus.subscribe(link.topic(SIMULATE), self._on_simulate)
        link.bus.subscribe(link.bus.topics.table(table, "state"), self._on_state)

    def start(self) -> None:
        self._reader.start()

    def stop(self) -> None:
        self._reader.stop()

    def _on_state(self, message: Incoming) -> None:
        prompts = json.loads(message.payload).get("prompts", ()) if message.payload else ()
        self._prompts = [Prompt.model_validate(prompt) for prompt in prompts]

    def _on_simulate(self, message: Incoming) -> None:
        if message.retained:
            return
        try:
            asked = Simulate.model_validate_json(message.payload or b"{}")
        except ValidationError as error:
            logger.warning("The simulated tower can't throw that: %s", explain(error))
            return
        if asked.ornate:
            self._film.throw([(_ornate_look(), _ORNATE_FACE)] * 2)  # A face is sure once two answers agree.
            return
        first = self._prompts[0] if self._prompts else None
        pool = [wanted.kind for wanted in first.pool for _ in range(wanted.count)] if first else []
        given: list[tuple[str, int | None]] = [(die.kind, die.face) for die in asked.dice]
        dice = given or [(kind, None) for kind in pool[:MOST_SIMULATED] or ["d10"]]
        colour = first.colour if first and len(dice) == 1 else None
        self._film.throw([(_look(kind, colour), self._face(kind, face)) for kind, face in dice])

    def _face(self, kind: str, face: int | None) -> int:
        return self._rng.choice(KINDS[kind].faces) if face is None else face


class Film:
    """A source with frames only while dice roll. Its clock stops in between, so the reader sees no gap."""

    trouble = None
    finished = False

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self._stage = Stage(_tray(), _DIE, _LIGHT)
        self._waiting: queue.Queue[Sequence[Wanted]] = queue.Queue(_QUEUE)
        self._frames: Iterator[Array] = iter([self._stage.floor])
        self._count = 0
        self._stopped = threading.Event()
        self._pace = Pace(self._stopped)

    def throw(self, dice: Sequence[Wanted]) -> None:
        try:
            self._waiting.put_nowait(dice)
        except queue.Full:
            logger.warning("The simulated tower has %d throws waiting, and ignores more", _QUEUE)

    def take(self, timeout: float) -> Frame | None:
        picture = next(self._frames, None)
        if picture is None:
            with suppress(queue.Empty):
                self._frames = self._film_throw(self._waiting.get(timeout=timeout))
            return None
        self._count += 1
        self._pace.wait_for(self._count / FRAMES_PER_SECOND)
        return Frame(picture, self._count / FRAMES_PER_SECOND)

    def stop(self) -> None:
        self._stopped.set()

    def _film_throw(self, dice: Sequence[Wanted]) -> Iterator[Array]:
        yield from [self._stage.floor] * 10  # long enough for the reader to see that the last dice have gone
        rng, places, rolls = self._rng, list[Point](), []
        for look, face in dice:
            places.append(free_place(rng, _FLOOR, places, 1.3 * _DIE))
            route = [
                (_WIDTH / 2 + rng.uniform(-60, 60), -_DIE / 2),
                (places[-1][0] + rng.uniform(-60, 60), _FLOOR[3] + 20),
            ]
            end = Placed(look, face, places[-1], yaw=rng.uniform(-50, 50))
            rolls.append(roll(rng, end, route, rng.randint(18, 24), _DIE))
        for placed in together(*rolls):
            frame = self._stage.draw(placed)
            yield frame
        yield from [frame] * 21  # long enough for an unsure die to become a question


@lru_cache(maxsize=32)
def _look(kind: str, colour: str | None) -> Look:
    seed, shape, usual = _DICE[kind]
    return random_look(seed, shape, "opaque", colour if colour in COLOURS else usual)


@lru_cache
def _ornate_look() -> Look:
    return random_look(_ORNATE_SEED, "d10", "metal", ornate=True)


def _tray() -> Array:
    """Green felt under a lamp, in a walnut frame with the tower's mouth at the top."""
    noise = np.random.default_rng(0).normal(0, 1, (_HEIGHT, _WIDTH)).astype(np.float32)
    y, x = np.mgrid[:_HEIGHT, :_WIDTH].astype(np.float32)
    inside = np.minimum(np.minimum(x, _WIDTH - 1 - x), np.minimum(y, _HEIGHT - 1 - y)) - _WALL
    lamp = 1.1 - 0.45 * (((x - 360) / _WIDTH) ** 2 + ((y - 260) / _HEIGHT) ** 2) * 2
    felt = (1 + 0.07 * cv2.GaussianBlur(noise, (0, 0), 0.7)) * (1 - 0.5 * np.exp(-np.maximum(inside, 0) / 12))
    along = np.minimum(y, _HEIGHT - 1 - y) < np.minimum(x, _WIDTH - 1 - x)
    grain = np.where(along, cv2.blur(noise, (90, 2)), cv2.blur(noise, (2, 90)))
    wood = (1 + 1.1 * grain) * (0.72 + 0.33 * np.sqrt(np.sin(np.clip(-inside / _WALL, 0.02, 0.98) * np.pi)))
    picture = np.where((inside >= 0)[..., None], felt[..., None] * (58, 84, 30), wood[..., None] * (44, 70, 112))
    mouth = (abs(x - _WIDTH / 2) < 110) & (y < _WALL)
    ramp = (0.12 + 0.45 * (y / _WALL) ** 1.5)[..., None] * (58, 84, 30)
    return np.asarray(np.clip(np.where(mouth[..., None], ramp, picture) * lamp[..., None], 0, 255), np.uint8)
