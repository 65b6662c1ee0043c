"""Breaks each rule of the games in a copy of the code, one at a time, and checks that a test notices.

Run it with the development environment's Python.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WITCHER, WALHALLA = "rules/witcher.py", "rules/walhalla.py"

# The rule, its file, its code, and that code broken.
BREAKS = [
    ("a printed 0 is ten", WITCHER, "die.face or 10", "die.face"),
    ("equal fails", WITCHER, '"success" if margin > 0', '"success" if margin >= 0'),
    ("a tie goes to the defender", WITCHER, "against = defender.total if", "against = defender.total - 1 if"),
    ("the actor throws first", WITCHER, "[(sides[0], dice[0])]", "[(sides[-1], dice[0])]"),
    ("three times the target's stat", WITCHER, "TARGET_FACTOR = 3", "TARGET_FACTOR = 2"),
    ("a save is rolled under", WITCHER, "against - actor.total if", "actor.total - against if"),
    ("a save adds nothing", WITCHER, '() if check.kind == "save"', '() if check.kind == ""'),
    ("a save does not explode", WITCHER, '("save", "plain")\n', '("plain",)\n'),
    ("a plain roll does not explode", WITCHER, '("save", "plain")\n', '("save",)\n'),
    ("an open roll has no verdict", WITCHER, "check.number\n    return None", "check.number\n    return 0"),
    ("tens go on", WITCHER, "points[-1] == 10", "points == [10]"),
    ("a later one is just one", WITCHER, "points == [1])", "points[-1] == 1)"),
    ("a one must be thrown again", WITCHER, 'why == "explosion"', 'why != "first"'),
    ("a player may stand on a ten", WITCHER, " or role in attempt.stood", ""),
    ("a fumble subtracts", WITCHER, "-points for points", "points for points"),
    ("the fumble's size", WITCHER, "sum(values[1:])", "sum(values)"),
    ("the one counts by default", "tower_bus/setup.py", "one_counts: Flag = True", "one_counts: Flag = False"),
    ("the one may be dropped", WITCHER, "1 if options.fumble_one_counts else 0", "1"),
    ("no floor by default", "tower_bus/setup.py", "at_zero: Flag = False", "at_zero: Flag = True"),
    ("the floor is 0", WITCHER, "max(total, 0)", "max(total, 1)"),
    ("quality goes by the first die", WITCHER, "points[:1] == [10]", "10 in points"),
    ("wounds start at 7", WITCHER, '(7, "simple")', '(8, "simple")'),
    ("untrained adds no skill", "rules/attempt.py", "0 if participant.untrained", "0 if False"),
    ("a stat stops at 1", "rules/attempt.py", "min(participant.stat, 1))", "0)"),
    ("so does a target's", WITCHER, "effective_stat(check.target)", "(check.target.stat + check.target.stat_modifier)"),
    ("a skill goes below 0", "rules/attempt.py", "value=skill)", "value=max(skill, 0))"),
    ("a modifier applies to the total", "rules/attempt.py", "value=modifier", "value=0"),
    ("Luck is added", "rules/attempt.py", "value=luck", "value=0"),
    ("a death save falls by 1", "rules/actions/calls.py", "fall=1", "fall=0"),
    ("the odds are exact", "rules/witcher_odds.py", "Fraction(100, 99)", "Fraction(1)"),
    ("difficulty is added", WALHALLA, "value=check.difficulty", "value=-check.difficulty"),
    ("difficulty stops at +30", WALHALLA, "= 30, -40", "= 31, -40"),
    ("difficulty stops at -40", WALHALLA, "= 30, -40", "= 30, -41"),
    ("00 and 0 is 100", WALHALLA, " or 100)", ")"),
    ("tens first", WALHALLA, "index == 0", "index == 1"),
    ("the declared colour is the tens", WALHALLA, "die.colour != colour", "die.colour == colour"),
    ("with no colour, ask", WALHALLA, 'return "which_tens"', "pass"),
    ("equal succeeds", WALHALLA, "roll <= percentage or", "roll < percentage or"),
    ("criticals go on past 100", WALHALLA, "_share(percentage, 10", "_share(succeeding, 10"),
    (
        "criticals round down",
        "tower_bus/setup.py",
        'critical_rounding: Rounding = "down"',
        'critical_rounding: Rounding = "up"',
    ),
    ("the worst tenth fumbles", WALHALLA, "roll >= 101", "roll >= 100"),
    ("P is held to 0-100 for fumbles", WALHALLA, "max(percentage, 0)", "percentage"),
    ("rounding to the nearest", WALHALLA, '"nearest": 50', '"nearest": 49'),
    ("01 may always succeed", WALHALLA, "roll == 1 and", "roll == 0 and"),
    ("100 may always fail", WALHALLA, "roll == 100 and", "roll == 0 and"),
    ("a narrow success's width", WALHALLA, "roll < _width", "roll <= _width"),
    ("a near miss's width", WALHALLA, "percentage <= _width", "percentage < _width"),
    ("the actor's level comes first", "rules/levels.py", "level or table.default", "table.default"),
    ("the example levels are marked", "rules/levels.py", "house_values=True", "house_values=False"),
]
TESTS = [f"tests/rules/test_{name}.py" for name in ("witcher", "actions", "walhalla", "rule_cases")]


def passes(copy: Path) -> bool:
    command = [sys.executable, "-B", "-m", "pytest", "--exitfirst", "-p", "no:cacheprovider", *TESTS]
    return subprocess.run(command, cwd=copy, capture_output=True).returncode == 0


def main() -> int:
    unnoticed = 0
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "copy"
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        if not passes(copy):
            sys.exit("The tests fail before anything is broken.")
        for rule, file, right, wrong in BREAKS:
            code = (ROOT / file).read_text(encoding="utf-8")
            if right not in code:
                sys.exit(f"{file} no longer holds {right!r}: update this script.")
            (copy / file).write_text(code.replace(right, wrong, 1), encoding="utf-8")
            noticed = not passes(copy)
            (copy / file).write_text(code, encoding="utf-8")
            unnoticed += not noticed
            print(f"{'noticed' if noticed else 'UNNOTICED':10} {rule}", flush=True)
    print(f"{len(BREAKS) - unnoticed} of {len(BREAKS)} broken rules made a test fail.")
    return bool(unnoticed)


if __name__ == "__main__":
    sys.exit(main())
