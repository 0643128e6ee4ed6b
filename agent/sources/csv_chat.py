"""Chat as a table, separated by commas, semicolons, tabs or bars. KakaoTalk for macOS exports one."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from ...wiki.errors import WikimemError
from ...wiki.limits import INPUT_FILE
from . import kakao
from .message import Message
from .records import column, fields_among, read_records

_SEPARATORS = ",\t;|"
_HEADER_WITHIN = 20
_LONGEST_HEADER = 4000
_KAKAO_COLUMNS = {"date", "user", "message"}


@dataclass(frozen=True)
class Header:
    line: int  # from zero
    separator: str
    names: list[str]


def find_header(text: str, *, is_table: bool) -> Header | None:
    """Unless the file's name says that it is a table, a line of prose or a markdown table must not pass for one."""
    lines = text[: _HEADER_WITHIN * _LONGEST_HEADER].split("\n")[:_HEADER_WITHIN]
    headers = [
        Header(number, separator, _cells(line, separator))
        for number, line in enumerate(lines)
        for separator in _SEPARATORS
    ]
    headers = [header for header in headers if "text" in fields_among(header.names)]
    # A title such as "Transcript" is a column's name too, so the line that names the most wins.
    best = max(headers, key=lambda header: len(fields_among(header.names)), default=None)
    if best is None or is_table:
        return best
    above = [line for line in lines[: best.line] if line.strip(f" {_SEPARATORS}")]
    first_row = next((line for line in lines[best.line + 1 :] if line.strip()), "")
    is_markdown = any(line.startswith("# ") for line in above) or not first_row.strip("|-: ")
    fits = len(_cells(first_row, best.separator)) == len(best.names) and len(above) <= 3
    return best if fits and not is_markdown and fields_among(best.names) & {"speaker", "time"} else None


def read_csv_chat(text: str, header: Header, name: str) -> dict[str, list[Message]]:
    """Each channel's messages."""
    columns = [column(cell) for cell in header.names]
    if twice := next((key for key in columns if fields_among([key]) and columns.count(key) > 1), None):
        raise WikimemError(f'{name}, line {header.line + 1}: two columns are named "{twice}". Rename one.')
    needed = max(at for at, key in enumerate(columns) if fields_among([key]) == {"text"})
    is_kakao = set(columns) >= _KAKAO_COLUMNS
    rows = []
    for line, cells in _rows(text, header, name):
        if not "".join(cells).strip() or cells == header.names:
            continue
        if len(cells) <= needed or "".join(cells[len(columns) :]).strip():
            raise WikimemError(
                f"{name}, line {line}: the header has {len(columns)} columns, and this row has {len(cells)}. "
                f"Complete or remove the row, and put double quotes around text that holds {header.separator!r}."
            )
        row = dict(zip(columns, cells, strict=False))
        if is_kakao:
            row["message"] = "" if kakao.is_notice(row["message"].strip()) else kakao.words_in(row["message"])
        rows.append((f"line {line}", row))
    return read_records(rows, name)


def _rows(text: str, header: Header, name: str) -> Iterator[tuple[int, list[str]]]:
    first = line = header.line + 2
    lines = islice(io.StringIO(text), header.line + 1, None)
    csv.field_size_limit(max(csv.field_size_limit(), INPUT_FILE))  # its own is less than one long message
    # Strict, or one quote left open would swallow the rest of the file.
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield line, cells
            line = first + reader.line_num
    except csv.Error as error:
        raise WikimemError(
            f'{name}, line {line}: not valid CSV ({error}). Close each quote, and write a quote inside text as "".'
        ) from None


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:_LONGEST_HEADER]], delimiter=separator, skipinitialspace=True), [])
