#pragma once

#include "jobfile/ShellState.h"

namespace weft::jobfile {

// Which options of a program take values. Names are blank-separated, without dashes.
struct OptionSyntax {
    std::string_view flags;     // take no value; when given, every other option takes one
    std::string_view withValue; // otherwise only these take one
    std::string_view withTwo;   // a name and a value
    bool groupsLetters = true;  // -it and -N2, as opposed to -np
};

struct Option {
    std::string name; // without dashes, and with - for _
    Fields values;
};

// The options at the start of a command line.
struct Options {
    Options(Arguments words, const OptionSyntax& syntax);

    bool has(std::string_view names) const;
    // The value of the last option with one of these names.
    const Field* last(std::string_view names) const;
    std::string text(std::string_view names) const;
    std::optional<int> number(std::string_view names) const;
    Fields all(std::string_view names) const;
    bool isIncomplete() const { return !unknownWords.empty(); }

    std::vector<Option> given;
    Arguments rest;
    std::vector<const Field*> unknownWords; // known only at run time, and so free to hold more options
};

// In a Directive, a word that starts with # ends the line. A Command, as Compose's, has backslashes and may span lines.
enum class WordSyntax : std::uint8_t { Directive, Command };

// The words of a line in which nothing is expanded. Quotes group.
Fields plainWords(const Traced& line, WordSyntax syntax = WordSyntax::Directive);

} // namespace weft::jobfile
