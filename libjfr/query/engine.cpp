#include "query/engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <memory>
#include <numeric>
#include <optional>
#include <utility>

#include "query/table_builder.hpp"
#include "read/recording_state.hpp"
#include "read/runs.hpp"
#include "scan/projection.hpp"
#include "scan/selection.hpp"

namespace jfr::detail::query {
namespace {

// What the threads share. They change it only while they commit, one at a time.
struct Job {
  const scan::Selection& selection;
  Detail detail;
  std::uint64_t max_bytes;
  std::vector<Plan> plans = {};
  std::vector<TableBuilder> builders = {};
  // Stacks with the same methods are one group, as in the JDK, since a table shows no lines.
  scan::StackTable stacks{{.descriptors = true}};
  Catalog catalog = {};
  read::RunTracker runs = {};
  Tally tally = {};
  bool value_too_large = false;
  std::atomic<bool> stopped = false;
};

// How the events of one type go into one query.
struct Route {
  std::size_t plan = 0;
  const Source* source = nullptr;
  const FieldReader* tested = nullptr;
  bool takes_all = false;                       // also the events that the filter rejects
  std::vector<const FieldReader*> ranged = {};  // for each of the source's ranges
  std::vector<const FieldReader*> keys = {};
  std::vector<const FieldReader*> inputs = {};
};

// All that the queries want of one type. Queries that need the same field share its reader.
class TypeRoutes {
 public:
  TypeRoutes(const model::Layout& type, const model::TypeTable& others,
             const std::vector<Plan>& plans)
      : type_(type) {
    for (std::size_t plan = 0; plan < plans.size(); ++plan) {
      for (const Source& source : plans[plan].query->sources) {
        if (source.takes(type.name()) &&
            (source.stands_in_for.empty() || others.find(source.stands_in_for) == nullptr))
          add_route(plan, plans[plan], source);
      }
    }
  }

  std::deque<FieldReader> readers;
  std::vector<Route> routes;
  // Whether some route also takes the events that the filter rejects.
  bool takes_all = false;
  // These two are null unless a query needs the ends of events.
  const FieldReader* start = nullptr;
  const FieldReader* duration = nullptr;

 private:
  FieldReader* reader(std::string_view field, bool compared = false, std::int64_t every = 0) {
    const auto known = std::ranges::find_if(
        readers, [&](const FieldReader& each) { return each.reads(field, every); });
    FieldReader& found =
        known != readers.end() ? *known : readers.emplace_back(type_, std::string(field), every);
    if (compared) found.set_compared();
    return &found;
  }

  void add_route(std::size_t position, const Plan& plan, const Source& source) {
    Route& route = routes.emplace_back(Route{position, &source});
    route.takes_all = source.completes || plan.query->ignores_filter;
    takes_all |= route.takes_all;
    if (!source.tested.empty()) route.tested = reader(source.tested);
    for (const Range& range : source.ranges) route.ranged.push_back(reader(range.field));
    for (const std::string& key : plan.query->keys) {
      const bool is_time = key == model::kStartTime || key == kEndField;
      route.keys.push_back(reader(key, true, is_time ? plan.query->every : 0));
    }
    for (const auto& [column, keep] : plan.inputs) {
      const bool takes =
          column->sources.empty() || std::ranges::count(column->sources, source.alias) > 0;
      const std::string field = source.field_for(column->field);
      // A type without the field gives the column nothing, or its null could become the result of
      // first() or last().
      const bool gives = field.empty() || FieldMeaning(type_, field).exists();
      route.inputs.push_back(takes && gives ? reader(field, keep == Keep::distinct) : nullptr);
    }
    if (!plan.needs_times) return;
    start = reader(model::kStartTime);
    duration = reader(model::kDuration);
  }

  const model::Layout& type_;
};

bool has_text(const Value& value, const std::string& wanted) {
  if (value.kind == Value::Kind::boolean) return wanted == (value.bits != 0 ? "true" : "false");
  return value.text() == wanted;
}

bool passes_tests(const Route& route, std::uint32_t row) {
  for (std::size_t i = 0; i < route.ranged.size(); ++i) {
    const Value& value = route.ranged[i]->at(row);
    const Range& range = route.source->ranges[i];
    if (!value.is_number() || value.is_real() || value.is_missing() || value.bits < range.least ||
        value.bits > range.most)
      return false;
  }
  return route.tested == nullptr || has_text(route.tested->at(row), route.source->wanted);
}

class QueryScan final : public scan::BatchConsumer {
 public:
  explicit QueryScan(Job& job) : job_(job), namer_(job.detail, job.stacks) {}

  void start(const read::Chunk& chunk) override {
    if (chunk_plans_ != chunk.shared_plans()) {
      types_.clear();
      chunk_plans_ = chunk.shared_plans();
      types_.resize(chunk_plans_->types().layouts().size());
    }
    filter_ = std::make_unique<scan::ChunkSelection>(job_.selection, chunk.plans());
    namer_.start(chunk);
    tally_ = {.counts_objects = false};
    builders_.clear();
    for (const Plan& plan : job_.plans) builders_.emplace_back(plan);
  }

  std::optional<scan::FieldPaths> paths_of(const model::Layout& type) override {
    std::unique_ptr<TypeRoutes>& wanted = types_[type.index];
    if (!wanted) wanted = std::make_unique<TypeRoutes>(type, chunk_plans_->types(), job_.plans);
    if (wanted->routes.empty() || !(wanted->takes_all || filter_->accepts_type(type)))
      return std::nullopt;
    scan::FieldPaths paths;
    for (FieldReader& reader : wanted->readers) {
      reader.start();
      paths.emplace_back(reader.path());
    }
    return paths;
  }

