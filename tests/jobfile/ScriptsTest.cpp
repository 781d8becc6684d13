#include "jobfile/Changes.h"
#include "jobfile/Reading.h"
#include "jobfile/TextEdits.h"

using namespace weft;
using namespace weft::test;

namespace {

using Kinds = std::vector<SyntaxIssue::Kind>;

Kinds issuesIn(const std::string& script) {
    Kinds kinds;
    for (const SyntaxIssue& issue : jobIn(script).syntaxIssues)
        kinds.push_back(issue.kind);
    return kinds;
}

Kinds issuesOfDirective(const std::string& words) {
    return issuesIn("#!/bin/bash\n#SBATCH " + words + "\nsrun ./app\n");
}

Names runsIn(const std::string& script) {
    Names runs;
    for (const Job& job : must(readJobs(script, "job.sh")))
        runs.push_back(job.run);
    return runs;
}

bool formOneRun(const std::string& script) {
    const Names runs = runsIn(script);
    return runs.size() == 2 && !runs[0].empty() && runs[0] == runs[1];
}

} // namespace

TEST_CASE("what sbatch would refuse is noted") {
    using enum SyntaxIssue::Kind;
    CHECK(issuesIn("\n#!/bin/bash\n#SBATCH -N2\nsrun ./app") == Kinds{NoInterpreter});
    CHECK(issuesIn("sbatch <<END\nsrun ./app\nEND") == Kinds{NoInterpreter});
    CHECK(issuesIn("sbatch --wrap 'srun ./app'").empty());
    CHECK(issuesIn("\xef\xbb\xbf#!/bin/bash\nsrun ./app") == Kinds{ByteOrderMark});
    CHECK(issuesIn("#!/bin/bash\n#SBATCH -N2\n# note\r\nsrun ./app") == Kinds{CarriageReturn});
    CHECK(issuesOfDirective("\u2013nodes=4") == Kinds{StrayWord});
    CHECK(issuesOfDirective("--nodes = 4") == Kinds{StrayWord});
    CHECK(issuesOfDirective("--ntasks_per_node=8") == Kinds{UnknownOption});
    CHECK(issuesOfDirective("--nodes=$N") == Kinds{NotANumber});
    CHECK(issuesOfDirective("-J 'my job") == Kinds{OpenQuote});
    CHECK(issuesOfDirective("-N2-4 --part=a -J 'my job' --container-image=a --site-plugin # it's fine").empty());
}

TEST_CASE("what a shell would misread is noted") {
    using enum SyntaxIssue::Kind;
    CHECK(issuesIn("export\u00a0NCCL_A=1\nsrun ./app") == Kinds{Typography});
    CHECK(fateOfA("export\u00a0NCCL_A=1\nsrun ./app") == "none");
    CHECK(issuesIn("export NCCL_A=\u201c1\u201d\nsrun ./app") == Kinds{Typography});
    CHECK(issuesIn("mpirun \u2013x NCCL_A=1 ./app") == Kinds{Typography});
    CHECK(issuesIn("# a \u2013 b\necho \u201chi\u201d\nsrun ./app 'a \u2013 b'").empty());
    for (const char* line :
         {"NCCL_IB_HCA=mlx5_0, mlx5_1", "$NCCL_IB_TC=106", "NCCL-IB-TC=106", "NCCL_IB_TC=106 \\\n./app"})
        CHECK(issuesIn(fmt::format("export {}\nsrun ./app", line)) == Kinds{BadSyntax});
    CHECK(issuesIn("n=B; export NCCL_A=a, \"NCCL_B=1 2\" NCCL_$n=1 NCCL_C+=1 PATH $MORE\nsrun ./app").empty());
    CHECK(issuesIn("srun bash -c 'if true; then ./app'") == Kinds{BadSyntax});
    CHECK(issuesIn("srun bash -c \"if true; then $REST\"").empty());
    CHECK_THAT(refusalOf("if true;\u00a0then\n./app\nfi\n"), HasText("line 1 holds a no-break space"));
}

