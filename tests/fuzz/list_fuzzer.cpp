// List files of either format, in an imagined folder where every name of even length with a dot is
// a file.
#include <cstring>
#include <string>
#include <string_view>

#include "fuzz.hpp"
#include "lanefeed/data/detail/list/list_reader.hpp"

namespace lf = lanefeed;

namespace {

// All of the input is the list, so its length picks the options.
lf::CatalogOptions options_for(std::size_t size) {
  lf::CatalogOptions options;
  if (size % 8 == 7) options.classes = {"cat", "dog", size % 16 == 7 ? "10" : "emu"};
  const std::size_t choice = size % 16;
  if (choice == 1 || choice == 2) options.path_column = "path";
  if (choice == 2 || choice == 3 || choice == 15) options.label_column = "label";
  if (choice == 4) options.label_column = "meta.label";
  if (choice == 5 || choice == 9) options.path_column = static_cast<int>(size / 16 % 3);
  if (choice == 6 || choice == 9) options.label_column = static_cast<int>(size / 48 % 3);
  if (choice == 10) options.label_column = lf::Column::none();
  if (choice == 3 || choice == 11) options.suffix = ".jpg";
  options.folder_labels = choice == 12;
  if (choice == 8 || (choice == 2 && size % 32 > 16)) options.mask_column = "mask";
  if (choice == 13 || choice == 14) options.mask_column = static_cast<int>(size / 16 % 3);
  if (choice == 14) options.mask_suffix = ".png";
  return options;
}

// A second pass over the same bytes finds the same rows, and so never calls them changed.
void check_other_column(const lf::detail::ByteSource& source, const lf::CatalogOptions& options,
                        const lf::detail::FileExists& exists,
                        const lf::detail::FileListing& listing) {
  const lf::Column columns[] = {0, 1, 2, "note", "box"};
  try {
    const lf::detail::ColumnTexts column =
        lf::detail::read_list_column(source, options, exists, listing, columns[source.size % 5]);
    fuzz::require(column.texts.size() == listing.size(), "a column has a text for each sample");
    for (const std::string_view text : column.texts) {
      fuzz::require(lf::detail::is_utf8(text), "a field is UTF-8");
    }
  } catch (const lf::DataError& error) {
    fuzz::require(!lf::detail::starts_with(error.what(), "it has changed"),
                  "the rows are the same");
  }
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const lf::detail::ByteSource source(lf::Bytes(data, size));
  const auto exists = [](std::string_view path) {
    return path.size() % 2 == 0 && path.find('.') != std::string_view::npos;
  };
  const lf::CatalogOptions options = options_for(size);
  lf::detail::FileListing listing("/");
  try {
    lf::detail::read_list(source, options, exists, exists, listing);
  } catch (const lf::DataError&) {
    return 0;
  }

  fuzz::require(listing.size() > 0, "a list that is accepted has samples");
  fuzz::require(
      listing.masks.size() == (lf::detail::is_chosen(options.mask_column) ? listing.size() : 0),
      "every sample has a place for its mask, if masks are wanted");
  for (const std::string_view mask : listing.masks) {
    fuzz::require(mask.empty() || lf::detail::ends_with(mask, options.mask_suffix),
                  "a mask has its suffix");
  }
  check_other_column(source, options, exists, listing);
  for (const lf::detail::FileListing::Entry& entry : listing.entries) {
    fuzz::require(std::strlen(entry.path) > 0, "every sample has a path");
    fuzz::require(lf::detail::ends_with(entry.path, options.suffix), "a path has the suffix");
    if (entry.label == lf::no_label && lf::detail::is_chosen(options.label_column)) continue;
    fuzz::require(
        options.label_column.kind != lf::Column::Kind::none || entry.label == lf::no_label,
        "no label is read where none is wanted");
    if (listing.classes.empty() || !options.classes.empty()) continue;
    fuzz::require(static_cast<std::size_t>(entry.label) < listing.classes.size(),
                  "a label made from a name is one of the classes");
  }
  return 0;
}
