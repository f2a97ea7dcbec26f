"""events, stacks, types and validate, and the engines that take their streams."""

import gzip
import os
import subprocess
import sys
import threading
from datetime import datetime, timezone

import duckdb
import pandas
import polars
import pyarrow as pa
from support import CASES, NEW_YEAR, InFolder, event, event_type, request, stack

import libjfr


def column(table, name):
    return pa.table(table)[name].to_pylist()


class Events(InFolder):
    def test_columns_and_their_types(self):
        name = pa.dictionary(pa.int32(), pa.string())
        self.assertEqual(
            [(f.name, f.type) for f in pa.table(libjfr.events(self.shop, "request")).schema],
            [
                ("startTime", pa.timestamp("ns", "UTC")),
                ("duration", pa.duration("ns")),
                ("eventThread", name),
                ("eventThread_javaThreadId", pa.int64()),
                ("eventThread_osThreadId", pa.int64()),
                ("stackTrace", pa.int64()),
                ("path", pa.string()),
                ("status", pa.int32()),
                ("topFrame", name),
                ("appFrame", name),
                ("source", name),
            ],
        )

    def test_chosen_columns_and_paths_of_fields(self):
        table = libjfr.events(self.shop, "Request", ["appFrame", "eventThread.javaName"], end="1s")
        self.assertEqual(
            pa.table(table).to_pylist(),
            [{"appFrame": "shop.Cart.add", "eventThread.javaName": "http-1"}],
        )

    def test_each_filter(self):
        for filters, millis in [
            ({"where": "duration>25ms"}, [30, 400]),
            ({"where": ["path~/p*", "status==200"]}, [30]),
            ({"threads": "*-1"}, [10, 20]),
            ({"start": "1s", "end": datetime(2026, 1, 1, 0, 0, 3, tzinfo=timezone.utc)}, [20, 30]),
            ({"start": "3100ms", "overlap": True}, [400]),
            ({"frames": "Till.pay"}, [30, 400]),
            ({"no_frames": ["pay"]}, [10, 20]),
        ]:
            durations = column(libjfr.events(self.shop, "Request", **filters), "duration")
            self.assertEqual([round(d.total_seconds() * 1000) for d in durations], millis, filters)
        with self.assertWarnsRegex(libjfr.RecordingWarning, "no event .* has status==1"):
            self.assertEqual(
                column(libjfr.events(self.shop, "Request", where="status==1"), "path"), []
            )

    def test_a_wrong_name_fails_at_once_with_a_suggestion(self):
        for arguments, filters, message in [
            (["Reqest"], {}, "did you mean Request"),
            (["Request", "pth"], {}, 'no column "pth"; did you mean path'),
            (["Request", []], {}, "list of columns is empty"),
            (["Request"], {"where": "duration>5"}, "needs a timespan with its unit"),
            (["Request"], {"start": datetime(2026, 1, 1)}, "with its zone"),
            (["Request"], {"limits": {"size": 1}}, "the names are chunk-size"),
        ]:
            with self.assertRaisesRegex(ValueError, message):
                libjfr.events(self.shop, *arguments, **filters)
        for missing in "nothing.jfr", "nothing/*.jfr":
            self.assertRaisesRegex(OSError, "nothing", libjfr.types, self.folder / missing)
        self.assertRaisesRegex(libjfr.Error, "not a JFR recording", libjfr.types, __file__)

    def test_a_simple_name_means_the_type_with_events(self):
        types = [event_type(name, []) for name in ("a.Tick", "b.Tick")]
        one = self.encode("one.jfr", event("b.Tick", 0), types=types)
        both = self.encode("both.jfr", event("a.Tick", 0), event("b.Tick", 0), types=types)
        self.assertEqual(len(column(libjfr.events(one, "Tick"), "source")), 1)
        self.assertRaisesRegex(ValueError, "a.Tick or b.Tick", libjfr.events, both, "Tick")

    def test_files_folders_patterns_compression_and_repeats(self):
        fleet = self.folder / "fleet[1]"
        fleet.mkdir()
        other = self.encode("other.jfr", request(5, 1, "/other"))
        (fleet / "a.jfr.gz").write_bytes(gzip.compress(other.read_bytes()))
        (fleet / "b.jfr").write_bytes(self.shop.read_bytes())
        sources = [str(fleet / "a.jfr.gz")] + 4 * [str(fleet / "b.jfr")]
        for paths in fleet, f"{self.folder}/fleet*/*", sorted(fleet.iterdir()):
            self.assertEqual(column(libjfr.events(paths, "Request"), "source"), sources)
        with self.assertWarnsRegex(libjfr.RecordingWarning, "count once"):
            self.assertEqual(
                column(libjfr.events([fleet, self.shop], "Request"), "source"), sources
            )

    def test_a_file_name_that_is_not_utf8(self):
        path = self.shop.rename(self.folder / os.fsdecode(b"caf\xe9.jfr"))
        self.assertEqual(column(libjfr.events(path, "Request"), "source")[0][-8:], "caf\ufffd.jfr")

    def variant(self, name, second, **fields):
        """Each field has its declaration and its value."""
        declared = [{"name": key, **each[0]} for key, each in fields.items()]
        values = {key: each[1] for key, each in fields.items()}
        return self.encode(name, event("shop.Request", second, **values), fields=declared)

    def test_types_that_differ_give_the_union(self):
        old = self.variant("old.jfr", 0, size=({"type": "short"}, -1), a=({"type": "float"}, 0.5))
        unsigned = {"type": "int", "unsigned": True}
        new = self.variant("new.jfr", 1, b=({"type": "string"}, "x"), size=(unsigned, 2**32 - 1))
        table = pa.table(libjfr.events([old, new], "Request")).drop(["startTime", "source"])
        self.assertEqual(
            table.to_pydict(), {"size": [-1, 2**32 - 1], "a": [0.5, None], "b": [None, "x"]}
        )

    def test_a_clash_names_the_field_and_spares_the_other_columns(self):
        old = self.variant("old.jfr", 0, size=({"type": "long", "unit": "bytes"}, 1))
        for declared, value in [
            ({"type": "string"}, "large"),
            ({"type": "long", "unit": "milliseconds"}, 10**6),
            ({"type": "long", "unit": "bits"}, 8),
        ]:
            new = self.variant("new.jfr", 1, size=(declared, value))
            with self.assertRaisesRegex(libjfr.Error, "field size of .*old.jfr, but .*new.jfr"):
                libjfr.events([old, new], "Request")
            self.assertEqual(
                len(column(libjfr.events([old, new], "Request", "source"), "source")), 2
            )
        huge = self.variant("huge.jfr", 1, size=({"type": "long", "unsigned": True}, 2**63))
        with self.assertRaisesRegex(OSError, r"huge.jfr: the field size .* 2\^63"):
            pa.table(libjfr.events([old, huge], "Request"))

    def test_a_clash_names_a_path_as_it_was_typed(self):
        paths = []
        for kind, value in ("int", 1), ("string", "one"):
            types = [
                {"name": "shop.Thing", "fields": [{"name": "x", "type": kind}]},
                event_type("shop.Sale", [{"name": "thing", "type": "shop.Thing"}]),
            ]
            sale = event("shop.Sale", 0, thing={"x": value})
            paths.append(self.encode(f"{kind}.jfr", sale, types=types))
        for typed in "thing.x", ".thing.x", "thing_x":
            with self.assertRaisesRegex(libjfr.Error, r"the field thing\.x of"):
                libjfr.events(paths, "Sale", typed)

    def test_a_file_that_changes_after_it_was_opened(self):
        self.variant("a.jfr", 0, size=({"type": "short"}, 1))
        table = libjfr.events([self.folder / "a.jfr", self.shop], "Request")
        self.variant("a.jfr", 0, size=({"type": "long"}, 2**40))
        self.assertRaisesRegex(OSError, "size .* has changed its type", pa.table, table)

    def test_a_timestamp_that_does_not_fit_is_told(self):
        declared = {"type": "long", "unit": "timestamp-millis"}
        path = self.variant("far.jfr", 0, until=(declared, "9999-12-31T00:00:00Z"))
        with self.assertWarnsRegex(libjfr.RecordingWarning, "after 2262"):
            self.assertEqual(column(libjfr.events(path, "Request"), "until"), [None])

    def test_a_batch_has_a_limit(self):
        table = libjfr.events(self.shop, "Request", limits={"table-size": 20})
        self.assertRaisesRegex(OSError, "table-size", pa.table, table)

    def test_damage_comes_after_what_was_sound(self):
        with self.assertWarnsRegex(libjfr.RecordingWarning, "chunk 2 is cut short"):
            batches = pa.RecordBatchReader.from_stream(libjfr.events(self.damaged(), "Request"))
        self.assertEqual(len(batches.read_next_batch()), 4)
        self.assertRaisesRegex(OSError, "chunk 2 is cut short", batches.read_next_batch)
        with self.assertWarnsRegex(libjfr.RecordingWarning, "chunk 2 is cut short"):
            table = libjfr.events(self.damaged(), "Request", skip_damage=True)
        self.assertEqual(len(pa.table(table)), 4)

    def test_damage_inside_an_event_is_told_even_if_skipped(self):
        path = CASES / "event-overrun.jfr"
        (name,) = (each.name for each in libjfr.types(path) if each.count > 0)
        with self.assertWarns(libjfr.RecordingWarning):
            self.assertRaises(OSError, pa.table, libjfr.events(path, name))
        with self.assertWarns(libjfr.RecordingWarning):
            pa.table(libjfr.events(path, name, skip_damage=True))

    def test_it_releases_the_gil(self):
        # Opening a pipe blocks until this thread writes to it, for which it needs the GIL.
        pipe = self.folder / "pipe"
        os.mkfifo(pipe)
        tables = []
        reading = threading.Thread(target=lambda: tables.append(libjfr.events(pipe, "Request")))
        reading.start()
        pipe.write_bytes(self.shop.read_bytes())
        reading.join()
        self.assertEqual([len(pa.table(tables[0])) for _ in range(2)], [4, 4])


