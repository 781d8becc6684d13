#include "predict/ucx/UcxPredictor.h"

#include "catalog/UcxVariables.h"
#include "predict/ucx/UcxReach.h"

#include <fmt/format.h>

namespace weft {

namespace {

bool hasUcxVariable(const View& view, Layer weakest) {
    const auto& variables = view.environment->variables;
    for (auto at = variables.lower_bound("UCX_"); at != variables.end() && at->first.starts_with("UCX_"); ++at)
        if (!at->second.origin || at->second.origin->layer >= weakest)
            return true;
    return false;
}

} // namespace

bool isSetUpForUcx(const View& view) {
    return view.job->ucx || view.job->ucxLoad || hasUcxVariable(view, Layer::Image);
}

bool mayUseUcx(const View& view) {
    return view.job->ucx || view.job->ucxLoad || hasUcxVariable(view, Layer::ConfigFile) ||
           (view.seesNodeFiles && view.node->library("ucx"));
}

UcxPredictor::UcxPredictor(const Job& job, std::span<const Node* const> nodes, std::optional<Version> assumed)
    : m_resolver(job), m_nodes(nodes), m_assumed(assumed.value_or(newestKnownUcx())), m_opened(nodes.size()) {}

OpenedUcx UcxPredictor::open(const Node& node) {
    const View view = m_resolver.on(node);
    const Version release = view.ucx.value_or(m_assumed);
    OpenedUcx opened =
        openUcx(view, m_settings.try_emplace({view.environment.get(), release}, view, release).first->second);
    opened.choices.isReleaseAssumed = !view.ucx;
    return opened;
}

const OpenedUcx& UcxPredictor::openedAt(std::size_t place) {
    if (!m_opened[place])
        m_opened[place] = open(*m_nodes[place]);
    return *m_opened[place];
}

UcxChoices UcxPredictor::on(std::size_t place, const Node& node) {
    constexpr std::size_t mostPeersTried = 4;
    std::optional<OpenedUcx> standIn;
    const OpenedUcx& own =
        place < m_nodes.size() && &node == m_nodes[place] ? openedAt(place) : standIn.emplace(open(node));
    const std::size_t count = m_nodes.size();
    if (count < 2)
        return reachWithUcx(own, nullptr);
    // A peer with a fault of its own is no test of this node, while there is another.
    const OpenedUcx* peer = nullptr;
    const auto isAsWell = [&] {
        return !peer->choices.start.fails() && peer->choices.ports.size() >= own.choices.ports.size();
    };
    for (std::size_t step = 0; step < std::min(count - 1, mostPeersTried) && !(peer && isAsWell()); ++step)
        peer = &openedAt((place + 1 + (count / 2 - 1 + step) % (count - 1)) % count);
    UcxChoices choices = reachWithUcx(own, peer);
    if (choices.cause && (!isAsWell() || peer->choices.interfaces.size() < own.choices.interfaces.size())) {
        const UcxChoices alone = reachWithUcx(own, nullptr);
        choices.isPeersFault = !alone.cause || (!alone.fails() && choices.fails());
    }
    return choices;
}

UcxChoices predictUcx(const Job& job, const Cluster& cluster, const Node& node) {
    const std::vector<const Node*> nodes = nodesOfJob(job, cluster);
    const auto place = std::ranges::find(nodes, node.name, &Node::name) - nodes.begin();
    return UcxPredictor(job, nodes).on(static_cast<std::size_t>(place), node);
}

Names assumptionsAbout(const UcxChoices& choices) {
    Names assumptions;
    const Version series{choices.release.series, choices.release.release};
    const Version nearest = std::clamp(series, knownUcxReleases().front(), newestKnownUcx());
    if (choices.isReleaseAssumed)
        assumptions.push_back(fmt::format("the job uses UCX {}; name its version (`--ucx`), which `ucx_info -v` prints",
                                          choices.release.text()));
    else if (nearest != series)
        assumptions.push_back(fmt::format("UCX {} acts like {}, the nearest release that Weft knows",
                                          choices.release.text(), nearest.text()));
    if (choices.cause && choices.cause->isAssumed)
        assumptions.emplace_back("the InfiniBand ports are only in the default partition");
    return assumptions;
}

} // namespace weft
