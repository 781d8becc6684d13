#include "collect/Import.h"

#include "base/Decode.h"
#include "import/CablingPlan.h"
#include "import/Readers.h"
#include "probe/ProbeOutput.h"
#include "probe/ScanText.h"
#include "snapshot/Snapshot.h"
#include "snapshot/Switches.h"

#include <fmt/format.h>

#include <deque>
#include <filesystem>
#include <utility>

namespace weft {
namespace {

using paste::Block;
using paste::PlacedReading;

std::string stemOf(const std::string& file) {
    std::filesystem::path path = std::filesystem::path(file).filename();
    if (path.extension() == ".gz")
        path = path.stem();
    static constexpr std::string_view endings[] = {".txt", ".log", ".out", ".xml", ".json", ".md"};
    return (contains(endings, lower(path.extension().string())) ? path.stem() : path).string();
}

std::optional<std::string> nodeNamedBy(const Paste& paste) {
    constexpr std::string_view prefix = "node-";
    if (paste.node)
        return paste.node;
    const std::string stem = stemOf(paste.file);
    return stem.starts_with(prefix) ? paste::textIfAny(stem.substr(prefix.size())) : std::nullopt;
}

bool isSameHost(std::string_view a, std::string_view b) { return a.substr(0, a.find('.')) == b.substr(0, b.find('.')); }

// What one paste shows of one machine.
struct NodePaste {
    std::string host; // empty when the text does not say
    bool labelled = false;
    std::vector<Block> blocks;
    std::set<std::string> tools;
    std::vector<PlacedReading> readings;
};

class Importer {
public:
    Importer(Cluster base, std::optional<Place> seenIn) : m_seenIn(seenIn) {
        m_result.cluster = std::move(base);
        for (std::size_t i = 0; i < m_result.cluster.nodes.size(); ++i)
            remember(i);
        for (std::size_t i = 0; i < m_result.cluster.unreachable.size(); ++i)
            m_placeOfSilent.emplace(m_result.cluster.unreachable[i].name, i);
    }

    Result<void> add(const Paste& paste) {
        if (paste.text.size() > largestPaste)
            return fail(fmt::format("is larger than {} MiB; import it in parts", largestPaste / mebibyte), paste.file);
        std::string& text = m_texts.emplace_back(cleanPaste(paste.text));
        if (const std::size_t zero = text.find('\0'); zero != std::string::npos)
            return fail("is binary, not a paste of text", paste.file, lineAt(text, zero));
        if (trim(text).starts_with('{') && hasText(text, "\"weft-snapshot\""))
            return readSnapshot(text, paste.file).map([&](Cluster saved) {
                addSnapshot(std::move(saved), paste.file);
            });
        if (auto plan = paste::readCablingPlan(text, paste.file))
            return plan->map([&](const std::vector<PlannedCable>& cables) {
                note({{"cabling plan", counted(cables.size(), "cable")}, paste.file, 1}, "");
                m_result.cluster.cablingPlan = cables;
            });
        for (probe::FabricScan& scan : probe::takeScans(text))
            addScanned(std::move(scan), paste.file);
        if (isProbeOutput(text))
            return readProbeOutputs(text, paste.file).map([&](std::vector<Node> nodes) {
                addProbed(std::move(nodes), paste);
            });
        return paste::splitTranscript(text, paste.file).and_then([&](std::vector<Block> blocks) {
            return addTranscript(std::move(blocks), paste);
        });
    }

    Result<Imported> finish() && {
        placeUnnamed();
        for (const auto& [index, nodePastes] : m_sittingsOf)
            if (auto done = readNode(m_result.cluster.nodes[index], nodePastes); !done)
                return fail(done.error());
        for (const Node& described : m_kubernetes.nodes)
            describe(indexOf(nodeOnHost(described.name)), described);
        for (const NetworkAttachment& attachment : m_kubernetes.attachments)
            addAttachment(attachment);
        for (const std::size_t index : m_touched) {
            Node& node = m_result.cluster.nodes[index];
            paste::learn(node.seen.in, m_seenIn);
            m_result.nodes.push_back(node.name);
        }
        std::erase_if(m_result.silent, [this](const UnreachableNode& node) {
            const auto found = m_indexOf.find(node.name);
            return found == m_indexOf.end() || m_touched.contains(found->second) || m_replaced.contains(found->second);
        });
        std::erase_if(m_result.cluster.unreachable,
                      [&](const UnreachableNode& node) { return m_indexOf.contains(node.name); });
        joinSwitches(m_result.cluster);
        std::ranges::move(addHostsOfScans(m_result.cluster), std::back_inserter(m_result.nodes));
        return std::move(m_result);
    }

private:
    void remember(std::size_t index) {
        const Node& node = m_result.cluster.nodes[index];
        m_indexOf[node.name] = index;
        m_indexOf.try_emplace(node.jobName(), index);
        if (node.hostname)
            m_indexOf.try_emplace(*node.hostname, index);
    }

