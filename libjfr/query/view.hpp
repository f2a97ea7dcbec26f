// A view is a query with a title. Those of `jfr view` are written as data in view_definitions.cpp.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "query/query.hpp"

namespace jfr::detail::query {

/// A named view, in a notation that is short enough for one entry.
struct ViewDefinition {
  std::string_view name;
  std::string_view title;
  /// The event types, with commas between them, and the JDK's without "jdk.". Each is
  /// `[+][ALIAS=]TYPE[ if FIELD is TEXT]`, where the plus is Source::completes. A stand-in for the
  /// first type is `TYPE with FIELD as FIELD`.
  std::string_view events;
  /// The keys of its groups, with commas between them.
  std::string_view keys;
  /// The columns, with semicolons between them. Each is `[HEADING = ]VALUE[ | TRAIT]...`. The value
  /// is what parse_column() takes; a plain field that is no key is its last known value. Without a
  /// heading, the column has its field's label. The traits are:
  ///   up, down   The rows are sorted by these columns, from left to right.
  ///   share, hidden, lines N, cut start, ms, else TEXT   See Column.
  ///   new        Older JDKs lack the field.
  std::string_view columns;
  /// Any of "form", "top 25", "latest" and "per run", with commas between them. See View and Query.
  std::string_view traits = {};
  /// What must be done to record its events, besides enabling them.
  std::string_view needs = {};
};

/// In the order in which "all-views" shows them.
std::span<const ViewDefinition> view_definitions();

struct View {
  std::string name;
  std::string title;
  Query query;
  /// Its one row is shown as lines of "Heading: value".
  bool is_form = false;
  /// The user chose its columns, so it need not look as any table of the JDK's does.
  bool is_custom = false;
  /// One of its event types is experimental, which the title of its table says.
  bool is_experimental = false;
  std::string needs = {};
  /// The columns without the trait "new", whose fields every JDK has. The validator checks for
  /// them.
  std::vector<Column> essential = {};
};

View make_view(const ViewDefinition& definition);
/// What a view is made of, in sentences.
std::string explain(const View& view, std::span<const Column> columns);
/// A column's value as a user would type it, such as "p99(duration)".
std::string formula_of(const Column& column);

}  // namespace jfr::detail::query
