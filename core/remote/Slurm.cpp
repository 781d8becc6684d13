#include "remote/Slurm.h"

namespace weft::remote {
namespace {

constexpr std::string_view grantedMark = "@weft job ";
// Slurm takes any abbreviation that is not ambiguous, and --cluster for --clusters.
constexpr std::size_t shortestOption = std::string_view("--res").size();

// Holds the allocation for as long as someone reads its output, so it is given back even if Weft is killed.
constexpr const char* holdingScript = R"(echo "@weft job $SLURM_JOB_ID"; while echo; do sleep 1; done)";

} // namespace

// srun ends with a summary, and gives the reason first.
std::string causeOfSrun(const Outcome& outcome) {
    Names complaints;
    for (const std::string_view line : splitLines(outcome.errors))
        if (hasText(line, "error: ") && complaints.size() < 2)
            complaints.push_back(printable(line.substr(0, 300)));
    return outcome.failure.empty() && !complaints.empty() ? join(complaints, "; ") : outcome.cause();
}

std::string slurmOption(const Names& arguments, const std::string& longName, const std::string& shortName) {
    std::string value;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const std::string& word = arguments[i];
        const std::string name = word.substr(0, word.find('='));
        const bool isLong = name.size() >= shortestOption && longName.starts_with(name);
        if ((isLong && name == word) || (!shortName.empty() && word == shortName))
            value = i + 1 < arguments.size() ? arguments[i + 1] : "";
        else if (isLong)
            value = word.substr(name.size() + 1);
        else if (!shortName.empty() && word.starts_with(shortName))
            value = word.substr(shortName.size());
    }
    return value;
}

Names onClusterOf(const Names& arguments, Names command) {
    if (const std::string cluster = slurmOption(arguments, "--clusters", "-M"); !cluster.empty())
        command.insert(command.begin() + 1, "--clusters=" + cluster);
    return command;
}

// Also after a stop, and also for a job that is still in the queue.
HeldAllocation::~HeldAllocation() {
    if (!m_holder.joinable())
        return;
    m_holder.request_stop();
    m_holder.join();
    Deadline deadline(std::chrono::seconds(15), {});
    m_cancel.push_back(m_job);
    if (!m_job.empty())
        m_commandHost.run(m_cancel, {}, deadline);
}

Result<std::string> HeldAllocation::request(Names salloc) {
    m_cancel = onClusterOf(salloc, {"scancel"});
    salloc.insert(salloc.end(), {"sh", "-c", holdingScript});
    auto granted = m_granted.get_future();
    m_holder = std::jthread([this, salloc](const std::stop_token& release) { hold(salloc, release); });
    const std::stop_callback onCancel(m_runOptions.stop, [this] { m_holder.request_stop(); });
    return granted.get();
}

void HeldAllocation::hold(const Names& command, const std::stop_token& release) {
    Deadline deadline({}, release);
    const Deadline::Pause untimed(deadline);
    bool isGranted = false;
    const Request request{.onOutputLine =
                              [&](std::string_view line) {
                                  if (!line.starts_with(grantedMark) || isGranted)
                                      return;
                                  isGranted = true;
                                  m_job = trim(line.substr(grantedMark.size()));
                                  m_granted.set_value(m_job);
                              },
                          .onErrorLine =
                              [&](std::string_view line) {
                                  if (!isGranted)
                                      takeNews(line);
                              }};
    const Outcome outcome = m_commandHost.run(command, request, deadline);
    if (!isGranted)
        m_granted.set_value(fail("Slurm gave no allocation: " + causeOfSrun(outcome)));
}

void HeldAllocation::takeNews(std::string_view line) {
    if (line.starts_with("salloc: Pending job allocation "))
        m_job = splitWords(line).back();
    if (line.starts_with("salloc: job "))
        m_runOptions.onStatus(printable(line));
}

} // namespace weft::remote
