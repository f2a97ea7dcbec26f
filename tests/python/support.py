"""What the tests of the Python package share. They find this build's tools on PATH."""

import json
import subprocess
import tempfile
import unittest
import warnings
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
CASES = SOURCE / "testdata/cases"
NEW_YEAR = 1_767_225_600 * 10**9

REQUEST_FIELDS = [
    {"name": "duration", "type": "long"},
    {"name": "eventThread", "type": "java.lang.Thread"},
    {"name": "stackTrace", "type": "jdk.types.StackTrace"},
    {"name": "path", "type": "string"},
    {"name": "status", "type": "int"},
]


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def event_type(name, fields):
    return {"name": name, "kind": "event", "fields": fields}


def stack(*methods):
    """The methods, such as "shop.Cart.add", are innermost first."""
    return {"frames": [dict(zip(("class", "method"), m.rsplit(".", 1))) for m in methods]}


def event(name, second, **values):
    return {"type": name, "values": {"startTime": f"2026-01-01T00:00:{second:02}Z", **values}}


def request(second, millis, path, method="shop.Cart.add", thread="http-1"):
    return event(
        "shop.Request",
        second,
        duration=millis * 10**6,
        eventThread={"javaName": thread, "javaThreadId": int(thread[-1])},
        stackTrace=stack("java.util.HashMap.get", method, "shop.Main.main"),
        path=path,
        status=500 if millis > 100 else 200,
    )


class InFolder(unittest.TestCase):
    """Has a scratch folder with the recording `shop`. A warning that no test expects fails it."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.shop = self.encode(
            "shop.jfr",
            request(0, 10, "/cart"),
            request(1, 20, "/cart"),
            request(2, 30, "/pay", "shop.Till.pay", "http-2"),
            request(3, 400, "/pay", "shop.Till.pay", "http-2"),
        )
        catching = warnings.catch_warnings(record=True)
        unexpected = catching.__enter__()
        self.addCleanup(lambda: self.assertEqual([str(w.message) for w in unexpected], []))
        self.addCleanup(catching.__exit__, None, None, None)

    def encode(self, name, *events, fields=REQUEST_FIELDS, types=None):
        schema, source, path = (self.folder / n for n in ("schema.json", "events.json", name))
        schema.write_text(json.dumps({"types": types or [event_type("shop.Request", fields)]}))
        source.write_text(json.dumps(events))
        output_of("jfrdump", "encode", "--schema", schema, source, "-o", path)
        return path

    def damaged(self):
        """The whole of `shop`, and then a chunk that is cut short."""
        path = self.folder / "damaged.jfr"
        other = self.encode("other.jfr", request(9, 1, "/lost"))
        path.write_bytes(self.shop.read_bytes() + other.read_bytes()[:200])
        return path
