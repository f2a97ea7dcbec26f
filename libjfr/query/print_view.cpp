// Finds the views that a name stands for, answers them in one pass, and prints their tables.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include <jfr/view.hpp>

#include "base/suggestions.hpp"
#include "query/data_table.hpp"
#include "query/engine.hpp"
#include "query/event_view.hpp"
#include "query/text_table.hpp"
#include "read/recording_state.hpp"
#include "scan/patterns.hpp"

namespace jfr::detail::query {
namespace {

constexpr std::string_view kAllViews = "all-views";
constexpr std::string_view kAllEvents = "all-events";
constexpr std::string_view kTypes = "types";

bool is_experimental(const model::Layout* type) {
  return find_annotation(type->declared.annotations, "jdk.jfr.Experimental") != nullptr;
}

class ViewPrinter {
 public:
  ViewPrinter(Recording& recording, const ViewOptions& options)
      : recording_(recording),
        state_(read::RecordingState::of(recording)),
        options_(options),
        name_(base::lower_case(options.name)) {}

  Status run(const Output& output) {
    if (Status chosen = choose_views(); !chosen) return chosen;
    std::vector<Query> queries;
    queries.reserve(views_.size());
    for (const View& view : views_) queries.push_back(view.query);
    Result<Answers> answers = answer(recording_, queries, options_.filter, detail());
    if (!answers) return answers.error();
    const Catalog& catalog = answers->catalog;
    if (asks_for_columns(options_)) {
      if (Status checked = check_custom_view(catalog); !checked) return checked;
    }
    for (View& view : views_)
      view.is_experimental = std::ranges::any_of(catalog.find(view.query), is_experimental);
    Page page(output, state_.options().limits, catalog.bytes());
    if (name_ == kTypes) list_types(catalog, answers->tables.front(), page);
    write(*answers, page);
    return page.flush();
  }

 private:
  Status choose_views() {
    if (std::max({options_.width, options_.cell_height}) > kMaxTextSize)
      return wrong_usage(
          fmt::format("the width and the cell height may be at most {}", kMaxTextSize));
    for (const ViewDefinition& definition : view_definitions()) {
      if (name_ == kAllViews || name_ == definition.name) views_.push_back(make_view(definition));
    }
    // An event type may have a view's name in another letter case, so only the exact name is
    // refused below.
    const bool is_view = !views_.empty() || name_ == kTypes || name_ == kAllEvents;
    if (asks_for_columns(options_)) {
      if (is_view && name_ == options_.name)
        return wrong_usage(
            fmt::format("--by, --every and --show need an event type, and {0} is a view; `jfrdump "
                        "view --verbose {0}` names its events",
                        name_));
      name_.clear();
      Result<View> custom = custom_view(options_);
      if (!custom) return custom.error();
      views_ = {*std::move(custom)};
    } else if (name_ == kTypes) {
      if (!options_.sort.empty() || options_.rows)
        return wrong_usage("the view types cannot be sorted or cut; use events-by-count");
      views_.push_back(make_view({"types", "", "*", "@type", "type = @type; count = count"}));
    } else if (views_.empty()) {
      if (Status added = add_event_lists(); !added) return added;
    }
    return choose_order_and_rows();
  }

  Status choose_order_and_rows() {
    if (!options_.sort.empty() && views_.size() > 1)
      return wrong_usage("--sort needs a single view or event type");
    if (!options_.sort.empty() && !views_.empty() && !views_.front().is_custom) {
      if (Status described = learn_headings(views_.front()); !described) return described;
    }
    for (View& view : views_) {
      if (Status chosen = choose_rows(options_, view); !chosen) return chosen;
    }
    return {};
  }

  // Some headings are labels in the recording, which an extra pass over its chunks finds.
  Status learn_headings(View& view) {
    if (std::ranges::none_of(view.query.columns,
                             [](const Column& column) { return column.label.empty(); }))
      return {};
    const Result<Catalog> catalog = read_catalog();
    if (!catalog) return catalog.error();
    for (Column& column : view.query.columns) catalog->describe(view.query, column);
    return {};
  }

