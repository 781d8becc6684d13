#include "collect/ProbeRun.h"

#include "probe/ProbeOutput.h"

namespace weft::probing {

remote::Request ProbeRun::request() const { return {.input = probeScript(m_plan.sudo), .endMark = probeEndMark}; }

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
    return std::move(m_cluster);
}

} // namespace weft::probing
