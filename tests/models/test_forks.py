"""A forked child that opens its own Cuaderno, whatever its parent's threads were doing with the models."""

import subprocess
import sys

from tests.models.test_exports import embedder

FORK = """
def in_a_child(work):
    if not (pid := os.fork()):
        signal.alarm(120)
        work()
        os._exit(0)
    assert os.waitpid(pid, 0)[1] == 0
"""


def run(script, *arguments):
    subprocess.run([sys.executable, "-c", f"import os, signal, sys\n{FORK}{script}", *arguments], check=True)


def test_while_the_parent_embeds_and_compares(url):
    script = """
import asyncio, itertools, threading
from cuaderno import Cuaderno
from cuaderno.models.cross_encoders import shared_nli

def keep_busy(name):
    for number in itertools.count():
        shared_nli.infer(f"The {name} shop closes at {number}.", "The shop never closes.")
        used.set()

def child():
    with Cuaderno(sys.argv[1]) as own:
        scope = own.scope("child")
        first = scope.remember("The nightly backup is stored in Frankfurt")
        second = asyncio.run(scope.aremember("The backup that runs nightly is kept in Frankfurt"))
        assert second.id == first.id
        assert scope.recall("backup")

parent, used = Cuaderno(sys.argv[1]).scope("parent"), threading.Event()
asyncio.run(parent.aremember("The ferry leaves at six"))
for name in "abc":
    threading.Thread(target=keep_busy, args=[name], daemon=True).start()
used.wait()
in_a_child(child)
assert parent.recall("ferry")
os._exit(0)
"""
    run(script, url)


def test_after_the_parent_has_run_a_model_on_torchs_threads(tmp_path):
    script = """
import torch
from cuaderno.models import originals
from cuaderno.models.runtime import Original

def embed():
    model = originals.load("SentenceTransformer", sys.argv[1], "embedder")
    Original("SentenceTransformer", model).run("document", [("harbour " * 100,)] * 64)

torch.set_num_threads(2)
embed()
with originals._loading:
    in_a_child(embed)
"""
    run(script, embedder(tmp_path))
