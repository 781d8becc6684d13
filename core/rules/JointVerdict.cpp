#include "rules/JointVerdict.h"

namespace weft {

JointVerdict::Key JointVerdict::keyOf(const Finding& finding) {
    return {finding.rule, finding.message, finding.where.file, finding.where.offset, finding.nodes};
}

void JointVerdict::dropKnown(const Job& job, Verdict& verdict) {
    for (Finding& finding : verdict.findings)
        if (finding.where.file.empty())
            finding.where.file = job.file;
    std::erase_if(verdict.findings, [&](const Finding& finding) {
        const auto known = m_findings.find(keyOf(finding));
        // A setting that several workloads lack has to be added to each.
        if (known == m_findings.end() || (!finding.where && job.format == JobFormat::Kubernetes))
            return false;
        if (!finding.where)
            known->second.jobs.push_back(job.name);
        return true;
    });
}

void JointVerdict::add(const Job& job, Verdict verdict) {
    ++m_jobsInFile[job.file];
    for (Finding& finding : verdict.findings) {
        const auto [known, isNew] = m_findings.try_emplace(keyOf(finding), Known{m_all.findings.size()});
        if (!finding.where)
            known->second.jobs.push_back(job.name);
        if (isNew) {
            m_all.findings.push_back(std::move(finding));
        } else if (auto& fix = m_all.findings[known->second.index].fix; fix && finding.fix) {
            for (Edit& edit : finding.fix->edits)
                if (!contains(fix->edits, edit))
                    fix->edits.push_back(std::move(edit));
        }
    }
    for (Unchecked& entry : verdict.unchecked)
        if (m_unchecked.emplace(entry.rule, entry.reason, entry.nodes).second)
            m_all.unchecked.push_back(std::move(entry));
    for (Input& input : verdict.inputs)
        if (m_inputs.emplace(input.where.file, input.where.offset, input.what, input.reason).second)
            m_all.inputs.push_back(std::move(input));
    for (std::string& assumption : verdict.assumptions)
        if (m_assumptions.insert(assumption).second)
            m_all.assumptions.push_back(std::move(assumption));
    std::ranges::move(verdict.traffic, std::back_inserter(m_all.traffic));
    for (const auto names : {&Verdict::judged, &Verdict::unreachable}) {
        if ((m_all.*names).empty()) {
            m_all.*names = std::move(verdict.*names);
        } else if (m_all.*names != verdict.*names) {
            std::ranges::move(verdict.*names, std::back_inserter(m_all.*names));
            sortUnique(m_all.*names);
        }
    }
}

Verdict JointVerdict::take() && {
    for (const auto& [key, known] : m_findings) {
        Finding& finding = m_all.findings[known.index];
        if (!known.jobs.empty() && known.jobs.size() < m_jobsInFile[finding.where.file])
            finding.evidence.push_back("in " + quotedList(known.jobs, 4));
    }
    return std::move(m_all);
}

} // namespace weft
