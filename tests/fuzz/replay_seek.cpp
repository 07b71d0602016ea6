// replay_seek FOLDER
//
// Gives each file of the seek fuzzer's corpus to its check, on this CPU's best instruction set.
// That reaches the Arm code, which the fuzzer cannot under emulation. Pages that fault stand in for
// AddressSanitizer: one touches the input, and one each of the decoder's buffers.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <new>
#include <string>
#include <vector>

#include "lanefeed/simd/isa.hpp"
#include "seek_check.hpp"
#include "support/files.hpp"
#include "support/guarded.hpp"

namespace {

support::Guard guard = support::Guard::after;
std::size_t guarded_buffers = 0;

// Never destroyed, since a static decoder frees its buffers at exit.
std::map<void*, support::GuardedRows*>& buffers() {
  static auto* const all = new std::map<void*, support::GuardedRows*>;
  return *all;
}

}  // namespace

// The decoder and its buffers are aligned to cache lines, so they all come from here.
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  const auto unit = static_cast<std::size_t>(alignment);
  auto* const rows = new support::GuardedRows(
      (bytes / unit + (bytes % unit != 0 || bytes == 0 ? 1 : 0)) * unit, 1, guard);
  buffers()[rows->row(0)] = rows;
  ++guarded_buffers;
  return rows->row(0);
}

void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  if (memory == nullptr) return;
  const support::GuardedRows* const rows = buffers().extract(memory).mapped();
  fuzz::require(rows->wipe(), "nothing is written beside a buffer");
  delete rows;
}

void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t alignment) noexcept {
  operator delete(memory, alignment);
}

int main(int count, char** arguments) {
  if (count != 2) {
    std::fputs("usage: replay_seek FOLDER\n", stderr);
    return 2;
  }
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(arguments[1])) {
    paths.push_back(entry.path().string());
  }
  std::sort(paths.begin(), paths.end());

  lanefeed::set_isa(lanefeed::available_isas()[lanefeed::available_isas().size() - 1]);
  for (const std::string& path : paths) {
    const support::ByteVector input = support::read_file(path);
    if (input.empty()) continue;
    const std::uint32_t seed = support::crc32(input);
    guard = seed / 2 % 4 == 0 ? support::Guard::before : support::Guard::after;
    const support::GuardedRows copy(input.size(), 1, guard);
    std::copy(input.begin(), input.end(), copy.row(0));
    std::printf("%s\n", path.c_str());
    std::fflush(stdout);
    fuzz::check_against_libjpeg({copy.row(0), input.size()}, seed);
  }
  fuzz::require(guarded_buffers > paths.size(), "the corpus reaches the decoder");
  std::printf("%zu inputs on %s, with %zu guarded buffers\n", paths.size(),
              std::string(lanefeed::isa_name(lanefeed::active_isa())).c_str(), guarded_buffers);
}
