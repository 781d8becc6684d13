#include "tasks/Export.h"

#include "base/Shell.h"
#include "base/Words.h"
#include "export/ReadBack.h"
#include "predict/Traffic.h"
#include "predict/ucx/UcxLoad.h"
#include "profile/Recommendation.h"
#include "profile/StatusRule.h"
#include "report/StatusText.h"
#include "resolve/Resolver.h"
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

Verdict judgeExported(Job& job, const ResolvedPlan& resolved, const Cluster* cluster) {
    if (const auto nccl = std::ranges::find(resolved.questions, "nccl", &Question::id);
        nccl != resolved.questions.end() && nccl->given && !nccl->answer.empty())
        job.nccl = resolved.nccl;
    job.ucx = Version::parse(resolved.answer("ucx-version"));
    // The file records any greater load. What the command shows beats an answer that asks for less.
    const Node anyNode;
    if (resolved.answer("ucx") == "tcp" && ucxCargoOf(trafficOf(resolve(job, anyNode))).load <= UcxLoad::Perhaps)
        job.ucxLoad = UcxLoad::StartUp;
    Job judged = job;
    // The reader cannot tell virtual functions from a manifest, and a file without a scheduler names no nodes.
    if (judged.container && resolved.attachment == Attachment::Sriov)
        judged.container->attachment = Attachment::Sriov;
    judged.nodes.clear();
    judged.excludedNodes.clear();
    if (cluster) {
        const std::set<const Node*> included(resolved.included.begin(), resolved.included.end());
        for (const Node& node : cluster->nodes)
            if (!included.contains(&node))
                judged.excludedNodes.push_back(node.name);
    }
    return judge(&judged, resolved.included.empty() ? nullptr : cluster);
}

bool leavesNodesOut(const Finding& finding) {
    return finding.severity == Severity::Error || finding.rule == rules::measuredSlow;
}

// The jobs of one export differ only in their commands, so the last stands for all, beside what only another has.
void judgeExport(Export& result, std::vector<Job> jobs, const ResolvedPlan& resolved, const Cluster* cluster) {
    result.verdict = judgeExported(jobs.back(), resolved, cluster);
    result.verdict.unreachable = resolved.unreachable;
    std::vector<Finding>& findings = result.verdict.findings;
    for (Job& other : std::span(jobs).first(jobs.size() - 1)) {
        for (Finding& finding : judgeExported(other, resolved, cluster).findings)
            if (std::ranges::count(findings, finding.message, &Finding::message) == 0)
                findings.push_back(std::move(finding));
        sortFindings(findings);
    }
    // What would leave a node out stays, since the next choice of nodes must not fall on it.
    std::set<std::string> eligible;
    for (const Node* node : resolved.eligible)
        eligible.insert(node->name);
    std::erase_if(findings, [&](const Finding& finding) {
        return !leavesNodesOut(finding) && !finding.nodes.empty() &&
               std::ranges::none_of(finding.nodes, [&](const std::string& node) { return eligible.contains(node); });
    });
    result.job = std::move(jobs.back());
}

enum class Depth : std::uint8_t { Text, Checked };

PlanContext contextOf(const PlanGround& ground, const Plan& plan, const Hindsight& hindsight) {
    static const Fabric noNodes;
    const Assessment* health = ground.health.get();
    PlanContext context{findTarget(plan.target)->scheduler, health ? &health->cluster : nullptr,
                        health ? &health->fabric : &noNodes, hindsight.faults, ground.memo};
    const std::set<Level> unwanted = levelsLeftOut(plan);
    for (const RosterEntry& node : health ? std::span(health->roster) : std::span<const RosterEntry>())
        if (unwanted.contains(node.level()))
            context.faults[node.name] = statusText(node, 1);
    return context;
}

Export attemptExport(const PlanGround& ground, const Plan& plan, const Profile& profile, const Hindsight& hindsight,
                     Depth depth = Depth::Checked) {
    const Target& target = *findTarget(plan.target);
    const PlanContext context = contextOf(ground, plan, hindsight);
    ResolvedPlan resolved = resolvePlan(profile, plan, context);
    std::ranges::copy(hindsight.confessions, std::back_inserter(resolved.objections));
    if (ground.health)
        std::ranges::move(notesOnKeptNodes(*ground.health, resolved.eligible), std::back_inserter(resolved.notes));
    Export result{.profile = resolved.profile,
                  .questions = resolved.questions,
                  .departures = resolved.departures,
                  .leftOut = resolved.leftOut,
                  .hindsight = hindsight};
    for (const Node* node : resolved.included)
        result.included.push_back(node->name);
    const auto draft = resolved.gaps.empty() ? writeExport(target, resolved) : fail(join(resolved.gaps, "\n"));
    result.notes = resolved.notes;
    result.notes.insert(result.notes.begin(), {resolved.checked, resolved.versions});
    auto jobs = draft.and_then([&](const Draft& written) {
        return depth == Depth::Checked ? readBack(written, resolved.included) : std::vector<Job>();
    });
    if (draft) {
        result.text = draft->text;
        result.fileName = draft->fileName;
        result.executable = draft->executable;
    }
    if (!jobs) {
        result.refusal = jobs.error().message;
        return result;
    }
    if (depth == Depth::Checked)
        judgeExport(result, std::move(*jobs), resolved, context.cluster);
    if (!resolved.objections.empty())
        result.refusal = join(resolved.objections, "\n");
    return result;
}

