"""Spark and the manual's recipes, on the 50 recordings that Fleet.java has written to "fleet"."""

import collections
import contextlib
import gzip
import io
import json
import os
import re
import shlex
import unittest
import warnings
from datetime import timedelta, timezone
from pathlib import Path

import libjfr.spark
from pyspark.sql import SparkSession, functions
from support import SOURCE, InFolder, event, output_of, request
from test_sql import JFRSQL

import libjfr


def hot_methods():
    """The samples that end in each method, by jfrdump."""
    top = json.loads(output_of("jfrdump", "top", "--json", "fleet"))
    counts = collections.Counter()
    for row in top["rows"]:
        counts[row["name"].partition("(")[0]] += row["selfSamples"]
    assert top["samples"] > 200
    return +counts


def jfr2json(*arguments):
    lines = output_of("jfr2json", "--lines", *arguments, "fleet").splitlines()
    return [json.loads(line)["values"] for line in lines]


def recipe(heading, language):
    """The first block of that language under a heading of the recipes."""
    section = (SOURCE / "docs/recipes.md").read_text().split(f"## {heading}\n")[1]
    return re.search(f"```{language}\n(.*?)```", section, re.DOTALL)[1]


class Recipes(unittest.TestCase):
    def rows(self, heading):
        _, *arguments = shlex.split(recipe(heading, "sh").replace("\\\n", ""))
        return json.loads(output_of(*JFRSQL, *arguments, "--format", "json"))

    def test_p99_by_endpoint(self):
        view = ["view", "Request", "--by", "path", "--show", "count,p99(duration)"]
        wanted = json.loads(output_of("jfrdump", *view, "--format", "json", "fleet"))
        self.assertEqual(
            {(r["path"], r["requests"], r["p99_ms"]) for r in self.rows("p99 by endpoint")},
            {(r["path"], r["count"], r["p99(duration)"] / 1e6) for r in wanted},
        )

    def test_requests_that_overlapped_a_pause(self):
        rows = self.rows("Requests that overlapped a GC pause")
        # In each recording, one search calls System.gc().
        self.assertEqual(len({row["source"] for row in rows if row["path"] == "/search"}), 50)
        self.assertLess(len(rows), 50 * 40 / 2)

    def test_hot_methods(self):
        rows = self.rows("A fleet's hot methods")
        wanted = hot_methods()
        self.assertEqual([r["samples"] for r in rows], [n for _, n in wanted.most_common(10)])
        self.assertEqual([r["samples"] for r in rows], [wanted[r["topFrame"]] for r in rows])

    def test_callers(self):
        totals = {row["method"]: row["samples"] for row in self.rows("Time with callees")}
        self.assertEqual(
            totals["Fleet.serve"],
            len(jfr2json("--events", "ExecutionSample", "--frames", "Fleet.serve")),
        )

    def test_a_plot(self):
        names = {}
        exec(recipe("A plot", "python"), names)
        self.assertEqual(len(names["after"]), len(jfr2json("--events", "GarbageCollection")))
        self.assertEqual(Path("heap.png").read_bytes()[:4], b"\x89PNG")


