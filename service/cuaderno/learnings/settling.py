"""Bring candidates into a scope: first the models' work, then one transaction in which none runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from cuaderno.core.labels import Labels, namespace
from cuaderno.database.pool import Connection
from cuaderno.learnings import comparing, locks, recall_items, reconciling, rows
from cuaderno.learnings.comparing import Comparer
from cuaderno.learnings.learning import Kind, Learning
from cuaderno.learnings.ledger import Ledger
from cuaderno.learnings.reconciling import Outcome, Relation, Relations
from cuaderno.models.embedder import Vectors
from cuaderno.store import reading
from cuaderno.store.index import Index

_NEIGHBOURS = 12
_ROUNDS = 32


@dataclass(frozen=True)
class Batch:
    """Candidates, with what the models have found about them."""

    labels: Labels
    candidates: tuple[Learning, ...]
    vectors: Mapping[str, Vectors]
    relations: Relations = field(default_factory=dict)
    position: int = 0
    """They were compared with the scope's learnings up to this one."""
    rounds: int = 0

    @property
    def comparable(self) -> list[Learning]:
        return [each for each in self.candidates if comparing.comparable(each) and each.text in self.vectors]

    @property
    def kinds(self) -> set[Kind]:
        return {each.kind for each in self.comparable}


@dataclass(frozen=True)
class Settler:
    index: Index
    comparer: Comparer

    def prepare(self, labels: Labels, candidates: Sequence[Learning], *, to_save: bool = True) -> Batch:
        needed = candidates if to_save else list(filter(comparing.comparable, candidates))
        vectors = recall_items.embed(self.index, needed, to_save=to_save)
        return self.compared(Batch(labels, tuple(candidates), vectors))

    def compared(self, batch: Batch) -> Batch:
        """Compare the candidates with each other, and with the scope's learnings as they are now."""
        if not batch.comparable:
            return batch
        position, known = self.index.database.retrying(
            lambda connection: (
                rows.last_position(connection, batch.labels, batch.kinds),
                rows.related(connection, batch.labels, batch.comparable),
            )
        )
        relations: dict[str, Mapping[str, Relation]] = {}
        earlier: list[Learning] = []
        for candidate in _unsettled(batch.comparable, known):
            near = self._neighbours(batch, candidate) if position else []
            pairs = [(cosine, other, self.comparer.hint(candidate, other, cosine)) for other, cosine in near]
            for other in earlier:
                cosine = float(batch.vectors[candidate.text] @ batch.vectors[other.text])
                pairs.append(
                    (cosine, other, self.comparer.hint(candidate, other, cosine, same_notebook=True))
                )
            pairs.sort(key=lambda each: -each[0])
            relations[candidate.id] = self.comparer.relations(
                candidate, [each[1:] for each in pairs], batch.relations.get(candidate.id, {})
            )
            earlier.append(candidate)
        return replace(batch, relations=relations, position=position, rounds=batch.rounds + 1)

    def preview(self, batch: Batch) -> Outcome:
        def read(connection: Connection) -> list[Learning]:
            reading.snapshot(connection)
            return _known(connection, batch)

        return reconciling.reconcile(batch.candidates, self.index.database.retrying(read), batch.relations)

    def commit(self, connection: Connection, batch: Batch) -> Outcome | None:
        """None, with nothing changed, if a near neighbour has arrived: the batch must be `compared` again."""
        locks.scope(connection, batch.labels)
        known = _known(connection, batch)
        # Each lost round is another writer's progress. After many, keeping both beats waiting for ever.
        if batch.rounds < _ROUNDS and self._overtaken(connection, batch, known):
            return None
        outcome = reconciling.reconcile(batch.candidates, known, batch.relations)
        self.save(connection, outcome.ledger, batch.vectors)
        return outcome

    def save(self, connection: Connection, ledger: Ledger, vectors: Mapping[str, Vectors]) -> None:
        rows.save(connection, ledger.changed(), ledger.before)
        recall_items.mirror(connection, self.index, ledger.changed(), vectors)

    def _neighbours(self, batch: Batch, candidate: Learning) -> list[tuple[Learning, float]]:
        found = recall_items.neighbours(self.index, candidate, batch.vectors, _NEIGHBOURS)
        cosines = {id: cosine for id, cosine in found if self.comparer.is_near(cosine)}
        if not cosines:
            return []
        near = self.index.database.retrying(
            lambda connection: rows.by_id(connection, [batch.labels], cosines)
        )
        return [(each, cosines[each.id]) for each in near]

    def _overtaken(self, connection: Connection, batch: Batch, known: Sequence[Learning]) -> bool:
        waiting = _unsettled(batch.comparable, known)
        arrived = rows.added_after(connection, batch.labels, batch.kinds, batch.position) if waiting else []
        if not arrived:
            return False
        vectors = reading.vectors(connection, namespace(batch.labels), [each.id for each in arrived])
        return any(
            self.comparer.hint(candidate, other, float(batch.vectors[candidate.text] @ vectors[other.id]))
            for candidate in waiting
            for other in arrived
            if other.id in vectors
        )


def _unsettled(candidates: Sequence[Learning], known: Sequence[Learning]) -> list[Learning]:
    live = [each for each in known if each.status != "replaced"]
    return [each for each in candidates if not any(reconciling.is_repeat(each, other) for other in live)]


def _known(connection: Connection, batch: Batch) -> list[Learning]:
    ids = [id for found in batch.relations.values() for id, how in found.items() if how != "compatible"]
    return rows.related(connection, batch.labels, batch.candidates, ids)
