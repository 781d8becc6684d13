#include "report/FolderText.h"

#include "base/Json.h"

#include <fmt/format.h>

namespace weft {

std::string filesSummary(const std::vector<Input>& files) {
    using enum Input::Fate;
    Names parts;
    for (const auto& [fate, words] : {std::pair{Judged, "judged"},
                                      {NotUnderstood, "not understood"},
                                      {NotGiven, "not followed"},
                                      {Harmless, "harmless"}})
        if (const auto count = std::ranges::count(files, fate, &Input::fate); count > 0 || fate == Judged)
            parts.push_back(fmt::format("{} {}", count, words));
    return join(parts, ", ");
}

Json filesJson(const std::vector<Input>& files) {
    Json json = Json::array();
    for (const Input& file : files)
        json.push_back({{"file", file.where.file}, {"fate", nameOf(file.fate)}, {"reason", file.reason}});
    return json;
}

std::vector<FileStanding> fileStandings(const std::vector<Input>& files, const Verdict& verdict) {
    using enum Table::Mark;
    std::map<std::string, Severity> worst;
    for (const Finding& finding : verdict.findings)
        worst.emplace(finding.where.file, finding.severity);
    std::vector<FileStanding> standings;
    for (const Input& file : files) {
        const auto found = worst.find(file.where.file);
        const bool hasFinding = found != worst.end();
        standings.push_back({file.where.file, hasFinding && found->second == Severity::Error     ? Error
                                              : hasFinding && found->second == Severity::Warning ? Warning
                                              : file.fate == Input::Fate::NotUnderstood          ? Unknown
                                              : hasFinding                                       ? Note
                                              : file.fate == Input::Fate::Judged                 ? None
                                                                                                 : Muted});
    }
    static constexpr std::array order{Error, Warning, Unknown, Note, None, Muted};
    std::ranges::stable_sort(standings, {},
                             [](const FileStanding& file) { return std::ranges::find(order, file.mark); });
    return standings;
}

} // namespace weft
