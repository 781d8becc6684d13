#include "rules/Checks.h"

#include "catalog/Catalog.h"
#include "predict/nccl/NameList.h"

#include <fmt/format.h>

namespace weft {
namespace {

// A value as NCCL understands it, with the default for one that is unset.
std::string meaningOfValue(const std::string& name, const std::string* text) {
    const Variable* variable = findVariable(name);
    std::string value = text ? *text : variable ? variable->defaultValue : "";
    if (!variable || value.empty() || value == "auto")
        return value;
    if (name.ends_with("_LEVEL") && variable->type == Variable::Type::Enum && parseNumber(value) >= 0)
        return std::array{"LOC", "PIX", "PXB", "PHB", "SYS"}.at(
            static_cast<std::size_t>(std::min(*parseNumber(value), 4)));
    if (name == "NCCL_IB_TC") // the driver passes on only the DSCP bits
        return std::to_string(std::max<std::int64_t>(integerAsNcclReads(value).value_or(0), 0) / 4);
    if (variable->type == Variable::Type::Int || variable->type == Variable::Type::Bool)
        return std::to_string(integerAsNcclReads(value).value_or(0));
    if (name == "NCCL_NET" && contains(Names{"ofi", "aws libfabric"}, lower(value)))
        return "libfabric";
    if (hasText(variable->note, "any case") || name == "NCCL_NET_PLUGIN")
        value = lower(value);
    Names words;
    for (const auto word : split(value, ','))
        words.emplace_back(word);
    sortUnique(words);
    return join(words, ",");
}

// Without nodes: each list takes every name that the other spells out, or one that it starts.
bool listsAgree(const std::string* ours, const std::string* theirs) {
    if (!ours || !theirs)
        return ours == theirs;
    const NameList a = NameList::parse(*ours, 64);
    const NameList b = NameList::parse(*theirs, 64);
    const auto covers = [](const NameList& list, const NameList& other) {
        return std::ranges::all_of(other.entries, [&](const NameList::Entry& theirEntry) {
            return std::ranges::any_of(list.entries, [&](const NameList::Entry& entry) {
                return list.matches(entry, theirEntry.name) || other.matches(theirEntry, entry.name);
            });
        });
    };
    return a.excludes == b.excludes && covers(a, b) && covers(b, a);
}

bool choicesAgree(const std::string& name, const Choices& ours, const Choices& theirs) {
    if (name == "NCCL_SOCKET_IFNAME")
        return ours.bootstrap.value == theirs.bootstrap.value;
    if (name == "NCCL_IB_HCA")
        return std::ranges::equal(ours.ports, theirs.ports, {}, &PortChoice::port, &PortChoice::port);
    return std::ranges::all_of(theirs.ports, [&](const PortChoice& wanted) {
        const auto same = std::ranges::find(ours.ports, wanted.port, &PortChoice::port);
        return same == ours.ports.end() || same->gidIndex.value == wanted.gidIndex.value;
    });
}

// Whether the prediction shows what this variable does on this rank.
bool predictionDecides(const std::string& name, const Rank& rank) {
    const Choices& choices = rank.choices;
    if (name == "NCCL_SOCKET_IFNAME")
        return choices.bootstrap.outcome != Outcome::Unknown;
    if (name == "NCCL_IB_HCA")
        return choices.portsKnown;
    return (name == "NCCL_IB_GID_INDEX" || name == "NCCL_IB_ADDR_FAMILY" || name == "NCCL_IB_ADDR_RANGE") &&
           !choices.ports.empty() &&
           std::ranges::all_of(choices.ports, [](const PortChoice& port) { return port.gidIndex.chosen(); });
}

bool departs(const Setting& wanted, const View& ours, const View& theirs) {
    const std::string* text = ours.text(wanted.name);
    if (wanted.operation == Operation::Unset)
        return text != nullptr;
    if (wanted.operation != Operation::Set)
        return !text || !wanted.value || !contains(split(*text, ':'), *wanted.value);
    if (wanted.name == "NCCL_IB_HCA" || wanted.name == "NCCL_SOCKET_IFNAME")
        return !listsAgree(text, theirs.text(wanted.name));
    return meaningOfValue(wanted.name, text) != meaningOfValue(wanted.name, theirs.text(wanted.name));
}

Finding departureFinding(const Setting& wanted, const View& ours, const std::string& profileName) {
    const std::string* text = ours.text(wanted.name);
    const std::string value = wanted.value.value_or("");
    const bool extends = wanted.operation == Operation::Prepend || wanted.operation == Operation::Append;
    // Leaving out a safeguard or a tuning value changes nothing about the path that traffic takes.
    const Names decisive{"NCCL_SOCKET_IFNAME",  "NCCL_IB_HCA",        "NCCL_IB_GID_INDEX",
                         "NCCL_IB_ADDR_FAMILY", "NCCL_IB_TC",         "NCCL_NET_PLUGIN",
                         "LD_LIBRARY_PATH",     "NCCL_NET_GDR_LEVEL", "NCCL_COLLNET_ENABLE"};
    return {
        .rule = rules::profileDeparture.id(),
        .severity = (text && wanted.name != "NCCL_DEBUG") || contains(decisive, wanted.name) ? Severity::Warning
                                                                                             : Severity::Note,
        .message = fmt::format("{} is {}, where the profile {} {}", quote(wanted.name), text ? quote(*text) : "not set",
                               quote(profileName),
                               wanted.operation == Operation::Unset ? "leaves it unset"
                                                                    : (extends ? "adds " : "has ") + quote(value)),
        .where = spanOf(ours, wanted.name),
        .evidence = wanted.reason.empty() ? Names{} : Names{wanted.reason},
        .fix = wanted.operation == Operation::Unset ? fixByRemoving(wanted.name)
               : extends ? Fix{"put " + quote(value) + " in front", {{Change::Kind::Prepend, wanted.name, value}}}
                         : fixBySetting("follow the profile", wanted.name, value),
    };
}

} // namespace

void judgeAgainst(const Job& job, const Job& profile, const std::string& profileName, const Cluster* cluster,
                  Verdict& verdict) {
    // The profile's settings, in the job's own container and on its nodes.
    Job reference = job;
    reference.settings = profile.settings;
    const PredictedJob ours(&job, cluster);
    const PredictedJob theirs(&reference, cluster);

    for (const Setting& wanted : profile.settings) {
        std::optional<Finding> finding;
        const auto compare = [&](const View& ourView, const View& theirView, std::optional<bool> agreesInEffect) {
            if (ourView.isComputed(wanted.name) ||
                (agreesInEffect ? *agreesInEffect : !departs(wanted, ourView, theirView)))
                return false;
            if (!finding)
                finding = departureFinding(wanted, ourView, profileName);
            return true;
        };
        if (wanted.operation == Operation::Source || (wanted.operation == Operation::Set && !wanted.value))
            continue;
        if (!ours.hasNodes())
            compare(ours.environments().front(), theirs.environments().front(), std::nullopt);
        for (std::size_t i = 0; i < ours.ranks().size(); ++i) {
            const Rank& our = ours.ranks()[i];
            const Rank& their = theirs.ranks()[i];
            // The profile's interface names are the host's, which say nothing about a container's.
            const bool namesHostInterface =
                !our.view.seesNodeNetwork && (wanted.name.ends_with("_IFNAME") || wanted.name == "UCX_NET_DEVICES");
            if (!wanted.nodes.admits(our.node().jobName()) || namesHostInterface)
                continue;
            const bool isDecided = predictionDecides(wanted.name, our) && predictionDecides(wanted.name, their);
            if (compare(our.view, their.view,
                        isDecided ? std::optional(choicesAgree(wanted.name, our.choices, their.choices))
                                  : std::nullopt))
                finding->nodes.push_back(our.node().name);
        }
        if (finding)
            verdict.findings.push_back(std::move(*finding));
    }
    sortFindings(verdict.findings);
}

} // namespace weft
