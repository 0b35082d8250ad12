"""Opening any table as text: a workbook or a Parquet file is written out as CSV first."""

import csv
import errno
import io
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from skelrec.base.limits import MAX_FILE_BYTES, MAX_POINTS
from skelrec.base.text import open_spreadsheet_text
from skelrec.errors import RecordingError

CONVERTED_SUFFIXES = (".xlsx", ".parquet")
_HEAD_ROWS = 200
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

LineTest = Callable[[str], bool]


@contextmanager
def open_table(path: Path, is_wanted: LineTest, only_head: bool = False) -> Iterator[TextIO]:
    """Open a table. Of a workbook, that is the sheet with a wanted line among its first."""
    suffix = path.suffix.casefold()
    if suffix not in CONVERTED_SUFFIXES:
        with open_spreadsheet_text(path) as file:
            yield file
        return
    from tempfile import TemporaryFile, gettempdir

    texts = _sheet_texts(path, is_wanted) if suffix == ".xlsx" else _parquet_texts(path)
    # Without a buffer, a full disk shows in the write and not once more in closing the file.
    with TemporaryFile(buffering=0) as raw:
        try:
            with warnings.catch_warnings(action="ignore"):
                for text in islice(texts, 1 if only_head else None):
                    data = text.encode()
                    while data:
                        data = data[raw.write(data) :]
                    _check_unpacked(path, raw.tell())
        except RecordingError:
            raise
        except Exception as error:  # the libraries pass on errors of many kinds
            if isinstance(error, OSError) and error.errno in _NO_ROOM:
                cause = f"cannot be unpacked into {gettempdir()}: {error.strerror}"
                raise RecordingError(f"{path}: {cause}") from error
            raise RecordingError(f"{path}: not a whole {suffix} file ({error})") from error
        raw.seek(0)
        with open(raw.fileno(), encoding="utf-8", closefd=False) as file:
            yield file


def _check_unpacked(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise RecordingError(f"{path}: unpacks to more than the limit of {MAX_FILE_BYTES:,} bytes")


def _sheet_texts(path: Path, is_wanted: LineTest) -> Iterator[str]:
    import openpyxl

    with path.open("rb") as file:
        _check_unpacked(path, sum(item.file_size for item in zipfile.ZipFile(file).infolist()))
        found = {}
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs state a wrong size
            head = _csv(islice(rows := sheet.iter_rows(values_only=True), _HEAD_ROWS))
            if sheet.sheet_state == "visible" and any(map(is_wanted, head.splitlines())):
                found[sheet.title] = head, rows
        # Motion-capture programs put angles and speeds on sheets beside the positions.
        titles = [title for title in found if "position" in title.casefold()] or list(found)
        if len(titles) > 1:
            raise RecordingError(
                f"{path}: has the sheets {', '.join(titles)}; save each in a file of its own"
            )
        text, rows = found[titles[0]] if titles else ("", iter(()))
        while text:
            yield text
            text = _csv(islice(rows, _HEAD_ROWS))


def _csv(rows: Iterator[Any]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def _parquet_texts(path: Path) -> Iterator[str]:
    try:
        import pyarrow
        import pyarrow.csv
        import pyarrow.parquet
    except ImportError as error:
        raise RecordingError(
            f'{path}: reading Parquet needs pyarrow: pip install "skelrec[parquet]"'
        ) from error
    with pyarrow.parquet.ParquetFile(path) as file:
        if (cells := file.metadata.num_rows * file.metadata.num_columns) > 5 * MAX_POINTS:
            raise RecordingError(f"{path}: {cells:,} values; the limit is {5 * MAX_POINTS:,}")
        for index, batch in enumerate(file.iter_batches(4096)):
            # A list becomes "[0.1, 0.2]", as in a table that pandas saved.
            batch = batch.drop_columns(
                [one.name for one in batch.schema if "binary" in str(one.type)]
            )
            columns = [
                list(map(str, column.to_pylist())) if column.type.num_fields else column
                for column in batch.columns
            ]
            options = pyarrow.csv.WriteOptions(include_header=not index)
            table = pyarrow.table(columns, batch.schema.names)
            pyarrow.csv.write_csv(table, text := io.BytesIO(), options)
            yield text.getvalue().decode()
