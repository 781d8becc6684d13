#include "profile/Answers.h"

#include "base/HostRange.h"
#include "base/Tally.h"
#include "base/Words.h"
#include "catalog/Recognise.h"
#include "predict/nccl/NameList.h"
#include "profile/CommandLine.h"
#include "profile/Instances.h"
#include "profile/UcxValues.h"

#include <fmt/format.h>

#include <set>

namespace weft {
namespace {

constexpr std::string_view seenPrefix = "seen.";

bool differsByNode(std::string_view name) {
    constexpr std::string_view names[] = {"hcas", "interface", "gid-index", "netdev", "ports", "health"};
    return contains(names, name) || contains(ucxPlaceholders, name);
}

// The questions that `--set` answers too, since other values are derived from them.
constexpr std::pair<std::string_view, const char*> questionsByVariable[] = {{"NCCL_IB_HCA=", "hcas"},
                                                                            {"NCCL_SOCKET_IFNAME=", "interface"},
                                                                            {"NCCL_IB_GID_INDEX=", "gid-index"},
                                                                            {"NCCL_IB_TC=", "traffic-class"},
                                                                            {"NCCL_IB_ADDR_FAMILY=", "address-family"}};

// Whoever picks a cloud's profile says where the nodes are, which a paste rarely shows.
std::string commonMachineOn(std::string_view cloud, const NodeList& nodes) {
    Tally<std::string> counts;
    for (const NodeNics* node : nodes)
        if (const Family* family = cloudOf(*node->node).empty() ? recogniseFamily(*node->node, cloud) : node->family)
            counts.add(family->id);
    return counts.usual();
}

PerNode branchesOf(const std::map<std::string, std::vector<const Node*>>& groups) {
    if (groups.size() == 1)
        return {{{}, groups.begin()->first}};
    PerNode branches;
    for (const auto& [value, nodes] : groups) {
        Names& names = branches.emplace_back(Branch{{}, value}).nodes;
        for (const Node* node : nodes)
            names.push_back(node->jobName());
        sortUnique(names);
    }
    std::ranges::sort(branches, [](const Branch& a, const Branch& b) {
        return a.nodes.size() != b.nodes.size() ? a.nodes.size() < b.nodes.size() : naturalLess(b.nodes[0], a.nodes[0]);
    });
    branches.back().nodes.clear();
    return branches;
}

} // namespace

Answers::Answers(const ProfileSpec& spec, const Plan& plan, const PlanContext& context)
    : m_spec(spec), m_plan(plan), m_context(context) {
    for (const std::string& assignment : words("set"))
        for (const auto& [prefix, id] : questionsByVariable)
            if (assignment.starts_with(prefix))
                m_answeredBySet[id] = assignment.substr(prefix.size());
    pickShortlist();
}

void Answers::pickShortlist() {
    const Names listed = expandHosts(answer("nodelist")).value_or(Names());
    const std::set<std::string> wanted(listed.begin(), listed.end());
    std::set<std::string> found;
    const auto isWanted = [&](const Names& names) {
        if (wanted.empty())
            return true;
        found.insert(names.begin(), names.end());
        return std::ranges::any_of(names, [&](const auto& name) { return wanted.contains(name); });
    };
    if (cluster()) {
        for (const NodeNics& node : m_context.fabric->nodes)
            if (isWanted({node.node->name, node.node->jobName(), node.node->hostname.value_or("")}))
                m_shortlist.nodes.push_back(&node);
        for (const UnreachableNode& node : cluster()->unreachable)
            if (isWanted({node.name, node.last ? node.last->jobName() : node.name}))
                m_shortlist.unreachable.push_back(&node);
    }
    std::ranges::copy_if(listed, std::back_inserter(m_shortlist.unseen),
                         [&](const std::string& name) { return !found.contains(name); });
}

const std::string* Answers::givenAnswer(const QuestionRule& rule) const {
    for (const auto* answers : {&m_answeredBySet, &m_plan.answers})
        if (const auto found = answers->find(rule.question.id); found != answers->end())
            return &found->second;
    return nullptr;
}

const Question* Answers::question(const std::string& id) {
    // While a question is being worked out its slot is empty, which ends any circle of references.
    const auto [slot, isNew] = m_questions.try_emplace(id);
    const QuestionRule* rule = isNew ? m_spec.question(id) : nullptr;
    if (rule && holds(rule->when)) {
        Question asked = rule->question;
        const std::string* given = givenAnswer(*rule);
        asked.given = given != nullptr;
        asked.answer = given ? *given : prefill(id, *this).answer;
        // What `--set` says is for the rules to judge.
        if (!m_answeredBySet.contains(id))
            vetAnswer(asked, *rule);
        slot->second = std::move(asked);
    }
    return slot->second ? &*slot->second : nullptr;
}

std::string Answers::answer(const std::string& id) {
    if (id == "target")
        return m_plan.target;
    if (id == "scheduler")
        return m_context.scheduler == Scheduler::Kubernetes ? "kubernetes"
               : m_context.scheduler == Scheduler::Slurm    ? "slurm"
                                                            : "none";
    if (id == "fabric")
        return std::string(nameOf(*m_spec.fabric));
    if (id == "split")
        return m_plan.target == "prefill-decode" || answer("prefill-decode") == "yes" ? "yes" : "no";
    if (id.starts_with(seenPrefix)) {
        const auto look = [&] {
            return id == "seen.machine" && !m_spec.cloud.empty()
                       ? commonMachineOn(m_spec.cloud, m_shortlist.nodes)
                       : join(commonFact(id.substr(seenPrefix.size()), m_shortlist.nodes).values, ",");
        };
        if (!m_facts.contains(id))
            m_facts[id] = *ofNodes(look, id, m_spec.cloud);
        return m_facts[id];
    }
    const Question* asked = question(id);
    return asked && asked->problem.empty() ? asked->answer : "";
}

Names Answers::words(const std::string& id) { return readWords(answer(id)).value_or(Names()); }

bool Answers::isGiven(const std::string& id) {
    const QuestionRule* rule = m_spec.question(id);
    return rule && givenAnswer(*rule) && holds(rule->when);
}

bool Answers::holds(const Condition& condition) {
    return std::ranges::all_of(condition,
                               [this](const Clause& one) { return meetsPattern(answer(one.name), one.pattern); });
}

std::string Answers::valueWithoutNodes(const std::string& name) {
    if (contains(ucxPlaceholders, name))
        return ucxValue(name, demands(), {});
    if (name == "netdev") {
        const NameList list = interfaceListOf(answer("interface"));
        const std::string first = list.excludes || list.entries.empty() ? "" : list.entries[0].name;
        // "eth0" is a name, and "en" only a prefix.
        return isPlainName(first) && (list.exact || parseNumber(first.substr(first.size() - 1))) ? first : "";
    }
    if (name != "ports" && name != "health")
        return answer(name);
    const bool isInterfaces = m_spec.fabric == FabricKind::Slingshot;
    const NameList list = NameList::parse(answer(isInterfaces ? "interface" : "hcas"), SIZE_MAX);
    Names ports;
    for (const NameList::Entry& entry : list.entries) {
        if (list.excludes || !isPlainName(entry.name) || !(list.exact || (isInterfaces && list.entries.size() > 1)))
            return "";
        const std::string port = isInterfaces ? "" : fmt::format(":{}", std::max(entry.port, 1));
        ports.push_back(entry.name + port + (name == "health" ? ":0:0" : ""));
    }
    return join(ports, ",");
}

std::string Answers::fill(std::string_view text) {
    return fillPlaceholders(text, [this](const std::string& name) { return valueWithoutNodes(name); });
}

PerNode Answers::fillPerNode(std::string_view text) {
    Names own = placeholders(text);
    std::erase_if(own, [this](const std::string& name) { return !differsByNode(name) || isGiven(name); });
    std::map<std::string, std::vector<const Node*>> groups;
    const auto isUcxs = [](const std::string& name) { return contains(ucxPlaceholders, name); };
    const Demands wanted = std::ranges::any_of(own, isUcxs) ? demands() : Demands();
    Names values(own.size());
    std::vector<const Node*>* group = nullptr;
    for (const NodeValues* node : own.empty() ? std::vector<const NodeValues*>() : includedNodes()) {
        const auto wasSeen = [&](const std::string& name) {
            return isUcxs(name) ? sharesNetwork(*node->node, wanted.attachment) : node->values.contains(name);
        };
        if (!std::ranges::all_of(own, wasSeen))
            continue;
        for (std::size_t i = 0; i < own.size(); ++i) {
            std::string value = isUcxs(own[i]) ? ucxValue(own[i], wanted, *node) : node->values.at(own[i]);
            group = value == values[i] ? group : nullptr;
            values[i] = std::move(value);
        }
        const auto valueOf = [&](const std::string& name) {
            const auto place = static_cast<std::size_t>(std::ranges::find(own, name) - own.begin());
            return place < own.size() ? values[place] : valueWithoutNodes(name);
        };
        if (!group)
            group = &groups[fillPlaceholders(text, valueOf)];
        group->push_back(node->node);
    }
    return groups.empty() ? PerNode{{{}, fill(text)}} : branchesOf(groups);
}

Prefilled Answers::profileAnswer(const std::string& id) {
    if (const QuestionRule* rule = m_spec.question(id))
        for (const Prefilled& candidate : rule->defaults)
            if (holds(candidate.when))
                return {fill(candidate.answer), candidate.reason};
    return {};
}

std::vector<Question> Answers::questions() {
    std::vector<Question> asked;
    for (const QuestionRule& rule : m_spec.questions) {
        const std::string& id = rule.question.id;
        if (!question(id))
            continue;
        Question& one = asked.emplace_back(*question(id));
        Prefilled offered = prefill(id, *this);
        one.prefilled = one.kind == Question::Kind::Flag && offered.answer.empty() ? "no" : std::move(offered.answer);
        one.reason = std::move(offered.reason);
        for (const Family& family : id == "machine" ? std::span(families()) : std::span<const Family>())
            one.choices.push_back({family.id, family.title});
        one.required = rule.required && holds(*rule.required);
    }
    std::ranges::stable_sort(asked, {}, &Question::step);
    return asked;
}

const std::vector<CommandLine>& Answers::commands() {
    if (!m_commands)
        m_commands = std::make_shared<const std::vector<CommandLine>>(commandsOfRoles(*this));
    return *m_commands;
}

Version Answers::nccl() { return Version::parse(answer("nccl")).value_or(newestKnownNccl); }

Attachment Answers::attachment() {
    const std::string kind = answer("attachment");
    if (kind.empty() || kind == "host")
        return Attachment::Host;
    if (kind == "sriov")
        return Attachment::Sriov;
    return kind == "macvlan" || kind == "gke" || kind == "dra" ? Attachment::Secondary : Attachment::Private;
}

Preference Answers::preference(const std::string& id) {
    return isGiven(id) ? Preference{answer(id), true} : Preference{profileAnswer(id).answer};
}

Demands Answers::demands() {
    Demands wanted{
        .fabric = *m_spec.fabric,
        .nccl = nccl(),
        .ucx = Version::parse(answer("ucx-version")),
        .attachment = attachment(),
        .hcas = preference("hcas"),
        .interface = preference("interface"),
        .gidIndex = preference("gid-index"),
    };
    wanted.addressing = parseEnum<Addressing>(answer("addresses")).value_or(Addressing::Routable);
    wanted.ipv6 =
        (isGiven("address-family") ? answer("address-family") : prefill("address-family", *this).answer) == "AF_INET6";
    const std::size_t usualGpus = parseNumber<std::size_t>(answer("seen.gpus")).value_or(0);
    wanted.gpus = usualGpus == 0 ? 0 : parseNumber<std::size_t>(answer("gpus-per-node")).value_or(usualGpus);
    if (const std::string name = answer("gpu-resource"); !name.empty())
        wanted.resources[name] = parseNumber(answer("gpus-per-node")).value_or(1);
    for (const std::string& name : words("rdma-resource"))
        wanted.resources[name] = parseNumber(answer("rdma-count")).value_or(1);
    wanted.scheduler = m_context.scheduler;
    wanted.tolerations = words("tolerations");
    return wanted;
}

const std::vector<NodeValues>& Answers::nodeValues() {
    if (m_nodeValues)
        return *m_nodeValues;
    m_nodeValues = std::make_shared<const std::vector<NodeValues>>(); // for whatever demands() asks of them
    const Demands wanted = demands();
    m_nodeValues = ofNodes([&] { return deriveNodeValues(m_shortlist.nodes, wanted); }, wanted);
    const auto withFaults = [this] {
        std::vector<NodeValues> nodes = *m_nodeValues;
        for (NodeValues& node : nodes)
            if (const auto found = m_context.faults.find(node.node->name);
                node.fault.empty() && found != m_context.faults.end())
                node.fault = found->second;
        return nodes;
    };
    if (!m_context.faults.empty())
        m_nodeValues = ofNodes(withFaults, wanted, m_context.faults);
    for (const NodeValues& node : *m_nodeValues)
        if (node.fault.empty())
            m_included.push_back(&node);
    if (m_included.empty())
        for (const NodeValues& node : *m_nodeValues)
            m_included.push_back(&node);
    return *m_nodeValues;
}

const std::vector<const NodeValues*>& Answers::includedNodes() {
    nodeValues();
    return m_included;
}

} // namespace weft
