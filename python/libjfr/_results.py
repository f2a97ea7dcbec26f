"""Writes the result of a query as a table, CSV, JSON or Parquet."""

from __future__ import annotations

import contextlib
import csv
import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from ._sql import quoted

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

_NUMBER_TYPE = re.compile(r"u?(tiny|small|big|huge)?int(eger)?|float|double|decimal")
# A spreadsheet may take a cell that starts so for a formula. As in `jfrdump view`, text that starts
# with an apostrophe gets another, so that a program can always remove the first.
_NEEDS_APOSTROPHE = re.compile(r" *[=+\-@'\x00-\x1f]")


def printable(text: str, keep: str = "") -> str:
    """Shows control characters as jfrdump does, so that they cannot command a terminal."""
    return re.sub(
        r"[\x00-\x1f\x7f-\x9f]", lambda c: c[0] if c[0] in keep else f"\\u{ord(c[0]):04x}", text
    )


def _rows(relation: DuckDBPyRelation) -> Iterator[tuple[Any, ...]]:
    while rows := relation.fetchmany(4096):
        yield from rows


def _values(relation: DuckDBPyRelation) -> list[str]:
    """An expression for each column, which makes a timestamp an ISO 8601 instant."""
    return [
        f"strftime(#{number}, '%Y-%m-%dT%H:%M:%S.%fZ')"
        if column_type.id == "timestamp with time zone"
        else f"#{number}"
        for number, column_type in enumerate(relation.types, 1)
    ]


def _text_rows(relation: DuckDBPyRelation) -> Iterator[tuple[str | None, ...]]:
    return _rows(relation.project(", ".join(f"{value}::VARCHAR" for value in _values(relation))))


def _number_columns(relation: DuckDBPyRelation) -> list[bool]:
    return [bool(_NUMBER_TYPE.fullmatch(column_type.id)) for column_type in relation.types]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )


def write_table(relation: DuckDBPyRelation, out: TextIO) -> None:
    """Lines up the columns by the first thousand rows, so that it can stream the rest."""
    numbers = _number_columns(relation)
    rows = (
        ["NULL" if cell is None else printable(cell) for cell in row]
        for row in _text_rows(relation)
    )
    heading = [printable(name) for name in relation.columns]
    first = [row for _, row in zip(range(1000), rows)]
    widths = [max(map(_width, column)) for column in zip(heading, *first)]
    for part in [heading, ["-" * width for width in widths]], first, rows:
        for row in part:
            gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths)]
            cells = [g + c if is_number else c + g for c, g, is_number in zip(row, gaps, numbers)]
            out.write("  ".join(cells).rstrip() + "\n")


def write_csv(relation: DuckDBPyRelation, out: TextIO) -> None:
    on_terminal = out.isatty()

    def as_text(cell: str | None) -> str | None:
        if cell is None:
            return None
        safe = "'" + cell if _NEEDS_APOSTROPHE.match(cell) else cell
        return printable(safe, keep="\t\n") if on_terminal else safe

    numbers = _number_columns(relation)
    writer = csv.writer(out)
    writer.writerow(map(as_text, relation.columns))
    for row in _text_rows(relation):
        writer.writerow([c if is_number else as_text(c) for c, is_number in zip(row, numbers)])


def write_json(relation: DuckDBPyRelation, out: TextIO) -> None:
    """An array with an object for each row. As in jfr2json, NaN and the infinities are strings."""
    members = ", ".join(
        f"{value} AS {quoted(name)}" for value, name in zip(_values(relation), relation.columns)
    )
    objects = relation.project(members).query("result", "SELECT to_json(result) FROM result")
    string_or_not_finite = re.compile(r'"(?:[^"\\]|\\.)*"|(NaN|-?Infinity)')
    separator = "\n"
    out.write("[")
    try:
        for (text,) in _rows(objects):
            if "NaN" in text or "Infinity" in text:
                text = string_or_not_finite.sub(lambda m: f'"{m[1]}"' if m[1] else m[0], text)
            out.write(separator + printable(text))
            separator = ",\n"
    finally:
        out.write("\n]\n")


TEXT_WRITERS = {"table": write_table, "csv": write_csv, "json": write_json}


@contextlib.contextmanager
def _whole_file(path: Path) -> Iterator[Path]:
    """Gives a temporary name, which becomes `path` only if the block succeeds."""
    path = path.resolve()
    if path.exists() and not path.is_file():  # a device or a pipe
        yield path
        return
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield unfinished
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def write_result(relation: DuckDBPyRelation, form: str, path: Path | None) -> None:
    """Writes to standard output if there is no path."""
    if path is None:
        TEXT_WRITERS[form](relation, sys.stdout)
        sys.stdout.flush()
        return
    with _whole_file(path) as unfinished:
        if form == "parquet":
            relation.write_parquet(str(unfinished), compression="zstd")
            return
        with unfinished.open("w", encoding="utf-8", newline="") as out:
            TEXT_WRITERS[form](relation, out)
