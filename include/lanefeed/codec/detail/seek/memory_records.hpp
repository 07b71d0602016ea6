// The records that an index holds in memory.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>

#include "lanefeed/codec/detail/seek/budget.hpp"
#include "lanefeed/codec/detail/seek/hash.hpp"
#include "lanefeed/core/span.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::seek {

// An image's packed checkpoints. An irregular image has none.
using Record = Span<const std::uint64_t>;

// A tree that branches on two bits of the key at each level. Nodes are only ever added, so it needs
// no lock, and it never stops to rehash.
class MemoryRecords {
 public:
  explicit MemoryRecords(std::uint64_t max_bytes) : budget_(max_bytes) {}
  MemoryRecords(const MemoryRecords&) = delete;
  MemoryRecords& operator=(const MemoryRecords&) = delete;
  ~MemoryRecords() { destroy(root_.load()); }

  // The record lives as long as this does.
  bool find(Hash image, Record& record) const {
    std::uint64_t path = image.key;
    for (Node* node = root_.load(); node != nullptr; path >>= 2) {
      if (node->holds(image)) {
        record = {node->words(), node->count};
        return true;
      }
      node = node->children[path % 4].load();
    }
    return false;
  }

  void add(Hash image, Record record) noexcept {
    const std::size_t size = sizeof(Node) + record.size() * sizeof(std::uint64_t);
    // With what the allocator keeps beside it.
    const std::size_t cost = size + 16;
    if (!budget_.take(cost)) {
      if (!full_) full_ = true;
      return;
    }
    void* const memory = ::operator new(size, std::nothrow);
    if (memory == nullptr) {
      full_ = true;
    } else {
      Node* const node = new (memory) Node{{}, image, record.size()};
      std::copy(record.begin(), record.end(), node->words());
      if (link(node)) return;
      ::operator delete(memory);
    }
    budget_.give_back(cost);
  }

  std::uint64_t images() const { return images_; }
  std::uint64_t bytes() const { return budget_.taken(); }
  bool full() const { return full_; }
  Budget& budget() { return budget_; }
  const Budget& budget() const { return budget_; }

 private:
  // The record's words follow it.
  struct Node {
    std::atomic<Node*> children[4];
    Hash image;
    std::size_t count;

    std::uint64_t* words() { return reinterpret_cast<std::uint64_t*>(this + 1); }
    bool holds(Hash other) const { return image.key == other.key && image.seed == other.seed; }
  };

  // False if another thread has added the same image.
  bool link(Node* node) {
    std::atomic<Node*>* place = &root_;
    for (std::uint64_t path = node->image.key;; path >>= 2) {
      Node* there = place->load();
      if (there == nullptr && place->compare_exchange_strong(there, node)) break;
      if (there->holds(node->image)) return false;
      place = &there->children[path % 4];
    }
    ++images_;
    return true;
  }

  static void destroy(Node* node) {
    if (node == nullptr) return;
    for (const std::atomic<Node*>& child : node->children) destroy(child.load());
    ::operator delete(node);
  }

  Budget budget_;
  std::atomic<Node*> root_{nullptr};
  std::atomic<std::uint64_t> images_{0};
  std::atomic<bool> full_{false};
};

}  // namespace detail::seek
LANEFEED_END_NAMESPACE
