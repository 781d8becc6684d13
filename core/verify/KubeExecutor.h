#pragma once

#include "verify/Executor.h"

namespace weft::verify {

// Runs nothing. A test whose log is in the folder is answered from it, and any other is written as a manifest.
// So climbing again, once the jobs have run, reads their logs and writes whatever further tests they call for.
class KubeExecutor final : public Executor {
public:
    KubeExecutor(const TestedNodes& tested, std::string folder) : m_tested(tested), m_folder(std::move(folder)) {}

    Traits traits() const override { return {.nodesAtOnce = 256, .smallestLaunch = 2, .isLive = false}; }
    Causes run(const Script& script, const std::stop_token& stop, const OnLine& onLine) override;
    remote::Outcome launch(const Ranks& ranks, const std::stop_token& stop) override;

    // Writes the script that runs the waiting jobs in turn, and returns how many there are.
    Result<int> finish(Names& notes) const;

private:
    // Nothing when there is no log yet; the job is then written, and waits its turn.
    std::optional<std::string> logOf(const std::string& job, std::string_view kind, Seconds limit,
                                     const std::function<std::string()>& manifest);

    const TestedNodes& m_tested;
    std::string m_folder;
    Names m_unstarted; // the files that say why
    Names m_waiting;   // as lines of the script
    std::optional<Error> m_trouble;
};

constexpr const char* kubeScriptName = "run-jobs.sh";

} // namespace weft::verify
