#pragma once

#include "remote/SshFleet.h"

namespace weft::remote {

// Where ssh, srun and kubectl run: on this machine, or on a login node.
class CommandHost {
public:
    // `login` may be null.
    CommandHost(const Gateway* login, const RunOptions& runOptions) : m_login(login), m_runOptions(runOptions) {}

    Outcome run(const Names& command, const Request& request, Deadline& deadline) const;
    // Its output, or the cause of its failure.
    Result<std::string> ask(const Names& command) const;
    // Each with the same input and a deadline of its own.
    void runEach(const std::vector<Names>& commands, const Request& request, const OnOutcome& onOutcome) const;

private:
    Outcome runOnLogin(std::string_view program, const Names& command, const Request& request,
                       Deadline& deadline) const;
    void runEachOnLogin(const std::vector<Names>& commands, const Request& request, const OnOutcome& onOutcome) const;

    const Gateway* m_login;
    const RunOptions& m_runOptions;
};

} // namespace weft::remote
