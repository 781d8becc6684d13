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
}

std::string_view after(const Words& words, std::string_view key) {
    const auto found = std::ranges::find(words, key);
    return found == words.end() || found + 1 == words.end() ? "" : found[1];
}

std::optional<std::string> textIfAny(std::string_view text) {
    return text.empty() ? std::nullopt : std::optional(std::string(text));
}

std::string listed(std::size_t count, std::string_view noun, bool whole) {
    return counted(count, noun) + (whole ? "" : "; there may be more");
}

} // namespace weft::paste
