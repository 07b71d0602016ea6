// The words in which a loader advises its caller.
#pragma once

#include <string>

#include "lanefeed/core/config.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// A wrapper with options of its own, such as Python's DataLoader, gives its terms to
// LoaderAccess::make. So it never has to read or rewrite a message.
struct CallerTerms {
  // What advice calls these options.
  std::string threads = "threads";
  std::string prefetch = "prefetch";
  std::string index_max_bytes = "its max_bytes";

  // A sentence that ends the error for a time-out, and one for an image that comes out at another
  // size than the batch's. Either may be empty.
  std::string timeout_advice;
  std::string size_advice;
};

inline std::string with_advice(const std::string& message, const std::string& advice) {
  return advice.empty() ? message : message + ". " + advice;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
