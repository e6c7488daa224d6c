"""Match a query against every item of some namespaces.

For small namespaces Postgres computes the cosines and finds the postings, each in one scan of an index
with no join. A large one is scanned in its sketch, and Postgres adds only what that lacks. Everything
comes back as packed arrays, and `ranking` does the rest.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from psycopg import sql

from cuaderno.database.connections import Untyped, packed
from cuaderno.database.pool import Connection
from cuaderno.language.analyser import Word
from cuaderno.models.embedder import Vectors
from cuaderno.store import queries, ranking
from cuaderno.store import sketches as store_sketches
from cuaderno.store.digests import digest, number
from cuaderno.store.queries import Searched
from cuaderno.store.ranking import Ids, Matches, Records, Scores
from cuaderno.store.sketches import ItemRecords, ListCache, Listing, Sketch

_COSINE = np.dtype([("item", ">i8"), ("namespace", ">i8"), ("cosine", ">f8")])
_RESCORED = 32
"""How many of a sketch's closest items get their exact cosines."""
_MANY_WORDS = 200

_HERE = "namespace = ANY(%(homes)s::bigint[])"
_POSTINGS = f"""ARRAY(
    SELECT (SELECT string_agg(int8send(item) || int4send(count) || int4send(length), '') FROM cuaderno.terms
            WHERE {_HERE} AND term IN (word.one, word.other) AND item > word.after)
    FROM unnest(%(ones)s::bigint[], %(others)s::bigint[], %(afters)s::bigint[]) word (one, other, after))"""
_ITEMS = f"SELECT string_agg(int8send(id), '') FROM cuaderno.items WHERE {_HERE}"


@dataclass(frozen=True)
class EmbeddedQuery:
    """A query after the embedder's work."""

    text: str
    words: Sequence[Word]
    vectors: Sequence[Vectors]


@dataclass(frozen=True)
class _Part:
    """A large namespace, or all the small ones, scanned. The arrays run in step, by rising id."""

    namespaces: list[int]
    shelf: ListCache | None
    ids: Ids
    homes: Ids
    cosines: Scores
    postings: list[ItemRecords]
    wanted: Ids | None
    """The places of the live items that pass the filter, unless that is all of them."""
    moved: Ids | None = None
    """Each item's place among the matches, or -1. None if they are this part, whole."""

    def among_matches(self, placed: ItemRecords) -> ItemRecords:
        if self.moved is None:
            return placed
        places = self.moved[placed.places]
        stays = np.flatnonzero(places >= 0)
        return ItemRecords(placed.records.take(stays), places[stays])


@dataclass(frozen=True)
class SearchResult:
    searched: Searched
    matches: Matches
    homes: Ids
    """The namespace of each match."""
    corpus: ranking.Corpus
    _parts: Sequence[_Part]

    def rows(self, connection: Connection, places: Ids, *, texts: bool = False) -> list[queries.ItemRow]:
        homes, ids = self.homes[places].tolist(), self.matches.ids[places].tolist()
        return queries.items_by_id(connection, homes, ids, texts=texts)

    def traits(self, connection: Connection, record: np.dtype[np.void]) -> ItemRecords:
        """The `item` id and `traits` of each match that has some, which must all be of the type `record`."""
        query = f"""SELECT string_agg(int8send(id) || traits, '') FROM cuaderno.items
                    WHERE {_HERE} AND id > %(after)s AND traits IS NOT NULL"""
        record, found = np.dtype([("item", ">i8"), ("traits", record)]), []
        for part in self._parts:
            listing = Listing(part.shelf, "traits")
            given = {"homes": queries.numbers(part.namespaces), "after": listing.after}
            later = queries.records(connection, query, record, given)
            found.append(part.among_matches(listing.complete(part.ids, later)))
        return store_sketches.joined(found)


def find(
    connection: Connection,
    searched: Searched,
    sketches: Mapping[int, Sketch],
    question: EmbeddedQuery,
    condition: sql.Composable | None,
) -> SearchResult:
    """Match the live, indexed items that pass `condition`. The transaction must be a `reading.snapshot`."""
    groups: list[tuple[list[int], Sketch | None]] = [([home], sketch) for home, sketch in sketches.items()]
    if (small := [home for home in searched.ids if home not in sketches]) or not groups:
        groups.append((small, None))
    asked = ranking.distinct(question.words)
    question = replace(question, words=_held(connection, searched, asked))
    passing = condition.as_string(connection) if condition else None
    parts = [_scan(connection, *group, searched.embedder, question, passing) for group in groups]
    parts, ids, homes, cosines = _merged(parts)
    postings = {}
    for at, word in enumerate(question.words):
        records, places = store_sketches.joined([part.among_matches(part.postings[at]) for part in parts])
        holders = sum(len(part.postings[at].places) for part in parts)
        postings[word.forms] = ranking.Postings(places, records["count"], records["length"], holders)
    corpus = ranking.Corpus(searched.indexed, searched.length / max(searched.indexed, 1), postings)
    return SearchResult(searched, ranking.match(asked, corpus, ids, cosines), homes, corpus, parts)


