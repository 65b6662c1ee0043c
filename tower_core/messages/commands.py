"""What a GM may ask of a table, and the daemon's reply."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import ConfigDict, Field, field_validator

from tower_core.base import Flag, Id, Message, Name, Number, Strict, Target, Text, is_none
from tower_core.dice import KINDS
from tower_core.errors import Phrase, UserError
from tower_core.messages.checks import Check, Spent
from tower_core.messages.setup import MAX_CHARACTERS, Amount, Character, GameId, Weapon
from tower_core.messages.throws import MAX_DICE, Die
from tower_core.topics import ReaderName, TableId

Role = Literal["actor", "defender"]
MAX_QUEUE = 200
MAX_TABLES = 1000
MAX_ENTRANTS = 2000


class TypedDie(Die):
    model_config = ConfigDict(extra="forbid")

    @field_validator("kind")
    @classmethod
    def _is_known(cls, kind: str) -> str:
        if kind not in KINDS:
            raise ValueError(f"a die's kind is one of {', '.join(KINDS)}")
        return kind


Dice = Annotated[tuple[TypedDie, ...], Field(min_length=1, max_length=100)]
Places = Annotated[tuple[Annotated[int, Field(strict=True, ge=0)], ...], Field(max_length=MAX_DICE)]
FurtherDice = Annotated[tuple[TypedDie, ...], Field(max_length=100)]
Rolls = Annotated[tuple[Target, ...], Field(max_length=2)]
Players = Annotated[tuple[Name, ...], Field(max_length=50)]


class _Command(Strict):
    id: Id
    by: Name | None = None
    reason: Text | None = None


class GameCommand(_Command):
    """The base of a game's own actions."""

    sets_rules: ClassVar[bool] = False
    """Tournament mode refuses it."""

    action: str
    rolls: Rolls = ()
    """For the first check that it calls."""
    game: GameId | None = None
    """Whose action it is. Left out, the game of the characters that it names, or else the table's."""


class SharedCommand(GameCommand):
    """A command whose action several games have. The table picks the game."""

    model_config = ConfigDict(extra="allow")


class Call(_Command):
    action: Literal["check"]
    check: Check
    rolls: Rolls = ()
    """Free rolls (from the state's `spare`) that were thrown for this check before it was called; the actor's first."""
    first: Flag = False
    """It goes ahead of the checks that wait."""


class CallMany(_Command):
    """Calls several checks. Their ids are the command's, followed by .1, .2 and so on."""

    action: Literal["checks"]
    checks: Annotated[tuple[Check, ...], Field(min_length=1, max_length=MAX_QUEUE)]
    rolls: Rolls = ()
    """For the first check."""


class CallLine(_Command):
    action: Literal["line"]
    line: Text
    rolls: Rolls = ()
    secret: Flag = False
    hidden: Flag = False
    """These two add to what the line says, and never take it away."""


class Repeat(_Command):
    """Calls a check again, without its Luck; a death save's number falls. `target` defaults to the last one called."""

    action: Literal["repeat"]
    target: Target | None = None
    rolls: Rolls = ()
    secret: Flag = False
    hidden: Flag = False
    """These two add to what the check had, and never take it away."""


class Attach(_Command):
    """Gives free rolls to a check that is already waiting, for the sides that have no die yet."""

    action: Literal["attach"]
    target: Target
    rolls: Annotated[Rolls, Field(min_length=1)]


class Defend(_Command):
    """Changes how the defender of a waiting check defends, until the defender's first die."""

    action: Literal["defend"]
    target: Target
    defence: Name
    """One of the game's defences, or a skill."""
    luck: Spent | None = None

    @property
    def spent(self) -> dict[str, int]:
        """What the defender spends instead, by the participant's field."""
        return self.model_dump(include={"luck"}, exclude_none=True)


class Cancel(_Command):
    action: Literal["cancel"]
    target: Target


class Move(_Command):
    """Reorders the queue. Position 0 is the check being thrown."""

    action: Literal["move"]
    target: Target
    position: Annotated[int, Field(strict=True, ge=0)]


class TypeDice(_Command):
    """Feeds a waiting or queued check, one die after the other; with no `target`, a free roll."""

    action: Literal["type"]
    target: Target | None = None
    dice: Dice
    side: Role | None = None


class Conceal(_Command):
    """Keeps free rolls secret until the next secret check is called, so that its dice may come early."""

    action: Literal["conceal"]
    on: Flag = True


class Stand(_Command):
    action: Literal["stand"]
    target: Target
    side: Role | None = None


class Rethrow(_Command):
    """Takes a check's last die back."""

    action: Literal["rethrow"]
    target: Target


