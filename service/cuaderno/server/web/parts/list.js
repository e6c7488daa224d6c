// A list that keeps a person's place while it is read again and again.

import { amend } from "../lib/route.js";
import { createContext, html, useContext, useMemo } from "../lib/view.js";
import { Button, Empty, Pending } from "./controls.js";

export const PAGE = 50;
export const shownIn = (route, name = "n") => Math.max(PAGE, Math.trunc(Number(route[name])) || 0);

const Row = createContext({ isGone: false, claim() {} });
/** A row `isGone` if the list no longer has it. It can `claim` the key of what it has become. */
export const useRow = () => useContext(Row);

/** Rows that were there keep their order, and `held` ones stay. New ones follow the row that they follow. */
function merged(before, fresh, held, addsAtTheEnd) {
  const now = new Map(fresh.map((row) => [row.key, row]));
  const rows = before.flatMap((row) => now.get(row.key) ?? (held(row.key) ? { ...row, isGone: true } : []));
  const known = new Set(rows.map((row) => row.key));
  fresh.forEach((row, at) => {
    if (known.has(row.key)) return;
    const place = rows.findIndex((each) => each.key === fresh[at - 1]?.key) + 1;
    rows.splice(addsAtTheEnd ? rows.length : place, 0, row);
  });
  return rows;
}

/**
 * `of` is what `useLoad` gives for a list. A row that the person has clicked or typed in stays where it is
 * until `names` change. In a `steady` list every row does, so that no other slides under the pointer.
 * `more` names the address's option for how many are shown.
 */
export function List({ of, names, keyOf, row, empty, steady, more = "n", kind = "cards" }) {
  const kept = useMemo(() => ({ rows: [], touched: new Set(), claimed: new Set() }), [JSON.stringify(names)]);
  const rows = useMemo(() => {
    const fresh = (of.data?.items ?? []).map((item) => ({ key: keyOf(item), item }));
    const shown = new Set(kept.rows.map((each) => each.key));
    const unclaimed = fresh.filter((each) => shown.has(each.key) || !kept.claimed.has(each.key));
    if (!of.isFresh) return kept.rows.length ? kept.rows : fresh;
    const addsAtTheEnd = steady || fresh.length >= kept.rows.length + PAGE / 2;
    return (kept.rows = merged(kept.rows, unclaimed, (key) => steady || kept.touched.has(key), addsAtTheEnd));
  }, [of.data, of.isFresh, kept]);

  const claim = (key) => kept.claimed.add(key);
  const place = ({ key, item, isGone = false }) => {
    const touch = () => kept.touched.add(key);
    return html`<li key=${key} onClickCapture=${touch} onInputCapture=${touch}>
      <${Row.Provider} value=${{ isGone, claim }}>${row(item)}<//>
    </li>`;
  };
  const showMore = () => amend({ [more]: (of.data.count ?? of.data.items.length) + PAGE });
  return html`
    <${Pending} of=${of} />
    ${rows.length > 0 && html`<ul class=${kind} key=${JSON.stringify(names)}>${rows.map(place)}</ul>`}
    ${of.data && !rows.length && empty && html`<${Empty}>${empty}<//>`}
    ${of.data?.hasMore && more && html`<${Button} kind="wide" onClick=${showMore}>Show more<//>`}`;
}
