"""One physical throw gives exactly one message: generated video, with every face in plain view given."""

import math
from dataclasses import replace
from itertools import chain, islice, takewhile

import cv2
import pytest

from tests.support.footage.evening import WEBCAM, evening
from tests.support.footage.play import LED_COLOURS, Play
from tests.support.footage.scoring import Oracle, results, watch
from tests.support.footage.studio import Camera, Hand, Lighting
from vision.recognition.recognizer import Recognizer
from vision.simulation import random_look
from vision.simulation.stage import Placed
from vision.tracking.tracker import ThrowTracker

RED = random_look(18, "d10", "opaque", "red")
BLUE = random_look(3, "d10", "opaque", "blue")
TENS = random_look(10, "d00", "opaque", "white")
PIPS = random_look(1, "pips", "opaque", "white")


@pytest.fixture
def recognizer():
    cv2.setNumThreads(1)
    return Oracle()


@pytest.fixture
def play():
    return Play(seed=5)


@pytest.fixture
def film(play, recognizer):
    """Plays the scenes, and gives the result of each throw in them; if there is none, any stray messages."""

    def run(*scenes):
        messages = watch(chain(play.still(5), *scenes), recognizer)
        return results(play.expected, messages) if play.expected else messages

    return run


def test_a_die_that_bounces_is_one_throw(play, film):
    assert film(play.throw(RED), play.clear(), play.throw(RED)) == ["right", "right"]


def test_a_die_that_spins_with_another_face_up_is_read_once_it_lies(play, film):
    assert film(play.throw(RED, spin=75)) == ["right"]


def test_only_the_new_die_counts_while_its_twin_lies_there(play, film):
    assert film(play.throw(RED), play.throw(RED), play.throw(TENS)) == ["right"] * 3


def test_a_knocked_die_keeps_its_face(play, film):
    assert film(play.throw(RED), play.knock(BLUE), play.knock(TENS)) == ["right"] * 3


@pytest.mark.parametrize("pause", [0, 12])
def test_a_die_thrown_again_to_the_same_face_and_place_is_a_second_throw(play, film, pause):
    assert film(play.throw(RED), play.throw_again(pause)) == ["right", "right"]


def test_dice_in_motion_together_are_one_throw_when_the_last_rests(play, film):
    assert film(play.throw(TENS, RED), play.clear(), play.throw(RED, BLUE, TENS, spin=9)) == ["right", "right"]


@pytest.mark.parametrize("hand", ["passes", "trembles", "lies still", "clears"])
def test_a_hand_is_no_throw_and_the_next_die_is_one(play, film, hand):
    play.lay(RED, BLUE)
    scene = {
        "passes": play.pass_over(),
        "trembles": play.reach(play.lying[0].at, linger=40),
        "lies still": play.reach(play.lying[0].at, linger=60, tremor=0),
        "clears": play.clear(),
    }[hand]
    assert film(scene, play.still(6), play.throw(TENS)) == ["right"]


@pytest.mark.parametrize("seed", [12, 15, 27])
def test_a_still_hand_of_the_floors_colour_makes_no_sure_throw_of_old_dice(seed):
    play = Play(seed, *WEBCAM)
    play.every, play.studio.skin = 2, play.studio.floor_colour
    colour = play.rng.choice(["red", "white", "blue", "black", "orange"])
    dice = [random_look(seed, ("pips", "d10")[seed % 2], "opaque", colour)] * 6
    throw, *later = watch(chain(play.still(8), play.throw(*dice), play.linger(40, 0), play.still(10)), Recognizer())
    assert len(throw.dice) == 6
    assert not [die for message in later for die in message.dice if die.sure]


def test_a_still_hand_of_the_walls_colour_is_no_throw():
    _, shots = evening(5000, 11)
    messages = watch((shot for shot in takewhile(lambda shot: shot.time < 30, shots) if shot.time > 23), Recognizer())
    assert [any(die.sure for die in message.dice) for message in messages if message.time < 25] == [True]
    assert not [message for message in messages if message.time > 26]


def test_a_die_is_read_while_a_hand_rests_at_the_trays_edge(play, film):
    hand = Hand((-60, 300), math.pi)
    die = Placed(RED, 7, (390, 200), yaw=20)
    assert film(play.still(8, hand), play.throw_to([die], hand=hand), play.still(40)) == ["right"]


