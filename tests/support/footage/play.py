"""What happens at a tray, scene by scene. Each scene yields its frames and notes the throws that it contains."""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat

from tests.support.footage.studio import Gains, Hand, Lighting, Studio, Truth
from vision.recognition.crops import Array
from vision.simulation import Look
from vision.simulation.stage import FRAMES_PER_SECOND, Placed, Point, free_place, roll, together

LED_COLOURS: tuple[Gains, ...] = ((0, 1.2, 0), (0, 0, 1.3), (0, 0.8, 1.1), (1.2, 0, 0.8), (1.4, 0.1, 0))


@dataclass(frozen=True)
class Shot:
    frame: Array
    time: float
    truth: Sequence[Truth]


@dataclass(frozen=True)
class Expected:
    scene: str
    begins: float
    rests: float
    dice: tuple[tuple[str, int], ...]
    undecidable: bool = False
    """The picture need not settle this one, so a question is the right answer."""


Scene = Iterator[Shot]


def face_of(die: Placed) -> tuple[str, int]:
    return "d6" if die.look.kind == "pips" else die.look.kind, die.face


class Play:
    def __init__(
        self, seed: int, size: tuple[int, int] = (512, 384), die_size: int = 80, noise: float | None = None
    ) -> None:
        self.rng = rng = random.Random(seed)
        self.studio = Studio(rng, size, die_size, noise)
        self.lying: list[Placed] = []
        self.expected: list[Expected] = []
        self.stutter = 0.0
        """The chance that a frame is dropped, and also that it starts a run of repeats."""
        self.every = 1
        """2 films only every other frame, and 4 every fourth, as a phone sends them."""
        self.pause: int | None = None
        """Frames for which thrown dice are left alone, if not the usual 20 or so."""
        self._size, self._count, self._repeats = die_size, 0, 0
        self._last: Shot | None = None
        edge = self.studio.wall + 0.55 * die_size
        self._floor = (edge, edge, size[0] - edge, size[1] - edge)

    @property
    def time(self) -> float:
        return self._count / FRAMES_PER_SECOND

    def still(self, frames: int = 20, hand: Hand | None = None) -> Scene:
        for _ in range(frames):
            yield from self._shot(self.lying, hand)

    def lay(self, *looks: Look) -> None:
        """Puts dice in the tray, unseen."""
        for look in looks:
            self.lying.append(self.landing(look))

    def landing(self, look: Look, taken: Sequence[Placed] = (), face: int | None = None) -> Placed:
        place = free_place(self.rng, self._floor, [die.at for die in (*self.lying, *taken)], 1.05 * self._size)
        face = self.rng.choice(look.values) if face is None else face
        return Placed(look, face, place, self.rng.uniform(0, 360), self.rng.uniform(0, 9))

    def throw(self, *looks: Look, spin: int = 0, hand: Hand | None = None) -> Scene:
        yield from self.throw_to(self._landings(looks), "spin" if spin else "throw", spin, hand)

    def throw_by_hand(self, *looks: Look) -> Scene:
        """The dice leave the palm together, and the hand withdraws while they roll."""
        rng, ends = self.rng, self._landings(looks)
        palm = (rng.uniform(self._floor[0], self._floor[2]), self.studio.size[1] - rng.uniform(0, 1.5) * self._size)
        path = self._hand_path(palm, rng.uniform(0.8, 2.3))
        for hand in path:
            yield from self._shot(self.lying, hand)
        rolls = [roll(rng, end, [palm], rng.randint(10, 24), self._size) for end in ends]
        hands = [*[path[-1]] * rng.randint(0, 8), *reversed(path)]
        rolls[0] += [ends[0]] * (len(hands) - len(rolls[0]))
        yield from self._play("by hand", together(*([die] for die in self.lying), *rolls), ends, hands)

    def bounce_out_of_view(self, *looks: Look) -> Scene:
        """The last die leaves the picture for up to a third of a second, by when the others may lie still."""
        *others, last = ends = self._landings(looks)
        outside = (self.rng.choice((-self._size, self.studio.size[0] + self._size)), last.at[1])
        start = (self.studio.size[0] / 2, -0.5 * self._size)
        away = roll(self.rng, replace(last, at=(2 * outside[0] - start[0], 2 * outside[1])), [start], 44, self._size)
        out = [die for die in away if -self._size < die.at[0] < self.studio.size[0] + self._size]
        back = roll(self.rng, last, [outside], self.rng.randint(10, 16), self._size)
        rolls: list[Sequence[Placed | None]] = [
            *map(self._roll, others),
            [*out, *[None] * self.rng.randint(2, 9), *back],
        ]
        yield from self._play("out of view", together(*([die] for die in self.lying), *rolls), ends)

    def throw_to(self, ends: Sequence[Placed], scene: str = "throw", spin: int = 0, hand: Hand | None = None) -> Scene:
        """Each die enters while the one before it still rolls."""
        rolls = [
            [*[None] * (k * self.rng.randint(0, 7) // max(len(ends) - 2, 1)), *self._roll(end, spin)]
            for k, end in enumerate(ends)
        ]
        yield from self._play(scene, together(*([die] for die in self.lying), *rolls), ends, repeat(hand))

    def knock(self, look: Look) -> Scene:
        """A new die hits the last one, which rolls to another place and, more often than not, another face."""
        old = self.lying.pop()
        end = self.landing(look)
        moved = self.landing(old.look, [end], old.face if self.rng.random() < 0.3 else None)
        incoming = self._roll(end, via=(old.at[0], old.at[1] - 0.8 * self._size))
        hit = min(range(len(incoming) // 2), key=lambda frame: math.dist(incoming[frame].at, old.at))
        knocked = [*[old] * hit, *roll(self.rng, moved, [old.at], self.rng.randint(8, 13), self._size)]
        frames = together(*([die] for die in self.lying), knocked, incoming)
        twins = old.look is look
        yield from self._play("twins collide" if twins else "knock", frames, [end], undecidable=twins)

    def slide(self, end: Placed, by: Point) -> Scene:
        """A new die rolls to `end`, and on its way pushes the last one along without turning it over."""
        old, incoming = self.lying.pop(), self._roll(end)
        pushed = [
            replace(old, at=(old.at[0] + by[0] * k / 4, old.at[1] + by[1] * k / 4), twist=2 * k) for k in range(5)
        ]
        frames = together(*([die] for die in self.lying), [*[old] * (len(incoming) // 2), *pushed], incoming)
        yield from self._play("slide", frames, [end])

    def throw_again(self, pause: int) -> Scene:
        """The last die is picked up and, `pause` frames later, lands with the same face, place and bearing."""
        die = self.lying[-1]
        yield from self.reach(die.at, self.lying[:-1])
        yield from self.still(pause)
        yield from self.throw_to([die], "same again")

    def throw_under_hand(self) -> Scene:
        die, begins = self.lying.pop(), self.time
        turned = replace(die, face=self.rng.choice(die.look.values), yaw=die.yaw + self.rng.uniform(40, 320))
        after = [*self.lying, turned]
        self.lying.append(die)
        yield from self.reach(die.at, after, linger=4)
        self.expected.append(Expected("under a hand", begins, self.time, (face_of(turned),), True))
        yield from self.still(26)

    def clear(self) -> Scene:
        """One grab for each group of dice that a hand can cover."""
        while self.lying:
            at = self.lying[-1].at
            yield from self.reach(at, [die for die in self.lying if math.dist(die.at, at) > 1.1 * self._size])
        yield from self.still(self.rng.randint(2, 8))

    def gather(self) -> Scene:
        """A hand goes from die to die, and leaves with them all."""
        bearing, palm = self.rng.uniform(0.3, math.pi - 0.3), self.lying[-1].at
        for hand in self._hand_path(palm, bearing):
            yield from self._shot(self.lying, hand)
        while lying := [die for die in self.lying if math.dist(die.at, palm) > 1.1 * self._size]:
            self.lying, (x, y) = lying, palm
            palm = min((die.at for die in lying), key=lambda at: math.dist(at, (x, y)))
            for share in (0.3, 0.7, 1):
                yield from self._shot(lying, Hand((x + (palm[0] - x) * share, y + (palm[1] - y) * share), bearing))
        self.lying = []
        for hand in reversed(self._hand_path(palm, bearing)):
            yield from self._shot(self.lying, hand)
        yield from self.still(self.rng.randint(3, 9))

    def reach(self, to: Point, leaving: Sequence[Placed] | None = None, linger: int = 1, tremor: float = 1.5) -> Scene:
        """A hand comes until its palm is over `to`, and withdraws; the tray then holds `leaving`."""
        bearing = self.rng.uniform(-0.3, math.pi + 0.3)
        path = self._hand_path(to, bearing)
        for hand in path:
            yield from self._shot(self.lying, hand)
        self.lying = list(self.lying if leaving is None else leaving)
        for _ in range(linger):
            shaken = (to[0] + self.rng.gauss(0, tremor), to[1] + self.rng.gauss(0, tremor))
            yield from self._shot(self.lying, Hand(shaken, bearing))
        for hand in reversed(path):
            yield from self._shot(self.lying, hand)
        yield from self.still(1)

    def linger(self, frames: int, tremor: float = 1.5) -> Scene:
        yield from self.reach(free_place(self.rng, self._floor, [], 0), linger=frames, tremor=tremor)
        yield from self.still(8)

    def pass_over(self) -> Scene:
        width, height = self.studio.size
        y, frames, reach = self.rng.uniform(0.3, 1) * height, self.rng.randint(10, 22), 2.9 * self._size
        for frame in range(frames + 1):
            yield from self._shot(self.lying, Hand((-reach + (width + 2 * reach) * frame / frames, y), math.pi / 2))
        yield from self.still(8)

    def nudge(self) -> Scene:
        """The tray shifts, and the dice slip a little in it."""
        start, frames, limit = self.studio.offset, self.rng.randint(1, 5), 0.3 * self._size
        goal = [self.rng.uniform(-limit, limit) for _ in start]
        slips = [(self.rng.uniform(-2, 2), self.rng.uniform(-2, 2), self.rng.uniform(-3, 3)) for _ in self.lying]
        for frame in range(1, frames + 1):
            x, y = (round(a + (b - a) * frame / frames) for a, b in zip(start, goal, strict=True))
            self.studio.offset = x, y
            self.lying = [
                replace(die, at=(die.at[0] + dx, die.at[1] + dy), twist=die.twist + turn)
                for die, (dx, dy, turn) in zip(self.lying, slips, strict=True)
            ]
            yield from self.still(1)
        yield from self.still(14)

    def move_camera(self, reach: float, frames: int) -> Scene:
        """To somewhere within `reach` die sizes of where it first stood; then it is left to settle."""
        start = self.studio.camera
        x, y, turn = (self.rng.uniform(-reach, reach) * unit for unit in (self._size, self._size, 2))
        for frame in range(1, frames + 1):
            across, down, turned = _between((*start.pan, start.turn), (x, y, turn), frame / frames)
            self.studio.camera = replace(start, pan=(across, down), turn=turned)
            yield from self.still(1)
        yield from self.still(40)

    def carry_camera(self, *landing: Placed) -> Scene:
        """The camera swings three dice aside and back, and these dice land when it is furthest."""
        for frame in range(1, 21):
            self.studio.camera = replace(self.studio.camera, pan=(0.3 * self._size * min(frame, 20 - frame), 0))
            self.lying += landing if frame == 10 else ()
            yield from self.still(1)
        yield from self.still(40)

    def relight(self, lighting: Lighting, frames: int = 1) -> Scene:
        start = self.studio.lighting
        for frame in range(1, frames + 1):
            room = _between(start.room, lighting.room, frame / frames)
            self.studio.lighting = replace(
                lighting, room=room, glow=_between(start.glow, lighting.glow, frame / frames)
            )
            yield from self.still(1)
        yield from self.still(7)

    def _landings(self, looks: Sequence[Look]) -> list[Placed]:
        ends: list[Placed] = []
        for look in looks:
            ends.append(self.landing(look, ends))
        return ends

    def _hand_path(self, to: Point, bearing: float) -> list[Hand]:
        cos, sin = math.cos(bearing), math.sin(bearing)
        exits = [
            ((limit if step > 0 else 0) - start) / step
            for start, step, limit in zip(to, (cos, sin), self.studio.size, strict=True)
            if abs(step) > 1e-6
        ]
        far, frames = min(exits) + 3.4 * self._size, self.rng.randint(6, 10)
        distances = [far * (1 - frame / frames) ** 1.5 for frame in range(frames)]
        return [Hand((to[0] + cos * distance, to[1] + sin * distance), bearing) for distance in distances]

    def _roll(self, end: Placed, spin: int = 0, via: Point | None = None) -> list[Placed]:
        left, _, right, bottom = self._floor
        route = [((left + right) / 2 + self.rng.uniform(-1, 1) * self._size, -0.5 * self._size)]
        if via or self.rng.random() < 0.6:
            route.append(via or (self.rng.uniform(left, right), bottom))
        return roll(self.rng, end, route, self.rng.randint(10, 20), self._size, spin)

    def _play(
        self,
        scene: str,
        frames: Iterable[list[Placed]],
        ends: Sequence[Placed],
        hands: Iterable[Hand | None] = (),
        undecidable: bool = False,
    ) -> Scene:
        begins, hands = self.time, iter(hands)
        for self.lying in frames:
            yield from self._shot(self.lying, next(hands, None))
        dice = tuple(sorted(map(face_of, ends)))
        self.expected.append(Expected(scene, begins, self.time - 1 / FRAMES_PER_SECOND, dice, undecidable))
        yield from self.still((self.pause or self.rng.randint(19, 24)) + 10 * bool(self.stutter), next(hands, None))

    def _shot(self, dice: Sequence[Placed], hand: Hand | None) -> Scene:
        time, self._count = self.time, self._count + 1
        if self._count % self.every:
            return
        if self.stutter and self.rng.random() < self.stutter and not self._repeats:
            self._repeats = self.rng.randint(1, min(6, 12 // self.every))
        if self._repeats and self._last:
            self._repeats -= 1
            yield replace(self._last, time=time)
        elif not self.stutter or self.rng.random() >= self.stutter:
            frame, truth = self.studio.film(dice, hand)
            self._last = Shot(frame, time, truth)
            yield self._last


def _between(start: Gains, end: Gains, share: float) -> Gains:
    blue, green, red = (a + (b - a) * share for a, b in zip(start, end, strict=True))
    return blue, green, red
