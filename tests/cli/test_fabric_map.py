"""The fabric's picture and paths on the command line and in the report, and `verify` among switches."""
import json
import re
from xml.etree import ElementTree

import pytest
from exports import save
from lab import Lab
from measuring import RAILS, Tester, small_node, wire_rails
from switched import nodes_in_units, with_switches
from weft_paths import WEFT, weft, weft_json


def words_in(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_paths_are_told_and_lit(tmp_path):
    cluster = save(tmp_path, nodes_in_units(3, 3, spines=[[0, 1], [0, 1]]))
    assert "1 switch apart on 8 rails" in weft("fabric", cluster, "--between", "gpu[01-02]").stdout
    far = ("fabric", cluster, "--between", "gpu01,gpu04", "--rail", "mlx5_3")
    assert "leaf-1-1, 1 of 2 switches, leaf-2-1" in weft(*far).stdout
    cables = [weft(*words, "--svg", "-").stdout.count('fill="none"') for words in (far[:2], far)]
    assert cables == [0, 6]


def test_json_has_the_design_its_faults_and_what_is_chosen(tmp_path):
    seen = weft_json("fabric", "demo:superpod")
    assert (seen["state"], seen["design"], len(seen["units"])) == ("faulty", "rail-optimised", 4)
    swapped, = (fault for fault in seen["faults"] if fault["rule"] == "rails-swapped")
    assert swapped["cables"][0] == {
        "from": {"node": "gpu03", "port": "mlx5_3"}, "to": {"switch": "leaf-1-2", "port": "3"},
        "belongs": {"switch": "leaf-1-1", "port": "3"}}
    assert "cables" not in seen
    cluster = nodes_in_units(3, 3, spines=[[0, 1], [0, 1]])
    far = weft_json("fabric", save(tmp_path, cluster), "--between", "gpu01,gpu04", "--rail", "mlx5_3")
    assert (far["state"], far["faults"], len(far["cables"])) == ("sound", [], 6)
    assert far["paths"] == [{"rail": "mlx5_3", "switches": 3}]
    cluster["unreachable"] = [{"name": "gpu09", "reason": "timed out"}]
    assert weft_json("fabric", save(tmp_path, cluster), status=3)["state"] == "unknown"


@pytest.mark.parametrize("options", [("--between", "gpu01"), ("--node", "nobody"), ("--rail", "mlx5_99"),
                                     ("--switch", "none"), ("--json", "--svg", "-"),
                                     ("--switch", "spine-1", "--node", "gpu01")])
def test_a_wrong_choice_is_refused(tmp_path, options):
    weft("fabric", save(tmp_path, nodes_in_units(3, 3)), *options, status=2)


def test_what_was_not_seen_is_not_called_sound(tmp_path):
    cluster = nodes_in_units(3, 3)
    assert "No fault in the cabling." in weft("fabric", save(tmp_path, cluster)).stdout
    cluster["unreachable"] = [{"name": "gpu09", "reason": "timed out"}]
    said = weft("fabric", save(tmp_path, cluster), status=3).stdout
    assert "No cable was seen of gpu09" in said and "in the part of the cabling that was seen" in said
    assert "no switch was seen" in weft("fabric", "demo:roce", status=2).stderr
    assert "the cabling was not checked" in weft("report", "demo:roce", "-o", "-").stdout


def test_names_stay_text_and_a_redacted_report_has_none(tmp_path):
    cluster = json.loads(json.dumps(nodes_in_units(3, 3)).replace("spine-1", "<b>&hall7"))
    assert "<b>&hall7" in words_in(weft("fabric", save(tmp_path, cluster), "--svg", "-").stdout)
    for options, named in (((), True), (("--redact",), False)):
        page = weft("report", save(tmp_path, cluster), *options, "-o", "-", status=None).stdout
        assert "Switches and cables" in page and "<b>" not in page
        assert ("hall7" in page, "gpu[01-03]" in page) == (named, named)


@pytest.mark.lab
def test_verify_blames_the_leaf_that_slow_pairs_share_and_the_picture_shows_it(tmp_path):
    names = [f"n{i}" for i in range(1, 7)]
    with Lab([small_node(name, i + 1) for i, name in enumerate(names)]) as lab:
        wire_rails(lab, names)
        snapshot = tmp_path / "cluster.json"
        lab.run([WEFT, "probe", *names, "-F", lab.ssh_config, "-o", snapshot], check=True)
        units = [names[unit::3] for unit in range(3)]
        save(tmp_path, with_switches(json.loads(snapshot.read_text()), units, rails=list(RAILS)))
        user = Tester(lab, names, snapshot, tmp_path)
        user.plant("slow-n2-mlx5_1", "slow-n5-mlx5_1")
        run = user.run("verify", "--rung", "perftest", status=1)
    conclusion, = run.rungs["perftest"]["conclusions"]
    assert conclusion.startswith("n[2,5], `mlx5_1`: is slow for every node of the leaf `leaf-2-1`")
    assert run.excluded == []
    for test in run.rungs["perftest"]["measurements"]:
        assert test["crosses_leaves"] == (sorted(test["nodes"]) not in units)
    figures = words_in(weft("fabric", snapshot, "--measured", run.folder, "--svg", "-").stdout)
    assert figures.count("96") == 1 and figures.count("385") >= 8
    leaves = {one["name"]: one for one in weft_json("fabric", snapshot, "--measured", run.folder)["switches"]}
    assert leaves["leaf-2-1"]["measured"]["down"]["standing"] == "slow"
    assert re.search(r"to its nodes: slow, 96", weft("fabric", snapshot, "--measured", run.folder,
                                                     "--switch", "leaf-2-1").stdout)
