#include "jobfile/Reading.h"

using namespace weft;
using namespace weft::test;

TEST_CASE("a variable reaches the job only if it is exported before the launch") {
    CHECK(fateOfA("export NCCL_A=1\ntorchrun t.py") == "1");
    CHECK(fateOfA("NCCL_A=1\nexport NCCL_A\ntorchrun t.py") == "1");
    CHECK(fateOfA("set -a\nNCCL_A=1\nset +a\ntorchrun t.py") == "1");
    CHECK(fateOfA("NCCL_A=1 \\\n  torchrun t.py") == "1");
    CHECK(fateOfA("declare -x NCCL_A=1; python t.py") == "1");
    CHECK(fateOfA("NCCL_A=1\ntorchrun t.py") == "not exported");
    CHECK(fateOfA("NCCL_A=1\necho $NCCL_A | tee log\ntorchrun t.py") == "not exported");
    CHECK(fateOfA("NCCL_A=1 \\\n\ntorchrun t.py") == "not exported");
    CHECK(fateOfA("mpirun -H a,b \\ \n  -x NCCL_A=1 ./app") == "not exported");
    CHECK(fateOfA("mpirun -H a,b \\\n  # -x B=1 \\\n  -x NCCL_A=1 ./app") == "not exported");
    CHECK(fateOfA("export NCCL_A = 1\ntorchrun t.py") == "not exported");
    CHECK(fateOfA("torchrun t.py\nexport NCCL_A=1") == "too late");
    CHECK(fateOfA("export NCCL_A=1\nunset NCCL_A\ntorchrun t.py") == "unset");
    CHECK(fateOfA("(export NCCL_A=1)\ntorchrun t.py") == "none");
    CHECK(fateOfA("NCCL_A=1\nexport B=$NCCL_A\ntorchrun t.py") == "none");
    CHECK(fateOfA("export NCCL_A=1\nenv -u NCCL_A torchrun t.py") == "unset");
    CHECK(fateOfA("export NCCL_A=1\nsudo torchrun t.py") == "not forwarded");
    CHECK(fateOfA("export NCCL_A=1\nsudo -E nsys profile -o out torchrun t.py") == "1");
}

TEST_CASE("what cannot be evaluated is unknown") {
    CHECK(fateOfA("export NCCL_A=$(ibstat -l | head -n1)") == "?");
    CHECK(fateOfA("export NCCL_A=$FROM_OUTSIDE") == "?");
    CHECK(fateOfA("export NCCL_A=$PWD/topo.xml") == "?");
    CHECK(fateOfA("if [ -e /dev/infiniband ]; then export NCCL_A=1; fi") == "?");
    CHECK(fateOfA("if lspci | grep -q x; then export NCCL_A=1; else export NCCL_A=2; fi") == "?");
    CHECK(fateOfA("if lspci | grep -q x; then export NCCL_A=1; else export NCCL_A=1; fi") == "1");
    CHECK(fateOfA("ibstat && export NCCL_A=1") == "?");
    CHECK(fateOfA("mkdir x || export NCCL_A=1") == "?");
    CHECK(fateOfA("cd /work && export NCCL_A=1 && torchrun t.py") == "1");
    CHECK(fateOfA("case $1 in a) export NCCL_A=1 ;; *) export NCCL_A=2 ;; esac") == "?");
    CHECK(fateOfA("a=; for d in /sys/*; do a=$a,$d; done; export NCCL_A=$a") == "?");
    CHECK(fateOfA("a=1; b=1; while read x; do a=$b; b=2; done; export NCCL_A=$a") == "?");
    CHECK(fateOfA("f() { export NCCL_A=1; [ -e x ] && return; NCCL_A=2; }; f") == "?");
    CHECK(fateOfA("export NCCL_A=${SLURM_NNODES:-1}") == "?");
    CHECK(fateOfA("export NCCL_A=1; [ -e x ] || { NCCL_A=2; exit 1; }; torchrun t.py") == "1");
}

