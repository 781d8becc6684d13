"""Text from users and from nodes arrives byte for byte, or is refused."""
import pytest
from exports import KUBERNETES, TARGETS, Ranks, demo, export, export_demo, pod_templates, save
from weft_paths import weft

ODD = ["it's", 'say "hi"', "two  words ", " lead", "line\nbreak\n", "\n  indented\n\n\ttab", "$(touch pwned)",
       "`touch pwned`", "$HOME ${X:-y}", "$(NCCL_NET)", "$$(NCCL_NET) $$$", "$(a $$ b)", "$(open", "# not a comment",
       "key: value", "naïve 日本語 🙂", "\ufeff", "back\\slash\\", "*", "", ":", "-x", "~", "a;b&c|d", "true", "010",
       "\n#SBATCH --nodes=9", "\n---\n", "!!str", "{a}", "%s"]
RUNNABLE = ("env", "slurm", "docker", *KUBERNETES)


@pytest.mark.parametrize("target", RUNNABLE)
@pytest.mark.parametrize("texts", (ODD, [text for text in ODD if "\ufeff" not in text]), ids=("quoted", "block"))
def test_values_and_arguments_arrive_unchanged(target, texts, tmp_path):
    ranks = Ranks(tmp_path)
    values = {f"ODD_{i}": text for i, text in enumerate(texts)}
    options = [word for name, text in values.items() for word in ("--set", f"{name}={text}")]
    text = export_demo("dgx-roce", target, "--no-preflight", "--launcher", "tasks", *options,
                       command=[ranks.record, *texts])
    for rank in ranks.run(target, text) or [{}]:
        assert {name: rank.get(name) for name in values} == values
        assert rank["ARGV"] == ([] if target == "env" else texts)
    assert not (tmp_path / "pwned").exists()


def test_an_nccl_conf_takes_any_one_line():
    one_line = [text for text in ODD if "\n" not in text]
    text = export_demo("roce", "nccl-conf", *(w for i, odd in enumerate(one_line) for w in ("--set", f"ODD_{i}={odd}")))
    assert [line.split("=", 1)[1] for line in text.split("\n") if line.startswith("ODD_")] == one_line
    for value in ("a\nNCCL_IB_DISABLE=1", "x" * 1024):
        assert export_demo("roce", "nccl-conf", "--force", "--set", f"ODD={value}", status=1) == ""


@pytest.mark.parametrize("option", [
    ("--set", "A B=1"), ("--set", "$(x)=1"), ("--set", "NOVALUE"), ("--set", "A=\r"), ("--set", "A=\x1b[0m"),
    ("--set", "A=\udcff"), ("--set", "A=\u2028"), ("--image", "a b"), ("--image", "-v"),
    ("--account", "a\n#SBATCH -N9"), ("--partition", "$(x)"),
    ("--time", "soon"), ("--nodelist", "a;b"), ("--nodes", "0"), ("--nodes", "two"), ("--nccl", "new"),
    ("--answer", "name=Train: x"), ("--answer", "mounts=/a,b"), ("--answer", "sbatch-options='--a=b c'"),
    ("--answer", "modules=a;b"), ("--answer", "command='open"), ("--answer", "no-such-question=1")])
def test_an_answer_that_cannot_be_carried_is_bad_usage(option, tmp_path):
    image = () if option[0] == "--image" else ("--image", "x")
    done = weft("export", "slurm", "--profile", "roce", *image, "=".join(option), "-o", tmp_path / "job", status=2)
    assert done.stderr and not (tmp_path / "job").exists()


def test_odd_mounts_and_images_stay_one_word(tmp_path):
    image, mount = "team/$(x)`y`'#:1", "/data/it's $(x) é"
    options = ("--image", image, "--answer", "mounts=\"/data/it's $(x) é\"", "--no-preflight")
    (pod,) = pod_templates(weft("export", "pod", "--profile", "tcp", *options).stdout)
    assert pod["spec"]["containers"][0]["image"] == image and pod["spec"]["volumes"][1]["hostPath"]["path"] == mount
    ranks = Ranks(tmp_path)
    ranks.install("docker", 'exec record "$@"')
    (docker,) = ranks.run("docker", weft("export", "docker", "--profile", "tcp", *options).stdout)
    assert docker["ARGV"][-6:-2] == [f"{mount}:{mount}", "--entrypoint", "bash", image]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", ["a b", "x'$(touch pwned)'", "a\nb: c", "a,b", "^a", "é*"])
def test_a_node_with_an_odd_device_is_left_out(target, name, tmp_path):
    snapshot = demo("roce")
    snapshot["nodes"][1]["hcas"][0]["name"] = name
    snapshot["nodes"][2]["netdevs"][-1]["name"] = name
    done = weft("export", target, "--cluster", save(tmp_path, snapshot), "--image", "x")
    assert "Left out: gpu02" in done.stderr and "Left out: gpu03" in done.stderr
    assert all(line.lstrip().startswith("#") for line in done.stdout.splitlines() if name.splitlines()[-1] in line)


@pytest.mark.parametrize("target", RUNNABLE)
@pytest.mark.parametrize("name", ["x\ntouch pwned #", "$(touch pwned)", "a\u2028kind: b", "*"])
def test_an_odd_host_name_stays_in_comments_or_is_refused(target, name, tmp_path):
    snapshot = demo("roce") | {"synthetic": False}
    snapshot["nodes"][0] |= {"name": name, "hostname": name}
    ranks = Ranks(tmp_path)
    text = export(target, "--cluster", save(tmp_path, snapshot), "--no-preflight", command=[ranks.record])
    assert len(ranks.run(target, text)) == 1 and not (tmp_path / "pwned").exists()

    snapshot["nodes"][0]["hcas"][0]["name"] = "mlx5_40"
    done = weft("export", target, "--cluster", save(tmp_path, snapshot), "--image", "x", "--force", status=1)
    assert done.stdout == "" and "not a host name" in done.stderr
