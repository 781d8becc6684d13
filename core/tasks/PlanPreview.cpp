#include "tasks/PlanPreview.h"

namespace weft {
namespace {

std::string suitableTarget(const Profile& profile, const Cluster* cluster) {
    const bool isKubernetes = cluster && std::ranges::any_of(cluster->nodes, [](const Node& node) {
                                  return node.allocatable || node.seen.in == Place::Pod;
                              });
    const bool isOneMachine = cluster && cluster->nodes.size() == 1 &&
                              (cluster->nodes.front().seen.via == "local" ||
                               (profile.id == "pcie" && cluster->nodes.front().seen.via != "slurm"));
    for (const char* target : {isKubernetes ? "pod" : isOneMachine ? "env" : "slurm", "slurm", "pod"})
        if (contains(profile.targets, target))
            return target;
    return profile.targets.empty() ? "env" : profile.targets.front();
}

} // namespace

Result<PlanPreview> previewPlan(Plan plan, const PlanGround& ground) {
    const Fabric* fabric = ground.health ? &ground.health->fabric : nullptr;
    auto profiles = allProfiles();
    if (!profiles)
        return fail(profiles.error());
    const auto isNamed = [&plan](const Profile& profile) {
        return profile.id == plan.profile || profile.file == plan.profile;
    };
    if (!plan.profile.empty() && std::ranges::none_of(*profiles, isNamed)) {
        auto own = loadProfile(plan.profile);
        if (!own)
            return fail(own.error());
        profiles->insert(profiles->begin(), std::move(*own));
    }
    PlanPreview preview;
    if (fabric)
        preview.profiles = rankProfiles(*profiles, *fabric);
    else
        for (const Profile& profile : *profiles)
            preview.profiles.push_back({.profile = profile, .fits = Fit::Maybe});
    if (plan.profile.empty() && fabric) {
        preview.made.refusal = doubtAboutProfile(preview.profiles, *fabric);
        if (preview.made.refusal) {
            preview.plan = std::move(plan);
            return preview;
        }
    }
    if (plan.profile.empty())
        plan.profile = fabric ? preview.profiles.front().profile.id : "infiniband";
    const auto chosen = std::ranges::find_if(*profiles, isNamed);
    if (chosen != profiles->end())
        preview.profile = *chosen;
    if (chosen != profiles->end() && !contains(chosen->targets, plan.target))
        plan.target = suitableTarget(*chosen, ground.health ? &ground.health->cluster : nullptr);
    return exportOn(ground, plan).map([&](Export made) {
        preview.plan = std::move(plan);
        preview.made = std::move(made);
        return std::move(preview);
    });
}

Export draftAnswers(std::map<std::string, std::string> answers, const PlanPreview& earlier, const PlanGround& ground) {
    return draftOn(ground, {earlier.plan.target, earlier.plan.profile, std::move(answers)}, earlier.profile,
                   earlier.made.hindsight);
}

} // namespace weft
