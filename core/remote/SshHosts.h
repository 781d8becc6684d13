#pragma once

#include "base/Text.h"

// The hosts that an ssh configuration names. ssh has no way to list them, so the files are read here. Nothing in them
// is run, and what they say is only offered: connecting still goes by `ssh -G`.
namespace weft::remote {

struct ConfiguredHost {
    std::string name;
    Names jumps;              // the nearest first, without users and ports
    bool hasOwnProxy = false; // a command, which may hold a secret
};

struct ConfiguredHosts {
    std::string file;                  // to give to ssh with -F; empty when it reads that one by itself
    std::vector<ConfiguredHost> hosts; // under one name each, without those for git
    Names troubles;
};

// With no `file`, the user's and the system's.
ConfiguredHosts readConfiguredHosts(const std::string& file);

} // namespace weft::remote
