// Reads schema files, and checks that an output would not replace an input.
#include "cli/files.hpp"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include <jfr/schema.hpp>

#include "cli/messages.hpp"

namespace cli {
namespace {

// Reads the file, but stops one block after the most that parse_schema() accepts.
jfr::Result<std::string> read_schema_text(const std::string& path) {
  constexpr std::size_t kBlock = std::size_t{64} << 10;
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string text;
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0 &&
         text.size() <= jfr::kMaxSchemaSize) {
    const std::size_t size = text.size();
    text.resize(size + kBlock);
    text.resize(size + std::fread(&text[size], 1, kBlock, file.get()));
  }
  if (file && std::ferror(file.get()) == 0) return text;
  return jfr::Error{jfr::ErrorCode::io,
                    path + ": cannot read: " + std::generic_category().message(errno)};
}

bool is_in(const std::string& file, const std::string& folder) {
  std::error_code missing;
  const std::filesystem::path parent = std::filesystem::canonical(file, missing).parent_path();
  return std::filesystem::equivalent(parent, folder, missing) ||
         std::filesystem::equivalent(parent.parent_path(), folder, missing);
}

}  // namespace

jfr::Result<jfr::Schema> read_schemas(const std::vector<std::string>& paths) {
  jfr::Schema all;
  for (const std::string& path : paths) {
    const jfr::Result<std::string> text = read_schema_text(path);
    if (!text) return text.error();
    const jfr::Result<jfr::Schema> schema = jfr::parse_schema(*text);
    if (!schema) return jfr::Error{schema.error().code, path + ": " + schema.error().message};
    all.insert(all.end(), schema->begin(), schema->end());
  }
  return all;
}

jfr::Status refuse_overwrite(const std::vector<std::string>& inputs, const std::string& output) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(output, missing)) return {};
  for (const std::string& input : inputs) {
    // A folder stands for the files in it.
    if (std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, output, missing) ||
        (is_in(output, input) &&
         std::filesystem::path(output).filename().string().find(".jfr") != std::string::npos)) {
      return usage_error(output + ": the output would replace an input; give it another name");
    }
  }
  return {};
}

}  // namespace cli
