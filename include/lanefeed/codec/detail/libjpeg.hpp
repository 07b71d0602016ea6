// A libjpeg decompressor that throws instead of exiting, and prints nothing.
#pragma once

#include <csetjmp>
#include <cstdio>  // jpeglib.h needs FILE and size_t

// jerror.h needs jpeglib.h's configuration first.
#include <jpeglib.h>

#include <jerror.h>

#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/span.hpp"

#ifndef LIBJPEG_TURBO_VERSION_NUMBER
#error "Lanefeed needs libjpeg-turbo, and this jpeglib.h is another library's"
#endif

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class Libjpeg {
 public:
  Libjpeg() = default;
  Libjpeg(const Libjpeg&) = delete;
  Libjpeg& operator=(const Libjpeg&) = delete;
  ~Libjpeg() { close(); }

  // Reads the header. Each image gets a new decompressor, since an old one would lend its tables
  // to a file that lacks them.
  void open(Bytes bytes, int max_scans) {
    close();
    damage_[0] = '\0';
    max_scans_ = max_scans;
    state_.err = jpeg_std_error(&errors_);
    state_.client_data = this;
    errors_.error_exit = on_error;
    errors_.emit_message = on_message;
    progress_.progress_monitor = on_progress;
    call([&] {
      jpeg_create_decompress(&state_);
      state_.progress = &progress_;
      // At the end of the bytes this source makes up an end marker, so it never suspends.
      jpeg_mem_src(&state_, bytes.data(), bytes.size());
      while (jpeg_read_header(&state_, FALSE) == JPEG_HEADER_TABLES_ONLY) {
      }
    });
  }

  void close() noexcept { jpeg_destroy_decompress(&state_); }

  // Every call into libjpeg goes through here. An error jumps out of `calls`, which therefore
  // must hold nothing with a destructor.
  template <class Calls>
  [[gnu::noinline]] void call(const Calls& calls) {
    if (setjmp(jump_) != 0) throw_error();  // NOLINT(cert-err52-cpp): libjpeg's way out
    calls();
  }

  jpeg_decompress_struct& state() { return state_; }

  // libjpeg's first complaint about coded data that it then worked around, or "".
  const char* damage() const { return damage_; }

 private:
  static Libjpeg& from(j_common_ptr common) { return *static_cast<Libjpeg*>(common->client_data); }

  [[noreturn]] static void on_error(j_common_ptr common) {
    std::longjmp(from(common).jump_, 1);  // NOLINT(cert-err52-cpp)
  }

  static void on_message(j_common_ptr common, int level) {
    const int code = common->err->msg_code;
    const bool harmless = level >= 0 || code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                          code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
    char* damage = from(common).damage_;
    if (!harmless && damage[0] == '\0') common->err->format_message(common, damage);
  }

  // The marker walk has counted the scans already. This holds where a crafted file makes libjpeg
  // see more than the walk did.
  static void on_progress(j_common_ptr common) {
    if (from(common).too_many_scans()) on_error(common);
  }

  bool too_many_scans() const { return state_.input_scan_number > max_scans_; }

  [[noreturn]] void throw_error() {
    char message[JMSG_LENGTH_MAX];
    errors_.format_message(reinterpret_cast<j_common_ptr>(&state_), message);
    close();
    if (too_many_scans()) {
      fail<DataError>("the JPEG is over the limit of %d scans (max_scans)", max_scans_);
    }
    fail<DataError>("the JPEG cannot be decoded: %s", message);
  }

  jpeg_decompress_struct state_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  std::jmp_buf jump_{};
  int max_scans_ = 0;
  char damage_[JMSG_LENGTH_MAX] = {};
};

}  // namespace detail
LANEFEED_END_NAMESPACE
