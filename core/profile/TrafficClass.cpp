#include "profile/TrafficClass.h"

#include "base/Tally.h"

#include <fmt/format.h>

namespace weft {
namespace {

constexpr int dscpCount = 64;
constexpr int congestionNoticeDscp = 48;
constexpr int ecnCapable = 2; // the low two bits of the class

// One bit for each DSCP that lands on a priority with PFC.
std::optional<std::uint64_t> losslessDscps(const Nic& rail) {
    if (!rail.netdev || !rail.netdev->qos)
        return std::nullopt;
    const Qos& qos = *rail.netdev->qos;
    if (qos.trust == "pcp" || !qos.pfcPriorities || items(qos.dscpPriority).size() != dscpCount)
        return std::nullopt;
    std::uint64_t lossless = 0;
    for (std::size_t dscp = 0; dscp < dscpCount; ++dscp)
        if (contains(*qos.pfcPriorities, (*qos.dscpPriority)[dscp]))
            lossless |= std::uint64_t{1} << dscp;
    return lossless;
}

} // namespace

std::optional<Prefilled> seenTrafficClass(const NodeList& nodes, const Prefilled& usual) {
    Tally<int> forcedCounts;
    Tally<std::uint64_t> losslessCounts;
    for (const NodeNics* node : nodes) {
        for (const Nic* rail : node->rails()) {
            if (rail->port && rail->port->trafficClass)
                forcedCounts.add(*rail->port->trafficClass);
            if (const auto dscps = losslessDscps(*rail))
                losslessCounts.add(*dscps);
        }
    }
    if (const int forced = forcedCounts.usual(); forced > 0)
        return Prefilled{std::to_string(forced), "The rails force this class on all RDMA traffic."};

    const std::uint64_t lossless = losslessCounts.usual();
    const auto isLossless = [lossless](int dscp) { return ((lossless >> static_cast<unsigned>(dscp)) & 1U) != 0; };
    const auto usualClass = parseNumber<std::uint8_t>(usual.answer);
    if (usualClass && isLossless(*usualClass / 4))
        return Prefilled{usual.answer, usual.reason + " The rails keep it lossless."};
    std::vector<int> preferred{26, 24}; // the defaults of NVIDIA and Broadcom
    for (int dscp = 0; dscp < dscpCount; ++dscp)
        preferred.push_back(dscp);
    for (const int dscp : preferred)
        if (dscp != congestionNoticeDscp && isLossless(dscp))
            return Prefilled{
                std::to_string(dscp == 0 ? 0 : 4 * dscp + ecnCapable),
                fmt::format("DSCP {}, which the rails map to a priority with PFC. Switches were not seen.", dscp)};
    return std::nullopt;
}

} // namespace weft