TEST_CASE("a variable that the script never set reads as its default") {
    CHECK(fateOfA("export NCCL_A=${NCCL_A:-1}") == "1");
    CHECK(fateOfA(": \"${NCCL_A:=2}\"; export NCCL_A") == "2");
    CHECK(fateOfA("if [ -z \"${NCCL_A:-}\" ]; then export NCCL_A=3; fi") == "3");
    CHECK(fateOfA("[[ -z $NCCL_A ]] && export NCCL_A=4") == "4");
    CHECK(fateOfA("[ -z \"${DATA:-}\" ] && exit 1\nexport NCCL_A=5\ntorchrun t.py") == "5");
    CHECK(fateOfA("m=${1:-none}\nif [ $m = none ]; then exit 1; fi\nexport NCCL_A=6\ntorchrun t.py") == "6");
}

TEST_CASE("a path that keeps its old value is extended, and any other is replaced") {
    const auto path = [](const std::string& script) { return fate(jobIn(script), "LD_LIBRARY_PATH"); };
    CHECK(path("export LD_LIBRARY_PATH=/a") == "/a");
    CHECK(path("export LD_LIBRARY_PATH=/a:$LD_LIBRARY_PATH") == "prepend /a");
    CHECK(path("export LD_LIBRARY_PATH=/a\"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\"") == "prepend /a");
    CHECK(path("export LD_LIBRARY_PATH=/a:${LD_LIBRARY_PATH:-}; LD_LIBRARY_PATH=/b:$LD_LIBRARY_PATH") ==
          "prepend /b:/a");
    CHECK(path("export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}/a") == "append /a");
    CHECK(path("export LD_LIBRARY_PATH=$HOME/lib:$LD_LIBRARY_PATH") == "prepend ?");
    CHECK(path("[ -d /a ] && export LD_LIBRARY_PATH=/a:$LD_LIBRARY_PATH") == "prepend ?");
    CHECK(path("docker run -e LD_LIBRARY_PATH=/a:$LD_LIBRARY_PATH img:1") == "?");
}

TEST_CASE("spans are exact in the file as stored") {
    const Job job =
        jobIn("\xef\xbb\xbf#!/bin/bash\r\nB=x\r\nexport NCCL_A=\"a b\" NCCL_B=$B\r\n"
              "more='-x NCCL_E=5'\r\nmpirun -x \"NCCL_C=c d\" $more bash -c 'export NCCL_D=\"4\"; ./app'\r\n");
    const auto value = [&](const char* name) { return writtenAt(job, job.setting(name)->valueSpan); };
    CHECK(value("NCCL_A") == "\"a b\"");
    CHECK(value("NCCL_B") == "$B");
    CHECK(value("NCCL_C") == "c d");
    CHECK(value("NCCL_D") == "\"4\"");
    CHECK(value("NCCL_E") == "5");
    CHECK(writtenAt(job, job.setting("NCCL_D")->nameSpan) == "NCCL_D");
    CHECK(job.setting("NCCL_B")->nameSpan.line == 3);
    CHECK(job.setting("NCCL_B")->nameSpan.column == 21);
    CHECK(writtenAt(job, job.launch) == "mpirun");
    REQUIRE(job.syntaxIssues.size() == 2);
    CHECK(job.syntaxIssues.front().kind == SyntaxIssue::Kind::ByteOrderMark);
    CHECK(job.syntaxIssues.back().kind == SyntaxIssue::Kind::CarriageReturn);
}

