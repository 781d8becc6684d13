"""What Slurm is asked for, in states that the lab's cannot be put in. sinfo, srun and the rest are stand-ins."""
import os
import subprocess

import pytest
from exports import demo, save
from weft_paths import weft

NODES = """c1 idle cpu*
g1 idle gpu
g2 mixed gpu
g2 mixed debug
g3 idle~ gpu
g4 idle% gpu
g5 allocated$ gpu
far1 idle far"""


@pytest.fixture
def ask(tmp_path):
    """Runs Weft. Returns what it said, and the words of each command that it ran."""
    def run(*arguments, nodes=NODES):
        bodies = {"sinfo": f"""echo '{nodes}' | grep -E " $(printf '%s\\n' "$@" | sed -n 's/^--partition=//p')\"""",
                  "salloc": 'echo "@weft job 7"; exec sleep 60', "srun": "exit 1", "scancel": ":"}
        for name, body in bodies.items():
            (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >>{tmp_path}/asked\n{body}\n')
            (tmp_path / name).chmod(0o755)
        (tmp_path / "asked").write_text("")
        done = weft(*arguments, "--via", "slurm", "--yes", "-o", tmp_path / "out", status=None,
                    env=os.environ | {"PATH": f"{tmp_path}:/usr/bin:/bin"})
        subprocess.run(["rm", "-rf", tmp_path / "out"], check=True)
        lines = map(str.split, (tmp_path / "asked").read_text().splitlines())
        return done.stdout + done.stderr, {words[0]: words[1:] for words in lines if words}
    return run


def test_no_node_is_booted_unless_a_count_asks_for_it(ask):
    _, asked = ask("probe", "--partition", "gpu", "--srun=--exclude=g9")
    assert "--nodes=1-2" in asked["srun"] and "--exclude=g9,g[3-4]" in asked["srun"]
    said, asked = ask("probe", "g[1-3]")
    assert "--nodelist=g[1-2]" in asked["srun"] and "a job would boot it" in said
    said, asked = ask("probe", nodes="g3 idle~ gpu*")
    assert "srun" not in asked and "--nodes N" in said
    assert "--nodes=2" in ask("probe", "--nodes", "2", nodes="g3 idle~ gpu*")[1]["srun"]


def test_named_nodes_are_asked_for_in_the_partition_that_has_most_of_them(ask):
    said, asked = ask("probe", "g[1-2]", "far1")
    assert {"--partition=gpu", "--nodelist=g[1-2]"} <= {*asked["srun"]} and "in partition `far`" in said
    assert not [word for word in ask("probe", "c1")[1]["srun"] if word.startswith("--partition")]


def test_a_busy_node_under_maintenance_needs_the_reservation(ask):
    assert "srun" not in ask("probe", "g5")[1]
    assert "--nodelist=g5" in ask("probe", "g5", "--srun=--reservation=repair")[1]["srun"]


def test_an_image_is_named_as_enroot_reads_it(ask):
    assert "--container-image=registry.example#a/b:1" in ask("probe", "--image", "registry.example/a/b:1")[1]["srun"]


def test_every_command_of_verify_goes_to_the_plans_cluster(ask, tmp_path):
    snapshot = demo("roce")
    del snapshot["synthetic"]
    nodes = "\n".join(["c1 idle cpu*", *(f"{node['name']} idle gpu" for node in snapshot["nodes"])])
    verify = ("verify", "--cluster", save(tmp_path, snapshot), "--rung", "bootstrap", "--answer")
    _, asked = ask(*verify, "sbatch-options=--clusters=west", nodes=nodes)
    assert all("--clusters=west" in asked[name] for name in ("sinfo", "salloc", "srun", "scancel"))
    assert "--partition=gpu" in asked["salloc"]
    said, asked = ask(*verify, "sbatch-options=--clusters=west,east", nodes=nodes)
    assert not asked and "name that" in said
