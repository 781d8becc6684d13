"""Faults from the field: import each case's nodes, then check its job or read its log, as a user would."""
import json
import shutil

import pytest
from weft_paths import DATA, weft, weft_json


def cases_with(key):
    return sorted(path.parent for path in DATA.glob("cases/*/expect.json") if key in json.loads(path.read_text()))


CASES = cases_with("check")
LOGS = cases_with("log")


def alarms(report):
    return {rule for finding in report["findings"] if finding["severity"] != "note"
            for rule in (finding["rule"], *finding["consequences"])}


def prepare(case, folder):
    """Returns the arguments of `weft check`, with the job file copied into `folder`."""
    weft("import", *sorted(case.glob("node-*.txt")), "-o", folder / "cluster.json")
    (job,) = [*case.glob("job.*"), *case.glob("nccl.conf")]
    version = json.loads((case / "expect.json").read_text())["nccl"]
    return [shutil.copyfile(job, folder / job.name), "--cluster", folder / "cluster.json", "--nccl", version]


def assert_expected(report, case, key):
    expected = json.loads((case / "expect.json").read_text())[key]
    found = alarms(report)
    for wanted in expected["must"]:
        assert found & set(wanted if isinstance(wanted, list) else [wanted]), report["findings"]
    assert not found & set(expected["must_not"]), report["findings"]
    assert not (expected["clean"] and found), report["findings"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_expected_rules_are_reported(case, tmp_path):
    assert_expected(weft_json("check", *prepare(case, tmp_path), status=None), case, "check")


@pytest.mark.parametrize("case", LOGS, ids=lambda case: case.name)
def test_a_log_alone_shows_the_expected_rules(case):
    assert_expected(weft_json("log", case / "nccl.log", status=None), case, "log")


@pytest.mark.parametrize("case", sorted(set(CASES) & set(LOGS)), ids=lambda case: case.name)
def test_the_job_and_the_nodes_take_nothing_from_what_a_log_shows(case, tmp_path):
    job, _, cluster, *_ = prepare(case, tmp_path)
    assert_expected(weft_json("log", case / "nccl.log", "--job", job, "--cluster", cluster, status=None), case, "log")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_fix_leaves_the_file_clean_of_its_finding(case, tmp_path):
    arguments = prepare(case, tmp_path)
    before = arguments[0].read_bytes()
    fixable = {finding["rule"] for finding in weft_json("check", *arguments, status=None)["findings"]
               if finding["severity"] != "note" and finding.get("fix", {}).get("edits")}
    weft("check", "--fix", *arguments, status=None)
    assert not fixable & alarms(weft_json("check", *arguments, status=None))
    assert (arguments[0].read_bytes() != before) == bool(fixable)
