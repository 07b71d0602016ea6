// Checks that a call throws an ArgumentError whose message holds some text.
#pragma once

#include <doctest/doctest.h>

#include <string>

#include "lanefeed/core/error.hpp"

#define CHECK_REFUSED(call, text) \
  CHECK_THROWS_WITH_AS(call, doctest::Contains(text), lanefeed::ArgumentError)
