import sys
from pathlib import Path

import pytest

from ontolink.base.files import local_path, open_output


def test_a_file_url_keeps_its_host():
    assert local_path("file://nas/share/a%20b.owl") == Path("//nas/share/a b.owl")
    assert local_path("file://localhost/share/a.owl") == local_path("file:///share/a.owl") == Path("/share/a.owl")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no /dev/fd")
def test_writing_to_a_redirected_stream_appends(tmp_path):
    (log := tmp_path / "log").write_text("earlier\n")
    with log.open("ab") as redirected, open_output(Path(f"/dev/fd/{redirected.fileno()}")) as stream:
        stream.write(b"later\n")
    assert log.read_text() == "earlier\nlater\n"
