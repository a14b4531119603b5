"""Holds TOML files against a JSON Schema, and prints each fault. The schema is the first argument."""

import json
import sys
import tomllib
from pathlib import Path

from jsonschema import Draft7Validator

schema = json.loads(Path(sys.argv[1]).read_text())
Draft7Validator.check_schema(schema)
for name in sys.argv[2:]:
    for error in Draft7Validator(schema).iter_errors(
        tomllib.loads(Path(name).read_text())
    ):
        print(f"{name}: {error.json_path}: {error.message}")
