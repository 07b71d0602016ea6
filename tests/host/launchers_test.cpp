// The variables are those that each launcher's own source or manual names.
#include <doctest/doctest.h>

#include <set>
#include <string>

#include "lanefeed/host/detail/place.hpp"
#include "support/environment.hpp"

namespace {

namespace lf = lanefeed;
using lf::detail::formatted;
using lf::detail::framework_ranks;
using support::ScopedVariables;

// With a question mark where it is not certain.
std::string found(const std::string& variables) {
  const ScopedVariables scope(variables);
  const lf::detail::LocalRank rank = lf::detail::launcher_rank();
  return formatted("%zu of %zu%s", rank.index, rank.count, rank.certain ? "" : "?");
}

// What Python tells of torch's process group, and of mp.spawn.
struct ScopedFramework {
  ScopedFramework(int rank, int world_size, int spawn_index = -1) {
    set(rank, world_size, spawn_index);
  }
  ~ScopedFramework() { set(-1, -1, -1); }
  static void set(int rank, int world_size, int spawn_index) {
    framework_ranks.rank = rank;
    framework_ranks.world_size = world_size;
    framework_ranks.spawn_index = spawn_index;
  }
};

std::string srun(int task, int on_host, int total) {
  return formatted("SLURM_LOCALID=%d SLURM_STEP_TASKS_PER_NODE=%d(x2) SLURM_STEP_NUM_TASKS=%d ",
                   task, on_host, total);
}

TEST_CASE("launchers that name the local rank") {
  CHECK(found("") == "0 of 1");
  for (const char* variables :
       {"LOCAL_RANK=3 LOCAL_WORLD_SIZE=4 RANK=7 WORLD_SIZE=8",  // torchrun, Ray, Composer
        "LOCAL_RANK=3 LOCAL_SIZE=4 RANK=7 WORLD_SIZE=8",        // DeepSpeed
        "HOROVOD_LOCAL_RANK=3 HOROVOD_LOCAL_SIZE=4 HOROVOD_SIZE=8",
        "PADDLE_LOCAL_RANK=3 PADDLE_LOCAL_SIZE=4",
        "PJRT_LOCAL_PROCESS_RANK=3 PJRT_LOCAL_PROCESS_COUNT=4",
        "OMPI_COMM_WORLD_LOCAL_RANK=3 OMPI_COMM_WORLD_LOCAL_SIZE=4 OMPI_COMM_WORLD_SIZE=8",
        "MPI_LOCALRANKID=3 MPI_LOCALNRANKS=4 PMI_SIZE=8",
        "MV2_COMM_WORLD_LOCAL_RANK=3 MV2_COMM_WORLD_LOCAL_SIZE=4",
        "PALS_LOCAL_RANKID=3 PALS_LOCAL_SIZE=4",
        "JSM_NAMESPACE_LOCAL_RANK=3 JSM_NAMESPACE_LOCAL_SIZE=4",
        "SLURM_LOCALID=3 SLURM_NODEID=3 SLURM_STEP_TASKS_PER_NODE=8(x3),4"}) {
    CAPTURE(std::string(variables));
    CHECK(found(variables) == "3 of 4");
  }
  CHECK(found("SLURM_LOCALID=0 SLURM_TASKS_PER_NODE=8 SLURM_NTASKS=8") == "0 of 1");  // sbatch
  CHECK(found("LOCAL_RANK=-1 WORLD_SIZE=1 LOCAL_WORLD_SIZE=many") == "0 of 1");
  CHECK(found("LOCAL_RANK=9 LOCAL_WORLD_SIZE=4") == "0 of 4?");
  CHECK(found("LOCAL_RANK=1 LOCAL_WORLD_SIZE=9223372036854775807") == "0 of 1?");
  CHECK(found("LOCAL_RANK=9223372036854775807") == "0 of 1?");
}

TEST_CASE("torchrun's virtual local ranks") {
  const std::string four = "LOCAL_RANK=0 LOCAL_WORLD_SIZE=4 ";
  CHECK(found(four + "RANK=2 WORLD_SIZE=4 GROUP_RANK=0") == "2 of 4");
  CHECK(found(four + "RANK=7 WORLD_SIZE=8 GROUP_RANK=1") == "3 of 4");
  CHECK(found(four + "RANK=4 WORLD_SIZE=8 GROUP_RANK=1") == "0 of 4");
  // After a host with three ranks, only the name of the error file tells.
  const std::string uneven = four + "RANK=3 WORLD_SIZE=7 GROUP_RANK=1 ";
  CHECK(found(uneven + "TORCHELASTIC_ERROR_FILE=/tmp/x/attempt_2/0/error.json") == "0 of 4");
  CHECK(found(uneven) == "0 of 4?");
}

TEST_CASE("launchers that leave out the number of ranks on the host") {
  const std::string lightning = "LOCAL_RANK=2 WORLD_SIZE=8 ";
  CHECK(found(lightning + "NODE_RANK=0 MASTER_ADDR=127.0.0.1") == "2 of 8");
  CHECK(found(lightning + "NODE_RANK=0 MASTER_ADDR=head") == "0 of 1?");
  CHECK(found(lightning + "NODE_RANK=1 MASTER_ADDR=head") == "0 of 1?");
  CHECK(found("RANK=5 WORLD_SIZE=8 MASTER_ADDR=localhost") == "5 of 8");
  CHECK(found("RANK=5 WORLD_SIZE=8 MASTER_ADDR=pod-0") == "0 of 1?");
  {
    const ScopedFramework group(6, 8);
    CHECK(found(lightning + "NODE_RANK=1 MASTER_ADDR=head") == "2 of 4");
  }
  {
    const ScopedFramework spawned(1, 4, 1);
    CHECK(found("MASTER_ADDR=localhost") == "1 of 4");
    CHECK(found("") == "0 of 1?");
    CHECK(found(srun(0, 1, 2)) == "1 of 2");
  }
  const ScopedFramework without_group(-1, -1, 0);
  CHECK(found("") == "0 of 1?");
  CHECK(found(srun(0, 1, 1)) == "0 of 1?");
}

TEST_CASE("one launcher inside another") {
  CHECK(found(srun(0, 1, 2) + "LOCAL_RANK=3 LOCAL_WORLD_SIZE=4 WORLD_SIZE=8") == "3 of 4");
  CHECK(found(srun(0, 1, 2) + "LOCAL_RANK=3 WORLD_SIZE=8") == "3 of 4");
  // A torchrun for each socket, in one job or in two.
  const std::string torchrun = "TORCHELASTIC_RUN_ID=x LOCAL_RANK=3 LOCAL_WORLD_SIZE=4 ";
  CHECK(found(srun(1, 2, 4) + torchrun + "RANK=7 WORLD_SIZE=16") == "7 of 8");
  CHECK(found(srun(1, 2, 4) + torchrun + "RANK=3 WORLD_SIZE=4") == "3 of 4?");
  // Scripts that give each task one GPU.
  CHECK(found(srun(3, 4, 8) + "LOCAL_RANK=0 LOCAL_WORLD_SIZE=1 WORLD_SIZE=8") == "3 of 4");
  CHECK(found(srun(3, 4, 8) + "LOCAL_RANK=0 LOCAL_WORLD_SIZE=4 RANK=6 WORLD_SIZE=8") == "3 of 4");
  CHECK(found(srun(3, 4, 8) + "LOCAL_RANK=3 RANK=7 WORLD_SIZE=8") == "3 of 4");
  CHECK(found(srun(0, 1, 2) + "OMPI_COMM_WORLD_LOCAL_RANK=1 OMPI_COMM_WORLD_LOCAL_SIZE=2") ==
        "1 of 2");
  CHECK(found(srun(0, 1, 1) + "RANK=3 WORLD_SIZE=16") == "0 of 1?");
  CHECK(found(srun(1, 2, 2) + "LOCAL_RANK=7") == "1 of 2?");
}

TEST_CASE("eight ranks get eight shares, or a warning and no share at all") {
  const lf::detail::Topology host = lf::detail::flat_topology(*lf::detail::parse_cpu_list("0-63"));
  lf::PlacementOptions options;
  options.pinning = lf::Pinning::core;
  std::set<int> used;
  for (int rank = 0; rank < 8; ++rank) {
    const ScopedVariables scope(
        formatted("LOCAL_RANK=0 LOCAL_WORLD_SIZE=8 RANK=%d WORLD_SIZE=16", 8 + rank));
    const lf::detail::Placement placement = lf::detail::place_workers(host, options, 0);
    CHECK((placement.workers.size() == 8 && placement.warnings.empty()));
    for (const auto& worker : placement.workers) used.insert(worker.cpus.at(0));
  }
  CHECK(used.size() == 64);

  const ScopedVariables scope("LOCAL_WORLD_SIZE=8");
  const lf::detail::Placement unsure = lf::detail::place_workers(host, options, 0);
  CHECK((unsure.workers.size() == 8 && unsure.workers[0].cpus.size() == 64));
  REQUIRE(unsure.warnings.size() == 1);
  CHECK(unsure.warnings[0].c_str() == doctest::Contains("LOCAL_RANK and LOCAL_WORLD_SIZE"));
  options.cpus = "0-7";
  CHECK(lf::detail::place_workers(host, options, 0).warnings.empty());
}

}  // namespace