class Spark(InFolder):
    @classmethod
    def setUpClass(cls):
        # Two executors, each a JVM of its own, which talk over the loopback interface.
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        cheap_jvm = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
        cls.spark = (
            SparkSession.builder.master("local-cluster[2,1,1024]")
            .config("spark.ui.enabled", "false")
            .config("spark.ui.showConsoleProgress", "false")
            .config("spark.sql.shuffle.partitions", "2")
            .config("spark.sql.session.timeZone", "UTC")
            .config("spark.task.maxFailures", "1")
            .config("spark.driver.extraJavaOptions", cheap_jvm)
            .config("spark.executor.extraJavaOptions", cheap_jvm)
            .config("spark.executorEnv.PYTHONPATH", os.environ["PYTHONPATH"])
            .config("spark.scheduler.minRegisteredResourcesRatio", "1")
            .config("spark.cores.max", "2")
            .getOrCreate()
        )
        cls.addClassCleanup(cls.spark.stop)
        libjfr.spark.register(cls.spark)

    def setUp(self):
        super().setUp()
        warnings.filterwarnings("ignore", "unclosed <socket", ResourceWarning)  # PySpark's own

    def read(self, event_type, paths, **options):
        paths = [str(path) for path in paths] if isinstance(paths, list) else str(paths)
        return self.spark.read.format("jfr").options(event=event_type, **options).load(paths)

    def test_the_recipe_gives_the_numbers_of_top(self):
        names = {"spark": self.spark}
        with contextlib.redirect_stdout(io.StringIO()):
            exec(recipe("A fleet's hot methods", "python"), names)
        self.assertEqual(dict(names["hot"].collect()), hot_methods())
        self.assertEqual(names["samples"].rdd.getNumPartitions(), 50)
        executors = self.spark.sparkContext._jsc.sc().statusTracker().getExecutorInfos()
        self.assertEqual(len(executors), 3)  # with the driver

    def test_stack_ids_agree_across_executors(self):
        by_stack = self.read("ExecutionSample", "fleet", columns="stackTrace").groupBy("stackTrace")
        stacks = libjfr.spark.stacks(self.spark, "fleet")
        method = functions.expr("frames[0].class || '.' || frames[0].method")
        joined = by_stack.count().join(stacks, stacks.id == functions.col("stackTrace"))
        self.assertEqual(dict(joined.groupBy(method).sum("count").collect()), hot_methods())

    def test_a_filter_does_not_stick_to_the_data_frame(self):
        requests = self.read("Request", self.shop)
        self.assertEqual(requests.where("duration > 25000000").count(), 2)
        self.assertEqual(requests.count(), 4)

    def test_filters_are_pushed_down(self):
        requests = self.read("Request", self.shop, pushFilters="true")
        second = requests.collect()[1].startTime.astimezone(timezone.utc)
        column = functions.col
        for condition, millis in [
            ((column("duration") > 10**7) & (column("status") == 200), [20, 30]),
            (column("path").startswith("/p") & (column("eventThread") == "http-2"), [30, 400]),
            (column("startTime").between(second, second + timedelta(seconds=1)), [20, 30]),
        ]:
            rows = requests.where(condition).collect()
            self.assertEqual([row.duration // 10**6 for row in rows], millis)
        # All rows together are past this limit, so it passes only if the library has filtered.
        long_path = self.encode("long.jfr", request(0, 1, "/a"), request(1, 1, "/" * 2000))
        options = {"columns": "path", "limit": "table-size=1000"}
        limited = self.read("Request", long_path, pushFilters="true", **options)
        self.assertRaisesRegex(Exception, "table-size", limited.count)
        self.assertEqual(limited.where("path = '/a'").count(), 1)
        self.assertEqual(self.read("Request", long_path, where="path==/a", **options).count(), 1)

    def test_runs_of_chunks_repeats_unions_and_offsets_in_time(self):
        fields = [{"name": "size", "type": "long", "unsigned": True}]
        sized = self.encode("b.jfr", event("shop.Request", 20, size=2**64 - 1), fields=fields)
        late = self.encode("c.jfr", request(30, 1, "/late"))
        joined, packed = self.folder / "joined.jfr", self.folder / "packed.jfr.gz"
        joined.write_bytes(self.shop.read_bytes() + sized.read_bytes())
        packed.write_bytes(gzip.compress(joined.read_bytes() + late.read_bytes()))
        frame = self.read("Request", [joined, packed], partitionBytes="1", **{"from": "3s"})
        self.assertEqual(frame.rdd.getNumPartitions(), 3)
        self.assertEqual(
            [(row.path, row.size) for row in frame.collect()],
            [("/pay", None), (None, 2**64 - 1), ("/late", None)],
        )

    def test_damage_fails_the_job_unless_it_is_skipped(self):
        with self.assertRaisesRegex(Exception, "cut short"):
            self.read("Request", self.damaged()).count()
        self.assertEqual(self.read("Request", self.damaged(), skipDamage="true").count(), 4)
