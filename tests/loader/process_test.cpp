// The loader inside a Linux process: masks, forks, threads and memory.

#ifdef __linux__

#include <doctest/doctest.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "lanefeed/host/detail/system.hpp"
#include "support/jpeg.hpp"
#include "support/loading.hpp"

// Defined only under a sanitizer, whose allocator replaces the C library's.
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();

namespace {

namespace lf = lanefeed;
using namespace support;  // NOLINT(google-build-using-namespace)
using doctest::Contains;
using lf::detail::CpuList;

bool sanitized() { return &__sanitizer_get_current_allocated_bytes != nullptr; }

long status_number(const char* key) {
  const std::string status = lf::detail::read_kernel_file("/proc/self/status");
  return std::strtol(status.c_str() + status.find(key) + std::strlen(key), nullptr, 10);
}

long heap_bytes() {
  if (sanitized()) return static_cast<long>(__sanitizer_get_current_allocated_bytes());
#if __GLIBC__ > 2 || __GLIBC_MINOR__ >= 33
  return static_cast<long>(mallinfo2().uordblks + mallinfo2().hblkhd);
#else
  return 1024 * status_number("VmRSS:");
#endif
}

bool has_two_cpus() {
  const bool enough = lf::detail::thread_cpus().size() >= 2;
  if (!enough) MESSAGE("skipped: this needs two CPUs");
  return enough;
}

TEST_CASE("a narrowed thread gets one warning and the verdict, and keeps its own mask") {
  if (!has_two_cpus()) return;
  const CpuList all = lf::detail::host_topology().allowed;
  std::thread([&] {
    const CpuList one = {all.back()};
    CHECK(lf::detail::pin_thread(one) == 0);
    const ByteVector jpeg = make_jpeg({160, 120});
    const lf::FunctionSource source(16, [&](std::size_t, lf::Sample& s) { s.borrow_bytes(jpeg); });
    std::vector<std::string> told;
    lf::LoaderOptions options = options_for(4, 2);
    options.on_warning = [&](const std::string& message) { told.push_back(message); };

    lf::Loader narrow(source, small_crops(), options);
    for (int n = 0; n < 100 && narrow.report().verdict.c_str() != Contains("bound there"); ++n) {
      loaded(narrow.epoch(n));
    }
    CHECK(narrow.report().bottleneck == lf::Bottleneck::cpus);
    CHECK(narrow.report().verdict.c_str() == Contains("cpus to \"all\""));
    CHECK(narrow.report().workers[0].allowed_cpus == lf::detail::to_public(one));

    options.placement.cpus = "all";
    options.placement.pinning = lf::Pinning::off;
    CHECK(lf::Loader(source, small_crops(), options).report().workers[0].allowed_cpus ==
          lf::detail::to_public(all));
    CHECK(lf::detail::thread_cpus() == one);
    CHECK(told.size() == 1);
    CHECK(told.at(0).c_str() == Contains(("CPU " + std::to_string(one[0]) + ",").c_str()));
    CHECK(told.at(0).c_str() == Contains(("CPUs " + lf::detail::format_cpu_list(all)).c_str()));
  }).join();
}

TEST_CASE("workers that are pinned to cores run there") {
  if (!has_two_cpus()) return;
  Gate gate;
  lf::LoaderOptions options = options_for(2, 2);
  options.placement.pinning = lf::Pinning::core;
  lf::Loader loader(noise_source(2, [&](std::size_t) { gate.pass(); }), small_crops(), options);
  const lf::Epoch epoch = loader.epoch(0);
  CHECK(eventually([&] { return gate.arrived == 2; }));
  gate.open();
  loaded(epoch);
  const std::vector<lf::WorkerReport> workers = loader.report().workers;
  CHECK(workers[0].allowed_cpus.size() == 1);
  CHECK(workers[0].allowed_cpus != workers[1].allowed_cpus);
  for (const lf::WorkerReport& worker : workers) CHECK(worker.used_cpus == worker.allowed_cpus);
}

TEST_CASE("idle workers sleep") {
  lf::Loader loader(noise_source(40), small_crops(), options_for(4, 3));
  loader.epoch(0).next();
  CHECK(eventually([] {
    int asleep = 0;
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
      const std::string stat = lf::detail::read_kernel_file(task.path() / "stat");
      asleep += stat.find("(lanefeed-") != stat.npos && stat.find(") S ") != stat.npos;
    }
    return asleep == 3;
  }));
}

TEST_CASE("when pinning is refused, the loader says so and goes on") {
  if (!has_two_cpus()) return;
  std::thread([] {
    // As a service manager's filter does. It holds for this thread and those that it starts.
    sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                           BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_sched_setaffinity, 0, 1),
                           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const sock_fprog filter{4, rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0) {
      MESSAGE("skipped: this needs seccomp");
      return;
    }
    lf::LoaderOptions options = options_for(4, 3);
    options.placement.pinning = lf::Pinning::core;
    lf::Loader loader(noise_source(8), small_crops(), options);
    CHECK(loaded(loader.epoch(0)).indices.size() == 8);
    CHECK(loader.report().warnings.size() == 1);
    CHECK(loader.report().warnings.at(0).c_str() == Contains("pinning was refused"));
  }).join();
}

