"""The project file, the pre-commit hook, and SARIF for a repository."""
import json
import re
import subprocess
from urllib.parse import unquote

import pytest
import yaml
from repositories import GOOD, TCP, TEMPLATE, VARIED, WAIVER, environment, git, lay_out
from weft_paths import BIN, ROOT, weft, weft_json

MANUAL = [yaml.safe_load(block) for block in
          re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/repositories.md").read_text(), re.DOTALL)]


def found(report, key="findings"):
    return [(finding["rule"], finding["file"]) for finding in report[key]]


def test_it_is_found_upward_and_flags_beat_it(tmp_path):
    lay_out(tmp_path, {".weft.yaml": "cluster: nodes/a.json\nnccl: 2.27\noverrides: [{paths: [old/], nccl: 2.18}]\n",
                       "new/job.sh": GOOD, "old/job.sh": GOOD, "nodes/a.json": weft("demo", "dgx-roce").stdout})

    def verdict(*arguments, cwd=tmp_path):
        report = weft_json("check", *arguments, cwd=cwd, status=None)
        return [finding["message"] for finding in report["findings"]], report["summary"]

    def by_flags(version):
        return verdict("new/job.sh", "--project", "none", "--cluster", "nodes/a.json", "--nccl", version)

    assert verdict("new") == verdict("job.sh", cwd=tmp_path / "new") == by_flags("2.27") != by_flags("2.18")
    assert verdict("old") == verdict("old/job.sh") == by_flags("2.18")
    assert verdict("old", "--nccl", "2.27") == by_flags("2.27")
    assert verdict("new", "--cluster", "demo:infiniband") != by_flags("2.27")
    assert weft("check", "job.sh", cwd=tmp_path / "new", status=None).stdout.startswith("project file: ../.weft.yaml\n")
    git(tmp_path / "new", "init")
    assert "project" not in weft_json("check", "new", cwd=tmp_path)
    assert "do not share" in weft("check", "new", "old", cwd=tmp_path, status=2).stderr


def test_waivers_and_exclusions(tmp_path):
    project = WAIVER + """  - {rule: input-not-understood, paths: ["*.tpl"], reason: rendered elsewhere}
  - {rule: unknown-variable, reason: gone}
exclude: [vendor/]
"""
    lay_out(tmp_path, {".weft.yaml": project, "tcp/job.sh": TCP, "job.sh": TCP, "vendor/job.sh": TCP,
                       "a.tpl": TEMPLATE})
    report = weft_json("check", ".", cwd=tmp_path, status=None)
    assert found(report) == [("rdma-disabled", "job.sh"), ("suppression-unused", ".weft.yaml")]
    assert report["findings"][1]["line"] == 6 and "not understood" not in report["summary"]
    assert found(report, "suppressed") == [("rdma-disabled", "tcp/job.sh"), ("input-not-understood", "a.tpl")]
    assert "waived at .weft.yaml:2: the baseline" in report["suppressed"][0]["evidence"]
    for part in ("tcp", "tcp/job.sh"):
        assert found(weft_json("check", part, "--fix", cwd=tmp_path)) == []
    assert (tmp_path / "tcp/job.sh").read_text() == TCP
    assert found(weft_json("check", "vendor/job.sh", cwd=tmp_path, status=None)) == [("rdma-disabled", "vendor/job.sh")]


@pytest.mark.parametrize("text, said", [
    ("nccl: 2.27\nclustr: a.json\n", ":2: unknown key `clustr`"),
    ("\nnccl: 3.1\n", ":2: `3.1` is not a version of NCCL"),
    ("ucx: 1.18\nucx: 1.19\n", ":2: `ucx` is given twice"),
    ("nccl: [\n", "not valid YAML"),
    ("nccl: 2.27\n---\nnccl: 2.18\n", ":2: a project file is one YAML document"),
    ("overrides:\n  - paths: [a]\n", ":2: an override needs"),
    ("overrides:\n  - nccl: 2.18\n", ":2: `paths` is missing"),
    ("exclude:\n  - ./a\n", ":2: `./a` matches nothing"),
    ("waivers:\n  - rule: rdma-disabled\n", ":2: `reason` is missing"),
    ("waivers:\n  - rule: rdma-disabled\n    reason: ' '\n", ":3: `reason` is empty"),
    ("waivers:\n  - rule: rdma-off\n    reason: a\n", ":2: no rule is named `rdma-off`"),
    ("waivers:\n  - rdma-disabled\n", ":2: expected keys and values"),
    ("\ncluster: none.json\n", ":2: `cluster`: ./none.json: cannot read"),
    ("cluster: '-'\n", ":1: `cluster`: ./-: cannot read"),
    ("cluster: .\n", "is not a plain file"),
])
def test_a_mistake_names_its_line(text, said, tmp_path):
    error = weft("check", ".", cwd=lay_out(tmp_path, {".weft.yaml": text, "job.sh": GOOD}), status=2).stderr
    assert ".weft.yaml:" in error and said in error


def test_the_manuals_project_file_is_taken(tmp_path):
    lay_out(tmp_path, {".weft.yaml": yaml.safe_dump(MANUAL[0]), "benchmarks/tcp-1.sbatch": TCP,
                       "clusters/prod.json": weft("demo", "infiniband").stdout})
    assert found(weft_json("check", ".", cwd=tmp_path), "suppressed") == [("rdma-disabled", "benchmarks/tcp-1.sbatch")]


def test_pre_commit_checks_the_jobs_that_a_change_bears_on(tmp_path):
    hooks = lay_out(tmp_path / "weft", {".pre-commit-hooks.yaml": (ROOT / ".pre-commit-hooks.yaml").read_text()})
    for command in (["init"], ["add", "."], ["commit", "-m", "hooks"]):
        git(hooks, *command)
    config = {"repos": [{**MANUAL[1]["repos"][0], "repo": str(hooks), "rev": git(hooks, "rev-parse", "HEAD").strip()}]}
    folder = lay_out(tmp_path / "repo", {
        ".pre-commit-config.yaml": yaml.safe_dump(config), "old.sh": GOOD.replace("TC=106", "RETRY_CNT=20"),
        "job.sh": GOOD.replace("export NCCL_IB_TC=106", "source env.sh\nexport NCCL_IB_RETRY_CNT=$TRIES"),
        "env.sh": "TRIES=7\n"})
    for command in (["init"], ["add", "."], ["commit", "-m", "jobs"]):
        git(folder, *command)

    def commit_of(files):
        git(lay_out(folder, files), "add", ".")
        env = environment(tmp_path)
        return subprocess.run(["pre-commit", "run"], cwd=folder, capture_output=True, text=True,
                              env={**env, "PATH": f"{BIN}:{env['PATH']}"})

    assert commit_of({"README.md": "words\n", "tool.py": "pass\n"}).returncode == 0
    refused = commit_of({"env.sh": "TRIES=20\n"})
    assert refused.returncode == 1 and "NCCL_IB_RETRY_CNT" in refused.stdout and "old.sh" not in refused.stdout


def text_in(region, text):
    """As the standard counts: lines and code points from 1, after any byte order mark."""
    lines = text.removeprefix("\ufeff").splitlines(keepends=True)
    start, end = (sum(map(len, lines[:region[edge + "Line"] - 1])) + region[edge + "Column"] - 1
                  for edge in ("start", "end"))
    return "".join(lines)[start:end]


def test_sarif_names_files_from_the_top_and_counts_code_points(tmp_path):
    git(lay_out(tmp_path, VARIED), "init")
    run = json.loads(weft("check", "..", "--sarif", cwd=tmp_path / "tcp", status=1).stdout)["runs"][0]
    assert run["columnKind"] == "unicodeCodePoints"
    results = {(result["ruleId"], result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]): result
               for result in run["results"]}
    for uri, column in (("my%20jobs/%C3%A9%231%25.sh", 17), ("mark.env", 1)):
        result, text = results["unknown-variable", uri], VARIED[unquote(uri)]
        region = result["locations"][0]["physicalLocation"]["region"]
        assert region["startColumn"] == column and text_in(region, text) == "NCCL_IB_TIMEOUTT"
        deleted = result["fixes"][0]["artifactChanges"][0]["replacements"][0]["deletedRegion"]
        by_bytes = text.encode()[deleted["byteOffset"]:][:deleted["byteLength"]].decode()
        assert text_in(deleted, text) == by_bytes == "NCCL_IB_TIMEOUTT"
    waived = results["rdma-disabled", "tcp/job.sh"]["suppressions"][0]
    assert (waived["kind"], waived["justification"]) == ("external", "the baseline")
    assert results["unknown-variable", "tcp/comment.sh"]["suppressions"] == [{"kind": "inSource"}]
    assert results["input-not-understood", "chart/templates/env.yaml"]["level"] == "warning"


