#include "import/Values.h"

#include "catalog/Chips.h"
#include "import/Pattern.h"

#include <fmt/format.h>

namespace weft::paste {
namespace {

// Without the number that tools put before or after it.
std::string_view stateWord(std::string_view text) {
    static const Pattern word("([A-Za-z][A-Za-z_]+)");
    const auto found = word.find(text);
    return found ? (*found)[0] : "";
}

} // namespace

std::optional<std::string> hexId(std::string_view text, int digits) {
    const auto value = parseNumber<unsigned>(text.substr(text.starts_with("0x") ? 2 : 0), 16);
    if (!value)
        return std::nullopt;
    std::string id = fmt::format("{:0{}x}", *value, digits);
    return std::ssize(id) == digits ? std::optional(id) : std::nullopt;
}

std::optional<std::string> guidOf(std::string_view text) {
    const std::string digits = lower(replaceAll(text.substr(text.starts_with("0x") ? 2 : 0), ":", ""));
    if (digits.size() != 16 || !parseNumber<std::uint64_t>(digits, 16))
        return std::nullopt;
    return join({digits.substr(0, 4), digits.substr(4, 4), digits.substr(8, 4), digits.substr(12)}, ":");
}

std::optional<PortState> portStateOf(std::string_view text) {
    const std::string word = replaceAll(upper(stateWord(text)), "PORT_", "");
    return word == "INITIALIZING" ? PortState::Init : parseEnum<PortState>(word);
}

std::optional<std::string> physicalStateOf(std::string_view text) {
    const std::string word = replaceAll(stateWord(text), "_", "");
    for (const char* name :
         {"Sleep", "Polling", "Disabled", "PortConfigurationTraining", "LinkUp", "LinkErrorRecovery"})
        if (equalIgnoringCase(word, name))
            return name;
    return std::nullopt;
}

std::optional<LinkLayer> linkLayerOf(std::string_view text) {
    if (text == "IB")
        return LinkLayer::InfiniBand;
    return text == "Unspecified" ? LinkLayer::Unspecified : parseEnum<LinkLayer>(text);
}

std::optional<int> portNumberOf(std::string_view text) {
    const auto number = parseNumber(text);
    return number && *number >= 1 && *number <= 255 ? number : std::nullopt;
}

void setAdapterType(Hca& hca, std::string_view type) {
    const auto id = upper(type).starts_with("MT") ? parseNumber<std::uint16_t>(type.substr(2)) : std::nullopt;
    if (!id)
        return;
    hca.vendor = mellanoxVendor;
    hca.device = fmt::format("{:04x}", *id);
}

} // namespace weft::paste
