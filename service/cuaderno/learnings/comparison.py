"""Find each candidate's neighbours by meaning, and ask the NLI model how it stands to them.

The models run outside any transaction. At the commit, `is_overtaken` tells whether they must run again.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from cuaderno.core.labels import Labels, lineage, namespace
from cuaderno.database.pool import Connection
from cuaderno.language import statements
from cuaderno.language.statements import Swap
from cuaderno.learnings import items, keys, queries
from cuaderno.learnings.history import Ledger
from cuaderno.learnings.reconciliation import Relation, Relations
from cuaderno.learnings.records import Candidate
from cuaderno.models import cross_encoders
from cuaderno.models.embedder import Vectors
from cuaderno.store import queries as store_queries
from cuaderno.store import ranking
from cuaderno.store.index import Index
from cuaderno.types import KINDS, Kind, Learning

# Closeness runs from 0 for unrelated texts to 1 for the same text. A new value moves a text further than a
# rewording does. With the default embedder these are cosines of 0.68, 0.71 and 0.83.
NEAR, _NEAR_A_CONFLICT, _NEAR_A_REPEAT = 0.33, 0.38, 0.65
_NEIGHBOURS, _PAIRS, _QUESTIONS = 12, 2, 3
_LONGEST = 800
_FOLLOWS, _CONTRADICTS, _ALIKE = 0.9, 0.8, 0.8
_ROUNDS = 32

_Neighbour = tuple[Learning, float]
"""A learning, with its closeness to a candidate."""


@dataclass(frozen=True)
class Batch:
    """Candidates, with what the models have found about them."""

    labels: Labels
    candidates: tuple[Candidate, ...]
    vectors: Mapping[str, Vectors]
    relations: Relations = field(default_factory=dict)
    position: int = 0
    """The `last_position` of the scope's learnings when they were compared."""
    rounds: int = 0
    """How often they were compared."""

    @property
    def new(self) -> list[Learning]:
        """The candidates that state something, as learnings."""
        return [each.learning for each in self.candidates if each.is_new]

    @property
    def kinds(self) -> set[Kind]:
        return {each.kind for each in self.new if _is_comparable(each)}

    @property
    def ids(self) -> list[str]:
        """The known learnings that a mark or a model has tied to a candidate."""
        found = (id for some in self.relations.values() for id, how in some.items() if how != "compatible")
        return [*found, *(id for each in self.candidates for id in (*each.named, *each.learning.near))]


def compared(index: Index, batch: Batch, known: Collection[Learning] | None = None) -> Batch:
    """Compare the candidates with each other, and with the learnings as they are now.

    `known` has the `queries.related` of the candidates, if the caller has just read them.
    """
    if all(each.kind == "episode" for each in batch.new):
        return batch
    database, labels = index.database, batch.labels
    position = database.directly(lambda connection: queries.last_position(connection, labels, batch.kinds))
    if known is None or any(map(keys.is_verdict, batch.new)):  # An opposite verdict may have come since.
        known = database.directly(lambda connection: queries.related(connection, labels, batch.new))
    waiting = _unsettled(batch, known)
    comparable = list(filter(_is_comparable, waiting)) if position or has_any(index, labels) else []
    found = neighbours(index, comparable, batch.vectors, queries.BARE)
    relations, near, earlier = {}, {}, list[Learning]()
    for new in waiting:
        close = found.get(new.id, [])
        near[new.id] = _pairs(new, close, known)
        if _is_comparable(new) and new.text in batch.vectors:
            own = [
                (other, _closeness(index, batch.vectors[new.text], batch.vectors[other.text]))
                for other in earlier
            ]
            ranked = sorted([*close, *own], key=lambda each: -each[1])
            so_far = batch.relations.get(new.id, {})
            relations[new.id] = _relations(
                cross_encoders.nli_beside(index.embedder), new, ranked, earlier, so_far
            )
            earlier.append(new)
    candidates = tuple(
        replace(each, learning=replace(each.learning, near=near.get(each.learning.id, {})))
        for each in batch.candidates
    )
    return Batch(batch.labels, candidates, batch.vectors, relations, position, batch.rounds + 1)


