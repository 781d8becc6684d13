#include "tasks/Verify.h"

#include "base/HostRange.h"
#include "base/Json.h"
#include "base/Shell.h"
#include "export/Target.h"
#include "snapshot/Snapshot.h"
#include "tasks/VerifyExecutors.h"
#include "tasks/VerifySetup.h"
#include "verify/KubeExecutor.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <filesystem>

namespace weft {
namespace verify {
namespace {

namespace fs = std::filesystem;

// What a folder of Kubernetes jobs needs in order to be judged later.
constexpr const char* keptCluster = "cluster.json";
constexpr const char* keptPlan = "plan.yaml";
constexpr const char* keptRequest = "request.json";

std::string within(const std::string& folder, const char* name) { return (fs::path(folder) / name).string(); }

std::optional<std::string> whyOnlyShown(const Cluster& cluster) {
    if (!cluster.synthetic)
        return std::nullopt;
    return "this is a demo cluster: its hosts and addresses are invented, so nothing is run against them";
}

// The plan of the probe's transports, with the subject's nodes as its hosts.
ProbePlan accessTo(const TestedNodes& tested, ProbePlan access) {
    access.hosts.clear();
    if (access.slurm.partition.empty())
        access.slurm.partition = tested.resolved.answer("partition");
    for (const Member& member : tested.members)
        if (access.via != Via::Local)
            access.hosts.push_back(access.via == Via::Ssh ? member.node->name : member.name);
    return access;
}

std::string whereTestsRun(const TestedNodes& tested, const ProbePlan& access) {
    const std::string nodes = fmt::format(
        "{} ({}){}", counted(tested.members.size(), "node"), printable(foldHosts(tested.namesOf(tested.everyone()))),
        tested.racks.size() > 1 ? fmt::format(" in {} racks, by {}", tested.racks.size(), tested.rackBasis) : "");
    const std::string from = access.login.empty() ? "" : " from " + printable(access.login);
    switch (access.via) {
    case Via::Ssh: return fmt::format("Over SSH{}, on {}. The tests load the GPUs and the fabric.", from, nodes);
    case Via::Slurm: return fmt::format("Through Slurm{}, on {}.", from, nodes);
    case Via::Kubectl: return fmt::format("As Kubernetes jobs for {}. Weft writes them, and starts none.", nodes);
    case Via::Local: break;
    }
    return "On this machine. The tests load its GPUs and NICs.";
}

Result<void> makeEmptyFolder(const std::string& folder) {
    std::error_code error;
    if (fs::exists(folder, error) && !(fs::is_directory(folder, error) && fs::is_empty(folder, error)))
        return fail("exists already; name a new folder, so that no earlier result is lost", folder);
    fs::create_directories(folder, error);
    if (error)
        return fail("cannot make the folder: " + error.message(), folder);
    return {};
}

void dropMember(Members& members, std::size_t member, const std::string& why, Setup& setup) {
    std::erase(members, member);
    setup.summary.unreachable.push_back({setup.tested.members[member].name, why});
}

void measureOn(Executor& executor, Members members, Setup& setup, const std::stop_token& stop,
               const OnProgress& onProgress) {
    Rounds rounds(setup.tested, executor, setup.conditions, stop);
    onProgress(setup.summary, "Looking for the test programs");
    for (const auto& [member, why] : rounds.look(members))
        if (!stop.stop_requested())
            dropMember(members, member, why, setup);
    if (setup.tuning.knobs.empty())
        climbLadder(rounds, members, setup.rungs, setup.summary, onProgress);
    else
        tuneByMeasurement(rounds, members, setup.tuning, setup.summary, onProgress);
    if (rounds.trouble())
        setup.summary.notes.push_back("some raw output was lost: " + printable(rounds.trouble()->text()));
}

Result<std::unique_ptr<Executor>> allocateInSlurm(const Access& access, Members& members, Setup& setup) {
    const auto beyond = probing::hostsBeyondSlurm(remote::CommandHost(access.login, access.runOptions), access.plan);
    if (!beyond)
        return fail(beyond.error());
    for (const UnreachableNode& node : *beyond)
        dropMember(
            members,
            static_cast<std::size_t>(std::ranges::find(access.plan.hosts, node.name) - access.plan.hosts.begin()),
            node.reason, setup);
    if (members.empty())
        return fail(fmt::format("Slurm can give none of the nodes: {}: {}", quote(beyond->front().name),
                                beyond->front().reason));
    return makeSlurmExecutor(access, members);
}

Result<void> measureLive(const ProbePlan& plan, Setup& setup, const std::stop_token& stop,
                         const VerifyObserver& observer) {
    const remote::RunOptions runOptions{plan.fanout, plan.timeout, stop, observer.prompts, observer.onStatus};
    remote::SshFleet fleet(plan.ssh, runOptions);
    const auto login = probing::openLoginNode(fleet, plan);
    if (!login)
        return fail(login.error());
    const Access access{setup.tested, plan, runOptions, fleet, *login};
    Members members = setup.tested.everyone();
    const auto executor = plan.via == Via::Slurm ? allocateInSlurm(access, members, setup) : makeShellExecutor(access);
    if (!executor)
        return fail(executor.error());
    measureOn(**executor, members, setup, stop, observer.onProgress);
    return {};
}

Result<void> measureFromJobs(Setup& setup) {
    KubeExecutor executor(setup.tested, setup.conditions.folder);
    measureOn(executor, setup.tested.everyone(), setup, {}, [](auto&&...) {});
    return executor.finish().map([&setup](int waiting) { setup.summary.jobsToRun = waiting; });
}

Result<void> keepRequest(const VerifyRequest& request, const Setup& setup) {
    Json json{{"nccl_tests", request.testsFolder}, {"changes", request.changes},       {"recipe", request.recipe},
              {"repeats", request.repeats},        {"collective", request.collective}, {"rungs", Json::array()}};
    for (const Rung rung : request.rungs)
        json["rungs"].push_back(nameOf(rung));
    if (request.limit)
        json["timeout"] = request.limit->count();
    const std::string& folder = setup.conditions.folder;
    return writeFile(within(folder, keptRequest), jsonText(json))
        .and_then([&] { return savePlan(setup.plan, within(folder, keptPlan)); })
        .and_then([&] { return saveCluster(*setup.tested.cluster, within(folder, keptCluster)); });
}

Result<VerifyRequest> loadKeptRequest(const std::string& folder) {
    const std::string file = within(folder, keptRequest);
    const auto text = readFile(file, mebibyte);
    const auto plan = loadPlan(within(folder, keptPlan));
    if (!text || !plan)
        return fail(text ? plan.error() : text.error());
    try {
        const Json json = Json::parse(cleanPaste(*text));
        VerifyRequest request{.plan = *plan,
                              .access = {.via = Via::Kubectl},
                              .testsFolder = json.at("nccl_tests"),
                              .folder = folder,
                              .changes = json.at("changes"),
                              .recipe = json.at("recipe"),
                              .repeats = json.at("repeats"),
                              .collective = json.at("collective")};
        for (const Json& rung : json.at("rungs"))
            request.rungs.push_back(parseEnum<Rung>(rung.get<std::string>()).value());
        if (json.contains("timeout"))
            request.limit = Seconds(json.at("timeout").get<int>());
        return request;
    } catch (const std::exception&) {
        return fail("is not as Weft wrote it", file);
    }
}

// They are made again from the jobs' own logs, and may then have other numbers.
void removeCopiedLogs(const std::string& folder) {
    std::error_code ignored;
    std::vector<fs::path> copies;
    for (const char* part : {"nccl", "fabric"})
        for (const fs::directory_entry& entry : fs::directory_iterator(within(folder, part), ignored))
            if (matchesPattern(entry.path().filename().string(), "[0-9][0-9][0-9][0-9]-*"))
                copies.push_back(entry.path());
    for (const fs::path& copy : copies)
        fs::remove(copy, ignored);
}

Result<VerifyRun> saveRun(Setup& setup) {
    return writeFile(within(setup.conditions.folder, summaryFileName), summaryJson(setup.summary)).map([&setup] {
        return VerifyRun{std::move(setup.summary), setup.conditions.folder};
    });
}

} // namespace
} // namespace verify

Via usualWayToVerify(const Plan& plan, const Cluster& cluster) {
    const Target* target = findTarget(plan.target);
    if (target && target->scheduler == Scheduler::Kubernetes)
        return Via::Kubectl;
    const auto seen = cluster.nodes.empty() ? std::nullopt : parseEnum<Via>(cluster.nodes[0].seen.via.value_or(""));
    if (target && target->scheduler == Scheduler::Slurm && seen != Via::Local)
        return Via::Slurm;
    return seen.value_or(Via::Ssh);
}

Names tunableCollectives() {
    Names names;
    for (const char* program : verify::collectivePrograms)
        names.push_back(replaceAll(program, "_perf", ""));
    return names;
}

std::string newVerifyFolder(const std::string& parent, bool tunes) {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    localtime_r(&now, &local);
    const std::string stem = fmt::format("weft-{}-{:%Y%m%d-%H%M%S}", tunes ? "tune" : "verify", local);
    std::filesystem::path path = std::filesystem::path(parent) / stem;
    std::error_code ignored;
    for (int number = 2; std::filesystem::exists(path, ignored); ++number)
        path.replace_filename(fmt::format("{}-{}", stem, number));
    return path.string();
}

Result<VerifyPreview> previewVerify(const VerifyRequest& request, const Cluster& cluster) {
    using namespace verify;
    const auto setup = setUp(request, cluster);
    if (!setup)
        return fail(setup.error());
    const TestedNodes& tested = setup->tested;
    if (const auto valid = probing::checkProbePlan(accessTo(tested, request.access)); !valid)
        return fail(valid.error());
    VerifyPreview preview{.where = whereTestsRun(tested, request.access),
                          .steps = {{{"Test"}, {"How much"}, {"The first command", Table::Style::Code}}},
                          .fabricSettings = setup->summary.settings,
                          .notes = setup->summary.notes,
                          .refusal = whyOnlyShown(cluster)};
    const std::string settings = tested.modulesCode() + tested.settingsText();
    for (const std::string_view line : splitLines(settings))
        preview.settings += printable(line) + "\n";
    if (request.access.via == Via::Slurm && request.access.slurm.jobId.empty())
        preview.allocation = printable(shellWords(allocationRequest(tested, tested.everyone(), request.access.slurm)));
    const auto add = [&preview](const StepPreview& step) {
        preview.steps.rows.push_back({{step.title, step.what, printable(step.command)},
                                      step.command.empty() ? Table::Mark::Muted : Table::Mark::None});
    };
    for (const Rung rung : allRungs())
        if (!request.tunes() && contains(setup->rungs, rung))
            add(describeRung(tested, rung, setup->conditions));
    for (const Knob& knob : setup->tuning.knobs) {
        add(describeKnob(tested, setup->tuning, knob, setup->conditions));
        preview.notes.insert(preview.notes.end(), knob.notes.begin(), knob.notes.end());
    }
    if (const std::string leftOut = setup->summary.excludeList(); !leftOut.empty())
        preview.notes.push_back("the plan leaves out " + printable(leftOut));
    for (const std::string& line : silentNodeLines(setup->summary))
        preview.notes.push_back("not tested: " + line);
    return preview;
}

Result<VerifyRun> runVerify(const VerifyRequest& request, const Cluster& cluster, const std::stop_token& stop,
                            const VerifyObserver& observer) {
    using namespace verify;
    if (auto refusal = whyOnlyShown(cluster))
        return fail(std::move(*refusal));
    auto setup = setUp(request, cluster);
    if (!setup)
        return fail(setup.error());
    std::string& folder = setup->conditions.folder;
    folder = folder.empty() ? newVerifyFolder("", request.tunes()) : folder;
    setup->summary.startedAt = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
    const ProbePlan access = accessTo(setup->tested, request.access);
    if (const auto ready = probing::checkProbePlan(access).and_then([&] { return makeEmptyFolder(folder); }); !ready)
        return fail(ready.error());

    VerifyObserver heard = observer;
    if (!heard.onProgress)
        heard.onProgress = [](auto&&...) {};
    if (!heard.onStatus)
        heard.onStatus = [](auto&&...) {};
    const auto measured = access.via == Via::Kubectl
                              ? keepRequest(request, *setup).and_then([&] { return measureFromJobs(*setup); })
                              : measureLive(access, *setup, stop, heard);
    setup->summary.cancelled = stop.stop_requested();
    if (!measured && !setup->summary.cancelled) {
        std::error_code ignored;
        std::filesystem::remove(folder, ignored); // only if it is still empty
        return fail(measured.error());
    }
    return saveRun(*setup);
}

Result<VerifyRun> readVerifyFolder(const std::string& folder) {
    using namespace verify;
    auto earlier = loadSummary(folder);
    if (!earlier)
        return fail(earlier.error());
    std::error_code ignored;
    if (!fs::is_directory(folder, ignored))
        return VerifyRun{std::move(*earlier), fs::absolute(folder, ignored).parent_path().string()};
    if (!fs::exists(within(folder, keptRequest), ignored))
        return VerifyRun{std::move(*earlier), folder};
    const auto request = loadKeptRequest(folder);
    const auto cluster = loadCluster(within(folder, keptCluster));
    auto setup = request.and_then([&](const VerifyRequest& kept) {
        return cluster.and_then([&kept](const Cluster& nodes) { return setUp(kept, nodes); });
    });
    if (!setup)
        return fail(setup.error());
    setup->summary.startedAt = earlier->startedAt;
    removeCopiedLogs(folder);
    return measureFromJobs(*setup).and_then([&] { return saveRun(*setup); });
}

} // namespace weft
