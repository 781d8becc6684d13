#include "remote/CommandHost.h"

#include "base/Shell.h"

#include <fmt/format.h>

namespace weft::remote {
namespace {

constexpr std::string_view startMark = "@weft started";

// Runs one command on a login node, and ends it when we hang up, so that no srun is left in the queue.
// A login shell is used where only its profile puts the program on the PATH. What that prints ends at the mark.
constexpr std::string_view loginScript = R"({{
exec 3<&0
(read -r _ <&3; kill 0) >/dev/null 2>&1 &
shell=sh
command -v {program} >/dev/null || shell='bash -l'
printf %s {input} | $shell -c 'printf "\n%s\n" "$0"; exec "$@"' '{mark}' {command} 3<&-
exit
}}
)";

// One job of a fan-out. Each line that it prints is written at once, under the job's number: "o" for output,
// "e" for errors, "s" for the status. "d" says that it is done, and "x" that it printed too much.
constexpr std::string_view jobScript = R"(eval "set -- $0"
number=$1; shift
label() {{ head -c $(({most} + 1)) | awk -v job="$number" -v kind="$1" '
    (size += length($0) + 1) > {most} || NR > {most} / 64 {{ print job, "x"; exit }}
    {{ print job, kind, substr($0, 1, 2000); fflush() }}'; }}
{{ {{ {{ printf %s "$WEFT_INPUT" | timeout -s KILL {seconds} "$@"; echo "$number s $?" >&4; }} 2>&3 | label o >&4; }} 3>&1 | label e; }} 4>&1
echo "$number d")";

constexpr int killedStatus = 128 + 9;

// The program that must be on the PATH. A shell always is, so there it is the scheduler's that its script runs.
std::string_view programNeeded(const Names& command) {
    if (command.front() != "bash" && command.front() != "sh")
        return command.front();
    for (const std::string& argument : command)
        for (const std::string_view line : splitLines(argument))
            for (const std::string_view word : splitWords(line))
                if (word == "srun" || word == "sbatch" || word == "kubectl")
                    return word;
    return command.front();
}

// Sorts the lines of a fan-out back into one outcome for each job.
class JobSorter {
public:
    JobSorter(std::size_t count, const Request& request, const RunOptions& runOptions, const OnOutcome& onOutcome)
        : m_jobs(count, Outcome()), m_request(request), m_runOptions(runOptions), m_onOutcome(onOutcome) {}

    // Whether a job has ended.
    bool take(std::string_view line) {
        const std::size_t blank = std::min(line.find(' '), line.size());
        const auto number = parseNumber<std::size_t>(line.substr(0, blank));
        if (!number || *number >= m_jobs.size() || !m_jobs[*number] || blank + 1 >= line.size())
            return false;
        Outcome& job = *m_jobs[*number];
        const char kind = line[blank + 1];
        const std::string_view text = line.substr(std::min(blank + 3, line.size()));
        if (kind == 'o' || kind == 'e')
            (kind == 'o' ? job.output : job.errors).append(text).push_back('\n');
        if (kind == 's')
            job.status = parseNumber(text);
        if (kind != 'd' && kind != 'x' && (m_request.endMark.empty() || !job.output.ends_with(m_request.endMark)))
            return false;
        if (kind == 'x')
            job.failure = endlessOutputReason;
        else if (job.status == killedStatus)
            job.failure = Deadline(m_runOptions.timeout, {}).lateReason(!job.output.empty());
        m_onOutcome(*number, *std::exchange(m_jobs[*number], std::nullopt));
        return true;
    }

    void failTheRest(const std::string& why) {
        for (std::size_t number = 0; number < m_jobs.size(); ++number)
            if (m_jobs[number])
                m_onOutcome(number, Outcome::failed(why));
    }

private:
    std::vector<std::optional<Outcome>> m_jobs;
    const Request& m_request;
    const RunOptions& m_runOptions;
    const OnOutcome& m_onOutcome;
};

} // namespace

Outcome CommandHost::run(const Names& command, const Request& request, Deadline& deadline) const {
    return m_login ? runOnLogin(programNeeded(command), command, request, deadline)
                   : runProcess(command, request, deadline);
}

Result<std::string> CommandHost::ask(const Names& command) const {
    Deadline deadline(m_runOptions.timeout, m_runOptions.stop);
    Outcome outcome = run(command, {.mostOutput = 1024 * mebibyte}, deadline);
    if (!outcome.succeeded())
        return fail(outcome.cause());
    return std::move(outcome.output);
}

Outcome CommandHost::runOnLogin(std::string_view program, const Names& command, const Request& request,
                                Deadline& deadline) const {
    Request wrapped = request;
    wrapped.keepInputOpen = true;
    wrapped.input =
        fmt::format(loginScript, fmt::arg("program", shellWord(program)), fmt::arg("input", shellWord(request.input)),
                    fmt::arg("mark", startMark), fmt::arg("command", shellWords(command)));
    if (request.onOutputLine)
        wrapped.onOutputLine = [&request, started = false](std::string_view line) mutable {
            if (started)
                request.onOutputLine(line);
            started = started || line == startMark;
        };
    Outcome outcome = runProcess(m_login->shellCommand(), wrapped, deadline);
    if (const std::size_t mark = outcome.output.find(startMark); mark != std::string::npos)
        outcome.output.erase(0, mark + startMark.size() + 1);
    return outcome;
}

void CommandHost::runEach(const std::vector<Names>& commands, const Request& request,
                          const OnOutcome& onOutcome) const {
    if (m_login && !commands.empty())
        return runEachOnLogin(commands, request, onOutcome);
    forEachInParallel(commands.size(), m_runOptions.fanout, [&](std::size_t number) {
        Deadline deadline(m_runOptions.timeout, m_runOptions.stop);
        onOutcome(number, runProcess(commands[number], request, deadline));
    });
}

// All in one session, because sshd allows a connection only ten.
void CommandHost::runEachOnLogin(const std::vector<Names>& commands, const Request& request,
                                 const OnOutcome& onOutcome) const {
    std::string script = fmt::format("export WEFT_INPUT={}\nprintf '%s\\000'", shellWord(request.input));
    for (std::size_t number = 0; number < commands.size(); ++number)
        script += " " + shellWord(fmt::format("{} {}", number, shellWords(commands[number])));
    const std::string job =
        fmt::format(jobScript, fmt::arg("most", request.mostOutput), fmt::arg("seconds", m_runOptions.timeout.count()));
    script += fmt::format(" | xargs -0 -n 1 -P {} sh -c {}\n", m_runOptions.fanout, shellWord(job));

    // The login node keeps each job's time. Ours runs out only if no job ends for longer than that.
    Deadline deadline(2 * m_runOptions.timeout + std::chrono::seconds(5), m_runOptions.stop);
    JobSorter sorter(commands.size(), request, m_runOptions, onOutcome);
    const Request fanOut{.input = script, .onOutputLine = [&](std::string_view line) {
                             if (sorter.take(line))
                                 deadline.restart();
                         }};
    const Outcome outcome = runOnLogin(commands.front().front(), {"sh", "-s"}, fanOut, deadline);
    sorter.failTheRest(m_runOptions.stop.stop_requested() ? outcome.cause()
                                                          : "the login node failed: " + outcome.cause());
}

} // namespace weft::remote
