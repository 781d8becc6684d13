#pragma once

#include "import/Draft.h"
#include "import/Pattern.h"
#include "import/Transcript.h"

namespace weft::paste {

using Words = std::vector<std::string_view>;

// What a reader made of the lines that it took.
struct Reading {
    std::string tool;
    std::string detail;
    bool understood = true;  // otherwise `detail` says why not
    std::string damage = {}; // what is wrong with the text, whether or not some of it could be used
};

// A reader's place in a block.
class Scan {
public:
    Scan(const Block& source, Draft& target) : block(source), draft(target) { moveTo(0); }

    const Block& block;
    Draft& draft;
    std::optional<Error> error; // set by a reader that finds a broken document

    bool done() const { return m_at >= block.lines.size(); }
    std::size_t position() const { return m_at; }
    void moveTo(std::size_t position);
    void next() { moveTo(m_at + 1); }

    // Trimmed; empty when done.
    std::string_view line() const { return m_line; }
    const Words& words() const { return m_words; }
    // Empty past the last one.
    std::string_view word(std::size_t index) const { return index < m_words.size() ? m_words[index] : ""; }
    std::size_t indent() const;
    int lineNumber() const { return done() ? block.line : block.lines[m_at].number; }
    bool lineMayBeCut() const { return !done() && block.lines[m_at].unfinished; }

    // Null for bare output.
    const Pipeline* command(std::string_view program) const;
    // The block's only command, if it is `program`: output with no shape of its own can then be put down to it.
    const Pipeline* soleCommand(std::string_view program) const;
    // Whether nothing was elided, and every line like `sample` that `program` printed is here.
    bool showsAll(std::string_view program, std::string_view sample) const;
    // Notes how much of the list of RDMA devices the lines just read were.
    void showHcas(Extent extent);

private:
    std::size_t m_at = 0;
    std::string_view m_line;
    Words m_words;
};

// The word that follows `key`, or nothing.
std::string_view after(const Words& words, std::string_view key);
std::optional<std::string> textIfAny(std::string_view text);
// The tables of nvidia-smi and amd-smi are drawn in a box.
bool isBoxLine(std::string_view line);
// The first group of `banner`, if the box that starts here has that title.
std::optional<std::string_view> boxedBanner(const Scan& scan, const Pattern& banner);
// The GPUs that nvidia-smi's `-i` or `--id` asked for, if it was given.
std::optional<Names> chosenNvidiaGpus(const Scan& scan);
// "8 devices", with a remark when they are not all.
std::string listed(std::size_t count, std::string_view noun, bool whole);

} // namespace weft::paste
