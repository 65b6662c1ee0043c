"""A table as screens see it. The `gm` topic has all of it; `state` has its public form."""

from typing import Literal

from pydantic import Field

from tower_core.base import Message, is_false, is_none
from tower_core.messages.checks import Check
from tower_core.messages.commands import Role
from tower_core.messages.outcomes import Effect, Landed, Mark, Outcome, Quality, Roll, Status, Step, Verdict
from tower_core.messages.throws import Die, ReaderStatus, Source

Doubt = Literal[
    "unsure",
    "too_many",  # more dice than were asked for
    "wrong_kind",  # such as a tens die in place of a d10
    "which_tens",  # two plain d10s, and no colour tells them apart
    "whose_die",  # the colours don't match those declared
    "not_through_tower",
    "disagreement",  # a witness read something else
    "typed",  # a manual throw in tournament mode
    "unwitnessed",  # in tournament mode, from a device that anyone could imitate, and no beam or reader saw it
    "late",  # the table had moved on, or was cut off
    "too_fast",  # its reader sent dice faster than a hand can throw
    "held",  # thrown behind an open question, in tournament mode
    "game_failed",  # the check's game is missing, or raised an error
]


class Wanted(Message):
    kind: str
    count: int = 1


class Prompt(Message):
    """Who must throw what, and why."""

    side: Role
    name: str
    pool: tuple[Wanted, ...] = ()
    """The dice still wanted. They may come in any number of throws."""
    want: str
    """The pool in a word: `d10`, `2d6`, `percentile`, `units`; or `second`, a tens die or a d10 after a lone d10."""
    why: str
    """first, defence, explosion, fumble, percentile, secret, or a game's own."""
    colour: str | None = None
    can_stand: bool = False


class Question(Message):
    id: str
    """The throw's id, which also finds its picture in the log."""
    doubt: Doubt
    check_id: str | None = None
    reader: str
    source: Source
    dice: tuple[Die, ...] = ()
    """As read. Empty in the public form."""
    typed_by: dict[int, str] = Field(default_factory=dict)
    """By their place in `dice`: those that a person has typed since, with the id of that answer."""
    answered_by: dict[int, str] = Field(default_factory=dict, exclude_if=is_false)
    """The same for each die whose face a person has given."""
    has_picture: bool = False
    through_tower: bool | None = None
    time: float
    secret: bool = False

    @property
    def suits_thrower(self) -> bool:
        """Whether the thrower may see it: it is about a public check's faces, and no older die is in its picture."""
        is_public = self.check_id is not None and not self.secret
        return self.doubt == "unsure" and is_public and not any(die.maybe_old for die in self.dice)


class PassedOver(Message):
    """The last throw's dice that its roll did not ask for."""

    kinds: tuple[str, ...]
    secret: bool = False


class Summary(Message):
    """One line of a table's recent rolls."""

    id: str
    seq: int
    check_id: str | None
    kind: str
    game: str | None = None
    name: str
    defender_name: str | None = None
    label: str | None = None
    """The check's label; or else its skill, unless `purpose` says more."""
    purpose: str | None = None
    result: str | None = None
    verdict: Verdict | None
    quality: Quality | None
    total: int | None
    marks: tuple[Mark, ...] = ()
    steps: tuple[Step, ...] = Field((), exclude_if=is_false)
    effects: tuple[Effect, ...] = ()
    secret: bool = False
    void: bool = False


class Waiting(Message):
    """A queued check."""

    check_id: str
    kind: str
    game: str | None = None
    name: str
    defender_name: str | None = None
    label: str | None = None
    purpose: str | None = None
    secret: bool = False
    concealed: bool = Field(False, exclude_if=is_false)


class Spare(Message):
    """A free roll, finished or not, that a check may still claim."""

    id: str
    dice: tuple[Landed, ...]
    total: int | None


class Undoable(Message):
    target: str
    what: str
    """`throw`, `button`, or the command's action."""


class LastImport(Message):
    """What `undo_import` would take back."""

    id: str
    source: str
    added: tuple[str, ...] = ()
    replaced: tuple[str, ...] = ()


class Initiative(Message):
    name: str
    total: int
    check_id: str | None = None
    character: str | None = None
    """Its id, if the name has a sheet."""
    secret: bool = False
    """It is not in the public order until it is revealed."""


class Fighter(Message):
    name: str
    down: bool = False


