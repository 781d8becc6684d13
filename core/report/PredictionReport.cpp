#include "report/PredictionReport.h"

#include "base/HostRange.h"
#include "base/Json.h"
#include "predict/nccl/GidChoice.h"
#include "predict/nccl/PeerPaths.h"
#include "report/StatusText.h"
#include "report/UcxReport.h"

#include <fmt/format.h>

namespace weft {
namespace {

// Null when NCCL would fail there; left out, with its reason beside it, when unknown.
template <class T> void putChoice(Json& json, const char* key, const Choice<T>& choice) {
    if (choice.outcome != Outcome::Unknown)
        json[key] = choice.chosen() ? Json(choice.value) : Json();
    json[choice.outcome == Outcome::Unknown ? "unknown" : "reasons"][key] = choice.reason;
}

Json portsJson(std::vector<PortChoice> ports) {
    std::ranges::sort(ports, {},
                      [](const PortChoice& p) { return std::pair(std::string_view(p.hca->name), p.port->number); });
    Json json = Json::array();
    for (const PortChoice& choice : ports) {
        Json port{{"device", choice.hca->name}, {"port", choice.port->number}};
        putChoice(port, "gid_index", choice.gidIndex);
        port.erase("reasons");
        json.push_back(std::move(port));
    }
    return json;
}

Json gpuJson(const GpuRoutes& routes) {
    Json json = Json::object();
    if (routes.gpu->pci)
        json["pci"] = *routes.gpu->pci;
    json["path"] = json["gdr_recv"] = json["gdr_send"] = Json::array();
    for (const NicPath& path : routes.paths) {
        json["path"].push_back(nameOf(path.type));
        json["gdr_recv"].push_back(path.gdrRecv);
        json["gdr_send"].push_back(path.gdrSend);
    }
    return json;
}

void putGpuPaths(Json& json, const GpuPaths& paths) {
    if (paths.outcome == Outcome::Fails) {
        json["nics"] = json["gpus"] = Json();
        json["reasons"]["gpus"] = paths.reason;
        return;
    }
    for (const NetDevice& nic : paths.nics)
        json["nics"].push_back(nic.name);
    if (paths.outcome == Outcome::Unknown) {
        json["unknown"]["gpus"] = paths.reason;
        return;
    }
    json["gpus"] = Json::array();
    for (const GpuRoutes& routes : paths.gpus) {
        json["gpus"].push_back(gpuJson(routes));
        Json& localNics = json["local_nics"].emplace_back(Json::array());
        for (const std::size_t nic : routes.localNics)
            localNics.push_back(paths.nics[nic].name);
    }
}

Json peersJson(const View& view) {
    Json json = Json::array();
    for (const PeerPath& path : predictPeerPaths(view))
        json.push_back({{"gpus", {path.first, path.second}},
                        {"transport", nameOf(path.transport)},
                        {"reason", joinClauses(path.reasons)},
                        {"hazards", path.hazards}});
    return json;
}

Choice<std::string> namedLink(const Choice<NodeLink>& link) {
    return {link.outcome, std::string(nameOf(link.value)), link.reason};
}

Json nodeJson(const NodePrediction& node) {
    const Choices& choices = node.choices;
    Json json{{"name", node.view.node->name}};
    putChoice(json, "bootstrap", choices.bootstrap);
    putChoice(json, "network", choices.network);
    if (node.nvlink.matters())
        putChoice(json, "within_domain", namedLink(node.nvlink.link));
    if (choices.portsKnown)
        json["ports"] = portsJson(choices.ports);
    else
        json["unknown"]["ports"] = choices.portDoubt.empty() ? choices.network.reason : choices.portDoubt;
    for (const PortChoice& port : choices.ports)
        json["reasons"]["gid_index"][fmt::format("{}:{}", port.hca->name, port.port->number)] = port.gidIndex.reason;
    putGpuPaths(json, *node.gpuPaths);
    if (node.view.node->gpus)
        json["peers"] = peersJson(node.view);
    if (node.ucx)
        json["ucx"] = ucxJson(*node.ucx);
    return json;
}

// A block of lines under one heading, in which subjects with the same remark share a line.
class Rows {
public:
    void add(std::string subject, const std::string& remark) {
        const auto same = std::ranges::find(m_rows, remark, &Row::remark);
        (same != m_rows.end() ? *same : m_rows.emplace_back(Row{{}, remark})).subjects.push_back(std::move(subject));
    }

