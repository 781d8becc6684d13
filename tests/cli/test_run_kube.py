"""`weft run` against kube-apiserver. The test plays the controllers and the kubelet, which the lab lacks."""
import json
import os
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml
from made_up_logs import completion, job, start, warn
from probing import wait_for
from schedulers import KubeApi
from weft_paths import SHARED, WEFT, weft

pytestmark = pytest.mark.kube
LOGS = {}  # by Pod: pairs of a time and a line
FOLLOWERS = {}  # by Pod: where its output goes as it is printed, and what ends that


class Kubelet(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        since = parse_qs(url.query).get("sinceTime", [""])[0].rstrip("Z")
        self.send_response(200)
        self.end_headers()
        name = url.path.split("/")[3]
        self.wfile.write("".join(f"{at} {line}\n" for at, line in LOGS[name] if at >= since).encode())
        if "follow" in parse_qs(url.query):
            FOLLOWERS[name] = self.wfile, threading.Event()
            FOLLOWERS[name][1].wait(60)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def kube():
    with KubeApi() as api:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(api.dir / "certs/apiserver.crt", api.dir / "certs/apiserver.key")
        listener = api.space.socket()
        listener.bind(("127.0.0.1", 10250))
        listener.listen()
        with ThreadingHTTPServer(("127.0.0.1", 10250), Kubelet, bind_and_activate=False) as server:
            server.socket.close()
            server.socket = tls.wrap_socket(listener, server_side=True)
            threading.Thread(target=server.serve_forever, daemon=True).start()
            create(api, {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "gpu01"}, "status": {
                "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
                "daemonEndpoints": {"kubeletEndpoint": {"Port": 10250}}}})
            yield api
            server.shutdown()


def create(kube, item):
    kube.run([*kube.kubectl, "create", "-f", "-"], input=json.dumps(item), check=True)


def set_status(kube, resource, status):
    done = kube.run([*kube.kubectl, "patch", resource, "--subresource=status", "--type=merge", "-p",
                     json.dumps({"status": status})])
    assert done.returncode == 0, done.stderr


def pod(name, node="gpu01", **labels):
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "labels": labels}, "spec": {
        "nodeName": node, "restartPolicy": "Never", "containers": [{"name": "main", "image": "lab"}]}}


def play(kube, name, text, phase, state, second=0):
    lines = LOGS.setdefault(name, [])
    lines += [(f"2026-01-05T10:00:{second:02}.{len(lines) + i:09}Z", line) for i, line in enumerate(text.splitlines())]
    set_status(kube, f"pod/{name}", {"phase": phase, "containerStatuses": [
        {"name": "main", "image": "lab", "imageID": "", "ready": False, "restartCount": 0, "state": state}]})


def run(kube, *arguments, status=0, manifest=()):
    env = kube.env | {"XDG_DATA_HOME": os.environ["XDG_DATA_HOME"]}
    given = ["-", "--yes", "--force"] * bool(manifest)
    done = weft("run", *given, *arguments, "--json", env=env, status=status,
                input="".join(f"---\n{json.dumps(item)}\n" for item in manifest))
    return json.loads(done.stdout)


def batch_job(name):
    spec = pod(name)["spec"]
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name}, "spec": {"template": {"spec": spec}}}


def test_a_sound_job_is_followed_pod_by_pod_and_each_line_is_kept_once(kube):
    service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "sound"}, "spec": {"clusterIP": "None"}}
    manifest = [service, batch_job("sound")]
    assert run(kube, "--detach", manifest=manifest)["run"]["reason"] == "no Pod has been made for it yet"
    for node in (1, 2):
        create(kube, pod(f"sound-{node}", **{"job-name": "sound"}))
        play(kube, f"sound-{node}", start(node), "Running", {"running": {}})
    assert run(kube, "--attach", "sound", "--detach")["run"]["state"] == "RUNNING"
    for node in (1, 2):
        play(kube, f"sound-{node}", "done\ndone\n", "Succeeded", {"terminated": {"exitCode": 0}}, second=node - 1)
    at = "2026-01-05T10:00:00Z"
    set_status(kube, "job/sound", {"startTime": at, "completionTime": at, "conditions": [
        {"type": kind, "status": "True"} for kind in ("SuccessCriteriaMet", "Complete")]})
    report = run(kube, "--attach", "sound")
    assert (report["run"]["state"], report["run"]["exit_code"]) == ("COMPLETED", 0) and "RoCE" in report["summary"]
    assert [Path(path).read_text() for path in report["run"]["logs"]] == [start(n) + "done\ndone\n" for n in (1, 2)]
    again = run(kube, manifest=manifest, status=1)["run"]
    assert again["state"] == "REFUSED" and "AlreadyExists" in again["reason"]


def test_a_pod_that_fails_in_nccl(kube):
    run(kube, "--detach", manifest=[pod("fails")])
    play(kube, "fails", job() + warn(1, completion(2)), "Failed", {"terminated": {"exitCode": 7}})
    report = run(kube, "--attach", "fails", status=1)
    assert (report["run"]["state"], report["run"]["exit_code"]) == ("FAILED", 7)
    assert report["findings"][0]["rule"] == "completion-error"


def running_job(kube, name):
    run(kube, "--detach", manifest=[batch_job(name)])
    create(kube, pod(name, **{"job-name": name}))
    play(kube, name, job(), "Running", {"running": {}})


