"""Adds up the JDK's JSON by itself, and compares the sums with those of top and convert.

Usage: jfr print --json --stack-depth DEPTH FILE | check_profile.py FILE DEPTH PROFILE=TYPE,...
Each TYPE is one that the profile must consist of, perhaps with /STATE after it. The PROFILE
"events" means the one that --events gives for those types.
"""

import json
import re
import struct
import subprocess
import sys
from collections import Counter


def nanos(duration):
    parts = re.fullmatch(r"PT(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(?:\.(\d+))?S)?", duration).groups("0")
    seconds = int(parts[0]) * 3600 + int(parts[1]) * 60 + int(parts[2])
    return seconds * 10**9 + int(parts[3].ljust(9, "0"))


def float32(number):
    return struct.unpack("f", struct.pack("f", number))[0]


# Each gives an event's samples and its weight.
RULES = {
    "jdk.CPUTimeSample": lambda e: (1, nanos(e["samplingPeriod"])),
    "jdk.ExecutionSample": lambda e: (1, 1),
    "jdk.StackTraceRequest": lambda e: (1, 1),
    "profiler.WallClockSample": lambda e: (e["samples"], e["samples"]),
    "datadog.ExecutionSample": lambda e: (e["weight"], e["weight"]),
    "datadog.MethodSample": lambda e: (e["weight"], e["weight"]),
    "datadog.ObjectSample": lambda e: (1, int(e["size"] * float32(e["weight"]))),
    "jdk.ObjectAllocationSample": lambda e: (1, e["weight"]),
    "jdk.ObjectAllocationInNewTLAB": lambda e: (1, e["tlabSize"] or e["allocationSize"]),
    "jdk.ObjectAllocationOutsideTLAB": lambda e: (1, e["allocationSize"]),
    "jdk.JavaExceptionThrow": lambda e: (1, 1),
    "jdk.NativeMethodSample": lambda e: (1, 1),
    "jdk.OldObjectSample": lambda e: (1, e["objectSize"]),
}


def by_duration(event):
    return 1, nanos(event["duration"])


def without_past_allocations(events):
    """Drops each thread's first allocation sample if it is as outsized as the manual says."""
    known = {
        (each["values"]["thread"] or {}).get("javaThreadId")
        for each in events
        if each["type"] == "jdk.ThreadStart"
    }
    samples = [each["values"] for each in events if each["type"] == "jdk.ObjectAllocationSample"]
    firsts, largest = [], 0
    for sample in sorted(samples, key=lambda each: each["startTime"]):
        thread = sample["eventThread"] or {}
        if thread.get("virtual") or thread.get("javaThreadId") in known:
            largest = max(largest, sample["weight"])
        else:
            known.add(thread.get("javaThreadId"))
            firsts.append(sample)
    dropped = {id(each) for each in firsts if largest and each["weight"] > max(2**20, 2 * largest)}
    return [each for each in events if id(each["values"]) not in dropped]


def shorten(value):
    """Turns each frame into its name while the JSON is being parsed."""
    if "lineNumber" not in value or "method" not in value:
        return value
    method = value["method"] or {}
    owner = ((method.get("type") or {}).get("name") or "").replace("/", ".")
    return ".".join(filter(None, [owner, method.get("name")])).replace(";", ":") or "[unknown]"


def jfrdump(*arguments):
    return subprocess.run(["jfrdump", *arguments], check=True, capture_output=True).stdout.decode()


def compare(what, expected, actual):
    if expected != actual:
        if isinstance(expected, Counter):
            expected, actual = (
                (expected - actual).most_common(3),
                (actual - expected).most_common(3),
            )
        sys.exit(f"{what}: the JDK has {expected}, and we have {actual}")


def check(events, file, depth, profile, types):
    totals, stacks, threads = Counter(), Counter(), Counter()
    for event in events:
        values = event["values"]
        if event["type"] not in types and f"{event['type']}/{values.get('state')}" not in types:
            continue
        samples, weight = RULES.get(event["type"].removeprefix("com.oracle."), by_duration)(values)
        trace = values["stackTrace"] or {"truncated": False, "frames": []}
        totals.update(
            samples=samples,
            weight=weight,
            truncated=samples * trace["truncated"],
            failed=samples * values.get("failed", 0),
            biased=samples * values.get("biased", 0),
        )
        root = ["[truncated]"] if trace["truncated"] and trace["frames"] else []
        stacks[tuple(trace["frames"] + root or ["[no stack]"])[:depth]] += weight
        thread = values.get("eventThread") or values.get("sampledThread") or {}
        nameless = "[virtual]" if thread.get("virtual") else "[unknown]"
        threads[thread.get("javaName") or thread.get("osName") or nameless] += weight

    choice = ["--events", ",".join(types)] if profile == "events" else ["--profile", profile]
    top = json.loads(jfrdump("top", "--json", "--by", "thread", *choice, file))
    compare(f"{profile} types", sorted({name.split("/")[0] for name in types}), top["events"])
    compare(f"{profile} totals", dict(totals), {key: top[key] for key in totals})
    compare(
        f"{profile} threads", +threads, +Counter({row["name"]: row["total"] for row in top["rows"]})
    )

    collapsed = Counter()
    for line in jfrdump("convert", "--format", "collapsed", *choice, file).splitlines():
        stack, weight = line.rsplit(" ", 1)
        collapsed[tuple(stack.split(";")[::-1][:depth])] += int(weight)
    compare(f"{profile} stacks", +stacks, +collapsed)

    leaves, ours = Counter(), Counter()
    for stack, weight in stacks.items():
        leaves[re.sub(r"\(.*", "", stack[0])] += weight
    for row in json.loads(jfrdump("top", "--json", *choice, file))["rows"]:
        ours[re.sub(r"\(.*", "", row["name"].replace(";", ":"))] += row["self"]
    compare(f"{profile} methods", +leaves, +ours)
    print(profile, end=" ")


def main(file, depth, *profiles):
    events = json.load(sys.stdin, object_hook=shorten)["recording"]["events"]
    events = without_past_allocations(events)
    for profile, types in (each.split("=") for each in profiles):
        check(events, file, int(depth), profile, types.split(","))


main(*sys.argv[1:])
