#include "rules/Diagnose.h"

#include "base/HostRange.h"
#include "logs/Causes.h"
#include "logs/LogReader.h"
#include "resolve/Assumptions.h"
#include "rules/Checks.h"
#include "rules/runs/LogInputs.h"
#include "rules/runs/LogSuspects.h"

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

// The run of the last process that appears before a test's line, or else of the first in its file.
std::size_t runAt(const std::string& file, int line, const RunLog& log) {
    std::optional<int> job;
    for (const Process& process : log.processes)
        if (log.files[static_cast<std::size_t>(process.first.at.file)].name == file &&
            (!job || process.first.at.number <= line))
            job = process.job;
    return static_cast<std::size_t>(job.value_or(0));
}

// Each with what the lines around it show of its way between nodes.
std::vector<TestRun> testRunsOf(const RunLog& log, const std::vector<Processes>& byRun) {
    std::vector<TestRun> tests = log.testRuns;
    for (TestRun& test : tests) {
        const Processes& processes =
            byRun[runAt(test.file, test.rows.empty() ? test.line : test.rows.back().line, log)];
        test.isShownOnRdma =
            std::ranges::none_of(processes, &Process::usesTcp) &&
            std::ranges::any_of(processes, [](const Process* process) { return !process->network.empty(); });
        test.isShownOffNvlink =
            std::ranges::none_of(processes, &Process::usesMnnvl) &&
            std::ranges::any_of(processes, [](const Process* process) { return mnnvlSwitchOf(*process) != nullptr; });
    }
    return tests;
}

std::vector<Processes> processesByRun(const RunLog& log) {
    std::vector<Processes> processes(static_cast<std::size_t>(log.jobs));
    for (const Process& process : log.processes)
        if (!process.isStray)
            processes[static_cast<std::size_t>(process.job)].push_back(&process);
    return processes;
}

std::vector<LogFinding> examineRuns(LogContext& book, std::vector<Processes> processes,
                                    const std::vector<Finding>& ofTests, std::vector<RunOutcome>& outcomes) {
    std::vector<Events> events(processes.size());
    std::vector<std::vector<Finding>> tests(processes.size());
    for (const Event& event : book.log.events) {
        events[static_cast<std::size_t>(event.job)].push_back(&event);
        book.events[event.sign].push_back(&event);
    }
    for (const Finding& finding : ofTests)
        tests[runAt(finding.where.file, finding.where.line, book.log)].push_back(finding);
    std::vector<LogFinding> all;
    for (std::size_t run = 0; run < processes.size(); ++run) {
        LoggedRun logged(book, std::move(processes[run]), events[run]);
        outcomes.emplace_back(logged);
        auto findings = std::move(logged).examine(std::move(tests[run]));
        outcomes.back().take(findings);
        for (LogFinding& found : findings)
            mergeInto(all, std::move(found));
    }
    return all;
}

