#include "rules/Checks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace weft {
namespace {

template <class Visit> void forEachRoceNic(const PredictedJob& predicted, Visit visit) {
    for (const Rank& rank : predicted.ranks())
        for (const PortChoice& choice : rank.choices.ports)
            if (const Nic& nic = rank.nicOf(*choice.port); nic.technology == Technology::Roce)
                visit(rank, nic, nic.netdev && nic.netdev->qos ? &*nic.netdev->qos : nullptr);
}

// The Ethernet priority that this traffic class and service level land on.
std::optional<int> priorityOf(const Qos& qos, std::int64_t trafficClass, std::int64_t serviceLevel) {
    if (qos.trust == "pcp")
        return static_cast<int>(serviceLevel & 7);
    const auto dscp = static_cast<std::size_t>((trafficClass & 0xff) / 4);
    return qos.trust == "dscp" && dscp < items(qos.dscpPriority).size() ? std::optional(qos.dscpPriority->at(dscp))
                                                                        : std::nullopt;
}

bool isUsualDscp(std::optional<std::int64_t> value) { return contains(std::array{24, 26, 46, 48}, value); }

void checkTrafficClassIsDscp(const PredictedJob& predicted, Reporter& reporter) {
    for (const Setting* setting : predicted.settings()) {
        const auto value = integerAsNcclReads(*setting->value);
        if ((setting->name != "NCCL_IB_TC" && setting->name != "UCX_IB_TRAFFIC_CLASS") || !isUsualDscp(value))
            continue;
        bool fitsTheNodes = predicted.fabric().technology == Technology::InfiniBand;
        forEachRoceNic(predicted, [&](const Rank&, const Nic&, const Qos* qos) {
            fitsTheNodes |= qos && isLossless(*qos, *value);
        });
        if (!fitsTheNodes)
            reporter.add({
                .message = fmt::format("{} is {}, which looks like a DSCP but gives DSCP {}", quote(setting->name),
                                       *value, *value / 4),
                .where = spanOf(*setting),
                .effect = "traffic may miss the lossless queue, and be dropped under load",
                .fix = fixBySetting("the variable is the whole byte, four times the DSCP", setting->name,
                                    std::to_string(*value * 4)),
            });
    }
}

Fix fixToLosslessClass(const Qos& qos) {
    if (qos.trust == "pcp")
        return fixBySetting("use a priority with PFC", "NCCL_IB_SL", std::to_string(qos.pfcPriorities->front()));
    return fixBySetting("confirm with the network team a class that has PFC", "NCCL_IB_TC",
                        std::to_string(losslessClassOf(qos)));
}

void checkTrafficClassWithoutPfc(const PredictedJob& predicted, Reporter& reporter) {
    constexpr const char* qosNotSeen = "the ports' QoS settings were not seen; `mlnx_qos -i INTERFACE` shows them";
    forEachRoceNic(predicted, [&](const Rank& rank, const Nic& nic, const Qos* qos) {
        const View& view = rank.view;
        if (!qos || !qos->pfcPriorities || !qos->trust)
            return reporter.unchecked(qosNotSeen, &rank);
        if (qos->pfcPriorities->empty() || view.isComputed("NCCL_IB_TC") || view.isComputed("NCCL_IB_SL"))
            return;
        const auto asked = std::max<std::int64_t>(view.integer("NCCL_IB_TC").value_or(0), 0);
        const bool isForced = nic.port->trafficClass > 0;
        const auto trafficClass = isForced ? *nic.port->trafficClass : asked;
        const auto priority =
            priorityOf(*qos, trafficClass, std::max<std::int64_t>(view.integer("NCCL_IB_SL").value_or(0), 0));
        if (!priority)
            return reporter.unchecked(qosNotSeen, &rank);
        if (contains(*qos->pfcPriorities, *priority) || (!isForced && isUsualDscp(asked)))
            return;
        const bool byLevel = qos->trust == "pcp";
        reporter.add({.message = byLevel
                                     ? fmt::format("traffic lands on priority {}, which has no PFC", *priority)
                                     : fmt::format("traffic class {} (DSCP {}) lands on priority {}, which has no PFC",
                                                   trafficClass, trafficClass / 4, *priority),
                      .where = spanOf(view, byLevel ? "NCCL_IB_SL" : "NCCL_IB_TC"),
                      .devices = {nic.name},
                      .effect = "packets may be dropped under load, which shows as stalls and completion error 12",
                      .fix = isForced ? Fix{"change the class that is forced on the port"} : fixToLosslessClass(*qos)},
                     rank, fmt::format("PFC is on for priority {}", fmt::join(*qos->pfcPriorities, ", ")));
    });
}

std::string qosSummary(const Qos& qos) {
    const auto priorities = [](const SeenList<int>& list) {
        return !list ? "unknown" : list->empty() ? "none" : fmt::format("{}", fmt::join(*list, ","));
    };
    return fmt::format("trust {}, PFC on {}, ECN on {}", printable(qos.trust.value_or("unknown")),
                       priorities(qos.pfcPriorities), priorities(qos.ecnPriorities));
}

void checkQosDiffers(const PredictedJob& predicted, Reporter& reporter) {
    struct Kind {
        const Qos* qos;
        std::optional<int> forcedClass;
        std::size_t ports = 0;

        // Only what was seen on both sides can differ.
        bool differsFrom(const Qos& other, std::optional<int> otherClass) const {
            const auto differ = [](const auto& a, const auto& b) { return a && b && a != b; };
            return differ(qos->trust, other.trust) || differ(qos->dscpPriority, other.dscpPriority) ||
                   differ(qos->pfcPriorities, other.pfcPriorities) || differ(qos->ecnPriorities, other.ecnPriorities) ||
                   differ(forcedClass, otherClass);
        }
    };
    std::vector<Kind> kinds;
    forEachRoceNic(predicted, [&](const Rank&, const Nic& nic, const Qos* qos) {
        if (!qos || nic.role != Role::Compute)
            return;
        const auto same = std::ranges::find_if(
            kinds, [&](const Kind& kind) { return !kind.differsFrom(*qos, nic.port->trafficClass); });
        ++(same != kinds.end() ? *same : kinds.emplace_back(Kind{qos, nic.port->trafficClass})).ports;
    });
    if (kinds.size() < 2)
        return;
    const Kind& usual = *std::ranges::max_element(kinds, {}, &Kind::ports);
    forEachRoceNic(predicted, [&](const Rank& rank, const Nic& nic, const Qos* qos) {
        if (!qos || nic.role != Role::Compute || !usual.differsFrom(*qos, nic.port->trafficClass))
            return;
        const std::string summary = qosSummary(*qos);
        reporter.add(
            {.message = "some rails differ from the others in their QoS settings",
             .devices = {nic.name},
             .evidence = {"elsewhere: " + qosSummary(*usual.qos)},
             .effect = "the same traffic class gets different treatment on them, and may be dropped",
             .fix = Fix{"apply the same QoS settings to every rail"}},
            rank,
            fmt::format("{} has {}", quote(nic.label),
                        summary != qosSummary(*usual.qos) ? summary : "another DSCP map or forced traffic class"));
    });
}

} // namespace

