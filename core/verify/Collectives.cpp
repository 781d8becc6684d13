#include "base/Shell.h"
#include "base/Words.h"
#include "remote/Process.h"
#include "rules/Diagnose.h"
#include "verify/Tests.h"

#include <fmt/format.h>

// nccl-tests: how its ranks are started, and what comes of them.
namespace weft::verify {
namespace {

// For a launcher to start the ranks, and to report their end.
constexpr Seconds timeToLaunch{30};

// mpirun gives each rank a process group of its own, and may leave that behind when the rank or it itself is ended.
constexpr std::string_view orphanCode = "(trap '' TERM; while kill -0 $$ && kill -0 $PPID; do sleep 1; done; "
                                        "kill -s KILL 0) </dev/null >/dev/null 2>&1 &\n";

Ranks ranksOf(const Rounds& rounds, const Collective& collective) {
    const TestedNodes& tested = rounds.tested();
    const Seconds limit = rounds.conditions().limit.value_or(usualCollectiveLimit);
    std::string code = rounds.searchPathCode();
    // It is printed at start-up, before anything is timed.
    code += fmt::format("export {}\nunset NCCL_DEBUG_FILE\n", debugSettings);
    for (const std::string& change : collective.changes)
        code += fmt::format("{} {}\n", hasText(change, "=") ? "export" : "unset", shellWord(change));
    code += fmt::format("exec timeout --foreground -k 3 {} {}\n", limit.count(),
                        shellWords(collectiveWords(tested, collective)));
    return {collective.name, collective.members, code, limit + timeToLaunch};
}

// A scheduler's name for a node need not resolve.
std::string hostNameOf(const Member& member) {
    const Node& node = *member.node;
    const std::string host = node.hostname.value_or("");
    const bool isNodesOwn = isPlainName(host) && node.seen.in != Place::Pod && node.seen.in != Place::Container;
    return isNodesOwn && split(host, '.').front() != member.name ? host : member.name;
}

Names mpirunWords(const TestedNodes& tested, const Ranks& ranks) {
    const launch::Launch launch = tested.launchOn(ranks.members);
    Names hosts;
    std::string code(orphanCode);
    for (const std::size_t place : ranks.members) {
        const Member& member = tested.members[place];
        const std::string host = hostNameOf(member);
        hosts.push_back(fmt::format("{}:{}", host, launch.tasksPerNode()));
        if (host != member.name)
            code += fmt::format("[ \"$(hostname -s)\" != {} ] || export WEFT_NODE={}\n", split(host, '.').front(),
                                shellWord(member.name));
    }
    Names words = mpirunArguments(launch);
    words.insert(words.begin(), {mpiProgram, "-H", join(hosts, ",")});
    words.insert(words.end(), {"bash", "-c", code + tested.modulesCode() + tested.taskText(launch) + ranks.code});
    return words;
}

Command commandOfLaunch(const TestedNodes& tested, const Ranks& ranks) {
    const Names words = ranks.members.size() == 1 ? Names{"bash", "-c", ranks.code} : mpirunWords(tested, ranks);
    return {.member = ranks.members.front(),
            .code = fmt::format("settled {} {}", ranks.limit.count(), shellWords(words))};
}

// What a launcher or a loader said: its first line of a usual kind, or else its last.
std::string launcherComplaint(std::string_view output) {
    constexpr std::array usual{"denied",  "error",        "not found", "refused",
                               "resolve", "verification", "unable to", "no such"};
    std::string_view said;
    for (const std::string_view line : splitLines(output)) {
        if (!trim(line).empty() && !line.starts_with("---"))
            said = trim(line);
        if (std::ranges::any_of(usual, [text = lower(line)](const char* words) { return hasText(text, words); }))
            break;
    }
    return printable(said.substr(0, 200));
}

bool ranOutOfTime(const remote::Outcome& outcome) {
    return outcome.status == 124 || outcome.status == 137 || outcome.failure.starts_with("timed out");
}

// A fault that NCCL's own lines show. Those in the table are judged with its figures.
std::optional<std::string> firstFaultIn(const Diagnosis& diagnosis, const TestedNodes& tested, Severity severity) {
    const bool meansTcp = tested.resolved.fabric >= FabricKind::Tcp;
    for (const Finding& finding : diagnosis.verdict.findings)
        if (finding.severity == severity && finding.rule != rules::jobFailed && !isOfTestTable(finding) &&
            !(meansTcp && finding.rule == rules::socketFallback))
            return fmt::format("{} [{}]", finding.message, finding.rule);
    return std::nullopt;
}

std::optional<std::string> whyRunFailed(const Diagnosis& diagnosis, const TestedNodes& tested, const Ranks& ranks,
                                        const remote::Outcome& outcome) {
    const JudgedRun* judged = diagnosis.results.empty() ? nullptr : &diagnosis.results.front();
    auto cause = firstFaultIn(diagnosis, tested, Severity::Error);
    if (ranOutOfTime(outcome))
        return fmt::format("it hung, and was ended after {} s{}", (ranks.limit - timeToLaunch).count(),
                           cause ? ": " + *cause : "");
    if (cause)
        return cause;
    if (judged && judged->grade == JudgedRun::Grade::Failed)
        return judged->run.failure.empty() ? judged->reading : printable(judged->run.failure);
    if (!judged || !judged->plateau)
        return "it ended without a result";
    if (!judged->run.isFinished || outcome.status.value_or(0) != 0)
        return "it did not end cleanly";
    return std::nullopt;
}

// The plugin says "initialized" before it asks the switches for a group, which may still fail.
bool showsSharpInUse(std::string_view output, const Diagnosis& diagnosis) {
    return (hasText(output, "SHARP rank") || hasText(output, "Sharp rank")) &&
           std::ranges::count(diagnosis.log->events, logs::EventKind::SharpFailed, &logs::Event::sign) == 0;
}

// Only the run's own nodes are judged, or each of thousands of runs would pay for the whole cluster.
Diagnosis diagnoseRun(const TestedNodes& tested, const Collective& collective, std::string_view output) {
    Cluster own;
    for (const std::size_t member : collective.members)
        own.nodes.push_back(*tested.members[member].node);
    return diagnoseText(output, collective.result.log, &own, nullptr, &tested.fabric).value_or(Diagnosis());
}

// A Pod has a name of its own, so only the name of another node gives a misplaced log away.
std::optional<std::string> strangerIn(const std::vector<JudgedRun>& runs, const TestedNodes& tested, const Names& own) {
    for (const JudgedRun& judged : runs)
        for (const std::string& host : judged.run.hosts)
            if (!contains(own, host) && std::ranges::count(tested.members, host, &Member::name) > 0)
                return host;
    return std::nullopt;
}

void takeFigures(Collective& collective, const JudgedRun& judged) {
    Measurement& result = collective.result;
    result.value = judged.plateau->busBandwidth;
    if (judged.ceiling)
        result.expected = judged.ceiling->ring;
    const auto& rows = judged.run.rows;
    if (const auto first = std::ranges::find_if(rows, [](const TestRow& row) { return row.bytes > 0; });
        first != rows.end())
        collective.latency = first->timings.front().microseconds;
    // A figure that nothing could be held against proves only that the ranks can talk.
    result.standing = judged.grade == JudgedRun::Grade::Good   ? Standing::Passed
                      : judged.grade == JudgedRun::Grade::Poor ? Standing::Slow
                                                               : Standing::Warning;
    result.detail = judged.reading;
}

void judgeCollective(Rounds& rounds, Collective& collective, const Ranks& ranks, const remote::Outcome& outcome) {
    const TestedNodes& tested = rounds.tested();
    Measurement& result = collective.result;
    const std::string& output = outcome.output;
    result = {.nodes = tested.namesOf(collective.members),
              .crossesRacks = tested.crossRacks(collective.members),
              .crossesLeaves = tested.crossLeaves(collective.members, allRails)};
    if (!trim(output).empty())
        result.log = rounds.keep(collective.name + ".log", output);
    if (outcome.failure == remote::cancelledReason || outcome.failure == notRunYet) {
        result.detail = outcome.failure;
        return;
    }
    if (!hasText(output, "# nThread") && !hasText(output, " NCCL ") && !hasText(output, "Test CUDA failure")) {
        const std::string said = launcherComplaint(output);
        result.detail = "the ranks did not start: " + (said.empty() ? outcome.cause() : said);
        return;
    }
    const Diagnosis diagnosis = diagnoseRun(tested, collective, output);
    const std::vector<JudgedRun>& runs = diagnosis.results;
    const auto count = tested.gpusOfEach(collective.members) * std::ssize(collective.members);
    const auto hasOtherSize = [count](const JudgedRun& one) { return one.plateau && one.run.ranks != count; };
    if (std::ranges::any_of(runs, hasOtherSize) || (runs.size() > 1 && collective.members.size() > 1)) {
        result.detail =
            fmt::format("the {} ranks did not run as one job: is {} built with MPI?", count, quote(collective.program));
        return;
    }
    if (const auto stranger = strangerIn(runs, tested, result.nodes)) {
        result.detail = fmt::format("its log is of a run on {}", printable(*stranger));
        return;
    }
    if (auto why = whyRunFailed(diagnosis, tested, ranks, outcome)) {
        result.standing = Standing::Failed;
        result.detail = std::move(*why);
        return;
    }
    takeFigures(collective, runs[0]);
    if (runs[0].ceiling && runs[0].ceiling->link == Ceiling::Link::NvLinkDomain &&
        !tested.mayShareNvlink(collective.members)) {
        result.standing = Standing::Warning;
        result.expected.reset();
        result.detail = "the plan turns NVLink between the nodes off, so there is no ceiling to judge it by";
    }
    if (const auto doubt = firstFaultIn(diagnosis, tested, Severity::Warning)) {
        result.detail = result.standing == Standing::Passed ? *doubt : result.detail + "; " + *doubt;
        result.standing = std::max(result.standing, Standing::Warning);
    }
    collective.lackedSharp = !showsSharpInUse(output, diagnosis);
}

} // namespace

Names collectiveWords(const TestedNodes& tested, const Collective& collective) {
    const int gpus = collective.members.size() == 1 ? tested.gpusOfEach(collective.members) : 1;
    // More ranks need larger messages to fill the links.
    const char* largest = tested.resolved.fabric >= FabricKind::Tcp ? "512M"
                          : collective.members.size() > 2           ? "8G"
                                                                    : "2G";
    return launch::benchmarkWords(collective.program, gpus, largest);
}

void runCollectives(Rounds& rounds, std::span<Collective> collectives) {
    const Executor::Traits traits = rounds.executor().traits();
    std::vector<Ranks> launches;
    std::vector<std::size_t> launched;
    std::vector<std::size_t> scripted;
    std::vector<Group> groups;
    for (const Collective& collective : collectives) {
        const bool isLaunched = collective.members.size() >= traits.smallestLaunch;
        (isLaunched ? launched : scripted).push_back(launches.size());
        launches.push_back(ranksOf(rounds, collective));
        if (!isLaunched)
            groups.push_back({commandOfLaunch(rounds.tested(), launches.back())});
    }
    std::vector<remote::Outcome> outcomes(collectives.size());
    remote::forEachInParallel(launched.size(), traits.launchesAtOnce, [&](std::size_t i) {
        outcomes[launched[i]] = rounds.executor().launch(launches[launched[i]], rounds.stop());
    });
    if (!groups.empty())
        rounds.run(launches[0].name, collectives[0].program, groups, launches[0].limit + timeToLaunch);
    for (std::size_t i = 0; i < scripted.size(); ++i) {
        Command& command = groups[i].front();
        outcomes[scripted[i]] = {
            .output = std::move(command.output), .status = command.status, .failure = command.whyNotRun};
    }
    for (std::size_t i = 0; i < collectives.size(); ++i)
        judgeCollective(rounds, collectives[i], launches[i], outcomes[i]);
}

void runCollectivesOnPairs(Rounds& rounds, std::span<PairTest> pairTests) {
    for (const std::vector<TestsOfPair>& pairs : disjointRounds(pairTests)) {
        std::vector<Collective> collectives;
        for (const TestsOfPair& pair : pairs)
            collectives.push_back({{pair[0]->from, pair[0]->to}, "pair-" + join(pair[0]->result.nodes, "-")});
        runCollectives(rounds, collectives);
        for (std::size_t i = 0; i < pairs.size(); ++i)
            pairs[i][0]->result = std::move(collectives[i].result);
    }
}

} // namespace weft::verify