def test_dice_that_are_there_at_the_start_are_no_throw(play, film):
    play.lay(RED, TENS)
    assert film(play.still(30), play.throw(BLUE)) == ["right"]


def test_a_nudged_tray_is_no_throw(play, film):
    play.lay(RED, TENS)
    assert film(play.nudge(), play.nudge(), play.nudge(), play.throw(BLUE)) == ["right"]


@pytest.mark.parametrize(
    "lighting",
    [Lighting(flicker=0.15), Lighting(room=(0.4, 0.45, 0.55)), Lighting(glow=LED_COLOURS[0])],
    ids=["flicker", "lamp", "leds"],
)
def test_a_change_of_light_is_no_throw_and_hides_none(play, film, lighting):
    scenes = play.throw(RED), play.relight(lighting), play.throw(BLUE), play.relight(Lighting()), play.still(20)
    assert film(*scenes) == ["right", "right"]


@pytest.mark.parametrize("colour", [(0.1, 1, 0.1), (0.08, 0.08, 1), (0.5, 0.05, 0.3)], ids=["green", "red", "violet"])
def test_a_ring_that_is_the_only_lamp_may_show_the_verdicts_colour(play, film, colour):
    scenes = play.throw(TENS, RED), play.relight(Lighting(colour)), play.still(25), play.relight(Lighting())
    assert film(*scenes, play.still(20), play.throw(BLUE)) == ["right", "right"]


def test_a_handful_thrown_from_the_palm_is_one_throw(play, film):
    assert film(play.throw_by_hand(*[PIPS] * 5)) == ["right"]


def test_a_hand_that_comes_a_third_of_a_second_later_loses_nothing(play, film):
    play.pause = 10
    assert film(play.throw(PIPS, RED, PIPS), play.clear(), play.still(10)) == ["right"]


@pytest.mark.parametrize("every", [1, 2, 3])
def test_dice_that_lay_still_for_a_moment_are_read_from_that_when_a_hand_comes(play, film, every):
    play.every, play.pause = every, every + 2
    assert film(play.throw(PIPS, RED, PIPS, BLUE), play.gather(), play.still(10)) == ["right"]


def test_a_die_that_bounces_out_of_view_and_back_is_waited_for(play, film):
    assert film(play.bounce_out_of_view(RED, BLUE), play.clear(), play.bounce_out_of_view(RED, TENS)) == ["right"] * 2


@pytest.mark.parametrize("camera", [Camera(shake=0.8), Camera(hunting=0.12), Camera(quality=40)], ids=str)
def test_a_poor_camera_makes_no_throw_and_hides_none(play, film, camera):
    play.studio.camera = camera
    assert film(play.throw(RED), play.still(30), play.throw(BLUE, PIPS), play.still(10)) == ["right", "right"]


@pytest.mark.parametrize(("reach", "frames"), [(0.6, 1), (0.6, 4), (3, 3), (3, 45)])
def test_a_camera_that_is_bumped_or_carried_makes_no_throw_says_so_and_recovers(play, recognizer, reach, frames):
    play.lay(RED, TENS, PIPS)
    tracker, said = ThrowTracker(recognizer), []
    for shot in recognizer.told(chain(play.still(5), play.move_camera(reach, frames), play.move_camera(0, frames))):
        assert tracker.see(shot.frame, shot.time) is None
        said.append(tracker.camera_moves)
    assert any(said)
    assert not said[-1]
    (thrown,) = filter(None, (tracker.see(shot.frame, shot.time) for shot in recognizer.told(play.throw(BLUE))))
    assert [(die.kind, die.face) for die in thrown.dice if die.sure] == list(play.expected[0].dice)


@pytest.mark.parametrize(("lands", "wanted", "missed"), [(1, {"d10"}, True), (0, {"d10"}, False), (1, (), False)])
def test_a_die_that_lands_while_the_camera_is_carried_is_reported_missed(recognizer, lands, wanted, missed):
    def throws(*scenes):
        return [each for shot in recognizer.told(chain(*scenes)) if (each := tracker.see(shot.frame, shot.time))]

    play = Play(seed=6)
    tracker, play.lying = ThrowTracker(recognizer), [Placed(TENS, 30, (200, 150))]
    throws(play.still(5))
    tracker.expect(wanted)
    assert not throws(play.carry_camera(*[Placed(RED, 7, (420, 220))] * lands))
    assert tracker.may_have_missed == missed
    assert len(throws(play.throw(BLUE))) == 1
    assert not tracker.may_have_missed