// Each such process is a run of its own, so no check of a run sees them together.
void checkLoneRanks(const RunLog& log, std::vector<LogFinding>& logFindings) {
    LogFinding logFinding{
        {.rule = rules::ranksAlone.id(),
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
    if (log.jobs > 1)
        book.assumptions.push_back(
            fmt::format("the output is of {} separate runs, and ranks are compared only within each", log.jobs));
    for (const Event* event : book.events[EventKind::Version])
        if (const auto nccl = Version::parse(event->detail); nccl && isNewerThanKnownNccl(*nccl))
            addDistinct(book.assumptions, {assumptionAboutRelease(*nccl).value_or("")});
    const auto isCause = [](const LogFinding& logFinding) {
        return logFinding.finding.severity == Severity::Error && !logFinding.isSymptom;
    };
    const bool isQuiet = std::ranges::all_of(log.processes, [](const Process& one) { return one.network.empty(); });
    if (!book.gaps.empty() && std::ranges::none_of(logFindings, isCause))
        logFindings.push_back({{.rule = rules::logTooQuiet.id(),
                                .severity = Severity::Note,
                                .message = "the log shows too little to call the run sound",
                                .evidence = book.gaps,
                                .effect = "a fall back to TCP, or GPUDirect being off, prints no warning",
                                .fix = Fix{fmt::format("{} the whole output of every node, from a run with {}",
                                                       isQuiet ? "give" : "if there is more, give", debugSettings)}}});
    else if (logFindings.empty() && log.infoLines > manyLines)
        logFindings.push_back({{.rule = rules::debugLeftOn.id(),
                                .severity = Severity::Note,
                                .message = fmt::format("the log has {} `NCCL INFO` lines", log.infoLines),
                                .fix = Fix{"now that the job works: NCCL_DEBUG=WARN"}}});
}

// Unless its words already say which port of which node it is about.
void namePorts(LogFinding& logFinding) {
    constexpr std::size_t mostShown = 4;
    Finding& finding = logFinding.finding;
    std::map<std::string, Names> hosts;
    for (auto& [host, ports] : logFinding.portsByHost) {
        sortUnique(ports);
        hosts[(ports.size() == 1 ? "the port " : "the ports ") + quotedList(ports)].push_back(
            host.empty() ? "a node that the log does not name" : host);
    }
    const std::string words = finding.message + join(finding.evidence, " ");
    const auto isNamed = [&](const std::string& port) { return hasText(words, quote(port)); };
    if (hosts.size() == 1 && std::ranges::all_of(finding.devices, isNamed))
        return;
    Names lines = hostsWithEach(hosts);
    if (lines.size() > mostShown) {
        lines.resize(mostShown);
        lines.back() += "; and other ports on other nodes";
    }
    std::ranges::move(lines, std::back_inserter(finding.evidence));
}

void settle(LogFinding& logFinding, const RunLog& log) {
    sortUnique(logFinding.finding.nodes);
    sortUnique(logFinding.finding.devices);
    sortUnique(logFinding.finding.consequences);
    namePorts(logFinding);
    if (!logFinding.finding.where && !logFinding.lines.empty())
        logFinding.finding.where = placeOf(logFinding.lines.front(), log);
    for (LogFinding& follower : logFinding.followers)
        settle(follower, log);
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

void checkTests(LoggedRun& logged) {
    for (Finding finding : logged.findingsOfTests()) {
        // A lone rank waits for nobody, so its output was cut.
        const auto isAlone = [](const Process* process) { return process->rankCount == 1; };
        const bool isIncomplete = finding.rule == rules::testIncomplete;
        if (isIncomplete && !logged.hasFailed() && std::ranges::any_of(logged.processes(), isAlone))
            finding.severity = Severity::Note;
        const bool isSymptom = isIncomplete || (finding.rule == rules::testFailed && !finding.evidence.empty());
        logged.report(std::move(finding), {}).isSymptom = isSymptom;
    }
}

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
    auto processes = logs::processesByRun(book.log);
    diagnosis.results = judgeTestRuns(logs::testRunsOf(book.log, processes), whole ? whole : &book.fabric, verdict);
    std::vector<logs::RunOutcome> outcomes;
    diagnosis.logFindings =
        logs::examineRuns(book, std::move(processes), std::exchange(verdict.findings, {}), outcomes);
    logs::checkLoneRanks(book.log, diagnosis.logFindings);
    sortLogFindings(diagnosis.logFindings);
    logs::singleOutNodes(outcomes, diagnosis.logFindings);
    logs::addRemarks(book, diagnosis.logFindings);
    logs::accountForInputs(book, diagnosis.logFindings);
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
    diagnosis.gaps = std::move(book.gaps);
    verdict.inputs = std::move(book.inputs);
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

std::vector<Input> Diagnosis::normal() const {
    std::vector<Input> harmless = verdict.inputs;
    std::erase_if(harmless, [](const Input& input) { return input.fate != Input::Fate::Harmless || !input.where; });
    return harmless;
}

logs::Line Diagnosis::firstLineOf(const Input& lines) const {
    const auto first = std::ranges::find_if(log->events, [&](const logs::Event& event) {
        return event.message == lines.what && logs::placeOf(event.line, *log) == lines.where;
    });
    const auto odd = std::ranges::find(log->oddLines, lines.where,
                                       [&](const logs::OddLines& alike) { return logs::placeOf(alike.line, *log); });
    return first != log->events.end() ? first->line : odd != log->oddLines.end() ? odd->line : logs::Line();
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
