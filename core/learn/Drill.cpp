#include "learn/Drill.h"

#include "base/Decode.h"
#include "learn/DrillMakers.h"

#include <fmt/format.h>

#include <random>

namespace weft::learn {
namespace {

// A class's drills depend on this order.
constexpr std::array topicTable{
    DrillTopic{"gid", "Which GID"},
    DrillTopic{"nics", "Which NICs"},
    DrillTopic{"interface", "Which interface"},
    DrillTopic{"dscp", "Traffic class and DSCP"},
    DrillTopic{"network", "RDMA or TCP"},
    DrillTopic{"ucx", "What UCX does"},
};
constexpr std::size_t topicsInTurn = 5;
constexpr std::array questionMakers{askGid, askNics, askInterface, askDscp, askNetwork, askUcx};
static_assert(topicTable.size() == questionMakers.size());

} // namespace

std::span<const DrillTopic> drillTopics() { return topicTable; }

Result<DrillQuestion> drillQuestion(std::string_view seed, std::string_view topic, std::uint64_t number) {
    const auto index =
        topic.empty()
            ? static_cast<std::size_t>((number - 1) % topicsInTurn)
            : static_cast<std::size_t>(std::ranges::find(topicTable, topic, &DrillTopic::id) - topicTable.begin());
    if (index == topicTable.size()) {
        Names ids;
        for (const DrillTopic& known : topicTable)
            ids.emplace_back(known.id);
        return fail(fmt::format("there is no drill {}; there are {}", quote(topic), quotedList(ids)));
    }
    Dice dice(fmt::format("{}/{}/{}", trim(seed), topicTable[index].id, number));
    DrillQuestion question = questionMakers[index](dice);
    question.topic = topicTable[index].id;
    return question;
}

std::string freshDrillSeed() { return std::to_string(1000 + std::random_device()() % 9000); }

Result<Names> readDrillAnswer(const DrillQuestion& question, std::string_view typed) {
    const std::string text = replaceAll(cleanPaste(typed), ",", " ");
    const auto words = splitWords(text);
    if (question.options.empty()) {
        const auto number = words.size() == 1 ? parseNumber(words.front()) : std::nullopt;
        return number ? Result<Names>(Names{std::to_string(*number)}) : fail("answer with a number");
    }
    if (question.takesSeveral && words.size() == 1 && equalIgnoringCase(words.front(), "none"))
        return Names();
    Names chosen;
    std::size_t understood = 0;
    for (const std::string& option : question.options) {
        const auto times =
            std::ranges::count_if(words, [&](std::string_view word) { return equalIgnoringCase(word, option); });
        understood += static_cast<std::size_t>(times);
        if (times > 0)
            chosen.push_back(option);
    }
    if (chosen.empty() || understood < words.size() || (chosen.size() > 1 && !question.takesSeveral))
        return fail(fmt::format("answer with {} of {}{}", question.takesSeveral ? "any" : "one",
                                join(question.options, ", "), question.takesSeveral ? ", or with `none`" : ""));
    return chosen;
}

std::string drillAnswerText(const Names& answer) { return answer.empty() ? "none" : join(answer, ", "); }

} // namespace weft::learn
