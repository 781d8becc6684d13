#include "jobfile/Options.h"

namespace weft::jobfile {
namespace {

std::size_t valueCount(const OptionSyntax& syntax, std::string_view name) {
    if (isOneOf(name, syntax.withTwo))
        return 2;
    if (syntax.flags.empty())
        return isOneOf(name, syntax.withValue) ? 1 : 0;
    return isOneOf(name, syntax.flags) || parseNumber(name) ? 0 : 1;
}

// "$OPTIONS", as opposed to "$FOLDER/program".
bool mayHoldOptions(const Field& word) { return !word.text.empty() && word.text.trimmed({"\0", 1}).empty(); }

} // namespace

Options::Options(Arguments words, const OptionSyntax& syntax) : rest(words) {
    while (!rest.empty()) {
        const Field& word = rest.front();
        const std::string& chars = word.chars();
        if (mayHoldOptions(word) && rest.size() > 1) {
            unknownWords.push_back(&word);
            rest = rest.subspan(1);
            continue;
        }
        if (chars.size() < 2 || !chars.starts_with('-'))
            return;
        rest = rest.subspan(1);
        if (chars == "--")
            return;
        std::size_t start = chars.starts_with("--") ? 2 : 1;
        std::size_t end = std::min(chars.find('='), chars.size());
        if (start == 1 && syntax.groupsLetters) {
            for (; start + 1 < chars.size() && valueCount(syntax, chars.substr(start, 1)) == 0; ++start)
                given.push_back({chars.substr(start, 1)});
            end = start + 1;
        }
        Option option{replaceAll(chars.substr(start, end - start), "_", "-")};
        if (end < chars.size())
            option.values.push_back(word.from(chars[end] == '=' ? end + 1 : end));
        const std::size_t wanted = valueCount(syntax, option.name);
        for (; option.values.size() < wanted && !rest.empty(); rest = rest.subspan(1)) {
            // An option that Weft has never heard of may be a flag.
            if (!syntax.flags.empty() && rest.front().chars().starts_with('-') && !parseNumber(rest.front().chars()))
                break;
            option.values.push_back(rest.front());
        }
        given.push_back(std::move(option));
    }
}

bool Options::has(std::string_view names) const {
    return std::ranges::any_of(given, [&](const Option& option) { return isOneOf(option.name, names); });
}

const Field* Options::last(std::string_view names) const {
    const auto found = std::find_if(given.rbegin(), given.rend(),
                                    [&](const Option& o) { return isOneOf(o.name, names) && !o.values.empty(); });
    return found == given.rend() ? nullptr : &found->values.back();
}

std::string Options::text(std::string_view names) const { return last(names) ? last(names)->chars() : ""; }

std::optional<int> Options::number(std::string_view names) const {
    const auto value = parseNumber(text(names));
    return value > 0 ? value : std::nullopt;
}

Fields Options::all(std::string_view names) const {
    Fields values;
    for (const Option& option : given)
        if (isOneOf(option.name, names) && !option.values.empty())
            values.push_back(option.values.back());
    return values;
}

Fields plainWords(const Traced& line, WordSyntax syntax) {
    const bool isCommand = syntax == WordSyntax::Command;
    const std::string_view blanks = isCommand ? " \t\r\n" : " \t";
    Fields words;
    const std::string& chars = line.chars();
    for (std::size_t at = 0;
         (at = chars.find_first_not_of(blanks, at)) != std::string::npos && (isCommand || chars[at] != '#');) {
        const std::size_t start = at;
        Field word;
        for (char quote = 0; at < chars.size() && (quote != 0 || !hasText(blanks, {&chars[at], 1})); ++at) {
            if (isCommand && chars[at] == '\\' && quote != '\'' && at + 1 < chars.size())
                word.text.append(line, ++at, 1);
            else if (quote == 0 && (chars[at] == '"' || chars[at] == '\''))
                quote = chars[at];
            else if (quote != 0 && chars[at] == quote)
                quote = 0;
            else
                word.text.append(line, at, 1);
        }
        word.word = line.extent(start, at);
        words.push_back(std::move(word));
    }
    return words;
}

} // namespace weft::jobfile
