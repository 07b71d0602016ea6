// How a wrapper of another library gets that library's verdict on bad files.
#pragma once

#include <memory>

#include "lanefeed/codec/decode_options.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// A custom decoder that also has the last word on each image that a built-in one refuses, or of
// whose pixels that is not sure. It also stands in for `accept_truncated`.
class Arbiter : public CustomDecoder {};

inline std::shared_ptr<const CustomDecoder> find_arbiter(const DecodeOptions& options) {
  for (const std::shared_ptr<const CustomDecoder>& decoder : options.custom_decoders) {
    if (dynamic_cast<const Arbiter*>(decoder.get()) != nullptr) return decoder;
  }
  return nullptr;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
