"""An index of one thread's messages, in passages, with which a model searches what has been compacted.

It owns `cuaderno.passages` and `cuaderno.passage_terms`. A message is indexed when a search first needs it.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cuaderno.core.text import storable
from cuaderno.database.pool import Connection, Database
from cuaderno.language.analyser import Word, words
from cuaderno.store import digests, ranking
from cuaderno.store.ranking import Ids, Records
from cuaderno.threads import rows, transcript

_BUCKETS = 1_024
_POSTING = np.dtype([("term", ">u4"), ("passage", ">u4"), ("count", ">u2"), ("length", ">u2")])
_SPAN = np.dtype([("start", ">u4"), ("size", ">u2"), ("digest", ">i8")])
"""Where a passage is in its message's body. The size is 0 if it isn't there byte for byte."""
_MESSAGE = np.dtype([(name, ">i4") for name in ("number", "batch", "first", "count", "length")])
"""The batch is 0 for one that isn't indexed, whose length is then that of its body."""

_BATCH_BYTES = 2_000_000
_NEAR_BYTES = 20_000
_BUCKETS_AT_ONCE = 64
_PLACES_AT_ONCE = 128


@dataclass(frozen=True)
class PassageIndex:
    database: Database
    thread_id: str
    cut: Callable[[bytes], tuple[str, list[str]]]
    """A stored message's label and passages."""

    def filled(self, without: Collection[str]) -> Records:
        """The thread's messages in order, but for these ids and the hidden, after indexing any new ones."""
        listed = partial(self._listed, without=[transcript.stored_id(each) for each in without])
        for _ in range(3):  # Another search, or an edit, may get in between.
            messages = self.database.directly(listed)
            if messages["batch"].all():
                return messages
            for numbers in _batches(messages[messages["batch"] == 0]):
                self._add(numbers)
        messages = self.database.directly(listed)
        indexed: Records = messages[messages["batch"] != 0]
        return indexed

    def _listed(self, connection: Connection, without: list[str]) -> Records:
        [row] = connection.execute(
            """SELECT coalesce(string_agg(
                          int4send(number) || int4send(coalesce(batch, 0)) || int4send(coalesce(first, 0))
                          || int4send(coalesce(count, 0)) || int4send(coalesce(length, (
                              SELECT octet_length(body) FROM cuaderno.messages
                              WHERE thread_id = t.thread_id AND number = t.number))), '' ORDER BY position
                      ), '') AS found
               FROM cuaderno.transcript AS t LEFT JOIN LATERAL (
                   SELECT batch, first, count, length FROM cuaderno.passages
                   WHERE thread_id = t.thread_id AND number = t.number LIMIT 1) AS indexed ON true
               WHERE thread_id = %s AND NOT hidden AND message_id NOT IN (SELECT unnest(%s::text[]))""",
            [self.thread_id, without],
            binary=True,
        )
        return np.frombuffer(row["found"], _MESSAGE)

    def _add(self, numbers: list[int]) -> None:
        """Index these messages as one batch. The thread is locked only to store the outcome."""
        bodies = self.database.directly(lambda c: transcript.bodies(c, self.thread_id, numbers))
        messages, buckets = self._analysed(bodies)

        def store(connection: Connection, _: rows.ThreadRow | None) -> None:
            [still] = connection.execute(
                """SELECT count(DISTINCT number) FROM cuaderno.transcript AS t
                   WHERE thread_id = %s AND number IN (SELECT unnest(%b::int[])) AND (
                       SELECT batch FROM cuaderno.passages WHERE thread_id = t.thread_id AND number = t.number
                   ) IS NULL""",
                [self.thread_id, numbers],
            )
            if still["count"] < len(numbers):
                return
            for table, columns, types, made in (
                ("passages", "number, first, count, length, label, spans", [*["int4"] * 4, "text"], messages),
                ("passage_terms", "bucket, postings", ["int4"], buckets),
            ):
                copying = f"COPY cuaderno.{table} (thread_id, batch, {columns}) FROM STDIN (FORMAT binary)"
                with connection.cursor().copy(copying) as copy:
                    copy.set_types(["text", "int4", *types, "bytea"])
                    for row in made:
                        copy.write_row((self.thread_id, min(numbers), *row))

        rows.locked(self.database, self.thread_id, store, "index")

    def _analysed(self, bodies: dict[int, bytes]) -> tuple[list[Any], list[Any]]:
        """The rows of `passages` and of `passage_terms` for these messages."""
        places, counts, messages = array("q"), array("H"), []
        lengths, distinct, place = list[int](), list[int](), lru_cache(100_000)(_place_of)
        for number, body in sorted(bodies.items()):
            (label, passages), first = self.cut(body), len(lengths)
            for passage in passages:
                said = words(f"{label} {passage}")
                terms = Counter([form for word in said for form in word.forms])
                places.extend(map(place, terms))
                counts.extend(terms.values())
                lengths.append(min(len(said), 2**16 - 1))
                distinct.append(len(terms))
            spans = np.array([*_spans(body, label, passages)], _SPAN).tobytes()
            messages.append((number, first, len(passages), sum(lengths[first:]), storable(label), spans))
        return messages, _buckets(np.asarray(places), np.asarray(counts), lengths, distinct)


