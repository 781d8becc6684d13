#include "jobfile/Changes.h"

#include "base/Shell.h"
#include "jobfile/Excerpt.h"
#include "jobfile/JobFile.h"
#include "jobfile/Rendered.h"
#include "jobfile/Rewrites.h"
#include "jobfile/Sources.h"
#include "jobfile/TextEdits.h"

#include <set>
#include <tuple>

namespace weft::jobfile {
namespace {

// A setting may be written several times, or need both exporting and forwarding.
constexpr int mostRounds = 8;

bool hasSyntaxIssue(const Job& job, const std::string& name) {
    return std::ranges::any_of(job.syntaxIssues, [&](const SyntaxIssue& s) {
        return s.name == name && s.kind != SyntaxIssue::Kind::CarriageReturn;
    });
}

bool isMade(const Job& job, const Change& change) {
    const Setting* setting = job.setting(change.name);
    const bool arrives = setting && setting->reach == Reach::EveryRank;
    switch (change.kind) {
    case Change::Kind::Remove:
    case Change::Kind::Rename: return !setting;
    case Change::Kind::Deliver: return arrives;
    case Change::Kind::Set:
        return arrives && setting->operation == Operation::Set && setting->value == change.value &&
               !hasSyntaxIssue(job, change.name);
    case Change::Kind::Prepend:
        return arrives && setting->operation == Operation::Prepend && setting->value == change.value &&
               !hasSyntaxIssue(job, change.name);
    case Change::Kind::PodIp: return arrives && setting->operation == Operation::Set && !setting->value;
    case Change::Kind::Option: {
        const auto option = job.option(change.name);
        return option && option->isKnown && option->text == change.value;
    }
    }
    return false;
}

// Whether `after` is nearer to having the change than `before`, when it does not have it yet.
bool isStepTowards(const Job& before, const Job& after, const Change& change) {
    const Setting* was = before.setting(change.name);
    const Setting* is = after.setting(change.name);
    if (!was)
        return false;
    if (change.kind == Change::Kind::Remove || change.kind == Change::Kind::Rename)
        return is->nameSpan.offset < was->nameSpan.offset || is->nameSpan.file != was->nameSpan.file;
    if (!is)
        return was->operation == Operation::Unset;
    return is->value == was->value && was->reach != Reach::EveryRank &&
           (is->reach == Reach::EveryRank || is->whyNotReached != was->whyNotReached);
}

bool isComputedFrom(const Job& job, const Setting& setting, const std::string& name) {
    const auto text = job.texts.find(setting.valueSpan.file);
    return text != job.texts.end() &&
           hasText(text->second.substr(setting.valueSpan.offset, setting.valueSpan.length), name);
}

bool changesNothingElse(const Job& before, const Job& after, const Change& change) {
    const auto others = [&](const Job& job) {
        std::vector<std::tuple<std::string, Operation, std::optional<std::string>>> settings;
        for (const Setting& s : job.settings) {
            const bool isChanged =
                s.name == change.name || (change.kind == Change::Kind::Rename && s.name == change.value);
            const bool follows = change.kind == Change::Kind::Set && isComputedFrom(job, s, change.name);
            // Delivering one setting may deliver others.
            const Setting* old = before.setting(s.name);
            if (!isChanged && s.reach == Reach::EveryRank && (!old || old->reach == Reach::EveryRank))
                settings.emplace_back(s.name, s.operation, follows ? std::nullopt : s.value);
        }
        return settings;
    };
    const auto launch = [](const Job& job) {
        const std::string_view text =
            job.texts.contains(job.launch.file) ? job.texts.at(job.launch.file) : std::string_view();
        return std::tuple(job.launcher, job.nodeCount, job.gpusPerNode, job.container ? job.container->images : Names{},
                          text.substr(job.launch.offset, job.launch.length));
    };
    const Setting* was = before.setting(change.name);
    const Setting* is = after.setting(change.kind == Change::Kind::Rename ? change.value : change.name);
    const bool keepsValue = (change.kind != Change::Kind::Rename && change.kind != Change::Kind::Deliver) || !was ||
                            (is && trim(is->value.value_or("")) == trim(was->value.value_or("")));
    return keepsValue && others(before) == others(after) && launch(before) == launch(after);
}

// Folds `edit`, which refers to the text with `edits` applied, into them.
void compose(std::vector<Edit>& edits, const Edit& edit, std::string_view current) {
    std::ranges::sort(edits, {}, [](const Edit& e) { return e.where.offset; });
    const auto grown = [](const Edit& e) {
        return std::ssize(e.replacement) - static_cast<std::ptrdiff_t>(e.where.length);
    };
    const auto editBegin = static_cast<std::ptrdiff_t>(edit.where.offset);
    const auto editEnd = editBegin + static_cast<std::ptrdiff_t>(edit.where.length);
    std::ptrdiff_t begin = editBegin;
    std::ptrdiff_t end = editEnd;
    std::ptrdiff_t shift = 0;
    std::ptrdiff_t shiftBefore = 0;
    std::ptrdiff_t shiftWithin = 0;
    std::erase_if(edits, [&](const Edit& old) {
        if (old.where.file != edit.where.file)
            return false;
        const std::ptrdiff_t oldBegin = static_cast<std::ptrdiff_t>(old.where.offset) + shift;
        const std::ptrdiff_t oldEnd = oldBegin + std::ssize(old.replacement);
        shift += grown(old);
        shiftBefore += oldEnd < editBegin ? grown(old) : 0;
        if (oldEnd < editBegin || oldBegin > editEnd)
            return false;
        shiftWithin += grown(old);
        begin = std::min(begin, oldBegin);
        end = std::max(end, oldEnd);
        return true;
    });
    const auto piece = [&](std::ptrdiff_t from, std::ptrdiff_t to) {
        return std::string(current.begin() + from, current.begin() + to);
    };
    edits.push_back({{.file = edit.where.file,
                      .offset = static_cast<std::size_t>(begin - shiftBefore),
                      .length = static_cast<std::size_t>(end - begin - shiftWithin)},
                     piece(begin, editBegin) + edit.replacement + piece(editEnd, end)});
}

class JobEditor {
public:
    JobEditor(const Job& job, EditBudget& budget)
        : m_original(&job), m_budget(&budget), m_texts(job.texts), m_launch(job.launch),
          m_jobs(read(m_texts, m_launch)) {}

