// A file to write, whose every failure is an error that names it.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace load {

class OutputFile {
 public:
  explicit OutputFile(std::string path)
      : path_(std::move(path)), file_(std::fopen(path_.c_str(), "wb")) {
    check(file_ != nullptr);
  }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() {
    if (file_ != nullptr) std::fclose(file_);
  }

  void write(const void* data, std::size_t size) {
    check(std::fwrite(data, 1, size, file_) == size);
  }
  void close() { check(std::fclose(std::exchange(file_, nullptr)) == 0); }

 private:
  void check(bool succeeded) const {
    if (succeeded) return;
    const std::string cause = std::generic_category().message(errno);
    throw std::runtime_error("cannot write " + path_ + ": " + cause);
  }

  std::string path_;
  std::FILE* file_;
};

}  // namespace load
