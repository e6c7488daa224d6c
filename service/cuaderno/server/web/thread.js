// One thread: its timeline, and beside it the notebook, the annotations, the versions and the finish.

import { annotationCard } from "./annotations.js";
import { api, badge, button, editInPlace, empty, everything, h, poll, when } from "./common.js";
import { finishReport } from "./learnings.js";
import { Timeline, diff } from "./timeline.js";

function notebookLine(line) {
  const [heading, step] = [line.match(/^(#+) (.*)/), line.match(/^- \[(.)\] (.*)/)];
  if (heading) return h(heading[1].length > 2 ? "h4" : "h3", {}, heading[2]);
  if (step) return h(`p.step.${{ x: "ticked", "~": "doing" }[step[1]] ?? "todo"}`, {}, step[2]);
  return line.startsWith("- ") ? h("p.item", {}, line.slice(2)) : h("p", {}, line);
}

export async function threadView(page, name, messageId) {
  const path = `/threads/${encodeURIComponent(name)}`;
  const [heading, tabs, panel] = [h("div.heading"), h("div.tabs"), h("div.panel")];
  let [summary, notes, tab] = [null, [], "Notebook"];

  const loadNotes = async () => {
    const fresh = await everything(`${path}/annotations`);
    const changed = JSON.stringify(fresh) !== JSON.stringify(notes);
    notes = fresh;
    timeline.mark(notes.map((note) => note.message_id));
    return changed;
  };
  const notesChanged = () => loadNotes().then(() => open("Annotations"));
  const timeline = new Timeline(path, notesChanged);

  const panels = {
    async Notebook() {
      const { content } = await api("GET", `${path}/notes`);
      const save = (value) => api("PUT", `${path}/notes`, { content: value, base: content }).then(() => open("Notebook"));
      const edit = button("Edit the notebook", () => editInPlace(body, { label: "Notebook", value: content, rows: 22, save }));
      const body = h("div.notebook", {}, edit, content ? content.split("\n").map(notebookLine) : empty("The notebook is empty."));
      return [body];
    },
    async Annotations() {
      const card = (note) => annotationCard(note, { jump: () => timeline.jump(note.message_id), changed: notesChanged });
      return notes.length ? notes.map(card) : [empty("Hover on a message to add a private note. By keyboard: j and k move, a annotates, Enter shows all.")];
    },
    async Versions() {
      const writes = timeline.events.filter((event) => event.kind === "notebook").reverse();
      const card = (event) => h("div.card", {}, h("p.hint", {}, `By ${event.role === "person" ? "a person" : "the agent"} · ${when(event.at)}`), diff(event.diff));
      return writes.length ? writes.map(card) : [empty("The notebook hasn't been written yet.")];
    },
    async Finish() {
      const outcome = finishReport(await api("POST", `${path}/finish?dry_run=true`));
      if (summary.status === "finished") return outcome;
      const finish = button("Finish the task", () => api("POST", `${path}/finish`).then(queued), ".primary");
      return [h("p.muted", {}, "Finishing now would do this."), finish, ...outcome];
    },
  };

  // A text that somebody is typing waits in its tab, and what arrives unasked never replaces it.
  const drafts = {};
  async function open(key, unasked = false) {
    if (key !== tab) drafts[tab] = panel.querySelector(".editor") && [...panel.children];
    const draft = key !== tab && drafts[key];
    tab = key;
    for (const each of tabs.children) each.ariaPressed = each.textContent === key;
    const content = draft || (await panels[key]());
    if (tab !== key || (unasked && panel.querySelector(".editor"))) return;
    const hadFocus = panel.contains(document.activeElement);
    panel.replaceChildren(...content);
    if (hadFocus) tabs.querySelector("[aria-pressed=true]").focus();
  }

  async function refresh() {
    const [before, now] = [summary, await api("GET", path)];
    summary = now;
    const waiting = now.interrupts.map((each) => `Waiting on: ${JSON.stringify(each.value)}`).join(" · ");
    const progress = now.steps > 0 && h("span.hint", {}, `${now.done} of ${now.steps} steps`);
    if (JSON.stringify(before) !== JSON.stringify(now)) {
      heading.replaceChildren(h("div.row", {}, h("h1", {}, name), badge(now.status), progress), h("p.muted", {}, now.error || waiting || now.goal));
    }
    if (!before) await open(tab, true);
    const [happened, annotated] = [await timeline.refresh(), await loadNotes()];
    const stale = tab === "Annotations" ? annotated : happened || (before && before.status !== now.status);
    if (stale) await open(tab, true);
  }

  // One refresh at a time, or messages would be added twice.
  let latest = Promise.resolve();
  const queued = () => (latest = latest.catch(() => {}).then(refresh));

  tabs.append(...Object.keys(panels).map((key) => button(key, () => open(key, key === tab))));
  page.classList.add("wide");
  page.append(heading, h("div.columns", {}, timeline.element, h("aside", {}, tabs, panel)));
  await queued();
  if (messageId) timeline.jump(messageId);
  else if (document.activeElement === document.body) timeline.start.focus({ preventScroll: true });
  poll(page, queued, 1500);
}
