"""CSV files as spreadsheets save them."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TextIO

from irisassets.errors import InputError

_DELIMITERS = ",;\t|"
_MOST_TITLE_LINES = 50


def read_rows(
    path: Path, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[tuple[int, dict[str, str]]]:
    """Stream each row's line number and its cells in the named columns.

    The header is the first line that holds all the required names, in any letter case and order, and it
    settles the delimiter. Cells stay text and lose only the space around them. An optional column that the
    file lacks reads as empty. Blank rows and repeats of the header are passed over.
    """
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield from _rows(path, file, required, optional)
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def _rows(
    path: Path, file: TextIO, required: Sequence[str], optional: Sequence[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    header_line, delimiter, header = _find_header(path, file, required)
    columns = {name: header.index(_plain(name)) for name in (*required, *optional) if _plain(name) in header}
    absent = {name: "" for name in optional if name not in columns}
    for name in columns:
        if header.count(_plain(name)) > 1:
            raise InputError(f"{path}, line {header_line}: two columns are called {name!r}. Rename one.")
    width = max(column for column, name in enumerate(header) if name) + 1
    first = columns[required[0]]

    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
    next_line = header_line + 1
    try:
        for cells in reader:
            line, next_line = next_line, header_line + reader.line_num + 1
            if len(cells) > len(header) and (surplus := "".join(cells[width:]).strip()):
                raise InputError(
                    f"{path}, line {line}: {surplus!r} stands beyond the last column. "
                    f"Put quotes around cells that contain {delimiter!r}."
                )
            cells += [""] * (width - len(cells))
            row = {name: cells[column].strip() for name, column in columns.items()}
            repeated = cells[first][:1].isalpha() and all(_plain(row[name]) == _plain(name) for name in row)
            if any(row.values()) and not repeated:
                yield line, row | absent
    except csv.Error as error:
        raise InputError(f"{path}, line {next_line}: {error}. Check the quotes on that line.") from error


def _find_header(path: Path, file: TextIO, required: Sequence[str]) -> tuple[int, str, list[str]]:
    """Read up to and including the header, and give its line number, delimiter and names."""
    missing = list(required)
    for number, line in enumerate(islice(file, _MOST_TITLE_LINES), start=1):
        for delimiter in _DELIMITERS:
            cells = next(
                csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True)
            )
            header = [_plain(cell) for cell in cells]
            missing = min(missing, [name for name in required if _plain(name) not in header], key=len)
            if not missing:
                return number, delimiter, header
    raise InputError(
        f"{path} has no column {' or '.join(map(repr, missing))}. "
        f"Give it a header row with the names {', '.join(required)}."
    )


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()
