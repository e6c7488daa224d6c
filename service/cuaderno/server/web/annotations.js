// An annotation's card, and the view that searches them all.

import { api, button, editInPlace, empty, everything, h, report, threadLink, when } from "./common.js";

const ORIGINS = { web: "web page", cli: "command line", api: "API", agent: "an agent" };

export function annotationCard(note, { jump, changed, heading }) {
  const path = `/annotations/${note.id}`;
  const change = (method, body) => api(method, path, body).then(changed);
  const text = h("p.text", {}, note.text);
  const edit = () => editInPlace(text, { label: "Annotation", value: note.text, save: (value) => change("PATCH", { text: value }) });
  return h(
    `article.card.annotation${note.done ? ".done" : ""}`,
    {},
    heading && h("strong", {}, heading),
    button(note.excerpt || "An empty message", jump, ".excerpt"),
    text,
    h("p.hint", {}, `From ${ORIGINS[note.origin]} · ${when(note.created_at)}`),
    h(
      "div.row",
      {},
      button(note.done ? "Reopen" : "Done", () => change("PATCH", { done: !note.done })),
      button("Edit", edit),
      button("Delete", () => confirm("Delete this annotation?") && change("DELETE")),
    ),
  );
}

export async function annotationsView(page) {
  const [list, input] = [h("div.cards"), h("input", { type: "search", ariaLabel: "Search annotations", placeholder: "Search annotations" })];
  let notes = [];
  const load = async () => {
    const query = input.value;
    const found = await everything(`/annotations?query=${encodeURIComponent(query)}`);
    if (query !== input.value) return;
    notes = found;
    const card = (note) => {
      const jump = () => (location.hash = `${threadLink(note.thread)}/${encodeURIComponent(note.message_id)}`);
      return annotationCard(note, { jump, changed: load, heading: note.thread });
    };
    list.replaceChildren(...(notes.length ? notes.map(card) : [empty("No annotations here.")]));
  };
  const download = () => {
    const href = URL.createObjectURL(new Blob([JSON.stringify(notes, null, 2)], { type: "application/json" }));
    h("a", { href, download: "annotations.json" }).click();
  };
  input.oninput = () => load().catch(report);
  page.append(h("h1", {}, "Annotations"), h("div.row", {}, input, button("Export", download)), list);
  await load();
}
