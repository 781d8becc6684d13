#include "profile/ResolvedPlan.h"

#include "base/HostRange.h"
#include "base/Words.h"
#include "catalog/Families.h"
#include "catalog/Releases.h"
#include "profile/KubernetesFacts.h"
#include "profile/LibrarySettings.h"
#include "profile/Placement.h"

#include <fmt/format.h>

namespace weft {
namespace {

bool hasAnyValue(const PerNode& values) {
    return std::ranges::any_of(values, [](const Branch& branch) { return !branch.value.empty(); });
}

std::string doubtAboutRails(const NodeNics& node, bool hasNoNames) {
    if (hasNoNames && node.onBus.rails > 0 && node.onBus.others > 0)
        return fmt::format("{} of the {} RDMA functions on the PCI bus are rails, but their names were not seen; "
                           "`ls -l /sys/class/infiniband` there shows them",
                           node.onBus.rails, node.onBus.rails + node.onBus.others);
    Names candidates;
    for (const Nic& nic : node.nics)
        if (nic.isGuess)
            candidates.push_back(nic.label);
    if (candidates.empty())
        return {};
    const bool sawNearness = std::ranges::any_of(node.nics, &Nic::besideGpu);
    return fmt::format("only some of {} can be rails, and nothing seen tells which; {}", quotedList(candidates, 32),
                       sawNearness ? "`ip -br addr` and `ibdev2netdev` there show which are on other networks"
                                   : "`nvidia-smi topo -m` there shows which are beside a GPU");
}

Plan withoutDerivedAnswers(Plan plan) {
    std::erase_if(plan.answers,
                  [](const auto& entry) { return meetsPattern(entry.first, "hcas|interface|gid-index|set"); });
    return plan;
}

class PlanResolver {
public:
    PlanResolver(const Profile& profile, const Plan& plan, const PlanContext& context)
        : m_spec(*profile.spec), m_answers(m_spec, plan, context), m_resolved{.profile = profile} {}

    ResolvedPlan run() && {
        m_resolved.fabric = *m_spec.fabric;
        m_resolved.questions = m_answers.questions();
        m_resolved.nccl = m_answers.nccl();
        m_resolved.attachment = m_answers.attachment();
        addInstructions();
        dropWhatHarmsMachine();
        leaveGidToPod();
        clearInheritedGidIndex();
        std::ranges::move(librarySettings(m_answers, m_resolved.instructions),
                          std::back_inserter(m_resolved.instructions));
        addRequirements();
        resolveInstances(m_answers, m_resolved);
        placeJob(m_answers, m_resolved);
        checkRing();
        checkAttachment();
        checkKubernetesNames();
        checkAnswers();
        describeVersions();
        describeUnseen();
        compareWithUsual();
        return std::move(m_resolved);
    }

private:
    void add(Instruction instruction) {
        auto& all = m_resolved.instructions;
        const auto replaces = [&](const Instruction& earlier) {
            return instruction.operation <= Operation::Unset && earlier.operation <= Operation::Unset &&
                   earlier.name == instruction.name;
        };
        std::erase_if(all, replaces);
        const std::string name = instruction.name;
        all.push_back(std::move(instruction));
        // What the profile puts in front of a path goes in front of the user's value too.
        if (all.back().operation == Operation::Set)
            std::ranges::stable_partition(
                all, [&](const Instruction& one) { return one.operation != Operation::Prepend || one.name != name; });
    }

    void narrowVersions(const Condition& when) {
        for (const Clause& clause : when) {
            if (clause.name != "nccl")
                continue;
            const bool isLower = clause.pattern.starts_with(">=");
            const auto bound = Version::parse(clause.pattern.substr(isLower ? 2 : 1));
            if (bound && isLower)
                m_oldest = std::max(m_oldest, bound);
            else if (bound)
                m_tooNew = std::min(m_tooNew.value_or(*bound), *bound);
        }
    }

