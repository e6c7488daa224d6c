"""catalogue."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cuaderno.conversations import encoding, ranking
from cuaderno.conversations.encoding import COUNT_BITS, IndexedMessage, Probe, Terms
from cuaderno.conversations.table import Columns, keys_of
from cuaderno.core.caching import cached_property
from cuaderno.language.analyser import Word
from cuaderno.learnings import episodes
from cuaderno.learnings.episodes import Flags, Query, Talk
from cuaderno.models.embedder import Vectors
from cuaderno.store.ranking import Ids, Scores, Signals, best, total
from cuaderno.store.search import EmbeddedQuery

# MERGED: conversations.blocks
# The terms and vectors of some entries, laid out for searching. Immutable and pure.
#
# An entry is known here by its slot, a number that rises as a process adds entries and is never used again.


_FULL = 16_000_000
"""In bytes. No merge makes a larger block, so that none takes long."""


@dataclass(frozen=True, eq=False)
class Segment:
    slots: Ids
    terms: NDArray[np.uint32]
    """Distinct and sorted."""
    starts: NDArray[np.int32]
    """Where each term's postings start, and where the last one's end."""
    postings: NDArray[np.uint32]
    """A slot, and a count in the low bits."""
    owners: Ids
    """The slot of each row of the arrays below, rising."""
    codes: NDArray[np.uint8]
    scales: Vectors
    signs: NDArray[np.uint64]
    """A column for each row."""

    @classmethod
    def of(cls, slots: Ids, terms: Terms, rows: NDArray[np.uint8], counts: Sequence[int]) -> Self:
        postings = slots.astype(np.uint32)[terms.owners] << np.uint32(COUNT_BITS) | terms.counts
        vectors = slots.repeat(counts), rows, encoding.scales_of(rows), encoding.signs_of(rows)
        distinct, starts, postings = _inverted(terms.keys, postings)
        return cls(slots, distinct, starts, postings, *vectors)

    @cached_property
    def size(self) -> int:
        arrays = (
            self.slots,
            self.terms,
            self.starts,
            self.postings,
            self.owners,
            self.codes,
            self.scales,
            self.signs,
        )
        return sum(array.nbytes for array in arrays)

    @property
    def width(self) -> int:
        return int(self.codes.shape[1]) if len(self.codes) else 0

    def spans(self, keys: NDArray[np.uint32]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Where the postings of each term start and end."""
        return self.starts[self.terms.searchsorted(keys)], self.starts[self.terms.searchsorted(keys, "right")]

    def only(self, alive: NDArray[np.bool]) -> "Segment":
        """`alive` is by slot."""
        kept, rows = alive[self.postings >> COUNT_BITS], alive[self.owners]
        vectors = self.owners[rows], self.codes[rows], self.scales[rows], self.signs.compress(rows, axis=1)
        terms, starts, postings = _inverted(self._keys[kept], self.postings[kept])
        return Segment(self.slots[alive[self.slots]], terms, starts, postings, *vectors)

    def followed_by(self, other: "Segment") -> "Segment":
        sides = [each for each in (self, other) if each.width] or [self]
        return Segment(
            np.append(self.slots, other.slots),
            *_inverted(np.append(self._keys, other._keys), np.append(self.postings, other.postings)),
            np.concatenate([each.owners for each in sides]),
            np.concatenate([each.codes for each in sides]),
            np.concatenate([each.scales for each in sides]),
            np.hstack([each.signs for each in sides]),
        )

    @property
    def _keys(self) -> NDArray[np.uint32]:
        return self.terms.repeat(np.diff(self.starts))


def _tidied(blocks: Sequence[Segment], alive: NDArray[np.bool]) -> tuple[Segment, ...]:
    """Drop the entries that have gone where they are many, and merge neighbours of like size."""
    kept: list[Segment] = []
    for block in blocks:
        if not (living := np.count_nonzero(alive[block.slots])):
            continue
        kept.append(block if 3 * living > 2 * len(block.slots) else block.only(alive))
        while len(kept) > 1 and _go_together(*kept[-2:]):
            kept[-2:] = [kept[-2].followed_by(kept[-1])]
    return tuple(kept)


