#include "repository/FolderJobs.h"

#include "jobfile/Formats.h"
#include "jobfile/JobFile.h"
#include "repository/Companions.h"
#include "repository/Sorting.h"

#include <fmt/format.h>

namespace weft {
namespace {

// Stretches of files that do not overlap.
class Extents {
public:
    void add(const Span& span) { m_ends[span.file][span.offset] = span.offset + span.length; }
    bool holds(const Span& span) const {
        const auto file = m_ends.find(span.file);
        if (file == m_ends.end())
            return false;
        const auto next = file->second.upper_bound(span.offset);
        return next != file->second.begin() && span.offset < std::prev(next)->second;
    }

private:
    std::map<std::string, std::map<std::size_t, std::size_t>> m_ends;
};

// A file as its reader took it, before it is known what other files take from it.
struct FileDraft {
    SortedFile file;
    bool isManifest = false;
    std::vector<Job> jobs; // also those of its companions, and those that are none of Weft's business

    bool owns(const Job& job) const { return (!isManifest || job.file == file.name) && concernsFabric(job); }
    bool hasJob() const {
        return std::ranges::any_of(jobs, [this](const Job& job) { return owns(job); });
    }
};

Result<std::vector<Job>> readScript(const SortedFile& file, const std::set<std::string>& listed,
                                    const FileTexts::Map& edited) {
    Names names{file.name};
    // Docker Compose takes this one unasked.
    if (const std::size_t dot = file.name.rfind(".y"); dot != std::string::npos)
        for (const char* ending : {".override.yaml", ".override.yml"})
            if (listed.contains(file.name.substr(0, dot) + ending))
                names.push_back(file.name.substr(0, dot) + ending);
    FileTexts::Map texts{{file.name, file.text}};
    auto jobs = loadJobs(names, texts);
    if (!jobs)
        return jobs;
    for (const auto& [name, text] : jobs->front().texts)
        if (const auto other = edited.find(name); other != edited.end() && other->second != text)
            texts.insert(*other);
    return texts.size() == 1 ? jobs : loadJobs(names, texts);
}

class FolderReader {
public:
    FolderReader(const FileListing& listing, const FileTexts::Map& edited, const std::stop_token& stop) {
        m_found.passed = listing.others;
        const Names named = patchesAmong(listing.files);
        const std::set<std::string> patches(named.begin(), named.end());
        for (const std::string& name : listing.files) {
            if (stop.stop_requested())
                return;
            FileDraft& draft = m_drafts.emplace_back(FileDraft{sortFile(name, edited, patches.contains(name))});
            draft.isManifest =
                draft.file.mayBeJob && jobfile::formatOf(Source(name, draft.file.text)) == JobFormat::Kubernetes;
        }
        for (const FileDraft& draft : m_drafts)
            if (draft.isManifest)
                m_manifests[draft.file.name] = &draft.file.text;
        const Companions companions(m_manifests);
        const std::set<std::string> listed(listing.files.begin(), listing.files.end());
        for (FileDraft& draft : m_drafts)
            if (draft.file.mayBeJob && !stop.stop_requested())
                take(draft, draft.isManifest ? readManifest(draft, companions.of(draft.file.name))
                                             : readScript(draft.file, listed, edited));
    }

    FolderJobs finish() && {
        findWhatServes();
        for (FileDraft& draft : m_drafts)
            if (!m_servingFiles.contains(draft.file.name))
                settle(draft);
        return std::move(m_found);
    }

private:
    static void take(FileDraft& draft, Result<std::vector<Job>> jobs) {
        if (jobs) {
            draft.jobs = std::move(*jobs);
            draft.file.whyNoJob = "it has no GPUs, launcher or fabric settings";
        } else {
            const Error& error = jobs.error();
            draft.file.whyNoJob = "the file was refused: " + error.message +
                                  (error.line > 0 ? fmt::format(" (line {})", error.line) : "");
        }
    }

    Result<std::vector<Job>> readTogether(const std::string& file, Names others) const {
        others.insert(others.begin(), file);
        FileTexts::Map texts;
        for (const std::string& name : others)
            texts[name] = *m_manifests.at(name);
        return loadJobs(others, texts);
    }

    // A name may be there by chance, and another file's workloads bear on how a reader takes this one's.
    Result<std::vector<Job>> readManifest(const FileDraft& draft, const Names& companions) const {
        const std::string& file = draft.file.name;
        auto jobs = readTogether(file, companions);
        if (companions.empty())
            return jobs;
        Names used;
        for (std::size_t i = 0; jobs && i < jobs->size(); ++i)
            for (const Span& object : (*jobs)[i].objects)
                if ((*jobs)[i].file == file && object.file != file && !contains(used, object.file))
                    used.push_back(object.file);
        return used.size() == companions.size() ? jobs : readTogether(file, used);
    }