def with_others(
    index: Index, entries: Sequence[Learning], vectors: Mapping[str, Vectors], own: Collection[str]
) -> tuple[Relations, dict[str, dict[str, float]]]:
    """The relations and pairs of a file's new entries, among the learnings that aren't the file's `own`."""
    if not entries or not has_any(index, entries[0].scope):
        return {}, {}
    found = neighbours(index, [each for each in entries if _is_comparable(each)], vectors)
    relations, near = {}, {}
    for new in (each for each in entries if each.id in found):
        close = [each for each in found[new.id] if each[0].id not in own]
        near[new.id] = _pairs(new, [each for each in close if not _is_apart(new, each[0])], ())
        # An agent's file may go against a person's under any heading.
        is_a_persons = new.evidence[0].role == "person"
        close = [e for e in close if not _is_apart(new, e[0]) or bool(e[0].stated_at) != is_a_persons]
        relations[new.id] = _relations(cross_encoders.nli_beside(index.embedder), new, close, (), {})
    return relations, near


def _is_apart(new: Learning, known: Learning) -> bool:
    """Whether a file's entry and another file's stand under different headings, and so aren't compared."""
    topic = new.evidence[0].topic_key
    return bool(topic) and all(each.file and each.topic_key not in ("", topic) for each in known.evidence)


def has_any(index: Index, labels: Labels) -> bool:
    """Whether the scope or an ancestor has a live learning that could be a neighbour. No episode is one."""
    kinds = set(KINDS) - {"episode"}
    return index.database.directly(lambda c: queries.any_of(c, lineage(labels), kinds, live=True))


def neighbours(
    index: Index,
    learnings: Sequence[Learning],
    vectors: Mapping[str, Vectors],
    detail: queries.Detail = queries.LATEST,
    least: float = NEAR,
    most: int = _NEIGHBOURS,
) -> dict[str, list[_Neighbour]]:
    """By each learning's id, up to `most` live learnings that are at `least` so close, the closest first."""
    if not learnings:
        return {}
    found, baseline = {}, index.embedder.baseline
    closest = items.neighbours(index, learnings, vectors, most, ranking.cosine_at(least, baseline))
    for each, cosines in zip(learnings, closest, strict=True):
        found[each.id] = {id: ranking.closeness(cosine, baseline) for id, cosine in cosines.items()}
    if not (ids := {id for close in found.values() for id in close}):
        return {}
    scopes = lineage(learnings[0].scope)
    loaded = index.database.directly(lambda connection: queries.by_id(connection, scopes, ids, detail))
    live = {each.id: each for each in loaded if each.live}
    return {own: [(live[id], n) for id, n in close.items() if id in live] for own, close in found.items()}


def is_overtaken(connection: Connection, index: Index, batch: Batch, known: Sequence[Learning]) -> bool:
    """Whether the batch must be `compared` again, as when a near neighbour has arrived since."""
    # Each lost round is another writer's progress. After many, keeping both beats waiting for ever.
    waiting = [
        each for each in _unsettled(batch, known) if _is_comparable(each) and each.text in batch.vectors
    ]
    if not waiting or batch.rounds >= _ROUNDS:
        return False
    arrived = queries.added_after(connection, batch.labels, batch.kinds, batch.position)
    vectors = (
        store_queries.vectors_by_key(connection, namespace(batch.labels), [e.id for e in arrived])
        if arrived
        else {}
    )
    return any(
        _closeness(index, batch.vectors[new.text], vectors[other.id]) >= NEAR
        and statements.may_be_versions(keys.statement(other), keys.statement(new))
        for new in waiting
        for other in arrived
        if other.id in vectors and _is_comparable(other)
    )


def _is_comparable(learning: Learning) -> bool:
    """Whether models may compare it. Verdicts go by the source's name, and long texts fool a model."""
    short = len(learning.text) <= _LONGEST and len(keys.statement(learning)) <= statements.LONGEST
    return learning.kind != "episode" and not keys.is_verdict(learning) and short


def _unsettled(batch: Batch, known: Collection[Learning]) -> list[Learning]:
    """The new learnings that are no exact repeat of a live one, and so need the models."""
    ledger = Ledger(batch.labels, known)
    return [n for n in batch.new if not any(e.live and keys.is_repeat(n, e) for e in ledger.resembling(n))]


