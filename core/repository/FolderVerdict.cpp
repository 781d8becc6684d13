#include "repository/FolderVerdict.h"

#include "rules/Engine.h"

#include <fmt/format.h>

namespace weft {

void FolderVerdict::merge(std::map<Key, Said>& said, Finding finding, const std::string& file) {
    // A fault of the nodes is the same for every job, while a missing setting must be added to each.
    const bool isOfNodes = !finding.where && !finding.nodes.empty() && (!finding.fix || finding.fix->changes.empty());
    const auto [known, isNew] = said.try_emplace(
        {finding.rule, finding.message, isOfNodes ? "" : finding.where.file, finding.where.offset}, Said{finding});
    Finding& kept = known->second.finding;
    known->second.isOfNodes = isOfNodes;
    if (isNew || known->second.files.back() != file)
        known->second.files.push_back(file);
    if (isNew)
        return;
    Names nodes = kept.nodes;
    if (nodes != finding.nodes) {
        nodes.insert(nodes.end(), finding.nodes.begin(), finding.nodes.end());
        sortUnique(nodes);
    }
    if (finding.severity > kept.severity)
        kept = std::move(finding);
    kept.nodes = std::move(nodes);
}

void FolderVerdict::noteUses(const FileReading& reading, const Verdict& verdict) {
    const auto noteComments = [&](const Job& job) {
        for (const Suppression& comment : job.suppressions)
            m_commentsReaders[{comment.where.file, comment.where.offset}].insert(reading.file);
    };
    noteComments(reading.rest);
    std::ranges::for_each(reading.jobs, noteComments);
    if (!m_project)
        return;
    for (const Finding& finding : verdict.suppressed)
        m_neededWaivers.insert(m_project->waiverOf(finding));
    for (const Waiver& waiver : m_project->waivers) {
        const auto isCovered = [&](const auto& text) { return m_project->covers(waiver.paths, text.first); };
        if (std::ranges::count(verdict.unchecked, waiver.rule, &Unchecked::rule) > 0 &&
            std::ranges::any_of(reading.rest.texts, isCovered))
            m_neededWaivers.insert(&waiver);
    }
}

// A comment in a file that several jobs share is unused only if they all say so.
bool FolderVerdict::isNeededElsewhere(const Said& said) const {
    const Finding& finding = said.finding;
    const auto readers = m_commentsReaders.find({finding.where.file, finding.where.offset});
    return finding.rule == rules::suppressionUnused.id() && readers != m_commentsReaders.end() &&
           said.files.size() < readers->second.size();
}

void FolderVerdict::add(const FileReading& reading, Verdict verdict) {
    m_filesWithJobs += reading.jobs.empty() ? 0 : 1;
    noteUses(reading, verdict);
    for (Finding& finding : verdict.findings)
        merge(m_findings, std::move(finding), reading.file);
    for (Finding& finding : verdict.suppressed)
        merge(m_suppressed, std::move(finding), reading.file);
    for (const Unchecked& entry : verdict.unchecked)
        m_gaps.try_emplace({entry.reason, entry.rule, entry.nodes}, Gap{entry})
            .first->second.files.push_back(reading.file);
    for (Input& input : verdict.inputs)
        if (m_inputs.emplace(input.what, input.reason, input.where.file, input.where.offset).second)
            m_all.inputs.push_back(std::move(input));
    for (std::string& assumption : verdict.assumptions)
        if (m_assumptions.insert(assumption).second)
            m_all.assumptions.push_back(std::move(assumption));
    m_judged.insert(verdict.judged.begin(), verdict.judged.end());
    m_unreachable.insert(verdict.unreachable.begin(), verdict.unreachable.end());
}

void FolderVerdict::addUnusedWaivers() {
    for (const Waiver& waiver : m_project->waivers)
        if (!m_neededWaivers.contains(&waiver))
            m_all.findings.push_back(
                {.rule = rules::suppressionUnused.id(),
                 .severity = Severity::Note,
                 .message = fmt::format("this waiver is unused: it covers no {}", quote(waiver.rule)),
                 .where = waiver.where});
}

Verdict FolderVerdict::take(const std::vector<Input>& passed) && {
    for (auto& [key, said] : m_findings) {
        if (said.isOfNodes && said.files.size() > 1)
            said.finding.evidence.push_back("for the jobs of " + quotedList(said.files, 3));
        if (!isNeededElsewhere(said))
            m_all.findings.push_back(std::move(said.finding));
    }
    for (auto& [key, said] : m_suppressed)
        m_all.suppressed.push_back(std::move(said.finding));
    sortFindings(m_all.findings);
    sortFindings(m_all.suppressed);

    std::vector<const Gap*> gaps;
    for (const auto& [key, gap] : m_gaps)
        gaps.push_back(&gap);
    std::ranges::stable_sort(gaps, std::greater(), [](const Gap* gap) { return gap->files.size(); });
    for (const Input& file : passed)
        if (file.fate == Input::Fate::NotGiven)
            m_all.unchecked.push_back({rules::inputNotUnderstood.id(), quote(file.what) + ": " + file.reason});
    for (const Gap* gap : gaps)
        m_all.unchecked.emplace_back(gap->unchecked).reason +=
            gap->files.size() < m_filesWithJobs ? ", in " + quotedList(gap->files, 2) : "";

    // A file that is no job by itself may serve one.
    std::set<std::string> accounted;
    for (const Input& input : m_all.inputs)
        accounted.insert(input.where.file);
    std::ranges::copy_if(passed, std::back_inserter(m_all.inputs),
                         [&](const Input& file) { return !accounted.contains(file.where.file); });
    m_all.judged.assign(m_judged.begin(), m_judged.end());
    m_all.unreachable.assign(m_unreachable.begin(), m_unreachable.end());
    sortUnique(m_all.judged);
    sortUnique(m_all.unreachable);
    return std::move(m_all);
}

std::vector<Input> fatesOfFiles(const std::vector<Input>& inputs) {
    const auto weight = [](const Input& input) {
        return input.fate == Input::Fate::NotUnderstood ? 2 : input.fate == Input::Fate::Judged ? 1 : 0;
    };
    std::map<std::string, const Input*> deciding;
    for (const Input& input : inputs)
        if (const Input*& known = deciding[input.where.file]; !known || weight(input) > weight(*known))
            known = &input;
    deciding.erase("");
    std::vector<Input> files;
    for (const auto& [file, input] : deciding)
        files.push_back({input->fate, {.file = file}, file, input->fate == Input::Fate::Judged ? "" : input->reason});
    return files;
}

} // namespace weft
