// Draws a scene. The table screen and the overlay differ only in their style sheets.

import { die } from "../shared/die.js";
import { fill, h } from "../shared/dom.js";
import { sum, title, tone } from "../shared/roll.js";
import { has, loadWords, t } from "../shared/words.js";
import { bandBar } from "./bands.js";
import { call, momentOf, smallPrint } from "./call.js";
import { director } from "./director.js";
import { diceRow, dieKey, sumRow, tray } from "./side.js";

await loadWords(import.meta.url, "words/");

const SMALLEST_FIT = 0.5;
/** What can wait follows the die by this long, so the frame that brings the number has little to paint. */
export const IMPACT_MS = 90;

const nameLine = (text) => h("h2", { style: { "--letters": Math.max(text.length, 12) } }, text);

function purposeOf(roll, side) {
  const difficulty = roll.difficulty_name;
  const isActor = side === roll.actor;
  const parts = [
    isActor && side.name && title(roll),
    (!isActor || roll.label) && side.skill_name,
    !isActor && !side.skill_name && t("screen.defends"),
    side.untrained && t("mark.untrained"),
    isActor && roll.target_name && t("screen.against", { name: roll.target_name }),
    difficulty && (has(`difficulty.${difficulty}`) ? t(`difficulty.${difficulty}`) : difficulty),
    roll.bands.length > 0 && side.total !== null && sum({ terms: side.terms, dice: [], total: roll.against }),
    isActor && roll.hidden && !roll.secret && t("screen.hidden"),
    isActor && roll.secret && !roll.receipt && t("verdict.secret"),
  ];
  return h("p", { class: "purpose" }, [...new Set(parts.filter(Boolean))].join(" · "));
}

function doubtfulDice({ dice }, percentile) {
  const shown = dice.filter(({ kind }) => kind !== "other").slice(0, 8);
  const drawn = (shown.length ? shown : [{ kind: "d10", face: null }]).map((one) => ({ ...one, sure: false }));
  return tray(drawn.map((one) => h("span", { class: "slot" }, die(one, { percentile }))));
}

function sideOf({ roll, prompts, phase, question }, role, isNew) {
  const side = roll[role];
  const prompt = prompts.find((one) => one.side === role);
  const won = roll.defender && roll.verdict && (roll.verdict === "success") === (role === "actor");
  return h(
    "section",
    { class: "side", "data-side": role, "data-active": Boolean(prompt), "data-won": Boolean(won) },
    h("header", nameLine(side.name || (role === "actor" ? title(roll) : t("screen.defender"))), purposeOf(roll, side)),
    question && !roll.defender ? doubtfulDice(question, roll.kind === "percentile") : diceRow(roll, side, prompt, isNew),
    sumRow(roll, side, phase === "question" || Boolean(prompt)),
  );
}

function players(scene, isNew) {
  const { roll, question } = scene;
  if (!roll) {
    const emblem = h("span", { class: "slot emblem", "aria-hidden": true }, die({ kind: "d10", face: 0 }, { tone: "critical" }));
    return h("div", { class: "sides" }, h("div", { class: "side" }, question ? doubtfulDice(question) : tray([emblem])));
  }
  return h(
    "div",
    { class: ["sides", roll.defender && "duel"] },
    sideOf(scene, "actor", isNew),
    roll.defender && h("div", { class: "between" }, question ? doubtfulDice(question) : t("screen.versus")),
    roll.defender && sideOf(scene, "defender", isNew),
  );
}

function toneOf({ phase, roll, prompts }) {
  if (phase === "outcome") return tone(roll);
  if (roll?.secret) return "secret";
  return { explosion: "critical", fumble: "fumble" }[momentOf(prompts)?.why] ?? null;
}

function hooks({ phase, roll, prompts, question, next }) {
  return {
    "data-phase": phase,
    "data-kind": roll?.kind,
    "data-check-id": roll?.check_id,
    "data-outcome-id": roll?.id,
    "data-verdict": roll?.verdict,
    "data-quality": roll?.quality,
    "data-total": roll?.total,
    "data-prompt": (next?.prompts ?? prompts)[0]?.why,
    "data-question": question?.doubt,
  };
}

/** Long names, long chains and small screens together can outgrow the stage; then everything shrinks. */
function fit(stage) {
  const scene = stage.firstElementChild;
  let scale = 1;
  do {
    scene.style.setProperty("--fit", scale);
    scale -= 0.07;
  } while (scene.offsetHeight > stage.clientHeight && scale > SMALLEST_FIT);
}

const keysOf = (roll) => [roll?.actor, roll?.defender].flatMap((side) => side?.dice.map(dieKey) ?? []);

/** Returns a function to call with each state. `onNews` hears of each new die and verdict, with the scene's tone. */
export function stageIn(stage, onNews = () => {}) {
  let drawn = { key: null, dice: [] };
  let shown = h("div");
  let light = h("div", { class: "light" });
  fill(stage, shown, light);
  new ResizeObserver(() => fit(stage)).observe(stage);
  document.fonts.addEventListener("loadingdone", () => fit(stage));
  return director((scene, { live, decided }) => {
    const key = JSON.stringify(scene);
    if (key === drawn.key) return;
    const { roll, phase } = scene;
    const isNew = (one) => live && (phase !== "outcome" || decided) && !drawn.dice.includes(one);
    const news = decided || keysOf(roll).some(isNew);
    const element = h(
      "div",
      { class: ["scene", news && "news", news && "landing"], "data-tone": toneOf(scene), ...hooks(scene) },
      players(scene, isNew),
      roll && bandBar(roll),
      call(scene),
      smallPrint(scene),
    );
    shown.replaceWith(element);
    shown = element;
    fit(stage);
    setTimeout(() => {
      element.classList.remove("landing");
      const lit = h("div", { class: ["light", news && "news"], "data-tone": toneOf(scene) });
      light.replaceWith(lit);
      light = lit;
    }, IMPACT_MS);
    drawn = { key, dice: keysOf(roll) };
    if (news || (live && phase === "question")) onNews(phase, toneOf(scene));
  });
}
