#include "learn/Run.h"

#include "jobfile/JobFile.h"
#include "rules/Engine.h"

#include <filesystem>

namespace weft::learn {

Result<std::unique_ptr<const Run>> Runner::run(const Attempt& attempt) {
    if (!m_clusters.contains(attempt.actions)) {
        auto nodes = clusterOfLab(m_lab, attempt.actions);
        if (!nodes)
            return fail(nodes.error());
        m_clusters.emplace(attempt.actions, std::move(*nodes));
    }
    auto workloads = readJobs(attempt.job, std::filesystem::path(attempt.folder) / m_lab.jobName);
    if (!workloads)
        return fail(workloads.error().message, m_lab.jobName, workloads.error().line);
    for (Job& workload : *workloads)
        workload.nccl = ncclOfLab(m_lab, attempt.actions);
    return std::make_unique<const Run>(m_clusters.at(attempt.actions), std::move(*workloads));
}

Run::Run(const Cluster& nodes, std::vector<Job> workloads)
    : cluster(nodes), jobs(std::move(workloads)), job(jobs.front()), predicted(&job, &cluster),
      verdict(judge(&job, &cluster)) {}

std::optional<std::string> Run::valueOf(std::string_view name) const {
    const std::string* text = predicted.environments().front().text(name);
    return text ? std::optional(*text) : std::nullopt;
}

} // namespace weft::learn