TEST_CASE("a script in another language is not read as bash") {
    CHECK_THAT(refusalOf("#!/bin/tcsh\nsetenv NCCL_A 1\n"), HasText("job.sh") && HasText("tcsh"));
    CHECK_THAT(refusalOf("#!/usr/bin/env -S python3 -u\nA=1\n"), HasText("python3"));
    CHECK(fateOfA("#!/usr/bin/env zsh\nexport NCCL_A=1\n") == "1");
}

TEST_CASE("a script may submit or call itself") {
    const TemporaryFolder folder;
    const auto jobOf = [&](const std::string& text) {
        const auto jobs = must(loadJobs({folder.write("job.sh", "#!/bin/bash\n" + text)}));
        return jobs.size() == 1 ? fate(jobs.front(), "NCCL_A") : "several";
    };
    CHECK(jobOf("#SBATCH -N2\nexport NCCL_A=1\nsbatch -d singleton \"$0\"\nsrun ./app\n") == "1");
    CHECK(jobOf("if [ \"$1\" != worker ]; then srun bash $0 worker; exit; fi\nNCCL_A=2 ./app\n") == "2");
    CHECK(jobOf("export NCCL_A=3\nsrun ./app || exec \"$0\"\n") == "3");
}

TEST_CASE("a list that is built line by line is read whole") {
    const std::string line = GENERATE(as<std::string>(), "L=\"$L @\"", "L+=' @'", "export L=\"$L @\"", "L=\"@ ${L}\"");
    const std::string item = "0.001,/corpus/blend/shard_text_document_of_fifty_b";
    std::string script = "export L=x\n";
    for (int i = 0; i < 1500; ++i)
        script += replaceAll(line, "@", item) + "\n";
    const std::string list = fate(jobIn(script + "(L=\"$L lost\")\nsrun ./app"), "L");
    CHECK(list.size() == 1 + 1500 * (item.size() + 1));
    CHECK((hasText(line, "@ ") ? list.back() : list.front()) == 'x');
}

TEST_CASE("so is a long array") {
    std::string script;
    for (int i = 0; i < 3000; ++i)
        script += "L+=(/corpus/blend/shard_text_document)\n";
    CHECK(fateOfA(script + "(L+=(lost))\nexport NCCL_A=${#L[@]}") == "3000");
}

TEST_CASE("an image in a variable ends docker's options") {
    CHECK(fateOfA("docker run --entrypoint bash -e NCCL_A=1 \"$1\" -c 'ray start'") == "1");
    CHECK(fateOfA("docker run -e NCCL_A=1 $X --model m --port 1") == "1");
    CHECK(fateOfA("docker run $MORE -e NCCL_A=1 $IMAGE --tp 2 -e NCCL_A=2 serve") == "1");
    CHECK(jobIn("docker run $IMAGE --privileged").container->hasRdmaDevices == false);
}

TEST_CASE("docker exec joins the container that the script made") {
    const std::string made = "docker run -d --name a --net host --privileged -e NCCL_A=1 img:1 sleep 9\n"
                             "docker create --name b -e NCCL_A=2 img:2 sleep 9\n";
    const Job job = jobIn(made + "docker exec a torchrun t.py");
    CHECK(fate(job, "NCCL_A") == "1");
    CHECK(job.container->images == Names{"img:1"});
    CHECK(job.container->hasRdmaDevices == true);
    CHECK(fateOfA(made + "docker exec b torchrun t.py") == "2");
    CHECK(fateOfA(made + "docker exec -e NCCL_A=3 a torchrun t.py") == "3");
    CHECK(fateOfA("id=$(docker run -d -e NCCL_A=4 img:1 sleep 9)\ndocker exec $id torchrun t.py") == "4");
    CHECK(unreadIn(jobIn(made + "docker exec c torchrun t.py")) == Names{"c"});
}

