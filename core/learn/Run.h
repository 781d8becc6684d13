#pragma once

#include "learn/Lab.h"
#include "model/Finding.h"
#include "rules/PredictedJob.h"

#include <memory>

namespace weft::learn {

// An attempt, put through the predictor and the rules. No comment in the job suppresses anything here.
struct Run {
    Run(const Cluster& nodes, std::vector<Job> workloads);

    // As the first rank has it; nothing when it is unset or computed.
    std::optional<std::string> valueOf(std::string_view name) const;

    const Cluster& cluster;
    const std::vector<Job> jobs;
    const Job& job;
    const PredictedJob predicted;
    const Verdict verdict;
};

// Runs the attempts at one lab, building its nodes once for each set of actions. It must outlive its runs.
class Runner {
public:
    explicit Runner(const Lab& lab) : m_lab(lab) {}

    // An error is in the attempt's job if it names Lab::jobName, and otherwise in the lab.
    Result<std::unique_ptr<const Run>> run(const Attempt& attempt);

private:
    const Lab& m_lab;
    std::map<Names, Cluster> m_clusters;
};

} // namespace weft::learn
