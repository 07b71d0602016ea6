#include <doctest/doctest.h>

#include <cstdlib>
#include <fstream>
#include <set>
#include <string>

#include "lanefeed/simd/detail/choice.hpp"
#include "support/each_isa.hpp"
#include "support/outcome.hpp"

namespace lf = lanefeed;

namespace {

std::string names(lf::Span<const lf::Isa> isas) {
  std::string list;
  for (const lf::Isa isa : isas) list += (list.empty() ? "" : ",") + std::string(lf::isa_name(isa));
  return list;
}

// For a CPU with these words in /proc/cpuinfo's Features, as Linux's documentation numbers them.
std::string choice_for(std::initializer_list<int> hwcap_bits, std::uint64_t hwcap2, int sve_bytes) {
  std::uint64_t hwcap = 0;
  for (const int bit : hwcap_bits) hwcap |= std::uint64_t{1} << bit;
  lf::detail::Cpu cpu = lf::detail::cpu_from_hwcaps(hwcap, hwcap2);
  cpu.sve_bytes = sve_bytes;
  const lf::detail::IsaChoice choice = lf::detail::choose_isas(cpu);
  return names({choice.available, choice.count}) + " -> " + lf::isa_name(choice.fastest) +
         (choice.with_sve ? " with sve" : "");
}

}  // namespace

TEST_CASE("the instruction sets found are those that this CPU is known to have") {
  const std::string found = names(lf::available_isas());
  MESSAGE("testing ", found, "; the default is ", std::string(lf::isa_name(lf::active_isa())));
  if (const char* expected = std::getenv("LANEFEED_TEST_EXPECT_ISAS")) {
    CHECK(found == expected);
    return;
  }
  std::ifstream cpuinfo("/proc/cpuinfo");
  std::set<std::string> words;
  for (std::string word; cpuinfo >> word;) words.insert(word);
#if defined(__x86_64__)
  if (!words.empty()) CHECK(found == (words.count("avx2") != 0 ? "portable,avx2" : "portable"));
#elif defined(__aarch64__)
  CHECK(found.rfind(words.count("asimddp") != 0 ? "portable,neon,neon_dot" : "portable,neon", 0) ==
        0);
#endif
  if (std::getenv("LANEFEED_ISA") == nullptr && found != "portable")
    CHECK(lf::active_isa() != lf::Isa::portable);
}

TEST_CASE("each instruction set has a filter loop of its own") {
  std::set<std::uintptr_t> loops;
  support::on_each_isa([&] {
    loops.insert(reinterpret_cast<std::uintptr_t>(lf::detail::active_kernels().any_weights.filter));
  });
  CHECK(loops.size() == lf::available_isas().size());
}

TEST_CASE("each kind of Arm core gets its level") {
  constexpr int asimd = 1, aes = 3, asimddp = 20, sve = 22, sve2 = 1 << 1;
  // Raspberry Pi 4, which has no AES; Graviton2, 3 and 4; A64FX.
  CHECK(choice_for({asimd}, 0, 0) == "portable,neon -> neon");
  CHECK(choice_for({asimd, aes, asimddp}, 0, 0) == "portable,neon,neon_dot -> neon_dot");
  CHECK(choice_for({asimd, aes, asimddp, sve}, 0, 32) ==
        "portable,neon,neon_dot,sve -> neon_dot with sve");
  CHECK(choice_for({asimd, aes, asimddp, sve}, sve2, 16) ==
        "portable,neon,neon_dot,sve,sve2 -> neon_dot");
  CHECK(choice_for({asimd, sve}, 0, 64) == "portable,neon,sve -> sve");
}

TEST_CASE("a forced instruction set runs every kernel, where dispatch may mix two") {
  lf::detail::choose_isa_again();
  const bool mixes = std::getenv("LANEFEED_ISA") == nullptr &&
                     lf::detail::choose_isas(lf::detail::detect_cpu()).with_sve;
  CHECK(lf::detail::mixes_in_sve() == mixes);
  const lf::detail::Kernels chosen = lf::detail::active_kernels();
  lf::set_isa(lf::active_isa());
  CHECK(!lf::detail::mixes_in_sve());
  CHECK((lf::detail::active_kernels().rearrange != chosen.rearrange) == mixes);
  CHECK((lf::detail::active_kernels().convert == chosen.convert));
  lf::detail::choose_isa_again();
}

TEST_CASE("asking for a missing instruction set lists those present, and changes nothing") {
  const lf::Isa before = lf::active_isa();
  const bool arm = names(lf::available_isas()).find("neon") != std::string::npos;
  CHECK_REFUSED(lf::set_isa(arm ? lf::Isa::avx2 : lf::Isa::neon), "those available are: portable");
  CHECK(lf::active_isa() == before);
}
