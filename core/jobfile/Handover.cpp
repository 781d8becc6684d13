#include "jobfile/Handover.h"

namespace weft::jobfile {
namespace {

bool isOneToken(const Field& word) { return word.chars().find_first_of(" \n") == std::string::npos; }

void noteAllOf(Interpreter& shell, Arguments words, Account account, std::string_view reason) {
    for (const Field& word : words)
        shell.ledger().note(word.text, account, reason);
    if (shell.input())
        shell.ledger().note(*shell.input(), account, reason);
}

std::string handedTo(const Interpreter& shell, const Field& program) {
    return "it is handed to " + quote(shell.nameOf(program)) + ", and Weft does not know what that does with it";
}

} // namespace

bool looksLikeLog(std::string_view path) {
    const std::string name = lower(path);
    return hasAnyOf(name, "log .out .err .md .csv report summary result /dev/") &&
           !hasAnyOf(name, ".sh .conf .env .yaml .yml .json .sbatch .slurm bashrc login");
}

void noteNames(Interpreter& shell, Arguments words) {
    for (const Field& word : words)
        if (isOneToken(word))
            shell.ledger().note(word.text, Account::Inert, onlyNamed, &Mention::isBare);
}

void noteShown(Interpreter& shell, Arguments words) {
    if (shell.onlyShowsOutput())
        noteAllOf(shell, words, Account::Inert, "it is only printed");
}

void noteOptions(Interpreter& shell, Arguments words) {
    noteNames(shell, words);
    const std::string reason = handedTo(shell, words.front());
    for (const Field& word : words)
        if (isOneToken(word))
            shell.ledger().note(word.text, Account::Lost, reason, &Mention::isAssigned);
}

void noteHandedOver(Interpreter& shell, Arguments words) {
    const std::string_view name = baseName(words.front().chars());
    if (isOneOf(name, "grep egrep fgrep rg printenv pgrep logger test"))
        noteAllOf(shell, words, Account::Inert, "it is only looked for");
    else if (isOneOf(name, "echo printf"))
        noteShown(shell, words);
    else if (name != "tee") // what feeds it knows whether it writes a log
        noteAllOf(shell, words, Account::Lost, handedTo(shell, words.front()));
}

void noteArguments(Interpreter& shell, Arguments words) {
    noteHandedOver(shell, words);
    // After an option such as --env, the program may well make a setting of it.
    bool followsOption = false;
    for (const Field& word : words.subspan(1)) {
        if (word.chars() == ":") // the launcher's next program
            return;
        auto assignment = assignmentIn(word);
        if (!assignment)
            followsOption = word.chars().starts_with('-') && !hasText(word.chars(), "=");
        else if (!followsOption && isFabricVariable(assignment->name))
            shell.launches().noteStray(std::move(*assignment), Reach::AfterLaunch,
                                       "it stands after the program, so it is only an argument");
    }
}

} // namespace weft::jobfile
