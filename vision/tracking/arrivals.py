"""Looks back from a frame of dice at rest, to see how each came to lie there."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vision.recognition.crops import Array
from vision.tracking import thresholds as limit
from vision.tracking.appearance import tint
from vision.tracking.hands import find_hand, find_sweep
from vision.tracking.history import MotionHistory
from vision.tracking.shake import floor_travel
from vision.tracking.thumbnails import Spot, Thumbnail, additions, blobs, densest, differences, grown, union, without


class Arrival(Enum):
    UNSEEN = auto()  # its place has not changed, as far back as the history goes
    UNCOVERED = auto()  # it came out from under a hand, appeared from one frame to the next, or moved with the floor
    ROLLED = auto()  # it got there with no hand on it


class _PastFrame:
    """A frame of the history, and masks that compare it with the first and the final frame. Each is made on demand."""

    def __init__(self, thumbnail: Thumbnail, before: "_PastFrame | None", scene: "_Scene") -> None:
        self.thumbnail, self.time, self.before, self._scene = thumbnail, thumbnail.time, before, scene

    @cached_property
    def changed(self) -> Array:
        return differences(self.thumbnail, self._scene.final, self._scene.noise)

    @cached_property
    def sure_hands(self) -> Array | None:
        return find_hand(self.thumbnail, self._scene.final, self._scene.size, self._scene.dice)

    @cached_property
    def hands(self) -> Array:
        """Where a hand may be, or the camera did not look."""
        frame, scene = self.thumbnail, self._scene
        sweep = find_sweep(additions(frame, scene.final, scene.noise), scene.size)
        hands = union(sweep, self.sure_hands)
        return frame.out_of_view if hands is None else hands | frame.out_of_view

    @cached_property
    def covered(self) -> Array:
        """Where a hand is, or was a moment before and may have left its fingertips."""
        recent = [self]
        while (earlier := recent[-1].before) and self.time - earlier.time < limit.FINGERTIP_SECONDS:
            recent.append(earlier)
        if all(frame.sure_hands is None for frame in recent):  # what swept in may be a handful of dice
            recent = recent[:2]
        return reduce(np.bitwise_or, (frame.hands for frame in recent))

    @cached_property
    def floor_is_elsewhere(self) -> bool:
        """Whether the camera or the tray has moved since, in a way that the history could not follow."""
        scene = self._scene
        floor = without(~self.thumbnail.blank() if self.sure_hands is None else ~self.sure_hands, scene.dice)
        return floor_travel(self.thumbnail, scene.final, floor) > limit.CAMERA_BUMPED * scene.size

    @cached_property
    def new(self) -> Array:
        """The things that are not in the first frame."""
        return np.asarray(additions(self.thumbnail, self._scene.first, self._scene.noise) & ~self._scene.restless)

    @cached_property
    def passing(self) -> Array:
        """The loose things that are neither in the first frame nor in the final one."""
        scene = self._scene
        unlike_first = differences(self.thumbnail, scene.first, scene.noise)
        return additions(self.thumbnail, scene.final, scene.noise) & unlike_first & ~(self.covered | scene.restless)


class _Scene(NamedTuple):
    first: Thumbnail
    final: Thumbnail
    dice: Sequence[Spot]
    size: float
    noise: float
    restless: Array


class Replay:
    """The motion history, seen from its latest frame: that shows the floor without hands, and the dice's true size."""

    def __init__(self, history: MotionHistory, dice: Sequence[Spot], die_size: float) -> None:
        """`dice` lie in the first frame or the final one."""
        first, final = history.rest.thumbnail, history.latest.thumbnail
        self._scene = _Scene(first, final, dice, die_size, history.noise.floor, history.restless.mask(final.time))
        self._is_cut = history.is_cut
        self._newest_first: list[_PastFrame] = []
        for thumbnail in history.frames:
            self._newest_first.insert(0, _PastFrame(thumbnail, next(iter(self._newest_first), None), self._scene))

    def arrival(self, spot: Spot) -> Arrival:
        """How a die came to its place. A hand that has only passed over it since makes no difference."""
        arrival, hidden_next = Arrival.UNSEEN, False
        for frame in self._newest_first:
            if not spot.touches(frame.changed | frame.thumbnail.out_of_view):
                hidden_next = False
            elif spot.touches(frame.covered):
                arrival, hidden_next = Arrival.UNCOVERED, True
            else:
                unproven = hidden_next or self._is_cut or self._floor_moved_before(frame.time)
                return Arrival.UNCOVERED if unproven else Arrival.ROLLED
        return arrival

    def _floor_moved_before(self, time: float) -> bool:
        """Whether the floor was moving just before a time. A die that stopped then may never have left its place."""
        return any(
            frame.floor_is_elsewhere
            for frame in self._newest_first
            if 0 <= time - frame.time <= limit.FLOOR_STILL_SECONDS
        )

    def was_vacant(self, spot: Spot) -> bool:
        """Whether a die's place was bare floor for a while, since a hand was last there."""
        seconds = 0.0
        for after, frame in pairwise(self._newest_first):
            if not spot.touches(frame.changed):
                continue
            if spot.touches(frame.covered):
                return False
            seconds += (after.time - frame.time) * _is_floor(spot, frame.thumbnail, self._scene.final)
            if seconds >= limit.VACANT_SECONDS:
                return True
        return False

    @cached_property
    def saw_rolling(self) -> bool:
        """Whether anything like a die was seen on its way, clear of hands."""
        return any(blobs(frame.passing, self._scene.size) for frame in self._newest_first)

    def saw_on_its_way(self, colour: Array) -> bool:
        """Whether a loose thing with a die's tint was seen away from all dice. A hand's shadow is not enough."""
        scene = self._scene
        return any(
            np.linalg.norm(tint(frame.thumbnail, spot) - colour)
            < np.linalg.norm(tint(scene.final, spot) - colour) / limit.TINT_RATIO
            for frame in self._newest_first
            for spot in blobs(without(frame.passing, scene.dice), scene.size)
        )

    def last_exit(self, count: int) -> float:
        """When a die was last seen that has left the picture since. `count` dice have come to rest."""
        for after, frame in pairwise(self._newest_first):
            if frame.time < self._scene.final.time - limit.ABSENT_DIE_SECONDS:
                break
            # Small dice are easy to count, but cross the border between two frames; with large ones it is the reverse.
            if self._has_more_dice(frame, count) or self._crosses_border(frame, after):
                return frame.time
        return -math.inf

    def _has_more_dice(self, frame: _PastFrame, count: int) -> bool:
        size = self._scene.size  # finding hands is slow, so they are only ruled out at the end
        return len(blobs(frame.new, size)) > count and len(blobs(frame.new & ~frame.covered, size)) > count

    def _crosses_border(self, frame: _PastFrame, after: _PastFrame) -> bool:
        """Whether a die is at the picture's border, and less is near there after than before."""
        scene, before = self._scene, frame.before
        at_border, margin = without(frame.new, scene.dice), math.ceil(limit.EXIT_MARGIN * scene.size)
        at_border[margin:-margin, margin:-margin] = 0
        if before is None or densest(at_border, scene.size) < limit.LEAST_MOTION:
            return False
        near = grown(at_border, limit.EXIT_STEP * scene.size)
        came, stayed = before.new & near, after.new & near
        has_left = np.count_nonzero(came) > limit.EXIT_RATIO * np.count_nonzero(stayed) and blobs(came, scene.size)
        hands = union(before.sure_hands, (before.before or before).sure_hands)
        return bool(has_left and (hands is None or not (hands & near).any()))


def _is_floor(spot: Spot, frame: Thumbnail, final: Thumbnail) -> bool:
    """Whether a die's place in a frame has the colour of the floor round the die in the final frame."""
    middle, around = spot.within(frame.colour).mean(axis=(0, 1)), spot.within(final.colour, 0.8)
    floor = np.concatenate([around[0], around[-1], around[:, 0], around[:, -1]]).astype(np.float32)
    tolerance = limit.FLOOR_COLOUR + limit.FLOOR_COLOUR_SHARE * floor
    return bool((abs(middle - floor) < tolerance).all(axis=1).mean() > limit.FLOOR_SHARE)