    void addInstructions() {
        for (const auto* rules : {&m_spec.settings, &m_spec.extras}) {
            for (const SettingRule& rule : *rules) {
                if (!m_answers.holds(rule.when))
                    continue;
                PerNode values = m_answers.fillPerNode(rule.value);
                if (!hasAnyValue(values) && !rule.value.empty())
                    continue;
                const bool isAnswered = std::ranges::any_of(
                    placeholders(rule.value), [this](const std::string& id) { return m_answers.isGiven(id); });
                add({rule.operation, rule.name, std::move(values), rule.reason, rule.source, rule.early, isAnswered});
                narrowVersions(rule.when);
            }
        }
        for (const std::string& assignment : m_answers.words("set")) {
            const auto equals = assignment.find('=');
            add({.name = assignment.substr(0, equals),
                 .values = {{{}, assignment.substr(equals + 1)}},
                 .reason = "Set by you.",
                 .isUsersChoice = true});
        }
    }

    // What the user sets is left for the rules to judge.
    void dropWhatHarmsMachine() {
        const Family* machine = findFamily(m_answers.answer("machine"));
        for (const HarmfulSetting& harm : machine ? machine->never : std::span<const HarmfulSetting>()) {
            const auto isHarmful = [&](const Instruction& one) {
                return one.name == harm.name && one.operation == Operation::Set && !one.isUsersChoice &&
                       std::ranges::any_of(one.values, [&](const Branch& branch) {
                           return harm.isMetBy(branch.value, m_resolved.nccl);
                       });
            };
            if (std::erase_if(m_resolved.instructions, isHarmful) > 0)
                m_resolved.notes.push_back(
                    fmt::format("The profile's {} is left out on this machine: {}.", harm.name, harm.effect));
        }
    }

    bool sharesGidTables() {
        return m_resolved.fabric == FabricKind::Roce && m_answers.answer("attachment") == "macvlan";
    }

    // An index that was seen in one Pod says nothing of the next.
    void leaveGidToPod() {
        const auto isIndex = [](const Instruction& one) { return one.name == "NCCL_IB_GID_INDEX"; };
        const auto isUsers = [&](const Instruction& one) { return isIndex(one) && one.isUsersChoice; };
        m_resolved.looksUpGid = sharesGidTables() && !m_resolved.nccl.has(passesOverHiddenGids) &&
                                std::ranges::none_of(m_resolved.instructions, isUsers);
        if (m_resolved.looksUpGid)
            std::erase_if(m_resolved.instructions, isIndex);
    }

    // It comes first, so that a node's own index and a vendor's script still win. A profile that has no rule for the
    // variable leaves it to others.
    void clearInheritedGidIndex() {
        const std::string name = "NCCL_IB_GID_INDEX";
        const Instruction* index = m_resolved.instruction(name);
        const bool isSetEverywhere =
            index && (index->isUniform() || std::ranges::count(index->values, "", &Branch::value) == 0);
        if (isSetEverywhere || m_resolved.looksUpGid || !m_resolved.nccl.has(picksGidItself) ||
            std::ranges::count(m_spec.settings, name, &SettingRule::name) == 0)
            return;
        Instruction unset{.operation = Operation::Unset,
                          .name = name,
                          .values = PerNode(1),
                          .reason = "An index from the image or the login shell would replace NCCL's own choice.",
                          .source = "NCCL",
                          .isPrecaution = true};
        m_resolved.instructions.insert(m_resolved.instructions.begin(), std::move(unset));
    }

    void addRequirements() {
        m_resolved.ports = m_answers.fillPerNode("{ports}");
        m_resolved.netdev = m_answers.fillPerNode("{netdev}");
        m_resolved.health = m_answers.fillPerNode("{health}");
        const auto applying = [this](const std::vector<ConditionalText>& texts, const char* question) {
            Names found;
            for (const ConditionalText& one : texts)
                if (std::string text = m_answers.fill(one.text); !text.empty() && m_answers.holds(one.when))
                    found.push_back(std::move(text));
            std::ranges::copy(m_answers.words(question), std::back_inserter(found));
            return found;
        };
        m_resolved.mounts = applying(m_spec.mounts, "mounts");
        m_resolved.srunOptions = applying(m_spec.srunOptions, "srun-options");
        const Instruction* chosen = m_resolved.instruction("NCCL_NET_PLUGIN");
        const bool userChosePlugin = chosen && chosen->isUsersChoice && chosen->source.empty();
        for (const PluginRule& plugin : m_spec.plugins) {
            if (!m_answers.holds(plugin.when) || userChosePlugin)
                continue;
            m_resolved.plugin = plugin;
            for (std::string& file : m_resolved.plugin->files)
                file = m_answers.fill(file);
        }
    }

