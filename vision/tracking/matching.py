"""Compares the dice before and after. Each die is an old one, a thrown one or a doubtful one: none is left out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from vision.recognition.crops import Array
from vision.recognition.reading import Reading
from vision.tracking import thresholds as limit
from vision.tracking.appearance import Appearance
from vision.tracking.arrivals import Arrival
from vision.tracking.history import Snapshot
from vision.tracking.thumbnails import Spot


@dataclass(frozen=True, eq=False)
class TrayDie:
    """A die at one rest, and what the motion history says of it."""

    reading: Reading
    spot: Spot
    appearance: Appearance
    tint: Array
    arrival: Arrival = Arrival.UNSEEN
    rethrown: bool = False
    """Its place was seen bare, and it rolled back there."""
    surely_rethrown: bool = False
    """What rolled had the die's colour. A hand of the floor's colour makes a place look bare too."""
    touched: bool = False
    """Since that rest, something larger than a die has been over it."""
    left: bool = False
    """Since that rest, it was seen to leave its place."""
    in_place: bool = False
    """The latest frame shows it just as it lay."""
    taken: bool = False
    """Since that rest, a hand has taken it."""
    missing: bool = False
    """The tray has been read without it. A hand of the floor's colour may be hiding it."""

    @property
    def rolled(self) -> bool:
        return self.arrival is Arrival.ROLLED

    def distance(self, other: "TrayDie") -> float:
        return self.spot.distance(other.spot)

    def shows_the_same(self, other: "TrayDie") -> bool:
        return (self.reading.kind, self.reading.face) == (other.reading.kind, other.reading.face)

    def looks_like(self, other: "TrayDie") -> bool:
        """Whether both show the same face, pointing nearly the same way."""
        return self.shows_the_same(other) and self.appearance.match(other.appearance) > limit.SAME_FACE_MATCH

    def lies_in(self, snapshot: Snapshot) -> bool:
        """Whether another frame shows this die just as it lies."""
        return self.appearance.is_at(snapshot.picture, snapshot.thumbnail.box(self.spot))


@dataclass(frozen=True)
class Comparison:
    thrown: list[TrayDie]
    doubtful: set[TrayDie]
    """Those of `thrown` that may only have been laid down, or be old dice that were moved."""
    gone: list[TrayDie]


def compare(before: Sequence[TrayDie], after: Sequence[TrayDie], slide_show: bool) -> Comparison:
    """Sorts the dice of a new reading into old, thrown and doubtful ones."""
    gone, new = list(before), list(after)
    # A missing die that is back was only hidden, unless something has rolled in.
    may_be_back = not (slide_show or any(die.rolled for die in after))
    _pair_off(gone, new, lambda old, now: (may_be_back or not old.missing) and _has_stayed(old, now, slide_show))
    if slide_show:
        _pair_off(gone, new, lambda old, now: len(new) <= len(gone) and _was_nudged(old, now))
        return Comparison(new, set(), gone)
    thrown_back = _pair_off(gone, list(new), _was_thrown_back)
    some_rolled = any(die.rolled for die in new)
    # With no newcomer there is no twin that could have taken an old die's place, so that may have moved further.
    if len(new) <= sum(not (old.taken and some_rolled) for old in gone):
        _pair_off(gone, new, _was_jolted)
        _pair_off(gone, new, lambda old, now: not some_rolled and _was_pushed(old, now))

    # A die from under a hand counts with those that rolled.
    doubtful = set() if some_rolled else set(new)
    doubtful |= {die for die in new if any(_may_have_stayed(old, die, new) for old in (*gone, *thrown_back))}
    knocked = _pair_off([old for old in gone if not old.taken], list(new), _may_be_same_die, _difference)
    hand_came = any(die.touched for die in before)  # between two frames, it may have been over the others too
    newcomers = [die for die in new if die not in knocked.values()]
    for old, now in knocked.items():
        gone.remove(old)
        twins = [die for die in newcomers if _could_swap(old, now, die)]
        if old.looks_like(now) and not _was_nudged(old, now):
            # So far, and not turned: the camera may have moved, and brought the others into view.
            doubtful.update(new)
        elif twins or hand_came or not (newcomers and now.rolled and old.left and old.reading.sure):
            doubtful.update([now, *twins])
        else:
            new.remove(now)
    return Comparison(new, doubtful.intersection(new), gone)


