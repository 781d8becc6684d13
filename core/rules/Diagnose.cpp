#include "rules/Diagnose.h"

#include "base/HostRange.h"
#include "logs/LogReader.h"
#include "rules/LoggedRun.h"

#include <fmt/format.h>

namespace weft::logs {
namespace {

// By name, or else by the address that it bootstrapped on.
void findNodes(LogContext& book) {
    std::map<std::string, const Node*, std::less<>> named;
    const auto add = [&](const std::string& name, const Node& node) {
        if (const auto [entry, isNew] = named.try_emplace(name, &node); !isNew && entry->second != &node)
            entry->second = nullptr;
    };
    for (const Node& node : book.cluster->nodes) {
        for (const std::string& name : {node.name, node.jobName(), node.hostname.value_or(node.name)})
            add(name.substr(0, Address::parse(name) ? name.size() : name.find('.')), node);
        for (const Netdev& netdev : items(node.netdevs))
            for (const Prefix& own : items(netdev.addresses))
                if (!own.address.isLoopback())
                    add(own.address.text(), node);
    }
    for (const Process& process : book.log.processes)
        for (const std::string& name : {process.host, process.bootstrap.address})
            if (const auto found = named.find(name); found != named.end() && found->second)
                book.nodes.try_emplace(process.host, found->second);
}

bool provesRdma(const LoggedRun& logged) {
    const auto& processes = logged.processes();
    return std::ranges::none_of(processes, &Process::usesTcp) &&
           std::ranges::any_of(processes, [](const Process* process) { return !process->network.empty(); });
}

// The run of the last process that appears before a test's finding, or else of the first in its file.
int jobOfFinding(const Finding& finding, const RunLog& log) {
    std::optional<int> job;
    for (const Process& process : log.processes)
        if (log.files[static_cast<std::size_t>(process.first.at.file)].name == finding.where.file &&
            (!job || process.first.at.number <= finding.where.line))
            job = process.job;
    return job.value_or(0);
}

void addTestFinding(LoggedRun& logged, Finding finding, std::vector<JudgedRun>& results) {
    if (finding.rule == "bandwidth-tcp-speed" && provesRdma(logged)) {
        const auto corrected = [](const std::string& text) {
            const auto guess = text.find("that is the speed of TCP");
            return guess == std::string::npos
                       ? text
                       : text.substr(0, guess) + "that is very slow for RDMA, which the log shows in use";
        };
        finding.rule = "bandwidth-low";
        finding.message = corrected(finding.message);
        finding.fix = Fix{"measure each rail with `weft verify`"};
        for (JudgedRun& result : results)
            if (result.run.file == finding.where.file)
                result.reading = corrected(result.reading);
    }
    // A lone rank waits for nobody, so its output was cut.
    const auto isAlone = [](const Process* process) { return process->rankCount == 1; };
    if (finding.rule == "test-incomplete" && !logged.hasFailed() && std::ranges::any_of(logged.processes(), isAlone))
        finding.severity = Severity::Note;
    const bool isSymptom =
        finding.rule == "test-incomplete" || (finding.rule == "test-failed" && !finding.evidence.empty());
    logged.report(std::move(finding), {}).isSymptom = isSymptom;
}

void gather(std::vector<LogFinding>& all, std::vector<LogFinding> more) {
    const auto earlier = std::ssize(all);
    for (LogFinding& logFinding : more) {
        const auto same = std::find_if(all.begin(), all.begin() + earlier, [&](const LogFinding& other) {
            return other.finding.rule == logFinding.finding.rule && other.finding.message == logFinding.finding.message;
        });
        if (same == all.begin() + earlier)
            all.push_back(std::move(logFinding));
        else
            mergeLogFinding(*same, std::move(logFinding));
    }
}

std::vector<LogFinding> examineRuns(LogContext& book, std::vector<JudgedRun>& results,
                                    const std::vector<Finding>& ofTests) {
    const RunLog& log = book.log;
    const auto jobs = static_cast<std::size_t>(log.jobs);
    std::vector<Processes> processes(jobs);
    std::vector<Events> events(jobs);
    std::vector<std::vector<Finding>> tests(jobs);
    for (const Process& process : log.processes)
        if (!process.isStray)
            processes[static_cast<std::size_t>(process.job)].push_back(&process);
    for (const Event& event : log.events) {
        events[static_cast<std::size_t>(event.job)].push_back(&event);
        book.events[event.sign].push_back(&event);
    }
    for (const Finding& finding : ofTests)
        tests[static_cast<std::size_t>(jobOfFinding(finding, log))].push_back(finding);

    std::vector<LogFinding> all;
    for (std::size_t job = 0; job < jobs; ++job) {
        LoggedRun logged(book, std::move(processes[job]), events[job]);
        for (const auto check :
             {checkSettings, checkNetwork, checkNvlink, checkPorts, checkStartUp, checkTransport, checkFaults})
            check(logged);
        for (Finding& finding : tests[job])
            addTestFinding(logged, std::move(finding), results);
        checkPrediction(logged);
        checkCoverage(logged);
        foldLogFindings(logged.logFindings());
        gather(all, std::move(logged.logFindings()));
    }
    return all;
}

// Each such process is a run of its own, so no inquest sees them together.
void checkLoneRanks(const RunLog& log, std::vector<LogFinding>& logFindings) {
    LogFinding logFinding{
        {.rule = "ranks-alone",
         .message = "each process ran the test as a job of one rank",
         .effect = "no data passed between GPUs, so the run says nothing of the fabric",
         .fix = Fix{"build nccl-tests with MPI=1, against the MPI that launches it; with srun, check --mpi"}}};
    for (const Process& process : log.processes) {
        if (process.rankCount > 1 || process.ranks.size() > 1 || (!process.ranks.empty() && process.ranks.front() > 0))
            return;
        if (process.ranks.empty())
            continue;
        logFinding.finding.nodes.push_back(process.host);
        addLine(logFinding, process.first);
    }
    if (!log.testRuns.empty() && logFinding.finding.nodes.size() > 1)
        logFindings.push_back(std::move(logFinding));
}

void addRemarks(LogContext& book, std::vector<LogFinding>& logFindings) {
    constexpr std::int64_t manyLines = 100'000;
    const RunLog& log = book.log;
    const auto ofRuns = book.gaps.size();
    for (const LogFile& file : log.files)
        if (file.isCutShort)
            book.gaps.push_back(fmt::format("{} is damaged or cut short, and was read up to line {}",
                                            printable(file.name), file.lines));
    if (std::ranges::any_of(log.testRuns, [](const TestRun& run) { return run.isFinished && run.rows.empty(); }))
        book.gaps.emplace_back("a test came to its end, and none of its rows could be read");
    if (log.overflowed)
        book.gaps.emplace_back(
            "it has more processes or events than Weft keeps in memory, and only the first were compared");
    for (const std::string& gap : std::span(book.gaps).subspan(ofRuns))
        book.unchecked.push_back({"log-too-quiet", gap});
    if (log.jobs > 1)
        book.assumptions.push_back(
            fmt::format("the output is of {} separate runs, and ranks are compared only within each", log.jobs));
    const auto isCause = [](const LogFinding& logFinding) {
        return logFinding.finding.severity == Severity::Error && !logFinding.isSymptom;
    };
    const bool isQuiet = std::ranges::all_of(log.processes, [](const Process& one) { return one.network.empty(); });
    if (!book.gaps.empty() && std::ranges::none_of(logFindings, isCause))
        logFindings.push_back({{.rule = "log-too-quiet",
                                .severity = Severity::Note,
                                .message = "the log shows too little to call the run sound",
                                .evidence = book.gaps,
                                .effect = "a fall back to TCP, or GPUDirect being off, prints no warning",
                                .fix = Fix{fmt::format("{} the whole output of every node, from a run with {}",
                                                       isQuiet ? "give" : "if there is more, give", debugSettings)}}});
    else if (logFindings.empty() && log.infoLines > manyLines)
        logFindings.push_back({{.rule = "debug-left-on",
                                .severity = Severity::Note,
                                .message = fmt::format("the log has {} `NCCL INFO` lines", log.infoLines),
                                .fix = Fix{"now that the job works: NCCL_DEBUG=WARN"}}});
}

void settle(LogFinding& logFinding, const RunLog& log) {
    sortUnique(logFinding.finding.nodes);
    sortUnique(logFinding.finding.devices);
    sortUnique(logFinding.finding.consequences);
    if (!logFinding.finding.where && !logFinding.lines.empty())
        logFinding.finding.where = placeOf(logFinding.lines.front(), log);
    for (LogFinding& follower : logFinding.followers)
        settle(follower, log);
}

std::vector<NormalLines> normalLinesOf(const LogContext& book) {
    std::vector<NormalLines> normal;
    for (const auto& [sign, events] : book.events) {
        NormalLines lines{.why = std::string(whyNormal(sign).value_or(""))};
        for (const Event* event : events) {
            if (book.explained.contains(event))
                continue;
            if (!lines.first)
                lines = {event->line, event->message, 0, lines.why};
            lines.count += event->count;
        }
        // Where a rule had use for some, the rest are no more normal than those.
        const bool someMatter =
            std::ranges::any_of(events, [&](const Event* event) { return book.explained.contains(event); });
        if (lines.count > 0 && !lines.why.empty() && !someMatter)
            normal.push_back(std::move(lines));
    }
    std::ranges::sort(normal, {}, [](const NormalLines& lines) { return lines.first.at; });
    return normal;
}

void dropAnswered(std::vector<Unchecked>& unchecked, const std::vector<Finding>& findings) {
    std::erase_if(unchecked, [&](const Unchecked& entry) {
        return std::ranges::any_of(findings, [&](const Finding& finding) {
            return finding.severity != Severity::Note &&
                   (finding.rule == entry.rule || contains(finding.consequences, entry.rule));
        });
    });
}

} // namespace
} // namespace weft::logs

