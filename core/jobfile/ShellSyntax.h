#pragma once

#include "jobfile/Traced.h"

#include <tl/expected.hpp>

#include <memory>

// Bash's grammar, as far as job scripts use it.
namespace weft::jobfile {

struct Command;
struct Word;

struct Part {
    enum class Kind : std::uint8_t { Literal, Parameter, Substitution, Arithmetic, Opaque };
    Kind kind = Kind::Literal;
    bool quoted = false;
    Traced text; // of a literal
    Place place;
    std::string name;
    char prefix = 0;            // the # of ${#x} or the ! of ${!x}
    std::vector<Word> index;    // at most one
    std::string operation;      // ":-", "%%", "/" and so on
    std::vector<Word> operands; // of the operation, or the arithmetic expression
    std::shared_ptr<const Command> body;
};

struct Word {
    std::vector<Part> parts;
    std::string written;
    Place place;
    Place lastQuoted; // what is inside the quotes that end the word
    bool isAssignment = false;
    std::optional<std::vector<Word>> elements; // of name=(...)
};

struct Redirection {
    enum class Kind : std::uint8_t { Read, Write, Append, Duplicate, HereDocument, HereString };
    Kind kind = Kind::Read;
    int descriptor = 0;
    std::shared_ptr<Word> target; // a here-document's body follows its line, so it is filled in later
};

struct Command {
    enum class Kind : std::uint8_t {
        Simple,      // words
        Sequence,    // children
        Chain,       // children, joined by && and ||
        Pipeline,    // children
        Not,         // one child
        Subshell,    // one child; also a command followed by &
        If,          // conditions and bodies in turn, then any else
        While,       // condition, body
        Until,       // condition, body
        For,         // name, words, body
        CountingFor, // three words, body
        Case,        // one word; each child is an Arm
        Arm,         // patterns in words, body
        Function,    // name, body, text
        Test,        // the words of [[ ]]
        Arithmetic,  // one word
    };
    Kind kind = Kind::Simple;
    Place place;
    std::string name;
    std::vector<Word> words;
    std::vector<Command> children;
    std::vector<Redirection> redirections;
    Traced text;
    bool afterFailure = false; // in a chain, it follows ||
    bool fallsThrough = false; // an arm that ends in ;& or ;;&
    bool isBackground = false; // a subshell that stands for &
    mutable bool wasRun = false;
};

struct SyntaxError {
    std::string message;
    Place place;
    bool stopsShell = true; // otherwise only Weft gives up
};

tl::expected<Command, SyntaxError> parseScript(const Traced& text);
// Text in which only $, ` and \ are special, as in a here-document.
tl::expected<Word, SyntaxError> parseExpandable(const Traced& text);

} // namespace weft::jobfile
