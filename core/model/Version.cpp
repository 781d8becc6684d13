#include "model/Version.h"

#include "base/Text.h"

#include <fmt/format.h>

namespace weft {

std::optional<Version> Version::parse(std::string_view text) {
    text = trim(text);
    if (text.starts_with('(') && text.ends_with(')'))
        return parse(replaceAll(replaceAll(text.substr(1, text.size() - 2), " ", ""), ",", "."));
    if (text.starts_with('v'))
        text.remove_prefix(1);
    const auto parts = split(text.substr(0, text.find_first_of("-+")), '.');
    std::vector<int> numbers;
    for (const auto part : parts) {
        const auto number = parseNumber(part);
        if (!number)
            return std::nullopt;
        numbers.push_back(*number);
    }
    if (numbers.size() == 1 && numbers[0] >= 20000 && numbers[0] < 100000)
        return Version{numbers[0] / 10000, numbers[0] / 100 % 100, numbers[0] % 100};
    if (numbers.size() < 2 || numbers.size() > 4)
        return std::nullopt;
    return Version{numbers[0], numbers[1], numbers.size() > 2 ? numbers[2] : lastPatch};
}

std::string Version::text() const {
    return patch == lastPatch ? fmt::format("{}.{}", series, release) : fmt::format("{}.{}.{}", series, release, patch);
}

bool Version::has(const Behaviour& behaviour) const {
    return *this >= behaviour.since && (!behaviour.until || *this < *behaviour.until);
}

std::string Behaviour::sinceText() const {
    return (since.patch == 0 ? Version{since.series, since.release} : since).text();
}

} // namespace weft
