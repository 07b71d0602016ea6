"""The real torchrun and mp.spawn. As a script, this file is one of their ranks."""

import json
import os
import socket
import subprocess
import sys
import warnings
from pathlib import Path

from support import finish

import lanefeed as lf


def describe_rank(results, name):
    source = lf.FunctionSource(2, lambda _: b"")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        report = lf.Loader(source, lf.Pipeline([lf.Resize((2, 2))])).report()
    found = {
        "placement": lf.describe_placement(),
        "cpus": sorted({cpu for worker in report.workers for cpu in worker.allowed_cpus}),
        "budget": report.index.max_bytes,
        "warnings": [str(warning.message) for warning in caught],
    }
    (Path(results) / f"{name}.json").write_text(json.dumps(found))


def spawned_rank(rank, results):
    import torch.distributed as distributed

    describe_rank(results, f"early{rank}")
    os.environ.update(MASTER_ADDR="localhost", GLOO_SOCKET_IFNAME="lo")
    distributed.init_process_group("gloo", f"file://{results}/store", rank=rank, world_size=2)
    describe_rank(results, rank)
    distributed.destroy_process_group()


def check_host_is_divided(results):
    ranks = [json.loads((results / f"{rank}.json").read_text()) for rank in (0, 1)]
    for rank, found in enumerate(ranks):
        assert f"local rank     {rank} of 2" in found["placement"]
        assert found["warnings"] == []
        assert found["budget"] == lf.SeekIndex().stats().max_bytes // 2
    if len(os.sched_getaffinity(0)) > 1:
        assert not set(ranks[0]["cpus"]) & set(ranks[1]["cpus"])


def test_virtual_local_ranks_have_their_own_cpus(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launch = f"--nproc-per-node=2 --virtual-local-rank --master-addr=127.0.0.1 --master-port={port}"
    command = [sys.executable, "-m", "torch.distributed.run", *launch.split(), __file__, tmp_path]
    status, _, errors = finish(subprocess.Popen(command, stderr=subprocess.PIPE, text=True), 300)
    assert status == 0, errors
    check_host_is_divided(tmp_path)


def test_spawned_ranks_divide_the_host_or_warn(tmp_path):
    import torch.multiprocessing

    torch.multiprocessing.start_processes(spawned_rank, (tmp_path,), 2, start_method="fork")
    check_host_is_divided(tmp_path)
    for rank in (0, 1):
        early = json.loads((tmp_path / f"early{rank}.json").read_text())
        assert "one of several ranks" in early["warnings"][0]
        assert set(early["cpus"]) == os.sched_getaffinity(0)


if __name__ == "__main__":
    assert os.environ["LOCAL_RANK"] == "0"
    describe_rank(sys.argv[1], os.environ["RANK"])
