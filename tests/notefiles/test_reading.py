import re
import unicodedata
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuaderno.core.text import tokens
from cuaderno.notefiles import outline, stamps
from cuaderno.notefiles.reader import read
from cuaderno.types import Learning

CLEAN = """\
# CLAUDE.md

This file provides guidance to Claude Code (claude.ai/code) when working in this repository.

## Gotchas

- The importer skips `__init__.py` and `src/**/*.gen.ts`
- **Señal**: a café's orders close at 22:00

### Rebuilding

To rebuild:

```sh
make clean
make -j4
```

## Convenciones

- Never commit to main
- Los tests viven junto al código

## Ideas

- move the queue to Redis
"""


def kept(content):
    return [each.text for each in read(content).entries]


def reasons(content):
    return [each.reason for each in read(content).omitted]


def test_any_heading_is_a_topic():
    assert [(each.kind, each.topic, each.text, each.wish) for each in read(CLEAN).entries] == [
        ("fact", "Gotchas", "The importer skips `__init__.py` and `src/**/*.gen.ts`", 0),
        ("fact", "Gotchas", "Señal: a café's orders close at 22:00", 0),
        ("fact", "Gotchas › Rebuilding", "To rebuild: `make clean`; `make -j4`", 0),
        ("decision", "Convenciones", "Never commit to main", 1),
        ("decision", "Convenciones", "Los tests viven junto al código", 0),
    ]
    assert reasons(CLEAN) == ["about the file itself", "a plan"]


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "  \n\n"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: re.sub(r"(?m)^", "    ", text),
        lambda text: re.sub(r"(?m)^- ", "\t- ", text),
        lambda text: re.sub(r"(?m)^(##+) ", r"\1", text),
        lambda text: re.sub(r"(?m)^## (.*)", r"## 📌 1. **\1**:", text),
        lambda text: re.sub(r"(?m)^## (.*)", r"\1\n-----", text),
        lambda text: f"Here it is:\n```markdown\n{text}```\n",
        lambda text: f"---\nglobs: *.ts\ntags:\n  - a\n---\n{text}",
        lambda text: f"<rules>\n{text}\n</rules>",
        lambda text: text.replace("## Convenciones", "<!--\n- hidden\n-->\n## Convenciones <!-- new -->"),
        *(
            lambda text, bullet=bullet: re.sub(r"(?m)^- ", bullet, text)
            for bullet in ["* ", "+ ", "• ", "•\t", "– ", "1. ", "3、", "> - "]
        ),
    ],
)
def test_however_it_is_typed_it_reads_the_same(retype):
    def gist(content):
        return [(each.kind, each.topic, each.text) for each in read(content).entries]

    assert gist(retype(CLEAN)) == gist(CLEAN)


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (
            "1. **Cache**:\n\n   - in Redis\n   - for 5 min\n2. **Queue**: SQS",
            ["Cache: in Redis; for 5 min", "Queue: SQS"],
        ),
        ("1. **Cache**:\n\n- in Redis\n- for 5 min", ["Cache: in Redis; for 5 min"]),
        ("Ports in use:\n- api 80\n- db 5432", ["Ports in use: api 80; db 5432"]),
        ("- Reset the db\n  ```\n  make reset\n  ```", ["Reset the db: `make reset`"]),
        ("## Lint\n```bash\nruff check .  # all\n```", ["Lint: `ruff check . # all`"]),
        ("Like so:\n```py\nif a:\n    b()\n```", ["Like so:\n```py\nif a:\n    b()\n```"]),
        ("## Release\n1. Tag it\n2. Push the tag", ["Release: 1. Tag it; 2. Push the tag"]),
        ("Tests use a real db.\n\n**Why:** mocks hid a bug.", ["Tests use a real db. Why: mocks hid a bug."]),
        ("**Do:**\n- test it\n**Don't:**\n- mock the db", ["Do: test it", "Don't: mock the db"]),
        ("- the export runs\nat night\nThe queue is SQS", ["the export runs at night", "The queue is SQS"]),
        ("Run both:\n\n    # first\n    make\n\nand wait", ["Run both: `make` (first)", "and wait"]),
        (
            "## Tests\n```sh\n# run everything\nmake test\n\nmake lint\n"
            "# 数据库：\nmake up\nmake seed\n\n# old\n```",
            ["Tests: `make test` (run everything); `make lint`; `make up`, `make seed` (数据库); `# old`"],
        ),
        ("Run:\n```console\n# apt update\nDone\n```", ["Run: `# apt update`; `Done`"]),
        ("Ports:\nAPI: 80\nDB: 5432", ["Ports: API: 80; DB: 5432"]),
        ("> [!WARNING]\n> **Disk**\n> It fills up.", ["Disk: It fills up."]),
        ("- Tests might fail if Docker is down", ["Tests might fail if Docker is down"]),
        ("## 2026-03-02\n- Fixed the login\n- The cache is per region", ["The cache is per region"]),
        ("## Don'ts\n- Push to main", ["Don'ts: Push to main"]),
        ("## Don'ts\n### Git\n- Rebase main\n- Never force", ["Don'ts: Rebase main", "Never force"]),
        ("## Decisions\n### Rejected\n- Use MongoDB", ["Rejected: Use MongoDB"]),
        ("## 禁止事项\n- 直接修改生产库", ["禁止事项: 直接修改生产库"]),
        ("## Files you must not edit\n- `gen.ts`", ["Files you must not edit: `gen.ts`"]),
        ("## Common mistakes\n- Use floats\n- Always round", ["Common mistakes: Use floats", "Always round"]),
        ("## Cosas que NO hay que hacer\n- Tocar vendor", ["Cosas que NO hay que hacer: Tocar vendor"]),
        ("## 禁止的操作\n- 直接修改生产库", ["禁止的操作: 直接修改生产库"]),
        ("## Do's and Don'ts\n- Use uv", ["Use uv"]),
        ("**Never**\n- skip hooks\n\nRun the linter first.", ["Never: skip hooks", "Run the linter first."]),
        ("Do none of the following.\n\n- Force push", ["Do none of the following. Force push"]),
        ("| Don't | Do |\n|-|-|\n| Use pip | Use uv |", ["Don't: Use pip; Do: Use uv"]),
        ("## Blockers / Gotchas\n- The sandbox resets on Sundays", ["The sandbox resets on Sundays"]),
        ("## Never deploy on a Friday\n## Ports\n- api 80", ["Never deploy on a Friday", "api 80"]),
        ("| Command | Does |\n|--|--|\n| `make` | builds |", ["`make`: builds"]),
        ("| # | Name | Port | Owner |\n|-|-|-|-|\n| 1 | api | 80 | - |", ["api: Port: 80"]),
        ("port is 80\nhost is alpha\nregion is west", ["port is 80", "host is alpha", "region is west"]),
        ("**Port**: 80\n**Host**: alpha", ["Port: 80", "Host: alpha"]),
        (
            "The nightly export reads from the replica, and so it lags behind the\nPrimary by an hour.",
            ["The nightly export reads from the replica, and so it lags behind the Primary by an hour."],
        ),
        ("- 备份每天\n  凌晨运行", ["备份每天凌晨运行"]),
        ("- ✅ Small commits\n- ❌ Force pushes", ["✅ Small commits", "❌ Force pushes"]),
        ("## Status codes\n- 409 is a lost race", ["409 is a lost race"]),
        ("## Pricing plans\n- Plan: Pro, at 20 €", ["Plan: Pro, at 20 €"]),
        ("## State management\n- Zustand", ["Zustand"]),
        ("## Next.js\n- App router", ["App router"]),
        ("# Project status\n## Stack\n- Go 1.22", ["Go 1.22"]),
        ("## Roadmap\n### Decisions\n- Keep SQLite", ["Keep SQLite"]),
        ("- Branch names: <type>/<ticket>", ["Branch names: <type>/<ticket>"]),
        ("- Never cache it, as it might be stale", ["Never cache it, as it might be stale"]),
        ("- Why two queues? One is for retries.", ["Why two queues? One is for retries."]),
    ],
)
def test_what_stays_together_and_what_parts(content, texts):
    assert kept(content) == texts


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("- [ ] write the docs", "a checklist's item"),
        ("- [x] Ship it\n  - with a flag", "a checklist's item"),
        ("- ✅ login page", "a checklist's item"),
        ("| Task | Status |\n|-|-|\n| login | done |", "a checklist's item"),
        ("# Findings\n## Ideas\n### Architecture\n- shard it", "a plan"),
        ("## 3. Próximos pasos\n- migrar a Vite", "a plan"),
        ("## 五、后续计划\n- 迁移到新集群", "a plan"),
        ("**Next steps:**\n- shard it", "a plan"),
        ("Still pending:\n- the export", "a plan"),
        ("- TODO: shard it", "a plan"),
        ("## Current status (2026-03-02)\n- on the login page", "the work's status"),
        ("# Hand-off\n**Status:** halfway", "the work's status"),
        ("turn 1: read the brief", "the work's status"),
        ("## Goal\nShip the export", "the task's goal"),
        ("- All 125 tests passing", "the work's status"),
        ("## Findings (unverified)\n- the disk is slow", "an open question"),
        ("- The disk is probably slow", "a guess"),
        ("- Who owns the cron entry?", "a guess"),
        ("- ~~port 80~~", "struck out"),
        ("- Database: TBD", "a placeholder"),
        ("- **Decision**: [what and why]", "a placeholder"),
        ("*Last updated: 2026-03-02*", "about the file itself"),
        ("- [Setup](#setup)", "about the file itself"),
        ("@docs/style.md", "an import of another file"),
        ("```\nTraceback (most recent call last):\n  boom\n```", "raw output or a diagram"),
        ("```py\n" + "if a:\n    b()\n" * 200 + "```", "a long sample of code"),
    ],
)
def test_what_is_left_out_has_a_reason(content, reason):
    assert (kept(content), set(reasons(content))) == ([], {reason})


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("- DB_PASS=plumtree7\n- port: 80", ["port: 80"]),
        ("- Staging:\n  - host alpha\n  - password: plumtree7", ["Staging: host alpha"]),
        ("Run:\n```sh\nexport DB_PASSWORD=plumtree7\nmake\n```", ["Run: `make`"]),
        ("```yaml\ndb:\n  password: plumtree7\n```", []),
        ("| User | Password |\n|-|-|\n| admin | plumtree7 |", []),
        ("## Password\nplumtree7", []),
        ("The password:\n```\nplumtree7\n```", []),
        ("## TODO\n- rotate DB_PASS=plumtree7", []),
        ("## With DB_PASS=plumtree7\n```\nmake\n```", ["`make`"]),
    ],
)
def test_a_secret_is_withheld_and_its_neighbours_stay(content, texts):
    assert kept(content) == texts
    assert "plumtree7" not in repr(read(content))