// The plan without the answers that set variables.
Plan withoutOwnSettings(Plan plan) {
    for (const char* id : {"set", "hcas", "interface", "gid-index", "address-family"})
        plan.answers.erase(id);
    return plan;
}

// The errors that a few nodes cause, and slowness that was measured. One that the node has only under the user's own
// settings is the user's to mend.
std::map<std::string, std::string> faultsOfFewNodes(const PlanGround& ground, const Plan& plan, const Profile& profile,
                                                    const Export& attempt) {
    const Plan plain = withoutOwnSettings(plan);
    std::optional<std::set<std::pair<std::string, std::string>>> foundAnyway;
    const auto isNodesOwn = [&](const std::string& rule, const std::string& node) {
        const auto isSameError = [&rule](const Finding* own) {
            return own->rule == rule && own->severity == Severity::Error;
        };
        if (plain == plan || rule == rules::measuredSlow ||
            std::ranges::any_of(ground.health->statusOf({node}).why, isSameError))
            return true;
        if (!foundAnyway) {
            foundAnyway.emplace();
            for (const Export other = attemptExport(ground, plain, profile, {});
                 const Finding& finding : other.verdict.findings)
                for (const std::string& name : finding.severity == Severity::Error ? finding.nodes : Names())
                    foundAnyway->emplace(finding.rule, name);
        }
        return foundAnyway->contains({rule, node});
    };
    std::map<std::string, std::string> faults;
    for (const Finding& finding : attempt.verdict.findings)
        if (ground.health && leavesNodesOut(finding))
            for (const std::string& node : finding.nodes)
                if (isNodesOwn(finding.rule, node))
                    faults.try_emplace(node, finding.message);
    if (2 * faults.size() >= attempt.verdict.judged.size())
        faults.clear();
    return faults;
}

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
    return exportOn({cluster ? std::make_shared<const Assessment>(*cluster, judge(nullptr, cluster)) : nullptr}, plan);
}

Export draftOn(const PlanGround& ground, const Plan& plan, const Profile& profile, const Hindsight& hindsight) {
    return attemptExport(ground, plan, profile, hindsight, Depth::Text);
}

Result<Export> exportOn(const PlanGround& ground, const Plan& plan) {
    if (!findTarget(plan.target))
        return fail(fmt::format("no target is named {}; there are {}", quote(plan.target),
                                quotedList(Names(targetIds().begin(), targetIds().end()), 99)));
    auto start = exportWithProfile(plan, ground.health ? &ground.health->fabric : nullptr);
    if (!start || start->lacksProfile())
        return start;
    const Profile* profile = &start->profile;
    if (!contains(profile->targets, plan.target))
        return Export{.profile = *profile,
                      .refusal = fmt::format("the profile {} does not offer {}; it offers {}", quote(profile->id),
                                             quote(plan.target), quotedList(profile->targets, 99))};
    Export result = attemptExport(ground, plan, *profile, {});
    Hindsight hindsight{faultsOfFewNodes(ground, plan, *profile, result)};
    if (!hindsight.faults.empty())
        result = attemptExport(ground, plan, *profile, hindsight);
    hindsight.confessions = confessionsOf(result, ground.health ? &ground.health->cluster : nullptr);
    return hindsight.confessions.empty() ? result : attemptExport(ground, plan, *profile, hindsight);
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
        else if (id == "ucx-version" && Version::parse(answer))
            words.insert(words.end(), {"--ucx", answer});
        else if (contains(questionsWithFlags, id) && !answer.empty() && !answer.starts_with('-'))
            words.insert(words.end(), {"--" + id, answer});
        else
            words.insert(words.end(), {"--answer", id + "=" + answer});
    }
    return shellWords(words) + (command.empty() ? "" : " -- " + shellWords(command));
}

Result<Job> profileJob(const std::string& idOrFile, const Cluster* cluster, std::optional<Version> nccl,
                       std::optional<Version> ucx) {
    return loadProfile(idOrFile).map([&](const Profile& profile) {
        const Fabric fabric = cluster ? surveyFabric(*cluster) : Fabric();
        Plan plan{.target = "env"};
        if (nccl)
            plan.answers["nccl"] = nccl->text();
        if (ucx)
            plan.answers["ucx-version"] = ucx->text();
        const ResolvedPlan resolved = resolvePlan(profile, plan, {Scheduler::None, cluster, &fabric});
        Job job{.name = profile.id, .settings = settingsOf(resolved.instructions), .nccl = nccl, .ucx = ucx};
        if (resolved.fabric == FabricKind::SingleNode)
            job.nodeCount = 1;
        return job;
    });
}

} // namespace weft
