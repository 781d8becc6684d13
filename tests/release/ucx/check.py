"""Holds Weft's predictions to released UCX libraries. tests/release/real-ucx.sh starts it."""
import argparse
import json
import random
import subprocess
import sys
import tempfile

import measure
import variables
from exports import PROFILES, demo, export_demo, save
from invented import invent_environment, invent_pair
from weft_paths import DATA, weft, weft_json

ORACLE = DATA / "oracle/ucx"
CARRIED_OVER = {"tcp": "tcp", "rdma": "rdma", "gpu": "rdma"}  # by the answer to the question `ucx`
SETTINGS_PER_PAIR = 12
VECTORS_PER_NODE = 6


def vectors():
    return [json.loads(line) for file in sorted(ORACLE.glob("vectors*.jsonl")) for line in file.open()]


def releases():
    """The last one of each series that has vectors."""
    versions = sorted({vector["ucx"] for vector in vectors()}, key=lambda text: [*map(int, text.split("."))])
    return [*{variables.series_of(version): version for version in versions}.values()]


def predicted(nodes, version, env):
    with tempfile.TemporaryDirectory() as folder:
        snapshot = save(folder, {"format": "weft-snapshot", "version": 1, "nodes": nodes})
        settings = (f"--set={name}={value}" for name, value in env.items())
        return weft_json("predict", snapshot, "--ucx", version, *settings, status=None)["nodes"][0]["ucx"]


def compare(what, nodes, version, env, chosen):
    """Whether they agree, or None where Weft says that it cannot tell."""
    prediction = predicted(nodes, version, env)
    differs = {key: (value, prediction.get(key, "unknown")) for key, value in chosen.items()
               if prediction.get(key, "unknown") != value}
    if differs:
        print(f"DIFFERS {what}, UCX {version}, {json.dumps(env)}\n  UCX and Weft: {differs}", flush=True)
    return None if differs and all(ours == "unknown" for _, ours in differs.values()) else not differs


def tell(what, results):
    print(f"UCX: {results.count(True)} of {len(results)} {what} agree; Weft cannot tell {results.count(None)}",
          flush=True)
    return bool(results) and False not in results


def environment_after(script, node):
    done = subprocess.run(["bash", "-c", script + "exec env -0"], capture_output=True, text=True, check=True,
                          env={"PATH": "/usr/bin:/bin", "SLURMD_NODENAME": node})
    return dict(entry.split("=", 1) for entry in done.stdout.split("\0") if entry.startswith("UCX_"))


def check_exports(versions):
    """Each profile's export between the first and the last node of its demo, written for the release and for any."""
    results = []
    for profile in PROFILES:
        if weft("export", "env", "--cluster", f"demo:{profile}", "--profile", profile, "--answer", "ucx=tcp",
                status=None).returncode != 0:
            continue  # it sets nothing for UCX
        first, *_, last = demo(profile)["nodes"]
        with measure.pair([first, last]) as hosts:
            for answer, network in CARRIED_OVER.items():
                for version in versions:
                    scripts = (export_demo(profile, "env", "--answer", f"ucx={answer}", *option)
                               for option in (["--ucx", version], []))
                    named, unnamed = (environment_after(script, first["name"]) for script in scripts)
                    for env in [named] if named == unnamed else [named, unnamed]:
                        chosen = measure.choices(version, env, hosts) or {"starts": "crashed"}
                        if chosen.get("network") != network:
                            print(f"NOT OVER {network}: {profile}, UCX {version}, {json.dumps(env)}: {chosen}")
                        agrees = compare(profile, [first, last], version, env, chosen)
                        results.append(bool(agrees) and chosen.get("network") == network)
    return tell("exports", results)


def check_invented(versions, seed, count):
    results = []
    for number in range(seed, seed + count):
        dice = random.Random(number)
        nodes = invent_pair(dice)
        with measure.pair(nodes) as hosts:
            for _ in range(SETTINGS_PER_PAIR):
                version, env = dice.choice(versions), invent_environment(dice, nodes[0])
                if chosen := measure.choices(version, env, hosts):
                    results.append(compare(f"seed {number}", nodes, version, env, chosen))
                else:
                    print(f"no answer: seed {number}, UCX {version}, {json.dumps(env)}")
    return tell("invented nodes and settings", results)


def add_variables(version):
    table, series = variables.read(), variables.series_of(version)
    before = table[max(known for known in table if known < series)]
    table[series] = variables.ask(measure.DOWNLOADS / version, measure.DOWNLOADS / "verbs")
    variables.write(table)
    for verb, names in (("came", table[series].keys() - before), ("went", before.keys() - table[series])):
        print(f"Variables that {verb}: {' '.join(sorted(names)) or 'none'}")


def add_vectors(version):
    """On each node, no settings and a sample of those that other releases were given. Each is run from both sides."""
    made, results, earlier = [], [], [vector for vector in vectors() if vector["ucx"] != version]
    for name in sorted({vector["node"] for vector in earlier}):
        nodes = [json.loads((ORACLE / folder / f"{name}.json").read_text()) for folder in ("nodes", "twins")]
        given = [vector["env"] for vector in earlier if vector["node"] == name and vector["env"]]
        with measure.pair(nodes) as hosts:
            for env in [{}, *random.Random(version + name).sample(given, VECTORS_PER_NODE)]:
                chosen = measure.choices(version, env, hosts)
                if chosen and chosen == measure.choices(version, env, hosts[::-1]):
                    made.append({"id": f"{version}-{len(made)}", "ucx": version, "node": name, "env": env,
                                 "expect": chosen})
                    results.append(compare(name, nodes, version, env, chosen))
    (ORACLE / f"vectors-{version}.jsonl").write_text("".join(json.dumps(v, separators=(",", ":")) + "\n" for v in made))
    return tell("new vectors", results)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--add", metavar="VERSION", help="make this release's vectors, and list its new variables")
    parser.add_argument("--only", choices=["exports", "invented"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=20, help="of invented pairs of nodes")
    options = parser.parse_args()
    versions = [options.add] if options.add else releases()
    for version in versions:
        measure.install(version)
    measure.isolate()
    if options.add:
        add_variables(options.add)
        return add_vectors(options.add)
    return all([options.only == "invented" or check_exports(versions),
                options.only == "exports" or check_invented(versions, options.seed, options.count)])


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
