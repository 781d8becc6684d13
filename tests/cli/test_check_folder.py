"""`weft check DIR`: which files it finds, what it makes of each, and which it reads together."""
import os
import random

import pytest
from exports import demo, save
from repositories import GOOD, TCP, TEMPLATE, TYPO, environment, git, lay_out
from weft_paths import weft, weft_json

POD = """apiVersion: v1
kind: Pod
metadata: {name: train}
spec:
  hostNetwork: true
  containers:
    - name: main
      securityContext: {privileged: true}
      resources: {limits: {nvidia.com/gpu: 8}}
      volumeMounts: [{name: shm, mountPath: /dev/shm}]
      envFrom: [{configMapRef: {name: fabric}}]
"""
MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: fabric}\ndata:\n  NCCL_IB_TC: '106'\n"
TCP_MAP = MAP.replace("NCCL_IB_TC: '106'", "NCCL_IB_DISABLE: '1'")
SOURCING = "#!/bin/bash\n#SBATCH --nodes=2\nsource env.sh\nsrun python train.py\n"


def check(folder, *arguments, status=None):
    return weft_json("check", ".", *arguments, cwd=folder, env=environment(folder.parent), status=status)


def fates(report):
    return {file["file"]: file["fate"] for file in report["files"]}


def places(report, rule):
    return [finding["file"] for finding in report["findings"] if finding["rule"] == rule]


def unread(report):
    return [entry["reason"] for entry in report["unchecked"] if "was not read" in entry["reason"]]


HARMLESS = {
    "build.sh": "#!/bin/sh\nNCCL_HOME=/opt make\npython setup.py build\n",
    "broken-build.sh": "#!/bin/sh\nif true\n",
    "Dockerfile": "FROM debian\nENV NCCL_VERSION=2.27.7\nRUN make\n",
    ".github/workflows/ci.yml": "on: push\njobs: {a: {steps: [{run: torchrun test.py}]}}\n",
    "chart/Chart.yaml": "name: chart\n",
    "chart/values.yaml": "replicas: 2 # or set NCCL_DEBUG\n",
    "chart/templates/service.yaml": "kind: Service\nmetadata: {name: {{ .Release.Name }}}\n",
    "web.yaml": "kind: Pod\nmetadata: {name: web}\nspec: {containers: [{name: web, image: nginx}]}\n",
    "train.py": "print(os.environ['NCCL_DEBUG'] == 'INFO', 'try with NCCL_DEBUG=INFO')\n",
    "README.md": "```\n" + TCP + "```\n",
    "weights.bin": b"\0\1NCCL_IB_DISABLE=1",
    "empty.sh": "",
    "nodes.json": '{"format":"weft-snapshot","nodes":[{"env":{"NCCL_DEBUG":"INFO"}}]}',
}
NOT_UNDERSTOOD = {
    "chart/templates/env.yaml": TEMPLATE,
    "chart/templates/pod.yaml": POD.replace("train", "{{ .Release.Name }}"),
    "chart/prod.yaml": "env:\n  NCCL_IB_DISABLE: 1\n",
    "broken.sbatch": "#!/bin/bash\n#SBATCH --nodes=2\nif true\n",
    "broken.yaml": POD + "  ]\n",
    "job.sbatch.j2": GOOD.replace("2", "{{ nodes }}"),
    "launch.py": "os.environ['NCCL_IB_DISABLE'] = '1'\n",
    "Makefile": "export NCCL_IB_DISABLE=1\n",
    "wide.sh": TCP.encode("utf-16"),
    "nul.sh": TCP + "\0",
    "long.sh": TCP + "#" * (4 << 20),
    "overlay/patch.yaml": POD,
}


def test_files_that_are_no_jobs_draw_nothing(tmp_path):
    report = check(lay_out(tmp_path, {**HARMLESS, "job.sh": GOOD, "bin/submit": GOOD}), status=0)
    assert fates(report) == {**dict.fromkeys(HARMLESS, "harmless"), "job.sh": "judged", "bin/submit": "judged"}
    assert report["findings"] == []


def test_what_holds_settings_is_listed_and_stops_no_other(tmp_path):
    lay_out(tmp_path, {**HARMLESS, **NOT_UNDERSTOOD, "job.sh": GOOD,
                       "overlay/kustomization.yaml": "patches: [{path: patch.yaml}]\n"})
    found = fates(check(tmp_path, status=4))
    assert {name for name, fate in found.items() if fate == "not-understood"} == set(NOT_UNDERSTOOD)
    assert found["job.sh"] == "judged"


def test_a_folder_with_no_job_is_no_pass(tmp_path):
    assert "no job" in check(tmp_path, status=4)["summary"]
    assert "no job" in check(lay_out(tmp_path, HARMLESS), status=4)["summary"]
    check(tmp_path, "--strict", status=1)
    weft("check", tmp_path, tmp_path / "missing", status=2)


