#pragma once

#include "predict/nccl/NameList.h"
#include "rules/Fixes.h"
#include "rules/Fold.h"
#include "rules/LoggedRun.h"

// What the topics' files share, above all between a rule's check of a job and its check of a log.
namespace weft {

constexpr const char* silentTcp = "a small fraction of the fabric's bandwidth, with no error to say so";
constexpr const char* stagedData =
    "data is staged through host memory, at a fraction of the bandwidth and with no warning";

// A log shows every variable that is read in init, and names the network that a plugin gave.
enum class Agreement : std::uint8_t { ReadInInit, ReadLater, InJobOnly, InLogOnly };
constexpr std::pair<const char*, Agreement> variablesToAgreeOn[] = {
    {"NCCL_ALGO", Agreement::ReadInInit},
    {"NCCL_PROTO", Agreement::ReadInInit},
    {"NCCL_BUFFSIZE", Agreement::ReadInInit},
    {"NCCL_NTHREADS", Agreement::ReadInInit},
    {"NCCL_MIN_NCHANNELS", Agreement::ReadInInit},
    {"NCCL_MAX_NCHANNELS", Agreement::ReadInInit},
    {"NCCL_MIN_CTAS", Agreement::ReadInInit},
    {"NCCL_MAX_CTAS", Agreement::ReadInInit},
    {"NCCL_P2P_NET_CHUNKSIZE", Agreement::ReadLater},
    {"NCCL_IB_QPS_PER_CONNECTION", Agreement::ReadLater},
    {"NCCL_TUNER_PLUGIN", Agreement::ReadLater},
    {"NCCL_NET_PLUGIN", Agreement::InJobOnly},
    {"NCCL_COLLNET_ENABLE", Agreement::InLogOnly}};

// The devices that an entry takes only because it is a prefix, though it is another device's whole name.
Names matchedOnlyByPrefix(const NameList& list, const Names& devices);

// Evidence for an interface that was not found.
std::string addressedInterfacesOn(const Rank& rank);

// Whether the adapter puts this traffic class on a priority with PFC.
bool isLossless(const Qos& qos, std::int64_t trafficClass);
int losslessClassOf(const Qos& qos);

// `work` is for someone at the rack. Nobody can do that to a cloud's machine.
Fix handsOnFix(const Rank& rank, std::string work);

// As findings of the rule whose turn it is.
void reportWiringFaults(const PredictedJob& predicted, Reporter& reporter,
                        std::initializer_list<WiringFault::Kind> kinds);

// The checks of a log whose rules are defined in another file.
namespace logs {
using Check = void(LoggedRun&);
Check checkTests, checkPlainFaults, checkUcxDevices, checkUcxTransports, checkUcxNames, checkUnknownWarnings,
    checkFallback, checkNetworkMissing, checkNetworksAgree, checkGpuDirect, checkSharp, checkOvermatch, checkLinkLayers,
    checkRates, checkMtus, checkFixedGids, checkMissingPorts, checkIdleEntries, checkValues, checkAgreement,
    checkForwarding, checkNoInterface, checkVirtualInterfaces, checkBootstrapAddresses, checkConnections, checkGloo,
    checkGids;
} // namespace logs

} // namespace weft
