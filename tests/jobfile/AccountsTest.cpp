#include "jobfile/Reading.h"

#include <random>

using namespace weft;
using namespace weft::test;

namespace {

constexpr const char* planted = "NCCL_IB_DISABLE";

std::vector<Input> inputsOf(const std::vector<Job>& jobs) {
    std::vector<Input> inputs;
    for (const Job& job : jobs)
        inputs.insert(inputs.end(), job.inputs.begin(), job.inputs.end());
    return inputs;
}

// The fate of each input that is called `what`. An @ in the text stands for the planted variable.
std::string fatesOf(const std::string& text, const std::string& file = "job.sh", const std::string& what = planted) {
    Names fates;
    for (const Input& input : inputsOf(must(readJobs(replaceAll(text, "@", planted), file))))
        if (input.what == what)
            fates.emplace_back(nameOf(input.fate));
    return join(fates, " ");
}

std::string reachOf(const std::string& text, const std::string& file = "job.sh") {
    return fate(jobIn(replaceAll(text, "@", planted), file), planted);
}

const std::string gpuJob =
    "{kind: Job, metadata: {name: j}, spec: {template: {spec: {containers: [{name: main, "
    "resources: {limits: {nvidia.com/gpu: 8}}, env: [{name: NCCL_IB_TC, value: '1'}]}MORE]}}}}\n";

std::string besideJob(const std::string& object) { return replaceAll(gpuJob, "MORE", "") + "---\n" + object; }

} // namespace

TEST_CASE("a mention that cannot act is harmless") {
    const std::string line = GENERATE(
        as<std::string>(), "# export @=1", "true # it's @=1", "echo \"@=1 turns it off\"", "echo -e \"@=1\\n\" >&2",
        "say() { local text=$1; echo \"$text\" | tee -a \"$LOG\"; }; say 'try @=1'", "echo \"@: 1\" >>run.log",
        "cat <<END\nusage: @=1 job\nEND", ": <<END\nexport @=1\nEND", "env | grep @", "x=${@:-0}", "[[ -v @ ]]",
        ": \"${X:?set @=1}\"", "if false; then export @=1; fi", "unused() { export @=1; }", "export @", "(unset @)",
        "case a in b) tool @=1;; esac", "for v in @ B; do echo $v; done", "mpirun -x @ -H a,b ./app",
        "srun --export=ALL,@ ./app", "export NCCL_SOCKET_IFNAME='<@>'", "bash -c 'false && export @=1'");
    CAPTURE(line);
    CHECK(fatesOf(line + "\nsrun python train.py\n") == "harmless");
}

TEST_CASE("only the value that the ranks get is judged") {
    CHECK(fatesOf("export @=1\nexport @=0\nsrun ./app") == "harmless judged");
    CHECK(fatesOf("export @=1\nmpirun -x @=0 ./app") == "harmless judged");
    CHECK(fatesOf("@=1\nmpirun -x @=$@ ./app") == "harmless judged harmless");
    CHECK(fatesOf("@=1 python a.py\n@=0 python b.py") == "judged judged");
    CHECK(fatesOf("f() { export @=1; echo @; }\nsrun bash -c \"$(declare -f f); f; ./app\"") == "judged harmless");
    CHECK(fatesOf("@=1\n@=1\n# @=0\n", "nccl.conf") == "judged judged harmless");
}

TEST_CASE("a setting that goes where Weft cannot follow is not understood") {
    const std::string line = GENERATE(
        as<std::string>(), "ray job submit --runtime-env-json '{\"@\": \"1\"}'", "setenv @ 1", "set -x @ 1",
        "python launch.py --env @=1", "python -c 'import os; os.environ[\"@\"]=\"1\"'", "echo @=1 >>/etc/nccl.conf",
        "echo @=1 | sudo tee -a /etc/environment", "kubectl apply -f - <<END\nname: @\nEND", "OPTIONS='-x @=1'",
        "c='tool @=1'; echo $c; $c", "run() { echo \"$*\"; $*; }; run tool @=1", "declare -A all=([@]=1)",
        "late() { export @=1; }; trap late USR1", "@=1 some-server &", "out=$(@=1 python probe.py)", "#PBS -v @=1",
        "true\n#SBATCH --export=ALL,@=1", "tcsh -c 'setenv @ 1'", "export APPTAINERENV_@=1", "@=1 docker compose up",
        "sed -i 's/^X.*/@=1/' settings", "srun bash -c 'if @=1'", "bash elsewhere.sh @=1", "docker run img:1 -e @=1",
        "-genv @ 1");
    CAPTURE(line);
    CHECK(fatesOf(line + "\nsrun python train.py\n") == "not-understood");
}

