#include "jobfile/NcclConf.h"

#include "base/Shell.h"
#include "jobfile/Source.h"

namespace weft {
namespace {

constexpr std::size_t longestConfText = 1023;

std::string whyNcclMissesName(std::string_view written, std::string_view meant, bool afterByteOrderMark) {
    if (afterByteOrderMark)
        return "NCCL takes the file's byte order mark as part of the name";
    if (written == meant)
        return {};
    if (trim(written) == meant)
        return "in nccl.conf, blanks beside a name are part of the name";
    return "nccl.conf is not a shell script, so " + quote(splitWords(written).front()) + " is part of the name";
}

} // namespace

std::vector<Setting> readNcclConf(std::string_view text, const std::string& file) {
    const Source source(file, std::string(text));
    std::vector<Setting> settings;
    std::map<std::string, std::size_t> winners;
    for (const std::string_view line : source.lines()) {
        const std::size_t equals = line.find('=');
        const auto words = splitWords(line.substr(0, equals));
        if (equals == std::string_view::npos || words.empty() || words.front().starts_with('#') ||
            !isVariableName(words.back()))
            continue;
        const std::string_view value = line.substr(equals + 1);
        Setting setting{.name = std::string(words.back()),
                        .value = std::string(value.substr(0, longestConfText)),
                        .layer = Layer::ConfigFile,
                        .nameSpan = source.span(words.back()),
                        .valueSpan = source.span(value)};
        setting.whyNotReached = whyNcclMissesName(line.substr(0, equals), setting.name,
                                                  setting.nameSpan.line == 1 && text.starts_with(byteOrderMark));
        if (setting.whyNotReached.empty() && !winners.emplace(setting.name, settings.size()).second) {
            const Setting& winner = settings[winners[setting.name]];
            setting.whyNotReached =
                "in nccl.conf the first line for a name wins, and that is line " + std::to_string(winner.nameSpan.line);
        }
        if (!setting.whyNotReached.empty())
            setting.reach = Reach::NotExported;
        settings.push_back(std::move(setting));
    }
    return settings;
}

} // namespace weft
