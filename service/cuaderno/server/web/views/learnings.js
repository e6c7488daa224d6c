// All learnings, the newest first: counted, filtered, searched, and as of a date.

import { draftKey, useDraft } from "../lib/drafts.js";
import { capital, day, scopeName } from "../lib/format.js";
import { inScope } from "../lib/http.js";
import { useLoad } from "../lib/loading.js";
import { amend } from "../lib/route.js";
import { html, useState } from "../lib/view.js";
import { Addition, BLANK } from "../parts/addition.js";
import { Button, Chips, DateBox, SearchBox, Select } from "../parts/controls.js";
import { LearningCard, learningKey } from "../parts/learning.js";
import { List, shownIn } from "../parts/list.js";
import { Unsearched } from "../parts/scopes.js";

const KINDS = ["fact", "decision", "preference", "source", "episode"];
const CLOSE = 10;

/** The end of that day, where the person is. */
function endOf(date) {
  const end = new Date(`${date}T23:59:59.999`);
  return /^\d{4}-\d\d-\d\d$/.test(date) && !isNaN(end) ? end.toISOString() : null;
}

/** Whether a learning, or a count of some, passes the filters. With no status, that means that it holds. */
function passes(sort, { kind, by, place, status, asOf }) {
  const holds = asOf || ["current", "disputed"].includes(sort.status);
  const equal = Object.entries({ kind, by, place }).every(([name, value]) => !value || sort[name] === value);
  return equal && (status ? sort.status === status : holds);
}

function Filters({ me, scope, wanted, date, filter }) {
  const query = { as_of: wanted.asOf, descendants: me.descendants };
  const { data } = useLoad(["counts", scope, query], () => inScope(scope).get("/counts", query));
  const count = (changes) =>
    data?.items.reduce((sum, each) => sum + (passes(each, { ...wanted, ...changes }) ? each.count : 0), 0);
  const control = (Control, name, label, options) => html`<${Control} label=${label} value=${wanted[name]}
    options=${options.map(([value, text]) => [value, text, count({ [name]: value })])}
    onChange=${(value) => filter({ [name]: value })} />`;
  const places = [
    ["", "All scopes"],
    ["own", `Only ${scopeName(scope)}`],
    ...(scope.length > 1 ? [["ancestors", "Inherited"]] : []),
    ...(me.descendants ? [["descendants", "Scopes under it"]] : []),
  ];
  const statuses = ["disputed", "replaced", "withdrawn"].map((each) => [each, capital(each)]);
  return html`
    ${control(Chips, "kind", "Kind", [["", "All"], ...KINDS.map((each) => [each, `${capital(each)}s`])])}
    <div class="row filters">
      ${control(Select, "status", "Status", [["", wanted.asOf ? "Held then" : "Holding now"], ...statuses])}
      ${control(Select, "by", "Who said so", [
        ["", "Said by anyone"],
        ["person", "By a person"],
        ["agent", "Only by agents"],
      ])}
      ${places.length > 2 && control(Select, "place", "Scope", places)}
      <${DateBox} label="As of" value=${date} onChange=${(date) => filter({ date })} />
    </div>`;
}

export function LearningsView({ me, scope, route }) {
  const api = inScope(scope);
  const { q, kind, by, place, status, date } = route;
  const wanted = { kind, by, place, status, asOf: endOf(date) };
  const isIn = (name) => !place || place === name;
  const where = {
    own: isIn("own"),
    ancestors: isIn("ancestors"),
    descendants: me.descendants && isIn("descendants"),
  };
  const query = { query: q, kind, by, status, as_of: wanted.asOf, newest_first: true, ...where };
  const shown = shownIn(route);
  const loaded = useLoad(["learnings", scope, query, shown], () => api.list("/learnings", query, shown));
  const recall = { query: q, kind, as_of: wanted.asOf, limit: CLOSE };
  const recalled = useLoad(q ? ["recall", scope, recall] : null, () => api.post("/recall", recall));
  const draft = useDraft(draftKey("add", scope));
  const [added, setAdded] = useState([]);

  const filter = (changes) => {
    setAdded([]);
    amend({ ...changes, n: null });
  };
  const listed = loaded.data?.items ?? [];
  const lacking = (items, others) =>
    items.filter((one) => !others.some((each) => learningKey(each) === learningKey(one)));
  const having = (list, items) => ({
    ...list,
    data: list.data && { ...list.data, items, count: list.data.items.length },
  });
  const sortOf = (each) => ({
    ...each,
    by: each.stated_at ? "person" : "agent",
    place: each.scope.length < scope.length ? "ancestors" : "own",
  });
  const close = lacking(recalled.data?.items ?? [], [...added, ...listed]).filter((each) =>
    passes(sortOf(each), wanted),
  );
  const card = (learning) => {
    const note = added.find((each) => learningKey(each) === learningKey(learning))?.note;
    return html`<${LearningCard} learning=${learning} here=${scope} note=${note} />`;
  };
  const isFiltered = q || Object.values(wanted).some(Boolean);
  const nothing = q
    ? "None has all those words."
    : isFiltered
      ? "No learning matches."
      : "Nothing is learned yet. Add a learning, or finish a thread.";

  return html`<main class="page">
    <div class="row">
      <h1 class="grow">Learnings</h1>
      <${Button} kind="primary" onClick=${() => draft.start("A new learning", BLANK)}>Add a learning<//>
    </div>
    ${
      draft.fields &&
      html`<${Addition} draft=${draft} scope=${scope}
        onAdded=${(one) => setAdded([one, ...added.filter((each) => each.id !== one.id)])} />`
    }
    <${SearchBox} label="Search learnings" value=${q} onChange=${(q) => filter({ q })} />
    <${Filters} me=${me} scope=${scope} wanted=${wanted} date=${date} filter=${filter} />
    ${
      wanted.asOf &&
      html`<p class="reason">
      This is what held at the end of ${day(wanted.asOf)}. <${Button} kind="link"
        onClick=${() => filter({ date: null })}>Back to now<//>
    </p>`
    }
    <${List} of=${having(loaded, [...lacking(added, listed), ...listed])} names=${query} keyOf=${learningKey}
      row=${card} empty=${nothing} />
    ${
      q &&
      html`<h2>Close in meaning</h2>
        ${
          where.descendants &&
          html`<${Unsearched} scope=${scope} view="learnings" q=${q}>
          The scopes under ${scopeName(scope)} are not searched by meaning from here.
        <//>`
        }
        <${List} of=${{ ...having(recalled, close), isFresh: recalled.isFresh && loaded.isFresh }}
          names=${query} keyOf=${learningKey} row=${card} empty="Nothing else." />`
    }
  </main>`;
}
