#include "import/TopologyNets.h"

#include "catalog/Chips.h"
#include "import/Scan.h"

#include <fmt/format.h>

namespace weft::paste {
namespace {

// NCCL means Mb/s, and one Slingshot plugin wrote kb/s. People tune the figure, and then it is no port's rate.
std::optional<double> portRateOf(std::optional<double> speed) {
    constexpr double fastestInMegabits = 1e7;
    const double rate = speed.value_or(0) / (speed > fastestInMegabits ? 1e6 : 1e3);
    for (const double lanes : {1, 2, 4, 8, 12})
        for (const double lane : {2.5, 5.0, 10.0, 14.0, 25.0, 50.0, 100.0, 200.0})
            if (rate == lanes * lane)
                return rate;
    return std::nullopt;
}

// NCCL prints the bytes of the system image GUID backwards. Plugins put a count or an address there.
std::optional<std::string> systemGuidOf(std::string_view text) {
    auto value = parseNumber<std::uint64_t>(text.substr(text.starts_with("0x") ? 2 : 0), 16).value_or(0);
    if (value <= UINT32_MAX)
        return std::nullopt;
    std::string digits;
    for (int byte = 0; byte < 8; ++byte, value >>= 8U)
        digits += fmt::format("{:02x}", value & 0xffU);
    return guidOf(digits);
}

// "mlx5_0+mlx5_1" is two merged devices. "_dma" marks a data-direct path, and "-rdm" a libfabric domain.
Names devicesIn(std::string_view name) {
    Names devices;
    for (std::string_view part : split(name, '+')) {
        if (part.ends_with("_dma") || part.ends_with("-rdm"))
            part.remove_suffix(4);
        if (!part.empty())
            devices.emplace_back(part);
    }
    return devices;
}

class NetPlacer {
public:
    NetPlacer(Draft& draft, const PciDevice* above, std::optional<int> numaNode)
        : m_draft(draft), m_card(above && isNicDevice(*above) ? above : nullptr), m_numaNode(numaNode) {}

    void add(const std::vector<TopologyNet>& nets) {
        for (const TopologyNet& net : nets)
            for (const std::string& device : devicesIn(net.name))
                m_mentions[device] += hasText(net.name, "_dma") ? 0 : 1;
        for (const TopologyNet& net : nets) {
            if (!isVerbs(net))
                addInterface(net);
            else
                for (const std::string& device : devicesIn(net.name))
                    addVerbsPort(device, net);
        }
    }

private:
    // By the card's ids, then by the port, which is 0 for sockets, then by the name.
    bool isVerbs(const TopologyNet& net) const {
        if (const CardModel* model = m_card ? cardModelOf(m_card->vendor, m_card->device) : nullptr) {
            if (!model->isRdmaNic || model->only == Technology::Slingshot)
                return false;
        } else if (const Maker* maker = m_card && m_card->vendor ? makerOf(*m_card->vendor) : nullptr;
                   maker && maker->drivers.empty()) {
            return false;
        }
        if (net.port == 0 || net.name.starts_with("cxi") || net.name.starts_with("hsn"))
            return false;
        return net.port || makerOf(Hca{.name = net.name});
    }

    void addInterface(const TopologyNet& net) {
        const auto isOnCard = [&](const auto& entry) { return entry.second.pci == m_card->address(); };
        if (net.port != 0 && m_card && std::ranges::any_of(m_draft.netdevs, isOnCard))
            return; // the kernel's name for it beats the plugin's
        Netdev& netdev = m_draft.netdev(net.name);
        netdev.up = netdev.up.value_or(true);
        if (m_card && !netdev.pci)
            netdev.pci = m_card->address();
        if (net.port != 0 && !netdev.speed) // for sockets NCCL makes one up
            netdev.speed = portRateOf(net.speed);
    }

    // NCCL adds to the verbs port the number of earlier ports at the same place.
    int verbsPortOf(const std::string& device, const TopologyNet& net) {
        if (const auto known = m_draft.hcas.find(device);
            m_mentions[device] <= 1 && known != m_draft.hcas.end() && known->second.ports.size() == 1)
            return known->second.ports.front().number;
        const int number = std::clamp(net.port.value_or(1), 1, 255) - m_earlier;
        // A card's second function shows 2 even if someone has removed the first from the file.
        const bool isSecondFunction = number == 2 && m_mentions[device] <= 1 && !device.starts_with("mlx4");
        return isSecondFunction ? 1 : std::max(number, 1);
    }

    // The class is that of the card's first function, which another may differ from.
    std::optional<LinkLayer> linkLayerOfCard(const Hca& hca, std::optional<double> rate) const {
        const Maker* maker = m_card && m_card->vendor ? makerOf(*m_card->vendor) : makerOf(hca);
        if (maker && maker->only == Technology::Efa)
            return LinkLayer::Unspecified;
        if (!m_card || rate != m_firstRate || (!maker && hca.name.starts_with("rdmap")))
            return std::nullopt;
        if (hasPciClass(*m_card, "0207") || hasPciClass(*m_card, "0c06"))
            return LinkLayer::InfiniBand;
        return hasPciClass(*m_card, "0200") ? std::optional(LinkLayer::Ethernet) : std::nullopt;
    }

    void addVerbsPort(const std::string& device, const TopologyNet& net) {
        const auto merged = static_cast<double>(devicesIn(net.name).size());
        const auto rate = portRateOf(net.speed.value_or(0) / merged);
        const int number = verbsPortOf(device, net);
        if (m_earlier++ == 0)
            m_firstRate = rate;
        Hca& hca = m_draft.hca(device);
        Port& port = m_draft.port(device, number);
        // Any other tool knows these better than NCCL's summary does.
        const auto fill = [](auto& fact, const auto& value) { fact = fact ? fact : value; };
        if (m_card)
            fill(hca.pci, textIfAny(m_card->address()));
        fill(hca.numaNode, m_numaNode);
        fill(port.state, std::optional(PortState::Active));
        fill(port.linkLayer, linkLayerOfCard(hca, rate));
        if (port.linkLayer == LinkLayer::Unspecified || device.starts_with("rdmap"))
            return; // EFA's plugin sums a group of devices
        fill(port.rate, rate);
        if (merged == 1)
            fill(hca.systemGuid, systemGuidOf(net.guid));
    }

    Draft& m_draft;
    const PciDevice* m_card; // null under a host bridge, as in a guest with a flat bus
    std::optional<int> m_numaNode;
    std::map<std::string, int> m_mentions;
    int m_earlier = 0;
    std::optional<double> m_firstRate;
};

} // namespace

void addTopologyNets(Draft& draft, std::vector<TopologyNet> nets, const PciDevice* above, std::optional<int> numaNode) {
    std::ranges::stable_sort(nets, {}, &TopologyNet::number);
    // Some releases list a merged device beside its parts.
    std::set<std::string> single;
    for (const TopologyNet& net : nets)
        single.insert(net.name);
    std::erase_if(nets, [&](const TopologyNet& net) {
        const auto isListed = [&](const std::string& part) { return single.contains(part); };
        return hasText(net.name, "+") && std::ranges::all_of(devicesIn(net.name), isListed);
    });
    NetPlacer(draft, above, numaNode).add(nets);
}

} // namespace weft::paste
