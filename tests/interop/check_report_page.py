"""Uses the reports of the recordings that pages_test.cpp has put in the current folder.

shop.jfr lasts 20 s. Before 10 s it runs Early.work, and afterwards Late.work. A thread waits for
a lock from 12 s to 15 s, and 4 MB are allocated at 5 s.
"""

import json
import subprocess
import unittest
from pathlib import Path

from browser import SHIFT, PageTest

SHOP = "private/shop.jfr"


def report(arguments, exit_code=0):
    done = subprocess.run(f"jfrdump report {arguments} -o page.html", shell=True, check=False)
    assert done.returncode == exit_code
    return "page.html"


class ReportPage(PageTest):
    def table(self, kind):
        return [" ".join(row.split()) for row in self.page.texts(f"#table-{kind} :is(caption, tr)")]

    def drag(self, start, end):
        self.page.drag(*(self.page.place("#plot", seconds / 20) for seconds in (start, end)))

    def test_it_has_the_findings_of_the_terminal_and_a_timeline(self):
        page = self.page
        page.open(report(SHOP), width=1300, height=900)
        printed = subprocess.check_output(["jfrdump", "report", "--format", "json", SHOP])
        messages = [finding["message"] for finding in json.loads(printed)["findings"]]
        self.assertEqual(page.texts("#findings p"), messages)
        self.assertEqual(page.texts("#findings h3")[0].split(), ["1.", "Stall", "Problem"])
        lanes = [label.split("\n") for label in page.texts("#labels div")]
        self.assertIn(["Lock waits", "peak 1 thread"], lanes)
        self.assertIn(["Allocation", "peak 40.0 MB/s"], lanes)
        self.assertIn("Heap after GC", page.text("#missing"))
        lines = page.hover(page.place("#plot", 13.05 / 20))
        self.assertEqual(lines[0], "00:00:13.000 to 00:00:13.100 (100 ms)")
        self.assertIn("Lock waits: 1 thread", lines)
        # The lane of lock waits is filled where the thread waits, and nowhere else.
        lane = "path[style*=blocking]"
        self.assertEqual(
            [page.of(lane, f"isPointInFill({{x: {at}.5, y: .5}})") for at in (119, 120, 149, 150)],
            [False, True, True, False],
        )

    def test_a_drag_redraws_the_graph_and_the_tables_for_its_range(self):
        page = self.page
        page.open(report(SHOP), width=1300, height=900)
        whole = ["CPU 200 samples", "Early.work 100 50.0%", "Late.work 100 50.0%"]
        self.assertEqual(self.table("cpu"), whole)
        self.assertEqual(self.table("lock"), ["Lock waits 3.00 s", "shop.Cache 3.00 s 100.0%"])

        self.drag(12.95, 9.05)
        for _ in ("dragged", "reloaded"):
            self.assertEqual(page.text("#range"), "00:00:09.000 to 00:00:13.000 (4.00 s)")
            self.assertEqual(
                self.table("cpu"), ["CPU 40 samples", "Late.work 30 75.0%", "Early.work 10 25.0%"]
            )
            self.assertEqual(self.table("lock"), ["Lock waits 1.00 s", "shop.Cache 1.00 s 100.0%"])
            self.assertEqual(self.table("alloc"), ["Allocation none in this time"])
            self.assertEqual(
                page.hover(page.frame(0.3, 2))[:2], ["shop.Late.work", "Total: 30 samples (75.00%)"]
            )
            page.reload()
        page.click("#whole")
        self.assertEqual(self.table("cpu"), whole)
        page.back()
        self.assertEqual(self.table("cpu")[0], "CPU 40 samples")

    def test_a_finding_leads_to_its_range_and_its_profile(self):
        page = self.page
        for link in ("#findings .link", ".marks span"):
            page.open(report(SHOP), width=1300, height=900)
            page.click(link)
            self.assertEqual(page.text("#range"), "00:00:12.000 to 00:00:15.000 (3.00 s)")
            self.assertEqual(page.text("#profiles [aria-pressed=true]"), "Lock waits")
            self.assertEqual(
                page.hover(page.frame(0.5, 1))[:2], ["shop.Cache.get", "Total: 3.00 s (100.00%)"]
            )
            self.assertIn("leave idle threads out", page.text("#about"))

    def test_the_keyboard_chooses_a_range(self):
        page = self.page
        page.open(report(SHOP))
        page.of("#plot", "focus()")
        page.press("ArrowRight", "ArrowRight")
        page.press("ArrowRight", modifiers=SHIFT)
        self.assertEqual(page.text("#range"), "00:00:00.400 to 00:00:01.200 (800 ms)")
        self.assertEqual(self.table("cpu")[0], "CPU 8 samples")
        page.press("Escape")
        self.assertEqual(self.table("cpu")[0], "CPU 200 samples")

    def test_a_row_leads_to_its_frames_or_its_thread(self):
        page = self.page
        page.open(report(SHOP))
        page.click("#table-alloc .link")
        self.assertEqual(page.text("#matched"), "4.00 MB (100.00%)")
        page.choose("#rows", "application")
        self.assertEqual(self.table("lock")[1], "Cache.get 3.00 s 100.0%")
        page.choose("#rows", "thread")
        page.click("#table-lock .link")
        self.assertEqual(page.of("#threads", "value"), "</script><img src=x onerror=alert(1)>")

    def test_it_has_no_secrets_or_folders_and_its_text_stays_text(self):
        page = self.page
        page.open(report(SHOP), "#rows=thread&profile=lock")
        self.assertIn(b"hunter2", Path(SHOP).read_bytes())
        self.assertNotRegex(Path("page.html").read_text(encoding="utf-8"), "hunter2|private")
        self.assertIn("<img src=x> VM", page.text("#facts"))
        self.assertIn("</script><img", page.text("#table-lock"))
        self.assertEqual(page.value("document.images.length"), 0)
        self.assertRegex(page.of("#findings code", "textContent"), r"^jfrdump .* shop\.jfr$")

    def test_filters_and_damage_show_and_samples_may_be_missing(self):
        page = self.page
        page.open(report("--from 13s --to 14.5s private/cut.jfr", exit_code=1))
        self.assertIn("cut short", page.text("#warnings"))
        self.assertIn("--from 13s --to 14.5s", page.text("#facts"))
        self.assertEqual(self.table("lock")[0], "Lock waits 1.50 s")
        page.open(report("--events JVMInformation " + SHOP))
        self.assertFalse(page.of("#no-samples", "hidden"))
        self.drag(1, 5)

    def test_a_page_has_no_other_format_and_replaces_no_input(self):
        for arguments in (["--format", "json", "-o", "other.html"], ["-o", SHOP]):
            done = subprocess.run(["jfrdump", "report", SHOP, *arguments], check=False)
            self.assertEqual(done.returncode, 2)
        self.assertFalse(Path("other.html").exists())

    def test_it_folds_to_stay_under_ten_megabytes(self):
        page = self.page
        page.open(report("long.jfr"))
        self.assertLess(Path("page.html").stat().st_size, 10_000_000)
        self.assertIn("[folded], in 1,200 samples", page.text("#folded"))
        self.assertEqual(self.table("cpu")[1:], ["A.hot 2,800 70.0%", "[folded] 1,200 30.0%"])

    def test_it_fits_a_phone(self):
        self.page.open(report(SHOP), "#theme=dark", width=375)
        self.assert_fits(375)
        self.assertGreater(self.page.of("#plot", "clientWidth"), 200)


if __name__ == "__main__":
    unittest.main()