class PassageSearch:
    """Reads what one search needs of the index. The passages of `messages` have places from 0, in order."""

    def __init__(self, index: PassageIndex, messages: Records) -> None:
        self._index, self._messages = index, messages
        self._starts: Ids = np.cumsum(messages["count"], dtype=np.int64) - messages["count"]

    def corpus(self, asked: Sequence[Word]) -> ranking.Corpus:
        terms = {form: _place_of(form) for word in asked for form in word.forms}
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
                    span = np.frombuffer(stored[number]["spans"], _SPAN)[nth]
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
        """The passages of one message, given each one's place, its number in the message and its span."""
        database, thread_id = self._index.database, self._index.thread_id
        starts, sizes = ([int(span[name]) for _, _, span in wanted] for name in ("start", "size"))
        if all(sizes):
            parts = database.directly(lambda c: transcript.excerpts(c, thread_id, number, starts, sizes))
            return [part.decode() for part in parts]
        bodies = database.directly(lambda c: transcript.bodies(c, thread_id, [number]))
        cuts = [self._index.cut(body)[1] for body in bodies.values()]
        return [cut[nth] for cut in cuts for _, nth, _ in wanted]

    def _postings(self, terms: Ids) -> dict[int, Records]:
        """The postings of these terms, by term. Their items are places."""
        query = """SELECT bucket, batch, postings FROM cuaderno.passage_terms
                   WHERE thread_id = %s AND bucket = ANY(%b::int[])"""
        buckets, found = np.unique(terms >> 32).tolist(), dict[int, Records]()
        for at in range(0, len(buckets), _BUCKETS_AT_ONCE):
            rows = self._rows(query, buckets[at : at + _BUCKETS_AT_ONCE])
            stored = np.frombuffer(b"".join(row["postings"] for row in rows), _POSTING)
            sizes = [len(row["postings"]) // _POSTING.itemsize for row in rows]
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
        """The places of passages that are given by batch and number; -1 for those of other messages."""
        owners = np.flatnonzero(self._messages["count"])
        firsts = self._messages["batch"][owners].astype(np.int64) << 32 | self._messages["first"][owners]
        order = np.argsort(firsts)
        before = order[np.searchsorted(firsts[order], passages, side="right") - 1]
        nth, owner = passages - firsts[before], owners[before]
        return np.where((nth >= 0) & (nth < self._messages["count"][owner]), self._starts[owner] + nth, -1)

    def _rows(self, query: str, which: list[int]) -> list[dict[str, Any]]:
        given = [self._index.thread_id, which]
        return self._index.database.directly(lambda c: c.execute(query, given, binary=True).fetchall())


def drop_some(connection: Connection, _: object) -> bool | None:
    """Drop some threads' indexes, as one batch of a rebuild. Each is indexed afresh by its next search."""
    query = "SELECT DISTINCT thread_id FROM cuaderno.passages ORDER BY 1 LIMIT 20"
    threads = [row["thread_id"] for row in connection.execute(query)]
    for table in ("passages", "passage_terms"):
        connection.execute(f"DELETE FROM cuaderno.{table} WHERE thread_id = ANY(%s)", [threads])
    return True if threads else None


def _place_of(term: str) -> int:
    """A term as a number: its bucket, and below that the 32 bits that tell terms apart there."""
    return digests.number(term) % (_BUCKETS << 32)


def _batches(messages: Records) -> Iterator[list[int]]:
    numbers, size = list[int](), 0
    for number, length in dict(messages[["number", "length"]].tolist()).items():
        if numbers and size + length > _BATCH_BYTES:
            yield numbers
            numbers, size = [], 0
        numbers.append(number)
        size += length
    yield numbers


def _spans(body: bytes, label: str, passages: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    at = 0
    for place, passage in enumerate(passages):
        wanted = passage.encode("utf-8", "replace")
        start = body.find(wanted, at, at + _NEAR_BYTES if place else None)
        at = max(at, start)
        yield at, len(wanted) * (start >= 0), digests.number(f"{label} {passage}")


def _buckets(
    places: NDArray[np.int64], counts: NDArray[np.uint16], lengths: list[int], distinct: list[int]
) -> list[tuple[int, bytes]]:
    """The postings by bucket. `lengths` and `distinct` say how many words and terms each passage has."""
    postings = np.empty(len(places), _POSTING)
    postings["term"], postings["count"] = places & 0xFFFFFFFF, counts
    postings["passage"] = np.repeat(np.arange(len(distinct)), distinct)
    postings["length"] = np.repeat(lengths, distinct)
    order = np.argsort(places, kind="stable")
    buckets, starts = np.unique(places[order] >> 32, return_index=True)
    parts = np.split(postings[order], starts[1:])
    return [(bucket, part.tobytes()) for bucket, part in zip(buckets.tolist(), parts, strict=False)]
