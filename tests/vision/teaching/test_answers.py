import json
import sqlite3
from contextlib import closing
from itertools import product

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from dicetower.cli.app import app
from tests.vision.recognition.scenes import alone, look, sure_faces
from vision.recognition.crops import Place
from vision.recognition.faces import Shot, estimate_face
from vision.recognition.network import MODELS, load_network
from vision.recognition.outputs import FACES
from vision.recognition.recognizer import Recognizer
from vision.teaching import memory as memory_module
from vision.teaching.matching import Example, Matcher
from vision.teaching.memory import PICTURE_SIDE, DiceMemory, Sample
from vision.teaching.templates import template_of

RUNES = look(11, "d6", colour="white", symbols=True)
BOX = (57, 57, 143, 143)


@pytest.fixture
def memory(tmp_path):
    return DiceMemory(tmp_path)


def answer(memory, answer_id, face, said=None, die=RUNES):
    picture = alone(die, face, yaw=sum(map(ord, answer_id)) * 47)
    memory.learn(answer_id, [Sample(picture, BOX, die.kind, said or face)])


def read(memory, face, die=RUNES):
    (reading,) = Recognizer(memory).read(alone(die, face, size=84, yaw=201, bearing=120))
    return reading


def test_one_answer_is_a_guess_and_two_are_sure_for_every_camera_of_the_folder(memory, tmp_path):
    other_camera = DiceMemory(tmp_path)
    assert not read(other_camera, 4).learnt
    answer(memory, "a", 4)
    guess = read(other_camera, 4)
    assert (guess.kind, guess.face, guess.sure, guess.guesses[0][:2]) == ("d6", 4, False, ("d6", 4))
    answer(memory, "b", 4)
    known = read(other_camera, 4)
    assert (known.kind, known.face, known.sure, known.learnt) == ("d6", 4, True, True)


def test_a_face_never_answered_is_still_a_question(memory):
    for face in range(1, 6):
        answer(memory, f"a{face}", face)
        answer(memory, f"b{face}", face)
    assert [read(memory, face).sure for face in range(1, 7)] == [True] * 5 + [False]


def test_a_wrong_answer_is_never_sure_and_is_outvoted(memory):
    answer(memory, "slip", 4, said=2)
    seen = [read(memory, 4)]
    for answer_id in "abc":
        answer(memory, answer_id, 4)
        seen.append(read(memory, 4))
    assert [sure_faces([reading]) for reading in seen] == [[], [], [], [("d6", 4)]]


def test_a_wrong_answer_about_a_plain_die_makes_at_most_a_question(memory):
    plain = look(6, colour="white")
    answer(memory, "slip", 4, said=7, die=plain)
    assert not read(memory, 4, plain).sure
    for answer_id in "abcde":
        answer(memory, answer_id, 4, die=plain)
        assert sure_faces([read(memory, 4, plain)]) in ([], [("d10", 4)])
    assert sure_faces([read(memory, 4, plain)]) == [("d10", 4)]
    assert not read(memory, 7, plain).learnt


def test_answers_overrule_a_plain_read_only_where_the_network_made_the_same_mistake():
    """A pipped 4 can match the middle of an answered 2, since its outer pips are not compared."""
    picture = alone(look(6, "pips", colour="white"), 4)
    estimate = estimate_face(load_network(MODELS / "reader.onnx"), [Shot(picture, Place.in_box(BOX))], 0)
    template = template_of(picture, estimate)

    def recalled(guess):
        twos = [Example.of(key, "", ("d6", 2), FACES.index(("d6", guess)), template) for key in range(4)]
        return Matcher(twos).recall(template, estimate)

    assert recalled(guess=2) is None
    assert (recalled(guess=4).guess.face, recalled(guess=4).sure) == (2, True)


def test_correcting_a_sure_read_makes_the_next_one_a_question(memory):
    for answer_id in "abcd":
        answer(memory, answer_id, 4, said=2)
    answer(memory, "correction", 4)
    assert not read(memory, 4).sure


def test_a_correction_replaces_its_answer_and_a_void_takes_it_back(memory):
    answer(memory, "a", 4)
    answer(memory, "b", 4, said=2)
    answer(memory, "b", 4)
    assert [(picture.answer, picture.face) for picture in memory.learnt()] == [("b", 4), ("a", 4)]
    assert read(memory, 4).sure
    memory.learn("b", [])
    memory.learn("never given", [])
    assert not read(memory, 4).sure


