// Expands a pattern of shards, as a shell would.
#pragma once

#include <glob.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/core/detail/fields.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/paths.hpp"
#include "lanefeed/data/detail/text.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline constexpr std::size_t max_shards = 1'000'000;

[[noreturn]] inline void refuse_pattern(std::string_view pattern, const char* cause) {
  fail<ArgumentError>("the pattern %s %s", excerpt(pattern).c_str(), cause);
}

// What stands between a pair of braces: "a,b", or "08..11", where a leading zero fixes the width.
inline Vector<std::string> brace_choices(std::string_view inside, std::string_view pattern) {
  Vector<std::string> choices;
  if (inside.find(',') != std::string_view::npos) {
    for (const std::string_view choice : fields_of(inside, ',')) choices.emplace_back(choice);
    return choices;
  }

  const std::size_t dots = inside.find("..");
  const std::string_view ends[] = {inside.substr(0, dots),
                                   dots == std::string_view::npos ? "" : inside.substr(dots + 2)};
  std::size_t width = 0;
  for (const std::string_view end : ends) {
    if (end.empty() || end.size() > 18 || !std::all_of(end.begin(), end.end(), is_digit)) {
      refuse_pattern(pattern, "has braces that hold neither {first..last} nor {one,other}");
    }
    if (end.size() > 1 && end[0] == '0') width = std::max(ends[0].size(), ends[1].size());
  }
  const std::int64_t first = *parse_whole_number(ends[0]);
  const std::int64_t last = *parse_whole_number(ends[1]);
  const std::int64_t step = first <= last ? 1 : -1;
  if (static_cast<std::size_t>((last - first) * step) >= max_shards) {
    refuse_pattern(pattern, "is over the limit of 1,000,000 shards");
  }
  for (std::int64_t number = first; number != last + step; number += step) {
    const std::string digits = std::to_string(number);
    choices.push_back(std::string(width - std::min(width, digits.size()), '0') + digits);
  }
  return choices;
}

// Expands braces, and splits at "::" as WebDataset does. Touches no file.
inline Vector<std::string> expand_braces(std::string_view pattern) {
  constexpr std::size_t max_bytes = 256 << 20;
  Vector<std::string> all;
  Vector<std::string> paths(1);
  for (std::string_view rest = pattern;;) {
    const std::size_t at = std::min({rest.find('{'), rest.find("::"), rest.size()});
    for (std::string& path : paths) path += rest.substr(0, at);
    rest.remove_prefix(at);
    if (!starts_with(rest, "{")) {
      for (std::string& path : paths) all.push_back(std::move(path));
      if (rest.empty()) return all;
      paths.assign(1, "");
      rest.remove_prefix(2);
      continue;
    }

    const std::size_t close = rest.find_first_of("{}", 1);
    if (close == std::string_view::npos || rest[close] == '{') {
      refuse_pattern(pattern, "has braces that are nested or not closed");
    }
    const Vector<std::string> choices = brace_choices(rest.substr(1, close - 1), pattern);
    rest.remove_prefix(close + 1);
    const std::size_t count = all.size() + paths.size() * choices.size();
    if (count > max_shards || count * pattern.size() > max_bytes) {
      refuse_pattern(pattern, "is over the limit of 1,000,000 shards or 256 MiB of paths");
    }
    Vector<std::string> longer;
    longer.reserve(paths.size() * choices.size());
    for (const std::string& path : paths) {
      for (const std::string& choice : choices) longer.push_back(path + choice);
    }
    paths = std::move(longer);
  }
}

// Sorted by byte, so that every rank has one order whatever its locale.
inline Vector<std::string> expand_wildcards(const std::string& pattern) {
  struct Matches {
    ~Matches() { ::globfree(&found); }
    glob_t found{};
  } matches;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): only its expansion of "~" is
  if (::glob(pattern.c_str(), GLOB_NOSORT, nullptr, &matches.found) != 0) {
    fail<DataError>("no file matches %s", pattern.c_str());
  }
  Vector<std::string> paths(matches.found.gl_pathv,
                            matches.found.gl_pathv + matches.found.gl_pathc);
  std::sort(paths.begin(), paths.end());
  return paths;
}

// A file that exists is taken as it is, whatever its name holds.
inline Vector<std::string> expand_shard_pattern(const std::string& pattern) {
  check_no_nul(pattern);
  if (path_kind(pattern) != PathKind::missing) return {pattern};
  Vector<std::string> paths;
  for (std::string& path : expand_braces(pattern)) {
    if (path.find_first_of("*?[") == std::string::npos || path_kind(path) != PathKind::missing) {
      paths.push_back(std::move(path));
    } else {
      for (std::string& match : expand_wildcards(path)) paths.push_back(std::move(match));
    }
  }
  return paths;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
