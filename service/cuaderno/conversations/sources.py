"""Which messages stand behind a learning. Nothing records that, so their words and meaning tell.

Those behind a forgotten learning are hidden for good. Those behind a replaced or withdrawn one are only kept
out of briefings, and nothing of that is stored.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Self

import numpy as np
from langchain_core.messages import BaseMessage

from cuaderno.conversations import encoding, messages, queries
from cuaderno.conversations.catalogue import Catalogue, Match
from cuaderno.conversations.messages import Utterance
from cuaderno.core.caching import cached_property
from cuaderno.core.errors import UnreadableState
from cuaderno.core.labels import Labels
from cuaderno.database.pool import Connection, Database
from cuaderno.language import analyser, overlap
from cuaderno.language.overlap import StatementWord, tokenised
from cuaderno.learnings import keys
from cuaderno.learnings import queries as learnings
from cuaderno.notebook.markdown import parse
from cuaderno.store import ranking, windows
from cuaderno.store.index import Index
from cuaderno.store.ranking import Ids
from cuaderno.threads import inbox, rows, timeline, transcript
from cuaderno.types import Evidence, Learning
from cuaderno.upstream.serde import Serde

log = logging.getLogger(__name__)

DISTINCT = 12
"""A quote of this length tells its message in any thread."""
_MOST_TEXTS = 20
_PASSAGE_TOKENS = 150
# benchmarks/recall/behind.py measures these. The first two are a share of the words, and a closeness.
_SAYS_IT, _MEANS_IT = 0.75, 0.7
_SURE, _LIKELY, _POSSIBLE, _FAINT = 0.7, 0.45, 0.3, 0.2
_RIVALS, _NEARLY_BEST = 3, 0.65
_PAGE = 500
_EMBEDDED = 500
"""How many of a thread's sentences are compared by meaning: people's before assistants', the latest first."""
_ENOUGH = 0.4
"""The share of the evidence's words that a message must have, where nothing else points to it."""


@dataclass(frozen=True)
class Claim:
    """What a learning says, in all its wordings."""

    texts: Sequence[str]
    quotes: Sequence[str] = ()
    """The person's own words."""

    @classmethod
    def of(cls, learning: Learning) -> Self:
        quotes = {each.said for each in learning.evidence if each.said}
        return cls([text[:2_000] for text in learning.texts[:_MOST_TEXTS]], sorted(quotes))

    def is_quoted_in(self, text: str, least: int = 1) -> bool:
        """Whether the text has a quote of `least` bytes or more. A Chinese character counts as three."""
        quotes = [quote for quote in map(overlap.letters, self.quotes) if len(quote.encode()) >= least]
        return bool(quotes) and any(map(overlap.letters(text).__contains__, quotes))

    def share_in(self, text: str) -> float:
        """The largest share of a wording that one passage of the text has. Names and figures count double."""
        shares = (
            overlap.weight([token for token in tokens if overlap.is_among(token, words)])
            / overlap.weight(tokens)
            for tokens in self._tokens
            for words in _passages(text)
        )
        return max(shares, default=0)

    def is_repeated_in(self, text: str, closeness: float = 0) -> bool:
        """Whether a message of any thread says the same, though it may have had no part in the learning."""
        return closeness >= _MEANS_IT or self.is_quoted_in(text, DISTINCT) or self.share_in(text) >= _SAYS_IT

    def is_likely_from(self, text: str, closeness: float, *, is_closest: bool) -> bool:
        """Whether a message of a thread that taught it did so. `is_closest` is among the person's there."""
        return self._score(text, closeness) >= (_FAINT if is_closest else _LIKELY)

    def sources(self, messages: Sequence[Utterance], closeness: Sequence[float]) -> list[Utterance]:
        """Of a thread that taught it, the messages that say it, the person's likeliest, and their echoes."""
        scores = [self._score(each.text, close) for each, close in zip(messages, closeness, strict=True)]
        found = {at for at, score in enumerate(scores) if score >= _SURE}
        persons = (at for at, each in enumerate(messages) if each.role == "user")
        best = sorted(persons, key=lambda at: -scores[at])[:_RIVALS]
        found |= {at for at in best[:1] if scores[at] >= _FAINT}
        found |= {at for at in best if scores[at] >= max(_POSSIBLE, _NEARLY_BEST * scores[best[0]])}
        replies = {at + 1 for at in found if [m.role for m in messages[at : at + 2]] == ["user", "assistant"]}
        found |= {at for at in replies if scores[at] >= _FAINT or self.share_in(messages[at].text)}
        return [messages[at] for at in sorted(found)]

    def _score(self, text: str, closeness: float) -> float:
        share = self.share_in(text)
        return closeness + (share if share >= _SAYS_IT else share / 2) + self.is_quoted_in(text, 4)

    @cached_property
    def _tokens(self) -> list[list[StatementWord]]:
        """The words that count in each wording, and in what follows its subject."""
        texts = {part for text in self.texts for part in (text, text.partition(": ")[2])}
        counted = ([_stemmed(token) for token in tokenised(text) if token.counts] for text in texts)
        whole = min((overlap.weight(tokenised(text)) for text in self.texts), default=0)
        return [tokens for tokens in counted if tokens and overlap.weight(tokens) >= min(whole, 3)]