TEST_CASE("an export is not taken to reach what starts in an environment of its own") {
    const auto isListed = [](const std::string& commands) {
        return std::ranges::count(inputsOf(must(readJobs("export NCCL_IB_TC=106\n" + commands, "job.sh"))),
                                  Input::Fate::NotUnderstood, &Input::fate) > 0;
    };
    for (const char* commands :
         {"kubectl exec p -- torchrun t.py", "envsubst <a.yaml | kubectl apply -f -", "python prepare.py; qsub job.pbs",
          "su - me -c ./app", "docker compose up", "srun enroot start c python t.py", "systemd-run python t.py",
          "ray job submit -- python t.py", "gcloud compute ssh n --command ./app", "sky launch task.yaml"}) {
        CAPTURE(commands);
        CHECK(isListed(commands));
    }
    for (const char* commands :
         {"qsub -V job.pbs", "ray start --head; ray job submit -- python t.py", "kubectl get pods",
          "torchrun t.py; kubectl apply -f done.yaml", "docker compose up -d; python t.py",
          "pdsh -w a,b pkill python; deepspeed t.py", "docker run img tool compose"}) {
        CAPTURE(commands);
        CHECK_FALSE(isListed(commands));
    }
    CHECK(reachOf("export @=1\npdsh -R ssh -w a,b torchrun t.py") == "not forwarded");
    CHECK(reachOf("clush -w a,b '@=1 torchrun t.py'") == "1");
}

TEST_CASE("what a script prints is not understood when it does nothing else") {
    CHECK(fatesOf("#!/bin/sh\necho 'export @=1'") == "not-understood");
    CHECK(fatesOf("#!/bin/sh\necho 'try @=1'") == "harmless");
    CHECK(fatesOf("export @=1\necho @=$@") == "judged harmless harmless");
}

TEST_CASE("a setting that nothing inherits reaches no rank") {
    CHECK(reachOf("(export @=1)\nsrun ./app") == "not exported");
    CHECK(reachOf("export @=1 | cat\nsrun ./app") == "not exported");
    CHECK(reachOf("@=1 mkdir x\nsrun ./app") == "not exported");
    CHECK(reachOf("f() { local -x @=1; }; f\nsrun ./app") == "not exported");
    CHECK(reachOf("echo 'export @=1' >env.sh\nbash env.sh\nsrun ./app") == "not exported");
    CHECK(reachOf("FROM a\nARG @=1\n", "Dockerfile") == "not exported");
    CHECK(reachOf("srun @=1 python train.py") == "not forwarded");
    CHECK(reachOf("srun python train.py --epochs 3 @=1") == "too late");
    CHECK(reachOf("mpirun -np 2 ./all_reduce_perf -g 1 @=1") == "too late");
    CHECK(reachOf("export @=0\ntorchrun train.py @=1") == "0");
}

TEST_CASE("a Dockerfile accounts for its other instructions and stages") {
    CHECK(fatesOf("FROM a\nRUN echo 'export @=1' >>~/.bashrc\n", "Dockerfile") == "not-understood");
    CHECK(fatesOf("FROM a AS build\nENV @=1\nFROM b\n", "Dockerfile") == "not-understood");
    CHECK(fatesOf("FROM a\nLABEL hint=\"@=1\"\nARG @=1\nENV @=$@\n", "Dockerfile") ==
          "harmless harmless judged harmless");
}