TEST_CASE("torchrun on several nodes needs an address") {
    using enum SyntaxIssue::Kind;
    CHECK(issuesIn("torchrun --standalone --nnodes=4 t.py") == Kinds{Standalone});
    CHECK(issuesIn("export MASTER_ADDR=a\nsrun torchrun --nnodes=4 t.py") == Kinds{Standalone});
    CHECK(issuesIn("srun torchrun --standalone --nnodes=1 t.py").empty());
    CHECK(issuesIn("srun torchrun --nnodes=4 --master_addr=a t.py").empty());
    CHECK(issuesIn("export PET_RDZV_ENDPOINT=a:1\nsrun torchrun --nnodes=4 t.py").empty());
}

TEST_CASE("launches form one run when they meet at one address at one time") {
    const auto script = [](const std::string& shape) {
        return replaceAll(replaceAll(shape, "ONE", "NCCL_PROTO=LL torchrun --nnodes=2 --rdzv-endpoint=a:1 t.py"), "TWO",
                          "NCCL_PROTO=Simple torchrun --nnodes=2 --rdzv-endpoint=a:1 t.py");
    };
    CHECK(formOneRun(script("ONE &\nTWO &\nwait")));
    CHECK(formOneRun(script("ssh b 'ONE' &\nTWO")));
    CHECK_FALSE(formOneRun(script("ONE\nTWO")));
    CHECK_FALSE(formOneRun(script("monitor &\nONE\nTWO")));
    CHECK_FALSE(formOneRun(script("ONE &\nwait\nTWO &")));
    CHECK_FALSE(formOneRun(script("(ONE; TWO) &")));
    CHECK_FALSE(formOneRun(script("if x; then ONE & else TWO & fi")));
    CHECK_FALSE(formOneRun(script("srun -N2 env ONE &\nsrun -N2 env TWO &")));
}

TEST_CASE("an edit that was tried on one object lands in the whole file") {
    const std::string pod = R"({"kind": "Pod", "metadata": {"name": "pN"}, "spec": {"containers": [{"env": [)"
                            R"({"name": "NCCL_A", "value": "1"}], "envFrom": [{"configMapRef": {"name": "m"}}]}]}})";
    const std::string block = "kind: Pod\n  metadata: {name: pN}\n  spec:\n    containers:\n    - env:\n"
                              "      - name: NCCL_A\n        value: '1'\n      envFrom: [{configMapRef: {name: m}}]\n";
    const std::string map = R"({"kind": "ConfigMap", "metadata": {"name": "m"}, "data": {"NCCL_B": "1"}})";
    const auto three = [](const std::string& one) {
        return replaceAll(one, "pN", "p0") + replaceAll(one, "pN", "p1") + replaceAll(one, "pN", "p2");
    };
    const std::string text = GENERATE_COPY(three(pod + "\n---\n") + map,
                                           "{\"kind\": \"List\", \"items\": [" + three(pod + ", ") + map + "]}",
                                           "items:\n- " + map + "\n" + three("- " + block) + "kind: List\n",
                                           "- &m " + map + "\n- &p " + replaceAll(pod, "pN", "p0") + "\n- " +
                                               replaceAll(pod, "pN", "p1") + "\n- {<<: *p, metadata: {name: p2}}\n");
    CAPTURE(text);
    const auto jobs = must(readJobs(text, "a.yaml"));
    REQUIRE(jobs.size() == 3);
    for (std::size_t i = 0; i < 3; ++i) {
        for (const std::string name : {"NCCL_A", "NCCL_B"}) {
            const auto edits = editsFor(jobs[i], {{Change::Kind::Set, name, "22"}});
            REQUIRE(edits.size() == 1);
            CHECK(edits.front().where == jobs[i].setting(name)->valueSpan);
            CHECK(fate(must(readJobs(applyEdits(text, edits), "a.yaml"))[i], name) == "22");
        }
    }
}
