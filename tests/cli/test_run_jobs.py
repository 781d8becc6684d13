"""run-jobs.sh, with a stand-in for a kubectl whose Pods do what the lab's cannot."""
import subprocess

from weft_paths import ROOT

KUBECTL = """#!/bin/sh
case "$*" in
"get pods"*) cat ../state ;;
"get mpijob"*) echo Succeeded ;;
logs*--follow) cat ../whole ;;
logs*) cat ../newest ;;
describe*) echo "Events: Back-off pulling image" ;;
esac
"""


def run(folder, line, **files):
    (folder / "jobs").mkdir(exist_ok=True)
    files |= {"kubectl": KUBECTL, "run.sh": (ROOT / "resources/run-jobs.sh").read_text() + line}
    for name, text in files.items():
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)
    done = subprocess.run([folder / "run.sh"], env={"PATH": f"{folder}:/usr/bin:/bin"}, capture_output=True, text=True,
                          timeout=30)
    return done, {path.name: path.read_text() for path in (folder / "jobs").iterdir()}


def test_a_job_that_cannot_start_is_not_waited_for_and_is_tried_again(tmp_path):
    done, kept = run(tmp_path, "run a 900 pods 1\n", state="Pending\nImagePullBackOff\n")
    assert done.returncode == 1 and "ImagePullBackOff" in done.stdout
    assert kept == {"a.why": "Events: Back-off pulling image\n"}
    done, kept = run(tmp_path, "run a 900 pods 1\n", newest="@v n1 - end\n")
    assert done.returncode == 0 and kept == {"a.out": "@v n1 - end\n"}


def test_a_log_that_was_rotated_is_kept_whole(tmp_path):
    assert run(tmp_path, "run a 900 launcher\n", newest="end\n", whole="start\nend\n")[1] == {"a.out": "start\nend\n"}
