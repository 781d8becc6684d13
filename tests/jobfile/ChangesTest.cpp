#include "jobfile/Changes.h"
#include "jobfile/Reading.h"
#include "jobfile/TextEdits.h"
#include "jobfile/UnifiedDiff.h"

using namespace weft;
using namespace weft::test;

namespace {

using enum Change::Kind;

// The text with the change made, which must read back with it.
std::string changed(const std::string& text, const Change& change, const std::string& file = "job.sh") {
    const std::vector<Edit> edits = editsFor(must(readJobs(text, file)).back(), {change});
    if (edits.empty())
        return "no edits";
    std::string result = applyEdits(text, edits);
    const Job job = must(readJobs(result, file)).back();
    if (change.kind == Set)
        CHECK(fate(job, change.name) == change.value);
    else if (change.kind == Prepend)
        CHECK(fate(job, change.name) == "prepend " + change.value);
    else if (change.kind == Deliver)
        CHECK(job.setting(change.name)->reach == Reach::EveryRank);
    else
        CHECK(fate(job, change.name) == "none");
    return result;
}

const std::string podStart = "kind: Pod\nspec:\n  containers:\n  - name: main\n    image: a\n";

} // namespace

TEST_CASE("a new value keeps the quoting, the remarks and the line ends") {
    const Change change{Set, "NCCL_A", "=mlx5_1"};
    CHECK(changed("export NCCL_A=x # why\r\n", change) == "export NCCL_A='=mlx5_1' # why\r\n");
    CHECK(changed("export NCCL_A=\"x\"", change) == "export NCCL_A=\"=mlx5_1\"");
    CHECK(changed("export NCCL_A=\"${NCCL_A:-x}\"", change) == "export NCCL_A=\"${NCCL_A:-=mlx5_1}\"");
    CHECK(changed("mpirun -x 'NCCL_A=x' ./a", change) == "mpirun -x 'NCCL_A==mlx5_1' ./a");
    CHECK(changed("B=x; export NCCL_A=$B C=$B", change) == "B=x; export NCCL_A='=mlx5_1' C=$B");
    CHECK(changed("NCCL_A=x\n", change, "nccl.conf") == "NCCL_A==mlx5_1\n");
    CHECK(changed("NCCL_A=x # why\n", change, "job.env") == "NCCL_A==mlx5_1 # why\n");
    CHECK(changed("srun bash -c 'NCCL_A=x ./a'", {Set, "NCCL_A", "a b"}) == "srun bash -c 'NCCL_A=\"a b\" ./a'");
    CHECK(changed("export NCCL_A=x", {Set, "NCCL_A", "$(date)'"}) == "export NCCL_A='$(date)'\\'''");
    CHECK(changed(podStart + "    env:\n    - name: NCCL_A\n      value: 1\n", {Set, "NCCL_A", "1"}, "a.yaml") ==
          podStart + "    env:\n    - name: NCCL_A\n      value: \"1\"\n");
    CHECK(changed("export LD_LIBRARY_PATH=/a\n", {Prepend, "LD_LIBRARY_PATH", "/a"}) ==
          "export LD_LIBRARY_PATH=\"/a${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\"\n");
}

TEST_CASE("a new setting goes where it reaches every rank") {
    const Change change{Set, "NCCL_A", "3"};
    CHECK(changed("export NCCL_B=1\r\nsrun ./a\r\n", change) == "export NCCL_B=1\r\nexport NCCL_A=3\r\nsrun ./a\r\n");
    CHECK(changed("#SBATCH -N2\n  B=1 \\\n  srun ./a\n", change) ==
          "#SBATCH -N2\n  B=1 \\\n  NCCL_A=3 \\\n  srun ./a\n");
    CHECK(changed("#SBATCH -N2\nsrun ./a\n", change) == "#SBATCH -N2\nexport NCCL_A=3\nsrun ./a\n");
    CHECK(changed("mpirun -H a,b \\\n  -x NCCL_B=1 \\\n  ./a\n", change) ==
          "mpirun -H a,b \\\n  -x NCCL_B=1 \\\n  -x NCCL_A=3 \\\n  ./a\n");
    CHECK(changed("export NCCL_B=1\nmpirun -H a,b -x NCCL_B ./a", change) ==
          "export NCCL_B=1\nmpirun -x NCCL_A=3 -H a,b -x NCCL_B ./a");
    CHECK(changed("docker run img:1", change) == "docker run -e NCCL_A=3 img:1");
    CHECK(changed("NCCL_B=1", change, "nccl.conf") == "NCCL_B=1\nNCCL_A=3");
    CHECK(changed("FROM a\n", change, "Dockerfile") == "FROM a\nENV NCCL_A=3\n");
    CHECK(changed(podStart, change, "a.yaml") == podStart + "    env:\n    - name: NCCL_A\n      value: \"3\"\n");
    CHECK(changed(podStart + "    env:\n      - name: B\n        value: b\n", change, "a.yaml") ==
          podStart + "    env:\n      - name: B\n        value: b\n      - name: NCCL_A\n        value: \"3\"\n");
    CHECK_THAT(changed(R"({"kind": "Pod", "spec": {"containers": [{"env": [{"name": "B", "value": "b"}]}]}})", change,
                       "a.json"),
               HasText(R"([{"name": "NCCL_A", "value": "3"}, {"name": "B")"));
}

