"""Learns the camera's slant from how flat dice look, and so notices a die that leans on a wall.

One picture can't tell a leaning die from a leaning camera. Places and leans are complex numbers, x + iy.
"""

from collections import deque
from collections.abc import Iterable

import numpy as np

from tower_core.messages.camera import MOST_SLANT
from vision.recognition.reading import Reading
from vision.teaching.slant import AnsweredSlant
from vision.tracking import thresholds as limit

_FLAT_SHARE = 0.75  # of the remembered dice
_FARTHEST = 3.0  # in spreads of their places; beyond that, the fit says little


class SlantEstimator:
    def __init__(self, given: float | None = None) -> None:
        """`given` is the camera's slant, in degrees from straight down, if a person or a sensor has said."""
        self.given = given
        self.answered = AnsweredSlant()
        """Stands in until enough dice have shown their lean."""
        self._dice: deque[tuple[complex, complex]] = deque(maxlen=limit.DICE_REMEMBERED)

    @property
    def degrees(self) -> float | None:
        """The camera's slant, or None while that is not known."""
        return self.degrees_with(())

    def degrees_with(self, dice: Iterable[Reading]) -> float | None:
        """Returns the slant, counting these dice too. Flat dice all seem to lean away from the camera by its slant."""
        leans = [lean for _, lean in self._dice] + [die.lean for die in dice if die.lean is not None]
        if self.given is not None:
            return self.given
        if len(leans) < limit.DICE_FOR_SLANT:
            return self.answered.degrees
        return float(np.clip(np.median([-lean.imag for lean in leans]), 0, MOST_SLANT))

    def forget(self) -> None:
        """Starts again, for a camera that stands somewhere else."""
        self._dice.clear()
        self.answered = AnsweredSlant()

    def learn(self, dice: Iterable[Reading]) -> None:
        """Remembers the dice's leans. Cocked dice count too, or a moved camera would never be believed again."""
        self._dice.extend((_place(die), die.lean) for die in dice if die.lean is not None)

    def is_cocked(self, die: Reading) -> bool:
        """Whether a die leans unlike flat dice, whose leans grow with their distance from one point of the picture."""
        if die.lean is None or len(self._dice) < limit.DICE_FOR_COCKED:
            return False
        places, leans = np.array(self._dice).T
        flat = np.ones(len(places), bool)
        for _ in range(3):
            middle, usual = places[flat].mean(), leans[flat].mean()
            spread = places[flat].std() + 1
            slope = ((places - middle).conj() * (leans - usual))[flat].real.mean() / spread**2
            errors = abs(leans - usual - slope * (places - middle))
            flat = errors <= max(np.sort(errors)[int(_FLAT_SHARE * (len(errors) - 1))], limit.LEAN_SCATTER_DEGREES)
        away = _place(die) - middle
        # The fit has an error of its own, which is large while it rests on a few scattered dice.
        slack = np.sqrt((errors[flat] ** 2).mean() * (1 + abs(away / spread) ** 2) / flat.sum())
        tilt = abs(die.lean - usual - slope * away)
        return bool(abs(away) < _FARTHEST * spread and tilt > limit.COCKED_DEGREES + slack)


def _place(die: Reading) -> complex:
    left, top, right, bottom = die.box
    return complex(left + right, top + bottom) / 2
