#pragma once

#include "model/View.h"

namespace weft {

// Works out what a rank of one job has on each node. The only code that knows how config files rank against the
// environment, and which of a node's facts carry over into a job.
class Resolver {
public:
    // `job` must outlive the resolver and its views.
    explicit Resolver(const Job& job) : m_job(job) {}

    View on(const Node& node);

private:
    std::shared_ptr<const Environment> environmentOn(const Node& node, const View& view);

    const Job& m_job;
    std::map<std::string, std::shared_ptr<const Environment>> m_environments;
};

inline View resolve(const Job& job, const Node& node) { return Resolver(job).on(node); }

// The nodes of `cluster` that `job` may land on: those it names, or else all that it does not exclude.
std::vector<const Node*> nodesOfJob(const Job& job, const Cluster& cluster);

} // namespace weft
