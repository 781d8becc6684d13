#pragma once

#include "jobfile/Interpreter.h"

namespace weft::jobfile {

// Turns words into fields, as a shell would in the interpreter's current state.
class Expander {
public:
    explicit Expander(Interpreter& shell) : m_shell(shell) {}

    // A command and its arguments. A pattern stays as written, as it does when no file matches.
    Fields command(std::span<const Word> words);
    // The items of a loop or an array. What a pattern matches is unknown.
    Fields list(std::span<const Word> words);
    // With `extendsInPlace`, the result is for Interpreter::assign() at once: it may hold the symbol `ownValue`.
    Field assignment(const Word& word, bool extendsInPlace = false);
    // Without splitting.
    Traced text(const Word& word);
    // With what was quoted escaped; nothing when part of it is unknown.
    std::optional<std::string> pattern(const Word& word);

private:
    struct Piece {
        Traced text;
        bool quoted = false;
        bool splits = false;      // it is the result of an unquoted expansion
        bool startsField = false; // it is a later element of "$@"
    };
    using Pieces = std::vector<Piece>;

    void addFields(Fields& fields, const Word& word, bool hidesPatterns);
    void split(Fields& fields, const Pieces& pieces, const Word& word);
    void addPieces(Pieces& pieces, const Word& word, bool isOperand);
    void addParameter(Pieces& pieces, const Part& part);
    void addElements(Pieces& pieces, const Part& part, const Fields& elements);
    void addDefault(Pieces& pieces, const Part& part, const std::optional<Traced>& value);
    std::optional<Fields> elementsOf(const Part& part);
    std::optional<Traced> scalarOf(const Part& part);
    std::optional<Traced> named(const std::string& name, Place place);
    Traced transformed(const Part& part, const Traced& value);
    Traced substring(const Part& part, const Traced& value);
    std::string separators();

    Interpreter& m_shell;
    const Part* m_ownValue = nullptr;
};

// ${value#pattern}, and ##, % and %% likewise.
Traced withoutAffix(const Traced& value, std::string_view operation, const std::string& pattern);
// ${value/pattern/replacement}, and //, /# and /% likewise.
Traced withReplacement(const Traced& value, std::string_view operation, const std::string& pattern,
                       const Traced& replacement);
// The words that a{b,c} and {1..4} stand for; nothing when the word has no such braces.
std::optional<std::vector<Word>> expandBraces(const Word& word);

} // namespace weft::jobfile
