"""The architecture's one rule: a folder includes only the rows below its own."""
import re

from weft_paths import ROOT

ROWS = ["app", "ui", "tasks", "report", "store", "run", "verify learn", "export", "launch", "profile",
        "assess repository", "rules collect", "predict import", "resolve probe logs", "fabric jobfile snapshot remote",
        "catalog", "model", "base"]
ROW_OF = {folder: row for row, folders in enumerate(ROWS) for folder in folders.split()}


def sources(folder):
    return [path for path in (ROOT / folder).rglob("*") if path.suffix in (".cpp", ".h")]


def test_no_folder_of_core_includes_its_own_row_or_one_above():
    wrong = []
    for path in sources("core"):
        own = path.relative_to(ROOT / "core").parts[0]
        for other in re.findall(r'^#include "(\w+)/', path.read_text(), re.MULTILINE):
            if other != own and ROW_OF.get(other, 0) <= ROW_OF[own]:
                wrong.append(f"{path.relative_to(ROOT)} includes {other}/")
    assert not wrong


def test_core_and_the_command_line_have_no_qt():
    assert not [path for path in sources("core") + sources("app/cli") if "#include <Q" in path.read_text()]
