#include "fabric/NvlinkDomains.h"
#include "rules/Checks.h"

#include <fmt/format.h>

// NVLink between nodes, which NCCL gives up without a word.
namespace weft::logs {
namespace {

// As the log shows it, or else the snapshot. Empty when neither does.
std::string domainOfProcess(const LoggedRun& logged, const Process& process) {
    if (!process.nvlinkDomain.empty())
        return process.nvlinkDomain;
    const NodeNics* node = logged.nicsOf(process.host);
    const Membership own = node ? membershipOf(*node) : Membership();
    return own.hasJoined() ? fmt::format("{} {}", own.domain.cluster, own.domain.clique) : "";
}

bool hostsShareDomain(const LoggedRun& logged) {
    std::set<std::string> hosts;
    std::set<std::string> domains;
    for (const Process* process : logged.processes())
        if (hosts.insert(process->host).second)
            if (const std::string domain = domainOfProcess(logged, *process);
                !domain.empty() && !domains.insert(domain).second)
                return true;
    return false;
}

void checkNvlink(LoggedRun& logged) {
    const Processes& processes = logged.processes();
    const auto witness = std::ranges::find_if(processes, [](const Process* one) { return bool(one->withoutMnnvl); });
    if (witness == processes.end() || std::ranges::any_of(processes, &Process::usesMnnvl))
        return;
    Finding finding{.message = "NCCL used the network between nodes that NVLink could join",
                    .effect = "they exchange data at a fraction of the bandwidth, and with no warning"};
    const auto straggler = std::ranges::find_if(processes, [](const Process* one) { return bool(one->outsideFabric); });
    if (!hostsShareDomain(logged) &&
        (straggler == processes.end() ||
         std::ranges::all_of(processes, [](const Process* one) { return one->nvlinkDomain.empty(); })))
        return;
    for (const Process* process : processes) {
        if (const char* name = mnnvlSwitchOf(*process)) {
            finding.message += fmt::format(", because `{}` is 0", name);
            finding.fix = fixByRemoving(name);
            addLine(logged.report(std::move(finding), *process, process->setting(name)->line),
                    (*witness)->withoutMnnvl);
            return;
        }
    }
    if (straggler != processes.end()) {
        finding.message += ", because a GPU has not joined its NVLink fabric";
        finding.fix = Fix{"keep the job off this node, and read `Fabric` in its `nvidia-smi -q`"};
        addLine(logged.report(std::move(finding), **straggler, (*straggler)->outsideFabric), (*witness)->withoutMnnvl);
        return;
    }
    finding.fix =
        Fix{"a prediction for the job (`weft predict CLUSTER --job FILE`) tells which setting or node turns it off"};
    logged.report(std::move(finding), **witness, (*witness)->withoutMnnvl);
}

} // namespace

const char* mnnvlSwitchOf(const Process& process) {
    for (const char* name : {"NCCL_MNNVL_ENABLE", "NCCL_CUMEM_ENABLE"})
        if (const SeenSetting* setting = process.setting(name); setting && setting->value == "0")
            return name;
    return nullptr;
}

bool staysOnNvlink(const Process& process) {
    return process.usesMnnvl && (process.nodeCount == 1 || process.cliqueSize >= std::max(process.rankCount, 1));
}

} // namespace weft::logs

namespace weft {

const Rule rules::nvlinkUnused{
    .text = {"nvlink-unused", "Nodes of one NVLink domain talked over the network",
             "NCCL uses NVLink between nodes only if its cuMem allocator is on, NCCL_MNNVL_ENABLE is not 0, and every "
             "GPU of the job has joined its NVLink fabric. Otherwise it takes the NICs without a warning. The log then "
             "has `MNNVL 0`, and no channel `via P2P/MNNVL`."},
    .onLog = {Stage::Paths, logs::checkNvlink},
    .leadsTo = {&bandwidthLow, &bandwidthTcpSpeed, &bandwidthNoP2p}};

} // namespace weft
