"""`cuaderno-client` in a new environment: its size with all that it brings, and the time of its import.

The size is what the install adds to site-packages, compiled files included.
"""

import statistics
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterable
from pathlib import Path

from benchmarks.speed.common import Figure, print_figures

ROOT = Path(__file__).parents[2]
_TIMED = """import time
start = time.perf_counter()
import cuaderno_client
print(time.perf_counter() - start)"""


def install(place: Path) -> Path:
    """Build the wheel, and install it in a new environment. Returns that one's Python."""
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", place / "dist"]
    subprocess.run(build, cwd=ROOT / "clients/python", check=True, capture_output=True)
    venv.create(place, symlinks=True)
    python, [wheel] = place / "bin/python", (place / "dist").iterdir()
    subprocess.run([*pip, "--python", python, "install", "-c", ROOT / "constraints.txt", wheel], check=True)
    return python


def megabytes(place: Path) -> float:
    return sum(each.stat().st_size for each in place.glob("lib/*/site-packages/**/*") if each.is_file()) / 1e6


def measure(_url: str = "") -> Iterable[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        command = [install(Path(folder)), "-I", "-c", _TIMED]
        seconds = [float(subprocess.check_output(command)) for _ in range(11)]
        yield Figure(
            "`cuaderno-client` installed, with its dependencies", megabytes(Path(folder)), "MB", goal=15
        )
        yield Figure(
            "`import cuaderno_client`, median of 11 processes", statistics.median(seconds), "s", goal=0.5
        )


if __name__ == "__main__":
    print_figures(measure())
