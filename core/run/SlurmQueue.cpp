#include "run/Queue.h"

#include "base/Digest.h"
#include "base/HostRange.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <filesystem>

// scontrol is asked rather than squeue: it shows an ended job, expands the output's name, and no variable filters it.
namespace weft::run {
namespace {

// Any other state, and each flag that is shown in place of one, is that of a job which may yet run.
constexpr std::pair<std::string_view, Phase> slurmPhases[] = {
    {"COMPLETED", Phase::Completed}, {"CANCELLED", Phase::Cancelled}, {"FAILED", Phase::Failed},
    {"TIMEOUT", Phase::Failed},      {"NODE_FAIL", Phase::Failed},    {"OUT_OF_MEMORY", Phase::Failed},
    {"PREEMPTED", Phase::Failed},    {"BOOT_FAIL", Phase::Failed},    {"DEADLINE", Phase::Failed},
    {"RUNNING", Phase::Running},     {"COMPLETING", Phase::Running},  {"SUSPENDED", Phase::Running},
    {"STOPPED", Phase::Running},     {"SIGNALING", Phase::Running},   {"STAGE_OUT", Phase::Running},
    {"RESIZING", Phase::Running}};

struct SlurmReason {
    std::string_view pattern;
    std::string_view meaning;
    bool isLasting = false;
};

// From squeue(1), "Job reason codes", and Slurm's page "Resource Limits".
constexpr SlurmReason slurmReasons[] = {
    {"Resources", "the nodes are busy"},
    {"Priority", "other jobs come first"},
    {"JobHeld*", "it is held until `scontrol release`"},
    {"ReqNodeNotAvail*", "a node that it needs is down, drained or reserved"},
    {"PartitionDown", "the partition is down"},
    {"PartitionNodeLimit", "its node count is outside the partition's limits", true},
    {"PartitionTimeLimit", "its time limit is over the partition's", true},
    {"PartitionConfig", "it asks for more than the partition has", true},
    {"BadConstraints", "no nodes meet its constraints", true},
    {"DependencyNeverSatisfied", "a job that it depends on did not end as required", true},
    {"InvalidAccount", "its account is not valid", true},
    {"InvalidQOS", "its QOS is not valid", true},
    {"*NotAllowed", "the partition does not admit its account or QOS", true},
    {"*Max*PerJob*", "it is over a limit for one job", true},
    {"QOSMin*", "it is under the QOS's minimum", true}};

// dash drops exported functions such as `module`, so a login shell starts sbatch. It does so in the job's folder if
// the host has the same file there, and otherwise at home.
constexpr const char* submitOnLogin =
    R"(exec bash -lc 'PATH=$PATH:$0; if [ -f "$1" ] && [ -w "$2" ]; then cd "$2"; fi; shift 2; echo; exec "$@"' "$PATH" "$@")";

// Prints the file's size, its first $2 bytes, and up to $4 bytes from byte $3.
constexpr const char* readOnLogin = R"(wc -c <"$1" && head -c "$2" "$1" && tail -c "+$3" "$1" | head -c "$4")";
constexpr std::int64_t markedBytes = 1024;
constexpr std::size_t bytesAtOnce = 8 * mebibyte;

using SlurmFields = std::map<std::string, std::string>;

bool hasDirective(const std::string& script, const char* options) {
    return RE2::PartialMatch(script, RE2(fmt::format(R"((?m)^#SBATCH(.*\s|\s*)({}))", options), RE2::Latin1));
}

Names slurmCommand(const JobRun& run, Names command) {
    if (!run.slurmCluster.empty())
        command.insert(command.begin() + 1, "--clusters=" + run.slurmCluster);
    return command;
}

// One for each task of an array, or part of a heterogeneous job.
std::vector<SlurmFields> recordsOfScontrol(std::string_view output) {
    std::vector<SlurmFields> records;
    for (const std::string_view line : splitLines(output)) {
        if (line.starts_with("JobId="))
            records.emplace_back();
        const bool isPath = trim(line).starts_with("Std");
        for (const std::string_view word : isPath ? std::vector{trim(line)} : splitWords(line)) {
            const std::size_t sign = word.find('=');
            if (!records.empty() && sign != std::string_view::npos && word.substr(sign + 1) != "(null)")
                records.back().emplace(word.substr(0, sign), word.substr(sign + 1));
            if (word.starts_with("JobName=") || word.starts_with("Command=") || word.starts_with("Comment="))
                break;
        }
    }
    return records;
}

std::vector<SlurmFields> recordsOfSacct(std::string_view output) {
    std::vector<SlurmFields> records;
    for (const std::string_view line : splitLines(output))
        if (const auto cells = split(line, '|'); cells.size() == 3)
            records.push_back({{"JobState", std::string(cells[0].substr(0, cells[0].find(' ')))},
                               {"ExitCode", std::string(cells[1])},
                               {"NodeList", std::string(cells[2].starts_with("None") ? "" : cells[2])}});
    return records;
}

Phase phaseOfSlurm(const std::string& state) {
    const auto* known = std::ranges::find(slurmPhases, state, &std::pair<std::string_view, Phase>::first);
    return known == std::end(slurmPhases) ? Phase::Waiting : known->second;
}

// What runs comes before what waits, and a failure before a success.
int precedenceOf(SlurmFields& record) {
    constexpr Phase order[] = {Phase::Running, Phase::Waiting, Phase::Failed, Phase::Cancelled, Phase::Completed};
    return static_cast<int>(std::ranges::find(order, phaseOfSlurm(record["JobState"])) - std::begin(order));
}

void takeSlurmState(SlurmFields& record, JobRun& run) {
    run.state = printable(record["JobState"]);
    run.phase = phaseOfSlurm(run.state);
    run.restarts = parseNumber(record["Restarts"]).value_or(run.restarts);
    const std::string& reason = record["Reason"];
    run.reason = run.phase != Phase::Waiting || reason == "None" ? "" : printable(reason);
    const auto* known =
        std::ranges::find_if(slurmReasons, [&](const SlurmReason& one) { return matchesPattern(reason, one.pattern); });
    if (run.phase == Phase::Waiting && known != std::end(slurmReasons)) {
        run.reason = fmt::format("{} ({})", known->meaning, run.reason);
        run.phase = known->isLasting ? Phase::Stuck : Phase::Waiting;
    }
    int status = 0;
    int signal = 0;
    if (!run.hasEnded() || !RE2::FullMatch(record["ExitCode"], R"((\d+):(\d+))", &status, &signal))
        return;
    constexpr int signalOfFailedLaunch = 53;
    if (signal == signalOfFailedLaunch)
        run.reason = "its node could not start it, as when the folder of its output is missing or cannot be written";
    if (signal != 0 || status != 0 || run.phase == Phase::Completed)
        run.exitCode = signal != 0 ? 128 + signal : status;
}

// The patterns that scontrol leaves, as they are for a batch script.
std::string outputPathOf(std::string path, SlurmFields& record) {
    static const RE2 pattern(R"(%(\d?)([jJNnst]))");
    for (std::string digits, letter; RE2::PartialMatch(path, pattern, &digits, &letter);) {
        const int width = parseNumber(digits).value_or(0);
        const std::string value = letter == "N"          ? record["BatchHost"]
                                  : letter == "s"        ? "batch"
                                  : lower(letter) == "j" ? fmt::format("{:0>{}}", record["JobId"], width)
                                                         : fmt::format("{:0>{}}", "0", width);
        path = replaceAll(path, "%" + digits + letter, replaceAll(value, "%", ""));
    }
    return path;
}

void addSlurmStream(const std::string& path, JobRun& run) {
    const std::string copy = fmt::format("{}-{}", run.streams.size() + 1, baseName(path));
    if (std::ranges::count(run.streams, path, &Stream::origin) == 0)
        run.streams.push_back({.origin = path, .copy = run.access.login.empty() ? "" : copy});
}

// The file of a job that has not started may be an earlier job's, so its name is only noted.
void takeSlurmPlaces(SlurmFields& record, JobRun& run) {
    const bool hasStarted = !record["NodeList"].empty() && phaseOfSlurm(record["JobState"]) != Phase::Waiting;
    if (hasStarted)
        std::ranges::move(expandHosts(record["NodeList"]).value_or(Names()), std::back_inserter(run.nodes));
    for (const char* key : {"StdOut", "StdErr"}) {
        const std::string path = outputPathOf(record[key], record);
        if (path.empty() || path == "/dev/null")
            continue;
        if (hasStarted)
            addSlurmStream(path, run);
        else if (!contains(run.plannedOutput, path))
            run.plannedOutput.push_back(path);
    }
}

// Returns whether there is more.
Result<bool> copyMoreOf(Stream& stream, const JobRun& run, Connection& connection) {
    const auto marked = static_cast<std::size_t>(std::min(stream.taken, markedBytes));
    const auto outcome = connection.run({"sh", "-c", readOnLogin, "sh", stream.origin, std::to_string(marked),
                                         std::to_string(stream.taken + 1), std::to_string(bytesAtOnce)});
    if (!outcome)
        return fail(outcome.error());
    std::string_view text = outcome->output;
    const auto size = parseNumber<std::int64_t>(trim(text.substr(0, text.find('\n'))));
    stream.trouble = size ? "" : "the login host cannot read it";
    if (!size)
        return false;
    text.remove_prefix(text.find('\n') + 1);
    // It was begun anew.
    if (*size < stream.taken || (marked > 0 && digest(text.substr(0, marked)) != stream.mark)) {
        std::error_code ignored;
        std::filesystem::remove(run.pathOf(stream), ignored);
        return std::exchange(stream.taken, 0) > 0;
    }
    std::string_view fresh = text.substr(std::min(marked, text.size()));
    const bool isFull = fresh.size() == bytesAtOnce;
    if (isFull ? hasText(fresh, "\n") : !run.hasEnded())
        fresh = fresh.substr(0, fresh.rfind('\n') + 1);
    return keepOutput(run, stream, fresh).map([&] {
        stream.taken += static_cast<std::int64_t>(fresh.size());
        stream.mark = digest(text.substr(0, static_cast<std::size_t>(std::min(stream.taken, markedBytes))));
        return isFull;
    });
}

class SlurmQueue final : public Queue {
public:
    Names command(const Submission& job) const override {
        Names words{"sbatch", "--parsable"};
        // A requeue would wipe the output that tells why. A file of the job's own choice may hold earlier jobs'.
        if (!hasDirective(job.text, "-[oe]|--output|--error|--open-mode"))
            words.emplace_back("--open-mode=append");
        if (isByPath(job))
            words.push_back(job.file);
        else if (!hasDirective(job.text, "-J|--job-name"))
            words.push_back(fmt::format("--job-name={}", baseName(job.file)));
        return words;
    }

