#include "import/Pattern.h"
#include "import/Readers.h"

#include <fmt/format.h>

#include <cmath>

namespace weft::paste {
namespace {

std::optional<std::int64_t> limitOf(std::string_view text, std::int64_t unitsPerKib = 1) {
    if (text == "unlimited")
        return unlimited;
    const auto number = parseNumber<std::int64_t>(text);
    return number && *number >= 0 ? std::optional(*number / unitsPerKib) : std::nullopt;
}

Reading takeMemlock(Scan& scan, std::int64_t kib, bool hard) {
    (hard ? scan.draft.node.memlockHardKib : scan.draft.node.memlockKib) = kib;
    scan.next();
    return {"ulimit", fmt::format("{}locked memory {}", hard ? "hard limit on " : "",
                                  kib == unlimited ? "unlimited" : fmt::format("{} KiB", kib))};
}

// A bare value answers a `ulimit` only if the block has one such line for each, as after `ulimit -Sl; ulimit -Hl`.
const Pipeline* ulimitAnsweredHere(const Scan& scan) {
    constexpr std::size_t longestBlock = 10'000;
    std::vector<const Pipeline*> asked;
    for (const Pipeline& pipeline : scan.block.command->pipelines)
        if (pipeline.program == "ulimit" && pipeline.operands().empty() && !pipeline.hasLetter('a'))
            asked.push_back(&pipeline);
    if (asked.empty() || scan.block.lines.size() > longestBlock)
        return nullptr;
    std::size_t answers = 0;
    std::size_t before = 0;
    for (std::size_t i = 0; i < scan.block.lines.size() && answers <= asked.size(); ++i) {
        if (limitOf(trim(scan.block.lines[i].text))) {
            ++answers;
            before += i < scan.position() ? 1U : 0U;
        }
    }
    return answers == asked.size() ? asked[before] : nullptr;
}

// A size as df prints it: "64M", or a count of the blocks that the heading or the command names.
std::optional<std::int64_t> dfSizeKib(std::string_view text, double blockKib) {
    constexpr double largest = 1e15;
    const auto number = leadingDecimal(text);
    const std::size_t power = std::string_view("KMGTP").find(upper(text.substr(text.size() - 1)));
    const double kib = number.value_or(0) * (power == std::string_view::npos ? blockKib : std::pow(1024.0, power));
    // A tmpfs without a limit shows 0.
    return kib > 0 && kib < largest ? std::optional(std::llround(kib)) : std::nullopt;
}

} // namespace

std::optional<Reading> readMemlock(Scan& scan) {
    static const Pattern ulimitRow(R"(^[a-zA-Z -]+\s*\((\w+( \w+)?, )?-\w\)\s+\w+$)");
    static const Pattern limitsRow(R"(^Max locked memory\s+(\w+)\s+(\w+)\s+bytes)");
    if (const auto row = limitsRow.find(scan.line()); row && limitOf((*row)[0])) {
        learn(scan.draft.node.memlockHardKib, limitOf((*row)[1], 1024));
        return takeMemlock(scan, *limitOf((*row)[0], 1024), false);
    }
    if (const auto value = limitOf(scan.line())) {
        static const Pattern tellingName("(ulimit|memlock)[^/]*$");
        if (scan.block.typed.empty() && scan.block.lines.size() == 1 && tellingName.isIn(scan.block.file))
            return takeMemlock(scan, *value, false);
        const Pipeline* command = ulimitAnsweredHere(scan);
        if (!command || !command->hasLetter('l'))
            return std::nullopt;
        return takeMemlock(scan, *value, command->hasLetter('H'));
    }
    if (!ulimitRow.isIn(scan.line()))
        return std::nullopt;
    Reading reading{"ulimit", "it does not show the limit on locked memory", false};
    while (ulimitRow.isIn(scan.line())) {
        const Pipeline* command = scan.command("ulimit");
        if (const auto value = limitOf(scan.words().back()); value && hasText(scan.line(), "-l)"))
            reading = takeMemlock(scan, *value, command && command->hasLetter('H'));
        else
            scan.next();
    }
    return reading;
}

std::optional<Reading> readSharedMemory(Scan& scan) {
    static const Pattern row(R"(^\S+\s+(?:[a-z]\S*\s+)?([\d.,]+[kKMGTP]?)\s+\S+\s+\S+\s+(?:\d+%|-)\s+(/.*)$)");
    const bool headed = scan.word(0) == "Filesystem" && contains(scan.words(), "Mounted");
    if (!headed && !(scan.line().ends_with(" /dev/shm") && row.isIn(scan.line())))
        return std::nullopt;
    const Pipeline* command = scan.command("df");
    const bool inodes = contains(scan.words(), "Inodes") || (command && command->hasLetter('i'));
    const double blockKib = contains(scan.words(), "1M-blocks") || (command && command->hasLetter('m')) ? 1024 : 1;
    if (headed)
        scan.next();
    Reading reading{"df", "it does not show the size of /dev/shm", false};
    while (const auto found = row.find(scan.line())) {
        const auto kib = dfSizeKib(replaceAll((*found)[0], ",", "."), blockKib);
        if ((*found)[1] == "/dev/shm" && kib && !inodes) {
            scan.draft.node.shmKib = kib;
            reading = {"df", fmt::format("/dev/shm holds {} MiB", *kib / 1024)};
        }
        scan.next();
    }
    return reading;
}

} // namespace weft::paste
