// A libFuzzer target for each hand-written parser. WEFT_FUZZ_TARGET picks one; see tests/release/fuzz.sh.
#include "base/Decode.h"
#include "base/HostRange.h"
#include "collect/Import.h"
#include "fabric/Wiring.h"
#include "jobfile/Changes.h"
#include "jobfile/JobFile.h"
#include "jobfile/TextEdits.h"
#include "jobfile/UnifiedDiff.h"
#include "logs/LogReader.h"
#include "probe/ProbeOutput.h"
#include "snapshot/Snapshot.h"

#include <cstdio>
#include <cstdlib>

using namespace weft;

namespace {

void require(bool condition, const char* claim) {
    if (condition)
        return;
    std::fprintf(stderr, "false: %s\n", claim);
    std::abort();
}

std::vector<Job> readChecked(std::string_view text, const std::string& file) {
    auto jobs = readJobs(text, file);
    require(jobs ? !jobs->empty() : !jobs.error().message.empty(), "a file gives jobs or a cause");
    for (const Job& job : jobs.value_or(std::vector<Job>{}))
        for (const Setting& setting : job.settings)
            for (const Span& span : {setting.nameSpan, setting.valueSpan})
                require(!span || span.offset + span.length <= job.texts.at(span.file).size(),
                        "a span lies in its file");
    return jobs.value_or(std::vector<Job>{});
}

void fixes(std::string_view text) {
    for (const Job& job : readChecked(text, "job")) {
        const auto kind = static_cast<Change::Kind>(text.size() % 5);
        const std::string name =
            job.settings.empty() ? "NCCL_NET" : job.settings[text.size() % job.settings.size()].name;
        const std::string fixed = applyEdits(text, editsFor(job, {{kind, name, "NCCL_X"}}));
        require(readAllAgain({&job, 1}, {{"job", fixed}}).has_value(), "a fixed file can be read");
        require(unifiedDiff("job", text, fixed).empty() == (fixed == text), "a diff shows every change");
    }
}

void requireSavable(const Cluster& cluster) {
    require(readSnapshot(snapshotText(cluster), "saved").has_value(), "what was read can be saved and read again");
}

void paste(std::string_view text) {
    if (const auto imported = importPastes({{"node-a.txt", std::string(text)}}))
        requireSavable(imported->cluster);
}

// What was read is also judged, since a scan or a plan can describe any graph.
void cabling(std::string_view text, Cluster base = {}) {
    const auto imported = importPastes({{"pasted.txt", std::string(text)}}, std::move(base));
    if (!imported)
        return;
    requireSavable(imported->cluster);
    const Wiring wiring = inferWiring(imported->cluster, surveyFabric(imported->cluster));
    for (const WiredLink& link : wiring.links)
        require(link.upper < wiring.switches.size() && (!link.fault || *link.fault < wiring.faults.size()),
                "a cable ends in a switch, and its fault is listed");
}

void cablingPlan(std::string_view text) {
    static const Cluster scanned =
        importPastes({loadPaste("tests/fuzz/seeds/scan-ibnetdiscover.txt").value()}).value().cluster;
    cabling(text, scanned);
}

void snapshot(std::string_view text) {
    if (const auto cluster = readSnapshot(std::string(text), "cluster.json"))
        requireSavable(*cluster);
}

void hosts(std::string_view text) {
    auto names = expandHosts(text);
    if (!names || names->empty())
        return;
    Names back = expandHosts(foldHosts(*names)).value_or(Names{});
    sortUnique(*names);
    sortUnique(back);
    require(back == *names, "folding is undone by expanding");
}

void smallTexts(std::string_view text) {
    if (const auto address = Address::parse(text))
        require(Address::parse(address->text()) == address, "an address reads back");
    Version::parse(text);
    printable(cleanPaste(text));
}

// It reads the results of nccl-tests too.
void jobOutput(std::string_view text) {
    const auto log = logs::readLogText(text, "job.log");
    require(log || isTestReport(text), "only a test's report can be malformed");
    for (const logs::Event& event : log ? log->events : std::vector<logs::Event>())
        require(event.line.at.number <= log->files.front().lines && event.process < std::ssize(log->processes) &&
                    event.job < log->jobs,
                "an event lies in its log");
}

using Target = void (*)(std::string_view);

Target chosenTarget() {
    const std::map<std::string, Target> targets{
        {"shell", [](std::string_view text) { readChecked(text, "job.sh"); }},
        {"env", [](std::string_view text) { readChecked(text, "job.env"); }},
        {"nccl-conf", [](std::string_view text) { readChecked(text, "nccl.conf"); }},
        {"ucx-conf", [](std::string_view text) { readChecked(text, "ucx.conf"); }},
        {"dockerfile", [](std::string_view text) { readChecked(text, "Dockerfile"); }},
        {"kubernetes", [](std::string_view text) { readChecked(text, "job.yaml"); }},
        {"compose", [](std::string_view text) { readChecked(text, "compose.yaml"); }},
        {"fixes", fixes},
        {"paste", paste},
        {"scan", [](std::string_view text) { cabling(text); }},
        {"lldp", [](std::string_view text) { cabling(text); }},
        {"cabling-plan", cablingPlan},
        {"probe",
         [](std::string_view text) {
             require(readProbeOutputs(text).has_value() <= isProbeOutput(text), "only the probe's output is read");
         }},
        {"log", jobOutput},
        {"results", [](std::string_view text) { std::ignore = logs::readLogText(text, "results"); }},
        {"snapshot", snapshot},
        {"hosts", hosts},
        {"text", smallTexts},
    };
    const char* name = std::getenv("WEFT_FUZZ_TARGET");
    require(name != nullptr && targets.contains(name), "WEFT_FUZZ_TARGET names a target");
    return targets.at(name);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    static const Target target = chosenTarget();
    target({data, size});
    return 0;
}
