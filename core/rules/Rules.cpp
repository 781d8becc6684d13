#include "rules/Rules.h"

namespace weft {

std::span<const Rule* const> allRules() {
    using namespace rules;
    // clang-format off
    static constexpr const Rule* table[] = {
        &scriptRefused, &inputNotUnderstood,
        &unknownVariable, &variableNotInVersion, &suppressionUnused, &profileDeparture, &valueInvalid, &retriesTooFew,
        &valueOutOfRange, &algorithmTooNarrow, &protocolUnsafe, &channelsTooFew, &tuningForced, &debugLeftOn,
        &debugHidesNetwork, &variableNotExported, &valueNotString, &valueNotExpanded, &carriageReturn,
        &libraryPathReplaced, &imageMismatch, &envDiffersAcrossRanks, &hcaNoMatch, &hcaPrefixOvermatch, &hcaNotARail,
        &hcaRailUnused, &hcaPortDown, &hcaMixedLinkLayer, &hcaRateMismatch, &mtuMismatch, &railMissing,
        &gidHiddenFromPod, &gidEmpty,
        &gidNotRoutable, &gidDiffersAcrossNodes, &gidIndexInPod, &needsNewerNccl, &ifnameNoMatch, &ifnameVirtual,
        &ifnameOnFabric, &bootstrapUnreachable, &addressDuplicate, &ifnameManagement, &ifnamePublic, &subnetOverlap,
        &rendezvousLoopback, &nodeCountMismatch, &serverStartedPerGpu, &mpiRanksApart, &glooLoopback, &glooNoMatch,
        &trafficClassIsDscp, &trafficClassWithoutPfc, &qosDiffers, &p2pDisabled, &shmDisabled, &gdrOff, &acsEnabled,
        &rdmaResourceMissing, &memlockLow, &shmTooSmall, &pcieLinkDegraded, &firmwareMismatch, &portErrors,
        &bondLegDown, &measuredBroken, &measuredSlow, &gpuMissing, &nvlinkMissing, &nvlinkFabricNotJoined, &serviceNotRunning, &imexChannelMissing,
        &settingHarmsMachine, &railsBelowRate, &railsSwapped, &railUnreachable, &cableMissing, &ringUnrouted, &ucxDeviceNoMatch, &ucxTlsInvalid, &ucxGidUnusable, &ucxNoRoute, &ucxOffRails,
        &libraryTransportWrong, &libraryDeviceNoMatch, &libraryOffRails, &libraryGidUnusable, &libraryClassDiffers,
        &libraryIfnameUnusable, &libraryDriverMissing, &ownAddressUnreachable,
        &cableMisplaced, &cableAbsent, &switchLinkDegraded, &switchUplinksUneven, &switchMtuTooSmall, &switchPfcMismatch,
        &rdmaDisabled, &pluginMissing, &providerMismatch, &sharpUnavailable, &verbsLibraryMissing, &socketFallback,
        &pluginMismatch, &startFails, &versionMismatch, &nvlinkUnused, &initStuck,
        &startUpCrash, &linkFlap, &fabricEvent,
        &rdmaCoreTooOld, &qpConnectFailed, &completionError, &predictionDiffers, &logTooQuiet, &unexplainedWarning,
        &adapterFailed, &applicationError, &cudaError, &foreignConnection, &gpuShared, &hangReported,
        &hostAdvice, &libraryFailed, &rankLagging, &jobFailed, &gpuFault, &nvlinkFault, &preflightStopped,
        &nodeInBadRuns, &ncclKnownBug, &ncclDiagnostic,
        &logNotFromNccl, &memoryRegistrationFailed, &nvlinkSetupFailed, &outOfMemory, &peerLost, &ranksAlone,
        &ncclOlderThanGpus, &stackTooSmall, &nameNotResolved, &systemError, &topologyFailed, &ncclInternalError,
        &ucxOpenFailed, &ucxConnectFailed, &ucxLacksGpuSupport,
        &ranksDisagree, &shmVanished, &ucxUnreachable, &bandwidthLow, &bandwidthTcpSpeed, &bandwidthNoP2p,
        &bandwidthUneven, &bandwidthErratic, &testFailed, &testDataWrong, &testIncomplete};
    // clang-format on
    return table;
}

const Rule* findRule(std::string_view id) {
    static const auto byId = [] {
        std::map<std::string_view, const Rule*> all;
        for (const Rule* rule : allRules())
            all[rule->id()] = rule;
        return all;
    }();
    const auto found = byId.find(id);
    return found == byId.end() ? nullptr : found->second;
}

std::string_view ruleIdOf(WiringFault::Kind kind) {
    using namespace rules;
    constexpr const Rule* byKind[] = {&railsSwapped,      &cableMisplaced,     &cableMisplaced,
                                      &cableAbsent,       &switchLinkDegraded, &switchUplinksUneven,
                                      &switchMtuTooSmall, &switchPfcMismatch};
    return byKind[static_cast<std::size_t>(kind)]->id();
}

std::vector<RuleText> ruleReference() {
    std::vector<RuleText> texts;
    for (const Rule* rule : allRules())
        texts.push_back(rule->text);
    std::ranges::sort(texts, {}, &RuleText::id);
    return texts;
}

bool isAnyOf(const Finding& finding, std::initializer_list<const Rule*> some) {
    return std::ranges::any_of(some, [&](const Rule* rule) { return finding.rule == *rule; });
}

bool isOfTestTable(const Finding& finding) {
    return isOfBandwidth(finding) ||
           isAnyOf(finding, {&rules::testFailed, &rules::testDataWrong, &rules::testIncomplete});
}

bool isOfSwitches(const Finding& finding) {
    using namespace rules;
    return finding.devices.empty() && isAnyOf(finding, {&cableMisplaced, &switchLinkDegraded, &switchUplinksUneven});
}

bool isOfBandwidth(const Finding& finding) {
    using namespace rules;
    return isAnyOf(finding, {&bandwidthLow, &bandwidthTcpSpeed, &bandwidthNoP2p, &bandwidthUneven, &bandwidthErratic});
}

} // namespace weft
