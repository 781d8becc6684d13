"""Faults from the field: import each case's nodes, then check its job, as a user would."""
import json
import shutil

import pytest
from weft_paths import SHARED, weft, weft_json

pytestmark = pytest.mark.shared
CASES = sorted(path.parent for path in SHARED.glob("cases/*/expect.json") if "check" in json.loads(path.read_text()))


def alarms(report):
    return {rule for finding in report["findings"] if finding["severity"] != "note"
            for rule in (finding["rule"], *finding["consequences"])}


def prepare(case, folder):
    """Returns the arguments of `weft check`, with the job file copied into `folder`."""
    weft("import", *sorted(case.glob("node-*.txt")), "-o", folder / "cluster.json")
    (job,) = [*case.glob("job.*"), *case.glob("nccl.conf")]
    version = json.loads((case / "expect.json").read_text())["nccl"]
    return [shutil.copyfile(job, folder / job.name), "--cluster", folder / "cluster.json", "--nccl", version]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_expected_rules_are_reported(case, tmp_path):
    expected = json.loads((case / "expect.json").read_text())["check"]
    report = weft_json("check", *prepare(case, tmp_path), status=None)
    found = alarms(report)
    for wanted in expected["must"]:
        assert found & set(wanted if isinstance(wanted, list) else [wanted]), report["findings"]
    assert not found & set(expected["must_not"]), report["findings"]
    assert not (expected["clean"] and found), report["findings"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_fix_leaves_the_file_clean_of_its_finding(case, tmp_path):
    arguments = prepare(case, tmp_path)
    before = arguments[0].read_bytes()
    fixable = {finding["rule"] for finding in weft_json("check", *arguments, status=None)["findings"]
               if finding["severity"] != "note" and finding.get("fix", {}).get("edits")}
    weft("check", "--fix", *arguments, status=None)
    assert not fixable & alarms(weft_json("check", *arguments, status=None))
    assert (arguments[0].read_bytes() != before) == bool(fixable)
