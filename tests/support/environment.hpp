// Environment variables for the length of a scope.
#pragma once

#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

namespace support {

class ScopedVariables {
 public:
  // Such as "A=1 B=2".
  explicit ScopedVariables(const std::string& assignments) {
    std::istringstream words(assignments);
    for (std::string word; words >> word;) {
      names_.push_back(word.substr(0, word.find('=')));
      setenv(names_.back().c_str(), word.substr(word.find('=') + 1).c_str(), 1);
    }
  }
  ScopedVariables(const ScopedVariables&) = delete;
  ScopedVariables& operator=(const ScopedVariables&) = delete;
  ~ScopedVariables() {
    for (const std::string& name : names_) unsetenv(name.c_str());
  }

 private:
  std::vector<std::string> names_;
};

}  // namespace support
