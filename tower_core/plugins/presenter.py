"""Rolls in words. Pages, the terminal, Home Assistant, reports and chat all show what is said here."""

from tower_core.dice import KINDS
from tower_core.errors import Phrase
from tower_core.i18n.catalogue import fill_in
from tower_core.messages.outcomes import CONDITION, Effect, Landed, Outcome, Roll, Side, Status
from tower_core.messages.state import Prompt, State, Summary, Waiting
from tower_core.plugins.registry import Games

NAME_WIDTH = 24
Finished = Outcome | Summary


class Presenter:
    """Words rolls in one language. It hides nothing: give it the public form for a public place."""

    def __init__(self, games: Games, language: str) -> None:
        self.games = games
        self.words = games.words(language)

    def game_of(self, roll: Roll | Summary | Waiting) -> str | None:
        game = self.games.owner("kind", roll.kind, roll.game)
        return game.id if game else roll.game

    def title(self, roll: Roll | Summary | Waiting) -> str:
        """Returns what a roll tests: its label, purpose, skill or kind."""
        if roll.label or roll.purpose:
            return roll.label or self.words(f"purpose.{roll.purpose}", of=self.game_of(roll))
        skill = roll.actor.skill_name if isinstance(roll, Roll) else None
        return skill or self.words(f"kind.{roll.kind}" if roll.check_id else "kind.free", of=self.game_of(roll))

    def judgement(self, roll: Finished) -> list[str]:
        """Returns the verdict, the quality and what the total stands for, as far as there are any."""
        game = self.games.owner("kind", roll.kind, roll.game)
        quality = None if roll.quality == "normal" else roll.quality
        opposed = roll.defender if isinstance(roll, Outcome) else roll.defender_name
        verdict: str | None = None if quality and game and game.quality_is_verdict and not opposed else roll.verdict
        if opposed and self.words.find(f"verdict.opposed.{verdict}", of=self.game_of(roll)):
            verdict = f"opposed.{verdict}"
        parts = {"verdict": verdict, "quality": quality, "result": roll.result}
        return [self.words(f"{what}.{value}", of=self.game_of(roll)) for what, value in parts.items() if value]

    def result(self, roll: Finished, between: str = ", ") -> str:
        """Returns a roll's result in words. It is empty for an ordinary roll with nothing to beat."""
        if roll.kind == CONDITION:
            return "; ".join(line.removeprefix(f"{_actor(roll)}: ") for line in self.effects(roll))
        if roll.total is None:
            return self.words("verdict.secret") if roll.secret else ""
        return between.join(self.judgement(roll))

    @staticmethod
    def tone(roll: Finished) -> str:
        """Returns success, failure, critical, fumble, secret or plain.

        The verdict wins over a quality that contradicts it.
        """
        if roll.secret and roll.total is None and roll.kind != CONDITION:
            return "secret"
        if roll.quality in ("critical", "fumble") and (roll.quality, roll.verdict) not in _CONTRARY:
            return roll.quality
        return roll.verdict or "plain"

    def rolls_under(self, roll: Roll) -> bool:
        """Whether low is good. Outcomes of the first log format don't say, so their kind is asked."""
        known = self.games.check_type(roll.kind, roll.game)
        return roll.roll_under or bool(known and known.roll_under)

    def face(self, die: Landed, roll: Roll) -> int:
        """Returns a die's number. A d10's printed 0 is ten, except as a digit of a percentile roll."""
        known = self.games.check_type(roll.kind, roll.game)
        is_digit = (known and known.percentile) or (not die.value and any(d.kind == "d00" for d in roll.actor.dice))
        return die.face if is_digit or die.kind not in KINDS else KINDS[die.kind].value(die.face)

    def written_sum(self, side: Side, roll: Roll) -> str:
        values = [term.value for term in side.terms if not self.rolls_under(roll)] + [die.value for die in side.dice]
        own = roll.written if side is roll.actor else None
        text = own or " + ".join(map(str, values)).replace("+ -", "- ")
        return f"{text} = {side.total}" if side.total is not None and text not in ("", str(side.total)) else text

    def goal_name(self, roll: Roll) -> str:
        return self.words.find(f"goal.{roll.comparison or roll.kind}", "goal", of=roll.game) or ""

    def step_names(self, outcome: Outcome) -> list[str]:
        keys = ((f"step.{step.what}", f"result.{step.what}") for step in outcome.steps)
        return [self.words.find(*pair, of=outcome.game) or self.words(pair[0]) for pair in keys]

    def status(self, status: Status, game: str | None = None) -> str:
        """Returns a status's name, with its note. The GM's own keeps its spelling."""
        name = self.words.find(f"status.{status.status}", of=game) or status.status
        note = status.note and (self.words.find(f"status.{status.status}.{status.note}", of=game) or status.note)
        return f"{name} ({note})" if note else name

    def effect(self, effect: Effect, game: str | None = None) -> str:
        """Returns one effect in words, such as `Armour (head) −1`, `Hit points → 20` or `Bleeding ends`."""
        if effect.status:
            name = self.status(effect.status, game)
            return name if effect.amount > 0 else self.words("status.ended", status=name)
        track, _, part = effect.track.partition(".")
        where = f" ({self.words(f'result.{part}', of=game).lower()})" if part else ""
        change = (f"{effect.amount:+}" if effect.to is None else f"→ {effect.to}").replace("-", "−")
        cause = f" ({self.status(Status(status=effect.cause), game)})" if effect.cause else ""
        return f"{self.words(f'track.{track}', of=game)}{where} {change}{cause}"

    def effects(self, outcome: Finished) -> list[str]:
        """Returns a line for each character changed, such as `Bandido: Hit points −13, Armour (head) −1`."""
        changes: dict[str, list[str]] = {}
        for effect in (each for each in outcome.effects if not each.counter):
            changes.setdefault(effect.name, []).append(self.effect(effect, outcome.game))
        return [f"{name}: {', '.join(own)}" for name, own in changes.items()]

    def steps(self, outcome: Outcome) -> list[str]:
        """Returns the steps of a sum, such as `Armour −5 = 13`."""
        written = zip(self.step_names(outcome), outcome.steps, strict=True)
        return [" ".join(filter(None, (name, step.operation, f"= {step.result}"))) for name, step in written]

    def margin(self, outcome: Outcome) -> str | None:
        """Returns by how much a roll succeeded or failed, unless a rule and not the margin gave the verdict."""
        if not outcome.margin or (outcome.margin > 0) != (outcome.verdict == "success"):
            return None
        return self.words("screen.made_by" if outcome.margin > 0 else "screen.missed_by", by=abs(outcome.margin))

    def remarks(self, outcome: Outcome) -> list[str]:
        keys = [*(f"note.{note}" for note in outcome.notes), *([f"wound.{outcome.wound}"] if outcome.wound else ())]
        return [self.words(key, of=outcome.game) for key in keys]

    def marks(self, roll: Roll | Summary) -> list[str]:
        house = ("house_values",) if isinstance(roll, Roll) and roll.house_values else ()
        return [self.words(f"mark.{mark}", of=self.game_of(roll)) for mark in (*roll.marks, *house)]

    def instruction(self, prompt: Prompt, game: str | None = None) -> str:
        """Returns what to throw, without saying who throws it."""
        reason = () if prompt.why in ("first", "percentile") else (f"prompt.{prompt.why}",)
        # "Throw again and add" is enough for one die; a larger pool must be spelled out.
        named = reason if sum(wanted.count for wanted in prompt.pool) <= 1 else ()
        text = self.words.find(*named, f"prompt.{prompt.want}", "prompt.pool", of=game) or ""
        text = fill_in(text, {"pool": prompt.want})
        if colour := self.words.find(f"colour.{prompt.colour}"):
            text += f" ({colour})"
        return text[0].upper() + text[1:]

    def sentence(self, outcome: Outcome) -> str:
        """Returns an outcome as a sentence to speak: "Geralt, Swordsmanship: 24 against 20, success." """
        if outcome.kind == CONDITION:
            return f"{'. '.join(self.effects(outcome))}."
        if outcome.total is None and outcome.secret:
            subject, facts = outcome.actor.name or self.words("say.check"), [self.words("say.secret")]
        elif outcome.kind == "damage" and outcome.target_name:
            subject, facts = self._blow(outcome)
        else:
            subject, facts = self._subject(outcome), self._facts(outcome)
        if "simulated" in outcome.marks:
            facts.append(self.words("say.simulated"))
        sentence = f"{subject}: {', '.join(facts)}."
        return f"{self.words('say.corrected')}. {sentence}" if outcome.replaces else sentence

    @staticmethod
    def is_step(outcome: Outcome) -> bool:
        """Whether an outcome is an attack's hit or its location, which the damage's sentence will sum up."""
        has_hit = outcome.verdict == "success" and _opponent(outcome) is not None
        return bool(outcome.leads_to) and (has_hit or outcome.kind == "location")

    def _subject(self, outcome: Outcome) -> str:
        """Returns who rolled, for what, and against whom."""
        game, opponent = self.game_of(outcome), _opponent(outcome)
        if outcome.purpose == "attack" and opponent and outcome.actor.name:
            key = "say.attacks_with" if outcome.label else "say.attacks"
            return self.words(key, name=outcome.actor.name, target=opponent, weapon=outcome.label)
        purpose = outcome.purpose and self.words(f"purpose.{outcome.purpose}", of=game).lower()
        what = [purpose, outcome.label] if purpose else [outcome.label or outcome.actor.skill_name]
        if not any(what) and (outcome.follows or outcome.kind == "save"):
            what = [self.words(f"kind.{outcome.kind}", of=game).lower()]
        nobody = self.words("say.check" if outcome.check_id else "say.free")
        parts = [outcome.actor.name or nobody, *what, opponent and self.words("say.opponent", name=opponent)]
        return ", ".join(filter(None, parts))

    def _facts(self, outcome: Outcome) -> list[str]:
        against = outcome.against if outcome.defender_total is None else outcome.defender_total
        key = "say.score" if _opponent(outcome) else "say.against"
        numbers = str(outcome.total) if against is None else self.words(key, total=outcome.total, against=against)
        return [numbers, *(word.lower() for word in (*reversed(self.judgement(outcome)), *self.steps(outcome)[-1:]))]

    def _blow(self, outcome: Outcome) -> tuple[str, list[str]]:
        """Returns the subject and the facts of a damage roll. Where the damage done is the GM's, it gives the roll."""
        key = "say.hits" if outcome.actor.name else "say.is_hit"
        done = next((step.result for step in outcome.steps if step.what == "damage"), None)
        harm = (
            self.words("say.damage_rolled", total=outcome.total)
            if done is None
            else self.words("say.damage", total=done)
        )
        wound = [self.words(f"wound.{outcome.wound}", of=outcome.game)] if outcome.wound else []
        facts = [*self.judgement(outcome), harm, *wound]
        return self.words(key, name=outcome.actor.name, target=outcome.target_name), [each.lower() for each in facts]

    def phrases(self, phrases: tuple[Phrase, ...] | None) -> str | None:
        """Words a refusal or a notice. Returns None unless the catalogue has all of it."""
        texts = [(self.words.find(f"phrase.{each.key}"), each.values) for each in phrases or ()]
        sentences = [fill_in(text[0].upper() + text[1:], values) for text, values in texts if text]
        return " ".join(sentences) if texts and len(sentences) == len(texts) else None

    def short_text(self, state: State) -> str:
        """Returns two lines, in Latin-1 but for the names: who and the score, then the result or what to do."""
        if state.question:
            return f"{self.words('text.question')}\n{self.words(f'doubt.{state.question.doubt}')}"
        if state.current and state.prompts:
            prompt = state.prompts[0]
            who = f"{_shortened(prompt.name)}: " if state.current.defender and prompt.name else ""
            return f"{self._score(state.current)}\n{who}{self.instruction(prompt, state.current.game)}"
        if state.current:
            return f"{self._score(state.current)}\n{self.title(state.current)}"
        if state.last:
            return f"{self._score(state.last)}\n{self.result(state.last)}".strip()
        return self.words("text.idle")

    def _score(self, roll: Roll) -> str:
        name = _shortened(roll.actor.name or self.title(roll))
        to_beat = roll.defender.total if roll.defender else roll.against
        parts = [name, roll.actor.total, *(("vs", to_beat) if to_beat is not None else ())]
        return " ".join(str(part) for part in parts if part is not None)


_CONTRARY = {("critical", "failure"), ("fumble", "success")}


def _opponent(roll: Roll) -> str | None:
    return (roll.defender.name if roll.defender else roll.target_name) or None


def _actor(roll: Finished) -> str:
    return roll.actor.name if isinstance(roll, Outcome) else roll.name


def _shortened(name: str) -> str:
    return name if len(name) <= NAME_WIDTH else name[: NAME_WIDTH - 3] + "..."
