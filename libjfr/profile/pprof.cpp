// Writes a profile for `jfrdump convert --format pprof`. The field numbers are those of pprof's
// profile.proto.
#include <archive.h>
#include <archive_entry.h>
#include <protozero/pbf_writer.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <new>
#include <string>
#include <utility>

#include "format/tick_clock.hpp"
#include "profile/profile.hpp"
#include "profile/profile_text.hpp"
#include "profile/sample_types.hpp"

namespace jfr::detail::profile {
namespace {

using protozero::pbf_writer;

// Compresses with gzip. libarchive's "raw" format writes the compressed stream with no archive
// around it.
class GzipStream {
 public:
  GzipStream() {
    if (!archive_) throw std::bad_alloc();
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                              archive_entry_free);
    if (!entry) throw std::bad_alloc();
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive* const writer = archive_.get();
    good_ = archive_write_add_filter_gzip(writer) == ARCHIVE_OK &&
            archive_write_set_format_raw(writer) == ARCHIVE_OK &&
            archive_write_set_options(writer, "gzip:!timestamp,gzip:compression-level=1") ==
                ARCHIVE_OK &&
            archive_write_set_bytes_per_block(writer, 0) == ARCHIVE_OK &&
            archive_write_open(writer, &compressed_, nullptr, collect, nullptr) == ARCHIVE_OK &&
            archive_write_header(writer, entry.get()) == ARCHIVE_OK;
  }

  Status write(std::string_view bytes, const Output& output) {
    good_ = good_ && archive_write_data(archive_.get(), bytes.data(), bytes.size()) >= 0;
    return hand_on(output);
  }
  Status close(const Output& output) {
    good_ = good_ && archive_write_close(archive_.get()) == ARCHIVE_OK;
    return hand_on(output);
  }

 private:
  static la_ssize_t collect(archive* /*writer*/, void* into, const void* data,
                            std::size_t size) noexcept {
    try {
      static_cast<std::string*>(into)->append(static_cast<const char*>(data), size);
      return static_cast<la_ssize_t>(size);
    } catch (const std::bad_alloc&) {
      return -1;
    }
  }

  Status hand_on(const Output& output) {
    if (good_) return compressed_.empty() ? Status() : output(std::exchange(compressed_, {}));
    const char* cause = archive_error_string(archive_.get());
    return Error{ErrorCode::io,
                 std::string("cannot compress: ") + (cause != nullptr ? cause : "out of memory")};
  }

  std::string compressed_;
  std::unique_ptr<archive, decltype(&archive_write_free)> archive_{archive_write_new(),
                                                                   archive_write_free};
  bool good_ = false;
};

// A recording has no file names. A Java method is taken to be in the file of its outermost class,
// such as "demo/App.java", and native code has its library.
std::string file_of(const ProfileFrame& frame) {
  std::string owner = frame.name.substr(0, frame.class_size);
  if (owner.empty() || (frame.code != ProfileFrame::Code::java && frame.line == 0)) return owner;
  const std::size_t nested = owner.find('$', 1);
  if (nested != std::string::npos && owner[nested - 1] != '.') owner.resize(nested);
  std::ranges::replace(owner, '.', '/');
  return owner + ".java";
}

// A message's fields may come in any order, so each string is written when it is first used.
class PprofEncoder {
 public:
  PprofEncoder(const SummedProfile& profile, ProfileOutput& output)
      : profile_(profile), output_(output) {}

  void run() {
    string_number("");
    heading();
    for (std::size_t i = 0; i < profile_.frames.size() && output_.proceed(); ++i) location(i);
    for (std::size_t i = 0; i < profile_.samples.size() && output_.proceed(); ++i)
      sample(profile_.samples[i]);
  }

 private:
  enum ProfileField : std::uint8_t {
    kSampleType = 1,
    kSample = 2,
    kMapping = 3,
    kLocation = 4,
    kFunction = 5,
    kString = 6,
    kTimeNanos = 9,
    kDurationNanos = 10,
    kPeriodType = 11,
    kPeriod = 12,
    kComment = 13,
  };

  template <class Fill>
  void add(Fill fill) {
    std::string encoded;
    pbf_writer writer(encoded);
    fill(writer);
    output_.out().append(encoded);
  }
  template <class Fill>
  void add_message(ProfileField number, Fill fill) {
    add([&](pbf_writer& parent) {
      pbf_writer message(parent, number);
      fill(message);
    });
  }

  std::int64_t string_number(std::string_view text) {
    if (const auto found = strings_.find(text); found != strings_.end()) return found->second;
    add([&](pbf_writer& writer) { writer.add_string(kString, text.data(), text.size()); });
    return strings_.emplace(text, std::ssize(strings_)).first->second;
  }

