#include "tasks/Log.h"

#include "jobfile/ApplyFixes.h"
#include "logs/LogReader.h"

#include <fmt/format.h>

#include <filesystem>
#include <set>

namespace weft {
namespace {

// Without hidden ones, and without the scripts and manifests that made the output.
Result<Names> logFilesIn(const std::string& folder) {
    namespace fs = std::filesystem;
    constexpr std::size_t mostFiles = 100'000;
    constexpr std::string_view notOutput[] = {".sh", ".sbatch", ".py", ".yaml", ".yml", ".md", ".html", ".svg", ".xml"};
    Names files;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, error); !error && entry != fs::recursive_directory_iterator();
         entry.increment(error)) {
        std::error_code ignored;
        if (entry->path().filename().string().starts_with('.'))
            entry.disable_recursion_pending();
        else if (entry->is_regular_file(ignored) && !contains(notOutput, entry->path().extension().string()))
            files.push_back(entry->path().string());
        if (files.size() > mostFiles)
            return fail(fmt::format("holds more than {} files", mostFiles), folder);
    }
    if (error)
        return fail("cannot read: " + error.message(), folder);
    sortUnique(files);
    return files;
}

} // namespace

Result<OpenedLogs> openLogs(const std::vector<logs::Source>& sources, const std::stop_token& stop) {
    OpenedLogs opened;
    logs::LogReader reader;
    for (const logs::Source& given : sources) {
        std::error_code ignored;
        const bool isFolder = !given.text && given.name != "-" && std::filesystem::is_directory(given.name, ignored);
        const auto names = isFolder ? logFilesIn(given.name) : Names{given.name};
        if (!names)
            return fail(names.error());
        const auto before = opened.sources.size();
        for (const std::string& name : *names) {
            const auto ending = reader.read({name, given.text}, stop);
            if (!ending || stop.stop_requested())
                return fail(ending ? Error{"stopped"} : ending.error());
            if (ending != logs::Ending::NotText)
                opened.sources.push_back({name, given.text});
        }
        if (opened.sources.size() == before)
            return fail(isFolder ? "holds no text file" : "is not text; of packed files, Weft reads only gzip",
                        given.title());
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
    const auto ending = logs::streamLines(opened.sources[file], [&](std::string_view line, int number) {
        if (number >= at.number - reach && (lines.empty() || lines.back().at.number != number))
            lines.push_back({{at.file, number}, replaceAll(unwrapper.unwrap(line).substr(0, longestShown), "\n", " ")});
        return number - reach < at.number && !stop.stop_requested();
    });
    return ending.map([&](logs::Ending) { return std::move(lines); });
}

} // namespace weft
