#include "run/PodOutput.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <set>

namespace weft::run {
namespace {

constexpr std::size_t lengthToTheSecond = std::string_view("2026-12-25T10:00:00").size();

std::string secondOf(const std::string& time) { return time.substr(0, lengthToTheSecond); }

// The server goes by whole seconds, so the lines of the last second come again.
std::string linesAfterMark(std::string_view output, Stream& stream) {
    static const RE2 stamp(R"((\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)\.?(\d*)Z ?)", RE2::Latin1);
    const std::string mark = stream.mark;
    std::int64_t repeats = stream.taken;
    Names times;
    std::string fresh;
    for (const std::string_view line : splitLines(output)) {
        re2::StringPiece rest(line.data(), line.size());
        std::string time = times.empty() ? mark : times.back();
        if (std::string second, fraction; RE2::Consume(&rest, stamp, &second, &fraction))
            time = fmt::format("{}.{:0<9}", second, fraction);
        if (secondOf(time) < secondOf(mark))
            continue;
        if (repeats > 0 && time <= mark)
            --repeats;
        else
            fresh.append(rest.data(), rest.size()).push_back('\n');
        stream.mark = std::max(stream.mark, time);
        times.push_back(std::move(time));
    }
    if (!times.empty())
        stream.taken = std::ranges::count(times, secondOf(stream.mark), secondOf);
    return fresh;
}

std::size_t streamOf(const StartedContainer& container, JobRun& run) {
    const std::string origin = container.origin();
    const auto known = std::ranges::find(run.streams, origin, &Stream::origin);
    if (known != run.streams.end())
        return static_cast<std::size_t>(known - run.streams.begin());
    run.streams.push_back(
        {.origin = origin, .copy = fmt::format("{}-{}.{}.log", run.streams.size() + 1, container.pod, container.name)});
    return run.streams.size() - 1;
}

// `ofEarlierTry` reads what those that have restarted printed before.
Result<void> copyOneTry(const std::vector<StartedContainer>& containers, bool ofEarlierTry, JobRun& run,
                        Connection& connection) {
    std::vector<std::pair<const StartedContainer*, std::size_t>> asked;
    std::vector<Names> commands;
    for (const StartedContainer& container : containers) {
        const std::size_t place = streamOf(container, run);
        const Stream& stream = run.streams[place];
        if (ofEarlierTry ? container.restarts <= stream.restarts : stream.isWhole)
            continue;
        Names words{"logs", container.pod, "--container=" + container.name, "--timestamps"};
        if (ofEarlierTry)
            words.emplace_back("--previous");
        if (!stream.mark.empty())
            words.push_back(fmt::format("--since-time={}Z", secondOf(stream.mark)));
        commands.push_back(kubectlCommand(run.access, container.inNamespace, words));
        asked.emplace_back(&container, place);
    }
    const auto outcomes = connection.runAll(commands);
    if (!outcomes)
        return fail(outcomes.error());
    for (std::size_t i = 0; i < asked.size(); ++i) {
        const remote::Outcome& outcome = (*outcomes)[i];
        if (!outcome.failure.empty())
            return fail(outcome.failure);
        Stream& stream = run.streams[asked[i].second];
        stream.trouble = outcome.succeeded() ? "" : outcome.cause();
        if (const auto kept = keepOutput(run, stream, linesAfterMark(outcome.output, stream)); !kept)
            return fail(kept.error());
        stream.restarts = asked[i].first->restarts;
        stream.isWhole = !ofEarlierTry && outcome.succeeded() && asked[i].first->hasEnded;
    }
    return {};
}

Result<void> copyLastLines(const std::vector<StartedContainer>& containers, JobRun& run, LastLines* between) {
    std::set<std::string> present;
    for (const StartedContainer& container : containers)
        present.insert(container.origin());
    for (Stream& stream : run.streams) {
        const bool isGone = !present.contains(stream.origin);
        if (!stream.isWhole && (isGone || !stream.trouble.empty())) {
            const LastLines::Heard heard = between ? between->heardFrom(stream.origin) : LastLines::Heard();
            if (auto kept = keepOutput(run, stream, linesAfterMark(heard.lines, stream)); !kept)
                return kept;
            if (isGone && heard.isWhole) {
                stream.isWhole = true;
                stream.trouble.clear();
            } else if (isGone && run.phase == Phase::Failed) {
                stream.trouble = "its Pod was removed before its last lines were copied";
            }
        }
        if (between)
            between->forgetBefore(stream.origin, secondOf(stream.mark));
    }
    return {};
}

} // namespace

Names kubectlCommand(const NodeAccess& access, const std::string& inNamespace, const Names& words) {
    Names command{"kubectl"};
    if (!access.kube.context.empty())
        command.push_back("--context=" + access.kube.context);
    if (!inNamespace.empty())
        command.push_back("--namespace=" + inNamespace);
    command.insert(command.end(), words.begin(), words.end());
    return command;
}

Result<void> copyPodOutput(const std::vector<StartedContainer>& containers, JobRun& run, Connection& connection,
                           LastLines* between) {
    return copyOneTry(containers, true, run, connection)
        .and_then([&] { return copyOneTry(containers, false, run, connection); })
        .and_then([&] { return copyLastLines(containers, run, between); });
}

void listenToPods(const Workload& workload, const std::string& selection, std::span<const StartedContainer> containers,
                  const JobRun& run, Connection& connection, LastLines& between) {
    Names running;
    for (const StartedContainer& container : containers)
        if (!container.hasEnded)
            running.push_back(container.origin());
    // It begins before the look that has just been taken, so that no line falls between them.
    const Names words{"logs",         selection,    "--follow",  "--all-containers", "--prefix",
                      "--timestamps", "--since=1m", "--tail=-1", "--ignore-errors",  "--max-log-requests=100000"};
    between.listen(workload.uid, kubectlCommand(run.access, workload.inNamespace, words), std::move(running),
                   connection);
}

} // namespace weft::run
