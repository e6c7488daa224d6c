"""The wheel, in a new environment outside the checkout that has no `cuaderno`, against a real server."""

import os
import subprocess

from benchmarks.speed.client import install, megabytes

PROGRAM = """
import asyncio, importlib.resources, importlib.util, sys
import cuaderno_client

assert importlib.util.find_spec("cuaderno") is None and cuaderno_client.__file__.startswith(sys.prefix)
assert importlib.resources.files(cuaderno_client).joinpath("py.typed").is_file()
scope = cuaderno_client.Client().scope()
thread = scope.thread("export")
thread.record([("user", "Why is the export slow?")])
thread.write_notes("## Facts\\n- export time: 47 minutes")
thread.finish()
print(asyncio.run(scope.arecall("export time"))[0].text)
"""


def test_it_is_small_and_works_alone(tmp_path, address, token, tenant):
    python = install(tmp_path / "a new environment")
    environment = os.environ | {"CUADERNO_URL": address, "CUADERNO_TOKEN": token}
    done = subprocess.run(
        [python, "-I", "-c", PROGRAM], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("export time: 47 minutes\n", "")
    assert tenant.thread("export").status == "finished"
    assert megabytes(python.parents[1]) < 15
