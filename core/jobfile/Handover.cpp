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

struct Submitter {
    std::string_view names;
    std::string_view verbs;  // one of its words is among these, if there are any
    std::string_view unless; // a word that makes it pass the environment on
};

constexpr Submitter submitters[] = {
    {"kubectl oc", "exec run apply create"},
    {"helm", "install upgrade"},
    {"docker-compose podman-compose"},
    {"enroot", "start"},
    {"ray", "submit exec"},
    {"sky", "launch exec"},
    {"runai", "submit"},
    {"gcloud", "ssh submit"},
    {"qsub", "", "-V"},
    {"su runuser", "- -l --login"},
    {"systemd-run", "", "--scope"},
};

bool hasWordAmong(Arguments words, std::string_view wanted) {
    return std::ranges::any_of(words.subspan(1), [&](const Field& word) { return isOneOf(word.chars(), wanted); });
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
    if (!shell.onlyShowsOutput())
        return;
    noteAllOf(shell, words, Account::Inert, "it is only printed");
    for (const Field& word : words)
        if (isOneToken(word) || word.chars().starts_with("export "))
            shell.launches().notePrinted(word.text);
}

bool noteSubmission(Interpreter& shell, Arguments words) {
    const std::string_view name = baseName(words.front().chars());
    const bool composes = isOneOf(name, "docker podman nerdctl") && words.size() > 1 && words[1].chars() == "compose";
    const auto submits = [&](const Submitter& one) {
        return isOneOf(name, one.names) && (one.verbs.empty() || hasWordAmong(words, one.verbs)) &&
               (one.unless.empty() || !hasWordAmong(words, one.unless));
    };
    if (!composes && std::ranges::none_of(submitters, submits))
        return false;
    if (mentionsIn(joined(words).chars()).empty()) // or else they are what is listed
        shell.launches().noteSubmission(shell.state(), words.front().place(), name);
    return true;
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
