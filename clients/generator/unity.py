"""Unity leaves out any file of a fetched package that has no .meta file beside it."""

import uuid
from pathlib import Path


def write_meta_files(package: Path) -> None:
    for stale in package.glob("Runtime/*.meta"):
        stale.unlink()
    visible = [*package.glob("*"), *package.glob("Runtime/*")]
    for path in visible:
        if path.name.endswith(("~", ".meta")) or path.name.startswith("."):
            continue
        guid = uuid.uuid5(uuid.NAMESPACE_URL, f"orrery/{path.as_posix()}").hex
        folder = "folderAsset: yes\n" if path.is_dir() else ""
        text = f"fileFormatVersion: 2\nguid: {guid}\n{folder}"
        path.with_name(f"{path.name}.meta").write_text(text)
