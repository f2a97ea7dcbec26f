// The commands that read a recording, each against its peer.
#include "bench/bench.hpp"

namespace bench {

std::vector<Job> reading_jobs() {
  const std::string jfr = "{jdk}/bin/jfr ";
  const std::string jfrconv = "env JAVA_HOME={jdk} {asprof}/bin/jfrconv ";
  const std::string collapsed = "{jfrdump} convert --format collapsed ";
  const std::string copy = "{folder}/copy.jfr";
  const std::string scrub = "scrub --exclude-events jdk.JavaMonitorEnter {large} " + copy;
  const std::string encode = " encode --schema {schema} {json} -o " + copy;
  const auto view = [&](const std::string& name, int pairs) {
    return race("view-" + name, {.ours = "{jfrdump} view " + name + " {large}",
                                 .peer = jfr + "view " + name + " {large}",
                                 .target = 30,
                                 .pairs = pairs,
                                 .max_megabytes = 150});
  };
  return {
      race("summary", {"{jfrdump} summary {large}", jfr + "summary {large}", 15, Floor::hop, 11}),
      race("validate", {"{jfrdump} validate {large}",
                        "{jdk}/bin/java -cp {reader} ReadEvents {large}", 25, Floor::decode}),
      race("scrub", {"{jfrdump} " + scrub, jfr + scrub, 25, Floor::decode, 5, copy}),
      race("print", {"{jfrdump} print {medium}", jfr + "print {medium}", 25, Floor::copy}),
      race("print-json",
           {"{jfrdump} print --json {medium}", jfr + "print --json {medium}", 25, Floor::copy}),
      race("print-xml",
           {"{jfrdump} print --xml {medium}", jfr + "print --xml {medium}", 0, Floor::copy, 3}),
      race("top", {"{jfrdump} top {large}", jfr + "view hot-methods {large}", 25, Floor::skip}),
      race("top-fleet", {.ours = "{jfrdump} top {fleet}/hosts",
                         .peer = jfr + "view hot-methods {fleet}/all.jfr",
                         .target = 30,
                         .max_megabytes = 150}),
      race("top-javac",
           {"{jfrdump} top {javac}", jfr + "view hot-methods {javac}", 25, Floor::decode}),
      view("gc", 5),
      view("allocation-by-site", 3),
      view("all-views", 3),
      race("report", {.ours = "{jfrdump} report {large}",
                      .peer = jfr + "view all-views {large}",
                      .target = 10,
                      .pairs = 3,
                      .max_megabytes = 200}),
      race("arrow", {.ours = "{build}/tests/bench/drain-stream {large}",
                     .peer = "{jdk}/bin/java -cp {reader} ReadEvents {large}",
                     .target = 20,
                     .max_megabytes = 150}),
      race("jfrsql", {.ours = "env PYTHONPATH={build}/python {python} {build}/python/jfrsql "
                              "SELECT~topFrame,count(*)~FROM~ExecutionSample~GROUP~BY~1~"
                              "ORDER~BY~2~DESC~LIMIT~25 {large}",
                      .peer = jfr + "view hot-methods {large}",
                      .target = 4}),
      race("convert",
           {collapsed + "{large}", jfrconv + "-o collapsed {large} /dev/null", 10, Floor::skip}),
      race("convert-javac",
           {collapsed + "{javac}", jfrconv + "-o collapsed {javac} /dev/null", 15, Floor::decode}),
      race("flame",
           {"{jfrdump} flame {large} -o -", jfrconv + "-o html {large} /dev/null", 0, Floor::skip}),
      race("encode", {"{jfrdump}" + encode, "{first-release}" + encode, 4, Floor::none, 3, copy}),
  };
}

}  // namespace bench
