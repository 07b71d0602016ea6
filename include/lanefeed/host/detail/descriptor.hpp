// Owns an open file.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include "lanefeed/core/config.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline std::string system_message(int code) { return std::generic_category().message(code); }

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (is_open()) ::close(number_);
  }

  // Leaves errno set if the result is not open. O_NONBLOCK keeps a named pipe from hanging here.
  static Descriptor open_to_read(const char* path) noexcept {
    int number = -1;
    do {
      number = ::open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    } while (number < 0 && errno == EINTR);
    return Descriptor(number);
  }

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }

 private:
  int number_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
