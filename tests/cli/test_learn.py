"""`weft learn`: labs in a folder, a teacher's own, drills, lessons and progress."""
import json
import re
import shutil
from pathlib import Path

import pytest
from weft_paths import ROOT, weft, weft_json


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("XDG_STATE_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def record(lab):
    return weft_json("learn", "show", lab)


def name_the_cause(folder):
    """As someone who knows it, at no cost to this learner."""
    right = weft_json("learn", "solution", folder, env={"XDG_STATE_HOME": str(Path.home() / "teacher")})["cause"]
    assert weft("learn", "cause", right, folder).stdout.startswith("Right")


def manuals_lab():
    return re.search(r"```yaml\n(.*?)```", (ROOT / "docs/learning.md").read_text(), re.DOTALL)[1]


def teachers_folder(tmp_path, text, name="class"):
    folder = tmp_path / name
    folder.mkdir(parents=True)
    (folder / "10-our-fabric.yaml").write_bytes(text.encode())
    return folder


def test_the_course_is_listed_in_order():
    course = weft_json("learn")
    assert [lab["number"] for lab in course["labs"]] == list(range(1, len(course["labs"]) + 1))
    assert len(course["labs"]) >= 16 and course["labs"][0]["id"] == "silent-tcp"
    assert len(course["lessons"]) == 5 and not course["problems"]
    assert "did you mean `cross-rack-hang`?" in weft("learn", "start", "cross-rack", status=2).stderr


def test_a_lab_from_start_to_pass_with_the_commands_that_it_prints(tmp_path):
    brief = weft("learn", "start", "cross-rack-hang").stdout
    folder = tmp_path / "cross-rack-hang"
    check = next(line.split()[1:] for line in brief.splitlines() if line.startswith("  weft check"))
    said = weft("learn", "grade", cwd=folder, status=1).stdout
    assert "nothing has been changed" in said and "still stalls" in said and "What is the cause?" in said
    assert "gid-not-routable" not in said
    name_the_cause(folder)
    assert "gid-not-routable" in weft(*check, cwd=folder, status=1).stdout
    assert "Hint 2" not in weft("learn", "hint", cwd=folder).stdout
    assert "Hint 2" in weft("learn", "hint", folder).stdout

    edit(folder / "train.sbatch", "head=", "export NCCL_IB_GID_INDEX=1\nhead=")
    grade = weft_json("learn", "grade", folder, status=1)
    assert "link-local" in grade["remark"] and grade["objections"][0]["rule"] == "gid-not-routable"
    assert record("cross-rack-hang")["status"] == "started"

    edit(folder / "train.sbatch", "export NCCL_IB_GID_INDEX=1", "source gid.sh")
    (folder / "gid.sh").write_text("export NCCL_IB_GID_INDEX=3\n")
    assert weft("learn", "grade", folder).stdout.startswith("Passed")
    assert [record("cross-rack-hang")[key] for key in ("status", "attempts", "hints_taken")] == ["passed", 3, 2]


@pytest.mark.parametrize("number", range(1, 27))
def test_weft_does_not_pass_a_lab_for_the_learner(tmp_path, number):
    lab = weft_json("learn", "start", number, "lab")
    before = (tmp_path / "lab" / lab["job"]).read_text()
    fix = ["check", lab["job"], "--cluster", "cluster.json", "--nccl", lab["nccl"], "--fix"]
    assert "weft learn reveal" in weft(*fix, cwd="lab", status=2).stderr
    assert (tmp_path / "lab" / lab["job"]).read_text() == before
    weft("learn", "reveal", "lab")
    assert weft(*fix, cwd="lab", status=None).returncode != 2
    assert not weft_json("learn", "grade", "lab", status=1)["cause_named"]
    assert record(lab["id"])["hints_taken"] == 1


def test_only_facts_are_told_of_a_labs_files_until_the_cause_is_named(tmp_path):
    weft("learn", "start", "dead-rail", "lab")
    (tmp_path / "link.json").symlink_to("lab/cluster.json")
    for command in ("check lab/train.sbatch", "check --cluster=link.json", "log lab", "repair lab/cluster.json",
                    "predict lab/cluster.json", "recommend lab/cluster.json", "export env --cluster lab/cluster.json",
                    "report lab/cluster.json -o report.html"):
        assert "`weft learn cause lab` lists" in weft(*command.split(), status=2).stderr
    for options in ([], ["--json"], ["--node", "gpu05"]):
        shown = weft("show", "lab/cluster.json", *options).stdout
        assert "200" in shown
        assert not re.search("hca-|X broken|state.: .broken|degraded|Fault|too little|!200|unlike", shown)
    name_the_cause("lab")
    assert "hca-port-down" in weft("show", "lab/cluster.json").stdout


@pytest.mark.parametrize("lab, node, fact", [("acs-after-update", "ws01", r"PCIe ACS +on"),
                                             ("mixed-plugins", "h100-03", r"nccl.conf +NCCL_NET_PLUGIN=none"),
                                             ("through-host-memory", "gpu01", r"DMA-BUF +not offered"),
                                             ("small-packets", "gpu03", r"ens3np0 +up +1500"),
                                             ("shifted-gid-table", "dgx03", r"3 +fd00:5::")])
def test_a_fault_of_the_nodes_can_be_read_off_their_facts(lab, node, fact):
    weft("learn", "start", lab, "lab")
    assert re.search(fact, weft("show", "lab/cluster.json", "--node", node).stdout)


def test_a_wrong_cause_costs_the_clean_pass():
    for lab, wrong in (("acs-after-update", ["e"]), ("small-packets", [])):
        weft("learn", "start", lab)
        for letter in wrong:
            assert "That is not it" in weft("learn", "cause", letter, lab, status=1).stdout
        assert [cause["letter"] for cause in weft_json("learn", "cause", lab)["causes"] if cause["ruled_out"]] == wrong
        weft("learn", "do", "mtu-ens3np0" if lab == "small-packets" else "acs-off", lab)
        assert "the symptom is gone" in weft("learn", "grade", lab, status=1).stdout
        name_the_cause(lab)
        assert ("It took 1 wrong cause" if wrong else "A clean pass") in weft("learn", "grade", lab).stdout
    assert "2 of 30 labs passed, 1 cleanly" in weft("learn").stdout
    assert "from `a` to `e`" in weft("learn", "cause", "z", "small-packets", status=2).stderr


def test_a_lab_and_a_folder_of_version_1_still_ask_for_the_cause(tmp_path):
    shutil.copytree(ROOT / "tests/data/stored/1/labs", "class")
    weft("learn", "start", "slow-link", "lab", "--labs", "class")
    (tmp_path / "lab/lab.json").write_text(json.dumps(
        {"format": "weft-lab-folder", "version": 1, "lab": "slow-link", "actions": ["recable"], "labs": "class"}))
    grade = weft_json("learn", "grade", "lab", status=1)
    assert grade["mended"] and len({cause["text"] for cause in grade["causes"]}) == 5
    name_the_cause("lab")
    assert weft_json("learn", "grade", "lab")["clean"]


def test_what_one_of_a_teachers_solutions_does_is_no_crippling(tmp_path):
    another = '  - {actions: [recable], edit: {"srun python": "srun python launch.py"}}\nnear_misses:'
    folder = teachers_folder(tmp_path, manuals_lab().replace("near_misses:", another))
    assert not weft_json("learn", "--labs", folder)["problems"]


def test_an_action_changes_the_nodes_and_editing_the_snapshot_does_not(tmp_path):
    weft("learn", "start", "acs-after-update", "lab")
    name_the_cause("lab")
    weft("demo", "pcie", "-o", "lab/cluster.json")
    weft("learn", "grade", "lab", status=1)
    weft("learn", "do", "acs-off", "lab")
    weft("check", "--cluster", "lab/cluster.json")
    weft("learn", "grade", "lab")
    weft("learn", "undo", "acs-off", "lab")
    assert "acs-enabled" in weft("check", "--cluster", "lab/cluster.json", status=1).stdout
    assert "`acs-off`" in weft("learn", "do", "pray", "lab", status=2).stderr


def test_concluding_that_nothing_is_broken_is_right_only_where_it_is_true():
    weft("learn", "start", "sharp-error-line")
    weft("learn", "grade", "sharp-error-line", status=1)
    assert "nothing was broken" in weft("learn", "grade", "sharp-error-line", "--nothing-broken").stdout
    weft("learn", "start", "1")
    assert "there is a fault to find" in weft("learn", "grade", "silent-tcp", "--nothing-broken", status=1).stdout


def test_starting_a_lab_overwrites_nobodys_work(tmp_path):
    weft("learn", "start", "silent-tcp", "lab")
    (tmp_path / "lab/train.sbatch").write_text("mine")
    weft("learn", "start", "silent-tcp", "lab")
    assert "holds the lab `silent-tcp`" in weft("learn", "start", "dead-rail", "lab", status=2).stderr
    assert "is not empty" in weft("learn", "start", "dead-rail", ".", status=2).stderr
    assert (tmp_path / "lab/train.sbatch").read_text() == "mine"


def test_a_finding_leads_to_its_lab():
    assert weft_json("explain", "gid-not-routable")["labs"][0]["id"] == "cross-rack-hang"
    assert "weft learn start cross-rack-hang" in weft("explain", "gid-not-routable").stdout


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_the_manuals_own_lab_loads_and_is_graded_without_naming_its_folder_again(tmp_path, saved):
    folder = teachers_folder(tmp_path, saved(manuals_lab()))
    assert weft_json("learn", "--labs", folder)["labs"][-1]["id"] == "our-fabric"
    weft("learn", "start", "our-fabric", "--labs", "class")
    weft("learn", "grade", cwd="our-fabric", status=1)
    weft("learn", "do", "recable", cwd="our-fabric")
    name_the_cause("our-fabric")
    weft("learn", "grade", cwd="our-fabric")


def test_labs_beside_the_users_profiles_load_unasked_and_may_use_a_snapshot(tmp_path):
    folder = teachers_folder(tmp_path, """title: Ours
rules: rdma-disabled
symptom: Slow.
cluster: {snapshot: nodes.json}
job: {name: job.env, text: "NCCL_IB_DISABLE=1\\nNCCL_IB_HCA=ibp\\n"}
solutions: [{edit: {"DISABLE=1": "DISABLE=0"}}]
""", ".config/weft/labs")
    weft("demo", "coreweave-ib", "-o", folder / "nodes.json")
    weft("learn", "start", "our-fabric")
    edit(tmp_path / "our-fabric/job.env", "NCCL_IB_DISABLE=1\n", "")
    name_the_cause("our-fabric")
    weft("learn", "grade", "our-fabric")


@pytest.mark.parametrize("old, new, cause", [
    ("hints:", "hnts:", "unknown key `hnts`"),
    ("rules: [hca-rate-mismatch]", "rules: [slow]", "there is no rule `slow`"),
    ("signs: The jobs still run at half speed.", "signs: {gdr-off: Slow.}", "not among the lab's `rules`"),
    ("nccl: 2.27.7", "nccl: newest", "not a version of NCCL"),
    ("lesson: rails", "lesson: rail", "there is no lesson"),
    ("  demo: infiniband", "  demo: ours", "no demo cluster is named `ours`"),
    ("    gpu03: {mlx5_4: {rate: 200}}", "    gpu09: {mlx5_4: {rate: 200}}", "no node `gpu09`"),
    ("    gpu03: {mlx5_4: {rate: 200}}", "    gpu03: {mlx5_44: {rate: 200}}", "no device `mlx5_44`"),
    ("    gpu03: {mlx5_4: {rate: 200}}", "    gpu03: {mlx5_4: {rate: slow}}", "not a whole number"),
    ("    gpu03: {mlx5_4: {rate: 200}}", "    gpu03: {acs: maybe}", "not one of"),
    ("  name: train.sbatch", "  name: ../train.sbatch", "without a folder"),
    ("  - actions: [recable]", "  - actions: [cable]", "not among the lab's `actions`"),
    ("  - actions: [recable]", "  - edit: {eno1: eno1}", "this solution leaves `hca-rate-mismatch`"),
    ("  - edit: {\"mlx5_4,\": \"\"}", "  - edit: {mlx5_99: x}", "the job does not hold `mlx5_99`"),
    ("  - edit: {\"mlx5_4,\": \"\"}", "  - actions: [recable]", "this near miss passes"),
    ("  demo: infiniband", "  demo: a: b", "not valid YAML")])
def test_a_teachers_mistake_is_reported_at_its_line_and_the_rest_still_load(tmp_path, old, new, cause):
    lines = manuals_lab().splitlines()
    line = lines.index(old) + 1
    lines[line - 1] = new
    done = weft("learn", "--labs", teachers_folder(tmp_path, "\n".join(lines)), status=2)
    assert f"10-our-fabric.yaml:{line}: " in done.stderr and cause in done.stderr
    assert "silent-tcp" in done.stdout and "our-fabric" not in done.stdout


def test_a_missing_folder_and_a_taken_id_are_errors(tmp_path):
    assert "nowhere: cannot read" in weft("learn", "--labs", "nowhere", status=2).stderr
    (tmp_path / "silent-tcp.yaml").write_text(manuals_lab())
    assert "already the id of a built-in lab" in weft("learn", "--labs", ".", status=2).stderr


def test_a_drill_asks_what_its_sheet_shows_and_keeps_the_score():
    questions = weft_json("learn", "drill", "--seed", "class 7", "--count", 5)["questions"]
    assert len({question["topic"] for question in questions}) == 5
    answers = [", ".join(question["answer"]) or "none" for question in questions]
    answers[3] = "what?\n999"
    said = weft("learn", "drill", "--seed", "class 7", input="\n".join(answers) + "\nq\n").stdout
    assert said.count("Right.") == 4 and "Please answer with a number" in said and said.endswith("4 of 5 right.\n")
    assert {drill["id"]: drill["right"] for drill in weft_json("learn")["drills"]} == \
        {"gid": 1, "nics": 1, "interface": 1, "dscp": 0, "network": 1, "ucx": 0}
    sheet = weft("learn", "drill", "--seed", "class 7", "--sheet").stdout
    assert questions[0]["prompt"] in sheet and "The answer" not in sheet.split("\nAnswers\n")[0]


def test_a_lesson_has_its_picture_and_is_remembered():
    assert "| router |" in weft("learn", "lesson", "gids").stdout
    assert [lesson["id"] for lesson in weft_json("learn", "lesson")["lessons"] if lesson["read"]] == ["gids"]


def test_damaged_progress_is_reported_and_kept(tmp_path):
    weft("learn", "start", "sharp-error-line")
    progress = tmp_path / ".local/state/weft/progress.json"
    assert json.loads(progress.read_text())["version"] == 1
    damaged = progress.read_text()[:70]
    progress.write_text(damaged)
    done = weft("learn", "grade", "sharp-error-line", "--nothing-broken")
    assert "Passed" in done.stdout and re.search(r"progress.json:\d+: the progress file is damaged", done.stderr)
    assert progress.read_text() == damaged
    kept = weft_json("learn", "reset")["kept_as"]
    assert (tmp_path / kept).read_text() == damaged and not weft("learn").stderr


@pytest.mark.parametrize("words", [["start"], ["grade"], ["drill", "other"], ["drill", "--count", "0"], ["--seed", "1"],
                                   ["lesson", "other"], ["begin", "1"], ["reset", "now"], ["0"]])
def test_bad_usage_is_refused(words):
    assert weft("learn", *words, status=2).stderr.startswith("weft: ")
