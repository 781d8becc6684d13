#pragma once

#include "base/Error.h"
#include "base/Text.h"
#include "learn/LabLinks.h"

namespace weft {

struct Family;

enum class TopicKind : std::uint8_t { Variable, Rule, Profile, Machine };

// Plain text throughout; names and values are in `backticks`.
struct Explanation {
    struct Section {
        std::string title;
        std::string text;      // paragraphs, unwrapped and separated by an empty line
        bool verbatim = false; // lines of code or a table: keep them as they are, in a fixed-width font
    };
    TopicKind kind = TopicKind::Variable;
    std::string name;
    std::string summary; // one line
    std::vector<Section> sections;
    std::vector<LabLink> labs; // in which to practise a rule

    // A blank text adds nothing.
    void add(std::string title, std::string_view text, bool verbatim = false);
};

// A variable, or the id of a rule, a profile or a machine family. The error for an unknown name suggests the nearest
// ones.
Result<Explanation> explain(std::string_view name);

// What a whole node of the family has, and what a job on it gets. A mistake in its `job` is an error with its line.
Result<Explanation> explainFamily(const Family& family);

struct Topic {
    TopicKind kind = TopicKind::Variable;
    std::string name;
    std::string summary;
};

// The rules, the profiles, the machine families and the variables that have an explanation of their own.
std::vector<Topic> explainedTopics();

// "variable", "rule", "profile" or "machine".
std::string_view nameOf(TopicKind kind);

// Each line of `text` is a paragraph.
std::string wrapParagraphs(std::string_view text, std::string_view indent, std::size_t width);
// Wrapped for a terminal.
std::string explanationText(const Explanation& explanation);
// Every rule, as docs/rules.md holds them.
std::string ruleReferenceMarkdown();

} // namespace weft
