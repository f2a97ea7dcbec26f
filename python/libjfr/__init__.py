"""Reads Java Flight Recorder files as tables.

    gcs = pyarrow.table(libjfr.events("fleet/*.jfr", "jdk.GarbageCollection"))
    libjfr.sql("SELECT source, max(longestPause) FROM GarbageCollection GROUP BY 1", "fleet/*.jfr")

The package itself needs no other. `libjfr.spark` has a data source for Spark.
"""

from __future__ import annotations

import importlib
from types import ModuleType

from ._native import Error, RecordingWarning
from ._sql import sql
from ._tables import EventType, Table, events, stacks, types
from ._validate import Finding, Validation, validate

__all__ = [
    "Error",
    "EventType",
    "Finding",
    "RecordingWarning",
    "Table",
    "Validation",
    "events",
    "sql",
    "stacks",
    "types",
    "validate",
]


def __getattr__(name: str) -> ModuleType:
    # Importing PySpark takes a second, so that waits until somebody asks for it.
    if name == "spark":
        return importlib.import_module(".spark", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
