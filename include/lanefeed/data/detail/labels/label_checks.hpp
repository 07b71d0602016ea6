// Notices labels that can be read but look wrong, by their values and whatever they are called.
#pragma once

#include <cinttypes>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>

#include "lanefeed/core/detail/format.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/catalog_options.hpp"
#include "lanefeed/data/detail/fingerprint.hpp"
#include "lanefeed/data/detail/listing.hpp"
#include "lanefeed/data/detail/text.hpp"
#include "lanefeed/data/source.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Each label sets one bit of a table with a byte for each sample. Labels that share a bit make the
// count too low, by about 6% if all differ.
inline std::size_t estimate_different_labels(const Listing& listing) {
  const std::size_t size = listing.size();
  Vector<std::uint8_t> seen(size < 8192 ? 8192 : size);
  std::size_t count = 0;
  std::int64_t previous = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const std::int64_t label = listing.label(i);
    if (i > 0 && label == previous) continue;
    previous = label;
    Fingerprint hash;
    hash.add(static_cast<std::uint64_t>(label));
    hash.add(hash.value() >> 32);
    std::uint8_t& byte = seen[(hash.value() >> 3) % seen.size()];
    const auto bit = static_cast<std::uint8_t>(1 << (hash.value() & 7));
    count += (byte & bit) == 0 ? 1 : 0;
    byte |= bit;
  }
  return count;
}

// For labels from a column that was guessed, which the message calls `column`.
inline void warn_if_labels_all_differ(Listing& listing, const std::string& column, bool are_names) {
  // A few samples may well have a class each. Then only names as long as a phrase are suspect.
  constexpr std::size_t enough_samples = 10;
  constexpr std::size_t phrase_bytes = 16;
  const std::size_t size = listing.size();
  if (size < 2) return;
  if (size < enough_samples) {
    std::size_t bytes = 0;
    for (const std::string& name : listing.classes) bytes += name.size();
    if (!are_names || bytes < phrase_bytes * size) return;
  }
  const std::size_t different =
      are_names ? listing.classes.size() : estimate_different_labels(listing);
  if (4 * different < 3 * size) return;

  const auto example = [&](std::size_t index) {
    const std::int64_t label = listing.label(index);
    if (!are_names) return formatted("%" PRId64, label);
    return formatted("\"%s\"", excerpt(listing.classes[static_cast<std::size_t>(label)]).c_str());
  };
  listing.warnings.push_back(formatted(
      "the %zu labels in %s are nearly all different (%s, %s, ...), so they may be %s and not "
      "classes: give label_column as none or as the column that is meant, or give folder_labels",
      size, column.c_str(), example(0).c_str(), example(1).c_str(),
      are_names ? "captions or ids" : "row numbers or ids"));
}

// `remedy` says how this kind of catalog gets labels.
inline void warn_if_labels_miss_classes(Listing& listing, const CatalogOptions& options,
                                        const char* remedy) {
  if (options.classes.empty() || options.label_column.kind == Column::Kind::none) return;
  const std::size_t size = listing.size();
  bool any = false;
  for (std::size_t i = 0; i < size; ++i) {
    const std::int64_t label = listing.label(i);
    if (label == no_label) continue;
    any = true;
    if (static_cast<std::uint64_t>(label) < options.classes.size()) continue;
    listing.warnings.push_back(
        formatted("%s has the label %" PRId64 ", but the classes given have the labels 0 to %zu",
                  listing.name(i).c_str(), label, options.classes.size() - 1));
    return;
  }
  if (any) return;
  listing.warnings.push_back(
      formatted("no sample has a label, although classes were given: %s", remedy));
}

// The last step of opening a catalog, which `what` names at the start of each warning.
inline void pass_on_warnings(Listing& listing, const std::string& what,
                             const CatalogOptions& options) {
  for (std::string& warning : listing.warnings) {
    warning = formatted("%s: %s", what.c_str(), warning.c_str());
    if (options.on_warning) {
      options.on_warning(warning);
    } else {
      std::fprintf(stderr, "lanefeed: %s\n", warning.c_str());
    }
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
