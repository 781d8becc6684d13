#pragma once

#include "jobfile/Arithmetic.h"
#include "jobfile/Launches.h"

#include <functional>
#include <utility>

namespace weft::jobfile {

// Gives a variable a value until the end of the scope.
template <class T> class Temporarily {
public:
    Temporarily(T& variable, T value) : m_variable(variable), m_old(std::exchange(variable, std::move(value))) {}
    Temporarily(const Temporarily&) = delete;
    Temporarily& operator=(const Temporarily&) = delete;
    ~Temporarily() { m_variable = std::move(m_old); }

private:
    T& m_variable;
    T m_old;
};

// Follows a script without running anything. Where a condition cannot be evaluated it follows both paths and keeps
// what they agree on. Each program that might be the job is noted in a LaunchLog, with what it would inherit.
class Interpreter {
public:
    Interpreter(Sources& sources, FileId file);

    State& state() { return m_state; }
    const Sources& sources() const { return m_sources; }
    Ledger& ledger() { return m_sources.ledger(); }
    // Also closes its accounts in the ledger.
    std::vector<Job> jobs(JobFormat format);
    LaunchLog& launches() { return m_launches; }

    // The job's own file, whose syntax errors are refused.
    void runFile();
    // Takes no notice of an `exit` under a condition, for scripts that stop when they are given no arguments.
    void ignoreConditionalExits() { m_ignoresConditionalExits = true; }
    bool stoppedAtConditionalExit() const { return m_stoppedAtConditionalExit; }
    // In this shell, as `eval` does. False if it cannot be parsed.
    bool evaluate(const Traced& text);
    // In a new shell, which the current process becomes.
    void runInNewShell(const Traced& text, const Field& name, std::shared_ptr<const Fields> arguments);
    // A program, in a process of its own.
    void runProgram(Arguments words, Start start);
    // Commands that leave this shell as it was, but for their status and output.
    void inSubshell(const std::function<void()>& body);
    // The same, returning the output.
    Traced captured(const std::function<void()>& body);

    // Variables.cpp
    void assign(Assignment assignment, bool exported);
    // A value that the scheduler or the shell provides.
    void give(const std::string& name, Traced value, bool exported = true);
    void assignWord(const Field& field, bool exported);
    // Nothing when it is known to be unset.
    std::optional<Traced> valueOf(const std::string& name, Place place);
    Traced hostName(Place place) const;
    // Whether its value is so long that it is extended in place, by way of the symbol `ownValue`.
    bool isLong(const std::string& name) const;
    void makeLocal(const std::string& name);
    Number calculate(const Traced& expression);
    void noteUnread(const Field& script);

    // Files, as the script has written them or as they lie beside it.
    std::optional<Traced> readText(const Traced& path);
    void writeText(const Traced& path, Traced text);
    void print(const Traced& text);
    const std::optional<Traced>& input() const { return m_input; }
    // Whether what is printed goes to a terminal or a log, and so to nothing that acts on it.
    bool onlyShowsOutput() const { return m_onlyShows; }
    // For a message.
    std::string nameOf(const Field& program) const;
    // The same for paths that name the same file.
    std::string keyOf(const Traced& path) const;
    // Containers that were started and may be entered again, the newest last, each with its name.
    std::vector<std::pair<Traced, State>>& containers() { return m_containers; }

    // Control flow, for the builtins.
    void source(const Traced& text, const Field& path, Arguments arguments);
    void leaveShell(bool byExec);
    void leaveFunction();
    void leaveLoop(std::size_t levels, bool continues);
    void noteTestedEmpty(Symbol symbol) { m_testedEmpty = symbol; }
    void runWords(Arguments words, bool triesFunctions);

    // Both refuse the file at a limit.
    void spend(std::size_t bytes);
    [[nodiscard]] Temporarily<int> deeper();

private:
    struct Loop {
        std::optional<State> broken;
        std::optional<State> continued;
    };
    struct Call {
        const Command* function = nullptr; // null for a sourced file
        std::optional<State> returned;
        std::map<std::string, std::shared_ptr<const Variable>> shadowed;
    };
    // What belongs to one shell process.
    struct Frames {
        std::vector<Loop> loops;
        std::vector<Call> calls;
        std::optional<State> exited;
    };

    // Interpreter.cpp
    void run(const Command& command);
    void runUnredirected(const Command& command);
    void runSimple(const Command& command);
    void runPipeline(const Command& command);
    void runFunction(const Command& definition, Arguments arguments);
    void finishCall();
    void restore(const std::map<std::string, std::shared_ptr<const Variable>>& variables);
    State fork();
    void runInBackground(const Command& command);

    // Scripts.cpp
    const Command* parsed(const Traced& text);
    void runToEnd(const Command& script);
    bool isRunningTwice(const Traced& text) const;
    void checkBytes(const Traced& script);
    void checkTypography(const Command& command);

    // Branches.cpp
    void runChain(const Command& command);
    void runIf(const Command& command);
    void runCase(const Command& command);
    bool runCaseOnNode(const Command& command);
    void runFor(const Command& command);
    void runWhile(const std::function<void()>& test, const Command& body, const std::function<void()>& step);
    void runTurn(const Command& body);
    void runUnknownTurns(const std::function<void()>& turn);
    void finishLoop();
    void runBranch(const Command& body);
    bool mayUnroll() const { return m_commands < mostCommands / 4; }

    std::vector<Assignment> perNode(Assignment assignment);
    void noteKept(const Field& value);
    void spliceOwnValue(Assignment& assignment);

    Sources& m_sources;
    FileId m_file;
    State m_state;
    Frames m_frames;
    LaunchLog m_launches;
    std::deque<Command> m_scripts; // functions point into these
    std::vector<Place> m_entered;  // where the scripts start that are running
    std::vector<std::pair<Traced, State>> m_containers;
    std::map<std::string, Traced> m_files;
    std::vector<std::shared_ptr<const Variable>> m_perNodeValues; // by symbol
    std::optional<Traced> m_input;
    std::optional<Symbol> m_testedEmpty;
    Place m_place;
    std::size_t m_commands = 0;
    std::size_t m_spent = 0;
    int m_depth = 0;
    int m_branches = 0;
    bool m_isCapturing = false;
    bool m_onlyShows = true;
    bool m_ranUnknownCommand = false;
    bool m_isFeeding = true; // not while a variable is only being shown or tested
    bool m_ignoresConditionalExits = false;
    bool m_stoppedAtConditionalExit = false;

    friend class Expander;
};

} // namespace weft::jobfile