def _pair_off(
    old: list[TrayDie],
    new: list[TrayDie],
    fits: Callable[[TrayDie, TrayDie], bool],
    cost: Callable[[TrayDie, TrayDie], float] = TrayDie.distance,
) -> dict[TrayDie, TrayDie]:
    """Takes the pairs that fit out of both lists, the likeliest first."""
    pairs = {}
    for before, now in sorted(((a, b) for a in old for b in new), key=lambda pair: (pair[0].missing, cost(*pair))):
        if before in old and now in new and fits(before, now):
            old.remove(before)
            new.remove(now)
            pairs[before] = now
    return pairs


def _has_stayed(old: TrayDie, now: TrayDie, slide_show: bool) -> bool:
    """Whether a die is an old one, unmoved."""
    if old.distance(now) > limit.SAME_PLACE or (now.rethrown and old.touched):
        return False
    if now.arrival is Arrival.UNSEEN and not (slide_show or old.touched or old.missing):
        return True
    if old.shows_the_same(now):
        return old.in_place or old.looks_like(now)
    # The recognizer may change its mind about a die that has not moved, but not from one sure face to another.
    least = limit.SLIDE_FACE_MATCH if slide_show else limit.UNSURE_FACE_MATCH
    return not (old.reading.sure and now.reading.sure) and old.appearance.match(now.appearance) > least


def _was_thrown_back(old: TrayDie, now: TrayDie) -> bool:
    return old.touched and now.rethrown and old.distance(now) <= limit.SAME_PLACE


def _may_have_stayed(old: TrayDie, now: TrayDie, new: Sequence[TrayDie]) -> bool:
    """Whether a die in an old die's place may be that die. Shade can disguise it, and an unseen hand can hide it."""
    if old.distance(now) > limit.SAME_PLACE or (old.taken and not old.shows_the_same(now)):
        return False
    twin_rolled = any(die is not now and _may_be_same_die(old, die) for die in new)
    return not now.surely_rethrown or (twin_rolled and old.looks_like(now))


def _was_nudged(old: TrayDie, now: TrayDie) -> bool:
    return old.distance(now) <= limit.NUDGED and not old.taken and old.looks_like(now)


def _was_jolted(old: TrayDie, now: TrayDie) -> bool:
    """Whether an old die has slipped with the tray, untouched. A doubtful one may be read differently afterwards."""
    has_turned_over = old.reading.sure and now.reading.sure and not old.shows_the_same(now)
    is_near = old.distance(now) <= limit.JOLTED and not (old.touched or old.missing)
    return is_near and _may_be_same_die(old, now) and not has_turned_over


def _was_pushed(old: TrayDie, now: TrayDie) -> bool:
    """Whether a hand has moved an old die aside. One that it has turned on the spot may have been thrown under it."""
    is_same = _may_be_same_die(old, now) and (old.looks_like(now) if old.taken else old.shows_the_same(now))
    return is_same and old.distance(now) > limit.SAME_PLACE and not old.missing


def _may_be_same_die(old: TrayDie, now: TrayDie) -> bool:
    return _difference(old, now) < limit.TINTS_UNLIKE


def _could_swap(old: TrayDie, knocked: TrayDie, newcomer: TrayDie) -> bool:
    """Whether the newcomer may just as well be the old die, and it matters which is."""
    return _may_be_same_die(old, newcomer) and not (knocked.reading.sure and knocked.shows_the_same(newcomer))


def _difference(old: TrayDie, now: TrayDie) -> float:
    """How unlike two dice are, in colour and kind."""
    other_kind = old.reading.sure and now.reading.sure and old.reading.kind != now.reading.kind
    return float(np.linalg.norm(old.tint - now.tint)) + other_kind
