#include "logs/LineStream.h"

#include "base/Decode.h"
#include "base/Files.h"
#include "base/Text.h"

#include <limits>

namespace weft::logs {
namespace {

// Where text of one byte a character begins in UTF-16, whose Latin letters each have a zero beside them.
std::size_t startOfNarrowText(std::string_view block) {
    constexpr std::size_t shortestRun = 24;
    const auto isNarrow = [](char c) { return (c >= ' ' && c <= '~') || c == '\n'; };
    for (std::size_t at = 0; at + shortestRun <= block.size(); at += shortestRun / 2)
        if (const auto run = block.substr(at, shortestRun); std::ranges::all_of(run, isNarrow) && hasText(run, " "))
            return at;
    return std::string_view::npos;
}

class LineSplitter {
public:
    LineSplitter(const LineSink& sink, const HeadSink& onHead) : m_sink(sink), m_onHead(onHead) {}

    // Every block but the last must have an even size.
    Ending add(std::string_view block) {
        if (m_isFirst)
            m_utf16Mark = utf16Mark(block);
        if (m_isFirst && m_utf16Mark.empty() && hasText(block.substr(0, 512), std::string_view("\0", 1)) &&
            !hasText(block, "NCCL "))
            return Ending::NotText;
        if (m_isFirst && m_onHead)
            m_onHead(m_utf16Mark.empty() ? block : decode(std::string(block)));
        m_isFirst = false;
        if (m_utf16Mark.empty())
            return split(block) ? Ending::Whole : Ending::Stopped;
        const auto narrow = startOfNarrowText(block);
        if (!split(decode(m_utf16Mark + std::string(block.substr(0, narrow)))))
            return Ending::Stopped;
        return narrow == std::string_view::npos ? Ending::Whole : Ending::OtherEncoding;
    }

    void finish() const {
        if (!m_carried.empty())
            m_sink(m_carried, m_number, false);
    }

private:
    bool split(std::string_view block) {
        for (auto end = block.find('\n'); end != std::string_view::npos; end = block.find('\n')) {
            const auto rest = block.substr(0, end);
            if (!m_sink(m_carried.empty() ? rest : std::string_view(m_carried.append(rest)), m_number, true))
                return false;
            m_carried.clear();
            m_number += m_number < std::numeric_limits<int>::max() ? 1 : 0;
            block.remove_prefix(end + 1);
        }
        m_carried.append(block);
        return m_carried.size() < mebibyte || passOnPiece();
    }

    // Progress bars redraw one line without end, and NCCL's messages land inside it.
    bool passOnPiece() {
        const auto lastReturn = m_carried.rfind('\r');
        const auto length = lastReturn == std::string::npos ? m_carried.size() : lastReturn + 1;
        const bool goesOn =
            m_sink(std::string_view(m_carried).substr(0, length), m_number, lastReturn != std::string::npos);
        m_carried.erase(0, length);
        return goesOn;
    }

    const LineSink& m_sink;
    const HeadSink& m_onHead;
    std::string m_carried;
    std::string m_utf16Mark;
    int m_number = 1;
    bool m_isFirst = true;
};

Ending streamText(std::string_view text, LineSplitter& splitter) {
    for (std::size_t at = 0; at < text.size(); at += blockSize)
        if (const Ending ending = splitter.add(text.substr(at, blockSize)); ending != Ending::Whole)
            return ending;
    splitter.finish();
    return Ending::Whole;
}

Result<Ending> streamFile(const Source& source, LineSplitter& splitter) {
    std::optional<Ending> ending;
    const auto read = readBlocks(
        source.name, [&](std::string_view block) { return (ending = splitter.add(block)) == Ending::Whole; });
    if (!read)
        return fail(read.error());
    if (ending.value_or(Ending::Whole) != Ending::Whole)
        return *ending;
    if (*read != Unpacking::Sound && !ending)
        return fail("the gzip data is damaged", source.title());
    splitter.finish();
    return *read == Unpacking::Sound ? Ending::Whole : Ending::CutShort;
}

} // namespace

Result<Ending> streamLines(const Source& source, const LineSink& sink, const HeadSink& onHead) {
    LineSplitter splitter(sink, onHead);
    return source.text ? streamText(*source.text, splitter) : streamFile(source, splitter);
}

} // namespace weft::logs
