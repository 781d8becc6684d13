#include "logs/UcxLines.h"

#include "logs/Scanning.h"

#include <re2/re2.h>

namespace weft::logs {
namespace {

constexpr std::size_t longestUcxList = 250; // UCX cuts a longer one

std::string ucxDeviceIn(std::string_view message) {
    static const RE2 device(R"((?:\bdev(?:ice)?=|_open\(\w+/|md\[\d+\]=)([a-z][\w.-]*)|)"
                            R"( on ([a-z][\w.-]*)(?::\d| failed|, syndrome|: ))"
                            R"(|^([a-z]\w*): (?:ibv_|mlx5dv_|Couldn't enable|iface |md ))",
                            RE2::Latin1);
    static const RE2 noCard("cuda.*|gdr.*|rocm.*|ze_.*|cma|knem|xpmem|posix|sysv|self|memory.*", RE2::Latin1);
    std::string given, place, speaker;
    RE2::PartialMatch(re2::StringPiece(message.data(), message.size()), device, &given, &place, &speaker);
    const std::string name = given + place + speaker;
    return RE2::FullMatch(name, noCard) ? "" : name;
}

// "'a','b' are not available". A name may hold blanks, but no comma.
std::string missingNamesIn(std::string_view message) {
    const auto end = std::min(message.find(" is not available"), message.find(" are not available"));
    auto names = after(message.substr(0, end), "'");
    names.remove_suffix(names.ends_with('\'') ? 1 : 0);
    return replaceAll(names, "','", ",");
}

// Whether the choices that follow hold an RDMA port or transport. Nothing if the list is cut.
std::optional<int> offersRdma(std::string_view message) {
    const auto list = trim(after(message, "one or more of:"));
    for (const auto entry : split(list, ','))
        if (trim(entry) == "ib" || hasText(entry, "'(ib)") || hasText(entry, "'(efa)"))
            return 1;
    const bool isWhole = list.size() < longestUcxList && (list.ends_with(')') || list.ends_with("tcp"));
    return isWhole ? std::optional(0) : std::nullopt;
}

// "UCX_A (maybe: UCX_B, UCX_C?); UCX_D", or before 1.14 "UCX_A,UCX_D (set ...)". A guess is kept as "UCX_A=UCX_B".
std::string unusedNamesIn(std::string_view message) {
    static const RE2 entry(R"([\s,;]*(\w+)(?: \(maybe: (\w+)[^)]*\)?)?)", RE2::Latin1);
    const auto list = after(after(message, "unused env"), ":");
    re2::StringPiece rest(list.data(), list.size());
    Names names;
    for (std::string name, guess; RE2::Consume(&rest, entry, &name, &guess) && hasText(name, "UCX_");)
        names.push_back(guess.empty() ? name : name + "=" + guess);
    return join(names, ",");
}

} // namespace

std::string_view ucxMessageIn(std::string_view line) {
    // A web page or a mail folds the two blanks into one.
    for (auto rest = after(line, "UCX "); !rest.empty(); rest = after(rest, "UCX "))
        if (const auto level = upTo(trim(rest), " ");
            level == "ERROR" || level == "WARN" || level == "FATAL" || level == "DIAG")
            return trim(after(rest, level));
    return {};
}

void readUcxFields(Event& event, std::string_view message) {
    switch (event.sign) {
    case EventKind::UcxNoDevice:
    case EventKind::UcxNoTransport:
        event.detail = missingNamesIn(message);
        event.code = offersRdma(message);
        break;
    case EventKind::UcxBadValue: event.detail = upTo(after(message, "Invalid value for "), ":"); break;
    case EventKind::UcxUnusedName: event.detail = unusedNamesIn(message); break;
    default:
        if (event.isUcx && event.device.empty())
            event.device = ucxDeviceIn(message);
    }
}

Names namesInDetail(const Event& event) {
    const auto names = split(event.detail, ',');
    return {names.begin(), names.end()};
}

} // namespace weft::logs
