#pragma once

#include "base/Text.h"

namespace weft::remote {

struct KubeContext {
    std::string name;
    std::string inNamespace; // empty when it names none
};

struct KubeContexts {
    std::vector<KubeContext> contexts;
    std::string current;
    Names troubles; // which quote nothing of a file
};

// From the files of $KUBECONFIG, merged as kubectl does, or else ~/.kube/config. Their users and servers are not read.
KubeContexts readKubeContexts();

} // namespace weft::remote
