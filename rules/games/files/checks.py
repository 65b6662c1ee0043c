"""One check of a game file: its form, and the filling in of a call's numbers."""

from contextlib import suppress

from rules.games.files import template
from rules.games.files.definition import SIDE_NUMBERS, Definition
from rules.games.files.rule import is_percentile
from rules.games.files.rule_game import FileCheck, parts_of
from rules.games.files.template import refusal
from tower_api import CheckType, Field, Participant, RefusedError, TableView, first_spelled, numbers_of

INPUT_FIELDS = {"actor": "inputs", "defender": "defender_inputs"}
"""The check's field that holds each side's inputs."""


class CheckSpec:
    """What a file says about one check, and what follows from it."""

    def __init__(self, definition: Definition, key: str) -> None:
        self.definition, self.entry = definition, definition.checks[key]
        self.rule = definition.rule(self.entry)
        self.line_words = self.entry.line_words(key)
        self.stat_names = self.entry.stat or (("Initiative", "Iniciativa") * (self.entry.purpose == "initiative"))
        """The names of the stat that the check is rolled with when the call names none."""
        self.roles = ("actor", "defender") if self.rule.opposed else ("actor",)
        names = self.rule.names()
        self.inputs = {key: entry for key, entry in definition.inputs.items() if key in names}
        self.takes_goal = "goal" in names and not self.rule.opposed
        self.takes_numbers = not names.isdisjoint(SIDE_NUMBERS)
        sample = definition.sample_numbers(self.entry)
        self.sample = template.fill(self.rule.roll, sample)
        self.adds_numbers = not self.rule.rolls_under and any(
            self._adds_to_total(name, sample) for name in SIDE_NUMBERS
        )
        """Whether the roll adds one of the side's numbers to the dice, so that any other can be added too."""
        covers_all = "base" in (self.rule.names(with_bands=False) if self.adds_numbers else names)
        self.used_numbers = frozenset(SIDE_NUMBERS) if covers_all else names
        """The side's numbers that the rule has a place for."""
        self.dice_spellings = self._dice_spellings(sample)
        """The roll's first dice as a line may write them, with their modifiers and without. Empty for a pool."""

    def _adds_to_total(self, name: str, sample: dict[str, int]) -> bool:
        with suppress(RefusedError):
            raised = template.fill(self.rule.roll, sample | {name: sample[name] + 7})
            ones = [1] * len(raised.terms)
            same_dice = [term.dice for term in raised.terms] == [term.dice for term in self.sample.terms]
            return same_dice and raised.total_of(ones) == self.sample.total_of(ones) + 7
        return False

    def _dice_spellings(self, sample: dict[str, int]) -> tuple[str, ...]:
        dice = self.sample.terms[0].dice
        raised = sample | {name: sample[name] + 1 for name in SIDE_NUMBERS}
        with suppress(RefusedError):
            if template.fill(self.rule.roll, raised).terms[0].dice == dice:
                return str(dice), f"{dice.count}d{dice.sides}"
        return ()

    def check_type(self) -> CheckType:
        form = [field for role in self.roles for field in self._fields(role)]
        players_fields = ("goal",) * self.takes_goal + ("inputs",) * bool(self.inputs)
        if self.entry.purpose:
            form.append(
                Field("purpose", "form.kind", "choice", True, choices=(self.entry.purpose,), named_by="purpose")
            )
            players_fields += ("purpose",)
        adds_to_dice = any(not gap.names.isdisjoint(SIDE_NUMBERS) for gap in template.gaps(self.rule.roll))
        return CheckType(
            FileCheck,
            form=tuple(form),
            goal=Field("goal", "goal", usual=self.definition.usual_goals) if self.takes_goal else None,
            roll_under=self.rule.rolls_under and not adds_to_dice,
            percentile=is_percentile(self.sample),
            summed=not self.rule.rolls_under,
            for_players=None if self.rule.opposed else players_fields,
        )

    def _fields(self, role: str) -> list[Field]:
        refused = () if self.adds_numbers else {"modifier", "luck"} - self.used_numbers
        numbers = numbers_of(role, required=False) if self.takes_numbers else ()
        inputs = (
            Field(
                f"{INPUT_FIELDS[role]}.{key}",
                f"input.{key}",
                least=entry.least,
                most=entry.most,
                extra=True,
                from_stat=entry.stat,
            )
            for key, entry in self.inputs.items()
        )
        return [*(field for field in numbers if field.path.partition(".")[2] not in refused), *inputs]

    def resolve(self, check: FileCheck, table: TableView) -> FileCheck:
        """Returns the check with its rule and all of its numbers. Raises if a number would have no effect."""
        if self.rule.opposed != bool(check.defender) or (check.defender_inputs and not check.defender):
            raise refusal("file.opposed" if self.rule.opposed else "file.not_opposed")
        if check.goal is not None and not self.takes_goal:
            raise refusal("file.no_goal")
        sides = {role: self._with_every_number_placed(self._filled(side, table)) for role, side in check.sides.items()}
        inputs = {
            INPUT_FIELDS[role]: self._inputs(getattr(check, INPUT_FIELDS[role]), side, table)
            for role, side in sides.items()
        }
        added = dict.fromkeys(name for side in sides.values() for name in self._unused_numbers(side))
        rule = self.rule.model_copy(update={"roll": " + ".join([self.rule.roll, *added])})
        check = check.model_copy(update={**sides, **inputs, "rule": rule, "purpose": self.entry.purpose})
        for role in sides:
            template.fill(rule.roll, check.numbers(role))
        return check

    def _filled(self, side: Participant, table: TableView) -> Participant:
        """Returns a side with its sheet's numbers, unless it brings its own."""
        has_numbers = any(parts_of(side).values())
        if side.fixed is not None or (has_numbers and not self.takes_numbers):
            raise refusal("file.no_numbers", roll=self.rule.roll)
        character = table.find(side.name)
        if side.stat is None and character and self.stat_names and not (side.skill_name or side.stat_name):
            name = first_spelled(self.stat_names, [*character.stats, *character.skills]) or self.stat_names[0]
            if self.entry.purpose == "initiative" and not character.stats:
                return table.named(side).model_copy(update={"stat": 0})
            side = side.model_copy(update={"skill_name" if name in character.skills else "stat_name": name})
        from_sheet = side.skill_name or side.stat_name or (character and character.base is not None)
        if side.stat is not None or not self.takes_numbers or (has_numbers and not from_sheet):
            return table.named(side)
        filled = table.fill(side)
        changes = {} if self.entry.sheet_modifiers else {"modifier": side.modifier}
        if character and character.base is None:
            if self.definition.skill_alone and filled.skill_name and filled.untrained:
                raise refusal("file.no_skill", name=filled.name, skill=filled.skill_name)
            # The sheet brings a stat with every skill, whether or not the rule wants both.
            if filled.skill_name and (self.definition.skill_alone or "stat" not in self.used_numbers):
                changes |= {"stat": 0, "stat_modifier": side.stat_modifier}
            if "skill" not in self.used_numbers:
                changes |= {"skill": side.skill, "skill_modifier": side.skill_modifier}
        return filled.model_copy(update=changes)

    def _unused_numbers(self, side: Participant) -> list[str]:
        return [name for name, value in parts_of(side).items() if value and name not in self.used_numbers]

    def _with_every_number_placed(self, side: Participant) -> Participant:
        """Moves a stat or skill that the rule lacks to where it counts. Raises if a number has no such place."""
        parts, unused = parts_of(side), self._unused_numbers(side)
        if "stat" in unused and "skill" in self.used_numbers and not parts["skill"]:
            # A line's first number is its stat, even where the rule has only a skill.
            moved = {"stat": 0, "stat_modifier": 0, "skill": parts["stat"], "skill_modifier": 0, "untrained": False}
            return self._with_every_number_placed(side.model_copy(update=moved))
        if unused and not self.adds_numbers:
            raise refusal(f"file.unused_{unused[0]}", number=parts[unused[0]], roll=self.rule.roll)
        for name in {"stat", "skill"}.intersection(unused):
            side = side.model_copy(update={name: 0, f"{name}_modifier": 0, "modifier": side.modifier + parts[name]})
        return side

    def _inputs(self, given: dict[str, int], side: Participant, table: TableView) -> dict[str, int]:
        """Returns each of the check's inputs: as given, or else from the sheet, or else its default."""
        if unknown := given.keys() - self.inputs.keys():
            raise refusal("file.no_input", input=min(unknown))
        stats = character.stats if (character := table.find(side.name)) else {}
        values = {}
        for key, entry in self.inputs.items():
            stat = first_spelled(entry.stat, stats)
            values[key] = given.get(key, stats[stat] if stat else entry.default)
            if not entry.least <= values[key] <= entry.most:
                raise refusal("file.input_range", input=key, number=values[key], least=entry.least, most=entry.most)
        return values
