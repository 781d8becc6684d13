"""The manual's commands run, its links lead somewhere, and its reference is whole.

No shell reads the pages, and nothing but weft is started. A command that might reach a host is only parsed.
"""
import json
import os
import re
import subprocess
from fnmatch import fnmatch

import pytest
from exports import demo
from manual import PAGES, anchors, examples, links
from weft_paths import BIN, ROOT, command_names, weft

OFFLINE_COMMANDS = ("check demo diff explain export fabric hardware import learn log predict recommend redact report"
                    " role show").split()
# The last reads what a run on real hosts left.
ONLINE_OPTIONS = ("--login", "--dry-run", "--measured")
OUTPUT_OPTIONS = ("-o", "--output", "--svg", "--save-plan")

JOB = "#!/bin/bash\n#SBATCH --nodes=4\nexport NCCL_IB_HCA=ibp\nsrun torchrun train.py\n"
PLAN = "format: weft-plan\nversion: 1\ntarget: slurm\nprofile: dgx-roce\n"
LOG = """gpu01:10:10 [0] NCCL INFO Bootstrap: Using eno3:10.0.0.1<0>
gpu01:10:10 [0] NCCL INFO NCCL version 2.27.7+cuda12.9
gpu01:10:20 [0] NCCL INFO NET/IB : No device found.
gpu01:10:20 [0] NCCL INFO Using network Socket
"""
RESULTS = """#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong
1073741824  268435456  float  sum  -1  5000.0  214.75  375.81  0  5000.0  214.75  375.81  0
2147483648  536870912  float  sum  -1  9900.0  216.92  379.61  0  9900.0  216.92  379.61  0
# Out of bounds values : 0 OK
"""


def snapshot():
    """A healthy cluster whose nodes have the names that the pages use."""
    cluster = demo("dgx-roce")
    for node, name in zip(cluster["nodes"], ("gpu01", "gpu02", "gpu03", "gpu04")):
        node.update(name=name, hostname=name)
    return json.dumps(cluster)


STAND_INS = {
    "*.json": snapshot,
    "node-*.txt": (ROOT / "tests/import/every-tool.txt").read_text,
    "*plan.yaml": lambda: PLAN,
    "*.sbatch": lambda: JOB,
    "*.sh": lambda: JOB,
    "*reduce*.*": lambda: RESULTS,
    "*.out": lambda: LOG,
    "*.log": lambda: LOG,
}


def is_offline(arguments):
    if arguments == ["probe", "--print-script"]:
        return True
    return arguments[0] in OFFLINE_COMMANDS and not any(word.startswith(ONLINE_OPTIONS) for word in arguments)


def make_stand_ins(example, folder):
    """Writes the files that it reads, unless an earlier command did. Returns whether it reads any."""
    words = example.words[:example.words.index("--")] if "--" in example.words else example.words
    reads = False
    for before, word in zip(words, [*words[1:], example.stdin or ""]):
        word += "nccl.log" if word.endswith("/") else ""
        maker = next((make for pattern, make in STAND_INS.items() if fnmatch(os.path.basename(word), pattern)), None)
        if maker and before not in OUTPUT_OPTIONS:
            reads = True
            path = folder / word.replace("*", "1")
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                path.write_text(maker())
    return reads


def missing_lines(shown, output):
    """A page may leave lines out, and cut one short with `...`."""
    squeezed = " ".join(output.split())
    return [line for line in shown if " ".join(line.removesuffix("...").split()) not in squeezed]


def fault_of(example, folder):
    program, *arguments = example.words
    if program == "weft-gui":
        return fault_of_window(arguments)
    leaves_folder = any(word.startswith(("/", "~", "../")) for word in [*arguments, example.stdout or ""])
    if example.piped or leaves_folder or not is_offline(arguments):
        done = weft("--parse-only", *arguments, status=None)
        return done.stderr if done.returncode else None

    reads_files = make_stand_ins(example, folder)
    for name in {word.partition("~")[0] for word in arguments if re.fullmatch(r"@[\w~-]+", word)}:
        while len(list(folder.glob(f".local/share/weft/clusters/{name[1:]}/snapshots/*"))) < 2:
            weft("demo", "dgx-roce", "-o", name, env={"HOME": str(folder)})
        reads_files = True
    arguments = [word.replace("*", "1") if (folder / word.replace("*", "1")).exists() else word for word in arguments]
    done = weft(*arguments, status=None, cwd=folder, env={"HOME": str(folder), "PATH": ""},
                input=(folder / example.stdin).read_text() if example.stdin else example.here_document)
    if example.stdout:
        (folder / example.stdout).write_text(done.stdout)
    if arguments[0] == "import" and "-o" in arguments:  # its one node would not do for the examples that follow
        (folder / arguments[arguments.index("-o") + 1]).unlink(missing_ok=True)
    if done.returncode not in ((0,) if arguments[0] == "export" and not example.shown else (0, 1)):
        return f"exit {done.returncode}: {done.stderr}"
    if not reads_files and (missing := missing_lines(example.shown, done.stdout + done.stderr)):
        return f"does not print {missing}"
    return None


def fault_of_window(arguments):
    if not (BIN / "weft-gui").exists():
        return None
    done = subprocess.run([BIN / "weft-gui", "--help", *arguments], capture_output=True, text=True, timeout=120,
                          env={**os.environ, "QT_QPA_PLATFORM": "offscreen"})
    return done.stderr if done.returncode else None


def faults(page, folder):
    found = [(" ".join(example.words), fault_of(example, folder)) for example in examples(page)]
    return [f"{command}: {fault}" for command, fault in found if fault]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_commands_run(page, tmp_path):
    found = faults(page, tmp_path)
    assert not found, "\n".join(found)


@pytest.mark.parametrize("block, fault", [
    ("sh\nweft show demo:none", "exit 2"),
    ("sh\ntrue && weft check job.sh \\\n  --no-such-option | less", "--no-such-option"),
    ("sh\nweft probe --via local --fanout many", "not a whole number"),
    ("text\n$ weft show demo:roce\nnine rails", "does not print"),
])
def test_a_wrong_page_is_caught(block, fault, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"```{block}\n```\n")
    assert fault in faults(page, tmp_path)[0]


def test_parsing_runs_nothing(tmp_path):
    weft("--parse-only", "probe", "--via", "local", "-o", tmp_path / "here.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_lead_somewhere(page):
    for link in links(page):
        if not re.match(r"\w+:", link):
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def test_the_readme_leads_to_every_page():
    assert {f"docs/{page.name}" for page in PAGES[1:]} - set(links(PAGES[0])) == set()


def test_the_reference_names_every_command():
    listed = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/reference.md").read_text(), re.MULTILINE)
    assert set(command_names()) - set(listed) == set()
