"""The dice that lie in the tray, and reading a frame to learn which of them are new."""

import math
import statistics
from collections import Counter, deque
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import cv2

from tower_core.dice import OTHER
from vision.recognition.crops import Array
from vision.recognition.reading import Box, Reading
from vision.tracking import thresholds as limit
from vision.tracking.appearance import Appearance, tint
from vision.tracking.arrivals import Arrival, Replay
from vision.tracking.hands import find_hand, find_sweep
from vision.tracking.history import MotionHistory, Snapshot
from vision.tracking.matching import TrayDie, compare
from vision.tracking.shake import is_another_view
from vision.tracking.slant import SlantEstimator
from vision.tracking.thumbnails import Spot, Thumbnail, blobs, strongest, union, without


class DiceRecognizer(Protocol):
    """The recognizer, as the tracker needs it."""

    def read(
        self, picture: Array, die_size: float | None, slant: float | None, kinds: Collection[str], /
    ) -> list[Reading]: ...

    def read_frames(
        self, frames: Sequence[tuple[Array, Box]], slant: float | None, kinds: Collection[str], /
    ) -> Reading: ...


@dataclass(frozen=True)
class TrayReading:
    """The tray as one frame shows it. Nothing is remembered of a reading until it is accepted."""

    snapshot: Snapshot
    dice: Sequence[TrayDie]
    thrown: Sequence[TrayDie] = ()
    doubtful: Collection[TrayDie] = ()
    """The thrown dice that may only have been laid down, or be old dice that were moved."""
    hand: Array | None = None
    last_exit: float = -math.inf
    """When a die of the throw was last seen before it left the picture."""
    another_view: bool = False

    @property
    def rolled(self) -> bool:
        return any(die.rolled for die in self.thrown)

    @property
    def named_count(self) -> int:
        """How many of the thrown dice are of a known kind."""
        return sum(die.reading.kind != OTHER for die in self.thrown)

    def touches(self, mask: Array) -> bool:
        return any(die.spot.touches(mask) for die in self.thrown)


