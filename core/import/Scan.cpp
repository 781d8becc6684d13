#include "import/Scan.h"

namespace weft::paste {

void Scan::moveTo(std::size_t position) {
    // No tool's line has more words than fit in this; one-line JSON is read from line() instead.
    constexpr std::size_t longestWordedLine = 65'536;
    m_at = position;
    m_line = done() ? "" : trim(block.lines[m_at].text);
    m_words = splitWords(m_line.substr(0, longestWordedLine));
}

std::size_t Scan::indent() const { return done() ? 0 : block.lines[m_at].text.find_first_not_of(" \t"); }

const Pipeline* Scan::command(std::string_view program) const {
    const auto& pipelines = block.command->pipelines;
    const auto found = std::ranges::find(pipelines, program, &Pipeline::program);
    return found == pipelines.end() ? nullptr : &*found;
}

const Pipeline* Scan::soleCommand(std::string_view program) const {
    return block.command->pipelines.size() == 1 ? command(program) : nullptr;
}

bool Scan::showsAll(std::string_view program, std::string_view sample) const {
    const Pipeline* pipeline = command(program);
    return !block.elided && (!pipeline || pipeline->keeps(sample));
}

void Scan::showHcas(Extent extent) {
    draft.hcasShown = std::max(draft.hcasShown, extent);
    // Bare output may be an excerpt, which is too little to remove a known device for.
    draft.hcasListedAnew = draft.hcasListedAnew || (extent == Extent::All && !block.typed.empty());
    const auto& pipelines = block.command->pipelines;
    if (pipelines.size() == 1 && !pipelines.front().isFiltered() && !pipelines.front().hasLetter('i') &&
        (extent == Extent::All || command("ibdev2netdev")))
        draft.listing.hcas = extent;
}

std::string_view after(const Words& words, std::string_view key) {
    const auto found = std::ranges::find(words, key);
    return found == words.end() || found + 1 == words.end() ? "" : found[1];
}

std::optional<std::string> textIfAny(std::string_view text) {
    return text.empty() ? std::nullopt : std::optional(std::string(text));
}

bool isBoxLine(std::string_view line) { return line.starts_with("+--") || line.starts_with('|'); }

std::optional<std::string_view> boxedBanner(const Scan& scan, const Pattern& banner) {
    if (!isBoxLine(scan.line()))
        return std::nullopt;
    const std::size_t at = scan.position() + (scan.line().starts_with('+') ? 1 : 0);
    const auto found = at < scan.block.lines.size() ? banner.find(trim(scan.block.lines[at].text)) : std::nullopt;
    return found ? std::optional((*found)[0]) : std::nullopt;
}

std::optional<Names> chosenNvidiaGpus(const Scan& scan) {
    const Pipeline* command = scan.command("nvidia-smi");
    if (!command)
        return std::nullopt;
    const std::string* value = command->valueOf(command->has("-i") ? "-i" : "--id");
    std::optional<std::string_view> list = value ? std::optional<std::string_view>(*value) : std::nullopt;
    for (const std::string_view word : command->arguments)
        if (word.starts_with("--id=") || (word.starts_with("-i") && word.size() > 2 && parseNumber(word.substr(2, 1))))
            list = word.substr(word.starts_with("--") ? 5 : 2);
    if (!list)
        return std::nullopt;
    const Words chosen = split(*list, ',');
    return Names(chosen.begin(), chosen.end());
}

std::string listed(std::size_t count, std::string_view noun, bool whole) {
    return counted(count, noun) + (whole ? "" : "; there may be more");
}

} // namespace weft::paste