class Answer(_Command):
    """Settles a question: as the dice were read, or with `dice`."""

    action: Literal["answer"]
    target: Target
    dice: Dice | None = None
    check: Target | None = None
    """The check that gets the dice. Left out, the open question's own; a held throw becomes a free roll."""
    side: Role | None = None
    """Whose a single die is, when both sides may throw. Of two such dice, the actor's comes first."""
    again: Places = ()
    """The places, from 0, of the question's dice that will be thrown again. `dice` leaves them out."""
    ignore: Places = ()
    """The same for older dice, and things that are no dice."""
    by_thrower: Flag = False
    """Needs the option `players_answer`, and marks the roll."""
    unseen: Flag = False
    """The sender can't see the guesses that it accepts. A poor guess is then refused, and nothing is learnt."""


class Discard(_Command):
    """Settles a question: its dice don't count."""

    action: Literal["discard"]
    target: Target


class Correct(_Command):
    """Replaces an outcome. What is left out stays, secrecy too. If the new dice ask for another, the table waits."""

    action: Literal["correct"]
    target: Target
    dice: Dice | None = None
    defender_dice: Dice | None = None
    check: Check | None = None
    further_dice: FurtherDice | None = None
    """The dice that `needs_dice` asks for, in order. With it, or for a past round, the table waits for none."""


class Void(_Command):
    action: Literal["void"]
    target: Target
    further_dice: FurtherDice | None = None


class Undo(_Command):
    """Takes back the last step. `target` is the `gm` state's `undo.target`, so that two taps at once undo one."""

    action: Literal["undo"]
    target: Target


class SetOptions(_Command):
    """Changes the named options, for checks called from now on."""

    action: Literal["options"]
    options: dict[str, Any]


class SetCharacters(_Command):
    """Renames, removes those named, then adds the others or replaces their namesakes."""

    action: Literal["characters"]
    characters: Annotated[tuple[Character, ...], Field(max_length=MAX_CHARACTERS)] = ()
    remove: Annotated[tuple[Name, ...], Field(max_length=MAX_CHARACTERS)] = ()
    rename: Annotated[dict[Name, Name], Field(max_length=MAX_CHARACTERS)] = {}
    """A renamed character keeps its condition and its place in the fight."""
    source: Name | None = None
    """The file that `characters` came from. It makes this an import, which `undo_import` can take back."""


class UndoImport(_Command):
    """Removes the sheets that the last import added, and puts back those it replaced. Any edited since stay."""

    action: Literal["undo_import"]
    target: Target
    """The `gm` state's `last_import.id`."""


class AddEnemies(_Command):
    """Adds throwaway enemies, such as "Bandido 1" to "Bandido 4"."""

    action: Literal["enemies"]
    name: Annotated[Name, Field(max_length=100)]
    base: Number
    count: Annotated[int, Field(strict=True, ge=1, le=50)] = 1
    initiative: Number | None = None
    """What they add to the die for initiative."""
    save: Number | None = None
    hp: Amount | None = None
    armour: Amount = 0
    """On every location."""
    damage: Name | None = None
    weapon: Name | None = None
    monster: Flag = False

    def sheet(self, name: str, initiative_stat: str | None) -> Character:
        """Returns the sheet of one of these enemies."""
        return Character(
            name=name,
            stats={initiative_stat: self.initiative} if initiative_stat and self.initiative is not None else {},
            armour={"all": self.armour} if self.armour else {},
            weapons=(Weapon(name=self.weapon or self.damage, damage=self.damage),) if self.damage else (),
            **self.model_dump(include={"base", "save", "hp", "monster"}),
        )


class SetCondition(_Command):
    """Refills, then sets or changes what is left of the tracks named, such as `hp` or `armour.head`."""

    action: Literal["condition"]
    name: Name | None = None
    """Left out, a refill is everybody's."""
    refill: Flag | Annotated[tuple[Name, ...], Field(max_length=20)] = False
    values: Annotated[dict[Name, Number], Field(max_length=30)] = {}
    changes: Annotated[dict[Name, Number], Field(max_length=30)] = {}
    """Added to what is left: -2 is two points of damage."""
    shown: Flag | None = None
    secret: Flag = False


class SetStatus(_Command):
    """Gives a character a status, or ends one. A known one has its game's rules; what is given here goes over them."""

    action: Literal["status"]
    name: Name
    status: Name
    note: Name | None = None
    modifier: Number | None = None
    hp_per_turn: Number | None = None
    rounds: Annotated[int, Field(strict=True, ge=1, le=1000)] | None = None
    remove: Flag = False
    secret: Flag = False


class Apply(_Command):
    """Applies an outcome's total to a character as damage or healing. It follows the roll's correction or void."""

    action: Literal["apply"]
    target: Target
    name: Name
    heal: Flag = False
    track: Name = "hp"


class Reveal(_Command):
    """Makes public what secret rolls did to condition, statuses and the turn order. The rolls stay secret."""

    action: Literal["reveal"]
    name: Name | None = None
    """Left out, everybody's."""


