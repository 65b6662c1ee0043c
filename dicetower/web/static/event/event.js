// The organiser's page: an event's characters, rounds, tournament mode, codes, links, hall and report.

import { fold } from "../console/games.js";
import * as c from "../console/parts/controls.js";
import { Dialog, noticeBar, SignIn } from "../console/parts/frame.js";
import { attempt, confirmed, showNotice, transient, useStore } from "../console/store.js";
import { issuedLink, Links } from "../console/views/access.js";
import { tournamentSwitch } from "../console/views/event.js";
import { CHARACTER_FILES, columnQuestions } from "../console/views/importing.js";
import { Cards } from "../hall/cards.js";
import { useAnswer } from "../lib/answer.js";
import { api, download } from "../lib/api.js";
import { explain, pageUrl, t } from "../lib/catalogue.js";
import { connect, live, trouble } from "../lib/live.js";
import { PageLink, Top } from "../lib/page.js";
import { Banners, html, start, useState } from "../lib/ui.js";
import { deleteButton, desk, inEvent, previewAndSend, sendToEvent } from "./desk.js";
import { seatingSection } from "./seating.js";

/** @param {string} name */
function open(name) {
  Object.assign(desk, { name, seating: null, file: null });
  history.replaceState(null, "", pageUrl("event", { event: name }));
}

/** The other events, and the form that starts one. @param {{shown?: EventState}} props */
function Events({ shown }) {
  const [draft] = useState({ name: "" });
  async function create() {
    const name = draft.name.trim();
    if (await sendToEvent({ action: "event", event: name })) open(name);
    draft.name = "";
  }
  const others = live.events.filter((each) => each !== shown);
  return c.section(
    t(shown ? "event.others" : "event.new"),
    c.row(others.map(({ name }) => c.button(name ?? t("event.unnamed"), () => open(name ?? "")))),
    c.inline(create, c.field(t("event.name"), draft, "name", { quiet: true, required: true }), t("event.create")),
    shown?.tables.length === 0 && c.row(deleteButton(t("event.delete"))),
  );
}

/** A file of characters, as it was read. @param {{file: File}} props */
function CharacterFile({ file }) {
  const [answers, setAnswers] = useState({});
  const route = inEvent("events/characters", { answers: JSON.stringify(answers) });
  const { answer: preview, refusal, path } = useAnswer(route, [file], { body: file });
  const close = () => Object.assign(desk, { file: null });
  const cancel = c.button(t("all.cancel"), close);
  if (!preview) return [refusal ? c.warning(explain(refusal)) : c.hint(t("all.loading")), c.row(cancel)];
  /** @type {Json[]} */
  const [read, sheets] = [preview.characters, preview.command?.characters];
  const heading = t("event.bring_question", { count: read.length });
  const bring = async () => (await previewAndSend(preview.command, heading, t("import.go"), true)) && close();
  const entries = read.map((/** @type {Json} */ { name, summary }, /** @type {number} */ index) =>
    c.item(String(index), c.lines(c.dotted(name, sheets?.[index].player), summary)),
  );
  return [
    columnQuestions(preview.questions, answers, setAnswers),
    preview.passed_over.map(c.hint),
    c.list(entries),
    c.sticky(cancel, c.button(t("import.go"), bring, { class: "primary", disabled: !preview.ready || path !== route })),
  ];
}

/** @param {EventState} event */
function charactersSection(event) {
  const pick = async (/** @type {File} */ file) => {
    desk.file = new File([await file.arrayBuffer()], file.name);
  };
  const rules = html`<a class="key" href=${pageUrl("console", { table: "main" })}>${t("event.rules")}</a>`;
  return c.section(
    t("event.characters"),
    desk.file
      ? html`<${CharacterFile} file=${desk.file} />`
      : [
          c.hint(t("event.characters_hint")),
          c.row(c.filePicker(t("event.bring"), CHARACTER_FILES, pick), !event.tables.length && isOwner() && rules),
        ],
  );
}

/** @param {EventState} event */
function tournamentSection({ name, tournament }) {
  const question = t("event.start_all", { event: name ?? t("event.unnamed") });
  const set = (/** @type {boolean} */ on) => sendToEvent({ action: "event", tournament: on });
  return tournamentSwitch(t("event.tournament"), tournament, question, set);
}

/** @param {{event: EventState}} props */
function CodesAndLinks({ event }) {
  const [draft] = useState({ name: "" });
  const base = document.baseURI;
  async function print() {
    const file = `${t("codes.title")}.html`;
    if (await attempt(() => download(inEvent("codes.html"), file, { json: { base } })))
      showNotice(t("event.codes_saved"));
    desk.links += 1;
  }
  async function invite() {
    const link = await attempt(() => api(inEvent("events/tokens"), { json: { role: "gm", name: draft.name, base } }));
    if (!link) return;
    Object.assign(draft, { name: "" });
    desk.links += 1;
    await confirmed(link.name, t("event.done"), issuedLink(link));
  }
  const referee = c.field(t("event.referee"), draft, "name", { quiet: true, required: true });
  return c.section(
    t("event.codes_and_links"),
    c.hint(t("event.codes_hint")),
    c.row(c.button(t("event.codes"), print)),
    isOwner() && event.name && c.inline(invite, referee, t("access.issue")),
    html`<details>
      <summary>${t("access.issued")}</summary>
      <${Links} route=${(/** @type {string} */ path) => inEvent(`events/${path}`)} version=${[desk.links, event]} />
    </details>`,
  );
}

const isOwner = () => live.you?.role === "owner";
const report = () => attempt(() => download(inEvent("report.html"), `${t("history.report")}.html`));

function EventPage() {
  useStore();
  if (!live.you?.organises) return html`<${SignIn} heading=${t("event.title")} explanation=${t("gate.event_hint")} />`;
  if (desk.name === null && live.events.length) open(live.events.slice(-1)[0].name ?? "");
  const event = live.events.find(({ name }) => fold(name ?? "") === fold(desk.name ?? ""));
  const [dialog] = transient.dialogs;
  const heading = c.dotted(event?.name ?? t("event.title"), event?.round && t("page.round", event));
  const states = (event?.tables ?? []).flatMap((table) => live.states[table] ?? []);
  return html`
    <${Top} heading=${heading}>
      ${event?.tournament && html`<span class="tag">${t("event.tournament_short")}</span>`}
      <nav>
        <${PageLink} page="hall">${t("page.hall")}<//>
        <${PageLink} page="history" query=${event?.name ? { event: event.name } : {}}>${t("page.history")}<//>
        ${event && c.button(t("history.report"), report)}
      </nav>
    <//>
    <${Banners} texts=${trouble(null)} />
    <div class="notices">${noticeBar()}</div>
    <main tabindex="-1">
      <div class="desk">
        ${event && [charactersSection(event), seatingSection(event), tournamentSection(event)]}
        ${event && html`<${CodesAndLinks} event=${event} />`}
        ${isOwner() ? html`<${Events} shown=${event} />` : !event && c.hint(t("event.not_started"))}
      </div>
      <div class="tables"><${Cards} states=${states} withConsole /></div>
    </main>
    ${dialog && html`<${Dialog} key=${dialog} ...${dialog} />`}`;
}

connect({ signedIn: true, hall: true });
start(EventPage);
