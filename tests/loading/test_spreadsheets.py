import csv
import datetime
import io

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hubspec.errors import BadInput
from hubspec.spreadsheets.reader import read_rows

WANTED = ["question", "expected answer"]
CELL = st.text('ab é,;\t"|\n€', min_size=1, max_size=8).map(lambda text: f"x{text}x")


@settings(
    derandomize=True,
    max_examples=80,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    rows=st.lists(st.tuples(CELL, CELL), min_size=1, max_size=4),
    above=st.sampled_from([[], [["FAQ, spring; 2024"], []], [["question"], ["", ""]]]),
    header=st.sampled_from([WANTED, [" Question", "EXPECTED_ANSWER "]]),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_however_it_was_saved_the_rows_are_the_same(
    tmp_path, rows, above, header, delimiter, encoding, quoting
):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows([*above, header, ["", ""], *rows, []])
    (tmp_path / "faq.csv").write_bytes(text.getvalue().encode(encoding))
    read = read_rows(tmp_path / "faq.csv", WANTED)
    assert [row.cells for row in read] == [dict(zip(WANTED, row, strict=True)) for row in rows]
    assert read[-1].source == f"faq.csv row {len(above) + 2 + len(rows)}"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "faq.csv is empty"),
        (b"question,expected answer\n,\n", "no rows"),
        (
            b"Title\nquestion;expected anser\na;b",
            'no column "expected answer".\nDid you mean "expected anser"?',
        ),
        (b"question,Question,expected answer\na,b,c", 'two columns called "question"'),
        (b"question,expected answer\na,b\nHi, there,c", "row 3 has more cells"),
        (b'question,expected answer\n"a,b\nc,d', "row 2 has a cell that opens with a quote"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old format"),
        (b"PK\x03\x04broken", "not an Excel workbook"),
    ],
)
def test_what_is_unclear_is_named(tmp_path, content, said):
    (tmp_path / "faq.csv").write_bytes(content)
    with pytest.raises(BadInput) as refusal:
        read_rows(tmp_path / "faq.csv", WANTED)
    assert said in str(refusal.value)


def workbook(path, value, number_format="General"):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Rows")
    for row in (
        ["FAQ"],
        [],
        ["Question", "Expected answer", "Added"],
        ["q", value, datetime.date(2024, 2, 1)],
    ):
        sheet.append(row)
    sheet["B4"].number_format = number_format
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        ("two\nlines", "General", "two\nlines"),
        (30.0, "General", "30"),
        (0.1 + 0.2, "General", "0.3"),
        (4.5, "0.00", "4.50"),
        (0.125, "0%", "13%"),
        (501, "00000", "00501"),
        (True, "General", "TRUE"),
        (datetime.date(2024, 2, 1), "yyyy-mm-dd", "2024-02-01"),
    ],
)
def test_a_workbooks_cell_reads_as_excel_shows_it(tmp_path, value, number_format, shown):
    (row,) = read_rows(workbook(tmp_path / "faq.xlsx", value, number_format), WANTED)
    assert (row.source, row.cells["expected answer"]) == ("faq.xlsx row 4", shown)


@pytest.mark.parametrize(
    ("value", "number_format", "said"),
    [
        ("=A1", "General", "never calculated"),
        ("#N/A", "General", "the error #N/A"),
        (datetime.date(2024, 2, 1), "mm-dd-yy", "a date"),
        (1234.5, "#,##0.00", "a number"),
    ],
)
def test_a_cell_that_could_be_misread_is_named(tmp_path, value, number_format, said):
    with pytest.raises(BadInput, match=f"faq.xlsx cell B4 .*{said}"):
        read_rows(workbook(tmp_path / "faq.xlsx", value, number_format), WANTED)


OUTLINE = """
    Feature: f
      @examples=faq.csv @rows_must_pass=1
      Scenario Outline: Ask
        When I say "<question>"
        Then the reply contains "<expected answer>"
"""


def test_an_outline_takes_its_rows_from_beside_it_or_else_from_fixtures(load, project):
    (project.root / "fixtures").mkdir()
    (project.root / "fixtures/faq.csv").write_text('Question;Expected Answer\n"say ""hi""\nnow";hi\n\nb;c\n')
    first, second = load(OUTLINE, "features/a.feature:4").cases
    assert first.steps[0].bound.arguments[0] == 'say "hi"\nnow'
    assert (second.info.row_source, second.info.line) == ("faq.csv row 4", 3)
    assert first.row_group is second.row_group is not None

    (project.root / "features/faq.csv").write_text("question,expected answer\nnear,by\n")
    assert [case.info.row for case in load(OUTLINE).cases] == [{"question": "near", "expected answer": "by"}]


def test_an_empty_cell_names_its_row(load, project):
    (project.root / "features/faq.csv").write_text("question,expected answer\na,b\nc,\n")
    with pytest.raises(BadInput, match=r"a.feature:5: .*empty.*faq.csv row 3"):
        load(OUTLINE)