TEST_CASE("settings are followed into the shell of each task") {
    CHECK(fateOfA("f() { export NCCL_A=1; exec \"$@\"; }; export -f f; srun bash -c 'f \"$@\"' _ ./app") == "1");
    CHECK(fateOfA("f() { export NCCL_A=2; exec ./app; }; srun bash -c \"$(declare -f f); f\"") == "2");
    CHECK(fateOfA("f() { export NCCL_A=2; }; srun bash -c 'f; ./app'") == "none");
    CHECK(fateOfA("read -r -d '' task <<'E' || true\nexport NCCL_A='a b'\n./app\nE\nsrun bash -c \"$task\"") == "a b");
    CHECK(fateOfA("v=4; task=$(cat <<E\nexport NCCL_A=$v\n./app \\$SLURM_PROCID\nE\n)\nsrun bash -ec \"$task\"") ==
          "4");
    CHECK(fateOfA("srun bash <<-E\n\texport NCCL_A=5\n\t./app\n\tE\n") == "5");
    CHECK(fateOfA("cat >$TMP/run.sh <<E\nexport NCCL_A=6\n./app\nE\nsrun bash $TMP/run.sh") == "6");
    CHECK(fateOfA("v=(NCCL_A='7 8'); v+=(B=1); srun env \"${v[@]}\" ./app") == "7 8");
    CHECK(fateOfA("cmd=\"NCCL_A=9 torchrun t.py\"; eval $cmd") == "9");
}

TEST_CASE("a case on the node's name gives each node its value") {
    const std::string arms =
        " in gpu01 | gpu02) export NCCL_A=1 ;; gpu03) ;; big*) export NCCL_A=2 ;; *) export NCCL_A=3 ;; esac";
    for (const std::string subject :
         {"${SLURMD_NODENAME:-$(hostname -s)}", "\"$(hostname -s)\"", "$HOSTNAME", "$(uname -n)", "${HOSTNAME%%.*}"}) {
        const Job job = jobIn("f() { case " + subject + arms +
                              "; export NCCL_B=x$NCCL_A; }\nsrun bash -c \"$(declare -f f); f; ./app\"");
        CHECK(fate(job, "NCCL_A", "gpu02") == "1");
        CHECK(fate(job, "NCCL_A", "gpu03") == "none");
        CHECK(fate(job, "NCCL_A", "big7") == "2");
        CHECK(fate(job, "NCCL_A", "other") == "3");
        CHECK(fate(job, "NCCL_B", "big7") == "x2");
        CHECK(fate(job, "NCCL_B", "gpu03") == "?");
    }
    // The batch script runs on one node, and hands that node's value to all.
    CHECK(fateOfA("case $HOSTNAME" + arms + "\nsrun ./app") == "?");
}