def test_pictures_are_listed_and_forgotten_and_lessons_stay(memory):
    memory.teach("Runes", [Sample(alone(RUNES, 1), BOX, "d6", 1)])
    for answer_id in "abc":
        answer(memory, answer_id, 4)
    newest, *_ = memory.learnt()
    assert cv2.imdecode(np.frombuffer(newest.png, np.uint8), cv2.IMREAD_COLOR).shape == (PICTURE_SIDE, PICTURE_SIDE, 3)
    memory.forget_picture(newest.id)
    assert [picture.answer for picture in memory.learnt()] == ["b", "a"]
    assert read(memory, 4).sure
    memory.forget_answers()
    assert (memory.count_learnt(), len(memory.taught_dice()), read(memory, 4).sure) == (0, 1, False)


def test_the_oldest_answers_make_room(memory, monkeypatch):
    monkeypatch.setattr(memory_module, "MOST_ANSWERS", 2)
    memory.teach("Runes", [Sample(alone(RUNES, 1), BOX, "d6", 1)])
    for answer_id in "abc":
        answer(memory, answer_id, 4)
    assert ([picture.answer for picture in memory.learnt()], len(memory.taught_dice())) == (["c", "b"], 1)


def test_a_cocked_die_is_a_question_however_well_it_is_known(memory):
    for answer_id in "abc":
        answer(memory, answer_id, 4)
    for yaw, bearing in product((0, 20, 45, 70), (0, 90, 200)):
        assert sure_faces(Recognizer(memory).read(alone(RUNES, 4, yaw=yaw, tilt=40, bearing=bearing))) == []


@pytest.mark.parametrize("damage", ["UPDATE pictures SET template = x'00'", "DROP TABLE pictures"])
def test_a_damaged_memory_is_reported_once_and_plain_dice_are_still_read(memory, tmp_path, caplog, damage):
    answer(memory, "a", 4)
    with closing(sqlite3.connect(tmp_path / "taught.sqlite3")) as database, database:
        database.execute(damage)
    assert [read(memory, 4, look(6, colour="white")).sure for _ in range(2)] == [True, True]
    assert len(caplog.records) == 1


def teach(folder, text, *more):
    (folder / "answers.jsonl").write_bytes(text.encode())
    arguments = ["teach", "--taught", folder, "--answers", folder / "answers.jsonl", *more]
    return CliRunner().invoke(app, list(map(str, arguments)))


def line(file, face=4, **changes):
    return json.dumps({"file": str(file), "dice": [{"kind": "d6", "face": face, "box": BOX} | changes]})


@pytest.fixture
def folder(tmp_path):
    for name, yaw in (("a.png", 10), ("b.png", 130)):
        cv2.imwrite(str(tmp_path / name), alone(RUNES, 4, yaw=yaw))
    return tmp_path


def test_answers_from_a_file_teach_as_at_a_table_and_count_once(folder, memory):
    for face in (2, 4, 4):
        assert teach(folder, line("a.png", face)).stdout == "Pictures learnt from answers: 1\n"
    assert not read(memory, 4).sure
    teach(folder, f"\ufeff{line('a.png')}\r\n\r\n{line(folder / 'b.png')}\r\n")
    assert sure_faces([read(memory, 4)]) == [("d6", 4)]
    assert "No dice" in CliRunner().invoke(app, ["teach", "--taught", str(folder), "--forget-answers"]).stdout


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("{", "JSON"),
        (line("absent.png"), "absent.png: No such file"),
        (line("a.png", 7), "no face 7"),
        (line("a.png", kind="d7"), "no kind"),
        (line("a.png", box=[1, 2, 3]), "box"),
        (line("a.png", box=[900, 900, 990, 990]), "A box must"),
        (line("a.png", box=[143, 143, 57, 57]), "A box must"),
    ],
)
def test_a_bad_answers_file_is_refused_whole(folder, memory, bad, cause):
    error = str(teach(folder, f"{line('b.png')}\n{bad}").exception)
    assert "line 2" in error and cause in error
    assert memory.count_learnt() == 0