    Result<Names> prepare(Submission& job, Connection& connection) const override {
        const auto environment = connection.ask(inShellOf(job, {"env"}));
        if (!environment)
            return fail(environment.error());
        Names names;
        for (const std::string_view line : splitLines(*environment))
            if (line.starts_with("SBATCH_") && !line.starts_with("SBATCH_WAIT="))
                names.emplace_back(line.substr(0, line.find('=')));
        sortUnique(names);
        if (names.empty())
            return Names();
        return Names{fmt::format("the environment has {}, which Slurm puts before the job's own #SBATCH lines",
                                 quotedList(names))};
    }

    Result<Receipt> submit(const Submission& job, Connection& connection, JobRun& run) const override {
        Names words = command(job);
        if (!job.access.login.empty() || std::getenv("SBATCH_WAIT"))
            words.insert(words.begin(), {"env", "-u", "SBATCH_WAIT"});
        const auto outcome = connection.commit(inShellOf(job, words), isByPath(job) ? "" : job.text);
        if (!outcome)
            return fail(outcome.error());
        const auto lines = splitLines(trim(outcome->output));
        if (outcome->succeeded() && (lines.empty() || !RE2::FullMatch(std::string(lines.back()), R"((\d+);?(\S*))",
                                                                      &run.id, &run.slurmCluster)))
            return fail("sbatch gave no job's number: " + quote(trim(outcome->output)));
        return Receipt{outcome->succeeded(), wordsOf(*outcome)};
    }

