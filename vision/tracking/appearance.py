"""What a die looks like, so that it can be known again in another frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.recognition.crops import Array
from vision.recognition.reading import Box
from vision.tracking import thresholds as limit
from vision.tracking.thumbnails import Spot, Thumbnail

_DIE = 40  # pixels across a die in a portrait
_SIDE = 52
_FACE = slice(15, 37)
_SEARCH = slice(10, 42)
_IN_PLACE = slice(13, 39)
_TURNS = (0, -7, 7, -14, 14, -21, 21)


@dataclass(frozen=True, eq=False)
class Appearance:
    """A die's small picture, and its markings with their contrast evened out."""

    portrait: Array
    markings: Array

    @classmethod
    def of(cls, picture: Array, box: Box) -> "Appearance":
        left, top, right, bottom = box
        side = max(round(max(right - left, bottom - top) * _SIDE / _DIE), 2)
        x = min(max((left + right) / 2, 0), picture.shape[1] - 1)
        y = min(max((top + bottom) / 2, 0), picture.shape[0] - 1)
        small = cv2.resize(cv2.getRectSubPix(picture, (side, side), (x, y)), (_SIDE,) * 2, interpolation=cv2.INTER_AREA)
        portrait = cv2.GaussianBlur(small.astype(np.float32), (3, 3), 0.7)
        # Contrast is evened out, so that a faint number weighs as much as a stark outline.
        detail = portrait - cv2.blur(portrait, (5, 5))
        return cls(portrait, 100 * detail / (cv2.blur(abs(detail), (5, 5)) + abs(detail) / 2 + 2))

    def match(self, other: "Appearance") -> float:
        """Returns a correlation, near 1 if the same face is up and points nearly the same way."""
        best = -1.0
        for degrees in _TURNS:
            turn = cv2.getRotationMatrix2D(((_SIDE - 1) / 2,) * 2, degrees, 1)
            face = cv2.warpAffine(self.markings, turn, (_SIDE, _SIDE))[_FACE, _FACE]
            best = max(best, _correlation(other.markings[_SEARCH, _SEARCH], face))
        return best

    def is_at(self, picture: Array, box: Box) -> bool:
        """Whether the die lies unmoved in this box of another frame, however that is lit."""
        there = Appearance.of(picture, box).markings
        return _correlation(there[_IN_PLACE, _IN_PLACE], self.markings[_FACE, _FACE]) > limit.IN_PLACE_MATCH

    def is_steady_at(self, picture: Array, box: Box) -> bool:
        """Whether the die has not turned in a frame just before or after. This bears more noise than `is_at`."""
        there = Appearance.of(picture, box).portrait
        return _correlation(there[_IN_PLACE, _IN_PLACE], self.portrait[_FACE, _FACE]) > limit.STEADY_MATCH

    def shape_is_at(self, picture: Array, box: Box) -> bool:
        """Whether something of the same shape lies in this box of another frame, which may be out of focus."""
        here, there = (cv2.blur(one, (9, 9)) for one in (self.portrait, Appearance.of(picture, box).portrait))
        return _correlation(there, here) > limit.SHAPE_MATCH


def tint(thumbnail: Thumbnail, spot: Spot) -> Array:
    """A die's colour against the whole picture's. Glare pales a die and shade dims it, so hue counts for most."""
    body = np.percentile(spot.within(thumbnail.colour, 0.27).reshape(-1, 3), 40, axis=0)
    logarithm = np.log((body + 25) / (np.array(cv2.mean(thumbnail.colour)[:3]) + 25))
    hue = logarithm - logarithm.mean()
    return np.append(hue / (np.linalg.norm(hue) + 0.35), 0.45 * logarithm.mean())


def _correlation(picture: Array, template: Array) -> float:
    """Returns the best correlation of a template anywhere in a picture. A featureless patch matches nothing."""
    if min(float(cv2.meanStdDev(one)[1].max()) for one in (picture, template)) < 0.8:
        return 0.0
    return float(cv2.matchTemplate(picture, template, cv2.TM_CCOEFF_NORMED).max())
