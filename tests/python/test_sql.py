"""libjfr.sql and jfrsql."""

import csv
import gc
import io
import json
import subprocess
import sys

import duckdb
from support import REQUEST_FIELDS, InFolder, event, event_type, output_of, request

import libjfr

JFRSQL = [sys.executable, "-c", "import sys, libjfr._jfrsql as j; sys.exit(j.main())"]


class Sql(InFolder):
    def rows(self, query, paths=None):
        relation = libjfr.sql(query, paths or self.shop)
        gc.collect()  # The relation must keep its connection and its tables alive.
        return relation.fetchall()

    def test_each_way_to_name_a_table(self):
        for name in "Request", "REQUEST", "shop.Request", '"shop.Request"':
            self.assertEqual(self.rows(f"SELECT count(*) FROM {name}"), [(4,)])
        types = [event_type("com.shop.Sale", [])]
        path = self.encode("sale.jfr", event("com.shop.Sale", 0), types=types)
        self.assertEqual(self.rows("SELECT count(*) FROM com.shop.Sale", path), [(1,)])

    def test_timespans_are_nanoseconds_and_times_are_utc(self):
        ((total, latest),) = self.rows("SELECT sum(duration), max(startTime) FROM Request")
        self.assertEqual((total, latest.isoformat()), (460 * 10**6, "2026-01-01T00:00:03+00:00"))

    def test_queries_that_need_columns_which_they_do_not_name(self):
        for query, first in [
            ("SELECT count(*) FROM Request NATURAL JOIN (SELECT '/pay' AS x) t(path)", 2),
            ("SELECT count(*) FROM Request a NATURAL JOIN Request b", 4),
            ("SELECT count(*) FROM Request a JOIN Request b USING (path)", 8),
            ("SELECT count(*) FROM (SELECT DISTINCT * FROM Request)", 4),
            ("SELECT count(DISTINCT r) FROM Request r", 4),
            ("SELECT max(#2) FROM Request", 400 * 10**6),
            ("SELECT max(b) FROM Request r(a, b)", 400 * 10**6),
            ("SELECT max(COLUMNS('^stat')) FROM Request", 500),
            ("SELECT count(*) FROM (DESCRIBE Request)", 11),
            ("DESCRIBE Request", "startTime"),
            ("CREATE TABLE t AS FROM Request; SELECT max(status) FROM t", 500),
            ("WITH t AS (FROM Request) SELECT max(status) FROM t", 500),
            ("WITH Request AS (SELECT 7 AS n) SELECT n FROM Request", 7),
            ("PIVOT (SELECT path FROM shop.Request) ON path USING count(*)", 2),
            ("SELECT max(frames[2].method) FROM Request JOIN stacks ON id = stackTrace", "pay"),
        ]:
            with self.subTest(query):
                self.assertEqual(self.rows(query)[0][0], first)

    def test_only_the_named_columns_are_read(self):
        # The column "status" cannot be read from the two files together.
        fields = [*REQUEST_FIELDS[:-1], {"name": "status", "type": "string"}]
        paths = [self.shop, self.encode("b.jfr", event("shop.Request", 9, path="/"), fields=fields)]
        query = "SELECT * FROM (SELECT count(DISTINCT path) FROM Request)"
        self.assertEqual(self.rows(query, paths), [(3,)])
        self.assertRaisesRegex(libjfr.Error, "field status", self.rows, "FROM Request", paths)

    def test_a_wrong_name_gets_a_suggestion(self):
        self.assertRaisesRegex(ValueError, "did you mean Request", self.rows, "FROM Reqest")
        self.assertRaisesRegex(duckdb.Error, '"status"', self.rows, "SELECT statsu FROM Request")
        self.assertRaisesRegex(duckdb.Error, "syntax error", self.rows, "SELEC 1")
        self.assertRaisesRegex(ValueError, "is empty", self.rows, " ")

    def test_damage_fails_a_query_unless_it_is_skipped(self):
        query = "SELECT count(*) FROM Request"
        with self.assertWarns(libjfr.RecordingWarning):
            self.assertRaisesRegex(duckdb.Error, "cut short", self.rows, query, self.damaged())
        with self.assertWarns(libjfr.RecordingWarning):
            self.assertEqual(libjfr.sql(query, self.damaged(), skip_damage=True).fetchall(), [(4,)])


