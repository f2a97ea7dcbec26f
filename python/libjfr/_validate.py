"""Checks a recording, as `jfrdump validate` does."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from pathlib import Path

from ._native import validation_report
from ._tables import Limits, PathLike, Texts, limit_options, options_of


@dataclass(frozen=True)
class Finding:
    """One defect. `chunk` and `offset` are those of its first place."""

    rule: str
    #: "error" or "warning".
    severity: str
    chunk: int
    offset: int
    count: int
    message: str


@dataclass(frozen=True)
class Validation:
    """It is true if the recording is valid, so it can be asserted."""

    path: str
    valid: bool
    findings: list[Finding]

    def __bool__(self) -> bool:
        return self.valid


def validate(
    path: PathLike,
    *,
    require: Texts | None = None,
    strict: bool = False,
    allow: Texts | None = None,
    deny: Texts | None = None,
    schema: PathLike | None = None,
    limits: Limits | None = None,
) -> Validation:
    """Checks a file or a repository folder. The arguments are the flags of `jfrdump validate`."""
    options = [
        *options_of("require", require),
        *options_of("strict", "true" if strict else None),
        *options_of("allow", allow),
        *options_of("deny", deny),
        *options_of("schema", None if schema is None else Path(schema).read_text("utf-8")),
        *limit_options(limits),
    ]
    (report,) = json.loads(validation_report(os.fspath(path), options))["files"]
    return Validation(report["path"], report["valid"], [Finding(**f) for f in report["findings"]])
