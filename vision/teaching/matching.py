"""Decides which remembered face a die shows, and whether that is sure. It has no I/O."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tower_core.dice import KINDS, OTHER
from vision.recognition.crops import Array
from vision.recognition.faces import ORNATE, SURE, FaceEstimate
from vision.recognition.reading import Guess
from vision.recognition.recognizer import Recall
from vision.teaching.templates import distances, rough_fits, spectrum_of

Face = tuple[str, int]  # a kind, and a face of it


class _Requirement(NamedTuple):
    """What a sure match needs. A distance between templates is 0 for the same picture, and 1 for no likeness."""

    distance: float  # at most
    lead: float  # how many times further away another face must be, not to count against it


_SOME_ANSWERED = _Requirement(0.07, 3.0)  # the die may show a look-alike that nobody has answered yet
_ALL_ANSWERED = _Requirement(0.15, 2.5)  # each face of its kind was answered, though perhaps on other dice
_KNOWN = _Requirement(0.25, 1.8)  # a lesson showed each face of the die, or the network reads the same one
_LOOK_ALIKE = 0.22  # on a die with other faces this near, each face must be known, and none is outvoted
_DISSENT = 0.85  # the network's chance of another face from which it cancels one answer
_LIKELY = 0.5  # and from which its reading of a plain die rules out answers
_SAME = 0.08  # only a match as close as this overrules a sure read
_RESEMBLES = 0.35  # worth a guess
_NOISE = 0.02
_VOTES = 2  # so that one slip of the finger is never repeated surely

# In degrees. The network underrates the tilt of a balanced die, whose face then fits off centre.
_USUAL_TILT, _MOST_TILT, _TILT_PER_OFFSET = 32, {"d20": 19, "d10": 23, "d00": 23, "d12": 28}, 160

_WORTH_ALIGNING = 0.55  # a rough correlation
_CANDIDATES, _CANDIDATES_OF_A_FACE = 12, 6


@dataclass(frozen=True, eq=False)
class Example:
    """One remembered picture of one face."""

    id: int  # higher is newer
    die: str  # the name given in a lesson; empty for an answer
    face: Face
    guess: int  # the class that the network gave it
    template: Array
    spectrum: Array

    @classmethod
    def of(cls, key: int, die: str, face: Face, guess: int, template: Array) -> "Example":
        return cls(key, die, face, guess, template, spectrum_of(template))


class _Match(NamedTuple):
    example: Example
    distance: float
    offset: float


class Matcher:
    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        self._spectra = np.array([example.spectrum for example in examples])
        self._guesses = np.array([example.guess for example in examples])
        self._in_lesson = np.array([bool(example.die) for example in examples])
        self._whole_dice = _complete({(example.die, example.face) for example in examples if example.die})
        self._whole_kinds = _complete({(example.face[0], example.face) for example in examples})

    def recall(self, template: Array, estimate: FaceEstimate) -> Recall | None:
        """The remembered face that a template shows, or None if the network's estimate should stand."""
        network_sure = estimate.sure and estimate.face[0] != OTHER
        if network_sure and not self._may_overrule(template, estimate):
            return None
        matches = self._matches(template)
        if not matches or (nearest := matches[0].distance) > _RESEMBLES:
            return None
        close = Counter(match.example.face for match in matches if match.distance <= 1.5 * nearest + _NOISE)
        ((face, count),) = close.most_common(1)
        own = (match.example for match in matches if match.example.face == face)
        if (network_sure and face == estimate.face) or all(_is_ruled_out(example, estimate) for example in own):
            return None
        sure = self._is_sure(face, matches, estimate)
        if network_sure and not sure and nearest > _SAME:
            return None
        if sure and (nearest <= _SAME or not network_sure):
            return Recall(Guess(*face, max(SURE, 1 - nearest)), sure=True)
        chance = min(0.9, (1 - nearest) * count / close.total())
        return Recall(Guess(*face, chance), sure=False) if network_sure or chance > estimate.confidence else None

    def _may_overrule(self, template: Array, estimate: FaceEstimate) -> bool:
        """Whether an example of another face fits roughly, and could overrule a sure read. Most dice stop here."""
        face = estimate.face
        is_rival = np.array([example.face != face for example in self.examples])
        spectra = self._spectra[is_rival & (self._in_lesson | (self._guesses == estimate.best))]
        return len(spectra) > 0 and bool(rough_fits(template, spectra)[0].max() >= _WORTH_ALIGNING)

    def _matches(self, template: Array) -> list[_Match]:
        """The examples that fit best, nearest first, with room kept for other faces than the best."""
        rough, warps = rough_fits(template, self._spectra)
        chosen: list[int] = []
        counts: Counter[Face] = Counter()
        for index in np.argsort(-rough).tolist():
            if len(chosen) == _CANDIDATES or rough[index] < _WORTH_ALIGNING:
                break
            counts[face := self.examples[index].face] += 1
            if counts[face] <= _CANDIDATES_OF_A_FACE:
                chosen.append(index)
        if not chosen:
            return []
        examples = [self.examples[index] for index in chosen]
        found, offsets = distances(template, np.array([example.template for example in examples]), warps[chosen])
        return sorted(map(_Match, examples, found.tolist(), offsets.tolist()), key=lambda match: match.distance)

    def _is_sure(self, face: Face, matches: list[_Match], estimate: FaceEstimate) -> bool:
        """Whether the matches rule out a cocked die, a slip of the finger, and a look-alike."""
        own = [match for match in matches if match.example.face == face]
        best, rivals = own[0], [match for match in matches if match.example.face != face]
        tilt = estimate.tilt + _TILT_PER_OFFSET * best.offset
        if not estimate.is_in_view or tilt > _MOST_TILT.get(face[0], _USUAL_TILT):
            return False
        reach = max(2 * best.distance, best.distance + _SAME)
        backing = [match.example for match in own if match.distance <= reach]
        backing = [example for example in backing if not _is_ruled_out(example, estimate)]
        taught = any(example.die in self._whole_dice for example in backing)
        needed = self._requirement(face, taught or (estimate.face == face and estimate.face_chance >= SURE))
        near = max(needed.lead * best.distance, best.distance + _NOISE)
        against = [match for match in rivals if match.distance <= near]
        has_look_alikes = sum(near < match.distance < _LOOK_ALIKE for match in rivals) > 1
        if (
            not backing
            or best.distance > needed.distance
            or (has_look_alikes and (against or needed is _SOME_ANSWERED))
        ):
            return False
        votes = len(backing) + (1 if taught else -_network_dissents(face, estimate))
        return votes >= _VOTES + 3 * len(against) // 2 and all(_may_be_a_slip(each, best, backing) for each in against)

    def _requirement(self, face: Face, is_known: bool) -> _Requirement:
        return _KNOWN if is_known else _ALL_ANSWERED if face[0] in self._whole_kinds else _SOME_ANSWERED


