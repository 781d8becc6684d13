#include "jobfile/Formats.h"

#include "jobfile/Expander.h"
#include "jobfile/Programs.h"

#include <nlohmann/json.hpp>

namespace weft::jobfile {
namespace {

bool isCode(std::string_view line) { return !trim(line).empty() && !trim(line).starts_with('#'); }

// NAME=VALUE, with blanks allowed around the "=".
bool isEnvLine(std::string_view line) {
    line = trim(line);
    return nameLength(line) > 0 && trim(line.substr(nameLength(line))).starts_with('=');
}

// What would make a shell do more than assign.
bool needsShell(std::string_view line) {
    const auto words = splitWords(line);
    const bool isUnbalanced = std::ranges::count(line, '"') % 2 == 1 || line.ends_with('\\');
    const auto startsJob = [](std::string_view word) {
        return isEnvLine(word) || word.starts_with("./") ||
               startsWithAnyOf(baseName(word), "torchrun mpirun mpiexec srun python deepspeed docker bash");
    };
    const bool isBare = line.find_first_of("\"'#") == std::string_view::npos;
    return isUnbalanced || hasText(line, "=(") || (isBare && std::any_of(words.begin() + 1, words.end(), startsJob));
}

bool isManifestLine(std::string_view line) {
    return startsWithAnyOf(line, "apiVersion: kind: \"apiVersion\" \"kind\"") || line.starts_with("- apiVersion:");
}

// `text` as words of a shell in which only quotes, backslashes and $ are special.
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

// The assignments among `words`, all expanded before any takes effect.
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

// NAME, then everything from `valueAt` as its value.
Traced asOneAssignment(const Traced& line, std::size_t valueAt) {
    Traced word = line.slice(0, nameLength(line.chars()));
    const Traced value = line.slice(valueAt).trimmed();
    const Place before = value.empty() ? line.placeAt(valueAt - 1) : value.placeAt(0);
    word.push('=', {before.file, value.empty() ? before.end : before.begin, value.empty() ? before.end : before.begin});
    return word.append(withOperatorsEscaped(value, " \t"));
}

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

struct Instruction {
    std::string keyword;
    Traced arguments;
};

std::vector<Instruction> instructionsIn(const Sources& sources, FileId file) {
    std::vector<Instruction> instructions;
    Traced logical;
    std::string delimiter;
    for (const Traced& line : sources.traced(file).split('\n')) {
        if (!delimiter.empty() || !isCode(line.chars())) {
            if (trim(line.chars()) == delimiter)
                delimiter.clear();
            continue;
        }
        const bool continues = trim(line.chars()).ends_with('\\');
        logical.append(line, 0, continues ? line.chars().rfind('\\') : line.size());
        if (continues)
            continue;
        const Traced whole = std::exchange(logical, {}).trimmed();
        const std::size_t end = whole.chars().find_first_of(" \t");
        instructions.push_back({upper(whole.chars().substr(0, end)), whole.slice(end).trimmed()});
        if (const std::size_t marker = whole.chars().find("<<");
            marker != std::string::npos && isOneOf(instructions.back().keyword, "RUN COPY")) {
            const std::string name = whole.slice(marker + 2).trimmed("-'\"").chars();
            delimiter = name.substr(0, nameLength(name));
        }
    }
    if (!logical.empty())
        sources.refuse("ends in the middle of a continued line", logical.placeAt(logical.size() - 1));
    return instructions;
}

// ["program", "argument"], or a line for a shell.
Fields commandOf(const Traced& arguments) {
    const auto list = nlohmann::json::parse(arguments.chars(), nullptr, false);
    if (!list.is_array())
        return {{Traced("sh")}, {Traced("-c")}, {arguments}};
    Fields words;
    std::size_t at = 0;
    for (const auto& item : list) {
        const std::string text = replaceAll(item.is_string() ? item.get<std::string>() : "", {"\0", 1}, "");
        const std::size_t found = arguments.chars().find(text, at);
        words.push_back(
            {found == std::string::npos ? Traced(text, arguments.extent()) : arguments.slice(found, text.size())});
        at = found == std::string::npos ? at : found + text.size();
    }
    return words;
}

class ImageBuilder {
public:
    explicit ImageBuilder(Interpreter& shell) : m_shell(shell) {}

    void apply(const Instruction& instruction) {
        if (instruction.keyword == "FROM")
            startStage(plainWords(instruction.arguments));
        else if (instruction.keyword == "ENV")
            setVariables(instruction.arguments);
        else if (instruction.keyword == "ARG")
            declareArguments(instruction.arguments);
        else if (instruction.keyword == "ENTRYPOINT")
            m_entrypoint = commandOf(instruction.arguments);
        else if (instruction.keyword == "CMD")
            m_command = commandOf(instruction.arguments);
    }

