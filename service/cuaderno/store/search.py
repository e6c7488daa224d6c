"""Match a query against every item of some namespaces.

For small namespaces Postgres computes the cosines and finds the postings, each in one scan of an index
with no join. A large one is scanned in its sketch, and Postgres adds only what that lacks. Everything
comes back as packed arrays, and `ranking` does the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from psycopg import sql

from cuaderno.database.pool import Connection
from cuaderno.language.analyser import Word
from cuaderno.models.embedder import Vectors
from cuaderno.store import queries, ranking
from cuaderno.store import sketches as store_sketches
from cuaderno.store.digests import digest, number
from cuaderno.store.queries import ITEM, ItemRow, ScanReply, ScanRequest, Searched, Where, unpacked
from cuaderno.store.ranking import Ids, Matches, Records, Scores
from cuaderno.store.sketches import Held, ItemRecords, Listing, Sketch

_RESCORED = 32
"""How many of a sketch's closest items get their exact cosines."""
_SKETCH_ERROR = 0.01
"""Several times as much as a sketch's cosine is off by."""
_AT_ONCE = 25
"""The neighbours of so many texts are found in one scan."""


@dataclass(frozen=True)
class EmbeddedQuery:
    """A query after the embedder's work: its words, and a vector for each of its windows."""

    text: str
    words: Sequence[Word]
    vectors: Sequence[Vectors]


@dataclass(frozen=True)
class SearchResult:
    """How every item searched matches a query. A place is an index into the arrays of `matches`."""

    searched: Searched
    matches: Matches
    homes: Ids
    """The namespace of each match."""
    corpus: ranking.Corpus
    _parts: Sequence["_Part"]

    def rows(self, connection: Connection, places: Ids, *, texts: bool = False) -> list[ItemRow]:
        return queries.items_by_id(connection, self.homes[places], self.matches.ids[places], texts=texts)

    def keys(self, connection: Connection, places: Ids) -> list[str]:
        return queries.keys_by_id(connection, self.homes[places], self.matches.ids[places])

    def traits(self, connection: Connection, record: np.dtype[np.void]) -> ItemRecords:
        """The `item` id and `traits` of each match that has some, which must all be of the type `record`."""
        found = []
        for part in self._parts:
            listing = Listing(part.sketch, "traits")
            own = listing.whole or listing.completed(
                part.ids, queries.traits(connection, part.namespaces, listing.after, record)
            )
            found.append(part.among_matches(own))
        return ItemRecords.joined(found)


def find(
    connection: Connection,
    searched: Searched,
    sketches: Held,
    query: EmbeddedQuery,
    condition: sql.Composable | None,
) -> SearchResult:
    """Match the live, indexed items that pass `condition`, in the snapshot in which `searched` was read."""
    words = ranking.distinct(query.words)
    if len(words) >= ranking.MANY_WORDS:  # Asking which of them any item has is far cheaper than scanning.
        terms = {form: number(form) for word in words for form in word.forms}
        held = queries.held_terms(connection, searched.by_id, terms.values())
        words = [word for word in words if any(terms[form] in held for form in word.forms)]
    passing, parts = condition.as_string(connection) if condition else None, []
    for group in _groups(searched, sketches):
        scan = _Scan(*group, words, query.vectors, passing)
        _, [reply] = queries.scan(connection, searched, [scan.request], query.vectors, passing)
        parts.append(scan.part(connection, searched, reply))
    return _result(searched, query, parts)


def find_as_expected(
    connection: Connection,
    where: Where,
    expected: Searched,
    sketches: Held,
    query: EmbeddedQuery,
    condition: sql.Composable | None,
) -> SearchResult | None:
    """As `find`, but finding the namespaces in the same statement that scans those `expected`.

    None if they turn out to be others, or if one has changed since its sketch.
    """
    words, passing = ranking.distinct(query.words), condition.as_string(connection) if condition else None
    scans = [_Scan(*group, words, query.vectors, passing) for group in _groups(expected, sketches)]
    now, replies = queries.scan(
        connection, expected, [s.request for s in scans], query.vectors, passing, where
    )
    if now.origin != expected.origin or now.by_id.keys() != expected.by_id.keys():
        return None
    if not all(sketch.shows(now.by_id[id]) for id, sketch in sketches.items()):
        return None
    parts = [scan.part(connection, now, reply) for scan, reply in zip(scans, replies, strict=True)]
    return _result(now, query, parts)


