"""Run this in clients/, as clients/generate does."""

import json
from pathlib import Path

from . import csharp, gdscript, typescript, unity
from .schema import read_protocol

protocol = read_protocol(json.loads(Path("schema.json").read_text("utf-8")))
files = {
    "typescript/src/wire.ts": typescript.generate(protocol),
    "csharp/Runtime/Wire.g.cs": csharp.generate(protocol),
    "godot/addons/orrery/wire.gd": gdscript.generate(protocol),
}
for path, text in files.items():
    Path(path).write_text(text, "utf-8")
unity.write_meta_files(Path("csharp"))
