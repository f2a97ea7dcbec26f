#include "profile/top_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "print/escape.hpp"
#include "print/text_cells.hpp"

namespace jfr::detail::profile {
namespace {

constexpr std::size_t kNarrowestName = 16;
constexpr std::string_view kEllipsis = "...";

// "java.util.HashMap.get(Object)" gives "j.u.HashMap.get(Object)". Other text is left as it is.
std::string with_short_packages(std::string_view name) {
  std::string initials;
  std::string_view rest = name;
  for (;;) {
    const std::size_t end = rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_");
    if (end == 0 && rest[0] >= 'A' && rest[0] <= 'Z') return initials.append(rest);
    if (end == 0 || end == std::string_view::npos || rest[end] != '.') return std::string(name);
    initials.append(1, rest[0]).append(".");
    rest.remove_prefix(end + 1);
  }
}

// The packages go first, then the parameters, and then the start of what is left.
std::string shortened(std::string name, std::size_t room) {
  if (print::width_of(name) > room) name = with_short_packages(name);
  const std::size_t open = name.find('(');
  const std::size_t close = name.rfind(')');
  if (print::width_of(name) > room && close != std::string::npos && close > open &&
      close - open - 1 > kEllipsis.size())
    name.replace(open + 1, close - open - 1, kEllipsis);
  return print::truncated(std::move(name), room, true);
}

void append_wrapped(base::Buffer& out, std::string_view text, std::size_t width) {
  for (std::size_t column = 0; !text.empty();) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    const bool breaks = width != 0 && column > 0 && column + 1 + print::width_of(word) > width;
    if (column > 0) out.append(breaks ? "\n  " : " ");
    out.append(word);
    column = (breaks ? 2 : column + (column > 0 ? 1 : 0)) + print::width_of(word);
  }
  out.append('\n');
}

}  // namespace

void print_table(const TopTable& table, std::size_t width, ProfileOutput& output) {
  base::Buffer& out = output.out();
  for (const std::string& line : table.summary)
    append_wrapped(out, print::one_line_text(line), width);
  out.append('\n');

  // All columns of weights have one width, and those of shares have room for "100.0%".
  const std::vector<std::string>& headings = table.rows.front().cells;
  std::size_t widest = 5;
  for (const TopTable::Row& row : table.rows) {
    for (std::size_t i = 0; i < headings.size(); ++i)
      widest = std::max(widest, headings[i] == "%" ? 0 : row.cells[i].size());
  }
  for (const TopTable::Row& row : table.rows) {
    std::string line;
    for (std::size_t i = 0; i < headings.size(); ++i) {
      const bool is_share = headings[i] == "%";
      line += fmt::format("{}{:>{}}", i == 0 || is_share ? "" : "  ", row.cells[i],
                          is_share ? 8 : widest);
    }
    line += "  ";
    const std::size_t room =
        width == 0 ? SIZE_MAX : std::max(width - std::min(width, line.size()), kNarrowestName);
    out.append(line + shortened(print::one_line_text(row.name), room) + '\n');
    if (!output.proceed()) return;
  }
  if (table.hidden > 0) out.append(fmt::format("... and {} more\n", with_commas(table.hidden)));
}

}  // namespace jfr::detail::profile
