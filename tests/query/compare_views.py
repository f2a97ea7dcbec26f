"""Compares what `jfrdump view` prints with what `jfr view` prints.

Usage: compare_views.py JAVA [--but TITLE]... [FLAG]... VIEW FILE...

JAVA is that of JDK 25, and the files are not compressed. The flags --width, --cell-height and
--truncate go to both programs. The titles, headings and rows must be equal, apart from the order of
rows that tie and from the differences that docs/views.md lists.

It prints the title of each table that was compared on rows, and exits with 1 after any difference.
"""

import argparse
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

Row = tuple[str, ...]
FLAGS = "--width", "--cell-height", "--truncate"
COUNTS = "Count", "Invocations"


@dataclass
class Table:
    headings: Row = ()
    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # the lines of --verbose


def is_rule(line: str) -> bool:
    return re.fullmatch(r"-+( -+)* ?", line) is not None


def parse(text: str) -> dict[str, Table]:
    lines = [*text.split("\n"), *[""] * 6]
    tables: dict[str, Table] = {}
    table, spans, is_form = Table(), [], False
    at = 0
    while at < len(lines) - 6:
        line = lines[at]
        rule = next((at + n for n in (3, 4) if is_rule(lines[at + n])), 0)
        if empty := re.fullmatch(r"No events found for '(.*)'\.", line):
            table = tables[empty[1]] = Table()
            spans, is_form = [], False
        elif line and lines[at + 1] == "-" * len(line):
            table = tables[line] = Table(("Heading", "Value"))
            spans, is_form = [], True
            at += 1
        elif line and not lines[at + 1] and lines[at + 2] and rule and lines[rule + 1]:
            spans = [dashes.span() for dashes in re.finditer("-+", lines[rule])]
            table = tables[line.strip()] = Table(cells(lines[at + 2], spans))
            is_form, at = False, rule
        elif line.startswith("FAILED"):
            tables = {title: each for title, each in tables.items() if each is not table}
            spans, is_form = [], False
        elif re.match(r"Can't find|Missing event|Events: ", line):
            spans, is_form = [], False
        elif is_form and line.startswith(" "):
            heading, value = table.rows[-1]
            table.rows[-1] = heading, value + line.replace(" ", "")
        elif is_form and line:
            heading, _, value = line.partition(":")
            table.rows.append((heading, value.replace(" ", "")))
        elif spans and line.strip():
            table.rows.append(cells(line, spans))
        elif line:
            table.notes.append(line)
        at += 1
    return tables


def cells(line: str, spans: list[tuple[int, int]]) -> Row:
    return tuple(line[begin:end].strip() for begin, end in spans)


def joined(table: Table) -> list[Row]:
    """Joins the lines of cells that take several. The JDK sorts the frames of a stack by name."""
    rows: list[list[list[str]]] = []
    # A count takes one line, so it marks the start of a row where the first cell takes several.
    marker = next((at for at, name in enumerate(table.headings) if name in COUNTS), 0)
    for line in table.rows:
        if line[marker] or not rows:
            rows.append([[] for _ in line])
        for cell, text in zip(rows[-1], line, strict=True):
            cell.append(text)
    return [tuple("\n".join(sorted(filter(None, cell))) for cell in row) for row in rows]


def sort_columns(explained: Table) -> list[int]:
    columns = [note.split(": ", 1)[1] for note in explained.notes if note.startswith("Column ")]
    formulas = [column.removeprefix("the share of ") for column in columns]
    keys = [note[11:].split(", ")[0] for note in explained.notes if note.startswith("Sorted by: ")]
    return [formulas.index(key) for key in keys]


def settings_difference(theirs: Table, ours: Table) -> str:
    """The JDK shows only the settings with the latest time, and old JDKs give each its own."""
    for row in theirs.rows:
        if not any(
            all(cell in ("", mine) for cell, mine in zip(row[1:], other[1:], strict=True))
            and (other[0].startswith(row[0].removesuffix("...")) or not row[0][0].isalpha())
            for other in ours.rows
        ):
            return f"the row {row} is missing"
    return ""