bool isLossless(const Qos& qos, std::int64_t trafficClass) {
    const auto priority = priorityOf(qos, trafficClass, 0);
    return priority && contains(items(qos.pfcPriorities), *priority);
}

int losslessClassOf(const Qos& qos) {
    int chosen = 26 * 4; // the usual DSCP of RoCE
    for (int dscp = 0; dscp < 64 && !isLossless(qos, chosen); ++dscp)
        chosen = dscp * 4;
    return chosen;
}

const Rule rules::trafficClassIsDscp{
    .text = {"traffic-class-is-dscp", "A DSCP is written where the traffic class belongs",
             "NCCL_IB_TC is the whole traffic-class byte, whose upper six bits are the DSCP. When the network team "
             "says DSCP 26, the value is 104, or 106 with the ECN bit.",
             "export NCCL_IB_TC=26", "export NCCL_IB_TC=106"},
    .onJob = {checkTrafficClassIsDscp, Needs::Job, Scope::OnFabric, Library::Nccl}};

const Rule rules::trafficClassWithoutPfc{
    .text = {"traffic-class-without-pfc", "The traffic class lands on a priority without PFC, while another has it",
             "The adapter maps each DSCP to one of eight priorities, and only those with priority flow control are "
             "lossless. NCCL's default class is 0. Weft sees the adapters' side only; the switches must agree.",
             "export NCCL_IB_TC=0", "export NCCL_IB_TC=106", "roce"},
    .onJob = {checkTrafficClassWithoutPfc, Needs::JobAndNodes, Scope::OnFabric, Library::Nccl},
    .leadsTo = {&completionError}};

const Rule rules::qosDiffers{.text = {"qos-differs",
                                      "Rails differ in trust mode, DSCP map, PFC, ECN or forced traffic class",
                                      "These settings do not survive a reboot or a driver restart unless a service "
                                      "applies them again, so one node is easily left behind."},
                             .onJob = {checkQosDiffers, Needs::Nodes, Scope::OnFabric}};

} // namespace weft