    bool seesFabricGids() const {
        return m_resolved.attachment == Attachment::Host ||
               (!m_resolved.included.empty() && std::ranges::all_of(m_resolved.included, [this](const Node* node) {
                   return sharesNetwork(*node, m_resolved.attachment);
               }));
    }

    void checkRing() {
        if (m_answers.answer("ring") == "yes" && !m_resolved.nccl.has(routesBySubnet))
            m_resolved.objections.push_back(
                fmt::format("a ring without a switch needs NCCL {} or later", routesBySubnet.sinceText()));
    }

    void checkAttachment() {
        if (m_resolved.attachment != Attachment::Host && m_resolved.instruction("NCCL_IB_GID_INDEX"))
            m_resolved.notes.emplace_back(
                "A GID index can differ from one Pod to the next. From NCCL 2.26 none is needed.");
        if (m_resolved.looksUpGid)
            m_resolved.notes.emplace_back(
                "Before 2.26 NCCL cannot be left to find a GID on a macvlan, so each Pod looks "
                "up its index as it starts. It stops if no one index fits all of its rails.");
        if (m_resolved.fabric != FabricKind::Roce || seesFabricGids() || m_resolved.looksUpGid)
            return;
        if (m_resolved.attachment == Attachment::Private)
            m_resolved.objections.emplace_back(
                "on RoCE a Pod needs an interface on each rail, and a shared device gives "
                "it none; answer `attachment` with `host`, `macvlan`, `sriov` or `dra`");
        else if (!m_resolved.nccl.has(picksGidItself) && !m_answers.isGiven("gid-index"))
            m_resolved.objections.emplace_back(
                "outside the host's network, RoCE needs NCCL 2.21 or later, or a probe taken inside such a Pod");
        m_resolved.notes.emplace_back(
            "A Pod has its own interfaces and GID table, which were not seen, so none of the host's is named.");
    }

    void checkKubernetesNames() {
        if (m_answers.answer("scheduler") != "kubernetes")
            return;
        const auto lacksResources = [](const Node* node) { return !node->allocatable; };
        Names unchecked;
        if (m_resolved.included.empty() || std::ranges::any_of(m_resolved.included, lacksResources)) {
            unchecked = m_resolved.words("rdma-resource");
            unchecked.insert(unchecked.begin(), m_resolved.answer("gpu-resource"));
        }
        const Cluster* cluster = m_answers.cluster();
        const bool sawNetworks = cluster && cluster->networkAttachments && m_resolved.answer("attachment") != "gke";
        for (const std::string& network : m_resolved.words("networks")) {
            if (!sawNetworks)
                unchecked.push_back(network);
            else if (!findAttachment(*cluster, network))
                m_resolved.objections.push_back("the cluster has no NetworkAttachmentDefinition " + quote(network));
        }
        if (const std::string name = m_resolved.answer("device-class"); !name.empty())
            m_resolved.notes.push_back(fmt::format(
                "The claim needs Kubernetes 1.34, and the DeviceClass {}, which was not checked.", quote(name)));
        if (!unchecked.empty())
            m_resolved.notes.push_back(
                fmt::format("Unchecked, since Kubernetes was not asked: {}.", quotedList(unchecked, 3)));
    }

    bool hasValueOnNodes(const std::string& id) { return hasAnyValue(m_answers.fillPerNode("{" + id + "}")); }

    // What was derived from facts that allow another answer is neither used nor offered.
    void raiseDoubt(Question& question, bool isUnanswered) {
        for (const NodeValues* node : m_answers.includedNodes()) {
            const auto derived = node->doubts.find(question.id);
            const std::string doubt = derived != node->doubts.end() ? derived->second
                                      : question.id == "hcas" && node->fault.empty()
                                          ? doubtAboutRails(m_answers.fabric().of(*node->node), isUnanswered)
                                          : "";
            if (doubt.empty())
                continue;
            question.problem = fmt::format("on {}, {}", printable(node->node->jobName()), doubt);
            question.required = true;
            question.answer = question.prefilled = question.reason = "";
            return;
        }
    }

