#pragma once

#include "remote/Access.h"
#include "verify/Executor.h"

// The ways in which tests reach live nodes.
namespace weft::verify {

// What each of them is made from. All of it must outlive the executor.
struct Access {
    const TestedNodes& tested;
    const NodeAccess& plan;
    const remote::RunOptions& runOptions;
    remote::SshFleet& fleet;
    const remote::Gateway* login; // may be null
};

// Over ssh, or on this machine.
std::unique_ptr<Executor> makeShellExecutor(const Access& access);

// The command that asks Slurm for the nodes.
Names allocationRequest(const TestedNodes& tested, const Members& members, const SlurmOptions& slurm);
// Waits for an allocation of `members`, unless the plan names a running job. It is given back when the executor goes.
Result<std::unique_ptr<Executor>> makeSlurmExecutor(const Access& access, const Members& members);

} // namespace weft::verify
