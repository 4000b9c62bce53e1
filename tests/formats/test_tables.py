import csv
import datetime
import io
import zipfile

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from ontolink.base.errors import InputError
from ontolink.formats.tables import open_table

COLUMNS = {"id": ("id",), "label": ("label", "name")}


def opened(content, **options):
    raw = content.encode() if isinstance(content, str) else content
    return open_table(io.BytesIO(raw), "input", COLUMNS, ["label"], **options)


def cells(content, **options):
    return [row.cells for row in opened(content, **options).rows()]


def workbook(edit=None, **sheets):
    with xlsxwriter.Workbook(saved := io.BytesIO(), {"default_date_format": "dd/mm/yy", "in_memory": True}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        if edit:
            edit(sheet)
    return saved.getvalue()


TEXTS = st.text('ab é心,;|"\n', min_size=1).map(str.strip).filter(bool)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(TEXTS, min_size=2, max_size=2), max_size=5),
    st.sampled_from("\t,;|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([[], [["My terms"], []], [["Name", "my terms"], []]]),
)
def test_any_cells_survive(rows, separator, encoding, title):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([*title, ["ID", "Label"], *rows])
    assert cells(text.getvalue().encode(encoding)) == rows


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Sjögren’s syndrome", "Ménière disease", "crème brûlée"]),
        ("cp1252", ["São Paulo", "coração"]),
        ("cp1252", [*["heart attack"] * 30_000, "Sjögren’s syndrome"]),
        ("utf-8", [*["heart attack"] * 30_000, "Sjögren’s syndrome"]),
        ("cp1250", ["łódź", "żółć", "Kraków"]),
        ("cp1251", ["сердце", "печень"]),
        ("cp932", ["心臓", "肝臓です"]),
        ("utf-16-le", ["café"]),
    ],
)
def test_encodings(encoding, names):
    assert cells("\r\n".join(["name", *names]).encode(encoding)) == [[name] for name in names]


def test_what_stands_around_the_rows():
    table = opened('#a: "x\t\t\n"#b: 1, 2"\t\n\nid\t"La\nbel"\tnote\n1\tbike\n\t\t\nid\tlabel\tnote\n2\t\'=x \tn\n')
    assert table.above == [['#a: "x'], ["#b: 1, 2"], []]
    assert [table.fields(row) for row in table.rows()] == [{"id": "1", "label": "bike"}, {"id": "2", "label": "=x"}]
    assert [row.number for row in table.rows(keep_empty=True)] == [6, 7, 8, 9]


def test_quotation_marks_in_unquoted_tsv():
    rows = [["1", '"Big" wheel'], ["2", '"Small wheel'], ["3", 'rim 26"'], ["4", '"open']]
    assert cells("id\tlabel\n" + "".join("\t".join(row) + "\n" for row in rows)) == rows


def test_one_column_keeps_its_commas():
    assert cells('name\nbike, folding\n"bell; brass"\n') == [["bike, folding"], ["bell; brass"]]


def test_workbook_values_read_as_their_csv_would():
    rows = [["Terms"], [], ["id", "label", "since"], [17, "bike", datetime.date(2020, 3, 1)], [0.1 + 0.2, True, ""]]
    content = workbook(Notes=[["Read me"]], Terms=rows, edit=lambda sheet: sheet.merge_range("D4:D5", "both"))
    assert cells(content) == [["17", "bike", "2020-03-01", "both"], ["0.3", "TRUE", "", "both"]]


def test_choice_of_sheet():
    sheets = {"Old": [["id", "label"], [1, "cycle"]], "New": [["id", "label"], [1, "bike"]]}
    assert cells(workbook(**sheets), sheet="new") == [["1", "bike"]]
    with pytest.raises(InputError, match="'Old', 'New' each"):
        opened(workbook(**sheets))
    with pytest.raises(InputError, match="no sheet 'x', but 'Old', 'New'"):
        opened(workbook(**sheets), sheet="x")


def open_document(repeats):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    row = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'.format
    rows = row(1, cell("name")) + row(repeats, cell("bike")) + row(1_000_000, "<table:table-cell/>")
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="A">{rows}</table:table>')
    return saved.getvalue()


def test_open_document():
    assert cells(open_document(2)) == [["bike"], ["bike"]]


def padded_workbook():
    with zipfile.ZipFile(saved := io.BytesIO(workbook(A=[["name"]])), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 40_000_000)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: "Report\nnumber;text\n1;bike\n2;bell\n3;rim", "the headings are 'number', 'text'"),
        (lambda: workbook(A=[["Report"], ["number", "text"]]), "sheet 'A'.*'number', 'text'"),
        (lambda: workbook(A=[]), "empty"),
        (lambda: workbook(A=[["name"]])[:500], "truncated"),
        (lambda: workbook(A=[["name"]], edit=lambda sheet: sheet.write("XFD1048576", "x")), "spans more"),
        (lambda: workbook(A=[["name"], *[["x" * 30_000]] * 2000]), "unpacks"),
        (lambda: open_document(1_000_000), "unpacks"),
        (padded_workbook, "unpacks"),
        (lambda: b"\x89PNG\r\n\x1a\n\0\0", "not text"),
    ],
)
def test_refusals_name_the_cause(content, cause):
    with pytest.raises(InputError, match=f"input.*{cause}"):
        opened(content())
