#include "learn/Progress.h"

#include "base/Files.h"
#include "base/Json.h"
#include "base/Write.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>

namespace weft::learn {
namespace {

constexpr const char* progressFormat = "weft-progress";
constexpr int progressVersion = 1;

// Where a file system has no locks, the write is still whole.
class ProgressLock {
public:
    explicit ProgressLock(const std::string& path)
        : m_descriptor(::open((path + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
        if (m_descriptor >= 0)
            ::flock(m_descriptor, LOCK_EX);
    }
    ProgressLock(const ProgressLock&) = delete;
    ProgressLock& operator=(const ProgressLock&) = delete;
    ~ProgressLock() {
        if (m_descriptor >= 0)
            ::close(m_descriptor);
    }

private:
    int m_descriptor;
};

Result<Json> readProgressDocument(const std::string& path) {
    std::error_code error;
    if (!std::filesystem::exists(path, error) && !error)
        return Json{{"format", progressFormat}, {"version", progressVersion}};
    const auto text = readText(path, mebibyte);
    if (!text)
        return fail(text.error());
    constexpr int deepest = 32; // writing it back recurses
    bool isTooDeep = false;
    Json json;
    try {
        json = Json::parse(*text, [&isTooDeep](int depth, Json::parse_event_t, Json&) {
            isTooDeep = isTooDeep || depth > deepest;
            return !isTooDeep;
        });
    } catch (const Json::parse_error& mistake) {
        return fail("the progress file is damaged: it is not valid JSON", path, lineAt(*text, mistake.byte - 1));
    } catch (const Json::exception&) {
        return fail("the progress file is damaged: a number is too large", path);
    }
    if (isTooDeep || !json.is_object() || json["format"] != progressFormat || !json["version"].is_number_unsigned())
        return fail("this is not a progress file of Weft's", path);
    if (json["version"] > progressVersion)
        return fail(fmt::format("the progress file is of version {}, from a later Weft", json["version"].dump()), path);
    return json;
}

// Reads keys that may be missing, and remembers the first that has the wrong type.
class ProgressFields {
public:
    const std::string& wrongKey() const { return m_wrongKey; }

    Progress read(const Json& json) {
        Progress progress;
        const Json labs = field(json, "labs", Json::object());
        for (const auto& [id, ignored] : labs.items()) {
            const Json lab = field(labs, id, Json::object());
            progress.labs[id] = {flag(lab, "started"),       flag(lab, "passed"),       count(lab, "attempts"),
                                 count(lab, "hints"),        flag(lab, "saw_solution"), flag(lab, "saw_findings"),
                                 count(lab, "wrong_causes"), flag(lab, "clean")};
        }
        const Json drills = field(json, "drills", Json::object());
        for (const auto& [topic, ignored] : drills.items()) {
            const Json drill = field(drills, topic, Json::object());
            progress.drills[topic] = {count(drill, "asked"), count(drill, "right")};
        }
        for (const Json& lesson : field(json, "lessons_read", Json::array())) {
            if (lesson.is_string())
                progress.lessonsRead.push_back(lesson);
            else
                m_wrongKey = "lessons_read";
        }
        return progress;
    }

private:
    Json field(const Json& object, const std::string& key, const Json& fallback) {
        const auto found = object.find(key);
        if (found != object.end() && found->type() != fallback.type() && m_wrongKey.empty())
            m_wrongKey = key.empty() ? "\"\"" : key;
        return found != object.end() && found->type() == fallback.type() ? *found : fallback;
    }
    bool flag(const Json& object, const char* key) { return field(object, key, false).get<bool>(); }
    std::uint32_t count(const Json& object, const char* key) { return field(object, key, 0U).get<std::uint32_t>(); }

    std::string m_wrongKey;
};

Result<Progress> progressFrom(const Json& json, const std::string& path) {
    ProgressFields fields;
    Progress progress = fields.read(json);
    if (!fields.wrongKey().empty())
        return fail(fmt::format("the progress file is damaged: {} has the wrong type", quote(fields.wrongKey())), path);
    return progress;
}

void storeProgress(const Progress& progress, Json& json) {
    for (const auto& [id, lab] : progress.labs)
        json["labs"][id].update({{"started", lab.started},
                                 {"passed", lab.passed},
                                 {"attempts", lab.attempts},
                                 {"hints", lab.hints},
                                 {"saw_solution", lab.sawSolution},
                                 {"saw_findings", lab.sawFindings},
                                 {"wrong_causes", lab.wrongCauses},
                                 {"clean", lab.isClean}});
    for (const auto& [topic, drill] : progress.drills)
        json["drills"][topic].update({{"asked", drill.asked}, {"right", drill.right}});
    json["lessons_read"] = progress.lessonsRead;
}

} // namespace

LabRecord Progress::of(const std::string& lab) const {
    const auto found = labs.find(lab);
    return found == labs.end() ? LabRecord() : found->second;
}

std::string progressPath() {
    const char* state = std::getenv("XDG_STATE_HOME");
    const char* home = std::getenv("HOME");
    if (state && *state != '\0')
        return fmt::format("{}/weft/progress.json", state);
    return home && *home != '\0' ? fmt::format("{}/.local/state/weft/progress.json", home) : "";
}

Result<Progress> loadProgress(const std::string& path) {
    return readProgressDocument(path).and_then([&](const Json& json) { return progressFrom(json, path); });
}

Result<Progress> updateProgress(const std::string& path, const std::function<void(Progress&)>& change) {
    if (path.empty())
        return fail("there is nowhere to keep progress; set HOME or XDG_STATE_HOME");
    std::error_code ignored; // the write reports it
    std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
    const ProgressLock lock(path);
    auto json = readProgressDocument(path);
    auto progress = json ? progressFrom(*json, path) : fail(json.error());
    if (!progress)
        return progress;
    change(*progress);
    storeProgress(*progress, *json);
    return writeRecord(path, jsonText(*json)).map([&] { return std::move(*progress); });
}

Result<std::string> setProgressAside(const std::string& path) {
    std::error_code error;
    if (!std::filesystem::exists(path, error))
        return std::string();
    const ProgressLock lock(path);
    std::string aside = path + ".old";
    for (int copy = 2; std::filesystem::exists(aside, error); ++copy)
        aside = fmt::format("{}.old{}", path, copy);
    std::filesystem::rename(path, aside, error);
    if (error)
        return fail("cannot rename: " + error.message(), path);
    return aside;
}

} // namespace weft::learn