    void start() {
        m_entrypoint.insert(m_entrypoint.end(), m_command.begin(), m_command.end());
        m_shell.state().folder = Traced::hole();
        m_shell.runProgram(m_entrypoint, Start::Directly);
    }

private:
    void startStage(const Fields& words) {
        auto& variables = m_shell.state().variables;
        m_shell.spend(m_shell.state().weight());
        m_stages[m_stage] = variables;
        const Options options(words, {});
        const auto base = options.rest.empty() ? m_stages.end() : m_stages.find(lower(options.rest.front().chars()));
        variables = base == m_stages.end() ? decltype(State::variables)() : base->second;
        m_stage = options.rest.size() == 3 ? lower(options.rest.back().chars()) : "\n";
        m_entrypoint.clear();
        m_command.clear();
    }

    void setVariables(const Traced& arguments) {
        const std::size_t length = nameLength(arguments.chars());
        const bool isOldForm =
            length > 0 && length < arguments.size() && trim(arguments.chars().substr(length, 1)).empty();
        for (Assignment& assignment : assignmentsIn(m_shell, isOldForm ? asOneAssignment(arguments, length + 1)
                                                                       : withOperatorsEscaped(arguments, ""))) {
            assignment.layer = Layer::Image;
            m_shell.assign(std::move(assignment), true);
        }
    }

    // An ARG is there for the build only. Without a value, it brings in one from before the first FROM.
    void declareArguments(const Traced& arguments) {
        auto assignments = assignmentsIn(m_shell, withOperatorsEscaped(arguments, ""));
        const auto global = m_stages[""].find(arguments.chars());
        if (global != m_stages[""].end())
            assignments = global->second->assignments;
        for (Assignment& assignment : assignments) {
            const std::string name = assignment.name;
            const Variable* old = m_shell.state().find(name);
            if (old && old->exported)
                continue;
            m_shell.assign(std::move(assignment), false);
            m_shell.state().change(name).isGiven = true;
        }
    }

    Interpreter& m_shell;
    std::map<std::string, decltype(State::variables)> m_stages;
    std::string m_stage;
    Fields m_entrypoint;
    Fields m_command;
};

} // namespace

JobFormat formatOf(const Source& source) {
    const std::string name = lower(baseName(source.name()));
    const std::string_view extension = hasText(name, ".") ? std::string_view(name).substr(name.rfind('.') + 1) : "";
    const std::string plain = cleanPaste(source.text());
    auto lines = splitLines(plain);
    const bool isScript = !lines.empty() && trim(lines.front()).starts_with("#!");
    const bool hasDirectives =
        std::ranges::any_of(lines, [](std::string_view line) { return line.starts_with("#SBATCH"); });
    std::erase_if(lines, [](std::string_view line) { return !isCode(line); });
    const std::string_view first = lines.empty() ? "" : trim(lines.front());

    if (isScript || hasDirectives)
        return JobFormat::Shell;
    if (extension == "conf" || hasText(name, "nccl.conf") || hasText(name, "rccl.conf"))
        return JobFormat::NcclConf;
    if (isOneOf(extension, "sh bash sbatch slurm"))
        return JobFormat::Shell;
    if (hasAnyOf(name, "dockerfile containerfile") && !isOneOf(extension, "yaml yml json"))
        return JobFormat::Dockerfile;
    if (isOneOf(extension, "yaml yml json") || first.starts_with("---") ||
        (first.starts_with('{') && hasText(plain, "\"kind\"")) ||
        (!hasText(plain, "<<") && std::ranges::any_of(lines, isManifestLine)) || isManifestLine(first))
        return JobFormat::Kubernetes;
    if (first.starts_with("FROM ") || first.starts_with("ARG ") || first.starts_with("ENV "))
        return JobFormat::Dockerfile;
    const bool onlyAssigns = std::ranges::all_of(lines, isEnvLine) && std::ranges::none_of(lines, needsShell);
    return onlyAssigns ? JobFormat::EnvFile : JobFormat::Shell;
}

std::vector<Job> readShell(Sources& sources, FileId file) {
    Interpreter shell(sources, file);
    shell.runFile();
    if (shell.launches().hasProgram() || !shell.stoppedAtConditionalExit())
        return shell.jobs(JobFormat::Shell);
    Interpreter persistent(sources, file);
    persistent.ignoreConditionalExits();
    persistent.runFile();
    return persistent.jobs(JobFormat::Shell);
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

std::vector<Job> readDockerfile(Sources& sources, FileId file) {
    Interpreter shell(sources, file);
    ImageBuilder image(shell);
    for (const Instruction& instruction : instructionsIn(sources, file))
        image.apply(instruction);
    image.start();
    return shell.jobs(JobFormat::Dockerfile);
}

} // namespace weft::jobfile
