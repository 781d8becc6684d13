"""The design of a fabric is inferred, its exceptions are found, and nothing else is."""
import json
import random

import pytest
from ibfabric import RAILS, Cable, Fabric
from weft_paths import SHARED, weft, weft_json
from wiring import alarms, bare_nodes, causes, imported, verdict

UNIT_1 = [f"gpu0{n}" for n in range(1, 9)]


def generated(dice, leaf_of, hosts, rails):
    """Each leaf has the same uplinks, and its hosts' cables in any order."""
    names = [f"gpu{n + 1:02}" for n in range(hosts)]
    ends = {}
    for number, name in enumerate(names):
        for rail, leaf in enumerate(leaf_of(number)):
            ends.setdefault(f"leaf-{leaf}", []).append((name, RAILS[rail]))
    cables = [Cable(end, (leaf, str(port + 1))) for leaf, own in ends.items()
              for port, end in enumerate(dice.sample(own, len(own)))]
    spines = [f"spine-{n}" for n in range(dice.choice([1, 2, 4]) if len(ends) > 1 else 0)]
    uplinks = dice.choice([4, 6, 8]) if spines else 0
    for place, leaf in enumerate(ends):
        cables += [Cable((leaf, str(200 + up)), (spines[(up + place) % len(spines)], str(place * uplinks + up + 1)))
                   for up in range(uplinks)]
    return Fabric(names, [*ends, *spines], cables, RAILS[:rails])


