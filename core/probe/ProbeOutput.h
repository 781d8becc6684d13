#pragma once

#include "base/Error.h"
#include "model/Cluster.h"

namespace weft {

// The last that the script prints. Waiting for the stream to close instead would also wait for a tool that hangs.
constexpr std::string_view probeEndMark = "\n@weft end\n";

// The POSIX sh script that prints a node's facts, to be sent on standard input.
std::string probeScript(bool sudo = false);

// The same script, which then runs only `ibnetdiscover`, from that port. The device's name must be plain.
std::string scanScript(bool sudo, const std::string& device, int port, int seconds);
Result<std::vector<Switch>> readScanOutput(std::string text);

// Whether the script's output is in `text`, whatever comes before or after it.
bool isProbeOutput(std::string_view text);

// The node that one run of the script describes, named by its short host name, or "node" if it shows none.
// `file` names the text in errors. Output that was cut short is an error.
Result<Node> readProbeOutput(std::string_view text, const std::string& file = {});

// The same for any number of runs: one after another, or interleaved under the line labels of pdsh, clush or
// `srun --label`.
Result<std::vector<Node>> readProbeOutputs(std::string_view text, const std::string& file = {});

} // namespace weft
