#include "repository/Project.h"

#include "base/Files.h"
#include "base/YamlFile.h"
#include "catalog/VersionText.h"
#include "jobfile/Source.h"
#include "repository/Checkout.h"
#include "rules/Rules.h"

#include <fmt/format.h>

namespace weft {
namespace {

namespace fs = std::filesystem;

std::string waiverNote(const Waiver& waiver) {
    return fmt::format("waived at {}:{}: {}", waiver.where.file, waiver.where.line, waiver.reason);
}

class ProjectReader {
public:
    ProjectReader(const std::string& file, const std::string& text) : m_source(file, text), m_yaml(text, file) {}

    Project read() const {
        const YAML::Node& root = m_yaml.root();
        m_yaml.allowKeys(root, {"cluster", "nccl", "ucx", "overrides", "exclude", "waivers"});
        rejectSecondDocument();
        Project project{.file = m_source.name(),
                        .text = m_source.text(),
                        .folder = wholePath(m_source.name()).parent_path(),
                        .versions = {versions(root, PathPatterns({"*"}))},
                        .excluded = patterns(root["exclude"])};
        if (const YAML::Node named = root["cluster"]) {
            project.cluster = cluster(named);
            project.clusterLine = named.Mark().line + 1;
        }
        for (const YAML::Node& entry : m_yaml.list(root["overrides"])) {
            m_yaml.allowKeys(entry, {"paths", "nccl", "ucx"});
            if (!entry["nccl"] && !entry["ucx"])
                m_yaml.reject(entry, "an override needs `nccl` or `ucx`");
            project.versions.push_back(versions(entry, pathsOf(entry)));
        }
        for (const YAML::Node& entry : m_yaml.list(root["waivers"]))
            project.waivers.push_back(waiver(entry));
        return project;
    }

private:
    void rejectSecondDocument() const {
        for (const std::string_view line : m_source.lines())
            if (const int number = m_source.span(line).line;
                line.starts_with("---") && number > m_yaml.root().Mark().line + 1)
                throw YamlFile::Mistake({"a project file is one YAML document", m_source.name(), number});
    }

    std::string cluster(const YAML::Node& node) const {
        std::string named = m_yaml.text(node);
        if (named.starts_with('@') || named.starts_with("demo:"))
            return named;
        const fs::path folder = fs::path(m_source.name()).parent_path();
        return (folder.empty() ? "." : folder) / named; // so never standard input
    }

    PathPatterns patterns(const YAML::Node& list) const {
        for (const YAML::Node& item : m_yaml.list(list)) {
            const std::string text = m_yaml.text(item);
            const auto parts = split(text, '/');
            if (trim(text).empty() || contains(parts, ".") || contains(parts, ".."))
                m_yaml.reject(item,
                              fmt::format("{} matches nothing: write it as in .gitignore, without `.` or `..`, and "
                                          "in quotes if it starts with `*` or `!`",
                                          quote(text)));
        }
        return PathPatterns(m_yaml.texts(list));
    }

    PathPatterns pathsOf(const YAML::Node& entry) const {
        const YAML::Node paths = m_yaml.child(entry, "paths");
        if (m_yaml.list(paths).empty())
            m_yaml.reject(paths, "`paths` is empty");
        return patterns(paths);
    }

    Project::Versions versions(const YAML::Node& map, PathPatterns paths) const {
        const auto version = [&](const char* key, auto parse) -> std::optional<Version> {
            const auto parsed = parse(map[key] ? m_yaml.text(map[key]) : "");
            if (!parsed)
                m_yaml.reject(map[key], parsed.error().message);
            return *parsed;
        };
        return {std::move(paths), version("nccl", parseNcclVersion), version("ucx", parseUcxVersion)};
    }

