"""What an export makes of uneven, faulty and partly seen clusters."""
import pytest
from exports import (KUBERNETES, Ranks, code_of, container_process, demo, export, pod_templates, prose_of, save,
                     settings)
from weft_paths import weft, weft_json


def real(name):
    return demo(name) | {"synthetic": False}


def two_racks():
    def node(name, address):
        mapped = "0000:0000:0000:0000:0000:ffff:" + bytes(map(int, address.split("."))).hex(":", 2)
        gids = [{"index": 2 * i + v2, "gid": gid, "type": "RoCE v2" if v2 else "IB/RoCE v1", "netdev": "eth2"}
                for i, gid in enumerate(["fe80:0000:0000:0000:0e42:a1ff:fe5b:10a4", mapped]) for v2 in (0, 1)]
        return {"name": name, "netdevs": [{"name": "eth2", "up": True, "addrs": [f"{address}/24"]}],
                "hcas": [{"name": "mlx5_0",
                          "ports": [{"port": 1, "state": "ACTIVE", "link_layer": "Ethernet", "gids": gids}]}]}
    return {"format": "weft-snapshot", "version": 1, "nodes": [node("a", "10.20.3.5"), node("b", "10.20.4.5")]}


def test_the_gid_index_is_set_only_where_nccl_needs_it(tmp_path):
    cluster = save(tmp_path, two_racks())
    assert settings("--cluster", cluster, "--nccl", "2.18")["NCCL_IB_GID_INDEX"] == "3"
    assert "NCCL_IB_GID_INDEX" not in settings("--cluster", cluster, "--nccl", "2.21")
    assert "Right for NCCL 2.21 and later; no version was given" in prose_of(export("env", "--cluster", cluster))
    assert "Right for NCCL 2.18 and later" in prose_of(export("env", "--cluster", cluster, "--nccl", "2.18"))


def test_an_export_with_an_error_is_written_only_by_force(tmp_path):
    file = tmp_path / "env.sh"
    command = ("export", "env", "--cluster", save(tmp_path, two_racks()), "--set", "NCCL_IB_GID_INDEX=1", "-o", file)
    assert "gid-not-routable" in weft(*command, status=1).stderr and not file.exists()
    weft(*command, "--force", status=1)
    assert "export NCCL_IB_GID_INDEX=1" in file.read_text()


def test_without_nodes_an_old_nccl_must_be_told_the_index():
    assert "`gid-index`" in weft("export", "env", "--profile", "roce", "--nccl", "2.20", status=1).stderr
    assert settings("--profile", "roce", "--nccl", "2.20", "--answer", "gid-index=5")["NCCL_IB_GID_INDEX"] == "5"
    text = export("env", "--profile", "roce")
    assert "Open question `hcas`" in prose_of(text) and "NCCL_IB_HCA" not in code_of(text)


def uneven():
    snapshot = real("roce")
    snapshot["nodes"][1]["hcas"][0]["name"] = "mlx5_10"
    snapshot["nodes"][2]["netdevs"][-1]["name"] = snapshot["nodes"][2]["hcas"][-1]["ports"][0]["netdev"] = "bond0"
    for hca in snapshot["nodes"][3]["hcas"]:
        for gid in hca["ports"][0]["gids"][2:]:
            gid["index"] += 2
    return snapshot


@pytest.mark.parametrize("target", ("env", "slurm", "docker", *KUBERNETES))
def test_each_node_of_an_uneven_cluster_gets_its_own_values(target, tmp_path):
    ranks = Ranks(tmp_path)
    text = export(target, "--cluster", save(tmp_path, uneven()), "--nccl", "2.20", "--no-preflight",
                  command=[ranks.record])
    usual = "=mlx5_0,mlx5_1,mlx5_2,mlx5_3"
    for node, expected in {"gpu01": (usual, "eno1np0", "3"), "gpu02": ("=mlx5_1,mlx5_2,mlx5_3,mlx5_10", "eno1np0", "3"),
                           "gpu03": (usual, "bond0", "3"), "gpu04": (usual, "eno1np0", "5")}.items():
        ranks.install("hostname", f"echo {node}")
        (rank,) = ranks.run(target, text, node=node)
        assert (rank["NCCL_IB_HCA"], rank["NCCL_SOCKET_IFNAME"], rank["NCCL_IB_GID_INDEX"]) == expected