    Result<void> refresh(JobRun& run, Connection& connection, LastLines* /*between*/) const override {
        auto records = recordsOf(run, connection);
        if (!records)
            return fail(records.error());
        if (records->empty()) {
            run.phase = Phase::Forgotten;
            run.state = "UNKNOWN";
            run.reason = "Slurm has forgotten it, and has no accounting record of its end";
        } else {
            const auto first = std::ranges::min_element(*records, {}, precedenceOf);
            takeSlurmState(*first, run);
        }
        for (SlurmFields& record : *records)
            takeSlurmPlaces(record, run);
        sortUnique(run.nodes);
        return copyOutput(run, connection);
    }

    Result<void> cancel(const JobRun& run, Connection& connection) const override {
        return connection.ask(slurmCommand(run, {"scancel", run.id})).map([](const std::string&) {});
    }

private:
    static bool isByPath(const Submission& job) { return job.isOnDisk && job.access.login.empty(); }

    static Names inShellOf(const Submission& job, Names words) {
        std::error_code ignored;
        if (!job.access.login.empty())
            words.insert(words.begin(), {"sh", "-c", submitOnLogin, "sh", job.isOnDisk ? job.file : "",
                                         std::filesystem::current_path(ignored).string()});
        return words;
    }

    // None when it has ended, and nothing tells how.
    static Result<std::vector<SlurmFields>> recordsOf(JobRun& run, Connection& connection) {
        const auto shown = connection.run(slurmCommand(run, {"scontrol", "show", "job", run.id}));
        if (!shown)
            return fail(shown.error());
        if (auto records = recordsOfScontrol(shown->output); !records.empty())
            return records;
        if (!hasText(shown->errors + shown->output, "Invalid job id"))
            return fail(shown->cause());
        const auto accounted = connection.ask(
            slurmCommand(run, {"sacct", "-X", "-n", "-P", "-j", run.id, "-o", "State,ExitCode,NodeList"}));
        auto records = recordsOfSacct(accounted.value_or(""));
        // While slurmdbd is down, a record's end comes late or never.
        if (std::ranges::any_of(records,
                                [](SlurmFields& one) { return phaseOfSlurm(one["JobState"]) < Phase::Completed; }))
            records.clear();
        const bool neverStarted = !records.empty() && records.front()["NodeList"].empty();
        if (run.streams.empty() && !neverStarted)
            for (const std::string& path : run.plannedOutput)
                addSlurmStream(path, run);
        return records;
    }

    static Result<void> copyOutput(JobRun& run, Connection& connection) {
        for (Stream& stream : run.streams) {
            if (std::error_code ignored; stream.copy.empty())
                stream.trouble = std::filesystem::exists(stream.origin, ignored) ? "" : "this machine does not have it";
            for (Result<bool> more = !stream.copy.empty(); !more || *more; more = copyMoreOf(stream, run, connection))
                if (!more)
                    return fail(more.error());
        }
        return {};
    }
};

} // namespace

const Queue& slurmQueue() {
    static const SlurmQueue queue;
    return queue;
}

} // namespace weft::run
