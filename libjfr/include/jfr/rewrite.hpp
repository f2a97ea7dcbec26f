// Makes new recordings from other recordings and from JSON. Link with `jfr-read`.
//
// These functions leave out what is damaged, and report it in Recording::status(). Calls on
// different files and recordings are thread-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <jfr/model.hpp>
#include <jfr/reader.hpp>
#include <jfr/result.hpp>

namespace jfr {

/// Runs `job` with an Output to a file, which appears whole if the job succeeds and not at all if
/// it fails. A name that ends in ".zst" is compressed, and "-" is standard output.
JFR_API Status write_file(const std::string& path, const std::function<Status(const Output&)>& job);

/// Removes the hidden files of the outputs that are not finished. It is meant for the handler of a
/// signal that ends the program, and is signal-safe.
JFR_API void remove_unfinished_files() noexcept;

/// Writes the events that `jfr2json` prints, as an array or as lines, to a new recording.
/// `events_path` may be compressed, or "-". Built-in types need not be in `schema`.
/// An error names the line of the bad event, and leaves `output_path` as it was.
JFR_API Status encode_json(const std::string& events_path, const Schema& schema,
                           const std::string& output_path);

/// Returns the schema that encode_json() needs for this recording's events: the event types that
/// the filter's events and categories select, and the types that they use. It makes one pass.
JFR_API Schema extract_schema(Recording& recording, const Filter& filter = {});

struct ScrubOptions {
  /// An event is kept if it passes `filter`, each of `include` and none of `exclude`. The few
  /// settings that say what the samples measure are kept unless `exclude` removes them.
  Filter filter = {};
  /// In `include` and `exclude`, as in `jfr scrub`, `threads` matches only the Java name of an
  /// event's eventThread.
  std::vector<Filter> include = {};
  std::vector<Filter> exclude = {};
  /// "TYPE.FIELD", with TYPE as in Filter::events, and * for every field. A string becomes
  /// "<redacted>", and any other value zero or null. It is an error if no type has the field,
  /// and then nothing is written; to know that, a pipe is first copied to a temporary file.
  std::vector<std::string> redact_fields = {};
  /// POSIX extended regular expressions. Each match, in any string, becomes "<redacted>".
  std::vector<std::string> redact_patterns = {};
  /// Redacts environment variables, system properties, JVM arguments and command lines.
  bool secrets = false;
  /// With `secrets`, keeps the JVM's arguments that are only a switch or a number, such as -Xmx2g.
  bool keep_jvm_flags = false;
};

struct Scrubbed {
  struct Count {
    std::uint64_t kept = 0;
    std::uint64_t removed = 0;
  };
  std::map<std::string, Count> events;  ///< The key is the event type's name.
  /// The fields, as "TYPE.FIELD", that were redacted in the events kept or in constants.
  std::vector<std::string> redacted = {};
  /// Those of ScrubOptions::redact_patterns that matched any text.
  std::vector<std::string> matched_patterns = {};
  /// For each kind of free text that is still in the copy, such as "file paths", its event types.
  std::map<std::string, std::vector<std::string>> free_text = {};
};

/// Writes a copy that has only the events kept, and only the constants that they use.
JFR_API Result<Scrubbed> scrub(Recording& recording, const ScrubOptions& options,
                               const Output& output);

struct MergeOptions {
  Filter filter = {};  ///< Its offsets count from each recording's own start and end.
  /// The name of a field. An event that has this field and no stack gets the stack of the
  /// jdk.StackTraceRequest whose userData has the same value. If there are several, the nearest in
  /// time is used. A join takes a second pass.
  std::string join = {};
};

struct Merged {
  std::uint64_t events = 0;
  std::uint64_t joined = 0;     ///< Events that were given a stack.
  std::uint64_t unmatched = 0;  ///< Events for which no request was found.
};

/// Writes the recordings, in the order given, as one recording with one clock and with distinct
/// constant keys and type ids.
JFR_API Result<Merged> merge(std::span<Recording> recordings, const MergeOptions& options,
                             const Output& output);

/// Copies the chunks of a recording, usually a repository, unchanged. A chunk that is still being
/// written is cut at its last flush.
JFR_API Status assemble(Recording& recording, const Output& output);

struct DisassembleOptions {
  std::size_t max_chunks = 5;
  std::uint64_t max_size = UINT64_MAX;  ///< A larger chunk gets a file of its own.
};

/// Writes the chunks to the files PREFIX_0.jfr, PREFIX_1.jfr and so on, which must not exist, and
/// gives their paths. It makes two passes.
JFR_API Result<std::vector<std::string>> disassemble(Recording& recording,
                                                     const std::string& prefix,
                                                     const DisassembleOptions& options = {});

}  // namespace jfr