def difference(title: str, theirs: Table, ours: Table, explained: Table) -> str:
    if title == "Active Settings" and len(theirs.rows) < len(ours.rows):
        return settings_difference(theirs, ours)
    if title.startswith("Event Types by") and any(row[0] == "N/A" for row in theirs.rows):
        # We show the names of the types that have no label, where the JDK has one row for them all.
        totals = [sum(int(row[1].replace(",", "")) for row in each.rows) for each in (theirs, ours)]
        return "" if totals[0] == totals[1] else f"the counts add up to {totals}"
    if theirs.headings != ours.headings:
        return f"the headings are {ours.headings}, not {theirs.headings}"
    expected, actual = joined(theirs), joined(ours)
    keys = sort_columns(explained)

    def key(row: Row) -> Row:
        return tuple(row[column] for column in keys)

    lacking, extra = Counter(expected) - Counter(actual), Counter(actual) - Counter(expected)
    if f"Rows: at most {len(expected)}" in explained.notes and len(actual) == len(expected):
        # Any of the rows that tie with the last may be shown.
        for rows in lacking, extra:
            for row in [row for row in rows if key(row) == key(expected[-1])]:
                del rows[row]
    if title == "JDK Agents" and expected and not lacking:
        return ""  # The JDK shows only the agents whose events have the latest time.
    if lacking or extra:
        return (
            f"{lacking.total()} rows of {len(expected)} are missing, such as {list(lacking)[:2]}; "
            f"{extra.total()} are extra, such as {list(extra)[:2]}"
        )
    keys = keys or [0]
    for number, (one, other) in enumerate(zip(expected, actual, strict=True), 1):
        if key(one) != key(other):
            return f"row {number} is {other}, not {one}"
    return ""


def ours_for(arguments: list[str]) -> dict[str, Table]:
    done = subprocess.run(["jfrdump", "view", *arguments], check=True, capture_output=True)
    return parse(done.stdout.decode())


def theirs_for(java: str, calls: list[list[str]]) -> list[str]:
    lines = ["\t".join([f"theirs-{number}", *call]) for number, call in enumerate(calls)]
    Path("calls").write_text("\n".join(lines), encoding="utf-8")
    subprocess.run(
        [
            java,
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "--add-opens",
            "jdk.jfr/jdk.jfr.internal.tool=ALL-UNNAMED",
            Path(__file__).with_name("JdkViews.java"),
            "calls",
        ],
        check=True,
        capture_output=True,
    )
    return [Path(f"theirs-{number}").read_bytes().decode() for number in range(len(calls))]


def view_by_view(java: str, flags: list[str], file: str, failed: str) -> str:
    """Runs the views that all-views did not reach, because the JDK crashed in one of them."""
    done = subprocess.run(
        ["jfrdump", "view", "--format", "csv", "all-views", file], check=True, capture_output=True
    )
    names = dict.fromkeys(re.findall(r'^"([a-z-]+)",', done.stdout.decode(), re.MULTILINE))
    calls = [[*flags, name, file] for name in list(names)[failed.count("\n---") // 2 :]]
    return failed + "".join(theirs_for(java, calls))


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--but", action="append", default=[])
    for flag in FLAGS:
        parser.add_argument(flag, dest=flag)
    for name in "java", "view":
        parser.add_argument(name)
    parser.add_argument("files", nargs="+")
    given = parser.parse_intermixed_args()
    flags = [word for flag in FLAGS if vars(given)[flag] for word in (flag, vars(given)[flag])]
    texts = theirs_for(given.java, [[*flags, given.view, file] for file in given.files])
    compared, differs = set(), False
    for file, text in zip(given.files, texts, strict=True):
        crashed = "\nFAILED" in text and "\n---" in text and given.view == "all-views"
        theirs = parse(view_by_view(given.java, flags, file, text) if crashed else text)
        ours = ours_for([*flags, given.view, file])
        brief = ["-n", "1"] if given.view == "all-events" else []
        explained = ours_for(["--verbose", "--width", "600", *brief, given.view, file])
        for title in theirs.keys() - set(given.but):
            cause = "it is missing"
            if title in ours:
                cause = difference(title, theirs[title], ours[title], explained[title])
            if cause:
                print(f"{file}: {title}: {cause}", file=sys.stderr)
                differs = True
            elif theirs[title].rows:
                compared.add(title.removesuffix(" (Experimental)"))
    print(*sorted(compared), sep="\n")
    return int(differs)


if __name__ == "__main__":
    sys.exit(main())
