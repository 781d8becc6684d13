#include "collect/ProbeRun.h"

#include "probe/ProbeOutput.h"
#include "snapshot/Switches.h"

namespace weft::probing {

remote::Request ProbeRun::request() const {
    if (!m_scanPoint)
        return {.input = probeScript(m_plan.sudo), .endMark = probeEndMark};
    const auto seconds = static_cast<int>(m_plan.timeout.count());
    return {.input = scanScript(m_plan.sudo, m_scanPoint->device, m_scanPoint->port, seconds),
            .endMark = probeEndMark,
            .mostOutput = 64 * mebibyte};
}

Result<std::string> ProbeRun::takeScanOutput() {
    if (m_scanOutput)
        return std::move(*m_scanOutput);
    return fail(m_cluster.unreachable.empty() ? "it did not answer" : m_cluster.unreachable.front().reason);
}

void ProbeRun::status(const std::string& text) const {
    if (m_observer.onStatus)
        m_observer.onStatus(printable(text));
}

void ProbeRun::expect(const Names& hosts) {
    for (const std::string& host : hosts)
        m_places.emplace(host, m_places.size());
    if (m_observer.onHosts)
        m_observer.onHosts(hosts);
}

void ProbeRun::add(const std::string& name, const remote::Outcome& outcome, const std::function<void(Node&)>& amend,
                   std::optional<Node> known) {
    if (m_scanPoint && hasText(outcome.output, probeEndMark)) {
        const std::scoped_lock lock(m_lock);
        m_scanOutput = outcome.output;
        return;
    }
    auto node = readProbeOutput(outcome.output);
    if (!node) {
        const bool exitedWell = outcome.succeeded() && !isProbeOutput(outcome.output);
        return addFailure(name,
                          exitedWell ? "logged in, but the script was not run: is a command forced?" : outcome.cause(),
                          std::move(known));
    }
    node->name = name;
    node->seen.via = nameOf(m_plan.via);
    if (amend)
        amend(*node);
    addNode(std::move(*node));
}

void ProbeRun::addNode(Node node) {
    if (m_observer.onNode)
        m_observer.onNode(node);
    const std::scoped_lock lock(m_lock);
    m_reported.insert(node.name);
    m_cluster.nodes.push_back(std::move(node));
}

void ProbeRun::addFailure(const std::string& name, const std::string& reason, std::optional<Node> known) {
    if (m_observer.onFailure)
        m_observer.onFailure({name, reason});
    const std::scoped_lock lock(m_lock);
    m_reported.insert(name);
    m_cluster.unreachable.push_back({name, reason, std::move(known)});
}

void ProbeRun::failTheRest(const std::string& reason) {
    for (const auto& [name, place] : m_places)
        if (!m_reported.contains(name))
            addFailure(name, reason);
}

Cluster ProbeRun::finish() {
    const auto place = [this](const auto& entry) {
        const auto found = m_places.find(entry.name);
        return found == m_places.end() ? m_places.size() : found->second;
    };
    std::ranges::sort(m_cluster.nodes, {}, place);
    std::ranges::sort(m_cluster.unreachable, {}, place);
    for (const std::string& twin : dropTwins(m_cluster))
        status(twin);
    joinSwitches(m_cluster);
    return std::move(m_cluster);
}

} // namespace weft::probing
