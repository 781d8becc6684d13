"""`weft hosts`: what the user's own files name, and what Slurm and Kubernetes say when asked."""
import json
import shlex

import pytest
from lab import Lab, dgx
from probing import CLIENTS, Operator
from schedulers import KubeApi, Slurm
from weft_paths import WEFT, weft

SECRET = "s3cretT0ken"


@pytest.fixture
def home(tmp_path):
    """Writes files under a home folder, and lists what is found there. No program can be run."""
    def look(files, *arguments, status=0, **env):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text.encode())
        env |= {"HOME": str(tmp_path), "PATH": ""}
        as_text, as_json = (weft("hosts", *arguments, *form, status=status, env=env) for form in ([], ["--json"]))
        assert SECRET not in as_text.stdout + as_text.stderr + as_json.stdout + as_json.stderr
        found = json.loads(as_json.stdout)
        assert all(offer["command"] in as_text.stdout for offer in found["found"])
        return found
    return look


def details(found):
    return {offer["title"]: offer["detail"] for offer in found["found"]}


def kubeconfig(current, **namespaces):
    return json.dumps({"current-context": current, "users": [{"name": "me", "user": {"token": SECRET}}],
                       "clusters": [{"name": "c", "cluster": {"server": f"https://me:{SECRET}@server.invalid"}}],
                       "contexts": [{"name": name, "context": {"namespace": ns}} for name, ns in namespaces.items()]})


@pytest.mark.parametrize("config, expected", [
    ("Host gpu01 gpu02 gpu04\nHost gpu* !gpu04\n ProxyJump me@gate:22\nHost gate\nHost * web?\n User me\n",
     {"gpu[01-02]": "2 hosts via gate", "gpu04": "1 host", "gate": "1 jump host"}),
    ('\ufeffHOST="a1" a2 # a3\r\n\tproxyjump = far,near\r\n#Host a4\r\n', {"a[1-2]": "2 hosts via far, near"}),
    ("Host 10.0.0.1 n1 n1.example.org\n HostName 10.0.0.1\nHost m1 m2\n HostName %h.example.org\n",
     {"n1": "1 host", "m[1-2]": "2 hosts"}),
    ("Host a\n ProxyJump none\nHost a b\n ProxyCommand ssh -q -W %h:%p gate\nHost *\n ProxyJump late\n",
     {"a": "1 host", "b": "1 host via gate"}),
    (f"Host a\n ProxyCommand sshpass -p {SECRET} ssh -W %h:%p gate\nHost b\n ProxyJump ssh://me:{SECRET}@gate\n",
     {"a": "1 host via a proxy command", "b": "1 host via gate"}),
    ("Host a\n HostName a.inside\nHost b\nMatch host *.inside\n ProxyJump gate\nMatch exec true\n ProxyJump maybe\n",
     {"a": "1 host via gate", "b": "1 host"}),
    ("Host github.com\nHost work\n HostName gitlab.com\nHost forge\n User git\nHost -oBad a;b\n", {}),
])
def test_hosts_of_an_ssh_config(home, config, expected):
    assert details(home({".ssh/config": config})) == expected


def test_includes_count_where_ssh_would_read_them(home):
    files = {".ssh/config": 'Include conf.d/* "~/my hosts" missing\nHost own\n Include unread\n',
             ".ssh/conf.d/1": "Host n1\n", ".ssh/conf.d/2": "Host n2\n", "my hosts": "Host n3\n",
             ".ssh/unread": "Host never\n"}
    assert details(home(files)) == {"n[1-3]": "3 hosts", "own": "1 host"}
    looped = home({".ssh/conf.d/2": "Include config\nHost n2\n"}, status=4)
    assert "n[1-3]" in details(looped) and "circle" in looped["troubles"][0]


def test_match_exec_is_never_run(home, tmp_path):
    assert details(home({".ssh/config": f'Match exec ">{tmp_path}/ran"\n User x\nHost a\n'})) == {"a": "1 host"}
    assert not (tmp_path / "ran").exists()


def test_thousands_of_hosts_are_one_range(home):
    config = "".join(f"Host gpu{i:04}\n HostName 10.0.{i // 250}.{i % 250}\n" for i in range(4096))
    assert details(home({".ssh/config": config + "Host gpu*\n ProxyJump gate\n"})) == {
        "gpu[0000-4095]": "4096 hosts via gate"}


def test_kubeconfigs_merge_as_for_kubectl(home, tmp_path):
    files = {"one": kubeconfig("", dev="first"), "two": kubeconfig("prod", dev="second", prod=None), "empty": "",
             "bare": "contexts: null\n", ".kube/config": kubeconfig("own", own="x")}
    found = home(files, KUBECONFIG=":".join(str(tmp_path / name) for name in ("one", "gone", "empty", "bare", "two")))
    assert [offer["command"] for offer in found["found"]] == [
        "weft probe --via kubectl --context prod -o @prod",
        "weft probe --via kubectl --context dev --namespace first -o @dev"]
    assert details(home({})) == {"own": "current context, namespace x"}


@pytest.mark.parametrize("text",
                         [f"token: *{SECRET}\n", f"%YAML {SECRET}\n---\n", f"contexts: {{a: {SECRET}}}\n", SECRET])
