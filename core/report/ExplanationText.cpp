#include "report/Explanation.h"

#include "rules/Engine.h"

#include <fmt/format.h>

#include <utility>

namespace weft {

std::string wrapParagraphs(std::string_view text, std::string_view indent, std::size_t width) {
    std::string wrapped;
    for (const std::string_view paragraph : split(text, '\n')) {
        std::string line;
        for (const std::string_view word : splitWords(paragraph)) {
            if (!line.empty() && line.size() + 1 + word.size() > width)
                wrapped += std::exchange(line, {}) + "\n";
            line += fmt::format("{}{}", line.empty() ? indent : " ", word);
        }
        wrapped += line + "\n";
    }
    return wrapped;
}

std::string explanationText(const Explanation& explanation) {
    constexpr std::size_t width = 100;
    std::string text = fmt::format("{} ({})\n{}", explanation.name, nameOf(explanation.kind),
                                   wrapParagraphs(explanation.summary, "  ", width));
    for (const auto& [title, body, verbatim] : explanation.sections)
        text +=
            fmt::format("\n{}\n{}", title,
                        verbatim ? "  " + replaceAll(body, "\n", "\n  ") + "\n" : wrapParagraphs(body, "  ", width));
    text += explanation.labs.empty() ? "" : "\nPractise it\n";
    for (const LabLink& lab : explanation.labs)
        text += fmt::format("  weft learn start {:<22} {}\n", lab.id, lab.title);
    return text;
}

std::string ruleReferenceMarkdown() {
    std::string text =
        "# Rules\n\n<!-- Made by `weft explain --rules-markdown`; edit the rules' own texts. -->\n\n"
        "What `weft check` can report. `weft explain RULE` prints one entry.\nWhere one fault leads to another on the "
        "same nodes, only the first is a finding, and it names the second.\n\n| Rule | Reports |\n|---|---|\n";
    for (const RuleText& rule : ruleReference())
        text += fmt::format("| [`{0}`](#{0}) | {1} |\n", rule.id, replaceAll(rule.summary, "|", "\\|"));
    for (const RuleText& rule : ruleReference()) {
        text += fmt::format("\n## {}\n\n{}\n", rule.id, rule.summary);
        const auto explanation = explain(rule.id);
        for (const auto& [title, body, verbatim] : explanation->sections)
            text +=
                verbatim ? fmt::format("\n{}:\n\n```\n{}\n```\n", title, body) : "\n" + wrapParagraphs(body, "", 120);
        Names effects;
        for (const Lead& lead : findRule(rule.id)->leadsTo)
            if (rule.id != *lead.effect)
                effects.push_back(fmt::format("[`{0}`](#{0})", lead.effect->id()));
        if (!effects.empty())
            text += "\n" + wrapParagraphs("Leads to " + join(effects, ", ") + ".", "", 120);
    }
    return text;
}

} // namespace weft