class Fight(Message):
    """The turn order. There is one from the first initiative roll on."""

    order: tuple[Fighter, ...]
    turn: str
    round: int


Tracks = dict[str, dict[str, int | dict[str, int]]]
"""By character: `hp`, `stamina`, `luck`, `armour` by location, and a game's own, as far as its sheet has them."""
Statuses = dict[str, tuple[Status, ...]]


class Encounter(Message):
    initiative: tuple[Initiative, ...] = ()
    """Highest first."""
    pairings: tuple[Check, ...] = ()
    """The attacks called, one for each attacker and defender, oldest first, as they were sent."""
    pairing_ids: tuple[str, ...] = ()
    """The check id of each pairing, for `repeat`."""
    death_saves: dict[str, int] = {}
    """Each actor's next number."""
    turn: str | None = None
    """Whose it is; null until the first passes."""
    round: int = 1
    counters: dict[str, dict[str, int]] = {}
    """By character: the counts that its game keeps."""

    @classmethod
    def death_saves_in(cls, counters: dict[str, dict[str, int]]) -> dict[str, int]:
        return {name: own["death_save"] for name, own in counters.items() if "death_save" in own}


class Revealed(Message):
    """The table without the secrets that the GM has yet to reveal. Its `condition` has every character."""

    condition: Tracks = {}
    statuses: Statuses = {}
    counters: dict[str, dict[str, int]] = {}
    fight: Fight | None = None
    last: Outcome | None = Field(None, exclude=True)
    recent: tuple[Summary, ...] = Field((), exclude=True)
    changes: tuple[Summary, ...] = Field((), exclude=True)
    secret_call: Outcome | None = Field(None, exclude=True)
    """The secret call that the public still sees while its follow-up rolls hold up a public check."""
    held: tuple[Question, ...] = Field((), exclude=True)
    held_count: int = Field(0, exclude=True)


class Seating(Message):
    event: str | None = None
    round: str | None = None
    players: tuple[str, ...] = ()


class Counts(Message):
    """Counts since the table began. They leave out secret dice, and the quality of void, replaced or secret rolls."""

    throws: int = 0
    outcomes: int = 0
    criticals: int = 0
    fumbles: int = 0


class State(Message):
    table: str
    turn: str
    game: str
    tournament: bool = False
    seating: Seating = Seating()
    current: Roll | None = None
    """The check being thrown, or an unfinished free roll."""
    prompts: tuple[Prompt, ...] = ()
    """Two when both sides may throw at once."""
    question: Question | None = None
    """It holds up `current`. Outside tournament mode, a new throw replaces it."""
    held: tuple[Question, ...] = ()
    """The oldest 20 throws that wait for someone to assign or discard them. They hold nothing up."""
    held_count: int = 0
    passed_over: PassedOver | None = Field(None, exclude_if=is_none)
    queue: tuple[Waiting, ...] = ()
    last: Outcome | None = None
    """The newest outcome or free roll; null if it was voided."""
    last_is_past: bool = False
    """`last` belongs to another round or event than the one that is seated."""
    recent: tuple[Summary, ...] = ()
    """Newest first, `last` included."""
    changes: tuple[Summary, ...] = ()
    """The newest changes of condition that no dice made."""
    counts: Counts = Counts()
    readers: dict[str, ReaderStatus] = {}
    alarm: str | None = None
    """A fault that needs a person, such as `die_stuck`."""
    failed: tuple[str, ...] = ()
    """The plugins that have stopped working, and that this table depends on."""
    fight: Fight | None = None
    condition: Tracks = {}
    """What is left. The public form has only the characters in `shown`."""
    maximum: Tracks = {}
    statuses: Statuses = {}
    """Of the characters who have any."""
    party: tuple[str, ...] = ()
    """The players' characters."""
    shown: tuple[str, ...] = ()

    # Private: these are empty on the `state` topic.
    spare: tuple[Spare, ...] = ()
    """Newest first."""
    undo: Undoable | None = None
    can_repeat: bool = False
    last_import: LastImport | None = None
    """Until it is undone, or another follows."""
    encounter: Encounter | None = None
    concealing: bool = Field(False, exclude_if=is_false)
    """Dice that no check waits for are secret."""
    unrevealed: tuple[str, ...] = Field((), exclude_if=is_false)
    """The characters whose condition or initiative `reveal` would change for the public."""
    revealed: Revealed | None = Field(None, exclude_if=is_none)