@pytest.mark.parametrize("target", ("env", "slurm", "docker", *KUBERNETES))
def test_an_inherited_gid_index_does_not_replace_nccls_own_choice(target, tmp_path):
    snapshot = real("roce")
    for hca in snapshot["nodes"][3]["hcas"]:
        gids = hca["ports"][0]["gids"]
        gids += [gid | {"index": gid["index"] + 2} for gid in gids[2:]]
        for gid in gids[2:4]:
            gid["gid"] = "0000:0000:0000:0000:0000:ffff:a9fe:0105"
    ranks = Ranks(tmp_path)
    # These two start a rank with an empty environment, so the index comes in as the image's would.
    for program in ("docker", "mpirun"):
        stand_in = ranks.bin / program
        stand_in.write_text(stand_in.read_text().replace("env -i", "env -i NCCL_IB_GID_INDEX=1"))
    mixed = save(tmp_path, snapshot)
    for cluster, node, expected in [("demo:roce", "gpu01", None), (mixed, "gpu01", None), (mixed, "gpu04", "5")]:
        ranks.install("hostname", f"echo {node}")
        text = export(target, "--cluster", cluster, "--no-preflight", command=[ranks.record])
        (rank,) = ranks.run(target, text, node=node, NCCL_IB_GID_INDEX="1")
        assert rank.get("NCCL_IB_GID_INDEX") == expected


def test_the_gid_index_is_unset_only_where_the_plan_relies_on_nccls_choice():
    for options in (["demo:roce", "--nccl", "2.20"], ["demo:roce", "--set", "NCCL_IB_GID_INDEX=3"], ["demo:infiniband"],
                    ["demo:gcp-roce"]):
        assert "unset NCCL_IB_GID_INDEX" not in export("env", "--cluster", *options)
    assert "should have no NCCL_IB_GID_INDEX" in prose_of(export("nccl-conf", "--cluster", "demo:roce"))


def test_one_nccl_conf_cannot_serve_an_uneven_cluster(tmp_path):
    cluster = save(tmp_path, uneven())
    assert "differs between nodes" in weft("export", "nccl-conf", "--cluster", cluster, status=1).stderr
    assert "NCCL_SOCKET_IFNAME=bond0" in export("nccl-conf", "--cluster", cluster, "--nodelist", "gpu03")


def test_nodes_that_cannot_work_are_named_and_left_out():
    done = weft("export", "slurm", "--cluster", "demo:dgx-faults")
    (excluded,) = [line for line in done.stdout.splitlines() if line.startswith("#SBATCH --exclude=")]
    assert "03" in excluded and "12" in excluded and "10" not in excluded
    for said in (done.stderr, prose_of(done.stdout)):
        assert "dgx03 (rail `mlx5_4` is down)" in said and "dgx12 (rail `mlx5_10` has no routable" in said
    assert "dgx10 (its rails have" in weft("export", "slurm", "--cluster", "demo:dgx-faults", "--nccl", "2.18").stderr
    (pod,) = pod_templates(export("jobset", "--cluster", "demo:dgx-faults"))
    affinity = pod["spec"]["affinity"]["nodeAffinity"]
    (term,) = affinity["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"]
    (rule,) = term["matchExpressions"]
    assert rule["operator"] == "NotIn" and {"dgx03", "dgx12"} <= set(rule["values"])


def test_it_is_refused_when_no_node_can_work():
    done = weft("export", "slurm", "--cluster", "demo:dgx-faults", "--nodelist", "dgx03", status=1)
    assert done.stdout == "" and "rail `mlx5_4` is down" in done.stderr
    assert "is InfiniBand, not RoCE" in weft("export", "env", "--cluster", "demo:infiniband", "--profile", "roce",
                                             status=1).stderr
    weft("export", "slurm", "--cluster", "demo:dgx-faults", "--nodelist", "dgx[02-03]", "--nodes", "2", status=1)


def test_the_probed_nodes_are_pinned_unless_they_are_a_sample(tmp_path):
    cluster = save(tmp_path, real("roce"))
    whole = export("slurm", "--cluster", cluster)
    assert "#SBATCH --nodes=4\n#SBATCH --nodelist=gpu[01-04]\n" in whole and "not checked against any node" not in whole
    sample = export("slurm", "--cluster", cluster, "--nodes", "64")
    assert "--nodes=64" in sample and "--nodelist" not in sample and "no host is pinned" in prose_of(sample)
    assert "nodeAffinity" not in export("indexed-job", "--cluster", cluster, "--nodes", "64")


