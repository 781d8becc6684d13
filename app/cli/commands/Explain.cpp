#include "base/Json.h"
#include "cli/Command.h"
#include "report/Explanation.h"

#include <fmt/format.h>

namespace weft::cli {
namespace {

class ExplainCommand final : public Command {
public:
    const char* name() const override { return "explain"; }
    const char* summary() const override { return "Explain a variable, a rule, a profile or a machine family"; }
    bool keepToFacts() override { return true; }

    void declare(Options& options) override {
        options.argument("NAME", m_name, "What to explain; without it, all are listed");
        options.flag("--json", m_json, "Print JSON");
        options.flag("--rules-markdown", m_rulesMarkdown, "Print the reference of all rules as Markdown");
    }

    Result<Exit> run() override {
        if (m_rulesMarkdown && (m_json || !m_name.empty()))
            return fail("`--rules-markdown` goes with neither a name nor `--json`");
        if (m_name.empty()) {
            fmt::print("{}", m_rulesMarkdown ? ruleReferenceMarkdown() : listing());
            return Exit::Ok;
        }
        return explain(m_name).map([this](const Explanation& explanation) {
            fmt::print("{}", m_json ? jsonText(toJson(explanation)) : explanationText(explanation));
            return Exit::Ok;
        });
    }

private:
    static Json toJson(const Explanation& explanation) {
        Json sections = Json::array();
        for (const auto& [title, text, verbatim] : explanation.sections)
            sections.push_back({{"title", title}, {"text", text}, {"verbatim", verbatim}});
        Json labs = Json::array();
        for (const LabLink& lab : explanation.labs)
            labs.push_back({{"id", lab.id}, {"title", lab.title}});
        return {{"name", explanation.name},
                {"kind", nameOf(explanation.kind)},
                {"summary", explanation.summary},
                {"sections", sections},
                {"labs", labs}};
    }

    std::string listing() const {
        Json lists = Json::object();
        std::string text;
        for (const Topic& topic : explainedTopics()) {
            const std::string plural = fmt::format("{}s", nameOf(topic.kind));
            if (!lists.contains(plural))
                text += fmt::format("{}{}{}\n", text.empty() ? "" : "\n", upper(plural.substr(0, 1)), plural.substr(1));
            lists[plural].push_back({{"name", topic.name}, {"summary", topic.summary}});
            text += fmt::format("  {:<31} {}\n", topic.name, topic.summary);
        }
        return m_json ? jsonText(lists) : text;
    }

    std::string m_name;
    bool m_json = false;
    bool m_rulesMarkdown = false;
};

} // namespace

std::unique_ptr<Command> makeExplainCommand() { return std::make_unique<ExplainCommand>(); }

} // namespace weft::cli
