#pragma once

#include "base/Error.h"
#include "base/Text.h"

#include <cstdint>
#include <span>

// Generated questions. Each is a made-up node and a few settings; the predictor supplies the answer and the reasons.
namespace weft::learn {

struct DrillTopic {
    std::string_view id;
    std::string_view title;
};

struct DrillQuestion {
    std::string topic;
    std::string prompt;
    std::string nccl; // its version, where that can matter
    std::string ucx;
    Names settings;      // NAME=VALUE
    std::string listing; // what the node shows, as lines of fixed width
    Names options;       // empty when the answer is a number
    bool takesSeveral = false;
    Names answer; // with `takesSeveral`, it may be empty
    Names explanation;
};

std::span<const DrillTopic> drillTopics();

// Question `number`, from 1, of the drill that `seed` names: the same on every machine.
// Without a topic, NCCL's topics take turns.
Result<DrillQuestion> drillQuestion(std::string_view seed, std::string_view topic, std::uint64_t number);

// A short one, to read out to a class.
std::string freshDrillSeed();

// What was typed, as options or a number, in the order of DrillQuestion::answer. An error says how to answer.
Result<Names> readDrillAnswer(const DrillQuestion& question, std::string_view typed);

// "mlx5_0, mlx5_3", or "none".
std::string drillAnswerText(const Names& answer);

} // namespace weft::learn
