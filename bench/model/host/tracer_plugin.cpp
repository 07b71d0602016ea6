// A qemu plugin that counts the instructions between two marks, and writes a sample of them.
// tracer.py gives it these arguments, and reads what it writes:
//
//   mark=NUMBER   the system call that opens and closes a region
//   windows=N     how many to write for each stage of a region
//   out=FILE
//   stage=REGEX   any number. Code whose "FOLDER/FILE SYMBOL" matches begins that stage, counted
//                 from 1. Other code, such as memcpy, stays in the stage of its caller.
#include <regex.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "branch_predictor.hpp"
#include "qemu_plugin.hpp"
#include "window_sample.hpp"

namespace bench {
namespace {

// Straight-line code, as qemu translates it.
struct Block {
  std::vector<std::string> codes;
  std::size_t stage = 0;
  bool returns = false;
  // Given at its first run in a region, so that it does not depend on where the code was linked.
  std::uint32_t number = 0;
  bool branches = false;  // it has been seen to go more than one way
  BranchPredictor::Guess usual;
};

struct Stage {
  WindowSample sample;
  std::uint64_t misses = 0;
};

struct Store {
  std::uint64_t address;
  std::uint64_t step;
};

struct Tracer {
  std::int64_t mark = -1;
  std::size_t windows = 0;
  std::FILE* out = nullptr;
  std::deque<regex_t> patterns;

  std::deque<Block> blocks;
  std::uint32_t numbered = 0;
  BranchPredictor predictor;

  // Of the open region.
  unsigned cpu = ~0U;
  std::vector<Stage> stages;
  std::size_t stage = 0;
  Block* last = nullptr;
  Window* window = nullptr;
  // Steps are numbered through all kept windows. These are the first of the window and of the
  // block.
  std::uint64_t steps = 0, window_step = 0, block_step = 0;
  Store stores[1 << 14] = {};
} tracer;

std::string file_at(std::uintptr_t address) {
  static std::map<std::uintptr_t, std::pair<std::uintptr_t, std::string>> by_end;
  const auto find = [&] {
    const auto found = by_end.upper_bound(address);
    return found != by_end.end() && found->second.first <= address ? &found->second.second
                                                                   : nullptr;
  };
  if (!find()) {
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
      const std::size_t path = line.find('/');
      if (path == std::string::npos) continue;
      const std::uintptr_t end = std::stoull(line.substr(line.find('-') + 1), nullptr, 16);
      // Only the file's own folder, so that no pattern matches the place of the checkout.
      const std::size_t folder = line.rfind('/', line.rfind('/') - 1) + 1;
      by_end[end] = {std::stoull(line, nullptr, 16), line.substr(std::max(path, folder))};
    }
  }
  return find() ? *find() : "";
}

std::size_t stage_of(const qemu_plugin_insn* instruction) {
  if (tracer.patterns.empty()) return 0;
  const char* symbol = qemu_plugin_insn_symbol(instruction);
  const auto address = reinterpret_cast<std::uintptr_t>(qemu_plugin_insn_haddr(instruction));
  static std::map<std::string, std::size_t> known;
  const auto [entry, is_new] = known.emplace(file_at(address) + " " + (symbol ? symbol : ""), 0);
  for (std::size_t i = 0; is_new && entry->second == 0 && i < tracer.patterns.size(); ++i) {
    if (regexec(&tracer.patterns[i], entry->first.c_str(), 0, nullptr, 0) == 0)
      entry->second = i + 1;
  }
  return entry->second;
}

// A return is always foreseen. So is a branch's first turn to a second place, which a program that
// runs for long takes only once.
bool mispredicted(Block& from, const Block& to) {
  if (from.returns) return false;
  if (from.branches) return !tracer.predictor.foresees(from.number, to.number, from.usual);
  if (from.usual.block == 0) from.usual.block = to.number;
  from.branches = from.usual.block != to.number;
  return false;
}

void on_block(unsigned cpu, void* data) {
  if (cpu != tracer.cpu) return;
  Block& block = *static_cast<Block*>(data);
  if (block.number == 0) block.number = ++tracer.numbered;
  if (tracer.last && mispredicted(*tracer.last, block)) {
    ++tracer.stages[tracer.stage].misses;
    if (tracer.window) tracer.window->steps.back().mispredicted = true;
  }
  tracer.last = &block;
  if (block.stage != 0) tracer.stage = block.stage;
  Window* window = tracer.stages[tracer.stage].sample.add(block.codes.size());
  if (window && (window != tracer.window || window->steps.empty()))
    tracer.window_step = tracer.steps;
  tracer.window = window;
  if (!window) return;
  tracer.block_step = tracer.steps;
  tracer.steps += block.codes.size();
  window->place += static_cast<double>(block.number * block.codes.size());
  for (const std::string& code : block.codes) window->steps.push_back({code.c_str()});
}

// Ties a load to the latest store to its first byte.
void on_access(unsigned cpu, std::uint32_t access, std::uint64_t address, void* index_in_block) {
  if (!tracer.window || cpu != tracer.cpu) return;
  const std::uint64_t step = tracer.block_step + reinterpret_cast<std::uintptr_t>(index_in_block);
  if (qemu_plugin_mem_is_store(access)) {
    const std::uint64_t end = address + (1U << qemu_plugin_mem_size_shift(access));
    for (; address < end; ++address)
      tracer.stores[address % std::size(tracer.stores)] = {address, step};
    return;
  }
  const Store& store = tracer.stores[address % std::size(tracer.stores)];
  if (store.address != address || store.step < tracer.window_step || store.step >= step) return;
  Step& load = *(tracer.window->steps.end() - static_cast<std::ptrdiff_t>(tracer.steps - step));
  const auto distance = static_cast<std::uint16_t>(step - store.step);
  if (load.store == 0 || distance < load.store) load.store = distance;
}

void on_translation(std::uint64_t, qemu_plugin_tb* translation) {
  Block& block = tracer.blocks.emplace_back();
  for (std::size_t i = 0; i < qemu_plugin_tb_n_insns(translation); ++i) {
    qemu_plugin_insn* instruction = qemu_plugin_tb_get_insn(translation, i);
    const auto* bytes = static_cast<const unsigned char*>(qemu_plugin_insn_haddr(instruction));
    std::string& code = block.codes.emplace_back();
    for (std::size_t j = 0; j < qemu_plugin_insn_size(instruction); ++j)
      code += {"0123456789abcdef"[bytes[j] >> 4], "0123456789abcdef"[bytes[j] & 15]};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): qemu only hands it back
    void* index = reinterpret_cast<void*>(i);
    qemu_plugin_register_vcpu_mem_cb(instruction, on_access, no_registers, loads_and_stores, index);
  }
  block.returns = block.codes.back() == "c0035fd6" || block.codes.back() == "c3";
  block.stage = stage_of(qemu_plugin_tb_get_insn(translation, 0));
  qemu_plugin_register_vcpu_tb_exec_cb(translation, on_block, no_registers, &block);
}

