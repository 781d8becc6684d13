#include "jobfile/Unrun.h"

#include <set>

namespace weft::jobfile {
namespace {

class UnrunWalk {
public:
    explicit UnrunWalk(Ledger& ledger) : m_ledger(ledger) {}

    void visit(const Command& command) {
        using enum Command::Kind;
        if (!command.wasRun && command.kind != Arm)
            return noteAll(command, Account::Inert, "it is in a branch that is not taken");
        if (command.kind == Function && !command.children.front().wasRun)
            return m_uncalled.push_back(&command);
        for (const Word& word : command.words) {
            if (command.kind == Simple)
                noteNamesIn(word.written);
            if (command.kind == Arm || command.kind == Test || command.kind == Arithmetic)
                noteAll(word, Account::Inert, "it is only tested");
            else
                visit(word);
        }
        for (const Command& child : command.children)
            visit(child);
    }

    // A function that is named in a `trap` or an `export -f` may be called, and may call the others.
    void finish(bool mayCallAny) {
        const auto isNamed = [&](const Command* function) { return m_named.contains(function->name); };
        const bool mayBeCalled = mayCallAny || std::ranges::any_of(m_uncalled, isNamed);
        for (const Command* function : m_uncalled) {
            if (mayBeCalled)
                noteAll(*function, Account::Unclaimed,
                        "it is in the function " + quote(function->name) + ", and Weft saw no call of that");
            else
                noteAll(*function, Account::Inert, "it is in a function that is not called");
        }
    }

private:
    void visit(const Word& word) {
        for (const Part& part : word.parts) {
            if (part.body)
                visit(*part.body);
            for (const Word& operand : part.operands) {
                if (part.operation.ends_with('?'))
                    noteAll(operand, Account::Inert, "it is in a message");
                else
                    visit(operand);
            }
        }
    }

    void noteNamesIn(std::string text) {
        std::ranges::replace_if(text, [](char c) { return hasText("\"';&|()=", {&c, 1}); }, ' ');
        for (const std::string_view name : splitWords(text))
            m_named.emplace(name);
    }

    void noteAll(const Word& word, Account account, std::string_view reason) {
        for (const Part& part : word.parts) {
            m_ledger.note(part.text, account, reason);
            if (!part.name.empty())
                m_ledger.note(part.place, account, reason, part.name);
            if (part.body)
                noteAll(*part.body, account, reason);
            for (const Word& operand : part.operands)
                noteAll(operand, account, reason);
        }
        for (const Word& element : word.elements ? std::span(*word.elements) : std::span<const Word>())
            noteAll(element, account, reason);
    }

    void noteAll(const Command& command, Account account, std::string_view reason) {
        for (const Word& word : command.words)
            noteAll(word, account, reason);
        for (const Redirection& redirection : command.redirections)
            noteAll(*redirection.target, account, reason);
        for (const Command& child : command.children)
            noteAll(child, account, reason);
    }

    Ledger& m_ledger;
    std::vector<const Command*> m_uncalled;
    std::set<std::string, std::less<>> m_named; // in the commands that were run
};

} // namespace

void accountForUnrun(Ledger& ledger, const std::deque<Command>& scripts, bool mayCallAny) {
    UnrunWalk walk(ledger);
    for (const Command& script : scripts)
        walk.visit(script);
    walk.finish(mayCallAny);
}

} // namespace weft::jobfile
