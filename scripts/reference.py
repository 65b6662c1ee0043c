"""Rewrites the reference pages' tables from the models: `python scripts/reference.py`.

A comment such as `<!-- fields State -->` names the table below it. A row's meaning is the model's own description or
docstring; where there is none, what the page says stays.
"""

import ast
import inspect
import itertools
import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from dicetower import plugins
from dicetower.config import Config
from tower_core.i18n.catalogue import CORE
from tower_core.messages import checks, commands, outcomes, setup, state, throws
from tower_core.plugins.registry import Games
from tower_core.settings import ReaderSettings

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "reference"
PAGES = (FOLDER / "mqtt.md", FOLDER / "configuration.md")
MODULES = (checks, commands, outcomes, setup, state, throws)
MARKED = re.compile(r"^<!-- (\w+) ?(.*) -->\n+((?:\|.*\n)*)", re.MULTILINE)
MOST_CHOICES_INLINE = 5
SCALARS = {str: "text", int: "integer", float: "number", bool: "boolean", NoneType: "null", Any: "any"}

Model = type[BaseModel]
Row = tuple[str, ...]


def _sentence(text: str | None) -> str:
    text = " ".join((text or "").split()).replace("|", "\\|")
    return text.removesuffix(".") + "." if text[:1].isupper() else text


def _meaning(model: Model, name: str) -> str:
    """Returns a field's description or docstring.

    Pydantic could read docstrings, but would at every start of the product.
    """
    owner = next(each for each in model.__mro__ if name in inspect.get_annotations(each))
    (definition,) = ast.parse(inspect.getsource(owner)).body
    assert isinstance(definition, ast.ClassDef)
    for field, below in itertools.pairwise(definition.body):
        if isinstance(field, ast.AnnAssign) and ast.unparse(field.target) == name and isinstance(below, ast.Expr):
            return _sentence(ast.literal_eval(below.value))
    return _sentence(model.model_fields[name].description)


def _alias_of(annotation: Any) -> str | None:
    """Returns the name that the source gives to a type."""
    ours = (module for name, module in sorted(sys.modules.items()) if name.startswith(("rules.", "tower_core.")))
    return next((name for module in ours for name, value in vars(module).items() if value is annotation), None)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    return "" if field.default_factory or field.default is None else f"`{json.dumps(field.default, default=str)}`"


def _sections(annotation: Any) -> list[Model]:
    options = (annotation, *get_args(annotation))
    return [each for each in options if inspect.isclass(each) and issubclass(each, BaseModel)]


def _keys(model: Model, keys: Iterable[str] | None = None, within: str = "") -> Iterator[Row]:
    for key in model.model_fields if keys is None else keys:
        field = model.model_fields[key]
        yield f"`{within}{key}`", _default(field), _meaning(model, key)
        for section in _sections(field.annotation):
            yield from _keys(section, within=f"{within}{key}.")


