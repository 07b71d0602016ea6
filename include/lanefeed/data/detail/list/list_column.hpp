// Keeps one more column of a list file, on a second pass over it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "lanefeed/data/detail/file_listing.hpp"
#include "lanefeed/data/detail/list/list_paths.hpp"
#include "lanefeed/data/detail/list/row_sink.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class ListColumn final : public RowSink {
 public:
  ListColumn(const Column& column, ListPaths& paths, const FileListing& listing)
      : column_(column), paths_(paths), listing_(listing) {}

  Column other_column() const override { return column_; }

  // A text must never go to another image than its own, so each row's path is checked.
  void add(const RowFields& row) override {
    const std::size_t index = kept_.texts.size();
    if (index == listing_.size() || without_leading_slashes(paths_.path_of(row.path)) !=
                                        without_leading_slashes(listing_.entries[index].path)) {
      refuse();
    }
    if (!row.other) {
      kept_.texts.emplace_back();
    } else if (is_utf8(*row.other)) {
      keep(*row.other);
    } else {
      keep(from_windows_1252(*row.other));
    }
  }

  void warn(const std::string& /*message*/) override {}

  void finish(const std::string& /*label_column*/) override {
    if (kept_.texts.size() != listing_.size()) refuse();
  }

  ColumnTexts take() { return std::move(kept_); }

 private:
  [[noreturn]] static void refuse() { fail<DataError>("it has changed since it was opened"); }

  void keep(std::string_view text) { kept_.texts.emplace_back(kept_.store.add(text), text.size()); }

  const Column& column_;
  ListPaths& paths_;
  const FileListing& listing_;
  ColumnTexts kept_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
