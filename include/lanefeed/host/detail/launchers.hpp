// Finds this process's place among the ranks on its host, from what its launcher has told it.
//
// There are two kinds of launcher, and a job may have one of each. A cluster's, such as srun or
// mpirun, starts tasks on every host, and names them in variables of its own. A framework's, such
// as torchrun or Lightning's, starts ranks on one host, and sets some of LOCAL_RANK, RANK and
// WORLD_SIZE. Scripts also copy the first kind's variables into those.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <string_view>

#include "lanefeed/core/detail/fields.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/host/detail/cpu_list.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct LocalRank {
  std::size_t index = 0;
  std::size_t count = 1;
  // If false, there may be more ranks than `count`, or another with this `index`.
  bool certain = true;
};

// What a framework knows but puts in no variable, or -1. Python fills it in.
struct FrameworkRanks {
  std::atomic<long long> rank{-1};
  std::atomic<long long> world_size{-1};
  // Its number among the processes that its parent started as ranks.
  std::atomic<long long> spawn_index{-1};
  // Whether it may be, or work for, one of several ranks, although none of the above is known.
  std::atomic<bool> maybe_several{false};
};
inline FrameworkRanks framework_ranks;

inline std::string_view environment_text(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? value : "";
}

// Every number below is -1 where it is unknown.
inline long long environment_count(const char* name) {
  return parse_count(environment_text(name)).value_or(-1);
}

inline long long first_known(long long first, long long second) {
  return first >= 0 ? first : second;
}

// What one launcher says of this process.
struct LaunchedAs {
  long long index = -1;  // on this host
  long long count = -1;  // on this host
  long long total = -1;  // on all hosts

  bool is_whole() const { return index >= 0 && index < count && count <= max_cpus; }
  LocalRank rank(bool certain) const {
    if (!is_whole()) return {0, 1, certain};
    return {static_cast<std::size_t>(index), static_cast<std::size_t>(count), certain};
  }
};

// The count for one host in a list such as "8(x3),4", or 0.
inline long long slurm_tasks_on(std::string_view list, long long host) {
  for (const std::string_view field : fields_of(list, ',')) {
    const std::size_t times = field.find("(x");
    const long long hosts =
        times == std::string_view::npos
            ? 1
            : parse_count(field.substr(times + 2, field.size() - times - 3)).value_or(1);
    if (host < hosts) return parse_count(field.substr(0, times)).value_or(0);
    host -= hosts;
  }
  return 0;
}

