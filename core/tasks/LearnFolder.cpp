#include "tasks/LearnFolder.h"

#include "base/Json.h"
#include "report/LearnText.h"
#include "snapshot/Snapshot.h"

#include <fmt/format.h>

#include <filesystem>

namespace weft::learn {
namespace {

constexpr const char* labStateName = "lab.json";
constexpr const char* labStateFormat = "weft-lab-folder";

std::string inLabFolder(const std::string& folder, const std::string& name) {
    return std::filesystem::path(folder) / name;
}

Result<void> writeLabState(const Lab& lab, LabFolder& folder) {
    Json state{{"format", labStateFormat}, {"version", 1}, {"lab", folder.lab}, {"actions", folder.actions}};
    if (!folder.teacherFolder.empty())
        state["labs"] = folder.teacherFolder;
    const auto noteCopy = [&folder](const Written& written) {
        if (!written.note.empty())
            folder.copiesKept.push_back(written.note);
    };
    // Only the cluster that the actions so far give is Weft's own.
    const auto unlessAsLaidOut = [&](const std::string& text) {
        const auto saved = openLabFolder(folder.path).and_then([&](const LabFolder& earlier) {
            return clusterOfLab(lab, earlier.actions);
        });
        return saved && snapshotText(*saved) == text ? "" : notWeftsOwn;
    };
    return clusterOfLab(lab, folder.actions)
        .and_then([&](const Cluster& cluster) {
            return writeFile(inLabFolder(folder.path, "cluster.json"), snapshotText(cluster), unlessAsLaidOut);
        })
        .map(noteCopy)
        .and_then([&] { return writeRecord(inLabFolder(folder.path, labStateName), jsonText(state)); })
        .and_then([&] {
            return writeFile(inLabFolder(folder.path, "README.txt"),
                             sealed(briefText(lab) + stepsText(lab, folder.actions), Product::Instructions));
        })
        .map(noteCopy);
}

Result<LabFolder> claimLabFolder(const Lab& lab, const std::string& path) {
    if (isLabFolder(path)) {
        auto earlier = openLabFolder(path);
        if (earlier && earlier->lab != lab.id)
            return fail(fmt::format("holds the lab {}; name another folder", quote(earlier->lab)), path);
        return earlier;
    }
    std::error_code error;
    std::filesystem::create_directories(path, error);
    if (error)
        return fail("cannot make the folder: " + error.message(), path);
    if (!std::filesystem::is_empty(path, error))
        return fail("is not empty; name a new folder for the lab", path);
    return LabFolder{path, lab.id};
}

} // namespace

bool isLabFolder(const std::string& path) {
    std::error_code ignored;
    return std::filesystem::exists(inLabFolder(path, labStateName), ignored);
}

Result<LabFolder> openLabFolder(const std::string& path) {
    if (!isLabFolder(path))
        return fail(fmt::format("{} is not a lab's folder; `weft learn start LAB` makes one", quote(path)));
    const std::string file = inLabFolder(path, labStateName);
    const auto text = readText(file, mebibyte);
    if (!text)
        return fail(text.error());
    try {
        const Json state = Json::parse(*text);
        if (state.at("format") != labStateFormat || state.at("version") != 1)
            return fail("is not of a format that this Weft reads", file);
        return LabFolder{path, state.at("lab"), state.value("labs", ""), state.at("actions").get<Names>()};
    } catch (const Json::exception&) {
        return fail("is damaged; start the lab in a new folder, and copy your job there", file);
    }
}

Result<LabFolder> layOutLab(const Lab& lab, const std::string& path) {
    auto folder = claimLabFolder(lab, path);
    if (!folder)
        return folder;
    folder->teacherFolder = lab.isBuiltIn ? "" : std::filesystem::absolute(lab.file).parent_path();
    const auto writeIfMissing = [&](const std::string& name, const std::string& text) {
        std::error_code ignored;
        const std::string file = inLabFolder(path, name);
        return text.empty() || std::filesystem::exists(file, ignored) ? Result<void>() : writeRecord(file, text);
    };
    return writeLabState(lab, *folder)
        .and_then([&] { return writeIfMissing(lab.jobName, lab.job); })
        .and_then([&] { return writeIfMissing("nccl.log", lab.log); })
        .map([&] { return *folder; });
}

Result<void> setLabAction(const Lab& lab, LabFolder& folder, const std::string& action, bool taken) {
    if (!lab.action(action)) {
        Names ids;
        for (const LabAction& known : lab.actions)
            ids.push_back(known.id);
        return fail(fmt::format("this lab has no action {}; it has {}", quote(action),
                                ids.empty() ? "none" : quotedList(ids, 99)));
    }
    std::erase(folder.actions, action);
    if (taken)
        folder.actions.push_back(action);
    return writeLabState(lab, folder);
}

Result<Attempt> attemptIn(const Lab& lab, const LabFolder& folder) {
    auto job = readFile(inLabFolder(folder.path, lab.jobName), 4 * mebibyte);
    if (!job)
        return fail(job.error().message + "; starting the lab again in this folder puts it back", job.error().file);
    return Attempt{.job = std::move(*job), .actions = folder.actions, .folder = folder.path};
}

} // namespace weft::learn
