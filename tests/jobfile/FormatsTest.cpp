#include "jobfile/NcclConf.h"
#include "jobfile/Reading.h"

using namespace weft;
using namespace weft::test;

TEST_CASE("the format follows from the name and the content") {
    CHECK(jobIn("NCCL_A=1\n", "nccl.conf").format == JobFormat::NcclConf);
    CHECK(jobIn("export NCCL_A=1\n", "site.conf").format == JobFormat::NcclConf);
    CHECK(jobIn("TASKS=8\nexport NCCL_A=1\n", "site.conf").format == JobFormat::Shell);
    CHECK(jobIn("NCCL_A=1\n", "-").format == JobFormat::EnvFile);
    CHECK(jobIn("NCCL_A=1\n", "job.sh").format == JobFormat::Shell);
    CHECK(jobIn("export NCCL_A=1\n", "job.env").format == JobFormat::Shell);
    CHECK(jobIn("NCCL_A=1 torchrun t.py\n", "-").format == JobFormat::Shell);
    CHECK(jobIn("# image\nFROM a\n", "-").format == JobFormat::Dockerfile);
    CHECK(jobIn(R"({"kind": "Pod", "spec": {"containers": [{"name": "a"}]}})", "-").format == JobFormat::Kubernetes);
}

TEST_CASE("nccl.conf is read by NCCL's rules") {
    const Job job = jobIn(
        "#NCCL_Z=1\nNCCL_A==eth0\nNCCL_B=\"3\" # x\nexport NCCL_C=1\nNCCL_D = 1\nNCCL_E\nNCCL_A=later\n", "nccl.conf");
    REQUIRE(job.settings.size() == 5);
    CHECK(job.settings[0].value == "=eth0");
    CHECK(job.settings[0].layer == Layer::ConfigFile);
    CHECK(fate(job, "NCCL_B") == "\"3\" # x");
    CHECK(fate(job, "NCCL_C") == "not exported");
    CHECK(fate(job, "NCCL_D") == "not exported");
    CHECK_THAT(job.settings[4].whyNotReached, HasText("line 2"));
    CHECK(readNcclConf("NCCL_A=" + std::string(2000, 'x'), "f").front().value->size() == 1023);
    CHECK(readNcclConf("\xef\xbb\xbfNCCL_A=1", "f").front().reach == Reach::NotExported);
    CHECK(jobIn("# x\r\nNCCL_A=1\r\n", "nccl.conf").syntaxIssues.at(0).name == "NCCL_A");
}

TEST_CASE("every line of an env file reaches the ranks") {
    const Job job = jobIn("\xef\xbb\xbfNCCL_A=AWS Libfabric # the plugin\r\n  NCCL_B = "
                          "'^a;b'\r\nNCCL_C=${NCCL_B}#1\r\nNCCL_D=\r\nE=it's\r\n",
                          "job.env");
    CHECK(fate(job, "NCCL_A") == "AWS Libfabric");
    CHECK(fate(job, "NCCL_B") == "^a;b");
    CHECK(fate(job, "NCCL_C") == "^a;b#1");
    CHECK(fate(job, "NCCL_D").empty());
    CHECK(fate(job, "E") == "it's");
    CHECK(writtenAt(job, job.setting("NCCL_A")->valueSpan) == "AWS Libfabric");
    CHECK(writtenAt(job, job.setting("NCCL_B")->valueSpan) == "'^a;b'");
    CHECK(job.syntaxIssues.empty());
}

TEST_CASE("a Dockerfile's last stage gives the image's variables") {
    const Job job = jobIn(R"(ARG HCA=mlx5
FROM a AS build
ENV NCCL_Z=1
FROM a AS base
ARG HCA
ENV NCCL_A=$HCA \
    # a remark
    NCCL_B="x y" NCCL_C=a;b
RUN <<E
ENV NCCL_Z=2
E
FROM base
env NCCL_D two words
ENV LD_LIBRARY_PATH=/opt/lib:${LD_LIBRARY_PATH}
CMD ["torchrun", "--nnodes=2", "t.py"]
)",
                          "Dockerfile");
    CHECK(fate(job, "NCCL_Z") == "none");
    CHECK(fate(job, "HCA") == "none");
    CHECK(fate(job, "NCCL_A") == "mlx5");
    CHECK(fate(job, "NCCL_B") == "x y");
    CHECK(fate(job, "NCCL_C") == "a;b");
    CHECK(fate(job, "NCCL_D") == "two words");
    CHECK(fate(job, "LD_LIBRARY_PATH") == "prepend /opt/lib");
    CHECK(job.setting("NCCL_A")->layer == Layer::Image);
    CHECK(job.nodeCount == 2);
}