TEST_CASE("after a fork the child's loader fails at once, is destroyed, and can be replaced") {
  auto loader = std::make_unique<lf::Loader>(noise_source(16), small_crops(), options_for(4, 3));
  const Loaded expected = loaded(loader->epoch(0));
  lf::Epoch epoch = loader->epoch(0);
  std::optional<lf::Batch> batch = epoch.next();
  const Loaded first = loaded(*batch);
  // A sanitizer's allocator and qemu's translator can be forked only while they are idle.
  sleep_ms(50);

  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    const auto refuses = [](auto use) {
      try {
        use();
      } catch (const lf::Error& error) {
        return std::strstr(error.what(), "before a fork") != nullptr;
      }
      return false;
    };
    if (!refuses([&] { epoch.next(); }) || !refuses([&] { loader->epoch(1); })) _exit(1);
    if (!refuses([&] { loader->report(); }) || !(loaded(*batch) == first)) _exit(2);
    batch.reset();
    loader.reset();
    // Neither ThreadSanitizer nor qemu can start threads after such a fork.
    if (!sanitized() && std::getenv("LANEFEED_TEST_EXPECT_ISAS") == nullptr) {
      lf::Loader fresh(noise_source(16), small_crops(), options_for(4, 2));
      if (!(loaded(fresh.epoch(0)) == expected)) _exit(3);
    }
    _exit(0);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
  CHECK(Loaded(first).add(epoch) == expected);
}

TEST_CASE("threads and memory stay flat over 100 epochs, and thousands left early") {
  std::atomic<int> buffers{0};
  lf::LoaderOptions options = options_for(2, 4);
  options.shuffle = true;
  options.prefetch = 2;
  options.allocate = [&](std::size_t bytes) {
    ++buffers;
    return lf::detail::allocate_pages(bytes);
  };
  lf::Loader loader(noise_source(12), small_crops(), options);
  std::vector<Loaded> firsts;
  firsts.reserve(3);
  for (int n = 0; n < 3; ++n) firsts.push_back(loaded(*loader.epoch(n).next()));
  for (int n = 0; n < 10; ++n) loaded(loader.epoch(n));
  const long threads = status_number("Threads:");
  const long heap = heap_bytes();

  for (int n = 10; n < 110; ++n) loaded(loader.epoch(n));
  int stale = 0;
  for (int n = 0; n < 2000; ++n) {
    lf::Epoch epoch = loader.epoch(n % 3);
    if (n % 4 == 0) stale += loaded(*epoch.next()) == firsts[n % 3] ? 0 : 1;
  }
  CHECK(stale == 0);
  CHECK(status_number("Threads:") <= threads);
  CHECK(buffers <= 4);  // two prefetched, one held, and one dropped while being filled
  // A leak of one job for each epoch would be 600 KB. This leaves room for a late worker's scratch.
  CHECK(heap_bytes() - heap < 256 * 1024);
}

TEST_CASE("destroying a loader mid-epoch ends its threads, while others report and release") {
  const long threads = status_number("Threads:");
  for (int round = 0; round < 20; ++round) {
    const auto alive = std::make_shared<int>();
    std::thread releaser;
    {
      lf::LoaderOptions options = options_for(3, 5);
      options.on_error = lf::OnError::skip;
      const Hook hook = [alive](std::size_t index) {
        if (index % 7 == 6) throw lf::DataError("bad");
      };
      lf::Loader loader(noise_source(40, hook), small_crops(), options);
      std::thread watcher([&] {
        for (int i = 0; i < 5; ++i) CHECK(loader.report().workers.size() == 5);
      });
      lf::Epoch epoch = loader.epoch(round);
      for (int i = 0; i < round % 4; ++i) epoch.next();
      watcher.join();
      releaser = std::thread([batch = epoch.next()]() mutable { batch.reset(); });
    }
    CHECK(alive.use_count() == 1);
    releaser.join();
  }
  CHECK(eventually([&] { return status_number("Threads:") <= threads; }));
}

TEST_CASE("the scratch of a lone 6000x4000 photo goes at once, and that of several goes later") {
  std::vector<long> heap;
  heap.reserve(72);
  const lf::FunctionSource source(24, [&](std::size_t index, lf::Sample& sample) {
    heap.push_back(heap_bytes());
    if (index != 3 && index != 5) return draw_sample(index, sample);
    std::memset(sample.allocate_pixels({6000, 4000}, 3).data(), 1, std::size_t{6000} * 4000 * 3);
  });
  lf::Order order;
  for (std::size_t i = 0; i < 24; ++i) order.indices.push_back(i);
  lf::Loader loader(source, {lf::CenterCrop(6)}, options_for(4, 1));
  for (std::size_t n = 0; n < 3; ++n) {
    loaded(loader.epoch(n, order));
    CHECK(heap[24 * n + 4] - heap[0] < 1'000'000);
    CHECK(heap[24 * n + 6] - heap[0] > 60'000'000);
    CHECK(heap[24 * n + 19] - heap[0] < 1'000'000);
  }
}

}  // namespace

#endif
