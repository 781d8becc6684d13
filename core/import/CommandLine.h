#pragma once

#include "model/Cluster.h"

namespace weft::paste {

// One command of a transcript, with whatever its output was piped through.
struct Pipeline {
    std::string program; // without its folder, sudo or the like
    Names arguments;
    std::vector<Names> filters;

    // As a word of its own, as in `-d`, `--dev` or `--dev=x`.
    bool has(std::string_view option) const;
    // In any group of single-letter options, as `l` is in `-Hl`.
    bool hasLetter(char letter) const;
    const std::string* valueOf(std::string_view option) const;
    // The arguments that do not start with a dash.
    Names operands() const;
    // Whether every line like `sample` is sure to pass the filters.
    bool keeps(std::string_view sample) const;
    bool isFiltered() const;
};

struct CommandLine {
    std::vector<Pipeline> pipelines;
    // Set when it ran elsewhere, through ssh, srun or `kubectl exec`; empty if the machine is not named.
    std::optional<std::string> remoteHost;
    std::optional<Place> place;
    bool labelsLines = false; // pdsh and clush put the host before each line
};

// A loose reading of what was typed at a prompt: enough to tell which tools ran, and how much they were asked for.
CommandLine parseCommandLine(std::string_view text);

} // namespace weft::paste