def test_a_damaged_kubeconfig_costs_only_itself_and_is_not_quoted(home, text):
    found = home({".kube/config": text, ".ssh/config": "Host a\n"}, status=4)
    assert list(details(found)) == ["a"] and ".kube/config" in found["troubles"][0]


def test_each_offer_has_a_name_of_its_own(home):
    found = home({".ssh/config": "Host gpu1 gpu2\nHost gpu3\n ProxyJump gate\n",
                  ".kube/config": kubeconfig("", **{"arn:aws:eks:region:1:cluster/train": None})})
    assert [offer["command"].split()[-1] for offer in found["found"]] == ["@gpu", "@train", "@gpu-2"]


@pytest.mark.parametrize("arguments, complaint", [
    (["-F", "missing"], "missing"), (["--login", "head"], "--slurm"), (["--context", "a"], "--namespaces"),
    (["--slurm"], "sinfo"), (["--namespaces"], "kubectl")])
def test_what_cannot_be_asked(tmp_path, arguments, complaint):
    assert complaint in weft("hosts", *arguments, status=2, env={"HOME": str(tmp_path), "PATH": str(tmp_path)}).stderr


def offers(place, folder, *arguments):
    done = place.run(["env", f"XDG_DATA_HOME={folder}", WEFT, "hosts", "--json", *arguments])
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["found"]


def probed_by(place, folder, offer):
    words = shlex.split(offer["command"])
    done = place.run(["env", f"XDG_DATA_HOME={folder}", WEFT, *words[1:]])
    assert done.returncode == 0, done.stderr
    shown = place.run(["env", f"XDG_DATA_HOME={folder}", WEFT, "show", "--json", words[-1]])
    return [entry["node"] for entry in json.loads(shown.stdout)["status"]]


@pytest.fixture(scope="module")
def lab():
    faults = {"new": "unknown-key", "mute": "silent", "dead": "refused"}
    with Lab([dgx("gpu01", 1), dgx("gpu02", 2)], bastion=True, faults=faults) as running:
        yield running


@pytest.mark.lab
def test_the_printed_command_probes_the_hosts_and_looking_contacts_none(lab, tmp_path):
    (lab.home / ".ssh/config").write_text(f"Include {lab.ssh_config}\n")
    before = lab.log("bastion")
    first = offers(lab, tmp_path)[0]
    assert (first["command"], first["detail"]) == ("weft probe 'gpu[01-02]' -o @gpu", "2 hosts via bastion")
    assert lab.log("bastion") == before
    assert probed_by(lab, tmp_path, first) == ["gpu01", "gpu02"]


@pytest.mark.lab
@pytest.mark.parametrize("arguments, path", [
    (["dead"], "you > bastion > [dead]"),
    (["gpu01", "-l", "denied"], "you > bastion > [gpu01]; check the user"),
    (["gpu01", "-J", "denied@bastion"], "you > [denied@bastion] > gpu01"),
    (["gpu01", "-J", "bastion,dead"], "you > bastion > [dead] > gpu01"),
    (["gpu01", "--login", "dead"], "you > bastion > [dead] > gpu01"),
])
def test_a_probe_that_reaches_nothing_says_where_it_broke(lab, tmp_path, arguments, path):
    assert path in Operator(lab, tmp_path).probe(*arguments, status=3).said


@pytest.mark.lab
@pytest.mark.parametrize("client", CLIENTS)
def test_an_unknown_key_is_asked_about_before_a_silent_host_runs_out_of_time(lab, tmp_path, client):
    user = Operator(lab, tmp_path)
    probed = user.probe("mute,new", "--timeout", "600", "--ssh-client", client, answers=["\x03"], status=130)
    assert "SHA256:" in probed.said and probed.failed.get("mute", "cancelled") == "cancelled"


@pytest.mark.lab
def test_partitions_here_and_on_a_login_node(tmp_path):
    with Slurm(2) as slurm:
        slurm.run(["scontrol", "create", "PartitionName=debug", "Nodes=n2"], check=True)
        here = offers(slurm, tmp_path, "--slurm")
        assert {offer["title"]: offer["detail"] for offer in here} == {
            "gpu": "partition of 2 GPU nodes, 2 idle", "n[1-2]": "all of gpu, over ssh",
            "debug": "partition of 1 GPU node, 1 idle", "n2": "all of debug, over ssh"}
        there = offers(slurm.lab, tmp_path, "--slurm", "--login", "login", "-F", slurm.lab.ssh_config)
        assert [offer["title"] for offer in there] == [offer["title"] for offer in here]
        assert probed_by(slurm.lab, tmp_path, there[0]) == ["n2"]


@pytest.mark.kube
def test_contexts_and_the_servers_namespaces(tmp_path):
    with Lab([dgx("n1", 1)]) as nodes, KubeApi(nodes) as kube:
        kube.run([*kube.kubectl, "create", "namespace", "train"], check=True)
        assert probed_by(kube, tmp_path, offers(kube, tmp_path, "-F", "none")[0]) == ["n1"]
        listed = offers(kube, tmp_path, "--namespaces")
        assert [(offer["context"], offer["namespace"]) for offer in listed[:2]] == [("lab", "default"),
                                                                                    ("lab", "train")]
        refused = kube.run([WEFT, "hosts", "--namespaces", "--context", "elsewhere"])
        assert refused.returncode == 2 and "elsewhere" in refused.stderr