TEST_CASE("each object of a manifest is accounted for") {
    const std::string unknown = "{kind: Served, metadata: {name: s}, spec: {worker: {containers: [{name: m}]}}}";
    CHECK(fatesOf(besideJob(unknown), "a.yaml", "Served/s") == "not-understood");
    CHECK(fatesOf(besideJob(unknown), "a.yaml", "Job/j") == "judged");
    CHECK(fatesOf(besideJob("{kind: Service, metadata: {name: s}}"), "a.yaml", "Service/s") == "harmless");
    CHECK(fatesOf(besideJob("{kind: Pod, metadata: {name: etcd}, spec: {containers: [{name: etcd}]}}"), "a.yaml",
                  "Pod/etcd") == "harmless");
    CHECK(fatesOf(besideJob("{kind: ConfigMap, data: {@: '1'}}"), "a.yaml") == "not-understood");
    CHECK(fatesOf(besideJob("{kind: Service, status: {last: @=1}}"), "a.yaml") == "harmless");

    const auto withSidecar = [](const std::string& fields) { return replaceAll(gpuJob, "MORE", ", {" + fields + "}"); };
    CHECK(fatesOf(withSidecar("env: [{name: @, value: '1'}]"), "a.yaml") == "not-understood");
    CHECK(fatesOf(withSidecar("env: [{name: NCCL_IB_TC, value: '1'}]"), "a.yaml", "NCCL_IB_TC") == "judged harmless");
    CHECK(fatesOf(withSidecar("resources: {limits: {amd.com/gpu: 1}}"), "a.yaml", "another container with GPUs") ==
          "not-understood");
}

TEST_CASE("what lies past a limit is listed") {
    const auto sweep = [](int count) {
        return fmt::format("for n in $(seq {}); do NCCL_MIN_NCHANNELS=$n torchrun t.py; done", count);
    };
    CHECK(fatesOf(sweep(32), "job.sh", "a launch").empty());
    CHECK(fatesOf(sweep(33), "job.sh", "a launch") == "not-understood");
    for (const char* line : {"mpirun -np 1 ./a : -np 1 ./b", "srun -n1 ./a : -n1 ./b"})
        CHECK(fatesOf(line, "job.sh", "the programs after `:`") == "not-understood");

    const TemporaryFolder folder;
    std::string script;
    for (int i = 0; i < 65; ++i)
        script += "source " + folder.write(fmt::format("part{}.sh", i), "A=1\n") + "\n";
    CHECK(fatesOf(script, folder.path("job.sh"), folder.path("part63.sh")) == "judged");
    CHECK(fatesOf(script, folder.path("job.sh"), folder.path("part64.sh")) == "not-given not-understood");
}

