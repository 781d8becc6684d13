#include "base/Words.h"
#include "catalog/Releases.h"
#include "fabric/NvlinkDomains.h"
#include "fabric/Ring.h"
#include "profile/Instances.h"
#include "profile/KubernetesFacts.h"
#include "profile/TrafficClass.h"

#include <fmt/format.h>

#include <set>
#include <unordered_set>

namespace weft {
namespace {

using Offer = std::optional<Prefilled>;

Offer offerVersion(Answers& answers) {
    if (!answers.profileAnswer("nccl").answer.empty())
        return std::nullopt;
    Prefilled assumed{newestKnownNccl.text(), "Assumed: the newest that Weft knows."};
    for (const NodeNics* node : answers.shortlist().nodes)
        for (const char* name : {"nccl", "rccl"})
            if (const LibraryFile* library = node->node->library(name); library && library->version)
                return Prefilled{assumed.answer, fmt::format("{} The host has {}, which a job need not use.",
                                                             assumed.reason, printable(*library->version))};
    return assumed;
}

Offer offerUcxVersion(Answers& answers) {
    std::set<std::optional<Version>> releases;
    for (const NodeNics* node : answers.shortlist().nodes) {
        const LibraryFile* library = node->node->library("ucx");
        releases.insert(library && library->version ? Version::parse(*library->version) : std::nullopt);
    }
    const bool runsOnHost = answers.answer("image").empty() && answers.answer("modules").empty();
    if (releases.size() != 1 || !*releases.begin() || !runsOnHost)
        return std::nullopt;
    return Prefilled{(*releases.begin())->text(), "Found on every node."};
}

// The value that the nodes agree on. Nothing when it was seen on none.
Offer offerSeen(Answers& answers, const std::string& name, const std::string& reason) {
    std::set<std::string> values;
    for (const NodeValues* node : answers.includedNodes())
        if (const auto found = node->values.find(name); found != node->values.end())
            values.insert(found->second);
    if (values.empty())
        return std::nullopt;
    if (values.size() > 1)
        return Prefilled{"", "It differs between nodes, so each is given its own as the job starts."};
    Prefilled usual = answers.profileAnswer(name);
    return usual.answer == *values.begin() && !usual.answer.empty()
               ? Prefilled{usual.answer, usual.reason + " It is right on these nodes."}
               : Prefilled{*values.begin(), reason};
}

Offer offerHcas(Answers& answers) {
    if (answers.attachment() != Attachment::Sriov)
        return offerSeen(answers, "hcas", "The compute rails seen on the nodes, by their whole names.");
    if (const std::string usual = answers.profileAnswer("hcas").answer; !usual.empty() && !usual.starts_with('='))
        return std::nullopt;
    return Prefilled{"", "A Pod can open only the virtual functions that it is given, whatever their names."};
}

Offer offerInterface(Answers& answers) {
    if (auto seen = offerSeen(answers, "interface", "The interface that joins the nodes."))
        return seen;
    return answers.attachment() == Attachment::Host ? Offer() : Prefilled{"eth0", "A Pod's own interface."};
}

Offer offerGidIndex(Answers& answers) {
    auto seen = offerSeen(answers, "gid-index", "The RoCE v2 entry with the address of every rail.");
    if (answers.answer("addresses") == nameOf(Addressing::LinkLocal) && answers.attachment() == Attachment::Host)
        return seen;
    if (answers.answer("attachment") == "macvlan" && !answers.nccl().has(passesOverHiddenGids))
        return Prefilled{"", "Each Pod looks up its own as it starts."};
    if (answers.nccl().has(picksGidItself) && (!seen || seen->answer.empty()))
        return Prefilled{"", fmt::format("From {}, NCCL picks each port's entry itself.", picksGidItself.sinceText())};
    if (!seen && answers.attachment() != Attachment::Host)
        return Prefilled{"", "The host's table says nothing about a Pod's."};
    return seen;
}

Offer offerAddresses(Answers& answers) {
    const Attachment attachment = answers.attachment();
    const auto look = [&] {
        NodeList nodes = answers.shortlist().nodes;
        std::erase_if(nodes, [&](const NodeNics* node) { return !sharesNetwork(*node->node, attachment); });
        return usualAddressing(nodes);
    };
    const auto usual = *answers.ofNodes(look, attachment);
    return usual ? Prefilled{std::string(nameOf(*usual)), "Seen on the rails."} : Offer();
}

std::shared_ptr<const std::optional<Ring>> ringOfShortlist(const Answers& answers) {
    return answers.ofNodes([&answers] { return Ring::find(answers.shortlist().nodes); });
}

Offer offerRing(Answers& answers) {
    return *ringOfShortlist(answers) ? Prefilled{"yes", "Each of the rails' subnets joins two nodes."} : Offer();
}

Offer offerCablePrefix(Answers& answers) {
    const auto found = ringOfShortlist(answers);
    const std::optional<Ring>& ring = *found;
    if (!ring || ring->isToldApartBy(usualSubnetPrefixLength))
        return std::nullopt;
    return Prefilled{std::to_string(ring->prefixLength()), "Seen on the rails."};
}

Offer offerFamily(Answers& answers) {
    const auto nodesServed = [&](bool ipv6) {
        const auto isServed = [ipv6](const NodeNics* node) { return hasRoutableRails(*node, ipv6) == true; };
        return *answers.ofNodes([&] { return std::ranges::count_if(answers.shortlist().nodes, isServed); }, ipv6);
    };
    const bool usualIsV6 = answers.profileAnswer("address-family").answer == "AF_INET6";
    const auto byUsual = nodesServed(usualIsV6);
    const auto byOther = nodesServed(!usualIsV6);
    if (byUsual == 0 && byOther == 0)
        return std::nullopt;
    const bool ipv6 = usualIsV6 == (byUsual >= byOther);
    return Prefilled{ipv6 ? "AF_INET6" : "AF_INET", "The rails' GID tables hold such addresses."};
}

Offer offerTrafficClass(Answers& answers) {
    const Prefilled usual = answers.profileAnswer("traffic-class");
    return *answers.ofNodes([&] { return seenTrafficClass(answers.shortlist().nodes, usual); }, usual.answer,
                            usual.reason);
}

Offer offerNodeCount(Answers& answers) {
    std::unordered_set<std::string> names; // a machine may have been probed under two
    for (const NodeValues* node : answers.includedNodes())
        names.insert(node->node->jobName());
    const std::size_t usable = names.size() + answers.shortlist().unseen.size();
    const QuestionRule& rule = *answers.spec().question("nodes");
    if (usable == 0 || rule.most == 1 || !rule.required || !answers.holds(*rule.required))
        return std::nullopt;
    return Prefilled{std::to_string(usable), "All the usable nodes."};
}

Offer offerGpuCount(Answers& answers) {
    const std::string seen = answers.answer("seen.gpus");
    if (!seen.empty() && seen != "0")
        return Prefilled{seen, "Seen on the nodes."};
    const auto offered = usualAllocatable(answers.shortlist().nodes, answers.answer("gpu-resource"));
    return offered > 0 ? Prefilled{std::to_string(offered), "What the nodes offer."} : Offer();
}

std::vector<const NetworkAttachment*> railAttachments(Answers& answers, bool sriov) {
    return answers.cluster() ? fabricAttachments(*answers.cluster(), answers.shortlist().nodes, sriov)
                             : std::vector<const NetworkAttachment*>();
}

Offer offerAttachment(Answers& answers) {
    if (!answers.profileAnswer("attachment").answer.empty())
        return std::nullopt;
    const NodeList& nodes = answers.shortlist().nodes;
    const bool isRoce = answers.spec().fabric == FabricKind::Roce;
    const bool seenInPod = !nodes.empty() && nodes[0]->node->seen.in == Place::Pod && nodes[0]->node->netdev("eth0");
    if (isRoce && !answers.nccl().has(picksGidItself) && !seenInPod)
        return Prefilled{"host",
                         fmt::format("Before {}, NCCL cannot find a Pod's own GID.", picksGidItself.sinceText())};
    const auto isVirtual = [](const Nic* rail) { return rail->hca && rail->hca->virtualFunction == true; };
    if (seenInPod && std::ranges::any_of(nodes[0]->rails(), isVirtual))
        return Prefilled{"sriov", "The nodes were seen from Pods with virtual functions."};
    if (!railAttachments(answers, true).empty())
        return Prefilled{"sriov", "The cluster has SR-IOV networks."};
    const bool hasSharedDevice = sharedDeviceResources(nodes).size() == 1;
    if (isRoce && ((hasSharedDevice && !railAttachments(answers, false).empty()) || seenInPod))
        return Prefilled{"macvlan",
                         seenInPod ? "The nodes were seen from such Pods." : "The cluster has such networks."};
    if (!isRoce && (hasSharedDevice || seenInPod))
        return Prefilled{"shared", "InfiniBand needs only the devices."};
    return Prefilled{"host", "It needs nothing installed in the cluster."};
}

Offer offerNetworks(Answers& answers) {
    const Cluster* cluster = answers.cluster();
    if (!cluster || !cluster->networkAttachments || answers.answer("attachment") == "gke")
        return std::nullopt;
    const Names usual = readWords(answers.profileAnswer("networks").answer).value_or(Names());
    const auto exists = [cluster](const std::string& name) { return findAttachment(*cluster, name) != nullptr; };
    if (!usual.empty() && std::ranges::all_of(usual, exists))
        return std::nullopt;
    Names names;
    for (const NetworkAttachment* network : railAttachments(answers, answers.attachment() == Attachment::Sriov))
        names.push_back(network->inNamespace ? *network->inNamespace + "/" + network->name : network->name);
    sortUnique(names);
    return names.empty() ? Offer() : Prefilled{join(names, " "), "The cluster's networks on the rails."};
}

Offer offerRdmaResource(Answers& answers) {
    const NodeList& nodes = answers.shortlist().nodes;
    Names names;
    for (const std::string& network : answers.cluster() ? answers.words("networks") : Names())
        if (const auto* attachment = findAttachment(*answers.cluster(), network); attachment && attachment->resource)
            names.push_back(*attachment->resource);
    sortUnique(names);
    if (!names.empty())
        return Prefilled{join(names, " "), "The networks ask for it."};
    if (usualAllocatable(nodes, answers.profileAnswer("rdma-resource").answer) > 0)
        return std::nullopt;
    names = answers.attachment() == Attachment::Sriov ? rdmaResources(nodes) : sharedDeviceResources(nodes);
    if (names.size() == 1)
        return Prefilled{names[0], "The nodes offer it."};
    if (names = rdmaResources(nodes); names.empty())
        return std::nullopt;
    return Prefilled{"", fmt::format("The nodes offer {}, and Weft cannot tell which is meant.", quotedList(names))};
}

Offer offerRdmaCount(Answers& answers) {
    return answers.words("rdma-resource").size() > 1 ? Prefilled{"1", "One of each."} : Offer();
}

// The PCI functions of the rails, if they are the same on every node.
Names railFunctions(Answers& answers) {
    std::set<Names> lists;
    for (const NodeValues* node : answers.includedNodes()) {
        Names addresses;
        for (const Nic* rail : answers.fabric().of(*node->node).rails())
            addresses.push_back(rail->hca ? rail->hca->pci.value_or("") : "");
        sortUnique(addresses);
        lists.insert(std::move(addresses));
    }
    const auto isAddress = [](const std::string& text) { return isPlainName(replaceAll(text, ":", "")); };
    return lists.size() == 1 && std::ranges::all_of(*lists.begin(), isAddress) ? *lists.begin() : Names();
}

Offer offerDeviceSelector(Answers& answers) {
    const Names rails = answers.isGiven("hcas") ? Names() : railFunctions(answers);
    if (rails.empty())
        return std::nullopt;
    return Prefilled{fmt::format(R"(has({0}) && {0} in ["{1}"])", R"(device.attributes["dra.net"].pciAddress)",
                                 join(rails, R"(", ")")),
                     "The rails' places on the PCI bus, which leaves the other NICs to the host."};
}

Offer offerDeviceCount(Answers& answers) {
    const Names rails = railFunctions(answers);
    return rails.empty() ? Offer() : Prefilled{std::to_string(rails.size()), "Every rail of a node."};
}

Offer offerComputeDomain(Answers& answers) {
    const auto look = [&answers] {
        return std::ranges::any_of(answers.shortlist().nodes,
                                   [](const NodeNics* node) { return membershipOf(*node).hasJoined(); });
    };
    return answers.answer("claim-template").empty() && *answers.ofNodes(look)
               ? Prefilled{"yes", "The nodes share an NVLink domain."}
               : Offer();
}

// A taint that is named for a resource keeps off only the Pods that do not use it. Any other is the user's to tolerate.
Offer offerTolerations(Answers& answers) {
    Names resources = answers.words("rdma-resource");
    resources.push_back(answers.answer("gpu-resource"));
    Names keys;
    for (const NodeNics* node : answers.shortlist().nodes)
        for (const Taint& taint : items(node->node->taints))
            if (contains(resources, taint.key) && !contains(keys, taint.key))
                keys.push_back(taint.key);
    if (keys.empty())
        return std::nullopt;
    std::ranges::copy(readWords(answers.profileAnswer("tolerations").answer).value_or(Names()),
                      std::back_inserter(keys));
    sortUnique(keys);
    return Prefilled{join(keys, " "), "The nodes are kept for Pods that ask for it."};
}

constexpr std::pair<std::string_view, Offer (*)(Answers&)> offers[] = {
    {"nccl", offerVersion},
    {"ucx-version", offerUcxVersion},
    {"hcas", offerHcas},
    {"interface", offerInterface},
    {"gid-index", offerGidIndex},
    {"addresses", offerAddresses},
    {"address-family", offerFamily},
    {"ring", offerRing},
    {"cable-prefix", offerCablePrefix},
    {"traffic-class", offerTrafficClass},
    {"launcher", launcherOfCommand},
    {"nodes", nodesOfCommand},
    {"nodes", offerNodeCount},
    {"prefill-nodes", prefillNodesOfCommand},
    {"port", portOfCommand},
    {"ucx", ucxOfCommand},
    {"gpus-per-node", gpusOfCommand},
    {"gpus-per-node", offerGpuCount},
    {"attachment", offerAttachment},
    {"networks", offerNetworks},
    {"rdma-resource", offerRdmaResource},
    {"rdma-count", offerRdmaCount},
    {"device-selector", offerDeviceSelector},
    {"device-count", offerDeviceCount},
    {"compute-domain", offerComputeDomain},
    {"tolerations", offerTolerations},
};

} // namespace

Prefilled prefill(const std::string& id, Answers& answers) {
    for (const auto& [name, offer] : offers)
        if (auto offered = name == id ? offer(answers) : Offer())
            return std::move(*offered);
    return answers.profileAnswer(id);
}

} // namespace weft
