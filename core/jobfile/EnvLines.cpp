#include "jobfile/EnvLines.h"

#include "jobfile/Expander.h"
#include "jobfile/Formats.h"

namespace weft::jobfile {
namespace {

Traced withoutRemark(const Traced& line) {
    char quote = 0;
    for (std::size_t at = 1; at < line.size(); ++at) {
        const char c = line.chars()[at];
        if (c == quote || (quote == 0 && (c == '"' || c == '\'')))
            quote = quote == 0 ? c : '\0';
        else if (c == '#' && quote == 0 && trim(line.chars().substr(at - 1, 1)).empty())
            return line.slice(0, at);
    }
    return line;
}

} // namespace

bool isEnvLine(std::string_view line) {
    line = trim(line);
    return nameLength(line) > 0 && trim(line.substr(nameLength(line))).starts_with('=');
}

Traced withOperatorsEscaped(const Traced& text, std::string_view special) {
    Traced escaped;
    char quote = 0;
    int braces = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text.chars()[at];
        const bool opens = quote == 0 && (c == '"' || c == '\'') && text.chars().find(c, at + 1) != std::string::npos;
        if (c == '\\' && quote != '\'' && at + 1 < text.size()) {
            escaped.append(text, at++, 1);
        } else if (opens || c == quote) {
            quote = opens ? c : '\0';
        } else if (c == '$' && hasText("({", text.chars().substr(at + 1, 1)) && at + 1 < text.size() && quote == 0) {
            ++braces;
        } else if (braces > 0) {
            braces -= c == ')' || c == '}' ? 1 : 0;
        } else if (quote == 0 && (hasText(special, {&c, 1}) || hasText("\\\"'`;&|<>()#~", {&c, 1}))) {
            escaped.push('\\', text.placeAt(at));
        }
        escaped.append(text, at, 1);
    }
    return escaped;
}

Traced asOneAssignment(const Traced& line, std::size_t valueAt) {
    Traced word = line.slice(0, nameLength(line.chars()));
    const Traced value = line.slice(valueAt).trimmed();
    const Place before = value.empty() ? line.placeAt(valueAt - 1) : value.placeAt(0);
    word.push('=', {before.file, value.empty() ? before.end : before.begin, value.empty() ? before.end : before.begin});
    return word.append(withOperatorsEscaped(value, " \t"));
}

std::vector<Assignment> assignmentsIn(Interpreter& shell, const Traced& words) {
    const auto script = parseScript(words);
    if (!script)
        shell.sources().refuse(script.error().message, script.error().place);
    std::vector<Assignment> assignments;
    for (const Command& command : script->children)
        for (const Word& word : command.words)
            if (auto assignment = assignmentIn(Expander(shell).assignment(word)))
                assignments.push_back(std::move(*assignment));
    return assignments;
}

std::vector<Job> readEnvFile(Sources& sources, FileId file) {
    Interpreter shell(sources, file);
    for (const Traced& whole : sources.traced(file).split('\n')) {
        const Traced line = withoutRemark(whole.trimmed());
        if (isEnvLine(line.chars()))
            for (Assignment& assignment : assignmentsIn(shell, asOneAssignment(line, line.chars().find('=') + 1)))
                shell.assign(std::move(assignment), true);
    }
    return shell.jobs(JobFormat::EnvFile);
}

} // namespace weft::jobfile
