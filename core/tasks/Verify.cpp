#include "tasks/Verify.h"

#include "base/Shell.h"
#include "collect/Probe.h"
#include "profile/StatusRule.h"
#include "tasks/Export.h"
#include "verify/RunFolder.h"

#include <fmt/format.h>

namespace weft {
namespace {

Result<verify::Setup> setUpOn(const VerifyRequest& request, const Cluster& cluster) {
    return verify::setUp(request, cluster, [&cluster](const Plan& plan) { return makeExport(plan, &cluster); });
}

// What a node did badly in must not keep it from being tested again.
const Cluster* unmeasured(const Cluster& cluster, Cluster& copy) {
    if (std::ranges::all_of(cluster.nodes, [](const Node& node) { return node.measured.failed.empty(); }))
        return &cluster;
    copy = cluster;
    for (Node& node : copy.nodes)
        node.measured = {};
    return &copy;
}

// `command` without the first `count` words.
std::string withoutWords(const std::string& command, int count) {
    std::size_t end = 0;
    for (int word = 0; word < count && end != std::string::npos; ++word)
        end = command.find(' ', end + 1);
    return end == std::string::npos ? "" : command.substr(end);
}

} // namespace

Result<VerifyPreview> previewVerify(const VerifyRequest& request, const Cluster& cluster) {
    Cluster copy;
    return setUpOn(request, *unmeasured(cluster, copy)).map(verify::previewOf);
}

Result<VerifyRun> runVerify(const VerifyRequest& request, const Cluster& cluster, const std::stop_token& stop,
                            const VerifyObserver& observer) {
    if (auto refusal = verify::whyOnlyShown(cluster))
        return fail(std::move(*refusal));
    Cluster copy;
    return setUpOn(request, *unmeasured(cluster, copy)).and_then([&](verify::Setup setup) {
        return verify::runInFolder(request, std::move(setup), stop, observer);
    });
}

Result<VerifyRun> readVerifyFolder(const std::string& folder) {
    auto earlier = verify::loadRun(folder);
    if (!earlier || !verify::keepsRequest(folder))
        return earlier;
    const auto kept = verify::loadKeptRequest(folder);
    if (!kept)
        return fail(kept.error());
    return setUpOn(kept->request, kept->cluster).and_then([&earlier](verify::Setup setup) {
        return verify::continueJobs(std::move(setup), earlier->summary);
    });
}

Via wayAsProbed(const Ways& ways, const Plan& plan, const Cluster& cluster) {
    if (const NodeAccess* known = accessTo(ways))
        return known->via;
    const auto seen = cluster.nodes.empty() ? std::nullopt : parseEnum<Via>(cluster.nodes[0].seen.via.value_or(""));
    return seen.value_or(usualWayToVerify(plan, cluster));
}

std::string verifyCommandLine(const VerifyRequest& request, std::string_view clusterSource) {
    Plan plan = request.plan;
    for (const char* id : {"command", "decode-command", "launcher", "name", "preflight", "min-memlock", "nodes", "time",
                           leaveOutQuestion})
        plan.answers.erase(id);
    NodeAccess access = request.access;
    access.hosts.clear();
    const Via via = std::exchange(access.via, Via::Ssh);
    Names own{"--via", std::string(nameOf(via))};
    Names rungs;
    for (const verify::Rung rung : request.rungs)
        rungs.emplace_back(nameOf(rung));
    if (!rungs.empty())
        own.insert(own.end(), {"--rung", join(rungs, ",")});
    for (const std::string& change : request.changes)
        own.insert(own.end(), {"--try", change});
    const VerifyRequest usual;
    const auto add = [&own](const char* flag, const std::string& value, const std::string& standard) {
        if (value != standard)
            own.insert(own.end(), {flag, value});
    };
    add("--recipe", request.recipe, usual.recipe);
    add("--repeats", std::to_string(request.repeats), std::to_string(usual.repeats));
    add("--collective", request.collective, usual.collective);
    add("--timeout", request.limit ? std::to_string(request.limit->count()) : "", "");
    add("--nccl-tests", request.testsFolder, usual.testsFolder);
    return fmt::format("weft {}{} {}{}", request.tunes() ? "tune" : "verify",
                       withoutWords(exportCommand(plan, clusterSource), 3), shellWords(own),
                       withoutWords(probeCommandLine(access), 2));
}

} // namespace weft
