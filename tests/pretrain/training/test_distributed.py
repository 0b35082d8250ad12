"""Two gloo processes on loopback. Under torchrun this file is also the program that they run."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import torch
from torch.testing import assert_close


def work(folder):
    from skelrec_pretrain import pretraining
    from skelrec_pretrain.training import distributed
    from training_data import TINY, random_clips, waving_set

    build, objectives, found = pretraining.build_objective, [], {}

    def remembered(*arguments):
        objectives.append(build(*arguments))
        return objectives[-1]

    pretraining.build_objective = remembered
    with distributed.process_group(torch.device("cpu")):
        for method, tiny in TINY.items():
            settings = {**tiny, "epochs": 2, "batch_size": 8, "norm_groups": 1}
            steps = []
            pretraining.pretrain(
                waving_set(48),
                method,
                folder / method,
                settings=settings,
                device="cpu",
                progress=lambda done, total, note, steps=steps: steps.append(done),
            )
            found[method] = {"steps": len(steps), **dict(objectives[-1].named_parameters())}

        moco, normalised = objectives[-1].moco, []
        moco.momentum = 1
        moco.key.register_forward_pre_hook(lambda module, inputs: normalised.append(inputs[0]))
        x = distributed.own_share(random_clips(16)[:, :, :1])
        moco.key.eval()  # each key then depends on its own clip alone
        for statistic in moco.key.buffers():
            distributed.from_first(statistic)
        k = moco.keys(x)
        assert not torch.allclose(normalised[0].sum(dim=0), x.sum(dim=0))
        assert_close(k, moco.key.project(moco.key(x)))
        moco.enqueue(k)
        assert torch.equal(distributed.own_share(moco.queue[:16]), k)
        torch.save(found, folder / f"rank{distributed.rank()}.pt")


def test_two_processes_share_a_batch_a_queue_and_their_weights(tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    launch = ["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    environment = {
        **os.environ,
        "PYTHONPATH": str(Path(__file__).parents[2] / "support"),
        "OMP_NUM_THREADS": "1",
        "GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1],
    }
    command = [sys.executable, "-m", "torch.distributed.run", *launch, __file__, tmp_path]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr

    first, second = (torch.load(tmp_path / f"rank{rank}.pt") for rank in range(2))
    assert_close(first, second, atol=0, rtol=0)
    for method, found in first.items():
        assert found["steps"] == 2 * 24 // 8
        assert len((tmp_path / method / "metrics.jsonl").read_text().splitlines()) == 2


if __name__ == "__main__":
    work(Path(sys.argv[1]))