    void checkAnswers() {
        for (Question& question : m_resolved.questions) {
            const bool isUnanswered = question.problem.empty() && !hasValueOnNodes(question.id);
            if (question.id == "gid-index" && !m_resolved.nccl.has(picksGidItself) && seesFabricGids() &&
                m_resolved.objections.empty() && !m_resolved.looksUpGid)
                question.required = isUnanswered || question.given;
            const bool isBlankList = question.kind == Question::Kind::Words && m_resolved.words(question.id).empty();
            if (question.required && question.problem.empty() && (isUnanswered || isBlankList))
                question.problem = "it needs an answer";
            const std::string& open = m_spec.question(question.id)->open;
            const bool isMoot = question.id == "hcas" && m_resolved.attachment == Attachment::Sriov;
            if (question.problem.empty() && !question.given && !open.empty() && !isMoot)
                raiseDoubt(question, isUnanswered);
            if (!question.problem.empty())
                m_resolved.gaps.push_back(
                    fmt::format("{} ({}): {}", quote(question.id), question.text, question.problem));
            if (isUnanswered && question.problem.empty() && !question.given && !open.empty() && !isMoot)
                question.open = open;
            if (!question.open.empty())
                m_resolved.notes.push_back(fmt::format("Open question {}: {} Until it is answered, {}.",
                                                       quote(question.id), question.text, open));
        }
    }

    void describeVersions() {
        const bool leavesGidToNccl = m_resolved.fabric == FabricKind::Roce &&
                                     !m_resolved.instruction("NCCL_IB_GID_INDEX") && !m_resolved.looksUpGid;
        if (leavesGidToNccl)
            m_oldest = std::max(
                m_oldest, Version::parse((sharesGidTables() ? passesOverHiddenGids : picksGidItself).sinceText()));
        m_resolved.isRccl = m_answers.answer("gpu-vendor") == "amd" || m_answers.answer("seen.gpu-vendor") == "amd";
        const Version oldest = m_oldest.value_or(Version{oldestKnownNccl.series, oldestKnownNccl.release});
        m_resolved.versions =
            fmt::format("Right for {} {} {}", m_resolved.isRccl ? "RCCL based on NCCL" : "NCCL", oldest.text(),
                        m_tooNew ? "and later, before " + m_tooNew->text() : "and later");
        m_resolved.oldestNccl = m_answers.isGiven("nccl") ? m_resolved.nccl : oldest;
        if (m_answers.isGiven("nccl")) {
            m_resolved.versions += fmt::format(
                "; written for {}{}.", m_resolved.nccl.text(),
                isNewerThanKnownNccl(m_resolved.nccl) ? ", which is newer than any release that Weft knows" : "");
            return;
        }
        m_resolved.versions += fmt::format("; no version was given, so {} is assumed.", m_resolved.nccl.text());
        if (m_resolved.instruction("NCCL_IB_SUBNET_AWARE_ROUTING"))
            m_resolved.versions += " An older one cannot find its way round a ring.";
        else if (leavesGidToNccl)
            m_resolved.versions += fmt::format(" An older one {}: name the version (`--nccl`), and export again.",
                                               sharesGidTables() ? "may not find the Pod's GID"
                                                                 : "would use GID 0, which does not cross routers");
    }

    void describeUnseen() {
        const auto note = [this](const char* what, auto isUnseen) {
            Names names;
            for (const NodeValues* node : m_answers.includedNodes())
                if (node->fault.empty() && isUnseen(*node))
                    names.push_back(node->node->jobName());
            if (!names.empty())
                m_resolved.notes.push_back(
                    fmt::format("Not seen, and so not checked: the {} of {}.", what, printable(foldHosts(names))));
        };
        const auto lacks = [this](const NodeValues& node, const std::string& name) {
            return sharesNetwork(*node.node, m_resolved.attachment) && !node.values.contains(name) &&
                   !m_answers.isGiven(name);
        };
        if (usesRdma(m_resolved.fabric) && m_resolved.fabric != FabricKind::Slingshot)
            note("RDMA devices", [](const NodeValues& node) { return !node.node->hcas; });
        note("rest of the RDMA devices", [](const NodeValues& node) { return node.node->hcasPartial; });
        if (!m_answers.answer("gpus-per-node").empty() && !m_answers.isGiven("gpus-per-node"))
            note("rest of the GPUs, if there are more,", [](const NodeValues& node) { return node.node->gpusPartial; });
        if (m_resolved.fabric != FabricKind::SingleNode)
            note("interfaces", [&](const NodeValues& node) { return lacks(node, "interface"); });
        if (m_resolved.fabric == FabricKind::Roce)
            note("GID tables", [&](const NodeValues& node) { return node.node->hcas && lacks(node, "gid-index"); });
    }

