"""Where in its thread an entry's words came from: a person, a tool, or nowhere but the model. Pure."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cuaderno.learnings.learning import Learning, Said, Task, flattened
from cuaderno.learnings.tokens import PAUSES, Token, Tokens, lacking, tokenised
from cuaderno.store import windows

_NEARLY_ALL = 0.8
_CANDIDATE_PASSAGES = 24
_WISH = re.compile(
    r"\b(?:prefer\w*|please|always|never|keep|want|like|love|hate|rather|use|avoid|don['’]?t|not?|can['’]t"
    r"|only|stick|make|give|write|answer|reply|respond|from now on|i['’]m|i am|me|(?:could|can) you"
    r"|prefiero|por favor|siempre|nunca|quiero|us[ae]|evita|sin|soy|resp[oó]nde\w*|escribe|dame|hazlo)\b"
    r"|请|喜欢|总是|不要|别|希望|以后|我要|我想|讨厌|用",
    re.IGNORECASE,
)
_OPEN_QUESTION = re.compile(r"^(?!.*(?:(?:could|can|would) you|puedes|podr[ií]as|能不能|可以)).*[?？]$", re.I)
_ABOUT_WISHING = re.compile(
    r"\b(?:the user|user|el usuario|prefers?|preferred|wants?|likes?|asked for|always|use|please"
    r"|prefiere|quiere|usar|siempre)\b|用户|偏好|喜欢|希望|使用",
    re.IGNORECASE,
)
_JOINTS = PAUSES | {"but", "pero", "sino", "但"}
_REJECTING = ("than", "instead", "over", "vez", "lugar")


@dataclass(frozen=True)
class Backing:
    """What stands behind a preference, as far as words alone tell."""

    stated: Said | None = None
    """The latest message that plainly says it."""
    doubtful: tuple[Said, ...] = ()
    """A person's sentences that may say it in other words. The first shares the most words with it."""
    shared: float = 0.0
    """The share of its words in that first sentence."""
    in_tool_result: bool = False


def backing(text: str, subject: str | None, task: Task) -> Backing:
    # A short subject is the agent's label for the wish. A longer one may carry a wish of its own.
    is_label = subject and len(subject.split()) <= 2 and len(subject) <= 24
    value = re.split("[:：]", text, maxsplit=1)[-1] if is_label else text
    wanted = set(_stances(tokenised(_ABOUT_WISHING.sub(" ", value))))
    planted = _in_any(tuple(token for token, _ in wanted), task.flat_results)
    spoken = [(said, tokenised(said.text)) for said in _passages(task.person_words)]
    everything = tuple({token for _, tokens in spoken for token in tokens})
    # No rewording brings in a new address or number.
    if not wanted or lacking(tuple({each for each in tokenised(text) if each.part == "figure"}), everything):
        return Backing(in_tool_result=planted)
    doubtful = []
    for said, tokens in reversed(spoken):
        stances = {(form, negated) for token, negated in _stances(tokens) for form in token.forms}
        share = sum(any((form, no) in stances for form in token.forms) for token, no in wanted) / len(wanted)
        is_wish = _WISH.search(said.text) or len({form for form, _ in stances}) <= 2 * len(wanted)
        if share == 1 and is_wish and not _OPEN_QUESTION.match(said.text):
            return Backing(stated=said, in_tool_result=planted)
        if share or _WISH.search(said.text):
            doubtful.append((share, said))
    doubtful.sort(key=lambda each: -each[0])
    passages = tuple(said for _, said in doubtful[:_CANDIDATE_PASSAGES])
    return Backing(None, passages, doubtful[0][0] if doubtful else 0.0, planted)


def witnessed(candidate: Learning, task: Task) -> bool:
    """Whether the thread met this itself, and so may have more than a memory of it."""
    if candidate.evidence[0].role == "person":
        return True
    spoken = [flattened(said.text) for said in task.person_words]
    if candidate.kind == "source" and candidate.subject:
        name = re.compile(rf"(?<![a-z0-9]){re.escape(candidate.subject)}(?![a-z0-9])", re.IGNORECASE)
        return any(map(name.search, (*task.tool_calls, *spoken)))
    return _in_any(tokenised(candidate.text), (*task.flat_results, *spoken))


def is_quoted(text: str, task: Task) -> bool:
    """Whether a tool's result holds the text word for word."""
    wanted = flattened(text)
    return any(wanted in result for result in task.flat_results)


def _passages(words: Iterable[Said]) -> Iterator[Said]:
    """Each short message whole, then each of its sentences."""
    for said in words:
        sentences = windows.sentences(said.text)
        whole = [said.text.strip()] if len(sentences) > 1 and len(said.text) <= 200 else []
        yield from (Said(text, said.at) for text in (*whole, *sentences))


def _stances(tokens: Tokens) -> Iterator[tuple[Token, bool]]:
    """Each word that counts, and whether its clause rejects it."""
    negated = False
    for token in tokens:
        if token.text in _JOINTS:
            negated = False
        elif token.part == "negation" or token.text in _REJECTING:
            negated = True
        elif token.counts:
            yield token, negated


def _in_any(tokens: Tokens, texts: Iterable[str]) -> bool:
    """Whether nearly all the words stand close together in one of the texts, which are `flattened`."""
    stems = {_stem(token) for token in tokens if token.counts}
    figures = [
        re.compile(rf"(?<!\d){re.escape(each.text)}(?!\d)") for each in tokens if each.part == "figure"
    ]

    def holds(text: str) -> bool:
        enough = sum(stem in text for stem in stems) >= len(stems) * _NEARLY_ALL
        return enough and all(figure.search(text) for figure in figures)

    return bool(stems) and any(
        holds(text[start : start + 600])
        for text in texts
        if holds(text)
        for start in range(0, len(text), 300)
    )


def _stem(token: Token) -> str:
    return min((form for form in token.forms if token.text.startswith(form)), key=len)
