"""Every value in Arrow must equal the one that jfr2json prints."""

import calendar
import functools
import json
import math
import os
import re
import struct
import subprocess
import time
import unittest
import warnings
from pathlib import Path

import pyarrow as pa
from support import CASES, SOURCE, InFolder, event, event_type, stack

import libjfr

FRAME_KEYS = ("class", "method", "descriptor", "line", "bci", "type")


def as_text(text):
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


@functools.lru_cache(maxsize=1024)
def epoch_seconds(text):
    return calendar.timegm(time.strptime(text, "%Y-%m-%dT%H:%M:%S"))


def nanos_of(instant):
    if instant[0] in "+-" or not "1678" <= instant[:4] <= "2261":
        return None
    return epoch_seconds(instant[:19]) * 10**9 + int(instant[20:-1].ljust(9, "0"))


def method_name(method):
    return ".".join(part for part in (method["class"], method["method"]) if part)


def member(values, column):
    """Follows a column's name, in which an underscore may be a step into a structure."""
    if values is not None and set(values) == set(FRAME_KEYS):
        # The JSON has a shape of its own for a frame, where the columns follow the fields.
        method = {key: values[key] for key in FRAME_KEYS[:3]}
        numbers = {"lineNumber": values["line"], "bytecodeIndex": values["bci"]}
        values = {"method": method, **numbers, "type": values["type"]}
    values = values and {key.replace(".", "_"): value for key, value in values.items()}
    if values is None or column in values:
        return values and values[column]
    key = next((key for key in values if column.startswith(key + "_")), None)
    return key and member(values[key], column[len(key) + 1 :])


def expected(value, arrow_type):
    """What Arrow must have for a value of the JSON."""
    if value is None:
        return None
    if pa.types.is_list(arrow_type):
        return [expected(element, arrow_type.value_type) for element in value]
    if pa.types.is_timestamp(arrow_type):
        return nanos_of(value)
    if pa.types.is_floating(arrow_type):
        number = float(value)
        narrow = arrow_type == pa.float32()
        return struct.unpack("f", struct.pack("f", number))[0] if narrow else number
    if isinstance(value, dict) and "osThreadId" in value:
        value = value["javaName"] or value["osName"] or ("[virtual]" if value["virtual"] else "")
    elif isinstance(value, dict) and set(value) == {"class", "method", "descriptor"}:
        value = method_name(value)
    return as_text(value) if isinstance(value, str) else value


def same(actual, wanted):
    if isinstance(actual, str) and isinstance(wanted, (dict, list)):
        return json.loads(actual) == wanted
    if isinstance(actual, list):
        return len(actual) == len(wanted) and all(map(same, actual, wanted))
    if isinstance(actual, float) and math.isnan(actual):
        return math.isnan(wanted)
    return actual == wanted


def plain_type(arrow_type):
    if pa.types.is_list(arrow_type):
        return pa.list_(plain_type(arrow_type.value_type))
    if pa.types.is_dictionary(arrow_type):
        return pa.string()
    return pa.int64() if pa.types.is_temporal(arrow_type) else arrow_type


def validated(table):
    table = pa.table(table)
    table.validate(full=True)
    return table


def rows_of(table):
    for batch in table.to_batches():
        yield from zip(*(column.cast(plain_type(column.type)).to_pylist() for column in batch))