    Waiver waiver(const YAML::Node& entry) const {
        m_yaml.allowKeys(entry, {"rule", "paths", "reason"});
        const std::string rule = m_yaml.require(entry, "rule");
        if (!findRule(rule))
            m_yaml.reject(entry["rule"], fmt::format("no rule is named {}; `weft explain` lists them", quote(rule)));
        const std::string reason(trim(m_yaml.require(entry, "reason")));
        if (reason.empty())
            m_yaml.reject(entry["reason"], "`reason` is empty: say why this finding is accepted");
        const std::string_view line = m_source.lines().at(static_cast<std::size_t>(entry["rule"].Mark().line));
        return {rule, entry["paths"] ? pathsOf(entry) : PathPatterns({"*"}), reason, m_source.span(trim(line))};
    }

    Source m_source;
    YamlFile m_yaml;
};

// Empty if there is none.
fs::path projectFileAbove(fs::path place) {
    std::error_code ignored;
    for (; !fs::exists(fs::symlink_status(place / projectFileName, ignored)); place = place.parent_path())
        if (isCheckout(place) || !place.has_relative_path())
            return {};
    return place / projectFileName;
}

} // namespace

bool Project::covers(const PathPatterns& paths, const std::string& path) const {
    const auto within = pathWithin(folder, wholePath(path));
    return paths.covers(within ? *within : std::string(baseName(path)));
}

void Project::giveVersions(Job& job) const {
    for (const Versions& entry : versions) {
        if (!covers(entry.paths, job.file))
            continue;
        job.nccl = entry.nccl ? entry.nccl : job.nccl;
        job.ucx = entry.ucx ? entry.ucx : job.ucx;
    }
}

void Project::waive(Verdict& verdict) const {
    const auto isWaived = [&](const Finding& finding) {
        const auto waiver = std::ranges::find_if(waivers, [&](const Waiver& one) {
            return one.rule == finding.rule && covers(one.paths, finding.where.file);
        });
        if (waiver != waivers.end())
            verdict.suppressed.emplace_back(finding).evidence.push_back(waiverNote(*waiver));
        return waiver != waivers.end();
    };
    std::erase_if(verdict.findings, isWaived);
    for (Input& input : verdict.inputs) {
        if (input.fate == Input::Fate::NotUnderstood &&
            isWaived({.rule = rules::inputNotUnderstood.id(),
                      .severity = Severity::Note,
                      .message = fmt::format("{}: {}", quote(input.what), input.reason),
                      .where = input.where})) {
            input.fate = Input::Fate::Harmless;
            input.reason = verdict.suppressed.back().evidence.back();
        }
    }
}

const Waiver* Project::waiverOf(const Finding& suppressed) const {
    const auto found = std::ranges::find_if(waivers, [&](const Waiver& waiver) {
        return waiver.rule == suppressed.rule && contains(suppressed.evidence, waiverNote(waiver));
    });
    return found == waivers.end() ? nullptr : &*found;
}

Result<Project> readProject(const std::string& file) {
    if (std::error_code ignored; !fs::is_regular_file(file, ignored))
        return fail(fs::exists(file, ignored) ? "is not a plain file" : "there is no such file", file);
    return readText(file, mebibyte).and_then([&](const std::string& text) -> Result<Project> {
        if (std::ranges::all_of(splitLines(text), isRemarkOrBlank))
            return Project{.file = file, .text = text, .folder = wholePath(file).parent_path()};
        return reportingMistakes([&] { return ProjectReader(file, text).read(); });
    });
}

Result<std::optional<Project>> findProject(const Names& paths) {
    const fs::path found = paths.empty() ? fs::path() : projectFileAbove(wholePath(paths.front()));
    for (const std::string& path : paths)
        if (projectFileAbove(wholePath(path)) != found)
            return fail(fmt::format("{} and {} do not share one {}; check them apart, or give --project",
                                    quote(paths.front()), quote(path), projectFileName));
    if (found.empty())
        return std::nullopt;
    return readProject(paths.front().starts_with('/') ? found : found.lexically_proximate(wholePath(".")));
}

std::optional<fs::path> repositoryOf(const std::string& path, const Project* project) {
    const fs::path place = wholePath(path);
    if (auto top = checkoutAround(place))
        return top;
    if (project && pathWithin(project->folder, place))
        return project->folder;
    return isFolder(place) ? std::optional(place) : std::nullopt;
}

} // namespace weft