    std::string text(std::string_view heading) const {
        std::string text;
        for (const Row& row : m_rows) {
            text += fmt::format("  {:<11}{}\n", text.empty() ? heading : "", printable(join(row.subjects, " ")));
            text += fmt::format("  {:<11}  {}\n", "", printable(row.remark));
        }
        return text;
    }

private:
    struct Row {
        Names subjects;
        std::string remark;
    };
    std::vector<Row> m_rows;
};

std::string choiceText(std::string_view heading, const Choice<std::string>& choice) {
    Rows rows;
    rows.add(choice.chosen() ? choice.value : choice.fails() ? "FAILS" : "unknown", choice.reason);
    return rows.text(heading);
}

std::string gidRemark(const View& view, const PortChoice& choice) {
    if (!choice.gidIndex.chosen())
        return (choice.gidIndex.fails() ? "GID selection FAILS: " : "GID unknown: ") + choice.gidIndex.reason;
    const Port& port = *choice.port;
    const Gid* gid = view.seesNodeGids ? port.gid(choice.gidIndex.value) : nullptr;
    if (gid && port.linkLayer == LinkLayer::Ethernet)
        return fmt::format("GID {} ({}): {}", gid->index, kindOf(*gid), explainGid(view, port, *gid));
    const bool isEmpty = isEmptySlot(view, port, choice.gidIndex);
    return fmt::format("GID {}{}: {}", choice.gidIndex.value,
                       isEmpty ? " (an empty slot, so connecting will fail)" : "", choice.gidIndex.reason);
}

std::string portsText(const NodePrediction& node) {
    const auto label = [](const auto& choice) { return fmt::format("{}:{}", choice.hca->name, choice.port->number); };
    Rows used;
    for (const PortChoice& choice : node.choices.ports)
        used.add(label(choice), gidRemark(node.view, choice));
    if (!node.choices.ports.empty() && !node.choices.portsKnown)
        used.add("perhaps more", node.choices.portDoubt);
    constexpr const char* reasons[] = {"cannot be opened", "not active", "neither InfiniBand nor RoCE",
                                       "left out by `NCCL_IB_HCA`", "past NCCL's limit on ports"};
    Rows skipped;
    for (const SkippedPort& port : node.choices.skipped)
        skipped.add(label(port), reasons[static_cast<std::size_t>(port.why)]);
    return used.text("ports") + skipped.text("skipped");
}

std::string gpusText(const NodePrediction& node) {
    const GpuPaths& paths = *node.gpuPaths;
    Rows rows;
    if (paths.outcome != Outcome::Chosen && !node.choices.ports.empty())
        rows.add(paths.outcome == Outcome::Fails ? "FAILS" : "unknown", paths.reason);
    std::string text;
    for (std::size_t i = 0; i < paths.gpus.size(); ++i) {
        Names nics;
        for (const std::size_t nic : paths.gpus[i].localNics) {
            const NicPath& path = paths.gpus[i].paths[nic];
            const char* direct = path.gdrSend   ? "GPUDirect"
                                 : path.gdrRecv ? "GPUDirect to receive only"
                                                : "no GPUDirect";
            nics.push_back(fmt::format("{} ({}, {})", printable(paths.nics[nic].name), nameOf(path.type), direct));
        }
        text += fmt::format("  {:<11}{}\n", fmt::format("GPU {}", i), join(nics, ", "));
    }
    return rows.text("GPUs") + text;
}

std::string trayLinkText(const NvlinkUse& use) {
    if (!use.matters())
        return {};
    Choice<std::string> link = namedLink(use.link);
    if (use.link.value == NodeLink::NvLink)
        link.reason = "to the nodes of its own NVLink domain, and the network to the rest (`--between`)";
    return choiceText("to nodes", link);
}

std::string ucxText(const UcxChoices& choices) {
    std::string text = fmt::format("  {}\n", ucxTitle(choices));
    for (const ChoiceGroup::Line& line : ucxLines(choices)) {
        Rows rows;
        rows.add(replaceAll(line.value, "`", ""), line.reason);
        text += rows.text(lower(line.title));
    }
    return "\n" + text;
}

std::string assumedLines(const Names& assumptions) {
    std::string text;
    for (const std::string& assumption : assumptions)
        text += fmt::format("assumed: {}\n", assumption);
    return text;
}

std::string peersText(const View& view) {
    const auto paths = predictPeerPaths(view);
    const auto remarkOn = [](const PeerPath& path) {
        return fmt::format("{}: {}{}", nameOf(path.transport), joinClauses(path.reasons),
                           path.hazards.empty() ? "" : "; but " + joinClauses(path.hazards));
    };
    Rows rows;
    const auto isLikeFirst = [&](const PeerPath& path) { return remarkOn(path) == remarkOn(paths.front()); };
    if (paths.size() > 1 && std::ranges::all_of(paths, isLikeFirst))
        rows.add("all", remarkOn(paths.front()));
    else
        for (const PeerPath& path : paths)
            rows.add(fmt::format("{}-{}", path.first, path.second), remarkOn(path));
    return rows.text("GPU pairs");
}

} // namespace

std::string predictionText(const Prediction& prediction) {
    std::map<std::string, Names> nodesByText;
    for (const NodePrediction& node : prediction.nodes)
        nodesByText[choiceText("bootstrap", node.choices.bootstrap) + choiceText("network", node.choices.network) +
                    portsText(node) + gpusText(node) + peersText(node.view) + trayLinkText(node.nvlink) +
                    (node.ucx ? ucxText(*node.ucx) : "")]
            .push_back(node.view.node->name);
    std::vector<std::pair<std::string, Names>> groups(nodesByText.begin(), nodesByText.end());
    std::ranges::sort(groups, {},
                      [](const auto& group) { return std::pair(group.second.size(), group.second.front()); });

    std::string text = groups.empty() ? "There is no node to predict for.\n\n" : "";
    for (const auto& [lines, nodes] : groups)
        text += fmt::format("{}\n{}\n", printable(foldHosts(nodes)), lines);
    if (!prediction.unreachable.empty())
        text += fmt::format("did not answer: {}\n", printable(foldHosts(prediction.unreachable)));
    return text + assumedLines(prediction.assumptions);
}

std::string pairText(const PairPrediction& pair) {
    return fmt::format("{}\n{}{}\n{}", printable(join(pair.nodes, " and ")), choiceText("over", namedLink(pair.link)),
                       choiceText("network", pair.network), assumedLines(pair.assumptions));
}

Json pairJson(const PairPrediction& pair) {
    Json json{{"between", pair.nodes}};
    putChoice(json, "link", namedLink(pair.link));
    putChoice(json, "network", pair.network);
    json["assumptions"] = pair.assumptions;
    return json;
}

Json predictionJson(const Prediction& prediction) {
    Json json{
        {"nodes", Json::array()}, {"assumptions", prediction.assumptions}, {"unreachable", prediction.unreachable}};
    for (const NodePrediction& node : prediction.nodes)
        json["nodes"].push_back(nodeJson(node));
    return json;
}

} // namespace weft
