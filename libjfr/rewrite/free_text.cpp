#include "rewrite/free_text.hpp"

#include <algorithm>
#include <array>

namespace jfr::detail::rewrite {
namespace {

constexpr std::string_view kPropertyText = "environment variables and properties";
constexpr std::string_view kArgumentText = "JVM arguments and command lines";
constexpr std::string_view kMessageText = "exception messages";
constexpr std::string_view kPathText = "file paths";
constexpr std::string_view kHostText = "host names and addresses";

// String flags are included because they repeat the JVM's arguments.
constexpr auto kSecretFields = std::to_array<TextField>({
    {"InitialEnvironmentVariable", "value", kPropertyText},
    {"InitialSystemProperty", "value", kPropertyText},
    {"InitialSecurityProperty", "value", kPropertyText},
    {"SecurityPropertyModification", "value", kPropertyText},
    {"JVMInformation", "jvmArguments", kArgumentText},
    {"JVMInformation", "jvmFlags", kArgumentText},
    {"JVMInformation", "javaArguments", kArgumentText},
    {"StringFlag", "value", kArgumentText},
    {"StringFlagChanged", "oldValue", kArgumentText},
    {"StringFlagChanged", "newValue", kArgumentText},
    {"JavaAgent", "options", kArgumentText},
    {"NativeAgent", "options", kArgumentText},
    {"SystemProcess", "commandLine", kArgumentText},
    {"ProcessStart", "command", kArgumentText},
});

// An empty type stands for any of the JDK's and the profilers' types.
constexpr auto kOtherTextFields = std::to_array<TextField>({
    {"JavaExceptionThrow", "message", kMessageText},
    {"JavaErrorThrow", "message", kMessageText},
    {"ExceptionSample", "message", kMessageText},
    {"", "exceptionMessage", kMessageText},
    {"", "errorMessage", kMessageText},
    {"", "path", kPathText},
    {"", "destination", kPathText},
    {"", "directory", kPathText},
    {"", "codeSource", kPathText},
    {"NativeLibrary", "name", kPathText},
    {"NativeLibraryLoad", "name", kPathText},
    {"NativeLibraryUnload", "name", kPathText},
    {"JavaAgent", "name", kPathText},
    {"", "host", kHostText},
    {"", "address", kHostText},
    {"", "peerHost", kHostText},
    {"OSInformation", "osVersion", kHostText},
    {"X509Certificate", "subject", kHostText},
    {"ThreadDump", "result", "thread dumps"},
    {"Log", "message", "a profiler's log"},
    {"Endpoint", "endpoint", "the names of endpoints"},
});

bool is_built_in(std::string_view type) {
  constexpr auto kPrefixes =
      std::to_array<std::string_view>({"jdk.", "com.oracle.jdk.", "libjfr.", "profiler."});
  return std::ranges::any_of(kPrefixes,
                             [&](std::string_view prefix) { return type.starts_with(prefix); });
}

// A structure that is too deep or too wide to search is taken to have text.
bool holds_text_within(const model::Slot& field, int levels) {
  const model::Layout* type = field.type;
  if (type == nullptr || type->role != model::Role::none) return false;
  if (type->kind != model::Kind::structure) return type->kind == model::Kind::string;
  const auto inner = [&](const model::Slot& slot) { return holds_text_within(slot, levels - 1); };
  return levels == 0 || type->slots.size() > 64 || std::ranges::any_of(type->slots, inner);
}

}  // namespace

std::span<const TextField> secret_fields() { return kSecretFields; }

bool holds_text(const model::Slot& field) { return holds_text_within(field, 2); }

std::string_view kind_of_text(std::string_view type, std::string_view field) {
  const auto fits = [&](const TextField& known) {
    return known.field == field &&
           (known.type.empty() ? is_built_in(type) : known.type == model::simple_name(type));
  };
  for (const std::span<const TextField> table :
       {secret_fields(), std::span<const TextField>(kOtherTextFields)}) {
    if (const auto known = std::ranges::find_if(table, fits); known != table.end())
      return known->kind;
  }
  return is_built_in(type) ? "" : "the text of the program's own events";
}

}  // namespace jfr::detail::rewrite