def _go_together(first: Segment, second: Segment) -> bool:
    alike = len({first.width, second.width} - {0}) < 2
    return alike and first.size <= 2 * second.size and first.size + second.size <= _FULL


def _inverted(
    keys: NDArray[np.uint32], postings: NDArray[np.uint32]
) -> tuple[NDArray[np.uint32], NDArray[np.int32], NDArray[np.uint32]]:
    pairs = np.empty((len(keys), 2), "<u4")
    pairs[:, 0], pairs[:, 1] = postings, keys
    pairs.view("<u8")[:, 0].sort()
    keys, is_start = pairs[:, 1], np.ones(len(keys) + 1, bool)
    is_start[1:-1] = keys[1:] != keys[:-1]
    starts = np.flatnonzero(is_start).astype(np.int32)
    return keys[starts[:-1]], starts, pairs[:, 0].copy()


# MERGED: conversations.catalogue
# A scope's entries as one process holds them, and the search over them. Immutable and pure.


_LOOKS = 3
"""For the first look, the vectors of a long query are averaged into so many."""


class Match(NamedTuple):
    id: int
    score: float
    signals: dict[str, float]
    passage: int
    """The passage that matched best by meaning, or -1."""


@dataclass(frozen=True, eq=False)
class Catalogue:
    ids: Ids = field(default_factory=lambda: np.zeros(0, np.int64))
    """Those of the live entries, sorted."""
    _table: Columns = field(default_factory=Columns.empty)
    _blocks: tuple[Segment, ...] = ()
    _slots: int = 0

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def size(self) -> int:
        """In bytes."""
        columns = sum(column.nbytes for column in (self.ids, *self._table))
        return columns + 8 * (self._slots + 2 * len(self)) + sum(block.size for block in self._blocks)

    def changed(self, added: Sequence[IndexedMessage], gone: Ids) -> "Catalogue":
        """An added entry supersedes one with the same id, or with the same thread and position."""
        if not added and not len(gone):
            return self
        added = sorted({entry.id: entry for entry in added}.values(), key=lambda entry: entry.id)
        slots, traits, made = self._slots + np.arange(len(added)), [self._table.traits[:0]], list[Segment]()
        start = 0
        for run in _of_one_width(added):
            own, terms = encoding.unpacked_words([entry.words for entry in run])
            vectors = encoding.unpacked_vectors([entry.vectors for entry in run])
            made.append(Segment.of(slots[start : (start := start + len(run))], terms, *vectors))
            traits.append(own)
        new = Columns.of(added, slots, np.concatenate(traits))
        dropped = np.union1d(self._table.holding(new.keys), self._places_of(np.append(gone, new.ids))[1])
        table = self._table.changed(new, dropped)
        ids, coming = np.delete(self.ids, self.ids.searchsorted(self._table.ids[dropped])), np.sort(new.ids)
        alive = np.zeros(self._slots + len(added), bool)
        alive[table.slots] = True
        tidied = _tidied([*self._blocks, *made], alive)
        return Catalogue(np.insert(ids, ids.searchsorted(coming), coming), table, tidied, len(alive))

    def search(
        self,
        question: EmbeddedQuery,
        *,
        limit: int,
        baseline: float,
        now: datetime,
        since: float | None = None,
        until: float | None = None,
        skip: tuple[int, int] | None = None,
    ) -> list[Match]:
        """The best matches, with no floor. `skip` leaves out a thread from a position on."""
        wanted = self._unskipped(skip)
        if since is not None:
            wanted &= self._table.seconds >= since
        if until is not None:
            wanted &= self._table.seconds <= until
        if limit < 1 or not wanted.any():
            return []
        query = Query.of(question.text, question.words, now)
        pool = self._pool(query, question.vectors, wanted, limit, baseline, unasked=False)
        return pool.matches(*ranking.asked(query, pool.talk), limit)

    def bearing_on(
        self,
        question: EmbeddedQuery,
        *,
        limit: int,
        baseline: float,
        now: datetime,
        skip: tuple[int, int] | None = None,
    ) -> list[Match]:
        """What is worth showing unasked for a turn, best first."""
        wanted = self._unskipped(skip)
        if limit < 1 or not wanted.any():
            return []
        query = Query.of(question.text, question.words, now)
        pool = self._pool(query, question.vectors, wanted, limit, baseline, unasked=True)
        return pool.matches(*ranking.unasked(query, pool.talk, baseline), limit)

    def cosines(self, vectors: Sequence[Vectors], ids: Ids) -> Scores:
        """For each id, the best cosine of its passages with any of the vectors, or -1."""
        held, places = self._places_of(ids)
        found = np.full(len(ids), -1.0)
        found[held] = np.nan_to_num(self._closest(vectors, places)[0], nan=-1)
        return found

    @cached_property
    def _places(self) -> Ids:
        """By slot. One past the last place for an entry that has gone."""
        places = np.full(self._slots, len(self))
        places[self._table.slots] = np.arange(len(self))
        return places

    def _places_of(self, ids: Ids) -> tuple[Flags, Ids]:
        """Which of the ids it has, and their places."""
        held = self.ids.searchsorted(ids) < self.ids.searchsorted(ids, "right")
        places = np.flatnonzero(np.isin(self._table.ids, ids[held])) if held.any() else self.ids[:0]
        places = places[np.argsort(self._table.ids[places])]
        return held, places[self._table.ids[places].searchsorted(ids[held])]

    def _unskipped(self, skip: tuple[int, int] | None) -> Flags:
        wanted = np.ones(len(self), bool)
        if skip:
            start, end = self._table.keys.searchsorted(keys_of([skip, (skip[0], 2**63 - 1)]))
            wanted[start:end] = False
        return wanted

    @cached_property
    def _openings(self) -> Ids:
        """The place of each thread's first entry."""
        threads = self._table.threads
        return np.flatnonzero(np.append(True, threads[1:] != threads[:-1]))

    def _pool(
        self,
        query: Query,
        vectors: Sequence[Vectors],
        wanted: Flags,
        limit: int,
        baseline: float,
        *,
        unasked: bool,
    ) -> "_Pool":
        table, counts = self._table, self._counts(query.words)
        if np.count_nonzero(wanted) > max(episodes.WHOLE, 4 * limit):
            prior = ranking.first_look(query, counts, table, baseline, unasked=unasked)
            prior[~wanted] = -np.inf
            places, typical = episodes.pool(self._picked(vectors, prior, episodes.PICKED + limit), wanted)
        else:
            places, typical = np.flatnonzero(wanted), wanted[wanted]
        cosines, passages = self._closest(vectors, places)
        threads = self._openings.searchsorted(places, "right") - 1
        talk = Talk(
            places=places,
            threads=threads,
            turns=places - self._openings[threads],
            seconds=table.seconds[places],
            said=table.traits.take(places),
            cosines=cosines,
            typical=typical,
            counts={word: found[places] for word, found in counts.items()},
            holders={word: int(np.count_nonzero(found)) for word, found in counts.items()},
            size=len(self),
        )
        return _Pool(talk, table.ids[places], passages)

    def _counts(self, words: Sequence[Word]) -> dict[Word, NDArray[np.uint8]]:
        """How often each entry has each word. Of many words, the identifiers and then the rarest count."""
        keys = np.array([encoding.term(word.forms[at]) for word in words for at in (0, -1)], np.uint32)
        spans = [(block.postings, *block.spans(keys)) for block in self._blocks]
        sizes = np.sum([ends - starts for _, starts, ends in spans], axis=0).reshape(-1, 2).max(axis=1)
        held = sorted(np.flatnonzero(sizes).tolist(), key=lambda at: (not words[at].is_identifier, sizes[at]))
        found = {}
        for at in sorted(held[: episodes.MOST_WORDS]):
            counts = np.zeros(len(self) + 1, np.uint8)
            for form in range(2 * at, 2 * at + len(words[at].forms)):
                postings = np.concatenate([own[starts[form] : ends[form]] for own, starts, ends in spans])
                places, times = self._places.take(postings >> COUNT_BITS), postings.astype(np.uint8) & 15
                counts[places] = np.maximum(counts[places], times) if form % 2 else times
            if counts[:-1].any():
                found[words[at]] = counts[:-1]
        return found

    def _picked(self, vectors: Sequence[Vectors], prior: Vectors, count: int) -> Ids:
        """The best by `prior`, which is in cosines, and the best by that and a guess at their meaning."""
        picked = best(prior, count // 3)
        if len(vectors):
            means = np.stack(
                [some.mean(axis=0) for some in np.array_split(np.stack(vectors), min(len(vectors), _LOOKS))]
            )
            probe = Probe(means / np.linalg.norm(means, axis=1, keepdims=True).clip(1e-9))
            by_slot = np.append(prior, np.float32(-np.inf)).take(self._places)
            if usable := [block for block in self._blocks if block.width == probe.width]:
                guesses = np.concatenate(
                    [probe.guesses(each.signs) + by_slot.take(each.owners) for each in usable]
                )
                rows = best(guesses, count)
                rows, ends = (
                    rows[np.isfinite(guesses[rows])],
                    np.cumsum([len(each.owners) for each in usable]),
                )
                within = ends.searchsorted(rows, "right")
                slots = [each.owners[rows[within == at] - ends[at]] for at, each in enumerate(usable)]
                picked = np.append(picked, self._places[np.concatenate(slots)])
        return picked

    def _closest(self, vectors: Sequence[Vectors], places: Ids) -> tuple[Scores, Ids]:
        """For each entry, its best cosine or NaN, and the passage that has it or -1."""
        cosines, passages = np.full(len(places), np.nan), np.full(len(places), -1)
        if not len(vectors):
            return cosines, passages
        probe, order = Probe(np.stack(vectors)), np.argsort(self._table.slots[places])
        slots = self._table.slots[places[order]]
        for block in (block for block in self._blocks if block.width == probe.width):
            own = slice(*slots.searchsorted([block.owners[0], block.owners[-1] + 1]))
            firsts = block.owners.searchsorted(slots[own])
            sizes = block.owners.searchsorted(slots[own], "right") - firsts
            if not sizes.any():
                continue
            at, firsts, sizes = order[own][sizes > 0], firsts[sizes > 0], sizes[sizes > 0]
            starts = np.cumsum(sizes) - sizes
            steps = np.arange(sizes.sum()) - starts.repeat(sizes)
            rows = firsts.repeat(sizes) + steps
            found = probe.cosines(block.codes.take(rows, axis=0), block.scales[rows])
            cosines[at] = highest = np.maximum.reduceat(found, starts)
            passages[at] = np.minimum.reduceat(
                np.where(found == highest.repeat(sizes), steps, len(rows)), starts
            )
        return cosines, passages


class _Pool(NamedTuple):
    talk: Talk
    ids: Ids
    passages: Ids

    def matches(self, signals: Signals, passes: Flags, limit: int) -> list[Match]:
        """Of equals, the later comes first."""
        scores, places = total(signals), np.flatnonzero(passes)
        places = places[np.lexsort((-self.ids[places], -self.talk.seconds[places], -scores[places]))]
        return [
            Match(
                int(self.ids[place]),
                float(scores[place]),
                {name: float(values[place]) for name, values in signals.items() if values[place]},
                int(self.passages[place]),
            )
            for place in places[:limit]
        ]


def _of_one_width(added: Sequence[IndexedMessage]) -> Iterator[list[IndexedMessage]]:
    """Runs of entries whose vectors are of one embedder's size. There is one, but while that changes."""
    latest = next((encoding.width(entry.vectors) for entry in added if entry.vectors), 0)
    for _, run in groupby(added, lambda entry: encoding.width(entry.vectors) or latest):
        yield list(run)