def _closeness(index: Index, one: Vectors, other: Vectors) -> float:
    return ranking.closeness(float(one @ other), index.embedder.baseline)


def _pairs(new: Learning, close: Sequence[_Neighbour], known: Collection[Learning]) -> dict[str, float]:
    """The few learnings that a new one is most likely a version of. For a source, its opposite verdict."""
    if keys.is_verdict(new):
        same = (each for each in known if each.live and keys.about(each) == keys.about(new))
        return {each.id: 1.0 for each in same if each.verdict != new.verdict}
    likely = (
        (other, closeness)
        for other, closeness in close
        if _is_comparable(other) and closeness >= close[0][1] - 0.1
        if statements.may_be_versions(keys.statement(other), keys.statement(new))
    )
    return {other.id: round(closeness, 2) for other, closeness in islice(likely, _PAIRS)}


def _relations(
    model: cross_encoders.Nli,
    new: Learning,
    close: Sequence[_Neighbour],
    same_notebook: Sequence[Learning],
    so_far: Mapping[str, Relation],
) -> dict[str, Relation]:
    """How a candidate stands to its neighbours, which come closest first. One repeat settles it."""
    found: dict[str, Relation] = {}
    for other, closeness in close:
        if closeness < _NEAR_A_CONFLICT or len(found) == _QUESTIONS:
            break
        if not _is_comparable(other):
            continue
        known, text = keys.statement(other), keys.statement(new)
        if (new.scope, new.kind) != (other.scope, other.kind) or keys.other_subjects(new, other):
            if _may_deny_a_wish(new, other):
                found[other.id] = so_far.get(other.id) or _inferred(
                    model, f"User: {known}", text, False, True
                )
            continue
        may_repeat = closeness >= _NEAR_A_REPEAT and new.verdict == other.verdict
        # Between two with one subject the topic decides, unless an agent goes against a person.
        against_a_person = other.stated_at and new.evidence[0].role != "person" and new.topic != other.topic
        contested = other not in same_notebook and (against_a_person or not (new.subject and other.subject))
        conflict = contested and statements.may_conflict(known, text, is_fact=other.kind == "fact")
        if (may_repeat := may_repeat and statements.may_repeat(known, text)) or conflict:
            found[other.id] = so_far.get(other.id) or _inferred(
                model, known, text, may_repeat, conflict or False
            )
            if found[other.id] == "repeats":
                return {other.id: "repeats"}
    return found


def _may_deny_a_wish(new: Learning, known: Learning) -> bool:
    """Whether an agent's entry, under any section, may go against a preference of its scope."""
    if new.evidence[0].role == "person" or (known.kind, known.scope) != ("preference", new.scope):
        return False
    return statements.may_deny(keys.statement(known), keys.statement(new))


def _inferred(
    model: cross_encoders.Nli, known: str, new: str, may_repeat: bool, may_conflict: bool | Swap
) -> Relation:
    """The relation that the NLI model finds between two statements, of those that their words allow."""
    if isinstance(may_conflict, Swap) and _only_the_value_differs(model, may_conflict, known):
        return "conflicts"
    if may_repeat and mean_the_same(new, known, model):
        return "repeats"
    for premise, hypothesis in ((new, known), (known, new)) if may_conflict is True else ():
        answer = model.infer(premise, hypothesis)
        if answer is None or answer.follows >= _FOLLOWS:
            break
        if answer.contradicts >= _CONTRADICTS:
            return "conflicts"
    return "compatible"


def _only_the_value_differs(model: cross_encoders.Nli, swap: Swap, known: str) -> bool:
    if not mean_the_same(swap.with_old_value, known, model):
        return False
    return swap.without_names is None or mean_the_same(*swap.without_names, model, least=_ALIKE)


def mean_the_same(one: str, other: str, model: cross_encoders.Nli, least: float = _FOLLOWS) -> bool:
    """Whether each statement follows from the other."""
    answers = (model.infer(*pair) for pair in ((one, other), (other, one)))
    return all(answer and answer.follows >= least for answer in answers)