def test_a_node_that_did_not_answer_is_named_and_gives_status_3(tmp_path):
    cluster = save(tmp_path, real("roce") | {"unreachable": [{"name": "gpu05", "reason": "timed out"}]})
    text = export("slurm", "--cluster", cluster, "--nodes", "2", status=3)
    assert "#SBATCH --exclude=gpu05" in text and "gpu05 (did not answer" in prose_of(text)
    weft("recommend", cluster, status=3)


def test_a_silent_node_is_excluded_by_the_name_that_the_scheduler_knows(tmp_path):
    snapshot = real("roce")
    last = snapshot["nodes"].pop() | {"name": "10.0.0.4"}
    snapshot["unreachable"] = [{"name": name, "reason": "timed out"} for name in ("gpu05", "my-alias")]
    snapshot["unreachable"].append({"name": "10.0.0.4", "reason": "timed out", "last": last})
    text = export("slurm", "--cluster", save(tmp_path, snapshot), status=3)
    assert "--nodes=3\n#SBATCH --nodelist=gpu[01-03]\n#SBATCH --exclude=gpu[04-05]\n" in text


def test_a_machine_under_two_names_counts_once(tmp_path):
    snapshot = real("roce")
    snapshot["nodes"].append(snapshot["nodes"][0] | {"name": "10.0.0.1"})
    text = export("slurm", "--cluster", save(tmp_path, snapshot))
    assert "--nodes=4\n#SBATCH --nodelist=gpu[01-04]\n" in text and "on 4 nodes: gpu[01-04]" in prose_of(text)


def test_degraded_nodes_are_flagged_unless_the_plan_leaves_them_out():
    options = ("--cluster", "demo:dgx-faults")
    assert "Kept despite a fault: dgx06 (degraded" in prose_of(export("slurm", *options))
    text = export("slurm", *options, "--answer", "leave-out=degraded")
    assert "--nodes=10\n#SBATCH --exclude=dgx[03,06-07,12-13,15]\n" in text
    assert "Left out: dgx06 (degraded: " in prose_of(text) and "Kept despite" not in text
    assert "expected degraded" in weft("export", "slurm", *options, "--answer", "leave-out=ready", status=2).stderr


def test_faults_of_nodes_on_which_the_job_cannot_land_are_not_told():
    held = weft("export", "slurm", "--cluster", "demo:superpod", "--nodes", "8")
    assert "--nodelist=gpu[25-32]" in held.stdout
    assert "Kept despite" not in held.stdout and "warning" not in held.stderr
    assert "rails-swapped" in weft("export", "slurm", "--cluster", "demo:superpod").stderr


def test_a_ring_is_refused_on_a_release_that_cannot_route_it():
    options = ("export", "env", "--profile", "roce", "--answer", "ring=yes", "--nccl")
    assert "needs NCCL 2.30.7" in weft(*options, "2.27", status=1).stderr
    assert "NCCL_IB_SUBNET_AWARE_ROUTING=1" in weft(*options, "2.30.7").stdout


def test_a_stored_answer_that_does_not_apply_is_no_error(tmp_path):
    env = {"XDG_DATA_HOME": str(tmp_path)}
    weft("import", save(tmp_path, real("infiniband")), "-o", "@lab", env=env)
    text = export("slurm", "--cluster", "@lab", "--account", "physics", "--save-plan", "@lab", env=env)
    (plan,) = tmp_path.rglob("plan.yaml")
    plan.write_text(plan.read_text().replace("answers:\n", 'answers:\n  traffic-class: "106"\n  queue: "batch"\n'))
    assert weft("export", "--cluster", "@lab", env=env).stdout == text
    weft("verify", "--cluster", "@lab", "--dry-run", env=env)
    weft("export", "--cluster", "@lab", "--answer", "traffic-class=106", env=env, status=2)


def test_resources_and_networks_come_from_the_cluster_and_are_checked_on_every_node(tmp_path):
    snapshot = real("coreweave-roce")
    for node in snapshot["nodes"]:
        node["allocatable"] = {"nvidia.com/gpu": "4", "rdma/rails": "63"}
    del snapshot["nodes"][2]["allocatable"]["rdma/rails"]
    cluster = save(tmp_path, snapshot)
    text = export("indexed-job", "--cluster", cluster, "--profile", "roce")
    (pod,) = pod_templates(text)
    assert pod["spec"]["containers"][0]["resources"]["limits"] == {"nvidia.com/gpu": 4, "rdma/rails": 1}
    assert len(pod["metadata"]["annotations"]["k8s.v1.cni.cncf.io/networks"].split(",")) == 16
    assert "gb300-03 (offers 0 of `rdma/rails`" in prose_of(text) and "Unchecked" not in text
    done = weft("export", "pod", "--cluster", cluster, "--image", "x", "--answer", "networks=typo", status=1)
    assert "no NetworkAttachmentDefinition `typo`" in done.stderr


