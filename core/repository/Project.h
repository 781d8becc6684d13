#pragma once

#include "base/Error.h"
#include "model/Finding.h"
#include "repository/PathPatterns.h"

#include <filesystem>

// What a repository says about how its jobs are checked.
namespace weft {

constexpr const char* projectFileName = ".weft.yaml";

struct Waiver {
    std::string rule;
    PathPatterns paths;
    std::string reason;
    Span where;
};

struct Project {
    struct Versions {
        PathPatterns paths;
        std::optional<Version> nccl;
        std::optional<Version> ucx;
    };

    std::string file; // as it is shown
    std::string text;
    std::filesystem::path folder; // where its patterns start
    std::string cluster;          // as --cluster takes it; or empty
    int clusterLine = 0;
    std::vector<Versions> versions; // a later one wins
    PathPatterns excluded;
    std::vector<Waiver> waivers;

    bool covers(const PathPatterns& paths, const std::string& path) const;
    void giveVersions(Job& job) const;
    // Moves what it waives to Verdict::suppressed.
    void waive(Verdict& verdict) const;
    // The one by which waive() suppressed it, or null.
    const Waiver* waiverOf(const Finding& suppressed) const;
};

Result<Project> readProject(const std::string& file);
// The nearest at or above these paths, up to the top of their checkout. They must all have the same one.
Result<std::optional<Project>> findProject(const Names& paths);

// The folder that holds all that belongs with `path`: its checkout, or else its project's folder, or else itself if it
// is a folder.
std::optional<std::filesystem::path> repositoryOf(const std::string& path, const Project* project);

} // namespace weft
