#include "tasks/Recommend.h"

#include "profile/ResolvedPlan.h"

namespace weft {

Result<std::vector<RankedProfile>> recommend(const Cluster& cluster, std::optional<Version> nccl) {
    return allProfiles().map([&](const std::vector<Profile>& profiles) {
        const Fabric fabric = surveyFabric(cluster);
        Plan plan{.target = "env"};
        if (nccl)
            plan.answers["nccl"] = nccl->text();
        std::vector<RankedProfile> all;
        auto ranking = rankProfiles(profiles, fabric);
        const auto doubt = doubtAboutProfile(ranking, fabric);
        for (Recommendation& ranked : ranking) {
            RankedProfile& advice =
                all.emplace_back(RankedProfile{.recommendation = std::move(ranked), .doubt = doubt});
            if (advice.recommendation.fits == Fit::No)
                continue;
            ResolvedPlan resolved =
                resolvePlan(advice.recommendation.profile, plan, {Scheduler::None, &cluster, &fabric});
            advice.settings = settingsOf(resolved.instructions);
            advice.departures = std::move(resolved.departures);
            advice.leftOut = std::move(resolved.leftOut);
            advice.notes = std::move(resolved.notes);
            advice.notes.insert(advice.notes.begin(), resolved.versions);
            for (const std::string& objection : resolved.objections)
                advice.notes.push_back("As it stands, " + objection + ".");
            for (const std::string& gap : resolved.gaps)
                advice.notes.push_back("Still to be answered: " + gap + ".");
            for (const Node* node : resolved.included)
                advice.nodes.push_back(node->jobName());
        }
        return all;
    });
}

} // namespace weft
