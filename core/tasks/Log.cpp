#include "tasks/Log.h"

#include "jobfile/ApplyFixes.h"
#include "logs/Folder.h"
#include "logs/LogReader.h"

#include <filesystem>
#include <set>

namespace weft {

Result<OpenedLogs> openLogs(const std::vector<logs::Source>& sources, const std::stop_token& stop) {
    OpenedLogs opened;
    logs::LogReader reader;
    for (const logs::Source& given : sources) {
        std::error_code ignored;
        const bool isFolder = !given.text && given.name != "-" && std::filesystem::is_directory(given.name, ignored);
        const auto files = isFolder ? logs::filesIn(given.name) : logs::FolderFiles{{given.name}};
        if (!files)
            return fail(files.error());
        for (const logs::SkippedFile& file : files->skipped)
            reader.skip(file);
        const auto before = opened.sources.size();
        for (const std::string& name : files->toRead) {
            const auto ending = reader.read({name, given.text}, stop);
            if (!ending || stop.stop_requested())
                return fail(ending ? Error{"stopped"} : ending.error());
            if (ending == logs::Ending::NotText)
                reader.skip({name, logs::notText});
            else
                opened.sources.push_back({name, given.text});
        }
        if (opened.sources.size() == before)
            return fail(isFolder ? "holds no text file" : "is " + std::string(logs::notText), given.title());
    }
    opened.log = std::make_shared<const logs::RunLog>(std::move(reader).finish());
    return opened;
}

Diagnosis examineLogs(const OpenedLogs& opened, const Cluster* cluster, const Job* job) {
    Diagnosis diagnosis = diagnose(opened.log, cluster, job);
    if (job)
        attachEdits(*job, diagnosis.verdict);
    for (std::size_t i = 0; i < diagnosis.logFindings.size(); ++i)
        diagnosis.logFindings[i].finding.fix = diagnosis.verdict.findings[i].fix;
    return diagnosis;
}

bool ranOn(const logs::RunLog& log, const Cluster& cluster) {
    std::set<std::string> hosts;
    for (const logs::Process& process : log.processes)
        hosts.insert(process.host);
    for (const logs::Event& event : log.events)
        hosts.insert(event.host);
    for (const TestRun& run : log.testRuns)
        hosts.insert(run.hosts.begin(), run.hosts.end());
    return std::ranges::any_of(
        cluster.nodes, [&](const Node& node) { return hosts.contains(node.name) || hosts.contains(node.jobName()); });
}

Result<std::vector<logs::Line>> linesAround(const OpenedLogs& opened, logs::Position at, int reach,
                                            const std::stop_token& stop) {
    constexpr std::size_t longestShown = 4000;
    const auto file = static_cast<std::size_t>(at.file);
    if (opened.log->files[file].isTestReport)
        return fail("is not shown, since it holds the job's whole environment", opened.sources[file].title());
    std::vector<logs::Line> lines;
    logs::Unwrapper unwrapper;
    const auto ending = logs::streamLines(opened.sources[file], [&](std::string_view line, int number, bool) {
        if (number >= at.number - reach && (lines.empty() || lines.back().at.number != number))
            lines.push_back({{at.file, number}, replaceAll(unwrapper.unwrap(line).substr(0, longestShown), "\n", " ")});
        return number - reach < at.number && !stop.stop_requested();
    });
    return ending.map([&](logs::Ending) { return std::move(lines); });
}

} // namespace weft
