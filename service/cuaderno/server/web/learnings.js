// Learnings: search, evidence, history, the review list, and a finish's report.

import { api, badge, button, editInPlace, empty, everything, h, report, threadLink, toast, when } from "./common.js";

function provenance(learning) {
  const details = h("details", {}, h("summary", {}, `Evidence (${learning.evidence_count}) and history`));
  const piece = (each) =>
    h("li", {}, each.thread_id ? h("a", { href: threadLink(each.thread) }, each.thread) : `${each.role}, by ${each.origin}`, ` · ${when(each.at)} · ${each.text}`);
  const version = (each) => h("li", {}, badge(each.status), ` ${when(each.at)} · ${each.text}`, each.reason && ` (${each.reason})`);
  const load = async () => {
    const versions = await everything(`/learnings/${learning.id}/history`);
    details.append(h("h3", {}, "Evidence"), h("ul", {}, (versions.find((each) => each.id === learning.id) ?? learning).evidence.map(piece)), h("h3", {}, "History"), h("ul", {}, versions.map(version)));
  };
  details.addEventListener("toggle", () => load().catch(report), { once: true });
  return details;
}

function learningCard(learning, changed) {
  const path = `/learnings/${learning.id}`;
  const text = h("p.text", {}, learning.text);
  const save = (value) => api("PUT", path, { text: value }).then(changed);
  const forget = async () => {
    if (!confirm("Forget this learning and its earlier versions?")) return;
    await api("DELETE", path);
    toast("Forgotten. Transcripts may still hold the text.");
    await changed();
  };
  return h(
    "article.card.learning",
    {},
    h("div.row", {}, badge(learning.kind), learning.status !== "current" && badge(learning.status), h("span.hint", {}, [learning.topic, when(learning.at)].filter(Boolean).join(" · "))),
    text,
    learning.said && h("p.muted", {}, `“${learning.said}”`),
    learning.reason && h("p.muted", {}, learning.reason),
    provenance(learning),
    h(
      "div.row",
      {},
      button("Correct", () => editInPlace(text, { label: "Correction", value: learning.text, save })),
      button("Confirm", () => api("POST", `${path}/confirm`).then(changed)),
      button("Forget", forget),
    ),
  );
}

// A hundred at a time. `fetchPage` takes an offset.
async function fill(list, fetchPage, nothing, offset = 0) {
  const { items, next_offset } = await fetchPage(offset);
  const cards = items.map((each) => learningCard(each, () => fill(list, fetchPage, nothing)));
  const more = button("Show more", () => fill(list, fetchPage, nothing, next_offset).then(() => more.remove()));
  list[offset ? "append" : "replaceChildren"](...(cards.length ? cards : [empty(nothing)]), ...(next_offset ? [more] : []));
}

export function learningsView(page) {
  const [list, input] = [h("div.cards"), h("input", { type: "search", ariaLabel: "Search learnings", placeholder: "Search by meaning, then press Enter" })];
  const fetchPage = (offset) =>
    input.value.trim() ? api("POST", "/recall", { query: input.value, limit: 20 }) : api("GET", `/learnings?offset=${offset}`);
  const load = () => fill(list, fetchPage, "Nothing learned yet. Finishing a thread promotes its notebook.");
  input.onkeydown = (event) => event.key === "Enter" && !event.isComposing && load().catch(report);
  page.append(h("h1", {}, "Learnings"), h("div.row", {}, input), list);
  return load();
}

export function reviewView(page) {
  const list = h("div.cards");
  page.append(h("h1", {}, "Review"), h("p.muted", {}, "What is disputed, may be outdated by a close neighbour, or has long gone unconfirmed."), list);
  return fill(list, (offset) => api("GET", `/review?offset=${offset}`), "Nothing needs a look.");
}

export function finishReport(outcome) {
  const group = (key) =>
    outcome[key].length > 0 && [
      h("h3", {}, `${key.replace("_", " ")} (${outcome[key].length})`),
      ...outcome[key].map((each) => h("div.card", {}, h("p.text", {}, each.text), h("p.hint", {}, each.reason))),
    ];
  const groups = ["promoted", "merged", "replaced", "withdrawn", "disputed", "left_out"].flatMap(group).filter(Boolean);
  if (outcome.unjudged) groups.unshift(h("p.muted", {}, `The judge's part is still to be done. ${outcome.unjudged}`));
  return groups.length ? groups : [empty("The notebook is empty.")];
}