def hide_sources(index: Index, serde: Serde, thread_id: str, claims: Sequence[Claim]) -> int:
    """Hide the messages behind these claims in a thread that taught them, and count them."""
    if not (thread := index.database.directly(partial(queries.thread, thread_id=thread_id))):
        return 0
    said = list(messages.in_turn(serde, _transcript(index, thread_id)))
    closeness = np.zeros((len(claims), len(said)))
    if said and thread["searchable"]:  # The embedder may be hosted, and gets nothing of one that opted out.
        try:
            closeness = _closeness(index, claims, said)
        except Exception as error:  # noqa: BLE001 - whatever an embedder raises, the words still tell.
            log.warning("The embedder failed with %s; hiding by words alone.", type(error).__name__)
    sources = (claim.sources(said, close.tolist()) for claim, close in zip(claims, closeness, strict=True))
    return hide(index, [each for some in sources for each in some])


def hide_repeats(index: Index, serde: Serde, thread_id: str, claims: Sequence[Claim]) -> int:
    """Hide a thread's messages whose words repeat a claim, which takes neither index nor embedder."""
    said = messages.in_turn(serde, _transcript(index, thread_id))
    return hide(index, (each for each in said if any(claim.is_repeated_in(each.text) for claim in claims)))


def hide(index: Index, said: Iterable[Utterance]) -> int:
    """Keep these messages out of the index for good, and count those that weren't hidden yet."""
    by_thread: dict[str, set[str]] = {}
    for each in said:
        by_thread.setdefault(each.thread_id, set()).add(each.message_id)

    def in_thread(thread_id: str, connection: Connection, _: rows.ThreadRow | None) -> int:
        return queries.hide(connection, thread_id, by_thread[thread_id])

    return sum(rows.locked(index.database, id, partial(in_thread, id), "hide") for id in by_thread)


def noted_and_forgotten(connection: Connection, serde: Serde, labels: Labels, thread_id: str) -> list[Claim]:
    """What a thread's notebook holds and a person forgot, perhaps before an import or an upgrade."""
    if not learnings.has_forgotten(connection, labels):
        return []
    try:
        entries = parse(inbox.notes(connection, serde, thread_id).text).entries
    except UnreadableState:
        return []
    by_mark = {keys.fingerprint(each.text): each for each in entries}
    marks = {stone["mark"] for stone in learnings.forgotten_since(connection, labels, thread_id, by_mark)}
    return [Claim([by_mark[mark].text], by_mark[mark].marks.said) for mark in marks]


