import bz2
import csv
import datetime
import gzip
import io
import json
import lzma
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workbooks import write_workbook

from linkwright.errors import InputError
from linkwright.tabular.rows import read_rows

ROWS = [{"id": "007", "text": "Zoë, the first"}, {"id": "8", "text": "second"}]
CSV = 'id,text\n007,"Zoë, the first"\n8,second\n'
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def numbered(source, **options):
    source = source.encode() if isinstance(source, str) else source
    source = io.BytesIO(source) if isinstance(source, bytes) else source
    return list(read_rows(source, wanted=["text"], optional=["id"], **options))


def rows(source, **options):
    return [cells for _, cells in numbered(source, **options)]


SAVED = {
    "csv": CSV,
    "bom and crlf": "\ufeff" + CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "semicolons": "ID; Text \n007;Zoë, the first\n8;second",
    "tabs": "id\ttext\n007\tZoë, the first\n8\tsecond\n",
    "declared separator": "sep=^\nid^text\n007^Zoë, the first\n8^second\n",
    "title and empty rows": 'Export,\nText\n,\nid,text\n\n007,"Zoë, the first"\n,\n8,second,,\n',
    "joined files": 'id,text\n007,"Zoë, the first"\n\ufeffid,text\n8,second\n',
    "json lines": JSONL,
    "json lines from windows": "\ufeff" + JSONL.replace("text", "Text").replace("\n", "\r\n\r\n"),
    "json array": json.dumps(ROWS),
    "indented json": json.dumps(ROWS, indent=2),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_rows(form):
    assert rows(SAVED[form]) == ROWS


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_compressed_files_are_read_and_a_cut_one_is_refused(compress):
    assert rows(compress(CSV.encode())) == ROWS
    with pytest.raises(InputError, match="cut short"):
        rows(compress(CSV.encode())[:-12])


@pytest.mark.parametrize("text", [CSV, JSONL, json.dumps(ROWS, indent=1, ensure_ascii=False)])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be"])
def test_another_encoding_must_be_named(text, encoding):
    with pytest.raises(InputError, match="--encoding"):
        rows(text.encode(encoding))
    assert rows(text.encode(encoding), encoding=encoding) == ROWS


def test_an_unknown_or_wrong_encoding_is_named():
    with pytest.raises(InputError, match='"klingon" is not an encoding'):
        rows(CSV, encoding="klingon")
    with pytest.raises(InputError, match="not ascii text"):
        rows(CSV, encoding="ascii")


@pytest.mark.parametrize(
    "content",
    [
        b'{"text":"a"}\n{"text":"b"}\n{"text":\n{"text":"c"}\n',
        b'{"text":"a"}\n{"text":"b"}\n[1]\n{"text":"c"}\n',
        b'{"text":"a"}\n{"text":"b"}\n{"text":"\\ud800"}\n{"text":"c"}\n',
        b'{"text":"a"}\n{"text":"b"}\n{"text":"\xe9"}\n{"text":"c"}\n',
        b"id,text\n1,a\n2,one,too many\n3,b\n4,c\n",
        b'id,text\n1,a\n2,"never closed\n3,b\n4,"c"\n',
        b"id,text\n1,a\n2,\xe9\n3,b\n4,c\n",
    ],
)
def test_a_bad_record_is_reported_by_line_and_the_rest_go_on(content):
    errors = []
    assert [row["text"] for row in rows(content, on_error=errors.append)] == ["a", "b", "c"]
    assert [str(error).split(":")[0] for error in errors] == ["the input, line 3"]
    with pytest.raises(InputError, match="line 3"):
        rows(content)


def test_lines_are_counted_through_cells_of_several_lines():
    assert numbered('id,text\n1,"a\nb"\n\n2,c\n') == [(2, {"id": "1", "text": "a\nb"}), (5, {"id": "2", "text": "c"})]


def test_a_single_column_keeps_its_commas_and_tsv_its_quotes():
    assert rows("text\nAcme, Inc.\n") == [{"text": "Acme, Inc."}]
    assert rows('id\ttext\n1\t"Weird Al" sings\n') == [{"id": "1", "text": '"Weird Al" sings'}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,body\n1,a\n", "no column is headed \"text\"; it begins 'id,body'"),
        ("", "it is empty"),
        ("text,Text\na,b\n", "two columns"),
        ('[{"text":"a"},\n', "not closed"),
        ('[{"text":"a"},\n{"text":}]', "line 2: not valid JSON"),
        ("PAR1\x15 and no more", "not a readable Parquet"),
        ("PK\x03\x04 and no more", "not a readable Excel"),
    ],
)
def test_an_unusable_file_is_refused_with_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        rows(content)


def test_records_longer_than_any_buffer():
    long = [{"text": "word " * 60_000}, {"text": "end"}]
    assert rows(json.dumps(long)) == long
    assert rows(f'text\n"{long[0]["text"]}"\nend\n') == long


def test_parquet(tmp_path):
    pq.write_table(pa.Table.from_pylist(ROWS).rename_columns(["ID", "Text"]), tmp_path / "rows.parquet")
    assert rows(tmp_path / "rows.parquet") == ROWS
    assert rows(gzip.compress((tmp_path / "rows.parquet").read_bytes())) == ROWS


def test_excel_takes_the_one_visible_sheet_with_the_header(tmp_path):
    table = [["Report"], [], ["ID", "Text", "Day"], [12, "a", datetime.date(2024, 2, 1)], [], ["007", "b"]]
    sheets = {"Notes": [["Read me"]], "Data": table, "Old": table}
    assert numbered(write_workbook(tmp_path / "one.xlsx", sheets, hidden=["Old"])) == [
        (4, {"id": "12", "text": "a", "Day": "2024-02-01"}),
        (6, {"id": "007", "text": "b", "Day": ""}),
    ]
    with pytest.raises(InputError, match="'Data' and 'Old' each hold a table"):
        rows(write_workbook(tmp_path / "two.xlsx", sheets))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text('aé ,;|\t"\n\r', max_size=8), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_what_the_csv_module_writes_comes_back(texts, separator):
    written = [{"id": str(number), "text": text.lstrip(" ")} for number, text in enumerate(texts)]
    file = io.StringIO(newline="")
    writer = csv.DictWriter(file, ["id", "text"], delimiter=separator)
    writer.writeheader()
    writer.writerows(written)
    assert rows(file.getvalue()) == written


def test_json_lines_come_through_a_pipe_without_heavy_imports():
    program = (
        "import sys; from linkwright.tabular.rows import read_rows;"
        "print(len(list(read_rows(sys.stdin.buffer, wanted=['text']))), {'pyarrow', 'numpy'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", program], input=JSONL.encode(), capture_output=True, check=True)
    assert done.stdout.split() == [b"2", b"set()"]