  Result<Catalog> read_catalog() {
    if (const Status copied = state_.make_repeatable(); !copied) return copied.error();
    Catalog catalog;
    read::ChunkStream chunks = state_.chunks();
    while (const read::ChunkPtr chunk = chunks.next()) catalog.add(*chunk);
    return catalog;
  }

  Status add_event_lists() {
    constexpr std::size_t kMaxLists = 5000;
    const Result<Catalog> catalog = read_catalog();
    if (!catalog) return catalog.error();
    const scan::TypeSelection selection(options_.filter);
    std::vector<const model::Layout*> types;
    for (const auto& [name, entry] : catalog->types()) {
      // Of the ways in which the chunks declare a type, the one with the most fields is taken.
      const model::Layout* type = *std::ranges::max_element(
          entry.layouts, {}, [](const model::Layout* each) { return each->slots.size(); });
      if (name_ == kAllEvents ? selection.accepts(type->declared) : fits(options_.name, name))
        types.push_back(type);
    }
    if (types.empty() && name_ != kAllEvents) return unknown_name(*catalog);
    if (types.size() > kMaxLists)
      return Error{
          ErrorCode::limit,
          fmt::format("{}: at most {} event types can be listed at once; choose some with --events",
                      state_.name(), kMaxLists)};
    std::ranges::sort(types, {},
                      [](const model::Layout* type) { return std::tie(type->id, type->name()); });
    for (const model::Layout* type : types) {
      Result<View> view = list_events(*type, options_.format);
      if (!view) return view.error();
      views_.push_back(*std::move(view));
    }
    return {};
  }

  Status unknown_name(const Catalog& catalog) const {
    // If no chunk could be read, the recording's problems are the reason.
    if (catalog.types().empty() && !recording_.status()) return {};
    std::vector<std::string> known = catalog.names_like(options_.name);
    const bool may_be_view = !asks_for_columns(options_);
    if (may_be_view) std::ranges::move(view_names(), std::back_inserter(known));
    const std::string nearest = base::did_you_mean(options_.name, known);
    return wrong_usage(
        fmt::format("{} has no event type \"{}\"{}{}", state_.name(), options_.name,
                    may_be_view ? ", and there is no such view" : "",
                    nearest.empty() ? "; `jfrdump summary FILE` lists the types" : nearest));
  }

  Status check_custom_view(const Catalog& catalog) {
    const std::vector<const model::Layout*> types = catalog.find(options_.name);
    if (types.empty()) return unknown_name(catalog);
    if (types.front()->name() == types.back()->name())
      views_.front().title = label_of(types.front()->declared.annotations, types.front()->name());
    return catalog.check_fields(views_.front().query);
  }

  Detail detail() const {
    if (options_.format != ViewFormat::table)
      return {.frames = options_.format == ViewFormat::csv ? SIZE_MAX : 1,
              .json = options_.format == ViewFormat::json};
    std::size_t frames = options_.cell_height;
    for (const View& view : views_) {
      for (const Column& column : view.query.columns) {
        if (options_.cell_height == 0 && column.field == model::kStackTrace)
          frames = std::max(frames, column.lines);
      }
    }
    return {.frames = std::max<std::size_t>(frames, 1)};
  }

