"""The manual, held against the code."""

import json
import re
import tomllib
from pathlib import Path
from typing import get_args

import pytest

import tower_api
from dicetower import config
from rules.importers.characters import sheet as character_sheet
from rules.importers.seating import read_seating
from scripts import reference
from tests.support.bench import Bench
from tower_core.errors import Code
from tower_core.messages.commands import Reply
from tower_core.messages.outcomes import Event, Outcome
from tower_core.messages.ring import Ring
from tower_core.messages.setup import Setup
from tower_core.messages.state import State
from tower_core.messages.throws import ReaderStatus, Signal, Throw
from tower_core.plugins.registry import Games

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def missing(names, text):
    return [name for name in names if f"`{name}`" not in text]


def examples_of(leaf):
    section = page("reference/mqtt").split(f"### `TABLE/{leaf}`")[1].split("\n##")[0]
    examples = [json.loads(each) for block in blocks(section, "json") for each in re.split(r"\n(?=\{)", block)]
    assert examples
    return examples


@pytest.mark.parametrize(
    ("leaf", "model"),
    [
        ("outcome", Outcome),
        ("state", State),
        ("event", Event),
        ("ring", Ring),
        ("throw", Throw),
        ("reply", Reply),
        ("setup", Setup),
        ("reader/NAME/status", ReaderStatus),
        ("reader/NAME/beam", Signal),
    ],
)
def test_each_topics_examples_are_messages_of_its_type(leaf, model):
    for example in examples_of(leaf):
        assert example.keys() <= dict(model.model_validate(example)).keys()


def test_each_command_and_check_shown_is_accepted():
    games = Games.load()
    for example in examples_of("command"):
        games.read_command(example if "action" in example else {"id": "c1", "action": "check", "check": example})


@pytest.mark.parametrize("path", reference.PAGES, ids=lambda path: path.name)
def test_the_generated_tables_are_fresh(path):
    text = path.read_text(encoding="utf-8")
    assert reference.regenerated(text) == text, "run `python scripts/reference.py`"
    row = re.search(r"-->\n\n.*\n.*\n(.*\n)", text)[1]
    assert row.split(" | ")[0] in reference.regenerated(text.replace(row, "", 1)).split("-->")[1]


def test_the_mqtt_page_names_every_code():
    assert missing(get_args(Code), page("reference/mqtt")) == ["no_reply"]


def test_the_plugins_page_names_all_of_the_interface():
    text = (ROOT / "docs" / "reference" / "plugins.md").read_text(encoding="utf-8")
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", text))))
    members = (
        name
        for each in (tower_api.Game, tower_api.Output)
        for name in {*dir(each), *each.__annotations__}
        if name[0] != "_"
    )
    assert {*tower_api.__all__, *members} - named == set()


def test_the_guides_test_of_a_game_passes(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tests" / "example_plugin")
    (source, _attack), names = blocks(page("extending"), "py"), {}
    exec(source, names)
    names["test_a_double_is_critical"](tmp_path)


def test_every_configuration_shown_is_accepted(tmp_path):
    examples = [block for path in PAGES for block in blocks(path.read_text(encoding="utf-8"), "toml")]
    assert examples
    for example in map(tomllib.loads, examples):
        # A game's file, a plugin's packaging and that plugin's own keys are tested with them.
        if not example.keys() & {"checks", "build-system", "journal"}:
            config.parse(example, tmp_path)


def test_the_example_sheet_and_seating_are_read():
    berta, _ = character_sheet.read(blocks(page("reference/characters"), "csv")[0].encode())
    assert (berta.hp, berta.weapons[0].accuracy, len(berta.armour), len(berta.modifiers)) == (35, 1, 3, 2)
    plan = read_seating(blocks(page("reference/seating"), "csv")[0].encode())
    assert (list(plan.seats), plan.byes) == (["1", "2"], ["Marta"])


@pytest.mark.parametrize("guide", ["play", "es/jugar"])
def test_the_play_guides_lines_work_on_its_sheet(guide):
    (geralt,) = character_sheet.read(blocks(page(guide), "csv")[0].encode())
    assert (geralt.hp, len(geralt.skills), geralt.weapons[0].damage, geralt.armour) == (40, 2, "4d6+2", {"torso": 8})
    bench = Bench()
    bench.do("characters", characters=[geralt.model_dump()])
    for line in re.findall("`(.*?)`", " ".join(re.findall(r"^\| (`.*?) \|", page(guide), re.MULTILINE))):
        bench.do("line", line=line)
    called = [(each.check.kind, each.check.secret) for each in bench.table.play.queue]
    kinds = ["difficulty", "opposed", "save", "difficulty", "roll", "roll", "percentile"]
    assert called == [(kind, place == 3) for place, kind in enumerate(kinds)]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8")):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
