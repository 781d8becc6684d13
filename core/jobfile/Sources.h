#pragma once

#include "jobfile/Ledger.h"
#include "jobfile/Limits.h"

#include <deque>

namespace weft::jobfile {

using Texts = std::map<std::string, std::string>;
using FileId = std::uint32_t;

// The files that one reading has opened.
class Sources {
public:
    // A file in `overrides` is taken from there instead of the disk.
    explicit Sources(Texts overrides = {}) : m_overrides(std::move(overrides)) {}

    // Refuses what is too large or not text.
    FileId add(const std::string& name, std::string text);
    // A file that a job refers to, if it is a regular text file that can be read.
    std::optional<FileId> follow(const std::string& path, Place from);
    // Each file that was given may be followed equally far.
    void startReading() { m_followed = 0; }
    Ledger& ledger() { return m_ledger; }
    // Its settings have reached the rules.
    void noteJudged(const Job& job);

    const Source& operator[](FileId file) const { return m_sources[file - 1]; }
    std::size_t count() const { return m_sources.size(); }
    // Without a BOM, colour codes and the CR of each CRLF.
    Traced traced(FileId file) const;
    Span span(Place place) const;
    std::string written(Place place) const;
    [[noreturn]] void refuse(std::string message, Place place) const;

private:
    Texts m_overrides;
    std::deque<Source> m_sources;
    std::map<std::string, FileId> m_ids; // by name, and by normal path
    Ledger m_ledger;
    std::size_t m_followed = 0;
};

// The first CRLF of a file whose reader would keep the CR.
std::optional<SyntaxIssue> carriageReturnIn(const Source& source);

} // namespace weft::jobfile