def neighbours(
    connection: Connection,
    searched: Searched,
    sketches: Held,
    texts: Sequence[Sequence[Vectors]],
    condition: sql.Composable | None,
    limit: int,
    least: float,
) -> list[dict[str, float]]:
    """See `Index.neighbours`. The transaction is the snapshot in which `searched` was read."""
    groups, passing = [], condition.as_string(connection) if condition else "true"
    for namespaces, sketch in _groups(searched, sketches):
        listing = Listing(sketch, digest(passing))
        if not (passes := listing.whole):
            later = queries.passing(connection, namespaces, listing.after, passing)
            passes = listing.completed(sketch.ids if sketch else np.sort(later["item"]), later)
        groups.append((namespaces, sketch, passes))

    closest: list[dict[int, float]] = []
    homes: dict[int, int] = {}
    for start in range(0, len(texts), _AT_ONCE):
        some = texts[start : start + _AT_ONCE]
        found = [np.zeros(0, [("item", "i8"), ("namespace", "i8"), ("cosine", "f8", (len(some),))])]
        for namespaces, sketch, passes in groups:
            items = _maybe_closest(sketch, passes.places, some, limit, least) if sketch else None
            if len(passes.places if items is None else items):
                exact = queries.cosines(connection, namespaces, searched.embedder, items, some)
                found.append(exact if sketch else exact[np.isin(exact["item"], passes.records["item"])])
        ids, owners, cosines = _best_windows(np.concatenate(found))
        for own in cosines.T:
            places = ranking.best(own, limit)
            places = places[own[places] >= least]
            homes.update(zip(ids[places].tolist(), owners[places].tolist(), strict=True))
            closest.append(dict(zip(ids[places].tolist(), own[places].tolist(), strict=True)))
    named = queries.keys_by_id(connection, np.array([*homes.values()]), np.array([*homes]))
    keys = dict(zip(homes, named, strict=True))
    return [{keys[item]: cosine for item, cosine in each.items()} for each in closest]


def _maybe_closest(
    sketch: Sketch, places: Ids, texts: Sequence[Sequence[Vectors]], limit: int, least: float
) -> Ids:
    """Of the items at these places, those whose exact cosines may put them among a text's neighbours."""
    chosen = []
    for cosines in sketch.cosines(texts):
        best = places[ranking.best(cosines[places], max(limit, _RESCORED))]
        bar = cosines[best[limit - 1 : limit]].max(initial=least)
        chosen.append(best[cosines[best] >= bar - _SKETCH_ERROR])
    return np.unique(sketch.ids[np.concatenate(chosen)])


def _groups(searched: Searched, sketches: Held) -> list[tuple[list[int], Sketch | None]]:
    """The namespaces that are scanned together: each sketched one by itself, and all the others."""
    groups: list[tuple[list[int], Sketch | None]] = [([home], sketch) for home, sketch in sketches.items()]
    if (small := [home for home in searched.by_id if home not in sketches]) or not groups:
        groups.append((small, None))
    return groups


class _Part(NamedTuple):
    """A group of namespaces, scanned. The arrays run in step, by rising id."""

    namespaces: list[int]
    sketch: Sketch | None
    ids: Ids
    homes: Ids
    cosines: Scores
    postings: dict[Word, ItemRecords]
    """Words that no item has may be missing."""
    wanted: Ids | None
    """The places of the live items that pass the filter, unless that is all of them."""
    moved: Ids | None = None
    """Each item's place among the matches, or -1. None if they are this part, whole."""

    def among_matches(self, found: ItemRecords) -> ItemRecords:
        if self.moved is None:
            return found
        places = self.moved[found.places]
        stays = np.flatnonzero(places >= 0)
        return ItemRecords(found.records.take(stays), places[stays])


