#include "jobfile/JobFile.h"

#include "jobfile/Formats.h"
#include "jobfile/NcclConf.h"
#include "jobfile/UcxConf.h"

#include <set>

namespace weft::jobfile {
namespace {

Job ncclConfJob(const Source& source) {
    if (isUcxConf(source.name()))
        return {.file = source.name(),
                .format = JobFormat::NcclConf,
                .settings = readUcxConf(source.text(), source.name(), {})};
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

// The jobs of one reader share the texts of its files, and of those that it was led to.
void shareTexts(std::vector<Job>& jobs, const Sources& sources, const std::vector<FileId>& files) {
    Texts texts;
    for (const FileId file : files)
        texts[sources[file].name()] = sources[file].text();
    for (const Job& job : jobs)
        texts.insert(job.texts.begin(), job.texts.end());
    const FileTexts shared(std::move(texts));
    for (Job& job : jobs)
        job.texts = shared;
}

// Another job of the file needs only the comments on its own settings.
void shareSuppressions(const std::vector<Job*>& jobs, const Source& source) {
    const std::vector<Suppression> all = suppressionsIn(source);
    for (Job* job : jobs) {
        std::ranges::copy_if(all, std::back_inserter(job->suppressions), [&](const Suppression& one) {
            const auto isCovered = [&](const Setting& setting) {
                return setting.nameSpan.line >= one.line && setting.nameSpan.line <= one.lastLine;
            };
            return job == jobs.front() || one.line == 0 || std::ranges::any_of(job->settings, isCovered);
        });
    }
}

// The last pass: whatever no reader has accounted for is now listed.
void closeAccounts(std::vector<Job>& jobs, Sources& sources) {
    std::map<std::string, std::vector<Job*>> jobsByFile;
    for (Job& job : jobs) {
        sources.noteJudged(job);
        std::set<std::string> files{job.file};
        for (const Span& object : job.objects)
            files.insert(object.file);
        if (job.objects.empty())
            for (const auto& [name, text] : job.texts)
                files.insert(name);
        for (const std::string& file : files)
            jobsByFile[file].push_back(&job);
    }
    for (FileId file = 1; file <= sources.count(); ++file) {
        std::vector<Job*>& own = jobsByFile[sources[file].name()];
        if (own.empty())
            own = {&jobs.front()};
        shareSuppressions(own, sources[file]);
        if (const auto load = ucxLoadIn(sources[file]))
            for (Job* job : own)
                job->ucxLoad = load;
        std::ranges::move(sources.ledger().inputsOf(file), std::back_inserter(own.front()->inputs));
    }
}

// Whether it is one of the job's own files, and not one that those lead to.
bool isReadWith(const Job& job, const Source& other) {
    return job.format == JobFormat::Compose ? overridesCompose(other) : formatOf(other) == job.format;
}

struct GivenFile {
    std::string name;
    std::string text;
    std::optional<JobFormat> format;
};

Result<std::vector<Job>> readAll(std::vector<GivenFile> files, Texts overrides = {}) try {
    Sources sources(std::move(overrides));
    for (GivenFile& file : files)
        sources.add(file.name, std::move(file.text));
    std::vector<FileId> manifests;
    std::vector<FileId> composeFiles;
    std::vector<Job> jobs;
    const auto take = [&](std::vector<Job> read, const std::vector<FileId>& from) {
        shareTexts(read, sources, from);
        std::ranges::move(read, std::back_inserter(jobs));
    };
    for (FileId file = 1; file <= files.size(); ++file) {
        const auto known = files[file - 1].format;
        const JobFormat format = known ? *known : formatOf(sources[file]);
        sources.startReading();
        if (format == JobFormat::Kubernetes)
            manifests.push_back(file);
        else if (format == JobFormat::Compose)
            composeFiles.push_back(file);
        else
            take(readOne(sources, file, format), {file});
    }
    for (const std::vector<FileId>& project : composeProjects(sources, composeFiles)) {
        sources.startReading();
        take(readCompose(sources, project), project);
    }
    if (!manifests.empty())
        take(readKubernetes(sources, manifests), manifests);
    if (!jobs.empty())
        closeAccounts(jobs, sources);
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

Result<std::vector<Job>> loadJobs(const Names& paths, const FileTexts::Map& texts) {
    std::vector<jobfile::GivenFile> files;
    std::set<std::string> seen;
    for (const std::string& path : paths) {
        if (!seen.insert(path).second)
            continue;
        auto text = texts.contains(path) ? texts.at(path) : readFile(path, jobfile::largestFile);
        if (!text)
            return fail(text.error());
        files.push_back({path, std::move(*text)});
    }
    return jobfile::readAll(std::move(files), texts);
}

bool holdsOnlyAccounts(const Job& job) { return job.format == JobFormat::Kubernetes && job.objects.empty(); }

Result<std::vector<Job>> readAllAgain(std::span<const Job> jobs, const std::map<std::string, std::string>& texts) {
    std::vector<jobfile::GivenFile> files;
    std::set<std::string> seen;
    const auto add = [&](const Job& job, const std::string& name) {
        if (seen.insert(name).second)
            files.push_back({name, texts.contains(name) ? texts.at(name) : job.texts.at(name), job.format});
    };
    for (const Job& job : jobs) {
        if (job.format != JobFormat::Kubernetes && job.format != JobFormat::Compose)
            add(job, job.file);
        else if (!seen.contains(job.file))
            for (const auto& [name, text] : job.texts)
                if (name == job.file || jobfile::isReadWith(job, Source(name, text)))
                    add(job, name);
    }
    return jobfile::readAll(std::move(files), texts);
}

} // namespace weft
