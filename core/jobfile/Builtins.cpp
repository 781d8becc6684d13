#include "jobfile/Builtins.h"

#include "base/Shell.h"
#include "jobfile/Handover.h"
#include "jobfile/Typography.h"

namespace weft::jobfile {
namespace {

// Takes the leading -abc words off `words` and returns their letters.
std::string takeFlags(Arguments& words) {
    std::string flags;
    for (; !words.empty() && words.front().chars().starts_with('-'); words = words.subspan(1))
        flags += words.front().chars().substr(1);
    return flags;
}

void assignTo(Interpreter& shell, const Field& name, std::optional<Traced> value) {
    const Place place = value ? value->extent() : Place{};
    if (isVariableName(name.chars()))
        shell.assign({.name = name.chars(), .value = std::move(value), .namePlace = name.place(), .valuePlace = place},
                     false);
}

void assignElements(Interpreter& shell, const Field& name, Fields elements) {
    if (isVariableName(name.chars()))
        shell.state().change(name.chars()) = {.elements = std::make_shared<Fields>(std::move(elements))};
}

// `export NAME = value` and `NAME = value`.
bool noteSpacedAssignment(Interpreter& shell, Arguments words) {
    if (words.size() < 2 || !isVariableName(words[0].chars()) || !isFabricName(words[0].chars()) ||
        !words[1].chars().starts_with('='))
        return false;
    if (shell.state().find(words[0].chars()))
        return true;
    const Field value = words[1].chars() == "=" && words.size() > 2 ? words[2] : Field{words[1].text.slice(1)};
    shell.assign(
        {.name = words[0].chars(), .value = value.text, .namePlace = words[0].place(), .valuePlace = value.place()},
        false);
    Variable& variable = shell.state().change(words[0].chars());
    variable.reach = Reach::NotExported;
    variable.whyNotReached = "with a blank before `=`, a shell does not take this for an assignment";
    return true;
}

void declareFunctions(Interpreter& shell, Arguments names, bool exports) {
    for (auto& [name, function] : shell.state().functions) {
        if (!names.empty() && std::ranges::count(names, name, &Field::chars) == 0)
            continue;
        if (exports)
            function.exported = true;
        else
            shell.print(Traced(function.definition->text).append("\n"));
    }
    shell.state().status = exports ? Status::Success : Status::Unknown;
}

void declareVariable(Interpreter& shell, const Field& word, std::string_view flags, bool isLocal) {
    const std::string name = word.chars().substr(0, nameLength(word.chars()));
    if (word.text.symbolAt(name.size()))
        return shell.noteUnread(word); // as in export $(cat file)
    if (name.empty())
        return;
    if (isLocal)
        shell.makeLocal(name);
    if (hasText(flags, "A") || (hasText(flags, "a") && word.chars() == name))
        return assignElements(shell, {Traced(name)}, hasText(flags, "A") ? Fields{{Traced::hole()}} : Fields{});
    shell.assignWord(word, false);
    if (!shell.state().find(name) && !hasText(flags, "x"))
        return;
    // It is copied here, and once more as a late export.
    for (const Variable* old = shell.state().find(name);
         const Assignment& assignment : old ? std::span(old->assignments) : std::span<const Assignment>())
        shell.spend(assignment.value ? assignment.value->size() / 8 : 0);
    Variable& variable = shell.state().change(name);
    if (hasText(flags, "x"))
        variable.exported = !hasText(flags, "n");
    const bool isConverted = hasAnyOf(flags, hasText(flags, "x") ? "l u" : "l u n") ||
                             (hasText(flags, "i") && !parseNumber(shell.state().knownValue(name).value_or("")));
    if (isConverted) {
        makeUnknown(variable);
        variable.possible.clear();
    }
    if (variable.exported && !variable.assignments.empty() && variable.assignments.back().namePlace) {
        variable.isGiven = false;
        shell.launches().noteExport(variable.assignments.back());
    }
}

// In a line that sets a fabric variable: a word that names none, or the rest of a value after a blank.
void checkExportedWords(Interpreter& shell, Arguments words) {
    const auto written = [&](const Field& word) { return shell.sources().written(word.word); };
    const auto setsFabricVariable = [&](const Field& word) {
        const std::string text = written(word);
        return hasText(text, "=") && isFabricName(text.substr(0, text.find('=')));
    };
    if (std::ranges::none_of(words, setsFabricVariable))
        return;
    for (const Field& word : words) {
        const std::string text = written(word);
        const std::string name = text.substr(0, text.find_first_of("=+["));
        const bool isDereferenced = name.starts_with('$') && isFabricVariable(name.substr(1)) && hasText(text, "=");
        const bool isCutOff = &word != words.data() && text == name && (&word - 1)->chars().ends_with(',');
        const bool isLiteral = word.text.isKnown() && word.chars().starts_with(name) && typographyIn(text).empty();
        if (isDereferenced || (isLiteral && !name.empty() && (isCutOff || !isVariableName(name))))
            return shell.launches().noteIssue(
                {SyntaxIssue::Kind::BadSyntax, "export", name, shell.sources().span(word.word)});
    }
}

void declare(Interpreter& shell, std::string_view command, Arguments words) {
    const std::string flags = takeFlags(words) + (command == "export" ? "x" : "");
    if (!hasText(flags, "n") || command == "export") // otherwise it may become the target of a reference
        noteNames(shell, words);
    if (hasAnyOf(flags, "f F"))
        return declareFunctions(shell, words, hasText(flags, "x"));
    if (hasText(flags, "p"))
        return shell.print(Traced::hole());
    if (noteSpacedAssignment(shell, words))
        return;
    if (command == "export")
        checkExportedWords(shell, words);
    for (const Field& word : words)
        declareVariable(shell, word, flags, isOneOf(command, "local declare typeset") && !hasText(flags, "g"));
}

void unset(Interpreter& shell, std::string_view, Arguments words) {
    const bool ofFunctions = hasText(takeFlags(words), "f");
    for (const Field& word : words) {
        if (ofFunctions)
            shell.state().functions.erase(word.chars());
        else if (hasText(word.chars(), "["))
            assignElements(shell, {word.text.slice(0, nameLength(word.chars()))}, {{Traced::hole()}});
        else
            assignTo(shell, word, std::nullopt);
    }
}

void setOptions(Interpreter& shell, std::string_view, Arguments words) {
    State& state = shell.state();
    // As fish writes an export.
    if (words.size() > 2 && words[0].chars() != "--")
        shell.ledger().note(words[1].text, Account::Lost, "to bash, `set` sets no variable");
    for (; !words.empty(); words = words.subspan(1)) {
        const std::string& word = words.front().chars();
        if (word == "--" || !(word.starts_with('-') || word.starts_with('+'))) {
            state.arguments = std::make_shared<Fields>(words.begin() + (word == "--" ? 1 : 0), words.end());
            return;
        }
        const bool takesName = word.ends_with('o') && words.size() > 1;
        if (hasText(word, "a") || (takesName && words[1].chars() == "allexport"))
            state.exportsAll = word.starts_with('-');
        if (takesName)
            words = words.subspan(1);
    }
}

void shift(Interpreter& shell, std::string_view, Arguments words) {
    auto& arguments = shell.state().arguments;
    const auto count = words.empty() ? 1 : parseNumber<std::ptrdiff_t>(words.front().chars());
    if (!arguments || count < 0 || (arguments->size() == 1 && arguments->front().text.is(anything)))
        arguments = nullptr;
    else if (*count <= std::ssize(*arguments))
        arguments = std::make_shared<Fields>(arguments->begin() + *count, arguments->end());
    else
        shell.state().status = Status::Failure;
    shell.spend(arguments ? joined(*arguments).size() : 0);
}

void sourceFile(Interpreter& shell, std::string_view, Arguments words) {
    if (words.empty())
        return;
    // Python environments change only where programs are found.
    const bool isActivation = isOneOf(baseName(words.front().chars()), "activate conda.sh");
    if (const auto text = isActivation ? std::nullopt : shell.readText(words.front().text))
        shell.source(*text, words.front(), words.subspan(1));
    else if (!isActivation)
        shell.noteUnread(words.front());
    shell.state().status = Status::Likely;
}

void evaluate(Interpreter& shell, std::string_view, Arguments words) {
    const Traced text = joined(words);
    if (text.is(anything) || !shell.evaluate(text))
        shell.noteUnread(words.front());
}

void replaceShell(Interpreter& shell, std::string_view, Arguments words) {
    while (!words.empty() && words.front().chars().starts_with('-'))
        words = words.subspan(words.front().chars() == "-a" && words.size() > 1 ? 2 : 1);
    if (words.empty())
        return;
    shell.runProgram(words, Start::Directly);
    shell.leaveShell(true);
}

void leave(Interpreter& shell, std::string_view command, Arguments words) {
    const auto number = words.empty() ? std::nullopt : parseNumber<std::size_t>(words.front().chars());
    if (command == "break" || command == "continue")
        return shell.leaveLoop(number.value_or(1), command == "continue");
    shell.state().status = !number ? Status::Unknown : *number == 0 ? Status::Success : Status::Failure;
    if (command == "return")
        shell.leaveFunction();
    else
        shell.leaveShell(false);
}

Fields splitLine(const Traced& line, const std::string& separators, std::size_t most) {
    std::string blanks = separators;
    std::erase_if(blanks, [](char c) { return c != ' ' && c != '\t' && c != '\n'; });
    const Traced text = line.trimmed(blanks);
    Fields fields;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t end =
            fields.size() + 1 == most ? text.size() : std::min(text.chars().find_first_of(separators, at), text.size());
        fields.push_back({text.slice(at, end - at)});
        at = std::min(text.chars().find_first_not_of(blanks, end + 1), text.size());
    }
    return fields;
}

void readLine(Interpreter& shell, std::string_view, Arguments words) {
    std::string flags;
    std::string delimiter = "\n";
    while (!words.empty() && words.front().chars().starts_with('-')) {
        flags += words.front().chars();
        const bool takesValue = words.size() > 1 && hasText("dnNptu", flags.substr(flags.size() - 1));
        if (takesValue && flags.ends_with('d'))
            delimiter = words[1].chars().substr(0, 1);
        words = words.subspan(takesValue ? 2 : 1);
    }
    const auto& input = shell.input();
    Traced line = !input              ? Traced::hole()
                  : delimiter.empty() ? *input
                                      : input->slice(0, input->chars().find(delimiter));
    if (hasAnyOf(flags, "n N u") || (!hasText(flags, "r") && hasText(line.chars(), "\\")))
        line = Traced::hole();
    const bool intoArray = hasText(flags, "a");
    Fields fields = splitLine(line, shell.state().knownValue("IFS").value_or(" \t\n"), intoArray ? 0 : words.size());
    shell.state().status = delimiter.empty() && input ? Status::Failure : Status::Unknown;
    if (intoArray && !words.empty())
        return assignElements(shell, words.front(), std::move(fields));
    const bool isAligned = line.isKnown() || words.size() == 1;
    for (std::size_t i = 0; i < words.size(); ++i)
        assignTo(shell, words[i], !isAligned ? Traced::hole() : i < fields.size() ? fields[i].text : Traced());
}

void readUnknown(Interpreter& shell, std::string_view command, Arguments words) {
    shell.state().status = Status::Unknown;
    if (command == "getopts" && words.size() > 1) {
        assignTo(shell, words[1], Traced::hole());
        shell.give("OPTARG", Traced::hole(), false);
    } else if (!words.empty()) {
        assignElements(shell, words.back(), {{Traced::hole()}});
    }
}

void calculateEach(Interpreter& shell, std::string_view, Arguments words) {
    for (const Field& word : words)
        shell.calculate(word.text);
    shell.state().status = Status::Likely;
}

void changeFolder(Interpreter& shell, std::string_view, Arguments words) {
    takeFlags(words);
    Traced& folder = shell.state().folder;
    if (words.empty())
        folder = Traced::hole();
    else if (words.front().chars().starts_with('/') || words.front().text.symbolAt(0))
        folder = words.front().text;
    else
        folder.append("/").append(words.front().text);
    shell.state().status = Status::Likely;
}

void setLimit(Interpreter& shell, std::string_view, Arguments words) {
    shell.state().status = Status::Likely;
    shell.print(Traced::hole());
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string flags(words[i].chars());
        const auto limit = hasText(flags, "l")   ? &Limits::memlockKib
                           : hasText(flags, "s") ? &Limits::stackKib
                           : hasText(flags, "n") ? &Limits::openFiles
                                                 : nullptr;
        if (!flags.starts_with('-') || !limit)
            continue;
        Arguments rest = words.subspan(i + 1);
        while (!rest.empty() && isOneOf(rest.front().chars(), "-S -H"))
            rest = rest.subspan(1);
        if (!rest.empty() && !rest.front().chars().starts_with('-'))
            shell.state().placement.limits.*limit =
                rest.front().chars() == "unlimited" ? -1 : parseNumber<std::int64_t>(rest.front().chars());
    }
}