    std::size_t indexOf(const std::string& name) {
        const auto [entry, isNew] = m_indexOf.try_emplace(name, m_result.cluster.nodes.size());
        if (isNew) {
            Node& node = m_result.cluster.nodes.emplace_back();
            node.name = name;
            node.seen.via = "import";
            if (const auto silent = m_placeOfSilent.find(name); silent != m_placeOfSilent.end())
                node = m_result.cluster.unreachable[silent->second].last.value_or(node);
        }
        m_touched.insert(entry->second);
        return entry->second;
    }

    // A prompt shows a host's short name, and Kubernetes often its full one.
    std::string nodeOnHost(const std::string& host) const {
        if (m_indexOf.contains(host))
            return host;
        const auto found = m_nodeOfPrompt.find(host.substr(0, host.find('.')));
        return found == m_nodeOfPrompt.end() ? host : found->second;
    }

    void note(const PlacedReading& placed, const std::string& node) {
        const auto& [tool, detail, understood, damage] = placed.reading;
        const bool damaged = !damage.empty();
        (understood && !damaged ? m_result.understood : m_result.skipped)
            .push_back({placed.file, placed.line, tool == "kubectl" ? "" : node, tool,
                        damaged ? fmt::format("damaged: {}; {}", damage, detail) : detail, damaged});
    }

    // What an earlier Node object said gives way to this one. What was seen on the node itself does not.
    void describe(std::size_t index, const Node& described) {
        Node& node = m_result.cluster.nodes[index];
        if (!described.labels.empty())
            std::erase_if(node.labels, [](const auto& label) { return !label.first.starts_with("slurm/"); });
        if (node.allocatable && !m_sittingsOf.contains(index)) {
            paste::learn(node.kernel, described.kernel);
            paste::learn(node.gpuDriver, described.gpuDriver);
            if (std::ranges::none_of(items(node.gpus), [](const Gpu& gpu) { return gpu.pci || gpu.knownToDriver; }))
                paste::learn(node.gpus, described.gpus);
        }
        addKubernetesFacts(node, described);
    }

    // The newer of the two stays, or else the later.
    void replaceNode(Node node, const std::string& file) {
        const std::size_t index = indexOf(node.name);
        Node& known = m_result.cluster.nodes[index];
        node.name = known.name;
        m_replaced.insert(index);
        if (node.seen.at && known.seen.at > node.seen.at) {
            note({{"older facts", "the node was also seen later, at " + printable(*known.seen.at), false}, file, 1},
                 node.name);
            std::swap(node, known);
        }
        keepRoles(items(known.hcas), node);
        if (!node.allocatable && known.allocatable)
            addKubernetesFacts(node, known);
        known = std::move(node);
        remember(index);
    }

    void addSnapshot(Cluster saved, const std::string& file) {
        Cluster& cluster = m_result.cluster;
        note({{"snapshot", counted(saved.nodes.size(), "node")}, file, 1}, "");
        cluster.synthetic = cluster.synthetic || saved.synthetic;
        cluster.redacted = cluster.redacted || saved.redacted;
        paste::learn(cluster.name, saved.name);
        paste::learn(cluster.description, saved.description);
        for (UnreachableNode& silent : saved.unreachable) {
            const auto [place, isNew] = m_placeOfSilent.try_emplace(silent.name, cluster.unreachable.size());
            UnreachableNode& known = isNew ? cluster.unreachable.emplace_back() : cluster.unreachable[place->second];
            m_result.silent.push_back({silent.name, silent.reason});
            known = {silent.name, silent.reason, silent.last ? silent.last : known.last};
        }
        for (const NetworkAttachment& attachment : items(saved.networkAttachments))
            addAttachment(attachment);
        takeCabling(cluster, saved);
        auto touched = std::exchange(m_touched, {});
        for (Node& node : saved.nodes)
            replaceNode(std::move(node), file);
        m_touched = std::move(touched);
    }

    void addScanned(probe::FabricScan scan, const std::string& file) {
        const std::size_t count = scan.switches.size();
        const std::string detail =
            fmt::format("{} {} and {}{}", count, count == 1 ? "switch" : "switches", counted(scan.adapters, "adapter"),
                        scan.isPartial ? ", which are not the whole fabric" : "");
        note({{scan.tool, count == 0 ? "it shows no switch" : detail, count > 0}, file, scan.line}, "");
        addScan(m_result.cluster, std::move(scan.switches));
    }

