// The event that the page shows, and the way to change it.

import { button } from "../console/parts/controls.js";
import { attempt, confirmed, showNotice, transient } from "../console/store.js";
import { sendCommand } from "../lib/api.js";
import { explain, t } from "../lib/catalogue.js";
import { html } from "../lib/ui.js";

/** What the page holds besides the live events. Handlers change it in place. */
export const desk = {
  name: new URLSearchParams(location.search).get("event"),
  /** The seating that is being edited. */
  seating: /** @type {SeatingDraft | null} */ (null),
  /** A file of characters that has yet to be brought in. */
  file: /** @type {File | null} */ (null),
  /** It goes up when a link is issued. */
  links: 0,
};

/** @type {(path: string, query?: Json) => string} */
export const inEvent = (path, query) => `${path}?${new URLSearchParams({ event: desk.name ?? "", ...query })}`;

/** @param {Json} command */
export const sendToEvent = (command) =>
  attempt((reason) => sendCommand("@events", { event: desk.name || undefined, ...command, reason }));

const isRoutine = (/** @type {Phrase} */ { key }) => /\.(sits|moves|fetched|rules)$/.test(key);
const sentence = (/** @type {Phrase} */ phrase) => explain({ ok: true, phrases: [phrase] });

/** Shows all that a command will do, the unusual first, and sends it after a yes. Resolves to whether it was done.
 * @param {Json} command @param {string} heading @param {string} action
 * @param {boolean} agreed The user has said yes already, and is asked again only if there is something to tell. */
export async function previewAndSend(command, heading, action, agreed = false) {
  const preview = await sendToEvent({ ...command, dry_run: true });
  if (!preview) return false;
  transient.notice = null;
  /** @type {Phrase[]} */
  const phrases = [...(preview.phrases ?? [])].sort((one, other) => +isRoutine(one) - +isRoutine(other));
  const lines = phrases.map((each) => html`<li class=${isRoutine(each) ? "routine" : ""}>${sentence(each)}</li>`);
  const body = html`<ul class="preview" tabindex="0">${lines}</ul>`;
  const yes = (agreed && !phrases.length) || (await confirmed(heading, action, body));
  const reply = yes && (await sendToEvent(command));
  if (!reply) return false;
  // Play goes on while the preview is read, so there may be more to tell.
  const told = new Set(phrases.map(sentence));
  const more = (reply.phrases ?? []).filter((/** @type {Phrase} */ each) => !told.has(sentence(each)));
  if (more.length) transient.notice = { reply: { ok: true, phrases: more }, stays: true };
  else showNotice(t("all.saved"));
  return true;
}

/** A button that deletes a player who has no seat, or else the event. @param {string} text @param {string} [player] */
export function deleteButton(text, player) {
  const heading = t("event.delete_question", { name: player ?? (desk.name || t("event.unnamed")) });
  return button(text, () => previewAndSend({ action: "event_remove", player }, heading, text), { class: "danger" });
}
