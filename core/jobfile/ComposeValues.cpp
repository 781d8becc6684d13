#include "jobfile/ComposeValues.h"

#include "jobfile/EnvLines.h"

#include <fmt/format.h>

#include <filesystem>

namespace weft::jobfile {
namespace {

// Of the brace that closes the one at `open`.
std::size_t closingBrace(std::string_view text, std::size_t open) {
    int depth = 0;
    for (std::size_t at = open; at < text.size(); ++at) {
        depth += text[at] == '{' ? 1 : text[at] == '}' ? -1 : 0;
        if (depth == 0)
            return at;
    }
    return std::string_view::npos;
}

// With its quotes, and without a remark.
Traced writtenValue(const Traced& rest) {
    const std::string& chars = rest.chars();
    const bool isQuoted = chars.starts_with('"') || chars.starts_with('\'');
    const std::size_t close = isQuoted ? chars.find(chars.front(), 1) : std::string::npos;
    return close != std::string::npos ? rest.slice(0, close + 1) : rest.slice(0, chars.find(" #")).trimmed();
}

} // namespace

ComposeValues::ComposeValues(Sources& sources, const std::string& folder, Place from)
    : m_sources(sources), m_file(sources.follow((std::filesystem::path(folder) / ".env").lexically_normal(), from)) {
    if (!m_file)
        return;
    for (Assignment& line : assignmentsIn(*m_file)) {
        if (const auto earlier = m_values.find(line.name); earlier != m_values.end())
            sources.ledger().note(earlier->second.namePlace, Account::Settled, "it is overridden");
        sources.ledger().note(line.namePlace, Account::Lost,
                              "`.env` only fills in the Compose file, and no service that was judged takes this line");
        m_values[line.name] = line;
    }
}

// `reference` is what stands between the braces.
Traced ComposeValues::substituted(const Traced& reference, const Values& values, int depth) const {
    const std::size_t length = nameLength(reference.chars());
    const auto found = values.find(reference.chars().substr(0, length));
    const bool emptyIsUnset = reference.chars()[length] == ':';
    const std::size_t sign = std::min(length + (emptyIsUnset ? 1 : 0), reference.size());
    const char operation = reference.chars()[sign];
    const bool isSet = found != values.end() && !(emptyIsUnset && found->second.value->empty());
    if (found != values.end())
        m_sources.ledger().note(found->second.namePlace, Account::Settled, "it only gives its value to something else");
    if (operation == (isSet ? '+' : '-'))
        return filled(reference.slice(sign + 1), values, depth + 1);
    return found != values.end() ? *found->second.value : Traced::hole(reference.extent());
}

Traced ComposeValues::filled(const Traced& text, const Values& values, int depth) const {
    const std::string& chars = text.chars();
    Traced result;
    std::size_t at = 0;
    for (std::size_t dollar = 0; (dollar = chars.find('$', at)) != std::string::npos;) {
        result.append(text, at, dollar - at);
        const std::size_t close = chars[dollar + 1] == '{' ? closingBrace(chars, dollar + 1) : std::string::npos;
        if (chars[dollar + 1] == '{' && (close == std::string::npos || depth > deepestNesting))
            m_sources.refuse("this `${` is not closed, or is nested too deep", text.placeAt(dollar));
        const std::size_t length = nameLength(std::string_view(chars).substr(dollar + 1));
        at = close != std::string::npos ? close + 1 : dollar + 1 + (chars[dollar + 1] == '$' ? 1 : length);
        if (close != std::string::npos)
            result.append(substituted(text.slice(dollar + 2, close - dollar - 2), values, depth));
        else if (length > 0)
            result.append(substituted(text.slice(dollar + 1, length), values, depth));
        else
            result.push('$', text.extent(dollar, at));
        if (result.size() > largestValue || m_spent > mostExpandedBytes)
            m_sources.refuse(fmt::format("expands to more than the limit of {} MiB", largestValue / mebibyte),
                             text.placeAt(dollar));
    }
    m_spent += result.size();
    return result.append(text, at);
}

Assignment ComposeValues::assignment(const Traced& name, const std::optional<Traced>& value, Place written) const {
    Assignment made{.name = name.chars(),
                    .value = value ? filled(*value) : substituted(name, m_values, 0),
                    .namePlace = name.extent(),
                    .valuePlace = written};
    // A value that is all of a line in `.env` is mended there.
    const Place origin = made.value->extent();
    for (const auto& [key, line] : m_values)
        if (origin && line.valuePlace.holds(origin) && line.value->chars() == made.value->chars())
            made.valuePlace = line.valuePlace;
    return made;
}

std::vector<Assignment> ComposeValues::assignmentsIn(FileId file) const {
    std::vector<Assignment> lines;
    Values values = m_values;
    for (const Traced& whole : m_sources.traced(file).split('\n')) {
        const Traced line = whole.trimmed().slice(trim(whole.chars()).starts_with("export ") ? 7 : 0).trimmed();
        if (!isEnvLine(line.chars()))
            continue;
        const Traced name = line.slice(0, nameLength(line.chars()));
        const std::size_t equals = line.chars().find('=');
        const Traced written = writtenValue(line.slice(equals + 1).trimmed());
        const std::string& chars = written.chars();
        const bool isQuoted = chars.size() > 1 && hasText("\"'", chars.substr(0, 1)) && chars.back() == chars.front();
        const Traced bare = isQuoted ? written.slice(1, chars.size() - 2) : written;
        const Place end{file, line.placeAt(equals).end, line.placeAt(equals).end};
        lines.push_back({.name = name.chars(),
                         .value = chars.starts_with('\'') ? bare : filled(bare, values, 0),
                         .namePlace = name.extent(),
                         .valuePlace = written.empty() ? end : written.extent()});
        values.insert_or_assign(name.chars(), lines.back());
    }
    return lines;
}

} // namespace weft::jobfile