  void consume(const scan::Batch& batch) override {
    if (is_too_large()) return;
    TypeRoutes& wanted = *types_[batch.type().index];
    all_rows_.resize(batch.size());
    std::iota(all_rows_.begin(), all_rows_.end(), 0);
    select_rows(batch);
    const std::vector<std::uint32_t>& needed = wanted.takes_all ? all_rows_ : selected_;
    for (std::size_t i = 0; i < wanted.readers.size(); ++i)
      wanted.readers[i].read(batch, batch.column(i), needed, namer_);
    ends_.resize(wanted.start != nullptr ? batch.size() : 0);
    for (std::size_t i = 0; i < needed.size() && wanted.start != nullptr; ++i) {
      const std::uint32_t row = needed[i];
      ends_[row] = format::wrapping_add(wanted.start->at(row).bits, wanted.duration->at(row).bits);
    }
    const bool filters = job_.selection.tests_values() || !job_.selection.types().everything();
    for (const Route& route : wanted.routes) {
      builders_[route.plan].add(
          {rows_for(route), route.keys, route.inputs, ends_, !filters || !route.source->completes},
          tally_);
    }
  }

  void commit(const scan::Slice& slice, std::span<const scan::TypeTally> types,
              scan::LostEvents& lost) override {
    job_.catalog.add(*slice.chunk);
    if (slice.is_first() && job_.runs.begins_another(*slice.chunk)) ++job_.tally.run;
    for (const scan::TypeTally& type : types) {
      job_.catalog.count(*type.type, type.events);
      lost.add(type.unsound);
    }
    job_.value_too_large |= namer_.over_limit();
    job_.tally.mixed_units |= tally_.mixed_units;
    if (is_too_large()) job_.stopped = true;
    for (std::size_t i = 0; i < builders_.size() && !job_.stopped; ++i)
      job_.builders[i].merge(std::move(builders_[i]), job_.tally);
    if (job_.tally.bytes > job_.max_bytes || job_.value_too_large) job_.stopped = true;
  }

  bool finish() override { return !job_.stopped; }

 private:
  bool is_too_large() const { return tally_.bytes + namer_.bytes() > job_.max_bytes; }

  void select_rows(const scan::Batch& batch) {
    selected_.clear();
    if (!filter_->accepts_type(batch.type())) return;
    if (!filter_->tests_values()) {
      selected_ = all_rows_;
      return;
    }
    for (const std::uint32_t row : all_rows_) {
      if (filter_->accepts_values(batch.event(row))) selected_.push_back(row);
    }
  }

  std::span<const std::uint32_t> rows_for(const Route& route) {
    const std::vector<std::uint32_t>& rows = route.takes_all ? all_rows_ : selected_;
    if (route.tested == nullptr && route.ranged.empty()) return rows;
    passed_.clear();
    for (const std::uint32_t row : rows) {
      if (passes_tests(route, row)) passed_.push_back(row);
    }
    return passed_;
  }

  Job& job_;
  ValueNamer namer_;
  std::shared_ptr<const read::Plans> chunk_plans_;
  std::vector<std::unique_ptr<TypeRoutes>> types_;  // by Layout::index
  std::unique_ptr<scan::ChunkSelection> filter_;
  std::vector<TableBuilder> builders_;
  Tally tally_;
  std::vector<std::uint32_t> all_rows_;  // of a batch
  std::vector<std::uint32_t> selected_;  // those that pass the filter
  std::vector<std::uint32_t> passed_;    // those that also pass a source's test
  std::vector<std::int64_t> ends_;
};

}  // namespace

Result<Answers> answer(Recording& recording, std::span<const Query> queries, const Filter& filter,
                       const Detail& detail) {
  read::RecordingState& state = read::RecordingState::of(recording);
  const Result<scan::Selection> selection = scan::Selection::make(filter, state);
  if (!selection) return selection.error();
  Job job{*selection, detail, state.options().limits.table_size};
  for (const Query& query : queries) job.plans.emplace_back(query);
  for (const Plan& plan : job.plans) job.builders.emplace_back(plan);
  scan::project(state.chunks(), state.threads(), [&] { return std::make_unique<QueryScan>(job); });
  if (const Status concluded = selection->conclude(); !concluded) return concluded.error();

  const auto failure = [&](ErrorCode code, std::string_view cause) {
    return Error{code, fmt::format("{}: {}", state.name(), cause)};
  };
  if (job.value_too_large)
    return failure(ErrorCode::limit,
                   R"(a value is past the limit "depth", "event-size" or "output-ratio")");
  if (job.stopped) {
    return failure(ErrorCode::limit,
                   fmt::format("the table needs more than {} bytes (the limit \"table-size\"); ask "
                               "for fewer rows with a filter, -n or other keys",
                               job.max_bytes));
  }
  if (job.tally.mixed_units)
    return failure(
        ErrorCode::unsupported,
        "a field's type or unit differs between events, so its values cannot be combined");
  Answers answers{.tables = {}, .catalog = std::move(job.catalog)};
  for (std::size_t i = 0; i < queries.size(); ++i) {
    Table& table = answers.tables.emplace_back(job.builders[i].finish());
    for (Column& column : table.columns) answers.catalog.describe(queries[i], column);
  }
  return answers;
}

}  // namespace jfr::detail::query
