#pragma once

#include "remote/CommandHost.h"

#include <future>

namespace weft::remote {

// Why srun or salloc failed.
std::string causeOfSrun(const Outcome& outcome);

// The value that these arguments of srun or salloc give an option, as in --clusters=a, --clusters a, -Ma or -M a.
std::string slurmOption(const Names& arguments, const std::string& longName, const std::string& shortName = {});
// `command`, sent to the cluster that the arguments name, if they do. A job's id means nothing on another.
Names onClusterOf(const Names& arguments, Names command);

// Nodes that Slurm grants for as long as this lives.
class HeldAllocation {
public:
    // `runOptions` must outlive it.
    HeldAllocation(const Gateway* login, const RunOptions& runOptions)
        : m_commandHost(login, runOptions), m_runOptions(runOptions) {}
    HeldAllocation(const HeldAllocation&) = delete;
    HeldAllocation& operator=(const HeldAllocation&) = delete;
    ~HeldAllocation();

    // Once only. `salloc` is that command with its options. Waits in the queue, and returns the job's id.
    Result<std::string> request(Names salloc);

private:
    void hold(const Names& command, const std::stop_token& release);
    void takeNews(std::string_view line);

    CommandHost m_commandHost;
    const RunOptions& m_runOptions;
    Names m_cancel;
    std::string m_job;
    std::promise<Result<std::string>> m_granted;
    std::jthread m_holder;
};

} // namespace weft::remote
