"""`weft explain`."""
import pytest
from weft_paths import ROOT, weft, weft_json


def sections(name):
    return {section["title"]: section["text"] for section in weft_json("explain", name)["sections"]}


def test_a_variable_has_its_facts_advice_and_rules():
    found = sections("NCCL_IB_RETRY_CNT")
    assert "0 to 7" in found["Facts"] and "three bits" in found["Traps"]
    assert "hca-prefix-overmatch" in sections("NCCL_IB_HCA")["Rules about it"]


@pytest.mark.parametrize("name", ["nccl_ib_tc", "NCCL_IB_TC=106", "$NCCL_IB_TC"])
def test_a_variable_is_found_as_people_write_it(name):
    assert weft("explain", name).stdout.startswith("NCCL_IB_TC (variable)\n")


def test_names_outside_the_manual_are_known_too():
    assert "libfabric" in sections("FI_PROVIDER")["Facts"]
    assert "UCX" in sections("UCX_RNDV_THRESH")["Facts"]
    assert "up to ROCm 7.12" in sections("RCCL_MSCCLPP_ENABLE")["Facts"]


def test_every_rule_and_profile_is_explained():
    topics = weft_json("explain")
    assert len(topics["profiles"]) >= 14 and len(topics["variables"]) > 150
    for kind, title in (("rule", "Why it matters"), ("profile", "Sources")):
        for topic in topics[kind + "s"]:
            explanation = weft_json("explain", topic["name"])
            assert explanation["kind"] == kind and title in [section["title"] for section in explanation["sections"]]


@pytest.mark.parametrize("typed, meant", [
    ("NCCL_IB_HAC", "NCCL_IB_HCA"), ("NCCL_IB_TRAFFIC_CLASS", "NCCL_IB_TC"), ("hca-no-mach", "hca-no-match"),
    ("dgx_roce", "dgx-roce"), ("lumi", "lumi-slingshot"), ("FI_PROVIDR", "FI_PROVIDER")])
def test_a_near_miss_is_answered_with_the_name(typed, meant):
    assert f"did you mean `{meant}`?" in weft("explain", typed, status=2).stderr


def test_the_rule_reference_is_current():
    assert (ROOT / "docs/rules.md").read_text() == weft("explain", "--rules-markdown").stdout, \
        "run: weft explain --rules-markdown > docs/rules.md"
