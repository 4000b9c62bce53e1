"""Turns a saved image into the archive that MELT loads."""

import io
import json
import tarfile
from pathlib import Path, PurePosixPath
from typing import Any

from ontolink.base.errors import OutputError
from ontolink.base.files import open_output


def _read_json(archive: tarfile.TarFile, name: str) -> Any:
    member = archive.extractfile(name) if name in archive.getnames() else None
    if member is None:
        raise OutputError(f"the saved image has no {name}")
    return json.load(member)


def _check(config: dict[str, Any]) -> None:
    settings = config.get("config", {})
    demands = {
        "be for linux/amd64": (config.get("os"), config.get("architecture")) == ("linux", "amd64"),
        "expose port 8080 and no other": list(settings.get("ExposedPorts") or ()) == ["8080/tcp"],
        "have a default command": bool(settings.get("Cmd")),
        "run as another user than root": settings.get("User", "").partition(":")[0] not in ("", "0", "root"),
    }
    if unmet := [demand for demand, is_met in demands.items() if not is_met]:
        raise OutputError(f"the image must {' and '.join(unmet)}")


def write_submission(saved: Path, submission: Path, image: str) -> None:
    """Check an image, and write it with exactly one name.

    MELT takes the name from the first key of the entry "repositories", which Docker may omit and buildah fills
    with two names, and it assumes the tag "latest".
    """
    with tarfile.open(saved) as archive:
        manifest, *others = _read_json(archive, "manifest.json")
        if others:
            raise OutputError("the archive must hold one image")
        _check(_read_json(archive, manifest["Config"]))
        top_layer = PurePosixPath(manifest["Layers"][-1])
        layer_id = top_layer.parent.name if top_layer.name == "layer.tar" else top_layer.stem
        replaced = {
            "repositories": {image: {"latest": layer_id}},
            "manifest.json": [manifest | {"RepoTags": [f"{image}:latest"]}],
        }
        with open_output(submission) as file, tarfile.open(fileobj=file, mode="w|") as output:
            # MELT reads from the start until it finds the name.
            for name, content in replaced.items():
                entry, encoded = tarfile.TarInfo(name), json.dumps(content).encode()
                entry.size = len(encoded)
                output.addfile(entry, io.BytesIO(encoded))
            for member in archive:
                if member.name not in replaced:
                    output.addfile(member, archive.extractfile(member) if member.isfile() else None)
