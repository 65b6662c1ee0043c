"""The counts that the shipped networks reach on real photographs. New ones must ask less in all, and misread none."""

import json
import random
from collections import Counter

import cv2
import numpy as np
import pytest

from tests.support.trays import inside
from tests.vision.recognition.scenes import sure_faces
from vision.calibration import Calibration, View
from vision.learning import Gallery
from vision.recognition.photos import load_photo
from vision.recognition.recognizer import Recognizer
from vision.simulation.backgrounds import random_background
from vision.simulation.optics import photograph
from vision.teaching.memory import DiceMemory, Sample

# By folder: the fewest dice sure and right, and the most unsure dice reported where none is labelled.
REACHED = {
    "tower": (20, 0),
    "single": (143, 0),
    "clutter": (1025, 5),
    "ornate": (0, 0),
    "ornate-others": (0, 0),
    "not-d10": (26, 0),
    "slant": (104, 0),
}
SIDE = 256


def labelled(photos, folder):
    rows = map(json.loads, (photos / "all-dice.jsonl").read_text().splitlines())
    in_folder = [row for row in rows if row["file"].startswith(f"{folder}/")]
    assert in_folder, f"no photo is labelled in {folder}"
    return in_folder


def judged(recognizer, picture, row):
    """Each verdict, with the label and the reading that it is about."""
    seen = sorted(recognizer.read(picture, slant=row.get("slant", 0)), key=lambda reading: -reading.confidence)
    for die in row["dice"]:
        match = next((reading for reading in seen if "box" not in die or inside(reading, die["box"])), None)
        if match:
            seen.remove(match)
            same = (match.kind, match.face) == (die["kind"], die["face"])
            yield "asked" if not match.sure or match.kind == "other" else "right" if same else "wrong", die, match
    yield from (("phantom" if each.sure else "stray", {}, each) for each in seen if each.kind != "other")


@pytest.mark.parametrize("folder", REACHED)
def test_real_photos_are_read_as_well_as_ever_and_never_wrongly(photos, folder):
    counts = Counter(
        verdict
        for row in labelled(photos, folder)
        for verdict, _, _ in judged(Recognizer(), load_photo(photos / row["file"]).pixels, row)
    )
    right, strays = REACHED[folder]
    assert (counts["wrong"], counts["phantom"]) == (0, 0)
    assert counts["right"] >= right
    assert counts["stray"] <= strays


def test_an_evening_of_answers_with_slips_teaches_the_ornate_dice_and_none_is_misread(photos, tmp_path):
    memory, rng = DiceMemory(tmp_path), random.Random(0)
    recognizer, later = Recognizer(memory), Counter()
    for throw, row in enumerate(rng.sample(labelled(photos, "clutter"), 50)):
        picture = load_photo(photos / row["file"]).pixels
        for verdict, die, reading in list(judged(recognizer, picture, row)):
            assert verdict not in ("wrong", "phantom"), row["file"]
            later[verdict] += throw >= 25 and die.get("ornate", False)
            if verdict == "asked":
                face = die["face"] % 6 + 1 if rng.random() < 0.05 else die["face"]
                memory.learn(f"{throw} {reading.box}", [Sample(picture, reading.box, die["kind"], face)])
    assert later["right"] >= 90  # of 100


def test_a_carved_die_that_passes_for_a_token_is_taught_in_a_cameras_lesson(photos, tmp_path):
    memory = DiceMemory(tmp_path)
    calibration = Calibration(tmp_path / "camera.json", memory, Gallery(memory, link=None))

    def control(frame=None, **message):
        calibration.control(json.dumps({"id": "1"} | message).encode(), View(frame, (), True, None), 0)
        assert calibration.state((), None).result.problem is None

    control(action="teach", name="Forest", kind="d6")
    for face in range(1, 7):
        control(load_photo(photos / "ornate-others" / f"forest_d6_{face}.jpg").pixels, action="show", face=face)
    control(action="finish")
    assert [(die.name, die.missing) for die in memory.taught_dice()] == [("Forest", [])]


def copy_of(rng, photo):
    """The die cut from its white ground, then turned, rescaled, relit and put on another background."""
    outline = cv2.convexHull(cv2.findNonZero(cv2.medianBlur((photo.min(axis=2) < 190).astype(np.uint8), 5)))
    left, top, width, height = cv2.boundingRect(outline)
    mask = cv2.fillConvexPoly(np.zeros(photo.shape[:2], np.uint8), outline, (255,))
    scale = rng.uniform(70, 170) / width
    move = cv2.getRotationMatrix2D((left + width / 2, top + height / 2), rng.uniform(0, 360), scale)
    move[:, 2] += np.array([rng.uniform(95, SIDE - 95) for _ in range(2)]) - (left + width / 2, top + height / 2)
    die = cv2.warpAffine(cv2.GaussianBlur(np.dstack([photo, mask]), (0, 0), 0.35 / scale), move, (SIDE, SIDE))
    alpha = die[..., 3:] / 255
    picture = die[..., :3] * alpha + random_background(rng, (SIDE, SIDE), plain=rng.random() < 0.5) * (1 - alpha)
    return photograph(rng, (picture * rng.uniform(0.75, 1.15)).clip(0, 255).astype(np.uint8), rng.uniform(0, 1), False)


def test_copies_of_taught_ornate_dice_are_read(photos, tmp_path):
    memory, rng = DiceMemory(tmp_path), random.Random(0)
    faces = [(row["file"], row["dice"][0]["face"]) for row in labelled(photos, "ornate")]
    for file, face in faces:
        picture = load_photo(photos / file).pixels
        (die,) = Recognizer().read(picture)
        memory.teach(file.rpartition("_")[0], [Sample(picture, die.box, "d10", face)], overrule=True)
    reads = [
        (sure_faces(Recognizer(memory).read(copy_of(rng, load_photo(photos / file).pixels))), [("d10", face)])
        for file, face in faces * 4
    ]
    assert [read for read, right in reads if read not in ([], right)] == []
    assert sum(read == right for read, right in reads) >= 0.95 * len(reads)