class CallInitiative(_Command):
    """Calls an initiative roll for each of `names`, by the rules of its game, and enters `totals` without a roll."""

    action: Literal["initiative"]
    names: Annotated[tuple[Name, ...], Field(max_length=MAX_QUEUE)] = ()
    totals: Annotated[dict[Name, Number], Field(max_length=MAX_QUEUE)] = {}
    rolls: Rolls = ()
    secret: Flag = False


class PassTurn(_Command):
    """Passes the turn to the next who stands, or to `target`. `after` is whose turn ends, so two taps pass one."""

    action: Literal["turn"]
    target: Name | None = None
    after: Name | None = None


class EndEncounter(_Command):
    """Forgets throwaway enemies, initiative, turns, pairings, death saves and the statuses that count rounds."""

    action: Literal["end_encounter"]


class Seat(_Command):
    """Seats one table. Its players' characters follow. What is left out is cleared, but a `round` keeps the event."""

    action: Literal["seat"]
    event: Name | None = None
    round: Name | None = None
    players: Players = ()


class SetTournament(_Command):
    """Switches tournament mode. Turning it off needs a reason."""

    action: Literal["tournament"]
    on: Flag
    whole_event: Flag = False
    """At every table of this one's event, and at any that is seated for it later."""


class Leave(_Command):
    """Takes players and their characters off the table. In an event, the characters wait for their next seat."""

    action: Literal["leave"]
    players: Annotated[Players, Field(min_length=1)]


class EventCommand(_Command):
    """A command for a whole event. It goes to `@events/command`."""

    event: Name | None = None
    dry_run: Flag = False
    """Only the reply's `notice` says what it would do."""


class SetEvent(EventCommand):
    """To `@events`: starts an event, or switches tournament mode at all its tables, later ones too."""

    action: Literal["event"]
    tournament: Flag | None = None


class EnterCharacters(EventCommand):
    """To `@events`: adds characters, which go wherever their players sit."""

    action: Literal["event_characters"]
    characters: Annotated[tuple[Character, ...], Field(min_length=1, max_length=MAX_ENTRANTS)]


class SeatEvent(EventCommand):
    """To `@events`: seats a round, or mends the present one, whole or not at all."""

    action: Literal["seating"]
    round: Name | None = None
    tables: Annotated[dict[TableId, Players], Field(max_length=MAX_TABLES)] = {}
    byes: Annotated[tuple[Name, ...], Field(max_length=MAX_TABLES)] = ()
    clear_others: Flag = False
    """Players who are not named lose their seats."""


class UndoSeating(EventCommand):
    """To `@events`: takes the last seating back. `target` is its id."""

    action: Literal["undo_seating"]
    target: Target


class RemoveFromEvent(EventCommand):
    """To `@events`: deletes a `player` who has no seat, or else the event if it has no tables. Their characters go."""

    action: Literal["event_remove"]
    player: Name | None = None


class ForgetReader(_Command):
    """Takes a reader that is gone for good off the screens. One that is running comes back."""

    action: Literal["forget_reader"]
    target: ReaderName


class RemoveTable(_Command):
    """Clears the table's retained topics, characters and options. Its log stays, and its event's characters wait."""

    action: Literal["remove_table"]


Command = (
    Call
    | CallMany
    | CallLine
    | Repeat
    | Attach
    | Defend
    | Cancel
    | Move
    | TypeDice
    | Conceal
    | Stand
    | Rethrow
    | Answer
    | Discard
    | Correct
    | Void
    | Undo
    | SetOptions
    | SetCharacters
    | UndoImport
    | AddEnemies
    | SetCondition
    | SetStatus
    | Apply
    | Reveal
    | CallInitiative
    | PassTurn
    | EndEncounter
    | Seat
    | SetTournament
    | Leave
    | SetEvent
    | EnterCharacters
    | SeatEvent
    | UndoSeating
    | RemoveFromEvent
    | ForgetReader
    | RemoveTable
)
"""Those that every table takes. A game adds its own."""


class Reply(Message):
    id: str | None
    ok: bool
    code: str | None = Field(None, exclude_if=is_none)
    error: str | None = Field(None, exclude_if=is_none)
    notice: str | None = Field(None, exclude_if=is_none)
    """It was done, but the sender should know this."""
    phrases: tuple[Phrase, ...] | None = Field(None, exclude_if=is_none)
    """`error` or `notice` again, for a page to say in its own language."""
    retry: bool | None = Field(None, exclude_if=is_none)

    @classmethod
    def refusal(cls, message_id: str | None, code: str, error: str | UserError, *, retry: bool = False) -> "Reply":
        phrases = error.phrases if isinstance(error, UserError) else None
        return cls(id=message_id, ok=False, code=code, error=str(error), phrases=phrases, retry=retry)