class Command(InFolder):
    def jfrsql(self, *arguments, exit_code=0):
        done = subprocess.run(
            [*JFRSQL, *arguments], cwd=self.folder, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, exit_code, done.stderr)
        return done.stdout + done.stderr

    def test_a_table(self):
        query = "SELECT path, max(duration) / 1e6 AS ms FROM Request GROUP BY 1 ORDER BY 1"
        self.assertEqual(
            self.jfrsql(query, "sh*.jfr"),
            "path      ms\n-----  -----\n/cart   20.0\n/pay   400.0\n",
        )

    def test_each_file_format(self):
        query = "SELECT startTime, path, -status AS n, 'NaN'::DOUBLE AS NaN FROM Request LIMIT 1"
        for name in "a.CSV", "a.json", "a.parquet":
            self.assertEqual(self.jfrsql(query, "shop.jfr", "-o", name), "")
        time = "2026-01-01T00:00:00.000000Z"
        self.assertEqual(
            (self.folder / "a.CSV").read_text(), f"startTime,path,n,NaN\n{time},/cart,-200,nan\n"
        )
        self.assertEqual(
            json.loads((self.folder / "a.json").read_text()),
            [{"startTime": time, "path": "/cart", "n": -200, "NaN": "NaN"}],
        )
        parquet = duckdb.read_parquet(str(self.folder / "a.parquet"))
        self.assertEqual(parquet.select("path, n").fetchall(), [("/cart", -200)])

    def test_text_stays_text(self):
        self.encode("odd.jfr", request(0, 1, '=1+1\x1b[2J",\x9b'))
        query = "SELECT path FROM Request"
        self.assertIn('=1+1\\u001b[2J",\\u009b\n', self.jfrsql(query, "odd.jfr"))
        self.assertIn("\"'=1+1", self.jfrsql(query, "odd.jfr", "--format", "csv"))
        as_json = self.jfrsql(query, "odd.jfr", "--format", "json")
        self.assertEqual(json.loads(as_json), [{"path": '=1+1\x1b[2J",\x9b'}])
        self.assertNotIn("\x9b", as_json)

    def test_csv_guards_against_formulas_as_view_does(self):
        texts = [" =1+1", "'a", "-1", "  @A1", "\t=1", "\n=1", "a=1", " a"]
        path = self.encode("odd.jfr", *(request(i, 1, text) for i, text in enumerate(texts)))
        ours = self.jfrsql("SELECT path FROM Request", "odd.jfr", "--format", "csv")
        view = output_of("jfrdump", "view", "Request", "--show", "path", "--format", "csv", path)
        rows = list(csv.reader(io.StringIO(ours)))
        self.assertEqual(rows[1:3], [["' =1+1"], ["''a"]])
        self.assertEqual(rows, list(csv.reader(io.StringIO(view))))

    def test_export(self):
        self.jfrsql("--export", "out/tables", "shop.jfr")
        tables = self.folder / "out/tables"
        self.assertEqual(
            sorted(path.name for path in tables.iterdir()),
            ["shop.Request.parquet", "stacks.parquet"],
        )
        query = f"""SELECT frames[2].method, sum(duration) FROM '{tables}/shop.Request.parquet'
                    JOIN '{tables}/stacks.parquet' ON id = stackTrace GROUP BY 1 ORDER BY 1"""
        self.assertEqual(duckdb.sql(query).fetchall(), [("add", 30 * 10**6), ("pay", 430 * 10**6)])

    def test_the_name_of_a_type_cannot_lead_out_of_the_export_folder(self):
        self.shop.write_bytes(self.shop.read_bytes().replace(b"shop.Request", b"../p.Request"))
        self.jfrsql("--export", "out", "shop.jfr")
        self.assertTrue((self.folder / "out/%2E.%2Fp.Request.parquet").exists())

    def test_version(self):
        expected = output_of("jfrdump", "--version").replace("jfrdump", "jfrsql")
        self.assertEqual(self.jfrsql("--version"), expected)

    def test_exit_codes(self):
        query = "SELECT count(*) AS n FROM Request"
        self.assertRegex(
            self.jfrsql(query, self.damaged(), exit_code=1), "\n4\njfrsql: .*cut short"
        )
        self.assertIn("not a JFR recording", self.jfrsql(query, "schema.json", exit_code=1))
        self.assertIn("nothing.jfr", self.jfrsql(query, "nothing.jfr", exit_code=2))
        self.assertIn("did you mean", self.jfrsql("FROM Reqest", "shop.jfr", exit_code=2))
        self.assertIn("must end in", self.jfrsql(query, "shop.jfr", "-o", "a.xls", exit_code=2))
        overwrite = [query, "shop.jfr", "-o", "shop.jfr", "--format", "csv"]
        self.assertIn("would replace an input", self.jfrsql(*overwrite, exit_code=2))

    def test_a_failure_leaves_the_old_file(self):
        (self.folder / "a.csv").write_text("old")
        before = sorted(self.folder.iterdir())
        limit = ["--limit", "table-size=1"]
        self.jfrsql("FROM Request", "shop.jfr", "-o", "a.csv", *limit, exit_code=1)
        self.assertEqual((self.folder / "a.csv").read_text(), "old")
        self.assertEqual(sorted(self.folder.iterdir()), before)
