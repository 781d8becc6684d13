#include "catalog/VersionText.h"

#include "base/Text.h"

#include <fmt/format.h>

namespace weft {
namespace {

Result<std::optional<Version>> parseVersionOf(std::string_view text, const char* library, int series,
                                              const char* example) {
    if (text.empty())
        return std::nullopt;
    const auto version = Version::parse(text);
    if (!version || version->series != series)
        return fail(fmt::format("{} is not a version of {}, such as {}", quote(text), library, example));
    return version;
}

} // namespace

Result<std::optional<Version>> parseNcclVersion(std::string_view text) {
    return parseVersionOf(text, "NCCL", 2, "2.21.5");
}

Result<std::optional<Version>> parseUcxVersion(std::string_view text) { return parseVersionOf(text, "UCX", 1, "1.15"); }

} // namespace weft