class Tray:
    """Remembers the dice at the last rest, and reads later frames against them."""

    def __init__(self, recognizer: DiceRecognizer, slant: SlantEstimator) -> None:
        self.dice: Sequence[TrayDie] = ()
        self.wanted: Collection[str] = ()
        """The kinds of dice that the table is waiting for."""
        self.may_have_missed = False
        """Dice that no throw explains have come into view, while the table was waiting for some."""
        self._recognizer, self._slant = recognizer, slant
        self._sizes: deque[int] = deque(maxlen=limit.SIZES_REMEMBERED)
        self._has_seen_rolling = False

    @property
    def visible(self) -> list[TrayDie]:
        return [die for die in self.dice if not die.missing]

    def die_size(self, picture: Array, just_read: Iterable[Reading] = ()) -> float:
        """Returns the dice's usual size in the picture's pixels, which is a guess until a die has been read."""
        sizes = self._sizes or [_size(die) for die in just_read if die.kind != OTHER]
        return statistics.median(sizes) if sizes else min(picture.shape[:2]) / limit.DICE_ACROSS_PICTURE

    def may_be_a_slide(self, history: MotionHistory) -> bool:
        """Whether the picture changed all at once, in a video that has never shown a die rolling."""
        return history.is_cut and not self._has_seen_rolling

    def read_first(self, snapshot: Snapshot) -> TrayReading:
        """Reads a frame whose dice are all old ones."""
        self._sizes.clear()
        readings = self._recognize(snapshot.picture, None)
        return TrayReading(snapshot, [_tray_die(snapshot, reading) for reading in readings], another_view=True)

    def read(self, history: MotionHistory, ignore_hands: bool, carried: bool) -> TrayReading:
        """Reads the latest frame. `carried` says that the camera no longer shows the old dice's places."""
        latest, rest = history.latest, history.rest
        if not (carried or history.touched or history.camera_travel() or history.changed_since(rest.thumbnail).any()):
            return TrayReading(latest, self.dice)
        slide_show = self.may_be_a_slide(history) and history.blind_since is None and not carried
        seen, hand, replay = self._find_dice(history, slide_show, ignore_hands)
        if carried or self._is_another_view(history, seen, slide_show):
            rolled = [die for die in seen if die.rolled and replay.saw_rolling and not _is_stray(die)]
            thrown = [die for die in rolled if not any(die.looks_like(old) for old in self.visible)]
            return TrayReading(latest, seen, thrown, (), hand, another_view=True)

        obscured = union(hand, history.restless.mask(latest.thumbnail.time))
        hidden = [die for die in _dice_away_from(seen, self.dice) if die.spot.touches(obscured)]
        before = [_with_history(die, history) for die in self.dice if die not in hidden]
        new = [die for die in seen if not (_is_scenery_or_old(die, before, rest) or _came_into_view(die, history))]
        found = compare(before, new, slide_show)
        surely_thrown = len(found.doubtful) < len(found.thrown)
        missing = [replace(die, missing=True) for die in _dice_away_from(seen, found.gone) if not surely_thrown]
        dice = (*seen, *hidden, *missing)
        if not found.thrown:
            return TrayReading(latest, dice, hand=hand)
        doubtful = found.doubtful if history.blind_since is None else found.thrown
        moved = sum(die in found.thrown or not die.lies_in(rest) for die in seen)
        return TrayReading(latest, dice, found.thrown, doubtful, hand, replay.last_exit(moved))

    def read_die(self, pictures: Sequence[tuple[Array, Box]]) -> Reading:
        """Reads one die from pictures of it, the sharpest first."""
        return self._recognizer.read_frames(pictures, self._slant.degrees, self.wanted)

    def as_thrown(self, die: TrayDie, reading: TrayReading) -> Reading:
        """A thrown die's reading, which is sure only if the die lies flat and was surely thrown."""
        doubtful = die in reading.doubtful or die.reading.kind == OTHER or self._slant.is_cocked(die.reading)
        return replace(die.reading, sure=die.reading.sure and not doubtful)

    def accept(self, reading: TrayReading, rest: Thumbnail) -> None:
        """Remembers the reading's dice, with their places in `rest`: the same frame, with no shift."""
        shifted, unthrown = reading.snapshot.thumbnail, [die for die in reading.dice if die not in reading.thrown]
        if reading.another_view and self.wanted and _faces(unthrown) - _faces(self.visible):
            self.may_have_missed = True
        elif reading.thrown or not _faces(unthrown):
            self.may_have_missed = False
        self.dice = [replace(die, spot=rest.spot(shifted.box(die.spot))) for die in reading.dice if not _is_stray(die)]
        self._has_seen_rolling |= reading.rolled
        new = reading.dice if reading.another_view else [die for die in reading.thrown if die not in reading.doubtful]
        self._sizes.extend(_size(die.reading) for die in new if die.reading.sure)
        if reading.another_view:
            self._slant.forget()
        self._slant.learn(die.reading for die in new)

    def _find_dice(
        self, history: MotionHistory, slide_show: bool, ignore_hands: bool
    ) -> tuple[list[TrayDie], Array | None, Replay]:
        """Returns the dice in the latest frame with their arrivals, a mask of any hand, and the replay behind them."""
        (picture, now), rest = history.latest, history.rest.thumbnail
        readings = self._recognize(picture, self.die_size(picture) if self._sizes else None)
        size, places = self.die_size(picture, readings) * now.scale, [now.spot(die.box) for die in readings]
        hand = None if ignore_hands or slide_show else find_hand(now, rest, size, [*places, *history.dice])
        restless = history.restless.mask(now.time)
        if not slide_show:  # from one slide to the next the light and the framing change too
            new = without(history.new_since(rest), places) & ~(restless if hand is None else restless | hand)
            readings += self._read_strays(history.latest, blobs(new, size), places)
        seen = [_tray_die(history.latest, reading) for reading in readings]
        replay = Replay(history, [*(die.spot for die in seen), *history.dice], size)
        seen = [_with_arrival(die, replay, self.dice) for die in seen if not die.spot.touches(restless)]
        some_rolled = any(die.rolled and _is_plainly_a_die(die) for die in seen if not die.spot.touches(hand))
        may_be_a_hand = history.touched or any(die.reading.kind == OTHER for die in seen)
        if hand is None and may_be_a_hand and not (ignore_hands or slide_show or some_rolled):
            # A hand of the floor's colour shows only by its outline.
            hand = find_sweep(without(history.changed_since(rest), [*places, *history.dice]), size)
        # Dice may lie in a palm, and a knuckle reads as no kind of die.
        seen = [die for die in seen if not die.spot.touches(hand) or (some_rolled and die.reading.kind != OTHER)]
        seen = [die for die in seen if die.rolled or not _is_stray(die)]
        # What the recognizer can't name is a question if anything rolled in, and otherwise a finger or a pencil.
        if not any(die.rolled for die in seen):
            seen = [die for die in seen if _is_plainly_a_die(die)]
        return seen, hand, replay

    def _is_another_view(self, history: MotionHistory, seen: Sequence[TrayDie], slide_show: bool) -> bool:
        """Whether the camera was carried too fast to follow, or the light has come on for the first time."""
        now, rest = history.latest.thumbnail, history.rest.thumbnail
        if rest.is_dark():
            return cv2.mean(strongest(now.colour))[0] > limit.DARK
        if slide_show:
            return False
        dice = [*(die.spot for die in seen), *history.dice]
        return is_another_view(now, rest, history.noise.floor, dice, history.die_size)

    def _recognize(self, picture: Array, die_size: float | None) -> list[Reading]:
        """Runs the recognizer, and again if the dice show another slant than the one that it was given."""
        slant = self._slant.degrees
        for _ in range(3):
            readings = self._recognizer.read(picture, die_size, slant, self.wanted)
            given, slant = slant, self._slant.degrees_with(readings)
            settles_doubt = given is None and any(die.lean is None and die.kind != OTHER for die in readings)
            if slant is None or not (settles_doubt or abs(slant - (given or 0)) >= limit.SAME_SLANT_DEGREES):
                break
        return readings

    def _read_strays(self, snapshot: Snapshot, strays: Sequence[Spot], known: Sequence[Spot]) -> list[Reading]:
        """Reads the new things that the recognizer passed over."""
        (picture, now), places, found = snapshot, list(known), []
        for spot in strays:
            if all(spot.distance(place) >= limit.OWN_SHADOW for place in places):
                reading = self.read_die([(picture, now.box(spot))])
                if all(now.spot(reading.box).distance(place) > limit.ANOTHER_PLACE for place in places):
                    found.append(reading)
                    places.append(now.spot(reading.box))
        return found