TEST_CASE("a preflight full of loops and tests leaves the settings alone") {
    const Job job = jobIn(R"sh(#!/bin/bash
#SBATCH --nodes=2
settings() { export NCCL_A=mlx5_0,mlx5_1; . /opt/vendor.sh || exit; }
preflight() {
    settings
    fail() { echo "$HOSTNAME: $*" >&2; exit 1; }
    local rail n=0
    for rail in ${NCCL_A//,/ }; do
        [[ $(</sys/class/infiniband/$rail/ports/1/state) =~ ^4:\ (ACTIVE|ARMED) ]] || fail "$rail is down"
        for gid in /sys/class/infiniband/"$rail"/ports/1/gids/*; do
            case $(cat "$gid" 2>/dev/null) in 0000:*) continue ;; fe80*) break 2 ;; esac
            ((n++))
        done
    done
    while read -r line; do n=$((n + 1)); done < <(ldconfig -p)
}
start() { settings; exec torchrun --nnodes=2 train.py; }
srun bash -c "$(declare -f settings preflight); preflight"
srun bash -c "$(declare -f settings start); start"
)sh");
    CHECK(fate(job, "NCCL_A") == "mlx5_0,mlx5_1");
    CHECK(unreadIn(job) == Names{"/opt/vendor.sh"});
    CHECK(job.launch.line == 19);
    CHECK(job.settings.size() == 2);
}

TEST_CASE("files beside the job are followed, and others are named as unread") {
    const TemporaryFolder folder;
    folder.write("env.sh", "export NCCL_A=1\nreturn\nexport NCCL_A=2\n");
    folder.write("task.sh", "export NCCL_B=$1\npython t.py\n");
    const Job job =
        must(loadJobs({folder.write("job.sh", "here=$(cd \"$(dirname \"${BASH_SOURCE[0]}\")\" && pwd)\n"
                                              "source $here/env.sh\n. ~/.bashrc\n. /etc/profile\nsrun ./task.sh 7\n")}))
            .front();
    CHECK(fate(job, "NCCL_A") == "1");
    CHECK(fate(job, "NCCL_B") == "7");
    CHECK(job.setting("NCCL_A")->nameSpan.file == folder.path("env.sh"));
    CHECK(job.texts.size() == 3);
    CHECK(unreadIn(job) == Names{"~/.bashrc", "/etc/profile"});
    CHECK(unreadIn(jobIn("srun bash nowhere.sh")) == Names{"nowhere.sh"});
}

TEST_CASE("the job is the command that most surely is one") {
    CHECK(jobIn("srun hostname\nsrun python prepare.py\nexport NCCL_A=1\nsrun python train.py\nsrun rm -r x")
              .launch.line == 4);
    CHECK(fateOfA("some-tool --init\nexport NCCL_A=1") == "1");
    CHECK(fateOfA("srun bash -c 'export NCCL_A=1; env'") == "1");
    CHECK(fateOfA("./detect.sh\nnic=$(python nic.py)\nexport NCCL_A=1") == "1");
    CHECK(fateOfA("python prepare.py\nexport NCCL_A=1\nvllm serve") == "1");
    CHECK(fateOfA("python train.py\nexport NCCL_A=1") == "too late");
    CHECK(fateOfA("with_retries 3 mpirun -x NCCL_A=1 ./app") == "1");
    CHECK(must(readJobs("if x; then mpirun -x NCCL_A=1 ./all_reduce_perf; else mpirun -x NCCL_B=1 $APP; fi", "job.sh"))
              .size() == 2);
    const auto jobs = must(readJobs("for a in Ring Tree; do mpirun -x NCCL_A=$a ./all_reduce_perf; done", "job.sh"));
    REQUIRE(jobs.size() == 2);
    CHECK(fate(jobs[0], "NCCL_A") == "Ring");
    CHECK(fate(jobs[1], "NCCL_A") == "Tree");
}

TEST_CASE("a suppression covers its command, or the whole file") {
    const Job job = jobIn("# weft: ignore-file[debug-left-on] bring-up\nexport NCCL_A=1 # weft: ignore[a, b] known\n"
                          "# weft: ignore[c] why\n\nmpirun \\\n  -x NCCL_B=2 \\\n  ./app\n");
    REQUIRE(job.suppressions.size() == 4);
    CHECK(job.suppressions[0].line == 0);
    CHECK(job.suppressions[0].reason == "bring-up");
    CHECK(job.suppressions[2].rule == "b");
    CHECK(job.suppressions[2].line == 2);
    CHECK(job.suppressions[3].line == 5);
    CHECK(job.suppressions[3].lastLine == 7);
}

TEST_CASE("a job accounts for its file, and for what it could not read") {
    const Job job = test::must(readJobs("#!/bin/bash\nsource /etc/profile\nsource /no/site.sh\n"
                                        "echo NCCL_IB_TC=1 >>/etc/nccl.conf\nsrun train.py\n",
                                        "job.sh"))
                        .front();
    std::map<int, Input::Fate> fates;
    for (const Input& input : job.inputs)
        fates[input.where.line] = input.fate;
    using enum Input::Fate;
    CHECK(fates ==
          std::map<int, Input::Fate>{{1, Judged}, {2, Harmless}, {3, NotGiven}, {4, NotUnderstood}, {5, Judged}});
}
