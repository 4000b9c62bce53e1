"""Times one task through the command, HTTP and Java, each as a new process against a warm server."""

import argparse
import os
import tempfile
from pathlib import Path

import ontolink
from measure import ONTOLINK, measure

_ROOT = Path(__file__).parent.parent
_CLIENT = _ROOT / "java_client" / "client" / "target"


def main() -> None:
    """Run the benchmark. `mvn package` must have run in java_client/client."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("target")
    files = parser.parse_args()
    gson = max((Path.home() / ".m2/repository/com/google/code/gson/gson").glob("2.11.*/gson-*.jar"))
    class_path = os.pathsep.join(map(str, (_CLIENT / "classes", _CLIENT / "test-classes", gson)))
    for name in ("command", "HTTP", "Java"):
        # The models are loaded, but each interface meets texts that its server has not seen.
        with ontolink.PrivateServer() as server, tempfile.TemporaryDirectory() as folder:
            examples = ("-F", f"source=@{_ROOT}/examples/shop.ttl", "-F", f"target=@{_ROOT}/examples/store.rdf")
            upload = ("curl", "-fsS", "-o", Path(folder, "out.rdf"), f"{server.url}/match")
            measure([*upload, *examples])
            commands: dict[str, list[object]] = {
                "command": [*ONTOLINK, "match", files.source, files.target, "--server", server.url],
                "HTTP": [*upload, "-F", f"source=@{files.source}", "-F", f"target=@{files.target}"],
                "Java": [
                    "java",
                    "-cp",
                    class_path,
                    "org.ontolink.client.TimeMatch",
                    server.url,
                    files.source,
                    files.target,
                ],
            }
            print(f"{name}: {measure(commands[name]).seconds:.1f} s", flush=True)


if __name__ == "__main__":
    main()