namespace weft {

Diagnosis diagnose(std::shared_ptr<const logs::RunLog> log, const Cluster* cluster, const Job* job,
                   const Fabric* whole) {
    logs::LogContext book{*log, cluster, job};
    if (cluster) {
        book.fabric = surveyFabric(*cluster);
        logs::findNodes(book);
    }
    Diagnosis diagnosis{std::move(log)};
    Verdict& verdict = diagnosis.verdict;
    diagnosis.results = judgeTestRuns(book.log.testRuns, whole ? whole : &book.fabric, verdict);
    diagnosis.logFindings = logs::examineRuns(book, diagnosis.results, std::exchange(verdict.findings, {}));
    logs::checkLoneRanks(book.log, diagnosis.logFindings);
    logs::sortLogFindings(diagnosis.logFindings);
    logs::addRemarks(book, diagnosis.logFindings);
    for (LogFinding& logFinding : diagnosis.logFindings) {
        logs::settle(logFinding, book.log);
        verdict.findings.push_back(logFinding.finding);
    }
    std::ranges::move(book.unchecked, std::back_inserter(verdict.unchecked));
    logs::dropAnswered(verdict.unchecked, verdict.findings);
    std::ranges::move(book.assumptions, std::back_inserter(verdict.assumptions));
    for (const logs::Process& process : book.log.processes)
        if (!process.host.empty() && !process.isStray)
            verdict.judged.push_back(process.host);
    sortUnique(verdict.judged);
    diagnosis.normal = logs::normalLinesOf(book);
    diagnosis.gaps = std::move(book.gaps);
    diagnosis.comparisons = std::move(book.comparisons);
    for (Comparison& comparison : diagnosis.comparisons)
        sortUnique(comparison.nodes);
    std::ranges::stable_sort(diagnosis.comparisons, {}, &Comparison::agrees);
    return diagnosis;
}

Result<Diagnosis> diagnoseText(std::string_view text, const std::string& name, const Cluster* cluster, const Job* job,
                               const Fabric* whole) {
    return logs::readLogText(text, name).map([&](logs::RunLog&& log) {
        return diagnose(std::make_shared<const logs::RunLog>(std::move(log)), cluster, job, whole);
    });
}

bool isOfTestTable(const Finding& finding) {
    return finding.rule.starts_with("test-") || finding.rule.starts_with("bandwidth-");
}

std::string_view nameOf(Onset onset) {
    constexpr std::string_view names[] = {"unknown", "sudden", "from-start", "one-node", "steady"};
    return names[static_cast<std::size_t>(onset)];
}

std::string portsText(const std::vector<logs::UsedPort>& ports) {
    std::map<std::string, Names> byLayer;
    for (const logs::UsedPort& port : ports)
        byLayer[port.linkLayer].push_back(logs::deviceOf(port) +
                                          (port.number == 1 ? "" : fmt::format(":{}", port.number)));
    Names parts;
    for (auto& [layer, names] : byLayer) {
        sortUnique(names);
        parts.push_back(foldHosts(std::move(names)) + " " + layer);
    }
    return parts.empty() ? "none" : join(parts, ", ");
}

std::string gidIndexText(const std::vector<logs::UsedPort>& ports) {
    Names indexes;
    for (const logs::UsedPort& port : ports)
        if (port.gidIndex)
            indexes.push_back(std::to_string(*port.gidIndex));
    sortUnique(indexes);
    return join(indexes, ", ");
}

} // namespace weft
