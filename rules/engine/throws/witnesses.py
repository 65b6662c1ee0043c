"""The beam, and other readers of the same tower. They confirm or question a throw, and never add one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from rules.engine.table import Table
from tower_core.messages.state import Question
from tower_core.messages.throws import Throw

SAME_THROW_SECONDS = 2.0
STUCK_SECONDS = 6.0
BEAM_SECONDS = 30.0
MAX_WITNESSES = 8

Opinion = Literal["confirms", "disagrees", "none"]


def within(seconds: float, then: float, now: float) -> bool:
    """Whether two times are this close, in either order, so that a clock that jumps never makes a wait endless."""
    return abs(now - then) < seconds


def through_tower(table: Table, throw: Throw, now: float) -> bool | None:
    """Whether a throw broke the tower's beam. None if there is no beam, or its signal could not have arrived."""
    if throw.through_tower is not None:
        return throw.through_tower
    if not table.has_beam or throw.cut_off:
        return None
    return table.beam_at is not None and within(BEAM_SECONDS, table.beam_at, now)


def opinion(throw: Question, witnesses: Sequence[Question]) -> Opinion:
    """Returns what the witnesses say of a throw.

    One that saw only some dice, or was unsure, neither confirms nor disagrees.
    """
    if not witnesses:
        return "none"
    read = Counter((die.kind, die.face) for die in throw.dice)
    seen = [Counter((die.kind, die.face) for die in each.dice if die.sure) for each in witnesses]
    if any(not (faces <= read or read <= faces) for faces in seen):
        return "disagrees"
    return "confirms" if read in seen else "none"


def take_early(table: Table, now: float) -> list[Question]:
    """The witnesses that spoke just before the reader that counts."""
    early = [each for each in table.early_witnesses if within(SAME_THROW_SECONDS, each.time, now)]
    table.early_witnesses = ()
    return early


def match_throw(table: Table, witness: Question) -> Question | None:
    """Returns the throw that a witness saw. If that has not arrived yet, the witness is kept for it."""
    last = table.last_throw
    if last and witness.reader not in last.witnesses and within(SAME_THROW_SECONDS, last.throw.time, witness.time):
        table.last_throw = replace(last, witnesses=(*last.witnesses, witness.reader))
        return last.throw
    others = (each for each in table.early_witnesses if each.reader != witness.reader)
    table.early_witnesses = (*others, witness)[-MAX_WITNESSES:]
    return None
