"""Take the metadata from the full project, less what only local models need."""

import re
import tomllib
from pathlib import Path

from hatchling.metadata.plugin.interface import MetadataHookInterface

LOCAL = {"onnx", "onnxruntime", "sentence-transformers", "tokenizers"}


class WithoutLocalModels(MetadataHookInterface):
    def update(self, metadata):
        full = tomllib.loads((Path(self.root).parent / "pyproject.toml").read_text("utf-8"))["project"]
        full["dependencies"] = [
            each for each in full["dependencies"] if re.match(r"[\w.-]+", each)[0] not in LOCAL
        ]
        del full["optional-dependencies"]["dev"]
        metadata.update({name: full[name] for name in metadata["dynamic"]})
