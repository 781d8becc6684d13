#include "rules/Checks.h"

#include "catalog/UcxVariables.h"
#include "predict/nccl/Plugin.h"
#include "predict/ucx/UcxPredictor.h"
#include "rules/network/UcxFindings.h"

#include <fmt/format.h>

namespace weft {
namespace {

class UcxJudge {
public:
    UcxJudge(const PredictedJob& predicted, Reporter& reporter)
        : m_predicted(predicted), m_reporter(reporter), m_cargo(ucxCargoOf(predicted.traffic())) {
        for (const Rank& rank : predicted.ranks())
            m_nodes.push_back(&rank.node());
        if (m_nodes.empty())
            m_nodes.push_back(predicted.environments().front().node);
    }

    void judge(std::size_t place, const View& view, const Rank* rank) {
        const bool isMeant = isSetUpForUcx(view);
        if (!isMeant && m_cargo.load == UcxLoad::Nothing)
            return;
        const UcxChoices choices = predictorOf(newestKnownUcx()).on(place, *view.node);
        const bool isDoubted = choices.network.outcome == Outcome::Unknown || choices.start.outcome == Outcome::Unknown;
        if (isDoubted && (isMeant || m_cargo.load >= UcxLoad::MpiData) && !m_cargo.staysOnNode)
            m_reporter.unchecked(rank ? "what UCX chooses: " + choices.network.reason : whyNodesAreNeeded, rank);
        for (Finding finding : choices.isReleaseAssumed ? findingsOfAnyRelease(place, view, choices)
                                                        : ucxFindings(choices, m_cargo, view, m_predicted)) {
            // Nothing says that this job loads the UCX that the node happens to have.
            if (!isMeant && m_cargo.load == UcxLoad::Perhaps)
                finding.severity = std::min(finding.severity, Severity::Warning);
            if (m_cargo.isAssumed && m_cargo.load == UcxLoad::GpuMemory)
                Stakes{Severity::Warning, ifCacheIsSent}.limit(finding);
            if (!rank)
                m_reporter.add(finding);
            else if (!finding.variable.empty() || finding.where || !m_reporter.hasError(*rank))
                m_reporter.add(std::move(finding), *rank);
        }
    }

private:
    UcxPredictor& predictorOf(Version release) {
        return m_predictors.try_emplace(release, m_predicted.job(), m_nodes, release).first->second;
    }

    // Only the first of alike nodes is tried with every release.
    const std::vector<Finding>& findingsOfAnyRelease(std::size_t place, const View& view, const UcxChoices& newest) {
        std::string likeness =
            fmt::format("{} {} {} {} {}", fmt::ptr(view.environment.get()), newest.network.reason,
                        items(view.node->routes).size(), items(view.node->netdevs).size(), newest.isPeersFault);
        for (const UcxFlaw& flaw : newest.flaws)
            likeness += flaw.what + join(flaw.devices, ",");
        for (const UcxPort& port : newest.ports)
            likeness += fmt::format(" {}:{}:{}", port.hca->name, port.gidIndex.value, port.reaches);
        const auto [known, isNew] = m_ofAnyRelease.try_emplace(std::move(likeness));
        if (isNew) {
            std::vector<std::vector<Finding>> byRelease;
            for (const Version release : knownUcxReleases())
                byRelease.push_back(
                    ucxFindings(predictorOf(release).on(place, *view.node), m_cargo, view, m_predicted));
            known->second = ucxFindingsOfAnyRelease(byRelease);
        }
        return known->second;
    }

    const PredictedJob& m_predicted;
    Reporter& m_reporter;
    UcxCargo m_cargo;
    std::vector<const Node*> m_nodes;
    std::map<Version, UcxPredictor> m_predictors; // by the release that they assume
    std::map<std::string, std::vector<Finding>> m_ofAnyRelease;
};

// It reports for all the rules of this file.
void checkUcx(const PredictedJob& predicted, Reporter& reporter) {
    UcxJudge judge(predicted, reporter);
    if (!predicted.hasNodes() && mayUseUcx(predicted.environments().front()))
        judge.judge(0, predicted.environments().front(), nullptr);
    const bool carriesData = ucxCargoOf(predicted.traffic()).load >= UcxLoad::MpiData;
    for (std::size_t place = 0; const Rank& rank : predicted.ranks()) {
        if (mayUseUcx(rank.view) || (carriesData && !needsLibfabric(rank.node())))
            judge.judge(place, rank.view, &rank);
        ++place;
    }
}

} // namespace

const Rule rules::ucxDeviceNoMatch{
    .text =
        {"ucx-device-no-match", "UCX_NET_DEVICES names a device that UCX will not find",
         "UCX takes exact names: `device:port` for RDMA and the interface's name for TCP. It has no prefixes and no "
         "`=`, so a value of NCCL_IB_HCA cannot be copied across. A device without its port, and `^`, work only from "
         "UCX "
         "1.21. It leaves out a port that is not active, and an interface without an address.",
         "export UCX_NET_DEVICES=eth0", "export UCX_NET_DEVICES=mlx5_0:1", "roce"},
    .onJob = {checkUcx},
    .onLog = {Stage::Faults, logs::checkUcxDevices},
    .leadsTo = {&ucxTlsInvalid, &ucxUnreachable}};

const Rule rules::ucxTlsInvalid{
    .text = {"ucx-tls-invalid", "UCX_TLS names an unknown transport, or a set that cannot work",
             "There is no `roce`, `rdma` or `verbs` transport. TCP runs only on the interfaces in UCX_NET_DEVICES and "
             "the RDMA transports only on its ports, so the two lists must fit each other, and the cards. RC "
             "needs UD to set its connections up, and GPU memory needs `cuda_copy` or `rocm_copy`.",
             "export UCX_TLS=rc,gdr_copy", "export UCX_TLS=rc,cuda_copy,gdr_copy"},
    .onLog = {Stage::Faults, logs::checkUcxTransports},
    .leadsTo = {&ucxUnreachable}};

const Rule rules::ucxGidUnusable{
    .text = {"ucx-gid-unusable", "UCX drops a port for its GID, or takes a GID that reaches nobody",
             "UCX drops each port that lacks the entry in UCX_IB_GID_INDEX, on InfiniBand too, and then runs over TCP "
             "with no message. Left to itself it prefers RoCE v2 with IPv4. On rails with only IPv6, releases before "
             "1.21 take the link-local entry, which crosses no router.",
             "export UCX_IB_GID_INDEX=3", "export UCX_IB_GID_INDEX=auto", "infiniband"}};

const Rule rules::ucxNoRoute{
    .text = {"ucx-no-route", "UCX takes a RoCE peer to be out of reach",
             "From 1.19 UCX looks for a route to the peer through the port's interface, and 1.19 itself does not count "
             "default routes. With UCX_IB_ROCE_LOCAL_SUBNET it asks for a common subnet instead, which routed rails "
             "lack. A peer that fails the test is reached over TCP, or not at all."}};

const Rule rules::ucxOffRails{
    .text = {
        "ucx-off-rails", "UCX carries the job's data, and is kept off the rails",
        "`UCX_TLS=tcp` is right where MPI only starts the ranks and NCCL carries the data. Where UCX carries MPI's "
        "data, or GPU memory as under NIXL, it costs most of the bandwidth. Weft tells which from the job's program "
        "and variables; `--ucx-carries` says it outright.",
        "export UCX_TLS=tcp,cuda NIXL_LOG_LEVEL=WARN", "export UCX_TLS=rc,cuda NIXL_LOG_LEVEL=WARN", "infiniband"}};

} // namespace weft
