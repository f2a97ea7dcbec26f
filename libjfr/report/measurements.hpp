// What the first pass over the events learns about each run. The facts, the timeline and the rules
// are all made from this.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "report/questions.hpp"
#include "report/scope.hpp"
#include "report/stretches.hpp"

namespace jfr::detail::report {

/// The class of the lock that a thread waited for. JDK 9 and 10 call it `klass`.
inline constexpr std::string_view kLockField = "@firstOf.monitorClass|parkedClass|klass";

/// Numbers are 0 and texts are empty where the recording does not have them.
struct Configuration {
  std::string jvm = {};
  std::int64_t pid = 0;
  std::int64_t started = 0;
  double processors = 0;
  double memory = 0;
  double container_processors = 0;
  double container_memory = 0;
  double max_heap = 0;
  std::string young_collector = {};
  std::string old_collector = {};
};

/// One event that took long.
struct LongEvent {
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::string type = {};  ///< Its full name, as JDK 11 and later have it.
  /// The lock's class, the file, the host and port, or the name of the operation.
  std::string subject = {};
  /// The address of the lock, or the id of the collection.
  std::int64_t id = 0;
  std::string thread = {};
  std::string thread_id = {};
  std::string place = {};  ///< The innermost method outside the JDK, or else the innermost.
  /// It has a stack, and every frame of it is in the JDK.
  bool is_of_the_jdk = false;

  std::int64_t length() const { return to - from; }
};

/// The events of one method, from the start of the first to the end of the last.
struct Site {
  Stretch total = {};
  std::int64_t longest = 0;
};
using Sites = std::map<std::string, Site>;

struct Run : RunScope {
  Configuration configuration = {};
  /// The event types that the settings enabled at some time, and whether there are any settings.
  std::set<std::string> enabled = {};
  bool has_settings = false;
  /// The end of the JVM's start-up, or 0 if that is not in the recording.
  std::int64_t start_up_end = 0;
  /// What the producer says that it lost, such as "12 CPU samples", and when.
  std::vector<std::string> losses = {};
  Stretch loss_time = {};

  // In these, the amount is time. For a CPU, it is the share in use times the stretch's length.
  std::vector<Stretch> jvm_cpu = {};
  std::vector<Stretch> machine_cpu = {};
  std::vector<Stretch> gc_pauses = {};
  std::vector<Stretch> stalled = {};
  /// The waits that are too short for a stall, by the class of the lock.
  std::map<std::string, std::vector<Stretch>> lock_waits = {};

  std::vector<Stretch> cpu_samples = {};
  std::vector<Stretch> allocated = {};
  std::vector<Stretch> exceptions = {};
  /// Whether `exceptions` is from the JVM's counter, and not from events that may be throttled.
  bool counts_exceptions = false;
  /// The amount is a container's throttled periods, and the count is all its periods.
  std::vector<Stretch> throttling = {};
  /// The least heap in use after a collection, in each interval that has one.
  std::vector<Reading> heap = {};
  double heap_after_last_collection = 0;
  /// When the collections of the old generation or of the whole heap began, in order.
  std::vector<std::int64_t> old_collections = {};

  // Each of these lists has its longest event first.
  std::vector<LongEvent> long_lock_waits = {};
  std::vector<LongEvent> long_gc_pauses = {};
  std::vector<LongEvent> long_safepoints = {};
  std::vector<LongEvent> long_allocation_stalls = {};
  std::vector<LongEvent> long_io = {};
  /// Whether one of those lists lacks its shorter events, because there were too many.
  bool lists_are_cut = false;

  /// The event types that the samples are of, and the sites in them. Only one way of sampling
  /// counts.
  std::string cpu_events = {};
  Sites cpu_sites = {};
  std::string allocation_events = {};
  Sites allocation_sites = {};
  Sites pinned_sites = {};
};

struct Measurements {
  /// In the order of Scope::runs.
  std::vector<Run> runs;
  /// The types of which some run has events, whatever the filter.
  std::set<std::string> present = {};

  /// Whether one of the types, such as "jdk.FileRead, jdk.FileWrite", was being recorded.
  bool records(const Run& run, std::string_view types) const;
};

Result<Measurements> measure(Recording& recording, const Scope& scope);

/// The waits for monitors and for the locks of java.util.concurrent. A thread that is parked for
/// anything else, such as a pool's next task, does not wait for a lock.
Sources lock_waits(const std::vector<query::Range>& ranges);
/// The full name of the event type in a row's column, as JDK 11 and later have it.
std::string type_in(const Row& row, std::string_view column = "@type");
/// A row's `appFrame`, or else its `topFrame`.
std::string place_in(const Row& row);

}  // namespace jfr::detail::report
