#include "repository/CheckScope.h"

#include "repository/Checkout.h"

namespace weft {

CheckScope::CheckScope(const Names& paths, bool areChanges, const Project* project) : m_searched(paths) {
    std::set<std::filesystem::path> places;
    for (const std::string& path : paths) {
        places.insert(wholePath(path));
        m_repositories.insert(repositoryOf(path, project).value_or(wholePath(path).parent_path()));
    }
    if (!areChanges) {
        m_isWholeProject = project && places.contains(project->folder);
        return;
    }
    // The project file bears on every job.
    const auto isInProject = [&](const std::filesystem::path& place) {
        return pathWithin(project->folder, place).has_value();
    };
    m_isWholeProject = project && places.contains(wholePath(project->file));
    if (!m_isWholeProject)
        m_changed = places;
    m_searched.clear();
    for (const auto& folder :
         project&& std::ranges::all_of(places, isInProject) ? std::set{project->folder} : m_repositories)
        m_searched.push_back(folder.lexically_proximate(wholePath(".")));
}

void CheckScope::narrow(FolderJobs& found) const {
    if (!m_changed)
        return;
    const auto hasChanged = [this](const std::string& file) {
        auto place = wholePath(file);
        while (place.has_relative_path() && !m_changed->contains(place))
            place = place.parent_path();
        return m_changed->contains(place);
    };
    std::erase_if(found.readings, [&](const FileReading& reading) {
        return std::ranges::none_of(reading.rest.texts, [&](const auto& text) { return hasChanged(text.first); });
    });
    std::erase_if(found.passed, [&](const Input& file) { return !hasChanged(file.where.file); });
}

void CheckScope::dropEditsOutside(Verdict& verdict) const {
    const auto isInside = [this](const Edit& edit) {
        std::error_code ignored;
        const auto file = std::filesystem::canonical(edit.where.file, ignored);
        return std::ranges::any_of(m_repositories, [&](const auto& top) { return pathWithin(top, file).has_value(); });
    };
    for (Finding& finding : verdict.findings)
        if (finding.fix && !std::ranges::all_of(finding.fix->edits, isInside))
            finding.fix->edits.clear();
}

} // namespace weft