def sound_fabric(design, dice):
    hosts, rails, size = dice.randint(12, 24), dice.choice([2, 4, 8]), dice.randint(3, 8)
    return generated(dice, {
        "rail-optimised": lambda n: [f"{n // size}-{rail}" for rail in range(rails)],
        "top of rack": lambda n: [n // size] * rails,
        "filled in order": lambda n: [(n * rails + rail) // (size * 3 + 1) for rail in range(rails)],
        "two rails to a leaf": lambda n: [f"{n // size}-{rail // 2}" for rail in range(rails)],
        "round robin": lambda n: [(n * rails + rail) % (rails + 1) for rail in range(rails)],
        "any leaf": lambda n: [dice.randrange(size + 2) for _ in range(rails)],
        "any order": lambda n: dice.sample(range(rails), rails),
        "single switch": lambda n: [0] * rails,
    }[design], hosts, rails)


@pytest.mark.parametrize("design", ["rail-optimised", "top of rack", "filled in order", "two rails to a leaf",
                                    "round robin", "any leaf", "any order", "single switch"])
def test_a_sound_fabric_draws_no_alarm_whole_or_in_part(design, tmp_path):
    for seed in range(8):
        dice = random.Random(f"{design} {seed}")
        text = sound_fabric(design, dice).scan()
        records, lines = text.split("\n\n"), text.splitlines(keepends=True)
        gap = dice.randrange(2, len(lines))
        part = [text[:dice.randrange(300, len(text))], "\n\n".join(records[:1] + records[2::2]),
                "".join(lines[:gap] + ["...\n"] + lines[gap + 30:]), "".join(lines[:3] + lines[4::3])][seed % 4]
        assert causes(imported(tmp_path, text)) == [], seed
        assert causes(imported(tmp_path, part)) == [], seed


@pytest.mark.parametrize("seed", range(12))
def test_each_planted_fault_is_one_finding(seed, tmp_path):
    dice = random.Random(seed)
    fabric = Fabric.rail_optimised(units=3, hosts_per_unit=8)
    swapper, first, second = (f"gpu{unit * 8 + dice.randint(1, 8):02}" for unit in range(3))
    one, other, third, fourth = dice.sample(range(8), 4)
    fabric.swap_cables((swapper, RAILS[one]), (swapper, RAILS[other]))
    fabric.swap_cables((first, RAILS[third]), (second, RAILS[dice.choice([third, fourth])]))
    fabric.cable((f"leaf-1-{one}", str(dice.randint(33, 40)))).link = dice.choice(["1xHDR", "2xHDR", "4xEDR"])
    fabric.cables.remove(fabric.cable((f"leaf-1-{other}", str(dice.randint(33, 40)))))
    assert causes(imported(tmp_path, fabric.scan())) == [
        ("cable-misplaced", [first, second]), ("rails-swapped", [swapper]), ("switch-link-degraded", UNIT_1),
        ("switch-uplinks-uneven", UNIT_1)]


def fix_of(finding):
    return finding["fix"]["text"]


def test_a_lone_cable_and_an_uplink_in_the_wrong_switch_say_where_to_go(tmp_path):
    fabric = Fabric.rail_optimised(units=2, hosts_per_unit=8)
    fabric.cable(("gpu02", "mlx5_4")).b = ("leaf-2-2", "20")
    fabric.cable(("leaf-2-0", "33")).b = ("spine-2", "70")
    assert [fix_of(one) for one in alarms(imported(tmp_path, fabric.scan()))] == [
        "move the cable in `leaf-2-2` port 20 to a free port of `leaf-1-2`",
        "move the cable in `spine-2` port 70 to a free port of `spine-1`"]


def test_a_smaller_unit_and_older_switches_are_a_design(tmp_path):
    fabric = Fabric.rail_optimised(units=3, hosts_per_unit=8)
    fabric.cables = [cable for cable in fabric.cables if cable.a[0] not in ("gpu21", "gpu22", "gpu23", "gpu24")
                     and not (cable.a[0].startswith("leaf-3") and int(cable.a[1]) > 36)]
    for cable in fabric.cables:
        if "leaf-2" in cable.a[0] + cable.b[0]:
            cable.link = "4xEDR"
    assert causes(imported(tmp_path, fabric.scan())) == []


@pytest.mark.parametrize("is_slow, link, message", [
    (lambda a, b: a[0] == "leaf-2-1" and int(a[1]) < 38, "4xEDR", "5 links of `leaf-2-1` came up with EDR, not HDR"),
    (lambda a, b: a[0] == "leaf-2-1", "2xHDR", "8 links of `leaf-2-1` came up with 2 lanes, not 4 lanes"),
    (lambda a, b: b[0] == "spine-2", "4xEDR", "48 links of `spine-2` came up with EDR, not HDR"),
    (lambda a, b: b[0] == "leaf-2-1", "4xEDR", "8 links of `leaf-2-1` came up with EDR, not HDR")])
def test_a_switch_with_mostly_slow_links_is_one_finding(is_slow, link, message, tmp_path):
    fabric = Fabric.rail_optimised(units=3, hosts_per_unit=8)
    for cable in fabric.cables:
        if is_slow(cable.a, cable.b):
            cable.link = link
    assert [one["message"] for one in alarms(imported(tmp_path, fabric.scan()))] == [message]


@pytest.mark.parametrize("is_missing", [lambda a, b: int(a[1]) > 33, lambda a, b: int(a[1]) > 36,
                                        lambda a, b: b[0] == "spine-2"])
def test_a_whole_unit_that_lacks_uplinks_is_no_design(is_missing, tmp_path):
    fabric = Fabric.rail_optimised(units=3, hosts_per_unit=8)
    fabric.cables = [one for one in fabric.cables if not (one.a[0].startswith("leaf-1") and is_missing(one.a, one.b))]
    assert causes(imported(tmp_path, fabric.scan())) == [("switch-uplinks-uneven", UNIT_1)] * 8


def test_an_uplink_in_another_leaf_is_named(tmp_path):
    fabric = Fabric.rail_optimised(units=3, hosts_per_unit=8)
    fabric.cable(("leaf-2-1", "33")).b = ("leaf-1-2", "50")
    assert [fix_of(one) for one in alarms(imported(tmp_path, fabric.scan()))] == [
        "move the cable in `leaf-1-2` port 50 to a free port of `spine-1`"]


def test_a_scan_that_is_cut_short_says_so(tmp_path):
    text = Fabric.rail_optimised(units=2, hosts_per_unit=8).scan()
    assert "switch-uplinks-uneven" in [one["rule"] for one in verdict(imported(tmp_path, text[:9000]))["unchecked"]]


@pytest.mark.shared
def test_the_real_superpod(tmp_path):
    found = alarms(imported(tmp_path, (SHARED / "public/ibnetdiscover/superpod.txt").read_text()))
    short = {one["message"].split("`")[1][-5:] for one in found if one["rule"] == "switch-uplinks-uneven"}
    assert short == {"01-01", "01-02", "04-02", "01-03", "02-03", "02-04", "04-04", "01-05", "02-06", "01-07",
                     "03-07", "01-08"}
    swapped, absent = (one for one in found if one["rule"] != "switch-uplinks-uneven")
    assert (swapped["rule"], [name[-6:] for name in swapped["nodes"]]) == ("rails-swapped", ["08-c01"])
    assert absent["message"] == "unit 1 has no leaf for `HCA-5`, which the other units have"


def test_the_faults_of_the_demo_reach_the_status_the_sheet_and_a_job(tmp_path):
    unit_3 = [f"gpu{n}" for n in range(17, 25)]
    assert causes("demo:superpod") == [("cable-misplaced", ["gpu08", "gpu09"]), ("rails-swapped", ["gpu03"]),
                                       ("switch-link-degraded", unit_3), ("switch-uplinks-uneven", unit_3)]
    status = weft_json("show", "demo:superpod", status=None)["status"]
    assert [one["node"] for one in status if one["state"] == "degraded"] == ["gpu03", "gpu08", "gpu09", *unit_3]
    assert "6 faults on 11 nodes, from 4 causes" in weft("repair", "demo:superpod", status=None).stdout
    weft("repair", "demo:superpod", "--sheet", tmp_path / "sheet.html", status=None)
    sheet = (tmp_path / "sheet.html").read_text()
    assert sheet.count("clean and reseat") == 1 and "exchange the cables in" in sheet
    job = "#!/bin/bash\n#SBATCH --nodelist=gpu[01-04]\nsrun python train.py\n"
    found = weft_json("check", "-", "--cluster", "demo:superpod", input=job, status=None)["findings"]
    assert {"rails-swapped"} == {one["rule"] for one in found} & {rule for rule, _ in causes("demo:superpod")}


def plan_of(fabric, separator=","):
    rows = [["Cabling, hall 2"], ["Source", "Source Port", "Length", "Destination", "Destination Port"]]
    rows += [[*cable.a, '"3,5 m"', *cable.b] for cable in fabric.cables]
    return "\ufeff" + "".join(separator.join(row) + "\r\n" for row in rows)


@pytest.mark.parametrize("separator", ",;\t")
def test_a_plan_shows_what_the_design_cannot_and_one_cause_stays_one_finding(separator, tmp_path):
    fabric = Fabric.rail_optimised(units=2, hosts_per_unit=8)
    plan = plan_of(fabric, separator)
    fabric.swap_cables(("gpu03", "mlx5_3"), ("gpu03", "mlx5_4"))
    fabric.swap_cables(("gpu11", "mlx5_0"), ("gpu12", "mlx5_0"))
    fabric.cables.remove(fabric.cable(("leaf-1-5", "34")))
    assert causes(imported(tmp_path, fabric.scan(), plan)) == [
        ("cable-misplaced", ["gpu11", "gpu12"]), ("rails-swapped", ["gpu03"]), ("switch-uplinks-uneven", UNIT_1)]


@pytest.mark.parametrize("text", ["Host,Interface,Switch,Port\ngpu01,mlx5_0,leaf-1,12.0\n",
                                  "```\nto_port,from,to,from_port\n12,gpu01,leaf-1,mlx5_0\n```\n"])
def test_the_columns_of_a_plan_go_by_their_headings(text, tmp_path):
    assert json.loads(imported(tmp_path, text).read_text())["cabling_plan"] == [
        {"from": "gpu01", "from_port": "mlx5_0", "to": "leaf-1", "to_port": "12"}]


def test_a_leaf_with_more_hosts_is_short_of_an_uplink_while_it_has_a_port_for_it(tmp_path):
    fabric = Fabric.rail_optimised(units=2, hosts_per_unit=8)
    fabric.cables.remove(fabric.cable(("leaf-1-0", "34")))
    fabric.hosts += ["store1", "store2"]
    fabric.cables.append(Cable(("store1", "mlx5_0"), ("leaf-1-0", "20")))
    assert causes(imported(tmp_path, fabric.scan())) == []
    fabric.switches.append("management")
    fabric.cables.append(Cable(("leaf-2-0", "20"), ("management", "1")))
    fabric.cables.append(Cable(("store2", "mlx5_0"), ("management", "2")))
    assert causes(imported(tmp_path, fabric.scan())) == [("switch-uplinks-uneven", UNIT_1)]


def test_a_plan_outranks_the_design_and_strange_names_are_not_judged(tmp_path):
    fabric = Fabric.rail_optimised(units=2, hosts_per_unit=8)
    fabric.swap_cables(("gpu03", "mlx5_3"), ("gpu03", "mlx5_4"))
    cluster = imported(tmp_path, fabric.scan(), plan_of(fabric) + "gpu01,mlx5_0,,elsewhere,1\n")
    assert causes(cluster) == [] and "has 1 row" in json.dumps(verdict(cluster)["unchecked"])


def test_a_later_scan_replaces_the_earlier_and_diff_shows_what_moved(tmp_path):
    fabric = Fabric.rail_optimised(units=2, hosts_per_unit=8)
    weft("import", imported(tmp_path, bare_nodes(16), fabric.scan()), "-o", "@lab")
    fabric.cable(("gpu02", "mlx5_4")).b = ("leaf-2-2", "20")
    weft("import", "-", "-o", "@lab", input=fabric.scan())
    shown = weft("diff", "@lab~1", "@lab", status=None).stdout
    assert "leaf-1-2 port 2" in shown and "leaf-2-2 port 20" in shown and shown.count("cable") == 1
    weft("import", "-", "-o", "@lab", input=json.dumps(bare_nodes(16)))
    assert causes("@lab") == [("cable-misplaced", ["gpu02"])]


def test_redaction_hides_switches_and_keeps_the_findings(tmp_path):
    fabric = Fabric.rail_optimised(units=2, hosts_per_unit=8)
    plan = plan_of(fabric)
    fabric.swap_cables(("gpu03", "mlx5_3"), ("gpu03", "mlx5_4"))
    cluster = imported(tmp_path, bare_nodes(8), fabric.scan(), plan)
    weft("redact", cluster, "-o", tmp_path / "r.json")
    assert causes(tmp_path / "r.json") == [("rails-swapped", ["node03"])]
    for text in ((tmp_path / "r.json").read_text(), weft("report", cluster, "--redact", "-o", "-", status=None).stdout):
        assert not [word for word in ("leaf-1", "spine-1", "gpu03", "gpu12", "fc6a:1c03") if word in text]


def neighbours(node, frame=9216, pfc="08"):
    lines = [f"ops@{node['name']}:~$ lldpctl -f keyvalue"]
    for rail, hca in enumerate(node["hcas"][:4]):
        tlv = "unknown-tlvs.unknown-tlv"
        facts = {"via": "LLDP", "chassis.mac": f"02:00:00:00:00:0{rail}", "chassis.name": "sonic",
                 "chassis.Bridge.enabled": "on", "port.ifname": f"swp{node['name'][-1]}",
                 "port.mfs": frame if rail == 1 else 9216, f"{tlv}.oui": "00,80,C2", f"{tlv}.subtype": 11,
                 tlv: f"08,{pfc if rail == 2 else '08'}"}
        lines += [f"lldp.{hca['ports'][0]['netdev']}.{key}={value}" for key, value in facts.items()]
    return "\n".join(lines) + "\n"


def test_a_switch_that_is_set_otherwise_than_its_nodes(tmp_path):
    cluster = json.loads(weft("demo", "roce").stdout)
    names = [node["name"] for node in cluster["nodes"]]
    sound = imported(tmp_path, cluster, *map(neighbours, cluster["nodes"]))
    assert causes(sound) == [] and len(json.loads(sound.read_text())["switches"]) == 4
    odd = imported(tmp_path, cluster, *(neighbours(node, 1522, "10") for node in cluster["nodes"]))
    assert causes(odd) == [("switch-mtu-too-small", names), ("switch-pfc-mismatch", names)]
    weft("import", odd, "-o", "@lab")
    weft("import", "-", "-o", "@lab", input=json.dumps(cluster))
    assert causes("@lab") == causes(odd)