// The innermost comes first: srun may start mpirun's daemons, but not the reverse.
inline LaunchedAs cluster_task() {
  constexpr const char* variables[][3] = {
      {"HOROVOD_LOCAL_RANK", "HOROVOD_LOCAL_SIZE", "HOROVOD_SIZE"},
      {"PADDLE_LOCAL_RANK", "PADDLE_LOCAL_SIZE", "PADDLE_GLOBAL_SIZE"},
      {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_SIZE"},
      {"MPI_LOCALRANKID", "MPI_LOCALNRANKS", "PMI_SIZE"},  // MPICH and Intel MPI
      {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE", "MV2_COMM_WORLD_SIZE"},
      {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE", "PMI_SIZE"},  // HPE Cray's mpiexec
      {"JSM_NAMESPACE_LOCAL_RANK", "JSM_NAMESPACE_LOCAL_SIZE", "JSM_NAMESPACE_SIZE"}};  // jsrun
  for (const auto& [index, count, total] : variables) {
    const LaunchedAs task{environment_count(index), environment_count(count),
                          environment_count(total)};
    if (task.is_whole()) return task;
  }
  // The step's numbers, since a batch script that runs alone sees the job's.
  const LaunchedAs task{environment_count("SLURM_LOCALID"),
                        slurm_tasks_on(environment_text("SLURM_STEP_TASKS_PER_NODE"),
                                       std::max(environment_count("SLURM_NODEID"), 0LL)),
                        environment_count("SLURM_STEP_NUM_TASKS")};
  return task.is_whole() ? task : LaunchedAs();
}

// What a LOCAL_RANK of 0 stands for, since torchrun's --virtual-local-rank gives it to every rank.
// The ranks on one host have consecutive numbers.
inline long long index_behind_zero(long long rank, long long count, long long world_size) {
  // ".../attempt_0/3/error.json"
  const Vector<std::string_view> path = fields_of(environment_text("TORCHELASTIC_ERROR_FILE"), '/');
  if (path.size() >= 3 && path[path.size() - 3].substr(0, 8) == "attempt_") {
    if (const auto index = parse_count(path[path.size() - 2])) return *index;
  }
  if (rank < 0 || rank % count == 0) return 0;
  // Or else this is truly the first rank, after a host that has another number of them.
  const bool hosts_alike =
      (world_size < 0 || world_size % count == 0) &&
      first_known(environment_count("GROUP_RANK"), rank / count) == rank / count;
  return hosts_alike ? rank % count : -1;
}

// Ranks that meet at a loopback address are all on one host.
inline bool ranks_meet_on_loopback() {
  const std::string_view address = environment_text("MASTER_ADDR");
  return address == "localhost" || address == "::1" || address.substr(0, 4) == "127.";
}

// `rank` is its number in the whole job.
inline LaunchedAs framework_process(long long rank) {
  const long long total = first_known(framework_ranks.world_size, environment_count("WORLD_SIZE"));
  LaunchedAs process{environment_count("LOCAL_RANK"), environment_count("LOCAL_WORLD_SIZE"), total};
  if (process.index == 0 && process.count > 1) {
    process.index = index_behind_zero(rank, process.count, total);
    return process;
  }
  process.count = first_known(process.count, environment_count("LOCAL_SIZE"));  // DeepSpeed
  if (process.is_whole()) return process;
  const LaunchedAs xla{environment_count("PJRT_LOCAL_PROCESS_RANK"),
                       environment_count("PJRT_LOCAL_PROCESS_COUNT"), total};
  if (xla.is_whole()) return xla;
  process.index = first_known(process.index, framework_ranks.spawn_index);
  return process;
}

// How many ranks a framework has put on this host, where it does not say.
inline void infer_count(LaunchedAs& process, long long rank) {
  const long long host = environment_count("NODE_RANK");
  if (host > 0) {
    // Lightning's and torch's own sum: rank = host * count + index.
    const long long before = rank - process.index;
    if (process.index >= 0 && before > 0 && before % host == 0) process.count = before / host;
  } else if (process.total > 0 && ranks_meet_on_loopback()) {
    process.count = process.total;
    process.index = first_known(rank, process.index);
  }
}

inline LocalRank launcher_rank() {
  const long long rank = first_known(framework_ranks.rank, environment_count("RANK"));
  const LaunchedAs task = cluster_task();
  LaunchedAs process = framework_process(rank);

  if (task.total > 0 && process.total > 0 && process.total % task.total == 0) {
    const long long each = process.total / task.total;
    // The tasks are the ranks, whatever a script has made of their numbers.
    if (each == 1 && process.index < task.count && process.count <= task.count) {
      return task.rank(true);
    }
    // Each task has started as many ranks.
    if (each > 1 && each <= max_cpus && first_known(process.count, each) == each &&
        process.index >= 0 && process.index < each && (rank < 0 || rank % each == process.index)) {
      const LaunchedAs both{task.index * each + process.index, task.count * each};
      if (both.is_whole()) return both.rank(true);
    }
  }

  const long long spawned = framework_ranks.spawn_index;
  if (process.count < 0 && task.count <= 1) infer_count(process, rank);
  if (process.is_whole() && (process.count > 1 || task.count <= 1)) {
    // Tasks that each run a torchrun for a job of its own all count from 0.
    const bool other_jobs = task.index > 0 && !environment_text("TORCHELASTIC_RUN_ID").empty();
    return process.rank(!other_jobs && first_known(spawned, process.index) == process.index);
  }
  if (process.count > 1 && process.count > task.count) {
    return LaunchedAs{0, process.count}.rank(false);
  }

  // What is left is a task, or a process that no launcher started. It may have started ranks.
  const bool spawns = process.total < 0 && (spawned >= 0 || framework_ranks.maybe_several);
  const bool outnumbered =
      task.is_whole() ? task.total > 0 && process.total > task.total : process.total > 1;
  const bool misnumbered = process.index > 0 && process.index != task.index;
  return task.rank(!spawns && !outnumbered && !misnumbered);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
