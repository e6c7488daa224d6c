"""Run the speed benchmarks on one Postgres, each in a process and a database of its own, and plot them.

python -m benchmarks.speed [NAME ...] [--plot FILE]
"""

import argparse
import multiprocessing
import os
import platform
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psycopg
from psycopg.conninfo import make_conninfo

from benchmarks.recall.common import throwaway_database
from benchmarks.speed.common import measured, print_figures
from benchmarks.speed.plot import plot

NAMES = (
    "models",
    "search",
    "steps",
    "floors",
    "startup",
    "hook",
    "clients",
    "fleet",
    "growth",
    "conversations",
    "client",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(NAMES)}; by default all")
    parser.add_argument("--plot", type=Path, help="draw the ratios that have a goal into this PNG file")
    options, figures = parser.parse_args(), []
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"there is no benchmark {unknown.pop()}")
    with throwaway_database() as server, psycopg.connect(server, autocommit=True) as admin:
        postgres = admin.info.parameter_status("server_version")
        print(f"{os.cpu_count()} {platform.machine()} cores, Postgres {postgres}\n")
        for name in options.names or NAMES:
            admin.execute(f"CREATE DATABASE {name}")
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                found = process.submit(measured, name, make_conninfo(server, dbname=name)).result()
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
            print(f"## {name}\n")
            print_figures(found)
            figures += found
    if options.plot:
        plot(figures, options.plot)


if __name__ == "__main__":
    main()
