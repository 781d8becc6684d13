#pragma once

#include "verify/Setup.h"

// The folder in which a run keeps its raw output and its summary.
namespace weft::verify {

// Measures into a new folder. After a stop it soon returns what was measured, which is saved too.
Result<VerifyRun> runInFolder(const VerifyRequest& request, Setup setup, const std::stop_token& stop,
                              const VerifyObserver& observer);

// `path` is a run's folder, or the summary in it.
Result<VerifyRun> loadRun(const std::string& path);

// What a folder of Kubernetes jobs keeps, in order to be judged later.
struct KeptRequest {
    VerifyRequest request;
    Cluster cluster;
};
bool keepsRequest(const std::string& folder);
Result<KeptRequest> loadKeptRequest(const std::string& folder);
// Judges the logs that have come since, and writes any jobs that they call for.
Result<VerifyRun> continueJobs(Setup setup, const Summary& earlier);

} // namespace weft::verify