class Comparison:
    def __init__(self, test, path):
        self.test, self.path = test, str(path)
        stacks = validated(libjfr.stacks(path, skip_damage=True))
        self.stacks = dict(zip(stacks["id"].to_pylist(), range(len(stacks))))
        test.assertEqual(len(self.stacks), len(stacks), "an id is listed twice")
        self.stack_table = stacks
        self.compared_stacks = {}
        self.tables = {}
        for each in libjfr.types(path):
            if each.count > 0:
                table = validated(libjfr.events(path, each.name, skip_damage=True))
                self.tables[each.name] = [(f.name, f.type) for f in table.schema], rows_of(table)

    def run(self):
        """Returns the number of events."""
        count = 0
        command = ["jfr2json", "--lines", self.path]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as json_of:
            for line in json_of.stdout:
                self.compare_event(**json.loads(line))
                count += 1
        for name, (_, rows) in self.tables.items():
            self.test.assertIsNone(next(rows, None), f"{name} has too many rows")
        self.test.assertEqual(set(self.compared_stacks), set(self.stacks))
        return count

    def compare_event(self, type, values):
        columns, rows = self.tables[type]
        row = next(rows)
        for (name, arrow_type), actual in zip(columns, row):
            if name == "appFrame":
                continue
            value = self.value_for(name, values)
            if isinstance(value, dict) and "frames" in value:
                self.compare_stack(actual, value)
            elif not same(actual, expected(value, arrow_type)):
                self.test.fail(f"{self.path}: {type}.{name} is {actual!r}, not {value!r}")
        for key in (key.replace(".", "_") for key in values):
            if not any(
                name.lstrip(".") == key or name.startswith(key + "_") for name, _ in columns
            ):
                self.test.fail(f"{self.path}: {type} has no column for {key}")

    def value_for(self, name, values):
        if name == "source":
            return self.path
        if name != "topFrame":
            return member(values, name.lstrip("."))
        frames = (values.get("stackTrace") or {}).get("frames")
        return method_name(frames[0]) if frames and frames[0]["method"] is not None else None

    def compare_stack(self, stack_id, wanted):
        if self.compared_stacks.get(stack_id) == wanted:
            return
        self.compared_stacks[stack_id] = wanted
        (row,) = self.stack_table.slice(self.stacks[stack_id], 1).to_pylist()
        frames = [
            {key: "" if f[key] is None else expected(f[key], pa.null()) for key in FRAME_KEYS}
            for f in wanted["frames"] or []
        ]
        self.test.assertEqual((row["truncated"], row["frames"]), (wanted["truncated"], frames))


def compare(test, path):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", libjfr.RecordingWarning)
        return Comparison(test, path).run()


class OwnRecordings(InFolder):
    def test_stored_recordings_and_crafted_cases(self):
        paths = [*(SOURCE / "testdata/stored").rglob("*.jfr*"), *CASES.glob("*.jfr")]
        # These have no chunk that can be read, a field's name twice, or a constant inside itself.
        left_out = {"never-flushed", "truncated", "duplicate-field", "constant-cycle"}
        events = 0
        for path in sorted(path for path in paths if path.stem not in left_out):
            with self.subTest(path.name):
                events += compare(self, path)
        self.assertGreater(events, 200)

    def test_every_kind_of_field(self):
        values = {
            "boolean": [True, False],
            "byte": [-128, 127],
            "char": ["é", "\0"],
            "short": [-32768, 5],
            "int": [-(2**31), 7],
            "long": [-(2**63), 2**63 - 1],
            "float": [0.1, "NaN"],
            "double": ["-Infinity", 1e300],
            "string": ["a\0\U0001f600", None],
            "java.lang.Class": ["[B", None],
            "java.lang.Thread": [{"javaName": "main", "javaThreadId": 1}, {"osName": "GC"}],
            "jdk.types.Method": [{"class": "a.B", "method": "c", "descriptor": "()V"}, None],
            "jdk.types.StackTrace": [stack("a.B.c"), None],
            "test.Link": [{"label": "a", "next": {"label": "b", "next": None}}, None],
        }
        fields = [{"name": "source", "type": "string", "pooled": True}]
        rows = [{"source": "own"}, {}]
        for number, (type_name, pair) in enumerate(values.items()):
            pooled = {"pooled": True} if type_name == "test.Link" else {}
            fields.append({"name": f"one{number}", "type": type_name, **pooled})
            fields.append({"name": f"many{number}", "type": type_name, "array": True, **pooled})
            rows[0] |= {f"one{number}": pair[0], f"many{number}": pair}
            rows[1] |= {f"one{number}": pair[1], f"many{number}": []}
        link = [
            {"name": "label", "type": "string"},
            {"name": "next", "type": "test.Link", "pooled": True},
        ]
        types = [event_type("test.All", fields), {"name": "test.Link", "fields": link}]
        path = self.encode("all.jfr", *(event("test.All", 0, **row) for row in rows), types=types)
        self.assertEqual(compare(self, path), 2)


class Corpus(unittest.TestCase):
    def test_every_file(self):
        folder = Path(os.environ["JFR_CORPUS"])
        rows = [line.split("\t") for line in (folder / "expected.tsv").read_text().splitlines()[1:]]
        self.assertTrue(rows)
        for name, _, events, *_ in rows:
            with self.subTest(name):
                if events == "-":
                    self.assertRaisesRegex(libjfr.Error, "format 0.9", libjfr.types, folder / name)
                else:
                    self.assertEqual(compare(self, folder / name), int(events))