    void addProbed(std::vector<Node> nodes, const Paste& paste) {
        for (Node& node : nodes) {
            if (nodes.size() == 1)
                node.name = nodeNamedBy(paste).value_or(node.name);
            note({{"probe", "all its facts"}, paste.file, 1}, node.name);
            replaceNode(std::move(node), paste.file);
        }
    }

    void addAttachment(const NetworkAttachment& attachment) {
        auto& known = m_result.cluster.networkAttachments;
        std::erase_if(known ? *known : known.emplace(), [&](const NetworkAttachment& other) {
            return other.name == attachment.name && other.inNamespace == attachment.inNamespace;
        });
        known->push_back(attachment);
    }

    // A first reading, which tells the machines with something to say from, say, the login node.
    Result<void> survey(NodePaste& nodePaste) {
        paste::Draft draft;
        for (const Block& block : nodePaste.blocks) {
            auto readings = paste::readBlock(block, draft);
            if (!readings)
                return fail(readings.error());
            nodePaste.readings.insert(nodePaste.readings.end(), readings->begin(), readings->end());
        }
        for (const PlacedReading& placed : nodePaste.readings)
            if (placed.reading.understood && placed.reading.tool != "kubectl")
                nodePaste.tools.insert(placed.reading.tool);
        if (nodePaste.host.empty())
            nodePaste.host = draft.node.hostname.value_or("");
        std::ranges::move(draft.kubernetes.nodes, std::back_inserter(m_kubernetes.nodes));
        std::ranges::move(draft.kubernetes.attachments, std::back_inserter(m_kubernetes.attachments));
        return {};
    }

    Result<void> addTranscript(std::vector<Block> blocks, const Paste& paste) {
        std::vector<NodePaste> nodePastes;
        std::map<std::string, std::size_t> sittingOf;
        for (Block& block : blocks) {
            const auto [entry, isNew] = sittingOf.try_emplace(block.host, nodePastes.size());
            if (isNew)
                nodePastes.push_back({block.host, block.hostIsLabel, {}, {}, {}});
            nodePastes[entry->second].blocks.push_back(std::move(block));
        }
        for (NodePaste& nodePaste : nodePastes) {
            if (auto surveyed = survey(nodePaste); !surveyed)
                return surveyed;
            if (nodePaste.tools.empty())
                for (const PlacedReading& placed : nodePaste.readings)
                    note(placed, "");
        }
        std::erase_if(nodePastes, [](const NodePaste& nodePaste) { return nodePaste.tools.empty(); });
        assign(std::move(nodePastes), nodeNamedBy(paste));
        return {};
    }

    void assign(std::vector<NodePaste> nodePastes, const std::optional<std::string>& named) {
        Names hosts;
        for (const NodePaste& nodePaste : nodePastes)
            if (!nodePaste.host.empty())
                hosts.push_back(nodePaste.host);
        const auto namesake =
            std::ranges::find_if(hosts, [&](const std::string& host) { return named && isSameHost(host, *named); });
        const std::string mainHost = namesake != hosts.end() ? *namesake : hosts.empty() ? "" : hosts.front();
        for (NodePaste& nodePaste : nodePastes) {
            const bool isMain = nodePaste.host.empty() || nodePaste.host == mainHost;
            if (nodePaste.labelled && hosts.size() > 1)
                give(std::string(nodePaste.host), std::move(nodePaste));
            else if (named && isMain)
                give(*named, std::move(nodePaste));
            else if (named)
                skipStranger(nodePaste, *named);
            else if (!nodePaste.host.empty() || hosts.size() == 1)
                give(nodeOnHost(nodePaste.host.empty() ? mainHost : nodePaste.host), std::move(nodePaste));
            else
                m_unnamed.push_back(std::move(nodePaste));
        }
    }

    void give(const std::string& name, NodePaste&& nodePaste) {
        if (!nodePaste.host.empty())
            m_nodeOfPrompt.try_emplace(nodePaste.host, name);
        m_sittingsOf[indexOf(name)].push_back(std::move(nodePaste));
    }

    void skipStranger(const NodePaste& nodePaste, const std::string& named) {
        const Block& first = nodePaste.blocks.front();
        note({{join({nodePaste.tools.begin(), nodePaste.tools.end()}, ", "),
               fmt::format("run on {}, while this paste describes {}", quote(nodePaste.host), quote(named)), false},
              first.file,
              first.line},
             "");
    }

