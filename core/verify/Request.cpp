#include "verify/Request.h"

#include "export/Target.h"
#include "verify/Rounds.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <filesystem>

namespace weft {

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

} // namespace weft
