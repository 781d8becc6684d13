#include "rules/Checks.h"

#include "base/HostRange.h"
#include "predict/nccl/GpuPaths.h"
#include "resolve/Resolver.h"
#include "rules/runs/LogContradiction.h"

#include <fmt/format.h>

// What the cluster and the job add: the prediction beside what happened, causes that no log shows, and exact fixes.
namespace weft::logs {
namespace {

// What a host's processes show between them.
Process hostOf(const Processes& processes) {
    Process all = **std::ranges::max_element(
        processes, {}, [](const Process* one) { return std::pair(one->usesTcp(), !one->network.empty()); });
    for (const Process* process : processes) {
        all.settings.insert(process->settings.begin(), process->settings.end());
        for (const UsedPort& port : all.ports ? process->activePorts() : std::vector<UsedPort>())
            for (UsedPort& own : *all.ports)
                if (own.device == port.device && own.number == port.number && port.connected)
                    own = port;
        if (!all.usesGpuDirect())
            all.connections = process->connections;
    }
    return all;
}

std::optional<std::string> unlessEmpty(std::string text) {
    return text.empty() ? std::nullopt : std::optional(std::move(text));
}

template <class T> std::string predictedText(const Choice<T>& choice, const std::string& value) {
    return choice.chosen() ? value : choice.fails() ? "fails" : "unknown";
}

std::vector<UsedPort> predictedPorts(const Choices& choices) {
    std::vector<UsedPort> ports;
    for (const PortChoice& choice : choices.ports) {
        const bool isRoce = choice.port->linkLayer == LinkLayer::Ethernet;
        ports.push_back(
            {.device = choice.hca->name,
             .number = choice.port->number,
             .linkLayer = isRoce ? "RoCE" : "IB",
             .gidIndex = isRoce && choice.gidIndex.chosen() ? std::optional(choice.gidIndex.value) : std::nullopt});
    }
    return ports;
}

bool gidsAgree(const std::vector<UsedPort>& predicted, const std::vector<UsedPort>& used) {
    return std::ranges::all_of(used, [&](const UsedPort& port) {
        const auto same = std::ranges::find(predicted, deviceOf(port), &UsedPort::device);
        return !port.gidIndex || same == predicted.end() || !same->gidIndex || same->gidIndex == port.gidIndex;
    });
}

// A plugin that drives the same verbs devices stands in for NCCL's own network.
bool networksAgree(const std::string& predicted, const Process& host) {
    return predicted == host.network || (predicted == "IB" && !host.activePorts().empty()) ||
           (predicted != "IB" && predicted != "Socket" && predicted != "fails" && host.network != "IB" &&
            !host.usesTcp());
}

void compareSettings(const View& view, const Process& host, std::vector<Comparison>& rows) {
    for (const auto& [name, variable] : view.environment->variables) {
        const SeenSetting* seen = host.setting(name);
        const bool isPrintedEarly =
            (name == "NCCL_IB_HCA" && host.ports) || (name == "NCCL_SOCKET_IFNAME" && host.bootstrapLine);
        if (!variable.text || variable.text->empty() || (!seen && !isPrintedEarly) || name.ends_with("_LEVEL"))
            continue;
        const auto number = seen ? parseNumber<std::int64_t>(seen->value) : std::nullopt;
        const bool agrees =
            seen && (trim(*variable.text) == seen->value || (number && number == integerAsNcclReads(*variable.text)));
        if (!agrees)
            rows.push_back({{}, name, *variable.text, seen ? std::optional(seen->value) : std::nullopt, !seen});
    }
    for (const auto& [name, seen] : host.settings)
        if (!view.variable(name) && view.environment->unreadScripts.empty() &&
            (name.starts_with("NCCL_IB_") || name.starts_with("NCCL_SOCKET_")))
            rows.push_back({{}, name, "unset", seen.value, false});
}

std::vector<Comparison> compare(const Rank& rank, const Process& host, bool hasJob) {
    const Choices& choices = rank.choices;
    std::vector<Comparison> rows;
    const auto add = [&](const char* what, std::string predicted, std::optional<std::string> happened,
                         std::optional<bool> agrees = {}) {
        const bool isSame = !happened || predicted == "unknown" || agrees.value_or(predicted == happened);
        rows.push_back({{}, what, std::move(predicted), std::move(happened), isSame});
    };
    add("bootstrap", predictedText(choices.bootstrap, choices.bootstrap.value), unlessEmpty(host.bootstrap.name));
    const std::string network = predictedText(choices.network, choices.network.value);
    add("network", network, unlessEmpty(host.network), networksAgree(network, host));
    const auto ports = predictedPorts(choices);
    if (choices.network.value == "IB" || !host.activePorts().empty()) {
        const bool showsPorts = (host.ports && !host.portsCut) || host.usesTcp();
        add("ports", choices.portsKnown ? portsText(ports) : "unknown",
            showsPorts ? std::optional(portsText(host.activePorts())) : std::nullopt);
    }
    if (const std::string indexes = gidIndexText(ports); !indexes.empty())
        add("GID index", indexes, unlessEmpty(gidIndexText(host.activePorts())), gidsAgree(ports, host.activePorts()));
    if (const auto direct = host.usesGpuDirect(); !ports.empty() && direct && !host.usesTcp()) {
        const auto support = gpuDirectSupport(rank.view);
        const std::string* level = rank.view.text("NCCL_NET_GDR_LEVEL");
        const bool isOff = !support.value || (level && (*level == "LOC" || *level == "0"));
        add("GPUDirect", predictedText(support, isOff ? "off" : "on"), *direct ? "on" : "off");
    }
    if (hasJob)
        compareSettings(rank.view, host, rows);
    return rows;
}

void record(LoggedRun& logged, const Process& host, Comparison row) {
    const SeenSetting* setting = host.setting(row.what);
    const Line& line = setting                   ? setting->line
                       : row.what == "bootstrap" ? host.bootstrapLine
                       : row.what == "network"   ? host.networkLine
                                                 : host.portsLine;
    row.line = line ? line : host.first;
    if (!row.agrees) {
        const bool isSetting = hasText(row.what, "CCL_");
        logged.report(
            {.severity = logged.book().job ? Severity::Warning : Severity::Note,
             .message = isSetting
                            ? fmt::format("the ranks' `{}` is not the job's", printable(row.what))
                            : fmt::format("not as predicted: the {}", row.what == "bootstrap"   ? "bootstrap interface"
                                                                      : row.what == "GPUDirect" ? "use of GPUDirect"
                                                                                                : row.what),
             .evidence = {fmt::format("{} {}, and the log shows {}", isSetting ? "the job has" : "predicted",
                                      quote(row.predicted), quote(*row.happened))},
             .effect = isSetting
                           ? "the image, a config file or the launcher has a say too"
                           : "the job has other settings than were given, or sees the node otherwise than the snapshot",
             .fix = isSetting ? std::nullopt : std::optional(Fix{"probe again, from inside the job"})},
            host, row.line);
    }
    auto& all = logged.book().comparisons;
    const auto same = std::ranges::find_if(all, [&](const Comparison& other) {
        return std::tie(other.what, other.predicted, other.happened) == std::tie(row.what, row.predicted, row.happened);
    });
    (same != all.end() ? *same : all.emplace_back(std::move(row))).nodes.push_back(host.host);
}

void assume(LogContext& book, const std::string& assumption) {
    if (!contains(book.assumptions, assumption))
        book.assumptions.push_back(assumption);
}

// A Pod has a name of its own. Where all nodes would choose alike, any of them stands for it.
const Rank* standIn(const PredictedJob& predicted) {
    const auto choicesOf = [](const Rank& rank) {
        const auto ports = predictedPorts(rank.choices);
        return std::tuple(rank.choices.bootstrap.value, rank.choices.network.value, portsText(ports),
                          gidIndexText(ports));
    };
    const auto isLikeFirst = [&](const Rank& rank) { return choicesOf(rank) == choicesOf(predicted.ranks().front()); };
    return predicted.hasNodes() && std::ranges::all_of(predicted.ranks(), isLikeFirst) ? &predicted.ranks().front()
                                                                                       : nullptr;
}

void compareHosts(LoggedRun& logged, const PredictedJob& predicted, const std::map<std::string, Process>& hosts) {
    LogContext& book = logged.book();
    std::map<const Node*, const Rank*> ranks;
    for (const Rank& rank : predicted.ranks())
        ranks[&rank.node()] = &rank;
    Lazy any([&] { return standIn(predicted); });
    for (const auto& [name, host] : hosts) {
        const auto node = book.nodes.find(name);
        const Rank* rank = node != book.nodes.end() && ranks.contains(node->second) ? ranks[node->second] : any();
        if (!rank) {
            logged.unchecked(rules::predictionDiffers,
                             "the snapshot does not hold all the log's hosts, and its nodes differ");
            continue;
        }
        if (node == book.nodes.end())
            assume(book, "hosts that the snapshot does not name are like its nodes");
        for (Comparison& row : compare(*rank, host, book.job != nullptr))
            record(logged, host, std::move(row));
    }
}

void compareSettingsAlone(LoggedRun& logged, const Job& job, const std::map<std::string, Process>& hosts) {
    Resolver resolver(job);
    for (const auto& [name, host] : hosts) {
        const Node node{.name = name};
        std::vector<Comparison> rows;
        compareSettings(resolver.on(node), host, rows);
        for (Comparison& row : rows)
            record(logged, host, std::move(row));
    }
}

bool wouldExplain(const Finding& predicted, const LogFinding& seen, std::span<const LogFinding> all) {
    const auto explainsAlready = [&](const LogFinding& other) {
        return other.finding.severity != Severity::Note && other.finding.rule != seen.finding.rule &&
               leadsTo(other.finding, seen.finding);
    };
    // These strike every node alike, so they do not explain errors that all lead to one.
    const bool isFabricWide = isAnyOf(predicted, {&rules::trafficClassWithoutPfc, &rules::retriesTooFew});
    if (isFabricWide && !seen.commonHost.empty() && predicted.nodes.size() != 1)
        return false;
    return seen.finding.severity != Severity::Note && !seen.isSymptom && std::ranges::none_of(all, explainsAlready) &&
           (leadsTo(predicted, seen.finding) || contains(predicted.consequences, seen.finding.rule));
}

// Of what `weft check` would say, takes the fixes for what the log shows too, and the causes that the log cannot show.
void addCauses(LoggedRun& logged, const Verdict& predicted) {
    std::map<std::string, std::string> hostOfNode;
    for (const auto& [host, node] : logged.book().nodes)
        hostOfNode[node->name] = host;
    const auto seenCount = static_cast<std::ptrdiff_t>(logged.logFindings().size());
    const Contradictions contradictions(logged);
    for (Finding finding : predicted.findings) {
        for (std::string& node : finding.nodes)
            node = hostOfNode.contains(node) ? hostOfNode[node] : node;
        const std::span seen(logged.logFindings().begin(), logged.logFindings().begin() + seenCount);
        const auto same = std::ranges::find_if(seen, [&](const LogFinding& logFinding) {
            return logFinding.finding.rule == finding.rule && logFinding.finding.severity != Severity::Note;
        });
        const bool isCause = std::ranges::any_of(seen, [&](const LogFinding& logFinding) {
            return wouldExplain(finding, logFinding, seen) && contradictions.allow(finding, logFinding.finding);
        });
        if (same != seen.end() && finding.fix && !finding.fix->changes.empty())
            same->finding.fix = finding.fix;
        if (same != seen.end() || finding.severity == Severity::Note || (!isCause && !logged.book().job) ||
            !contradictions.spare(finding))
            continue;
        finding.consequences.clear();
        finding.evidence.emplace_back(
            isCause ? "found in the snapshot and the settings; it would explain what the log shows"
                    : "found by `weft check`; the log does not show it");
        finding.severity = isCause ? Severity::Warning : Severity::Note;
        logged.report(std::move(finding), {});
    }
}

void addExactFixes(LoggedRun& logged, const PredictedJob& predicted) {
    for (LogFinding& logFinding : logged.logFindings()) {
        Finding& finding = logFinding.finding;
        const auto exactFix = findRule(finding.rule)->onLog.exactFix;
        if (auto fix = exactFix && finding.fix && finding.fix->changes.empty() ? exactFix(predicted) : std::nullopt)
            finding.fix = std::move(fix);
    }
}

void checkPrediction(LoggedRun& logged) {
    LogContext& book = logged.book();
    std::map<std::string, Processes> byHost;
    for (const Process* process : logged.processes())
        if (process->showsInfo)
            byHost[process->host].push_back(process);
    std::map<std::string, Process> hosts;
    for (const auto& [name, processes] : byHost)
        hosts.emplace(name, hostOf(processes));
    if (!book.job && (!book.cluster || hosts.empty()))
        return;

    const auto fullest =
        std::ranges::max_element(hosts, {}, [](const auto& host) { return host.second.settings.size(); });
    Job job = book.job ? *book.job : jobOfSettings(fullest->second, book.log);
    if (!book.job)
        assume(book, "the job has only the settings that the log shows; compare with its file for the rest");
    job.nccl = logged.version() ? logged.version() : job.nccl;
    Names nodes;
    for (const std::string& host : logged.hosts())
        if (const auto node = book.nodes.find(host); node != book.nodes.end())
            nodes.push_back(node->second->name);
    if (!nodes.empty()) {
        job.nodeCount = logged.spread() == Spread::OneNode ? std::optional(1) : std::nullopt;
        job.excludedNodes.clear();
        job.nodes = nodes;
        // Named twice, a lone node is not taken for the whole job.
        if (nodes.size() == 1 && !job.nodeCount)
            job.nodes.push_back(nodes.front());
    }
    if (!book.cluster) {
        compareSettingsAlone(logged, job, hosts);
        addCauses(logged, judge(&job, nullptr));
        logged.unchecked(rules::predictionDiffers, whyNodesAreNeeded);
        return;
    }
    const PredictedJob predicted(&job, book.cluster);
    compareHosts(logged, predicted, hosts);
    addCauses(logged, judge(&job, book.cluster));
    addExactFixes(logged, predicted);
}

} // namespace
} // namespace weft::logs

namespace weft {

const Rule rules::predictionDiffers{
    .text = {"prediction-differs", "NCCL chose otherwise than Weft predicts for this job and cluster",
             "The job saw something that the snapshot does not show, or had settings that its file does not. Images "
             "and nccl.conf set variables, containers see other interfaces and devices, and ports go down."},
    .onLog = {Stage::Prediction, logs::checkPrediction}};

} // namespace weft
