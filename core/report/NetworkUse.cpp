#include "report/NetworkUse.h"

namespace weft {

NetworkUse networkUseOf(const logs::RunLog& log) {
    NetworkUse use;
    std::map<int, std::string> hostOfRun;
    for (const logs::Process& process : log.processes) {
        if (process.isStray)
            continue;
        const std::string& firstHost = hostOfRun.try_emplace(process.job, process.host).first->second;
        use.crossesNodes |= process.nodeCount > 1 || firstHost != process.host;
        const auto& ports = process.activePorts();
        if (!process.network.empty())
            use.networks.push_back(process.usesTcp()                 ? "TCP"
                                   : ports.empty()                   ? process.network
                                   : ports.front().linkLayer == "IB" ? "InfiniBand"
                                                                     : "RoCE");
        for (const logs::UsedPort& port : ports)
            if (process.nodeCount != 1 && !contains(use.rails, port.device))
                use.rails.push_back(port.device);
    }
    sortUnique(use.networks);
    use.runs = hostOfRun.size();
    return use;
}

} // namespace weft
