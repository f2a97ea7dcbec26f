// Reads the stacks of a recording that is too large to go through JSON.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace test {

struct SampleFrame {
  std::string name;  ///< "CLASS.METHOD", with dots in the class.
  std::string type;
  std::int64_t line = 0;
  std::int64_t bytecode_index = 0;
  bool is_java = false;  ///< Not a frame of a library or a stub.
};

struct Sample {
  std::string thread;
  std::int64_t epoch_millis = 0;
  std::int64_t nanos = 0;  ///< Of CPU time.
  std::int64_t user_data = 0;
  bool flagged = false;             ///< It is failed, biased or truncated.
  std::vector<SampleFrame> frames;  ///< Innermost first.

  std::vector<std::string> java_names() const;
  /// All names on one line. A name that repeats has its count after a star.
  std::string text() const;
};

/// It throws if the recording cannot be read whole.
void for_each_sample(const std::string& path, const std::string& type,
                     const std::function<void(const Sample&)>& use);

}  // namespace test