def test_links_and_pipes_are_not_followed_far(tmp_path):
    folder = lay_out(tmp_path / "repo", {"job.sh": TCP})
    lay_out(tmp_path, {"outside.sh": TCP})
    for name, target in {"loop": ".", "a": "b", "b": "a", "twin.sh": "job.sh", "out.sh": "../outside.sh"}.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.sh")
    report = check(folder)
    assert places(report, "rdma-disabled") == ["job.sh"]
    assert fates(report) == {**dict.fromkeys(["loop", "a", "b", "twin.sh", "pipe.sh"], "harmless"),
                             "job.sh": "judged", "out.sh": "not-given"}


@pytest.mark.parametrize("seed", [*range(6), 29, 193])
def test_it_leaves_out_what_git_does(seed, tmp_path):
    dice = random.Random(seed)
    folders = ["", "a/", "b/", "a/a/", "a/b/", "b/c d/", "a/b/a/"]
    pieces = ["a", "b", "*", "**", "***", "?", "x.o", "*.o", "[a-b]", "[!a]", "[a", "c d", "\\#n", "\\!m", "y\\ ", "a*"]

    def lines(count):
        return "".join(dice.choice(["", "", "!"]) + dice.choice(["", "", "/"]) +
                       "/".join(dice.choices(pieces, k=dice.choice([1, 1, 2, 3]))) +
                       dice.choice(["", "", "/", "  ", "\r"]) + "\n" for _ in range(count))

    files = {folder + name: "" for folder in folders for name in ("x.o", "z", "#n", "!m", "y ", "[a")}
    folder = lay_out(tmp_path / "repo", {**files, **{folder + ".gitignore": lines(4) for folder in folders[:5]}})

    def by_git():
        return set(git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")[:-1])

    without_git = set(fates(check(folder)))
    git(folder, "init")
    assert without_git == by_git()
    lay_out(tmp_path, {"repo/.git/info/exclude": lines(2), ".config/git/ignore": lines(1)})
    git(folder, "--literal-pathspecs", "add", "--force", *dice.sample(sorted(files), 4))
    assert set(fates(check(folder))) == by_git()


def test_a_nested_negation_undoes_an_outer_line_and_a_named_folder_is_searched(tmp_path):
    folder = lay_out(tmp_path / "repo", {".gitignore": "**/vendor/\n*.bak.sh\n", "a/.gitignore": "!vendor\n",
                                         "a/vendor/job.sh": TCP, "a/job.bak.sh": TCP, "b/vendor/job.sh": TCP})
    git(folder, "init")
    assert places(check(folder), "rdma-disabled") == ["a/vendor/job.sh"]
    for named, found in (("a", "a/vendor/job.sh"), ("b/vendor", "b/vendor/job.sh")):
        assert places(weft_json("check", named, cwd=folder, status=None), "rdma-disabled") == [found]


def test_a_definition_serves_its_own_team(tmp_path):
    report = check(lay_out(tmp_path, {"a/pod.yaml": POD, "a/map.yaml": MAP, "b/jobs/one.yaml": POD,
                                      "b/jobs/two.yaml": POD, "b/config/map.yaml": TCP_MAP, "c/pod.yaml": POD}))
    assert places(report, "rdma-disabled") == ["b/config/map.yaml"]
    assert [reason.split(", in ")[1] for reason in unread(report)] == ["`c/pod.yaml`"]
    assert set(fates(report).values()) == {"judged"}


def test_a_definition_is_read_as_its_workload_takes_it(tmp_path):
    overriding = POD + "      env: [{name: NCCL_IB_DISABLE, value: '0'}]\n"
    spare = TCP_MAP.replace("fabric", "spare")
    report = check(lay_out(tmp_path, {"pod.yaml": overriding, "maps.yaml": TCP_MAP + "---\n" + spare}))
    assert [(one["file"], one["line"]) for one in report["findings"] if one["rule"] == "rdma-disabled"] == [
        ("maps.yaml", 11)]
    assert "not understood" not in report["summary"]


@pytest.mark.parametrize("files", [
    {"pod.yaml": POD, "one.yaml": MAP, "two.yaml": MAP},
    {"pod.yaml": POD.replace("train", "train, namespace: a"),
     "map.yaml": MAP.replace("fabric", "fabric, namespace: b")}])
def test_a_doubtful_definition_is_not_taken(files, tmp_path):
    assert unread(check(lay_out(tmp_path, files)))


def test_a_sourced_file_is_judged_once_with_its_jobs(tmp_path):
    files = {"env.sh": "export NCCL_IB_TIMEOUTT=20\nNCCL_IB_TC=106\nexport NCCL_IB_DISABLE=1\n",
             "one.sh": SOURCING.replace("srun", "export NCCL_IB_TC NCCL_IB_DISABLE=0\nsrun")}
    report = check(lay_out(tmp_path, {**files, "two.sh": files["one.sh"]}))
    assert [(one["rule"], one["file"]) for one in report["findings"]] == [("unknown-variable", "env.sh")]


def test_scripts_that_call_each_other_are_judged(tmp_path):
    report = check(lay_out(tmp_path, {"a.sh": "export NCCL_IB_TIMEOUTT=1\nbash b.sh\n", "b.sh": "bash a.sh\nsrun x\n"}))
    assert places(report, "unknown-variable") == ["a.sh"]


def test_a_comment_keeps_to_its_file_and_is_needed_if_one_job_needs_it(tmp_path):
    report = check(lay_out(tmp_path, {
        "env.sh": "export NCCL_IB_DISABLE=1 # weft: ignore[rdma-disabled] baseline\n", "one.sh": SOURCING,
        "two.sh": SOURCING.replace("srun", "unset NCCL_IB_DISABLE\nsrun"), "three.sh": TCP,
        "launch.py": "os.environ['NCCL_NET'] = 'IB'  # weft: ignore[input-not-understood] read\n"}))
    assert [(one["rule"], one["file"]) for one in report["findings"]] == [("rdma-disabled", "three.sh")]
    assert {one["file"] for one in report["suppressed"]} == {"env.sh", "launch.py"}


def test_a_fault_of_the_nodes_is_said_once(tmp_path):
    cluster = demo("infiniband")
    cluster["nodes"][0]["hcas"][0]["ports"][0]["state"] = "DOWN"
    snapshot = save(tmp_path, cluster)
    report = check(lay_out(tmp_path / "repo", {"one.sh": GOOD, "two.sh": GOOD}), "--cluster", snapshot)
    [down] = [finding for finding in report["findings"] if "not active" in finding["message"]]
    assert "for the jobs of `one.sh` and `two.sh`" in down["evidence"]


def test_fixes_reach_every_file_of_the_repository_and_none_outside(tmp_path):
    typo = "export NCCL_IB_TIMEOUTT=20\n"
    lay_out(tmp_path, {"env.sh": typo})
    folder = lay_out(tmp_path / "repo", {
        "a/job.sh": TYPO, "b/one.sh": SOURCING, "b/two.sh": SOURCING, "b/env.sh": typo, "c/pod.yaml": POD,
        "c/map.yaml": MAP.replace("TC: '106'", "TIMEOUTT: '20'"), "out.sh": SOURCING.replace("env.sh", "../env.sh")})
    diff = weft("check", ".", "--diff", cwd=folder, status=None).stdout
    assert diff.count("\n+++ ") == 3 and (folder / "a/job.sh").read_text() == TYPO
    fixed = check(folder, "--fix")
    assert fixed["diff"] == diff and places(fixed, "unknown-variable") == ["../env.sh"]
    assert (folder / "b/env.sh").read_text() == typo.replace("TT", "T") and (tmp_path / "env.sh").read_text() == typo


RUNTIME = """apiVersion: trainer.kubeflow.org/v1alpha1
kind: ClusterTrainingRuntime
metadata: {name: torch}
spec:
  mlPolicy: {numNodes: 2, torch: {}}
  template:
    spec:
      replicatedJobs:
        - name: node
          template:
            metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}
            spec:
              template:
                spec:
                  containers:
                    - name: node
                      resources: {limits: {nvidia.com/gpu: 8}}
                      env: [{name: NCCL_IB_DISABLE, value: "1"}]
                      envFrom: [{configMapRef: {name: fabric}}]
"""
TRAIN_JOB = """apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata: {name: train}
spec:
  runtimeRef: {name: torch}
  trainer: {env: [{name: NCCL_IB_DISABLE, value: "0"}]}
"""
CLAIMING = POD.replace("  hostNetwork: true\n", "  resourceClaims: [{name: nic, resourceClaimTemplateName: rdma}]\n") \
    .replace("gpu: 8}", "gpu: 8}, claims: [{name: nic}]").replace("envFrom: [{configMapRef: {name: fabric}}]", "")
CLAIM = """apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: rdma}
spec: {spec: {devices: {requests: [{name: nic, exactly: {deviceClassName: dra.net}}]}}}
"""
COMPOSE = "services:\n  train:\n    image: a\n    gpus: all\n    env_file: fabric.env\n"


@pytest.mark.parametrize("files, followed", [
    ({"jobs/train.yaml": TRAIN_JOB, "runtimes/torch.yaml": RUNTIME, "runtimes/map.yaml": MAP}, None),
    ({"pod.yaml": CLAIMING, "claims/rdma.yaml": CLAIM}, None),
    ({"compose.yaml": COMPOSE, "fabric.env": "NCCL_IB_DISABLE=1\n",
      "compose.override.yaml": "services:\n  train:\n    environment: {NCCL_IB_DISABLE: '0'}\n"}, "fabric.env")])
def test_what_belongs_together_is_judged_as_if_it_were_named_together(files, followed, tmp_path):
    found = check(lay_out(tmp_path, files))
    named = weft_json("check", *(name for name in files if name != followed), cwd=tmp_path, status=None)
    assert found["summary"] == named["summary"] and not unread(found) and not places(found, "rdma-disabled")
    assert fates(found) == dict.fromkeys(files, "judged")
