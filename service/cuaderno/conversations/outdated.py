"""Keep the messages behind a replaced or withdrawn learning out of briefings. Nothing of this is stored."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial

import numpy as np

from cuaderno.conversations import queries
from cuaderno.conversations.behind import Claim
from cuaderno.conversations.catalogue import Catalogue, Match
from cuaderno.conversations.messages import Said
from cuaderno.core.labels import Labels
from cuaderno.learnings import queries as learnings
from cuaderno.store import ranking
from cuaderno.store.index import Index
from cuaderno.store.ranking import Ids
from cuaderno.types import Learning


class Outdated:
    def __init__(self, index: Index) -> None:
        self._database, self._embedder = index.database, index.embedder
        self._embedded = lru_cache(1_000)(index.embedder.documents)

    def without(
        self, labels: Labels, catalogue: Catalogue, found: Sequence[tuple[Match, Said]]
    ) -> list[tuple[Match, Said]]:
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
        said: Said,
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