def test_the_manuals_workflow_fails_and_leaves_a_log_without_the_waived(tmp_path):
    folder = lay_out(tmp_path / "repo", VARIED)
    env = {**environment(tmp_path), "RUNNER_TEMP": str(tmp_path)}
    env["PATH"] = f"{BIN}:{env['PATH']}"
    steps = MANUAL[2]["jobs"]["check"]["steps"]
    assert [subprocess.run(["bash", "-ec", step["run"]], cwd=folder, env=env).returncode
            for step in steps if "run" in step] == [1, 0]
    results = json.loads((folder / steps[-1]["with"]["sarif_file"]).read_text())["runs"][0]["results"]
    assert results and not any("suppressions" in result for result in results)


def test_a_run_is_checked_as_its_project_says(tmp_path):
    job = tmp_path / "job.sbatch"
    job.write_text("#!/bin/bash\n#SBATCH --nodes=2\nexport NCCL_IB_HCA=ibp NCCL_IB_TIMEOUT=99\nsrun python a.py\n")

    def judged(project, *options):
        (tmp_path / ".weft.yaml").write_text("cluster: demo:roce\n" + project)
        verdict = weft_json("run", job, *options, status=1)
        assumes_release = any("`--nccl`" in line for line in verdict["assumptions"])
        return {one["rule"] for one in verdict["findings"] if one["severity"] == "error"}, assumes_release

    assert judged("") == ({"hca-no-match", "value-out-of-range"}, True)
    assert judged("nccl: 2.27\nwaivers: [{rule: hca-no-match, reason: known}]\n") == ({"value-out-of-range"}, False)
    assert judged("", "--nccl", "2.27") == ({"hca-no-match", "value-out-of-range"}, False)
