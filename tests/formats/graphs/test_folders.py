import gzip
import zipfile

import pytest

from ontolink import read_graph
from ontolink.base.errors import InputError
from support import turtle

A = "http://a.example/"


def module(name, *imports):
    header = f"<{A}{name}> a owl:Ontology" + "".join(f" ; owl:imports <{iri}>" for iri in imports)
    return turtle(f"{header} . :{name.title()} a owl:Class ; :note _:n . _:n rdf:value '{name}' .")


def catalog(**locations):
    entries = "".join(f'<uri name="{A}{name}" uri="{location}"/>' for name, location in locations.items())
    return f'<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog"><group>{entries}</group></catalog>'


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return folder


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


FILES = {
    "main.ttl": module("main", A + "listed", A + "imports/beside.owl", A + "dead"),
    "catalog-v001.xml": catalog(listed="my%20modules/first.ttl"),
    "my modules/first.ttl": module("listed", A + "main"),
    "imports/beside.ttl": module("beside"),
    "README.md": "Read me",
    "pom.xml": "<project/>",
}


def test_a_file_with_imports_a_folder_and_a_zip_give_one_graph(tmp_path):
    folder = write(tmp_path / "onto", FILES)
    packed = zipped(tmp_path / "onto.zip", {f"onto/{name}": content for name, content in FILES.items()})
    for source in (folder / "main.ttl", folder, packed):
        graph = read_graph(source)
        values = {entity.label: [text for _, text in entity.values] for entity in graph}
        assert values == {"Main": ["main"], "Listed": ["listed"], "Beside": ["beside"]}
        assert graph.skipped == [A + "dead"]
    assert read_graph(folder / "main.ttl").iri == A + "main"


def test_nothing_outside_the_folder_is_read(tmp_path):
    outside = write(tmp_path, {"outside.ttl": module("outside")}) / "outside.ttl"
    imports = [A + "up", A + "absolute", A + "link", A + "%2E%2E/outside.ttl", outside.as_uri()]
    files = {"main.ttl": module("main", *imports), "catalog-v001.xml": catalog(up="../outside.ttl", absolute=outside)}
    folder = write(tmp_path / "onto", files)
    (folder / "link.ttl").symlink_to(outside)
    for source in (folder / "main.ttl", folder, zipped(tmp_path / "onto.zip", files)):
        graph = read_graph(source)
        assert ([entity.label for entity in graph], graph.skipped) == (["Main"], sorted(imports))


def test_an_entry_is_never_unpacked_outside(tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    assert len(read_graph(zipped(tmp_path / "onto.zip", {"../main.ttl": module("main")}))) == 1
    assert not list(temporary.iterdir())


def test_a_zip_of_one_table(tmp_path):
    files = {"terms.csv": "id,label\n1,bike", "LICENSE.txt": "Free", "__MACOSX/._terms.csv": "\0"}
    assert read_graph(zipped(tmp_path / "terms.zip", files))["1"].label == "bike"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (lambda: {"a.ttl": b" " * 40_000_000}, "unpacks to more"),
        (lambda: {"a.ttl.gz": gzip.compress(module("a").encode())}, "packed twice"),
        (lambda: {"a.csv": "name\nx", "b.csv": "name\ny"}, "'a.csv', 'b.csv'"),
        (lambda: {"sub/a.ttl": module("a")[:-9]}, "sub/a.ttl.*truncated"),
    ],
)
def test_refused_zips(tmp_path, files, cause):
    with pytest.raises(InputError, match=f"onto.zip.*{cause}"):
        read_graph(zipped(tmp_path / "onto.zip", files()))
