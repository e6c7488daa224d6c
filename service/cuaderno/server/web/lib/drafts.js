// What a person has typed and not yet sent. It outlasts leaving the view, a reload and a new sign-in.

import { Store, useLayoutEffect, useStore } from "./view.js";

/** By key: the `fields` of a form, what they were at `first`, what it is `about`, and its `href`. */
export const drafts = new Store(JSON.parse(sessionStorage.drafts ?? "{}"));
/** The keys of the drafts that have their form on the page. */
export const inSight = new Store([]);

const isChanged = ({ fields, first }) => JSON.stringify(fields) !== JSON.stringify(first);
export const unsent = () => Object.entries(drafts.value).filter(([, draft]) => isChanged(draft));

export function discard(key) {
  const { [key]: gone, ...rest } = drafts.value;
  if (gone) drafts.set(rest);
}

let isStored = true;
drafts.listen(() => {
  try {
    sessionStorage.drafts = JSON.stringify(Object.fromEntries(unsent()));
    isStored = true;
  } catch {
    isStored = false; // Too long for the browser's storage.
  }
});
// Closing the tab would lose them, and a page can't tell that from a reload.
addEventListener("beforeunload", (event) => (unsent().length || !isStored) && event.preventDefault());

export const draftKey = (...names) => JSON.stringify(names);
export const useHasDraft = (key) => useStore(drafts, (all) => key in all);

/** `extra` is kept with it, and is nothing that the person typed. */
export function startDraft(key, about, fields, extra) {
  if (key in drafts.value) return;
  drafts.set({ ...drafts.value, [key]: { about, href: location.hash, fields, first: fields, extra } });
}

export function useDraft(key) {
  const draft = useStore(drafts, (all) => all[key]);
  const isOpen = Boolean(draft);
  useLayoutEffect(() => {
    if (!isOpen) return;
    inSight.set([...inSight.value, key]);
    return () => {
      inSight.set(inSight.value.toSpliced(inSight.value.indexOf(key), 1));
      if (drafts.value[key] && !isChanged(drafts.value[key])) discard(key);
    };
  }, [key, isOpen]);
  return {
    key,
    fields: draft?.fields,
    extra: draft?.extra,
    isChanged: isOpen && isChanged(draft),
    start: (...given) => startDraft(key, ...given),
    change(fields) {
      const now = drafts.value[key];
      drafts.set({ ...drafts.value, [key]: { ...now, fields: { ...now.fields, ...fields } } });
    },
    close: () => discard(key),
  };
}