def test_the_gid_index_of_a_probed_pod_is_not_taken_for_the_next_ones(tmp_path):
    snapshot = two_racks()
    for node in snapshot["nodes"]:
        node |= {"seen": {"in": "pod"}, "scheduler_name": node["name"]}
        node["netdevs"].insert(0, {"name": "eth0", "up": True, "addrs": ["10.244.0.9/24"], "default_route": True})
        gids = node["hcas"][0]["ports"][0]["gids"]
        gids += [gid | {"index": gid["index"] + 4} for gid in gids]
        for gid in gids[:4]:
            gid["netdev"] = "hosts-own"
    text = export("pod", "--cluster", save(tmp_path, snapshot), "--nccl", "2.18", "--answer", "networks=rail",
                  "--answer", "rdma-resource=rdma/rail")
    argv, env = container_process(pod_templates(text)[0]["spec"]["containers"][0], "a")
    assert "NCCL_IB_GID_INDEX" not in env and "NCCL_IB_GID_INDEX=$(own_gid_index " in argv[2]


def test_a_vendors_prefix_is_replaced_where_it_takes_too_much(tmp_path):
    snapshot = demo("coreweave-ib")
    for node in snapshot["nodes"]:
        node["hcas"][-1]["name"] = "ibp241s0"
    cluster = save(tmp_path, snapshot)
    assert settings("--cluster", cluster)["NCCL_IB_HCA"] == "=" + ",".join(f"ibp{i}" for i in range(8))
    assert "NCCL_IB_HCA=ibp" in [d["usual"] for d in weft_json("recommend", cluster)["profiles"][0]["departures"]]


def test_virtual_functions_seen_in_a_pod_are_not_named(tmp_path):
    snapshot = two_racks()
    for node in snapshot["nodes"]:
        node["seen"] = {"in": "pod"}
        node["netdevs"].insert(0, {"name": "eth0", "up": True, "addrs": ["10.244.0.9/24"], "default_route": True})
        node["hcas"][0]["virtual_function"] = True
    text = export("pod", "--cluster", save(tmp_path, snapshot), "--answer", "networks=rail",
                  "--answer", "rdma-resource=example.com/vf")
    assert "mlx5_0" not in text and "example.com/vf: 1" in text


def pasted(tmp_path, *texts):
    for number, text in enumerate(texts):
        (tmp_path / f"n{number}.txt").write_text(text)
    weft("import", *sorted(tmp_path.glob("n*.txt")), "-o", tmp_path / "pasted.json")
    return tmp_path / "pasted.json"


def rail_paste(device, *interfaces):
    return "".join([f"$ rdma link\nlink {device}/1 state ACTIVE physical_state LINK_UP netdev fabric0\n$ ip -br addr\n",
                    "lo UNKNOWN 127.0.0.1/8\n", *(line + "\n" for line in interfaces)])


@pytest.mark.parametrize("device, index", [("mlx5_0", "1"), ("ionic_0", "0")])
def test_without_gid_tables_the_maker_gives_the_index_of_a_link_local_rail(tmp_path, device, index):
    found = settings("--cluster", pasted(tmp_path, rail_paste(device, "eth0 UP 10.1.0.5/24", "fabric0 UP fe80::5/64")))
    assert (found["NCCL_IB_GID_INDEX"], found["NCCL_CROSS_NIC"]) == (index, "0")


def test_an_interface_that_the_facts_leave_open_is_asked_for(tmp_path):
    interfaces = ("eno1 UP 10.1.0.5/24", "eno2 UP 10.2.0.5/24", "fabric0 UP 10.9.0.5/24")
    cluster = pasted(tmp_path, rail_paste("mlx5_0", *interfaces))
    said = weft("export", "env", "--cluster", cluster, status=1).stderr
    assert "`eno1` and `eno2`" in said and "`ip route`" in said
    assert settings("--cluster", cluster, "--answer", "interface=eno2")["NCCL_SOCKET_IFNAME"] == "eno2"
