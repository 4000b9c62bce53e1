import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontolink import Alignment, Correspondence, evaluate, read_alignment, write_alignment
from ontolink.base.errors import InputError, OutputError
from ontolink.evaluation.alignment_scores import Counts
from ontolink.formats.alignments.alignment_xml import ALIGNMENT, read_alignment_xml, write_alignment_xml
from support import REFERENCE

XML_TEXT = st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"], include_characters="\t\n\r"))
CELL = '<map><Cell><entity1 rdf:resource="a"/><entity2 rdf:resource="b"/>{}</Cell></map>'


def parse(body, namespace=ALIGNMENT):
    rdf = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    document = f'<rdf:RDF xmlns="{namespace}" xmlns:rdf="{rdf}"><Alignment>{body}</Alignment></rdf:RDF>'
    return read_alignment_xml(io.BytesIO(document.encode()), "file")


@given(
    st.lists(
        st.builds(
            Correspondence,
            XML_TEXT,
            XML_TEXT,
            st.integers(0, 10**6).map(lambda n: n / 10**6),
            st.sampled_from(["=", "<", ">", "%", "?", "InstanceOf"]),
            st.dictionaries(st.sampled_from(["One", "Two"]), st.just(0.25)),
            st.dictionaries(st.just("http://other.example/ns#note"), XML_TEXT),
        )
    )
)
def test_round_trip(cells):
    stream = io.BytesIO()
    write_alignment_xml(Alignment(cells), stream)
    again = read_alignment_xml(io.BytesIO(stream.getvalue()), "file")
    assert [(cell, cell.evidence, cell.extensions) for cell in again] == [
        (cell, cell.evidence, cell.extensions) for cell in Alignment(cells).sorted()
    ]


@pytest.mark.parametrize("namespace", [ALIGNMENT, ALIGNMENT + "#"])
@pytest.mark.parametrize(
    ("fields", "confidence", "relation"),
    [
        ("", 1.0, "="),
        ("<measure>1.0E-5</measure><relation>&lt;</relation>", 1e-5, "<"),
        ("<relation>fr.inrialpes.exmo.align.impl.rel.EquivRelation</relation>", 1.0, "="),
        ("<relation>whatever</relation>", 1.0, "?"),
    ],
)
def test_cells_are_read_as_melt_reads_them(namespace, fields, confidence, relation):
    assert list(parse(CELL.format(fields), namespace)) == [Correspondence("a", "b", confidence, relation)]


def test_unreadable_alignments_are_errors_not_empty_results():
    with pytest.raises(InputError, match="not Alignment XML"):
        parse(CELL.format(""), "http://other.example/")
    with pytest.raises(InputError, match="EDOAL"):
        parse("<level>2EDOAL</level>")
    with pytest.raises(InputError, match=r"line 1.*'nan'"):
        parse(CELL.format("<measure>nan</measure>"))


def test_written_confidences_are_bounded(tmp_path):
    write_alignment(Alignment([Correspondence("a", "b", 1.02)]), tmp_path / "out.rdf.gz")
    assert [cell.confidence for cell in read_alignment(tmp_path / "out.rdf.gz")] == [1.0]


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "out.rdf"
    path.write_text("old")
    with pytest.raises(OutputError):
        write_alignment(Alignment([Correspondence("a\0", "b")]), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("name", "size"), [("aml", 1493), ("logmap", 49)])
def test_peers_alignments(data, name, size):
    assert len(read_alignment(data / "awkward" / f"{name}-alignment.rdf.gz")) == size


def test_evaluation_with_complete_and_partial_references():
    def cells(*specs):
        return Alignment(Correspondence(source, target, 1.0, relation) for source, relation, target in specs)

    reference = cells("a=1", "b=2", "c?3", "d%4", "e<5")
    result = cells("a=1", "b=9", "c=3", "d=4", "z=8", "y<7")
    assert evaluate(result, reference).overall == Counts(correct=1, wrong=3, missed=1)
    partial = evaluate(result, reference, partial=True).overall
    assert partial == Counts(correct=1, wrong=2, missed=1)
    assert (partial.precision, partial.recall, partial.f1) == (1 / 3, 1 / 2, 0.4)


def test_evaluation_by_kind(shop):
    assert evaluate(REFERENCE, REFERENCE, source=shop).by_kind == {"class": Counts(11), "property": Counts(4)}


def test_evaluation_finds_the_best_threshold():
    result = Alignment(
        Correspondence(name, name, confidence) for name, confidence in zip("abc", (0.9, 0.6, 0.4), strict=True)
    )
    assert evaluate(result, Alignment(Correspondence(name, name) for name in "ab")).best_threshold == (0.6, 1.0)
