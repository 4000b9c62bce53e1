"""Builds the OAEI submission, ontolink-<version>-web-latest.tar.gz, and checks what MELT needs of it."""

import logging
import re
import shlex
import shutil
import subprocess
import tempfile
import tomllib
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import click
import msgspec

import ontolink
import ontolink_server
from archive import write_submission
from ontolink.base.errors import OntolinkError
from ontolink.base.files import check_output, local_path
from ontolink.cli import options
from ontolink.service.settings import MatchDefaults
from ontolink_server.models.export_cache import SHIPPED_EXPORTS
from ontolink_server.models.loaders import matching_exports

IMAGE = f"ontolink-{ontolink.__version__}-web"
HOME = "/opt/ontolink"

_ONLY_FOR_TRAINING_AND_EXPORT = {"huggingface-hub", "onnx", "onnx-ir", "onnxscript", "torch", "transformers"}
_PROJECT = Path(__file__).parent.parent / "pyproject.toml"


def prepare_context(context: Path, defaults: MatchDefaults) -> None:
    """Fill a folder with what the Dockerfile copies. Models are exported here, so that the image needs no torch."""
    home = context / "ontolink"
    exports = matching_exports(defaults)
    for package in (ontolink, ontolink_server):
        left_out = shutil.ignore_patterns("__pycache__")
        shutil.copytree(package.__path__[0], home / "packages" / package.__name__, ignore=left_out)
    shutil.rmtree(home / "packages" / "ontolink_server" / "weights" / "linking")
    for folder in exports:
        if folder.parent != SHIPPED_EXPORTS:
            shutil.copytree(folder, home / "exports" / folder.name, dirs_exist_ok=True)

    arguments = ["--host", "0.0.0.0", *_baked_options(defaults, home)]
    (home / "serve.sh").write_text(f"exec python -m ontolink serve {shlex.join(arguments)}\n", "utf-8", newline="\n")
    for path in (home, *home.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)

    (context / "requirements.txt").write_text("\n".join(_requirements()) + "\n")
    shutil.copyfile(Path(__file__).with_name("Dockerfile"), context / "Dockerfile")


def _baked_options(defaults: MatchDefaults, home: Path) -> list[str]:
    """Copy the user's files and folders into the image, and return the options of `serve` that use them there."""
    arguments = []
    given = msgspec.structs.asdict(defaults)
    for number, location in enumerate(given.pop("background")):
        ontolink.read_graph(location)  # A file that cannot be read should fail now, not at the OAEI.
        # Its extension may be what tells its format.
        name = f"background-{number}{''.join(local_path(location).suffixes)}"
        shutil.copyfile(local_path(location), home / name)
        arguments += ["--background", f"{HOME}/{name}"]
    for field, value in given.items():
        option = f"--{field.replace('_', '-')}"
        if field.endswith("model") and value and Path(value).is_dir():
            shutil.copytree(value, home / field)
            arguments += [option, f"{HOME}/{field}"]
        elif value is True:
            arguments.append(option)
        elif value is not None and value is not False:
            arguments += [option, str(value)]
    return arguments


def _requirements() -> list[str]:
    """Pin the versions that made the exports, and that the user has tried ontolink with."""
    project = tomllib.loads(_PROJECT.read_text(encoding="utf-8"))["project"]
    needed, owl = (
        {re.split(r"[^\w-]", line)[0] for line in listed}
        for listed in (project["dependencies"], project["optional-dependencies"]["owl"])
    )
    pinned = [f"{name}=={version(name)}" for name in sorted(needed - _ONLY_FOR_TRAINING_AND_EXPORT)]
    # If this machine can read OWL/XML and functional syntax, as a background too, so can the image.
    for name in sorted(owl):
        with suppress(PackageNotFoundError):
            pinned.append(f"{name}=={version(name)}")
    return pinned


def build_image(builder: str, context: Path, base_image: str | None, saved: Path) -> None:
    """Build for linux/amd64, and save the image as a Docker archive."""
    name = f"{IMAGE}:latest"
    base = ["--build-arg", f"BASE_IMAGE={base_image}"] if base_image else []
    docker_format = [] if builder == "docker" else ["--format", "docker"]
    subprocess.run(
        [builder, "build", *docker_format, "--platform", "linux/amd64", *base, "-t", name, context], check=True
    )
    save = (
        ["push", name, f"docker-archive:{saved}:{name}"] if builder == "buildah" else ["save", "-o", str(saved), name]
    )
    subprocess.run([builder, *save], check=True)


@click.command(help=__doc__)
@click.option(
    "-o", "--output", type=click.Path(file_okay=False, path_type=Path), default=".", help="The folder to write to."
)
@options.matching
@click.option("--builder", type=click.Choice(["docker", "podman", "buildah"]), default="docker", show_default=True)
@click.option("--base-image", help="Another base image with Python 3.11 or later.")
def main(output: Path, builder: str, base_image: str | None, **settings: Any) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    if not shutil.which(builder):
        raise click.ClickException(f"{builder} is not installed; choose another --builder")
    submission = output / f"{IMAGE}-latest.tar.gz"
    try:
        check_output(submission)
        with tempfile.TemporaryDirectory() as scratch:
            prepare_context(Path(scratch, "context"), MatchDefaults(**settings))
            build_image(builder, Path(scratch, "context"), base_image, Path(scratch, "image.tar"))
            write_submission(Path(scratch, "image.tar"), submission, IMAGE)
    except (OntolinkError, subprocess.CalledProcessError) as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"Wrote {submission} ({submission.stat().st_size / 1e6:.0f} MB)")


if __name__ == "__main__":
    main()
