// The one table of validation rules. `--explain` and docs/rules.md are made from it.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include <jfr/check.hpp>

namespace jfr::detail::check {

inline constexpr auto kRules = std::to_array<Rule>({
    // The file and its chunks
    {"unreadable", Severity::error, "The file cannot be opened, read or decompressed to its end.",
     "They fail too.", "Check the path, and close the compressor before the file is used.",
     "what came before the failure is kept"},
    {"not-a-recording", Severity::error, "The file is empty, or does not start with a chunk.",
     "They refuse the file.", "Write the chunk header first, with nothing before it.",
     "the bytes before the first chunk are left out"},
    {"unsupported-version", Severity::error, "A chunk is in a format other than 1.0, 2.0 and 2.1.",
     "The JDK refuses the file. Mission Control reads format 0.9 as well.", "Write version 2.1.",
     "the chunk is left out"},
    {"limit", Severity::error,
     "The file is past one of the stated limits, so part of it was not checked.",
     "They may run out of memory or stack.",
     "If the file is meant to be so, raise the limit with `--limit`.",
     "what is past the limit is left out"},
    {"truncated", Severity::error, "A chunk is shorter than its header says.",
     "The JDK refuses the file. Mission Control reads the chunks before it.",
     "Write the header's size only once those bytes are written, and check every write.",
     "the whole events and constants before the cut are kept"},
    {"trailing-bytes", Severity::error, "Bytes that are not a chunk follow a finished chunk.",
     "They refuse the file.",
     "Cut a preallocated file to its size, and write nothing between chunks.",
     "whole records among them are kept, and the rest left out"},
    {"unfinished-chunk", Severity::error,
     "A chunk's state byte is not 0: its producer is running, or was killed.",
     "They refuse the file, or wait for it to be finished.",
     "Set the state to 0 when the chunk ends.",
     "the chunk is finished, with the whole events past its last flush"},
    {"never-flushed", Severity::error,
     "A chunk's header has no offsets, because its producer never updated it; or a file of a "
     "repository is empty.",
     "The JDK refuses the file, and Mission Control crashes.",
     "Flush soon after a chunk starts, and close the recording on exit.",
     "its whole events are kept if their types are known"},
    {"chunk-size", Severity::error, "A chunk's size is smaller than its header.",
     "They refuse the file.", "Count the header in the size.", "the chunk is measured anew"},
    {"integer-encoding", Severity::error, "The header's flag for compressed integers is not set.",
     "The JDK reads varints anyway; a reader that goes by the flag reads fixed-width integers.",
     "Set bit 0 of byte 67, and write varints.", "the flag is set"},
    {"tick-frequency", Severity::error, "A chunk's ticks per second are zero or negative.",
     "The JDK shows dates centuries away.",
     "Write the clock's frequency: 1,000,000,000 for nanoseconds.",
     "ticks are taken for nanoseconds"},
    {"clock-changed", Severity::error,
     "A chunk's tick origin or frequency is not the first chunk's, by more than a second. JDKs "
     "drift by milliseconds.",
     "The JDK dates every chunk by the first one's clock.",
     "Use one clock for the file, and join files with `jfrdump merge`, not `cat`.",
     "all times are put on one clock"},
    {"chunk-start-reused", Severity::warning, "Two chunks start at the same nanosecond.",
     "Mission Control takes the later one for a copy, and silently skips it.",
     "Give each chunk a start of its own.", "the chunk starts a nanosecond earlier"},
    {"record-size", Severity::error,
     "A record's size is too small for its own framing, or runs past its chunk.",
     "They refuse the file.", "Count the size field itself in the size.",
     "the records after it are searched for"},

    // Metadata
    {"metadata-offset", Severity::error, "The header does not point at a metadata record.",
     "They refuse the file.",
     "Write the offset of the last metadata record, counted from the chunk's start.",
     "the last metadata in the chunk is used"},
    {"metadata-malformed", Severity::error, "The metadata record cannot be decoded.",
     "They refuse the file.", "Check its string table, and the counts of attributes and children.",
     "other metadata of the same producer is used, if there is any"},
    {"metadata-id-reused", Severity::error,
     "A chunk declares other types than the previous one, under the same metadata id. JDK 8 and 11 "
     "do this when a class of events is loaded late. It is only a warning if types are added that "
     "have no events.",
     "The JDK keeps the old types, and silently loses or garbles events.",
     "Change the id whenever the types change, and join files with `jfrdump merge`.",
     "each metadata gets an id of its own"},
    {"region-missing", Severity::error, "The metadata has no region element.", "The JDK crashes.",
     "Add `region` under `root`, with `locale` and `gmtOffset`.", "a region in UTC is added"},
    {"invalid-attribute", Severity::error,
     "An element of the metadata lacks its name or its type id, or has other text where a number "
     "belongs.",
     "The JDK crashes.", "Write ids, dimensions and offsets as plain decimal numbers.",
     "the leading digits are taken, or else 0"},
    {"duplicate-type-id", Severity::error, "Two types have one id.",
     "The JDK crashes, and Mission Control refuses the file.", "Give each type its own id.",
     "the first type keeps the id"},
    {"undefined-type", Severity::error,
     "The type of a field, a setting or a pool is not declared, or has no fields.",
     "The JDK crashes, and Mission Control refuses the file.",
     "Declare every type that is used, the primitives too.", "what cannot be decoded is left out"},
    {"recursive-type", Severity::error, "A type contains itself inline.",
     "The JDK crashes, and Mission Control overflows its stack.",
     "Make the field that refers back a reference into a constant pool.", "the type is left out"},
    {"invalid-name", Severity::error, "A type's name is not a Java name.", "The JDK crashes.",
     "Use identifiers joined by dots.", "other characters become underscores"},
    {"invalid-type", Severity::error,
     "A primitive has fields or is pooled, a simple type has not exactly one field, an annotation "
     "has an element that is no primitive or string, or a base type such as `jdk.types.Method` is "
     "not what readers rely on.",
     "They misread its values, or crash on them.",
     "Declare the base types as `jfrdump metadata` shows them.",
     "the declaration is corrected, and what stands in its way renamed or emptied"},
    {"invalid-annotation", Severity::error,
     "An annotation's type is not declared, or a value is missing or does not fit its element.",
     "The JDK refuses the file, or crashes when it prints the field.",
     "Declare the annotation's type, and give each element a value of its type.",
     "the annotation is left out"},
    {"duplicate-field", Severity::error, "Two fields of a type have one name.",
     "The JDK shows the first value twice.", "Give each field its own name.",
     "the later field is renamed"},
    {"start-time-first", Severity::error,
     "An event's first field is not `long startTime`, in ticks.",
     "The JDK takes whatever is there as the time, or crashes.", "Put `startTime` first.",
     "the field is moved and converted, or added with the chunk's start as its value"},
    {"duration-second", Severity::error,
     "An event has a `duration` that is not its second field, or not a long in ticks.",
     "The JDK's `getDuration()` is wrong.", "Put `duration` straight after `startTime`.",
     "the field is moved and converted, or renamed if it is no integer"},
    {"field-type", Severity::error,
     "An event's `eventThread` is not a thread, or its `stackTrace` is not a stack trace.",
     "The JDK's `getThread()` or `getStackTrace()` throws.",
     "Use those names only for `java.lang.Thread` and `jdk.types.StackTrace`.",
     "the field is renamed"},
    {"schema-mismatch", Severity::error,
     "A type lacks a field of its schema, or gives it another type.",
     "They read the file, but code that expects the schema does not.",
     "Generate the encoder from the schema with `jfrgen`.",
     "an integer is widened; another field is added, empty"},
    {"inline-simple-type", Severity::warning, "A field of a simple type is not pooled.",
     "The JDK reads it with some type ids, and refuses the file with others.",
     "Pool the field, or give it the type of the simple type's own field.",
     "the field gets that type"},
    {"content-type-missing", Severity::warning,
     "The annotation type of a unit is not marked `jdk.jfr.ContentType`.",
     "The JDK prints raw values.",
     "Annotate `Timestamp`, `Timespan` and the other units with `ContentType`.",
     "the mark is added"},

    // Constants
    {"checkpoint-chain", Severity::error,
     "The links from the header back through the checkpoints miss one.",
     "They refuse the file, or lack constants.",
     "Point the header at the last checkpoint, and each at the one before; update the links when "
     "records are removed.",
     "the constants of every checkpoint are gathered"},
    {"checkpoint-size", Severity::error, "A checkpoint is longer or shorter than its pools.",
     "The JDK refuses the file.", "Check the counts of pools and of entries.",
     "its whole constants are kept"},
    {"empty-pool", Severity::error, "A pool has no entries.", "The JDK crashes.",
     "Leave the pool out.", "the pool is left out"},
    {"key-reused", Severity::error,
     "A key has another value than in the previous chunk. It is only a warning if a value changes "
     "to or from null, or "
     "in a thread, its group or a package, as JDKs do that.",
     "The JDK shows the previous chunk's value.",
     "Never give a key a new meaning, and join files with `jfrdump merge`.",
     "each value gets a key of its own"},
    {"key-conflict", Severity::warning, "One key has two values in one chunk.",
     "The JDK takes the earliest.", "Give the new value a new key.", "the earliest value is kept"},
    {"dangling-reference", Severity::warning,
     "A key other than 0 is in no pool of its chunk. JDKs do this too.",
     "The value is null. The JDK's printer crashes if it is a frame's method.",
     "Write each constant in every chunk that uses it.", "it is written as null"},
    {"constant-cycle", Severity::warning, "Constants refer to each other in a circle.",
     "The JDK cuts the circle with null.", "End each chain of parents with key 0.",
     "the circle is cut with null"},
    {"null-in-frame", Severity::warning,
     "A frame has no method, a method no class or descriptor, a class no name, or a class loader "
     "neither a name nor a class.",
     "The JDK's printer crashes.", "Write a placeholder, such as `unknown`.",
     "what is missing is named \"unknown\""},
    {"method-descriptor", Severity::error, "A method's descriptor lacks a parenthesis.",
     "The JDK's printer crashes.", "Write `()V` if there is none.", "the descriptor becomes ()V"},

    // Events and values
    {"unknown-event-type", Severity::error,
     "A record's type id is not that of an event in the metadata.", "They skip it silently.",
     "Write the metadata after the last type is registered.", "the record is left out"},
    {"event-overrun", Severity::error, "An event ends before its fields do.",
     "The JDK takes the rest from the next record.",
     "Write every field that the metadata declares.", "the event is left out"},
    {"event-slack", Severity::warning, "Bytes follow an event's last field.", "They skip them.",
     "Declare the fields that are written.", "those bytes are left out"},
    {"count-exceeds-data", Severity::error,
     "The length of an array, a string or a pool is more than the bytes that are left.",
     "They refuse the file.", "Check that the fields are written in the order declared.",
     "the value is left out, with the rest of its record"},
    {"string-encoding", Severity::error, "A string starts with a byte other than 0 to 5.",
     "They refuse the file.", "Write 3, the length and UTF-8.",
     "the value is left out, with the rest of its record"},
    {"invalid-utf8", Severity::warning,
     "A string in the UTF-8 form is not UTF-8. JNI's modified UTF-8 is the usual cause.",
     "They show U+FFFD.", "Convert the text, or write it as UTF-16.", ""},
    {"array-field", Severity::warning,
     "An event has an array field, which is legal but not portable.",
     "The JDK's printer crashes on it, and so does `getValue()` on an array of constants.",
     "Put the array in a constant, or write an event for each element.", ""},
    {"time-outside-chunk", Severity::warning,
     "An event ends more than an hour before its chunk starts, or starts that long after it ends.",
     "They show it at the wrong date.", "Write times in the ticks of the header's clock.", ""},
    {"request-flags", Severity::warning,
     "A failed jdk.StackTraceRequest has a stack trace or is marked biased.",
     "They read it, but profiles count it wrongly.",
     "Write a failed request with a null stack trace, and not biased.", ""},
    {"view-field-missing", Severity::warning,
     "An event has the name of one of the JDK's, and lacks a field that a view of it needs.",
     "`jfr view` refuses that view. `jfrdump view` shows N/A in the field's place.",
     "Write the field as the JDK does, or give the type a name of its own.", ""},
    {"shared-os-id", Severity::warning,
     "Two Java threads of a chunk have one OS id, and events over the same time.",
     "Mission Control takes them for one thread.",
     "Give each thread its own osThreadId, and a virtual thread 0.", ""},
    {"events-lost", Severity::warning,
     "The producer says that it lost events, with a libjfr.EventsLost or a jdk.DataLoss.",
     "They read the file, and their counts are too low.",
     "Give the recorder larger buffers, or record fewer events.", ""},
    {"requirement", Severity::error, "An assertion that was given with `--require` does not hold.",
     "They read the file.", "Find out why the producer wrote too little, or lost too much.", ""},
});

/// The warnings that release 0.1.0 did not have. They do not fail ValidateOptions::strict, so that
/// a file which passed it then still does.
inline constexpr auto kAdvisoryRules =
    std::to_array<std::string_view>({"view-field-missing", "shared-os-id", "events-lost"});

/// A rule by its id, which the compiler checks.
class RuleId {
 public:
  consteval RuleId(const char* id) : rule_(&kRules.at(position_of(id))) {}
  const Rule& operator*() const { return *rule_; }
  const Rule* operator->() const { return rule_; }

  /// kRules.size() if there is none.
  static constexpr std::size_t position_of(std::string_view id) {
    return static_cast<std::size_t>(std::ranges::find(kRules, id, &Rule::id) - kRules.begin());
  }

 private:
  const Rule* rule_;
};

}  // namespace jfr::detail::check
