// The exceptions that the library throws. Each message names the value or file, and the cause.
#pragma once

#include <stdexcept>

namespace lanefeed {

/// The base of every exception of the library.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller asked for something impossible: a zero size, a crop outside its image.
class ArgumentError : public Error {
 public:
  using Error::Error;
};

/// A file, folder or stream is missing, unreadable, damaged, unsupported or past a limit.
class DataError : public Error {
 public:
  using Error::Error;
};

/// A sample did not arrive in the time allowed.
class TimeoutError : public Error {
 public:
  using Error::Error;
};

}  // namespace lanefeed
