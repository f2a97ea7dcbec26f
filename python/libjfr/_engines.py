"""Imports the optional engines, and says what to install if one is missing."""

from __future__ import annotations

import importlib


def require(module: str, extra: str) -> None:
    try:
        importlib.import_module(module)
    except ModuleNotFoundError as missing:
        if missing.name != module:
            raise
        raise ModuleNotFoundError(
            f"this needs the package {module}; install it with `pip install {module}`, "
            f"or install libjfr with its extra [{extra}]; for a system's own Python, see "
            "docs/python.md in the manual",
            name=module,
        ) from None
