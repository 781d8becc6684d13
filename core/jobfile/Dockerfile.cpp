#include "jobfile/EnvLines.h"
#include "jobfile/Formats.h"
#include "jobfile/Options.h"

#include <nlohmann/json.hpp>

namespace weft::jobfile {
namespace {

struct Instruction {
    std::string keyword;
    Traced arguments;
};

std::vector<Instruction> instructionsIn(const Sources& sources, FileId file) {
    std::vector<Instruction> instructions;
    Traced logical;
    std::string delimiter;
    for (const Traced& line : sources.traced(file).split('\n')) {
        if (!delimiter.empty() || isRemarkOrBlank(line.chars())) {
            if (!isRemarkOrBlank(line.chars()))
                instructions.back().arguments.append("\n").append(line);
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
        else if (instruction.keyword == "LABEL")
            m_shell.ledger().note(instruction.arguments, Account::Inert, "it is in a label");
        else
            passOver(instruction);
    }

    void start() {
        m_entrypoint.insert(m_entrypoint.end(), m_command.begin(), m_command.end());
        m_shell.state().folder = Traced::hole();
        m_shell.runProgram(m_entrypoint, Start::Directly);
    }

private:
    void passOver(const Instruction& instruction) {
        const std::string_view text = instruction.arguments.chars();
        for (const std::string_view after : split(text.substr(std::min(text.find('$'), text.size())), '$')) {
            const std::string_view name = after.substr(after.starts_with('{') ? 1 : 0);
            m_shell.launches().noteRead(std::string(name.substr(0, nameLength(name))), false);
        }
        m_shell.launches().noteWriting(instruction.arguments);
        m_shell.ledger().note(instruction.arguments, Account::Unclaimed,
                              "Weft does not follow " + quote(instruction.keyword) +
                                  "; a setting for the ranks belongs in `ENV`");
    }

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
        m_shell.ledger().note(arguments, Account::Inert, onlyNamed, &Mention::isBare);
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

std::vector<Job> readDockerfile(Sources& sources, FileId file) {
    Interpreter shell(sources, file);
    ImageBuilder image(shell);
    for (const Instruction& instruction : instructionsIn(sources, file))
        image.apply(instruction);
    image.start();
    return shell.jobs(JobFormat::Dockerfile);
}

} // namespace weft::jobfile
