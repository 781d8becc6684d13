#include "rules/libraries/LibraryChecks.h"

#include <fmt/format.h>

// The address that a server tells its peers to connect to.
namespace weft {
namespace {

class AddressJudge {
public:
    AddressJudge(const OwnAddress& address, const View& view, const PredictedJob& predicted, Reporter& reporter)
        : m_address(address), m_view(view), m_job(predicted.job()), m_predicted(predicted), m_reporter(reporter),
          m_hasOwnNetwork(m_job.container && m_job.container->attachment != Attachment::Host),
          m_isPod(m_job.container && m_job.container->runtime == Runtime::Pod) {}

    void judge() const {
        const auto harm = harmOfLoopback();
        const std::string* text = m_view.text(m_address.variable);
        if (!harm)
            return;
        if (m_view.isComputed(m_address.variable))
            return judgeComputed();
        if (!text || text->empty())
            return judgeDefault(*harm);
        if (meansOwnHost(*text))
            reportLocal(
                fmt::format("{} is {}, which its peers take for themselves", quote(m_address.variable), quote(*text)),
                *harm);
        else if (const auto address = Address::parse(*text))
            judgeFixed(*address, *harm);
    }

private:
    // Nothing where no peer is elsewhere. A lone server's may be on the same host.
    std::optional<Severity> harmOfLoopback() const {
        const auto servers = std::ranges::count_if(m_job.invocations, [](const Invocation& invocation) {
            return programOf(invocation) && programOf(invocation)->startsOwnWorkers;
        });
        std::optional<Severity> harm;
        for (const Flow& flow : m_predicted.traffic().flows) {
            const bool isCache = flow.payload == Payload::Cache;
            const bool isCutOff = isCache && m_hasOwnNetwork && servers == 1;
            if (!contains(m_address.flows, flow.library) || !(isCache || flow.library == Library::Nccl) ||
                (flow.crossesNodes == false && !isCutOff))
                continue;
            const bool spansNodes = flow.crossesNodes == true && (!isCache || m_job.nodeCount > 1 || !m_isPod);
            const Severity own = isCutOff || spansNodes ? Severity::Error
                                 : isCache && m_isPod   ? Severity::Warning
                                                        : Severity::Note;
            harm = std::max(harm.value_or(Severity::Note), flow.isAssumed ? std::min(own, Severity::Warning) : own);
        }
        return harm;
    }

    Fix fix() const {
        if (m_isPod)
            return {"take it from the Pod's `status.podIP`", {{Change::Kind::PodIp, m_address.variable}}};
        if (m_address.defaultValue.empty())
            return fixOfChanges("let each node take the address of its default route",
                                {{Change::Kind::Remove, m_address.variable}});
        return {fmt::format("on each node, set {} to that node's own address", quote(m_address.variable))};
    }

    void reportLocal(const std::string& message, Severity harm) const {
        const Span own = spanOf(m_view, m_address.variable);
        m_reporter.add({.severity = harm,
                        .message = message,
                        .where = own ? own : m_job.launch,
                        .effect = harm == Severity::Error
                                      ? fmt::format("no other {} can reach {}", m_isPod ? "Pod" : "node", m_address.of)
                                      : "it works only while its peers are on the same host",
                        .fix = fix(),
                        .variable = m_address.variable});
    }

    void judgeDefault(Severity harm) const {
        const SignReader signs = signsOfJob(m_view);
        if (!signs.has(m_address.defaultWhen) || signs.has(m_address.defaultUnless))
            return;
        const std::string message = fmt::format("{} is on {}, since {} is not set", m_address.of,
                                                quote(m_address.defaultValue), quote(m_address.variable));
        if (harm == Severity::Note || m_view.environment->unreadScripts.empty())
            reportLocal(message, harm);
        else
            m_reporter.unchecked(message + ", unless a file that Weft could not read sets it");
    }

    // A batch script works a value out once, on its own node, and srun hands that to every other.
    void judgeComputed() const {
        const auto isStep = [](const Invocation& one) { return one.program == "srun"; };
        const auto isOnSeveral = [&](const Invocation& step) {
            const auto count = step.option("nodes");
            return isStep(step) && !step.option("w nodelist r relative N1") && !(count && count->text == "1");
        };
        const auto& all = m_job.invocations;
        if (m_view.variable(m_address.variable)->origin->isInherited && m_job.nodeCount > 1 &&
            (std::ranges::any_of(all, isOnSeveral) || std::ranges::count_if(all, isStep) > 1))
            m_reporter.add({.message = fmt::format("{} is worked out once, and every node gets that value",
                                                   quote(m_address.variable)),
                            .where = spanOf(m_view, m_address.variable),
                            .effect = "where that is not its own address, the server cannot listen there or be reached",
                            .fix = Fix{"set it inside the task that `srun` starts"}});
    }

    // Whether a node has it; unknown unless all their addresses were seen.
    std::optional<bool> isOfSomeNode(const Address& address) const {
        bool sawAll = m_predicted.hasNodes();
        for (const Rank& rank : m_predicted.ranks()) {
            sawAll = sawAll && rank.node().netdevs && !rank.node().netdevsPartial;
            for (const Netdev& netdev : items(rank.node().netdevs)) {
                sawAll = sawAll && netdev.addresses;
                if (std::ranges::count(items(netdev.addresses), address, &Prefix::address) > 0)
                    return true;
            }
        }
        return sawAll ? std::optional(false) : std::nullopt;
    }

    void judgeFixed(const Address& address, Severity harm) const {
        const Setting* origin = m_view.variable(m_address.variable)->origin;
        const bool isOnEveryNode = m_job.scheduler != Scheduler::None && m_job.nodeCount > 1 &&
                                   harm == Severity::Error && origin && origin->nodes == NodeFilter();
        const char* flaw = m_isPod && m_hasOwnNetwork ? "though a Pod gets its address as it starts"
                           : isOnEveryNode            ? "on every node of the job"
                           : !m_hasOwnNetwork && isOfSomeNode(address) == false ? "which none of the nodes has"
                                                                                : nullptr;
        if (flaw)
            m_reporter.add({.message = fmt::format("{} is {}, {}", quote(m_address.variable), address.text(), flaw),
                            .where = spanOf(m_view, m_address.variable),
                            .effect = "where that is not its own address, the server cannot listen there or be reached",
                            .fix = fix()});
    }

    const OwnAddress& m_address;
    const View& m_view;
    const Job& m_job;
    const PredictedJob& m_predicted;
    Reporter& m_reporter;
    const bool m_hasOwnNetwork;
    const bool m_isPod;
};

void checkOwnAddresses(const PredictedJob& predicted, Reporter& reporter) {
    for (const View& view : predicted.environments())
        for (const OwnAddress& address : ownAddresses())
            AddressJudge(address, view, predicted, reporter).judge();
}

} // namespace

const Rule rules::ownAddressUnreachable{
    .text = {"own-address-unreachable", "A server tells its peers an address at which they cannot reach it",
             "vLLM listens on VLLM_NIXL_SIDE_CHANNEL_HOST and hands the same text to the decode server, so neither "
             "its default, `localhost`, nor 0.0.0.0 works between Pods or nodes. The health check passes all the "
             "same, since the two first meet on a request. VLLM_HOST_IP and SGLANG_HOST_IP must differ on each node.",
             "#!/bin/bash\n#SBATCH --nodes=2\nexport VLLM_HOST_IP=127.0.0.1\nsrun vllm serve model --nnodes 2",
             "#!/bin/bash\n#SBATCH --nodes=2\nsrun vllm serve model --nnodes 2"},
    .onJob = {checkOwnAddresses}};

} // namespace weft
