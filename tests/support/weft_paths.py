"""Where the programs under test and the test data are, and how to run the command line."""
import json
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests/data"
SHARED = ROOT.parent / "shared"
BIN = Path(os.environ.get("WEFT_BIN", ROOT / "build/bin")).resolve()
WEFT = BIN / "weft"


def weft(*arguments, status=0, **options):
    """Runs the command line and checks its exit status, unless `status` is None."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run([WEFT, *map(str, arguments)], capture_output=True, text=True, timeout=120, **options)
    assert status is None or done.returncode == status, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def weft_json(*arguments, **options):
    return json.loads(weft(arguments[0], "--json", *arguments[1:], **options).stdout)


def command_names():
    """The commands, as the parser's own help lists them."""
    return re.findall(r"^  ([a-z]+) ", weft("--help").stdout.lower().split("subcommands:")[1], re.MULTILINE)
