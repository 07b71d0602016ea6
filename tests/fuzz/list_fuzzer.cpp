// List files, in an imagined folder where every name of even length with a dot is a file.
#include <cstring>
#include <string_view>

#include "fuzz.hpp"
#include "lanefeed/data/detail/list/list_reader.hpp"

namespace lf = lanefeed;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const lf::detail::ByteSource source(lf::Bytes(data, size));
  const auto exists = [](std::string_view path) {
    return path.size() % 2 == 0 && path.find('.') != std::string_view::npos;
  };
  lf::CatalogOptions options;
  if (size % 8 == 7) options.classes = {"cat", "dog", size % 16 == 7 ? "10" : "emu"};
  lf::detail::FileListing listing("/");
  try {
    lf::detail::ListReader(source, options, exists).read_into(listing);
  } catch (const lf::DataError&) {
    return 0;
  }

  fuzz::require(listing.size() > 0, "a list that is accepted has samples");
  for (const lf::detail::FileListing::Entry& entry : listing.entries) {
    fuzz::require(std::strlen(entry.path) > 0, "every sample has a path");
    if (listing.classes.empty() || !options.classes.empty()) continue;
    fuzz::require(static_cast<std::size_t>(entry.label) < listing.classes.size(),
                  "a label made from a name is one of the classes");
  }
  return 0;
}
