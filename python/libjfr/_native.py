"""Calls the functions of <jfr/arrow.h> through ctypes, which releases the GIL during each call."""

from __future__ import annotations

import ctypes
import itertools
import os
import warnings
import weakref
from collections.abc import Iterable, Sequence
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any


class Error(Exception):
    """A recording could not be read, or a name, a filter or an option is wrong."""


class UsageError(Error, ValueError):
    """The fault is in the call, and not in the recording."""


class FileError(Error, OSError):
    """A file could not be opened or read."""


class RecordingWarning(UserWarning):
    """Tells of damage in a recording, or of something that was left out or counted once."""


class DamageWarning(RecordingWarning):
    """A part of a recording could not be read."""


# By jfr_status.
_ERROR_CLASSES: dict[int, type[Error]] = {1: UsageError, 2: FileError, 3: UsageError}

_MessageCallback = CFUNCTYPE(None, c_void_p, c_int, c_char_p)
_BytesCallback = CFUNCTYPE(None, c_void_p, c_void_p, c_size_t)
_Texts = POINTER(c_char_p)

_LIBRARY_PATH = str(Path(__file__).with_name("_library.so"))
_library = ctypes.CDLL(_LIBRARY_PATH)


def _function(name: str, result: Any, *arguments: Any, library: ctypes.CDLL = _library) -> Any:
    function = library[name]
    function.restype = result
    function.argtypes = arguments
    return function


_version = _function("jfr_version", c_char_p)
_last_error = _function("jfr_last_error", c_char_p)
_open = _function("jfr_reader_open", c_int, _Texts, _Texts, _MessageCallback, c_void_p, c_void_p)
_close = _function("jfr_reader_close", None, c_void_p)
_type = _function("jfr_reader_type", c_char_p, c_void_p, c_size_t, POINTER(c_uint64))
_events = _function("jfr_reader_events", c_int, c_void_p, c_char_p, _Texts, c_void_p)
_stacks = _function("jfr_reader_stacks", c_int, c_void_p, _Texts, c_void_p)
_split = _function(
    "jfr_reader_split", c_int, c_void_p, c_char_p, _Texts, c_uint64, _BytesCallback, c_void_p
)
_open_part = _function(
    "jfr_part_open", c_int, c_char_p, c_size_t, _MessageCallback, c_void_p, c_void_p
)
_validate = _function("jfr_validate", c_int, c_char_p, _Texts, _BytesCallback, c_void_p)
# This one calls Python, so it keeps the GIL.
_make_capsule = _function(
    "jfr_python_capsule", ctypes.py_object, c_void_p, library=ctypes.PyDLL(_LIBRARY_PATH)
)


def version() -> str:
    return os.fsdecode(_version())


def _check(status: int) -> None:
    if status != 0:
        raise _ERROR_CLASSES.get(status, Error)(os.fsdecode(_last_error()))


def _encoded(text: str) -> bytes:
    if "\0" in text:
        raise UsageError(f"{text!r} has a null character")
    return os.fsencode(text)


def _texts(texts: Iterable[str]) -> ctypes.Array[c_char_p]:
    encoded = [_encoded(text) for text in texts]
    return (c_char_p * (len(encoded) + 1))(*encoded)


def _warn(_context: int, status: int, message: bytes) -> None:
    warnings.warn(os.fsdecode(message), DamageWarning if status else RecordingWarning, stacklevel=1)


_on_message = _MessageCallback(_warn)


def _collector(into: list[bytes]) -> Any:
    return _BytesCallback(lambda _context, start, size: into.append(ctypes.string_at(start, size)))


def _new_capsule() -> tuple[object, c_void_p]:
    """Returns a PyCapsule with an empty ArrowArrayStream, and the stream's address."""
    stream = c_void_p()
    return _make_capsule(byref(stream)), stream


class Reader:
    """An open recording. Where a method takes a type, None stands for the stacks."""

    def __init__(self, paths: Sequence[str], options: Sequence[str]) -> None:
        self._handle = c_void_p()
        _check(_open(_texts(paths), _texts(options), _on_message, None, byref(self._handle)))
        weakref.finalize(self, _close, self._handle)

    def types(self) -> dict[str, int]:
        """The number of events of each type."""
        counts: dict[str, int] = {}
        events = c_uint64()
        for index in itertools.count():
            name = _type(self._handle, index, byref(events))
            if name is None:
                break
            counts[os.fsdecode(name)] = events.value
        return counts

    def stream(self, event_type: str | None, options: Sequence[str]) -> object:
        capsule, stream = _new_capsule()
        if event_type is None:
            _check(_stacks(self._handle, _texts(options), stream))
        else:
            _check(_events(self._handle, _encoded(event_type), _texts(options), stream))
        return capsule

    def split(self, event_type: str | None, options: Sequence[str], size: int) -> list[bytes]:
        parts: list[bytes] = []
        name = None if event_type is None else _encoded(event_type)
        _check(_split(self._handle, name, _texts(options), size, _collector(parts), None))
        return parts


def part_stream(part: bytes) -> object:
    capsule, stream = _new_capsule()
    _check(_open_part(part, len(part), _on_message, None, stream))
    return capsule


def validation_report(path: str, options: Sequence[str]) -> bytes:
    reports: list[bytes] = []
    _check(_validate(_encoded(path), _texts(options), _collector(reports), None))
    return reports[0]