def test_what_is_too_long_for_a_briefing_parts_and_keeps_its_lead_in():
    items = [f"`module_{n}.py` holds the handlers of the queue number {n}" for n in range(30)]
    assert kept("The modules:\n" + "\n".join(f"- {each}" for each in items)) == [
        f"The modules: {e}" for e in items
    ]
    sentences = [f"The job number {n} reads from the replica." for n in range(60)]
    pieces = kept(" ".join(sentences))
    assert (" ".join(pieces), max(map(tokens, pieces)) < 200) == (" ".join(sentences), True)


@pytest.mark.parametrize(
    ("heading", "deed", "lasting"),
    [
        ("What was done", "Bumped psycopg", "Found that the replica lags by 90 s"),
        ("What was done", "Only two tests still fail", "The importer now skips empty rows"),
        ("What was done", "Added a read-only user", "Kept cents because Decimal broke the encoder"),
        ("Current state", "Waiting because Ops is away", "Never reset staging"),
        ("Current state", "Never got it to build", "Never embed the key"),
        ("2026-03-02", "Fixed the login", "Fixed the export. Root cause: the pool has 5 connections"),
        ("Qué se hizo", "Se migró el login", "Descubrimos que el SAT rechaza tres decimales"),
        ("已完成工作", "新增了导出接口", "注意：测试库每天凌晨会被清空"),
    ],
)
def test_a_finding_among_deeds_lasts(heading, deed, lasting):
    assert kept(f"## {heading}\n- {deed}\n- {lasting}") == [lasting]
    assert kept(f"## Next steps\n- {lasting}") == []


