"""A data source for Spark 4.1 and later.

    libjfr.spark.register(spark)
    spark.read.format("jfr").option("event", "jdk.ExecutionSample").load("fleet")

The driver and the executors need this package, and must see the files under the same paths.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from ._engines import require
from ._native import Reader, UsageError, part_stream
from ._tables import Paths, Table, expand_paths, options_of

require("pyspark", "spark")
require("pyarrow", "spark")

import pyarrow  # noqa: E402
from pyspark.sql import DataFrame, SparkSession, datasource  # noqa: E402
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema  # noqa: E402
from pyspark.sql.types import StructType  # noqa: E402

__all__ = ["register", "stacks"]

# The value of the option "event" that asks for each partition's stacks. No type has such a name.
_STACKS = "<stacks>"
_DEFAULT_PARTITION_BYTES = 128 << 20
_OPERATORS: dict[type[datasource.Filter], str] = {
    datasource.EqualTo: "==",
    datasource.GreaterThan: ">",
    datasource.GreaterThanOrEqual: ">=",
    datasource.LessThan: "<",
    datasource.LessThanOrEqual: "<=",
    datasource.StringStartsWith: "~",
}


def _spark_type(arrow_type: pyarrow.DataType) -> pyarrow.DataType:
    """Spark has no nanoseconds, unsigned integers or dictionaries."""
    kinds = pyarrow.types
    if kinds.is_list(arrow_type):
        return pyarrow.list_(_spark_type(arrow_type.value_type))
    if kinds.is_dictionary(arrow_type):
        return pyarrow.string()
    if kinds.is_timestamp(arrow_type):
        return pyarrow.timestamp("us", "UTC")
    if kinds.is_duration(arrow_type):
        return pyarrow.int64()
    if kinds.is_uint64(arrow_type):
        return pyarrow.decimal128(20, 0)
    if kinds.is_unsigned_integer(arrow_type):
        return pyarrow.type_for_alias(f"int{2 * arrow_type.bit_width}")
    return arrow_type


def _condition(name: str, arrow_type: pyarrow.DataType, operator: str, value: Any) -> str | None:
    """A condition that keeps at least the rows that Spark's filter keeps, if there is one."""
    kinds = pyarrow.types
    if isinstance(value, datetime) and kinds.is_timestamp(arrow_type) and operator != "==":
        # Spark sees the time rounded down to a microsecond.
        bound = value + timedelta(microseconds=1 if operator == "<=" else 0)
        return f"{name}{operator}{bound.astimezone().isoformat()}"
    if isinstance(value, str) and (kinds.is_string(arrow_type) or kinds.is_dictionary(arrow_type)):
        # Conditions call the class "[B" "byte[]", and in a pattern * and ? are special.
        is_plain = re.fullmatch(r"[\w/$.:@-]([\w/$.:@ -]*[\w/$.:@-])?", value, re.ASCII)
        if is_plain and operator in ("==", "~"):
            return f'{name}{operator}"{value}{"*" if operator == "~" else ""}"'
    if isinstance(value, int) and not isinstance(value, bool):
        if kinds.is_integer(arrow_type):
            return f"{name}{operator}{value}"
        if kinds.is_duration(arrow_type) and 0 <= value < 2**62:
            return f"{name}{operator}{value}ns"
    return None


