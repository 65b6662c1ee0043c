"""Watches frames go by, and says when dice have been thrown: once for each throw, when its last die rests."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto

from vision.recognition.crops import Array
from vision.recognition.reading import Box, Reading
from vision.tracking import thresholds as limit
from vision.tracking.held import HeldThrow
from vision.tracking.history import Motion, MotionHistory, Snapshot
from vision.tracking.noise import Noise, RestlessAreas
from vision.tracking.slant import SlantEstimator
from vision.tracking.thumbnails import NO_SHIFT, Thumbnail, blobs, densest
from vision.tracking.tray import DiceRecognizer, Tray, TrayReading


class State(Enum):
    RESTING = auto()  # the picture shows what was last read
    MOVING = auto()  # the picture has changed, and is read when it holds still
    DARK = auto()  # the lights have gone out
    HAND_IN_VIEW = auto()  # nothing was thrown, but a still hand may be hiding something
    HOLDING = auto()  # a throw has been read, and may not be over
    INTERRUPTED = auto()  # something has moved since; the throw is read again if it goes on, and else sent as it was


@dataclass(frozen=True)
class Thrown:
    """One throw, as the tracker reports it."""

    time: float
    """When the last die came to rest."""
    dice: tuple[Reading, ...]
    frame: Array
    blind_since: float | None = None
    """The camera saw nothing from then on, so the dice may have landed that early."""
    maybe_old: frozenset[Box] = frozenset()
    """The boxes of the dice that may be from an earlier throw, and only have been moved."""


@dataclass
class _Times:
    """When each thing last happened."""

    frame: float = -math.inf
    motion: float = -math.inf
    loose_motion: float = -math.inf
    no_motion: float = -math.inf  # in a frame that was no repeat
    camera_motion: float = -math.inf
    read: float = -math.inf


class ThrowTracker:
    """Finds the throws in a video.

    Give it every frame in order, and never write to one afterwards. Dice in the first frame are no throw.
    """

    def __init__(self, recognizer: DiceRecognizer, slant: float | None = None, stills: bool = False) -> None:
        """`stills` says that the camera sends a sharper picture when the tracker `wants_still`."""
        self.slant = SlantEstimator(slant)
        self.state = State.MOVING
        self._tray, self._stills = Tray(recognizer, self.slant), stills
        self._last = _Times()
        self._shape: tuple[int, ...] = ()
        self._held: HeldThrow | None = None
        self._camera_shift = NO_SHIFT  # where the camera last stood
        self._carried = False

    @property
    def at_rest(self) -> bool:
        return self.state is State.RESTING

    @property
    def is_idle(self) -> bool:
        return self.state in (State.RESTING, State.DARK)

    @property
    def camera_moves(self) -> bool:
        return self._last.frame < self._last.camera_motion + limit.CAMERA_SETTLED_SECONDS

    @property
    def may_have_missed(self) -> bool:
        """Whether the dice that the table is waiting for may have landed while the camera was carried, or off."""
        return self._tray.may_have_missed

    @property
    def dice(self) -> list[Reading]:
        """What lay in the tray at its last rest."""
        return [die.reading for die in self._tray.visible]

    @property
    def wants_still(self) -> bool:
        return self._stills and self._held is not None and self._held.still is None and bool(self._held.unread)

    def expect(self, kinds: Collection[str]) -> None:
        """Sets the kinds of dice that the table is waiting for."""
        self._tray.wanted = kinds
        self._tray.may_have_missed &= bool(kinds)

    def see_still(self, picture: Array) -> None:
        """Takes a picture of the same view as the frames', with more pixels or less compression."""
        if self._held:
            self._held.still = picture

    def see(self, picture: Array, time: float) -> Thrown | None:
        """`picture` is BGR; `time` is in seconds, on any clock that never runs back."""
        if picture.shape != self._shape:
            return self._start(picture, time)
        history, last = self._history, self._last
        now = Thumbnail(picture, time, history.latest.thumbnail.shift)
        lights_out = now.is_dark() and not history.rest.thumbnail.is_dark(history.dice)
        if lights_out or self.state is State.DARK or time - last.frame > limit.BLIND_SECONDS:
            if self._held:
                return self._publish(self._held)
            history.blind_since = last.frame if history.blind_since is None else history.blind_since
            self.state, last.motion = State.MOVING, time
        last.frame = time
        if lights_out:
            self.state = State.DARK
            return None

        motion = self._add_frame(picture, now)
        match self.state, self._held:
            case State.RESTING, _:
                self._stay_at_rest()
            case State.HAND_IN_VIEW, _ if time - last.motion >= limit.HAND_BECOMES_SCENERY_SECONDS:
                return self._read(motion)
            case State.MOVING | State.INTERRUPTED, _ if self._is_still() or self._dice_have_stopped(motion):
                return self._read(motion)
            case State.HOLDING, HeldThrow() as held:
                return self._publish_when_over(held, motion)
            case State.INTERRUPTED, HeldThrow() as held:
                return self._publish_if_unrelated(held)
        return None

    def finish(self) -> Thrown | None:
        """Says that no more frames will come. Dice that had not been seen to rest are unsure."""
        if self._shape and self.state in (State.MOVING, State.HAND_IN_VIEW):
            if self._last.frame - self._last.loose_motion < limit.REST_SECONDS:
                self._history.blind_since = self._last.frame
            reading = self._tray.read(self._history, ignore_hands=False, carried=self._carried)
            self._held = HeldThrow(reading, self._last.loose_motion) if reading.rolled else None
            self.state = State.RESTING
        return self._publish(self._held) if self._held else None

    def _start(self, picture: Array, time: float) -> Thrown | None:
        """Starts again from a first frame, or one of a new size. Returns any throw that was held."""
        thrown = self._publish(self._held) if self._held else None
        first = Snapshot(picture, Thumbnail(picture, time))
        reading = self._tray.read_first(first)
        self._shape, self._last = picture.shape, _Times(time, time, time)
        self._noise, self._restless = Noise(), RestlessAreas(first.thumbnail.colour.shape)
        self._accept(reading)
        return thrown

    def _add_frame(self, picture: Array, now: Thumbnail) -> Motion:
        """Adds a frame to the history, and notes what moved in it."""
        history, last = self._history, self._last
        motion = history.add(picture, now, self.at_rest)
        if history.camera_travel(self._camera_shift) > limit.CAMERA_BUMPED:
            self._camera_shift, last.camera_motion = history.latest.thumbnail.shift, now.time
        if history.camera_travel() > limit.CAMERA_CARRIED and not self._held:
            self._restart_history(Snapshot(picture, Thumbnail(picture, now.time)))
            self._carried, motion = True, Motion.HAND
        if motion is Motion.NONE:
            last.no_motion = now.time
        elif motion is not Motion.REPEAT:
            self.state, last.motion = State.INTERRUPTED if self._held else State.MOVING, now.time
            last.loose_motion = now.time if motion is Motion.LOOSE else last.loose_motion
        return motion

    def _stay_at_rest(self) -> None:
        """Keeps the resting frame up to date with the light, or has the tray read again after a bump."""
        history = self._history
        if history.camera_travel() <= limit.CAMERA_BUMPED:
            history.rest = history.latest  # it follows the light
        elif not self.camera_moves:
            self.state = State.MOVING  # the dice have other places in the picture now

    def _is_still(self) -> bool:
        last = self._last
        if not self._noise.present:
            return last.frame - last.motion >= limit.REST_WITHOUT_NOISE_SECONDS
        frozen = limit.REST_WITHOUT_NOISE_SECONDS if self._tray.may_be_a_slide(self._history) else limit.FROZEN_SECONDS
        return last.no_motion - last.motion >= limit.REST_SECONDS or last.frame - last.motion >= frozen

    def _dice_have_stopped(self, motion: Motion) -> bool:
        """Whether to read before all is still: reading takes longer than making sure, and a hand may not wait."""
        history, last = self._history, self._last
        if history.is_cut or motion not in (Motion.NONE, Motion.HAND):
            return False
        new = history.new_since(history.rest.thumbnail)
        if history.hand is None:
            return (
                motion is Motion.NONE and last.read <= last.motion and densest(new, history.die_size) > limit.LEAST_BLOB
            )
        if last.read > last.loose_motion or last.frame - last.loose_motion < limit.REST_BESIDE_HAND_SECONDS:
            return False
        changed = history.changed_since(history.frame_before(limit.REST_BESIDE_HAND_SECONDS))
        return any(not spot.touches(changed) for spot in blobs(new & ~history.hand, history.die_size))

    def _read(self, motion: Motion) -> Thrown | None:
        """Reads the tray, and holds any throw in it."""
        history, last, still = self._history, self._last, self._is_still()
        ignore_hands = last.frame - last.motion >= limit.HAND_BECOMES_SCENERY_SECONDS
        reading, last.read = self._tray.read(history, ignore_hands, self._carried), last.frame
        if self._held and reading.named_count < self._held.reading.named_count:
            return self._publish(self._held)  # a hand has taken some of the dice
        if motion is Motion.HAND and reading.touches(history.changed_since(history.frame_before(limit.REST_SECONDS))):
            return None  # some are still rolling beside it
        if reading.rolled or (reading.thrown and still and reading.hand is None):
            self._held = HeldThrow(reading, last.motion if reading.hand is None else last.loose_motion)
            self.state = State.HOLDING
            return self._publish_when_over(self._held, Motion.REPEAT)
        if still and self._held:
            return self._publish(self._held)
        if still and reading.hand is not None:
            self.state = State.HAND_IN_VIEW
        elif still:
            self._accept(reading)
        return None

    def _publish_when_over(self, held: HeldThrow, motion: Motion) -> Thrown | None:
        """Publishes the held throw once it is over, and has been read as well as it can be."""
        history, reading, waited = self._history, held.reading, self._last.frame - held.rested
        if motion is Motion.NONE:
            held.add_frame(history.latest)
        if reading.hand is not None:
            return self._publish(held) if waited >= limit.HAND_IN_VIEW_SECONDS else None
        if not self._is_still():
            return None
        if history.is_cut:
            return self._publish(held)
        if not held.confirmed and not held.confirm(history) and waited < limit.SPINNING_DIE_SECONDS:
            self.state = State.INTERRUPTED
            return None
        wants_more = (self.wants_still or held.wants_frames) and waited < limit.BETTER_PICTURE_SECONDS
        is_over = self._last.frame >= reading.last_exit + limit.ABSENT_DIE_SECONDS and not wants_more
        return self._publish(held) if is_over else None

    def _publish_if_unrelated(self, held: HeldThrow) -> Thrown | None:
        """Publishes the held throw if what moves now is a hand or the next throw, and not more of the same throw."""
        history, reading, time = self._history, held.reading, self._last.frame
        if reading.hand is not None:
            return self._publish(held) if time - self._last.loose_motion >= limit.HAND_IN_VIEW_SECONDS else None
        if history.hand is not None:
            return self._publish(held)
        if reading.touches(history.changed_since(reading.snapshot.thumbnail)):
            if not held.confirmed:  # the dice had not stopped after all
                self.state, self._held = State.MOVING, None
            return None
        return self._publish(held) if held.confirmed and reading.last_exit == -math.inf else None

    def _publish(self, held: HeldThrow) -> Thrown:
        reading, interrupted = held.read_again(self._tray), self.state is State.INTERRUPTED
        dice = tuple(self._tray.as_thrown(die, reading) for die in reading.thrown)
        maybe_old = frozenset(die.reading.box for die in reading.doubtful if self._tray.dice)
        thrown = Thrown(held.rested, dice, reading.snapshot.picture, self._history.blind_since, maybe_old)
        self._accept(reading)
        self.state = State.MOVING if interrupted else State.RESTING
        return thrown

    def _accept(self, reading: TrayReading) -> None:
        """Makes a reading the tray's new resting state."""
        picture, shifted = reading.snapshot
        rest = Snapshot(picture, Thumbnail(picture, shifted.time))
        self._tray.accept(reading, rest.thumbnail)
        self._restless.note_rest(self._last.frame)
        self._restart_history(rest)
        self.state, self._held, self._carried = State.RESTING, None, False

    def _restart_history(self, rest: Snapshot) -> None:
        dice, size = [die.spot for die in self._tray.visible], self._tray.die_size(rest.picture) * rest.thumbnail.scale
        self._history, self._camera_shift = MotionHistory(rest, dice, size, self._noise, self._restless), NO_SHIFT
