"""Finds and reads the dice in a picture."""

import math
import statistics
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Protocol

from tower_core.dice import OTHER
from vision.recognition.colours import colour_of
from vision.recognition.crops import Array, Place
from vision.recognition.faces import FaceEstimate, Shot, estimate_face
from vision.recognition.finder import find
from vision.recognition.network import MODELS, load_network
from vision.recognition.outputs import FACES
from vision.recognition.piles import unsure_if_piled
from vision.recognition.reading import Box, Guess, Reading

MOST_GUESSES = 6
_WORTH_A_QUESTION = 1.5  # the reader's log odds of a die, plus the finder's
_NO_DIE = 0.04  # the reader's chance of a die under which a place is empty
_SHAPE_KNOWN = 0.9  # below this chance, a die is `other`, since a guess at its kind would only mislead
_CUT_OFF = 0.25  # from a die's centre to the picture's edge, in its sizes
_SIZE_RATIO = 1.7  # how far the size of a doubtful die may be from the other dice's
_OVERLAP = 0.55  # in die sizes: of two dice this close, one lies on the other
_LONG_SHOTS = 12  # unlikely places that are read too, once the dice's size is known


@dataclass(frozen=True)
class Recall:
    """The remembered face that a die resembles."""

    guess: Guess
    sure: bool


class Memory(Protocol):
    def refresh(self) -> None:
        """Takes in what has been learnt or forgotten since the last call."""

    def recall(self, picture: Array, estimate: FaceEstimate) -> Recall | None:
        """The remembered face that the die shows, or None if the network's estimate should stand."""


class _Found(NamedTuple):
    place: Place
    estimate: FaceEstimate
    reading: Reading


class Recognizer:
    """Reads BGR pictures.

    `slant` is how many degrees the camera leans from straight down, with the far side of the table at the top of the
    picture. With None, a die whose top face depends on the slant is unsure and has no `lean`. `kinds` are those that
    should have been thrown; they settle doubt about a die's shape, and never overrule a sure read.
    """

    def __init__(self, memory: Memory | None = None, models: Path = MODELS) -> None:
        self._memory = memory
        self._finder, self._reader = load_network(models / "finder.onnx"), load_network(models / "reader.onnx")

    def read(
        self, picture: Array, die_size: float | None = None, slant: float | None = 0.0, kinds: Collection[str] = ()
    ) -> list[Reading]:
        """Every die, from left to right. Given `die_size`, the longer side of a die's box, it looks only for dice
        from 0.6 to 1.6 times that, and is faster."""
        if self._memory:
            self._memory.refresh()
        places = find(self._finder, picture, die_size, _LONG_SHOTS if die_size else 0)
        dice = self._read_places(picture, places, [], slant, kinds)
        if not die_size and (size := _usual_size(dice, 1)):
            # The finder overlooks or oversizes a die of the table's colour. The other dice show what size to look for.
            places = find(self._finder, picture, size, _LONG_SHOTS)
            resized = {replace(place, size=size): odds for place, odds in places.items()}
            dice = self._read_places(picture, resized, dice, slant, kinds)
        return sorted((_unsure_if_overlapped(die, dice) for die in dice), key=lambda reading: reading.box)

    def _read_places(
        self,
        picture: Array,
        places: dict[Place, float],
        known: list[_Found],
        slant: float | None,
        kinds: Collection[str],
    ) -> list[_Found]:
        """The known dice, and those at the other places."""
        dice = list(known)
        for place, odds in places.items():
            if any(_is_part_of(place, die.place) for die in known):
                continue
            if any(place.is_at(die.place) or (die.reading.sure and _is_part_of(place, die.place)) for die in dice):
                continue
            estimate = estimate_face(self._reader, [Shot(picture, place)], slant).favouring(kinds)
            if estimate.is_die < _NO_DIE and odds < 0:
                continue
            reading = self._reading(picture, estimate)
            is_backdrop = reading.kind == OTHER and estimate.place.size > max(picture.shape[:2])
            if reading.sure or (_log_odds(estimate.is_die) + odds > _WORTH_A_QUESTION and not is_backdrop):
                dice.append(_Found(estimate.place, estimate, reading))
        return _distinct(dice)

    def read_lone_die(self, picture: Array, slant: float | None = 0.0) -> list[Reading]:
        """Reads a picture that a person says has a die in it.

        A carved die can pass for a token, which `read` leaves out.
        """
        if dice := self.read(picture, slant=slant):
            return dice
        places = [place for place, odds in find(self._finder, picture, None).items() if odds > 0][:1]
        return [die for place in places if (die := self.read_at(picture, place.box(picture), slant)).guesses]

    def read_at(self, picture: Array, box: Box, slant: float | None = 0.0, kinds: Collection[str] = ()) -> Reading:
        """The die that is roughly in this box, or an unsure `other` if none is."""
        return self.read_frames([(picture, box)], slant, kinds)

    def read_frames(
        self, frames: Sequence[tuple[Array, Box]], slant: float | None = 0.0, kinds: Collection[str] = ()
    ) -> Reading:
        """One die at rest, from up to eight pictures of any size, each with the die's box in it.

        The first picture should be the sharpest: the memory is asked about it, and the reading's box is in its pixels.
        """
        if self._memory:
            self._memory.refresh()
        shots = [Shot(picture, Place.in_box(box)) for picture, box in frames]
        (picture, box), estimate = frames[0], estimate_face(self._reader, shots, slant).favouring(kinds)
        reading = self._reading(picture, estimate)
        if reading.sure or estimate.is_die >= _NO_DIE:
            return reading
        return Reading(OTHER, None, False, 0.0, box, colour_of(picture, shots[0].place))

    def _reading(self, picture: Array, estimate: FaceEstimate) -> Reading:
        estimate = unsure_if_piled(picture, estimate)
        place, lean = estimate.place, None if estimate.depends_on_slant else estimate.lean
        box, colour = place.box(picture), colour_of(picture, place)
        ranked = estimate.chances[: len(FACES)].argsort()[::-1][:MOST_GUESSES]
        guesses = tuple(Guess(*FACES[int(index)], float(estimate.chances[index])) for index in ranked)
        if min(place.x, place.y, picture.shape[1] - place.x, picture.shape[0] - place.y) < _CUT_OFF * place.size:
            return Reading(OTHER, None, False, 0.0, box, colour, guesses=guesses)
        if recall := self._memory and self._memory.recall(picture, estimate):
            kind, face, chance = recall.guess
            others = (
                guess._replace(chance=guess.chance * (1 - chance)) for guess in guesses if guess[:2] != (kind, face)
            )
            guesses = (recall.guess, *others)[:MOST_GUESSES]
            return Reading(kind, face, recall.sure, chance, box, colour, lean, guesses, learnt=True)
        if estimate.shape_chance < _SHAPE_KNOWN:
            return Reading(OTHER, None, False, 0.0, box, colour, guesses=guesses)
        return Reading(*estimate.face, estimate.sure, estimate.confidence, box, colour, lean, guesses)


