#pragma once

#include "collect/Ways.h"
#include "verify/Request.h"

namespace weft {

// Touches no node.
Result<VerifyPreview> previewVerify(const VerifyRequest& request, const Cluster& cluster);
// Does what the preview shows, without asking. After a stop it soon returns what was measured, which is saved too.
// For Kubernetes it only writes jobs.
Result<VerifyRun> runVerify(const VerifyRequest& request, const Cluster& cluster, const std::stop_token& stop = {},
                            const VerifyObserver& observer = {});
// An earlier run. For Kubernetes it judges the logs that have come since, and writes any jobs that they call for.
Result<VerifyRun> readVerifyFolder(const std::string& folder);

// Only where nothing tells how the nodes were probed does the plan's target decide.
Via wayAsProbed(const Ways& ways, const Plan& plan, const Cluster& cluster);

// The same request on the command line. `clusterSource` is a file or demo:NAME.
std::string verifyCommandLine(const VerifyRequest& request, std::string_view clusterSource);

} // namespace weft
