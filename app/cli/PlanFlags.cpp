#include "cli/PlanFlags.h"

#include "base/Shell.h"
#include "cli/Clusters.h"
#include "profile/Profile.h"

#include <fmt/format.h>

namespace weft::cli {

void PlanFlags::declare(Options& options) {
    options.value("--cluster", "CLUSTER", cluster, "A snapshot file, @NAME or demo:NAME");
    options.value("--profile", "PROFILE", profile, "An id or a file (default: the best recommendation)");
    options.value("--plan", "FILE", file, "Saved answers (default: a saved cluster's own); options here win over them");
    options.value("--nodelist", "HOSTS", byQuestion["nodelist"], "Which nodes, such as gpu[01-04]");
    options.value("--image", "IMAGE", byQuestion["image"], "The container image");
    options.value("--nccl", "VERSION", byQuestion["nccl"], "The job's NCCL version (default: the newest known)");
    options.value("--ucx", "VERSION", byQuestion["ucx-version"], "The job's UCX version, where UCX carries data");
    options.value("--attachment", "HOW", byQuestion["attachment"],
                  "A Pod's way to the fabric: host, shared, macvlan, sriov or dra");
    options.value("--account", "NAME", byQuestion["account"], "The Slurm account");
    options.value("--partition", "NAME", byQuestion["partition"], "The Slurm partition");
    options.value("--namespace", "NAME", byQuestion["namespace"], "The Kubernetes namespace");
    options.repeated("--set", "NAME=VALUE", settings, "Set a variable, over the profile's value");
    options.repeated("--answer", "ID=VALUE", answers, "Answer any question");
}

// Another profile has other questions, so it starts afresh. Nobody typed a stored answer just now, so one that no
// question takes is no mistake.
Plan PlanFlags::planOfCluster() const {
    const auto saved = isSavedSource(cluster) ? SavedCluster::existing(cluster.substr(0, cluster.find('~'))) : fail("");
    Names troubles;
    const auto kept = saved ? saved->plan(troubles) : std::nullopt;
    tellTroubles(troubles);
    if (!kept || (!profile.empty() && !kept->profile.empty() && profile != kept->profile))
        return {};
    tell("Starting from the plan of " + saved->source() + ".");
    const auto own = loadProfile(profile.empty() ? kept->profile : profile);
    Plan plan = *kept;
    std::erase_if(plan.answers, [&own](const auto& answer) { return own && !mayAsk(*own, answer.first); });
    return plan;
}

Result<Plan> PlanFlags::plan() const {
    auto plan = file.empty() ? planOfCluster() : openPlan(file);
    if (!plan)
        return plan;
    plan->profile = profile.empty() ? plan->profile : profile;
    for (const std::string& answer : answers) {
        const auto equals = answer.find('=');
        if (equals == answer.npos)
            return fail(fmt::format("`--answer` takes ID=VALUE, not {}", quote(answer)));
        plan->answers[answer.substr(0, equals)] = answer.substr(equals + 1);
    }
    for (const auto& [id, answer] : byQuestion)
        if (!answer.empty())
            plan->answers[id] = answer;
    for (const std::string& setting : settings) {
        std::string& list = plan->answers["set"];
        list += (list.empty() ? "" : " ") + shellWord(setting);
    }
    return plan;
}

} // namespace weft::cli