def _distinct(dice: list[_Found]) -> list[_Found]:
    """Keeps one reading of each die. Size counts, because one face of a die can pass for a small die."""
    usual = _usual_size(dice, 3)
    kept: list[_Found] = []
    for die in sorted(dice, key=lambda die: -die.place.size * (1 + die.estimate.is_die + die.estimate.sure / 2)):
        place = die.place
        # From afar, a tray with a die in it looks like a d6 with one pip.
        is_tray = any(_is_part_of(inner.place, place) and inner.place.size < place.size / 4 for inner in dice)
        odd_size = usual is not None and not 1 / _SIZE_RATIO < place.size / usual < _SIZE_RATIO
        is_new = not any(_is_part_of(place, other.place) for other in kept)
        is_sure = die.reading.sure and not (is_tray and die.estimate.face == ("d6", 1))
        if is_new and (is_sure or not (is_tray or odd_size)):
            kept.append(die)
    return kept


def _unsure_if_overlapped(die: _Found, dice: list[_Found]) -> Reading:
    others = (other.place for other in dice if other is not die)
    if any(die.place.distance(other) < _OVERLAP * max(die.place.size, other.size) for other in others):
        return replace(die.reading, sure=False, confidence=min(die.reading.confidence, 0.5))
    return die.reading


def _usual_size(dice: list[_Found], least: int) -> float | None:
    """The median size of the sure dice, if there are at least so many."""
    sizes = [die.place.size for die in dice if die.reading.sure]
    return statistics.median(sizes) if len(sizes) >= least else None


def _log_odds(chance: float) -> float:
    return math.log((chance + 1e-6) / (1 + 1e-6 - chance))


def _is_part_of(place: Place, die: Place) -> bool:
    return place.distance(die) < 0.42 * die.size and place.size < 1.3 * die.size
