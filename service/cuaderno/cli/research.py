"""Commands that run Magallanes: demo and research."""

import hashlib
import itertools
import re
from pathlib import Path
from typing import Annotated

import typer

import cuaderno
from cuaderno.cli.options import DEFAULT_SCOPE, JsonOption, ScopeOption, labels_of
from cuaderno.cli.output import err, out, print_json, print_table, say
from cuaderno.core.errors import CuadernoError, InvalidInput
from cuaderno.core.text import storable

_STEPS = 2_000
"""A model that never ends stops here, before its bill does."""


def demo(as_json: JsonOption = False) -> None:
    """Watch an agent survive compaction and a kill, on a throwaway database. Needs no key."""
    from cuaderno.magallanes.demo import run_demo

    console = err if as_json else out
    outcome = run_demo(
        lambda line: say(line, console=console), lambda line: say(f"\n{line}", "bold", console)
    )
    if as_json:
        return print_json(outcome)
    rows = {
        "Documents read twice for a section": "documents_read_twice",
        "Sections written twice": "sections_written_twice",
        "Sections missing": "sections_missing",
        "Model calls": "model_calls",
    }
    tallies = (outcome.with_notebook, outcome.without_notebook)
    say("")
    print_table(
        ["Counted from this run", "With a notebook", "Without"],
        [(label, *(getattr(tally, field) for tally in tallies)) for label, field in rows.items()],
    )


def research(
    brief: Annotated[str, typer.Argument(help='What to research, such as "Packaging: wheels; lock files".')],
    docs: Annotated[Path, typer.Option(help="A folder of .txt, .md and .rst files.")],
    model: Annotated[
        str | None, typer.Option(help="provider:name. Default: rules, which are no LLM.")
    ] = None,
    output: Annotated[Path | None, typer.Option(help="The report's file. Default: THREAD.md here.")] = None,
    thread: Annotated[
        str | None, typer.Option(help="Default: a name made from the brief and the folder.")
    ] = None,
    compact_at: Annotated[int, typer.Option(min=1, help="The context's limit, in tokens.")] = 20_000,
    scope: ScopeOption = DEFAULT_SCOPE,
    as_json: JsonOption = False,
) -> None:
    """Write a report that cites a folder's documents. If it is killed, the same command resumes."""
    from langgraph.errors import GraphRecursionError

    from cuaderno.magallanes import agent
    from cuaderno.magallanes.agent import Narrator, Watcher
    from cuaderno.magallanes.library import REPORT_MARK, Library, from_folder
    from cuaderno.magallanes.rules import read_brief, title_of

    brief, labels = storable(brief), labels_of(scope)
    title = title_of(brief) if model else read_brief(brief).goal
    if output and (output.is_dir() or not output.parent.is_dir()):
        raise InvalidInput(f"Can't write the report to {output}: give a file in a folder that exists.")
    chat_model = agent.chat_model(model)
    with err.status("Reading the documents"):
        library = Library(from_folder(docs))
    name = thread or _thread_name(title, f"{brief}\n{docs.resolve()}\n{model}")

    with cuaderno.Cuaderno() as memory:
        task = memory.scope(*labels).thread(name)
        opening = {"new": "Starting", "finished": "Finished earlier (a new --thread starts afresh):"}
        doing = opening.get(task.status, "Resuming")
        say(f"{doing} the thread {name}, over {len(library.documents)} documents.", console=err)
        if model is None:
            say(agent.NO_LLM, "dim", err)
        graph = agent.magallanes(memory, library, chat_model, memory.middleware(compact_at=compact_at))
        watcher = Watcher(Narrator(lambda line: say(line, console=err)))
        try:
            state = task.run(
                graph, brief, finish=True, config={"callbacks": [watcher], "recursion_limit": _STEPS}
            )
        except GraphRecursionError as error:
            raise CuadernoError(
                f"The run reached its limit of {_STEPS:,} steps. The same command goes on from there."
            ) from error
        except Exception as error:
            if model is None or isinstance(error, CuadernoError):
                raise
            raise CuadernoError(
                f"{model} failed: {error}\nThe same command resumes from the last step."
            ) from error
    if not state.get("sections"):
        raise CuadernoError(f"The model wrote no section. It said: {state['messages'][-1].text:.500}")

    text = agent.report(title, state["sections"], library, model)
    file = _saved(text, output, name)
    if as_json:
        return print_json({"thread": name, "file": str(file), "report": text})
    say(text.replace(REPORT_MARK, "").rstrip())
    say(f"\nThe report is in {file}", "bold", err)


def _thread_name(title: str, identity: str) -> str:
    words = "-".join(re.findall(r"\w+", title.lower())[:5])[:40]
    return f"{words or 'report'}-{hashlib.sha256(storable(identity).encode()).hexdigest()[:6]}"


def _saved(text: str, output: Path | None, name: str) -> Path:
    """With no `output`, a file that says anything else, such as an edited report, is left alone."""
    stem = re.sub(r"[^\w-]", "_", name)[:60]
    names = (Path(f"{stem}{f'-{number}' if number > 1 else ''}.md") for number in itertools.count(1))
    try:
        file = output or next(
            each for each in names if not each.exists() or each.read_bytes() == text.encode()
        )
        file.write_bytes(text.encode())
    except OSError as error:
        raise InvalidInput(
            f"Can't write {error.filename}: {error.strerror}. The work is saved; run it again with --output."
        ) from None
    return file
