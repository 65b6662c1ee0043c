"""Finds the places in a picture that may hold a die. It errs toward too many, which the reader then rejects."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from vision.recognition.crops import Array, Place, shrunk
from vision.recognition.network import Network
from vision.recognition.outputs import FINDER_CELL, FINDER_SMALLEST, FINDER_USUAL

SMALLEST_DIE = 29.0
MOST_PIXELS = 1_000_000  # searched at once; in a picture beyond full HD the smallest die grows in proportion
MOST_PLACES = 100
_LIKELY, _WORTH_A_LOOK = -1.0, -3.0  # log odds


def find(network: Network, picture: Array, die_size: float | None, long_shots: int = 0) -> dict[Place, float]:
    """Places, with the log odds that something is there, likeliest first.

    Unlikely places are left out, but for `long_shots` of them and those that make up three places in all.
    """
    found = [place for level in _levels(picture, die_size) for place in _search(network, picture, level)]
    places: dict[Place, float] = {}
    for odds, place in sorted(found, key=lambda each: -each[0]):
        likely = sum(kept > _LIKELY for kept in places.values())
        if len(places) >= (MOST_PLACES if odds > _LIKELY else max(likely + long_shots, 3)):
            break
        if not any(place.is_at(kept) for kept in places):
            places[place] = odds
    return places


def _levels(picture: Array, die_size: float | None) -> Iterator[Array]:
    largest_scale = math.sqrt(MOST_PIXELS / (picture.shape[0] * picture.shape[1]))
    if die_size:
        yield shrunk(picture, min(FINDER_USUAL / die_size, largest_scale))
        return
    level = shrunk(picture, min(FINDER_SMALLEST / SMALLEST_DIE, largest_scale))
    while min(level.shape[:2]) >= 0.8 * FINDER_SMALLEST:
        yield level
        level = shrunk(level, 0.5)


def _search(network: Network, picture: Array, level: Array) -> Iterator[tuple[float, Place]]:
    height, width = level.shape[:2]
    across, down = picture.shape[1] / width, picture.shape[0] / height
    # A margin lets a die that fills the frame be seen with something round it.
    margin = FINDER_CELL
    right, bottom = margin + -width % FINDER_CELL, margin + -height % FINDER_CELL
    odds, dx, dy, grow = network([cv2.copyMakeBorder(level, margin, bottom, margin, right, cv2.BORDER_REPLICATE)])[0]
    rows, columns = np.nonzero(odds > _WORTH_A_LOOK)
    for k in np.argsort(-odds[rows, columns])[: 6 * MOST_PLACES]:
        cell = rows[k], columns[k]
        x, y = float(cell[1] + dx[cell]) * FINDER_CELL - margin, float(cell[0] + dy[cell]) * FINDER_CELL - margin
        size = FINDER_USUAL * math.exp(grow[cell] / 3)
        if 0 <= x < width and 0 <= y < height:
            yield float(odds[cell]), Place((x + 0.5) * across - 0.5, (y + 0.5) * down - 0.5, size * across)
