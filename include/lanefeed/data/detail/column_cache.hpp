// What a catalog has read of its other columns, each at the first call that asked for it.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "lanefeed/core/config.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Thread-safe. A value that is there is found without the lock, so reading one column never waits
// for another to be made.
template <class Value>
class ColumnCache {
 public:
  // `make()` is called once for each key, unless it throws.
  template <class Make>
  const Value& get(const std::string& key, const Make& make) const {
    if (const Value* value = find(key)) return *value;
    const std::lock_guard<std::mutex> lock(making_);
    if (const Value* value = find(key)) return *value;
    auto node = std::make_unique<Node>(Node{key, make(), nullptr});
    node->older = std::move(owned_);
    owned_ = std::move(node);
    newest_.store(owned_.get(), std::memory_order_release);
    return owned_->value;
  }

 private:
  struct Node {
    std::string key;
    Value value;
    std::unique_ptr<Node> older;
  };

  const Value* find(const std::string& key) const {
    const Node* node = newest_.load(std::memory_order_acquire);
    while (node != nullptr && node->key != key) node = node->older.get();
    return node != nullptr ? &node->value : nullptr;
  }

  mutable std::mutex making_;
  mutable std::unique_ptr<Node> owned_;
  mutable std::atomic<const Node*> newest_{nullptr};
};

}  // namespace detail
LANEFEED_END_NAMESPACE
