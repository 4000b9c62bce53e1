"""Regenerates the exports that ship in the package: `python -m ontolink_server.models.ship_exports`.

They are the heads of the shipped linkers and name model. With them, a linker that needs no encoder runs without
any export.
"""

import json
import shutil
from pathlib import Path

from ontolink_server.model_folder import CONFIG_FILE, SHIPPED
from ontolink_server.models.export_cache import SHIPPED_EXPORTS
from ontolink_server.models.export_keys import export_name


def wanted_exports() -> dict[str, Path]:
    """Return the shipped models' folders, under the names that their exports must have."""
    configs = sorted(SHIPPED.glob(f"*/{CONFIG_FILE}"))
    linkers = [config.parent for config in configs if json.loads(config.read_bytes()).get("model") == "linker"]
    wanted = {export_name("linker", str(folder)): folder for folder in linkers}
    return wanted | {export_name("names", str(SHIPPED / "names")): SHIPPED / "names"}


def main() -> None:
    """Export what is missing, and delete what is stale."""
    from ontolink_server.models.export import export_heads, export_name_head

    wanted = wanted_exports()
    for name, model in wanted.items():
        if not (SHIPPED_EXPORTS / name).is_dir():
            draft = SHIPPED_EXPORTS / f"{name}.part"
            draft.mkdir(parents=True, exist_ok=True)
            (export_name_head if name.startswith("names") else export_heads)(str(model), draft)
            draft.rename(SHIPPED_EXPORTS / name)
            print(f"exported {model.name}")
    for folder in SHIPPED_EXPORTS.iterdir():
        if folder.name not in wanted:
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()