    // Pastes that name no machine describe one and the same, unless a tool's output comes twice.
    void placeUnnamed() {
        if (m_unnamed.empty())
            return;
        std::set<std::string> tools;
        bool repeats = false;
        for (const NodePaste& nodePaste : m_unnamed)
            for (const std::string& tool : nodePaste.tools)
                repeats = (!tools.insert(tool).second && tool != "mlnx_qos" && tool != "sysfs") || repeats;
        const std::vector<Node>& nodes = m_result.cluster.nodes;
        std::optional<std::string> shared;
        if (!repeats && nodes.size() + m_kubernetes.nodes.size() == 1)
            shared = nodes.empty() ? m_kubernetes.nodes.front().name : nodes.front().name;
        else if (!repeats && m_touched.size() == 1)
            shared = nodes[*m_touched.begin()].name;
        else if (!repeats && m_unnamed.size() > 1)
            shared = unusedName("node");
        for (NodePaste& nodePaste : m_unnamed) {
            const std::string name = shared ? *shared : unusedName(stemOf(nodePaste.blocks.front().file));
            give(name, std::move(nodePaste));
        }
    }

    std::string unusedName(const std::string& wanted) {
        const std::string stem = wanted.empty() || wanted == "-" ? "node" : replaceAll(wanted, " ", "-");
        std::string name = stem;
        for (int& number = m_lastNumberOf.try_emplace(stem, 1).first->second; m_indexOf.contains(name);)
            name = fmt::format("{}-{}", stem, ++number);
        return name;
    }

    Result<void> readNode(Node& node, const std::vector<NodePaste>& nodePastes) {
        paste::Draft draft(node);
        std::set<std::string_view> commands; // that listed GPUs or ports in this look at the node
        for (const NodePaste& nodePaste : nodePastes) {
            if (!commands.empty() && !nodePaste.blocks.back().typed.empty())
                draft.gpusAreEarlier = !draft.numberedGpus.empty();
            // An ssh alias, a label or an address is only what the node was called from outside.
            const bool fromPrompt = !nodePaste.blocks.front().command->remoteHost && !nodePaste.labelled;
            if (fromPrompt && !draft.node.hostname)
                draft.node.hostname = paste::textIfAny(nodePaste.host);
            for (const Block& block : nodePaste.blocks) {
                if (commands.contains(block.typed)) {
                    draft.lookAgain();
                    commands.clear();
                }
                const int listsBefore = draft.wholeLists;
                const auto readings = paste::readBlock(block, draft);
                if (draft.wholeLists > listsBefore && !block.typed.empty())
                    commands.insert(block.typed);
                if (!readings)
                    return fail(readings.error());
                for (const PlacedReading& placed : *readings)
                    note(placed, node.name);
            }
        }
        paste::learn(draft.statedPlace, m_seenIn);
        node = paste::finish(std::move(draft));
        return {};
    }

    std::optional<Place> m_seenIn;
    Imported m_result;
    std::deque<std::string> m_texts;              // the blocks point into these
    std::map<std::string, std::size_t> m_indexOf; // of each node, by every name it goes by
    std::map<std::string, std::string> m_nodeOfPrompt;
    std::map<std::string, std::size_t> m_placeOfSilent;
    std::map<std::string, int> m_lastNumberOf; // each stem of a made-up name
    std::set<std::size_t> m_touched;
    std::set<std::size_t> m_replaced;
    std::map<std::size_t, std::vector<NodePaste>> m_sittingsOf;
    std::vector<NodePaste> m_unnamed;
    KubernetesObjects m_kubernetes;
};

Error nothingUnderstood(const Imported& imported, const std::string& firstFile) {
    constexpr std::string_view advice = "there is a list of what to run and paste (`weft import --print-commands`)";
    if (imported.skipped.empty())
        return {fmt::format("holds nothing to import; {}", advice), firstFile};
    const ImportNote& first = imported.skipped.front();
    return {fmt::format("nothing here describes a node ({}: {}); {}", quote(first.what), first.detail, advice),
            first.file, first.line};
}

} // namespace

Result<Imported> importPastes(const std::vector<Paste>& pastes, Cluster base, std::optional<Place> seenIn) {
    Importer importer(std::move(base), seenIn);
    for (const Paste& paste : pastes)
        if (auto added = importer.add(paste); !added)
            return fail(added.error());
    auto imported = std::move(importer).finish();
    if (imported && imported->understood.empty() && imported->nodes.empty())
        return fail(nothingUnderstood(*imported, pastes.empty() ? "" : pastes.front().file));
    return imported;
}

Result<Paste> loadPaste(const std::string& path) {
    return readFile(path, largestPaste).map([&](std::string text) { return Paste{path, std::move(text), {}}; });
}

} // namespace weft
