"""Copy the errors, results and rules that the client shares with the service out of the service's source.

Run it after changing one of them. With --check, it only says whether the copies are current.
"""

import ast
import functools
import re
import subprocess
import sys
from pathlib import Path

PACKAGE = Path(__file__).parent / "cuaderno_client"
SERVICE = Path(__file__).parents[2] / "service"
NOTICE = "# Written by clients/python/generate.py from the service's source. Don't edit it.\n"
ERRORS = "cuaderno.core.errors"
RESULTS = "cuaderno.types"
RULES = {
    "cuaderno.core.labels": "Actor namespace",
    "cuaderno.core.text": "storable",
    "cuaderno.threads.address": "checked_name name_key",
    "cuaderno.transfer.exports": "writing",
    "cuaderno.server.gate": "BODY_BYTES",
    "cuaderno.server.routes": "PAGE",
}
"""By module. What these refer to comes along."""


def path_of(module: str) -> Path:
    return SERVICE / f"{module.replace('.', '/')}.py"


@functools.cache
def top_level(module: str) -> dict[str, ast.stmt]:
    """The statement that defines or imports each name."""
    found: dict[str, ast.stmt] = {}
    for node in ast.parse(path_of(module).read_text(encoding="utf-8")).body:
        match node:
            case ast.Import(names) | ast.ImportFrom(_, names):
                found |= {each.asname or each.name: node for each in names}
            case ast.ClassDef(name) | ast.FunctionDef(name):
                found[name] = node
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                found[name] = node
    return found


class Copy:
    """Definitions from many modules as one module, each after those that it needs."""

    def __init__(self) -> None:
        self.imports: set[str] = set()
        self.definitions: list[str] = []
        self._homes: dict[str, str] = {}

    def add(self, module: str, name: str) -> None:
        match node := top_level(module)[name]:
            case ast.Import():
                self.imports.add(f"import {name}")
            case ast.ImportFrom(str(source)) if source.startswith("cuaderno") and source != ERRORS:
                self.add(source, name)
            case ast.ImportFrom(str(source)):
                self.imports.add(f"from {source.replace(ERRORS, 'cuaderno_client.errors')} import {name}")
            case _ if name not in self._homes:
                self._homes[name] = module
                self.definitions.append(self._source(module, node))
            case _ if self._homes[name] != module:
                sys.exit(f"The client needs {name} from both {module} and {self._homes[name]}. Rename one.")

    def _source(self, module: str, node: ast.stmt) -> str:
        """Adds what it refers to, and turns `limits.NAME_CHARS` into `NAME_CHARS`."""
        first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
        lines = path_of(module).read_text(encoding="utf-8").splitlines()
        source = "\n".join(lines[first - 1 : node.end_lineno])
        outer = top_level(module).keys() - {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
        for each in ast.walk(node):
            match each:
                case ast.Attribute(ast.Name(owner), member) if owner in outer:
                    if inner := _our_module(module, owner):
                        self.add(inner, member)
                        source = re.sub(rf"(?<![\w.]){owner}\.{member}\b", member, source)
                case ast.Name(used, ast.Load()) if used in outer and not _our_module(module, used):
                    self.add(module, used)
        return source


def _our_module(module: str, name: str) -> str | None:
    """The module that `name` stands for in `module`, if it is one of the service's."""
    node = top_level(module).get(name)
    inner = f"{node.module}.{name}" if isinstance(node, ast.ImportFrom) else ""
    return inner if inner and path_of(inner).exists() else None


def tidied(source: str, path: Path) -> str:
    for command in (["check", "--select", "I", "--fix"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--quiet", "--stdin-filename", str(path)]
        source = subprocess.run(
            ruff, input=source, stdout=subprocess.PIPE, encoding="utf-8", check=True
        ).stdout
    return source


def files() -> dict[Path, str]:
    copy = Copy()
    for name, node in top_level(RESULTS).items():
        if isinstance(node, ast.ClassDef):
            copy.add(RESULTS, name)
    for module, names in RULES.items():
        for name in names.split():
            copy.add(module, name)
    title = '"""The results and rules that the client shares with the service."""'
    core = "\n\n".join([NOTICE + title, "\n".join(sorted(copy.imports)), *copy.definitions])
    return {
        PACKAGE / "errors.py": NOTICE + path_of(ERRORS).read_text(encoding="utf-8"),
        PACKAGE / "core.py": tidied(core, PACKAGE / "core.py"),
    }


def main() -> None:
    for path, source in files().items():
        if "--check" not in sys.argv:
            path.write_text(source, encoding="utf-8")
        elif path.read_text(encoding="utf-8") != source:
            sys.exit(f"{path} is out of date. Run: python clients/python/generate.py")


if __name__ == "__main__":
    main()