@pytest.mark.parametrize(("seed", "step"), [(5, 24), (9, 24), (10, 60)])
def test_a_die_that_a_carried_camera_brings_into_view_is_no_sure_throw(recognizer, seed, step):
    def shots():
        for x in [*[200] * 5, *range(200, 0, -step), *[0] * 14]:
            play.studio.camera = Camera(pan=(x, 0))
            yield from play.still(1)

    play = Play(seed)
    play.lying = [Placed(RED, 7, (430, 300))]
    assert not [die for message in watch(shots(), recognizer) for die in message.dice if die.sure]


def test_a_throw_may_follow_soon_after_an_empty_tray_is_moved(play, film):
    assert film(play.throw(RED), play.clear(), islice(play.move_camera(1.5, 3), 20), play.throw(BLUE)) == ["right"] * 2


def test_a_die_that_the_recognizer_misses_is_a_question_beside_the_others(play):
    class Careless(Oracle):
        def read(self, *arguments):
            return [die for die in super().read(*arguments) if die.kind != "d00"]

    (message,) = watch(chain(play.still(5), play.throw(RED, TENS)), Careless())
    assert sorted((die.kind, die.sure) for die in message.dice) == [("d10", True), ("other", False)]


def test_a_die_by_the_wall_may_be_picked_up_and_thrown_straight_back(play, film):
    die = Placed(RED, 7, (326, 326), yaw=20)
    assert film(play.throw_to([die]), *(play.throw_again(0) for _ in range(5))) == ["right"] * 6


def test_dice_outlast_the_lights_going_out(play, film):
    scenes = play.throw(RED), play.relight(Lighting((0.03,) * 3)), play.still(20), play.relight(Lighting())
    assert film(*scenes, play.still(20), play.throw(BLUE)) == ["right", "right"]


def test_dice_that_the_first_light_reveals_are_no_throw(play, film):
    play.lay(RED)
    play.studio.lighting = Lighting((0.02,) * 3)
    assert film(play.relight(Lighting()), play.still(25)) == []


def test_dropped_and_repeated_frames_change_nothing(play, film):
    play.stutter = 0.15
    assert film(play.throw(RED), play.throw(BLUE, spin=12), play.clear(), play.throw(TENS, RED)) == ["right"] * 3


def test_a_picture_without_noise_is_read_too(recognizer):
    play = Play(seed=5, noise=0)
    messages = watch(chain(play.still(5), play.throw(RED, spin=10), play.throw_again(3)), recognizer)
    assert results(play.expected, messages) == ["right", "right"]


def test_a_throw_hidden_by_a_hand_is_a_question(play, film):
    assert film(play.throw(RED), play.throw_under_hand()) == ["right", "question"]


def test_twins_that_collide_are_both_asked_about_and_may_be_old(play, recognizer):
    tracker, shots = ThrowTracker(recognizer), chain(play.still(5), play.throw(RED), play.knock(RED))
    first, second = filter(None, (tracker.see(shot.frame, shot.time) for shot in recognizer.told(shots)))
    assert not first.maybe_old
    assert sorted((die.face, die.sure) for die in second.dice) == sorted((die.face, False) for die in play.lying)
    assert second.maybe_old == {die.box for die in second.dice}


@pytest.mark.parametrize(("confidence", "stills", "looks"), [(0.9, False, [3]), (0.3, False, []), (0.3, True, [4])])
def test_a_doubtful_die_is_read_again_from_more_frames_or_a_still(play, confidence, stills, looks):
    asked = []

    class Hesitant(Oracle):
        def read(self, picture, size, slant, kinds):
            assert kinds == {"d10"}
            return [replace(die, sure=False, confidence=confidence) for die in super().read(picture)]

        def read_frames(self, frames, slant, kinds):
            asked.append(frames)
            return super().read(frames[-1][0])[0]

    recognizer, thrown = Hesitant(), []
    tracker = ThrowTracker(recognizer, stills=stills)
    tracker.expect({"d10"})
    for shot in recognizer.told(chain(play.still(5), play.throw(RED))):
        if play.expected and tracker.wants_still and shot.time > play.expected[0].rests + 0.2:
            tracker.see_still(cv2.resize(shot.frame, None, fx=1.5, fy=1.5))
        thrown += filter(None, [tracker.see(shot.frame, shot.time)])
    assert [len(frames) for frames in asked] == looks
    assert [[die.sure for die in each.dice] for each in thrown] == [[bool(looks)]]
    assert all(len(frames[0][0]) == 384 * (1.5 if stills else 1) for frames in asked)


