"""How the rule-based model judges a document, and makes a section from its sentences."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from cuaderno.language.analyser import terms
from cuaderno.types import Verdict

_OUTDATED = re.compile(r"superseded|rejected|withdrawn|deprecated|obsolet|outdated|废弃|过时", re.IGNORECASE)
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<!vs\.) (?=[A-ZÁÉÍÓÚ¿`\"])|(?<=[。！？])"
)
_LEANS_BACK = re.compile(
    r"(?:However|Also|But|And|So|Thus|Therefore|Otherwise|Instead|See|Note|For example|In addition)\b"
)
_PASSING, _ENOUGH = 0.1, 10
"""A mention in passing is in a smaller share of the passages, and in fewer, than these."""
NOTHING = "No current document in the library covers this."


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str
    outdated: bool = False


def judge(readings: Mapping[str, str]) -> dict[str, Judgement]:
    """A verdict on each document. A passing mention will do only while there is nothing better."""
    judged: dict[str, Judgement] = {}
    for name, text in readings.items():
        status = "".join(re.findall(r"^Status: (.*)", text, re.MULTILINE)[:1])
        counts = re.search(r"^On the topic: (\d+) of (\d+)", text, re.MULTILINE)
        found, total = (int(counts[1]), int(counts[2])) if counts else (0, 0)
        have_one = any(each.verdict == "reliable" for each in judged.values())
        if _OUTDATED.search(status):
            judged[name] = Judgement("discarded", status[0].lower() + status[1:], outdated=True)
        elif not sentences(text):
            judged[name] = Judgement("discarded", "has no sentence to quote on it")
        elif have_one and found < min(total * _PASSING, _ENOUGH):
            judged[name] = Judgement("discarded", "mentions it only in passing")
        else:
            judged[name] = Judgement("reliable", f"{found} of {total} passages are on it")
    return judged


def sentences(reading: str) -> list[list[str]]:
    """The whole sentences of each passage that was read."""
    passages = (_SENTENCE_END.split(text) for text in re.findall(r"^> (.+)", reading, re.MULTILINE))
    return [whole for some in passages if (whole := [_closed(each) for each in some if _stands_alone(each)])]


def _stands_alone(sentence: str) -> bool:
    if sentence.endswith(":"):  # It leads into code or a list, which isn't quoted.
        return len(sentence) >= 70 and not re.search(
            r"follow|below|example|like|\b(?:is|are|to|as):", sentence
        )
    return sentence.endswith((".", "。", "!", "！")) and len(sentence.encode()) >= 20


def _closed(sentence: str) -> str:
    return f"{sentence[:-1]}." if sentence.endswith(":") else sentence


def section(topic: str, readings: Mapping[str, str], *, bullets: bool) -> str:
    wanted, used, pieces = set(terms(topic)), set(), []
    for name, judgement in judge(readings).items():
        quotes = []
        for position, passage in enumerate(
            sentences(readings[name]) if judgement.verdict == "reliable" else []
        ):
            # From the first sentence on the topic. A document's first passage may lead up to it.
            starts = [n for n, s in enumerate(passage) if wanted & set(terms(s)) and not _LEANS_BACK.match(s)]
            leads_up = position == 0 and not _LEANS_BACK.match(passage[0]) and min(starts, default=0) < 2
            start = 0 if leads_up else min(starts, default=len(passage))
            quote = [each for each in passage[start : start + (1 if bullets else 2)] if each not in used]
            used.update(quote)
            quotes += [" ".join(quote)] if quote else []
        if bullets:
            pieces += [f"- {quote} [{name}]" for quote in quotes[:2]]
        elif quotes:
            pieces.append(f"{' … '.join(quotes)} [{name}]")
    return ("\n" if bullets else "\n\n").join(pieces) or NOTHING


def finding(text: str) -> str | None:
    """A section's first sentence and its citation, to keep as a fact."""
    cited = re.match(r"(?:- )?(.+) (\[[^\]]+\])$", text, re.MULTILINE)
    if not cited:
        return None
    first = _SENTENCE_END.split(cited[1].partition(" … ")[0])[0]
    return f"{first} {cited[2]}" if len(first) <= 240 else None
