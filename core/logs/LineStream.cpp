#include "logs/LineStream.h"

#include "base/Files.h"
#include "base/Text.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <limits>
#include <system_error>

namespace weft::logs {
namespace {

constexpr std::size_t blockSize = mebibyte / 16; // small enough to stay in the CPU's cache

class LineSplitter {
public:
    LineSplitter(const LineSink& sink, const HeadSink& onHead) : m_sink(sink), m_onHead(onHead) {}

    // Every block but the last must have an even size.
    Ending add(std::string_view block) {
        if (m_isFirst && (block.starts_with("\xff\xfe") || block.starts_with("\xfe\xff")))
            m_utf16Mark = block.substr(0, 2);
        else if (m_isFirst && hasText(block.substr(0, 512), std::string_view("\0", 1)) && !hasText(block, "NCCL "))
            return Ending::NotText;
        if (m_isFirst && m_onHead)
            m_onHead(block);
        m_isFirst = false;
        const bool goesOn = m_utf16Mark.empty() ? split(block) : split(cleanPaste(m_utf16Mark + std::string(block)));
        return goesOn ? Ending::Whole : Ending::Stopped;
    }

    void finish() const {
        if (!m_carried.empty())
            m_sink(m_carried, m_number);
    }

private:
    bool split(std::string_view block) {
        for (auto end = block.find('\n'); end != std::string_view::npos; end = block.find('\n')) {
            const auto rest = block.substr(0, end);
            if (!m_sink(m_carried.empty() ? rest : std::string_view(m_carried.append(rest)), m_number))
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
        const bool goesOn = m_sink(std::string_view(m_carried).substr(0, length), m_number);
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
    const auto cannotRead = [&] {
        return fail("cannot read: " + std::generic_category().message(errno), source.title());
    };
    const int descriptor = source.name == "-" ? dup(STDIN_FILENO) : ::open(source.name.c_str(), O_RDONLY | O_CLOEXEC);
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(descriptor < 0 ? nullptr : gzdopen(descriptor, "rb"),
                                                          gzclose);
    if (!file)
        return cannotRead();
    gzbuffer(file.get(), blockSize / 4);
    std::string block(blockSize, '\0');
    bool readAny = false;
    int code = Z_OK;
    while (code == Z_OK) {
        const int got = gzread(file.get(), block.data(), blockSize);
        gzerror(file.get(), &code); // the next read may clear it
        if (got <= 0)
            break;
        readAny = true;
        if (const Ending ending = splitter.add({block.data(), static_cast<std::size_t>(got)}); ending != Ending::Whole)
            return ending;
    }
    if (code == Z_ERRNO)
        return cannotRead();
    if (code != Z_OK && !readAny)
        return fail("the gzip data is damaged", source.title());
    splitter.finish();
    return code == Z_OK ? Ending::Whole : Ending::CutShort;
}

} // namespace

Result<Ending> streamLines(const Source& source, const LineSink& sink, const HeadSink& onHead) {
    LineSplitter splitter(sink, onHead);
    return source.text ? streamText(*source.text, splitter) : streamFile(source, splitter);
}

} // namespace weft::logs
