#include "repository/Companions.h"

#include "jobfile/Limits.h"

#include <re2/re2.h>

namespace weft {
namespace {

// The nearest first, and the empty name last.
Names foldersAbove(std::string path) {
    Names folders;
    while (!path.empty()) {
        path.resize(hasText(path, "/") ? path.rfind('/') : 0);
        folders.push_back(path);
    }
    return folders;
}

std::set<std::string> allMatches(const std::string& text, const RE2& pattern) {
    std::set<std::string> found;
    re2::StringPiece rest(text);
    for (std::string word; RE2::FindAndConsume(&rest, pattern, &word);)
        found.insert(word);
    return found;
}

} // namespace

Companions::Companions(std::map<std::string, const std::string*> manifests) : m_manifests(std::move(manifests)) {
    std::map<std::string, ManifestOutline> outlines;
    std::set<std::string> withWorkloads{""};
    for (const auto& [file, text] : m_manifests) {
        outlines[file] = outlineOf(*text, file);
        if (outlines[file].hasWorkload)
            for (std::string& folder : foldersAbove(file))
                withWorkloads.insert(std::move(folder));
    }
    for (const auto& [file, outline] : outlines) {
        const Names folders = foldersAbove(file);
        const std::string& served =
            *std::ranges::find_if(folders, [&](const std::string& one) { return withWorkloads.contains(one); });
        for (const Definition& one : outline.definitions)
            if (m_defined[file].emplace(one.name, one.kind).second)
                m_definers[one.name][one.kind][served].push_back({file, one.space, outline.hasWorkload});
    }
}

const Companions::Definer* Companions::nearest(const DefinersByFolder& all, const std::string& kind,
                                               const std::string& file, const std::set<std::string>& spaces) {
    const Names folders = foldersAbove(file);
    for (const std::string& folder : folders) {
        const auto here = all.find(folder);
        if (here == all.end())
            continue;
        // One beside the workload beats one in a folder of definitions, and one by itself one in another job's file.
        std::map<std::pair<bool, bool>, std::vector<const Definer*>> ranked;
        for (const Definer& definer : here->second)
            if (definer.space.empty() || spaces.empty() || spaces.contains(definer.space) ||
                kind.starts_with("Network"))
                ranked[{definer.hasWorkload, foldersAbove(definer.file).front() != folder}].push_back(&definer);
        if (ranked.empty() || (ranked.begin()->first.first && folder != folders.front()))
            continue;
        return ranked.begin()->second.size() == 1 ? ranked.begin()->second.front() : nullptr;
    }
    const bool isTheClusters =
        (kind.starts_with("Cluster") || kind == "DeviceClass") && all.size() == 1 && all.begin()->second.size() == 1;
    return isTheClusters ? &all.begin()->second.front() : nullptr;
}

Names Companions::of(const std::string& file) const {
    static const RE2 word(R"(([a-z0-9][-a-z0-9._]*))", RE2::Latin1);
    static const RE2 space(R"(\bnamespace["']?: *["']?([-a-z0-9]+))", RE2::Latin1);
    const std::set<std::string> spaces = allMatches(*m_manifests.at(file), space);
    const auto own = m_defined.find(file);
    Names files{file};
    for (std::size_t i = 0; i < files.size() && !m_definers.empty(); ++i) {
        for (const std::string& name : allMatches(*m_manifests.at(files[i]), word)) {
            const auto kinds = m_definers.find(name);
            if (kinds == m_definers.end())
                continue;
            for (const auto& [kind, all] : kinds->second) {
                const bool isOwn = own != m_defined.end() && own->second.contains({name, kind});
                const Definer* definer = isOwn ? nullptr : nearest(all, kind, file, spaces);
                if (definer && files.size() <= jobfile::mostFilesFollowed && !contains(files, definer->file))
                    files.push_back(definer->file);
            }
        }
    }
    return {files.begin() + 1, files.end()};
}

} // namespace weft
