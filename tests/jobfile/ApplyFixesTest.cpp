#include "jobfile/ApplyFixes.h"
#include "jobfile/Reading.h"

using namespace weft;
using namespace weft::test;

namespace {

Finding findingThatSets(const std::string& name, const std::string& value, bool safe) {
    return {.rule = name, .fix = Fix{.changes = {{Change::Kind::Set, name, value}}, .safe = safe}};
}

} // namespace

TEST_CASE("only safe fixes are applied unless all are asked for") {
    const Job job = jobIn("export NCCL_A=true # on\nexport NCCL_B=60\nsrun ./app\n");
    Verdict verdict{
        .findings = {findingThatSets("NCCL_A", "1", true), findingThatSets("NCCL_B", "22", false), {.rule = "no-fix"}}};
    attachEdits(job, verdict);
    CHECK(verdict.findings[1].fix->edits.at(0).where.line == 2);

    const FixedTexts safe = applyFixes(job.texts, verdict.findings, FixScope::SafeOnly);
    CHECK(fate(jobIn(safe.texts.at("job.sh")), "NCCL_A") == "1");
    CHECK(fate(jobIn(safe.texts.at("job.sh")), "NCCL_B") == "60");
    CHECK_THAT(safe.diff, HasText("-export NCCL_A=true # on\n+export NCCL_A=1 # on\n"));
    CHECK(safe.left.size() == 1);

    const FixedTexts all = applyFixes(job.texts, verdict.findings, FixScope::All);
    CHECK(fate(jobIn(all.texts.at("job.sh")), "NCCL_B") == "22");
    CHECK(all.applied.size() == 2);
}

TEST_CASE("of two fixes that cannot both be made, the second is left") {
    const Job job = jobIn("kind: Pod\nspec:\n  containers:\n  - image: a\n", "pod.yaml");
    Verdict verdict{.findings = {findingThatSets("NCCL_A", "1", true), findingThatSets("NCCL_B", "2", true)}};
    attachEdits(job, verdict);
    const FixedTexts fixed = applyFixes(job.texts, verdict.findings, FixScope::All);
    CHECK(fate(jobIn(fixed.texts.at("pod.yaml"), "pod.yaml"), "NCCL_A") == "1");
    CHECK(fixed.left.at(0).rule == "NCCL_B");
}

TEST_CASE("a fix is made in the file that holds the setting") {
    const TemporaryFolder folder;
    const std::string sourced = folder.write("env.sh", "export NCCL_A=x\n");
    const Job job = must(loadJobs({folder.write("job.sh", ". ./env.sh\nsrun ./app\n")})).front();
    Verdict verdict{.findings = {findingThatSets("NCCL_A", "y", true)}};
    attachEdits(job, verdict);
    const FixedTexts fixed = applyFixes(job.texts, verdict.findings, FixScope::All);
    CHECK(fixed.texts == std::map<std::string, std::string>{{sourced, "export NCCL_A=y\n"}});
    CHECK(fate(must(readAllAgain({&job, 1}, fixed.texts)).front(), "NCCL_A") == "y");
    CHECK(fileText(sourced) == "export NCCL_A=x\n");
}
