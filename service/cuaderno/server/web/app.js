// Signing in, and choosing the view from the address.

import { annotationsView } from "./annotations.js";
import { api, badge, button, empty, everything, explained, h, poll, report, signOut, threadLink, when } from "./common.js";
import { learningsView, reviewView } from "./learnings.js";
import { threadView } from "./thread.js";

const VIEWS = { threads: threadsView, learnings: learningsView, review: reviewView, annotations: annotationsView };
const PAGE = 50;
const view = document.getElementById("view");

function threadsView(page) {
  const list = h("div.cards");
  page.append(h("h1", {}, "Threads"), list);
  let shown;
  const card = (thread) =>
    h(
      "a.card.thread",
      { href: threadLink(thread.name) },
      h("div", {}, h("strong", {}, thread.name), h("p.muted", {}, thread.error || thread.goal || "No goal yet")),
      h("div.row", {}, thread.steps > 0 && [h("progress", { max: thread.steps, value: thread.done }), h("span.hint", {}, `${thread.done}/${thread.steps}`)]),
      badge(thread.status),
      h("span.hint", {}, when(thread.updated_at)),
    );
  let limit = PAGE;
  const more = button("Show more", () => ((limit += PAGE), refresh()));
  const refresh = async () => {
    const threads = await everything("/threads", limit);
    if (threads.length < limit) more.remove();
    else if (!more.isConnected) page.append(more);
    if (JSON.stringify(threads) === shown) return;
    const focused = document.activeElement.href;
    shown = JSON.stringify(threads);
    list.replaceChildren(...(threads.length ? threads.map(card) : [empty("No threads yet. They appear here when an agent runs.")]));
    [...list.children].find((link) => focused && link.href === focused)?.focus();
  };
  poll(list, refresh, 3000);
}

function signInView(page) {
  const input = h("input", { type: "password", ariaLabel: "Token", placeholder: "cua_…", autocomplete: "off", pattern: "[ -~]+", required: true });
  const onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.token = input.value.trim();
    show();
  };
  const advice = h("p.muted", {}, "Paste a person's token. To make one: ", h("code", {}, "cuaderno token create --scope SCOPE --role person"));
  page.append(h("form.card.sign-in", { onsubmit }, h("h1", {}, "Sign in"), advice, input, h("button.primary", {}, "Sign in")));
  input.focus();
}

async function show() {
  if (location.hash.startsWith("#token=")) {
    sessionStorage.token = location.hash.slice(7);
    history.replaceState(null, "", "#/threads");
  }
  const [, section = "threads", name, message] = location.hash.split("/");
  const [page, top] = [h("div.page"), document.getElementById("top")];
  const brand = h("span.brand", {}, h("img", { src: "/web/icon.svg", alt: "" }), "Cuaderno");
  view.replaceChildren(page);
  if (!sessionStorage.token) {
    top.replaceChildren(brand);
    return signInView(page);
  }
  try {
    const me = await api("GET", "/me");
    if (me.role !== "person") {
      signOut();
      return (document.getElementById("toast").textContent = "That is an agent's token. This page needs a person's.");
    }
    const link = (key) => h("a", { href: `#/${key}`, ariaCurrent: key === section ? "page" : null }, key[0].toUpperCase() + key.slice(1));
    top.replaceChildren(brand, h("nav", {}, Object.keys(VIEWS).map(link)), h("span.hint", {}, me.scope.join(" / ")), button("Sign out", signOut));
    if (name) await threadView(page, decodeURIComponent(name), message && decodeURIComponent(message));
    else await (Object.hasOwn(VIEWS, section) ? VIEWS[section] : threadsView)(page);
  } catch (error) {
    if (page.isConnected) page.replaceChildren(empty(explained(error)));
    else report(error);
  }
}

addEventListener("hashchange", show);
show();
