"""Runs DuckDB over recordings."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ._engines import require
from ._native import Error, Reader, UsageError
from ._query_names import QueryNames, TableName, names_in
from ._tables import Limits, Paths, Table, open_reader, options_of

if TYPE_CHECKING:
    import duckdb

STACKS = "stacks"


def quoted(*parts: str) -> str:
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def connect() -> duckdb.DuckDBPyConnection:
    require("duckdb", "duckdb")
    import duckdb

    # A query must neither download an extension nor find a variable of ours by its name.
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("SET python_enable_replacements = false; SET TimeZone = 'UTC'")
    return connection


def sql_table(
    reader: Reader, event_type: str | None, columns: Sequence[str] | None = None
) -> Table:
    """Timespans are integers, since DuckDB cannot add up intervals."""
    if event_type is None:
        return Table(reader, None, [])
    # DuckDB needs a column even to count rows, and `source` costs the least.
    chosen = [] if columns is None else options_of("optional-column", [*columns, "source"])
    return Table(reader, event_type, ["timespans=integer", *chosen])


def _names_in(query: str, reader: Reader, connection: duckdb.DuckDBPyConnection) -> QueryNames:
    ((text,),) = connection.execute("SELECT json_serialize_sql(?)", [query]).fetchall()
    tree = json.loads(text)
    if not tree["error"]:
        return names_in(tree)
    # DuckDB gives a tree only for a plain SELECT. For PIVOT, COPY and the like, any word of the
    # query that is the name of a type counts as a table.
    known = {STACKS}
    for name in reader.types():
        known |= {name.lower(), name.rpartition(".")[2].lower()}
    tables: dict[TableName, TableName] = {}
    for word in re.findall(r"[\w$.]+", query.lower()):
        for parts in (word,), tuple(word.split(".")):
            if word in known and len(parts) <= 3:
                tables[parts] = parts
    return QueryNames(tables, set(tables))


def _add_table(connection: duckdb.DuckDBPyConnection, name: TableName, table: Table) -> None:
    source = "libjfr " + quoted(*name).replace('"', "'")
    connection.register(source, table)
    if len(name) == 3:
        connection.execute(f"ATTACH IF NOT EXISTS ':memory:' AS {quoted(name[0])}")
    if len(name) > 1:
        connection.execute(f"CREATE SCHEMA IF NOT EXISTS {quoted(*name[:-1])}")
    connection.execute(f"CREATE OR REPLACE VIEW {quoted(*name)} AS FROM {quoted(source)}")


def _add_tables(
    connection: duckdb.DuckDBPyConnection, reader: Reader, names: QueryNames
) -> dict[str, Error]:
    """Returns why a table is missing, by its simple name. It may be one of the query's own."""
    missing: dict[str, Error] = {}
    for key, name in names.tables.items():
        event_type = None if key == (STACKS,) else ".".join(name)
        columns = None if key in names.whole_tables else sorted(names.columns)
        try:
            _add_table(connection, name, sql_table(reader, event_type, columns))
        except Error as cause:
            missing[key[-1]] = cause
    return missing


def run_query(query: str, reader: Reader) -> duckdb.DuckDBPyRelation:
    connection = connect()
    import duckdb

    names = _names_in(query, reader, connection)
    missing = _add_tables(connection, reader, names)
    try:
        if not connection.extract_statements(query):
            raise UsageError("the query is empty")
        return connection.sql(query)
    except duckdb.CatalogException as failure:
        words = re.findall(r"[\w$]+", str(failure).partition("\n")[0].lower())
        for name, cause in missing.items():
            if name.rpartition(".")[2] in words:
                raise cause from None
        raise
    except duckdb.BinderException:
        if names.whole_tables == set(names.tables):
            raise
        # With all columns in sight, DuckDB's message suggests the right ones.
        names.whole_tables = set(names.tables)
        _add_tables(connection, reader, names)
        return connection.sql(query)


def sql(
    query: str, paths: Paths, *, skip_damage: bool = False, limits: Limits | None = None
) -> duckdb.DuckDBPyRelation:
    """Returns the result of a query as a DuckDB relation, which runs when it is fetched.

    There is a table for each event type, by its simple or full name, and the table `stacks`.
    Timespans are integer nanoseconds. The other arguments are as for `events`.
    """
    require("duckdb", "duckdb")
    return run_query(query, open_reader(paths, skip_damage, limits))
