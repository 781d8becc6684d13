#pragma once

#include "rules/Engine.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

namespace weft::test {

inline Verdict judged(const Job& job, const Cluster& cluster) { return judge(&job, &cluster); }
inline Verdict judged(const Job& job) { return judge(&job, nullptr); }

// "error gid-empty", for each error and warning, sorted.
inline Names alarms(const Verdict& verdict) {
    Names found;
    for (const Finding& finding : verdict.findings)
        if (finding.severity != Severity::Note)
            found.push_back(fmt::format("{} {}", nameOf(finding.severity), finding.rule));
    std::ranges::sort(found);
    return found;
}

inline Finding findingOf(const Verdict& verdict, std::string_view rule) {
    const auto found = std::ranges::find(verdict.findings, rule, &Finding::rule);
    if (found == verdict.findings.end())
        throw std::runtime_error(fmt::format("no {} among {}", rule, join(alarms(verdict), ", ")));
    return *found;
}

inline bool isUnchecked(const Verdict& verdict, std::string_view rule) {
    return std::ranges::count(verdict.unchecked, rule, &Unchecked::rule) > 0;
}

// The right settings for the demo `roce`, and then `more`.
inline Job roceJob(const Names& more = {}, std::string_view nccl = "2.27.7") {
    Names all{"NCCL_IB_HCA==mlx5_0,mlx5_1,mlx5_2,mlx5_3", "NCCL_SOCKET_IFNAME=eno1", "NCCL_IB_TC=106"};
    all.insert(all.end(), more.begin(), more.end());
    return jobWith(all, nccl);
}

} // namespace weft::test
