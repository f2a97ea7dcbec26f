"""The command jfrsql."""

from __future__ import annotations

import argparse
import os
import signal
import sys
import warnings
from pathlib import Path
from urllib.parse import quote

from ._engines import require
from ._native import DamageWarning, Error, Reader, RecordingWarning, UsageError, version
from ._results import TEXT_WRITERS, printable, write_result
from ._sql import STACKS, connect, run_query, sql_table
from ._tables import expand_paths, open_reader

_EXIT_BAD_INPUT = 1
_EXIT_USAGE = 2


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="jfrsql",
        usage="jfrsql QUERY FILE... [-o OUT]\n       jfrsql --export DIR FILE...",
        description="Runs DuckDB's SQL over recordings. There is a table for each event type, by "
        "its simple or full name, and the table stacks. Timespans are integer nanoseconds.",
        epilog="Example: jfrsql 'SELECT topFrame, count(*) FROM ExecutionSample GROUP BY 1 "
        "ORDER BY 2 DESC LIMIT 10' fleet/*.jfr",
    )
    add = parser.add_argument
    add("words", nargs="+", metavar="QUERY FILE", help="Then recordings, folders or glob patterns")
    add("-o", "--output", metavar="OUT", help="A .csv, .json or .parquet file; - for the default")
    add("--format", type=str.lower, choices=[*TEXT_WRITERS, "parquet"], help="By default, by OUT")
    add("--export", type=Path, metavar="DIR", help="Writes each type and the stacks as Parquet")
    add("--limit", action="append", default=[], metavar="NAME=N", help="As in jfrdump")
    add("--version", action="version", version=f"jfrsql {version()}", help="Prints the version")
    arguments = parser.parse_intermixed_args()

    arguments.output = None if arguments.output in (None, "-") else Path(arguments.output)
    if arguments.export and (arguments.output or arguments.format):
        parser.error("--export takes neither -o nor --format")
    if not arguments.export and len(arguments.words) < 2:
        parser.error("give a query and at least one file")
    if not arguments.format:
        arguments.format = arguments.output.suffix[1:].lower() if arguments.output else "table"
    if arguments.format not in (*TEXT_WRITERS, "parquet"):
        parser.error("OUT must end in .csv, .json or .parquet; otherwise give --format")
    if arguments.format == "parquet" and not arguments.output:
        parser.error("Parquet needs a file; give -o")
    return arguments


def _tell(message: object) -> None:
    print("jfrsql:", printable(str(message), keep="\t\n"), file=sys.stderr)


def _export_name(event_type: str) -> str:
    """A type's name comes from the recording, so it must not be able to lead out of the folder."""
    name = quote(os.fsencode(event_type), safe="$")
    is_taken = name.startswith(".") or name == STACKS
    return f"%{ord(name[0]):02X}{name[1:]}" if is_taken else name


def _export(reader: Reader, folder: Path) -> bool:
    """Goes on after a type that fails, and returns whether none did."""
    import duckdb

    folder.mkdir(parents=True, exist_ok=True)
    connection = connect()
    files: dict[str, str | None] = {STACKS: None}
    files.update((_export_name(name), name) for name, count in reader.types().items() if count > 0)
    complete = True
    for name, event_type in files.items():
        try:
            connection.register("exported", sql_table(reader, event_type))
            write_result(connection.sql("FROM exported"), "parquet", folder / f"{name}.parquet")
        except (Error, duckdb.InvalidInputException) as failure:
            _tell(failure)
            complete = False
    return complete


def _run(arguments: argparse.Namespace) -> int:
    require("duckdb", "duckdb")
    import duckdb

    paths = expand_paths(arguments.words[0 if arguments.export else 1 :])
    output = arguments.output
    if output and output.exists() and any(os.path.exists(p) and output.samefile(p) for p in paths):
        raise UsageError(f"{output}: the output would replace an input; give it another name")
    limits = dict(each.partition("=")[::2] for text in arguments.limit for each in text.split(","))
    reader = open_reader(paths, True, limits)
    try:
        if arguments.export:
            return 0 if _export(reader, arguments.export) else _EXIT_BAD_INPUT
        relation = run_query(arguments.words[0], reader)
        if relation is not None:  # a statement such as COPY has no result
            write_result(relation, arguments.format, output)
    except duckdb.Error as failure:
        _tell(failure)
        return _EXIT_BAD_INPUT if "arrow_scan" in str(failure) else _EXIT_USAGE
    return 0


def main() -> int:
    """Has the exit codes of jfrdump. After damage, it gives the result of what was sound."""
    arguments = _parse_arguments()
    # DuckDB imports these if they are installed, which takes longer than most queries.
    sys.modules.update(dict.fromkeys(("numpy", "pandas", "pyarrow")))  # type: ignore[arg-type]
    for ending in signal.SIGTERM, signal.SIGHUP:
        signal.signal(ending, signal.default_int_handler)  # so that no unfinished file is left
    with warnings.catch_warnings(record=True) as told:
        warnings.simplefilter("always", RecordingWarning)
        try:
            exit_code = _run(arguments)
        except BrokenPipeError:
            # Python would fail again when it flushes standard output at its exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            exit_code = 0
        except (UsageError, OSError, ModuleNotFoundError) as failure:
            _tell(failure)
            exit_code = _EXIT_USAGE
        except Error as failure:
            _tell(failure)
            exit_code = _EXIT_BAD_INPUT
        except KeyboardInterrupt:
            exit_code = 128 + signal.SIGINT
    for warning in told:
        _tell(warning.message)
        if issubclass(warning.category, DamageWarning):
            exit_code = max(exit_code, _EXIT_BAD_INPUT)
    return exit_code
