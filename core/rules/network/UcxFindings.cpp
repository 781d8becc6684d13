#include "rules/network/UcxFindings.h"

#include "catalog/UcxVariables.h"
#include "predict/ucx/UcxSettings.h"
#include "rules/Checks.h"

#include <fmt/format.h>

namespace weft {
namespace {

Finding findingOfFlaw(const UcxFlaw& flaw, const View& view) {
    using namespace rules;
    constexpr const Rule* byKind[] = {&valueInvalid, &ucxDeviceNoMatch, &ucxTlsInvalid, &ucxGidUnusable, &ucxNoRoute};
    Finding finding{.rule = byKind[static_cast<std::size_t>(flaw.kind)]->id(),
                    .message = flaw.what,
                    .where = spanOf(view, flaw.variable),
                    .effect = flaw.effect,
                    .fix = flaw.fix,
                    .variable = flaw.variable};
    if (!flaw.devices.empty())
        finding.evidence = {"on " + quotedList(flaw.devices)};
    return finding;
}

Finding findingOfFailure(const UcxChoices& choices, const UcxCargo& cargo, const View& view,
                         const PredictedJob& predicted) {
    Finding finding = findingOfFlaw(*choices.cause, view);
    const bool stops = choices.start.fails();
    const bool isSure =
        cargo.load != UcxLoad::Nothing && !choices.cause->isAssumed && (stops || predicted.isMultiNode());
    finding.severity = isSure ? Severity::Error : Severity::Warning;
    finding.effect = stops ? "UCX does not start" : "UCX cannot connect to another node";
    if (choices.cause->isAssumed)
        finding.effect = "if they lack it, " + finding.effect;
    if (cargo.load == UcxLoad::Nothing)
        finding.effect += ", should anything in the job load it";
    if (!stops && cargo.staysOnNode) {
        finding.severity = Severity::Note;
        finding.effect = "none while the job stays on one node";
    }
    return finding;
}

std::optional<Finding> findingOfTcp(const UcxFlaw& cause, const UcxCargo& cargo, const View& view) {
    if (cause.isAsked && cargo.load < UcxLoad::MpiData)
        return std::nullopt;
    Finding finding = findingOfFlaw(cause, view);
    if (cause.isAsked)
        finding.rule = rules::ucxOffRails.id();
    finding.severity = cargo.load < UcxLoad::Perhaps ? Severity::Note
                       : cargo.load == UcxLoad::Perhaps || (cause.isAsked && cargo.load == UcxLoad::MpiData)
                           ? Severity::Warning
                           : Severity::Error;
    finding.effect = cargo.load < UcxLoad::Perhaps
                         ? "UCX falls to TCP, which is enough while it carries no more than the start-up"
                         : fmt::format("what UCX carries goes over TCP, at {}", silentTcp);
    if (cargo.load != UcxLoad::Perhaps)
        finding.evidence.push_back(fmt::format("UCX carries {}: {}", describe(cargo.load), cargo.reason));
    return finding;
}

std::optional<Finding> findingOfGpuMemory(const UcxChoices& choices, const UcxCargo& cargo, const View& view) {
    const std::string* list = view.text(ucxTransportsVariable);
    if (!list || choices.missingCopier.empty() || choices.start.fails())
        return std::nullopt;
    const bool excludes = list->starts_with('^');
    const auto names = split(*list, ',');
    const bool meansTo = !excludes && (contains(names, "gdr_copy") || contains(names, "cuda_ipc"));
    if (!meansTo && cargo.load != UcxLoad::GpuMemory)
        return std::nullopt;
    const std::string& copier = choices.missingCopier;
    return Finding{.rule = rules::ucxTlsInvalid.id(),
                   .severity = cargo.load == UcxLoad::GpuMemory ? Severity::Error : Severity::Warning,
                   .message = fmt::format("`UCX_TLS` {} {}", meansTo ? "has a CUDA transport without" : "leaves out",
                                          quote(copier)),
                   .where = spanOf(view, ucxTransportsVariable),
                   .effect = "UCX cannot handle GPU memory without it",
                   .fix = excludes ? Fix{"do not exclude it"}
                                   : fixBySetting("add it", ucxTransportsVariable, *list + "," + copier)};
}

std::optional<Finding> findingOfStaging(const UcxChoices& choices, const UcxCargo& cargo, const View& view) {
    const std::string* direct = view.text("UCX_IB_GPU_DIRECT_RDMA");
    if (cargo.load != UcxLoad::GpuMemory || choices.fails() || !direct ||
        !contains(Names{"n", "no", "off", "0"}, lower(*direct)))
        return std::nullopt;
    return Finding{.rule = rules::gdrOff.id(),
                   .message = "`UCX_IB_GPU_DIRECT_RDMA` turns GPUDirect RDMA off for UCX",
                   .where = spanOf(view, "UCX_IB_GPU_DIRECT_RDMA"),
                   .effect = stagedData,
                   .fix = fixByRemoving("UCX_IB_GPU_DIRECT_RDMA")};
}

Names railsOfUcx(const View& view, const PredictedJob& predicted) {
    Names labels;
    for (const Nic* rail :
         predicted.hasNodes() && view.hcas ? predicted.fabric().of(*view.node).rails() : std::vector<const Nic*>())
        if (rail->port)
            labels.push_back(UcxPort{rail->hca, rail->port}.label());
    return labels;
}

// The ports that carry the data, if none of them is a rail.
Names portsInsteadOf(const Names& rails, const UcxChoices& choices) {
    Names others;
    for (const UcxPort& port : choices.ports) {
        if (!choices.usesRdma() || rails.empty() || (port.reaches && contains(rails, port.label())))
            return {};
        if (port.reaches)
            others.push_back(port.label());
    }
    return others;
}

bool isOfSameFault(const Finding& one, const Finding& other) {
    return one.rule == other.rule && (one.variable == other.variable || one.rule != rules::valueInvalid);
}

// "1.13 to 1.20", "1.19", "1.13 to 1.18 and 1.22"
std::string releasesText(const std::vector<bool>& isAmong) {
    const auto releases = knownUcxReleases();
    Names runs;
    for (std::size_t first = 0, last = 0; first < isAmong.size(); first = ++last) {
        while (isAmong[first] && last + 1 < isAmong.size() && isAmong[last + 1])
            ++last;
        if (isAmong[first])
            runs.push_back(releases[first].text() + (last > first ? " to " + releases[last].text() : ""));
    }
    return join(runs, " and ");
}

} // namespace

std::vector<Finding> ucxFindings(const UcxChoices& choices, const UcxCargo& cargo, const View& view,
                                 const PredictedJob& predicted) {
    std::vector<Finding> findings;
    const auto add = [&findings](std::optional<Finding> finding) {
        if (finding)
            findings.push_back(std::move(*finding));
    };
    if (choices.cause && !choices.isPeersFault) {
        if (choices.fails())
            add(findingOfFailure(choices, cargo, view, predicted));
        else if (!cargo.staysOnNode)
            add(findingOfTcp(*choices.cause, cargo, view));
    }
    if (!findings.empty() && !choices.start.fails() && predicted.cacheMayTakeNvlink())
        Stakes{Severity::Warning, unlessCacheOnNvlink}.limit(findings.back());
    // A wrong name or value is worth a warning even where losing RDMA is not.
    if (!findings.empty() && !choices.cause->effect.empty() && !choices.cause->idlesPorts && !cargo.staysOnNode)
        findings.back().severity = std::max(findings.back().severity, Severity::Warning);
    const Names rails = railsOfUcx(view, predicted);
    const Names detour = portsInsteadOf(rails, choices);
    bool isDetourTold = false;
    for (const UcxFlaw& flaw : choices.flaws) {
        const auto isRail = [&rails](const std::string& port) { return contains(rails, port); };
        if (flaw.idlesPorts && (cargo.load < UcxLoad::Perhaps || cargo.staysOnNode ||
                                (!rails.empty() && std::ranges::none_of(flaw.devices, isRail))))
            continue;
        Finding& finding = findings.emplace_back(findingOfFlaw(flaw, view));
        const bool isOfWire = flaw.kind == UcxFlaw::Kind::Gid || flaw.kind == UcxFlaw::Kind::Route;
        if (cargo.staysOnNode ? isOfWire || flaw.kind == UcxFlaw::Kind::Devices
                              : isOfWire && cargo.load == UcxLoad::Nothing)
            finding.severity = Severity::Note;
        if (isOfWire && !flaw.idlesPorts && !detour.empty() && finding.severity != Severity::Note) {
            finding.severity = Severity::Error; // UCX prefers the rails, on which nothing arrives
            isDetourTold = true;
        } else if (flaw.idlesPorts && !detour.empty()) {
            finding.severity = cargo.load >= UcxLoad::MpiData ? Severity::Error : Severity::Warning;
            finding.effect = fmt::format("UCX leaves the rails for {}, with no message", quotedList(detour));
            isDetourTold = true;
        }
    }
    if (!detour.empty() && !isDetourTold && cargo.load >= UcxLoad::MpiData && !cargo.staysOnNode)
        findings.push_back(
            {.rule = rules::ucxOffRails.id(),
             .message = fmt::format("UCX reaches its peers only through {}, and through no rail", quotedList(detour)),
             .where = spanOf(view, ucxDevicesVariable),
             .effect = "its data shares the storage or front-end network, at that network's speed",
             .fix = fixBySetting("name the rails", ucxDevicesVariable, join(rails, ","))});
    add(findingOfGpuMemory(choices, cargo, view));
    add(findingOfStaging(choices, cargo, view));
    return findings;
}

std::vector<Finding> ucxFindingsOfAnyRelease(const std::vector<std::vector<Finding>>& byRelease) {
    Severity leastHarm = Severity::Error;
    for (const auto& findings : byRelease)
        leastHarm = std::min(leastHarm, findings.empty()
                                            ? Severity::Note
                                            : std::ranges::max_element(findings, {}, &Finding::severity)->severity);
    std::vector<Finding> merged;
    for (auto findings = byRelease.rbegin(); findings != byRelease.rend(); ++findings) {
        const std::size_t ofLaterReleases = merged.size();
        const bool isNewest = findings == byRelease.rbegin();
        for (Finding finding : *findings) {
            const auto isSame = [&finding](const Finding& other) { return isOfSameFault(finding, other); };
            if (std::ranges::any_of(std::span(merged).first(ofLaterReleases), isSame) ||
                (!isNewest && (finding.severity == Severity::Note || leastHarm == Severity::Error)))
                continue;
            std::vector<bool> hasIt;
            for (const auto& each : byRelease)
                hasIt.push_back(std::ranges::any_of(each, isSame));
            const bool isEverywhere = std::ranges::count(hasIt, false) == 0;
            const Severity sure =
                isEverywhere || (isNewest && leastHarm == Severity::Error) ? leastHarm : Severity::Note;
            if (sure < finding.severity && !isEverywhere)
                finding.effect = fmt::format("with UCX {}: {}; give the job's version with `--ucx`",
                                             releasesText(hasIt), finding.effect);
            finding.severity = std::min(finding.severity, sure);
            merged.push_back(std::move(finding));
        }
    }
    return merged;
}

} // namespace weft
