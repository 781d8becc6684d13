"""Each rule has one record, and no logic reads Weft's own sentences."""
import re

import pytest
from weft_paths import ROOT


def sources(*folders):
    return {path: path.read_text() for folder in folders for path in (ROOT / folder).rglob("*")
            if path.suffix in (".cpp", ".h")}


def test_each_rule_id_is_written_once_and_its_rule_is_in_the_table():
    code = "".join(sources("core", "ui", "app").values())
    defined = re.findall(r'const Rule rules::\w+\{\s*\.text =\s*\{\s*"([\w-]+)"', code)
    assert sorted(defined) == re.findall(r"^## ([\w-]+)$", (ROOT / "docs/rules.md").read_text(), re.MULTILINE)
    assert not [rule for rule in defined if code.count(f'"{rule}"') != 1]


@pytest.mark.parametrize("pattern", [
    r"mayFollow|causations|rule\.starts_with",
    r'hasText\((finding|cause|effect|root)[.a-z]*\.message|\.effect == "',
])
def test_no_logic_reads_a_rules_name_or_words(pattern):
    assert not [path for path, text in sources("core").items() if re.search(pattern, text)]


def test_only_the_diagnosis_judges_test_runs():
    callers = [path.name for path, text in sources("core", "ui", "app").items() if "judgeTestRuns(" in text]
    assert sorted(callers) == ["Bandwidth.cpp", "Bandwidth.h", "Diagnose.cpp"]
