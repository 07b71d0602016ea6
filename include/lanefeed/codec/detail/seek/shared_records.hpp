// The records that several processes fill and read together.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "lanefeed/codec/detail/seek/file_format.hpp"
#include "lanefeed/host/detail/shared_memory.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::seek {

// How often an index has served.
struct LookUpCounts {
  std::atomic<std::uint64_t> hits{0};
  std::atomic<std::uint64_t> misses{0};
  std::atomic<std::uint64_t> damaged{0};
};

// The tree of MemoryRecords, with offsets for pointers. Memory that is all zeros is an empty tree,
// and nodes are laid end to end, so only the pages that hold records are ever touched.
//
// A writer reserves room by an atomic add, writes its node there, and links it by one
// compare-and-swap. One that is killed at any point has only wasted its room. Any process could
// also scribble on the memory, so every offset and record is checked when it is used.
class SharedRecords {
 public:
  static constexpr std::size_t header_bytes = 256;

  // `memory` has at least `header_bytes`, and is new or holds another SharedRecords.
  explicit SharedRecords(SharedMemory memory)
      : memory_(std::move(memory)), room_(memory_.size() - header_bytes) {}

  // As FileRecords::find.
  Found find(Hash image, std::size_t count, std::uint64_t* copy, Record& record) const {
    const Link* const link = link_of(image);
    if (link == nullptr) return Found::damaged;
    const std::uint64_t offset = link->load();
    if (offset == 0) return Found::no;
    if (!has_node_at(offset, 0)) return Found::damaged;
    Node& node = node_at(offset);
    // Another image may have taken the empty link just now.
    if (!node.holds(image)) return Found::no;
    const std::uint64_t stored = node.count;
    if ((stored != count && stored != 0) || !has_node_at(offset, stored)) return Found::damaged;
    std::copy_n(node.words(), stored, copy);
    record = {copy, static_cast<std::size_t>(stored)};
    return node.checksum == record_checksum(image, record) ? Found::yes : Found::damaged;
  }

  void add(Hash image, Record record) noexcept {
    std::uint64_t offset = 0;
    for (Link* link = link_of(image); link != nullptr; link = link_of(image)) {
      std::uint64_t there = link->load();
      if (there == 0) {
        if (offset == 0) offset = write_node(image, record);
        if (offset == 0) return;
        if (link->compare_exchange_strong(there, offset)) {
          ++header().images;
          return;
        }
      }
      if (!has_node_at(there, 0) || node_at(there).holds(image)) return;
    }
  }

  std::uint64_t images() const { return header().images; }
  std::uint64_t bytes() const { return std::min(header().reserved.load(), room_); }
  std::uint64_t max_bytes() const { return room_; }
  bool full() const { return header().full != 0; }
  // Of all the processes.
  LookUpCounts& counts() const { return header().counts; }

 private:
  // A node's offset in the memory, or 0.
  using Link = std::atomic<std::uint64_t>;

  struct Header {
    Link root;
    // Apart from what every look-up reads.
    alignas(128) LookUpCounts counts;
    std::atomic<std::uint64_t> reserved;
    std::atomic<std::uint64_t> images;
    std::atomic<std::uint64_t> full;
  };
  static_assert(sizeof(Header) == header_bytes);

  // The record's words follow it.
  struct Node {
    Link children[4];
    Hash image;
    std::uint64_t count;
    std::uint64_t checksum;

    std::uint64_t* words() { return reinterpret_cast<std::uint64_t*>(this + 1); }
    bool holds(Hash other) const { return image.key == other.key && image.seed == other.seed; }
  };

  Header& header() const { return *reinterpret_cast<Header*>(memory_.data()); }
  Node& node_at(std::uint64_t offset) const {
    return *reinterpret_cast<Node*>(memory_.data() + offset);
  }

  bool has_node_at(std::uint64_t offset, std::uint64_t words) const {
    return offset % 8 == 0 && offset >= header_bytes && offset <= memory_.size() &&
           sizeof(Node) + 8 * words <= memory_.size() - offset;
  }

  // The link to the image's node, or the empty one where that belongs. Null if the way is damaged.
  Link* link_of(Hash image) const {
    Link* link = &header().root;
    std::uint64_t path = image.key;
    // The key has bits for 32 levels. The limit also ends a loop in damaged links.
    for (int level = 0; level <= 32; ++level, path >>= 2) {
      const std::uint64_t offset = link->load();
      if (offset == 0) return link;
      if (!has_node_at(offset, 0)) break;
      if (node_at(offset).holds(image)) return link;
      link = &node_at(offset).children[path % 4];
    }
    return nullptr;
  }

  // Its offset, or 0 for lack of room.
  std::uint64_t write_node(Hash image, Record record) {
    const std::uint64_t size = sizeof(Node) + 8 * std::uint64_t{record.size()};
    const std::uint64_t offset =
        size <= room_ - bytes() ? header_bytes + header().reserved.fetch_add(size) : 0;
    if (!has_node_at(offset, record.size()) || !memory_.commit(offset, size)) {
      header().full = 1;
      return 0;
    }
    Node& node = node_at(offset);
    node.image = image;
    node.count = record.size();
    node.checksum = record_checksum(image, record);
    std::copy(record.begin(), record.end(), node.words());
    return offset;
  }

  SharedMemory memory_;
  std::uint64_t room_;
};

}  // namespace detail::seek
LANEFEED_END_NAMESPACE