class _Scan:
    """One query against a group of namespaces: what to ask of Postgres, and what its reply comes to."""

    def __init__(
        self,
        namespaces: list[int],
        sketch: Sketch | None,
        words: Sequence[Word],
        vectors: Sequence[Vectors],
        condition: str | None,
    ) -> None:
        self._namespaces, self._sketch, self._vectors = namespaces, sketch, vectors
        self._postings = {word: Listing(sketch, word.forms, store_sketches.LONG) for word in words}
        self._passing = Listing(sketch, digest(condition)) if condition else None
        self._cosines = next(sketch.cosines([vectors])) if sketch else np.zeros(0)
        # Which items are closest depends on the filter. Without one, their cosines come in the same reply.
        closest = None if not sketch else [] if condition else self._closest(sketch, None)
        asked = [
            (form, each.after) for w, each in self._postings.items() if not each.whole for form in w.forms
        ]
        terms, afters = [number(form) for form, _ in asked], [after for _, after in asked]
        passing_after = self._passing.after if self._passing else 0
        self.request = ScanRequest(namespaces, terms, afters, closest, passing_after)

    def part(self, connection: Connection, searched: Searched, reply: ScanReply) -> _Part:
        if sketch := self._sketch:
            ids, cosines, exact = sketch.ids, self._cosines, reply.cosines
            homes: Ids = np.broadcast_to(self._namespaces[0], len(ids))
            wanted = self._wanted(ids, reply)
            if wanted is not None:
                again = ScanRequest(self._namespaces, [], [], self._closest(sketch, wanted))
                exact = queries.scan(connection, searched, [again], self._vectors)[1][0].cosines
            # Not always all of them: the sketch may have a vector that a reindex wrote after this snapshot.
            rescored, _, best = _best_windows(unpacked(exact, queries.COSINE))
            cosines[ids.searchsorted(rescored)] = best
        else:
            ids, homes, cosines = _best_windows(unpacked(reply.cosines, queries.COSINE))
            wanted = self._wanted(ids, reply)
        by_form, postings = iter(reply.postings), {}
        for word, listing in self._postings.items():
            if listing.whole:
                postings[word] = listing.whole
            elif (later := b"".join(filter(None, islice(by_form, len(word.forms))))) or listing.after:
                postings[word] = listing.completed(
                    ids, ranking.one_each(word, unpacked(later, ranking.POSTING))
                )
        return _Part(self._namespaces, sketch, ids, homes, cosines, postings, wanted)

    def _closest(self, sketch: Sketch, wanted: Ids | None) -> list[int]:
        places = ranking.best(self._cosines if wanted is None else self._cosines[wanted], _RESCORED)
        return list(sketch.ids[places if wanted is None else wanted[places]].tolist())

    def _wanted(self, ids: Ids, reply: ScanReply) -> Ids | None:
        if not self._passing and not reply.expired:
            return None
        passes = np.full(len(ids), not self._passing)
        if self._passing:
            found = self._passing.whole or self._passing.completed(ids, unpacked(reply.passing, ITEM))
            passes[found.places] = True
        passes[ItemRecords.among(ids, unpacked(reply.expired, ITEM)).places] = False
        return np.flatnonzero(passes)


def _result(searched: Searched, query: EmbeddedQuery, parts: list[_Part]) -> SearchResult:
    parts, ids, homes, cosines = _merged(parts)
    postings = {}
    for word in {word: None for part in parts for word in part.postings}:
        own = [(part, part.postings[word]) for part in parts if word in part.postings]
        records, places = ItemRecords.joined([part.among_matches(found) for part, found in own])
        holders = sum(len(found.places) for _, found in own)
        postings[word.forms] = ranking.Postings(places, records["count"], records["length"], holders)
    size = sum(home.indexed for home in searched.by_id.values())
    corpus = ranking.Corpus(
        size, sum(home.length for home in searched.by_id.values()) / (size or 1), postings
    )
    return SearchResult(searched, ranking.match(query.words, corpus, ids, cosines), homes, corpus, parts)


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
        [part._replace(moved=own) for part, own in zip(parts, np.split(moved, starts[1:-1]), strict=True)],
        ids[chosen],
        np.concatenate([part.homes for part in parts])[chosen],
        np.concatenate([part.cosines for part in parts])[chosen],
    )


def _best_windows(windows: Records) -> tuple[Ids, Ids, Scores]:
    """For each item, by rising id: its namespace, and the best cosine of its windows."""
    windows = windows.take(windows["item"].argsort(kind="stable"))
    starts = ranking.run_starts(windows["item"])
    return (
        windows["item"][starts],
        windows["namespace"][starts],
        np.maximum.reduceat(windows["cosine"], starts),
    )
