#include "logs/Phrases.h"
#include "rules/Diagnose.h"
#include "rules/Rules.h"
#include "support/Catch.h"

#include <set>

using namespace weft;
using namespace weft::logs;

namespace {

std::string exampleOf(const std::string& phrase) { return replaceAll(phrase, "*", "7"); }

// One line for each of a cause's phrases, as a job would print it.
Names exampleLinesOf(const Cause& cause) {
    Names lines;
    for (const Names* phrases : {&cause.phrases.warn, &cause.phrases.anywhere})
        for (const std::string& phrase : *phrases)
            lines.push_back(fmt::format("gpu01:1:1 [0] {}x:1 NCCL WARN {}.", cause.from, exampleOf(phrase)));
    for (const std::string& phrase : cause.phrases.info)
        lines.push_back("gpu01:1:1 [0] NCCL INFO " + exampleOf(phrase) + ".");
    for (const Names* phrases : {&cause.phrases.other, &cause.phrases.anywhere})
        for (const std::string& phrase : *phrases)
            lines.push_back("program says " + exampleOf(phrase) + " here");
    return lines;
}

} // namespace

TEST_CASE("each phrase leads to its own cause, and to a finding or a reason why it is harmless") {
    for (const Cause& cause : allCauses()) {
        for (const std::string& line : cause.sign == EventKind::Hint ? Names() : exampleLinesOf(cause)) {
            INFO(cause.name << ": " << line);
            const Diagnosis diagnosis = diagnoseText(line + "\n", "job.log").value();
            CHECK(std::ranges::count(diagnosis.log->events, &cause, &Event::cause) == 1);
            const auto isOfLine = [](const LogFinding& found) { return !found.lines.empty(); };
            CHECK((std::ranges::any_of(diagnosis.logFindings, isOfLine) || !diagnosis.normal().empty()));
            if (cause.usual.weight)
                CHECK(std::ranges::count(diagnosis.verdict.findings, cause.usual.rule, &Finding::rule) == 1);
        }
    }
}

TEST_CASE("each cause has a name of its own, and each fault a rule, an effect and a next step") {
    std::set<std::string> names;
    for (const Cause& cause : allCauses()) {
        INFO(cause.name);
        CHECK(names.insert(cause.name).second);
        std::vector<Explanation> all{cause.usual};
        for (const Alternative& other : cause.usual.unless)
            all.push_back(other.instead);
        for (const Explanation& said : cause.usual.weight ? all : std::vector<Explanation>()) {
            CHECK(findRule(said.rule));
            CHECK_FALSE(said.message.empty());
            if (cause.sign != EventKind::Failure && said.weight != Weight::Remark)
                CHECK((!said.effect.empty() && !said.fix.empty()));
        }
    }
}

TEST_CASE("a message that differs in one detail has a cause of its own") {
    CHECK(causeOfWarning("Error while attaching to shared memory segment /dev/shm/a (size 0)").name ==
          "host-memory-split");
    CHECK(causeOfWarning("Error while attaching to shared memory segment /dev/shm/a (size 9)").name == "shm-vanished");
    CHECK(causeOfWarning("nvmlDeviceGetHandleByPciBusId() failed: Not Found").name == "gpu-hidden");
    CHECK(causeOfWarning("nvmlInit_v2() failed: Driver/library version mismatch").name == "gpu-library");
    CHECK(causeOfWarning("Cuda failure 1 'invalid argument'", "transport/nvls.cc:9").name == "multicast-call");
    CHECK(causeOfWarning("Cuda failure 2 'out of memory'", "transport/nvls.cc:9").name == "gpu-memory-full");
}

TEST_CASE("a system error names the cause, unless the message says more") {
    const auto nameOfCause = [](std::string_view message) { return causeOfWarning(message).name; };
    CHECK(nameOfCause("Call to ibv_create_cq failed with error Too many open files") == "open-files");
    CHECK(nameOfCause("[Service thread] Accept failed Too many open files") == "open-files");
    CHECK(nameOfCause("Call to ibv_create_cq failed with error Cannot allocate memory") == "memlock");
    CHECK(nameOfCause("Call to mmap failed: Cannot allocate memory") == "no-memory");
    CHECK(
        nameOfCause("Error while creating shared memory segment /dev/shm/a (size 1), error: Permission denied (13)") ==
        "not-permitted");
    CHECK(nameOfCause("Error: failed to extend /dev/shm/a to 1 bytes, error: No space left on device") == "shm-full");
    CHECK(nameOfCause("words of a later release: No route to host") == "unreachable");
    CHECK(nameOfCause("words of a later release: Invalid argument") == "unknown");
    CHECK(errorNumberIn("failed with error No data available") == 61);
    CHECK_FALSE(errorNumberIn("failed"));
}