def _tray_die(snapshot: Snapshot, reading: Reading) -> TrayDie:
    spot = snapshot.thumbnail.spot(reading.box)
    return TrayDie(reading, spot, Appearance.of(snapshot.picture, reading.box), tint(snapshot.thumbnail, spot))


def _with_arrival(die: TrayDie, replay: Replay, old: Sequence[TrayDie]) -> TrayDie:
    arrival, in_old_place = replay.arrival(die.spot), not _dice_away_from(old, [die])
    rethrown = in_old_place and arrival is Arrival.ROLLED and replay.was_vacant(die.spot) and replay.saw_rolling
    surely = rethrown and replay.saw_on_its_way(die.tint)
    return replace(die, arrival=arrival, rethrown=rethrown, surely_rethrown=surely)


def _with_history(die: TrayDie, history: MotionHistory) -> TrayDie:
    """Returns an old die with what has happened to it since the last rest."""
    return replace(
        die,
        touched=die.spot in history.touched,
        left=history.has_left(die.spot),
        in_place=die.lies_in(history.latest),
        taken=die.missing or history.was_taken(die.spot),
    )


def _is_scenery_or_old(die: TrayDie, before: Sequence[TrayDie], rest: Snapshot) -> bool:
    """Whether this is wood grain, a screw, or an old die that the recognizer has only now picked out."""
    if not _dice_away_from(before, [die]) or (die.reading.sure and die.rolled):
        return False
    return die.appearance.shape_is_at(rest.picture, rest.thumbnail.box(die.spot))


def _came_into_view(die: TrayDie, history: MotionHistory) -> bool:
    """Whether the camera has turned to a die that lay beyond the picture's border, or across it."""
    (height, width), spot = history.rest.thumbnail.colour.shape[:2], die.spot
    was_outside = min(spot.x, spot.y, width - spot.x, height - spot.y) < spot.size / 2
    return was_outside and not die.rolled and history.camera_travel() > limit.CAMERA_BUMPED


def _dice_away_from(others: Sequence[TrayDie], dice: Iterable[TrayDie]) -> list[TrayDie]:
    """Returns the dice that lie in none of the places of `others`."""
    return [die for die in dice if all(die.distance(other) > limit.ANOTHER_PLACE for other in others)]


def _faces(dice: Iterable[TrayDie]) -> Counter[tuple[str, int | None]]:
    return Counter((die.reading.kind, die.reading.face) for die in dice if not (die.missing or _is_stray(die)))


def _is_stray(die: TrayDie) -> bool:
    """Whether the recognizer saw no die at all in this new thing."""
    return die.reading.kind == OTHER and not die.reading.guesses


def _is_plainly_a_die(die: TrayDie) -> bool:
    return die.reading.kind != OTHER or sum(guess.chance for guess in die.reading.guesses) > limit.PLAINLY_A_DIE


def _size(reading: Reading) -> int:
    left, top, right, bottom = reading.box
    return max(right - left, bottom - top, 1)
