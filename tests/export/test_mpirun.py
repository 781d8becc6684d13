"""An MPIJob's own launcher and worker commands, with real Open MPI and sshd on two nodes."""
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from exports import DGX_RAILS, Ranks, container_process, export, pod_templates
from fakenode import dgx
from lab import Lab
from weft_paths import WEFT

pytestmark = pytest.mark.lab
ODD = ["it's \"two\" words", "$(x) `y` $$ $(NODE_NAME)", "a\nb", ":", "", "é; #"]
SSH_PORT = 2222


def start_worker(lab, name, container):
    """The worker's command, with the configuration and keys that the image and the operator would bring."""
    argv, env = container_process(container, f"k8s-{name}")
    folder = lab.dir / name
    (folder / "keys/root").write_text(lab.identity.with_suffix(".pub").read_text())
    argv += ["-f", folder / "sshd_config", "-o", "PermitRootLogin=yes"]
    space = lab.spaces[name]
    space.children.append(subprocess.Popen([*space.enter(), *argv], env={"PATH": "/usr/bin:/bin", **env},
                                           stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
    deadline = time.monotonic() + 30
    while not subprocess.check_output([*space.enter(), "ss", "-Hltn", f"sport = {SSH_PORT}"]):
        assert time.monotonic() < deadline, "sshd did not start"
        time.sleep(0.1)


def test_mpirun_gives_every_rank_its_settings():
    assert shutil.which("mpirun"), "install openmpi-bin"
    launcher = {"name": "launcher", "netdevs": [{"name": "eno1", "default_route": True, "addrs": ["10.0.0.200/24"]}]}
    # Each node has a /tmp of its own.
    with (Lab([dgx("n1", 1), dgx("n2", 2, storage=False), launcher]) as lab,
          tempfile.TemporaryDirectory(dir="/dev/shm") as folder):
        ranks, snapshot = Ranks(folder, stand_ins={}), Path(folder, "cluster.json")
        assert lab.run([WEFT, "probe", "n1", "n2", "-F", lab.ssh_config, "-o", snapshot]).returncode == 0
        # Kubernetes knows the nodes by other names than their own, so only NODE_NAME can tell them apart.
        snapshot.write_text(snapshot.read_text().replace('"hostname":"n', '"hostname":"k8s-n'))
        values = {f"ODD_{i}": text for i, text in enumerate(ODD)}
        text = export("mpijob", "--cluster", snapshot, "--min-memlock", "64", "--answer", "gpus-per-node=2",
                      *(word for name, value in values.items() for word in ("--set", f"{name}={value}")),
                      command=[ranks.record, *ODD])
        first, worker = (pod["spec"]["containers"][0] for pod in pod_templates(text))
        for name in ("n1", "n2"):
            start_worker(lab, name, worker)

        Path(folder, "hostfile").write_text("n1 slots=2\nn2 slots=2\n")
        ranks.install("ssh", f'exec /usr/bin/ssh -i {lab.identity} -o StrictHostKeyChecking=no'
                             ' -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR "$@"')
        argv, env = container_process(first, "launcher")
        env |= {"PATH": ranks.path, "LD_LIBRARY_PATH": "/image/lib", "HOME": folder,
                "OMPI_MCA_orte_default_hostfile": f"{folder}/hostfile", "OMPI_MCA_plm_rsh_no_tree_spawn": "1"}
        done = subprocess.run([*lab.spaces["launcher"].enter(), *argv], env=env, capture_output=True, text=True,
                              timeout=120, stdin=subprocess.DEVNULL)
        assert done.returncode == 0, done.stdout + done.stderr
        found = ranks.take()

    plain = "=" + ",".join(f"mlx5_{i}" for i in range(8))
    assert sorted((r["RANK"], r["HOST"], r["NCCL_IB_HCA"]) for r in found) == [
        ("0", "n1", DGX_RAILS), ("1", "n1", DGX_RAILS), ("2", "n2", plain), ("3", "n2", plain)]
    for rank in found:
        assert {name: rank[name] for name in values} == values and rank["ARGV"] == ODD
        assert (rank["NCCL_SOCKET_IFNAME"], rank["LD_LIBRARY_PATH"]) == ("eno1", "/image/lib")
    assert done.stdout.count(": ok, ") == 2