def test_an_unreadable_die_is_a_question_even_if_it_is_picked_up_at_once(play, recognizer):
    def shots():
        yield from play.still(5)
        for shot in play.throw_to([Placed(RED, 3, (300, 250), tilt=25)]):
            if play.expected and shot.time > play.expected[0].rests + 0.15:
                break
            yield shot
        yield from play.clear()
        yield from play.still(25)

    messages = watch(shots(), recognizer)
    assert results(play.expected, messages) == ["question"]


def test_a_question_that_is_being_waited_on_does_not_swallow_the_next_throw(play):
    play.pause = 8
    leaning, flat = Placed(RED, 3, (90, 300), tilt=25), Placed(BLUE, 5, (400, 120))
    messages = watch(chain(play.still(5), play.throw_to([leaning]), play.throw_to([flat]), play.still(25)), Oracle())
    assert [[(die.face, die.sure) for die in message.dice] for message in messages] == [[(3, False)], [(5, True)]]


def test_every_kind_of_die_is_sent_with_its_face(play):
    looks = [random_look(1, kind, "opaque", "white") for kind in ("d4", "d6", "d8", "d12", "d20")]
    messages = watch(chain(play.still(5), play.throw(*looks)), Oracle())
    assert results(play.expected, messages) == ["right"]


def test_an_old_die_that_a_new_one_nudges_is_not_asked_about(play, film):
    play.lying = [Placed(RED, 7, (260, 200), yaw=20)]
    assert film(play.slide(Placed(BLUE, 4, (170, 200)), (50, 15))) == ["right"]


def test_a_slide_that_shows_the_same_die_a_little_aside_is_no_throw(play, recognizer):
    def slides():
        for lying in ([], [die], [replace(die, at=(250, 215))]):
            play.lying = lying
            yield from play.still(20)

    die = Placed(RED, 7, (200, 200), yaw=20)
    assert len(watch(slides(), recognizer)) == 1


def test_a_new_die_is_not_taken_for_an_old_twin_that_the_recognizer_overlooks(play):
    class Forgetful(Oracle):
        def read(self, *arguments):
            dice = super().read(*arguments)
            return dice[1:] if len(dice) > 1 else dice

    play.lay(RED)
    (message,) = watch(chain(play.still(5), play.throw(RED, TENS)), Forgetful())
    assert len(message.dice) == 2


def test_a_picture_that_freezes_for_good_on_a_die_in_the_air_gives_no_sure_face(play, recognizer):
    shots = list(chain(play.still(30), play.throw(RED, spin=20)))
    at = next(n for n, shot in enumerate(shots) if n > 45 and abs(shot.truth[0].die.tilt) < 20)
    frozen = [*shots[:at], *[shots[at]] * 150]
    (message,) = watch((replace(shot, time=n / 30) for n, shot in enumerate(frozen)), recognizer)
    assert [read.sure for read in message.dice] == [False]


def test_a_die_laid_down_by_hand_is_a_question(play, film):
    die = play.landing(RED)
    (message,) = film(play.reach(die.at, [die]), play.still(25))
    assert [(read.face, read.sure) for read in message.dice] == [(die.face, False)]


def test_a_die_that_lands_while_the_camera_is_away_is_a_question(play, recognizer):
    def shots():
        yield from play.still(10)
        play.lay(RED)
        yield from (replace(shot, time=shot.time + 5) for shot in play.still(25))

    (message,) = watch(shots(), recognizer)
    assert [read.sure for read in message.dice] == [False]


def test_a_camera_that_stalls_on_a_die_in_the_air_reads_nothing_from_that_frame(play, recognizer):
    shots = list(chain(play.still(30), play.throw(RED, spin=20)))
    at = next(n for n, shot in enumerate(shots) if n > 45 and shot.truth[0].die.face != play.lying[0].face)
    stalled = [*shots[:at], *[shots[at]] * 30, *shots[at:]]
    (message,) = watch((replace(shot, time=n / 30) for n, shot in enumerate(stalled)), recognizer)
    assert [(read.face, read.sure) for read in message.dice] == [(play.lying[0].face, True)]


