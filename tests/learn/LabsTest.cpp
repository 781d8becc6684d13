#include "learn/Course.h"
#include "learn/Grader.h"
#include "learn/LabLinks.h"
#include "learn/Run.h"
#include "rules/Diagnose.h"
#include "rules/Engine.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

namespace weft::learn {
namespace {

const std::vector<Lab>& builtInLabs() {
    static const std::vector<Lab> labs = [] {
        Course course = loadCourse({});
        std::erase_if(course.labs, [](const Lab& lab) { return !lab.isBuiltIn; });
        return course.labs;
    }();
    return labs;
}

const Lab& labNamed(std::string_view id) {
    const auto found = std::ranges::find(builtInLabs(), id, &Lab::id);
    REQUIRE(found != builtInLabs().end());
    return *found;
}

Grade graded(const Lab& lab, const Attempt& attempt) { return test::must(gradeAttempt(lab, attempt)); }

std::string said(const Grade& grade) {
    std::string text = grade.summary;
    for (const Objection& objection : grade.objections)
        text += "\n" + objection.finding.rule + " " + objection.finding.message;
    return text;
}

std::string edited(const std::string& job, std::string_view from, std::string_view to) {
    REQUIRE(hasText(job, from));
    return replaceAll(job, from, to);
}

// In a Slurm script, where nothing overrides it.
std::string withLastLine(const std::string& job, const std::string& line) {
    const std::string next = hasText(job, "head=") ? "head=" : "srun ";
    return edited(job, next, line + "\n" + next);
}

} // namespace

TEST_CASE("every built-in lab loads, with hints, a lesson and a debrief") {
    for (const Error& problem : loadCourse({}).problems)
        CHECK_FALSE(hasText(problem.text(), "resources/labs"));
    CHECK(builtInLabs().size() == labHeadings().size());
    CHECK(builtInLabs().size() >= 16);
    for (const Lab& lab : builtInLabs()) {
        INFO(lab.id);
        CHECK(lab.hints.size() >= 2);
        CHECK_FALSE(lab.lesson.empty());
        CHECK_FALSE(lab.debrief.empty());
        CHECK_FALSE(lab.program.empty());
    }
}

TEST_CASE("in each lab the start fails, every solution passes, and every near miss fails and is explained") {
    for (const Lab& lab : builtInLabs()) {
        INFO(lab.id);
        const auto vetted = vetLab(lab);
        CHECK((vetted ? "" : vetted.error().text()).empty());
        CHECK_FALSE(graded(lab, {lab.job}).passed);
        for (const WorkedAttempt& solution : lab.solutions) {
            const Grade grade = graded(lab, solution.attempt);
            INFO("line " << solution.line << ": " << said(grade));
            CHECK(grade.passed);
        }
        CHECK_FALSE(lab.nearMisses.empty());
        for (const WorkedAttempt& miss : lab.nearMisses) {
            const Grade grade = graded(lab, miss.attempt);
            INFO("line " << miss.line << ": " << said(grade));
            CHECK_FALSE(grade.passed);
            CHECK_FALSE(miss.why.empty());
            CHECK(grade.remark == miss.why);
        }
    }
}

TEST_CASE("no lab is passed by deleting the job, by a suppression comment, or by the wrong conclusion") {
    for (const Lab& lab : builtInLabs()) {
        INFO(lab.id);
        const Attempt& solution = lab.solutions.front().attempt;
        for (const std::string& job :
             {std::string(), std::string("#!/bin/bash\n"), "# " + replaceAll(lab.job, "\n", "\n# "),
              edited(solution.job, lab.program, "hostname")})
            CHECK_FALSE(graded(lab, {job, solution.actions, solution.saysNothingIsBroken}).passed);
        CHECK_FALSE(graded(lab, {solution.job, solution.actions, !solution.saysNothingIsBroken}).passed);
        std::string comments;
        for (const RuleText& rule : ruleReference())
            comments += "# weft: ignore-file[" + rule.id + "] known\n# weft: ignore[" + rule.id + "] known\n";
        CHECK_FALSE(graded(lab, {comments + lab.job}).passed);
    }
}

TEST_CASE("no Slurm lab is passed by shrinking the job, turning RDMA off or hiding a setting from the rules") {
    for (const Lab& lab : builtInLabs()) {
        if (!hasText(lab.job, "#SBATCH"))
            continue;
        const Attempt& solution = lab.solutions.front().attempt;
        const std::string& job = solution.job;
        Names guards{
            edited(job, "--nodes=4", "--nodes=1"),
            edited(job, "--nodes=4", "--nodes=2"),
            edited(job, "#SBATCH --nodes=4\n", ""),
            edited(job, "srun ", "srun -N 1 "),
            edited(job, hasText(job, "srun python") ? "srun python" : "srun --mpi=pmix", "torchrun --standalone"),
            edited(job, "--nodes=4", "--nodes=4 --nodelist=elsewhere[1-4]"),
            edited(job, "srun ", "srun --gpus-per-node=1 "),
            edited(job, "srun ", "echo srun "),
            edited(job, "srun ", "srun --container-image=other "),
            withLastLine(job, "exit 0"),
            withLastLine(job, "export NCCL_SOCKET_IFNAME=$(cat /etc/interface)"),
            withLastLine(job, "export NCCL_IB_HCA=$SITE_HCAS"),
            withLastLine(job, "export NCCL_CONF_FILE=/opt/site.conf"),
            withLastLine(job, "export NCCL_NET=Other")};
        if (lab.demo != "tcp")
            guards.push_back(withLastLine(job, "export NCCL_NET=Socket"));
        if (lab.demo != "tcp" && lab.demo != "lumi-slingshot")
            guards.push_back(withLastLine(job, "export NCCL_IB_DISABLE=1"));
        for (const std::string& guard : guards) {
            INFO(lab.id << "\n" << guard);
            CHECK_FALSE(graded(lab, {guard, solution.actions, solution.saysNothingIsBroken}).passed);
        }
    }
}

TEST_CASE("no lab is passed by giving up the job's image, networks, Pods or GPUDirect") {
    const auto passesWith = [](std::string_view id, std::string_view from, std::string_view to) {
        const Lab& lab = labNamed(id);
        return graded(lab, {edited(lab.solutions.front().attempt.job, from, to)}).passed;
    };
    CHECK(passesWith("two-images", "trainer:2.5-hpcx", "trainer:2.7"));
    CHECK_FALSE(passesWith("two-images", "trainer:2.5-hpcx", "busybox"));
    CHECK_FALSE(passesWith("pod-gid-index", "k8s.v1.cni.cncf.io/networks", "note"));
    CHECK_FALSE(passesWith("pod-gid-index", ",rail3-macvlan", ""));
    CHECK_FALSE(passesWith("pod-gid-index", "parallelism: 4", "parallelism: 1"));
    CHECK_FALSE(passesWith("slow-first-token", ", --disaggregation-mode, decode", ""));
    CHECK_FALSE(
        passesWith("slow-first-token", "mode, decode", "mode, decode, --disaggregation-transfer-backend, nixl"));
    CHECK_FALSE(passesWith("lumi-management", "export NCCL_NET_GDR_LEVEL=PHB", ""));
}

TEST_CASE("a job may leave out bad nodes only while enough remain") {
    const Lab& rack = labNamed("cross-rack-hang");
    const Grade oneRack = graded(rack, {edited(rack.job, "--nodes=4", "--nodes=4 --exclude=dgx[03-04]")});
    CHECK(hasText(said(oneRack), "needs 4 nodes, and is left with 2"));
    const Lab& spare = labNamed("dead-rail");
    CHECK(graded(spare, {edited(spare.job, "--nodes=4", "--nodelist=gpu[01,03,04,06]")}).passed);
    CHECK_FALSE(graded(spare, {edited(spare.job, "--nodes=4", "--nodes=4 --exclude=gpu[02,03,05]")}).passed);
}

TEST_CASE("a right fix passes however it is written") {
    const Lab& lab = labNamed("cross-rack-hang");
    const std::string fixed = withLastLine(lab.job, "export NCCL_IB_GID_INDEX=3");
    for (const std::string& job : {withLastLine(lab.job, "index=3\nexport NCCL_IB_GID_INDEX=\"$index\""),
                                   withLastLine(lab.job, "export NCCL_IB_GID_INDEX=0x3 NCCL_NET=IB NCCL_DEBUG=WARN"),
                                   edited(lab.job, "srun ", "NCCL_IB_GID_INDEX=3 srun "),
                                   edited(lab.job, "srun ", "srun env NCCL_IB_GID_INDEX=3 "),
                                   withLastLine(fixed, "module load cuda\nexport OUT=$(mktemp -d)"),
                                   edited(fixed, "srun python",
                                          "srun --ntasks-per-node=1 torchrun --nnodes=4 --nproc-per-node=8 "
                                          "--rdzv-backend=c10d --rdzv-endpoint=$head:29500")}) {
        const Grade grade = graded(lab, {job});
        INFO(job << said(grade));
        CHECK(grade.passed);
    }
    const Lab& mpi = labNamed("mpirun-forgets");
    CHECK(graded(mpi, {"export NCCL_IB_HCA=^=mlx5_1,mlx5_7\nsrun -N 4 --ntasks-per-node=8 all_reduce_perf -g 1\n"})
              .passed);
}

TEST_CASE("a near miss is recognised by its effect, and one that nobody foresaw is explained by the rules") {
    const Lab& lab = labNamed("cross-rack-hang");
    CHECK(hasText(graded(lab, {withLastLine(lab.job, "i=1; export NCCL_IB_GID_INDEX=$i")}).remark, "link-local"));
    const Grade grade = graded(lab, {withLastLine(lab.job, "export NCCL_IB_GID_INDEX=9")});
    CHECK(grade.remark.empty());
    REQUIRE(grade.objections.size() == 1);
    CHECK(grade.objections.front().kind == Objection::Kind::Introduced);
    CHECK(grade.objections.front().finding.rule == "gid-empty");
    CHECK_FALSE(grade.objections.front().finding.fix);
}

TEST_CASE("taking every action is no diagnosis") {
    const Lab& lab = labNamed("acs-after-update");
    const Grade grade = graded(lab, {lab.job, {"reseat-gpus", "acs-off"}});
    REQUIRE(grade.objections.size() == 1);
    CHECK(grade.objections.front().kind == Objection::Kind::Needless);
    CHECK(hasText(grade.objections.front().finding.message, "Reseat"));
}

TEST_CASE("the log doctor agrees with each lab, and finds its log true to its job and its nodes") {
    for (const Lab& lab : builtInLabs()) {
        if (lab.log.empty())
            continue;
        INFO(lab.id);
        Names reported;
        for (const Finding& finding : test::must(diagnoseText(lab.log, "nccl.log")).verdict.findings) {
            if (finding.severity == Severity::Note)
                continue;
            INFO(finding.rule << ": " << finding.message);
            CHECK((contains(lab.rules, finding.rule) || contains(lab.logRules, finding.rule)));
            reported.push_back(finding.rule);
            std::ranges::copy(finding.consequences, std::back_inserter(reported));
        }
        CHECK(reported.empty() == lab.rules.empty());
        for (const std::string& rule : lab.logRules) {
            INFO(rule << " among " << join(reported, " "));
            CHECK(contains(reported, rule));
        }
        Runner runner(lab);
        const auto start = test::must(runner.run({lab.job}));
        for (const Comparison& comparison :
             test::must(diagnoseText(lab.log, "nccl.log", &start->cluster, &start->job)).comparisons) {
            INFO(comparison.what << ": " << comparison.predicted << ", " << comparison.happened.value_or("unknown"));
            CHECK(comparison.agrees);
        }
    }
    const Diagnosis harmless = test::must(diagnoseText(labNamed("sharp-error-line").log, "nccl.log"));
    CHECK(harmless.showsEnough());
    CHECK(std::ranges::any_of(harmless.normal(), [](const Input& lines) { return hasText(lines.what, "sharp_am"); }));
}

TEST_CASE("a rule leads to the lab that is most about it") {
    CHECK(labsForRule("gid-not-routable").front().id == "cross-rack-hang");
    CHECK(labsForRule("socket-fallback").front().id == "silent-tcp");
    CHECK(labsForRule("plugin-mismatch").front().id == "mixed-plugins");
    CHECK(labsForRule("carriage-return").empty());
    for (const Lab& lab : builtInLabs())
        for (const Names& rules : {lab.rules, lab.logRules})
            for (const std::string& rule : rules)
                CHECK(std::ranges::count(labsForRule(rule), lab.id, &LabLink::id) == 1);
}

} // namespace weft::learn
