"""The loop of bring-up with @NAME, over real sshd."""
import json

import pytest
from lab import Lab, dgx
from measuring import Tester, small_node, wire_rails
from weft_paths import WEFT, weft, weft_json

pytestmark = pytest.mark.lab


def set_port(lab, node, device, file, text):
    lab.write(node, f"/sys/class/infiniband/{device}/ports/1/{file}", text + "\n")


def run(lab, *arguments, status=0, cwd=None):
    done = lab.run([WEFT, *arguments], cwd=cwd)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def states():
    return {entry["node"]: entry["state"] for entry in weft_json("show", "@lab", status=None)["status"]}


def logins(lab):
    return {name: lab.log(name).count("Starting session") for name in lab.names}


def test_two_faults_are_seen_one_is_mended_and_all_is_found_again():
    with Lab([dgx(f"gpu0{i}", i) for i in (1, 2, 3, 4, 5)]) as lab:
        set_port(lab, "gpu02", "mlx5_4", "state", "1: DOWN")
        set_port(lab, "gpu03", "mlx5_0", "rate", "200 Gb/sec (4X HDR)")
        said = run(lab, "probe", "gpu[01-05]", "-F", lab.ssh_config.name, "-o", "@lab",
                   cwd=lab.ssh_config.parent).stderr
        assert "3 of 5 nodes are ready; 1 degraded, 1 broken." in said

        set_port(lab, "gpu02", "mlx5_4", "state", "4: ACTIVE")
        assert "1 mended, 0 new, 1 left" in run(lab, "probe", "gpu02", "-o", "@lab").stderr
        assert logins(lab) == {"gpu01": 1, "gpu02": 2, "gpu03": 1, "gpu04": 1, "gpu05": 1}
        run(lab, "probe", "--faulty", "-o", "@lab")
        assert logins(lab) == {"gpu01": 1, "gpu02": 2, "gpu03": 2, "gpu04": 1, "gpu05": 1}
        job = weft("export", "slurm", "--cluster", "@lab", "--account", "bring-up", "--save-plan", "@lab").stdout
        assert "gpu03 (degraded" in job and weft("export", "--cluster", "@lab").stdout == job

        run(lab, "probe", "gpu01", "-l", "denied", "-o", "@lab", status=3)
        set_port(lab, "gpu04", "mlx5_3", "counters/link_downed", "3")
        lab.crash("gpu03")
        run(lab, "probe", "-o", "@lab", status=3)
        assert states() == {"gpu01": "ready", "gpu02": "ready", "gpu03": "unreachable", "gpu04": "ready",
                            "gpu05": "ready"}
        assert weft_json("show", "@lab", status=3)["status"][2]["reasons"] == ["hca-rate-mismatch"]
        history = weft_json("history", "@lab")["history"]
        assert [moment["nodes"]["ready"] for moment in history] == [3, 4, 4, 3, 4]
        assert [(each["node"], each["counter"], each["to"])
                for each in history[-1]["counters"]] == [("gpu04", "link_downed", 3)]


def test_a_fault_that_a_probe_cannot_read_stays_until_it_is_read_or_the_node_is_probed_afresh():
    with Lab([dgx("n1", 1), dgx("n2", 2)]) as lab:
        card = (lab.dir / "n2/sys/class/infiniband/mlx5_0/device").resolve()
        speed = "/" + str((card / "current_link_speed").relative_to(lab.dir / "n2"))
        lab.write("n2", speed, "8.0 GT/s PCIe\n")
        lab.write("n2", "/sys/bus/pci/slots/7/address", card.name.removesuffix(".0") + "\n")
        run(lab, "probe", "n[1-2]", "-F", lab.ssh_config, "-o", "@lab")
        assert "mlx5_0, slot 7, PCI" in weft("repair", "@lab", "--sheet", "-").stdout

        lab.write("n2", speed, "Unknown\n")
        assert "0 mended, 0 new, 1 left" in run(lab, "probe", "--faulty", "-o", "@lab").stderr
        assert states() == {"n1": "ready", "n2": "degraded"}
        assert "n2, not seen again: the latest look did not read `current_link_speed`" in weft("show", "@lab").stdout
        run(lab, "probe", "n2", "--afresh", "-o", "@lab")
        assert states() == {"n1": "ready", "n2": "ready"}


def test_a_machine_under_two_names_is_one_node_and_a_typo_can_be_forgotten():
    with Lab([dgx("n1", 1), dgx("n2", 2)], aliases=3, faults={"typo": "refused"}) as lab:
        run(lab, "probe", "typo", "-F", lab.ssh_config, "-o", "@lab", status=3)
        assert weft_json("clusters") == {"clusters": []}
        assert "h003 is the same machine as h001" in run(lab, "probe", "h[001-003]", "-F", lab.ssh_config, "-o",
                                                         "@lab").stderr
        run(lab, "probe", "h003", "-o", "@lab")
        run(lab, "probe", "typo", "-o", "@lab", status=3)
        weft("repair", "@lab", "--forget", "typo,other", status=2)
        weft("repair", "@lab", "--forget", "typo")
        run(lab, "probe", "-o", "@lab")
        assert list(states()) == ["h001", "h002"]


def test_a_node_measured_slow_is_not_ready_until_it_passes_that_test(tmp_path):
    names = ["n1", "n2", "n3", "n4"]
    with Lab([small_node(name, i + 1) for i, name in enumerate(names)]) as lab:
        wire_rails(lab, names)
        run(lab, "probe", *names, "-F", lab.ssh_config, "-o", "@lab")
        weft("redact", "@lab", "-o", tmp_path / "unused.json")
        user = Tester(lab, names, tmp_path / "unused.json", tmp_path)
        before = states()

        def verify(*options, status):
            done = run(lab, "verify", "--cluster", "@lab", "--yes", "--json", "--nccl-tests", user.tools, *options,
                       status=status)
            return json.loads(done.stdout)
        user.plant("slow-n2-mlx5_1")
        assert verify("--rung", "perftest", status=1)["via"] == "ssh"
        run(lab, "probe", "-o", "@lab")
        (user.state / "slow-n2-mlx5_1").unlink()
        verify("--rung", "mtu", status=0)
        verify("--rung", "perftest", "--nodelist", "n2", status=0)
        shown = weft_json("show", "@lab")["status"]
        assert shown[1]["state"] == "degraded" and "measured-slow" in shown[1]["reasons"]
        assert [entry["measured"] for entry in shown] == [True, False, True, True]
        assert "--exclude=n2" in weft("export", "slurm", "--cluster", "@lab").stdout

        verify("--rung", "perftest", "-o", tmp_path / "elsewhere", status=0)
        (tmp_path / "elsewhere/summary.json").unlink()
        assert states() == before
        assert [item["cause"] for item in weft_json("repair", "@lab")["mended"]] == ["measured-slow"]
