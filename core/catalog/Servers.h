#pragma once

#include "base/Text.h"

#include <map>

namespace YAML {
class Node;
}

namespace weft {

class YamlFile;

// How an export starts a model server: the `server` of its file in resources/programs.
// Options are `--name` or `--name VALUE`. A list of names is blank-separated, and has no dashes in front.
struct Server {
    // With {nodes}, {rank}, {meeting-port}, and the first node as {first}, or as {first-address} where it binds that.
    Names join;
    std::string joinsByHand; // names of further options that do the same, and give way to those
    Names spread;            // for a command that names no size; with {nodes}, {gpus} on each and {all-gpus}
    Names follow;            // on the nodes after the first
    std::string firstOnly;   // names of options that those nodes refuse
    std::string eachServes;  // names of options under which they are started like the first
    Names asksForRay;        // options under which Ray joins the nodes instead

    Names cannotJoin;            // patterns of the programs that only Ray can join
    std::string copies;          // names of an option that multiplies its GPUs, and holds it to one node,
    std::string copiesShareGpus; // unless one of these is given

    Names behindFrontend; // patterns of the programs that take no requests themselves, and have roles of their own
    Names listen;         // ends in the usual port
    std::string health;   // a path
    std::string tls;      // names of options under which it speaks HTTPS

    std::string address;     // the variable for a node's own address
    std::string nixlAddress; // another, which NIXL's side channel needs
    Names prefill;           // these replace the command's own
    Names decode;
    Names transfer;  // for a command that names no way for the cache
    Names libfabric; // these and the next put NIXL on libfabric
    std::map<std::string, std::string> libfabricVariables;
    std::string router; // with {prefill} and {decode}
};

Server readServer(const YamlFile& yaml, const YAML::Node& node);

} // namespace weft
