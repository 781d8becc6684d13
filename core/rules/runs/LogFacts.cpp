#include "rules/runs/LogFacts.h"

#include "catalog/PeerMemory.h"
#include "predict/nccl/NameList.h"
#include "resolve/Resolver.h"

#include <fmt/format.h>

namespace weft::logs {
namespace {

using Proof = std::optional<std::string>;

Proof provenIf(bool holds, std::string words) { return holds ? Proof(std::move(words)) : std::nullopt; }

// The processes and nodes that a subject concerns.
class Witnesses {
public:
    Witnesses(const LoggedRun& logged, const Subject& subject) : m_logged(logged), m_subject(subject) {
        std::set<std::string> hosts;
        for (const Event* event : subject.events)
            hosts.insert(event->host);
        if (subject.process) {
            hosts.insert(subject.process->host);
            m_processes = {subject.process};
        } else {
            std::ranges::copy_if(logged.processes(), std::back_inserter(m_processes), [&](const Process* process) {
                return hosts.contains(process->host) || hosts.contains("");
            });
        }
        for (const std::string& host : hosts)
            m_nodes.push_back(logged.nicsOf(host));
        // A host that the snapshot does not name may be on any of its nodes.
        if (contains(m_nodes, nullptr)) {
            m_nodes.clear();
            for (const NodeNics& node : logged.book().fabric.nodes)
                m_nodes.push_back(&node);
        }
    }

    Proof memlockLifted() const {
        const auto isLow = [](std::optional<std::int64_t> kib) { return kib && kib != unlimited; };
        if (!m_logged.seen(EventKind::MemlockLimit).empty() ||
            std::ranges::any_of(m_subject.events,
                                [](const Event* one) { return hasText(one->message, "locked memory"); }))
            return {};
        if (job().container && job().container->mayLockMemory == true)
            return "the job lifts its container's limit on locked memory";
        // Its `ulimit` cannot go above the hard limit.
        const auto isCapped = [&](const NodeNics* nics) { return isLow(nics->node->memlockHardKib); };
        if (job().limits.memlockKib)
            return provenIf(job().limits.memlockKib == unlimited && std::ranges::none_of(m_nodes, isCapped),
                            "the job sets `ulimit -l unlimited`");
        return provenIf(onAllNodes([&](const Node& node) {
                            return seesAsJob(node, &View::seesNodeLimits) && node.memlockKib == unlimited;
                        }),
                        "the nodes do not limit a job's locked memory");
    }

    Proof shmAmple() const {
        constexpr std::int64_t ampleKib = std::int64_t{1} << 20U;
        const auto& container = job().container;
        if (container && container->shmKib)
            return provenIf(container->shmKib >= ampleKib, "the job gives /dev/shm 1 GiB or more");
        const auto isSmall = [&](const NodeNics* nics) { return nics->node->shmKib && nics->node->shmKib < ampleKib; };
        if (container && container->hasDefaultShm.has_value())
            return provenIf(container->hasDefaultShm == false && std::ranges::none_of(m_nodes, isSmall),
                            "the job replaces its container's small /dev/shm");
        return provenIf(onAllNodes([&](const Node& node) {
                            return m_logged.book().job && seesAsJob(node, &View::seesNodeFiles) &&
                                   node.shmKib >= ampleKib;
                        }),
                        "/dev/shm has 1 GiB or more on these nodes");
    }

    Proof openFilesRaised() const {
        constexpr std::int64_t ample = 65535;
        const auto limit = job().limits.openFiles;
        return provenIf(limit == unlimited || limit >= ample, "the job has raised its limit on open files");
    }

    // An image may set what the job does not, so the log must have had its chance to show it.
    Proof unset(const Names& names) const {
        const auto showsSettings = [](const Process* process) { return !process->settings.empty(); };
        const auto isSet = [&](const std::string& name) {
            return job().setting(name) || std::ranges::any_of(m_logged.processes(), [&](const Process* process) {
                       return process->setting(name) != nullptr;
                   });
        };
        return provenIf(std::ranges::any_of(m_processes, showsSettings) && std::ranges::none_of(names, isSet),
                        fmt::format("the log shows the ranks' settings, and not {}", quotedList(names)));
    }

    Proof runs(const std::string& service) const {
        return provenIf(
            onAllNodes([&](const Node& node) { return node.services.contains(service) && node.services.at(service); }),
            quote(service) + " was running when the nodes were probed");
    }

    Proof peerMemoryLoaded() const {
        return provenIf(onAllNodes([](const Node& node) { return peerMemoryModule(items(node.modules)) != nullptr; }),
                        "the nodes have the peer-memory module loaded");
    }

    Proof gpuDirectUnused() const {
        return provenIf(onAllProcesses([](const Process& process) {
                            return process.usesGpuDirect() == false && !process.connections.sendsDirect;
                        }),
                        "these ranks do not use GPUDirect RDMA");
    }

    Proof acsOff() const {
        return provenIf(onAllNodes([](const Node& node) {
                            return std::ranges::count(items(node.pci), false, &PciDevice::acsRedirects) > 0 &&
                                   std::ranges::count(items(node.pci), true, &PciDevice::acsRedirects) == 0;
                        }),
                        "ACS was off when the nodes were probed");
    }

    // Both ends count, so this looks at every host of the run.
    Proof mtusAgree() const {
        std::set<std::optional<int>> mtus;
        for (const Process* process : m_logged.processes())
            for (const UsedPort& port : process->activePorts())
                if (const auto mtu = port.mtu ? port.mtu : probedMtu(*process, port); mtu || !showsMtus(*process))
                    mtus.insert(mtu);
        return provenIf(m_logged.hosts().size() > 1 && mtus.size() == 1 && *mtus.begin(),
                        "the ports in use all have one MTU");
    }

