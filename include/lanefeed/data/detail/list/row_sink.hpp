// What takes the rows of a list file, whatever their format.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "lanefeed/data/column.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct RowFields {
  std::string_view path;
  std::string_view label;
  std::string_view mask;
  // Of the sink's `other_column`, if the row has it.
  std::optional<std::string_view> other;
  // The whole text of line `number`, for messages.
  std::string_view text;
  std::size_t number;
};

class RowSink {
 public:
  // One more column to hand over, if it is chosen.
  virtual Column other_column() const { return {}; }
  virtual void add(const RowFields& row) = 0;
  virtual void warn(const std::string& message) = 0;
  // `label_column` is what a warning calls the column that the labels came from.
  virtual void finish(const std::string& label_column) = 0;

 protected:
  ~RowSink() = default;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