def test_a_camera_that_stalls_on_a_throws_first_frame_shows_no_slide(play, recognizer):
    first, second = list(chain(play.still(5), play.throw(RED))), list(play.throw(BLUE))
    entered = [shot for shot in second if shot.truth[-1].box[1] > 0]
    stalled = [*first, *entered[:1] * 12, *entered]
    messages = watch((replace(shot, time=n / 30) for n, shot in enumerate(stalled)), recognizer)
    assert [[die.sure for die in message.dice] for message in messages] == [[True], [True]]


def test_something_that_never_stops_moving_does_not_hold_throws_up(play, recognizer):
    def with_a_fan(shots):
        for n, shot in enumerate(shots):
            tip = (round(20 + 18 * math.cos(n)), round(20 + 18 * math.sin(n)))
            cv2.line(shot.frame, (20, 20), tip, (255, 255, 255), 6)
            yield shot

    die = Placed(RED, 3, (300, 250))
    messages = watch(with_a_fan(chain(play.still(260), play.throw_to([die]))), recognizer)
    assert results(play.expected, messages) == ["right"]


def test_a_film_that_ends_before_the_die_rests_gives_no_sure_face(play, recognizer):
    tracker = ThrowTracker(recognizer)
    for shot in recognizer.told(chain(play.still(5), play.throw_to([Placed(RED, 3, (300, 250))]))):
        assert tracker.see(shot.frame, shot.time) is None
        if shot.truth and shot.truth[0].die.face == 3 and 0 < abs(shot.truth[0].die.twist) < 3:
            break
    assert [die.sure for die in tracker.finish().dice] == [False]
    assert tracker.finish() is None


def test_an_evening_of_everything_loses_and_doubles_nothing():
    play, shots = evening(7, 6)
    messages = watch(shots, Oracle())
    outcome = results(play.expected, messages)
    assert set(outcome) <= {"right", "question"}
    assert outcome.count("right") >= 5


@pytest.mark.parametrize(
    ("seed", "throws"),
    [(5049, 3), (5018, 5)],
    ids=["a hand is not taken for a carried camera", "a wall trembles at the picture's border"],
)
def test_no_throw_is_lost_when(recognizer, seed, throws):
    play, shots = evening(seed, throws)
    messages = watch(shots, recognizer)
    assert set(results(play.expected, messages)) <= {"right", "question"}


def read_evening(seed, start, end):
    """The messages of the real recognizer, between two times of a generated evening."""
    _, shots = evening(seed, 20, phone=seed % 3 == 0)
    return watch((shot for shot in takewhile(lambda shot: shot.time < end, shots) if shot.time > start), Recognizer())


@pytest.mark.parametrize(
    ("seed", "start", "end", "thrown"),
    [(9149, 2.3, 5, 8), (9146, 0, 2.2, 2)],
    ids=["the light changes on it", "a hand of the floor's colour passes over it"],
)
def test_an_old_die_is_no_sure_part_of_a_new_throw_when(seed, start, end, thrown):
    (message,) = read_evening(seed, start, end)
    assert sum(die.sure for die in message.dice) <= thrown <= len(message.dice)


def test_a_jolted_tray_brings_no_second_question_about_a_doubtful_die():
    (message,) = read_evening(9129, 5.8, 8.5)
    assert len(message.dice) == 7


def test_a_d4_of_the_floors_colour_is_not_lost():
    (message,) = read_evening(9106, 14.2, 16)
    assert [die.kind for die in message.dice].count("d4") == 2


def test_a_black_die_on_black_felt_is_a_question_beside_the_others():
    class Hesitant(Oracle):
        def read(self, *arguments):
            return [replace(die, sure=die.sure and die.kind != "d4") for die in super().read(*arguments)]

    play, shots = evening(5015, 5)
    messages = watch(shots, Hesitant())
    assert any(kind == "d4" for kind, _ in play.expected[-1].dice)
    assert results(play.expected, messages)[-1] == "question"


def test_a_leaning_die_is_a_question_once_the_camera_has_seen_flat_ones(play, film):
    def thrown_flat():
        yield from play.throw_to([replace(play.landing(RED), tilt=3)])
        yield from play.clear()

    flat = [thrown_flat() for _ in range(8)]
    leaning = Placed(RED, 7, (300, 200), yaw=20, tilt=19.9)
    assert film(play.throw_to([leaning]), play.clear(), *flat, play.throw_to([leaning])) == ["right"] * 9 + ["question"]