def fail_without_pod(kube, name):
    kube.run([*kube.kubectl, "delete", f"pod/{name}", "--force"], check=True)
    set_status(kube, f"job/{name}", {"startTime": "2026-01-05T10:00:00Z", "conditions": [
        {"type": kind, "status": "True"} for kind in ("FailureTarget", "Failed")]})


def test_what_a_pod_prints_just_before_it_is_removed_is_kept(kube):
    running_job(kube, "evicted")
    env = kube.env | {"XDG_DATA_HOME": os.environ["XDG_DATA_HOME"]}
    with subprocess.Popen([WEFT, "run", "--attach", "evicted", "--json"], env=env, stdout=subprocess.PIPE) as weft_run:
        try:
            wait_for(lambda: "evicted" in FOLLOWERS)
            follower, end = FOLLOWERS["evicted"]
            last = warn(1, completion(2)).lstrip()
            follower.write(f"2026-01-05T10:00:09Z {last}".encode())
            end.set()
            fail_without_pod(kube, "evicted")
            report = json.loads(weft_run.communicate(timeout=60)[0])
        finally:
            weft_run.kill()
    assert [Path(path).read_text() for path in report["run"]["logs"]] == [job() + last]
    assert report["findings"][0]["rule"] == "completion-error" and "not read" not in report["run"]["summary"]


def test_a_pod_that_is_removed_while_nobody_follows_is_said_to_be_unread(kube):
    running_job(kube, "unheard")
    run(kube, "--attach", "unheard", "--detach")
    fail_without_pod(kube, "unheard")
    assert "removed before its last lines" in run(kube, "--attach", "unheard", status=1)["run"]["summary"]


def test_a_pod_that_waits_tells_why_and_is_cancelled(kube):
    run(kube, "--detach", manifest=[pod("waits", node="")])
    set_status(kube, "pod/waits", {"conditions": [
        {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "too few GPUs"}]})
    assert "too few GPUs" in run(kube, "--attach", "waits", "--detach")["run"]["reason"]
    assert run(kube, "--cancel", "waits")["run"]["state"] == "CANCELLED"
    assert kube.run([*kube.kubectl, "get", "pod/waits"]).returncode == 1


def test_another_job_of_the_same_name_is_neither_followed_nor_deleted(kube):
    run(kube, "--detach", manifest=[batch_job("twin")])
    kube.run([*kube.kubectl, "delete", "job/twin"], check=True)
    create(kube, batch_job("twin"))
    assert run(kube, "--cancel", "twin")["run"]["state"] == "CANCELLED"
    assert kube.run([*kube.kubectl, "get", "job/twin"]).returncode == 0


@pytest.mark.shared
def test_an_exported_mpijob_ends_by_its_own_condition(kube):
    kube.install_crds((SHARED / "crds/kubeflow.org_mpijobs.yaml").read_text())
    text = weft("export", "mpijob", "--cluster", "demo:roce", "--image", "lab", "--attachment", "host").stdout
    name = run(kube, "--detach", manifest=list(yaml.safe_load_all(text)))["run"]["id"]
    create(kube, pod("launcher", **{"training.kubeflow.org/job-name": name}))
    play(kube, "launcher", job(), "Succeeded", {"terminated": {"exitCode": 0}})
    set_status(kube, f"mpijob/{name}", {"conditions": [{"type": "Succeeded", "status": "True"}]})
    assert "RoCE" in run(kube, "--attach", name)["run"]["summary"]


@pytest.mark.shared
def test_exported_servers_and_a_trainjob_are_followed(kube):
    definitions = [SHARED / "crds/leaderworkerset.x-k8s.io_leaderworkersets.yaml",
                   *(SHARED / "crds/more").glob("trainer.kubeflow.org_train*.yaml")]
    kube.install_crds("\n---\n".join(path.read_text() for path in definitions))

    def submit(target, *words):
        text = weft("export", target, "--cluster", "demo:roce", "--image", "lab", *words).stdout
        return run(kube, "--detach", manifest=list(yaml.safe_load_all(text)))["run"]["id"]

    name = submit("prefill-decode", "--answer", "decode-command=vllm serve x -tp 16", "--", "vllm", "serve", "x")
    for role, labels in (("prefill", {"app.kubernetes.io/name": "serve", "app.kubernetes.io/component": "prefill"}),
                         ("decode", {"leaderworkerset.sigs.k8s.io/name": "serve-decode"})):
        create(kube, pod(role, **labels))
        play(kube, role, role, "Running", {"running": {}})
    report = run(kube, "--attach", name, "--detach")["run"]
    assert report["state"] == "RUNNING"
    assert [Path(path).read_text() for path in report["logs"]] == ["prefill\n", "decode\n"]
    assert run(kube, "--cancel", name)["run"]["state"] == "CANCELLED"

    name = submit("trainjob")
    create(kube, pod("trainer", **{"jobset.sigs.k8s.io/jobset-name": name}))
    play(kube, "trainer", job(), "Succeeded", {"terminated": {"exitCode": 0}})
    set_status(kube, f"trainjob/{name}", {"conditions": [{
        "type": "Complete", "status": "True", "reason": "Done", "message": "",
        "lastTransitionTime": "2026-01-05T10:00:00Z"}]})
    assert "RoCE" in run(kube, "--attach", name)["run"]["summary"]
