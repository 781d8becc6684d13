#include "import/IpCommand.h"
#include "import/JsonReaders.h"
#include "import/Pattern.h"
#include "import/Readers.h"

#include <fmt/format.h>

namespace weft::paste {
namespace {

// One interface as some form of `ip addr` or `ip link` shows it.
struct ShownLink {
    std::string name;
    std::string parent; // what follows the "@": an interface, or "if12" for one in another namespace
    std::string type;   // "ether", "loopback", or with -d the driver's "veth", "vlan" and so on
    Names flags;
    std::optional<bool> up;
    std::optional<int> mtu;
    std::optional<std::string> master;
    std::vector<Prefix> addresses;
};

class LinkListing {
public:
    std::vector<ShownLink> links;
    bool showsAddresses = false;
    bool cut = false;

    ShownLink& link(std::string_view fullName) {
        const std::size_t at = fullName.find('@');
        const auto [entry, isNew] = m_indexOf.try_emplace(std::string(fullName.substr(0, at)), links.size());
        if (isNew)
            links.emplace_back().name = entry->first;
        ShownLink& found = links[entry->second];
        if (at != std::string_view::npos)
            found.parent = fullName.substr(at + 1);
        return found;
    }

    bool has(const std::string& name) const { return m_indexOf.contains(name); }

private:
    std::map<std::string, std::size_t> m_indexOf;
};

void takeFlags(ShownLink& link, Names flags) {
    link.flags = std::move(flags);
    link.up = contains(link.flags, "UP") && !contains(link.flags, "NO-CARRIER");
}

Names flagsOf(std::string_view bracketed) {
    const auto flags = split(bracketed.substr(1, bracketed.size() - 2), ',');
    return {flags.begin(), flags.end()};
}

bool isFlagList(std::string_view word) { return word.size() >= 2 && word.starts_with('<') && word.ends_with('>'); }

bool hasForeignParent(const ShownLink& link) {
    return link.parent.starts_with("if") && parseNumber(link.parent.substr(2));
}

std::optional<NetdevKind> kindOfLink(const ShownLink& link) {
    static const Pattern bridgeName(R"(^(docker\d|br-|br\d|virbr\d+$|cni\d|cbr\d|lxdbr|podman\d))");
    static const Pattern vethName("^(eth0$|veth|cali|lxc|eni|gke|azv)");
    if (const auto named = link.type == "other" ? std::nullopt : parseEnum<NetdevKind>(link.type))
        return named;
    if (link.name == "lo")
        return NetdevKind::Loopback;
    if (!link.type.empty() && link.type != "ether")
        return NetdevKind::Other;
    if (contains(link.flags, "MASTER"))
        return contains(link.flags, "NOARP") ? NetdevKind::Other : NetdevKind::Bond;
    if (bridgeName.isIn(link.name))
        return NetdevKind::Bridge;
    if (hasForeignParent(link) && vethName.isIn(link.name))
        return NetdevKind::Veth;
    if (!link.parent.empty() && (link.name.starts_with(link.parent + ".") || link.name.starts_with("vlan")))
        return NetdevKind::Vlan;
    return link.type == "ether" && link.parent.empty() ? std::optional(NetdevKind::Ethernet) : std::nullopt;
}

// A run for one family says nothing of the other's addresses.
void replaceAddresses(Netdev& netdev, const ShownLink& link, const std::optional<IpCommand>& command) {
    std::vector<Prefix> addresses = link.addresses;
    if (command && command->oneFamily())
        for (const Prefix& old : items(netdev.addresses))
            if (old.address.isV4() != command->pipeline->has("-4"))
                addresses.push_back(old);
    std::ranges::stable_partition(addresses, [](const Prefix& prefix) { return prefix.address.isV4(); });
    netdev.addresses = addresses;
}

Reading applyListing(Scan& scan, const LinkListing& listing, bool showsAllNames) {
    Draft& draft = scan.draft;
    const auto command = ipCommandFor(scan, listing.showsAddresses ? "address" : "link");
    const bool keepsAddresses = !command || !command->pipeline->isFiltered() || command->pipeline->keeps("    inet ");
    const bool whole = showsAllNames && listing.has("lo") && !listing.cut && !scan.block.elided &&
                       (!command || (command->selectors.empty() && !command->oneFamily()));
    // `ip -o addr`, which shows no state, leaves out the interfaces that have no address.
    if (whole && listing.links.front().up.has_value())
        draft.listedNetdevs.clear();
    Names order;
    for (const ShownLink& link : listing.links) {
        Netdev& netdev = draft.netdev(link.name);
        learn(netdev.up, link.up);
        learn(netdev.mtu, link.mtu);
        learn(netdev.master, link.master);
        learn(netdev.kind, kindOfLink(link));
        const bool mayLackSome = !keepsAddresses || (listing.cut && &link == &listing.links.back());
        if (listing.showsAddresses && (!mayLackSome || !link.addresses.empty()))
            replaceAddresses(netdev, link, command);
        draft.ownsVeth = draft.ownsVeth || (link.name == "eth0" && hasForeignParent(link));
        draft.listedNetdevs.insert(link.name);
        order.push_back(link.name);
    }
    if (order.size() >= draft.netdevOrder.size() || (whole && draft.netdevsShown != Extent::All))
        draft.netdevOrder = order;
    if (whole) {
        draft.netdevsShown = Extent::All;
        draft.addressesListedAll = draft.addressesListedAll || (listing.showsAddresses && keepsAddresses);
    }
    return {listing.showsAddresses ? "ip addr" : "ip link", listed(order.size(), "interface", whole)};
}

// "inet 10.0.0.5/24 ...", or "inet 10.0.0.5 peer 10.0.0.6/32 ...".
std::optional<Prefix> addressIn(const Words& words) {
    const std::string_view text = std::max(after(words, "inet"), after(words, "inet6"));
    const bool complete = hasText(text, "/") ? words.back() != text : contains(words, "peer");
    return complete ? Prefix::parse(text) : std::nullopt;
}

bool passesLinkFilters(const Scan& scan, std::string_view sample) {
    const auto command = ipCommandFor(scan, "address");
    const auto either = command ? command : ipCommandFor(scan, "link");
    return !either || either->pipeline->keeps(sample);
}

// The usual form, and that of -o, which puts each interface or address on one line.
class LongForm {
public:
    explicit LongForm(Scan& scan)
        : m_scan(scan), m_showsAllNames(passesLinkFilters(scan, "9: x: <UP> mtu 9 state x")) {}

