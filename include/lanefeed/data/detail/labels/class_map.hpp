// From a class's name to its label.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/detail/unshared.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class ClassMap {
 public:
  explicit ClassMap(const Vector<std::string>& classes) {
    for (const std::string& name : classes) {
      if (!labels_.emplace(name, static_cast<std::int64_t>(labels_.size())).second) {
        fail<ArgumentError>("the class \"%s\" is given twice", name.c_str());
      }
    }
  }

  std::optional<std::int64_t> find(const std::string& name) const {
    const auto found = labels_.find(name);
    if (found == labels_.end()) return std::nullopt;
    return found->second;
  }

  // A new name gets the next label.
  std::int64_t add(const std::string& name) {
    return labels_.try_emplace(name, static_cast<std::int64_t>(labels_.size())).first->second;
  }

  // In the order of their labels.
  Vector<std::string> names() const {
    Vector<std::string> result(labels_.size());
    for (const auto& [name, label] : labels_) result[static_cast<std::size_t>(label)] = name;
    return result;
  }

 private:
  HashMap<std::string, std::int64_t> labels_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
