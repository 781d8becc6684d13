#include "verify/Setup.h"

#include "base/HostRange.h"
#include "base/Shell.h"
#include "catalog/Secrets.h"
#include "profile/StatusRule.h"
#include "remote/Access.h"
#include "verify/Proof.h"

#include <fmt/format.h>

namespace weft::verify {
namespace {

constexpr std::chrono::hours longestTestLimit(12);

// The target whose settings are right for this way of reaching the nodes. The job's own command plays no part, and
// a node is tested whatever its status.
Result<std::pair<Plan, Export>> exportFor(Plan plan, Via via, const Exporter& exporter) {
    for (const char* id : {"command", "decode-command", "launcher", "name", leaveOutQuestion})
        plan.answers.erase(id);
    // Kubernetes jobs are files in the run's folder, which is made to be handed over.
    if (via == Via::Kubectl)
        dropOtherVariables(plan);
    const bool keepsSlurm = via == Via::Slurm || (plan.target == "slurm" && via != Via::Kubectl);
    plan.target = keepsSlurm ? "slurm" : via == Via::Kubectl ? "mpijob" : "env";
    auto made = exporter(plan);
    if (made && made->lacksProfile())
        return fail(*made->refusal + "\n" + howToNameProfile);
    if (made && via == Via::Kubectl && !contains(made->profile.targets, plan.target)) {
        plan.target = "pod";
        made = exporter(plan);
    }
    if (!made)
        return fail(made.error());
    for (const auto& [id, answer] : plan.answers)
        if (!made->profile.spec->question(id))
            return fail(fmt::format("the profile {} has no question {}", quote(made->profile.id), quote(id)));
    if (made->text.empty())
        return fail("the plan is not complete: " + made->refusal.value_or(""));
    if (plan.profile.empty())
        plan.profile = made->profile.id;
    if (via == Via::Kubectl)
        std::erase_if(plan.answers, [&made](const auto& answer) {
            return std::ranges::count(made->questions, answer.first, &Question::id) == 0;
        });
    return std::pair(std::move(plan), std::move(*made));
}

Result<void> keepToThisMachine(ResolvedPlan& resolved) {
    const std::string own = remote::nameOfThisMachine();
    std::erase_if(resolved.included,
                  [&own](const Node* node) { return split(node->hostname.value_or(node->name), '.').front() != own; });
    if (resolved.included.empty())
        return fail(fmt::format("this machine, {}, is not among the plan's nodes; `weft probe --via local` reads it",
                                quote(own)));
    return {};
}

// With the tested nodes as its hosts.
NodeAccess accessTo(const TestedNodes& tested, NodeAccess access) {
    access.hosts.clear();
    if (access.slurm.partition.empty())
        access.slurm.partition = tested.resolved.answer("partition");
    for (const Member& member : tested.members)
        if (access.via != Via::Local)
            access.hosts.push_back(access.via == Via::Ssh ? member.node->name : member.name);
    return access;
}

Result<void> checkMembers(const TestedNodes& tested) {
    std::set<std::string> names;
    for (const Member& member : tested.members) {
        if (!isPlainName(member.name))
            return fail(fmt::format("{} is not a host name", quote(member.name)));
        if (!names.insert(member.name).second)
            return fail(
                fmt::format("two of the snapshot's nodes are both {}; pick one with `--nodelist`", quote(member.name)));
    }
    if (names.empty())
        return fail("the plan has no node that is in the snapshot");
    return {};
}

// A change that the rules find a fault in is not worth an allocation.
Result<Knob> knobOf(const std::string& change, const Plan& plan, const Export& baseline, const Exporter& exporter) {
    const std::string name = change.substr(0, change.find('='));
    if (name == change || !isVariableName(name) || !isCarriable(change))
        return fail(fmt::format("a change is NAME=VALUE, not {}", quote(change)));
    Plan changed = plan;
    changed.answers["set"] += " " + shellWord(change);
    const auto made = exporter(changed);
    Knob knob{.name = mayShowValueOf(name) ? change : name + "=" + valueNotShown, .changed = {change}};
    for (const Finding& finding : made ? made->verdict.findings : std::vector<Finding>()) {
        if (std::ranges::count(baseline.verdict.findings, finding.message, &Finding::message) > 0)
            continue;
        if (finding.severity == Severity::Error)
            return fail(fmt::format("{} cannot work: {} [{}]", quote(change), finding.message, finding.rule));
        if (finding.severity == Severity::Warning)
            knob.notes.push_back(fmt::format("{} [{}]", finding.message, finding.rule));
    }
    return knob;
}

Result<Tuning> tuningOf(const VerifyRequest& request, const Setup& setup, const Export& baseline,
                        const Exporter& exporter) {
    Tuning tuning{.repeats = request.repeats, .program = request.collective + "_perf"};
    if (tuning.repeats < fewestRepeats || tuning.repeats > mostRepeats)
        return fail(fmt::format("it takes {} to {} repeats to tell a gain from noise", fewestRepeats, mostRepeats));
    if (!contains(collectivePrograms, tuning.program))
        return fail(fmt::format("there is no collective {}; there are {}", quote(request.collective),
                                quotedList(tunableCollectives())));
    if (request.recipe == "sharp" &&
        (setup.tested.resolved.fabric != FabricKind::InfiniBand || setup.tested.members.size() < 2))
        return fail("SHARP needs InfiniBand, and at least two nodes");
    auto knobs = request.recipe.empty() ? std::vector<Knob>() : recipeKnobs(request.recipe);
    if (!knobs)
        return fail(knobs.error());
    tuning.knobs = std::move(*knobs);
    for (const std::string& change : request.changes) {
        if (const std::string name = change.substr(0, change.find('='));
            request.access.via == Via::Kubectl && name != change && !mayShowValueOf(name))
            return fail(quote(name) + " is no setting of the fabric, and its value would be written into the jobs");
        auto knob = knobOf(change, setup.plan, baseline, exporter);
        if (!knob)
            return fail(knob.error());
        tuning.knobs.push_back(std::move(*knob));
    }
    return tuning;
}

Summary summaryBeforeTests(const VerifyRequest& request, const TestedNodes& tested, const Export& made) {
    Summary summary{.via = std::string(nameOf(request.access.via)),
                    .profile = made.profile.id,
                    .settings = fabricSettingsOn(tested.job, tested.resolved.included),
                    .nodes = tested.namesOf(tested.everyone()),
                    .states = statesOf(tested.resolved.included)};
    for (const std::string& rack : tested.racks.size() > 1 ? tested.racks : Names())
        summary.racks.push_back({rack});
    for (const Member& member : tested.members)
        if (!summary.racks.empty())
            summary.racks[member.rack].nodes.push_back(member.name);
    const Names& silent = tested.resolved.unreachable;
    for (const LeftOut& group : request.access.via == Via::Local ? std::vector<LeftOut>() : made.leftOut)
        for (const std::string& node : group.nodes)
            (contains(silent, node) ? summary.unreachable : summary.exclude)
                .push_back({node, contains(silent, node) ? "it is in the snapshot only by name"
                                                         : "left out by the plan, and not tested: " + group.why});
    for (const std::string& name : expandHosts(tested.resolved.answer("nodelist")).value_or(Names()))
        if (!tested.cluster->node(name) && !contains(silent, name))
            summary.unreachable.push_back({name, "it is not in the snapshot"});
    return summary;
}

Names notesOn(const VerifyRequest& request, const TestedNodes& tested, const Export& made) {
    Names notes;
    if (made.refusal)
        notes.push_back("Weft would not export this plan: " + replaceAll(*made.refusal, "\n", "; "));
    for (const Finding& finding : made.verdict.findings)
        if (finding.severity == Severity::Error)
            notes.push_back(fmt::format("{} [{}]", finding.message, finding.rule));
    const Via via = request.access.via;
    if (const auto image = request.plan.answers.find("image");
        (via == Via::Ssh || via == Via::Local) && image != request.plan.answers.end() && !image->second.empty())
        notes.emplace_back("the tests use the host's programs and libraries, not those of the plan's image");
    if (Plan plan = request.plan; via == Via::Kubectl)
        if (const Names dropped = dropOtherVariables(plan); !dropped.empty())
            notes.push_back("the tests run without " + quotedList(dropped) +
                            ": only the fabric's settings are written");
    if (tested.resolved.fabric == FabricKind::Roce && !tested.seesNodeNetwork &&
        !tested.resolved.instruction("NCCL_IB_GID_INDEX"))
        notes.emplace_back("a Pod's GID table is not known, so perftest picks its own GID");
    if (!request.rungs.empty() && !request.tunes())
        notes.emplace_back("only some rungs were asked for");
    return notes;
}

} // namespace

Result<Setup> setUp(const VerifyRequest& request, const Cluster& cluster, const Exporter& exporter) {
    if (request.limit && (*request.limit < Seconds(1) || *request.limit > longestTestLimit))
        return fail(fmt::format("a test's time limit must be from 1 second to {} hours", longestTestLimit.count()));
    const auto settled = exportFor(request.plan, request.access.via, exporter);
    if (!settled)
        return fail(settled.error());
    const auto& [plan, made] = *settled;
    const Fabric fabric = surveyFabric(cluster);
    PlanContext context{findTarget(plan.target)->scheduler, &cluster, &fabric};
    for (const LeftOut& group : made.leftOut)
        for (const std::string& name : group.nodes)
            if (const Node* node = cluster.node(name))
                context.faults[node->name] = group.why;
    ResolvedPlan resolved = resolvePlan(made.profile, plan, context);
    // The ladder makes such tests itself, and one at a time.
    std::erase_if(resolved.instructions,
                  [](const Instruction& one) { return one.name.ends_with("_DIAGNOSTICS") && !one.isUsersChoice; });
    if (const auto kept = request.access.via == Via::Local ? keepToThisMachine(resolved) : Result<void>(); !kept)
        return fail(kept.error());

    if (request.tunes() && resolved.fabric == FabricKind::SingleNode && !resolved.included.empty())
        resolved.included.resize(1);

    Setup setup{.tested = makeTestedNodes(std::move(resolved), made.job, cluster, fabric),
                .plan = plan,
                .rungs = request.rungs.empty() ? allRungs() : request.rungs,
                .conditions = {request.limit, request.testsFolder, request.folder}};
    auto tuning = checkMembers(setup.tested).and_then([&] {
        return request.tunes() ? tuningOf(request, setup, settled->second, exporter) : Tuning();
    });
    if (!tuning)
        return fail(tuning.error());
    setup.tuning = std::move(*tuning);
    setup.access = accessTo(setup.tested, request.access);
    if (const auto valid = remote::checkAccess(setup.access); !valid)
        return fail(valid.error());
    setup.summary = summaryBeforeTests(request, setup.tested, made);
    setup.summary.notes = notesOn(request, setup.tested, made);
    return setup;
}

std::optional<std::string> whyOnlyShown(const Cluster& cluster) {
    if (cluster.redacted)
        return "this snapshot is redacted: its hosts and addresses are stand-ins, so nothing is run against them";
    if (!cluster.synthetic)
        return std::nullopt;
    return "this is a demo cluster: its hosts and addresses are invented, so nothing is run against them";
}

} // namespace weft::verify
