#include "tasks/Export.h"

#include "base/Shell.h"
#include "base/Words.h"
#include "export/ReadBack.h"
#include "profile/Recommendation.h"
#include "report/StatusText.h"
#include "rules/Engine.h"
#include "rules/Rules.h"
#include "snapshot/StandIns.h"

#include <fmt/format.h>

#include <set>

namespace weft {
namespace {

// An export that has only its profile, or else a refusal.
Result<Export> exportWithProfile(const Plan& plan, const Fabric* fabric) {
    if (!plan.profile.empty())
        return loadProfile(plan.profile).map([](Profile profile) { return Export{.profile = std::move(profile)}; });
    if (!fabric)
        return fail("name a profile, or a cluster to recommend one for");
    return allProfiles().map([fabric](const std::vector<Profile>& profiles) {
        const auto ranked = rankProfiles(profiles, *fabric);
        const auto doubt = doubtAboutProfile(ranked, *fabric);
        return doubt ? Export{.refusal = doubt} : Export{.profile = ranked.front().profile};
    });
}

void judgeExport(Export& result, const ResolvedPlan& resolved, const Cluster* cluster) {
    Job job = result.job;
    if (const auto nccl = std::ranges::find(resolved.questions, "nccl", &Question::id);
        nccl != resolved.questions.end() && nccl->given && !nccl->answer.empty())
        job.nccl = resolved.nccl;
    // The reader cannot tell virtual functions from a manifest, and a file without a scheduler names no nodes.
    if (job.container && resolved.attachment == Attachment::Sriov)
        job.container->attachment = Attachment::Sriov;
    job.nodes.clear();
    job.excludedNodes.clear();
    if (cluster) {
        const std::set<const Node*> included(resolved.included.begin(), resolved.included.end());
        for (const Node& node : cluster->nodes)
            if (!included.contains(&node))
                job.excludedNodes.push_back(node.name);
    }
    result.verdict = judge(&job, resolved.included.empty() ? nullptr : cluster);
    result.verdict.unreachable = resolved.unreachable;
    result.job.nccl = job.nccl;
}

Export attemptExport(const Target& target, const Profile& profile, const Plan& plan, const PlanContext& context,
                     const Assessment* health, const Names& confessions = {}) {
    ResolvedPlan resolved = resolvePlan(profile, plan, context);
    resolved.objections.insert(resolved.objections.end(), confessions.begin(), confessions.end());
    if (health)
        std::ranges::move(notesOnKeptNodes(*health, resolved.included), std::back_inserter(resolved.notes));
    Export result{.profile = resolved.profile,
                  .questions = resolved.questions,
                  .departures = resolved.departures,
                  .leftOut = resolved.leftOut};
    const auto draft = resolved.gaps.empty() ? writeExport(target, resolved) : fail(join(resolved.gaps, "\n"));
    result.notes = resolved.notes;
    result.notes.insert(result.notes.begin(), {resolved.checked, resolved.versions});
    auto job = draft.and_then([&](const Draft& written) { return readBack(written, resolved.included); });
    if (draft) {
        result.text = draft->text;
        result.fileName = draft->fileName;
        result.executable = draft->executable;
    }
    if (!job) {
        result.refusal = job.error().message;
        return result;
    }
    result.job = std::move(*job);
    judgeExport(result, resolved, context.cluster);
    if (!resolved.objections.empty())
        result.refusal = join(resolved.objections, "\n");
    return result;
}

// The errors that a few nodes cause, and slowness that was measured. One that follows from the user's own value is the
// user's to mend.
std::map<std::string, std::string> faultsOfFewNodes(const Export& attempt) {
    const auto isOverride = [](const Question& question) {
        return question.given && (contains(Names{"hcas", "interface", "gid-index", "address-family"}, question.id) ||
                                  (question.id == "set" && hasText(question.answer, "NCCL_")));
    };
    std::map<std::string, std::string> faults;
    if (std::ranges::any_of(attempt.questions, isOverride))
        return faults;
    for (const Finding& finding : attempt.verdict.findings)
        if (finding.severity == Severity::Error || finding.rule == rules::measuredSlow)
            for (const std::string& node : finding.nodes)
                faults.try_emplace(node, finding.message);
    if (2 * faults.size() >= attempt.verdict.judged.size())
        faults.clear();
    return faults;
}

// What only the finished text shows, and its header must own up to should it be forced.
Names confessionsOf(const Export& made, const Cluster* cluster) {
    Names confessions;
    Names rules;
    for (const Finding& finding : made.verdict.findings)
        if (finding.severity == Severity::Error)
            rules.push_back(finding.rule);
    sortUnique(rules);
    if (!rules.empty())
        confessions.push_back(fmt::format("the export has {}: {}",
                                          counted(made.verdict.count(Severity::Error), "error"), join(rules, ", ")));
    if (!made.text.empty() && made.refusal && made.job.file.empty())
        confessions.push_back("the export failed its check: " + printable(*made.refusal));
    if (const std::string standIn = cluster && cluster->redacted ? standInAmong(made.text) : ""; !standIn.empty())
        confessions.push_back(fmt::format("it names {}, a stand-in of the redacted snapshot", quote(standIn)));
    return confessions;
}

} // namespace

Result<Export> makeExport(const Plan& plan, const Cluster* cluster) {
    const Target* target = findTarget(plan.target);
    if (!target)
        return fail(fmt::format("no target is named {}; there are {}", quote(plan.target),
                                quotedList(Names(targetIds().begin(), targetIds().end()), 99)));
    const auto health = cluster ? std::make_unique<const Assessment>(*cluster, judge(nullptr, cluster)) : nullptr;
    const Fabric noNodes;
    const Fabric& fabric = health ? health->fabric : noNodes;
    auto start = exportWithProfile(plan, cluster ? &fabric : nullptr);
    if (!start || start->lacksProfile())
        return start;
    const Profile* profile = &start->profile;
    if (!contains(profile->targets, plan.target))
        return Export{.profile = *profile,
                      .refusal = fmt::format("the profile {} does not offer {}; it offers {}", quote(profile->id),
                                             quote(plan.target), quotedList(profile->targets, 99))};
    PlanContext context{target->scheduler, cluster, &fabric};
    Export result = attemptExport(*target, *profile, plan, context, health.get());
    context.faults = faultsOfFewNodes(result);
    if (!context.faults.empty())
        result = attemptExport(*target, *profile, plan, context, health.get());
    const Names confessions = confessionsOf(result, cluster);
    return confessions.empty() ? result : attemptExport(*target, *profile, plan, context, health.get(), confessions);
}

std::string exportCommand(const Plan& plan, std::string_view clusterSource) {
    Names words{"weft", "export", plan.target};
    if (!clusterSource.empty())
        words.insert(words.end(), {"--cluster", std::string(clusterSource)});
    if (!plan.profile.empty())
        words.insert(words.end(), {"--profile", plan.profile});
    Names command;
    for (const auto& [id, answer] : plan.answers) {
        const Names list = readWords(answer).value_or(Names());
        if (id == "command" && !list.empty())
            command = list;
        else if (id == "set" && !list.empty())
            for (const std::string& assignment : list)
                words.insert(words.end(), {"--set", assignment});
        else if (id == "preflight" && answer == "no")
            words.emplace_back("--no-preflight");
        else if (contains(questionsWithFlags, id) && !answer.empty() && !answer.starts_with('-'))
            words.insert(words.end(), {"--" + id, answer});
        else
            words.insert(words.end(), {"--answer", id + "=" + answer});
    }
    return shellWords(words) + (command.empty() ? "" : " -- " + shellWords(command));
}

Result<Job> profileJob(const std::string& idOrFile, const Cluster* cluster, std::optional<Version> nccl) {
    return loadProfile(idOrFile).map([&](const Profile& profile) {
        const Fabric fabric = cluster ? surveyFabric(*cluster) : Fabric();
        Plan plan{.target = "env"};
        if (nccl)
            plan.answers["nccl"] = nccl->text();
        const ResolvedPlan resolved = resolvePlan(profile, plan, {Scheduler::None, cluster, &fabric});
        Job job{.name = profile.id, .settings = settingsOf(resolved.instructions), .nccl = nccl};
        if (resolved.fabric == FabricKind::SingleNode)
            job.nodeCount = 1;
        return job;
    });
}

} // namespace weft
