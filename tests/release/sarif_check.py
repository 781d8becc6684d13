"""Run by sarif-schema.sh, which fetches the schema."""
import json
import os
from pathlib import Path

import jsonschema
import pytest
from repositories import VARIED, lay_out
from weft_paths import DATA, weft

SCHEMA = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_text(encoding="utf-8-sig"))
VALIDATOR = jsonschema.Draft7Validator(SCHEMA, format_checker=jsonschema.FormatChecker())


def log_of(folder, *arguments):
    return json.loads(weft("check", "--sarif", *arguments, cwd=folder, status=None).stdout)


@pytest.mark.parametrize("arguments", [
    ["."], ["tcp/job.sh"], ["chart"], ["--changed", "mark.env"], ["--cluster", "demo:roce"], [".", "--project", "none"],
    [DATA / "cases"], [DATA / "cases", "--cluster", "demo:infiniband"]], ids=str)
def test_the_log_is_valid(arguments, tmp_path):
    VALIDATOR.validate(log_of(lay_out(tmp_path, VARIED), *arguments))


def test_a_wrong_log_is_caught(tmp_path):
    log = log_of(lay_out(tmp_path, VARIED), ".")
    log["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"]["startColumn"] = 0
    assert not VALIDATOR.is_valid(log)
