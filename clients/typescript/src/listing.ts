/** Lists that fetch their own pages. */

import { InvalidInput } from "./errors.js";

const PAGE = 200;

/** Fetches up to `limit` items from `cursor` on, and the cursor of the next page, which is null at the end. */
type Pager<T, Cursor> = (limit: number, cursor: Cursor) => Promise<[T[], Cursor | null]>;

/** `await` it for an array, or use `for await` to fetch a page at a time. Nothing is sent before either. */
export class Listing<T> implements Promise<T[]>, AsyncIterable<T> {
  readonly [Symbol.toStringTag] = "Listing";
  readonly #items: () => AsyncIterator<T>;
  #all: Promise<T[]> | undefined;

  constructor(items: () => AsyncIterator<T>) {
    this.#items = items;
  }

  [Symbol.asyncIterator](): AsyncIterator<T> {
    return this.#items();
  }

  then<A = T[], B = never>(
    fulfilled?: ((items: T[]) => A | PromiseLike<A>) | null,
    rejected?: ((reason: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    return (this.#all ??= this.#collect()).then(fulfilled, rejected);
  }

  catch<B = never>(rejected?: ((reason: unknown) => B | PromiseLike<B>) | null): Promise<T[] | B> {
    return this.then(null, rejected);
  }

  finally(settled?: (() => void) | null): Promise<T[]> {
    return this.then().finally(settled);
  }

  async #collect(): Promise<T[]> {
    const items = [];
    for await (const item of this) items.push(item);
    return items;
  }
}

/** Up to `limit` items, or all. */
export function paged<T, Cursor>(
  limit: number | null | undefined,
  start: Cursor,
  page: Pager<T, Cursor>,
): Listing<T> {
  return new Listing(async function* () {
    let left = limit ?? Infinity;
    if (!(left >= 1)) throw new InvalidInput(`limit is a positive number, not ${limit}.`);
    for (let cursor = start; left > 0;) {
      const [items, next] = await page(Math.min(left, PAGE), cursor);
      yield* items;
      if (next === null) return;
      left -= items.length;
      cursor = next;
    }
  });
}

/** A list that is paged by `offset`. */
export function byOffset<T>(
  options: { limit?: number | undefined; offset?: number | undefined },
  page: (slice: { limit: number; offset: number }) => Promise<{ items: T[]; nextOffset: number | null }>,
): Listing<T> {
  return paged(options.limit, options.offset ?? 0, async (limit, offset) => {
    const { items, nextOffset } = await page({ limit, offset });
    return [items, nextOffset];
  });
}