void write_region() {
  std::fputs("region\n", tracer.out);
  for (const Stage& stage : tracer.stages) {
    std::fprintf(tracer.out, "stage %" PRIu64 " %" PRIu64 "\n", stage.sample.instructions(),
                 stage.misses);
    for (const Window* window : stage.sample.pick(tracer.windows)) {
      for (const Step& step : window->steps) {
        if (step.store != 0) std::fprintf(tracer.out, "<%d ", step.store);
        std::fprintf(tracer.out, "%s%s ", step.mispredicted ? "! " : "", step.code);
      }
      std::fputc('\n', tracer.out);
    }
  }
  std::fflush(tracer.out);
}

void on_system_call(std::uint64_t, unsigned cpu, std::int64_t number, std::int64_t) {
  if (number != tracer.mark) return;
  const bool closes = cpu == tracer.cpu;
  if (closes) write_region();
  tracer.cpu = closes ? ~0U : cpu;
  tracer.stages.assign(tracer.patterns.size() + 1, {});
  tracer.stage = 0;
  tracer.last = nullptr;
  tracer.window = nullptr;
}

bool take_argument(const std::string& argument) {
  const std::string name = argument.substr(0, argument.find('='));
  const std::string value = argument.substr(argument.find('=') + 1);
  if (name == "stage")
    return regcomp(&tracer.patterns.emplace_back(), value.c_str(), REG_EXTENDED | REG_NOSUB) == 0;
  if (name == "out") return (tracer.out = std::fopen(value.c_str(), "w")) != nullptr;
  if (name == "mark") return (tracer.mark = std::stol(value)) > 0;
  return name == "windows" && (tracer.windows = std::stoul(value)) > 0;
}

}  // namespace
}  // namespace bench

extern "C" {

// qemu 7 and 8 take version 1, and qemu 9 and 10 take version 2.
#ifndef PLUGIN_VERSION
#define PLUGIN_VERSION 1
#endif
int qemu_plugin_version = PLUGIN_VERSION;

int qemu_plugin_install(std::uint64_t plugin, const void*, int count, char** arguments) {
  for (int i = 0; i < count; ++i) {
    if (bench::take_argument(arguments[i])) continue;
    std::fprintf(stderr, "the tracer cannot use its argument %s\n", arguments[i]);
    return 1;
  }
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, bench::on_translation);
  qemu_plugin_register_vcpu_syscall_ret_cb(plugin, bench::on_system_call);
  return 0;
}
}
