"""Finds the tables and columns that a query names, in the syntax tree that DuckDB makes of it.

DuckDB does not tell a stream which columns it wants, so this is how only those are read. It may
name too many, but never too few.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

Node = dict[str, Any]
# The parts of a table's name, such as ("jdk", "ThreadPark"). A quoted name is one part.
TableName = tuple[str, ...]


@dataclass
class QueryNames:
    """All names are in lower case, as SQL ignores it."""

    #: Each table, as it is first written.
    tables: dict[TableName, TableName] = field(default_factory=dict)
    #: The tables of which every column may be needed.
    whole_tables: set[TableName] = field(default_factory=set)
    #: Every word that may be a column of any table.
    columns: set[str] = field(default_factory=set)


def _nodes(tree: object, enter_queries: bool = True) -> Iterator[Node]:
    children = list(tree.values()) if isinstance(tree, dict) else tree
    if isinstance(tree, dict):
        yield tree
    for child in children if isinstance(children, list) else []:
        if enter_queries or not (isinstance(child, dict) and child.get("type") == "SELECT_NODE"):
            yield from _nodes(child, enter_queries)


def _is(node: Node, key: str, *values: str) -> bool:
    return node.get(key) in values


def _written_name(table: Node) -> TableName:
    return tuple(
        table[part] for part in ("catalog_name", "schema_name", "table_name") if table[part]
    )


def _lower(name: TableName) -> TableName:
    return tuple(part.lower() for part in name)


def _needs_unnamed_columns(node: Node) -> bool:
    return (
        _is(node, "class", "STAR", "POSITIONAL_REFERENCE")
        or _is(node, "type", "PIVOT", "SHOW_REF")
        or _is(node, "ref_type", "NATURAL")
        or (_is(node, "type", "BASE_TABLE") and bool(node["column_name_alias"]))
    )


def names_in(tree: Node) -> QueryNames:
    """`tree` is the result of json_serialize_sql."""
    names = QueryNames()
    # A name by itself may be a table's, and then it stands for the whole row.
    single_words = set()
    for node in _nodes(tree):
        words = [word.lower() for word in node.get("column_names", [])]
        single_words.update(words[-1:])
        names.columns.update(words, (word.lower() for word in node.get("using_columns", [])))

    for query in (node for node in _nodes(tree) if _is(node, "type", "SELECT_NODE")):
        own_nodes = list(_nodes(query, enter_queries=False))
        whole = any(map(_needs_unnamed_columns, own_nodes))
        # A subquery can have the columns of an outer table, as in (SELECT outer.*).
        starred = {node.get("relation_name", "").lower() for node in _nodes(query)}
        for table in (node for node in own_nodes if _is(node, "type", "BASE_TABLE")):
            name = _written_name(table)
            names.tables.setdefault(_lower(name), name)
            if whole or (table["alias"] or name[-1]).lower() in single_words | starred:
                names.whole_tables.add(_lower(name))
    return names