TEST_CASE("a fabric setting that is planted anywhere in a job file is judged or listed") {
    // None has a comment, an echo or dead code, in which the setting would be harmless.
    const std::vector<std::pair<std::string, std::string>> files{
        {"job.sh",
         "#!/bin/bash\n#SBATCH --nodes=2 --export=ALL\nset -e\nA=(x y)\nf() {\n  local b=1\n  mkdir -p out\n}\nf\n"
         "if probe; then\n  B=1\nelse\n  B=2\nfi\nfor i in 1 2; do\n  ( cd out\n  )\ndone\n"
         "srun --mpi=pmix bash -c '\n  ulimit -l unlimited\n  torchrun --nnodes 2 train.py --lr 1\n'\n"},
        {"job.sh", "o=\"-H a,b\"\ncat >hosts <<END\na\nEND\nmpirun $o \\\n  --mca pml ob1 \\\n  -x PATH "
                   "./all_reduce_perf -g 1\n"},
        {"job.sh",
         "sudo -E docker run -d --name c --net host \\\n  -e A=1 \"$1\" sleep 9\nssh n1 \"cd /w && python a.py\" &\n"
         "docker exec c sh -c \"timeout 9 python b.py\"\nwait\napptainer exec --nv a.sif ./app\n"},
        {"job.env", "A=1\nB=\"x y\"\nNCCL_IB_TC=106\n"},
        {"nccl.conf", "NCCL_IB_TC=106\nNCCL_SOCKET_IFNAME=eth0\n"},
        {"Dockerfile", "ARG V=1\nFROM a AS build\nRUN make \\\n  all\nFROM b\nCOPY x /x\nENV A=1 \\\n  B=2\n"
                       "ENTRYPOINT [\"env\", \"torchrun\"]\nCMD [\"train.py\"]\n"},
        {"a.yaml",
         "kind: ConfigMap\nmetadata:\n  name: m\ndata:\n  A: b\n  run.sh: |\n    ./app\n---\nkind: Job\nmetadata:\n"
         "  name: j\n  annotations:\n    a: b\nspec:\n  template:\n    spec:\n      initContainers:\n"
         "      - name: init\n        env:\n        - name: A\n          value: b\n      containers:\n"
         "      - name: main\n        resources: {limits: {nvidia.com/gpu: 8}}\n        envFrom:\n"
         "        - configMapRef: {name: m}\n        env:\n        - name: A\n          value: b\n"
         "        command:\n        - bash\n        - -c\n        - |\n          cd /w\n          torchrun t.py\n"
         "      - name: side\n        args: [a, b]\n---\nkind: Served\nspec:\n  env:\n  - name: A\n    value: b\n"},
        {"a.yaml",
         "apiVersion: kubeflow.org/v2beta1\nkind: MPIJob\nspec:\n  mpiReplicaSpecs:\n    Launcher:\n      template:\n"
         "        spec:\n          containers:\n          - command:\n            - mpirun\n            - ./app\n"
         "            env:\n            - {name: A, value: b}\n    Worker:\n      template:\n        spec:\n"
         "          containers:\n          - env:\n            - {name: A, value: b}\n            args: [sshd, -D]\n"},
        {"a.json", R"({ "kind": "Pod", "spec": { "containers": [ { "env": [ { "name": "A", "value": "b c" } ], )"
                   R"("command": [ "sh", "-c", "cd /w; python t.py x" ] } ] } })"}};
    const Names spellings{"@=1",
                          "export @=1",
                          "export @=1;",
                          "declare -x @=1",
                          "env @=1",
                          "-x @=1",
                          "-e @=1",
                          "--env=@=1",
                          "-genv @ 1",
                          "--export=ALL,@=1",
                          "'@=1'",
                          "\"@=1\",",
                          "setenv @ 1",
                          "@ = 1",
                          ": ${@:=1};",
                          "eval 'export @=1';",
                          "X='@=1'",
                          "tool --json '{\"@\": 1}'",
                          "ENV @=1",
                          "ENV @ 1",
                          "RUN export @=1",
                          "ARG @=1",
                          "@: '1'",
                          "- @=1",
                          "- {name: @, value: '1'}",
                          R"({"name": "@", "value": "1"},)",
                          R"("@": "1",)",
                          "APPTAINERENV_@=1",
                          "printf '@=1\\n' >vars;"};
    std::mt19937 random(20261229);
    std::map<std::string, int> outcomes;
    for (int run = 0; run < 1500; ++run) {
        auto [file, text] = files[random() % files.size()];
        const std::string setting = replaceAll(spellings[random() % spellings.size()], "@", planted);
        const bool onItsOwnLine = random() % 2 == 0 && hasText(text, "\n");
        const std::size_t at =
            std::min(text.find_first_of(onItsOwnLine ? "\n" : " \n", random() % text.size()), text.size() - 1);
        const std::string indent = text.substr(at + 1, text.find_first_not_of(' ', at + 1) - at - 1);
        text.insert(at, onItsOwnLine ? "\n" + indent + setting : " " + setting);
        CAPTURE(file, text);
        const auto jobs = readJobs(text, file);
        if (!jobs) {
            REQUIRE(jobs.error().file == file);
            ++outcomes["refused"];
            continue;
        }
        const std::vector<Input> inputs = inputsOf(*jobs);
        const auto input = std::ranges::find(inputs, planted, &Input::what);
        REQUIRE(input != inputs.end());
        CAPTURE(input->reason);
        CHECK(input->where.offset == text.find(planted));
        const bool isSetting = std::ranges::any_of(*jobs, [](const Job& job) { return job.setting(planted); });
        CHECK((isSetting || input->fate == Input::Fate::NotUnderstood));
        ++outcomes[isSetting ? "judged" : "listed"];
    }
    CHECK(outcomes["judged"] > 200);
    CHECK(outcomes["listed"] > 200);
}