    // Whether it has read what `job` has.
    bool holds(const Job& job) const {
        const auto isSame = [](const Setting& a, const Setting& b) {
            return std::tie(a.name, a.value, a.reach) == std::tie(b.name, b.value, b.reach);
        };
        return std::ranges::any_of(m_jobs, [&](const Job& own) {
            return own.name == job.name && std::ranges::equal(own.settings, job.settings, isSame);
        });
    }

    bool make(const Change& change) {
        for (int round = 0; round < mostRounds && !m_jobs.empty(); ++round) {
            const auto lacking = std::ranges::find_if(m_jobs, [&](const Job& job) { return !isMade(job, change); });
            if (lacking == m_jobs.end())
                return true;
            if (!step(Job(*lacking), change))
                return false;
        }
        return false;
    }

    // Leaves no trace of a change that cannot be made.
    void makeIfPossible(const Change& change) {
        JobEditor copy = *this;
        if (copy.make(change))
            *this = std::move(copy);
    }

    std::vector<Edit> edits() const {
        std::vector<Edit> edits = m_edits;
        std::ranges::sort(edits, {}, [](const Edit& e) { return std::tie(e.where.file, e.where.offset); });
        for (Edit& edit : edits)
            edit.where = Source(edit.where.file, m_original->texts.at(edit.where.file))
                             .span(edit.where.offset, edit.where.length);
        return edits;
    }

private:
    static std::string_view workloadOf(const Job& job) {
        return std::string_view(job.name).substr(0, job.name.find(" ("));
    }

    // The templates of the same workload, or the same launch of the script.
    std::vector<Job> read(const Texts& texts, const Span& launch) {
        if (!m_budget->spend(texts))
            return {};
        auto all = readAllAgain({m_original, 1}, texts);
        std::vector<Job> jobs = all ? std::move(*all) : std::vector<Job>();
        if (m_original->format == JobFormat::Kubernetes || m_original->format == JobFormat::Compose)
            std::erase_if(jobs, [&](const Job& job) { return workloadOf(job) != workloadOf(*m_original); });
        else if (jobs.size() > 1)
            std::erase_if(jobs, [&](const Job& job) {
                return job.launch.file != launch.file || job.launch.offset != launch.offset;
            });
        return jobs;
    }

    bool step(const Job& job, const Change& change) {
        const Setting* setting = job.setting(change.name);
        if (setting && setting->nodes != NodeFilter{} && change.kind == Change::Kind::Set)
            return false;
        std::vector<Rewrite> tried;
        for (const Rewrite& rewrite : rewritesFor(job, change, setting)) {
            if (!m_budget->isSpent() && !contains(tried, rewrite) && attempt(job, change, rewrite))
                return true;
            tried.push_back(rewrite);
        }
        return false;
    }