    void findWhatServes() {
        std::vector<const FileDraft*> scripts;
        for (const FileDraft& draft : m_drafts) {
            if (!draft.isManifest && draft.hasJob())
                scripts.push_back(&draft);
            for (const Job& job : draft.jobs)
                for (const Span& object : job.objects)
                    if (object.file != draft.file.name && draft.owns(job))
                        m_servingObjects.add(object);
        }
        // Callers come before what they call, and of two that call each other one stays.
        std::ranges::stable_sort(scripts, std::greater(),
                                 [](const FileDraft* draft) { return draft->jobs.front().texts.size(); });
        std::set<std::string> kept;
        for (const FileDraft* draft : scripts) {
            // A batch script is also submitted by hand.
            if (hasText(draft->file.text, "\n#SBATCH"))
                m_servingFiles.erase(draft->file.name);
            if (m_servingFiles.contains(draft->file.name))
                continue;
            kept.insert(draft->file.name);
            for (const auto& [name, text] : draft->jobs.front().texts)
                if (!kept.contains(name))
                    m_servingFiles.insert(name);
        }
    }

    // Each part of a manifest is accounted for by the jobs that were read from it, or else by its own file's reading.
    FileReading readingOf(FileDraft& draft) const {
        const std::string& name = draft.file.name;
        FileReading reading{.file = name, .rest = {.file = name}};
        const bool isWhole = !draft.isManifest && draft.hasJob();
        const auto servesAnother = [&](const Span& object) {
            return object.file != name || m_servingObjects.holds(object);
        };
        Extents used;
        for (Job& job : draft.jobs) {
            const bool isKept = isWhole || (draft.owns(job) &&
                                            (job.objects.empty() || !std::ranges::all_of(job.objects, servesAnother)));
            for (const Input& input : job.inputs)
                if (input.fate != Input::Fate::NotGiven)
                    reading.rest.inputs.push_back(input);
            std::ranges::copy(job.suppressions, std::back_inserter(reading.rest.suppressions));
            if (!isKept)
                continue;
            for (const Span& object : job.objects)
                used.add(object);
            std::erase_if(job.inputs, [](const Input& input) { return input.fate != Input::Fate::NotGiven; });
            reading.jobs.push_back(std::move(job));
        }
        const auto isOthers = [&](const auto& part) {
            return !isWhole && !used.holds(part.where) && servesAnother(part.where);
        };
        std::erase_if(reading.rest.inputs, isOthers);
        std::erase_if(reading.rest.suppressions,
                      [&](const Suppression& comment) { return comment.line > 0 && isOthers(comment); });
        return reading;
    }

    void settle(FileDraft& draft) {
        SortedFile& file = draft.file;
        const bool wasRead = !draft.jobs.empty();
        FileReading reading = readingOf(draft);
        std::vector<Input>& inputs = reading.rest.inputs;
        if (!wasRead) {
            if (!utf16Mark(file.text).empty())
                file.text = decode(std::move(file.text));
            for (Input& stake : file.stakes) {
                stake.reason = file.whyNoJob;
                if (!m_servingObjects.holds(stake.where))
                    inputs.push_back(stake);
            }
            reading.rest.suppressions = jobfile::suppressionsIn(Source(file.name, file.text));
        }
        if (reading.jobs.empty())
            std::erase_if(inputs, [&](const Input& input) {
                return input.fate != Input::Fate::NotUnderstood || file.stakes.empty();
            });
        if (reading.jobs.empty() && inputs.empty()) {
            const std::string withoutAdvice = file.whyNoJob.substr(0, file.whyNoJob.find("; "));
            return m_found.passed.push_back({Input::Fate::Harmless, {.file = file.name}, file.name, withoutAdvice});
        }
        reading.rest.texts =
            reading.jobs.empty() ? FileTexts(FileTexts::Map{{file.name, file.text}}) : reading.jobs.front().texts;
        if (!reading.jobs.empty()) {
            Job& first = reading.jobs.front();
            std::ranges::move(std::exchange(inputs, {}), std::back_inserter(first.inputs));
            first.suppressions = reading.rest.suppressions;
        }
        m_found.readings.push_back(std::move(reading));
    }

    std::vector<FileDraft> m_drafts;
    std::map<std::string, const std::string*> m_manifests;
    Extents m_servingObjects;
    std::set<std::string> m_servingFiles;
    FolderJobs m_found;
};

} // namespace

FolderJobs readFolder(const FileListing& listing, const FileTexts::Map& texts, const std::stop_token& stop) {
    return FolderReader(listing, texts, stop).finish();
}

} // namespace weft
