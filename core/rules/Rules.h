#pragma once

#include "fabric/Wiring.h"
#include "rules/Rule.h"

#include <span>

namespace weft {

// Each is defined in the folder of its topic, and listed in Rules.cpp.
namespace rules {
extern const Rule unknownVariable, variableNotInVersion, suppressionUnused, inputNotUnderstood, scriptRefused,
    profileDeparture, valueInvalid, retriesTooFew, valueOutOfRange, algorithmTooNarrow, protocolUnsafe, channelsTooFew,
    tuningForced, debugLeftOn, debugHidesNetwork, variableNotExported, valueNotString, valueNotExpanded, carriageReturn,
    libraryPathReplaced, imageMismatch, envDiffersAcrossRanks, hcaNoMatch, hcaPrefixOvermatch, hcaNotARail,
    hcaRailUnused, hcaPortDown, hcaMixedLinkLayer, hcaRateMismatch, mtuMismatch, railMissing, gidEmpty, gidNotRoutable,
    gidDiffersAcrossNodes, gidIndexInPod, needsNewerNccl, ifnameNoMatch, ifnameVirtual, ifnameOnFabric,
    bootstrapUnreachable, addressDuplicate, ifnameManagement, ifnamePublic, subnetOverlap, rendezvousLoopback,
    nodeCountMismatch, glooLoopback, glooNoMatch, ucxDeviceNoMatch, ucxTlsInvalid, trafficClassIsDscp,
    trafficClassWithoutPfc, qosDiffers, p2pDisabled, shmDisabled, gdrOff, acsEnabled, rdmaResourceMissing, memlockLow,
    shmTooSmall, pcieLinkDegraded, firmwareMismatch, portErrors, bondLegDown, gpuMissing, nvlinkMissing,
    nvlinkFabricNotJoined, serviceNotRunning, imexChannelMissing, settingHarmsMachine, railsBelowRate, railsSwapped,
    railUnreachable, cableMissing, ringUnrouted, rdmaDisabled, pluginMissing, providerMismatch, sharpUnavailable,
    verbsLibraryMissing, socketFallback, pluginMismatch, startFails, versionMismatch, nvlinkUnused, initStuck, linkFlap,
    fabricEvent, rdmaCoreTooOld, qpConnectFailed, completionError, predictionDiffers, logTooQuiet, unexplainedWarning,
    adapterFailed, applicationError, cudaError, foreignConnection, gpuShared, hostAdvice, jobFailed, logNotFromNccl,
    memoryRegistrationFailed, nvlinkSetupFailed, outOfMemory, peerLost, ranksAlone, ranksDisagree, shmVanished,
    ucxUnreachable, bandwidthLow, bandwidthTcpSpeed, bandwidthNoP2p, bandwidthUneven, bandwidthErratic, testFailed,
    testDataWrong, testIncomplete;
extern const Rule cableMisplaced, cableAbsent, switchLinkDegraded, switchUplinksUneven, switchMtuTooSmall,
    switchPfcMismatch;
extern const Rule ucxOpenFailed, ucxConnectFailed, ucxLacksGpuSupport;
extern const Rule libraryDeviceNoMatch, libraryOffRails, libraryGidUnusable, libraryClassDiffers, libraryIfnameUnusable,
    libraryTransportWrong, libraryDriverMissing, ownAddressUnreachable;
extern const Rule ucxGidUnusable, ucxNoRoute, ucxOffRails;
extern const Rule serverStartedPerGpu, mpiRanksApart;
extern const Rule gpuFault, nvlinkFault, rankLagging, nodeInBadRuns, preflightStopped;
extern const Rule gidHiddenFromPod, ncclKnownBug, ncclDiagnostic;
extern const Rule ncclOlderThanGpus, stackTooSmall, nameNotResolved, systemError, topologyFailed, ncclInternalError;
extern const Rule startUpCrash, hangReported, libraryFailed, measuredBroken, measuredSlow;
} // namespace rules

// Findings that are equal in severity and place are shown in this order.
std::span<const Rule* const> allRules();
const Rule* findRule(std::string_view id);
// Of the rule that reports such a fault.
std::string_view ruleIdOf(WiringFault::Kind kind);
// Sorted by id.
std::vector<RuleText> ruleReference();

bool isAnyOf(const Finding& finding, std::initializer_list<const Rule*> some);
// Whether it comes from a test's table, and not from the lines around it.
bool isOfTestTable(const Finding& finding);
bool isOfBandwidth(const Finding& finding);
// Whether it is mended between switches, though it names the nodes below them.
bool isOfSwitches(const Finding& finding);

} // namespace weft