TEST_CASE("a removed setting takes its option and its line along") {
    const Change change{Remove, "NCCL_A"};
    CHECK(changed("export NCCL_A=1\nexport NCCL_A=2 # why\n./a\n", change) == "# why\n./a\n");
    CHECK(changed("export NCCL_A=1 B=2\n", change) == "export B=2\n");
    CHECK(changed("export B=2 \\\n  NCCL_A=1\n./a\n", change) == "export B=2\n./a\n");
    CHECK(changed("mpirun \\\n  -x \"NCCL_A=1\" \\\n  ./a\n", change) == "mpirun \\\n  ./a\n");
    CHECK(changed("export NCCL_A=1\nmpirun -x NCCL_A ./a\n", change) == "mpirun ./a\n");
    CHECK(changed("if true; then\n  export NCCL_A=1\nfi\n./a\n", change) == "if true; then\n  :\nfi\n./a\n");
    CHECK(changed("srun --export=ALL,NCCL_A=1 ./a", change) == "srun --export=ALL ./a");
    CHECK(changed(podStart + "    env:\n    - name: NCCL_A\n      value: a\n    - {name: B}\n", change, "a.yaml") ==
          podStart + "    env:\n    - {name: B}\n");
    CHECK(changed(podStart + "    env: [{name: B}, {name: NCCL_A, value: a}]\n", change, "a.yaml") ==
          podStart + "    env: [{name: B}]\n");
    CHECK(changed(podStart + "    command:\n    - mpirun\n    - -x\n    - NCCL_A=1\n    - ./a\n", change, "a.yaml") ==
          podStart + "    command:\n    - mpirun\n    - ./a\n");
}

TEST_CASE("a setting is renamed or delivered") {
    const Change deliver{Deliver, "NCCL_A"};
    CHECK(changed("export NCLL_A=1\nmpirun -H a,b -x NCLL_A ./a", {Rename, "NCLL_A", "NCCL_A"}) ==
          "export NCCL_A=1\nmpirun -H a,b -x NCCL_A ./a");
    CHECK(changed("NCCL_A=1\nmpirun -H a,b ./a", deliver) == "export NCCL_A=1\nmpirun -x NCCL_A -H a,b ./a");
    CHECK(changed("export NCCL_A=1\ndocker run img:1", deliver) == "export NCCL_A=1\ndocker run -e NCCL_A img:1");
    CHECK(changed("#SBATCH --export=NONE\nexport NCCL_A=1\nsrun ./a", deliver) ==
          "#SBATCH --export=NONE\nexport NCCL_A=1\nsrun --export=ALL ./a");
    CHECK(changed("srun ./a\nexport NCCL_A=1\n", deliver) == "export NCCL_A=1\nsrun ./a\n");
    CHECK(changed("mpirun -H a,b \\ \n  -x NCCL_A=1 ./a", deliver) == "mpirun -H a,b \\\n  -x NCCL_A=1 ./a");
    CHECK(changed("export NCCL_A = 1\n./a", deliver) == "export NCCL_A=1\n./a");
    CHECK(changed("export NCCL_A = 1\n", deliver, "nccl.conf") == "NCCL_A=1\n");
}

TEST_CASE("a change is made in every template of a workload") {
    const auto manifest = [](const std::string& env) {
        const std::string pod =
            "      template:\n        spec:\n          containers:\n          - image: a\n            env:\n"
            "            - name: B\n              value: b\n" +
            env;
        return "kind: PyTorchJob\nspec:\n  pytorchReplicaSpecs:\n    Master:\n" + pod + "    Worker:\n" + pod;
    };
    const auto entry = [](const std::string& value) {
        return "            - name: NCCL_A\n              value: " + value + "\n";
    };
    CHECK(changed(manifest(entry("x")), {Set, "NCCL_A", "z"}, "a.yaml") == manifest(entry("z")));
    CHECK(changed(manifest(""), {Set, "NCCL_A", "z"}, "a.yaml") == manifest(entry("\"z\"")));
    CHECK(changed(manifest(entry("x")), {Remove, "NCCL_A"}, "a.yaml") == manifest(""));
}

TEST_CASE("a change that cannot be written, or would change more, gets no edits") {
    CHECK(changed(podStart + "    env: [{name: P, value: /a}]\n", {Prepend, "P", "/a"}, "a.yaml") == "no edits");
    CHECK(changed("case $HOSTNAME in a) export NCCL_A=1 ;; *) export NCCL_A=2 ;; esac", {Set, "NCCL_A", "3"}) ==
          "no edits");
    CHECK(changed("export NCCL_A=eth0\nexport B=$NCCL_A\n", {Remove, "NCCL_A"}) == "no edits");
    CHECK(changed("NCCL_A=1\n", {Set, "NCCL_A", "a\nNCCL_B=2"}, "nccl.conf") == "no edits");
}

TEST_CASE("the diff is unified, with three lines of context") {
    const std::string text = "1\n2\n3\n4\n5\n6\n7\n8\n9\nA\nB\nC";
    CHECK(unifiedDiff("f", text, replaceAll(replaceAll(text, "C", "D"), "1", "1\nnew")) ==
          "--- f\n+++ f\n@@ -1,4 +1,5 @@\n 1\n+new\n 2\n 3\n 4\n@@ -9,4 +10,4 @@\n 9\n A\n B\n"
          "-C\n\\ No newline at end of file\n+D\n\\ No newline at end of file\n");
    CHECK(unifiedDiff("f", text, text).empty());
}

TEST_CASE("a delivery that cannot be written does not hold back the others") {
    const std::string text = "NCCL_A=1\nsrun ./a\nexport NCCL_B=$(date)\n";
    CHECK(applyEdits(text, editsFor(jobIn(text), {{Deliver, "NCCL_B"}, {Deliver, "NCCL_A"}})) == "export " + text);
}