class Outdated:
    """Tells which messages stand behind a learning that has been replaced or withdrawn."""

    def __init__(self, index: Index) -> None:
        self._database, self._embedder = index.database, index.embedder
        self._embedded = lru_cache(1_000)(index.embedder.documents)

    def without(
        self, labels: Labels, catalogue: Catalogue, found: Sequence[tuple[Match, Utterance]]
    ) -> list[tuple[Match, Utterance]]:
        """The messages `found`, less the outdated ones."""

        @cache
        def persons(thread_id: str) -> Ids:
            ids = self._database.directly(partial(queries.persons_ids, thread_id=thread_id))
            return np.intersect1d(ids, catalogue.ids, assume_unique=True)

        kept, threads = list(found), {said.thread_id for _, said in found}
        for each in self._database.directly(lambda c: learnings.ended(c, labels, threads)) if found else ():
            is_behind = partial(self._is_behind, each, Claim.of(each), catalogue, persons)
            kept = [(match, said) for match, said in kept if not is_behind(match.id, said)]
        return kept

    def _is_behind(
        self,
        learning: Learning,
        claim: Claim,
        catalogue: Catalogue,
        persons: Callable[[str], Ids],
        id: int,
        said: Utterance,
    ) -> bool:
        if not any(
            said.thread_id == each.thread_id or said.thread == each.thread for each in learning.evidence
        ):
            # One that was said again since is news.
            return said.at <= (learning.until or said.at) and claim.is_repeated_in(said.text)
        ids = np.append(persons(said.thread_id), id)
        cosines = catalogue.cosines([*self._embedded(tuple(claim.texts))], ids)
        closeness = ranking.closeness(float(cosines[-1]), self._embedder.baseline)
        return claim.is_likely_from(said.text, closeness, is_closest=cosines[-1] >= cosines.max())


def message_behind(database: Database, serde: Serde, thread_id: str, piece: Evidence) -> str | None:
    """The id of the message that a learning's evidence came from.

    That is the person's words, else the notebook's write, else the message that has the most of its words.
    """
    texts = [text[:2_000] for text in (piece.text, *piece.also)]
    claim = Claim(texts, [part for part in (piece.said or "").split(" … ") if part])
    if piece.origin == "said" or piece.said:
        said = (each for each in transcript.read(database, serde, thread_id) if each.type == "human")
        if found := _best(claim, said):
            return found
    noted = database.directly(lambda connection: timeline.message_at(connection, thread_id, piece.text))
    return noted or _best(claim, transcript.read(database, serde, thread_id))


def _best(claim: Claim, messages: Iterable[BaseMessage]) -> str | None:
    """The id of the first message that best says the claim, since later ones may only echo it."""
    best, score = None, 0.0
    for message in messages:
        text = encoding.bounded(str(message.text))
        if claim.is_quoted_in(text):
            return message.id
        if (share := claim.share_in(text)) > score:
            best, score = message.id, share
    return best if score >= _ENOUGH else None


@lru_cache(32)  # A briefing holds its few messages against many learnings.
def _passages(text: str) -> list[set[str]]:
    return [set(analyser.terms(each)) for each in windows.windows(text, _PASSAGE_TOKENS)]


def _stemmed(token: StatementWord) -> StatementWord:
    """A name keeps its ending as a token, and loses it among a message's terms."""
    is_name = token.part == "name"
    return token._replace(forms=token.forms.union(analyser.terms(token.text))) if is_name else token


def _transcript(index: Index, thread_id: str) -> Iterator[queries.Row]:
    page, after = partial(queries.messages_after, thread_id=thread_id, limit=_PAGE), queries.START
    while found := index.database.directly(partial(page, position=after)):
        yield from found
        after = found[-1]["position"]


def _closeness(index: Index, claims: Sequence[Claim], said: Sequence[Utterance]) -> ranking.Scores:
    """For each claim and each message, the closeness of the message's closest sentence."""
    order = sorted(range(len(said)), key=lambda at: (said[at].role != "user", -at))
    sentences: list[tuple[int, str]] = []
    for at in order:
        if len(sentences) < _EMBEDDED:
            sentences += [(at, each) for each in windows.spread(windows.sentences(said[at].text), 20)]
    embedder, found = index.embedder, np.zeros((len(claims), len(said)))
    vectors, owners = embedder.documents([text for _, text in sentences]), [at for at, _ in sentences]
    for claim, own in zip(claims, found, strict=True):
        cosines = (vectors @ embedder.documents(claim.texts).T).max(axis=1).astype(float)
        np.maximum.at(own, owners, ranking.closeness(cosines, embedder.baseline))
    return found
