#include "jobfile/Builtins.h"

#include "base/Shell.h"
#include "jobfile/Handover.h"

namespace weft::jobfile {
namespace {

// Nothing when the output cannot be known.
using ToolOutput = std::optional<Traced>;

ToolOutput echoed(Interpreter&, Arguments words) {
    std::string flags;
    const auto isFlag = [](const std::string& w) {
        return w.size() > 1 && w[0] == '-' && w.find_first_not_of("neE", 1) == std::string::npos;
    };
    for (; !words.empty() && isFlag(words.front().chars()); words = words.subspan(1))
        flags += words.front().chars();
    Traced text = joined(words);
    if (hasText(flags, "e") && hasText(text.chars(), "\\"))
        return std::nullopt;
    return text.append(hasText(flags, "n") ? "" : "\n");
}

ToolOutput converted(char conversion, const Traced& value) {
    if (conversion == 's')
        return value;
    if (conversion == 'q')
        return value.isKnown() ? Traced(shellWord(value.chars()), value.extent()) : Traced::hole(value.extent());
    const auto number = value.empty() ? 0 : parseNumber<std::int64_t>(value.chars());
    const bool isOctal = value.size() > 1 && value.chars().starts_with('0');
    return conversion == 'd' && number && !isOctal ? ToolOutput(Traced(std::to_string(*number), value.extent()))
                                                   : std::nullopt;
}

// One pass through a format, which takes the values it needs off `values`.
ToolOutput formattedOnce(const Traced& format, Arguments& values) {
    Traced text;
    for (std::size_t at = 0; at < format.size(); ++at) {
        const char c = format.chars()[at];
        if (c != '\\' && c != '%') {
            text.append(format, at, 1);
            continue;
        }
        const char next = format.chars()[++at];
        if (next == c || (c == '\\' && (next == 'n' || next == 't'))) {
            text.push(next == 'n' ? '\n' : next == 't' ? '\t' : c, format.placeAt(at));
            continue;
        }
        const ToolOutput value =
            c == '%' ? converted(next, values.empty() ? Traced() : values.front().text) : std::nullopt;
        if (!value)
            return std::nullopt;
        text.append(*value);
        values = values.subspan(values.empty() ? 0 : 1);
    }
    return text;
}

ToolOutput formatted(Interpreter& shell, Arguments words) {
    if (words.size() > 2 && words[0].chars() == "-v" && words[2].chars() != "-v") {
        const Place place = words[2].place();
        if (isVariableName(words[1].chars()))
            shell.assign({.name = words[1].chars(),
                          .value = formatted(shell, words.subspan(2)).value_or(Traced::hole(place)),
                          .namePlace = words[1].place(),
                          .valuePlace = place},
                         false);
        return Traced();
    }
    if (!words.empty() && words.front().chars() == "--")
        words = words.subspan(1);
    if (words.empty())
        return std::nullopt;
    Traced text;
    for (Arguments values = words.subspan(1);;) {
        const std::size_t before = values.size();
        const ToolOutput once = formattedOnce(words.front().text, values);
        if (!once)
            return std::nullopt;
        shell.spend(once->size());
        text.append(*once);
        if (values.empty() || values.size() == before)
            return text;
    }
}

ToolOutput counting(Interpreter& shell, Arguments words) {
    std::string separator = "\n";
    if (words.size() > 1 && words[0].chars().starts_with("-s")) {
        const bool isApart = words[0].chars() == "-s";
        separator = isApart ? words[1].chars() : words[0].chars().substr(2);
        words = words.subspan(isApart ? 2 : 1);
    }
    if (words.empty() || words.size() > 3)
        return std::nullopt;
    const auto first = words.size() > 1 ? parseNumber(words.front().chars()) : 1;
    const auto step = words.size() > 2 ? parseNumber(words[1].chars()) : 1;
    const auto last = parseNumber(words.back().chars());
    if (!first || step < 1 || !last || std::cmp_greater((std::int64_t{*last} - *first) / *step, mostLoopTurns))
        return std::nullopt;
    Names numbers;
    for (std::int64_t number = *first; number <= *last; number += *step)
        numbers.push_back(std::to_string(number));
    shell.spend(numbers.size() * (separator.size() + 1));
    return Traced(join(numbers, separator) + (numbers.empty() ? "" : "\n"), words.back().place());
}

ToolOutput concatenated(Interpreter& shell, Arguments words) {
    if (words.size() == 1 && isOneOf(words[0].chars(), "/etc/hostname /proc/sys/kernel/hostname"))
        return shell.hostName(words[0].place());
    return words.empty() ? shell.input() : std::nullopt;
}

ToolOutput ownName(Interpreter& shell, Arguments words) {
    const bool asksName = words.empty() || (words.size() == 1 && isOneOf(words[0].chars(), "-s --short"));
    return asksName ? ToolOutput(shell.hostName({})) : std::nullopt;
}

ToolOutput systemName(Interpreter& shell, Arguments words) {
    return words.size() == 1 && words[0].chars() == "-n" ? ToolOutput(shell.hostName({})) : std::nullopt;
}

ToolOutput parentFolder(Interpreter&, Arguments words) {
    const Traced path = words.empty() ? Traced::hole() : words.back().text;
    const std::size_t slash = path.chars().rfind('/');
    if (path.is(jobFolder))
        return Traced(path).append("/..\n");
    if (slash == std::string::npos)
        return path.isKnown() ? ToolOutput(Traced(".\n")) : std::nullopt;
    if (slash + 1 == path.size() || !path.slice(slash).isKnown() || path.chars().ends_with("/.."))
        return std::nullopt;
    return path.slice(0, std::max<std::size_t>(slash, 1)).append("\n");
}

ToolOutput lastComponent(Interpreter&, Arguments words) {
    if (words.size() != 1 || words[0].chars().ends_with('/'))
        return std::nullopt;
    return words[0].text.slice(words[0].chars().rfind('/') + 1).append("\n");
}

ToolOutput resolvedPath(Interpreter&, Arguments words) {
    return !words.empty() && words.back().text.symbolAt(0) == jobFolder ? ToolOutput(words.back().text) : std::nullopt;
}

ToolOutput located(Interpreter&, Arguments words) {
    return words.size() == 1 ? ToolOutput(Traced::hole().append("/").append(words[0].text)) : std::nullopt;
}

struct TextTool {
    std::string_view names;
    ToolOutput (*run)(Interpreter&, Arguments);
    Status status = Status::Success;
};

constexpr TextTool textTools[] = {
    {"echo", echoed},
    {"printf", formatted},
    {"seq", counting},
    {"cat", concatenated, Status::Unknown},
    {"hostname", ownName},
    {"uname", systemName},
    {"dirname", parentFolder},
    {"basename", lastComponent},
    {"realpath readlink", resolvedPath, Status::Unknown},
    {"which", located, Status::Unknown},
    {"pwd", [](Interpreter& shell, Arguments) { return ToolOutput(shell.state().folder); }},
};

} // namespace

bool runTextTool(Interpreter& shell, Arguments words) {
    for (const TextTool& tool : textTools) {
        if (isOneOf(baseName(words.front().chars()), tool.names)) {
            if (words.size() < 2 || words[1].chars() != "-v")
                noteShown(shell, words);
            shell.print(tool.run(shell, words.subspan(1)).value_or(Traced::hole(words.front().place())));
            shell.state().status = tool.status;
            return true;
        }
    }
    return false;
}

} // namespace weft::jobfile
