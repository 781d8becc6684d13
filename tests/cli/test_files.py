"""What all commands do with the files that they are given."""
import pytest
from weft_paths import weft

PLAN = "format: weft-plan\nversion: 1\ntarget: env\nprofile: roce\n"


@pytest.fixture
def folder(tmp_path):
    weft("demo", "roce", "-o", tmp_path / "c.json")
    (tmp_path / "plan.yaml").write_text(PLAN)
    return tmp_path


@pytest.mark.parametrize("command, complaint", [
    ("redact c.json -o ./c.json", "would be overwritten"),
    ("report c.json -o c.json", "would be overwritten"),
    ("show c.json --svg c.json", "would be overwritten"),
    ("export env --cluster c.json -o c.json", "would be overwritten"),
    ("export env --cluster c.json --save-plan c.json", "would be overwritten"),
    ("export --plan plan.yaml -o plan.yaml", "would be overwritten"),
    ("export --plan plan.yaml -o job --save-plan job", "a file each"),
    ("redact c.json -o public --names ./public", "a file each"),
    ("report c.json --redact -o public --names ./public", "a file each"),
    ("redact c.json --names -", "standard output"),
    ("check - --cluster -", "only once"),
    ("predict - --job -", "only once"),
    ("diff - -", "only once"),
])
def test_a_file_with_two_uses_is_refused_and_nothing_is_written(folder, command, complaint):
    before = {file: file.read_bytes() for file in folder.iterdir()}
    assert complaint in weft(*command.split(), cwd=folder, status=2).stderr
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_a_plan_may_be_saved_over_itself(folder):
    weft("export", "--plan", "plan.yaml", "--nccl", "2.27", "--save-plan", "plan.yaml", cwd=folder)
    assert "2.27" in (folder / "plan.yaml").read_text()


def test_a_file_name_in_an_error_stays_text(tmp_path):
    assert "a\\x1b[2Jb: cannot read" in weft("show", "a\x1b[2Jb", cwd=tmp_path, status=2).stderr