  // Completes the table with the types that have no events. As text it is a list and not a table.
  void list_types(const Catalog& catalog, Table& table, Page& page) {
    std::map<std::string, std::int64_t> counts;
    for (std::size_t row = 0; row < table.rows(); ++row)
      counts[table.row(row)[0].object->identity] = table.row(row)[1].bits;
    table.cells.clear();
    table.events = 1;
    const scan::TypeSelection selection(options_.filter);
    std::vector<std::string> names;
    for (const auto& [name, entry] : catalog.types()) {
      const model::Layout& type = *entry.layouts.front();
      if (!selection.accepts(type.declared)) continue;
      const std::int64_t count = counts[name];
      table.cells.insert(table.cells.end(), {Value::of_text(name), Value::of_integer(count)});
      if (!is_experimental(&type))
        names.push_back(fmt::format("{}{}", model::simple_name(name),
                                    count > 0 ? fmt::format(" ({})", count) : ""));
    }
    if (options_.format != ViewFormat::table) return;
    constexpr std::size_t kTwoColumnsWidth = 80;
    std::ranges::sort(names);
    page.out().append("Event Types (number of events):\n\n");
    write_name_columns(names,
                       options_.max_width != 0 && options_.max_width < kTwoColumnsWidth ? 1 : 2,
                       page.out());
    views_.clear();
  }

  void write(const Answers& answers, Page& page) const {
    const bool named = name_ == kAllViews || name_ == kAllEvents || views_.size() > 1;
    if (options_.format == ViewFormat::csv) write_csv(views_, answers.tables, named, page);
    if (options_.format == ViewFormat::json) write_json(views_, answers.tables, named, page);
    for (std::size_t i = 0; i < views_.size() && page.end_row(); ++i) {
      if (options_.format == ViewFormat::table)
        write_text(views_[i], answers.tables[i], options_, page);
      if (answers.tables[i].events == 0 && (name_ == kAllViews || !named))
        state_.log().notice(why_no_events(views_[i], answers.catalog));
    }
  }

  static std::string why_no_events(const View& view, const Catalog& catalog) {
    std::vector<std::string> wanted;
    std::vector<std::string> settings;
    std::uint64_t events = 0;
    bool has_threshold = false;
    for (const Source& source : view.query.sources) {
      if (source.completes || std::ranges::count(wanted, source.events) > 0) continue;
      const std::vector<const model::Layout*> types = catalog.find(source.events);
      const bool is_replaced =
          !source.stands_in_for.empty() && !catalog.find(source.stands_in_for).empty();
      if (is_replaced || (types.empty() && !source.stands_in_for.empty())) continue;
      wanted.push_back(source.events);
      for (const model::Layout* type : types) {
        const std::string setting = type->name() + "#enabled=true";
        if (!settings.empty() && settings.back() == setting) continue;
        settings.push_back(setting);
        events += catalog.types().at(type->name()).events;
        has_threshold |=
            std::ranges::count(type->declared.settings, "threshold", &Setting::name) > 0;
      }
    }
    if (wanted.front() == "*") return fmt::format("{}: there are no events", view.name);
    const std::string start =
        fmt::format("{} shows {} events", view.name, fmt::join(wanted, " and "));
    if (events > 0)
      return fmt::format("{}; the recording has {}, but none is of the kind that was asked for",
                         start, events);
    const bool is_declared = !settings.empty();
    if (!is_declared) settings.push_back(wanted.front() + "#enabled=true");
    return fmt::format("{}; {} them with the setting {}{}{}{}", start,
                       is_declared ? "record"
                                   : "this recording's producer has no such type; the JDK's own "
                                     "recorder, as of JDK 25, records",
                       fmt::join(settings, ","),
                       has_threshold ? " and a low enough #threshold" : "",
                       view.needs.empty() ? "" : "; also, ", view.needs);
  }

  Recording& recording_;
  read::RecordingState& state_;
  const ViewOptions& options_;
  std::string name_;  // in lower case, and empty for a user's table
  std::vector<View> views_;
};

}  // namespace
}  // namespace jfr::detail::query

namespace jfr {

std::vector<std::string> view_names() {
  namespace query = detail::query;
  std::vector<std::string> names = {std::string(query::kAllEvents), std::string(query::kAllViews),
                                    std::string(query::kTypes)};
  for (const query::ViewDefinition& definition : query::view_definitions())
    names.emplace_back(definition.name);
  std::ranges::sort(names);
  return names;
}

Status print_view(Recording& recording, const ViewOptions& options, const Output& output) {
  return detail::query::ViewPrinter(recording, options).run(output);
}

}  // namespace jfr