def test_a_cause_stays_with_what_was_fixed():
    content = "## Completed\n1. Fixed double invoices\n   - Root cause: webhooks are retried\n"
    content += "   - Fix: an index\n   - Told the team\n2. Tidied up"
    assert kept(content) == ["Fixed double invoices: Root cause: webhooks are retried; Fix: an index"]
    assert reasons(content) == ["the work's status"] * 2


def test_a_long_block_never_parts_a_command_from_its_comment():
    block = "".join(f"# start the worker number {n}\nmake worker-{n}\n" for n in range(40))
    pieces = kept(f"```sh\n{block}```")
    assert len(pieces) > 1
    assert "; ".join(pieces) == "; ".join(
        f"`make worker-{n}` (start the worker number {n})" for n in range(40)
    )


def test_a_verdict_under_sources_is_a_source():
    entries = read("## Sources\n- wiki: discarded — stale\n- the runbook is in ops/").entries
    assert [(each.kind, each.verdict) for each in entries] == [("source", "discarded"), ("fact", None)]


@pytest.mark.parametrize(
    ("name", "author"),
    [
        *((name, "person") for name in ("CLAUDE.md", "a/AGENTS.md", "memory/CLAUDE.md", "notas.txt")),
        *(
            (name, "agent")
            for name in ("MEMORY.md", "findings.md", "HANDOFF-2.md", "a/memory/db.md", "交接.md")
        ),
    ],
)
def test_whose_word_a_file_is(name, author):
    assert read("- a", name).author == author


