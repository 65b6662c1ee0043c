"""Tells the camera's movement from that of dice and hands, and takes it out."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from vision.recognition.crops import Array
from vision.tracking import thresholds as limit
from vision.tracking.thumbnails import Spot, Thumbnail, above, densest, density, differences, grown, span, without

_STEPS = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 1e-3)
_CLEAR_PEAK = 0.2  # of a phase correlation
_LEAST_STEP = 0.15  # pixels


def without_tremor(moving: Array, now: Thumbnail, before: Thumbnail, rest: Thumbnail, die_size: float) -> Array:
    """Drops the faint motion that a trembling camera makes along the scenery's edges, or along all edges at once."""
    if densest(moving, die_size) <= limit.TREMOR and span(moving) > limit.CAMERA_MOTION_SPAN * die_size:
        # The picture's border counts as an edge, since a wall just outside it comes and goes.
        edges = rest.edges | (now.edges & before.edges)
        edges[:3] = edges[-3:] = edges[:, :3] = edges[:, -3:] = 255
        return np.asarray(moving & ~grown(edges))
    strong = grown(above(density(moving, die_size), 255 * limit.TREMOR), 0.3 * die_size)
    return np.asarray(moving & (strong | ~grown(rest.edges)))


def stabilised(picture: Array, now: Thumbnail, rest: Thumbnail, noise: float, die_size: float) -> Thumbnail | None:
    """The frame's thumbnail lined up with the tray at its last rest, if the camera has moved since `now` was made."""
    lost = rest.edges & differences(now, rest, noise)
    if span(lost) < limit.CAMERA_MOTION_SPAN * die_size or (step := _fitted_step(now, rest)) is None:
        return None
    lined_up = Thumbnail(picture, now.time, now.shift @ np.vstack([step, (0, 0, 1)]))
    still_lost = rest.edges & differences(lined_up, rest, noise)
    regained, spoilt = lost & ~still_lost & ~lined_up.out_of_view, still_lost & ~lost
    needed = limit.REGAINED_PER_SPOILT * np.count_nonzero(spoilt) + limit.LEAST_REGAINED * np.count_nonzero(lost)
    return lined_up if np.count_nonzero(regained) > needed and _floor_has_moved(now, lined_up, rest) else None


def is_another_view(one: Thumbnail, other: Thumbnail, noise: float, dice: Iterable[Spot], die_size: float) -> bool:
    """Whether each picture lacks most of the other's scenery. A hand that comes or goes changes only one of them."""
    changed, spots = differences(one, other, noise), list(dice)
    return all(
        np.count_nonzero(scenery & changed)
        > max(limit.SCENERY_LOST * np.count_nonzero(scenery), limit.LEAST_SCENERY * die_size)
        for scenery in (without(one.edges, spots), without(other.edges, spots))
    )


def floor_travel(one: Thumbnail, other: Thumbnail, floor: Array) -> float:
    """How many pixels the grain of the masked floor has moved. It shows movement where there are too few edges."""
    step, peak = cv2.phaseCorrelate(one.grain * (floor > 0), other.grain * (floor > 0))
    return math.hypot(*step) if peak > _CLEAR_PEAK else 0.0


def travel(shift: Array, thumbnail: Thumbnail) -> float:
    """How far a shift moves the picture's corners, at most, in the thumbnail's pixels."""
    height, width = thumbnail.colour.shape[:2]
    corners = np.array([(0, 0, 1), (width, 0, 1), (0, height, 1), (width, height, 1)])
    return float(np.linalg.norm(corners @ shift.T - corners[:, :2], axis=1).max())


def _fitted_step(now: Thumbnail, rest: Thumbnail) -> Array | None:
    # A jolt is further than the fit can feel its way.
    jolt, peak = cv2.phaseCorrelate(rest.relief - 1, now.relief - 1)
    step: Array = np.eye(2, 3, dtype=np.float32)
    step[:, 2] = jolt if peak > _CLEAR_PEAK else 0
    try:
        step = cv2.findTransformECC(rest.relief, now.relief, step, cv2.MOTION_EUCLIDEAN, _STEPS)[1] * (1, 1, 2)
    except cv2.error:  # the two have nothing in common
        return None
    return step if travel(step, now) >= _LEAST_STEP else None


def _floor_has_moved(now: Thumbnail, lined_up: Thumbnail, rest: Thumbnail) -> bool:
    """Whether the floor's faint grain moved with the edges. On bare felt, all the edges may be one hand's."""
    floor = ~grown(now.edges | lined_up.edges | rest.edges | lined_up.out_of_view, 2)
    as_it_is, shifted = (sum(cv2.mean(cv2.absdiff(one.detail, rest.detail), floor)) for one in (now, lined_up))
    return shifted <= limit.FLOOR_MISFIT * as_it_is
