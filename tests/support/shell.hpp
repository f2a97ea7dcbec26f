// Running programs, and scratch files.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace test {

struct Outcome {
  int exit_code = 0;  ///< 128 and the signal's number if it was killed.
  std::string out;
  std::string err;
};

/// A folder that is removed with this object. Commands run in it.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  Scratch(Scratch&&) = delete;
  Scratch& operator=(Scratch&&) = delete;
  ~Scratch();

  std::string path(const std::string& name) const { return folder_ / name; }
  /// Returns the file's path.
  std::string write(const std::string& name, std::string_view contents) const;
  /// Runs a line of bash, with pipefail, in a UTF-8 locale, and with this build's programs on PATH.
  Outcome run(const std::string& command) const;

 private:
  std::filesystem::path folder_;
};

/// One word for the shell.
std::string shell_word(const std::string& word);
std::string read_file(const std::string& path);
/// A path in the checkout.
std::string source_path(const std::string& relative);
/// Empty if it is not set.
std::string environment(const char* name);

}  // namespace test