void test(Interpreter& shell, std::string_view command, Arguments words) {
    for (const Field& word : words)
        shell.ledger().note(word.text, Account::Inert, "it is only tested");
    shell.state().status =
        evaluateTest(shell, command == "[" && !words.empty() ? words.first(words.size() - 1) : words);
}

void runPlainly(Interpreter& shell, std::string_view, Arguments words) {
    if (!hasAnyOf(takeFlags(words), "v V") || words.empty())
        return shell.runWords(words, false);
    shell.print(Traced::hole().append("/").append(words.front().text));
    shell.state().status = Status::Unknown;
}

void waitForTasks(Interpreter& shell, std::string_view, Arguments) {
    shell.state().firstTask = 0;
    shell.state().status = Status::Likely;
}

void doNothing(Interpreter& shell, std::string_view command, Arguments words) {
    if (command == ":")
        noteShown(shell, words);
    if (command == "false")
        shell.state().status = Status::Failure;
}

struct Builtin {
    std::string_view names;
    void (*run)(Interpreter&, std::string_view command, Arguments);
};

constexpr Builtin builtins[] = {
    {"export declare typeset local readonly", declare},
    {"unset", unset},
    {"set", setOptions},
    {"shift", shift},
    {"source .", sourceFile},
    {"eval", evaluate},
    {"exec", replaceShell},
    {"exit return break continue", leave},
    {"read", readLine},
    {"mapfile readarray getopts", readUnknown},
    {"let", calculateEach},
    {"cd pushd popd", changeFolder},
    {"ulimit", setLimit},
    {"test [", test},
    {"command builtin $", runPlainly}, // "$" is the prompt of a pasted command
    {"wait", waitForTasks},
    {": true false trap shopt umask alias", doNothing},
};

} // namespace

bool runBuiltin(Interpreter& shell, Arguments words) {
    shell.state().status = Status::Success;
    for (const Builtin& builtin : builtins) {
        if (isOneOf(words.front().chars(), builtin.names)) {
            builtin.run(shell, words.front().chars(), words.subspan(1));
            return true;
        }
    }
    return runTextTool(shell, words) || noteSpacedAssignment(shell, words);
}

} // namespace weft::jobfile