class StacksTypesAndValidation(InFolder):
    def test_a_stack_has_the_same_id_in_every_file_and_release(self):
        other = self.encode("other.jfr", request(7, 1, "/", "shop.Till.pay"), request(8, 1, "/"))
        ids = column(libjfr.events([self.shop, other], "Request"), "stackTrace")
        cart, pay = 6872868122121894020, -5970749331135770478
        self.assertEqual(ids, [cart, cart, pay, pay, pay, cart])
        self.assertEqual(column(libjfr.stacks([self.shop, other]), "id"), [cart, pay])
        self.assertEqual(column(libjfr.stacks(self.shop, "Request", threads="*-2"), "id"), [pay])

    def test_every_part_of_a_stack_counts_for_its_id(self):
        frame = {"class": "a.B", "method": "c", "descriptor": "()V", "line": 1, "type": "Inlined"}
        changes = {"class": "a.C", "method": "d", "descriptor": "()I", "line": 2, "bci": 3}
        stacks = [{"frames": [frame | {key: value}]} for key, value in changes.items()]
        stacks += [{"frames": [frame | {"type": "Native"}]}, {"frames": [frame]}, stack()]
        stacks += [{"frames": [frame], "truncated": True}, {"frames": [frame, frame]}]
        path = self.encode("a.jfr", *(event("shop.Request", 0, stackTrace=s) for s in stacks))
        self.assertEqual(len(set(column(libjfr.stacks(path), "id"))), len(stacks))

    def test_types(self):
        self.assertIn(libjfr.EventType("shop.Request", 4), libjfr.types(self.shop))

    def test_validate(self):
        self.assertTrue(libjfr.validate(self.shop, require="Request==4"))
        slow = libjfr.validate(self.shop, require=["max(Request.duration)<100ms"])
        self.assertFalse(slow)
        self.assertIn("400", slow.findings[0].message)
        broken = libjfr.validate(CASES / "dangling-reference.jfr", strict=True)
        self.assertEqual((broken.valid, broken.findings[0].rule), (False, "dangling-reference"))
        self.assertTrue(libjfr.validate(broken.path, strict=True, allow="dangling-reference"))
        self.encode("other.jfr", fields=[{"name": "customer", "type": "long"}])
        mismatch = libjfr.validate(self.shop, schema=self.folder / "schema.json")
        self.assertEqual(mismatch.findings[0].rule, "schema-mismatch")
        self.assertRaises(ValueError, libjfr.validate, self.shop, require="nonsense")


