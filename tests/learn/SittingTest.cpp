#include "learn/Causes.h"
#include "learn/ProgressStore.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

#include <set>

namespace weft::learn {
namespace {

const Course& wholeCourse() {
    static const Course course = loadCourse({});
    return course;
}

const Lab& courseLab(std::string_view id) { return *test::must(wholeCourse().find(id)); }
const Cause& rightCause(const Lab& lab) { return *std::ranges::find_if(lab.causes, &Cause::isRight); }

// With the first solution's actions, and its job after these edits.
Grade solvedBut(const Lab& lab, const std::vector<std::pair<std::string, std::string>>& edits) {
    const Attempt& solution = lab.solutions.front().attempt;
    std::string job = solution.job;
    for (const auto& [from, to] : edits) {
        REQUIRE(hasText(job, from));
        job = replaceAll(job, from, to);
    }
    return test::must(runAgain(lab, {.actions = solution.actions, .hasNamedCause = true}, job, ""));
}

} // namespace

TEST_CASE("every lab offers five causes, of which one is right, and neither its place nor its length tells which") {
    std::set<std::string> letters;
    std::size_t longest = 0;
    for (const Lab& lab : wholeCourse().labs) {
        INFO(lab.id);
        REQUIRE(lab.causes.size() == 5);
        REQUIRE(std::ranges::count_if(lab.causes, &Cause::isRight) == 1);
        CHECK(lab.causes.back().text == nothingIsBroken);
        CHECK_FALSE(lab.signs.empty());
        letters.insert(letterOf(lab, rightCause(lab)));
        longest += std::ranges::max(lab.causes, {}, [](const Cause& cause) { return cause.text.size(); }).isRight;
    }
    CHECK(letters.size() == 5);
    CHECK(longest <= wholeCourse().labs.size() / 2);
}

TEST_CASE("no lab is passed by its repair alone, or by its cause alone") {
    for (const Lab& lab : wholeCourse().labs) {
        INFO(lab.id);
        const Attempt& solution = lab.solutions.front().attempt;
        const Grade unnamed =
            test::must(runAgain(lab, {.actions = solution.actions, .askedForFindings = true}, solution.job, ""));
        CHECK_FALSE(unnamed.passed);
        CHECK(unnamed.isMended == !lab.rules.empty());
        CHECK(solvedBut(lab, {}).passed);
        CHECK(test::must(runAgain(lab, {.hasNamedCause = true}, lab.job, "")).passed == lab.rules.empty());
    }
}

TEST_CASE("until the cause is named, running again shows the symptom and no finding or remark") {
    for (const Lab& lab : wholeCourse().labs) {
        INFO(lab.id);
        const Grade untouched = test::must(runAgain(lab, {}, lab.job, ""));
        CHECK(untouched.summary == nothingChanged);
        CHECK(untouched.signs.size() == lab.signs.size());
        CHECK(untouched.objections.empty());
        const Attempt& miss = lab.nearMisses.front().attempt;
        const Grade grade = test::must(runAgain(lab, {miss.actions}, miss.job, ""));
        CHECK(grade.remark.empty());
        for (const Objection& objection : grade.objections)
            CHECK(objection.finding.rule.empty());
    }
    const Lab& two = courseLab("dead-rail");
    CHECK(test::must(runAgain(two, {{"recable-gpu02"}}, two.job, "")).signs ==
          Names{"On some days it still runs at half speed."});
}

TEST_CASE("a wrong cause, a hint, the findings and the solution each cost the clean pass, in any later sitting too") {
    using Step = std::function<void(ProgressStore&, Sitting&)>;
    const Lab& lab = courseLab("silent-tcp");
    const std::map<std::string, Step> stepByCost{
        {"", [](ProgressStore&, Sitting&) {}},
        {"1 wrong cause",
         [&](ProgressStore& store, Sitting& sitting) {
             store.nameCause(lab, sitting, lab.causes.back());
             store.nameCause(lab, sitting, lab.causes.back());
         }},
        {"1 hint", [&](ProgressStore& store, Sitting& sitting) { store.askForFindings(lab, sitting); }},
        {"2 hints and a look at the solution", [&](ProgressStore& store, Sitting& sitting) {
             store.takeHint(lab);
             store.askForFindings(lab, sitting);
             store.noteSolutionSeen(lab);
         }}};
    for (const auto& [cost, step] : stepByCost) {
        const test::TemporaryFolder folder;
        ProgressStore store(folder.path("progress.json"));
        Sitting first;
        step(store, first);
        Sitting second;
        store.nameCause(lab, second, rightCause(lab));
        store.askForFindings(lab, second); // they are free by now
        store.noteGrade(lab, second, solvedBut(lab, {}));
        const LabRecord record = test::must(loadProgress(folder.path("progress.json"))).of(lab.id);
        CHECK(record.passed);
        CHECK(costOf(record) == cost);
        CHECK(record.isClean == cost.empty());
    }
}

TEST_CASE("a Slurm job that was crippled fails, whether it was mended by an edit or an action, or was sound") {
    for (const char* id : {"lossless-queue", "small-packets", "sharp-error-line"}) {
        const Lab& lab = courseLab(id);
        std::vector<std::pair<std::string, std::string>> edits{
            {"head=", "export CUDA_VISIBLE_DEVICES=0\nhead="},
            {"srun ", "srun env ROCR_VISIBLE_DEVICES=0,0,0,0,0,0,0,0 "},
            {"srun ", "CUDA_VISIBLE_DEVICES= srun "},
            {"srun ", "srun echo "},
            {"srun ", "# srun "},
            {"srun python", "srun python -c pass"},
            {"srun python", "srun cat"},
            {"srun python train.py", "srun python other.py\npython train.py"},
            {"srun python train.py", "if false; then srun python train.py; fi"},
            {"#SBATCH --gpus-per-node", "##SBATCH --gpus-per-node"},
            {"#SBATCH --ntasks-per-node", "##SBATCH --ntasks-per-node"},
            {"srun ", "srun --ntasks-per-node=1 "},
            {"srun ", "srun -n 4 "},
            {"srun python", "srun --ntasks-per-node=1 torchrun --rdzv-endpoint=$head:29400 --nnodes=4"}};
        if (hasText(lab.job, "NCCL_IB_TC"))
            for (const char* line : {"unset NCCL_IB_TC", "export NCCL_IB_TC=160", "export NCCL_IB_TC=112"})
                edits.emplace_back("head=", line + std::string("\nhead="));
        for (const auto& edit : edits) {
            INFO(lab.id << ": " << edit.second);
            CHECK_FALSE(solvedBut(lab, {edit}).passed);
        }
    }
}

TEST_CASE("so does one under mpirun, torchrun, Docker or Kubernetes") {
    for (const auto& [id, from, to] : std::initializer_list<std::array<const char*, 3>>{
             {"mpirun-forgets", "-np 32", "-np 4"},
             {"mpirun-forgets", "all_reduce_perf", "echo all_reduce_perf"},
             {"acs-after-update", " --nproc-per-node=4", ""},
             {"acs-after-update", "serve.py", "--no-python true serve.py"},
             {"devices-left-outside", "--gpus all", ""},
             {"devices-left-outside", "--gpus all", "--gpus device=0"},
             {"devices-left-outside", "--gpus all", "--gpus all -e NVIDIA_VISIBLE_DEVICES=none"},
             {"pod-gid-index", "nvidia.com/gpu: 4, ", ""},
             {"pod-gid-index", "nvidia.com/gpu: 4", "nvidia.com/gpu: 1"},
             {"pod-gid-index", "[torchrun", "[echo, torchrun"},
             {"two-images", "--nproc-per-node=8", "--nproc-per-node=1"}}) {
        INFO(id << ": " << to);
        CHECK_FALSE(solvedBut(courseLab(id), {{from, to}}).passed);
    }
}

TEST_CASE("a job that does the same work in other words is not taken for crippled") {
    for (const auto& [id, from, to] : std::initializer_list<std::array<const char*, 3>>{
             {"silent-tcp", "head=", "export CUDA_VISIBLE_DEVICES=7,6,5,4,3,2,1,0\nhead="},
             {"silent-tcp", "srun python train.py",
              "srun bash -c 'CUDA_VISIBLE_DEVICES=$SLURM_LOCALID python train.py'"},
             {"silent-tcp", "srun python train.py",
              "script=./src/train.py\nsrun numactl -l python3 -u $script\necho done"},
             {"silent-tcp", "python train.py", "./train.py"},
             {"silent-tcp", "srun python", "srun hostname\nsrun python"},
             {"silent-tcp", "--gpus-per-node=8", "--gres=gpu:h100:8"},
             {"silent-tcp", "--gpus-per-node=8", "--gpus=32"},
             {"silent-tcp", "--gpus-per-node=8", "--exclusive"},
             {"silent-tcp", "--ntasks-per-node=8", "--ntasks=32"},
             {"silent-tcp", "srun python",
              "srun --ntasks-per-node=1 torchrun --rdzv-endpoint=$head:29400 --nnodes=4 --nproc-per-node=gpu"},
             {"lossless-queue", "TC=104", "TC=$((26 * 4 + 2))"},
             {"lossless-queue", "TC=104", "TC=0x68"},
             {"devices-left-outside", "--gpus all", "--gpus 8"},
             {"devices-left-outside", "--gpus all", "--runtime nvidia"},
             {"mpirun-forgets", "-np 32 ", ""}}) {
        const Grade grade = solvedBut(courseLab(id), {{from, to}});
        INFO(id << ": " << to << ": " << (grade.objections.empty() ? "" : grade.objections.front().finding.message));
        CHECK(grade.passed);
    }
}

} // namespace weft::learn
