"""Read what one search needs of a thread's index: its words' postings, and its best passages."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from cuaderno.database.pool import Connection
from cuaderno.language.analyser import Word
from cuaderno.store import ranking
from cuaderno.store.ranking import Ids, Records
from cuaderno.threads.indexing import POSTING, SPAN, Index, place_of

_BUCKETS_AT_ONCE = 64
_PLACES_AT_ONCE = 128


class Search:
    """The passages of `messages` have places from 0, in the transcript's order."""

    def __init__(self, index: Index, messages: Records) -> None:
        self._index, self._messages = index, messages
        self._starts: Ids = np.cumsum(messages["count"], dtype=np.int64) - messages["count"]

    def corpus(self, asked: Sequence[Word]) -> ranking.Corpus:
        terms = {form: place_of(form) for word in asked for form in word.forms}
        found = self._postings(np.unique(np.array([*terms.values()], np.int64)))
        by_word = {}
        for word in asked:
            if held := [found[terms[form]] for form in word.forms if terms[form] in found]:
                rows = ranking.one_each(word, np.concatenate(held))
                by_word[word.forms] = ranking.Postings(rows["item"], rows["count"], rows["length"], len(rows))
        size = int(self._messages["count"].sum())
        return ranking.Corpus(size, int(self._messages["length"].sum()) / size, by_word)

    def read(self, places: Ids, count: int) -> dict[int, str]:
        """The first so many different passages at these places."""
        chosen: dict[int, tuple[int, int, int, Any]] = {}
        stored: dict[int, dict[str, Any]] = {}
        while len(places) and len(chosen) < count:
            some, places = places[:_PLACES_AT_ONCE], places[_PLACES_AT_ONCE:]
            owners = np.searchsorted(self._starts, some, side="right") - 1
            numbers = self._messages["number"][owners].tolist()
            if new := set(numbers) - stored.keys():
                query = """SELECT number, label, spans FROM cuaderno.passages
                           WHERE thread_id = %s AND number = ANY(%b::int[])"""
                stored |= {row["number"]: row for row in self._rows(query, [*new])}
            for place, number, nth in zip(
                some.tolist(), numbers, (some - self._starts[owners]).tolist(), strict=True
            ):
                if number in stored and len(chosen) < count:  # An edit may have dropped it meanwhile.
                    span = np.frombuffer(stored[number]["spans"], SPAN)[nth]
                    chosen.setdefault(int(span["digest"]), (place, number, nth, span))
        by_message = defaultdict(list)
        for place, number, nth, span in chosen.values():
            by_message[number].append((place, nth, span))
        return {
            place: f"[{stored[number]['label']}] {text}"
            for number, wanted in by_message.items()
            for (place, _, _), text in zip(wanted, self._texts(number, wanted), strict=False)
        }

    def _texts(self, number: int, wanted: list[tuple[int, int, Any]]) -> list[str]:
        starts, sizes = ([int(span[name]) for _, _, span in wanted] for name in ("start", "size"))
        if not all(sizes):
            found = self._rows(
                "SELECT body FROM cuaderno.messages WHERE thread_id = %s AND number = %s", number
            )
            return [
                cut[nth] for row in found for cut in [self._index.cut(row["body"])[1]] for _, nth, _ in wanted
            ]
        # Postgres decompresses the body once, and only as far as the last passage.
        query = """WITH start AS MATERIALIZED (
                       SELECT substring(body FOR %s) AS bytes FROM cuaderno.messages
                       WHERE thread_id = %s AND number = %s)
                   SELECT substring(bytes FROM at + 1 FOR size) AS text
                   FROM start, unnest(%s::int[], %s::int[]) WITH ORDINALITY AS span (at, size, n)
                   ORDER BY n"""
        given = [max(starts) + max(sizes), self._index.thread_id, number, starts, sizes]
        return [row["text"].decode() for row in self._index.database.directly(partial(_all, query, given))]

    def _postings(self, terms: Ids) -> dict[int, Records]:
        """By term, with places for items."""
        query = """SELECT bucket, batch, postings FROM cuaderno.passage_terms
                   WHERE thread_id = %s AND bucket = ANY(%b::int[])"""
        buckets, found = np.unique(terms >> 32).tolist(), dict[int, Records]()
        for at in range(0, len(buckets), _BUCKETS_AT_ONCE):
            rows = self._rows(query, buckets[at : at + _BUCKETS_AT_ONCE])
            stored = np.frombuffer(b"".join(row["postings"] for row in rows), POSTING)
            sizes = [len(row["postings"]) // POSTING.itemsize for row in rows]
            bucket, batch = (
                np.repeat(np.array([row[k] for row in rows], np.int64), sizes) for k in ("bucket", "batch")
            )
            held = bucket << 32 | stored["term"]
            wanted = np.flatnonzero(np.isin(held, terms))
            places = self._places(batch[wanted] << 32 | stored["passage"][wanted])
            wanted, places = wanted[places >= 0], places[places >= 0]
            postings = np.empty(len(wanted), ranking.POSTING)
            postings["item"] = places
            postings["count"], postings["length"] = stored["count"][wanted], stored["length"][wanted]
            order = np.argsort(held[wanted], kind="stable")
            each, starts = np.unique(held[wanted][order], return_index=True)
            found.update(zip(each.tolist(), np.split(postings[order], starts[1:]), strict=False))
        return found

    def _places(self, passages: Ids) -> Ids:
        """Of passages given as their batch and their place in it; -1 for those of other messages."""
        owners = np.flatnonzero(self._messages["count"])
        firsts = self._messages["batch"][owners].astype(np.int64) << 32 | self._messages["first"][owners]
        order = np.argsort(firsts)
        before = order[np.searchsorted(firsts[order], passages, side="right") - 1]
        nth, owner = passages - firsts[before], owners[before]
        return np.where((nth >= 0) & (nth < self._messages["count"][owner]), self._starts[owner] + nth, -1)

    def _rows(self, query: str, which: object) -> list[dict[str, Any]]:
        return self._index.database.directly(partial(_all, query, [self._index.thread_id, which]))


def _all(query: str, given: list[Any], connection: Connection) -> list[dict[str, Any]]:
    return connection.execute(query, given, binary=True).fetchall()
