#include "base/YamlText.h"
#include "catalog/Servers.h"
#include "export/PodTemplate.h"
#include "export/RankProcess.h"

#include <fmt/format.h>

// The Kubernetes kinds that keep a model server running.
namespace weft {
namespace {

constexpr int secondsBetweenProbes = 10;
constexpr int secondsToLoadModel = 3600;

std::string suffixOf(const Instance& instance) { return instance.role.empty() ? "" : "-" + instance.role; }

// The controller of a LeaderWorkerSet takes the set's own name for its Service.
std::string serviceSuffixOf(const Instance& instance) { return suffixOf(instance) + "-http"; }

std::string urlOf(const ResolvedPlan& resolved, const Instance& instance) {
    return fmt::format("{}://{}{}:{}", instance.usesTls ? "https" : "http", resolved.answer("name"),
                       serviceSuffixOf(instance), instance.port);
}

Lines roleLabel(const Instance& instance) {
    return instance.role.empty() ? Lines() : Lines{"app.kubernetes.io/component: " + instance.role};
}

Lines probeLines(const Instance& instance) {
    if (instance.port == 0)
        return {};
    const bool hasPath = instance.server && !instance.server->health.empty();
    const std::string ask = hasPath ? fmt::format("  httpGet: {{path: {}, port: {}{}}}", instance.server->health,
                                                  instance.port, instance.usesTls ? ", scheme: HTTPS" : "")
                                    : fmt::format("  tcpSocket: {{port: {}}}", instance.port);
    const Lines probe{ask, fmt::format("  periodSeconds: {}", secondsBetweenProbes), "  timeoutSeconds: 5"};
    Lines lines{"# A large model loads slowly, and one restart starts every node again.", "startupProbe:"};
    lines.add(probe).add(fmt::format("  failureThreshold: {}", secondsToLoadModel / secondsBetweenProbes));
    return lines.add("readinessProbe:").add(probe);
}

Lines leaderWorkerSet(const ResolvedPlan& resolved, const launch::Launch& launch) {
    const Instance& instance = launch.instances.front();
    const Lines process = rankProcess(resolved, launch, {"$LWS_WORKER_INDEX", "$LWS_LEADER_ADDRESS"}, true);
    const auto podOf = [&](const Lines& own) {
        return fabricPodTemplate(resolved, "main", own, {}, roleLabel(instance));
    };
    Lines set = objectHead(resolved, "leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", true, suffixOf(instance));
    set.add({"spec:", "  replicas: 1", "  # The leader is not ready without its workers, so they must not wait for it.",
             "  startupPolicy: LeaderCreated", "  leaderWorkerTemplate:", fmt::format("    size: {}", instance.nodes),
             "    restartPolicy: RecreateGroupOnPodRestart", "    leaderTemplate:"});
    set.add(podOf(Lines(process).add(probeLines(instance))), 6);
    set.add(Lines{"    # The same without the probes, since only the leader takes requests.", "    workerTemplate:"});
    return set.add(podOf(sameProcess(process)), 6);
}

Lines deployment(const ResolvedPlan& resolved, const launch::Launch& launch) {
    const Instance& instance = launch.instances.front();
    Lines object = objectHead(resolved, "apps/v1", "Deployment", true, suffixOf(instance));
    object.add({"spec:", "  replicas: 1", "  # A new Pod may have to wait for the old one's GPUs.",
                "  strategy: {type: Recreate}", "  selector:", "    matchLabels:", "      " + jobLabel(resolved)});
    object.add(roleLabel(instance), 6).add("  template:");
    const Lines process = rankProcess(resolved, launch, {"0", "127.0.0.1"}).add(probeLines(instance));
    return object.add(fabricPodTemplate(resolved, "main", process, {}, roleLabel(instance)), 4);
}

Lines requestService(const ResolvedPlan& resolved, const Instance& instance, bool isOfSet) {
    Lines service = objectHead(resolved, "v1", "Service", false, serviceSuffixOf(instance)).add("spec:");
    if (!instance.role.empty())
        service.add(Lines{"  # Its name leads to the Pod itself, which the other server reaches on further ports.",
                          "  clusterIP: None"});
    service.add("  selector:");
    if (isOfSet)
        service.add(
            {"    leaderworkerset.sigs.k8s.io/name: " + yamlScalar(resolved.answer("name") + suffixOf(instance)),
             R"(    leaderworkerset.sigs.k8s.io/worker-index: "0")"});
    else
        service.add("    " + jobLabel(resolved)).add(roleLabel(instance), 4);
    return service.add({"  ports:", "    - name: http", fmt::format("      port: {}", instance.port)});
}

Lines serverObjects(const ResolvedPlan& resolved, const Instance& instance, bool asSet) {
    const launch::Launch launch = launch::launchOf(resolved).only(instance);
    Lines objects = instance.port > 0 ? requestService(resolved, instance, asSet).add("---") : Lines();
    return objects.add(asSet ? leaderWorkerSet(resolved, launch) : deployment(resolved, launch));
}

} // namespace

Result<Draft> writeLeaderWorkerSet(ResolvedPlan& resolved) {
    const Instance& instance = resolved.instances.front();
    return manifest(resolved, "A model server as a LeaderWorkerSet", serverObjects(resolved, instance, true),
                    instance.port > 0 ? fmt::format("It takes requests at {}.", urlOf(resolved, instance)) : "");
}

Result<Draft> writePrefillDecode(ResolvedPlan& resolved) {
    const Instance& prefill = resolved.instances.front();
    const Instance& decode = resolved.instances.back();
    noteMissingRouter(resolved, urlOf(resolved, prefill), urlOf(resolved, decode));
    Lines objects = serverObjects(resolved, prefill, prefill.nodes > 1);
    objects.add("---").add(serverObjects(resolved, decode, decode.nodes > 1));
    return manifest(resolved, "A prefill and a decode server", objects,
                    prefill.nodes > 1 || decode.nodes > 1 ? "The cluster needs the LeaderWorkerSet controller." : "");
}

} // namespace weft
