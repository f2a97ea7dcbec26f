"""Events, stacks and types of recordings."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, Union

from ._engines import require
from ._native import FileError, Reader, UsageError

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

PathLike = Union[str, "os.PathLike[str]"]
Paths = Union[PathLike, Iterable[PathLike]]
Texts = Union[str, Iterable[str]]
Limits = Mapping[str, Union[int, str]]


def expand_paths(paths: Paths) -> list[str]:
    """A name that exists is taken as it is, even if it looks like a pattern."""
    expanded = []
    for given in [paths] if isinstance(paths, (str, os.PathLike)) else paths:
        path = os.fspath(given)
        if os.path.lexists(path) or glob.escape(path) == path:
            expanded.append(path)
        elif matches := sorted(glob.glob(path, recursive=True)):
            expanded += matches
        else:
            raise FileError(f"{path}: no file matches this pattern")
    return expanded


def options_of(name: str, values: Texts | None) -> list[str]:
    """The C API's options for one text or several."""
    return [f"{name}={value}" for value in ([values] if isinstance(values, str) else values or [])]


def limit_options(limits: Limits | None) -> list[str]:
    return [f"limit={name}={value}" for name, value in (limits or {}).items()]


def open_reader(paths: Paths, skip_damage: bool, limits: Limits | None) -> Reader:
    damage = "damage=skip" if skip_damage else "damage=fail"
    return Reader(expand_paths(paths), [damage, *limit_options(limits)])


def _filter_options(
    where: Texts | None,
    threads: Texts | None,
    start: str | datetime | None,
    end: str | datetime | None,
    overlap: bool,
    frames: Texts | None,
    no_frames: Texts | None,
) -> list[str]:
    return [
        *options_of("where", where),
        *options_of("threads", threads),
        *options_of("from", start.isoformat() if isinstance(start, datetime) else start),
        *options_of("to", end.isoformat() if isinstance(end, datetime) else end),
        *options_of("overlap", "true" if overlap else None),
        *options_of("frames", frames),
        *options_of("no-frames", no_frames),
    ]


class Table:
    """Rows that are read when an engine asks for them, and again each time that it does.

    It has Arrow's PyCapsule interface, so pyarrow, pandas, Polars and DuckDB take it as it is.
    Make one with `events` or `stacks`.
    """

    def __init__(self, reader: Reader, event_type: str | None, options: Sequence[str]) -> None:
        self._reader = reader
        self._event_type = event_type
        self._options = options
        self.__arrow_c_stream__()  # This reads no event, and raises if a name or a filter is wrong.

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Starts a stream. As the protocol allows, it ignores `requested_schema`."""
        return self._reader.stream(self._event_type, self._options)

    def __repr__(self) -> str:
        return f"<libjfr.Table of {self._event_type or 'stacks'}>"

    def to_arrow(self) -> pyarrow.Table:
        """Reads all rows. The batches share their dictionaries, which `group_by` needs."""
        require("pyarrow", "pyarrow")
        import pyarrow

        return pyarrow.table(self).unify_dictionaries()

    def to_pandas(self) -> pandas.DataFrame:
        """Reads all rows. Integers stay exact even in a column with nulls."""
        require("pandas", "pandas")
        import pandas

        table = self.to_arrow()

        # Otherwise pandas would turn them into floats, which cannot hold the id of a stack.
        def nullable_integer(arrow_type: Any) -> Any:
            name = str(arrow_type).replace("uint", "UInt").replace("int", "Int")
            return pandas.api.types.pandas_dtype(name) if name.startswith(("Int", "UInt")) else None

        frame: pandas.DataFrame = table.to_pandas(types_mapper=nullable_integer)
        return frame

    def to_polars(self) -> polars.DataFrame:
        """Reads all rows."""
        require("polars", "polars")
        import polars

        return polars.DataFrame(self)


def events(
    paths: Paths,
    event: str,
    columns: Texts | None = None,
    *,
    where: Texts | None = None,
    threads: Texts | None = None,
    start: str | datetime | None = None,
    end: str | datetime | None = None,
    overlap: bool = False,
    frames: Texts | None = None,
    no_frames: Texts | None = None,
    skip_damage: bool = False,
    limits: Limits | None = None,
) -> Table:
    """Returns the events of one type, in file order.

    `paths` has files, folders and glob patterns, and `event` is the type's full or simple name.
    `columns` has names of columns, or paths of fields such as "eventThread.osName".

    The filters are those of jfrdump, with `start` and `end` for --from and --to. `limits` is as its
    --limit, as in {"chunk-size": "8G"}.

    Damage gives a RecordingWarning. Unless `skip_damage` is set, it also makes the stream fail
    after its last sound row.
    """
    chosen = options_of("column", columns)
    if columns is not None and not chosen:
        raise UsageError("the list of columns is empty; leave it out to get them all")
    filters = _filter_options(where, threads, start, end, overlap, frames, no_frames)
    return Table(open_reader(paths, skip_damage, limits), event, chosen + filters)


def stacks(
    paths: Paths,
    event: Texts | None = None,
    *,
    where: Texts | None = None,
    threads: Texts | None = None,
    start: str | datetime | None = None,
    end: str | datetime | None = None,
    overlap: bool = False,
    frames: Texts | None = None,
    no_frames: Texts | None = None,
    skip_damage: bool = False,
    limits: Limits | None = None,
) -> Table:
    """Returns each distinct stack once, with the columns `id`, `truncated` and `frames`.

    `id` is what the events have as `stackTrace`. `event` and the filters choose the events whose
    stacks are wanted. The other arguments are as for `events`.
    """
    filters = _filter_options(where, threads, start, end, overlap, frames, no_frames)
    return Table(
        open_reader(paths, skip_damage, limits), None, options_of("events", event) + filters
    )


@dataclass(frozen=True)
class EventType:
    name: str
    #: The number of its events.
    count: int


def types(paths: Paths, *, limits: Limits | None = None) -> list[EventType]:
    """Lists the event types that the recordings declare, in order of name.

    Damage gives a RecordingWarning.
    """
    return [EventType(*each) for each in open_reader(paths, True, limits).types().items()]
