#include "base/HostRange.h"
#include "base/Words.h"
#include "catalog/Families.h"
#include "profile/Answers.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace weft {
namespace {

std::string vetFlag(std::string& answer) {
    const bool isYes = contains(Names{"yes", "y", "true", "on", "1"}, lower(answer));
    if (!isYes && !contains(Names{"", "no", "n", "false", "off", "0"}, lower(answer)))
        return quote(answer) + " is neither `yes` nor `no`";
    answer = isYes ? "yes" : "no";
    return {};
}

std::string vetChoice(const Question& question) {
    Names ids;
    for (const Question::Option& option : question.choices)
        ids.push_back(option.id);
    if (question.answer.empty())
        return "it needs an answer: one of " + quotedList(ids, 99);
    return contains(ids, question.answer) ? "" : quote(question.answer) + " is not one of " + quotedList(ids, 99);
}

std::string vetNumber(std::string& answer, const QuestionRule& rule) {
    const auto number = parseNumber<std::int64_t>(trim(answer));
    if (!number || *number < rule.least || *number > rule.most)
        return rule.least == rule.most
                   ? fmt::format("this profile allows only {}", rule.least)
                   : fmt::format("{} is not a whole number from {} to {}", quote(answer), rule.least, rule.most);
    answer = std::to_string(*number); // NCCL would read a leading zero as octal
    return {};
}

std::string vetForm(const Names& texts, const QuestionRule& rule) {
    if (rule.allow.empty())
        return {};
    const RE2 allowed(rule.allow);
    for (const std::string& text : texts)
        if (!RE2::FullMatch(text, allowed))
            return fmt::format("{} will not do: expected {}", quote(text),
                               rule.expects.empty() ? rule.allow : rule.expects);
    return {};
}

std::string vetVersion(std::string& answer, bool isUcx) {
    const auto version = Version::parse(answer);
    if (!version || version->series != (isUcx ? 1 : newestKnownNccl.series))
        return quote(answer) + " is not a version of " + (isUcx ? "UCX, such as 1.18.1" : "NCCL, such as 2.21.5");
    answer = version->text();
    return {};
}

std::string vetHosts(const std::string& answer) {
    const auto hosts = expandHosts(answer);
    if (!hosts)
        return hosts.error().message;
    const auto odd = std::ranges::find_if_not(*hosts, isPlainName);
    return odd == hosts->end() ? "" : quote(*odd) + " is not a host name";
}

std::string problemWith(Question& question, const QuestionRule& rule) {
    std::string& answer = question.answer;
    if (!isCarriable(answer))
        return quote(answer) + " holds a control character or is not UTF-8, so it might not arrive as written";
    if (question.kind == Question::Kind::Flag)
        return vetFlag(answer);
    if (question.kind == Question::Kind::Choice)
        return answer.empty() && !rule.open.empty() ? "" : vetChoice(question);
    if (answer.empty())
        return {};
    if (question.kind == Question::Kind::Number)
        return vetNumber(answer, rule);
    if (question.kind == Question::Kind::Words) {
        const auto words = readWords(answer);
        return words ? vetForm(*words, rule) : "a quotation mark is left open";
    }
    if (question.id == "machine" && !findFamily(answer))
        return fmt::format("no machine family is named {}; `weft hardware` lists them", quote(answer));
    if (question.id == "nccl" || question.id == "ucx-version")
        return vetVersion(answer, question.id != "nccl");
    return question.id == "nodelist" ? vetHosts(answer) : vetForm({answer}, rule);
}

} // namespace

void vetAnswer(Question& question, const QuestionRule& rule) { question.problem = problemWith(question, rule); }

} // namespace weft