class _Settings:
    """The options of one `load`."""

    def __init__(self, options: Mapping[str, str]) -> None:
        given = {name.lower(): value for name, value in options.items()}

        def listed(name: str) -> list[str]:
            return [each.strip() for each in given.pop(name, "").split(",") if each.strip()]

        def is_on(name: str) -> bool:
            return given.pop(name, "false").lower() == "true"

        paths = json.loads(given.pop("paths")) if "paths" in given else [given.pop("path", "")]
        event = given.pop("event", None)
        if event is None or paths == [""]:
            raise UsageError('give a type and a path, as in .option("event", TYPE).load(PATH)')
        local_paths = [re.sub("^file:(//)?", "", path) for path in paths]
        self.paths = [os.path.abspath(path) for path in expand_paths(local_paths)]
        self.event_type = None if event == _STACKS else event
        self.columns = listed("columns")
        self.partition_bytes = int(given.pop("partitionbytes", _DEFAULT_PARTITION_BYTES))
        # Spark 4.1 keeps the partitions that it planned for a query with filters, and uses them for
        # the DataFrame's next query that has none. So the user must ask for this.
        self.pushes_filters = is_on("pushfilters")
        # Spark gives each task one core.
        self.reading = ["cores=1", "damage=skip" if is_on("skipdamage") else "damage=fail"]
        self.reading += options_of("limit", listed("limit"))
        self.filters = [
            *options_of("threads", listed("threads")),
            *options_of("frames", listed("frames")),
            *options_of("no-frames", listed("noframes")),
            # The library refuses those that it does not know.
            *(f"{name}={value}" for name, value in given.items()),
        ]

    def open(self) -> Reader:
        return Reader(self.paths, self.reading)

    def options_for(self, columns: Iterable[str]) -> list[str]:
        return self.filters + (options_of("column", columns) if self.event_type else [])

    def arrow_schema(self, reader: Reader, columns: Iterable[str]) -> pyarrow.Schema:
        table = Table(reader, self.event_type, self.options_for(columns))
        return pyarrow.RecordBatchReader.from_stream(table).schema


class _Part(datasource.InputPartition):
    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return part_stream(self.value)


class _PartReader(datasource.DataSourceReader):
    def __init__(self, settings: _Settings, schema: StructType) -> None:
        self._settings = settings
        self._schema = to_arrow_schema(schema)
        self._pushed: list[tuple[str, str, Any]] = []

    def pushFilters(self, filters: list[datasource.Filter]) -> Iterable[datasource.Filter]:
        """Spark still applies every filter, so ours only have to spare it most of the rows."""
        for each in filters if self._settings.pushes_filters else []:
            if type(each) in _OPERATORS:
                (name, *inner), value = vars(each)["attribute"], vars(each)["value"]
                # A name with an underscore may stand for a path.
                if not inner and name.isalnum():
                    self._pushed.append((name, _OPERATORS[type(each)], value))
        return filters

    def partitions(self) -> Sequence[datasource.InputPartition]:
        settings = self._settings
        reader = settings.open()
        options = settings.options_for(self._schema.names)
        own_schema = settings.arrow_schema(reader, self._schema.names)
        for name, operator, value in self._pushed if settings.event_type else []:
            arrow_type = own_schema.field(name).type
            condition = options_of("where", _condition(name, arrow_type, operator, value))
            try:
                reader.stream(settings.event_type, options + condition)
            except UsageError:
                continue  # A column of JSON takes no condition.
            options = options + condition
        parts = reader.split(settings.event_type, options, settings.partition_bytes)
        return [_Part(part) for part in parts]

    def read(self, partition: datasource.InputPartition) -> Iterator[pyarrow.RecordBatch]:
        # Spark passes None if there is no partition.
        for batch in pyarrow.RecordBatchReader.from_stream(partition) if partition else []:
            # Only the first cast may lose anything, which is the nanoseconds of a timestamp.
            columns = [batch.column(field.name) for field in self._schema]
            columns = [column.cast(_spark_type(column.type), safe=False) for column in columns]
            columns = [column.cast(field.type) for column, field in zip(columns, self._schema)]
            yield pyarrow.RecordBatch.from_arrays(columns, schema=self._schema)


class _JfrSource(datasource.DataSource):
    @classmethod
    def name(cls) -> str:
        return "jfr"

    def schema(self) -> StructType:
        settings = _Settings(self.options)
        fields = settings.arrow_schema(settings.open(), settings.columns)
        return from_arrow_schema(pyarrow.schema((f.name, _spark_type(f.type)) for f in fields))

    def reader(self, schema: StructType) -> datasource.DataSourceReader:
        return _PartReader(_Settings(self.options), schema)


def register(spark: SparkSession) -> None:
    """Adds the format "jfr" to a session, and lets Python's data sources see a query's filters."""
    spark.conf.set("spark.sql.python.filterPushdown.enabled", "true")
    spark.dataSource.register(_JfrSource)


def stacks(spark: SparkSession, paths: Paths, **options: str) -> DataFrame:
    """Returns each distinct stack once, as `libjfr.stacks` does. Call `register` first."""
    reader = spark.read.format("jfr").options(event=_STACKS, **options)
    return reader.load(expand_paths(paths)).dropDuplicates(["id"])
