#include "jobfile/JobFile.h"

#include "jobfile/Formats.h"
#include "jobfile/NcclConf.h"

#include <set>

namespace weft::jobfile {
namespace {

Job ncclConfJob(const Source& source) {
    Job job{
        .file = source.name(), .format = JobFormat::NcclConf, .settings = readNcclConf(source.text(), source.name())};
    if (auto issue = carriageReturnIn(source))
        job.syntaxIssues.push_back(std::move(*issue));
    return job;
}

// Saying "no problems" of a README would be a lie.
void requireJob(const Source& source, const Job& job) {
    const auto lines = source.lines();
    if (std::ranges::all_of(lines, [](std::string_view line) { return trim(line).empty(); }))
        throw Refusal{{"is empty", source.name()}};
    if (job.settings.empty() && !job.launch && !job.container && job.scheduler == Scheduler::None &&
        job.format != JobFormat::Dockerfile && !lines.front().starts_with("#!") &&
        !std::ranges::all_of(lines, isRemarkOrBlank))
        throw Refusal{{"does not look like a job: it sets no variable and starts no program", source.name()}};
}

std::vector<Job> readOne(Sources& sources, FileId file, JobFormat format) {
    std::vector<Job> jobs = format == JobFormat::NcclConf     ? std::vector{ncclConfJob(sources[file])}
                            : format == JobFormat::EnvFile    ? readEnvFile(sources, file)
                            : format == JobFormat::Dockerfile ? readDockerfile(sources, file)
                                                              : readShell(sources, file);
    requireJob(sources[file], jobs.front());
    return jobs;
}

void addTextsAndSuppressions(Job& job, const Sources& sources) {
    Texts texts = job.texts;
    std::set<std::string> used{job.file};
    for (const Setting& setting : job.settings)
        used.insert({setting.nameSpan.file, setting.valueSpan.file});
    for (FileId file = 1; file <= sources.count(); ++file) {
        const Source& source = sources[file];
        if (!used.contains(source.name()) && !job.texts.contains(source.name()))
            continue;
        texts[source.name()] = source.text();
        job.inputs.push_back({.where = source.span(0, 0), .what = source.name()});
        std::ranges::move(suppressionsIn(source), std::back_inserter(job.suppressions));
    }
    job.texts = std::move(texts);
}

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

Result<std::vector<Job>> readAll(const NamedTexts& files, Texts overrides = {},
                                 std::optional<JobFormat> knownFormat = {}) try {
    Sources sources(std::move(overrides));
    std::vector<FileId> manifests;
    std::vector<Job> jobs;
    for (const auto& [name, text] : files) {
        const FileId file = sources.add(name, text);
        const JobFormat format = knownFormat.value_or(formatOf(sources[file]));
        if (format == JobFormat::Kubernetes)
            manifests.push_back(file);
        else
            std::ranges::move(readOne(sources, file, format), std::back_inserter(jobs));
    }
    if (!manifests.empty())
        std::ranges::move(readKubernetes(sources, manifests), std::back_inserter(jobs));
    for (Job& job : jobs)
        addTextsAndSuppressions(job, sources);
    return jobs;
} catch (const Refusal& refusal) {
    return fail(refusal.error);
}

} // namespace
} // namespace weft::jobfile

namespace weft {

Result<std::vector<Job>> readJobs(std::string_view text, const std::string& file) {
    return jobfile::readAll({{file, std::string(text)}});
}

Result<std::vector<Job>> loadJobs(const Names& paths) {
    jobfile::NamedTexts files;
    for (const std::string& path : paths) {
        auto text = readFile(path, jobfile::largestFile);
        if (!text)
            return fail(text.error());
        if (std::ranges::count(files, path, &jobfile::NamedTexts::value_type::first) == 0)
            files.emplace_back(path, std::move(*text));
    }
    return jobfile::readAll(files);
}

Result<std::vector<Job>> readAllAgain(const Job& job, const std::map<std::string, std::string>& texts) {
    jobfile::NamedTexts files;
    for (const auto& [name, text] : job.texts)
        if (name == job.file || job.format == JobFormat::Kubernetes)
            files.emplace_back(name, texts.contains(name) ? texts.at(name) : text);
    return jobfile::readAll(files, texts, job.format);
}

Result<Job> readAgain(const Job& job, const std::map<std::string, std::string>& texts) {
    // A fix can make the templates of a workload alike, and so drop the role from its name.
    const auto sharedLength = [&](const Job& other) {
        const auto length = std::ranges::mismatch(job.name, other.name).in1 - job.name.begin();
        return std::pair(other.name == job.name, length);
    };
    return readAllAgain(job, texts).map([&](const std::vector<Job>& jobs) {
        return *std::ranges::max_element(jobs, {}, sharedLength);
    });
}

} // namespace weft