class Tables:
    """Each public method makes one kind of table, its heading first."""

    def __init__(self) -> None:
        self._games = Games.load().by_id.values()
        self._named: dict[Model, None] = {}
        self._shown: set[Model] = set()
        self._explained: set[tuple[str, str]] = set()
        self._choices: dict[str, str] = {}

    def fields(self, name: str) -> Iterator[Row]:
        model = next(getattr(module, name) for module in MODULES if hasattr(module, name))
        self._shown.add(model)
        yield "Field", "Type", "Meaning"
        for key, field in model.model_fields.items():
            yield f"`{key}`", self._type(field.annotation), _meaning(model, key)

    def commands(self) -> Iterator[Row]:
        models = {get_args(each.model_fields["action"].annotation)[0]: each for each in get_args(commands.Command)}
        for game in self._games:
            models |= game.actions
        yield "Action", "Fields", "Does"
        yield from self._rows(models, without=commands.GameCommand)

    def checks(self) -> Iterator[Row]:
        self._shown.add(checks.Check)
        kinds = (pair for game in self._games for pair in game.checks.items())
        models = {"ID.KEY" if "." in kind else kind: each.model for kind, each in kinds}
        yield "Kind", "Further fields", "Is"
        yield from self._rows(models, without=checks.GameCheck)

    def types(self, *left_out: str) -> Iterator[Row]:
        """Makes the table of all types that the tables above have named and not shown."""
        rows: list[Row] = []
        while new := [each for each in self._named if each not in self._shown and each.__name__ not in left_out]:
            self._shown.update(new)
            rows += self._rows({each.__name__: each for each in new})
        rows += [(f"`{name}`", choices, "") for name, choices in self._choices.items() if name not in left_out]
        yield "Type", "Fields or values", "Is"
        yield from sorted(rows)

    def keys(self, section: str = "") -> Iterator[Row]:
        yield "Key", "Default", "Meaning"
        if section:
            yield from _keys(_sections(Config.model_fields[section].annotation)[0])
        else:
            yield from _keys(
                Config, (key for key, each in Config.model_fields.items() if not _sections(each.annotation))
            )

    def readers(self) -> Iterator[Row]:
        yield "Key", "For", "Default", "Meaning"
        for name, plugin in plugins.installed().readers.items():
            own = [key for key in plugin.settings.model_fields if key not in ReaderSettings.model_fields]
            yield from ((key, name, *rest) for key, *rest in _keys(plugin.settings, own))

    def outputs(self) -> Iterator[Row]:
        yield "Key", "Default", "Meaning"
        for name, plugin in plugins.installed().outputs.items():
            yield from _keys(plugin.settings, within=f"{name}.")

    def words(self, prefix: str) -> Iterator[Row]:
        yield f"`{prefix}`", "The pages say"
        for key, text in CORE.of("en").items():
            if key.startswith(f"{prefix}."):
                yield f"`{key.partition('.')[2]}`", text

    def _rows(self, models: Mapping[str, Model], without: Model | None = None) -> Iterator[Row]:
        for name, model in models.items():
            sent = (key for key, field in model.model_fields.items() if not field.exclude)
            own = [key for key in sent if not (without and key in without.model_fields)]
            yield f"`{name}`", "<br>".join(self._field(model, key) for key in own), _sentence(model.__doc__)

    def _field(self, model: Model, key: str) -> str:
        field = model.model_fields[key]
        named = f"**`{key}`**" if field.is_required() else f"`{key}`"
        default = f" = {_default(field)}" if isinstance(field.default, str | int) and field.default else ""
        kind = self._type(field.annotation).removesuffix("" if field.is_required() else " or null")
        meaning = _meaning(model, key)
        is_new = (key, meaning) not in self._explained
        self._explained.add((key, meaning))
        return f"{named} {kind}{default}" + (f": {meaning}" if meaning and is_new else "")

    def _type(self, annotation: Any) -> str:
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            return self._type(arguments[0])
        if origin is Literal:
            choices = ", ".join(f"`{each}`" for each in arguments)
            if len(arguments) > MOST_CHOICES_INLINE and (name := _alias_of(annotation)):
                self._choices[name] = choices
                return name
            return choices
        if origin in (Union, UnionType):
            return " or ".join(dict.fromkeys(map(self._type, arguments)))
        if origin in (tuple, list):
            return f"[{', '.join(self._type(each) for each in arguments if each is not ...)}]"
        if origin is dict:
            return "{{{}: {}}}".format(*map(self._type, arguments))
        if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
            self._named[annotation] = None
        return SCALARS.get(annotation) or str(annotation.__name__)


def regenerated(page: str) -> str:
    tables = Tables()

    def table(found: re.Match[str]) -> str:
        kind, arguments, old = found.groups()
        cells = (re.split(r" ?(?<!\\)\| ?", line)[1:-1] for line in old.splitlines())
        written = {row[0]: row[-1] for row in cells}
        heading, *rows = getattr(tables, kind)(*arguments.split())
        lines = [heading, ["---"] * len(heading), *([*row[:-1], row[-1] or written.get(row[0], "")] for row in rows)]
        return found[0].partition("\n")[0] + "\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)

    return MARKED.sub(table, page)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(regenerated(path.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
