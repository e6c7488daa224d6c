// Dates, counts and scopes in words.

export const day = (iso) => new Date(iso).toLocaleDateString([], { dateStyle: "medium" });
export const moment = (iso) => new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export function ago(iso, now) {
  const minutes = Math.floor((now - new Date(iso)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)} h ago` : day(iso);
}

export const counted = (count, one, many = `${one}s`) =>
  `${count.toLocaleString()} ${count === 1 ? one : many}`;
export const cut = (text, chars) => (text.length > chars ? `${text.slice(0, chars)}…` : text);
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const someone = (role) => (role === "person" ? "a person" : "an agent");

export const scopeName = (labels) => labels.join(" / ");
export const scopePath = (labels) => labels.map(encodeURIComponent).join("/");
export const isWithin = (labels, outer) => outer.every((label, at) => label === labels[at]);
export const isSame = (one, other) => one.length === other.length && isWithin(one, other);

export const shellWord = (text) =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

export function python(value) {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "object" || JSON.isRawJSON?.(value)) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(python).join(", ")}]`;
  const pairs = Object.entries(value).map(([key, each]) => `${python(key)}: ${python(each)}`);
  return `{${pairs.join(", ")}}`;
}
