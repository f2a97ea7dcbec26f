"""Writes a C program that refers to each function that some headers declare but do not define.

Usage: declared_functions.py CLANG ARGUMENT... >program.c

The arguments name a C++ file that includes the headers. The program links only if the libraries
have all of those functions.
"""

import json
import subprocess
import sys

FUNCTIONS = {
    "FunctionDecl",
    "CXXMethodDecl",
    "CXXConstructorDecl",
    "CXXDestructorDecl",
    "CXXConversionDecl",
}
# Templates are left out, since they are defined in their headers.
SCOPES = {"NamespaceDecl", "CXXRecordDecl", "LinkageSpecDecl", "FriendDecl"}


def functions_in(node):
    if node.get("kind") in FUNCTIONS and "mangledName" in node:
        yield node
    elif node.get("kind") in SCOPES:
        for child in node.get("inner", []):
            yield from functions_in(child)


def is_defined(function):
    has_body = any(child.get("kind") == "CompoundStmt" for child in function.get("inner", []))
    return has_body or any(
        key in function for key in ("isImplicit", "explicitlyDefaulted", "explicitlyDeleted")
    )


def declarations(command):
    """Clang prints one JSON object for each declaration that has "jfr" in its name."""
    flags = ["-fsyntax-only", "-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=jfr"]
    text = subprocess.run(command + flags, check=True, stdout=subprocess.PIPE, text=True).stdout
    start = text.find("{")
    while start >= 0:
        node, end = json.JSONDecoder().raw_decode(text, start)
        yield node
        start = text.find("{", end)


def main():
    functions = [each for node in declarations(sys.argv[1:]) for each in functions_in(node)]
    defined = {each["mangledName"] for each in functions if is_defined(each)}
    symbols = sorted({each["mangledName"] for each in functions} - defined)
    for number, symbol in enumerate(symbols):
        print(f'void f{number}(void) __asm__("{symbol}");')
        print(f"void (*use{number})(void) = f{number};")
    print("int main(void) { return 0; }")


main()