    static bool startsAt(const Scan& scan) {
        return isHeading(scan) || isOneLineAddress(scan) || (scan.word(0) == "inet" && addressIn(scan.words()));
    }

    Reading read() {
        static const Pattern detail(R"(^(link/|inet6? |valid_lft |altname |alias |vf \d|RX:|TX:))");
        const std::size_t margin = m_scan.indent();
        for (; !m_scan.done(); m_scan.next()) {
            if (isHeading(m_scan))
                takeHeading();
            else if (isOneLineAddress(m_scan))
                takeAddress(m_scan.word(1));
            else if (m_scan.word(0) == "inet" || m_scan.word(0) == "inet6")
                takeAddress(ownerOfAddress());
            else if (m_scan.indent() > margin || detail.isIn(m_scan.line()))
                takeType();
            else
                break;
        }
        m_listing.cut = m_listing.cut || m_scan.lineMayBeCut();
        m_listing.showsAddresses = m_listing.showsAddresses || (!m_linksOnly && ipCommandFor(m_scan, "address"));
        return applyListing(m_scan, m_listing, m_showsAllNames && m_named);
    }

private:
    static bool isNumbered(const Scan& scan) {
        return scan.word(0).ends_with(':') && parseNumber(scan.word(0).substr(0, scan.word(0).size() - 1));
    }
    static bool isHeading(const Scan& scan) {
        return isNumbered(scan) && scan.word(1).size() > 1 && scan.word(1).ends_with(':') && isFlagList(scan.word(2));
    }
    static bool isOneLineAddress(const Scan& scan) { return isNumbered(scan) && scan.word(2).starts_with("inet"); }

    void takeHeading() {
        const std::string_view name = m_scan.word(1).substr(0, m_scan.word(1).size() - 1);
        ShownLink& link = m_listing.link(name);
        takeFlags(link, flagsOf(m_scan.word(2)));
        if (m_scan.words().size() > 5)
            link.mtu = parseNumber(after(m_scan.words(), "mtu"));
        link.master = textIfAny(after(m_scan.words(), "master"));
        m_linksOnly = m_linksOnly || contains(m_scan.words(), "mode");
        m_current = link.name;
        m_named = true;
        takeType();
    }

