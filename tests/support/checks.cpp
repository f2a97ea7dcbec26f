#include "support/checks.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "base/buffer.hpp"

namespace test {

MemoryWriter::MemoryWriter(jfr::WriterOptions options)
    : writer(must(jfr::Writer::open(
          [this](jfr::detail::base::Bytes chunk) {
            chunks.emplace_back(jfr::detail::base::as_text(chunk));
            return jfr::Status();
          },
          std::move(options)))) {}

std::string MemoryWriter::finish() {
  must(writer.close());
  std::string bytes;
  for (const std::string& chunk : chunks) bytes += chunk;
  return bytes;
}

jfr::Recording open_bytes(const std::string& bytes, jfr::ReadOptions options) {
  return must(jfr::Recording::from_memory(jfr::detail::base::as_bytes(bytes), "recording",
                                          std::move(options)));
}

std::string case_path(const std::string& name) {
  return source_path("testdata/cases/" + name + ".jfr");
}
std::string case_bytes(const std::string& name) { return read_file(case_path(name)); }

jfr::Output into(std::string& text) {
  return [&text](std::string_view piece) {
    text += piece;
    return jfr::Status();
  };
}

std::string printed(jfr::Recording& recording, const jfr::PrintOptions& options) {
  std::string text;
  must(jfr::print_events(recording, options, into(text)));
  return text;
}

std::string printed(const std::string& bytes, const jfr::PrintOptions& options) {
  jfr::Recording recording = open_bytes(bytes);
  std::string text = printed(recording, options);
  must(recording.status());
  return text;
}

std::size_t count_events(jfr::Recording& recording, const jfr::Filter& filter) {
  jfr::Events events = recording.events(filter);
  return static_cast<std::size_t>(std::ranges::distance(events));
}

std::vector<std::vector<std::string>> read_table(const std::string& path) {
  std::vector<std::vector<std::string>> rows;
  std::istringstream lines(read_file(path));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream cells(line + '\t');
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, '\t');) rows.back().push_back(cell);
  }
  rows.erase(rows.begin());
  return rows;
}

std::string test_name(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return text;
}

}  // namespace test
