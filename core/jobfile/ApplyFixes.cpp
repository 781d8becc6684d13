#include "jobfile/ApplyFixes.h"

#include "jobfile/Changes.h"
#include "jobfile/TextEdits.h"
#include "jobfile/UnifiedDiff.h"

namespace weft {

void attachEdits(const Job& job, Verdict& verdict) {
    EditBudget budget({&job, 1});
    writeEdits(job, verdict.findings, budget);
}

FixedTexts applyFixes(const std::map<std::string, std::string>& texts, const std::vector<Finding>& findings,
                      FixScope scope) {
    FixedTexts fixed;
    std::map<std::string, std::vector<Edit>> editsByFile;
    const auto fits = [&](const Edit& edit) {
        const std::vector<Edit>& chosen = editsByFile[edit.where.file];
        return texts.contains(edit.where.file) &&
               (contains(chosen, edit) ||
                std::ranges::none_of(chosen, [&](const Edit& other) { return conflict(edit, other); }));
    };
    for (const Finding& finding : findings) {
        if (!finding.fix)
            continue;
        const Fix& fix = *finding.fix;
        if (fix.edits.empty() || (scope == FixScope::SafeOnly && !fix.safe) || !std::ranges::all_of(fix.edits, fits)) {
            fixed.left.push_back(finding);
            continue;
        }
        for (const Edit& edit : fix.edits)
            if (std::vector<Edit>& chosen = editsByFile[edit.where.file]; !contains(chosen, edit))
                chosen.push_back(edit);
        fixed.applied.push_back(finding);
    }
    for (const auto& [file, text] : texts) {
        const std::vector<Edit>& edits = editsByFile[file];
        if (edits.empty())
            continue;
        fixed.texts[file] = applyEdits(text, edits);
        fixed.diff += unifiedDiff(file, text, fixed.texts[file]);
    }
    return fixed;
}

} // namespace weft
