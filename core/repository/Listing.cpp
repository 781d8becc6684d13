#include "repository/Listing.h"

#include "base/Files.h"
#include "repository/Checkout.h"

#include <fmt/format.h>

#include <ranges>

namespace weft {
namespace {

namespace fs = std::filesystem;

// What git ignores at one point of a walk.
class Ignores {
public:
    explicit Ignores(fs::path top) : m_top(std::move(top)), m_isInGit(isCheckout(m_top)) {
        if (m_isInGit)
            m_checkout = readCheckout(m_top);
        for (const std::string& file : m_checkout.excludeFiles)
            push(m_top, file);
    }

    bool isInGit() const { return m_isInGit; }
    const std::string& trouble() const { return m_checkout.trouble; }

    void enter(const fs::path& folder) {
        std::error_code ignored;
        const fs::path file = folder / ".gitignore";
        push(folder, fs::is_symlink(file, ignored) ? fs::path() : file);
    }
    void leave() { m_levels.pop_back(); }

    // Enters the folders above `folder`. If they ignore it, whoever names it has overruled them.
    void descendTo(const fs::path& folder) {
        fs::path at = m_top;
        for (const fs::path& step : fs::path(pathWithin(m_top, folder).value_or(""))) {
            enter(at);
            at /= step;
            if (matches(at, true))
                return m_levels.clear();
        }
    }

    bool matches(const fs::path& place, bool isFolder) const {
        for (const auto& [start, patterns] : std::views::reverse(m_levels))
            if (const auto word = patterns.lastWordOn(std::string_view(place.native()).substr(start), isFolder))
                return *word;
        return false;
    }
    bool isTracked(const fs::path& place) const {
        return m_checkout.tracked.contains(pathWithin(m_top, place).value_or(""));
    }

private:
    void push(const fs::path& folder, const fs::path& file) {
        std::error_code ignored;
        const std::string text = fs::is_regular_file(file, ignored) ? readFile(file, mebibyte).value_or("") : "";
        m_levels.emplace_back((folder / "").native().size(), PathPatterns::ofText(text, m_checkout.ignoresCase));
    }

    fs::path m_top;
    bool m_isInGit;
    Checkout m_checkout;
    std::vector<std::pair<std::size_t, PathPatterns>> m_levels; // with where their folder's path ends
};

class FolderWalk {
public:
    explicit FolderWalk(const Project* project) : m_project(project) {}

    void add(const std::string& path) {
        const fs::path place = wholePath(path);
        // `link/..` is not `.`, so the shorter name serves only where it means the same.
        const fs::path normal = fs::path(path).lexically_normal();
        const fs::path name = wholePath(normal) != place ? fs::path(path) : normal == "." ? fs::path() : normal;
        if (!isFolder(place))
            return take(name, place);
        m_repository = repositoryOf(path, m_project).value_or(place);
        walkFrom(m_repository, name, place);
    }

    FileListing finish() && {
        for (const auto& [name, target] : m_links) {
            if (m_seen.contains(target))
                note(name, Input::Fate::Harmless, "it is a link to a file that is checked under another name");
            else
                take(name, target);
        }
        return std::move(m_listing);
    }

private:
    void walkFrom(const fs::path& top, const fs::path& name, const fs::path& place) {
        Ignores ignores(top);
        if (!ignores.trouble().empty())
            m_listing.assumptions.push_back(fmt::format(
                "git tracks no file that it is told to ignore; its index could not be read ({})", ignores.trouble()));
        ignores.descendTo(place);
        walk(ignores, name, place, false);
    }

    void walk(Ignores& ignores, const fs::path& name, const fs::path& folder, bool isIgnored) {
        std::error_code error;
        std::vector<fs::directory_entry> entries;
        for (fs::directory_iterator next(folder, error); !error && next != fs::directory_iterator();
             next.increment(error))
            if (next->path().filename() != ".git")
                entries.push_back(*next);
        if (error)
            return note(name.empty() ? "." : name, Input::Fate::NotUnderstood, "cannot read: " + error.message());
        std::sort(entries.begin(), entries.end());
        ignores.enter(folder);
        for (const fs::directory_entry& entry : entries)
            visit(ignores, name / entry.path().filename(), entry, isIgnored);
        ignores.leave();
    }

    void visit(Ignores& ignores, const fs::path& name, const fs::directory_entry& entry, bool isInIgnored) {
        std::error_code ignored;
        const fs::path& place = entry.path();
        const bool isLink = entry.is_symlink(ignored);
        const bool isFolder = !isLink && entry.is_directory(ignored);
        const bool isIgnored = isInIgnored || ignores.matches(place, isFolder);
        if (isIgnored && !ignores.isTracked(place))
            return;
        if (isExcluded(place, isFolder))
            note(name, Input::Fate::Harmless, "the project file excludes it");
        else if (isLink)
            takeLink(name, place);
        else if (!isFolder && !entry.is_regular_file(ignored))
            note(name, Input::Fate::Harmless, "it is not a plain file");
        else if (!isFolder)
            take(name, place);
        else if (!isCheckout(place))
            walk(ignores, name, place, isIgnored);
        else if (ignores.isInGit())
            note(name, Input::Fate::NotGiven, "it is another repository; check it by itself");
        else
            walkFrom(place, name, place);
    }

    bool isExcluded(const fs::path& place, bool isFolder) const {
        const auto within = m_project ? pathWithin(m_project->folder, place) : std::nullopt;
        return within && m_project->excluded.lastWordOn(*within, isFolder) == true;
    }

    void takeLink(const fs::path& name, const fs::path& place) {
        std::error_code error;
        const fs::path target = fs::canonical(place, error);
        if (error)
            note(name, Input::Fate::Harmless, "it is a link that leads nowhere");
        else if (!pathWithin(m_repository, target))
            note(name, Input::Fate::NotGiven, "it is a link that leads out of the repository");
        else if (fs::is_regular_file(target, error))
            m_links.emplace_back(name, target);
        else
            note(name, Input::Fate::Harmless, "it is a link to a folder of the repository");
    }

    void take(const fs::path& name, const fs::path& place) {
        if (!m_seen.insert(place).second)
            return;
        m_listing.files.push_back(name == "-" ? "./-" : name);
        if (m_project && place.filename() == projectFileName && place.parent_path() != m_project->folder)
            m_listing.assumptions.push_back(
                fmt::format("{} does not apply: a check has one project file", quote(name.native())));
    }

    void note(const fs::path& name, Input::Fate fate, std::string reason) {
        m_listing.others.push_back({fate, {.file = name}, name, std::move(reason)});
    }

    const Project* m_project;
    fs::path m_repository;
    FileListing m_listing;
    std::set<std::string> m_seen;
    std::vector<std::pair<fs::path, fs::path>> m_links; // with their targets
};

} // namespace

FileListing listFiles(const Names& paths, const Project* project) {
    FolderWalk walk(project);
    for (const std::string& path : paths)
        walk.add(path);
    return std::move(walk).finish();
}

} // namespace weft
