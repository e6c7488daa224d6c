"""A scope's indexed messages as one process holds them, and the search over them. Immutable and pure.

A message has an id in Postgres, a place in the order of the conversations, which shifts as messages come and
go, and a slot, which rises as the process adds messages and is never used again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from itertools import groupby
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cuaderno.conversations import encoding, ranking
from cuaderno.conversations.encoding import COUNT_BITS, IndexedMessage, Probe, Terms
from cuaderno.core.caching import cached_property
from cuaderno.language.analyser import Word
from cuaderno.learnings import episodes
from cuaderno.learnings.episodes import Flags, Query, Talk
from cuaderno.models.embedder import Vectors
from cuaderno.store.ranking import Ids, Records, Scores, best, run_starts, total
from cuaderno.store.search import EmbeddedQuery

_KEY = np.dtype("S16")
_FULL = 16_000_000
"""In bytes. No merge makes a larger segment, so that none takes long."""
_LOOKS = 3
"""For the first look, the vectors of a long query are averaged into so many."""


class Match(NamedTuple):
    """An indexed message that a search found."""

    id: int
    score: float
    signals: dict[str, float]
    passage: int
    """The passage that matched best by meaning, or -1."""


@dataclass(frozen=True, eq=False)
class Catalogue:
    """One state of a scope's index."""

    ids: Ids = field(default_factory=lambda: np.zeros(0, np.int64))
    """Those of the live messages, sorted."""
    _table: "_Columns" = field(default_factory=lambda: _Columns.empty())
    _segments: tuple["_Segment", ...] = ()
    _slots: int = 0

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def size(self) -> int:
        """In bytes."""
        columns = sum(column.nbytes for column in (self.ids, *self._table))
        return columns + 8 * (self._slots + 2 * len(self)) + sum(segment.size for segment in self._segments)

    def changed(self, added: Sequence[IndexedMessage], gone: Ids) -> "Catalogue":
        """The next state. An added message supersedes one with its id, or with its thread and position."""
        if not added and not len(gone):
            return self
        added = sorted({message.id: message for message in added}.values(), key=lambda message: message.id)
        slots, traits, made = self._slots + np.arange(len(added)), [self._table.traits[:0]], list[_Segment]()
        start = 0
        for run in _of_one_width(added):
            own, terms = encoding.unpacked_words([message.words for message in run])
            vectors = encoding.unpacked_vectors([message.vectors for message in run])
            made.append(_Segment.of(slots[start : (start := start + len(run))], terms, *vectors))
            traits.append(own)
        new = _Columns.of(added, slots, np.concatenate(traits))
        dropped = np.union1d(self._table.holding(new.keys), self._places_of(np.append(gone, new.ids))[1])
        table = self._table.changed(new, dropped)
        ids, coming = np.delete(self.ids, self.ids.searchsorted(self._table.ids[dropped])), np.sort(new.ids)
        alive = np.zeros(self._slots + len(added), bool)
        alive[table.slots] = True
        tidied = _tidied([*self._segments, *made], alive)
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
        unasked: bool = False,
    ) -> list[Match]:
        """The best matches, and of equals the later first. `skip` leaves out a thread from a position on.

        With `unasked`, only those that are worth showing in a turn's briefing. Otherwise there is no floor.
        """
        table, wanted = self._table, np.ones(len(self), bool)
        if skip:
            wanted[slice(*table.keys.searchsorted(_keys_of([skip, (skip[0], 2**63 - 1)])))] = False
        if since is not None:
            wanted &= table.seconds >= since
        if until is not None:
            wanted &= table.seconds <= until
        if limit < 1 or not wanted.any():
            return []
        query = Query.of(question.text, question.words, now)
        counts = self._counts(query.words)
        if np.count_nonzero(wanted) > max(episodes.WHOLE, 4 * limit):
            prior = ranking.first_look(
                query, counts, table.traits, table.long, table.seconds, baseline, unasked
            )
            prior[~wanted] = -np.inf
            picked = self._picked(question.vectors, prior, episodes.PICKED + limit)
            places, typical = episodes.pool(picked, wanted)
        else:
            places, typical = np.flatnonzero(wanted), wanted[wanted]
        cosines, passages = self._closest(question.vectors, places)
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
        signals, passes = ranking.unasked(query, talk, baseline) if unasked else ranking.asked(query, talk)
        scores, ids, top = total(signals), table.ids[places], np.flatnonzero(passes)
        top = top[np.lexsort((-ids[top], -talk.seconds[top], -scores[top]))][:limit]
        shares = np.array([values[top] for values in signals.values()], np.float64).T.tolist()
        named = [{name: share for name, share in zip(signals, own, strict=True) if share} for own in shares]
        return [*map(Match, ids[top].tolist(), scores[top].tolist(), named, passages[top].tolist())]

    def cosines(self, vectors: Sequence[Vectors], ids: Ids) -> Scores:
        """For each id, the best cosine of its passages with any of the vectors, or -1."""
        held, places = self._places_of(ids)
        found = np.full(len(ids), -1.0)
        found[held] = np.nan_to_num(self._closest(vectors, places)[0], nan=-1)
        return found

    @cached_property
    def _places(self) -> Ids:
        """The place of each slot. One past the last place for a message that has gone."""
        places = np.full(self._slots, len(self))
        places[self._table.slots] = np.arange(len(self))
        return places

    def _places_of(self, ids: Ids) -> tuple[Flags, Ids]:
        """Which of the ids it has, and their places."""
        held = self.ids.searchsorted(ids) < self.ids.searchsorted(ids, "right")
        places = np.flatnonzero(np.isin(self._table.ids, ids[held])) if held.any() else self.ids[:0]
        places = places[np.argsort(self._table.ids[places])]
        return held, places[self._table.ids[places].searchsorted(ids[held])]

    @cached_property
    def _openings(self) -> Ids:
        """The place of each thread's first message."""
        return run_starts(self._table.keys.view(np.uint64)[::2])

    def _counts(self, words: Sequence[Word]) -> dict[Word, NDArray[np.uint8]]:
        """How often each message has each word. Of many words, the identifiers and then the rarest count."""
        keys = np.array([encoding.term(word.forms[at]) for word in words for at in (0, -1)], np.uint32)
        spans = [(segment.postings, *segment.spans(keys)) for segment in self._segments]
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
        """The places of the best by `prior`, in cosines, and of the best by that and a guess at meaning."""
        picked = best(prior, count // 3)
        if len(vectors):
            means = np.stack(
                [some.mean(axis=0) for some in np.array_split(np.stack(vectors), min(len(vectors), _LOOKS))]
            )
            probe = Probe(means / np.linalg.norm(means, axis=1, keepdims=True).clip(1e-9))
            by_slot = np.append(prior, np.float32(-np.inf)).take(self._places)
            if usable := [segment for segment in self._segments if segment.width == probe.width]:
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
        """For each message, its best cosine or NaN, and the passage that has it or -1."""
        cosines, passages = np.full(len(places), np.nan), np.full(len(places), -1)
        if not len(vectors):
            return cosines, passages
        probe, order = Probe(np.array(vectors)), np.argsort(self._table.slots[places])
        slots, parts = self._table.slots[places[order]], []
        for segment in (segment for segment in self._segments if segment.width == probe.width):
            own = slice(*slots.searchsorted([segment.owners[0], segment.owners[-1] + 1]))
            firsts = segment.owners.searchsorted(slots[own])
            sizes = segment.owners.searchsorted(slots[own], "right") - firsts
            starts = sizes.cumsum() - sizes
            rows = (firsts - starts).repeat(sizes) + np.arange(sizes.sum())
            parts.append((order[own], sizes, segment.codes.take(rows, axis=0), segment.scales[rows]))
        if any(len(scales) for *_, scales in parts):
            at, sizes, codes, scales = map(np.concatenate, zip(*parts, strict=True))
            at, sizes, found = at[sizes > 0], sizes[sizes > 0], probe.cosines(codes, scales)
            starts = sizes.cumsum() - sizes
            cosines[at] = highest = np.maximum.reduceat(found, starts)
            is_best = (found == highest.repeat(sizes)).nonzero()[0]
            passages[at] = is_best[is_best.searchsorted(starts)] - starts
        return cosines, passages


def _of_one_width(added: Sequence[IndexedMessage]) -> Iterator[list[IndexedMessage]]:
    """Runs of messages whose vectors are of one embedder's size. There is one, but while that changes."""
    latest = next((encoding.width(message.vectors) for message in added if message.vectors), 0)
    for _, run in groupby(added, lambda message: encoding.width(message.vectors) or latest):
        yield list(run)


class _Columns(NamedTuple):
    """A scope's live messages by place, a column for each fact."""

    keys: NDArray[np.bytes_]
    """Thread and position, as bytes that sort as they do."""
    ids: Ids
    slots: Ids
    seconds: Scores
    traits: Records
    long: Scores
    """Derived from the traits, and kept because each search needs it for every message."""

    @classmethod
    def of(cls, messages: Sequence[IndexedMessage], slots: Ids, traits: Records) -> Self:
        """Of messages for one position, the last stays."""
        keys = _keys_of([(message.thread, message.position) for message in messages])
        ids = np.array([message.id for message in messages], np.int64)
        seconds = np.array([message.seconds for message in messages], np.float64)
        last = len(keys) - 1 - np.unique(keys[::-1], return_index=True)[1]
        return cls(
            keys[last], ids[last], slots[last], seconds[last], traits[last], episodes.longness(traits)[last]
        )

    @classmethod
    def empty(cls) -> Self:
        return cls.of([], np.zeros(0, np.int64), np.zeros(0, episodes.SAID))

    def holding(self, keys: NDArray[np.bytes_]) -> Ids:
        """The places of those of the keys that it has."""
        places = self.keys.searchsorted(keys)
        return places[places < self.keys.searchsorted(keys, "right")]

    def changed(self, added: "_Columns", dropped: Ids) -> "_Columns":
        """The columns after a change. `dropped` are distinct, sorted places, with those of the keys added."""
        before = self.keys.searchsorted(added.keys)
        before -= dropped.searchsorted(before)
        columns: list[Any] = []
        for old, new in zip(self, added, strict=True):
            raw = np.dtype((np.void, old.itemsize))  # Records are copied far faster as plain bytes.
            kept = np.delete(old.view(raw), dropped) if len(dropped) else old.view(raw)
            columns.append(np.insert(kept, before, new.view(raw)).view(old.dtype))
        return _Columns(*columns)


def _keys_of(positions: Sequence[tuple[int, int]]) -> NDArray[np.bytes_]:
    numbers = [(thread % 2**64, position + 2**63) for thread, position in positions]
    return np.array(numbers, ">u8").reshape(-1).view(_KEY)


@dataclass(frozen=True, eq=False)
class _Segment:
    """The terms and vectors of some messages, laid out for searching."""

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
        return sum(getattr(self, each.name).nbytes for each in fields(self))

    @property
    def width(self) -> int:
        return int(self.codes.shape[1]) if len(self.codes) else 0

    def spans(self, keys: NDArray[np.uint32]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Where the postings of each term start and end."""
        return self.starts[self.terms.searchsorted(keys)], self.starts[self.terms.searchsorted(keys, "right")]

    def only(self, alive: NDArray[np.bool]) -> "_Segment":
        """Without the messages that have gone. `alive` is by slot."""
        kept, rows = alive[self.postings >> COUNT_BITS], alive[self.owners]
        vectors = self.owners[rows], self.codes[rows], self.scales[rows], self.signs.compress(rows, axis=1)
        terms, starts, postings = _inverted(self._keys[kept], self.postings[kept])
        return _Segment(self.slots[alive[self.slots]], terms, starts, postings, *vectors)

    def followed_by(self, other: "_Segment") -> "_Segment":
        sides = [each for each in (self, other) if each.width] or [self]
        return _Segment(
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


def _tidied(segments: Sequence[_Segment], alive: NDArray[np.bool]) -> tuple[_Segment, ...]:
    """Drop the messages that have gone where they are many, and merge neighbours of like size."""
    kept: list[_Segment] = []
    for segment in segments:
        if not (living := np.count_nonzero(alive[segment.slots])):
            continue
        kept.append(segment if 3 * living > 2 * len(segment.slots) else segment.only(alive))
        while len(kept) > 1 and _go_together(*kept[-2:]):
            kept[-2:] = [kept[-2].followed_by(kept[-1])]
    return tuple(kept)


def _go_together(first: _Segment, second: _Segment) -> bool:
    alike = len({first.width, second.width} - {0}) < 2
    return alike and first.size <= 2 * second.size and first.size + second.size <= _FULL


def _inverted(
    keys: NDArray[np.uint32], postings: NDArray[np.uint32]
) -> tuple[NDArray[np.uint32], NDArray[np.int32], NDArray[np.uint32]]:
    """A segment's `terms`, `starts` and `postings`, given the term of each posting."""
    pairs = np.empty((len(keys), 2), "<u4")
    pairs[:, 0], pairs[:, 1] = postings, keys
    pairs.view("<u8")[:, 0].sort()
    starts = run_starts(pairs[:, 1])
    return pairs[starts, 1], np.append(starts, len(pairs)).astype(np.int32), pairs[:, 0].copy()