def _held(connection: Connection, searched: Searched, words: list[Word]) -> list[Word]:
    """Of many words, those that some item has. Asking that is far cheaper than scanning for each."""
    if len(words) < _MANY_WORDS:
        return words
    query = f"""SELECT string_agg(int8send(wanted), '') FROM unnest(%(terms)b::bigint[]) AS wanted, LATERAL (
                    SELECT FROM cuaderno.terms WHERE {_HERE} AND term = wanted LIMIT 1) AS found"""
    terms = {form: number(form) for word in words for form in word.forms}
    given = {"homes": queries.numbers(searched.ids), "terms": sorted(terms.values())}
    held = set(queries.records(connection, query, queries.ITEM, given)["item"].tolist())
    return [word for word in words if any(terms[form] in held for form in word.forms)]


def _scan(
    connection: Connection,
    namespaces: list[int],
    sketch: Sketch | None,
    embedder: int | None,
    question: EmbeddedQuery,
    condition: str | None,
) -> _Part:
    shelf, words = sketch.shelf if sketch else None, question.words
    lists = [Listing(shelf, word.forms, store_sketches.LONG) for word in words]
    passing = Listing(shelf, condition and digest(condition))
    given = {
        "homes": queries.numbers(namespaces),
        "embedder": embedder,
        "ones": queries.numbers(number(word.forms[0]) for word in words),
        "others": queries.numbers(number(word.forms[-1]) for word in words),
        "afters": queries.numbers(listing.after for listing in lists),
        "after": passing.after,
        **{f"vector{at}": Untyped(packed(vector)) for at, vector in enumerate(question.vectors)},
    }
    distances = ", ".join(
        f"cuaderno.distance(embedding, %(vector{at})b)" for at in range(len(question.vectors))
    )
    exact = f"""SELECT string_agg(
                    int8send(item) || int8send(namespace) || float8send(-least({distances})), '')
                FROM cuaderno.vectors WHERE {_HERE} AND embedder = %(embedder)s"""
    columns = [f"{_POSTINGS} AS postings", f"({_ITEMS} AND expires_at <= now()) AS expired"]
    if condition:
        columns.append(f"({_ITEMS} AND id > %(after)s AND {condition.replace('%', '%%')}) AS passing")
    if not sketch:
        columns.append(f"({exact}) AS cosines")
    [row] = connection.execute(f"SELECT {', '.join(columns)}", given, binary=True)

    if sketch:
        ids, cosines = sketch.ids, sketch.cosines(question.vectors)
        homes: Ids = np.broadcast_to(namespaces[0], len(ids))
    else:
        ids, homes, cosines = _best_windows(queries.unpacked(row["cosines"], _COSINE))
    wanted = None
    if condition or row["expired"]:
        passes = np.full(len(ids), not condition)
        if condition:
            passes[passing.complete(ids, queries.unpacked(row["passing"], queries.ITEM)).places] = True
        passes[ItemRecords.among(ids, queries.unpacked(row["expired"], queries.ITEM)).places] = False
        wanted = np.flatnonzero(passes)
    if sketch:
        places = ranking.best(cosines if wanted is None else cosines[wanted], _RESCORED)
        places = places if wanted is None else wanted[places]
        given["closest"] = queries.numbers(ids[places].tolist())
        closest = queries.records(
            connection, f"{exact} AND item = ANY(%(closest)s::bigint[])", _COSINE, given
        )
        # Not always all of them: the sketch may have a vector that a reindex wrote after this snapshot.
        rescored, _, best = _best_windows(closest)
        cosines[np.searchsorted(ids, rescored)] = best
    postings = [
        listing.complete(ids, ranking.one_each(word, queries.unpacked(found, ranking.POSTING)))
        for word, listing, found in zip(words, lists, row["postings"], strict=True)
    ]
    return _Part(namespaces, shelf, ids, homes, cosines, postings, wanted)


def _merged(parts: list[_Part]) -> tuple[list[_Part], Ids, Ids, Scores]:
    """The parts, told where their items went, and the wanted items of them all by rising id."""
    if len(parts) == 1 and parts[0].wanted is None:
        return parts, parts[0].ids, parts[0].homes, parts[0].cosines
    starts = np.cumsum([0, *(len(part.ids) for part in parts)])
    ids = np.concatenate([part.ids for part in parts])
    chosen = np.concatenate(
        [
            start + (np.arange(len(part.ids)) if part.wanted is None else part.wanted)
            for start, part in zip(starts, parts, strict=False)
        ]
    )
    chosen = chosen[np.argsort(ids[chosen], kind="stable")]
    moved = np.full(len(ids), -1)
    moved[chosen] = np.arange(len(chosen))
    return (
        [replace(part, moved=own) for part, own in zip(parts, np.split(moved, starts[1:-1]), strict=True)],
        ids[chosen],
        np.concatenate([part.homes for part in parts])[chosen],
        np.concatenate([part.cosines for part in parts])[chosen],
    )


def _best_windows(windows: Records) -> tuple[Ids, Ids, Scores]:
    """For each item, by rising id: its namespace, and the best cosine of its windows."""
    windows = windows.take(np.argsort(windows["item"], kind="stable"))
    starts = np.flatnonzero(np.diff(windows["item"], prepend=0))
    cosines = np.maximum.reduceat(windows["cosine"], starts)
    return windows["item"][starts], windows["namespace"][starts], cosines