class Engines(InFolder):
    def setUp(self):
        super().setUp()
        # Two batches with different dictionaries, and a row without a stack.
        other = self.encode("other.jfr", event("shop.Request", 9, eventThread={"javaName": "b"}))
        self.requests = libjfr.events([self.shop, other], "Request")
        self.counts = {"http-1": 2, "http-2": 2, "b": 1}

    def test_pyarrow(self):
        groups = self.requests.to_arrow().group_by("eventThread").aggregate([([], "count_all")])
        self.assertEqual(dict(zip(*groups.to_pydict().values())), self.counts)

    def test_pandas(self):
        for frame in pandas.DataFrame.from_arrow(self.requests), self.requests.to_pandas():
            self.assertEqual(frame["eventThread"].value_counts().to_dict(), self.counts)
            self.assertEqual(frame["startTime"][1].value, NEW_YEAR + 10**9)
        self.assertEqual(int(frame["stackTrace"][0]), column(self.requests, "stackTrace")[0])

    def test_polars(self):
        frame = self.requests.to_polars()
        self.assertEqual(dict(frame.group_by("eventThread").len().rows()), self.counts)
        frames = polars.DataFrame(libjfr.stacks(self.shop))["frames"]
        self.assertEqual(frames[1][1]["method"], "pay")

    def test_duckdb(self):
        connection = duckdb.connect().register("requests", self.requests)
        rows = connection.sql("SELECT eventThread, count(*) FROM requests GROUP BY 1").fetchall()
        self.assertEqual(dict(rows), self.counts)

    def without(self, modules, statement):
        program = f"""
import sys
class Missing:
    def find_spec(self, name, *_):
        if name in {modules!r}:
            raise ModuleNotFoundError(name=name)
sys.meta_path.insert(0, Missing())
import libjfr
shop = {str(self.shop)!r}
{statement}
"""
        done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
        return done.stdout + done.stderr

    def test_a_missing_engine_is_named(self):
        for module, statement in {
            "duckdb": "libjfr.sql('SELECT 1', shop)",
            "pyarrow": "libjfr.stacks(shop).to_arrow()",
            "pandas": "libjfr.stacks(shop).to_pandas()",
            "polars": "libjfr.stacks(shop).to_polars()",
            "pyspark": "libjfr.spark",
        }.items():
            self.assertIn(f"`pip install {module}`", self.without([module], statement))

    def test_sql_needs_only_duckdb(self):
        statement = "print(libjfr.sql('SELECT sum(status) FROM Request', shop).fetchall())"
        self.assertEqual(self.without(["pyarrow", "pandas", "numpy"], statement), "[(1100,)]\n")

    def test_a_stream_that_is_dropped_by_an_exception_or_at_exit(self):
        statement = """
import pyarrow
left = pyarrow.RecordBatchReader.from_stream(libjfr.events(shop, 'Request'))
left.read_next_batch()
unused = libjfr.stacks(shop).__arrow_c_stream__()
try:
    [libjfr.stacks(shop).__arrow_c_stream__(), 1 / 0]
except ZeroDivisionError:
    print('caught')
"""
        self.assertEqual(self.without([], statement), "caught\n")
