#include "remote/Exchange.h"

#include "base/Text.h"

#include <fmt/format.h>

namespace weft::remote {
namespace {

constexpr std::size_t mostErrorsKept = 1U << 14U;

// Hands over the whole lines of `pending`, and leaves the rest in it.
void handOverLines(std::string& pending, const std::function<void(std::string_view)>& take) {
    const std::size_t end = pending.rfind('\n') + 1;
    for (const std::string_view line : splitLines(std::string_view(pending).substr(0, end)))
        take(line);
    pending.erase(0, end);
}

// The words of OpenSSH and of Slurm's PAM modules, the most telling first.
constexpr std::pair<std::string_view, std::string_view> sshComplaints[] = {
    {"REVOKED HOST KEY", revokedKeyReason},
    {"IDENTIFICATION HAS CHANGED", changedKeyReason},
    {"Host key verification failed", unknownKeyReason},
    {"no active jobs on this node",
     "it admits only users who have an active job on it; go through Slurm (`--via slurm`)"},
    {"Too many authentication failures", "permission denied: too many keys were tried"},
    {"Could not resolve hostname", "its name cannot be resolved"},
    {"kex_exchange_identification", closedEarlyReason},
    {"closed by remote host", cutReason},
    {"client_loop: send disconnect", cutReason},
};

} // namespace

bool Deadline::isOver() const {
    const std::scoped_lock lock(m_lock);
    return m_stop.stop_requested() || (m_pauses == 0 && Clock::now() >= m_end);
}

void Deadline::restart() {
    const std::scoped_lock lock(m_lock);
    m_end = Clock::now() + m_limit;
}

std::string Deadline::reason(std::string_view lack) const {
    return m_stop.stop_requested() ? std::string(cancelledReason)
                                   : fmt::format("{} within {} s", lack, m_limit.count());
}

Deadline::Pause::Pause(Deadline& deadline) : m_deadline(deadline) {
    const std::scoped_lock lock(deadline.m_lock);
    if (deadline.m_pauses++ == 0)
        deadline.m_pausedAt = Clock::now();
}

Deadline::Pause::~Pause() {
    const std::scoped_lock lock(m_deadline.m_lock);
    if (--m_deadline.m_pauses == 0)
        m_deadline.m_end += Clock::now() - m_deadline.m_pausedAt;
}

std::string Outcome::cause() const {
    if (!failure.empty())
        return failure;
    for (const auto& [words, reason] : sshComplaints)
        if (hasText(errors, words))
            return std::string(reason);
    std::string_view last;
    for (const std::string_view line : splitLines(errors)) {
        if (line.starts_with("ssh: connect to host"))
            return lower(printable(trim(line.substr(line.rfind(':') + 1))));
        if (const std::size_t at = line.find("Permission denied ("); at != std::string_view::npos)
            return lower(printable(line.substr(at, line.find(')', at) + 1 - at)));
        // A server that refuses an account says why, and then hangs up.
        if (line.starts_with("Connection closed by") && !last.empty() && !last.starts_with("Warning: Perm"))
            return "the server closed the connection after saying: " + printable(last.substr(0, 300));
        // kubectl's own last line only repeats the status.
        if (!trim(line).empty() && !line.starts_with("debug") && !line.starts_with("command terminated with"))
            last = trim(line);
    }
    if (!last.empty())
        return printable(last.substr(0, 300));
    return status ? fmt::format("it ended early, with status {}", *status) : std::string(cutReason);
}

void Collector::takeOutput(std::string_view chunk) {
    std::string& output = m_outcome.output;
    const std::size_t from = output.size() - std::min(output.size(), m_request.endMark.size());
    output += chunk;
    m_hasOutput = m_hasOutput || !chunk.empty();
    m_marked = m_marked || (!m_request.endMark.empty() && output.find(m_request.endMark, from) != std::string::npos);
    if (m_request.onOutputLine && hasText(chunk, "\n"))
        handOverLines(output, m_request.onOutputLine);
    if (output.size() > m_request.mostOutput)
        m_outcome.failure = endlessOutputReason;
}

void Collector::takeErrors(std::string_view chunk) {
    std::string& errors = m_outcome.errors;
    errors += chunk;
    errors.erase(0, errors.size() - std::min(errors.size(), mostErrorsKept));
    if (m_request.onErrorLine && m_errorLine.size() < mostErrorsKept)
        handOverLines(m_errorLine += chunk, m_request.onErrorLine);
    m_errorBytes += chunk.size();
    if (m_errorBytes > m_request.mostOutput)
        m_outcome.failure = endlessOutputReason;
}

} // namespace weft::remote