    void compareWithUsual() {
        for (const UsualRule& usual : m_spec.usual) {
            const std::string name = usual.recipe.substr(0, usual.recipe.find('='));
            const Instruction* own = m_resolved.instruction(name);
            const std::string ours = !own || own->operation != Operation::Set ? ""
                                     : own->isUniform()                       ? name + "=" + own->values[0].value
                                                                              : name + ", chosen for each node";
            if (ours == usual.recipe || (own && own->isUsersChoice) || !m_answers.holds(usual.when) ||
                (name == "NCCL_IB_GID_INDEX" && m_resolved.looksUpGid))
                continue;
            // The more specific profile has the last word on a variable.
            std::erase_if(m_resolved.departures,
                          [&](const Departure& earlier) { return earlier.usual.starts_with(name + "="); });
            m_resolved.departures.push_back({usual.recipe, ours, usual.why});
        }
    }

    const ProfileSpec& m_spec;
    Answers m_answers;
    ResolvedPlan m_resolved;
    std::optional<Version> m_oldest;
    std::optional<Version> m_tooNew;
};

} // namespace

std::string ResolvedPlan::answer(std::string_view id) const {
    const auto found = std::ranges::find(questions, id, &Question::id);
    return found == questions.end() ? "" : found->answer;
}

Names ResolvedPlan::words(std::string_view id) const { return readWords(answer(id)).value_or(Names()); }

std::int64_t ResolvedPlan::number(std::string_view id) const {
    return parseNumber<std::int64_t>(answer(id)).value_or(0);
}

std::vector<Instruction> ResolvedPlan::earlyInstructions() const {
    std::vector<Instruction> early;
    std::ranges::copy_if(instructions, std::back_inserter(early),
                         [](const Instruction& one) { return one.early && one.operation == Operation::Set; });
    return early;
}

const Instruction* ResolvedPlan::instruction(std::string_view name) const {
    const auto found = std::ranges::find_if(
        instructions, [name](const Instruction& one) { return one.name == name && !one.isPrecaution; });
    return found == instructions.end() ? nullptr : &*found;
}

ResolvedPlan resolvePlan(const Profile& base, const Plan& plan, const PlanContext& context) {
    const Family* machine = findFamily(Answers(*base.spec, plan, context).answer("machine"));
    const auto combined = machine ? profileOnMachine(base, *machine) : base;
    const Profile& profile = combined ? *combined : base;
    ResolvedPlan resolved = PlanResolver(profile, plan, context).run();
    if (!combined)
        resolved.gaps.insert(resolved.gaps.begin(), combined.error().text());
    // These answers steer what is derived from the nodes, so what Weft would have offered takes a second look.
    for (Question& question : resolved.questions) {
        if (!question.given || !meetsPattern(question.id, "hcas|interface|gid-index"))
            continue;
        const Plan unanswered = withoutDerivedAnswers(plan);
        Answers answers(*profile.spec, unanswered, context);
        Prefilled offered = prefill(question.id, answers);
        question.prefilled = std::move(offered.answer);
        question.reason = std::move(offered.reason);
    }
    return resolved;
}

std::vector<Setting> settingsOf(const std::vector<Instruction>& instructions, bool withPrecautions) {
    std::vector<Setting> settings;
    for (const Instruction& one : instructions) {
        if (one.isPrecaution && !withPrecautions)
            continue;
        Names earlier;
        for (const Branch& branch : one.values) {
            if (one.isUniform() || !branch.value.empty())
                settings.push_back({
                    .name = one.name,
                    .operation = one.operation,
                    .value = one.operation == Operation::Unset ? std::nullopt : std::optional(branch.value),
                    .nodes = {branch.nodes, branch.nodes.empty() ? earlier : Names()},
                    .reason = one.reason,
                    .source = one.source,
                });
            earlier.insert(earlier.end(), branch.nodes.begin(), branch.nodes.end());
        }
    }
    return settings;
}

} // namespace weft
