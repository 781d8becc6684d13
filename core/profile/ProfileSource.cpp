#include "profile/ProfileSource.h"

#include "base/Embedded.h"
#include "base/Files.h"

#include <fmt/format.h>

#include <filesystem>

namespace weft {

bool namesFile(std::string_view idOrFile) {
    return hasText(idOrFile, ".") || (hasText(idOrFile, "/") && !idOrFile.starts_with("parts/"));
}

Result<ProfileSource> builtInSource(const std::string& id) {
    const std::string path = fmt::format("profiles/{}.yaml", id);
    if (const auto text = embedded(path))
        return ProfileSource{std::string(*text), path, true};
    return fail(fmt::format("no profile is named {}; there are {}", quote(id), quotedList(builtInProfileIds(), 99)));
}

Names builtInProfileIds() {
    Names ids;
    for (const EmbeddedFile& file : embeddedUnder("profiles/"))
        if (!file.path.starts_with("profiles/parts/"))
            ids.push_back(std::filesystem::path(file.path).stem());
    sortUnique(ids);
    return ids;
}

std::string userProfileFolder() { return configFolder("profiles"); }

Result<ProfileSource> findProfileSource(const std::string& idOrFile) {
    const auto fromFile = [](const std::string& path) {
        return readText(path, mebibyte).map([&](std::string text) { return ProfileSource{std::move(text), path}; });
    };
    if (namesFile(idOrFile))
        return fromFile(idOrFile);
    std::error_code ignored;
    if (const std::string folder = userProfileFolder(); !folder.empty())
        for (const char* ending : {"yaml", "yml"})
            if (const auto own = fmt::format("{}/{}.{}", folder, idOrFile, ending);
                std::filesystem::exists(own, ignored))
                return fromFile(own);
    auto builtIn = builtInSource(idOrFile);
    return !builtIn && std::filesystem::is_regular_file(idOrFile, ignored) ? fromFile(idOrFile) : builtIn;
}

} // namespace weft
