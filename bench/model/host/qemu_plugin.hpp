// The few functions of qemu's plugin interface that the tracer calls. Debian ships no header for
// it. They are the same in its versions 1 to 6.
#pragma once

#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming): qemu's names
extern "C" {

struct qemu_plugin_tb;
struct qemu_plugin_insn;

void qemu_plugin_register_vcpu_tb_trans_cb(std::uint64_t plugin,
                                           void (*)(std::uint64_t plugin, qemu_plugin_tb*));
void qemu_plugin_register_vcpu_tb_exec_cb(qemu_plugin_tb*, void (*)(unsigned cpu, void* data),
                                          int registers, void* data);
void qemu_plugin_register_vcpu_mem_cb(qemu_plugin_insn*,
                                      void (*)(unsigned cpu, std::uint32_t access,
                                               std::uint64_t address, void* data),
                                      int registers, int kinds, void* data);
void qemu_plugin_register_vcpu_syscall_ret_cb(std::uint64_t plugin,
                                              void (*)(std::uint64_t plugin, unsigned cpu,
                                                       std::int64_t number, std::int64_t result));

std::size_t qemu_plugin_tb_n_insns(const qemu_plugin_tb*);
qemu_plugin_insn* qemu_plugin_tb_get_insn(const qemu_plugin_tb*, std::size_t index);
std::size_t qemu_plugin_insn_size(const qemu_plugin_insn*);
void* qemu_plugin_insn_haddr(const qemu_plugin_insn*);
const char* qemu_plugin_insn_symbol(const qemu_plugin_insn*);
bool qemu_plugin_mem_is_store(std::uint32_t access);
unsigned qemu_plugin_mem_size_shift(std::uint32_t access);
}
// NOLINTEND(readability-identifier-naming)

namespace bench {

inline constexpr int no_registers = 0;
inline constexpr int loads_and_stores = 3;

}  // namespace bench
