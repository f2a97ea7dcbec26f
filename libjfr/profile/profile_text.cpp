#include "profile/profile_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "print/escape.hpp"
#include "print/quantities.hpp"
#include "print/times.hpp"
#include "profile/sample_types.hpp"
#include "read/recording_state.hpp"

namespace jfr {
namespace detail::profile {

std::string with_commas(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string weight_text(std::uint64_t weight, ProfileUnit unit) {
  if (unit == ProfileUnit::samples || unit == ProfileUnit::count) return with_commas(weight);
  base::Buffer text;
  if (unit == ProfileUnit::bytes)
    print::append_bytes(text, static_cast<std::int64_t>(weight));
  else
    print::append_rounded_duration(text, read::Time::of(static_cast<std::int64_t>(weight)));
  return std::string(text.text());
}

void append_totals_json(base::Buffer& out, const ProfileTotals& totals) {
  out.append("\"profile\":");
  print::append_script_json(out, totals.name);
  out.append(fmt::format(R"(,"unit":"{}")", name_of(totals.unit)));
  for (const auto& [key, names] :
       {std::pair("events", &totals.events), std::pair("leftOut", &totals.left_out)}) {
    out.append(fmt::format(R"(,"{}":[)", key));
    for (const std::string& name : *names) {
      if (&name != names->data()) out.append(',');
      print::append_script_json(out, name);
    }
    out.append(']');
  }
  out.append(fmt::format(
      R"(,"samples":{},"weight":{},"failed":{},"biased":{},"truncated":{},"lost":{},"lostEvents":{})",
      totals.samples, totals.weight, totals.failed, totals.biased, totals.truncated, totals.lost,
      totals.lost_events));
}

ProfileOutput::ProfileOutput(const Output& output, const Recording& recording,
                             std::uint64_t bytes_read)
    : output_(output),
      limits_(read::RecordingState::of(recording).options().limits),
      bytes_read_(bytes_read) {}

bool ProfileOutput::flush() {
  if (status_) status_ = limit_.add(out_.size(), bytes_read_, limits_);
  if (status_ && !out_.empty()) status_ = output_(out_.text());
  if (status_) out_.clear();
  return static_cast<bool>(status_);
}

}  // namespace detail::profile

std::string describe_profile(const ProfileTotals& totals) {
  using detail::profile::with_commas;
  std::string text = fmt::format(
      "{} profile: ", totals.name.empty() ? detail::profile::name_of(totals.kind) : totals.name);
  if (totals.unit != ProfileUnit::samples)
    text += detail::profile::weight_text(totals.weight, totals.unit) + " in ";
  text += fmt::format(
      "{} sample{} of {}; {} failed, {} biased, {} truncated, {} lost", with_commas(totals.samples),
      totals.samples == 1 ? "" : "s", fmt::join(totals.events, " and "), with_commas(totals.failed),
      with_commas(totals.biased), with_commas(totals.truncated), with_commas(totals.lost));
  if (totals.lost_events > 0)
    text += "; events of unknown type lost: " + with_commas(totals.lost_events);
  std::vector<std::string> left_out = totals.left_out;
  for (std::string& type : left_out) {
    if (std::ranges::count(totals.events, type) > 0) type += " of the runs that have a better type";
  }
  if (!left_out.empty()) text += fmt::format("; not added: {}", fmt::join(left_out, ", "));
  for (const std::string& note : totals.notes) text += "; " + note;
  return text;
}

}  // namespace jfr