  void value_type(ProfileField field, std::string_view type, std::string_view unit) {
    add_message(field, [&](pbf_writer& message) {
      message.add_int64(1, string_number(type));
      message.add_int64(2, string_number(unit));
    });
  }

  bool weighted() const { return profile_.totals.unit != ProfileUnit::samples; }

  void heading() {
    const ProfileTotals& totals = profile_.totals;
    value_type(kSampleType, "samples", "count");
    // Tools show the last sample type by default.
    if (weighted()) value_type(kSampleType, totals.name, name_of(totals.unit));
    // Without a known period, each sample stands for one unit of its own weight.
    if (profile_.period > 0)
      value_type(kPeriodType, totals.name, "nanoseconds");
    else
      value_type(kPeriodType, weighted() ? totals.name : "samples",
                 weighted() ? name_of(totals.unit) : "count");
    add([&](pbf_writer& writer) {
      writer.add_int64(kPeriod, std::max<std::int64_t>(profile_.period, 1));
      writer.add_int64(kTimeNanos, profile_.start_nanos);
      writer.add_int64(kDurationNanos,
                       format::wrapping_sub(profile_.end_nanos, profile_.start_nanos));
      writer.add_int64(kComment, string_number(describe_profile(totals)));
    });
    // Unless a mapping says that it has its functions, pprof looks for a binary to take names from.
    add_message(kMapping, [](pbf_writer& message) {
      message.add_uint64(1, 1);   // id
      message.add_bool(7, true);  // has_functions
      message.add_bool(9, true);  // has_line_numbers
    });
  }

  void location(std::size_t position) {
    const ProfileFrame& frame = profile_.frames[position];
    if (position == 0 || frame.name != profile_.frames[position - 1].name) {
      // The system name is left out. If it were equal to the name, pprof would cut off "<init>" as
      // if it were a C++ template.
      add_message(kFunction, [&](pbf_writer& message) {
        message.add_uint64(1, ++functions_);              // id
        message.add_int64(2, string_number(frame.name));  // name
        if (const std::string file = file_of(frame); !file.empty())
          message.add_int64(4, string_number(file));  // filename
      });
    }
    add_message(kLocation, [&](pbf_writer& message) {
      message.add_uint64(1, position + 1);  // id
      message.add_uint64(2, 1);             // mapping_id
      pbf_writer line(message, 4);
      line.add_uint64(1, functions_);
      line.add_int64(2, frame.line);
    });
  }

  void label(pbf_writer& sample, std::string_view key, std::string_view text) {
    pbf_writer message(sample, 3);
    message.add_int64(1, string_number(key));
    message.add_int64(2, string_number(text));
  }

  void sample(const SummedProfile::Sample& sample) {
    const ProfileStack& stack = profile_.stacks[sample.key.stack];
    locations_.assign(stack.rbegin(), stack.rend());
    for (std::uint32_t& id : locations_) ++id;
    const std::array values = {sample.amount.samples, sample.amount.weight};
    add_message(kSample, [&](pbf_writer& message) {
      message.add_packed_uint32(1, locations_.begin(), locations_.end());
      message.add_packed_uint64(2, values.begin(), values.begin() + (weighted() ? 2 : 1));
      label(message, "thread", profile_.threads[sample.key.thread]);
      // userData is a text label, since pprof drops a numeric label that is 0 and scales the
      // others.
      if (profile_.totals.kind == ProfileKind::request || sample.key.user_data != 0)
        label(message, "userData", std::to_string(sample.key.user_data));
    });
  }

  const SummedProfile& profile_;
  ProfileOutput& output_;
  std::map<std::string, std::int64_t, std::less<>> strings_;
  std::uint64_t functions_ = 0;
  std::vector<std::uint32_t> locations_;
};

Result<ProfileTotals> write_gzipped(Recording& recording, const ProfileOptions& profile,
                                    const Output& output) {
  const Result<SummedProfile> read = sum_samples(recording, profile,
                                                 {.lines = true,
                                                  .frame_types = true,
                                                  .mark_truncated = true,
                                                  .threads = true,
                                                  .user_data = true});
  if (!read) return read.error();
  GzipStream gzip;
  const Output compress = [&](std::string_view bytes) { return gzip.write(bytes, output); };
  ProfileOutput encoded(compress, recording, read->bytes_read);
  PprofEncoder(*read, encoded).run();
  Result<ProfileTotals> totals = encoded.finish(read->totals);
  if (!totals) return totals;
  if (const Status closed = gzip.close(output); !closed) return closed.error();
  return totals;
}

}  // namespace
}  // namespace jfr::detail::profile

namespace jfr {

Result<ProfileTotals> write_pprof(Recording& recording, const ProfileOptions& profile,
                                  const Output& output) {
  return detail::profile::write_gzipped(recording, profile, output);
}

}  // namespace jfr
