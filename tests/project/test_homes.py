"""Each decision has one home. docs/architecture.md lists them."""
import re
from collections import Counter

import pytest
from weft_paths import ROOT, weft_json

SOURCES = {str(path.relative_to(ROOT)): path.read_text() for folder in ("core", "ui", "app")
           for path in (ROOT / folder).rglob("*") if path.suffix in (".cpp", ".h")}
PAGES = {page.name: page.read_text() for page in (ROOT / "docs").glob("*.md")}


@pytest.mark.parametrize("pattern, searched, home", [
    (r"mayFollow|causations|codeMentions|rule\.starts_with|\.texts", "core/rules/", ()),
    (r'hasText\((finding|cause|effect|root)[.a-z]*\.message|\.effect == "', "core/", ()),
    (r"judgeTestRuns\(", "", "core/rules/"),
    (r"(atLeast|before)\([12], [0-9]|Version\{[12], ", "core/", ("core/catalog/", "core/model/Version.")),
    (r'"(10de|1002|15b3|1d0f|17db|14e4|1dd8)"', "core/", "core/catalog/"),
    (r"[^A-Za-z](judge|surveyFabric)\(", ("ui/", "app/", "core/report/"), ()),
    (r'"--allow-run-as-root"|--kill-on-bad-exit=1|/opt/nccl-tests', "core/", "core/launch/"),
    (r"ofstream|fopen\(|O_CREAT|O_TRUNC|QSaveFile|QFile\b|(fs|filesystem)::(rename|copy|resize)|std::rename|"
     r"\.save\((?!&|path, then)|toFile\(|setFileName\(|save_file\(", "",
     ("core/base/Replacement.", "core/base/Spool.", "core/remote/KnownHosts.", "core/store/SavedCluster.",
      "core/learn/Progress.")),
    (r"base/Replacement\.h", "", "core/base/"),
    (r"writeRecord\(", "", ("core/base/", "core/verify/", "core/store/", "core/learn/Progress.",
                            "core/tasks/LearnFolder.", "core/assess/Standard.", "core/run/JobRun.")),
    (r"(?<!told\()(?<![?:] )\b(writeFile|saveCluster|savePlan|editFiles)\(", "app/cli/", ()),
    (r"xff\\xfe|<zlib\.h>|<utf8\.h>", "", "core/base/"),
    (r"\n(\S*[Jj]son|Table) \w+\(|remote/Process|<html", "core/tasks/", ())])
def test_a_decision_is_made_only_in_its_home(pattern, searched, home):
    assert [name for name, text in SOURCES.items()
            if name.startswith(searched) and not name.startswith(home) and re.search(pattern, text)] == []


def test_each_rule_id_is_written_once():
    literals = Counter(re.findall(r'"([a-z0-9]+(?:-[a-z0-9]+)+)"', "".join(SOURCES.values())))
    ids = [rule["name"] for rule in weft_json("explain")["rules"]]
    assert {name: literals[name] for name in ids if literals[name] != 1} == {}


def test_tasks_only_compose_and_files_stay_small():
    lines = {name: text.count("\n") for name, text in SOURCES.items()}
    assert sum(count for name, count in lines.items() if name.startswith("core/tasks/")) < 2300
    assert {name: count for name, count in lines.items() if count > 450} == {}


@pytest.mark.parametrize("pattern, pages", [
    (r"^\| (Exit )?[Ss]tatus \||\b[Ee]xits? (with|status is|code is) \d", {"reference.md"}),
    (r"^#+ .*(been tested|are tested|is checked)|^\| Part \| (Tested a|A)gainst", {"evidence.md"})])
def test_the_manual_tells_a_thing_once(pattern, pages):
    assert {name for name, text in PAGES.items() if re.search(pattern, text, re.MULTILINE)} == pages
