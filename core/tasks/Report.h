#pragma once

#include "model/Cluster.h"
#include "model/Finding.h"
#include "verify/Request.h"

namespace weft {

struct ReportRequest {
    std::string title; // what to call a cluster that has no name
    // Whose settings are shown: the job's, or else the plan's. An empty plan takes the best profile.
    std::optional<Job> job;
    Plan plan;
    std::optional<Version> nccl;
    std::optional<Version> ucx;
    Names measured; // files of nccl-tests results, and folders that `weft verify` or `weft tune` kept
    std::map<std::string, std::string> pastedResults; // by name
    bool redact = false;
};

struct Report {
    std::string html;
    std::string headline;
    bool hasErrors = false;
    bool lacksNodes = false;
    std::string hostTable; // when redacted: which stand-in is which host
};

// The folders of the runs that still speak for some node, and of those that tuned.
Names runsToReport(const std::vector<VerifyRun>& runs);

// All that is known of a cluster, as one file to hand over.
Result<Report> makeReport(const Cluster& seen, const ReportRequest& request);

} // namespace weft
