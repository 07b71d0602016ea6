// What the data sets' tests share.
#pragma once

#include <doctest/doctest.h>

#include <string>

#include "lanefeed/data/open_catalog.hpp"
#include "support/files.hpp"
#include "support/outcome.hpp"

namespace support {

inline std::string content_of(const lanefeed::Source& source, std::size_t index) {
  lanefeed::Sample sample;
  source.read(index, sample);
  return {sample.bytes().begin(), sample.bytes().end()};
}

// "CONTENT=LABEL " for each sample. The tests' files hold a word, since sources do not decode.
inline std::string summary_of(const lanefeed::Source& source) {
  std::string summary;
  for (std::size_t i = 0; i < source.size(); ++i) {
    summary += content_of(source, i) + '=' + std::to_string(source.label(i)) + ' ';
  }
  return summary;
}

inline std::string open_error(const std::string& path,
                              const lanefeed::CatalogOptions& options = {}) {
  return error_of([&] { lanefeed::open_catalog(path, options); });
}

}  // namespace support
