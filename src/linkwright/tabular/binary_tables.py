"""Excel workbooks and Parquet files. Each imports its library only when one is read."""

from collections.abc import Iterator
from typing import IO, Any

from linkwright.errors import InputError
from linkwright.tabular.cells import HEADER_SEARCH_ROWS, Reading, Row, cell_text

# Small, because a row may hold a whole document.
_PARQUET_BATCH_ROWS = 1024
_PARQUET_BUFFER_BYTES = 1 << 20


def excel_rows(file: IO[bytes], reading: Reading) -> Iterator[Row]:
    """The one visible sheet that has a wanted header. Cells become text, as if it were saved as CSV."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    tables: dict[str, tuple[int, list[list[Any]]]] = {}
    first_row = ""
    try:
        book = CalamineWorkbook.from_filelike(file)
        for sheet in book.sheets_metadata:
            if sheet.visible != SheetVisibleEnum.Visible:
                continue
            rows = book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(skip_empty_area=False)
            top = [list(map(cell_text, row)) for row in rows[:HEADER_SEARCH_ROWS]]
            first_row = first_row or next((", ".join(row) for row in top if any(row)), "")
            scores = list(map(reading.header_score, top))
            if any(scores):
                tables[sheet.name] = scores.index(max(scores)), rows
    except CalamineError as error:
        raise InputError(f"{reading.name}: not a readable Excel workbook ({error}); unpack a zip first") from None
    if not tables:
        raise reading.no_header(first_row)
    if len(tables) > 1:
        names = " and ".join(map(repr, tables))
        raise InputError(f"{reading.name}: the sheets {names} each hold a table; save each as a file, or hide one")
    [(start, rows)] = tables.values()
    columns = reading.columns(start + 1, list(map(cell_text, rows[start])))
    for line, row in enumerate(rows[start + 1 :], start + 2):
        cells = list(map(cell_text, row))
        if any(map(str.strip, cells)):
            yield line, dict(zip(columns, cells, strict=True))


def parquet_rows(file: IO[bytes], reading: Reading) -> Iterator[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(file, buffer_size=_PARQUET_BUFFER_BYTES, pre_buffer=False)
        header = table.schema_arrow.names
        if not reading.header_score(header):
            raise reading.no_header(", ".join(header))
        columns = reading.columns(1, header)
        batches = table.iter_batches(_PARQUET_BATCH_ROWS, use_threads=False)
        yield from enumerate((row for batch in batches for row in batch.rename_columns(columns).to_pylist()), 1)
    except pa.ArrowException as error:
        raise InputError(f"{reading.name}: not a readable Parquet file ({str(error).splitlines()[0]})") from None
