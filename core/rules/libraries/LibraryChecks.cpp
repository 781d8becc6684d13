#include "rules/libraries/LibraryChecks.h"

#include <fmt/format.h>

namespace weft {

LibraryCase::LibraryCase(const LibrarySpec& spec, const View& own, const PredictedJob& job, Reporter& reporter)
    : use(spec, own, job.traffic()), name(spec.name), view(own), predicted(job), lists(deviceListsOf(use, own)),
      m_reporter(reporter) {}

bool LibraryCase::isAtStake(Scope scope) const {
    const bool leavesNode = use.flow ? use.flow->crossesNodes != false : !predicted.isSingleNode();
    return scope == Scope::AnyJob ||
           (leavesNode && (scope == Scope::BetweenNodes || !use.flow || !use.flow->staysOnNvlink));
}

void LibraryCase::report(Finding finding, Scope scope, const Rank* rank, const std::string& seen) const {
    // Any PyTorch job may open a Gloo group, so nothing softens a loopback that is asked for outright.
    const bool isFirm = finding.rule == rules::glooLoopback;
    if (!isAtStake(scope)) {
        if (!finding.where)
            return;
        finding.severity = Severity::Note;
        finding.effect = isAtStake(Scope::BetweenNodes) ? "none while the job stays in one NVLink domain"
                                                        : "none while the job stays on one node";
    } else if ((!use.flow || use.flow->isAssumed) && !isFirm) {
        finding.severity = finding.severity == Severity::Error ? Severity::Warning : Severity::Note;
        finding.effect = fmt::format("if the job uses {}, {}", name, finding.effect);
    }
    if (rank)
        m_reporter.add(std::move(finding), *rank, seen);
    else
        m_reporter.add(finding);
}

void LibraryCase::unchecked(const std::string& reason, Scope scope, const Rank* rank) const {
    if (isAtStake(scope))
        m_reporter.unchecked(rank ? fmt::format("for {}, {}", name, reason) : whyNodesAreNeeded, rank);
}

std::string LibraryCase::devicePrefix() const {
    const std::string& variable = use.spec.prefixVariable;
    if (const std::string* prefix = view.text(variable))
        return *prefix;
    return use.defaultsCount && !view.variable(variable) ? use.spec.defaultPrefix : "";
}

std::optional<std::vector<const Nic*>> LibraryCase::portsOn(const Rank& rank) const {
    const auto isUnread = [](const DeviceList& list) { return !list.doubt.empty() || list.isMalformed; };
    if (!rank.view.hcas || std::ranges::any_of(lists, isUnread))
        return std::nullopt;
    std::vector<const Nic*> ports;
    for (const Nic& nic : rank.nics->nics) {
        const auto admits = [&nic](const DeviceList& list) { return list.names.admits(nic.name, nic.port->number); };
        const bool isMeant = !use.spec.devices.empty() || nic.role == Role::Compute;
        if (nic.port && nic.isUp() != false && isMeant && !isManagementSubDevice(rank.node(), *nic.hca) &&
            std::ranges::all_of(lists, admits))
            ports.push_back(&nic);
    }
    return ports;
}

void forEachLibrary(const PredictedJob& predicted, Reporter& reporter, void (*check)(const LibraryCase&)) {
    for (const View& view : predicted.environments()) {
        for (const LibrarySpec& spec : librarySpecs()) {
            LibraryCase library(spec, view, predicted, reporter);
            if (!library.use.flow && !library.use.isNamed)
                continue;
            for (const Rank& rank : predicted.ranks())
                if (rank.view.environment == view.environment)
                    library.ranks.push_back(&rank);
            check(library);
        }
    }
}

} // namespace weft
