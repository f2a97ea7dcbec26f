"""Uses the flame graphs of the recordings that pages_test.cpp has put in the current folder."""

import os
import subprocess
import unittest

from browser import ROW, SHIFT, PageTest


def flame(arguments, exit_code=0):
    done = subprocess.run(f"jfrdump flame {arguments} -o page.html", shell=True, check=False)
    assert done.returncode == exit_code
    return "page.html"


def on_terminal(command):
    """What the command prints, which must be little enough to wait in the terminal."""
    ours, its = os.openpty()
    subprocess.run(command + "; echo END", shell=True, stdout=its, check=True)
    text = b""
    while b"END" not in text:
        text += os.read(ours, 4096)
    os.close(ours)
    os.close(its)
    return text.decode()


class FlamePage(PageTest):
    def selected(self):
        return self.page.text("#name")

    def legend_colour(self, label):
        fill = self.page.value(
            f"[...document.querySelectorAll('#legend span')].find(e => e.innerText === '{label}')"
            ".firstChild.style.backgroundColor"
        )
        return fill[len("rgb(") : -1]

    def test_a_reload_a_link_and_back_keep_the_view(self):
        page = self.page
        page.open(flame("app.jfr"))

        def view():
            controls = [page.of(name, "value") for name in ("#search", "#threads")]
            return [page.text("#chosen"), page.of("#inverted", "ariaPressed"), *controls]

        views = [view()]
        page.choose("#threads", "worker & co")
        views.append(view())
        page.click("#inverted")
        views.append(view())
        page.click_frame(0.9, 1)
        views.append(view())
        page.press("/", "m", "a", "p")
        last = ["java.util.TreeMap.put Total: 30 samples (75.00%)", "true", "map", "worker & co"]
        self.assertEqual(view(), last)
        link = page.value("location.hash")
        page.reload()
        self.assertEqual(view(), last)
        while views:
            page.back()
            self.assertEqual(view(), views.pop())
        page.open("page.html", link)
        self.assertEqual(view(), last)
        page.open("page.html", "#zoom=nonsense&thread=<b>nobody&search=/[/&widths=base")
        self.assertIn("The zoomed frame is not in this view", page.text("#chosen"))

    def test_a_name_is_copied_with_or_without_a_clipboard_api(self):
        page = self.page
        page.open(flame("app.jfr"))
        page.click_frame(0.3, 2, modifiers=SHIFT)
        self.assertEqual(page.value("location.hash"), "")
        page.press("c")
        page.wait_for("copy.innerText !== 'Copy'")
        self.assertEqual(page.value("navigator.clipboard.readText()"), "shop.App.parse")
        page.value("navigator.clipboard.writeText = null")
        page.click_frame(0.3, 3)
        page.click("#copy")
        self.assertEqual(page.value("navigator.clipboard.readText()"), "java.util.HashMap.get")

    def test_the_keyboard_selects_reads_and_zooms(self):
        page = self.page
        page.open(flame("app.jfr"))
        for _ in range(10):
            if page.value("document.activeElement.id") != "scroller":
                page.press("Tab")
        seen = []
        for key in ("Down", "Down", "Down", "Right", "Up", "Left"):
            page.press("Arrow" + key)
            seen.append(self.selected().split(".", 2)[2])
        self.assertEqual(seen, ["main", "parse", "HashMap.get", "File.sync", "store", "parse"])
        page.press("Enter")
        self.assertEqual(page.hover(page.frame(0.99, 2))[0], "shop.App.parse")
        self.assertEqual(page.of("#chosen", "role"), "status")
        spoken = [node["name"]["value"] for node in page.accessible("StaticText")]
        self.assertIn("Total: 60 samples (60.00%) · Self: 10 samples (10.00%)", spoken)
        [graph] = page.accessible("application")
        self.assertEqual(
            graph["name"]["value"], "cpu profile of all threads. Total: 100 samples (100.00%)"
        )
        self.assertIn("Enter zooms in", graph["description"]["value"])
        page.press("Escape")
        self.assertEqual(page.hover(page.frame(0.99, 2))[0], "shop.App.store")

    def test_a_pattern_takes_flags_and_a_row_of_top_can_be_pasted(self):
        page = self.page
        page.open(flame("app.jfr"))
        self.assertEqual(page.search("/treemap|hashmap/i"), "80 samples (80.00%)")
        self.assertEqual(page.search("/map/gi"), "80 samples (80.00%)")
        self.assertEqual(page.search("/treemap|hashmap/"), "No match")
        self.assertEqual(page.search("int"), "No match")
        self.assertEqual(page.search("java.util.HashMap.get(...)"), "50 samples (50.00%)")
        self.assertEqual(page.search("java.util.HashMap.get(long)"), "No match")
        names = set()
        for columns, by in ((200, "method"), (200, "line"), (54, "method"), (20, "method")):
            table = on_terminal(f"COLUMNS={columns} jfrdump top --by {by} app.jfr")
            row = next(line for line in table.splitlines() if ".get(" in line)
            names.add(row.split()[-1])
            for pasted in (row, row.split()[-1]):
                self.assertEqual(page.search(pasted), "50 samples (50.00%)", pasted)
        self.assertEqual(len(names), 4, names)

    def test_next_and_previous_bring_deep_and_narrow_matches_into_view(self):
        page = self.page
        page.open(flame("deep.jfr"))
        self.assertEqual(page.search("needle"), "3 samples (0.03%)")
        seen = []
        for act in (
            lambda: page.press("Enter"),
            lambda: page.click("#next"),
            lambda: page.press("n"),
            lambda: page.click("#previous"),
        ):
            act()
            seen.append((self.selected(), page.text("#place")))
            box, view = (
                page.of(name, "getBoundingClientRect().toJSON()")
                for name in ("#cursor", "#scroller")
            )
            self.assertGreater(box["width"], 50)
            self.assertTrue(view["top"] <= box["top"] and box["bottom"] <= view["bottom"], box)
        deep, narrow = ("Deep.needle", "match 1 of 2"), ("Narrow.needle", "match 2 of 2")
        self.assertEqual(seen, [deep, narrow, deep, narrow])

    def test_a_zoom_near_the_bottom_shows_the_callees(self):
        page = self.page
        page.open(flame("deep.jfr"))
        bottom = page.of("#scroller", "clientHeight") // ROW - 1
        page.click_frame(0.2, bottom)
        self.assertEqual(self.selected(), f"Deep.call{bottom}")
        self.assertEqual(page.hover(page.frame(0.2, 12))[0], f"Deep.call{bottom + 10}")

    def test_it_tells_of_a_cut_recording_and_of_its_filters(self):
        page = self.page
        page.open(flame("app.jfr"))
        self.assertEqual(page.texts(".warning:not([hidden])"), [])
        self.assertNotIn("Made with", page.text("#about"))
        flags = "--threads 'main,worker*' --where 'topFrame~*a*' --no-frames store --to 1s"
        page.open(flame(f"{flags} private/cut.jfr", exit_code=1))
        self.assertRegex(page.text("#about .warning"), r"missing here\. cut\.jfr: .*cut short")
        self.assertIn("Made with " + flags, page.text("#about"))
        self.assertNotIn("private", page.of("html", "outerHTML"))
        page.open(flame("unfinished.jfr"))
        self.assertIn("unfinished.jfr was still being written", page.text("#about .warning"))

    def test_a_comparison_has_a_fixed_scale_and_marks_what_is_gone(self):
        page = self.page
        page.open(flame("--diff runs/old/alloc.jfr runs/new/alloc.jfr"))
        self.assertEqual(page.text("#title"), "new/alloc.jfr compared with old/alloc.jfr")
        labels = ["Amount:", "Gone", "×¼", "×½", "Same", "×2", "×4", "New"]
        self.assertEqual(page.texts("#legend span"), labels)
        colours = {label: self.legend_colour(label) for label in labels[1:]}
        self.assertEqual(len(set(colours.values())), 7)

        # A.fourfold has four times the bytes, but a smaller share than it had.
        self.assertEqual(page.hover(page.frame(0.1, 1))[3], "Change: +3.00 kB (×4.00)")
        self.assertEqual(page.colour(0.1, 1), colours["×4"])
        self.assertEqual(page.colour(0.5, 1), colours["New"])
        page.choose("#compare", "shares")
        self.assertEqual(page.colour(0.1, 1), colours["×½"])
        page.choose("#compare", "amounts")

        page.click("#before")
        widths = [page.colour(across, 1) for across in (0.3, 0.6, 0.9)]
        self.assertEqual(widths, [colours["Gone"], colours["×½"], colours["Same"]])
        page.search("same")
        self.assertEqual(page.colour(0.9, 1), self.legend_colour("Match"))
        self.assertEqual(page.colour(0.9, 1, down=15), colours["Same"])
        self.assertNotEqual(page.colour(0.6, 1), self.legend_colour("Match"))

    def test_a_zoom_keeps_its_colours_and_outlasts_other_widths_and_threads(self):
        page = self.page
        page.open(flame("--diff runs/old/alloc.jfr runs/new/alloc.jfr"), "#widths=base")
        page.click_frame(0.6, 1)
        self.assertEqual(page.colour(0.5, 1), self.legend_colour("×½"))
        for change in (lambda: page.click("#before"), lambda: page.choose("#threads", "main")):
            change()
            self.assertEqual(page.hover(page.frame(0.01, 1))[0], "A.halved")
        page.choose("#threads", "other")
        self.assertIn("The zoomed frame is not in this view", page.text("#chosen"))
        page.choose("#threads", "")
        self.assertEqual(self.selected(), "A.halved")

    def test_a_folded_page_says_so_and_claims_no_exact_count(self):
        page = self.page
        page.open(flame("long.jfr"))
        self.assertLess(os.path.getsize("page.html"), 10_000_000)
        self.assertIn(
            "frames under 0.05% of the whole are shown as [folded], in 1,200 samples",
            page.text("#folded"),
        )
        self.assertEqual(
            page.hover(page.frame(0.9, 2))[:2], ["[folded]", "Total: 1,200 samples (30.00%)"]
        )
        self.assertEqual(page.search("hot"), "At least 2,800 samples (70.00%)")
        self.assertEqual(page.search("xxx"), "No match outside [folded]")

    def test_it_fits_a_phone(self):
        self.page.open(flame("--diff runs/old/alloc.jfr runs/new/alloc.jfr"), width=375)
        self.assert_fits(375)
        self.assertGreater(self.page.of("#scroller", "clientHeight"), 250)


if __name__ == "__main__":
    unittest.main()
