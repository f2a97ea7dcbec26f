#!/usr/bin/env python3
"""Compares the C ABI with the released one, which tests/compat/c-abi.txt describes.

The description has a line for each fact that a compiled C program depends on: the signature of a
function, the size of a type, the offset and type of a field, the value of a constant, and the
library and version of a symbol. Names of parameters and bodies of inline functions are not in it.
A released line may never change or go.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parent.parent
COMPILER = "clang-19"
LIBRARIES = ("libjfr.so", "libjfr-native.so", "libjfr-jvm.so", "libjfr-read.so")

# A node of Clang's syntax tree.
Node = dict[str, Any]
# A line of the description as a format for printf, and the C expressions that fill it in.
Fact = tuple[str, list[str]]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def children(node: Node, kind: str) -> list[Node]:
    return [child for child in node.get("inner", []) if child["kind"] == kind]


def type_of(node: Node) -> str:
    """An unnamed type has its place in the header in its name, which is left out. Clang has two
    spellings of the boolean type, and chooses by what else the headers declare."""
    name = re.sub(r" ?(\w+::)?\((unnamed|anonymous)[^)]*\)", "", node["type"]["qualType"])
    return re.sub(r"\bbool\b", "_Bool", name)


def field_facts(struct: str, record: Node, prefix: str = "") -> Iterator[Fact]:
    nested: Node = {}
    for member in record.get("inner", []):
        if member["kind"] == "RecordDecl":
            nested = member
        elif member["kind"] == "FieldDecl":
            path = prefix + member["name"]
            yield (
                f"field {struct}.{path}: {type_of(member)}, offset %lld, size %lld",
                [f"offsetof(struct {struct}, {path})", f"sizeof(((struct {struct}*)0)->{path})"],
            )
            yield from field_facts(struct, nested, path + ".")
            nested = {}


def declaration_facts(node: Node) -> Iterator[Fact]:
    kind, name = node["kind"], node.get("name", "")
    if kind == "EnumDecl":
        for constant in children(node, "EnumConstantDecl"):
            if constant["name"].startswith("JFR_"):
                yield f"constant {constant['name']}: %lld", [constant["name"]]
    if not name.startswith("jfr_"):
        return
    if kind == "EnumDecl":
        yield f"enum {name}: size %lld", [f"sizeof(enum {name})"]
    elif kind == "RecordDecl" and node.get("completeDefinition"):
        # The number of fields shows one that was added where there was padding.
        yield (
            f"struct {name}: size %lld, alignment %lld, {len(children(node, 'FieldDecl'))} fields",
            [f"sizeof(struct {name})", f"_Alignof(struct {name})"],
        )
        yield from field_facts(name, node)
    elif kind in ("TypedefDecl", "FunctionDecl", "VarDecl"):
        word = {"TypedefDecl": "typedef", "FunctionDecl": "function", "VarDecl": "variable"}[kind]
        yield f"{word} {name}: {type_of(node)}", []


def macro_facts(definitions: str) -> Iterator[Fact]:
    """The macros that stand for numbers, but for the version, which each release changes."""
    for name, value in re.findall(r"^#define (JFR_\w+) (.+)$", definitions, re.MULTILINE):
        if not name.startswith("JFR_VERSION") and not re.search("__attribute__|static", value):
            yield f"constant {name}: %lld", [name]


def describe_headers(include: Path) -> list[str]:
    """Clang lists what the headers declare, and a generated program prints the numbers."""
    jdk = Path(shutil.which("javac") or "javac").resolve().parent.parent
    compiler = [COMPILER, "-std=c11", f"-I{include}", f"-I{jdk}/include", f"-I{jdk}/include/linux"]
    includes = "".join(f"#include <jfr/{path.name}>\n" for path in sorted(include.glob("jfr/*.h")))
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "describe.c"), Path(folder, "describe")
        source.write_text(includes)
        tree = json.loads(
            output_of(*compiler, "-fsyntax-only", "-Xclang", "-ast-dump=json", source)
        )
        facts = [fact for node in tree["inner"] for fact in declaration_facts(node)]
        facts += macro_facts(output_of(*compiler, "-E", "-dM", source))
        calls = "".join(
            f'printf("{line}\\n"{"".join(f", (long long){value}" for value in values)});\n'
            for line, values in facts
        )
        source.write_text(f"{includes}#include <stdio.h>\nint main(void) {{\n{calls}}}\n")
        output_of(*compiler, source, "-o", program)
        return output_of(program).splitlines()


def describe_library(library: Path) -> list[str]:
    (soname,) = re.findall(r"SONAME +(\S+)", output_of("objdump", "-p", library))
    symbols = output_of("nm", "--dynamic", "--defined-only", "-j", library).split()
    # "@@" marks the version that new programs get, which an old program does not care about.
    return [
        f"symbol {symbol.replace('@@', '@')}: {soname}"
        for symbol in symbols
        if symbol.startswith("jfr_")
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", type=Path, help="the folder with the shared libraries")
    parser.add_argument("--include", type=Path, default=PROJECT / "libjfr/include")
    parser.add_argument("--add", action="store_true", help="record what is new as released")
    arguments = parser.parse_args()

    current = set(describe_headers(arguments.include))
    for name in LIBRARIES:
        current.update(describe_library(arguments.libraries / name))
    baseline = PROJECT / "tests/compat/c-abi.txt"
    released = set(baseline.read_text().splitlines())
    if arguments.add and released <= current:
        released = current
        baseline.write_text("".join(line + "\n" for line in sorted(released)))

    for line in sorted(released - current):
        print(f"changed or gone: {line}")
    for line in sorted(current - released):
        print(f"not recorded (if it is new, run ./dev abi --add): {line}")
    return 0 if current == released else 1


if __name__ == "__main__":
    sys.exit(main())
