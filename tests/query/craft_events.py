"""Writes seeded random events of every type of a schema, as input for `jfrdump encode`.

Usage: craft_events.py SCHEMA SEED EVENTS_PER_TYPE

Keys come from small sets, so that groups have several events. Amounts come from large ones, so
that a view which takes the wrong event or the wrong field shows another number.
"""

import json
import random
import sys

WORDS = {
    "when": ["Before GC", "After GC"],
    "jdk.types.ReferenceType": [
        f"{kind} reference" for kind in ("Soft", "Weak", "Phantom", "Final")
    ],
    "jdk.ActiveSetting.name": [
        "enabled",
        "threshold",
        "stackTrace",
        "period",
        "cutoff",
        "throttle",
    ],
}
CLASSES = [
    "shop.Cart",
    "shop.Order$Line",
    "java.util.HashMap",
    "jdk.internal.Misc",
    "sun.nio.Net",
    "com.sun.Tool",
    "javax.swing.Box",
    "java.lang.Error",
    "java.lang.Throwable",
]
DESCRIPTORS = ["()V", "(I[Ljava/lang/String;)J"]
NANOS = {"microseconds": 10**3, "milliseconds": 10**6, "seconds": 10**9}
KEYS = {
    "gcId",
    "safepointId",
    "redefinitionId",
    "id",
    "phaseLevel",
    "lineNumber",
    "bci",
    "address",
    "classLoaderData",
    "pid",
}


class Crafter:
    def __init__(self, schema, seed):
        self.types = {each["name"]: each for each in schema["types"]}
        self.random = random.Random(seed)

    def instant(self, step=1):
        nanos = self.random.randrange(1, 3000 * 10**9 // step) * step
        seconds, nanos = divmod(nanos, 10**9)
        return f"2026-01-01T10:{seconds // 60:02}:{seconds % 60:02}.{nanos:09}Z"

    def method(self):
        pick = self.random.choice
        return {
            "class": pick(CLASSES),
            "method": pick(["run", "<init>"]),
            "descriptor": pick(DESCRIPTORS),
        }

    def stack(self):
        # Events share the methods of their stacks, as real ones do, but not always the lines.
        outer, self.random = self.random, random.Random(self.random.randrange(12))
        frames = [
            self.method() | {"line": outer.randrange(1, 3)}
            for _ in range(self.random.randrange(1, 6))
        ]
        self.random = outer
        return {"frames": frames}

    def thread(self):
        number = self.random.randrange(1, 6)
        name = f"worker-{number % 4}"
        return {
            "osName": "os-" + name,
            "osThreadId": 100 + number,
            "javaThreadId": number % 5,
            "javaName": name if number % 5 else None,
        }

    def number(self, field):
        unit = field.get("unit", "")
        if unit.startswith("timestamp"):
            return self.instant(10**6 if unit.endswith("millis") else 1)
        if field["type"] in ("float", "double"):
            return self.random.randrange(1024) / 1024
        if field["name"] in KEYS:
            return self.random.randrange(2, 7)
        if unit in ("ticks", "nanoseconds"):
            return self.random.randrange(10 ** self.random.randrange(5, 10))
        limit = {"byte": 100, "short": 30_000}.get(field["type"], 900_000)
        return self.random.randrange(limit) * NANOS.get(unit, 1)

    def value(self, owner, field, depth):
        kind = field["type"]
        for key in (field["name"], kind, f"{owner}.{field['name']}"):
            if key in WORDS:
                return self.random.choice(WORDS[key])
        if field.get("array"):
            return []
        may_be_null = field.get("pooled") and field["name"] != "eventThread"
        if may_be_null and (depth > 1 or self.random.randrange(15) == 0):
            return None
        known = {
            "boolean": lambda: self.random.random() < 0.5,
            "java.lang.String": lambda: f"{field['name']}-{self.random.randrange(4)}",
            "java.lang.Class": lambda: self.random.choice(CLASSES[:3] + ["[B", "[[Lshop.Cart;"]),
            "java.lang.Thread": self.thread,
            "jdk.types.Method": self.method,
            "jdk.types.StackTrace": self.stack,
        }
        if kind in known:
            return known[kind]()
        if kind not in self.types and kind != "jdk.types.Symbol":
            return self.number(field)
        if kind == "jdk.types.Symbol" or self.types[kind].get("simple"):
            return f"{field['name']}-{self.random.randrange(4)}"
        return self.fields(self.types[kind], depth + 1)

    def fields(self, declared, depth=0):
        return {
            field["name"]: self.value(declared["name"], field, depth)
            for field in declared.get("fields", [])
        }


def main():
    with open(sys.argv[1], encoding="utf-8") as schema:
        crafter = Crafter(json.load(schema), int(sys.argv[2]))
    events = [
        {"type": name, "values": crafter.fields(declared)}
        for name, declared in crafter.types.items()
        if declared.get("kind") == "event"
        for _ in range(int(sys.argv[3]))
    ]
    for event in sorted(events, key=lambda each: each["values"]["startTime"]):
        print(json.dumps(event))


if __name__ == "__main__":
    main()
