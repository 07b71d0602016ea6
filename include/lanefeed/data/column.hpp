// Which column of a data set holds something.
#pragma once

#include <string>
#include <utility>

#include "lanefeed/core/config.hpp"

LANEFEED_BEGIN_NAMESPACE

/// A column of a list file or of tar shards. A name or a number converts to one.
struct Column {
  /// How the column is chosen.
  enum class Kind { automatic, none, name, number };

  /// Leaves the choice to the library.
  Column() = default;
  /// By its name in a header, its JSON key, or its members' extension. Dots lead into nested JSON
  /// objects, as in "meta.label".
  Column(std::string text) : kind(Kind::name), name(std::move(text)) {}
  Column(const char* text) : Column(std::string(text != nullptr ? text : "")) {}
  /// By its place in a list's rows, counted from 0.
  Column(int place) : kind(Kind::number), number(place) {}

  /// Says that there is no such column.
  static Column none() {
    Column column;
    column.kind = Kind::none;
    return column;
  }

  Kind kind = Kind::automatic;
  std::string name;
  int number = 0;
};

LANEFEED_END_NAMESPACE