TEST_CASE("a truncated, binary or foreign file is refused with its line and cause") {
    CHECK(refusalOf("x=1\nexport A=\"b\n") == "job.sh:2: this `\"` is never closed");
    CHECK(refusalOf("\nif a; then\n  b\n") == "job.sh:2: this `if` has no `fi`");
    CHECK(refusalOf("cat <<E\nx\n") == "job.sh:1: no line `E` ends this here-document");
    CHECK_THAT(refusalOf("mpirun -x A \\"), HasText("continued line"));
    CHECK_THAT(refusalOf("export TOKEN=<yours> # here\n"), HasText("`<yours>` a placeholder"));
    CHECK_THAT(refusalOf("a &&"), HasText("middle of a command"));
    CHECK_THAT(refusalOf(std::string("\177ELF\0", 5)), HasText("not a text file"));
    CHECK_THAT(refusalOf("\xff\xfex"), HasText("UTF-16"));
    CHECK(refusalOf(" \n") == "job.sh: is empty");
    CHECK_THAT(refusalOf("Some notes on the cluster\n", "README"), HasText("does not look like a job"));
    CHECK_THAT(refusalOf("kind: Pod\nspec: {containers: [\n", "a.yaml"), HasText("is not valid YAML"));
    CHECK_THAT(refusalOf("kind: Pod\nspec:\n", "a.yaml"), HasText("holds no workload"));
    CHECK_THAT(refusalOf("services: {a: {image: b}}\n", "a.yaml"), HasText("holds no workload"));
    CHECK_THAT(refusalOf("image: b\n", "a.yaml"), HasText("no Kubernetes object"));
    CHECK_THAT(refusalOf(",", "a.yaml"), HasText("is not valid YAML"));
}

TEST_CASE("a file past a limit is refused") {
    const auto repeated = [](const std::string& text, int count) {
        std::string all;
        for (int i = 0; i < count; ++i)
            all += text;
        return all;
    };
    CHECK_THAT(refusalOf(std::string(5 << 20, '#')), HasText("limit of 4 MiB"));
    for (const char* opener : {"$(", "${a:-", "{ ", "f() ", "a=("})
        CHECK_THAT(refusalOf(repeated(opener, 5000)), HasText("nested deeper"));
    CHECK_THAT(refusalOf("a='eval $a'; eval $a"), HasText("nested deeper"));
    CHECK_THAT(refusalOf("a=0123456789\n" + repeated("a=$a$a\n", 60)), HasText("expands to more"));
    CHECK_THAT(refusalOf(repeated("[", 5000), "a.yaml"), HasText("nested deeper"));
    CHECK_THAT(refusalOf("a: &a [*a]", "a.yaml"), HasText("refers to a node that holds it"));
    std::string laughs = "a0: &a0 [x, x]\n";
    for (int i = 1; i < 40; ++i)
        laughs += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
    CHECK_THAT(refusalOf(laughs, "a.yaml"), HasText("aliases are expanded"));
}

TEST_CASE("a loop that is too long or endless gives unknown values") {
    CHECK(fateOfA("i=0; while true; do i=$((i + 1)); [ -e stop ] && break; done; export NCCL_A=$i") == "?");
    CHECK(fateOfA("for ((i = 0; i < 99999999; i++)); do a=$i; done; export NCCL_A=$a") == "?");
    CHECK(fateOfA("for r in {1..64}; do for g in {0..255}; do grep -q v2 $g && break; done; done\n"
                  "for n in 1 2; do a=$n; done; export NCCL_A=$a") == "2");
    CHECK(fateOfA("f() { f; }; f; export NCCL_A=1") == "1");
}