def _is_ruled_out(example: Example, estimate: FaceEstimate) -> bool:
    """Whether the network can tell a plain die from an answered one, as it can where only the outer pips differ.

    An answer overrules the network only where the network made the same mistake about the answered picture.
    """
    is_legible = estimate.ornate < ORNATE and estimate.face_chance >= _LIKELY
    return is_legible and not example.die and estimate.face != example.face and estimate.best != example.guess


def _network_dissents(face: Face, estimate: FaceEstimate) -> bool:
    """Whether the network reads another number. Its agreement is no vote, since a careless tap accepts its guess."""
    return estimate.face != face and estimate.face_chance >= _DISSENT and estimate.clear >= _LIKELY


def _may_be_a_slip(rival: _Match, best: _Match, backing: list[Example]) -> bool:
    """Whether a rival can be outvoted. Not so a lesson, a clearly nearer match, or the last word: a correction."""
    is_last = rival.example.id > max(example.id for example in backing)
    return not (rival.example.die or is_last or 1.3 * rival.distance < best.distance)


def _complete(faces: set[tuple[str, Face]]) -> set[str]:
    """The names that come with every face of a kind."""
    counts = Counter((name, kind) for name, (kind, _) in faces)
    return {name for (name, kind), count in counts.items() if count == len(KINDS[kind].faces)}
