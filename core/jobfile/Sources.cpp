#include "jobfile/Sources.h"

#include <fmt/format.h>

#include <filesystem>

namespace weft::jobfile {
namespace {

std::optional<Error> whyNotText(const std::string& name, std::string_view text) {
    if (text.size() > largestFile)
        return Error{fmt::format("is larger than the limit of {} MiB", largestFile / mebibyte), name};
    if (!utf16Mark(text).empty())
        return Error{"is saved as UTF-16, which shells and NCCL cannot read; save it as UTF-8", name};
    if (const std::size_t nul = text.find('\0'); nul != std::string_view::npos)
        return Error{"holds a NUL byte, so it is not a text file", name, lineAt(text, nul)};
    if (hasText(trim(text), "\r") && !hasText(text, "\n"))
        return Error{"its lines end in a bare CR, so it reads as one line; save it with LF line ends", name};
    return std::nullopt;
}

} // namespace

FileId Sources::add(const std::string& name, std::string text) {
    if (auto error = whyNotText(name, text))
        throw Refusal{std::move(*error)};
    m_ledger.open(m_sources.emplace_back(name, std::move(text)));
    const auto file = static_cast<FileId>(m_sources.size());
    m_ids.try_emplace(std::filesystem::path(name).lexically_normal(), file);
    return m_ids[name] = file;
}

std::optional<FileId> Sources::follow(const std::string& path, Place from) {
    if (const auto open = m_ids.find(path); open != m_ids.end())
        return open->second;
    if (const auto given = m_overrides.find(path); given != m_overrides.end())
        return add(path, given->second);
    std::error_code ignored;
    if (path == "-" || !std::filesystem::is_regular_file(path, ignored))
        return std::nullopt;
    if (m_followed == mostFilesFollowed) {
        m_ledger.notePart(from, Input::Fate::NotUnderstood, path,
                          fmt::format("a job is followed into only {} other files", mostFilesFollowed));
        return std::nullopt;
    }
    ++m_followed;
    auto text = readFile(path, largestFile);
    if (const auto error = text ? whyNotText(path, *text) : text.error()) {
        m_ledger.notePart(from, Input::Fate::NotUnderstood, path, "the file could not be read: " + error->message);
        return std::nullopt;
    }
    return add(path, std::move(*text));
}

void Sources::noteJudged(const Job& job) {
    for (const Setting& setting : job.settings) {
        const Span& name = setting.nameSpan;
        const auto begin = static_cast<std::uint32_t>(name.offset);
        if (name && !setting.name.empty())
            m_ledger.note({m_ids.at(name.file), begin, begin + static_cast<std::uint32_t>(name.length)},
                          Account::Judged, {}, setting.name);
    }
}

Traced Sources::traced(FileId file) const {
    const std::string& text = (*this)[file].text();
    Traced result;
    for (std::uint32_t at = text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0; at < text.size(); ++at) {
        const char c = text[at];
        if (const auto rest = std::string_view(text).substr(at); rest.starts_with("\x1b["))
            at += static_cast<std::uint32_t>(escapeLength(rest) - 1);
        else if (c != '\r' || (at + 1 < text.size() && text[at + 1] != '\n'))
            result.push(c, {file, at, at + 1});
    }
    return result;
}

Span Sources::span(Place place) const {
    return place ? (*this)[place.file].span(place.begin, place.end - place.begin) : Span{};
}

std::string Sources::written(Place place) const {
    const Span where = span(place);
    return where ? (*this)[place.file].text().substr(where.offset, where.length) : "";
}

void Sources::refuse(std::string message, Place place) const {
    const Span where = span(place);
    throw Refusal{{std::move(message), where ? where.file : m_sources.front().name(), where.line}};
}

std::optional<SyntaxIssue> carriageReturnIn(const Source& source) {
    std::optional<SyntaxIssue> first;
    const bool isBatch = hasText(source.text(), "#SBATCH");
    for (const std::string_view line : source.lines()) {
        const Span where = source.span(line);
        if (source.text()[where.offset + where.length] != '\r')
            continue;
        SyntaxIssue issue{.kind = SyntaxIssue::Kind::CarriageReturn, .text = std::string(line), .where = where};
        const auto words = splitWords(line.substr(0, line.find('=')));
        if (hasText(line, "=") && !words.empty() && !words.front().starts_with('#')) {
            issue.name = words.back();
            return issue;
        }
        if (!first && (isBatch || line.starts_with("#!") || !(words.empty() || words.front().starts_with('#'))))
            first = std::move(issue);
    }
    return first;
}

} // namespace weft::jobfile
