#pragma once

#include "predict/ucx/UcxDevices.h"
#include "resolve/Resolver.h"

namespace weft {

// The job sets a variable of UCX, or the user has said something of it.
bool isSetUpForUcx(const View& view);
// That, or the job would find UCX on the node.
bool mayUseUcx(const View& view);

// Predicts UCX on the nodes of one job, each against a peer from the other half of them.
class UcxPredictor {
public:
    // Both must outlive it and its results. `assumed` stands in for a release that is not known.
    UcxPredictor(const Job& job, std::span<const Node* const> nodes, std::optional<Version> assumed = {});

    // `node` is the one at `place`, or stands in for it.
    UcxChoices on(std::size_t place, const Node& node);

private:
    OpenedUcx open(const Node& node);
    const OpenedUcx& openedAt(std::size_t place);

    Resolver m_resolver;
    std::span<const Node* const> m_nodes;
    Version m_assumed;
    std::map<std::pair<const Environment*, Version>, UcxSettings> m_settings;
    std::vector<std::optional<OpenedUcx>> m_opened;
};

// `node` is one of the cluster's, or stands in for the one of its name.
UcxChoices predictUcx(const Job& job, const Cluster& cluster, const Node& node);

// What a prediction takes for granted.
Names assumptionsAbout(const UcxChoices& choices);

} // namespace weft
