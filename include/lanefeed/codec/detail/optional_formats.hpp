// The formats that a build may lack.
//
// Source files may disagree on the macros, and the linker keeps one copy of each inline function.
// So no type's layout depends on them: only the two functions here do, and either copy is safe.
#pragma once

#include <cstdint>
#include <memory>

#include "lanefeed/codec/detail/format_decoder.hpp"

#ifdef LANEFEED_WITH_PNG
#include "lanefeed/codec/detail/png_decoder.hpp"
#endif
#ifdef LANEFEED_WITH_WEBP
#include "lanefeed/codec/detail/webp_decoder.hpp"
#endif

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class OptionalFormat {
 public:
  virtual ~OptionalFormat() = default;
  virtual StoredImage open(Bytes bytes) = 0;
  virtual FormatDecoder& decoder() = 0;
};

template <class Format>
class OptionalFormatOf final : public OptionalFormat {
 public:
  explicit OptionalFormatOf(Buffer<std::uint8_t>& scratch) : decoder_(scratch) {}
  StoredImage open(Bytes bytes) override { return decoder_.open(bytes); }
  FormatDecoder& decoder() override { return decoder_; }

 private:
  Format decoder_;
};

// These two give null for a format that is not built.

inline std::unique_ptr<OptionalFormat> make_png_format(
    [[maybe_unused]] Buffer<std::uint8_t>& scratch) {
#ifdef LANEFEED_WITH_PNG
  return std::make_unique<OptionalFormatOf<PngDecoder>>(scratch);
#else
  return nullptr;
#endif
}

inline std::unique_ptr<OptionalFormat> make_webp_format(
    [[maybe_unused]] Buffer<std::uint8_t>& scratch) {
#ifdef LANEFEED_WITH_WEBP
  return std::make_unique<OptionalFormatOf<WebpDecoder>>(scratch);
#else
  return nullptr;
#endif
}

}  // namespace detail
LANEFEED_END_NAMESPACE
