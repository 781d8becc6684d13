#include "tasks/LearnFolder.h"

#include "base/Json.h"
#include "learn/Progress.h"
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
    const auto noteCopy = [&folder](const Written& written) {
        if (!written.note.empty())
            folder.copiesKept.push_back(written.note);
    };
    // Only the cluster that the actions so far give is Weft's own.
    const auto unlessAsLaidOut = [&](const std::string& text) {
        const auto saved = openLabFolder(folder.path).and_then([&](const LabFolder& earlier) {
            return clusterOfLab(lab, earlier.sitting.actions);
        });
        return saved && snapshotText(*saved) == text ? "" : notWeftsOwn;
    };
    return clusterOfLab(lab, folder.sitting.actions)
        .and_then([&](const Cluster& cluster) {
            return writeFile(inLabFolder(folder.path, "cluster.json"), snapshotText(cluster), unlessAsLaidOut);
        })
        .map(noteCopy)
        .and_then([&] { return keepSitting(folder); })
        .and_then([&] {
            return writeFile(inLabFolder(folder.path, "README.txt"),
                             sealed(briefText(lab) + stepsText(lab, folder.sitting), Product::Instructions));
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
        const Sitting sitting{state.at("actions").get<Names>(), state.value("ruled_out", Names()),
                              state.value("named_cause", false), state.value("asked_for_findings", false),
                              state.value("passed", false)};
        return LabFolder{path, state.at("lab"), state.value("labs", ""), sitting};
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
    std::erase(folder.sitting.actions, action);
    if (taken)
        folder.sitting.actions.push_back(action);
    return writeLabState(lab, folder);
}

Result<void> keepSitting(const LabFolder& folder) {
    const Sitting& sitting = folder.sitting;
    Json state{{"format", labStateFormat},
               {"version", 1},
               {"lab", folder.lab},
               {"actions", sitting.actions},
               {"ruled_out", sitting.ruledOut},
               {"named_cause", sitting.hasNamedCause},
               {"asked_for_findings", sitting.askedForFindings},
               {"passed", sitting.passed}};
    if (!folder.teacherFolder.empty())
        state["labs"] = folder.teacherFolder;
    return writeRecord(inLabFolder(folder.path, labStateName), jsonText(state));
}

Result<std::string> jobIn(const Lab& lab, const LabFolder& folder) {
    return readFile(inLabFolder(folder.path, lab.jobName), 4 * mebibyte).map_error([](const Error& error) {
        return Error{error.message + "; starting the lab again in this folder puts it back", error.file};
    });
}

Result<LabFolder> layOutForWindow(const Lab& lab, bool afresh) {
    if (progressPath().empty())
        return fail("there is nowhere to keep the lab; set HOME or XDG_STATE_HOME");
    const std::string path = std::filesystem::path(progressPath()).parent_path() / "labs" / lab.id;
    const auto earlier = openLabFolder(path);
    std::error_code ignored; // laying it out reports it
    if (!earlier)            // only Weft writes here, so a damaged record costs the sitting, and not the job
        std::filesystem::create_directories(path, ignored);
    const LabFolder fresh{path, lab.id};
    return (afresh || !earlier ? keepSitting(fresh) : Result<void>())
        .and_then([&] { return afresh ? keepJob(lab, fresh, lab.job) : Result<void>(); })
        .and_then([&] {
            for (const char* made : {"cluster.json", "README.txt"})
                std::filesystem::remove(inLabFolder(path, made), ignored);
            return layOutLab(lab, path);
        });
}

Result<void> keepJob(const Lab& lab, const LabFolder& folder, const std::string& job) {
    return writeRecord(inLabFolder(folder.path, lab.jobName), job);
}

std::optional<std::string> folderHoldingBack(const std::string& path) {
    std::error_code error;
    const std::filesystem::path whole = std::filesystem::canonical(path, error);
    if (error)
        return std::nullopt;
    const auto folder = openLabFolder(std::filesystem::is_directory(whole, error) ? whole : whole.parent_path());
    return folder && folder->sitting.holdsBack() ? std::optional(folder->path) : std::nullopt;
}

} // namespace weft::learn