    bool attempt(const Job& before, const Change& change, Rewrite rewrite) {
        // From the end, so that each edit leaves the offsets of the others as they are.
        std::ranges::sort(rewrite, std::greater(), [](const Edit& e) { return e.where.offset; });
        Texts texts = m_texts;
        std::vector<Edit> edits = m_edits;
        Span launch = m_launch;
        for (const Edit& edit : rewrite) {
            std::string& text = texts[edit.where.file];
            if (!m_original->texts.contains(edit.where.file) || edit.where.offset + edit.where.length > text.size())
                return false;
            compose(edits, edit, text);
            text = applyEdits(text, {edit});
            if (edit.where.file == launch.file && edit.where.offset <= launch.offset)
                launch.offset += edit.replacement.size() - edit.where.length;
        }
        std::vector<Job> jobs = read(texts, launch);
        const auto gains = [&](const Job& after) {
            const bool isSameTemplate = after.name == before.name || jobs.size() != m_jobs.size();
            return isSameTemplate &&
                   (isMade(after, change) || isStepTowards(before, after, change) || isOnlyElsewhere(after, change)) &&
                   changesNothingElse(before, after, change);
        };
        if (std::ranges::none_of(jobs, gains))
            return false;
        // A template that merely hears of the setting from another comes last.
        std::ranges::stable_partition(jobs, [&](const Job& job) { return !isOnlyElsewhere(job, change); });
        m_texts = std::move(texts);
        m_edits = std::move(edits);
        m_launch = launch;
        m_jobs = std::move(jobs);
        return true;
    }

    bool isOnlyElsewhere(const Job& job, const Change& change) const {
        const Setting* setting = job.setting(change.name);
        const bool goes = change.kind == Change::Kind::Remove || change.kind == Change::Kind::Rename;
        return goes && setting && setting->reach == Reach::NotForwarded && workloadOf(job) != job.name;
    }

    const Job* m_original;
    EditBudget* m_budget;
    Texts m_texts;
    Span m_launch;
    std::vector<Job> m_jobs;
    std::vector<Edit> m_edits;
};

// Reads a job once for all its fixes, and no more of a manifest than the job came from.
class EditWriter {
public:
    EditWriter(const Job& job, EditBudget& budget) {
        if (!job.objects.empty())
            m_editor.emplace(m_excerpt.emplace(job).standIn(), budget);
        // An alias may lead out of an object.
        if (!m_editor || !m_editor->holds(job)) {
            m_editor.emplace(job, budget);
            m_excerpt.reset();
        }
    }
    EditWriter(const EditWriter&) = delete;
    EditWriter& operator=(const EditWriter&) = delete;

    std::vector<Edit> editsFor(const std::vector<Change>& changes) const {
        JobEditor editor = *m_editor;
        for (const Change& change : changes) {
            if (change.kind == Change::Kind::Deliver && isVariableName(change.name))
                editor.makeIfPossible(change);
            else if (!(isVariableName(change.name) || change.kind == Change::Kind::Option) || !editor.make(change))
                return {};
        }
        return m_excerpt ? m_excerpt->inWholeFiles(editor.edits()) : editor.edits();
    }

private:
    std::optional<Excerpt> m_excerpt;
    std::optional<JobEditor> m_editor;
};

} // namespace
} // namespace weft::jobfile

namespace weft {

EditBudget::EditBudget(std::span<const Job> jobs) {
    constexpr std::size_t readings = 16;
    std::set<std::string_view> counted;
    for (const Job& job : jobs)
        if (!counted.contains(job.file))
            for (const auto& [name, text] : job.texts)
                m_bytesLeft += counted.insert(name).second ? readings * text.size() : 0;
}

bool EditBudget::spend(const FileTexts::Map& texts) {
    if (isSpent())
        return false;
    for (const auto& [name, text] : texts)
        m_bytesLeft -= std::min(m_bytesLeft, text.size());
    return true;
}

std::vector<Edit> editsFor(const Job& job, const std::vector<Change>& changes) {
    EditBudget budget({&job, 1});
    return job.texts.contains(job.file) ? jobfile::EditWriter(job, budget).editsFor(changes) : std::vector<Edit>();
}

void writeEdits(const Job& job, std::vector<Finding>& findings, EditBudget& budget) {
    std::optional<jobfile::EditWriter> writer;
    std::map<std::string, const Fix*> adders;
    for (Finding& finding : findings) {
        if (!finding.fix || finding.fix->changes.empty() || !job.texts.contains(job.file) || budget.isSpent())
            continue;
        Fix& fix = *finding.fix;
        // Two fixes that each add a variable would leave it there twice. The second can change what the first adds.
        const auto isAddedOtherwise = [&](const Change& change) {
            return adders.contains(change.name) && adders[change.name]->changes != fix.changes;
        };
        if (std::ranges::any_of(fix.changes, isAddedOtherwise))
            continue;
        if (!writer)
            writer.emplace(job, budget);
        fix.edits = writer->editsFor(fix.changes);
        for (const Change& change : fix.changes)
            if (!fix.edits.empty() && change.kind != Change::Kind::Remove && !job.setting(change.name))
                adders.try_emplace(change.name, &fix);
    }
    for (Finding& finding : findings)
        jobfile::referToSource(job, finding);
}

} // namespace weft