    Proof infiniBand() const {
        const auto isInfiniBand = [](const UsedPort& port) { return port.linkLayer == "IB"; };
        return provenIf(onAllProcesses([&](const Process& process) {
                            return !process.activePorts().empty() &&
                                   std::ranges::all_of(process.activePorts(), isInfiniBand);
                        }),
                        "the ports are InfiniBand, which needs no choice of GID");
    }

    Proof gidsRoutable() const {
        const auto isRoutable = [](const std::optional<Address>& gid) {
            return gid && !gid->isZero() && !gid->isLinkLocal();
        };
        const auto hasGoodGids = [&](const Event* event) {
            return isRoutable(event->localGid) && isRoutable(event->remoteGid) &&
                   event->localGid->isV4() == event->remoteGid->isV4();
        };
        return provenIf(!m_subject.events.empty() && std::ranges::all_of(m_subject.events, hasGoodGids),
                        "both ends' GIDs are routable addresses of one family");
    }

    // The subject's devices, or else some that its list admits.
    Proof portsActive() const {
        const SeenSetting* hcas = m_subject.process ? m_subject.process->setting("NCCL_IB_HCA") : nullptr;
        const NameList list = NameList::parse(hcas ? hcas->value : "", 32);
        return provenIf(onAllNodes([&](const Node& node) {
                            Names active;
                            for (const Hca& hca : items(node.hcas))
                                for (const Port& port : hca.ports)
                                    if (port.state == PortState::Active && list.admits(hca.name, port.number))
                                        active.push_back(hca.name);
                            const auto isActive = [&](const std::string& name) { return contains(active, name); };
                            return !active.empty() && std::ranges::all_of(m_subject.devices, isActive);
                        }),
                        "the ports were active when the node was probed");
    }

    Proof wasRunning() const {
        return provenIf(!m_subject.events.empty() && m_logged.madeProgressBefore(m_subject.events.front()->line.at),
                        "the job had been running before the first error");
    }

    // NCCL starts only after PyTorch's rendezvous. Where a rank that waited has failed, those that met were others.
    Proof ranksMet() const {
        const auto hasJoined = [](const Process* process) { return process->completedInit; };
        return provenIf(m_logged.seen(EventKind::ConnectFailed).empty() &&
                            (m_logged.madeProgress() || std::ranges::any_of(m_logged.processes(), hasJoined)),
                        "the ranks met afterwards");
    }

private:
    const Job& job() const {
        static const Job none;
        return m_logged.book().job ? *m_logged.book().job : none;
    }

    // Without the job, only a probe from inside one tells what a job gets.
    bool seesAsJob(const Node& node, bool View::* part) const {
        return m_logged.book().job ? resolve(job(), node).*part : node.seen.in != Place::Host;
    }

    static bool showsMtus(const Process& process) {
        return std::ranges::any_of(process.activePorts(), [](const UsedPort& port) { return port.mtu.has_value(); });
    }

    std::optional<int> probedMtu(const Process& process, const UsedPort& port) const {
        const NodeNics* node = m_logged.nicsOf(process.host);
        if (!node)
            return {};
        const auto nic = std::ranges::find(node->nics, deviceOf(port), &Nic::name);
        return nic == node->nics.end() ? std::nullopt : nic->rdmaMtu();
    }

    template <class Test> bool onAllNodes(Test test) const {
        return !m_nodes.empty() &&
               std::ranges::all_of(m_nodes, [&](const NodeNics* nics) { return test(*nics->node); });
    }
    template <class Test> bool onAllProcesses(Test test) const {
        return !m_processes.empty() && std::ranges::all_of(m_processes, [&](const Process* one) { return test(*one); });
    }

    const LoggedRun& m_logged;
    const Subject& m_subject;
    Processes m_processes;
    std::vector<const NodeNics*> m_nodes;
};

} // namespace

std::optional<std::string> proofOf(Fact fact, const LoggedRun& logged, const Subject& subject, const Names& names) {
    const Witnesses witnesses(logged, subject);
    switch (fact) {
    case Fact::MemlockLifted: return witnesses.memlockLifted();
    case Fact::ShmAmple: return witnesses.shmAmple();
    case Fact::OpenFilesRaised: return witnesses.openFilesRaised();
    case Fact::Unset: return witnesses.unset(names);
    case Fact::Runs: return witnesses.runs(names.at(0));
    case Fact::PeerMemoryLoaded: return witnesses.peerMemoryLoaded();
    case Fact::GpuDirectUnused: return witnesses.gpuDirectUnused();
    case Fact::AcsOff: return witnesses.acsOff();
    case Fact::MtusAgree: return witnesses.mtusAgree();
    case Fact::InfiniBand: return witnesses.infiniBand();
    case Fact::GidsRoutable: return witnesses.gidsRoutable();
    case Fact::PortsActive: return witnesses.portsActive();
    case Fact::WasRunning: return witnesses.wasRunning();
    case Fact::RanksMet: return witnesses.ranksMet();
    }
    return {};
}

const Explanation& likeliest(const Cause& cause, const LoggedRun& logged, const Subject& subject, Names& evidence) {
    for (const Alternative& other : cause.usual.unless) {
        if (const auto proof = proofOf(other.fact, logged, subject, other.names)) {
            evidence.push_back("a usual cause is ruled out: " + *proof);
            return other.instead;
        }
    }
    return cause.usual;
}

} // namespace weft::logs
