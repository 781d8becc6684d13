#pragma once

#include "base/Error.h"
#include "model/Cluster.h"

namespace weft {

struct KubernetesObjects {
    // Each with its name, scheduler name, labels, taints, allocatable resources, kernel and CPU count.
    std::vector<Node> nodes;
    std::vector<NetworkAttachment> attachments;
};

// What `kubectl get nodes -o json` or `kubectl get network-attachment-definitions -A -o json` prints:
// a list or a single object. `file` names the text in errors.
Result<KubernetesObjects> readKubernetesJson(std::string_view text, const std::string& file);

// Copies what the Kubernetes Node says onto `node`, keeping what was seen on the machine itself.
void addKubernetesFacts(Node& node, const Node& described);

} // namespace weft