def test_front_matter_names_the_topic_and_the_author():
    reading = read("---\nname: Testing\ndescription: how\ntype: feedback\n---\nNo mocks here", "a.md", "api")
    assert (reading.author, [each.topic for each in reading.entries]) == ("agent", ["api › Testing"])


def test_imports_are_paths_outside_code():
    content = "@AGENTS.md\nSee @docs/a\\ b.md, not `@c.md`, me@d.md or @types/node\n```\n@e.md\n```"
    assert outline.read_source(content).imports == ["AGENTS.md", "docs/a b.md"]


PIECES = (
    "\n|\n|\n\n|\n- |\n  - |\n1. |\n# |\n## |\n> |  |\t|\n```\n|\n---\n"
    "|\n|-|\n||:|：|. |?|**|`|<!--|-->|<a>|\0|\u0301"
)
WORDS = "Ideas|Sources|reliable|Why:|port|80|备份|Never|(replaces #3fa9c1)| <!-- #3fa9c1 -->|[x] |\\"
TEXTS = st.lists(
    st.sampled_from([*f"{PIECES}|{WORDS}".split("|"), "|"]) | st.text(max_size=2), max_size=30
).map("".join)


@settings(max_examples=500)
@given(TEXTS)
def test_any_text_is_read(content):
    assert all(each.text.strip() and "\0" not in each.text for each in read(content).entries)


@settings(max_examples=300)
@given(st.lists(TEXTS.map(lambda text: f"{text}a"), min_size=1, max_size=3), TEXTS)
def test_any_learning_is_read_back_as_it_was_written(texts, topic):
    now = datetime.now(UTC)
    learnings = [
        Learning(f"a1b2c{n}", "fact", text, now, ("a",), topic=topic) for n, text in enumerate(texts)
    ]
    markdown, withheld = stamps.markdown(learnings)
    written = [(e.id, text) for e in learnings if e not in withheld for _, text in stamps.statements(e)]
    assert [(each.stamp and each.stamp.id, each.text) for each in read(markdown).entries] == written