    void takeType() {
        if (m_current.empty() || m_scan.word(0) == "vf")
            return;
        ShownLink& link = m_listing.link(m_current);
        for (const std::string_view word : m_scan.words())
            if (word.starts_with("link/") && link.type.empty())
                link.type = word.substr(word.find('/') + 1);
        if (link.type == "ether" &&
            contains(splitWords("veth bridge bond vlan macvlan ipvlan vrf vxlan dummy"), m_scan.word(0)))
            link.type = m_scan.word(0);
    }

    // With headings filtered out, only an IPv4 line still names its interface, in its last word.
    std::string ownerOfAddress() const {
        if (m_showsAllNames && !m_current.empty())
            return m_current;
        const std::string_view label = m_scan.words().back();
        return m_scan.word(0) == "inet" && contains(m_scan.words(), "scope")
                   ? std::string(label.substr(0, label.find(':')))
                   : "";
    }

    void takeAddress(std::string_view owner) {
        m_listing.showsAddresses = true;
        m_named = m_named || isOneLineAddress(m_scan);
        const auto address = addressIn(m_scan.words());
        m_listing.cut = !address && m_scan.lineMayBeCut();
        if (address && !owner.empty())
            m_listing.link(owner).addresses.push_back(*address);
    }

    Scan& m_scan;
    bool m_showsAllNames;
    LinkListing m_listing;
    std::string m_current;
    bool m_linksOnly = false;
    bool m_named = false;
};

// NAME STATE, then the addresses, or for `ip -br link` the hardware address and flags.
bool takeBriefRow(const Scan& scan, LinkListing& listing) {
    static const Pattern row(R"(^[^\s:]+\s+(UP|DOWN|UNKNOWN|LOWERLAYERDOWN|DORMANT|NOTPRESENT|TESTING)(\s|$))");
    if (!row.isIn(scan.line()))
        return false;
    const Words& words = scan.words();
    const bool isLink = isFlagList(words.back());
    std::vector<Prefix> addresses;
    for (std::size_t i = 2; i < words.size() && !isLink; ++i) {
        const auto address = Prefix::parse(words[i]);
        if (words[i] == "metric" || words[i] == "peer")
            ++i;
        else if (address && (hasText(words[i], "/") || scan.word(i + 1) == "peer"))
            addresses.push_back(*address);
        else
            return false;
    }
    ShownLink& link = listing.link(words[0]);
    link.up = words[1] == "UP" || words[1] == "UNKNOWN";
    link.addresses = addresses;
    if (isLink)
        takeFlags(link, flagsOf(words.back()));
    listing.showsAddresses = !isLink;
    return true;
}

} // namespace

std::optional<Reading> readIpAddress(Scan& scan) {
    if (LongForm::startsAt(scan))
        return LongForm(scan).read();
    LinkListing listing;
    while (takeBriefRow(scan, listing))
        scan.next();
    if (listing.links.empty())
        return std::nullopt;
    listing.cut = scan.lineMayBeCut();
    return applyListing(scan, listing, passesLinkFilters(scan, "x"));
}

Reading readIpAddressJson(Scan& scan, const Json& interfaces) {
    LinkListing listing;
    for (const Json& entry : elementsOf(interfaces)) {
        const std::string name = textOf(member(entry, "ifname"));
        if (name.empty())
            continue;
        ShownLink& link = listing.link(name);
        Names flags;
        for (const Json& flag : elementsOf(member(entry, "flags")))
            flags.push_back(textOf(flag));
        link.up = member(entry, "operstate") == "UP" || member(entry, "operstate") == "UNKNOWN";
        if (!flags.empty())
            takeFlags(link, flags);
        link.mtu = parseNumber(textOf(member(entry, "mtu")));
        link.master = textIfAny(textOf(member(entry, "master")));
        link.parent =
            entry.contains("link_index") ? "if" + textOf(member(entry, "link_index")) : textOf(member(entry, "link"));
        link.type = textOf(member(entry, "link_type"));
        if (const std::string driver = textOf(member(member(entry, "linkinfo"), "info_kind"));
            link.type == "ether" && !driver.empty())
            link.type = driver;
        listing.showsAddresses = listing.showsAddresses || entry.contains("addr_info");
        for (const Json& info : elementsOf(member(entry, "addr_info")))
            if (const auto address =
                    Prefix::parse(textOf(member(info, "local")) + "/" + textOf(member(info, "prefixlen"))))
                link.addresses.push_back(*address);
    }
    return applyListing(scan, listing, passesLinkFilters(scan, "x"));
}

} // namespace weft::paste
